"""Distances by brute force, in float64. Arrays of points (n, 3) go row by row with triangles (n, 3, 3)."""

import numpy as np

_TINY = 1e-300


def dot(a, b):
    return np.einsum("...i,...i->...", a, b)


def norm(a):
    return np.sqrt(dot(a, a))


def _cross(a, b):
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def origin_to_segments(firsts, lasts):
    ways = lasts - firsts
    shares = (-dot(firsts, ways) / (dot(ways, ways) + _TINY)).clip(0, 1)
    return norm(firsts + shares[..., None] * ways)


def _normals(corners):
    return _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def point_distances(points, triangles):
    corners = triangles - points[..., None, :]
    following, normals = corners[:, [1, 2, 0]], _normals(corners)
    to_rim = origin_to_segments(corners, following).min(axis=1)
    is_over = (dot(_cross(corners, following - corners), normals[:, None]) > 0).all(axis=1)
    heights = np.abs(dot(corners[:, 0], normals)) / (norm(normals) + _TINY)
    return np.where(is_over, np.minimum(heights, to_rim), to_rim)


def axis_distances(points, axis, triangles):
    """From the segment that rises from each point by `axis`. A sphere's has no length."""
    if not axis.any():
        return point_distances(points, triangles)
    return _line_distances(points, points + axis, triangles)


def clearance(point, axis, triangles):
    return axis_distances(np.tile(point, (len(triangles), 1)), axis, triangles).min(initial=np.inf)


def _line_distances(firsts, lasts, triangles):
    return np.where(passes_through(firsts, lasts, triangles), 0, segment_distances(firsts, lasts, triangles))


def sweep_distances(corners, triangles):
    """From the quad that a capsule's axis sweeps. The nearest pair has a point on a rim, of the one or of the other."""
    a, b, c, d = corners
    halves = np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)
    own = [_line_distances(first, last, triangles) for first, last in ((a, b), (b, c), (c, d), (d, a))]
    other = [_line_distances(triangles[:, i - 1], triangles[:, i], half) for i in range(3) for half in halves]
    return np.min(own + other, axis=0)


def passes_through(firsts, lasts, triangles):
    corners, ways = triangles - firsts[..., None, :], lasts - firsts
    normals = _normals(corners)
    before, closing = dot(corners[:, 0], normals), dot(ways, normals)
    sides = dot(_cross(corners, corners[:, [1, 2, 0]] - corners), ways[..., None, :]) * np.sign(closing)[:, None]
    return (before * (before - closing) < 0) & (sides >= 0).all(axis=1) & sides.any(axis=1)


def segment_distances(firsts, lasts, triangles):
    """For segments that do not pass through: the nearest pair has an end of the segment, or lies on the rim."""
    corners, ways = triangles - firsts[:, None], (lasts - firsts)[:, None]
    edges = corners[:, [1, 2, 0]] - corners
    across = _cross(ways, edges)
    shares = (dot(_cross(corners, ways), across) / (dot(across, across) + _TINY)).clip(0, 1)
    on_rim = np.concatenate([corners, corners + shares[..., None] * edges], axis=1)
    to_ends = np.minimum(point_distances(firsts, triangles), point_distances(lasts, triangles))
    return np.minimum(to_ends, origin_to_segments(-on_rim, ways - on_rim).min(axis=1))


def carried_back(points, now, before):
    """Where the points were, had they moved with their triangles."""
    (axes_now, has_area), (axes_before, had_area) = _axes(now), _axes(before)
    offsets = points - now.mean(axis=1)
    turned = np.einsum("nji,njk,nk->ni", axes_before, axes_now, offsets)
    return before.mean(axis=1) + np.where((has_area & had_area)[:, None], turned, offsets)


def _axes(triangles):
    along, normals = triangles[:, 1] - triangles[:, 0], _normals(triangles)
    axes = np.stack([along, normals, _cross(along, normals)], axis=1)
    has_area = norm(normals) > 1e-6 * norm(triangles - triangles[:, [1, 2, 0]]).max(axis=1) ** 2
    return axes / (norm(axes)[..., None] + _TINY), has_area
