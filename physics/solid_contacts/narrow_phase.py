"""Measures the listed pairs, and finds their points of contact."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import TINY
from ..core.vector_arrays import cross, dot, size
from ..queries.triangle_arrays import Triangles
from .ball_planes import face_the_creases, in_sight
from .candidates import NO_PART, BallTriangles, NearPairs, PiecePairs
from .contacts import ContactPoints, Gaps, Unguarded
from .members import Members, Poses
from .separation import separation
from .tolerances import ALLOWANCE, KEPT_OVERLAP, LONGEST_STEP, TOUCHING

# A count of heights of a corner over a plane: at most so many are in memory at once.
_MOST_HEIGHTS = 2**21
# A count: a pair with more such heights is slow to measure, and gets a margin that goes by its speed.
_FEW_HEIGHTS = 200
# In scales: the least such margin.
_LEAST_MARGIN = 0.15

Found = tuple[ContactPoints, Gaps]


class NarrowPhase:
    """The measurements for one set of poses. Only pairs with an active side, or with a mover, are measured."""

    def __init__(self, members: Members, poses: Poses, motion: Floats, is_active: Flags) -> None:
        self._members, self._poses, self._motion, self._is_active = members, poses, motion, is_active
        self.unguarded: list[Unguarded] = []

    def measure(self, near: NearPairs) -> Iterator[Found]:
        """Yields the contacts and the gaps of each batch, and fills `unguarded`."""
        for batch in near.pieces:
            heights = sum(a.points.shape[1] * b.offsets.shape[1] for a, b in (batch.tables, batch.tables[::-1]))
            chosen, most = self._active(batch), max(_MOST_HEIGHTS // heights, 1)
            is_slow = heights > _FEW_HEIGHTS and batch.motion is None
            if len(chosen) and (is_slow or not batch.is_on_colliders):
                bounds = self._gaps_as_before(batch, chosen) if is_slow else self._sphere_gaps(batch.labels[:4, chosen])
                if (is_far := bounds.gap > bounds.margin).any():
                    yield ContactPoints(batch.labels[:4, :0]), bounds.take(np.flatnonzero(is_far))
                    chosen = chosen[~is_far]
            for first in range(0, len(chosen), most):
                yield (found := self._of_pieces(batch.take(own := chosen[first : first + most]), is_slow))
                if is_slow:
                    batch.axes[:, own] = found[1].normal
        if batches := [(batch, chosen) for batch in near.triangles if len(chosen := self._active(batch))]:
            yield self._of_triangles(batches)
        if near.balls.shape[1]:
            yield self._of_balls(near.balls.compress(self._is_active[near.balls].any(axis=0), axis=1))

    def _active(self, batch: PiecePairs | BallTriangles) -> Indices:
        if batch.motion is not None:
            return np.arange(batch.labels.shape[1])
        return np.flatnonzero(self._is_active[batch.labels[0]] | self._is_active[batch.labels[1]])

    def _sphere_gaps(self, labels: Indices) -> Gaps:
        """Returns the gaps between the bounding spheres of two members each."""
        gaps, (a, b), position = Gaps(labels), labels[:2], self._poses.position
        distances = size(offsets := position.take(a, axis=1) - position.take(b, axis=1))
        np.divide(offsets, np.maximum(distances, TINY), out=gaps.normal)
        gaps.normal[2] += distances == 0.0
        gaps.gap[:] = distances - self._members.reach[a] - self._members.reach[b]
        np.minimum(self._members.radius[a], self._members.radius[b], out=gaps.margin)
        return gaps

    def _margins(self, sides: Indices, is_slow: bool) -> Floats:
        """Returns the gaps within which contacts are looked for. Slow pairs get only what their speeds call for."""
        members = self._members
        scales: Floats = members.radius[sides].min(axis=0)
        if not is_slow:
            return scales
        ways = (members.speeds(self._motion) * members.longest_steps())[sides].sum(axis=0)
        margins: Floats = np.clip(ways / ALLOWANCE, _LEAST_MARGIN * scales, scales)
        return margins

    def _gaps_as_before(self, batch: PiecePairs, chosen: Indices) -> Gaps:
        """Returns the gaps along the axes that separated some pairs before, or else along the lines between them."""
        pairs, gaps = batch.take(chosen), Gaps(batch.labels[:4].take(chosen, axis=1))
        gaps.normal[:], gaps.margin[:] = batch.axes.take(chosen, axis=1), self._margins(gaps.sides, True)
        if not (batch.is_on_colliders or (is_known := gaps.normal.any(axis=0)).all()):
            gaps.normal[:] = np.where(is_known, gaps.normal, self._sphere_gaps(gaps.labels).normal)
        gaps.gap[:] = pairs.gaps_along(gaps.normal, self._poses.of(gaps.sides[0]), self._poses.of(gaps.sides[1]))
        return gaps

    def _of_pieces(self, batch: PiecePairs, is_slow: bool) -> Found:
        (a, b), gaps, poses = batch.labels[:2], Gaps(batch.labels[:4]), self._poses
        scales, gaps.margin[:] = self._margins(gaps.sides, False), self._margins(gaps.sides, is_slow)
        placed = batch.placed(poses.of(a), None if batch.is_on_colliders else poses.of(b))
        found = separation(*placed, scales, gaps.margin)
        gaps.gap[:], gaps.normal[:], pairs = found.gap, found.axis, found.pairs
        contacts = ContactPoints(gaps.labels.take(pairs, axis=1))
        contacts.normal[:], contacts.gap[:], contacts.point[:] = (
            found.axis.take(pairs, axis=1),
            found.gaps,
            found.points,
        )
        contacts.scale[:], contacts.share[:] = scales[pairs], found.share[pairs]
        if batch.motion is not None:
            _add_surface_motion(contacts, gaps, batch.motion.take(batch.labels[5], axis=3), pairs)
        is_unguarded = np.ones(len(a), bool)
        is_unguarded[pairs[found.gaps <= TOUCHING * contacts.scale]] = False
        if len(unguarded := np.flatnonzero(is_unguarded)):
            self.unguarded.append(Unguarded(batch.take(unguarded), gaps.take(unguarded)))
        return contacts, gaps

    def _of_triangles(self, batches: list[tuple[BallTriangles, Indices]]) -> Found:
        """Measures balls against triangles."""
        members, poses = self._members, self._poses
        labels = np.concatenate([batch.labels.take(chosen, axis=1) for batch, chosen in batches], axis=1)
        corners = np.concatenate([self._in_world(batch, chosen) for batch, chosen in batches], axis=2)
        (a, b), gaps = labels[:2], Gaps(labels)
        centres, radii = poses.position.take(a, axis=1), members.radius[a]
        closest = (triangles := Triangles.of(corners)).closest(centres)
        closest.normal[2] += closest.distance == 0.0
        gaps.normal[:], gaps.gap[:] = closest.normal, closest.distance - radii
        np.minimum(radii, members.reach[b], out=gaps.margin)
        scales = np.minimum(radii, members.radius[b])
        near: Indices = np.flatnonzero(gaps.gap < gaps.margin)
        slack = KEPT_OVERLAP * scales
        near = near[np.lexsort(((gaps.gap - slack * closest.is_face)[near], a[near]))]
        face_the_creases(near, a, triangles, closest, slack)
        near = in_sight(near, a, corners - centres[:, None], closest, slack)
        contacts = ContactPoints(labels.take(near, axis=1))
        contacts.normal[:], contacts.gap[:] = closest.normal.take(near, axis=1), (closest.distance - radii)[near]
        contacts.scale[:] = scales[near]
        contacts.point[:] = centres.take(near, axis=1) - contacts.normal * radii[near]
        if any(batch.motion is not None for batch, _ in batches):
            motions = [
                np.zeros((2, 3, 3, len(chosen))) if batch.motion is None else batch.motion[1:].take(chosen, axis=3)
                for batch, chosen in batches
            ]
            _add_surface_motion(contacts, gaps, np.concatenate([corners[None], np.concatenate(motions, axis=3)]), near)
        return contacts, gaps

    def _in_world(self, batch: BallTriangles, chosen: Indices) -> Floats:
        corners = batch.corners.take(chosen, axis=2)
        if batch.labels[2, 0] != NO_PART:
            return corners
        solids = self._poses.of(batch.labels[1, chosen])
        placed: Floats = np.einsum("nij,jcn->icn", solids.turn, corners) + solids.position[:, None]
        return placed

    def _of_balls(self, pairs: Indices) -> Found:
        gaps = self._sphere_gaps(np.concatenate([pairs, np.full_like(pairs, NO_PART)]))
        near = gaps.take(np.flatnonzero(gaps.gap < gaps.margin))
        contacts, balls = ContactPoints(near.labels), near.sides[0]
        contacts.table[:4], contacts.scale[:] = near.table[:4], near.margin
        contacts.point[:] = self._poses.position.take(balls, axis=1) - near.normal * self._members.radius[balls]
        return contacts, gaps

    def of_limits(self, parts: Indices) -> ContactPoints:
        """Returns a contact for each limit of the active joints. `parts` has the part that each body's stand for.

        That of a hinge lies at the solid's reach from the axis, so that its gap is a length too.
        """
        members = self._members
        ends, own = (np.isfinite(members.limits) & self._is_active & members.is_member).nonzero()
        contacts = ContactPoints(
            np.array((own, np.full_like(own, members.ground), parts[own], np.full_like(own, NO_PART)))
        )
        if len(own):
            signs, axes = 1.0 - 2.0 * ends, members.freedom.take(own, axis=1)
            arms = cross(axes[3:], np.eye(3)[:, np.abs(axes[3:]).argmin(axis=0)])
            arms /= np.maximum(size(arms), TINY)
            levers = np.where(members.is_hinge[own], members.reach[own], 1.0)
            contacts.normal[:] = (axes[:3] + cross(axes[3:], arms)) * signs
            contacts.gap[:] = (self._poses.coordinate[own] - members.limits[ends, own]) * signs * levers
            contacts.point[:] = self._poses.position.take(own, axis=1) + arms * levers
            contacts.scale[:] = members.radius[own]
        return contacts


def _add_surface_motion(contacts: ContactPoints, gaps: Gaps, motion: Floats, pairs: Indices) -> None:
    """Fills in how movers move. `motion` is that of each pair's corners, and `pairs` has the pair of each contact."""
    rates = dot(motion[1:], gaps.normal[:, None], 1)
    gaps.advance[:] = np.maximum(rates[0], rates[0] + rates[1] * (0.5 * LONGEST_STEP)).max(axis=0)
    corners, velocities, accelerations = motion.take(pairs, axis=3)
    triangles = Triangles.of(corners)
    weights = triangles.closest(contacts.point).weights
    contacts.surface[:] = *dot(velocities, weights, 1), *dot(accelerations, weights, 1), *triangles.spins(velocities)
