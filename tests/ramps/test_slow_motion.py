"""Slow Motion at Impact."""

import bpy
import pytest
from pacing import PATH, changes, played_scale, ramp

from support.build import add, bake, ball, choose, curves, gliding, ground, scene
from support.pinning import direct, impact_frames, meets_its_pins, pin
from support.playback import about, key_dump, show


def bouncing(**settings):
    scene().frame_end = 97
    body = ball((0, 0, 2), (2, 0, 0), use_gravity=True, **settings)
    bake(body, ground())
    return body


def slow(body, impact, **options):
    choose(body)
    assert bpy.ops.carom.slow_motion(impact=impact, **options) == {"FINISHED"}


def refused(body, impact=0):
    before = key_dump(scene()), scene().frame_end, bpy.data.actions.keys()
    with pytest.raises(RuntimeError) as caught:
        slow(body, impact)
    assert "Traceback" not in str(caught.value)
    assert (key_dump(scene()), scene().frame_end, bpy.data.actions.keys()) == before
    return str(caught.value)


def is_slow_round(frame, reach=11.5, scale=0.1):
    return [played_scale(frame + step) for step in (-reach, 0, reach)] == about([scale] * 3, 1e-6)


def places(body):
    return [event.location[:] for event in body.carom.events()]


@pytest.mark.parametrize("scale", [1, 0.5])
def test_the_impact_sits_in_the_middle_of_the_slow_part_of_the_same_shot(scale):
    scene().carom.time_scale = scale
    body = bouncing()
    before = places(body)
    slow(body, 1)
    assert changes(body) == ["scene"]
    assert not bake(body)
    frame = impact_frames(body)[1]
    assert is_slow_round(frame, scale=0.1 * scale) and places(body) == about(before)
    assert (played_scale(frame - 18.5), played_scale(frame + 18.5)) == (scale, scale)


def test_it_takes_the_nearest_impact_and_can_be_undone():
    body = bouncing()
    show(round(impact_frames(body)[2]) - 2)
    bpy.ops.ed.undo_push()
    assert bpy.ops.carom.slow_motion("EXEC_DEFAULT", True) == {"FINISHED"}
    bake(body)
    assert is_slow_round(impact_frames(body)[2])
    bpy.ops.ed.undo()
    assert not curves(scene()) and scene().frame_end == 97


@pytest.mark.parametrize("bakes_between", [True, False])
def test_pressing_it_again_replaces_the_slow_part(bakes_between):
    body = bouncing()
    slow(body, 1)
    end = scene().frame_end
    if bakes_between:
        bake(body)
    slow(body, 1)
    assert scene().frame_end == end
    slow(body, 1, speed=0.02, length=40)
    bake(body)
    assert len(curves(scene())[0].keyframe_points) == 4 and is_slow_round(impact_frames(body)[1], 19, 0.02)


@pytest.mark.parametrize("order", [(0, 2), (2, 0), (1, 2, 0)])
@pytest.mark.parametrize("bakes_between", [True, False])
def test_each_chosen_impact_stays_in_its_own_slow_part(order, bakes_between):
    body = bouncing()
    for impact in order:
        slow(body, impact)
        if bakes_between:
            bake(body)
    bake(body)
    assert all(is_slow_round(impact_frames(body)[impact]) for impact in order)


@pytest.mark.parametrize("order", [(3, 4), (4, 3)])
def test_impacts_in_quick_succession_share_a_slow_part(order):
    body = bouncing(bounciness=0.5)
    for impact in order:
        slow(body, impact)
        bake(body)
    assert len(curves(scene())[0].keyframe_points) == 4
    assert all(is_slow_round(impact_frames(body)[impact]) for impact in order)


def test_an_impact_right_after_the_launch_is_slow_too():
    body = ball((0, 0, 0.3), (0, 0, -5))
    bake(body, ground())
    slow(body, 0)
    bake(body)
    assert is_slow_round(impact_frames(body)[0])


@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT"])
def test_the_artists_keys_stay_as_they_are(interpolation):
    ramp({1: 1, 30: 0.8, 60: 1}, interpolation)
    own = key_dump(scene())[PATH, 0]
    body = bouncing()
    for _ in range(2):
        slow(body, 0)
        bake(body)
    now = key_dump(scene())[PATH, 0]
    assert set(own) <= set(now) and len(now) == 7 and played_scale(impact_frames(body)[0]) < 0.101


def test_a_slow_part_that_has_been_edited_is_the_artists():
    body = bouncing()
    slow(body, 0)
    curves(scene())[0].keyframe_points[2].co.y = 0.2
    edited = key_dump(scene())[PATH, 0]
    bake(body)
    slow(body, 2)
    bake(body)
    assert key_dump(scene())[PATH, 0][:4] == edited and is_slow_round(impact_frames(body)[2])


def test_pins_and_later_launches_keep_their_moments():
    scene().frame_end = 73
    body, floor = ball((0, 0, 2), (2, 0, 0), 0.12, use_gravity=True), ground()
    pin(body, "IMPACT", add("Mark", location=(2, 1, 0.12)), 20)
    direct(body, floor)
    late = ball((0, 5, 2), (2, 0, 0), use_gravity=True, use_scene_range=False, frame_start=30, frame_end=73)
    bake(late, floor)
    launch_to_landing = impact_frames(late)[0] - 30
    slow(body, 0)
    assert not bake(body, late)
    meets_its_pins(body)
    # Two eases of 6 frames lose 0.45 of each, and 24 slow frames 0.9.
    assert body.carom.pins[0].frame == about(20 + 13.5, 0.05)
    assert impact_frames(late)[0] == about(30 + 27 + launch_to_landing, 1e-3)


def test_it_tells_of_colliders_that_keep_their_own_pace(capfd):
    body = ball((0, 0, 2), use_gravity=True)
    bake(body, gliding(ground(), (1, 0, 0)))
    slow(body, 0)
    assert 'does not slow "Ground"' in capfd.readouterr().out


def test_refusals_name_the_remedy_and_change_nothing():
    body = bouncing()
    assert "no such impact" in refused(body, 99)
    ramp({15: 1, 16: 1})
    assert "no room" in refused(body)
    scene().driver_add(PATH).driver.expression = "1"
    assert "driver" in refused(body)
