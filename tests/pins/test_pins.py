"""Pins that are places: what Solve changes to meet them, and what it leaves alone."""

import math

import bpy
import numpy as np
import pytest

from support.aiming import launch_of
from support.build import GRAVITY, add, bake, ball, block, choose, gliding, ground, last_for, scene, wall_at
from support.judge import keeps_the_promise, stays_clear
from support.pinning import (
    bouncer,
    direct,
    flies_freely,
    impact_frames,
    meets_its_pins,
    pin,
    solution_of,
    velocity_on,
)
from support.playback import about, key_dump, on_frame, trail


def noted(**settings):
    """A baked ball with its first three bounces pinned. The third is 0.3 m aside, and a frame later."""
    last_for(4)
    floor, body = ground(), bouncer(**settings)
    bake(body, floor)
    for number, frame in enumerate(impact_frames(body)[:3]):
        pin(body, "IMPACT", on_frame(body, frame) + np.array((0.08, 0.3, 0)) * (number == 2), frame + (number == 2))
    scene().frame_set(1)
    return body, floor


@pytest.mark.parametrize("settings", [{}, {"friction": 0.4}, {"drag": 0.05}, {"subframe": 0.4}])
def test_a_note_on_the_third_bounce_leaves_the_first_two(settings):
    body, floor = noted(**settings)
    second, launch = impact_frames(body)[1], launch_of(body)
    before = trail(body, 0, (second - 1) / 24)
    direct(body, floor)
    assert trail(body, 0, (second - 1) / 24) == about(before, 1e-5) and launch_of(body) == launch
    assert meets_its_pins(body) and keeps_the_promise(body, 0.12, [floor])
    assert "drag" in settings or flies_freely(body, second, impact_frames(body)[2])
    assert [nudge.frame for nudge in body.carom.last_bake.pin_results().nudges] == about([second], 1e-3)


def test_the_nudge_that_is_shown_is_the_one_that_plays():
    body, floor = noted()
    direct(body, floor)
    (nudge,) = body.carom.last_bake.pin_results().nudges
    fall = np.array((0, 0, GRAVITY * 0.5 / 24 / 2))
    arriving, leaving = velocity_on(body, nudge.frame, -0.5) - fall, velocity_on(body, nudge.frame, 0.5) + fall
    normal = (leaving - arriving) / np.linalg.norm(leaving - arriving)
    assert math.acos(normal[2]) == about(nudge.angle, 1e-3) and nudge.angle < math.radians(5)
    assert -(leaving @ normal) / (arriving @ normal) == about(0.8 * (1 + nudge.bounce), 1e-3)


def test_pins_that_are_met_change_nothing():
    body, floor = noted()
    direct(body, floor)
    before = solution_of(body)
    direct(body, floor)
    assert solution_of(body) == before


def test_the_launch_is_used_before_any_nudge():
    floor, body = ground(), bouncer((0, 0, 1.5), (1, 1, 1), 0.1)
    pin(body, "STRIKE", floor)
    pin(body, "PASS", (3.8, 0.9, 1.0), 31)
    direct(body, floor)
    assert meets_its_pins(body) and not body.carom.nudges_json


def test_spin_is_used_only_if_it_is_allowed():
    floor, body = ground(), bouncer((0, 0, 1), (2, 0, 0), friction=0.5, solve_launch=False, solve_spin=True)
    body.carom.spin = (-12, 0, 0)
    bake(body, floor)
    pin(body, "PASS", on_frame(body, 20), 20)
    body.carom.spin = (0, 0, 0)
    scene().frame_set(1)
    direct(body, floor)
    assert meets_its_pins(body) and body.carom.spin[:2] == about((-12, 0), 0.01) and not body.carom.nudges_json


