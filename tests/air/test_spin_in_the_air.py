"""Lift, drag that grows with spin, and spin that fades."""

import math

import numpy as np
import pytest
from air.flights import spinning_flight

from support import internal
from support.build import bake, ball, block, gliding, ground, last_for, scene, wall_at
from support.judge import keeps_the_promise, stay_apart
from support.playback import about, after, key_times, pace
from support.rolling import ideal, rolling, spin_of, weightless

AIR = {"drag": 0.012, "lift": 0.017, "half_lift_spin": 0.1, "spin_drag": 0.004, "spin_fade": 0.01}


def arcs_of(position, velocity, radius, seconds, **ball):
    physics = internal("physics")
    body = physics.Body(position, velocity, radius, physics.Roll(**ball))
    return physics.simulate(physics.World(), body, seconds).arcs


def bystander():
    return ball((0, 0, 900), radius=0.1)


@pytest.mark.parametrize("spin", [(0, 0, 60), (0, -40, 0), (30, 20, -10)])
def test_a_spinning_flight_follows_the_law(spin, any_engine):
    bake(shot := ideal((0, 0, 0), (24, 0, 8), spin=spin, **AIR), bystander())
    states = spinning_flight((0, 0, 0), (24, 0, 8), spin, 0.1, AIR, 2)
    for seconds in (0.5, 1.3, 2):
        assert after(shot, seconds) == about(states[round(seconds * 2000), :3], 0.01 if "event" in any_engine else 0.05)
    assert spin_of(shot, 1.5) == pytest.approx(states[3000, 6:], abs=0.5)
    assert len(key_times(shot)) < 25


def test_lift_alone_turns_a_flight_in_a_circle_at_one_speed(any_engine):
    weightless()
    bake(shot := ideal((0, 0, 0), (5, 0, 0), spin=(0, 0, 50), lift=0.6), bystander())
    radius = 1 / (0.6 / 1.2)
    for seconds in (0.4, 1.1, 1.9):
        assert np.linalg.norm(after(shot, seconds) - (0, radius, 0)) == pytest.approx(radius, rel=0.015)
        assert np.linalg.norm(pace(shot, seconds, 0.02)) == pytest.approx(5, rel=2e-3)


def test_a_long_drive_of_a_small_ball_has_few_keys_and_stays_on_its_path():
    last_for(7)
    air = {"drag": 0.0041, "lift": 0.0097, "spin_drag": 0.0061, "spin_fade": 0.0009}
    bake(shot := ideal((0, 0, 0.03), (73, 0, 14), 0.02, spin=(0, -280, 0), **air), floor := ground(reach=400))
    landing = shot.carom.events()[0].frame
    assert len([frame for frame in key_times(shot) if frame <= landing]) <= 25 and keeps_the_promise(
        shot, 0.02, [floor]
    )
    for arc in arcs_of((0, 0, 0.03), (73, 0, 14), 0.02, (landing - 1) / 24, spin=(0, -280, 0), **air):
        assert after(shot, arc.start) == about(arc.position, 5e-4)


def test_spin_about_the_way_of_flight_does_not_curve_it():
    weightless()
    bake(shot := ideal((0, 0, 0), (10, 0, 0), spin=(80, 0, 0), **AIR))
    assert after(shot, 2) == about((math.log(1 + 0.012 * 20) / 0.012, 0, 0), 2e-3)


def test_spin_fades_with_the_distance_flown():
    weightless()
    bake(shot := ideal((0, 0, 0), (10, 0, 0), spin=(0, 0, 40), spin_fade=0.05))
    assert spin_of(shot, 1.5)[2] == pytest.approx(40 * math.exp(-0.05 * 15), rel=0.01) and len(key_times(shot)) == 2


def test_without_spin_only_the_drag_acts():
    plain, lifted = (arcs_of((0, 0, 0), (20, 0, 5), 0.1, 2, **air) for air in ({"drag": AIR["drag"]}, AIR))
    assert plain == lifted


def test_lift_keeps_to_locked_axes(any_engine):
    bake(shot := ideal((0, 0, 0), (20, 0, 5), spin=(0, -30, 60), lock_axes=(False, True, False), **AIR), bystander())
    assert after(shot, 2)[1] == 0 and after(shot, 1)[2] > 0.5


def test_a_ball_that_rolls_feels_only_the_drag(any_engine):
    shot = rolling((0, 0, 0.1), (6, 0, 0), spin=(0, 60, 40), **AIR)
    bake(shot, ground(), bystander())
    assert after(shot, 2) == about((1.4 * math.log(1 + 0.012 * 12 / 1.4) / 0.012, 0, 0.1), 5e-3)


