"""A walker on ground that moves."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, primitive, ribbon, sheet, terrain
from support.judge import stays_clear
from support.playback import about, after, pace, trail
from support.walking import ramp, stairs, walker

pytestmark = pytest.mark.usefixtures("either_engine")

SHIP = np.array((0.7, -1.5, 0.4))


def hills():
    return [terrain(8, 24, lambda x, y: 0.2 * (1 - math.cos(min(x + 2, 9) * (x > -2))) * math.cos(0.7 * y))]


def steepening_hill():
    return [ribbon([(-9, 0, 0), *((x, 0, 0.3 * x * x) for x in np.linspace(0, 3, 60))], (0, 9, 0))]


WALKS = {
    "up stairs higher than its radius": (lambda: stairs(0.18, 0.28), (-1, 0, 0.1), (1.5, 0.5, 0), 0.1),
    "down them": (lambda: stairs(0.18, 0.28), (1.5, 0, 1), (-1.5, 0.5, 0), 0.1),
    "up boxes lower than its radius": (lambda: stairs(0.18, 0.28, boxes=True), (-1, 0, 0.6), (1.5, 0, 0), 0.6),
    "up a step of the greatest height": (lambda: stairs(0.2, 1, 1), (-1, 0, 0.25), (1.5, 0, 0), 0.25),
    "against a higher one": (lambda: stairs(0.21, 1, 1), (-1, 0, 0.25), (1.5, 0.5, 0), 0.25),
    "off a ledge": (lambda: stairs(1, 1, 1), (1, 0, 1.25), (-3, 0, 0), 0.25),
    "up a slope": (lambda: [ramp(35)], (-1, 0, 0.25), (2, 2, 0), 0.25),
    "along a steep one": (lambda: [ramp(50)], (-1, 0, 0.25), (2, 1, 0), 0.25),
    "against a dome": (lambda: [ground(), primitive("uv_sphere", radius=2)], (-3, 0, 0.25), (2, 0, 0), 0.25),
    "over hills": (hills, (-4, -2, 0.25), (4, 1, 0), 0.25),
    "until a hill gets too steep": (steepening_hill, (-1, 0, 0.25), (3, 0, 0), 0.25),
}


@pytest.mark.parametrize("name", WALKS)
def test_it_walks_on_a_ship_as_on_land(name):
    build, start, velocity, radius = WALKS[name]
    ashore, aboard = (walker(start, velocity, radius, step_height=0.2) for _ in "ab")
    bake(ashore, *build())
    deck = [gliding(part, SHIP) for part in build()]
    assert not bake(aboard, *deck)
    carried = np.outer(np.linspace(0, 2, 60), SHIP)
    assert trail(aboard, 0, 2) - carried == about(trail(ashore, 0, 2), 0.2 * radius)
    assert len(aboard.carom.events()) == len(ashore.carom.events()) and stays_clear([aboard], radius, deck)


def test_it_slides_down_a_moving_slope_that_is_too_steep():
    tilt = math.radians(50)
    up, normal = np.array((math.cos(tilt), 0, math.sin(tilt))), np.array((-math.sin(tilt), 0, math.cos(tilt)))
    bake(body := walker(10 * up + 0.25 * normal), gliding(ramp(50), (0, 1, 0)))
    assert after(body, 1) - after(body, 0) == about(-up * GRAVITY * math.sin(tilt) / 2, 2e-3)


def test_a_walker_walks_on_a_platform_and_falls_off_its_end():
    platform = gliding(sheet((0, 0, 0), (1, 0, 0), (0, 1, 0)), (0, 2, 0.5))
    bake(shot := ball((0, 0, 0.25), (1, 0, 0), mode="SLIDE", use_gravity=True), platform)
    assert after(shot, 0.9) == about((0.9, 1.8, 0.7), 3e-3) and after(shot, 2)[2] < 0


def test_a_walker_climbs_a_step_on_a_lift():
    parts = [gliding(part, (0, 0, 0.5)) for part in (ground(), block((3, 0, 0), (4, 4, 0.3)))]
    bake(shot := ball((0, 0, 0.25), (1, 0, 0), mode="SLIDE", use_gravity=True, step_height=0.2), *parts)
    assert after(shot, 2)[2] == about(1.4, 2e-3) and after(shot, 2)[0] > 1.8


def test_it_steps_from_a_still_floor_on_to_a_belt_and_off_it():
    last_for(4)
    belt = gliding(block((1, 0, 0), (2, 40, 0.36)), (0, 1, 0), 4)
    bake(body := walker((-1, 0, 0.1), (1.5, 0, 0), 0.1, step_height=0.2), ground(), belt)
    assert (after(body, 1.5)[2], after(body, 4)[2]) == about((0.28, 0.1), 1e-3) and not body.carom.events()
    assert pace(body, 1.5) == about((1.5, 1, 0), 2e-3) and pace(body, 3.5) == about((1.5, 0, 0), 2e-3)


def test_it_keeps_a_platforms_velocity_until_it_lands():
    platform = gliding(sheet((0, 0, 2), (0.5, 0, 0), (0, 1, 0)), (0, 2, 0))
    bake(body := walker((0, 0, 2.1), (2, 0, 0), 0.1), platform, ground())
    assert pace(body, 0.7)[:2] == about((2, 2), 2e-3) and pace(body, 1.5) == about((2, 0, 0), 2e-3)


@pytest.mark.parametrize(("speed", "drop"), [(1, 1), (50, GRAVITY / 2)])
def test_it_keeps_its_feet_when_a_lift_sets_off_but_not_when_a_trap_falls(speed, drop):
    floor, body = ground(reach=1), walker((0, 0, 0.25))
    key(floor, "location", {25: (0, 0, 0), 49: (0, 0, -speed)})
    bake(body, floor)
    assert after(body, 2)[2] == about(0.25 - drop, 2e-3) and not body.carom.events()


def test_a_plank_that_tips_sheds_it_at_the_steepest_slope():
    plank, body = ground(reach=9), walker((0, 0, 0.25), max_slope=0.5)
    key(plank, "rotation_euler", {1: (0, 0, 0), 49: (0, 1, 0)})
    bake(body, plank)
    assert after(body, 0.98) == about((0, 0, 0.25 / math.cos(0.49)), 0.02)
    assert after(body, 2)[2] < -1 and not body.carom.events() and stays_clear([body], 0.25, [plank])


@pytest.mark.parametrize("offset", [0.02, 0.2])
def test_a_slider_gets_through_a_moving_door_of_its_own_width(offset):
    jambs = [gliding(block((1, side * 1.25, 0), (0.2, 2, 9)), (0, 0, 1)) for side in (-1, 1)]
    bake(body := ball((0, offset, 0), (1.5, 0, 0), mode="SLIDE"), *jambs)
    assert after(body, 2)[0] > 2.5 and stays_clear([body], 0.25, jambs)
