"""Colliders, Follow bodies, locked bodies and targets keep to their own frames, whatever Time Scale does."""

import numpy as np
import pytest
from pacing import RAMPS, frames, ramp, seconds_by_frame

from support.aiming import aim_at, solve
from support.build import add, bake, ball, block, gliding, ground, key, scene, terrain
from support.judge import stay_apart, stays_clear
from support.pinning import direct, meets_its_pins, pin, refused
from support.playback import about, key_dump, on_frame


def paddle(way):
    made = block((0, 0, 0), (0.2, 2, 2))
    key(made, "location", {frame: (x, 0, 0) for frame, x in way.items()})
    return made


@pytest.mark.parametrize("name", ["linear", "there and back"])
def test_a_paddle_sends_a_ball_off_at_twice_the_pace_that_it_shows(name):
    ramp(*RAMPS[name])
    bat, body = paddle({1: -1.35, 17: 0.25}), ball()
    assert not bake(body, bat)
    assert body.carom.events()[0].frame == about(11, 0.01)
    assert (on_frame(body, 11.02)[0] - on_frame(body, 11.01)[0]) / 0.01 == pytest.approx(0.2, rel=0.05)
    stays_clear([body], 0.25, [bat])


def test_a_stroke_in_slow_motion_gets_a_note():
    ramp(*RAMPS["there and back"])
    body = ball()
    assert not bake(body, paddle({16: -1.35, 28: 0.25}))
    assert "10 times as fast" in body.carom.last_bake.notes()[0]


@pytest.mark.parametrize("name", RAMPS)
def test_a_collider_that_moves_elsewhere_changes_nothing(name):
    ramp(*RAMPS[name])
    body, floor = ball((0, 5, 1), (1, 0, 0), mode="ROLL"), ground()
    bake(body, floor)
    alone = [on_frame(body, frame) for frame in frames(1)]
    assert not bake(body, paddle({1: -2, 49: 2}))
    assert [on_frame(body, frame) for frame in frames(1)] == about(alone, 1e-3)


@pytest.mark.parametrize("interpolation", ["LINEAR", "CONSTANT"])
@pytest.mark.parametrize("name", ["freeze", "frozen throughout"])
def test_a_collider_that_passes_through_a_frozen_body_is_named_with_the_frame(name, interpolation):
    ramp(*RAMPS[name])
    bat = block((0, 0, 0), (0.2, 2, 2))
    key(bat, "location", {15: (-2.35, 0, 0), 17: (-0.35, 0, 0), 17.5: (-0.1, 0, 0), 20: (2, 0, 0)}, interpolation)
    assert 'cannot be kept out of "Cube" at frame 17.' in bake(ball(), bat)


def test_a_floor_that_sinks_in_a_freeze_leaves_the_ball_to_fall_afterwards():
    ramp(*RAMPS["freeze"])
    floor, body = ground(), ball((0, 0, 0.25), mode="ROLL", restitution=0)
    key(floor, "location", {15: (0, 0, 0), 23: (0, 0, -1)})
    assert not bake(body, floor)
    assert (on_frame(body, 23)[2], on_frame(body, 49)[2]) == about((0.25, -0.75), 1e-3)
    stays_clear([body], 0.25, [floor])


@pytest.mark.parametrize("name", RAMPS)
@pytest.mark.parametrize("kind", ["lift", "turntable", "waves"])
def test_no_breach_goes_untold(name, kind):
    ramp(*RAMPS[name])
    floor = terrain(3, 6, lambda x, y: 0)
    if kind == "waves":
        floor.modifiers.new("Wave", "WAVE").height = 0.1
    key(floor, "rotation_euler" if kind != "lift" else "location", {1: (0, 0, 0), 49: (0, 0, 1)})
    body = ball((1, 0, 0.4), mode="ROLL")
    warnings = bake(body, floor)
    stays_clear(
        [body], 0.25, [floor], until=min([n.frame for n in body.carom.last_bake.notices() if n.is_warning] + [np.inf])
    )
    assert not warnings or name not in ("linear", "there and back")


@pytest.mark.parametrize("name", ["there and back", "freeze", "frozen throughout"])
def test_a_follow_body_gets_the_same_keys_with_a_ramp(name):
    body, box = ball(mode="FOLLOW", smoothing=0.2), gliding(block((2, 0.3, 0), 0.5), (0, 0.05, 0))
    key(body, "location", {1: (0, 0, 0), 49: (4, 0, 0)})
    bake(body, box)
    plain = key_dump(body)
    ramp(*RAMPS[name])
    bake(body, box)
    assert key_dump(body) == plain


