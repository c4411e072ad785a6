"""Surfaces hand on their velocity, at impacts and in lasting contact."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, primitive, sheet, wall_at
from support.judge import stays_clear
from support.playback import about, after, key_times, pace, trail
from support.rolling import ideal, rolling, spin_of, weightless

pytestmark = pytest.mark.usefixtures("either_engine")


@pytest.mark.parametrize("speed", [0.01, 3, 900])
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_paddle_gives_its_speed_and_the_rebound(speed, restitution):
    weightless()
    bake(shot := ideal((0, 0, 0), restitution=restitution), gliding(wall_at(-0.1 - 0.3 * speed), (speed, 0, 0)))
    assert pace(shot, 1, 0.5)[0] == pytest.approx((1 + restitution) * speed, rel=1e-3)
    assert len(shot.carom.events()) == 1


def test_an_impact_is_the_same_in_the_surfaces_own_frame():
    settings, drift = (
        {"restitution": 0.7, "friction": 0.2, "spin": (3, 20, 0), "spin_bounce": 0.3},
        np.array((1, -2, 0.5)),
    )
    still, carried = ideal((0, 0, 1), (2, 0, 0), **settings), ideal((0, 0, 1), np.add((2, 0, 0), drift), **settings)
    bake(still, ground())
    bake(carried, gliding(ground(), drift))
    assert after(carried, 1.5) - 1.5 * drift == about(after(still, 1.5), 1e-3)
    assert spin_of(carried, 1.5) == about(spin_of(still, 1.5), 0.05)


def test_reflect_loses_its_share_of_the_speed_that_the_surface_sees():
    bake(shot := ball(velocity=(0, 1, 0), bounciness=0.5), gliding(wall_at(-1), (2, 0, 0)))
    assert pace(shot, 1) == about((3, 0.5, 0), 1e-3)


@pytest.mark.parametrize(
    "settings", [{"mode": "ROLL"}, {"use_gravity": True, "bounciness": 0.5}, {"mode": "SLIDE", "use_gravity": True}]
)
def test_a_lift_carries_and_then_lets_it_rest(settings):
    last_for(4)
    lift, shot = ground(reach=1), ball((0.3, 0.2, 0.25), **settings)
    key(lift, "location", {13: (0, 0, 0), 61: (0, 0, 2)}, "BEZIER")
    bake(shot, lift)
    assert trail(shot, 0, 4) == about(trail(lift, 0, 4) + np.array((0.3, 0.2, 0.25)), 2e-3)
    assert not shot.carom.events() and shot.carom.last_bake.outcome == "AT_REST" and len(key_times(shot)) < 20


def test_a_floor_that_drops_away_leaves_a_sleeping_ball_to_fall():
    last_for(3)
    trap, shot = ground(reach=1), ideal((0, 0, 0.1))
    key(trap, "location", {49: (0, 0, 0), 50: (0, 0, -50)})
    bake(shot, trap)
    assert after(shot, 3) == about((0, 0, 0.1 - GRAVITY / 2), 2e-3)


def test_a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate():
    last_for(4)
    table, rate = ground(reach=3), 3.5 * math.tau / 2
    key(table, "rotation_euler", {1: (0, 0, 0), 97: (0, 0, 4 * rate)})
    # It starts with the spin that rolling there asks for.
    shot = ideal((0.2, 0, 0.1), (0, 0.2 * rate * 2 / 7, 0), friction=2, spin=(0.2 * rate * 5 / 7 / 0.1, 0, 0))
    bake(shot, table)
    angles = np.linspace(0, 4, 60) * rate * 2 / 7
    assert trail(shot, 0, 4)[:, :2] == about(0.2 * np.column_stack([np.cos(angles), np.sin(angles)]), 4e-3)


def test_a_belt_takes_a_ball_to_two_sevenths_of_its_speed():
    bake(shot := ideal((0, 0, 0.1), friction=0.3), gliding(ground(), (2, 0, 0)))
    assert pace(shot, 0.1, 0.02)[0] == about(0.3 * GRAVITY * 0.1, 0.01)
    assert pace(shot, 1.5) == about((4 / 7, 0, 0), 2e-3) and spin_of(shot, 1.5)[1] == about(-100 / 7, 0.05)


def test_resistance_brings_it_to_the_belts_speed():
    bake(shot := ideal((0, 0, 0.1), friction=0.5, rolling_resistance=0.1), gliding(ground(), (1, 0, 0)))
    assert pace(shot, 0.5)[0] - pace(shot, 0.3)[0] == about(0.1 * GRAVITY * 0.2, 5e-3)
    assert pace(shot, 1.8) == about((1, 0, 0), 2e-3)


def test_a_ball_that_is_locked_in_height_still_feels_the_belt():
    shot = ideal((0, 0, 0.1), friction=0.3, lock_axes=(False, False, True))
    bake(shot, gliding(ground(), (2, 0, 0)))
    assert pace(shot, 1.5) == about((4 / 7, 0, 0), 2e-3)


def test_it_rolls_down_a_slope_that_glides_sideways_as_down_a_still_one():
    slope = gliding(sheet((0, 0, 0), (20 * math.cos(0.3), 0, -20 * math.sin(0.3)), (0, 20, 0)), (0, 1, 0))
    start = 0.1 * np.array((math.sin(0.3), 0, math.cos(0.3)))
    bake(shot := ideal(start, (0, 1, 0), friction=1), slope)
    way = 5 / 7 * GRAVITY * math.sin(0.3) * 2
    assert after(shot, 2) == about(np.add(start, (way * math.cos(0.3), 2, -way * math.sin(0.3))), 5e-3)


def test_there_is_no_bump_where_a_belt_meets_the_floor():
    floor, belt = sheet((-2, 0, 0), (2, 0, 0), (0, 9, 0)), gliding(sheet((4, 0, 0), (4, 0, 0), (0, 9, 0)), (0, 1, 0))
    bake(shot := ideal((-1, 0, 0.1), (2, 0, 0), restitution=0.9), floor, belt)
    assert (
        not shot.carom.events() and trail(shot, 0, 2)[:, 2] == about([0.1] * 60) and after(shot, 2)[0] == about(3, 1e-3)
    )


def test_a_closing_door_pushes_a_sliding_body():
    door, shot = sheet((0, 0, 0), (2, 0, 0), (0, 0, 1)), ball((1, 0.8, 0), mode="SLIDE")
    key(door, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 1.5)}, "BEZIER")
    bake(shot, door)
    end = after(shot, 2)
    assert end @ (-math.sin(1.5), math.cos(1.5), 0) == about(0.25, 2e-3) and after(shot, 1.1) == about(end, 2e-3)
    assert len(shot.carom.events()) == 1 and stays_clear([shot], 0.25, [door])


@pytest.mark.parametrize(("keep_speed", "sideways"), [(True, math.sqrt(2 - 0.25)), (False, 1)])
def test_a_slider_follows_a_wall_that_comes_towards_it(keep_speed, sideways):
    shot = ball(velocity=(1, 1, 0), mode="SLIDE", keep_speed=keep_speed)
    bake(shot, gliding(wall_at(1), (-0.5, 0, 0)))
    assert pace(shot, 1.5) == about((-0.5, sideways, 0), 2e-3)


def test_a_slider_waits_at_a_gate_and_goes_on_when_it_opens():
    last_for(4)
    gate, shot = sheet((1, 0, 0), (0, 1, 0), (0, 0, 1)), ball(velocity=(1, 0, 0), mode="SLIDE")
    key(gate, "location", {49: (1, 0, 0), 50: (1, 0, 9)})
    bake(shot, gate)
    assert after(shot, 1.9) == about((0.75, 0, 0), 1e-3) and pace(shot, 3) == about((1, 0, 0), 1e-3)


def test_a_body_sticks_to_a_stop_surface_and_goes_with_it():
    wheel, dart = wall_at(1, 2), ball((0, 0.5, 0), (3, 0, 0))
    key(wheel, "rotation_euler", {1: (0, 0, 0), 49: (4, 0, 0)})
    wheel.carom_collider.response = "STOP"
    assert not bake(dart, wheel)
    assert dart.carom.last_bake.outcome == "CAUGHT"
    assert after(dart, 2) == about((0.75, 0.5 * math.cos(3.5), 0.5 * math.sin(3.5)), 1e-3)


def test_a_body_that_has_stopped_is_pushed_out_of_the_way():
    shot, pusher = ball(velocity=(2, 0, 0), max_bounces=1), gliding(block((0.5, -2.75, 0), 1), (0, 2, 0))
    assert not bake(shot, wall_at(0.75), pusher)
    assert (after(shot, 0.99), after(shot, 2)) == about([(0.5, 0, 0), (0.5, 2, 0)], 2e-3)
    assert len(shot.carom.events()) == 1 and stays_clear([shot], 0.25, [pusher])


def test_a_moving_bumper_kicks():
    weightless()
    bumper = gliding(wall_at(-1), (1, 0, 0))
    bumper.carom_collider.bounce = 3
    bake(shot := ideal((0, 0, 0), restitution=0.5), bumper)
    assert pace(shot, 1.5)[0] == about(2.5, 1e-3)


def test_a_flipper_lifts_a_ball_that_rolls_on_a_table():
    table, flipper = ground(), block((0, 0, 0.02), (0.2, 0.02, 0.04))
    key(flipper, "rotation_euler", {10: (0, 0, -0.5), 11: (0, 0, 0.5)})
    shot = rolling((0.07, 0.2, 0.0135), (0, -0.5, 0), 0.0135, restitution=0.6, friction=0.2)
    bake(shot, table, flipper)
    assert pace(shot, 1)[1] > 1 and stays_clear([shot], 0.0135, [table, flipper], per_frame=16)


@pytest.mark.slow
def test_balls_tumble_in_a_drum():
    drum = primitive("cylinder", vertices=6, radius=0.5, depth=0.5, rotation=(math.pi / 2, 0, 0))
    key(drum, "delta_rotation_euler", {1: (0, 0, 0), 49: (0, 5, 0)})
    balls = [
        ideal((0.21 * i - 0.21, 0.02 * i, 0.21 * j - 0.1), friction=0.5, restitution=0.4)
        for i in range(3)
        for j in range(2)
    ]
    bake(*balls, drum)
    assert all(np.linalg.norm(after(b, 2)) < 0.5 for b in balls) and stays_clear(balls, 0.1, [drum])


def test_a_stop_surface_that_jumps_takes_the_body_along_and_says_where_that_is_into_a_floor():
    board, dart = wall_at(1, 2), ball((0, 0, 1), (3, 0, 0))
    key(board, "location", {1: (1, 0, 0), 20: (1, 0, -0.9)}, "CONSTANT")
    board.carom_collider.response = "STOP"
    assert '"Ball" cannot be kept out of "Ground" at frame 20.00' in bake(dart, board, ground())
    assert (after(dart, 18.9 / 24)[2], after(dart, 1)[2]) == about((1, 0.1))
