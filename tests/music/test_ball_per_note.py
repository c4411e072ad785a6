"""One Ball per Note, judged by where Blender shows each ball at its note."""

import bpy
import mido
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.build import add, bake, block, choose, collection, gliding, ground, key, primitive, scene
from support.busy import HAS_AUDIO
from support.emitting import emitted_by
from support.judge import distance_to, triangles_of
from support.outputs import click_file, heard, mixdown, strips
from support.playback import about, frames_shown, key_dump, on_frame, show
from support.snapshot import differences, snapshot

RADIUS = 0.03
# In frames.
MILLISECOND = 0.024
TUNE = {1: "C4", 7: "E4", 10: "G4", 11: "G4", 20: "C4 E4 G4", 31: "D4"}
NOTES = [(1, 60), (7, 64), (10, 67), (11, 67), (20, 67), (20, 64), (20, 60), (31, 62)]


def mark(tune=TUNE):
    for frame, name in tune.items():
        scene().timeline_markers.new(name, frame=frame)


def bars(pitches=(0, 2, 4, 7), y=0.0):
    """A bar with a Pitch of 0 is left as it was made."""
    row = [block((0.3 * number, y, 0.5), (0.2, 0.5, 0.04)) for number in range(len(pitches))]
    for bar, pitch in zip(row, pitches, strict=True):
        bar.name = f"Bar {pitch}"
        if pitch:
            bar.carom_collider.pitch = pitch
    return row


def marble(location=(0.4, -2, 0.3), **settings):
    obj = primitive("ico_sphere", subdivisions=1, radius=RADIUS, location=location)
    obj.name = "Marble"
    for name, value in {
        "use_auto_radius": False,
        "radius": RADIUS,
        "tune_source": "MARKERS",
        "tune_sound": "NONE",
        **settings,
    }.items():
        setattr(obj.carom, name, value)
    return obj


def throw(source, *colliders, **arguments):
    choose(source, *colliders)
    assert bpy.ops.carom.ball_per_note(**arguments) == {"FINISHED"}
    return emitted_by(source)


def refused(source, *colliders, operator="ball_per_note", **arguments):
    """The message. Nothing may have changed."""
    choose(source, *colliders)
    before = snapshot()
    with pytest.raises(RuntimeError) as caught:
        getattr(bpy.ops.carom, operator)(**arguments)
    assert "Traceback" not in str(caught.value) and differences(before) == {}
    return str(caught.value)


def struck(ball):
    return bpy.data.objects[ball.carom.events()[0].other]


def launch_of(ball):
    return ball.carom.frame_start + ball.carom.subframe


def play(balls, instruments, notes=NOTES):
    """Each lands on top of the instrument of its pitch, on time, and on no instrument again."""
    assert [(round(ball["carom_frame"], 6), ball["carom_note"]) for ball in balls] == notes
    for ball, (frame, pitch) in zip(balls, notes, strict=True):
        first, *later = ball.carom.events()
        assert abs(first.frame - frame) < MILLISECOND and first.normal.z > 0.5
        assert struck(ball) in instruments and struck(ball).carom_collider.pitch == pitch - 60
        assert not {event.other for event in later} & {obj.name for obj in instruments}
        centre = on_frame(ball, frame, np.mean([vertex.co for vertex in ball.data.vertices], axis=0))
        assert not ball.hide_render and distance_to(centre, triangles_of(struck(ball))) == about(RADIUS, 1e-3)


def test_each_note_gets_a_ball_that_lands_on_its_bar():
    mark()
    scene().frame_end = 20
    row, floor, source = bars(), ground(), marble()
    balls = throw(source, *row, floor)
    play(balls, row)
    assert launch_of(balls[0]) < 0 and scene().frame_end == 31 + 36
    assert all(on_frame(ball, launch_of(ball) + 1e-4) == about(source.location, 1e-3) for ball in balls)
    assert all(ball.carom.events()[1].other == "Ground" and not ball.carom.last_bake.warnings() for ball in balls)


def test_a_midi_file_is_played_between_frames(tmp_path):
    notes = [mido.Message("note_on", note=note, time=ticks) for note, ticks in ((60, 0), (64, 0), (67, 250))]
    mido.MidiFile(tracks=[mido.MidiTrack(notes)]).save(path := str(tmp_path / "tune.mid"))
    row = bars()
    play(throw(marble(), *row, filepath=path, delay=0.5), row, [(13, 64), (13, 60), (19.25, 67)])


@pytest.mark.parametrize("height", [0.2, 1.0])
def test_arc_height_is_the_rise_above_the_higher_end(height):
    mark({40: "C4"})
    (ball,) = throw(marble((0, -2, 0.55)), *bars([0]), arc=height)
    assert on_frame(ball, (launch_of(ball) + 40) / 2) == about((0, -1, 0.55 + 2 * height), 1e-3)


def test_flight_time_gives_the_launches_the_rhythm_of_the_tune():
    mark()
    balls = throw(marble(), *bars(), time=0.75)
    assert [launch_of(ball) for ball in balls] == about([frame - 18 for frame, _ in NOTES])


