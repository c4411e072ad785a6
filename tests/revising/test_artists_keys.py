"""Any key that a bake did not write is the artist's: it plays, or is put aside and given back."""

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, choose, clear, curves, duplicate, ground, key, launch, primitive, scene
from support.busy import named, out_of_date, reopen
from support.emitting import emit
from support.outputs import bouncer
from support.playback import about, key_dump, key_times, matrix_on, on_frame, show

PICK_UP = {150: (0, 0, 0.5), 180: (0, 0, 2), 200: (0, 0, 3)}


def by_hand(obj, places, path="location"):
    for frame, place in places.items():
        show(frame)
        setattr(obj, path, place)
        obj.keyframe_insert(path)
    show(1)


def dropped(**settings):
    scene().frame_end = 250
    body = ball((0, 0, 1), mode="ROLL", **settings)
    bake(body, ground())
    return body


def plays(obj, places):
    return [on_frame(obj, frame) for frame in places] == about(list(places.values()))


@pytest.fixture(params=["EXACT", "FRAMES"])
def picked_up(request):
    body = dropped(key_mode=request.param)
    by_hand(body, PICK_UP)
    return body


def test_clear_leaves_them_and_nothing_else(picked_up):
    clear(picked_up)
    assert plays(picked_up, PICK_UP) and key_times(picked_up).tolist() == list(PICK_UP)
    assert {point.type for curve in curves(picked_up) for point in curve.keyframe_points} == {"KEYFRAME"}


def test_inside_the_range_they_are_put_aside_with_a_word_and_given_back(picked_up, tmp_path):
    assert not out_of_date(picked_up)
    assert "keys of its own from frame 150 to 200" in bake(picked_up)
    assert on_frame(picked_up, 1) == about((0, 0, 1)) and on_frame(picked_up, 180) == about((0, 0, 0.25))
    assert not bake(picked_up) and picked_up.carom.last_bake.put_aside_count() == 3
    reopen(tmp_path / "aside.blend")
    clear(named("Ball"))
    assert plays(named("Ball"), PICK_UP) and key_times(named("Ball")).tolist() == list(PICK_UP)


@pytest.mark.parametrize("start", [1, 5])
@pytest.mark.parametrize("were_put_aside", [False, True])
def test_outside_the_range_they_play_and_leave_the_start_alone(picked_up, start, were_put_aside):
    if were_put_aside:
        bake(picked_up)
    launch(picked_up, (0, 0, 0), use_scene_range=False, frame_start=start, frame_end=100)
    assert not bake(picked_up)
    assert plays(picked_up, {start: (0, 0, 1), 100: (0, 0, 0.25)} | PICK_UP)


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_a_throw_keyed_over_the_bake_leads_up_to_a_later_start(key_mode):
    body, throw = dropped(key_mode=key_mode), {1: (-3, 0, 1.5), 10: (-2, 0, 1.5), 20: (-1, 0, 1.5)}
    by_hand(body, throw)
    launch(body, (0, 0, 0), use_scene_range=False, frame_start=20)
    assert not bake(body)
    assert plays(body, throw | {250: (-1, 0, 0.25)})
    clear(body)
    assert plays(body, throw) and key_times(body).tolist() == list(throw)


def test_a_key_over_the_last_one_and_one_that_was_dragged_are_kept():
    body = dropped()
    by_hand(body, {250: (0, 0, 4)})
    bounce = curves(body, "location")[2].keyframe_points[1]
    frame, bounce.co.y = bounce.co.x, 0.75
    clear(body)
    assert plays(body, {frame: (0, 0, 0.75), 250: (0, 0, 4)}) and len(key_times(body)) == 2


@pytest.mark.parametrize(("axis", "scale", "shift"), [(0, 1, 30), (0, 2, 0), (1, 1, 0.5), (1, 1.5, -1)])
def test_a_bake_that_is_moved_or_scaled_as_a_whole_is_still_the_bake(axis, scale, shift):
    body = dropped()
    for point in (point for curve in curves(body, "location") for point in curve.keyframe_points):
        point.co[axis] = scale * point.co[axis] + shift
    clear(body)
    assert not body.animation_data


def test_a_copy_of_baked_keys_is_the_artists():
    body = dropped()
    height = curves(body, "location")[2].keyframe_points
    height.insert(300, height[0].co.y, keyframe_type="GENERATED")
    bake(body)
    assert on_frame(body, 300) == about((0, 0, 1))


