"""The queries of movers, and those for many spheres at once, against a search of every triangle."""

import math

import numpy as np
import pytest

from support import internal

physics, Triangle = internal("physics"), internal("physics.core.triangle").Triangle
MovingBall = internal("physics.kinematic.moving_ball").MovingBall
acts_first = internal("physics.response.precedence").acts_first

COUNT = 90
TRIANGLES = np.arange(3 * COUNT).reshape(-1, 3)


def soup(seed):
    """Scattered triangles, of which one is a line and one a point."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-1, 1, (COUNT, 1, 3)) + random.normal(0, 0.15, (COUNT, 3, 3))
    corners[0, 2], corners[1] = corners[0, :2].mean(axis=0), corners[1, 0]
    return corners.reshape(-1, 3)


def spheres():
    random = np.random.default_rng(1)
    return random.uniform(-1.5, 1.5, (3, 60)), random.uniform(0.05, 0.3, 60)


def within(corners, centres, reaches):
    return {
        (column, index)
        for index, triangle in enumerate(map(Triangle, corners.tolist()))
        for column, centre in enumerate(centres.T.tolist())
        if math.hypot(*triangle.offset_to(*centre)[:3]) <= reaches[column]
    }


def as_set(found):
    pairs = list(zip(*(part.tolist() for part in found), strict=True))
    assert len(set(pairs)) == len(pairs)
    return set(pairs)


def turned(time):
    cos, sin = math.cos(2 * time), math.sin(2 * time)
    return np.array([(cos, -sin, 0, time), (sin, cos, 0, 0), (0, 0, 1 - time, time**2)])


def mover(kind, is_solid=True):
    points = soup(0)
    if kind == "ball":
        arcs = [physics.Arc((-1.0, 0.0, 0.0), (4.0, 1.0, 0.0), (0.0, 0.0, -9.0), 0.2, start) for start in (0.0, 0.2)]
        return MovingBall("Ball", arcs, 0.7)

    def placed(time):
        shape = points if kind == "rigid" else points + 0.3 * np.sin(3 * points[:, ::-1] + 5 * time)
        return physics.Placement(turned(time), shape, is_solid)

    pieces = [physics.Piece(times, tuple(map(placed, times))) for times in ((0.0, 0.1, 0.2), (0.2, 0.3, 0.4))]
    return physics.moving_mesh(physics.Surface("Mesh", points, TRIANGLES), pieces)


def corners_of(mover, piece, indices, time):
    return np.array([[mover.triangle(piece, index).at(time).corner(n) for n in range(3)] for index in indices])


@pytest.mark.parametrize("kind", ["rigid", "deforming", "ball"])
@pytest.mark.parametrize(("start", "end"), [(0.2, 0.4), (0.31, 0.315), (0.3, 0.3)])
def test_a_mover_finds_all_that_comes_near_and_little_else(kind, start, end):
    moving, (centres, reaches) = mover(kind), spheres()
    indices = range(1 if kind == "ball" else COUNT)
    poses = [corners_of(moving, 1, indices, time) for time in set(np.linspace(start, end, 7))]
    wanted = set().union(*(within(corners, centres, reaches + moving.thickness) for corners in poses))
    assert as_set(moving.near_many(0, centres, reaches, 0.0, 0.2))
    found = as_set(moving.near_many(1, centres, reaches, start, end))
    assert wanted and wanted <= found
    assert len(found) < (60 if kind == "ball" else 0.1 * 60 * COUNT)
    assert not as_set(moving.near_many(1, centres + 50.0, reaches, start, end))
    assert not as_set(moving.near_many(1, centres[:, :0], reaches[:0], start, end))


@pytest.mark.parametrize("kind", ["rigid", "deforming"])
def test_a_mover_that_is_not_solid_is_near_nothing(kind):
    assert not as_set(mover(kind, is_solid=False).near_many(0, *spheres(), 0.0, 0.2))


@pytest.mark.parametrize("kind", ["rigid", "deforming", "ball"])
def test_the_corners_move_as_those_of_single_triangles_do(kind):
    moving, indices = mover(kind), np.array([0, 0] if kind == "ball" else [7, 2, 7, 80])
    position, velocity, acceleration = moving.corner_motion(1, indices)
    for time in (0.0, 0.07, 0.2):
        corners = position + velocity * time + 0.5 * acceleration * time**2
        assert np.abs(corners.T - corners_of(moving, 1, indices.tolist(), 0.2 + time)).max() < 1e-12
    assert moving.corner_motion(1, indices[:0]).shape == (3, 3, 3, 0)
    assert [moving.names[part] for part in moving.parts_of(indices)] == [moving.name] * len(indices)


@pytest.mark.parametrize("kind", ["rigid", "deforming", "ball"])
def test_no_corner_is_faster_than_the_bound_on_its_piece(kind):
    moving = mover(kind)
    for piece, start in enumerate((0.0, 0.2)):
        triangles = [moving.triangle(piece, index) for index in range(1 if kind == "ball" else COUNT)]
        velocities = [each.at(start + time).velocities for each in triangles for time in (0.0, 0.1, 0.2)]
        fastest = np.linalg.norm(velocities, axis=-1).max()
        assert moving.may_exceed(0.999 * fastest, start + 0.1, start + 0.1)
        assert not moving.may_exceed(1.5 * fastest, start + 0.1, start + 0.1)


def test_a_deforming_mesh_of_many_clusters_answers_as_its_triangles_do_one_by_one(monkeypatch):
    monkeypatch.setattr(internal("physics.kinematic.deforming_mesh"), "_CLUSTER_TRIANGLES", 4)
    monkeypatch.setattr(internal("physics.kinematic.deforming_mesh"), "_CACHED_CLUSTERS", 5)
    moving, (centres, reaches), hits = mover("deforming"), spheres(), 0
    touching = within(moving.corners_at(0.33), centres, 2 * reaches)
    triangles = [moving.triangle(1, index) for index in range(COUNT)]
    for column, (centre, radius) in enumerate(zip(map(tuple, centres.T.tolist()), reaches.tolist(), strict=True)):
        found = [touch.triangle.index for touch in moving.touches(centre, 0.33, 2 * radius)]
        assert found == sorted(index for each, index in touching if each == column)
        if not moving.touches(centre, 0.21, radius):
            arc = physics.Arc(centre, tuple(-8 * x for x in centre), (0, 0, -9), 0.18, 0.21)
            times = [time for each in triangles if (time := each.time_of_impact(arc, 0.21, 0.39, radius, 1e-6))]
            assert moving.sweep(arc, radius, 1e-6) == (pytest.approx(min(times), abs=1e-6) if times else None)
            hits += bool(times)
    assert len(touching) > 50 and hits > 20


def test_the_largest_sums_of_placements_are_those_of_their_points_in_the_world():
    random, sampled = np.random.default_rng(4), internal("physics.kinematic.sampled_motion")
    placements = [physics.Placement(turned(t), random.normal(size=(2000, 3)).astype(np.float32)) for t in (0, 0.4, 3)]
    weights = random.normal(size=(6, 3))
    sums = np.tensordot(weights, [placement.in_world() for placement in placements], 1)
    assert sampled.largest_sums(weights, placements) == pytest.approx(np.abs(sums).max(axis=(1, 2)), rel=1e-12)


def test_a_world_finds_all_that_is_near_and_names_its_surface():
    ice = physics.Material(friction=0.0)
    copies = physics.Surface("Copies", soup(3), TRIANGLES, matrices=np.array([turned(0.1), turned(0.6)]))
    world = physics.World(
        [copies, physics.Surface("One", soup(0), TRIANGLES), physics.Surface("Ice", soup(2), TRIANGLES, material=ice)]
    )
    wanted = within(world.corners(np.arange(world.triangle_count)), *spheres())
    found = as_set(world.near_many(*spheres()))
    assert wanted <= found and len(found) < 3 * len(wanted)
    parts = world.parts_of(np.array([0, COUNT - 1, COUNT, 4 * COUNT - 1]))
    assert [world.names[part] for part in parts] == ["One", "One", "Ice", "Copies"]
    assert world.materials[parts[2]] == ice
    assert not as_set(physics.World().near_many(*spheres()))


def test_of_two_coplanar_colliders_the_smaller_acts_whether_it_moves_or_not():
    def plate(name, size):
        return physics.Surface(name, size * np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0)]), np.array([(0, 1, 2)]))

    world, rug = (
        physics.World([plate("Floor", 4.0), plate("Patch", 1.0)]),
        physics.still_mesh(plate("Rug", 2.0), 0.0, 1.0),
    )
    ordered = [(world, 1), (rug, 0), (world, 0), (mover("ball"), 0)]
    for number, a in enumerate(ordered):
        for b in ordered[number + 1 :]:
            assert acts_first(a, b) and not acts_first(b, a)
