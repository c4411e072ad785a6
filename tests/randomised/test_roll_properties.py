"""Seeded random terrain: a ball stays clear of it, gains no energy from it, and comes to rest on it."""

import math

import numpy as np
import pytest

from support import internal
from support.build import GRAVITY, bake, ball, block, last_for, primitive, terrain
from support.judge import keeps_the_promise, triangles_of
from support.playback import about, after, trail
from support.rolling import spin_of


def landscape(rng, size):
    """Smooth or jagged hills in a closed room, with things lying about."""
    waves, heights = rng.uniform(-3, 3, (3, 2)) / size, rng.uniform(0, 0.15, 3) * size
    cells = int(rng.choice([10, 24, 60]))
    jagged = rng.choice([0, 0, 1.0]) * size / cells

    def height(x, y):
        return 0.08 * (x * x + y * y) / size + heights @ np.sin(waves @ (x, y)) + jagged * rng.uniform(-1, 1)

    things = [terrain(2.6 * size, cells, height), block((0, 0, 1.5 * size), 5 * size)]
    for kind in rng.choice(["cube", "cone", "torus", "ico_sphere"], rng.integers(4)):
        things.append(primitive(kind, location=(*rng.uniform(-1.5, 1.5, 2) * size, 0), rotation=rng.uniform(-1, 1, 3)))
        things[-1].scale = rng.uniform(0.2, 0.6, 3) * size
    return things


def random_shot(seed, **settings):
    rng = np.random.default_rng(seed)
    size = 10 ** rng.uniform(-1.3, 0.3)
    things, radius, speed = landscape(rng, size), size * rng.uniform(0.04, 0.25), math.sqrt(size)
    chosen = {
        "mode": "ROLL",
        "restitution": rng.choice([0, 0.4, 0.8]),
        "friction": rng.choice([0.1, 0.4, 1.2]),
        "rolling_resistance": rng.uniform(0.04, 0.15),
        "drag": rng.choice([0, 0.1]) / size,
        "spin": rng.normal(size=3) * speed / radius,
        "spin_bounce": rng.choice([0, 0, 0.8]),
        "inertia": rng.choice(["SOLID", "HOLLOW"]),
    }
    last_for(45 * speed)
    start = rng.uniform((-1.5, -1.5, 1.8), (1.5, 1.5, 2.5)) * size
    return ball(start, rng.normal(size=3) * speed * rng.choice([1, 8]), radius, **chosen | settings), radius, things


@pytest.mark.parametrize("seed", range(16))
def test_what_blender_plays_is_clear_loses_energy_and_ends_at_rest(seed):
    body, radius, things = random_shot(seed)
    assert not bake(body, *things)
    assert body.carom.last_bake.outcome == "AT_REST"
    rest = (body.carom.last_bake.outcome_frame - 1) / 24 + 0.01
    assert np.ptp(trail(body, rest, rest + 1, 5), axis=0).max() == 0 and spin_of(body, rest + 0.5) == about((0, 0, 0))
    assert keeps_the_promise(body, radius, things, between=2)
    inertia = {"SOLID": 2 / 5, "HOLLOW": 2 / 3}[body.carom.inertia]
    launched = (body.carom.speed**2 + inertia * (radius * body.carom.spin.length) ** 2) / (2 * GRAVITY)
    assert trail(body, 0, rest, 100)[:, 2].max() <= after(body, 0)[2] + launched


@pytest.mark.parametrize("seed", range(100, 124))
def test_no_arc_starts_with_more_energy_than_an_earlier_one(seed):
    """Keys only approximate a velocity, so this looks at the simulator's own. Half of the balls lose nothing at all."""
    body, radius, things = random_shot(seed)
    physics, settings, corners = internal("physics"), body.carom, triangles_of(*things).reshape(-1, 3)
    points, triangles = np.unique(corners, axis=0, return_inverse=True)
    world = physics.World([physics.Surface("All", points, triangles.reshape(-1, 3))])
    losses = {"restitution": 1, "rolling_resistance": 0} if seed % 2 else {"restitution": settings.restitution}
    mode = physics.Roll(friction=settings.friction, spin=settings.spin[:], spin_bounce=settings.spin_bounce, **losses)
    velocity = (settings.direction.normalized() * settings.speed)[:]
    path = physics.simulate(world, physics.Body(body.location[:], velocity, radius, mode), 15 * math.sqrt(radius))
    energies = np.array(
        [
            (np.dot(arc.velocity, arc.velocity) + 0.4 * radius**2 * np.dot(stride.spin, stride.spin)) / 2
            + GRAVITY * arc.position[2]
            for arc, stride in zip(path.arcs, path.strides, strict=True)
        ]
    )
    # The ball may be eased out of a surface by a few skins.
    assert (energies - np.minimum.accumulate(energies)).max() < 1e-3 * GRAVITY * radius
    assert path.outcome.name in ("FINISHED", "AT_REST")


@pytest.mark.parametrize("seed", range(200, 212))
def test_a_walker_stays_clear_and_never_sticks(seed):
    steep = math.radians(20 + 25 * (seed % 2))
    body, radius, things = random_shot(seed, mode="SLIDE", use_gravity=True, max_slope=steep)
    body.carom.step_height = radius * (seed % 3)
    last_for(3)
    assert not bake(body, *things)
    assert len(body.carom.events()) < 40 and keeps_the_promise(body, radius, things, between=2)
