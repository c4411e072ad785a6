"""A surface's own rolling resistance, any inertia, and bounce and friction that change with speed."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, ground, last_for, refusal, terrain
from support.playback import about, after, pace
from support.rolling import hoop, ideal, rolling, weightless


def bystander():
    return ball((0, 0, 900), radius=0.1)


@pytest.mark.parametrize("laid", ["beside", "on top"])
def test_a_ball_is_slowed_by_the_surface_that_it_is_on(laid, any_engine):
    last_for(3)
    path = block((-2, 0, -0.1), (4, 2, 0.2)) if laid == "beside" else ground()
    green = block((4, 0, -0.1), (8, 2, 0.2))
    path.carom_collider.rolling_resistance, green.carom_collider.rolling_resistance = 0, 2.5
    bake(shot := rolling((-1, 0, 0.1), (2, 0, 0), rolling_resistance=0.04), path, green, bystander())
    assert pace(shot, 0.3)[0] == pytest.approx(2, rel=1e-3)
    assert after(shot, 3) == about((2 / (0.1 * GRAVITY), 0, 0.1), 2e-3 if "event" in any_engine else 0.03)


@pytest.mark.parametrize("shape", ["facets", "hollow"])
def test_the_surfaces_factor_and_the_balls_resistance_are_interchangeable(shape, any_engine):
    ends = []
    for own, factor in ((0.03, 1), (0.01, 3)):
        track = terrain(8, 40, lambda x, y: 0.002 * x * x) if shape == "facets" else hoop(2, 64)
        track.carom_collider.rolling_resistance = factor
        start = (0, 0, 0.101) if shape == "facets" else (0, 0, 0.1 - 2 * math.cos(math.pi / 64))
        bake(shot := rolling(start, (3, 0.1, 0), rolling_resistance=own), track, other := bystander())
        ends.append(after(shot, 2))
        shot.carom.collide_bodies = other.carom.collide_bodies = False
    assert ends[0] == about(ends[1], 2e-3)


@pytest.mark.parametrize("inertia", [0.1, 0.55, 1])
def test_a_skid_ends_at_the_speed_that_the_inertia_gives(inertia, any_engine):
    shot = ideal((0, 0, 0.1), (3, 0, 0), friction=0.5, inertia="CUSTOM", inertia_factor=inertia)
    bake(shot, ground(), bystander())
    assert pace(shot, 1.5)[0] == pytest.approx(3 / (1 + inertia), rel=2e-3)


@pytest.mark.parametrize("speed", [1, 20])
def test_a_hard_impact_is_deader(speed, any_engine):
    weightless()
    shot = ideal((0, 0, 0.1 + 0.2 * speed), (1, 0, -speed), restitution=0.9, restitution_falloff=0.03)
    bake(shot, ground(), bystander())
    assert pace(shot, 1) == about((1, 0, speed * 0.9 / (1 + 0.03 * speed)), 2e-3 * speed)


def test_so_is_one_between_balls(any_engine):
    weightless()
    cue, struck = (ideal((x, 0, 0), (v, 0, 0), restitution=0.9, restitution_falloff=0.1) for x, v in ((-1, 5), (0, 0)))
    bake(cue, struck)
    assert pace(struck, 1)[0] - pace(cue, 1)[0] == pytest.approx(5 * 0.9 / 1.5, rel=2e-3)


@pytest.mark.parametrize("speed", [0.6, 1.4, 3.2])
def test_a_slow_cut_throws_the_struck_ball_further(speed, any_engine):
    weightless()
    slips = {"restitution": 1, "friction": 0.03, "slow_friction": 2.4, "fast_friction": 0.2, "slip_speed": 0.9}
    line = np.array((math.cos(math.pi / 6), 0.5, 0))
    cue, struck = ideal((-0.001, 0, 0), (speed, 0, 0), **slips), ideal(0.2 * line, **slips)
    bake(cue, struck)
    leaving, normal = pace(struck, 1, 0.5), np.array(cue.carom.events()[0].normal)
    throw = np.linalg.norm(np.cross(leaving, normal)) / -(leaving @ normal)
    assert throw == pytest.approx(0.03 * (0.2 + 2.2 * math.exp(-0.5 * speed / 0.9)), rel=0.03)


def test_friction_on_a_surface_is_the_same_at_any_slip():
    bake(shot := ideal((0, 0, 0.1), (8, 0, 0), friction=0.1, slow_friction=3, fast_friction=0), ground())
    assert pace(shot, 1)[0] == pytest.approx(8 - 0.1 * GRAVITY, rel=1e-3)


@pytest.mark.parametrize("name", ["lift", "spin_fade", "restitution_falloff", "slip_speed", "field_weight"])
def test_a_value_that_is_no_number_is_refused(name):
    assert "not a number" in refusal(ideal((0, 0, 1), **{name: math.nan}), ground())


def test_so_is_a_surfaces():
    (floor := ground()).carom_collider.rolling_resistance = math.nan
    assert f'"{floor.name}" has a Rolling Resistance that is not a number' in refusal(ideal((0, 0, 1)), floor)
