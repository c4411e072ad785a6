"""Seeded properties of bodies among each other and among colliders that move at random."""

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, clear, key, last_for, primitive, sheet, terrain
from support.judge import stay_apart, stays_clear
from support.playback import after, key_dump, pace
from support.rolling import ideal, spin_of, weightless


def swarm(rng, count, speed=2.0, inwards=False, **settings):
    """Balls of many sizes and masses, on cells of a lattice."""
    balls = []
    for cell in rng.permutation(27)[:count]:
        place = 0.45 * (np.array(np.unravel_index(cell, (3, 3, 3))) - 1) + rng.uniform(-0.02, 0.02, 3)
        velocity = speed * (0.2 * rng.normal(size=3) - place if inwards else rng.normal(size=3))
        own = {"mass": 10 ** rng.uniform(-1, 1), "restitution": rng.random(), "friction": rng.random()}
        own |= {"bounciness": rng.random(), "spin": 10 * rng.normal(size=3), "mode": "ROLL"}
        balls.append(ball(place, velocity, rng.uniform(0.12, 0.2), **own | settings))
    return balls


def launch_velocity(body):
    return np.array(body.carom.direction.normalized()) * body.carom.speed


def energy(balls, seconds):
    total = 0.0
    for body in balls:
        velocity, turning = pace(body, seconds, 2e-4), spin_of(body, seconds, 1e-3) * body.carom.radius
        own = 0.5 * velocity @ velocity + 0.2 * turning @ turning + GRAVITY * (after(body, seconds)[2] + 1)
        total += body.carom.mass * own
    return total


@pytest.mark.parametrize("seed", range(8))
def test_momentum_is_conserved_and_no_energy_is_gained_in_free_space(seed):
    weightless()
    last_for(3)
    balls = swarm(np.random.default_rng(seed), 14, inwards=True, mode="ROLL" if seed % 2 else "REFLECT")
    masses, before = np.array([b.carom.mass for b in balls]), np.array([launch_velocity(b) for b in balls])
    bake(*balls)
    velocities = np.array([pace(b, 2.9, 0.02) for b in balls])
    assert sum(len(b.carom.events()) for b in balls) > 10 and stay_apart(balls, 2)
    assert np.abs(masses @ (velocities - before)).max() < 1e-3 * masses.sum()
    spun = sum(0.4 * b.carom.mass * (b.carom.spin.length * b.carom.radius) ** 2 for b in balls) * (seed % 2)
    assert masses @ (velocities**2).sum(axis=1) <= masses @ (before**2).sum(axis=1) + spun


@pytest.mark.parametrize("seed", range(3))
def test_an_elastic_gas_keeps_its_energy(seed):
    balls = swarm(np.random.default_rng(seed), 12, mode="REFLECT", bounciness=1)
    before = sum(b.carom.mass * b.carom.speed**2 for b in balls)
    bake(*balls, block((0, 0, 0), 1.5))
    assert sum(b.carom.mass * (pace(b, 1.99, 1e-4) ** 2).sum() for b in balls) == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_falling_heap_gains_no_energy(seed):
    balls, jar = (
        swarm(np.random.default_rng(seed), 12, 1.0),
        primitive("cone", radius1=0.1, radius2=2.5, depth=4, vertices=8),
    )
    bake(*balls, jar)
    energies = np.array([energy(balls, seconds) for seconds in np.linspace(0.01, 1.99, 12)])
    assert np.diff(energies).max() < 2e-3 * energies[0] and energies[-1] < 0.7 * energies[0] and stay_apart(balls, 2)


def restless(rng, obj):
    frames = np.cumsum([1, *rng.uniform(1, 12, 5)])
    for path, reach in (("location", 0.7), ("rotation_euler", 2.5)):
        values = {frame: rng.uniform(-reach, reach, 3) for frame in frames}
        # It starts above the bodies.
        values[frames[0]] += (0, 0, 2.5 * (path == "location"))
        key(obj, path, values, rng.choice(["LINEAR", "BEZIER", "SINE"]))
    return obj


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "WALK", "ROLL", "FOLLOW"])
@pytest.mark.parametrize("seed", range(3))
def test_bodies_stay_clear_of_colliders_that_move_at_random(seed, mode):
    rng = np.random.default_rng([seed, len(mode)])
    last_for(1.5)
    colliders = [
        restless(rng, block((0, 0, 0), (1.5, 0.1, 0.6))),
        restless(rng, sheet((0, 0, 0), (1, 0, 0), (0, 1, 0))),
    ]
    colliders.append(block((0, 0, 0.8), 4))
    settings = {"mode": "SLIDE", "use_gravity": True} if mode == "WALK" else {"mode": mode}
    for body in (bodies := swarm(rng, 3, 1.0, collide_bodies=False, **settings)):
        body.carom.radius = 0.1
    bake(*bodies, *colliders)
    for body in bodies:
        record = body.carom.last_bake
        assert not any("kept out" in text for text in record.warnings())
        assert stays_clear(
            [body], 0.1, colliders, until=record.outcome_frame if record.outcome == "CRUSHED" else np.inf
        )


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_selection_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    last_for(1)
    balls = swarm(rng, 8, inwards=True)
    objects, bakes = [*balls, block((0, 0, 0.5), 2.6), restless(rng, block((0, 0, 0), (0.1, 0.1, 0.1)))], []
    for _ in range(3):
        bake(*(objects[number] for number in rng.permutation(len(objects))))
        bakes.append([key_dump(body) for body in balls])
        clear(*balls[:4])
    assert bakes[0] == bakes[1] == bakes[2]


@pytest.mark.slow
def test_a_lossless_heap_that_is_struck_gains_no_energy():
    last_for(3)
    balls = [ideal((0.2 * (i % 3 - 1), 0.2 * (i // 3 % 3 - 1), 0.1 + 0.2 * (i // 9)), restitution=1) for i in range(27)]
    balls.append(ideal((0.03, 0.05, 2), restitution=1))
    bake(*balls, block((0, 0, 4), (0.62, 0.62, 8)))
    assert max(energy(balls, seconds) for seconds in (1, 2, 2.99)) < 1.002 * energy(balls, 0.01)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_keys_that_float_over_facets_stay_out_of_whatever_passes_by(seed):
    rng, bowl = np.random.default_rng(seed), terrain(1.5, 24, lambda x, y: 0.3 * (x * x + y * y))
    key(lid := sheet((0, 0, 0), (0.12, 0, 0), (0, 0.12, 0)), "location", {1: (0, 0, 0.212), 49: (0.01, 0, 0.212)})
    turns = np.arange(5) * 1.25 + rng.uniform(0, 0.3, 5)
    places = 0.8 * np.column_stack([np.cos(turns), np.sin(turns), [0.39] * 5])
    balls = [ball(place, (*rng.normal(size=2) * 0.4, 0), 0.1, mode="ROLL", restitution=0.3) for place in places]
    bake(*balls, bowl, lid)
    assert stay_apart(balls) and stays_clear(balls, 0.1, [bowl, lid])