def test_a_follow_body_goes_by_a_key_that_is_added_to_its_bake():
    body = ball(mode="FOLLOW")
    key(body, "location", {1: (0, 0, 1), 49: (4, 0, 1)})
    bake(body, ground())
    by_hand(body, {25: (2, 3, -1), 49: (5, 0, 1)})
    assert out_of_date(body) == ["body"] and "put aside" not in bake(body)
    assert plays(body, {25: (2, 3, 0.25), 49: (5, 0, 1)}) and not out_of_date(body)
    clear(body)
    assert plays(body, {1: (0, 0, 1), 25: (2, 3, -1), 49: (5, 0, 1)})


def test_keys_on_the_pulse_and_the_visibility_are_kept_too():
    body, floor = bouncer(use_pulse=True, use_hide=True)
    bake(body, floor)
    for frame in (20, 70):
        body["carom_pulse"], body.hide_render = 0.5, frame == 20
        body.keyframe_insert('["carom_pulse"]', frame=frame)
        body.keyframe_insert("hide_render", frame=frame)
    assert "keys of its own on frame 20" in bake(body)
    show(20)
    assert body["carom_pulse"] == 0 and not body.hide_render
    show(70)
    assert body["carom_pulse"] == 0.5 and not body.hide_render
    clear(body)
    assert [key_times(body, path).tolist() for path in ('["carom_pulse"]', "hide_render")] == [[20, 70]] * 2
    assert not body.animation_data.action.keys()


@pytest.mark.parametrize("frame", [40, 7.3, 300])
@pytest.mark.parametrize("is_copy", [False, True])
def test_a_body_that_is_moved_on_any_frame_starts_where_it_was_put(frame, is_copy):
    first = dropped(direction=(1, 0, 0))
    body, keys = duplicate(first) if is_copy else first, key_dump(first)
    show(frame)
    body.location = (3, 0, 2)
    bake(body)
    assert plays(body, {1: (3, 0, 2), 250: (3, 0, 0.25)}) and (not is_copy or key_dump(first) == keys)


def test_a_spinning_ball_with_its_origin_off_centre_starts_where_it_was_seen():
    body = launch(primitive("uv_sphere", radius=0.25, location=(0, 0, 1)), (2, 0, 0), mode="ROLL")
    body.data.transform(np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0.25), (0, 0, 0, 1)]).tolist())
    middle = np.mean([vertex.co for vertex in body.data.vertices], axis=0)
    bake(body, ground())
    seen = on_frame(body, 30, middle) + np.array((0, 2, 1))
    body.location = np.add(body.location, (0, 2, 1))
    bake(body)
    assert on_frame(body, 1, middle) == about(seen) and matrix_on(body, 1)[:3, :3] == about(np.eye(3))


def test_a_turn_in_mid_flight_aims_the_shot_from_its_start():
    body = ball((0, 0, 1), (1, 0, 0), direction_space="LOCAL", face_path=True)
    bake(body, ground())
    show(30)
    body.rotation_euler.z += np.pi / 2
    bake(body)
    assert plays(body, {1: (0, 0, 1), 25: (0, 1, 1)})


@pytest.mark.parametrize("remap", [100, 70])
def test_looking_at_another_frame_or_hiding_it_moves_nothing(remap):
    scene().render.frame_map_old = remap
    body = ball((0, 0, 1), (300, 0, 0))
    bake(body)
    keys = key_dump(body)
    for frame in (11.37, 23):
        show(frame)
        bake(body)
    body.hide_viewport = True
    show(31)
    assert not out_of_date(body) and key_dump(body) == keys


@pytest.mark.parametrize("deed", ["moved", "locked", "keyed", "keyed over"])
@pytest.mark.parametrize("then", ["emit", "remove"])
def test_an_emitted_body_that_the_artist_has_made_their_own_stays(deed, then):
    source = launch(primitive("cube", size=0.1), (1, 0, 0))
    hero, *_ = emit(source, count=3)
    if deed == "moved":
        hero.users_collection[0].objects.unlink(hero)
        scene().collection.objects.link(hero)
    elif deed == "locked":
        hero.carom.locked = True
    else:
        by_hand(hero, {20 if deed == "keyed" else 1: (0, 0, 5)})
    keys = key_dump(hero)
    choose(source)
    made = emit(source, count=2) if then == "emit" else bpy.ops.carom.remove_emission() and []
    assert {source, hero, *made} == set(bpy.data.objects) and key_dump(hero) == keys


def test_an_emission_takes_the_flash_of_its_colliders_with_it():
    source, floor = launch(primitive("cube", size=0.1, location=(0, 0, 1)), (0, 0, -3)), ground()
    floor.carom_collider.use_flash = True
    add("Bystander")
    for last_step in (bpy.ops.carom.remove_emission, lambda: emit(source, count=2, instances=True)):
        emit(source, floor, count=2, instances=False)
        assert "Ground Flash" in bpy.data.objects
        choose(source)
        last_step()
        assert "Ground Flash" not in bpy.data.objects
