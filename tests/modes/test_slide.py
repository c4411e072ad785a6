"""Slide, against closed forms."""

import math

import numpy as np
import pytest

from support.build import bake, ball, block, ground, polygons, primitive, ribbon, terrain, wall_at
from support.judge import keeps_the_promise
from support.playback import about, after, key_times, pace, trail


def slider(location, velocity, radius=0.25, **settings):
    return ball(location, velocity, radius, mode="SLIDE", **settings)


@pytest.mark.parametrize(("keep_speed", "speed"), [(True, 13), (False, 5)])
def test_along_a_wall(keep_speed, speed):
    body = slider((0, 0, 0), (12, 5, 0), keep_speed=keep_speed)
    bake(body, wall_at(6.25))
    assert after(body, 2) == about((6, 2.5 + 1.5 * speed, 0))
    assert list(key_times(body)) == pytest.approx([1, 13, 49])
    assert [(event.frame, event.speed) for event in body.carom.events()] == [pytest.approx((13, 12))]


@pytest.mark.parametrize(("degrees", "moves"), [(0, False), (0.9, False), (1.1, True)])
def test_it_stands_still_within_a_degree_of_head_on(degrees, moves):
    body = slider((0, 0, 0), (5, 5 * math.tan(math.radians(degrees)), 0))
    bake(body, wall_at(1))
    assert np.ptp(trail(body, 0.5, 2), axis=0).any() == moves


def test_along_a_crease_into_a_dead_end():
    body = slider((0, 0, 0), (8, 1, -4))
    bake(body, block((0, 9, 0), (2, 22, 2)))
    assert pace(body, 1) == about((0, 9, 0))
    body.carom.speed = 50
    bake(body)
    assert trail(body, 1, 2) == about([(0.75, 19.75, -0.75)] * 60)


@pytest.mark.parametrize("degrees", [2, 45, 170])
def test_a_wedge_holds_it_perfectly_still(degrees):
    x, y = 50 * math.cos(math.radians(degrees / 2)), 50 * math.sin(math.radians(degrees / 2))
    body = slider((-30, 0.1, 0), (60, 0, 0))
    bake(body, ribbon([(-x, y, 0), (0, 0, 0), (-x, -y, 0)], (0, 0, 3)))
    still = trail(body, 1, 2)
    assert still[0] == about((-0.25 / math.sin(math.radians(degrees / 2)), 0, 0), 1e-3)
    assert not np.ptp(still, axis=0).any()


@pytest.mark.parametrize("keep_speed", [True, False])
@pytest.mark.parametrize("obstacle", ["edge", "vertex"])
def test_round_an_obstacle_on_time_and_with_few_keys(obstacle, keep_speed):
    far = (9, -9, 0)
    tips = [(0, 0, 5), (0, 0, -5), far] if obstacle == "edge" else [(0, 0, 0), (9, -8, 0), far]
    angle, thing = math.asin(0.1 / 0.5), polygons(tips, [(0, 1, 2)])
    body = slider((-1, 0.1, 0), (2, 0, 0), 0.5, keep_speed=keep_speed)
    bake(body, thing)
    # The angle grows at v / r at full speed, and otherwise at v sin(angle) / r.
    rounding = 0.5 * (math.pi / 2 - angle if keep_speed else -math.log(math.tan(angle / 2)))
    assert after(body, 2) == about((4 - (1 - 0.5 * math.cos(angle)) - rounding, 0.5, 0), 1e-3)
    assert len(key_times(body)) <= 7
    assert len(body.carom.events()) == 1
    assert keeps_the_promise(body, 0.5, [thing], between=8)


def test_round_a_pillar_while_pressed_to_the_floor():
    things = [primitive("cylinder", vertices=48, radius=1, depth=4), ground()]
    body = slider((-3, 0.3, 0.25), (4, 0, -2))
    bake(body, *things)
    assert after(body, 2)[1:] == about((1.25, 0.25), 2e-4)
    assert pace(body, 1.8) == about((math.hypot(4, 2), 0, 0))
    assert len(body.carom.events()) == 1
    assert keeps_the_promise(body, 0.25, things)


def test_it_takes_up_its_direction_where_a_wall_ends():
    body = slider((0, 0, 0), (3, 4, 0))
    bake(body, wall_at(1, reach=2))
    offset = after(body, 2) - (1, 2, 0)
    assert pace(body, 1.8) == about((3, 4, 0))
    assert offset[1] * 0.6 - offset[0] * 0.8 == pytest.approx(0.25, abs=1e-4)


def test_a_divided_floor_costs_no_keys_and_no_impacts():
    body = slider((-3, -2, 0.25), (3, 2, -5), keep_speed=False)
    bake(body, terrain(4, 25, lambda x, y: 0))
    assert after(body, 2) == about((3, 2, 0.25))
    assert (len(key_times(body)), body.carom.events()) == (2, [])


def test_a_curved_wall_is_struck_once():
    body = slider((0, 2.5, 0), (5, 0, 0))
    bake(body, primitive("cylinder", vertices=61, radius=3, depth=4))
    assert len(body.carom.events()) <= 2
    assert after(body, 2)[0] == pytest.approx(2.75, abs=5e-3)


@pytest.mark.parametrize("mode", ["SLIDE", "REFLECT"])
def test_a_start_in_a_corner_is_pushed_out_once_and_for_all(mode):
    body, things = ball((0.9, 0, 0.05), (0, 1, 0), mode=mode), [ground(), wall_at(1)]
    for _ in range(2):
        assert "pushed out" in bake(body, *things)
        assert trail(body, 0, 2, 3) == about([(0.75, y, 0.25) for y in range(3)])


@pytest.mark.parametrize("offset", [0, 0.02, 0.2])
def test_through_a_door_exactly_as_wide_as_the_body(offset):
    jambs = [block((2, side * 2.25, 0), (1, 4, 4)) for side in (1, -1)]
    body, angle = slider((0, offset, 0), (3, 0, 0)), math.acos(1 - offset / 0.25)
    bake(body, *jambs)
    assert after(body, 2) == about((6 - 0.25 * (angle - math.sin(angle)), 0, 0), 5e-4)
    assert len(body.carom.events()) == bool(offset)
