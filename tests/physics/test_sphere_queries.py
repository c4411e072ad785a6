"""The physics package by itself: overlap, penetration and the sweep."""

import math

import numpy as np
import pytest
from mathutils import Quaternion

from support import internal
from support.judge import distance_to, pierces
from support.playback import about

physics = internal("physics")
Arc, Sphere = physics.Arc, physics.Sphere

CORNER = [[(0, 0, 0), (4, 0, 0), (0, 4, 0)]]
FLOOR = [[(-50, -50, 0), (50, -50, 0), (0, 50, 0)]]


def world_of(triangles):
    points = np.array(triangles, float).reshape(-1, 3)
    return physics.World([physics.Surface("Thing", points, np.arange(len(points)).reshape(-1, 3))])


def upright(x):
    return [[(x, -50, -50), (x, 50, -50), (x, 0, 50)]]


def vec(array):
    return tuple(array.tolist())


@pytest.mark.parametrize(
    ("start", "velocity", "time", "point", "normal"),
    [
        ((1, 1, 3), (0, 0, -2), 1.25, (1, 1, 0), (0, 0, 1)),
        ((1, 1, -3), (0, 0, 2), 1.25, (1, 1, 0), (0, 0, -1)),
        ((1, -2, 0.3), (0, 1, 0), 1.6, (1, 0, 0), (0, -0.8, 0.6)),
        ((-0.18, -0.24, 2), (0, 0, -1), 1.6, (0, 0, 0), (-0.36, -0.48, 0.8)),
    ],
    ids=["face", "back of the face", "edge", "vertex"],
)
def test_sweep_along_a_line(start, velocity, time, point, normal):
    hit = Sphere(world_of(CORNER), 0.5).sweep(Arc(start, velocity, duration=5))
    assert np.array([hit.time, *hit.contact.point, *hit.contact.normal]) == about([time, *point, *normal], 1e-9)


@pytest.mark.parametrize("centre", [(1, 1, 0.5), (1, -0.3, 0.4), (-0.18, -0.24, 0.4)], ids=["face", "edge", "vertex"])
def test_sweep_along_a_parabola_that_rises_first(centre):
    drift = np.array((0.2, 0.1, 0))
    start = centre - 2 * drift + (0, 0, 1)
    hit = Sphere(world_of(CORNER), 0.5).sweep(Arc(vec(start), (0.2, 0.1, 9.5), (0, 0, -10), 3))
    assert hit.time == pytest.approx(2, abs=1e-9)


def test_a_graze_or_a_short_arc_is_no_hit():
    sphere = Sphere(world_of(CORNER), 0.5)
    assert sphere.sweep(Arc((-3, 1, 0.49999), (1, 0, 0), duration=10)) is None
    assert sphere.sweep(Arc((-3, 1, 0.499), (1, 0, 0), duration=10)) is not None
    assert sphere.sweep(Arc((1, 1, 3), (0, 0, -1), duration=2.4)) is None


def test_a_sphere_that_leaves_a_face_hits_it_on_landing():
    hit = Sphere(world_of(FLOOR), 0.5).sweep(Arc((0, 0, 0.5), (1, 0, 5), (0, 0, -10), 2))
    assert hit.time == pytest.approx(1, abs=1e-12)


def test_an_empty_world_has_nothing_to_meet():
    sphere = Sphere(physics.World(), 1)
    assert sphere.sweep(Arc((0, 0, 0), (1, 0, 0))) is None
    assert not sphere.overlaps((0, 0, 0))


@pytest.mark.parametrize("radius", [0, -1, math.nan, math.inf])
def test_a_sphere_needs_a_real_radius(radius):
    with pytest.raises(ValueError, match="radius"):
        Sphere(physics.World(), radius)


def test_overlap_and_penetration():
    sphere = Sphere(world_of(CORNER), 0.5)
    assert not sphere.overlaps((1, 1, 0.5))
    assert sphere.penetration((1, 1, 0.5)) is None
    assert sphere.overlaps((1, -0.24, 0.32))
    direction, depth = sphere.penetration((1, -0.24, 0.32))
    assert np.array([*direction, depth]) == about((0, -0.6, 0.8, 0.1), 1e-9)


def test_penetration_of_three_surfaces_at_once():
    side = [[(-50, 0, -50), (50, 0, -50), (0, 0, 50)]]
    direction, depth = Sphere(world_of(FLOOR + upright(0) + side), 1).penetration((0.9, 0.8, 0.6))
    assert np.multiply(direction, depth) == about((0.1, 0.2, 0.4), 1e-9)


@pytest.mark.parametrize("degrees", [4, 30, 150])
def test_penetration_backs_out_of_a_wedge(degrees):
    x, y = 99 * math.cos(math.radians(degrees / 2)), 99 * math.sin(math.radians(degrees / 2))
    wedge = [[(0, 0, -50), (0, 0, 50), (x, side * y, 0)] for side in (1, -1)]
    direction, depth = Sphere(world_of(wedge), 1).penetration((0.5, 0, 0))
    assert np.multiply(direction, depth) == about((1 / math.sin(math.radians(degrees / 2)) - 0.5, 0, 0), 1e-6)


@pytest.mark.parametrize("winding", [1, -1])
def test_a_centre_on_a_floor_goes_up_and_on_a_wall_goes_its_own_way(winding):
    direction, depth = Sphere(world_of([FLOOR[0][::winding]]), 1).penetration((0, 0, 0))
    assert np.array([*direction, depth]) == about((0, 0, 1, 1), 1e-9)
    direction, _ = Sphere(world_of([upright(0)[0][::winding]]), 1).penetration((0, 0, 0), heading=(-1, 0, 0))
    assert np.array(direction) == about((-1, 0, 0), 1e-9)


