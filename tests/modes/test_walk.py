"""Slide with gravity."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, block, ground, last_for, primitive, ribbon, terrain, wall_at
from support.judge import keeps_the_promise
from support.playback import about, after, key_times, pace, trail
from support.rolling import widest_gap
from support.walking import ramp, stairs, walker


def test_it_falls_lands_without_a_bounce_and_walks_on():
    body = walker((0, 0, 1.25), (2, 0, 0))
    assert not bake(body, ground())
    assert after(body, 0.3) == about((0.6, 0, 1.25 - GRAVITY * 0.045)) and after(body, 2) == about((4, 0, 0.25))
    assert [event.speed for event in body.carom.events()] == about([math.sqrt(2 * GRAVITY)])
    assert len(key_times(body)) == 3


def test_an_upward_direction_is_a_jump():
    body = walker((0, 0, 0.25), (1, 0, 3))
    bake(body, ground())
    assert after(body, 3 / GRAVITY)[2] == about(0.25 + 4.5 / GRAVITY) and after(body, 2) == about((2, 0, 0.25))


@pytest.mark.parametrize(
    ("degrees", "max_slope", "stands"), [(44, 45, True), (45, 45, True), (46, 45, False), (30, 20, False)]
)
def test_it_stands_still_up_to_the_steepest_slope_and_slides_down_beyond(degrees, max_slope, stands):
    tilt = math.radians(degrees)
    up, normal = np.array((math.cos(tilt), 0, math.sin(tilt))), np.array((-math.sin(tilt), 0, math.cos(tilt)))
    body = walker(10 * up + 0.25 * normal, max_slope=math.radians(max_slope))
    bake(body, ramp(degrees))
    assert after(body, 1) - after(body, 0) == about(0 * up if stands else -up * GRAVITY * math.sin(tilt) / 2, 1e-3)


@pytest.mark.parametrize(("keep_speed", "speed"), [(True, 2), (False, 2 * math.cos(math.radians(30)))])
def test_it_walks_up_a_slope(keep_speed, speed):
    body = walker((-1, 0, 0.25), (2, 0, 0), keep_speed=keep_speed)
    bake(body, ramp(30))
    assert pace(body, 1.5) == about((speed * math.cos(math.radians(30)), 0, speed / 2), 1e-3)
    assert not body.carom.events()


def test_it_keeps_its_heading_across_a_slope():
    body = walker((-1, 0, 0.25), (2, 2, 0))
    bake(body, ramp(35))
    x, y, z = after(body, 2)
    assert x + 1 == about(y, 1e-3) and z > 1


@pytest.mark.parametrize("degrees", [50, 75, 90, 120])
def test_a_steeper_slope_is_a_wall(degrees):
    body, wall = walker((-1, 0, 0.25), (2, 1, 0)), ramp(degrees)
    bake(body, wall)
    assert trail(body, 0, 2)[:, 2] == about([0.25] * 60) and pace(body, 1.5) == about((0, math.sqrt(5), 0), 1e-3)
    assert len(body.carom.events()) == 1


def test_pushing_against_a_steep_slope_does_not_hold_it_up():
    body = walker((1, 0, 3), (3, 0, 0))
    last_for(3)
    bake(body, ramp(60))
    assert after(body, 3) == about((-0.25 * math.tan(math.radians(30)), 0, 0.25), 1e-3)


def test_it_stays_on_the_ground_over_hills():
    hills = terrain(8, 24, lambda x, y: 0.4 * math.sin(x) * math.cos(0.7 * y))
    body = walker((-6, -2, 0.5), (6, 2, 0))
    bake(body, hills)
    assert widest_gap(body, 0.25, hills, 0.4, 2) < 0.005 and len(body.carom.events()) == 1
    assert keeps_the_promise(body, 0.25, [hills])


def test_it_walks_off_a_ledge_and_falls():
    body = walker((-3, 0, 2.25), (3, 0, 0))
    bake(body, block((-5, 0, 1), (10, 4, 2)), ground())
    assert after(body, 1.5) == about((1.5, 0, 2.25 - GRAVITY / 8), 2e-3) and after(body, 2) == about((3, 0, 0.25), 2e-3)


def test_falling_past_the_end_of_a_wall_it_takes_up_its_direction():
    body = walker((0, 0, 0), (2, 0, 0))
    bake(body, block((1, 0, 0), (1, 4, 4)))
    assert after(body, 0.6)[0] == about(0.25) and pace(body, 1.5)[0] == about(2, 1e-3)


@pytest.mark.parametrize("boxes", [False, True])
@pytest.mark.parametrize("radius", [0.1, 0.25, 0.6])
@pytest.mark.parametrize("sideways", [0, 0.8])
def test_it_takes_stairs_up_and_down(boxes, radius, sideways):
    last_for(4)
    flight = stairs(0.18, 0.28, boxes=boxes)
    up = walker((-1, 0, radius), (1.5, sideways, 0), radius, step_height=0.2)
    down = walker((2, 0, 0.9 + radius), (-1.5, sideways, 0), radius, step_height=0.2)
    up.carom.collide_bodies = False
    bake(up, down, *flight)
    assert after(up, 4)[2] == about(0.9 + radius) and after(down, 4)[2] == about(radius)
    for body in (up, down):
        assert not body.carom.events() and keeps_the_promise(body, radius, flight)
        assert after(body, 4)[1] == about(sideways / 1.5 * abs(after(body, 4)[0] - after(body, 0)[0]), 0.01)
    assert boxes or widest_gap(down, radius, flight[0], 0, 4) < 0.005


@pytest.mark.parametrize("radius", [0.1, 0.25])
@pytest.mark.parametrize(("step_height", "climbs"), [(0, False), (0.17, False), (0.18, True)])
def test_a_higher_step_is_a_wall(radius, step_height, climbs):
    body = walker((-1, 0, radius), (1.5, 0, 0), radius, step_height=step_height)
    bake(body, *stairs(0.18, 1, 1))
    assert after(body, 2)[2] == about(radius + 0.18 * climbs)


def test_a_deeper_step_is_a_fall():
    body = walker((1, 0, 0.75), (-3, 0, 0), step_height=0.2)
    bake(body, *stairs(0.5, 1, 1))
    assert [event.speed for event in body.carom.events()] == about([math.sqrt(GRAVITY)], 0.01)


def test_steps_do_not_let_it_climb_walls_steep_slopes_or_domes():
    for obstacle in (wall_at(1), ramp(60, 1), primitive("uv_sphere", radius=2, location=(3, 0, 0))):
        body = walker((0, 0, 0.25), (2, 0, 0), step_height=0.3)
        bake(body, obstacle, ground())
        assert trail(body, 0, 2)[:, 2].max() == about(0.25)


def test_it_steps_over_a_bevelled_kerb_but_not_under_a_low_ceiling():
    kerb = ribbon([(-9, 0, 0), (0, 0, 0), (0.08, 0, 0.2), (9, 0, 0.2)], (0, 5, 0))
    free, cramped = (walker((-1, 0, 0.1), (2, 0, 0), 0.1, step_height=0.25) for _ in "ab")
    bake(free, kerb)
    bake(cramped, kerb, ground(0.3))
    assert (after(free, 2)[2], after(cramped, 2)[2]) == about((0.3, 0.1))


@pytest.mark.parametrize(("height", "crosses"), [(0.28, True), (0.32, False)])
def test_it_steps_over_a_board_without_thickness(height, crosses):
    body = walker((-1, 0, 0.5), (2, 0, 0), 0.5, step_height=0.3)
    bake(body, ground(), ribbon([(0, 0, 0), (0, 0, height)], (0, 5, 0)))
    assert (after(body, 2)[0] > 2, after(body, 2)[2]) == (crosses, about(0.5))


def test_open_treads_are_steps_on_the_way_down():
    treads = [block((0.28 * i, 0, 0.18 * i - 0.02), (0.3, 4, 0.04)) for i in range(1, 5)]
    body = walker((1.12, 0, 0.82), (-1.2, 0, 0), 0.1, step_height=0.25)
    bake(body, ground(), *treads)
    assert after(body, 2)[2] == about(0.1) and not body.carom.events()


def test_where_a_hill_gets_too_steep_it_stands_without_trembling():
    hill = ribbon([(x, 0, math.tanh(x)) for x in np.linspace(-4, 4, 200)], (0, 5, 0))
    body = walker((-3, 0, -0.7), (3, 0, 0), max_slope=math.radians(25))
    bake(body, hill)
    assert body.carom.last_bake.outcome == "AT_REST" and len(body.carom.events()) <= 2
