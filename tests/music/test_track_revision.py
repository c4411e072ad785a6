"""Building a track again, from a chosen note or whole, and removing it."""

import bpy
import pytest
from tracks import build, marble, midi_file, plates_of, plays, refused, strikes_on_time, uneven

from support import internal
from support.build import add, bake, choose, collection, duplicate, scene
from support.busy import named, reopen
from support.outputs import inventory
from support.playback import about, key_dump
from support.snapshot import differences, snapshot

TIMES = uneven(14)


def poses(plates):
    return [(plate.name, plate.matrix_basis.copy()) for plate in plates]


def test_building_again_replaces_the_plates_and_keeps_their_material():
    body = marble()
    build(body, TIMES, recoil=True)[0].data.materials[0].name = "Brass"
    before = inventory()[0]
    build(body, uneven(20), seed=1)
    build(body, TIMES, seed=0)
    assert inventory()[0][:6] == before[:6] and plates_of(body)[0].data.materials[0].name == "Brass"


def test_the_plates_that_a_kept_shot_has_struck_stay():
    body = marble()
    struck = poses(plate for plate in build(body, TIMES) if plate["carom_frame"] < 45)
    scene().frame_set(45)
    bpy.ops.carom.keep_and_continue()
    for seed in (1, 2):
        build(body, TIMES, seed=seed)
        assert len(plates_of(body)) == len(struck) + len(TIMES) and not body.carom.last_bake.warnings()
    assert len(struck) == 4 and poses(scene().objects[name] for name, _ in struck) == struck
    assert [event.frame for event in body.carom.events()] == about(45 + 24 * TIMES, 0.024)


def test_the_plates_before_a_chosen_note_stay():
    body = marble()
    before = poses(build(body, TIMES))
    after = poses(build(body, TIMES, from_note=7, seed=1))
    assert after[:6] == before[:6] and all(new != old for new, old in zip(after[7:], before[7:], strict=True))
    assert plays(body, TIMES)


def test_a_plate_that_was_tilted_by_hand_stays_and_the_rest_is_built_on_from_it():
    body = marble()
    tilted = build(body, TIMES)[3]
    tilted.rotation_euler.y += 0.009
    pose = poses([tilted])
    assert poses(build(body, TIMES, from_note=5)[3:4]) == pose and plays(body, TIMES)


def test_kept_plates_that_the_ball_no_longer_strikes_are_refused():
    body = marble()
    build(body, TIMES)[3].location.y = 5
    assert "Set From Note to 4" in refused(body, TIMES, from_note=9)


def test_a_tune_that_has_grown_goes_on_from_its_old_last_note():
    body = marble()
    scene().frame_end = 300
    build(body, TIMES[:8])
    assert "Set From Note to 8" in refused(body, TIMES, from_note=9)
    build(body, TIMES, from_note=8)
    assert plays(body, TIMES)


@pytest.mark.parametrize("how", ["viewport", "outliner", "collection"])
def test_plates_that_were_deleted_do_not_stop_a_new_build(how):
    body = marble()
    plates = build(body, TIMES)
    if how == "viewport":
        choose(*plates[3:])
        bpy.ops.object.delete()
    else:
        bpy.data.batch_remove(plates[3:] if how == "outliner" else plates[0].users_collection)
    build(body, TIMES, seed=1)
    assert plays(body, TIMES) and len(bpy.data.objects) == 15


def test_what_the_artist_has_made_of_plates_stays():
    body = marble()
    plates = build(body, TIMES)
    twin, taken, lamp = duplicate(plates[0]), plates[1], add("Lamp", parent=plates[2], location=(0, 0, 0.1))
    collection("Mine", taken)
    bpy.context.view_layer.update()
    place = lamp.matrix_world.translation.copy()
    choose(body)
    bpy.ops.carom.build_track(seed=1)
    assert len(body.carom.events()) == 14 and not {twin.name, taken.name} & {e.other for e in body.carom.events()}
    assert lamp.matrix_world.translation[:] == about(place) and len(scene().objects) == 18


def test_a_duplicate_of_the_ball_gets_a_track_of_its_own():
    body = marble()
    before = poses(build(body, TIMES))
    choose(body)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    twin.location.y = 1
    build(twin, TIMES)
    assert poses(plates_of(body)) == before and strikes_on_time(twin, TIMES)


def test_the_artists_launch_comes_back_when_the_track_no_longer_needs_another():
    body = marble(velocity=(0.1, 0, 0))
    build(body, TIMES - 0.5)
    assert body.carom.speed > 1
    build(body, TIMES)
    assert body.carom.speed == pytest.approx(0.1) and plays(body, TIMES)
    build(body, TIMES - 0.5)
    bpy.ops.carom.remove_track()
    assert body.carom.speed == pytest.approx(0.1)


def test_remove_track_leaves_only_the_ball_also_with_a_plate_active():
    body = marble()
    choose(build(body, TIMES, flash=True, recoil=True)[2])
    bpy.ops.carom.remove_track()
    assert bpy.data.objects[:] == [body] and not (bpy.data.collections or body.carom.remembered())
    assert "Ball Plate" not in {*bpy.data.meshes.keys(), *bpy.data.materials.keys()}
    choose(body)
    with pytest.raises(RuntimeError, match="has no track"):
        bpy.ops.carom.remove_track()


def test_a_saved_track_bakes_the_same_and_can_be_built_on(tmp_path):
    build(body := marble(), TIMES)
    keys = key_dump(body)
    reopen(tmp_path / "track.blend")
    scene().frame_set(70)
    bake(body := named("Ball"))
    assert key_dump(body) == keys
    build(body, TIMES, from_note=5, seed=2)
    assert plays(body, TIMES)


def test_a_build_that_is_cancelled_at_any_step_has_changed_nothing():
    body = marble()
    build(body, TIMES[:6] - 0.5)
    before, given = snapshot(), {"tune_filepath": midi_file(TIMES), "track_seed": 3}
    for steps in (1, 4, 10, 16):
        work = internal("scene.track.build").build_track(scene(), bpy.context.view_layer, [body], body, given)
        for _ in range(steps):
            next(work)
        work.close()
        assert not differences(before)
