"""Facets that move stand for a curve, as still ones do."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, ribbon, terrain
from support.judge import stays_clear
from support.playback import about, after, key_times, pace, trail
from support.rolling import energy_of, hoop, ideal, rolling, tube, weightless

pytestmark = pytest.mark.usefixtures("stepped")


def creeping(obj):
    """So slowly that the closed forms of a still track hold."""
    return gliding(obj, (0, 1e-4, 0), 20)


def test_facets_that_move_cost_no_speed_either():
    loop, bottom = gliding(hoop(1, 32, width=9), (0, 1, 0)), 0.1 - math.cos(math.pi / 32)
    bake(shot := ideal((0, 0, bottom), (3.5, 0, 0)), loop)
    assert trail(shot, 1.2, 2, 200)[:, 2].max() - bottom == pytest.approx(3.5**2 / 2 / GRAVITY, rel=0.03)
    assert not shot.carom.events() and stays_clear([shot], 0.1, [loop])


@pytest.mark.parametrize("friction", [0, 1])
def test_a_loop_that_moves_along_a_locked_axis_does_not_take_the_ball_with_it(friction):
    loop, start = gliding(hoop(1, 32, width=9), (0, 1, 0)), (0, 0, 0.1 - math.cos(math.pi / 32))
    marble = rolling(start, (3.5, 0, 0), friction=friction, rolling_resistance=0.05, lock_axes=(False, True, False))
    bake(marble, loop)
    assert not trail(marble, 0, 2, 100)[:, 1].any() and stays_clear([marble], 0.1, [loop])


@pytest.mark.parametrize("sides", [16, 32, 96])
@pytest.mark.parametrize(("friction", "mass"), [(0, 1), (1, 1.4)])
def test_a_loop_keeps_its_energy_without_impacts_and_in_few_keys(sides, friction, mass):
    loop = creeping(hoop(1, sides))
    bake(marble := rolling((0, 0, 0.1 - math.cos(math.pi / sides)), (8, 0, 0), friction=friction), loop)
    late = np.median([energy_of(marble, t, mass, 0.002) for t in np.linspace(1.2, 1.9, 30)])
    assert late == pytest.approx(0.5 * mass * 64 + GRAVITY * after(marble, 0)[2], rel=0.02)
    assert not marble.carom.events() and stays_clear([marble], 0.1, [loop]) and len(key_times(marble)) < 130


@pytest.mark.parametrize(("share", "loops"), [(1.04, True), (0.92, False)])
def test_it_falls_from_a_loop_below_the_critical_speed(share, loops):
    marble = ideal((0, 0, 0.1 - math.cos(math.pi / 64)), (share * math.sqrt(5 * GRAVITY * 0.9), 0, 0))
    bake(marble, gliding(hoop(1, 64, width=9), (0, 1, 0)))
    assert (not marble.carom.events()) == loops


@pytest.mark.parametrize("turn", [-1, 1])
def test_without_gravity_it_follows_a_loop_that_turns(turn):
    weightless()
    loop, marble = hoop(1, 48), ideal((0, 0, 0.1 - math.cos(math.pi / 48)), (3, 0, 0), restitution=0.5)
    key(loop, "rotation_euler", {1: (0, 0, 0), 49: (0, turn, 0)})
    bake(marble, loop)
    # The first facet turns away from it, so it starts with a bounce or two.
    early, late = (np.linalg.norm(pace(marble, seconds, 0.03)) for seconds in (0.4, 1.8))
    assert late == pytest.approx(early, rel=0.003)
    assert len(marble.carom.events()) <= 2 and stays_clear([marble], 0.1, [loop])


@pytest.mark.parametrize("sides", [16, 64])
def test_friction_keeps_it_from_falling_out_of_a_cup(sides):
    cup, orbit = hoop(0.1, sides), 0.1 * math.cos(math.pi / sides) - 0.02
    cup.rotation_euler = math.pi / 2, 0, math.pi / 2
    bake(marble := ideal((orbit, 0, 0), (0, 2, 0), 0.02, friction=2, spin=(0, 0, -100)), creeping(cup))
    heights, turning = trail(marble, 0, 1, 200)[:, 2], math.tau * 2 / (2 * sides * orbit * math.tan(math.pi / sides))
    assert heights.min() == pytest.approx(-5 * GRAVITY / turning**2, rel=0.25) and not marble.carom.events()


def test_the_jolts_of_creases_are_load_for_resistance():
    weightless()
    marble = rolling((0, 0, 0.1 - math.cos(math.pi / 48)), (3, 0, 0), rolling_resistance=0.05)
    bake(marble, creeping(hoop(1, 48)))
    assert np.linalg.norm(pace(marble, 1.8, 0.005)) == pytest.approx(3 / (1 + 0.05 * 3 * 1.8 / 0.9), rel=0.02)


def test_round_a_wall_and_a_floor_it_goes_as_round_still_ones():
    def run(set_moving):
        ring = hoop(1, 72)
        ring.rotation_euler.x = math.pi / 2
        marble = rolling((0, math.cos(math.pi / 72) - 0.1, 0.1), (3, 0, 0), friction=0.5)
        bake(marble, set_moving(ring), set_moving(ground()))
        assert not marble.carom.events()
        return trail(marble, 0, 2)

    assert run(creeping) == about(run(lambda part: part), 0.05)


def test_bounces_along_a_wall_die_away():
    weightless()
    bake(marble := ideal((0, 0, -0.88), (3, 0, 0), restitution=0.5), creeping(hoop(1, 48)))
    assert len(marble.carom.events()) <= 3 and np.linalg.norm(pace(marble, 1.8, 0.005)) > 2.8


@pytest.mark.parametrize("sides", [48, 200])
def test_it_leaves_a_dome_about_where_a_smooth_one_lets_go(sides):
    last_for(3)
    dome, marble = (
        creeping(hoop(1, sides)),
        rolling((0, 0, math.cos(math.pi / sides) + 0.05), (0.1, 0, 0), 0.05, friction=0),
    )
    bake(marble, dome)
    off_course = math.pi / sides * math.tan(math.acos(2 / 3))
    assert pace(marble, 2.9)[0] == pytest.approx(2 / 3 * math.sqrt(2 / 3 * GRAVITY * 1.05), rel=off_course)
    assert not marble.carom.events() and stays_clear([marble], 0.05, [dome])


@pytest.mark.parametrize(("share", "flies"), [(0.85, False), (1.2, True)])
def test_it_takes_off_from_a_crest_only_if_it_is_fast_enough(share, flies):
    last_for(1)
    hill = creeping(terrain(6, 96, lambda x, y: 0.1 * (1 + math.cos(min(abs(x) * math.pi / 2, math.pi)))))
    on_top = share * math.sqrt(GRAVITY * (1 / (0.1 * (math.pi / 2) ** 2) + 0.1))
    marble = rolling((-3, 0.01, 0.1), (math.sqrt(on_top**2 + GRAVITY * 0.2 / 0.7), 0, 0), friction=10, restitution=0.3)
    bake(marble, hill)
    assert bool(marble.carom.events()) == flies


def test_a_sharp_edge_lets_it_go():
    bake(marble := ideal((-0.002, 0, 0.1), (0.01, 0, 0)), creeping(block((-1, 0, -1), 2)))
    assert pace(marble, 1.9)[0] == pytest.approx(2 / 3 * math.sqrt(2 / 3 * GRAVITY * 0.1), rel=0.03)


@pytest.mark.parametrize(("smooth_angle", "share"), [(30, 1), (10, (5 * math.cos(math.radians(20)) + 2) / 7)])
def test_a_crease_costs_speed_only_if_it_is_sharper_than_the_smooth_angle(smooth_angle, share):
    ramp = creeping(ribbon([(-2, 0, 0), (0, 0, 0), (9, 0, 9 * math.tan(math.radians(20)))], (0, 1, 0)))
    bake(marble := rolling((-1, 0, 0.1), (4, 0, 0), smooth_angle=math.radians(smooth_angle)), ramp)
    assert energy_of(marble, 1) - GRAVITY * 0.1 == pytest.approx(0.7 * (4 * share) ** 2, rel=5e-3)
    assert len(marble.carom.events()) == (share < 1)


@pytest.mark.slow
def test_a_helix_of_pipe_on_a_turntable_keeps_the_promise():
    last_for(1.5)
    pipe = tube([(0.1 * math.cos(a), 0.1 * math.sin(a), -0.008 * a) for a in np.linspace(-0.2, 14, 110)], 0.01)
    key(pipe, "rotation_euler", {1: (0, 0, 0), 37: (0, 0, -0.5)}, "BEZIER")
    bake(marble := ideal((0.1, 0, -0.0057), radius=0.004, friction=1), pipe)
    assert after(marble, 1.4)[2] < -0.035 and len(marble.carom.events()) <= 1 and stays_clear([marble], 0.004, [pipe])


def test_reflect_settles_in_a_groove():
    last_for(20)
    shot = ball((0.3, 0, 2.56), use_gravity=True, bounciness=0.5)
    bake(shot, creeping(ribbon([(-3, 0, 0.6), (0, 0, 0), (3, 0, 0.6)], (0, 5, 0))))
    assert after(shot, 20)[::2] == about((0, 0.25 * math.hypot(1, 0.2)), 1e-3)
