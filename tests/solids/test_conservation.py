"""Seeded random solids keep their momentum and their angular momentum, and gain no energy."""

import numpy as np
import pytest
from soak import solid_shapes
from soak.chance import Chance
from solids.throwing import at_launch, bake_all, inspected, played, solid, sphere

from support.build import block, last_for
from support.playback import about
from support.rolling import spin_of, weightless

CHUNKY = solid_shapes.die, solid_shapes.brick, solid_shapes.coin, solid_shapes.pill, solid_shapes.stone


def converging(seed, **settings):
    """Two to four bodies, one of which may be a ball, that meet at the origin after about 0.15 s."""
    chance, bodies = Chance(1, seed), []
    size, turn = chance.scaled(0.01, 1), chance.rotation()
    ways = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])[: chance.whole(2, 4)] @ turn
    for number, way in enumerate(ways):
        place, velocity = 1.5 * size * way, size * (-10 * way + chance.direction())
        own = settings | {"mass": chance.scaled(0.2, 5), "spin": chance.direction() * chance.between(0, 10)}
        if number == 1 and seed % 2:
            bodies.append(sphere(size * chance.between(0.4, 0.8), place, velocity, **own))
        else:
            bodies.append(solid(chance.one_of(*CHUNKY)(chance), size, place, velocity, chance.rotation(), **own))
    weightless()
    last_for(0.75)
    return bodies, size


@pytest.mark.parametrize(("restitution", "friction"), [(0.5, 0), (0.5, 0.6), (0, 1), (1, 1), (1, 0)])
@pytest.mark.parametrize("seed", range(4))
def test_a_collision_keeps_both_momenta_and_gains_no_energy(seed, restitution, friction):
    bodies, size = converging(seed, restitution=restitution, friction=friction)
    before, momentum = at_launch(bodies), sum(body.obj.carom.mass * body.obj.carom.speed for body in bodies)
    assert bake_all(bodies) > 0
    after = played(bodies, 0.45, 0.75, 100)
    assert after.momentum == about(before.momentum, 1e-3 * momentum)
    assert after.angular_momentum == about(before.angular_momentum, 2e-3 * momentum * size)
    assert after.energy <= 1.002 * before.energy
    if (restitution, friction) == (1, 0):
        assert after.energy >= 0.99 * before.energy
    assert inspected(bodies).breaches == {}


@pytest.mark.parametrize("seed", range(4))
def test_an_uneven_solid_tumbles_with_its_energy_and_its_angular_momentum(seed):
    chance = Chance(2, seed)
    shape = (solid_shapes.brick, solid_shapes.stone, solid_shapes.card, solid_shapes.scoop)[seed % 4](chance)
    body = solid(shape, chance.scaled(0.01, 1), (0, 0, 0), turn=chance.rotation(), spin=20 * chance.direction())
    weightless()
    last_for(3)
    before = at_launch([body])
    bake_all([body])
    after = played([body], 2.5, 3, 100)
    assert after.angular_momentum == about(before.angular_momentum, 5e-3 * np.linalg.norm(before.angular_momentum))
    assert after.energy == pytest.approx(before.energy, rel=5e-3)


@pytest.mark.parametrize(("restitution", "friction"), [(1, 0), (1, 0.8), (0.6, 0.5)])
@pytest.mark.parametrize("seed", range(3))
def test_a_solid_that_bounces_round_a_room_gains_no_energy(seed, restitution, friction):
    chance = Chance(3, seed)
    size, room = chance.scaled(0.03, 0.2), block((0, 0, 0.5), 1)
    settings = {"restitution": restitution, "friction": friction, "spin": 10 * chance.direction()}
    body = solid(
        chance.one_of(*CHUNKY)(chance), size, (0, 0, 0.5), 2 * chance.direction(), chance.rotation(), **settings
    )
    before = at_launch([body]).energy
    assert bake_all([body], [room]) > 2
    # An interval with an impact in it shows too little, so the energy is that of the best of several spells.
    starts = np.arange(0.5, 1.96, 0.05)
    # A tumbling solid must turn little in each interval, or its mean spin tells nothing of its energy.
    spells = [4 / max(np.linalg.norm(spin_of(body.obj, start, 0.002)), 80) for start in starts]
    energies = [played([body], start, start + spell, 20).energy for start, spell in zip(starts, spells, strict=True)]
    assert max(energies) <= 1.005 * before
    if (restitution, friction) == (1, 0):
        assert max(energies[-8:]) >= 0.98 * before