def wind(source, row):
    bpy.ops.object.effector_add(type="WIND", rotation=(0, 1.5, 0))
    key(bpy.context.active_object.field, "strength", {-10: 10, 20: 60})


def swinging(source, row):
    for bar in row:
        key(bar, "location", {-20: bar.location[:], 40: np.add(bar.location, (0.5, 0.4, 0.3))}, "BEZIER")
        key(bar, "rotation_euler", {1: (-0.2, 0, 0), 40: (0.2, 0, 0.1)})


def in_a_plane(source, row):
    source.location, source.carom.lock_axes = (-1, 0.1, 1), (False, True, False)


def weightless(source, row):
    scene().use_gravity, source.location.z = False, 2


def sunk(source, row):
    source.location.z = 0.5 * RADIUS


def off_centre(source, row):
    source.data.transform(Matrix.Translation((0.2, 0, 0.1)))
    source.carom.use_auto_radius, source.rotation_euler = True, (0.3, 0.2, 1)
    source.parent = add("Stand", location=(0.1, 0, 0.2))


def with_lift(source, row):
    source.carom.drag, source.carom.lift, source.carom.spin = 0.1, 0.1, (0, 40, 80)


def baked_before(source, row):
    bake(source)


def all_visible(source, row):
    source.carom.collider_source = "VISIBLE"


