"""Looks for breaches of the promise of solids: against colliders, each other, spheres and capsules."""

from itertools import combinations

import numpy as np

from . import geometry
from .forms import Form
from .inspection import DEPTH, Inspection, boxes_meet, comes_near, rounding
from .overlaps import Pieces, depths, triangle_pieces

#: A share of half the least thickness.
SOLID_DEPTH = 0.02
# In the same: a jointed solid may be mounted in a triangle or a jointed solid that is this near at its start.
_MOUNTED = 0.05
# In its reaches: a hinge may pass through what it is mounted in up to this far from its axis.
_SEAT = 0.3
_BOX_TESTS_AT_ONCE = 300_000


def _met(rows, still):
    """Leaves out the still triangles without an area, which a solid does not meet. One that moves may get an area."""
    if still is None:
        return rows
    a, b, c = still[rows].transpose(1, 0, 2)
    return rows[np.cross(b - a, c - a).any(axis=1)]


class _Collider:
    """A collider's triangles in a film. `rows` are its own among all that stand still, or all that move."""

    is_jointed, number, radius, reach = True, None, np.inf, 0

    def __init__(self, obj, film, rows, still=None):
        self.obj, self._film, self._rows, self._still = obj, film, rows, still
        self.count = len(rows)

    def corners(self, samples):
        return self._film.triangles[samples][:, self._rows] if self._still is None else self._still[None, self._rows]

    def pieces(self, samples, found):
        rows = self._rows[found]
        return triangle_pieces(self._film.triangles[samples, rows] if self._still is None else self._still[rows])

    def triangles(self, samples, found):
        return np.arange(len(samples)), self.pieces(samples, found).points


class _Body:
    """A solid in a film, or a sphere or a capsule, which has only its axis for corners."""

    def __init__(self, body, film, number):
        self.obj, self.body, self._film, self.number = body.obj, body, film, number
        self.is_solid = isinstance(body, Form)
        self.is_jointed = self.is_solid and body.is_jointed
        self.count = len(body.pieces.points) if self.is_solid else 1
        #: What its depth is a share of, and how far it reaches beyond its corners.
        self.radius, self.reach = (
            (body.radius, 0) if self.is_solid else (body.radius * DEPTH / SOLID_DEPTH, body.radius)
        )

    def centres(self, samples):
        return self._film.centres[samples, self.number]

    def matrix(self, sample):
        return self._film.matrices[sample, self.number]

    def turns(self, samples):
        return self.body.turns(self._film.matrices[samples, self.number])

    def placed(self, samples, points):
        return points @ self.turns(samples).transpose(0, 2, 1) + self.centres(samples)[:, None]

    def own(self, samples, points):
        """Points of the world, in the frame of its form."""
        return np.linalg.solve(self.turns(samples), (points - self.centres(samples))[..., None])[..., 0]

    def corners(self, samples):
        if not self.is_solid:
            return self.centres(samples)[:, None, None] + [0 * self.body.axis, self.body.axis]
        points = self.body.pieces.points
        return self.placed(samples, points.reshape(-1, 3)).reshape(len(samples), *points.shape)

    def pieces(self, samples, found):
        own, turns = self.body.pieces.take(found), self.turns(samples).transpose(0, 2, 1)
        return Pieces(self.placed(samples, own.points), own.normals @ turns, own.edges @ turns)

    def triangles(self, samples, found):
        """Those of these pieces, with the row that each is for."""
        rows, own = np.arange(len(found)), self.body.triangles
        rows, own = (
            (rows.repeat(len(own)), np.tile(own, (len(rows), 1, 1))) if self.body.is_convex else (rows, own[found])
        )
        return rows, self.placed(samples[rows], own)