def test_slack_is_shared_as_the_least_nudges():
    """Two tilts turn it aside, by speeds in the ratio 1 to 0.8. The least pair is in the ratio of their effects."""
    last_for(3)
    floor, body = ground(), bouncer(solve_launch=False)
    bake(body, floor)
    first, second, _ = impact_frames(body)[:3]
    pin(body, "PASS", on_frame(body, second + 8) + np.array((0, 0.2, 0)), second + 8)
    scene().frame_set(1)
    direct(body, floor)
    early, late = body.carom.last_bake.pin_results().nudges
    assert early.angle / late.angle == pytest.approx((second + 8 - first) / (0.8 * 8), rel=0.1)


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
def test_a_pin_without_a_frame_is_met_in_each_mode(mode):
    body = ball((0, 0, 0.25), (4, 0, 0), mode=mode)
    pin(body, "PASS", (2, 2, 0.25))
    direct(body, ground())
    (frame,) = body.carom.last_bake.pin_results().frames
    assert on_frame(body, frame) == about((2, 2, 0.25), 1e-3)


def test_any_number_of_impacts_lie_between_pins():
    last_for(3)
    room, body = [wall_at(1.25), wall_at(-1.25)], ball((0, 0, 0), (12, 2, 0))
    pin(body, "PASS", (0.5, 1 / 12, 0), 2)
    pin(body, "PASS", (0.3, 4.4, 0.5), 49)
    direct(body, *room)
    assert meets_its_pins(body) and sum(frame < 49 for frame in impact_frames(body)) >= 10


@pytest.mark.parametrize("turns", [False, True])
def test_an_impact_with_a_collider_that_moves_is_nudged(turns):
    floor, body = gliding(ground(reach=10), (0, 0, 0.3)), bouncer(solve_launch=False, friction=0.2)
    if turns:
        floor.keyframe_insert("rotation_euler", frame=1)
        floor.rotation_euler.z = 1
        floor.keyframe_insert("rotation_euler", frame=49)
    bake(body, floor)
    pin(body, "PASS", on_frame(body, 28) + np.array((0.05, 0.15, 0.04)), 28)
    scene().frame_set(1)
    direct(body, floor)
    assert meets_its_pins(body) and stays_clear([body], 0.12, [floor])


def test_a_target_that_moves_is_met_where_it_is_then():
    body, target = ball(velocity=(5, 0, 0)), gliding(add("Bird", location=(3, 0, 1)), (0, 2, 0))
    pin(body, "PASS", target)
    direct(body, ground(-5))
    (frame,) = body.carom.last_bake.pin_results().frames
    assert on_frame(body, frame) == about(on_frame(target, frame), 1e-3)


@pytest.mark.parametrize("frame", [0, 20.5])
def test_it_strikes_a_collider_that_was_never_selected(frame):
    crate, body = block((-3, 2, 0), 1), ball(velocity=(5, 0, 0))
    pin(body, "STRIKE", crate, frame)
    direct(body)
    assert body.carom.events()[0].other == crate.name and meets_its_pins(body)


def test_it_enters_a_trigger_on_a_frame():
    gate, body = block((3, 2, 0), 1), ball(velocity=(5, 0, 0))
    gate.carom_collider.response = "TRIGGER"
    pin(body, "STRIKE", gate, 30)
    direct(body)
    assert (body.carom.events()[0].kind, body.carom.events()[0].frame) == ("ENTER", about(30, 0.01))


def test_the_target_of_a_trick_shot_comes_after_the_pins():
    body, floor = noted()
    body.carom.aim_target, body.carom.aim_frame = add("Goal", location=(5.6, 0.6, 0.62)), 68
    direct(body, floor)
    assert meets_its_pins(body) and on_frame(body, 68) == about((5.6, 0.6, 0.62), 1e-3)


def test_pins_with_frames_may_be_listed_in_any_order():
    body, floor = noted()
    body.carom.pins.move(2, 0)
    direct(body, floor)
    assert meets_its_pins(body)


