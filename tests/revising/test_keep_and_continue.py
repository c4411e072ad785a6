"""One shot after another."""

import json

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, choose, clear, curves, ground, key, last_for, launch, scene, wall_at
from support.busy import TOKENS, named, out_of_date, reopen, with_outputs
from support.outputs import bouncer, click_file, heard, inventory
from support.playback import about, matrix_on, on_frame, scene_dump, show
from support.snapshot import differences, snapshot

PUCKS = [((-1, 0, 0), 2), ((0, 0, 0), 0), ((0, 5, 0), 1)]


def keep(frame, *bodies):
    show(frame)
    choose(*bodies)
    return bpy.ops.carom.keep_and_continue("EXEC_DEFAULT", True)


def played(body, first, last):
    return np.array([matrix_on(body, frame) for frame in np.arange(first, last, 0.37)])


def shuttle(**settings):
    """It strikes walls on frames 13, 37, 61 and so on."""
    last_for(4)
    body = ball(velocity=(2, 0, 0), **settings)
    bake(body, wall_at(1.25), wall_at(-1.25))
    return body


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
@pytest.mark.parametrize("frame", [9, 30])
def test_a_ball_that_is_baked_on_as_it_was_left_goes_the_same_way(mode, frame):
    last_for(2)
    body = ball((0, 0, 1), (1, 0.5, 0), mode="ROLL", spin=(3, -2, 1), restitution=0.3)
    body.rotation_mode, body.parent = mode, add("Parent", rotation_euler=(0, 0, 1))
    bake(body, ground())
    before, later = played(body, 1, frame), played(body, frame, 49)
    keep(frame, body)
    assert played(body, 1, frame) == about(before, 1e-5) and not body.carom.last_bake.exists()
    assert not bake(body)
    assert played(body, 1, frame) == about(before, 1e-5)
    assert played(body, frame, 49)[:, :, 3] == about(later[:, :, 3], 0.01)


def test_the_next_shot_starts_where_the_last_left_off_and_clear_goes_back_to_the_kept_one():
    body = shuttle(max_bounces=1)
    keep(20, body)
    settings = body.carom
    assert (settings.speed, settings.inherit_velocity, settings.frame_start, settings.frame_end) == (0, False, 20, 97)
    settings.direction, settings.speed = (0, 1, 0), 1
    for _ in range(2):
        bake(body)
        assert [on_frame(body, frame) for frame in (7, 20, 44)] == about([(0.5, 0, 0), (1, 0, 0), (1, 1, 0)])
    clear(body)
    assert [on_frame(body, frame) for frame in (7, 20, 44)] == about([(0.5, 0, 0), (1, 0, 0), (1, 0, 0)])


def test_at_the_last_frame_it_gets_as_many_frames_again_and_own_keys_after_the_frame_come_back():
    last_for(1)
    body, other = ball(velocity=(1, 0, 0)), ball((0, 3, 0), (1, 0, 0))
    key(other, "location", {1: (0, 3, 0), 5: (0, 4, 0), 20: (0, 5, 0)})
    bake(body, other)
    keep(25, body)
    assert (body.carom.frame_start, body.carom.frame_end) == (25, 49)
    keep(13, other)
    assert [on_frame(other, frame) for frame in (7, 20)] == about([(0.25, 3, 0), (0, 5, 0)])


def test_events_markers_pulse_and_traces_are_kept_up_to_the_frame(tmp_path):
    body = shuttle(use_markers=True, use_pulse=True, use_path=True, use_points=True)
    path, points = body.carom.last_bake.path_object, body.carom.last_bake.points_object

    def outputs():
        pulses = [frame for frame in range(1, 98) if show(frame + 0.02) or body["carom_pulse"] > 0.95]
        return pulses, sorted(marker.frame for marker in scene().timeline_markers)

    keep(38, body)
    assert outputs() == ([13, 37], [13, 37]) and body["carom_pulse"] == 0
    body.carom.collider_source = "VISIBLE"
    bake(body)
    assert outputs() == ([13, 37, 61, 85],) * 2
    assert [event.frame for event in body.carom.events()] == about([61, 85], 0.01)
    bpy.ops.carom.export_events(filepath=str(tmp_path / "a.json"))
    assert [round(event["frame"]) for event in json.loads((tmp_path / "a.json").read_text())["events"]] == outputs()[0]
    clear(body)
    assert outputs() == ([13, 37], [13, 37]) and len(body.carom.last_bake.all_events()) == 2
    assert len(points.data.vertices) == 2 and path.data.attributes["frame"].data[-1].value == 38
    body.carom.use_scene_range, body.carom.speed, body.carom.inherit_velocity = True, 1, False
    bake(body)
    assert [event.frame for event in body.carom.last_bake.all_events()] == about([25, 73]) == outputs()[0]


def test_flash_and_squash_stay_through_clear_and_end_at_rest():
    last_for(4)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.25)
    body = bpy.context.object
    body.carom.speed, body.carom.use_flash, body.carom.use_squash = 2, True, True
    bake(body, wall_at(1.25), wall_at(-1.25))
    effects = [(curve.data_path, curve.array_index) for curve in curves(body) if curve.data_path != "location"]

    def values(frame):
        found = {(curve.data_path, curve.array_index): curve.evaluate(frame) for curve in curves(body)}
        return [found[name] for name in effects]

    at_rest, struck, again = values(1), values(13.5), values(61.5)
    keep(38, body)
    bake(body)
    assert values(13.5) == struck and values(61.5) == about(again, 0.02)
    clear(body)
    assert values(13.5) == struck and values(61.5) == at_rest and len(body.modifiers) == 2
    assert any(material.users for material in bpy.data.materials)


@pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="This Blender has no audio")
def test_sounds_are_kept_and_a_softer_shot_is_quieter(tmp_path):
    body = shuttle(use_sound=True, sound_path=click_file(tmp_path))
    keep(49, body)
    body.carom.inherit_velocity, body.carom.speed = False, 1
    bake(body)
    assert heard()[:, 2] == about([1, 1, 0.5], 1e-3)
    clear(body)
    assert heard()[:, 2] == about([1, 1], 1e-3)


def test_it_refuses_with_nothing_to_keep_and_is_one_undo_step():
    body = shuttle(use_markers=True)
    before = scene_dump()
    with pytest.raises(RuntimeError, match='"Ball" is launched on frame 1'):
        keep(1, body)
    assert scene_dump()[0].keys() == before[0].keys() and body.carom.last_bake.exists()
    show(30)
    before = scene_dump()
    bpy.ops.ed.undo_push()
    keep(30, body)
    with pytest.raises(RuntimeError, match="No selected object has a bake"):
        bpy.ops.carom.keep_and_continue()
    bpy.ops.ed.undo()
    assert scene_dump() == before and len(scene().timeline_markers) == 4


def go_back(*bodies):
    choose(*bodies)
    assert bpy.ops.carom.previous_shot() == {"FINISHED"}


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
@pytest.mark.parametrize("after_the_bounce", [-0.2, 0.01, 0.095, 0.6, 0.7])
def test_it_cuts_at_the_playhead_however_near_a_bounce_that_is(after_the_bounce, key_mode):
    landing = 1 + 24 * (2 * 0.9 / 9.81) ** 0.5
    body = ball((0, 0, 1.15), (1, 0, 0), mode="ROLL", use_markers=True, key_mode=key_mode)
    bake(body, ground())
    cut, frames = landing + after_the_bounce, [event.frame for event in body.carom.events()]
    before, later = played(body, 1, cut), played(body, 12, 30)
    keep(cut, body)
    assert body.carom.frame_start + body.carom.subframe == about(cut) and played(body, 1, cut) == about(before)
    assert [event.frame for event in body.carom.last_bake.all_events()] == about(frames[: after_the_bounce > 0])
    assert len(scene().timeline_markers) == (after_the_bounce > 0)
    assert not bake(body) and played(body, 1, cut) == about(before, 2e-3)
    if key_mode == "EXACT":
        assert played(body, 12, 30)[:, :, 3] == about(later[:, :, 3], 0.01)
        assert [event.frame for event in body.carom.last_bake.all_events()][:2] == about(frames[:2], 0.05)
    clear(body)
    assert played(body, 1, cut) == about(before)


@pytest.mark.parametrize("next_shot", ["none", "baked", "kept too"])
def test_going_back_brings_the_shot_before_with_its_launch_and_all_that_it_made(next_shot, tmp_path):
    body, floor = bouncer(use_hide=True, spin=(0, 1, 0), **with_outputs(tmp_path))
    key(body, "location", {-9: (0, 0, 3), 1: (0, 0, 1.5), 10: (1, 1, 1), 30: (2, 2, 2), 60: (3, 3, 3)})
    unbaked = inventory()
    bake(body, floor)
    baked, launched = inventory(), snapshot()
    keep(20.5, body)
    launch(body, (0, 3, 1), restitution=0.2)
    if next_shot != "none":
        bake(body)
    if next_shot == "kept too":
        keep(30, body)
        go_back(body)
        assert (body.carom.frame_start, body.carom.subframe, body.carom.restitution) == about((20, 0.5, 0.2))
    show(1)
    reopen(tmp_path / "kept.blend")
    go_back(body := named("Ball"))
    assert inventory() == baked and not out_of_date(body)
    assert not {name for name in differences(launched, (*TOKENS, "warnings", "sound_path")) if ".carom." in name}
    with pytest.raises(RuntimeError, match="shot to go back to"):
        go_back(body)
    clear(body)
    assert inventory() == unbaked


def test_the_balls_that_it_has_struck_are_kept_with_it_and_go_back_with_it():
    scene().gravity = (0, 0, 0)
    cue, struck, aside = (ball(at, (speed, 0, 0), mode="ROLL", restitution=1) for at, speed in PUCKS)
    bake(cue, struck, aside)
    keep(25, cue)
    assert not struck.carom.last_bake.exists() and aside.carom.last_bake.exists()
    launch(cue, (0, -1, 0))
    bake(cue, struck)
    assert [on_frame(body, 49) for body in (cue, struck)] == about([(-0.5, -1, 0), (3.5, 0, 0)])
    go_back(cue)
    assert [on_frame(body, 49) for body in (cue, struck)] == about([(-0.5, 0, 0), (3.5, 0, 0)])
    assert struck.carom.use_scene_range and len(struck.carom.events()) == 1


@pytest.mark.parametrize("kept", ["together", "apart"])
def test_a_ball_that_waits_where_it_was_kept_is_struck_by_the_next_shot(kept):
    scene().gravity = (0, 0, 0)
    cue, struck, aside = (ball(at, (speed, 0, 0), mode="ROLL", restitution=1) for at, speed in PUCKS)
    cue.carom.speed = 0
    bake(cue, struck, aside)
    for bodies in [[cue, struck, aside]] if kept == "together" else [[cue], [struck], [aside]]:
        keep(25, *bodies)
    launch(cue, (2, 0, 0))
    bake(cue)
    aside_ends = (2 if kept == "together" else 1, 5, 0)
    assert [on_frame(body, 49) for body in (cue, struck, aside)] == about([(-0.5, 0, 0), (1.5, 0, 0), aside_ends])
