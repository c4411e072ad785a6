"""The hull, the thickness and the mass of a mesh, against closed forms and brute force."""

import math

import numpy as np
import pytest
from mathutils import Euler

from support import internal
from support.build import block, primitive
from support.judge import distance_to, triangles_of

TURN = np.array(Euler((0.4, -0.7, 1.9)).to_matrix(), float)


def indexed(*soups):
    """Each soup of triangles becomes a shell of its own."""
    points, triangles = [], []
    for soup in soups:
        own, numbers = np.unique(np.reshape(soup, (-1, 3)), axis=0, return_inverse=True)
        triangles.append(numbers.reshape(-1, 3) + sum(map(len, points)))
        points.append(own)
    return np.concatenate(points), np.concatenate(triangles)


def free(*soups):
    return internal("physics.hulls.shape").free_shape(*indexed(*soups))


def jointed(*soups):
    return internal("physics.hulls.shape").jointed_shape(*indexed(*soups), 20_000).shape


def made(kind, scale=1, modifier=None, **options):
    obj = primitive(kind, **options)
    if modifier:
        added = obj.modifiers.new("Modifier", modifier.pop("type"))
        for name, value in modifier.items():
            setattr(added, name, value)
    return triangles_of(obj) * scale


def box(centre, size):
    return triangles_of(block(centre, size))


def box_inertia(size):
    return np.diag(np.sum(np.square(size)) - np.square(size)) / 12


def of_boxes(*boxes):
    """The centre and the inertia of boxes, each a centre, a size and a density."""
    masses = np.array([np.prod(size) * density for _, size, density in boxes])
    masses = masses / masses.sum()
    centre = masses @ [each[0] for each in boxes]
    arms = [np.subtract(each[0], centre) for each in boxes]
    parts = [box_inertia(each[1]) + a @ a * np.eye(3) - np.outer(a, a) for each, a in zip(boxes, arms, strict=True)]
    return centre, np.tensordot(masses, parts, 1)


def planes_of(shape):
    a, b, c = shape.points[shape.triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    return normals, (normals * a).sum(axis=1)


def assert_is_a_hull_of(placed, soup):
    """It is closed and convex, faces outwards, and leaves the mesh at most 0.4 % of its half thickness outside."""
    shape, (normals, offsets) = placed.shape, planes_of(placed.shape)
    edges = {(a, b) for row in shape.triangles.tolist() for a, b in zip(row, row[1:] + row[:1], strict=True)}
    assert edges == {(b, a) for a, b in edges} and len(edges) == 3 * len(shape.triangles) == 6 * len(shape.points) - 12
    assert (shape.points @ normals.T - offsets).max() < 1e-8 * shape.reach
    points = np.unique(soup.reshape(-1, 3), axis=0) - placed.position
    heights = (points @ normals.T - offsets).max(axis=1)
    for point in points[np.argsort(-heights)[: min(60, (heights > 0).sum())]]:
        assert distance_to(point, shape.points[shape.triangles]) <= 0.004 * shape.half_thickness


def test_a_finely_divided_box_with_rounded_points_has_eight_corners_and_a_boxs_inertia():
    soup = made("cube", (0.1, 0.2, 0.4), {"type": "SUBSURF", "subdivision_type": "SIMPLE", "levels": 3})
    soup = (soup @ TURN.T + np.array((3, -2, 1))).astype(np.float32).astype(float)
    shape, position = placed = free(soup)
    assert_is_a_hull_of(placed, soup)
    assert len(shape.points) == 8 and shape.half_thickness == pytest.approx(0.1, rel=1e-5)
    assert position == pytest.approx((3, -2, 1), abs=1e-6)
    assert shape.inertia == pytest.approx(TURN @ box_inertia((0.2, 0.4, 0.8)) @ TURN.T, abs=1e-6)


def test_a_cylinder_keeps_its_corners():
    assert len(free(made("cylinder", vertices=32)).shape.points) == 64


@pytest.mark.parametrize(
    ("kind", "options", "height", "across", "along", "half"),
    [
        ("cylinder", {"vertices": 256, "depth": 3}, 0, 1 / 4 + 9 / 12, 1 / 2, 1),
        ("cone", {"vertices": 256, "depth": 2}, -0.5, 3 / 20 + 3 * 4 / 80, 3 / 10, 2 / math.sqrt(5)),
        ("torus", {"major_segments": 96, "minor_segments": 32}, 0, 1 / 2 + 5 / 128, 1 + 3 / 64, 0.25),
    ],
)
def test_round_solids_have_their_closed_forms(kind, options, height, across, along, half):
    shape, position = placed = free(soup := made(kind, **options))
    assert_is_a_hull_of(placed, soup)
    assert position == pytest.approx((0, 0, height), abs=1e-5) and shape.half_thickness == pytest.approx(half, rel=2e-3)
    assert shape.inertia == pytest.approx(np.diag((across, across, along)), rel=2e-3, abs=1e-6)


def test_a_tetrahedron_is_thinnest_between_two_edges():
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) @ TURN.T
    assert free(corners[[[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]]).shape.half_thickness == pytest.approx(1)


def an_l():
    outline = np.array([(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)])
    low, high = (np.column_stack([outline, np.full(6, z)]) for z in (0.0, 1.0))
    caps = [each for i in range(1, 5) for each in (high[[0, i, i + 1]], low[[0, i + 1, i]])]
    walls = [each for i in range(6) for each in ((low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1]))]
    return np.array(caps + walls)


L_BOXES = ((1.5, 0.5, 0.5), (3, 1, 1), 1), ((0.5, 1.5, 0.5), (1, 1, 1), 1)