CONDITIONS = {
    "reflect": lambda source, row: setattr(source.carom, "use_gravity", True),
    "lift": with_lift,
    "off centre": off_centre,
    "source is baked": baked_before,
    "visible colliders": all_visible,
    "keyed gravity": lambda source, row: key(scene(), "gravity", {-5: (0, 0, -9), 25: (2, 0, -5)}),
    "drag": lambda source, row: setattr(source.carom, "drag", 0.3),
    "wind": wind,
    "slow": lambda source, row: setattr(scene().carom, "time_scale", 0.3),
    "ramp": lambda source, row: key(scene().carom, "time_scale", {5: 1.0, 15: 0.2, 25: 1.5}),
    "moving bars": swinging,
    "moving source": lambda source, row: gliding(source, (1, 0, 0.5)),
    "locked axis": in_a_plane,
    "no gravity": weightless,
    "source in the floor": sunk,
    "no bounce": lambda source, row: setattr(source.carom, "restitution", 0.05),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_it_is_on_time_whatever_bends_or_moves(condition):
    mark()
    row, source = bars(), marble()
    CONDITIONS[condition](source, row)
    play(throw(source, *row, ground()), row)


def test_a_film_that_starts_frozen_has_shorter_flights_for_its_first_notes():
    mark({22: "C4", 60: "D4"})
    key(scene().carom, "time_scale", {1: 0.0, 10: 1.0}, "CONSTANT")
    row = bars()
    play(throw(marble(), *row), row, [(22, 60), (60, 62)])


def test_the_nearest_launcher_throws_from_where_it_is_then():
    mark({30: "C4", 40: "G4"})
    row, left, right = bars(), block((-1, -1, 1), 0.2), gliding(add("Right", location=(2, -1, 1)), (0, 0, 0.5))
    first, second = throw(marble(), *row, left, launchers=collection("Guns", left, right).name)
    play([first, second], row, [(30, 60), (40, 67)])
    for ball, launcher in ((first, left), (second, right)):
        assert on_frame(ball, launch_of(ball) + 1e-4) == about(on_frame(launcher, launch_of(ball)), 1e-3)


def test_a_blocked_throw_takes_another_arc_or_is_refused():
    mark()
    row, source, fence = bars(), marble(), block((0, -1, 0.8), (9, 0.05, 1.6))
    play(throw(source, *row, fence), row)
    fence.name, fence.scale.z = "Fence", 100
    message = refused(source, *row, fence)
    assert "note 1 (C4" in message and '"Fence"' in message and '"Bar 0"' in message


def test_a_ball_lands_on_a_ring_beside_its_hole():
    mark({20: "C4"})
    ring = primitive("torus", major_radius=0.3, minor_radius=0.06)
    play(throw(marble(), ring), [ring], [(20, 60)])


def test_a_ball_that_falls_straight_down_vanishes_before_its_second_bounce():
    mark({30: "C4"})
    row = bars([0])
    (ball,) = throw(marble((0, 0, 1)), *row, ground())
    play([ball], row, [(30, 60)])
    show(ball.carom.frame_end + 1)
    assert 33 < ball.carom.frame_end < 30 + 36 and ball.hide_render


def test_instruments_of_one_pitch_take_turns():
    mark({10: "D4", 12: "D4", 14: "D4"})
    row = bars([2, 2])
    assert [struck(ball) for ball in throw(marble(), *row)] == [row[0], row[1], row[0]]


def test_a_pitch_with_no_instrument():
    mark({10: "D5", 20: "A4"})
    row, source = bars(), marble()
    assert "A4 (Pitch 9)" in (message := refused(source, *row)) and "D5" not in message
    assert [struck(ball) for ball in throw(source, *row, missing="NEAREST")] == [row[1], row[3]]


def test_scenery_is_not_taken_for_middle_c():
    mark({10: "C4"})
    row, floor, post, source = bars([2, 4]), ground(), block((1, 1, 0.25), (0.05, 0.05, 0.5)), marble()
    floor.carom_collider.pitch = 0
    assert "no instrument for C4" in refused(source, *row, floor, post)
    (ball,) = throw(source, *row, floor, instruments=collection("Band", post).name)
    assert struck(ball) == post


@pytest.mark.parametrize(("count", "pitches"), [(4, [0, 4, 7, 12]), (3, [0, 4, 7]), (6, [0, 0, 4, 7, 7, 12])])
def test_tune_instruments_gives_a_row_the_pitches_of_the_tune(count, pitches):
    mark({10: "G4", 15: "C5", 20: "C4 E4"})
    row, floor, source = bars([0] * count)[::-1], ground(), marble()
    for number, bar in enumerate(row):
        bar.location.x = 0.3 * number
    assert "needs 4 instruments, or 3" in refused(source, *row[:2], operator="tune_instruments")
    choose(source, *row, floor)
    assert bpy.ops.carom.tune_instruments() == {"FINISHED"}
    assert [bar.carom_collider.pitch for bar in row] == pitches
    assert all(struck(ball) in row for ball in throw(source, *row, floor))


def test_a_rebake_repeats_it_and_doing_it_again_replaces_the_balls():
    mark()
    row, source = bars(), marble(emit_instances=True, emit_bake=False, emit_collide=True)
    for bar in row:
        bar.carom_collider.use_flash = bar.carom_collider.use_recoil = True
    balls = throw(source, *row, ground())
    keys, count = [key_dump(ball) for ball in balls], len(bpy.data.objects)
    assert bpy.ops.carom.bake_emission() == {"FINISHED"}
    show(20)
    bake(balls[4])
    assert [key_dump(ball) for ball in balls] == keys
    assert [key_dump(ball) for ball in throw(source)] == keys and len(bpy.data.objects) == count
    assert bpy.ops.carom.remove_emission() == {"FINISHED"} and len(bpy.data.objects) == len(row) + 2


def test_doing_it_again_does_not_visit_the_frame_of_each_launch():
    mark(dict.fromkeys(range(30, 150, 4), "C4"))
    throw(source := marble(), *bars())
    with frames_shown() as frames:
        throw(source)
    assert len(frames) < 20


@pytest.mark.parametrize("share", [0.0, 0.2, 0.7])
def test_cancelling_changes_nothing(share):
    mark()
    scene().frame_end = 20
    source = marble()
    choose(source, *bars())
    before, context = snapshot(), bpy.context
    start = internal("scene.music.ball_per_note").ball_per_note
    work = start(scene(), context.view_layer, context.selected_objects, source, {"throw_arc": 1.0})
    next(done for done in work if done >= share)
    work.close()
    assert differences(before) == {}


def test_what_cannot_work_is_refused_with_its_reason():
    mark()
    source = marble()
    assert "no instruments" in refused(source)
    row = bars()
    assert "hold no object" in refused(source, *row, launchers=collection("Guns").name)
    assert "No collection" in refused(source, *row, launchers="Cannons")
    source.carom.lock_axes = False, True, False
    assert "Lock Axes" in refused(source, *row)
    source.carom.lock_axes = False, False, False
    key(scene().carom, "time_scale", {1: 1.0, 8: 0.0, 15: 1.0}, "CONSTANT")
    assert "note 3" in (message := refused(source, *row)) and "frozen" in message


@pytest.mark.skipif(not HAS_AUDIO, reason="this Blender was built without audio")
def test_the_notes_are_heard_and_the_floor_is_not(tmp_path):
    mark({13: "C4", 37: "G4"})
    scene().frame_end = 80
    row, source = bars(), marble(tune_sound="IMPACTS")
    balls = throw(source, *row, ground())
    assert all(len(ball.carom.events()) > 1 for ball in balls) and len(strips()) == 1
    for start, hertz in ((0.5, 261.6), (1.5, 392.0)):
        part = mixdown()[round(48000 * start) :, 0][:9600]
        assert np.abs(np.fft.rfft(part, 48000)).argmax() == about(hertz, 2)
    source.carom.sound_path = click_file(tmp_path)
    throw(source)
    assert heard()[:, 0] == about([0.5, 1.5], 1e-3)
    assert bpy.ops.carom.remove_emission() == {"FINISHED"} and not strips()


@pytest.mark.skipif(not HAS_AUDIO, reason="this Blender was built without audio")
def test_a_recording_takes_the_place_of_the_impacts(tmp_path):
    mark({13: "C4"})
    throw(marble(), *bars(), sound="RECORDING", recording=click_file(tmp_path))
    assert heard()[:, 0] == about([0.0], 1e-3)


def test_no_argument_hides_a_part_of_a_job():
    job = internal("operators.job").Job
    for operator in (each for each in internal("operators").CLASSES if issubclass(each, job)):
        arguments = getattr(bpy.ops.carom, operator.bl_idname.removeprefix("carom.")).get_rna_type().properties
        assert not set(arguments.keys()) & set(vars(job)), operator
