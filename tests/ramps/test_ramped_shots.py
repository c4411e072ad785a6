"""With a keyed Time Scale, the same shot plays along the new clock."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pacing import PATH, RAMPS, changes, frames, ramp, seconds_by_frame, unramp

from support.build import GRAVITY, add, bake, ball, curves, ground, key, refusal, scene, terrain, wall_at
from support.judge import keeps_the_promise, stay_apart
from support.playback import about, key_dump, key_times, matrix_on, on_frame, show
from support.previewing import picture

FALL = (2 * 1.9 / GRAVITY) ** 0.5


def dropped():
    return ball((0, 0, 2), (2, 0, 0), 0.1, use_gravity=True)


def follows_the_clock(body):
    seconds = seconds_by_frame()
    for frame in frames():
        time = seconds(frame)
        since = (time + FALL) % (2 * FALL) - FALL
        assert on_frame(body, frame) == about((2 * time, 0, 2 - GRAVITY / 2 * since**2), 3e-4)
    for number, event in enumerate(body.carom.events()):
        assert (seconds(event.frame), event.speed) == about(((2 * number + 1) * FALL, GRAVITY * FALL))


@pytest.mark.parametrize("name", RAMPS)
def test_simulated_time_is_the_integral_of_time_scale(name):
    ramp(*RAMPS[name])
    body, floor = dropped(), ground()
    bake(body, floor)
    follows_the_clock(body)
    keeps_the_promise(body, 0.1, [floor])
    assert len(key_times(body)) < (60 if name == "overshoot" else 25)


def with_noise():
    noise = ramp({1: 0.7}).modifiers.new("NOISE")
    noise.scale, noise.strength = 6, 1


def with_cycles():
    ramp({1: 1, 7: 0.2, 13: 1}, "BEZIER").modifiers.new("CYCLES")
    scene().animation_data.action.update_tag()


def with_a_strip():
    ramp({1: 1, 11: 0.2}, "BEZIER")
    data = scene().animation_data
    strip = data.nla_tracks.new().strips.new("Ramp", 9, data.action)
    strip.scale, data.action = 1.5, None


def with_a_driver():
    lever = add("Lever")
    key(lever, "location", {5: (1, 0, 0), 25: (0.2, 0, 0)})
    driver = scene().driver_add(PATH).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = lever, "location[0]"


@pytest.mark.parametrize("animate", [with_noise, with_cycles, with_a_strip, with_a_driver])
def test_modifiers_strips_and_drivers_count(animate):
    animate()
    body = dropped()
    show(7)
    assert not bake(body, ground())
    assert scene().frame_current == 7
    follows_the_clock(body)
    assert not changes(body)


@pytest.mark.parametrize("name", list(RAMPS)[1:])
@pytest.mark.parametrize("settings", [{"mode": "ROLL", "spin": (3, 9, 5)}, {"face_path": True}], ids=str)
def test_spin_and_facing_are_those_of_the_same_moment(name, settings):
    scene().frame_end = 73
    body, floor = ball((0, 0, 1), (3, 1, 1), 0.1, use_gravity=True, **settings), ground()
    wall = wall_at(2)
    bake(body, floor, wall)
    plain = add("Plain", rotation_mode=body.rotation_mode)
    plain.animation_data_create().action = body.animation_data.action.copy()
    if hasattr(plain.animation_data, "action_slot"):
        plain.animation_data.action_slot = plain.animation_data.action.slots[0]
    impacts = np.array([event.frame for event in body.carom.events()])
    scene().frame_end = 49
    ramp(*RAMPS[name])
    bake(body, floor, wall)
    seconds = seconds_by_frame()
    for frame in frames(0.5):
        if np.abs(impacts - (same := 1 + 24 * seconds(frame))).min() > 0.05:
            shown, wanted = matrix_on(body, frame), matrix_on(plain, same)
            assert shown[:, 3] == about(wanted[:, 3], 4e-4)
            assert shown[:3, :3] == about(wanted[:3, :3], 0.01)  # both bakes have their own error


@pytest.mark.parametrize("settings", [{"mode": "ROLL", "spin": (3, 9, 5)}, {"face_path": True}], ids=str)
def test_nothing_stirs_in_a_freeze(settings):
    ramp(*RAMPS["freeze"])
    body = ball((0, 0, 1), (3, 1, 1), 0.1, use_gravity=True, **settings)
    bake(body, ground())
    assert all((matrix_on(body, frame) == matrix_on(body, 14)).all() for frame in np.linspace(14, 24, 23))


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_a_time_scale_of_0_needs_no_key(mode, key_mode):
    scene().carom.time_scale = 0
    body = ball((0, 0, 0.25), (3, 0, -1), use_gravity=True, mode=mode, key_mode=key_mode, subframe=0.5)
    bake(body, ball((1, 0, 1), mode=mode), ground())
    assert on_frame(body, 49) == about((0, 0, 0.25))


@pytest.mark.parametrize("name", RAMPS)
def test_a_free_spin_turns_by_simulated_time(name):
    ramp(*RAMPS[name])
    body, spin = ball(mode="ROLL", spin=(12, -20, 9), drag=0), Vector((12, -20, 9))
    bake(body)
    seconds = seconds_by_frame()
    for frame in frames(0.125):
        assert matrix_on(body, frame)[:3, :3] == about(Matrix.Rotation(spin.length * seconds(frame), 3, spin), 4e-3)


def test_the_promise_holds_over_facets_and_between_balls():
    ramp(*RAMPS["freeze"])
    land = terrain(3, 24, lambda x, y: 0.15 * (x * x + y * y))
    balls = [ball((x, 0, 0.6), (-2 * x, 0.1, 0), 0.2, mode="ROLL", collide_bodies=True) for x in (-1, 1)]
    assert not bake(*balls, land)
    assert balls[1].name in {event.other for event in balls[0].carom.events()}
    stay_apart(balls)
    for each in balls:
        keeps_the_promise(each, 0.2, [land])


def test_a_later_launch_counts_from_its_own_frame():
    ramp(*RAMPS["freeze"])
    late = ball(velocity=(2, 0, 0), radius=0.1, use_scene_range=False, frame_start=11, subframe=0.5, frame_end=49)
    frozen = ball((0, 3, 0), (2, 0, 0), 0.1, use_scene_range=False, frame_start=18, subframe=0.5, frame_end=49)
    bake(late, frozen, ball((0, 6, 0), (1, 0, 0)))
    seconds = seconds_by_frame()
    for body, launch in ((late, 11.5), (frozen, 18.5)):
        for frame in frames():
            assert on_frame(body, frame)[0] == about(2 * max(seconds(frame) - seconds(launch), 0), 2e-4)


def test_level_keys_give_the_keys_of_a_constant_time_scale():
    scene().carom.time_scale = 0.3
    body, floor = ball((0, 0, 1), (3, 1, 1), mode="ROLL"), ground()
    bake(body, floor)
    constant = key_dump(body)
    ramp({1: 0.3, 30: 0.3}, "BEZIER")
    bake(body, floor)
    assert key_dump(body) == constant


def test_editing_the_ramp_outdates_a_bake_and_playing_it_does_not():
    curve, body = ramp(*RAMPS["linear"]), dropped()
    bake(body, ground())
    show(15)
    assert not changes(body)
    curve.keyframe_points[1].co.y = 0.2
    assert changes(body) == ["scene"]
    bake(body)
    unramp()
    assert changes(body) == ["scene"]


def test_editing_what_drives_the_ramp_outdates_a_bake():
    with_a_driver()
    body = dropped()
    bake(body, ground())
    show(15)
    assert not changes(body)
    curves(bpy.data.objects["Lever"])[0].keyframe_points[1].co.y = 0.5
    assert changes(body) == ["scene"]


@pytest.mark.parametrize("name", ["freeze", "frozen end", "frozen throughout"])
def test_the_preview_has_the_bakes_frames(name):
    ramp(*RAMPS[name])
    body = dropped()
    bake(body, ground())
    drawn = picture(body)
    assert drawn.ticks == about([on_frame(body, frame) for frame in drawn.tick_frames], 2e-4)
    assert list(drawn.impact_frames) == about([event.frame for event in body.carom.events()])


def test_a_body_that_drives_the_ramp_is_warned_of():
    with_a_driver()
    body = dropped()
    scene().animation_data.drivers[0].driver.variables[0].targets[0].id = body
    assert 'Time Scale is driven by "Ball"' in bake(body, ground())


@pytest.mark.parametrize("name", RAMPS)
def test_keyed_gravity_acts_in_simulated_time(name):
    ramp(*RAMPS[name])
    key(scene(), "gravity", {1: (0, 0, 0), 19: (0, 0, -2)}, "CONSTANT")
    body = dropped()
    bake(body)
    seconds = seconds_by_frame()
    assert on_frame(body, 49) == about((2 * seconds(49), 0, 2 - (seconds(49) - seconds(19)) ** 2), 1e-3)


def test_a_ramp_that_is_no_number_is_refused():
    ramp({1: 1, 9: 0.5}).keyframe_points[1].co.y = float("nan")
    assert "Time Scale" in refusal(dropped(), ground())