@pytest.mark.parametrize("case", ["plain", "inside out", "some flipped", "split", "touching", "one flipped", "overlap"])
def test_an_l_has_the_mass_of_its_volume_however_it_is_modelled(case):
    soup, (long, short) = an_l(), (box(*each[:2]) for each in L_BOXES)
    flips = np.random.default_rng(1).random(len(soup)) < 0.4
    soups = {
        "plain": [soup],
        "inside out": [soup[:, ::-1]],
        "some flipped": [np.where(flips[:, None, None], soup[:, ::-1], soup)],
        "split": list(soup),
        "touching": [long, short],
        "one flipped": [long, short[:, ::-1]],
        "overlap": [long, box((0.5, 1, 0.5), (1, 2, 1))],
    }[case]
    (centre, inertia), tolerance = of_boxes(*L_BOXES), 3e-3 if case == "overlap" else 1e-9
    shape, position = free(*soups)
    assert position == pytest.approx(centre, abs=tolerance) and shape.inertia == pytest.approx(inertia, abs=tolerance)
    part = jointed(*soups)
    assert part.centre_of_mass == pytest.approx(centre, abs=tolerance) and part.inertia == pytest.approx(shape.inertia)
    assert len(shape.points) == 10 and not part.is_convex


def test_a_shell_inside_another_is_a_hollow_only_if_it_faces_inwards():
    outer, inner = ((0, 0, 0), (4, 4, 4)), ((0.5, 0, 0), (2, 3, 3))
    centre, inertia = of_boxes((*outer, 1), (*inner, -1))
    shape, position = free(box(*outer), box(*inner)[:, ::-1])
    assert position == pytest.approx(centre) and shape.inertia == pytest.approx(inertia)
    shape, position = free(box(*outer), box(*inner))
    assert position == pytest.approx((0, 0, 0), abs=3e-3)
    assert shape.inertia == pytest.approx(box_inertia(outer[1]), abs=3e-3)


@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_wheel_of_overlapping_paddles_is_balanced(count):
    paddle = box((0.045, 0, 0), (0.11, 0.04, 0.005))
    turns = (np.array(Euler((0, math.tau * number / count, 0)).to_matrix()) for number in range(count))
    assert jointed(*(paddle @ turn.T for turn in turns)).centre_of_mass == pytest.approx((0, 0, 0), abs=1e-8)


def test_an_open_box_is_its_hull_if_free_and_a_thin_shell_on_a_joint():
    soup = box((0, 0, 0), (2, 2, 2))
    tray = soup[soup[:, :, 2].min(axis=1) < 1]
    shape, position = free(tray)
    assert position == pytest.approx((0, 0, 0)) and shape.inertia == pytest.approx(box_inertia((2, 2, 2)))
    part = jointed(*tray, tray[:2], [(0, 0, -1), (0.5, 0, -1), (1, 0, -1)])
    assert not part.is_convex and (len(part.points), len(part.triangles)) == (8, 10)
    assert part.centre_of_mass == pytest.approx((0, 0, -0.2)) and part.inertia[2, 2] == pytest.approx(1.2)
    assert jointed(soup).is_convex


def test_a_flat_mesh_is_a_plate_a_hundredth_as_thick_as_it_is_broad():
    card = made("grid", (1, 0.5, 1)) @ TURN.T
    shape = free(card).shape
    assert len(shape.points) == 8 and shape.half_thickness == pytest.approx(0.005, rel=1e-4)
    assert shape.inertia == pytest.approx(TURN @ box_inertia((2, 1, 0.01)) @ TURN.T, abs=1e-6)
    flap = jointed(an_l()[:8:2])
    assert jointed(card).is_convex and not flap.is_convex and len(flap.triangles) == 20
    assert flap.centre_of_mass == pytest.approx((1.25, 0.75, 1))


@pytest.mark.parametrize("segments", [6, 45])
def test_a_bevelled_die_keeps_its_faces_exactly(segments):
    soup = made("cube", 0.008, {"type": "BEVEL", "width": 0.3, "segments": segments})
    assert_is_a_hull_of(placed := free(soup), soup)
    points = placed.shape.points + placed.position
    assert len(points) <= 220
    for heights in (*points.T, *-points.T):
        assert heights.max() == pytest.approx(0.008, abs=1e-8) and (heights > 0.008 - 1e-8).sum() >= 4


@pytest.mark.parametrize(("scale", "most"), [((1, 1, 1.4), 220), ((1, 1, 8), 220), ((1, 1, 0.03), 500)])
def test_a_dense_mesh_gets_few_corners_and_floats_little(scale, most):
    soup = made("uv_sphere", scale, segments=160, ring_count=60)
    assert_is_a_hull_of(placed := free(soup), soup)
    normals, offsets = planes_of(placed.shape)
    reaches = ((indexed(soup)[0] - placed.position) @ normals.T).max(axis=0)
    assert len(placed.shape.points) <= most and (offsets - reaches).max() < 0.05 * min(scale)


@pytest.mark.parametrize("seed", range(12))
def test_random_clouds_and_lattices_get_a_sound_hull_and_their_least_width(seed):
    rng = np.random.default_rng(seed)
    soup = rng.integers(-3, 4, (40, 3, 3)) if seed % 2 else rng.normal(size=(40, 3, 3))
    soup = (soup * 10 ** rng.uniform(-2, 0, 3) @ TURN.T).astype(np.float32).astype(float)
    assert_is_a_hull_of(placed := free(soup), soup)
    directions = rng.normal(size=(3, 4000))
    widths = np.ptp(soup.reshape(-1, 3) @ directions, axis=0) / np.linalg.norm(directions, axis=0)
    assert 2 * placed.shape.half_thickness <= 1.008 * widths.min()