@pytest.mark.parametrize("floor_speed", [0, 3])
def test_backspin_takes_a_ball_off_the_ground(floor_speed, any_engine):
    floor = gliding(ground(reach=200), (0, floor_speed, 0)) if floor_speed else ground(reach=200)
    bake(shot := rolling((0, 0, 0.1), (40, 0, 0), spin=(0, -150, 0), **AIR), floor, bystander())
    states = spinning_flight((0, 0, 0.1), (40, 0, 0), (0, -150, 0), 0.1, AIR, 2)
    assert states[2000, 2] > 2 and after(shot, 1) == about(states[2000, :3], 0.01 if "event" in any_engine else 0.06)
    assert not shot.carom.events() and (floor_speed or keeps_the_promise(shot, 0.1, [floor]))


@pytest.mark.parametrize("locks", [(False, False, False), (False, False, True)])
def test_a_ball_stays_down_if_its_lift_is_less_than_its_weight_or_it_is_locked(locks, any_engine):
    speed, ends = 40 if any(locks) else 20, []
    for air in (AIR, {"drag": AIR["drag"]}):
        shot = rolling((0, 0, 0.1), (speed, 0, 0), spin=(0, -150, 0), lock_axes=locks, **air)
        bake(shot, ground(reach=200), bystander())
        shot.carom.locked, shot.carom.collide_bodies = True, False
        ends.append(after(shot, 2))
    assert ends[0] == about(ends[1], 1e-3) and ends[0][2] == about(0.1)


def test_a_ball_that_gains_speed_on_ice_takes_off_when_its_lift_is_enough(any_engine):
    scene().gravity, air = (9.81, 0, -9.81), {"lift": 0.1, "half_lift_spin": 0.01}
    bake(shot := ideal((0, 0, 0.1), (1, 0, 0), spin=(0, -1000, 0), **air), ground(), bystander())
    lifted = (math.sqrt(9.81 / 0.1) - 1) / 9.81
    assert after(shot, lifted - 0.02)[2] == about(0.1) and after(shot, lifted + 0.3)[2] > 0.15


def test_a_curve_is_swept_against_a_thin_wall_that_a_parabola_would_miss():
    post = block((20, 2.5, 0), (0.002, 3, 40))
    shot = ideal((0, 0, 0), (24, 0, 8), spin=(0, 0, 60), restitution=0.5, **AIR)
    bake(shot, post)
    assert shot.carom.events()[0].location[0] == pytest.approx(19.999, abs=1e-3) and keeps_the_promise(
        shot, 0.1, [post]
    )


def test_lift_presses_a_ball_against_a_wall_without_getting_it_stuck():
    weightless()
    wall = wall_at(0.1)
    assert "stuck" not in bake(shot := ideal((0, 0, 0), (0, 10, 0), spin=(0, 0, -100), lift=0.1), wall)
    assert after(shot, 2) == about((0, 20, 0), 0.01) and keeps_the_promise(shot, 0.1, [wall])


def test_two_curling_balls_meet():
    weightless()
    pair = [ideal((-3 * way, 0, 0), (5 * way, 0, 0), spin=(0, 0, 50 * way), lift=0.1, restitution=1) for way in (1, -1)]
    bake(*pair)
    assert pair[0].carom.events()[0].location[0] == pytest.approx(0, abs=1e-3) and stay_apart(pair)


def test_the_air_is_still_for_a_ball_that_bounces_on_a_gliding_floor():
    air = AIR | {"drag": 0.001}
    shots = [ideal((0, 0, 1), (5, 0, 0), spin=(0, 0, 60), restitution=0.9, **air) for _ in range(2)]
    bake(shots[0], ground())
    shots[0].carom.collide_bodies = False
    bake(shots[1], gliding(ground(), (0, 2, 0)))
    assert after(shots[1], 1.9) == about(after(shots[0], 1.9), 2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_air_adds_no_energy(seed):
    rng = np.random.default_rng(seed)
    last_for(3)
    air = {"lift": rng.uniform(0, 3), "spin_fade": rng.uniform(0, 0.1), "half_lift_spin": rng.uniform(0.01, 1)}
    launch = rng.normal(size=3) * 6
    bake(shot := ideal((0, 0, 0), launch, spin=rng.normal(size=3) * 80, **air))
    kinetic = 0.5 * (pace(shot, 2.9, 0.01) ** 2).sum()
    assert kinetic == pytest.approx(0.5 * launch @ launch - 9.81 * after(shot, 2.9)[2], rel=0.01)
