"""Instances that share a mesh's trees must behave as copies do."""

import numpy as np
import pytest
from mathutils import Quaternion

from support import internal
from support.build import add, bake, ball, block, collection, duplicate, ground, polygons, primitive, refusal, terrain
from support.judge import distance_to, keeps_the_promise, triangles_of
from support.nodes import instance_on_points
from support.playback import about, after, trail

physics, geometry = internal("physics"), internal("scene.inputs.geometry")

SCALES = {
    "even": lambda rng: np.eye(3) * rng.uniform(0.5, 2),
    "of every size": lambda rng: np.eye(3) * 10 ** rng.uniform(-9, 1),
    "mirrored": lambda rng: np.diag(rng.choice([-1.0, 1.0], 3)),
    "uneven": lambda rng: np.diag(10 ** rng.uniform(-2, 0.5, 3)),
    "flattened": lambda rng: np.diag(rng.choice([0.0, 1.0], 3)),
    "sheared": lambda rng: rng.normal(size=(3, 3)),
}


def scattered(rng, scale, offset):
    surfaces = []
    for number in range(2):
        points = (rng.normal(size=(40, 1, 3)) * 0.4 + rng.normal(size=(40, 3, 3)) * 0.15 + number).reshape(-1, 3)
        points, triangles = points.astype(np.float32), np.arange(len(points)).reshape(-1, 3)
        for name in "AB":
            turns = [np.array(Quaternion(rng.normal(size=4)).normalized().to_matrix()) for _ in range(8)]
            matrices = np.array([np.column_stack([t @ scale(rng), rng.uniform(-4, 4, 3) + offset]) for t in turns])
            shading = rng.normal(size=(40, 3, 3)).astype(np.float32)
            surfaces.append(physics.Surface(f"{name}{number}", points, triangles, shading, matrices=matrices))
    floor = np.array([(-9, -9, -5), (9, -9, -5), (0, 9, -5)]) + offset
    return [physics.Surface("Floor", floor, np.array([(0, 1, 2)])), *surfaces]


@pytest.mark.parametrize("offset", [0.0, 3e4])
@pytest.mark.parametrize("kind", SCALES)
def test_queries_overlook_nothing(kind, offset):
    rng = np.random.default_rng(len(kind))
    surfaces = scattered(rng, SCALES[kind], offset)
    world, copied = physics.World(surfaces), physics.World([surface.copied() for surface in surfaces])
    corners = copied.corners(np.arange(copied.triangle_count))
    assert np.array_equal(world.corners(np.arange(world.triangle_count)), corners)
    assert world.magnitude >= copied.magnitude
    for index in rng.integers(len(corners), size=40).tolist():
        assert world.name_of(world.triangle(index)) == copied.name_of(copied.triangle(index))
        if index:
            assert np.array(world.shading_of(world.triangle(index))) == about(copied.shading_of(copied.triangle(index)))
        point, reach = corners[index, 0] + rng.normal(size=3) * 10 ** rng.uniform(-3, 1), 10 ** rng.uniform(-2, 0.5)
        nearest, at = distance_to(point, corners), tuple(point.tolist())
        assert 0.1 * min(nearest, reach) - 1e-4 <= world.clearance(at, reach) <= nearest
        assert distance_to(point, np.delete(corners, world.near(at, reach), axis=0)) > reach
        meeting = np.flatnonzero((np.abs(corners - point) <= reach).all(axis=2).any(axis=1))
        assert set(meeting) <= set(world.overlapping(point - reach, point + reach))


@pytest.mark.parametrize("kind", SCALES)
def test_a_shot_among_instances_is_the_shot_among_copies(kind):
    rng = np.random.default_rng(len(kind))
    surfaces, impacts = scattered(rng, SCALES[kind], 0.0), 0
    worlds = physics.World(surfaces), physics.World([surface.copied() for surface in surfaces])
    for _ in range(30):
        start = rng.normal(size=3)
        start *= 40 / np.linalg.norm(start)
        arc = physics.Arc(tuple(start.tolist()), tuple((rng.normal(size=3) - start).tolist()), (0.0, 0.0, -3.0), 2.0)
        hits = [physics.Sphere(world, 0.3, 1e-5).sweep(arc) for world in worlds]
        found = [hit and (hit.time, hit.contact.triangle.index) for hit in hits]
        assert found[0] == found[1]
        impacts += bool(found[0])
    assert impacts > 10