def test_solving_is_the_same_every_time():
    solutions = []
    for _ in range(2):
        body = ball((0, 0, 0), (3, 1, 0), use_gravity=True, bounciness=0.9)
        room = block((0, 0, 0), 6)
        pin(body, "PASS", (1, 2, 1))
        pin(body, "IMPACT", (-2.75, 1, -1), 40)
        direct(body, room)
        solutions.append(solution_of(body))
        bpy.data.batch_remove(list(bpy.data.objects))
    assert solutions[0] == solutions[1]


def test_next_solution_takes_another_route():
    room, body = block((0, 0, 0), 6), ball(velocity=(3, 0, 0))
    pin(body, "PASS", (1, 2, 1), 30)
    direct(body, room)
    first = launch_of(body)
    assert bpy.ops.carom.next_solution() == {"FINISHED"}
    bake(body, room)
    assert meets_its_pins(body) and launch_of(body) != about(first, 0.1)


def test_without_its_pins_a_body_is_not_nudged():
    body, floor = noted()
    plain = key_dump(body)
    direct(body, floor)
    assert key_dump(body) != plain
    body.carom.pins.clear()
    bake(body, floor)
    assert key_dump(body) == plain


def test_a_limit_that_is_lowered_holds_for_the_next_bake():
    body, floor = noted()
    direct(body, floor)
    body.carom.nudge_angle = math.radians(1)
    bake(body, floor)
    assert body.carom.last_bake.pin_results().nudges[0].angle <= math.radians(1.0001)
    assert "misses pin 3" in body.carom.last_bake.warnings()[0]


@pytest.mark.parametrize("frame", [20, 45])
def test_a_kept_shot_goes_on_with_its_nudges_and_can_be_gone_back_to(frame):
    body, floor = noted()
    direct(body, floor)
    before, nudges = trail(body, 0, 3), body.carom.nudges_json
    scene().frame_set(frame)
    choose(body)
    bpy.ops.carom.keep_and_continue()
    bake(body, floor)
    assert trail(body, 0, 3) == about(before, 2e-3)
    bpy.ops.carom.previous_shot()
    assert body.carom.nudges_json == nudges


@pytest.mark.parametrize("seed", range(8))
def test_random_pins_on_a_nudged_shot_are_met_within_the_limits(seed):
    rng, room = np.random.default_rng(seed), [block((0, 0, 0), (8, 6, 3)), block((1, 0.5, -1), 1.5)]
    last_for(3)
    modes = [{}, {"use_gravity": True, "bounciness": 0.9}, {"mode": "ROLL", "restitution": 0.85, "friction": 0.2}]
    body = ball((-2, -1, 0.5), rng.normal(size=3) * 3 + (8, 0, 0), 0.1, use_loop=True, **modes[seed % 3])
    body.carom.nudges_json = str(
        [[n, *rng.uniform(-0.03, 0.03, 3).tolist(), rng.uniform(-0.05, 0.05)] for n in range(5)]
    )
    bake(body, *room)
    frames = impact_frames(body)
    for kind, frame in (("IMPACT", frames[0]), ("PASS", np.float32(np.mean(frames[1:3]))), ("IMPACT", frames[3])):
        pin(body, kind, on_frame(body, frame), frame)
    body.carom.use_loop, body.carom.nudges_json, body.carom.direction = False, "", (1, 0, 0)
    scene().frame_set(1)
    direct(body, *room)
    assert meets_its_pins(body) and keeps_the_promise(body, 0.1, room)
    nudges = body.carom.last_bake.pin_results().nudges
    assert all(nudge.angle <= math.radians(5.0001) and abs(nudge.bounce) <= 0.10001 for nudge in nudges)


def test_a_body_that_has_become_a_slider_is_not_nudged():
    wall, paths = wall_at(1), []
    for nudges in ("", "[[0, 0, 0.05, 0.05, 0.1]]"):
        body = ball(velocity=(3, 1, 0), mode="SLIDE", nudges_json=nudges)
        pin(body, "STRIKE", wall)
        bake(body, wall)
        body.carom.locked, body.carom.collide_bodies = True, False
        paths.append(key_dump(body))
    assert paths[0] == paths[1] and not body.carom.last_bake.pin_results().nudges
