"""Pins that say how a shot ends, also for bodies that meet."""

import math

import numpy as np
import pytest

from support.aiming import launch_of
from support.build import bake, ball, block, ground, last_for, primitive, scene, wall_at
from support.judge import keeps_the_promise, stay_apart
from support.pinning import direct, meets_its_pins, pin
from support.playback import about, key_dump, on_frame

ON_A_BOARD = {"mode": "ROLL", "restitution": 0.5, "rolling_resistance": 0.05, "lock_axes": (False, True, False)}
POOL = {"mode": "ROLL", "restitution": 0.9, "friction": 0.2, "rolling_resistance": 0.02}


def trigger(centre, size):
    made = block(centre, size)
    made.carom_collider.response = "TRIGGER"
    return made


def board(rows=5):
    last_for(8)
    places = [
        (0.3 * (column + row % 2 / 2), 0, 1 + 0.26 * row) for row in range(rows) for column in range(-2 - row % 2, 3)
    ]
    pegs = [
        primitive("cylinder", vertices=16, radius=0.025, depth=0.2, location=place, rotation=(math.pi / 2, 0, 0))
        for place in places
    ]
    return [
        ground(),
        wall_at(-1.05),
        wall_at(1.05),
        *pegs,
        *(block((0.3 * n + 0.15, 0, 0.3), (0.02, 1, 0.6)) for n in range(-3, 3)),
    ]


def dropped(x, slot):
    body = ball((x, 0, 2.5), (0, 0, 0), 0.05, solve_launch=False, **ON_A_BOARD)
    pin(body, "REST", trigger((0.3 * slot, 0, 0.25), (0.28, 1, 0.5)))
    return body


@pytest.mark.parametrize("slot", [1, -3, 0, 3])
def test_a_dropped_ball_ends_in_the_chosen_bin(slot):
    colliders, body = board(), dropped(0.02, slot)
    direct(body, *colliders)
    assert on_frame(body, scene().frame_end) == about((0.3 * slot, 0, 0.05), 0.1) and body.carom.speed == 0
    assert body.carom.last_bake.outcome == "AT_REST" and keeps_the_promise(body, 0.05, colliders, between=1)


def test_the_outcome_survives_a_longer_range_and_a_later_start_of_the_scene_s_other_bodies():
    colliders, body = board(), dropped(0.02, -2)
    direct(body, *colliders)
    scene().frame_end += 77
    other = ball((5, 5, 1), (1, 0, 0), use_scene_range=False, frame_start=-13, frame_end=50)
    bake(body, other, *colliders)
    assert on_frame(body, scene().frame_end) == about((-0.6, 0, 0.05), 0.1)


@pytest.mark.slow
def test_balls_that_meet_each_end_in_their_own_bin():
    colliders, bodies = board(), [dropped(-0.02, 1), dropped(0.26, -1)]
    direct(*bodies, *colliders)
    assert [on_frame(body, scene().frame_end)[0] for body in bodies] == about([0.3, -0.3], 0.1)
    assert stay_apart(bodies, per_frame=2)


@pytest.mark.parametrize("frame", [0, 60])
def test_a_putt_stops_on_the_spot(frame):
    last_for(8)
    body = ball((0, 0, 0.02), (0, 0, 0), 0.02, mode="ROLL", rolling_resistance=0.1)
    pin(body, "REST", (1.5, 0.7, 0.02), frame)
    direct(body, ground())
    assert on_frame(body, frame or scene().frame_end) == about((1.5, 0.7, 0.02), 1e-3)
    assert body.carom.last_bake.outcome == "AT_REST"


def table():
    last_for(6)
    bed = block((0, 0, -0.05), (2.4, 1.2, 0.1))
    pocket = trigger((1.35, 0.55, -0.2), (0.3, 0.3, 0.3))
    net = block((1.35, 0.55, -0.3), (0.3, 0.3, 0.02))
    net.carom_collider.response = "STOP"
    return [bed, net], pocket