@pytest.fixture
def tree_sizes(monkeypatch):
    sizes, patches = [], internal("physics.geometry.patches")
    tree = patches.CandidateTree
    monkeypatch.setattr(patches, "CandidateTree", lambda *a: sizes.append(len(a[1])) or tree(*a))
    return sizes


def cobbles(form, side):
    """Domes of 5,120 triangles and radius 0.5, a metre apart. Returns the colliders."""
    stone = primitive("ico_sphere", subdivisions=5, radius=0.5)
    places = [(x, y, 0) for x in range(side) for y in range(side)]
    if form == "nodes":
        stone.hide_set(True)
        return [instance_on_points(polygons(places, [], "Cobbles"), stone)]
    if form == "collections":
        group = collection("Stone", stone, linked=False)
        return [add("Cobble", location=p, instance_type="COLLECTION", instance_collection=group) for p in places]
    stones = [stone, *(duplicate(stone) for _ in places[1:])]
    for obj, place in zip(stones, places, strict=True):
        obj.location = place
    return stones


@pytest.mark.parametrize("form", ["nodes", "collections", "linked duplicates"])
def test_more_triangles_than_could_be_copied_take_one_tree(form, tree_sizes):
    stones = cobbles(form, 46)
    shots = [ball((x, 2 * x, 3), (0, 0, -4), 0.1, collide_bodies=False) for x in range(20)]
    bake(*shots, *stones)
    assert sum(tree_sizes) == 5120 + 46**2
    for x, shot in enumerate(shots):
        assert after(shot, 1) == about((x, 2 * x, 2.2), 1e-3)
        assert shot.carom.events()[0].other == stones[0 if form == "nodes" else 46 * x + 2 * x].name


@pytest.mark.parametrize("settings", [{"bounciness": 0.5}, {"mode": "SLIDE"}, {"mode": "ROLL"}, {"normals": "SMOOTH"}])
def test_each_mode_moves_on_shared_meshes_as_on_copies(settings, monkeypatch):
    bowl = terrain(2, 30, lambda x, y: 0.1 * (x * x + y * y))
    bowl.data.shade_smooth()
    lid, post = duplicate(bowl), block((1.5, 1.5, 0), 0.5)
    lid.location, lid.rotation_euler, lid.scale = (0, 0, 3), (3, 0, 1), (1, -2, 0.3)
    shot, paths = ball((0.7, 0.2, 1), (-1, 0.5, 7), 0.1, use_gravity=True, **settings), []
    for most in (10**6, 0):
        monkeypatch.setattr(geometry, "_MOST_COPIED", most)
        bake(shot, bowl, lid, post)
        paths.append(trail(shot, 0, 2))
    assert paths[1] == about(paths[0], 1e-3) and keeps_the_promise(shot, 0.1, [bowl, lid, post])


def test_a_ball_rolls_far_on_an_instance_and_stays_on_it(monkeypatch):
    monkeypatch.setattr(geometry, "_MOST_COPIED", 0)
    spare = terrain(4, 80, lambda x, y: 0.05 * (x * x + y * y))
    bowl, spare.location = duplicate(spare), (20, 0, 0)
    shot = ball((3, 0, 0.56), (0, 1, 0), 0.1, mode="ROLL", restitution=0)
    bake(shot, spare, bowl)
    assert keeps_the_promise(shot, 0.1, [bowl]) and distance_to(after(shot, 2), triangles_of(bowl)) < 0.102


def test_shared_triggers_are_still_crossed(monkeypatch):
    monkeypatch.setattr(geometry, "_MOST_COPIED", 0)
    first = block((2, 0, 1), 1)
    first.carom_collider.response = "TRIGGER"
    second = duplicate(first)
    second.location.x = 4
    bake(shot := ball((0, 0, 1), (4, 0, 0)), first, second, ground())
    assert {event.other for event in shot.carom.events()} == {first.name, second.name}


def test_too_many_instances_are_refused(monkeypatch):
    monkeypatch.setattr(geometry, "MOST_COLLIDER_INSTANCES", 8)
    message = refusal(ball((0, 0, 3), (0, 0, -1)), *cobbles("nodes", 3))
    assert '"Cobbles"' in message and "9 instances, over the limit of 8" in message
