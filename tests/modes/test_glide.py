"""Reflect with gravity, once the hops are too small to see."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, ground, last_for, ribbon, terrain, wall_at
from support.judge import keeps_the_promise
from support.playback import about, after, key_times, pace, trail


@pytest.mark.parametrize("radius", [0.004, 0.25])
def test_a_lob_comes_to_rest_where_the_series_ends(radius):
    last_for(4)
    shot, fall = ball((0, 0, 1 + radius), (1, 0, 0), radius, use_gravity=True, bounciness=0.6), math.sqrt(2 / GRAVITY)
    floor = ground()
    bake(shot, floor)
    still = trail(shot, 2, 4)
    assert still[0] == about((fall * (1 + 2 * 0.36 / 0.64), 0, radius), 1e-3)
    assert not np.ptp(still, axis=0).any()
    assert shot.carom.last_bake.outcome == "AT_REST"
    assert keeps_the_promise(shot, radius, [floor])


def test_a_slow_small_ball_still_bounces():
    shot = ball((0, 0, 0.003), radius=0.001, use_gravity=True, bounciness=0.5)
    bake(shot, ground())
    assert after(shot, 1.5 * math.sqrt(0.004 / GRAVITY))[2] == pytest.approx(0.0015, rel=1e-3)


def test_it_glides_over_a_divided_floor_without_loss_or_keys():
    shot = ball((-3, -1, 0.25), (3, 1, 0), use_gravity=True, bounciness=0.3)
    bake(shot, terrain(4, 30, lambda x, y: 0))
    assert after(shot, 2) == about((3, 1, 0.25))
    assert (len(key_times(shot)), shot.carom.events()) == (2, [])


def test_it_glides_down_a_divided_slope_in_one_span():
    slope = terrain(12, 40, lambda x, y: 0)
    slope.rotation_euler.y = 0.4
    down, up = np.array((math.cos(0.4), 0, -math.sin(0.4))), np.array((math.sin(0.4), 0, math.cos(0.4)))
    shot = ball(up / 4, use_gravity=True, bounciness=0.5)
    bake(shot, slope)
    assert after(shot, 2) == about(up / 4 + down * 2 * GRAVITY * math.sin(0.4), 1e-3)
    assert len(key_times(shot)) == 2


def test_it_bounces_off_a_wall_while_gliding():
    shot = ball((0, 0, 0.25), (2, 1, 0), use_gravity=True, bounciness=0.5)
    bake(shot, ground(), wall_at(1.25))
    assert after(shot, 2) == about((-0.5, 1.25, 0.25))
    assert len(shot.carom.events()) == 1


def test_it_runs_down_a_pair_of_rails():
    tilt = 0.2
    rails = [ribbon([(-1, y, 0), (9, y, 0)], (0, 0, 0)) for y in (-0.15, 0.15)]
    for rail in rails:
        rail.rotation_euler.y = tilt
    start = np.array((math.sin(tilt), 0, math.cos(tilt))) * 0.2
    shot = ball(start, use_gravity=True)
    bake(shot, *rails)
    assert after(shot, 2) == about(
        start + np.array((math.cos(tilt), 0, -math.sin(tilt))) * 2 * GRAVITY * math.sin(tilt)
    )


def test_it_leaves_an_edge_where_mechanics_says():
    table, shot = block((-2, 0, -2), 4), ball((-0.1, 0, 0.25), (0.5, 0, 0), use_gravity=True)
    bake(shot, table)
    cosine = (2 + 0.25 / (GRAVITY * 0.25)) / 3
    assert pace(shot, 1.5)[0] == pytest.approx(cosine * math.sqrt(cosine * GRAVITY * 0.25), rel=2e-3)
    assert not shot.carom.events()
    assert len(key_times(shot)) <= 8
    assert keeps_the_promise(shot, 0.25, [table], between=8)


def test_a_fast_ball_flies_straight_off_an_edge():
    shot = ball((-3, 0, 0.25), (3, 0, 0), use_gravity=True)
    bake(shot, block((-2, 0, -2), 4))
    assert after(shot, 1.5) == about((1.5, 0, 0.25 - GRAVITY / 8), 1e-3)


@pytest.mark.parametrize("steepness", [0.2, 1, 8])
def test_it_settles_in_a_groove(steepness):
    last_for(20)
    groove = ribbon([(-3, 0, 3 * steepness), (0, 0, 0), (3, 0, 3 * steepness)], (0, 5, 0))
    shot = ball((0.3, 0, 0.3 * steepness + 2.5), use_gravity=True, bounciness=0.5)
    bake(shot, groove)
    assert shot.carom.last_bake.outcome == "AT_REST"
    assert after(shot, 20) == about((0, 0, 0.25 * math.hypot(1, steepness)))