def test_a_sphere_between_two_blades_slips_out_sideways():
    blades = [[(side * 0.6, -9, 0), (side * 0.6, 9, 0), (side * 9, 0, 0)] for side in (1, -1)]
    direction, depth = Sphere(world_of(blades), 1).penetration((0, 0, 0))
    assert np.multiply(direction, depth) == about((0, 0, 0.8), 1e-6)


def test_a_sphere_in_too_narrow_a_slot_leaves_by_its_mouth():
    cheeks = [[(side * 0.6, -50, 2), (side * 0.6, 50, 2), (side * 0.6, 0, -50)] for side in (1, -1)]
    direction, depth = Sphere(world_of(cheeks), 1).penetration((0.1, 0, 0))
    assert np.multiply(direction, depth) == about((-0.1, 0, 2.8), 1e-6)


def test_no_room_between_two_sheets_but_room_in_an_exact_fit():
    with pytest.raises(physics.NoRoomError, match="Thing"):
        Sphere(world_of(upright(-0.9) + upright(0.9)), 1).penetration((0.1, 0, 0))
    direction, depth = Sphere(world_of(upright(-1) + upright(0.99999999)), 1).penetration((0.1, 0, 0))
    assert np.multiply(direction, depth) == about((-0.1, 0, 0))


@pytest.mark.parametrize("seed", range(4))
def test_penetration_frees_the_sphere_without_crossing_a_face(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(-3, 3, (25, 1, 3)) + rng.normal(size=(25, 3, 3))
    sphere = Sphere(world_of(triangles), 0.4)
    for centre in triangles.mean(1) + rng.normal(size=(25, 3)) * 0.1:
        direction, depth = sphere.penetration(vec(centre))
        end = centre + np.multiply(direction, depth)
        assert distance_to(end, triangles) == pytest.approx(0.4, rel=1e-3)
        assert not pierces(centre, end, triangles)


@pytest.mark.parametrize("seed", range(6))
def test_sweep_agrees_with_dense_sampling(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(-2, 2, (60, 1, 3)) + rng.normal(size=(60, 3, 3)) * rng.choice([0.05, 0.7], (60, 1, 1))
    radius, hits = rng.uniform(0.05, 0.3), 0
    sphere = Sphere(world_of(triangles), radius)
    for _ in range(15):
        start = rng.normal(size=3)
        start *= 5 / np.linalg.norm(start)
        arc = Arc(vec(start), vec(rng.normal(size=3) * 0.5 - start), vec(rng.normal(size=3) * rng.integers(2)), 2)
        hit = sphere.sweep(arc)
        for time in np.linspace(0, hit.time if hit else 2, 60):
            assert distance_to(arc.position_at(time), triangles) > radius * (1 - 2e-4)
        if hit:
            hits += 1
            assert distance_to(arc.position_at(hit.time), triangles) == pytest.approx(radius, rel=2e-4)
    assert hits


@pytest.mark.parametrize("offset", [0, 5000])
@pytest.mark.parametrize("width", [30, 10, 1, 1e-2, 1e-4, 1e-6, 0])
def test_the_tree_never_overlooks_or_overstates_a_thin_triangle(width, offset):
    rng = np.random.default_rng(7)
    for _ in range(40):
        turn = np.array(Quaternion(rng.normal(size=4)).normalized().to_matrix(), float)
        flat = rng.permutation([(0, 0, 0), (100, 0, 0), (rng.choice([0, 100, rng.uniform(0, 100)]), width, 0)])
        triangle = (flat - (50, 0, 0)) @ turn.T + offset
        world = world_of([triangle, np.eye(3) + 900, np.eye(3) + 901])
        for weights in rng.dirichlet((0.3, 0.3, 0.3), 8):
            point = weights @ triangle + rng.normal(size=3) * 0.02
            distance = distance_to(point, triangle[None])
            assert 0 in world.near(vec(point), distance)
            assert distance - 0.1 < world.clearance(vec(point), 1) <= distance


def test_a_triangle_shrunk_to_a_point_is_still_found():
    hit = Sphere(world_of([[(1, 0, 0)] * 3]), 0.25).sweep(Arc((-9, 0, 0), (1, 0, 0), duration=20))
    assert hit.time == pytest.approx(9.75)


@pytest.mark.slow
def test_a_world_of_many_patches_answers_as_one():
    rng = np.random.default_rng(1)
    triangles = rng.uniform(-20, 20, (300_000, 1, 3)) + rng.normal(size=(300_000, 3, 3)) * 0.1
    sphere, middles = Sphere(world_of(triangles), 0.3), triangles.mean(1)
    for centre in rng.normal(size=(12, 3)) * 0.3:
        near = np.flatnonzero(np.abs(middles - centre).max(1) < 1)
        expected = {index for index in near if distance_to(centre, triangles[index, None]) < 0.3 + sphere.skin}
        assert {touch.triangle.index for touch in sphere.touches(vec(centre))} == expected


def test_a_lip_beside_a_crack_is_not_taken_for_the_floor():
    floor = [[(side * 0.01, -9, 0), (side * 0.01, 9, 0), (side * 9, 0, 0)] for side in (-1, 1)]
    lip = [[(0.15, -9, 0.014), (0.15, 9, 0.014), (9, 0, 0.014)]]
    contacts = Sphere(world_of(floor + lip), 1.0, skin=2e-3).contacts((0, 0, 1))
    assert np.array(sorted(contact.point for contact in contacts)) == about(np.array([(0, 0, 0), (0.15, 0, 0.014)]))