class SolidInspection(Inspection):
    """Takes a `Form` for each solid, and a `Ball` for each other body. It looks at the pairs that have a solid.

    Depths are shares of the lesser half thickness. A ball counts with half its radius, since it is promised 1 %.
    """

    def _begin(self, first_sample):
        film, bodies = self.film, [_Body(body, self.film, number) for number, body in enumerate(self._balls)]
        colliders = [
            _Collider(obj, film, rows, still)
            for objects, owners, still in (
                (self._still, self._owners, self._triangles),
                (self._moving, film.owners, None),
            )
            for number, obj in enumerate(objects)
            if number in owners and len(rows := _met(np.flatnonzero(owners == number), still))
        ]
        self._bodies = sorted(bodies, key=lambda body: not body.is_solid)
        self._pairs = [(a, b) for a, b in combinations(self._bodies, 2) if a.is_solid]
        self._pairs += [(a, b) for a in bodies if a.is_solid for b in colliders]
        self._mounts = {}
        for a, b in (pair for pair in self._pairs if pair[0].is_jointed and pair[1].is_jointed):
            near = _MOUNTED * min(a.radius, b.radius) + rounding(a.centres(first_sample))
            rows, mine, theirs = self._near_pieces(a, b, first_sample, first_sample, near)
            is_mount = depths((a.pieces(first_sample[rows], mine), b.pieces(first_sample[rows], theirs))) > -near
            self._mounts[a, b] = theirs[is_mount] if b.number is None or not is_mount.any() else np.arange(b.count)
            if b.number is None and is_mount.any() and a.obj.carom.joint == "HINGE":
                self._mounts[a, b] = np.union1d(self._mounts[a, b], _seat(a, b, first_sample))

    def _moves(self, curve, ball):
        return True

    def _strays(self, early, between, late):
        strays = super()._strays(early, between, late)
        for body in (body for body in self._bodies if body.is_solid):
            first, middle, last = (body.placed(each, body.body.hull.points[0]) for each in (early, between, late))
            strays[:, body.number] = geometry.norm((first + last) / 2 - middle).max(axis=1, initial=0)
        return strays

    def _is_exact_pair(self, a, b):
        return self._is_exact[a.number] and (b.number is None or self._is_exact[b.number])

    def _near_pieces(self, a, b, early, late, reach):
        """The rows and the pieces of both whose boxes come within reach, but for mounts."""
        found, batch = [np.empty((3, 0), int)], _BOX_TESTS_AT_ONCE // (b.count + 9 * a.count) + 1
        for first in range(0, len(early), batch):
            part = slice(first, first + batch)
            (low, high), theirs = (_boxes(each, early[part], late[part]) for each in (a, b))
            low, high = low - reach[part, None, None] - b.reach, high + reach[part, None, None] + b.reach
            rows, others = boxes_meet(low.min(axis=1), high.max(axis=1), *theirs)
            theirs = (np.broadcast_to(each, (len(low), b.count, 3))[rows, others] for each in theirs)
            kept, mine = boxes_meet(*theirs, low[rows], high[rows])
            found.append([rows[kept] + first, mine, others[kept]])
        found = np.concatenate(found, axis=1)
        return found[:, ~np.isin(found[2], self._mounts.get((a, b), []))]

    def _look_at(self, samples):
        frames = self.film.frames
        for a, b in self._pairs:
            both = samples if self._is_exact_pair(a, b) else samples[frames[samples] % 1 == 0]
            scale = min(a.radius, b.radius)
            rows, mine, theirs = self._near_pieces(a, b, both, both, np.zeros(len(both)))
            if not len(at := both[rows]):
                continue
            slack = rounding(np.abs(a.centres(at)) + a.body.reach)
            if b.reach:
                found = _ball_depths(a, b, at, mine)
            else:
                known = np.clip(self.depths.get((a.obj.name, b.obj.name), 0), 0, SOLID_DEPTH)
                found = depths((a.pieces(at, mine), b.pieces(at, theirs)), exact_over=known * scale + slack)
            self._note_depths(a, np.full(len(at), b.obj.name), frames[at], (found - slack) / scale, SOLID_DEPTH)

    def _doubts(self, early, late, bends, is_last_look=False):
        doubts = np.zeros(len(early), bool)
        for a, b in (pair for pair in self._pairs if self._is_exact_pair(*pair)):
            bend = bends[:, a.number] + (0 if b.number is None else bends[:, b.number] + _swerves(a, b, early, late))
            rows, mine, theirs = self._near_pieces(a, b, early, late, bend)
            if not len(rows):
                continue
            ends = early[rows], late[rows]
            allowed = SOLID_DEPTH * min(a.radius, b.radius) + rounding(np.abs(a.centres(ends[0])) + a.body.reach)
            allowed -= bend[rows]
            if b.reach:
                is_hit = _ball_comes_near(a, b, ends, mine, None if is_last_look else b.reach - allowed)
            elif is_last_look:
                is_hit = _centre_passes(a, b, ends, theirs) | _centre_passes(b, a, ends, mine)
            else:
                is_hit = (
                    depths(*((a.pieces(at, mine), b.pieces(at, theirs)) for at in ends), exact_over=allowed) > allowed
                )
            doubts[self._hits(a, np.full(is_hit.sum(), b.obj.name), rows[is_hit], late, is_last_look)] = True
        return doubts


