"""Loops: the frame after the last is the same as the first."""

import math

import bpy
import numpy as np
import pytest

from support.build import GRAVITY, add, bake, ball, block, clear, ground, key, scene
from support.judge import keeps_the_promise
from support.pinning import bouncer, direct, meets_its_pins, pin, refused, turn_between, velocity_on
from support.playback import about, key_times, matrix_on, on_frame


@pytest.fixture(autouse=True)
def two_seconds():
    scene().frame_end = 48


def loops(body):
    assert key_times(body)[-1] == 49 and on_frame(body, 49) == about(on_frame(body, 1), 1e-3)
    assert velocity_on(body, 49, -0.05) == about(velocity_on(body, 1), 0.03)
    assert turn_between(matrix_on(body, 1), matrix_on(body, 49)) < 1e-3
    return True


@pytest.mark.parametrize("settings", [{}, {"face_path": True}, {"use_gravity": True}])
def test_a_lossless_ball_loops_round_a_pillar(settings):
    room, body = (
        [block((0, 0, 0), (6, 4, 3)), block((0.3, 0.2, 0), (0.8, 0.8, 3))],
        ball((-2, -1, 0), (5, 4, 0), 0.1, use_loop=True, **settings),
    )
    direct(body, *room)
    assert loops(body) and len(body.carom.events()) >= 2 and keeps_the_promise(body, 0.1, room)


def test_a_lossy_ball_loops_on_a_kicker():
    plate, body = ground(), bouncer((0, 0, 0.6), (0.3, 0, 3), 0.1, restitution=0.5, use_loop=True)
    plate.carom_collider.kick = GRAVITY / 2
    direct(body, plate)
    assert loops(body) and body.carom.speed == about(math.sqrt(GRAVITY**2 / 4 - GRAVITY), 1e-2)


def test_a_lossy_ball_loops_on_a_paddle_that_loops():
    """It starts where a long run has settled into its rhythm."""
    paddle, body = ground(reach=2), bouncer((0, 0, 0.6), (0, 0, 0), 0.1, restitution=0.6)
    key(paddle, "location", {1 + 6 * n: (0, 0, 0.17 * (n % 2)) for n in range(42)}, "BEZIER")
    scene().frame_end = 241
    bake(body, paddle)
    settled = on_frame(body, 241)
    clear(body)
    scene().frame_end, body.location, body.carom.use_loop = 48, settled, True
    direct(body, paddle)
    assert loops(body) and len(body.carom.events()) >= 2


def test_a_spinning_ball_ends_turned_as_it_began_and_spins_evenly():
    body = bouncer((0, 0, 0.6), (0, 0, 3), 0.1, restitution=1, spin=(3, 20, 5), use_loop=True)
    direct(body, ground())
    turns = [turn_between(matrix_on(body, frame), matrix_on(body, frame + 0.5)) * 48 for frame in np.arange(1, 49, 0.5)]
    assert loops(body) and turns == about([math.hypot(3, 20, 5)] * len(turns), math.pi / 2 + 0.3)


def test_a_loop_goes_through_its_pins():
    room, body = block((0, 0, 0), (6, 4, 3)), ball((0, 0, 0), (5, 4, 0), 0.1, use_loop=True)
    pin(body, "PASS", (1.45, 0.95, 0), 7)
    direct(body, room)
    assert loops(body) and meets_its_pins(body)


def test_a_rally_loops():
    body, table = bouncer((0, 0, 0.5), (3, 0, 0), 0.02, use_loop=True, friction=0.2), ground()
    for frame, x in ((1, -1.5), (25, 1.5), (49, -1.5)):
        pin(body, "HOLD", (x, 0, 0.4), frame, end_frame=frame)
    direct(body, table)
    assert on_frame(body, 49) == about(on_frame(body, 1), 1e-3) and meets_its_pins(body)
    assert turn_between(matrix_on(body, 1), matrix_on(body, 49)) < 1e-3


def test_a_loop_that_loses_energy_says_so():
    assert "loses energy" in refused(bouncer((0, 0, 1), (0, 0, 1), use_loop=True, restitution=0.6), ground())


def test_a_loop_that_is_held_at_only_one_end_is_refused():
    body = bouncer(use_loop=True)
    pin(body, "HOLD", add("Hand", location=(0, 0, 1)), 1, end_frame=9)
    assert "held at only one end" in refused(body, ground())


def test_a_loop_that_is_not_solved_is_keyed_to_the_same_frame_with_a_warning():
    body = ball(velocity=(1, 0, 0), use_loop=True)
    bake(body, ground(-1))
    assert (
        key_times(body)[-1] == 49 and "does not loop: at the seam it jumps by 2 m" in body.carom.last_bake.warnings()[0]
    )


def test_a_ball_that_loops_does_not_slip_in_the_hand():
    body, left, right = (
        bouncer(velocity=(0, 0, 0), use_loop=True, spin=(0, 5, 1)),
        add("Left"),
        add("Right", location=(1, 0, 0)),
    )
    for hand, frame, end in ((left, 1, 8), (right, 20, 30), (left, 42, 0)):
        pin(body, "HOLD", hand, frame, end_frame=end)
    direct(body, ground(-5))
    assert loops(body) and turn_between(matrix_on(body, 20), matrix_on(body, 30)) < 0.01


def test_a_hand_that_does_not_loop_is_named():
    body, hand = bouncer(use_loop=True), add("Hand")
    key(hand, "location", {1: (0, 0, 0), 25: (1, 0, 0), 49: (0, 0, 0)})
    pin(body, "HOLD", hand, 1)
    bake(body, ground(-5))
    assert 'Make the animation of "Hand" loop' in body.carom.last_bake.warnings()[0]


@pytest.mark.parametrize(("settings", "words"), [({"subframe": 0.4}, "Set Subframe to 0"), ({}, "no colliders")])
def test_a_loop_that_cannot_be_is_refused_with_the_remedy(settings, words):
    assert words in refused(ball(velocity=(1, 0, 0), use_loop=True, **settings))


def test_a_loop_cannot_be_kept():
    bake(ball(velocity=(1, 0, 0), use_loop=True), ground(-1))
    scene().frame_set(20)
    with pytest.raises(RuntimeError, match="Untick Make a Loop"):
        bpy.ops.carom.keep_and_continue()