@pytest.mark.parametrize("kind", ["follows", "locked"])
@pytest.mark.parametrize("name", ["linear", "freeze"])
def test_other_bodies_meet_it_where_it_shows(kind, name):
    pusher = ball((-2, 0, 0), (3, 0, 0), mode="FOLLOW" if kind == "follows" else "REFLECT", collide_bodies=True)
    if kind == "follows":
        key(pusher, "location", {1: (-2, 0, 0), 49: (4, 0, 0)})
    bake(pusher)
    pusher.carom.locked = kind == "locked"
    ramp(*RAMPS[name])
    body = ball((0.5, 0.1, 0), collide_bodies=True)
    warnings = bake(body, pusher)
    if name == "freeze":
        assert 'cannot be kept out of "Ball" at frame 17.' in warnings
    else:
        assert not warnings and body.carom.events()[0].frame == about(17.08, 0.02)
        stay_apart([body, pusher])


def test_a_body_that_was_baked_on_the_ramp_and_locked_freezes_with_the_rest():
    ramp(*RAMPS["freeze"])
    locked = ball((-2, 0, 0), (3, 0, 0), collide_bodies=True)
    bake(locked)
    locked.carom.locked, body = True, ball(collide_bodies=True)
    assert not bake(body)
    assert body.carom.events()[0].speed == about(3, 0.05)
    stay_apart([body, locked])


@pytest.mark.parametrize("name", ["linear", "freeze", "frozen start", "frozen end"])
@pytest.mark.parametrize("frame", [19, 40])
def test_solve_meets_a_pin_on_its_frame(name, frame):
    ramp(*RAMPS[name])
    body = ball((0, 0, 2), (2, 0, 0), 0.12, use_gravity=True)
    pin(body, "PASS", gliding(add("Mark", location=(3, 1, 1)), (0, 0.5, 0)), frame)
    direct(body, ground())
    meets_its_pins(body)


def test_a_held_body_rides_with_the_hand_on_a_ramp_and_a_freeze_is_told_of():
    ramp(*RAMPS["there and back"])
    body, hand = ball((0, 0, 2), (2, 0, 0), 0.12, use_gravity=True), gliding(add("Hand", location=(1, 0, 1)), (0, 1, 0))
    pin(body, "HOLD", hand, 6, end_frame=40)
    direct(body, ground())
    assert [on_frame(body, frame) for frame in range(6, 41)] == about([on_frame(hand, f) for f in range(6, 41)], 1e-3)
    scene().animation_data_clear()
    ramp(*RAMPS["freeze"])
    assert '"Hand" moves on while time is frozen from frame 14 to 24' in bake(body)


def test_a_moving_target_is_reached_on_a_frame_in_a_freeze():
    ramp(*RAMPS["freeze"])
    body = ball((0, 0, 0), (10, 0, 0), 0.1)
    goal = gliding(aim_at(body, (0, 4, 0), frame=19), (1, 0, 0))
    solve(body)
    bake(body)
    assert on_frame(body, 19) == about(on_frame(goal, 19), 1e-3)


@pytest.mark.parametrize("name", ["frozen start", "frozen throughout"])
@pytest.mark.parametrize("kind", ["PASS", "IMPACT", "target"])
def test_a_pin_that_comes_before_time_runs_is_refused(name, kind):
    ramp(*RAMPS[name])
    body = ball((0, 0, 2), (2, 0, 0), 0.12, use_gravity=True)
    if kind == "target":
        aim_at(body, (3, 1, 1), frame=8)
    else:
        pin(body, kind, add("Mark", location=(3, 1, 1)), 8)
    assert "frozen" in refused(body, ground())
    bake(body)


def test_the_solver_moves_a_launch_in_simulated_time():
    ramp(*RAMPS["there and back"])
    body = ball((0, 0, 0), (10, 0, 0), 0.1)
    aim_at(body, (0, 4, 0), frame=35)
    body.carom.aim_keep_speed = True
    solve(body)
    bake(body)
    assert on_frame(body, 35) == about((0, 4, 0), 1e-3)
    seconds = seconds_by_frame()
    assert seconds(35) - seconds(body.carom.frame_start + body.carom.subframe) == about(0.4, 1e-3)