def _seat(hinge, collider, first_sample):
    """The triangles of a collider that are near the axis of a hinge which is mounted in it."""
    matrix, reach = hinge.matrix(first_sample[0]), 2 * hinge.body.reach
    axis = matrix[:3, "XYZ".index(hinge.obj.carom.joint_axis)]
    axis, triangles = axis * reach / np.linalg.norm(axis), collider.corners(first_sample)[0]
    arm = geometry.norm(hinge.placed(first_sample, hinge.body.hull.points[0])[0] - matrix[:3, 3]).max()
    starts = np.tile(matrix[:3, 3] - axis, (len(triangles), 1))
    return np.flatnonzero(geometry.axis_distances(starts, 2 * axis, triangles) < _SEAT * arm)


def _boxes(thing, early, late):
    first = thing.corners(early)
    last = thing.corners(late)
    return np.minimum(first, last).min(axis=2), np.maximum(first, last).max(axis=2)


def _swerves(a, b, early, late):
    """How much a straight way past a solid is bent, as that sees it while it turns."""
    way = geometry.norm(a.centres(late) - a.centres(early) - b.centres(late) + b.centres(early))
    turns = (each.turns(late) - each.turns(early) for each in (a, b) if each.is_solid)
    return way * sum(np.linalg.norm(turn, axis=(1, 2)) for turn in turns) / 4


def _ball_depths(solid, ball, samples, pieces):
    rows, triangles = solid.triangles(samples, pieces)
    distances, centres = np.full(len(samples), np.inf), ball.centres(samples)
    np.minimum.at(distances, rows, geometry.axis_distances(centres[rows], ball.body.axis, triangles))
    return ball.reach - np.where(solid.body.holds(solid.own(samples, centres)), -distances, distances)


def _ball_comes_near(solid, ball, ends, pieces, least):
    (rows, before), (_, after) = (solid.triangles(at, pieces) for at in ends)
    firsts, lasts = (ball.centres(at[rows]) for at in ends)
    is_hit = comes_near(firsts, lasts, ball.body.axis, before, after, None if least is None else least[rows])
    return np.isin(np.arange(len(pieces)), rows[is_hit])


def _centre_passes(body, other, ends, pieces):
    """Whether the centre of a convex solid passes through a face of these pieces of the other."""
    if body.number is None or not body.body.is_convex:
        return np.zeros(len(pieces), bool)
    (rows, before), (_, after) = (other.triangles(at, pieces) for at in ends)
    is_hit = comes_near(*(body.centres(at[rows]) for at in ends), np.zeros(3), before, after, None)
    return np.isin(np.arange(len(pieces)), rows[is_hit])


def inspect(bodies, still=(), moving=(), seed=0):
    """Over the scene's range."""
    scene = bodies[0].obj.users_scene[0]
    return SolidInspection(
        bodies, [*still], [*moving], scene.frame_start, scene.frame_end, np.random.default_rng(seed).uniform
    )
