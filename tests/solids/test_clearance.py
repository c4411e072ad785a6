"""Seeded random solids stay out of meshes and of each other, and fast thin ones pass through nothing."""

import numpy as np
import pytest
from soak import shapes, solid_shapes
from soak.arena import mesh_object
from soak.chance import Chance, turn
from soak.shot import Shot
from solids.throwing import bake_all, inspected, solid, sphere

from support.build import block, last_for, sheet
from support.playback import after
from support.rolling import weightless

THROWN = solid_shapes.brick, solid_shapes.coin, solid_shapes.pill, solid_shapes.stone
TERRAIN = shapes.hills, shapes.stairs, shapes.wedge, shapes.funnel, shapes.bowl, shapes.pillar, shapes.shards


def lossy(chance):
    return {"restitution": chance.between(0, 0.7), "friction": chance.between(0, 1), "spin": 15 * chance.direction()}


def stay_clear(bodies, colliders=()):
    assert bake_all(bodies, colliders) > 0
    assert inspected(bodies, colliders).breaches == {}
    return True


@pytest.mark.parametrize("seed", range(8))
def test_a_solid_that_is_thrown_on_to_random_meshes_stays_clear(seed):
    chance = Chance(4, seed)
    size = chance.scaled(0.05, 0.3)
    kinds = shapes.room, chance.one_of(*TERRAIN), chance.one_of(*TERRAIN)
    things = [mesh_object(kind.__name__, kind(chance, 0.15), scale=[size] * 3) for kind in kinds]
    things[0].scale.z, things[0].location.z = 2 * size, size
    velocity = (*chance.normal(size=2) * size, -1)
    body = solid(THROWN[seed % 4](chance), 0.2 * size, (0, 0, 2.6 * size), velocity, chance.rotation(), **lossy(chance))
    last_for(0.75)
    assert stay_clear([body], things)


@pytest.mark.parametrize("seed", range(3))
def test_solids_and_a_ball_that_fall_on_each_other_stay_clear(seed):
    chance = Chance(5, seed)
    size = chance.scaled(0.02, 0.06)
    places = [(*chance.normal(size=2) * 0.1 * size, (1.1 + 2.1 * level) * size) for level in range(5)]
    bodies = [
        solid(kind(chance), size, place, turn=chance.rotation(), **lossy(chance))
        for kind, place in zip(THROWN, places, strict=False)
    ]
    last_for(0.5)
    assert stay_clear(
        [*bodies, sphere(size / 2, places[-1], **lossy(chance))],
        [block((0, 0, 6 * size), np.multiply((3, 3, 12), size))],
    )


def bar(width=0.05):
    """Along X, with an edge at the top and one at the bottom."""
    return shapes.room().moved(linear=turn((1, 0, 0), np.pi / 4) @ np.diag([1, width, width]))


@pytest.mark.parametrize("is_free", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_crossed_bars_meet_edge_against_edge(seed, is_free):
    """No corner of either comes near the other."""
    chance = Chance(6, seed)
    size = chance.scaled(0.03, 1)
    heading, velocity = turn((0, 0, 1), chance.between(0.5, 2.6)), (0, 0, -size * chance.scaled(2, 50))
    upper = solid(bar(), size, (*chance.between(-0.1, 0.1, 2) * size, 0.3 * size), velocity, heading, restitution=0.5)
    weightless()
    last_for(0.25)
    if is_free:
        assert stay_clear([upper, solid(bar(), size, (0, 0, 0), restitution=0.5)])
    else:
        assert stay_clear([upper], [mesh_object("Bar", bar(), scale=[size] * 3)])


@pytest.mark.parametrize("seed", range(4))
def test_what_falls_into_a_concave_wheel_stays_clear_of_it(seed):
    chance = Chance(7, seed)
    size, shape = chance.scaled(0.05, 0.3), solid_shapes.CONCAVE[seed % 2](chance)
    joint = {"joint": "HINGE", "joint_axis": "Z", "spin": (0, chance.between(-8, 8), 0), "mass": chance.scaled(0.3, 10)}
    wheel = solid(shape, size, (0, 0, 0), turn=turn((1, 0, 0), np.pi / 2), **joint)
    die = solid(
        solid_shapes.die(chance), 0.2 * size, (0.3 * size, 0, 1.3 * size), turn=chance.rotation(), **lossy(chance)
    )
    last_for(0.5)
    assert stay_clear([wheel, die, sphere(0.12 * size, (-0.3 * size, 0, 1.5 * size), **lossy(chance))])


@pytest.mark.parametrize("target", ["sheet", "wire", "coin"])
@pytest.mark.parametrize("thin", [solid_shapes.coin, solid_shapes.card])
@pytest.mark.parametrize("seed", range(2))
def test_a_thin_solid_at_50_metres_a_second_passes_through_nothing(seed, thin, target):
    chance = Chance(8, seed)
    reach = 0.012 if thin is solid_shapes.coin else 0.05
    settings = lossy(chance) | {"mass": 0.005}
    body = solid(thin(chance), reach, (-1, 0, 0), (50, 0, 0), chance.rotation(), **settings)
    weightless()
    last_for(1 / 24)
    if target == "sheet":
        assert stay_clear([body], [sheet((0, 0, 0), (0, 5, 0), (0, 0, 5))])
        assert after(body.obj, 1 / 24)[0] < 0
    elif target == "wire":
        assert stay_clear([body], [block((0, 0, 0), (0.0005, 0.0005, 1))])
    else:
        other = solid(solid_shapes.coin(chance), 0.012, (1, 0, 0), (-50, 0, 0), chance.rotation(), **settings)
        assert stay_clear([body, other])


def test_a_face_without_area_stops_a_ball_and_not_a_solid():
    line = mesh_object("Line", shapes.Shape(np.array([(0, -1, 0), (0, -1, 0), (0, 1, 0)], float), [(0, 1, 2)]))
    die = solid(solid_shapes.die(Chance(9)), 0.1, (-1, 0.5, 0), (2, 0, 0))
    marble = sphere(0.1, (-1, -0.5, 0), (2, 0, 0), restitution=1)
    weightless()
    last_for(1)
    assert stay_clear([die, marble], [line])
    assert after(die.obj, 1)[0] == pytest.approx(1, abs=1e-4)
    assert after(marble.obj, 1)[0] == pytest.approx(-1.2, abs=1e-3)


PINNED = {
    "a triangle reaches further into a start than the margin": (101, 20),
    "a ball's location is held for its spin while a solid runs into it": (102, 199),
    "a ball's key is rounded late in the timeline": (102, 82),
    "a solid tumbles faster than late keys can follow": (104, 14),
    "a capsule drives a hinge through its dead centre": (104, 251),
    "a hinge starts in a Follow body": (20, 14),
    "a thick hinge is mounted in one of many instances": (20, 242),
    "a wedge speeds a hinge up within one step": (20, 223),
    "a ball with a parent pushes a card that is 230 times thinner": (20, 318),
}


@pytest.mark.one_version
@pytest.mark.parametrize("name", PINNED)
def test_a_shot_of_the_soak(name):
    assert Shot(*PINNED[name], solid_share=1).run()["failures"] == []