@pytest.mark.parametrize("active", ["cue", "struck"])
@pytest.mark.parametrize("others", [0, 3])
def test_a_cut_shot_is_that_ball_and_that_pocket(active, others):
    (colliders, pocket), radius = table(), 0.03
    cue, struck = (
        ball((-0.5, 0.2, radius), (1.6, 0, 0), radius, **POOL),
        ball((0.7, 0.1, radius), (0, 0, 0), radius, **POOL),
    )
    idle = [ball((0.2 * n, -0.4, radius), (0, 0, 0), radius, **POOL) for n in range(others)]
    pin(struck, "REST", pocket)
    direct(*((cue, struck) if active == "cue" else (struck, cue)), *idle, *colliders)
    assert on_frame(struck, scene().frame_end) == about((1.35, 0.55, -0.26), 0.15)
    assert struck.carom.speed == 0 and struck.carom.events()[0].other == cue.name
    assert not struck.carom.nudges_json and stay_apart([cue, struck], per_frame=2)


def test_a_cue_ball_that_is_only_baked_is_aimed_for_the_ball_that_it_strikes():
    floor, cue, struck = ground(-1), ball((-2, 0, 0), (4, 0, 0)), ball((0, 0, 0), (0, 0, 0))
    bake(cue, struck, floor)
    before = launch_of(cue)
    pin(struck, "PASS", (2, 1, 0))
    direct(struck)
    (frame,) = struck.carom.last_bake.pin_results().frames
    assert on_frame(struck, frame) == about((2, 1, 0), 1e-3) and launch_of(cue) != before and struck.carom.speed == 0


def test_two_bodies_that_collide_both_meet_their_pins():
    bodies, floor = (
        [ball((-2, 0.1, 0), (4, 0, 0), solve_launch=False), ball((2, 0, 0), (-4, 0, 0), solve_launch=False)],
        ground(-9),
    )
    bake(*bodies, floor)
    for body, shift in zip(bodies, ((0.1, 0.1, 0.1), (0, 0.15, -0.1)), strict=True):
        pin(body, "PASS", on_frame(body, 24) + np.array(shift), 24)
    scene().frame_set(1)
    direct(*bodies, floor)
    assert all(map(meets_its_pins, bodies)) and stay_apart(bodies) and all(len(b.carom.events()) == 1 for b in bodies)


def test_it_strikes_another_body_on_a_frame():
    body, other = ball((0, 0, 0), (0, 4, 0)), ball((3, 0, 0), (0, 1, 0))
    pin(body, "STRIKE", other, 20)
    before = launch_of(other)
    direct(body, other, ground(-9))
    assert (body.carom.events()[0].other, body.carom.events()[0].frame) == (other.name, about(20, 0.02))
    assert launch_of(other) == before and key_dump(other)


def test_a_ball_that_lies_still_is_launched_itself_beside_one_that_has_pins_of_its_own():
    last_for(6)
    balls = [ball((0, 2 * n, 0.02), (0.5 * n, 0, 0), 0.02, mode="ROLL", rolling_resistance=0.1) for n in range(2)]
    for number, body in enumerate(balls):
        pin(body, "REST", (1.5, 2 * number + 0.3, 0.02))
    direct(*balls, ground())
    assert [on_frame(body, scene().frame_end) for body in balls] == about([(1.5, 0.3, 0.02), (1.5, 2.3, 0.02)], 1e-3)


def test_it_intercepts_a_body_that_has_pins_too():
    last_for(3)
    body, other = (
        ball((0, 0, 0), (0, 4, 0)),
        ball((3, 0, 0), (0, 1, 0), use_scene_range=False, frame_start=30, frame_end=73),
    )
    pin(body, "STRIKE", other, 50)
    pin(other, "PASS", (3, -2, 1), 45)
    direct(body, other, ground(-9))
    assert meets_its_pins(other) and meets_its_pins(body)
