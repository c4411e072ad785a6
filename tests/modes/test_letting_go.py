"""A ball lets go of a faceted curve where the smooth one would, and the nearer to that the finer the mesh is."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, gliding, last_for
from support.playback import pace, trail
from support.rolling import ideal, lathed

SLOPE = math.radians(15)


@pytest.fixture(params=["still", "stepped"])
def placed(request):
    if request.param == "still":
        return lambda track: track
    request.getfixturevalue("stepped")
    return lambda track: gliding(track, (0, 0, 1e-5), 6)


def errors_shrink(errors, finest):
    return errors[0] < 0.08 and errors[-1] < finest


@pytest.mark.parametrize("lean", [90, 60], ids=["wall", "banked"])
def test_a_roulette_ball_leaves_the_rim_at_the_speed_that_the_slope_holds(lean, placed):
    """Without friction that is v^2 = g R tan(slope), whatever the rim leans by."""
    last_for(3)
    errors, radius, rim = [], 0.009, 0.3 * math.tan(SLOPE)
    for sides in (48, 256):
        flat = math.cos(math.pi / sides)
        bowl = lathed([(0.1, rim / 3), (0.3, rim), (0.3 + 0.1 / math.tan(math.radians(lean)), rim + 0.1)], sides)
        low, high = (math.atan(math.tan(angle) / flat) for angle in (SLOPE, math.radians(lean)))
        middle, away = (low + high) / 2, radius / math.cos((high - low) / 2)
        ring = 0.3 * flat - away * math.sin(middle)
        marble = ideal((ring, 0, rim + away * math.cos(middle)), (0, 1.05, 0), radius, drag=0.1, collide_bodies=False)
        bake(marble, placed(bowl))
        last = np.flatnonzero(np.linalg.norm(trail(marble, 0, 3, 151)[:, :2], axis=1) > ring - 1e-3)[-1] / 50
        speed = np.linalg.norm(pace(marble, min(last, 2.95), 0.02))
        errors.append(abs(speed / math.sqrt(GRAVITY * ring * math.tan(SLOPE)) - 1))
    assert errors_shrink(errors, 0.045), errors


@pytest.mark.parametrize("groove", [0, 45])
def test_a_ball_falls_from_a_loop_where_its_load_ends(groove, placed):
    """It leaves at the angle above the centre at which v^2 = g R sin(angle), and flies on to a known height."""
    last_for(0.6)
    errors, radius = [], 0.02
    for sides in (32, 256):
        flat, depth = math.cos(math.pi / sides), 0.03 * math.tan(math.radians(groove))
        loop = lathed([(0.3 - depth, -0.03), (0.3, 0), (0.3 - depth, 0.03)], sides)
        loop.rotation_euler.y = math.pi / 2
        ring = 0.3 * flat - radius * math.hypot(1, depth * flat / 0.03)
        speed = 0.85 * math.sqrt(5 * GRAVITY * ring)
        marble = ideal((0, 0, -ring), (0, speed, 0), radius, collide_bodies=False)
        bake(marble, placed(loop))
        sine = (speed**2 / (GRAVITY * ring) - 2) / 3
        errors.append(abs(trail(marble, 0, 0.55, 200)[:, 2].max() / (ring * sine * (3 - sine**2) / 2) - 1))
    assert errors_shrink(errors, 0.012), errors
