"""The heap's queries in arrays, against the scalar ones and brute force."""

import numpy as np
import pytest

from support import internal

Triangle, Triangles = internal("physics.core.triangle").Triangle, internal("physics.queries.triangle_arrays").Triangles


def some_triangles(rng, count):
    """Ordinary ones, slivers, lines and points, as (n, corner, xyz)."""
    corners = rng.normal(size=(count, 3, 3))
    corners[::5, 2] = 0.3 * corners[::5, 0] + 0.7 * corners[::5, 1] + rng.normal(size=3) * 1e-6
    corners[1::10, 2] = corners[1::10, 1]
    corners[2::20] = corners[2::20, :1]
    return corners


@pytest.mark.parametrize("seed", range(3))
def test_the_closest_points_are_those_of_single_triangles(seed):
    rng = np.random.default_rng(seed)
    corners, centres = some_triangles(rng, 400), rng.normal(size=(400, 3))
    found = Triangles.of(corners.T.copy()).closest(centres.T)
    offsets = [Triangle(each).offset_to(*centre)[:3] for each, centre in zip(corners.tolist(), centres, strict=True)]
    assert pytest.approx(np.array(offsets), abs=1e-7) == (found.normal * found.distance).T
    assert np.einsum("cn,ncx->nx", found.weights, corners) == pytest.approx(centres - offsets, abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_a_plane_has_its_triangle_behind_it_and_stops_only_a_sphere_that_hits(seed):
    rng = np.random.default_rng(seed)
    corners, centres, moves = some_triangles(rng, 2000), rng.normal(size=(3, 2000)), rng.normal(size=(3, 2000)) * 0.3
    triangles = Triangles.of(corners.T.copy())
    distances = np.array([triangles.closest(centres + moves * share).distance for share in np.linspace(0, 1, 60)])
    normal, gaps, _ = triangles.separating_planes(centres, moves, np.full(2000, 0.5))
    is_clear, ends = distances[0] > 0.5, gaps + (normal * moves).sum(axis=0)
    assert (((centres[:, None] - triangles.corners) * normal[:, None]).sum(axis=0).min(axis=0) >= gaps + 0.4999).all()
    assert (gaps[is_clear] >= -1e-9).all() and (is_clear & (distances.min(axis=0) < 0.49)).sum() > 50
    assert (ends[is_clear & (distances.min(axis=0) < 0.499)] < 0).all() and (
        ends[distances.min(axis=0) > 0.505] >= -1e-9
    ).all()


@pytest.mark.parametrize("counts", [(30, 40), (400, 500)])
def test_the_grids_find_every_pair_of_spheres_whatever_their_sizes(counts):
    rng = np.random.default_rng(0)
    (ours, radii), (theirs, others) = (
        (rng.uniform(-3, 3, (3, count)) + 1e4, np.exp(rng.uniform(-4, 0, count))) for count in counts
    )
    found = internal("physics.queries.sphere_grid").overlapping_spheres(ours, radii, theirs, others)
    expected = np.linalg.norm(ours[:, :, None] - theirs[:, None], axis=0) < radii[:, None] + others
    assert expected.any() and sorted(np.transpose(found).tolist()) == np.argwhere(expected).tolist()


def test_rows_take_any_lever_arm_and_inertia():
    """A block of any shape that is struck off centre stops there, and keeps its angular momentum about that point."""
    rows, arm, inertia = (
        internal("physics.heap.rows"),
        np.array((0.3, -0.2, -0.5)),
        np.array([[3, 1, 0], [1, 2, 0.5], [0, 0.5, 1]]),
    )
    bodies = rows.Inertia(np.zeros((3, 2), np.float32), np.zeros((3, 3, 2), np.float32))
    bodies.inverse_mass[:, 0], bodies.inverse_inertia[..., 0] = 0.5, np.linalg.inv(inertia)
    jacobian = rows.contact_jacobian(rows.axes_of(np.array([[0.0], [0.0], [1.0]])), np.array((arm, arm))[..., None])
    row, motion = rows.ConstraintRows(np.array([[0], [1]]), jacobian, bodies), np.zeros((6, 2))
    motion[:, 0] = before = np.array((0.2, 0.1, -1, 0.3, 0, 0.1))
    limits = rows.Limits(*np.array([[0], [np.inf], [10], [0]], np.float32))
    impulses = row.solve(row.speeds(motion), np.zeros((3, 1), np.float32), limits, np.float32(1e-7), 200)
    after = (motion + row.response(impulses))[:, 0]
    assert after[:3] + np.cross(after[3:], arm) == pytest.approx(np.zeros(3), abs=1e-5)
    turning = [inertia @ each[3:] - 2 * np.cross(arm, each[:3]) for each in (before, after)]
    assert turning[1] == pytest.approx(turning[0], abs=1e-5)
