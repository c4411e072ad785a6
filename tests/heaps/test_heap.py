"""Many balls in lasting contact: the laws that they keep, and what real grains do."""

import itertools
import math

import numpy as np
import pytest

from support import internal
from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, refusal, sheet, terrain
from support.heaps import bead, centres_after, column, jar, loose_balls, simulated
from support.judge import keeps_the_promise, stay_apart, stays_clear
from support.playback import about, after, key_dump, pace, trail
from support.rolling import ideal, lathed

physics = internal("physics")
BEAD = physics.Roll(restitution=0.3, friction=0.3, rolling_resistance=0.02)


def beads(count, width=0.3, bottom=0.0, **settings):
    return [bead(np.add(spot, (0, 0, bottom)), **settings) for spot in column(count, width)]


def rests(*bodies):
    return all(body.carom.last_bake.outcome == "AT_REST" for body in bodies)


@pytest.mark.slow
def test_a_poured_packing_is_as_dense_as_real_beads():
    """Random packings of spheres fill from 0.55 of their space when rough to 0.64 when smooth. These are like glass."""
    glass = physics.Roll(restitution=0.3, friction=0.2, rolling_resistance=0.005)
    bodies, _ = simulated(loose_balls(column(900, 1.0), glass), [jar(1.0, 8)], 2.5)
    ends = np.array([body.position_at(2.5) for body in bodies])
    points = np.random.default_rng(0).uniform((-0.45, -0.45, 0.4), (0.45, 0.45, 1.5), (20_000, 3))
    filled = (np.linalg.norm(points[:, None] - ends, axis=2).min(axis=1) < 0.1).mean()
    assert filled == pytest.approx(0.6, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("opening", [0.55, 0.7])
def test_a_hopper_drains_by_beverloos_law(opening):
    """The flow is C density sqrt(g) (D - k d)^2.5, with C about 0.58 and k about 1.5, however full it is."""
    hopper, start = jar(1.15, 9, opening), 1.2
    plug = physics.still_mesh(jar(opening + 0.01, 0.001), 0, start)
    spots = column(1500, 1.15)
    bodies, _ = simulated(loose_balls(spots, BEAD), [hopper], start + 1.9, movers=[plug])
    out = [sum(body.position_at(start + time)[2] < -0.1 for body in bodies) for time in (0.7, 1.3, 1.9)]
    per_volume = 0.6 / (4 / 3 * math.pi * 0.1**3)
    expected = 0.58 * per_volume * math.sqrt(GRAVITY) * (2 * opening - 1.5 * 0.2) ** 2.5
    assert (out[2] - out[0]) / 1.2 == pytest.approx(expected, rel=0.2)
    assert out[2] - out[1] == pytest.approx(out[1] - out[0], rel=0.25)


@pytest.mark.parametrize("seed", range(3))
def test_a_clump_in_space_keeps_its_momentum_and_gains_no_energy(seed):
    rng, mode = np.random.default_rng(seed), physics.Roll(0.0, 0.4, 0.0, gravity=(0, 0, 0))
    spots = (np.array(list(itertools.product(range(4), repeat=3))) - 1.5) * 0.27 + rng.uniform(-0.01, 0.01, (64, 3))
    radii, masses = rng.uniform(0.1, 0.12, 64), rng.uniform(1, 4, 64)
    launches = (1, 0, 0) - spots + rng.normal(size=(64, 3)) * 0.05
    balls = [
        physics.Body(tuple(spot), tuple(launch), radius, mode, mass=mass)
        for spot, launch, radius, mass in zip(
            *(each.tolist() for each in (spots, launches, radii, masses)), strict=True
        )
    ]
    bodies, crowd = simulated(balls, [], 1.5)
    ends = np.array([body.trajectory.arcs[-1].velocity for body in bodies])
    assert crowd.heap.work and masses @ ends == about(masses @ launches, 0.002 * masses.sum())
    assert masses @ ((ends - (1, 0, 0)) ** 2).sum(axis=1) < 0.5 * masses @ ((launches - (1, 0, 0)) ** 2).sum(axis=1)


@pytest.mark.parametrize(("ratio", "count"), [(100, 2), (1000, 2), (1000, 25)])
def test_a_heavy_ball_settles_on_light_ones(ratio, count):
    last_for(4)
    width = 0.11 if count == 2 else 0.33
    light = [bead((0.001 * (-1) ** i, 0, 0.1 + 0.2 * i)) for i in range(2)] if count == 2 else beads(count, width)
    heavy = bead((0.002, 0, light[-1].location.z + 0.23), mass=ratio)
    bake(heavy, *light, lathed([(0, 0), (width, 0), (width, 4)], 48))
    assert rests(heavy, *light) and np.ptp(trail(heavy, 3.5, 4), axis=0).max() == 0
    assert trail(heavy, 0, 3)[:, 2].max() == about(after(heavy, 0)[2], 1e-3) and stay_apart([heavy, *light], 2)


def test_balls_sleep_while_others_are_still_being_poured():
    spots = [*column(30, 0.4), *column(30, 0.4) + np.array((3, 0, 1.5))]
    starts = [0.0] * 30 + [0.12 * number for number in range(30)]
    bodies, _ = simulated(loose_balls(spots, BEAD), [jar(0.4, 4), jar(0.4, 4, x=3)], 4, starts=starts)
    assert all(body.trajectory.outcome_time < 2.5 and body.trajectory.arcs[-1].duration > 1.5 for body in bodies[:30])
    assert max(body.trajectory.outcome_time for body in bodies[30:]) > 3.5


def test_a_heap_bakes_the_same_keys_every_time():
    last_for(1)
    balls, cup = beads(20), lathed([(0, 0), (0.3, 0), (0.3, 3)], 24)
    bake(*balls, cup)
    first = [key_dump(body) for body in balls]
    bake(cup, *reversed(balls))
    assert [key_dump(body) for body in balls] == first


def test_a_lone_ball_beside_a_heap_has_the_keys_that_it_has_alone():
    stage = ground(), lathed([(0.3, 0), (0.3, 2)], 24)
    lone = ball((1, 0, 1), (0.1, 0, 0), 0.1, mode="ROLL")
    bake(lone, *stage)
    alone = key_dump(lone)
    bake(lone, *beads(20), *stage)
    assert key_dump(lone) == alone


def test_a_ball_that_leaves_a_heap_is_exact_again():
    last_for(3)
    balls = beads(20, bottom=1.0)
    runner = ball((0, 0, 2.6), (0, 0, 0), 0.1, mode="ROLL", restitution=0.8, friction=0)
    tray = lathed([(0, 1), (0.3, 1), (0.3, 1.3)], 24)
    bake(runner, *balls, tray, ground())
    fallen = max(balls, key=lambda body: np.hypot(*after(body, 3)[:2]))
    first, second = [event for event in fallen.carom.events() if event.other == "Ground"][:2]
    assert second.speed == pytest.approx(0.3 * first.speed, rel=1e-3)
    assert (second.frame - first.frame) / 24 == pytest.approx(2 * second.speed / GRAVITY, rel=1e-3)


@pytest.mark.parametrize("speed", [30, 900])
def test_a_bullet_is_swept_into_a_sleeping_heap(speed):
    last_for(2.25)
    balls, walls = beads(24, 0.4), block((0, 0, 1), (0.7, 0.7, 2))
    bullet = ball((0.02, 0, 1.9), (0, 0, -speed), 0.03, mode="ROLL", mass=0.02, restitution=0.2)
    bullet.carom.use_scene_range, bullet.carom.frame_start, bullet.carom.frame_end = False, 49, 55
    for body in balls:
        body.location.xy *= 0.8
    assert "kept out" not in bake(bullet, *balls, walls)
    assert bullet.carom.events()[0].other != walls.name and stay_apart([bullet, *balls], 4)
    assert keeps_the_promise(bullet, 0.03, [walls])


def test_a_heap_falls_as_one_when_its_floor_is_taken_away():
    last_for(3)
    floor, balls = sheet((0, 0, 0), (1, 0, 0), (0, 1, 0)), beads(20)
    key(floor, "hide_render", {1: False, 61: True})
    bake(*balls, floor, lathed([(0.3, -9), (0.3, 3)], 24))
    assert centres_after(balls, 2.4) == about(centres_after(balls, 2.5), 1e-6)
    drops = (centres_after(balls, 2.5) - centres_after(balls, 3))[:, 2]
    assert drops == about([0.5 * GRAVITY * 0.25] * 20, 0.05)


def test_a_lift_wakes_a_heap_and_carries_it():
    last_for(4)
    cup, balls = lathed([(0, 0), (0.3, 0), (0.3, 3)], 24), beads(20)
    key(cup, "location", {61: (0, 0, 0), 85: (0, 0, 1)}, "BEZIER")
    bake(*balls, cup)
    assert centres_after(balls, 4) - centres_after(balls, 2.4) == about([(0, 0, 1)] * 20, 0.02)
    assert stays_clear(balls[:2], 0.1, [cup], 1) and stay_apart(balls, 2)


def test_a_heap_on_a_mesh_that_waves_keeps_the_promise():
    last_for(1.5)
    sea, balls = terrain(1, 12, lambda x, y: 0), beads(16, bottom=0.25)
    sea.modifiers.new("Wave", "WAVE").height, sea.modifiers[0].speed = 0.25, 0.08
    assert not bake(*balls, sea, lathed([(0.3, -1), (0.3, 3)], 24))
    assert stays_clear(balls[:3], 0.1, [sea], 2) and stay_apart(balls, 2)


def test_lossy_reflect_balls_that_spill_from_a_heap_come_to_rest():
    last_for(4)
    balls = [
        ball(spot, radius=0.1, use_gravity=True, bounciness=0.6) for spot in column(36, 0.4) + np.array((0, 0, 0.3))
    ]
    bake(*balls, ground())
    speeds = np.linalg.norm(centres_after(balls, 4) - centres_after(balls, 3.5), axis=1) / 0.5
    assert stay_apart(balls, 1) and (speeds < 1e-3).mean() > 0.5


def test_a_walker_wades_through_a_heap_and_a_stop_surface_catches_its_balls():
    last_for(3)
    glue = sheet((1.2, 0, 1), (0, 1, 0), (0, 0, 1))
    glue.carom_collider.response = "STOP"
    balls = beads(24, 0.45)
    wader = ball((-1.5, 0.02, 0.25), (1, 0, 0), mode="SLIDE", use_gravity=True, mass=50)
    sides = [sheet((0, y, 1), (3, 0, 0), (0, 0, 1)) for y in (-0.45, 0.45)]
    bake(wader, *balls, glue, ground(), *sides)
    assert after(wader, 3)[0] > 0.3 and stay_apart([wader, *balls], 2)
    caught = [body for body in balls if body.carom.last_bake.outcome == "CAUGHT"]
    assert caught and centres_after(caught, 3)[:, 0] == about([1.1] * len(caught), 1e-3)


@pytest.mark.usefixtures("heap")
class TestTheLawsInAHeap:
    """The balls lie on a floor that creeps, so they are stepped, and here that is in the heap."""

    @pytest.mark.parametrize(("friction", "throw"), [(0.05, 0.1), (1, 3 / 7)])
    def test_spin_throws_the_ball_that_is_struck(self, friction, throw):
        floor = gliding(ground(-0.1), (0, 0, 1e-3))
        floor.carom_collider.friction = floor.carom_collider.bounce = 0
        settings = {"restitution": 1, "friction": friction}
        cue, struck = ideal((-1, 0, 0), (2, 0, 0), spin=(0, 0, 30), **settings), ideal((0, 0, 0), **settings)
        bake(cue, struck, floor)
        assert pace(struck, 1)[:2] == about((2, throw), 2e-3) and pace(cue, 1)[:2] == about((0, -throw), 2e-3)
        assert [event.frame for event in struck.carom.events() if event.other == cue.name] == about([10.6], 0.25)

    @pytest.mark.parametrize("strikers", [1, 2])
    def test_newtons_cradle(self, strikers):
        floor = gliding(ground(), (0, 0, 1e-3))
        floor.carom_collider.bounce = 0
        places = [0.2 * i - (0.3 if i < strikers else 0) for i in range(5)]
        balls = [ideal((x, 0, 0.1), (1.0 * (i < strikers), 0, 0), restitution=1) for i, x in enumerate(places)]
        bake(*balls, floor)
        assert [pace(b, 1.5, 0.4)[0] for b in balls] == about([i >= 5 - strikers for i in range(5)], 2e-3)

    def test_a_patch_of_ice_acts_in_place_of_the_floor_round_it(self):
        floor, ice = (gliding(part, (0, 0, 1e-3)) for part in (ground(), sheet((2, 0, 0), (3, 0, 0), (0, 1, 0))))
        ice.carom_collider.friction = 0
        bake(shot := ideal((0, 0, 0.1), (2, 0, 0), friction=0.5), floor, ice)
        assert pace(shot, 1.5)[0] == about(2, 1e-3)

    def test_a_bumper_kicks_and_max_impacts_stops(self):
        floor, bumper = gliding(ground(), (0, 0, 1e-3)), sheet((1.1, 0, 0), (0, 1, 0), (0, 0, 1))
        bumper.carom_collider.kick = 3
        shot = ideal((0, 0, 0.1), (2, 0, 0), restitution=0.1, max_bounces=2)
        bake(shot, floor, bumper, sheet((-1.1, 0, 0), (0, 1, 0), (0, 0, 1)))
        assert pace(shot, 0.8)[0] == about(-3, 2e-3) and after(shot, 2)[0] == about(-1, 1e-3)
        assert shot.carom.last_bake.outcome == "STOPPED"


def test_a_heap_that_passes_the_limit_of_steps_is_refused(monkeypatch):
    monkeypatch.setattr(internal("physics.heap.heap"), "MOST_HEAP_STEPS", 600)
    balls = beads(20)
    assert "steps of all its bodies" in refusal(*balls, lathed([(0, 0), (0.3, 0), (0.3, 3)], 24))
    assert not any(body.animation_data for body in balls)
