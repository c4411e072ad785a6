"""The public capsule queries, against brute force."""

import numpy as np
import pytest
from whole_capsule import axis_distance

from support import internal
from support.judge import distance_to
from support.playback import about

RADIUS, SEGMENT = 0.3, (0.1, -0.2, 1.2)
CUBE = np.array([(x, y, z) for x in (-0.4, 0.4) for y in (-0.4, 0.4) for z in (-0.4, 0.4)])
QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
FACES = np.concatenate([QUADS[:, :3], QUADS[:, (0, 2, 3)]])


@pytest.fixture
def physics():
    return internal("physics")


def scattered(physics, random, kind):
    """A world of loose triangles, or of cubes that are sheared and mirrored at random, and all its triangles."""
    if kind == "soup":
        points = (random.uniform(-2, 2, (30, 1, 3)) + random.uniform(-0.7, 0.7, (30, 3, 3))).reshape(-1, 3)
        surfaces = [physics.Surface("Soup", points, np.arange(90).reshape(-1, 3))]
    else:
        matrices = np.concatenate([random.normal(0, 0.6, (14, 3, 3)), random.uniform(-2, 2, (14, 3, 1))], axis=2)
        matrices[0, :, 2] = 0
        surfaces = [
            physics.Surface(name, CUBE, FACES, matrices=part)
            for name, part in zip("AB", np.split(matrices, 2), strict=True)
        ]
        surfaces = surfaces if kind == "instances" else [surface.copied() for surface in surfaces]
    world = physics.World(surfaces)
    return world, world.corners(np.arange(world.triangle_count))


@pytest.mark.parametrize("kind", ["soup", "cubes", "instances"])
def test_a_sweep_ends_at_the_first_touch(physics, kind):
    random, hits = np.random.default_rng(1), 0
    world, triangles = scattered(physics, random, kind)
    capsule = physics.Capsule(world, RADIUS, SEGMENT)
    for _ in range(25):
        start = 6 * (way := random.normal(size=3)) / np.linalg.norm(way)
        arc = physics.Arc(tuple(start), tuple(random.uniform(-1.5, 1.5, 3) - start), (0, 0, -1), 2)
        hit = capsule.sweep(arc)
        for time in np.linspace(0, hit.time if hit else 2, 30):
            assert axis_distance(arc.position_at(time), SEGMENT, triangles, RADIUS, 15) >= 0.999 * RADIUS
        if hit:
            hits, contact, foot = hits + 1, hit.contact, arc.position_at(hit.time)
            assert distance_to(np.array(contact.point), triangles[[contact.triangle.index]]) < 1e-9
            on_axis = np.add(contact.point, RADIUS * np.array(contact.normal)) - foot
            share = np.clip(on_axis @ SEGMENT / np.dot(SEGMENT, SEGMENT), 0, 1)
            assert on_axis == about(share * np.array(SEGMENT), 1e-4)
    assert hits > 10


@pytest.mark.parametrize("kind", ["soup", "instances"])
def test_touches_and_penetration(physics, kind):
    random, freed = np.random.default_rng(2), 0
    world, triangles = scattered(physics, random, kind)
    capsule = physics.Capsule(world, RADIUS, SEGMENT)
    for foot in map(tuple, random.uniform(-2.5, 2, (25, 3))):
        distance = min(axis_distance(foot, SEGMENT, triangles, RADIUS, 200), RADIUS)
        assert min([RADIUS, *(touch.distance for touch in capsule.touches(foot))]) == about(distance, 4e-3)
        assert capsule.overlaps(foot) == bool(capsule.contacts(foot)) == (distance < RADIUS)
        if move := capsule.penetration(foot):
            freed, place = freed + 1, np.add(foot, np.multiply(*move))
            assert axis_distance(place, SEGMENT, triangles, RADIUS) >= 0.999 * RADIUS
        assert bool(move) == (distance < RADIUS)
    assert freed > 5


@pytest.mark.parametrize("faces", [[(0, 1, 2), (0, 2, 3)], [(0, 1, 2), (0, 2, 3), (2, 1, 0), (3, 2, 0)]])
def test_an_upright_strip_is_met_at_the_waist_however_it_is_wound(physics, faces):
    points = np.array([(1, -5, 0.6), (1, 5, 0.6), (1, 5, 0.7), (1, -5, 0.7)])
    capsule = physics.Capsule(physics.World([physics.Surface("Strip", points, np.array(faces))]), 0.1, (0, 0, 2))
    hit = capsule.sweep(physics.Arc((0, 0, 0), (1, 0, 0), (0, 0, 0), 2))
    assert (
        hit.time == about(0.9) and hit.contact.point == about((1, 0, 0.7)) and hit.contact.normal == about((-1, 0, 0))
    )
    assert len(capsule.contacts((0.9, 0, 0))) == 1


def test_without_a_segment_it_is_a_sphere(physics):
    world, _ = scattered(physics, np.random.default_rng(3), "cubes")
    arc = physics.Arc((6, 0, 0), (-1, 0, 0), (0, 0, 0), 12)
    ours, theirs = physics.Capsule(world, 1, (0, 0, 0)).sweep(arc), physics.Sphere(world, 1).sweep(arc)
    assert ours.time == theirs.time and ours.contact.point == about(theirs.contact.point)
    with pytest.raises(ValueError, match="finite"):
        physics.Capsule(world, 1, (0, 0, np.nan))
