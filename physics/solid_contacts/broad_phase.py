"""Lists the pairs that may touch. Each body has a skin, and the lists hold until one has moved by half of its own."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arcs import Box
from ..core.arrays import Flags, Floats, Indices
from ..core.rotation_arrays import applied
from ..core.tolerances import ROUNDING
from ..core.vector_arrays import box_round, cross, dot, size
from ..core.vectors import as_vec
from ..heap.collider_table import ColliderTable, corner_motion_at
from ..queries.sphere_grid import overlapping_spheres
from .candidates import NO_PART, BallTriangles, NearPairs, PiecePairs
from .members import Members, Poses
from .mounts import Mounts
from .pieces import BALL, TRIANGLE
from .polytopes import triangle_polytopes
from .pushers import Pushers
from .tolerances import LONGEST_STEP

# In sizes: the thinnest skin.
_THINNEST_SKIN = 0.6
# In sizes: the thickest skin, but for a body that has more room than that.
_THICKEST_SKIN = 5.0
# A body's skin is what it would cover in so many of its longest steps.
_STEPS_AHEAD = 6.0
# A count of triangles near one body. With more, its skin is made thinner and its bounds are used to leave some out.
_MANY_TRIANGLES = 64


class _Probes(NamedTuple):
    """Spheres that hold a ball or a piece, with its skin. The labels are its body, its kind and its row."""

    labels: Indices
    centres: Floats
    reaches: Floats


class SolidBroadPhase:
    """Still triangles and pairs of members are listed for as long as the skins allow, and movers for each step."""

    def __init__(self, members: Members, colliders: ColliderTable, pushers: Pushers, mounts: Mounts) -> None:
        self._members, self._colliders, self._pushers, self._mounts = members, colliders, pushers, mounts
        self.skin, self._thickest = np.zeros_like(members.size), np.full_like(members.size, _THICKEST_SKIN)
        #: It holds all the members with their skins.
        self.box: Box = (math.inf,) * 3 + (-math.inf,) * 3
        self._anchors: Poses | None = None
        self._listed = NearPairs([], [], np.zeros((2, 0), np.intp))
        self._probes = _Probes(np.zeros((3, 0), np.intp), np.zeros((3, 0)), np.zeros(0))

    def forget(self) -> None:
        """Drops the lists, as it must when a body comes or goes."""
        self._anchors = None

    def near_pairs(self, poses: Poses, motion: Floats, time: float) -> NearPairs:
        """Returns all that can touch within `LONGEST_STEP`, while no body goes further than half its skin from here."""
        if self._anchors is None or (self._way_from(self._anchors, poses) > 0.5 * self.skin).any():
            self._relist(poses, motion)
        pieces, triangles, probes = [*self._listed.pieces], [*self._listed.triangles], self._probes
        for mover in self._colliders.movers_at(time, self.box):
            first, meets = self._colliders.movers[mover]
            own = np.flatnonzero(meets[probes.labels[0]])
            columns, indices = mover.near_many(
                mover.piece_at(time), probes.centres.take(own, axis=1), probes.reaches[own], time, time + LONGEST_STEP
            )
            if len(columns):
                moving = corner_motion_at(mover, indices, time)
                found = self._batches(own[columns], first + mover.parts_of(indices), indices, moving[0], moving)
                pieces, triangles = pieces + found.pieces, triangles + found.triangles
        return NearPairs(pieces, triangles, self._listed.balls)

    def _way_from(self, anchors: Poses, poses: Poses) -> Floats:
        """Returns the furthest that any point of each body's surface has moved."""
        chords = np.sqrt(np.maximum(3.0 - np.einsum("nij,nij->n", anchors.turn, poses.turn), 0.0))
        ways: Floats = size(poses.position - anchors.position) + chords * self._members.turning_reach
        return np.where(self._members.is_present, ways, 0.0)

    def _relist(self, poses: Poses, motion: Floats) -> None:
        members = self._members
        self._anchors = Poses._make(each.copy() for each in poses)
        self._choose_skins(poses, motion)
        present = np.flatnonzero(members.is_present)
        centres, reaches = poses.position.take(present, axis=1), (members.reach + self.skin)[present]
        is_member = members.is_member[present]
        self.box = box_round(centres.compress(is_member, axis=1), reaches[is_member])
        pairs = present[np.array(overlapping_spheres(centres, reaches, centres, reaches))]
        pairs = pairs.compress((pairs[0] < pairs[1]) & members.is_member[pairs].any(axis=0), axis=1)
        meet = (members.layers[pairs[0]] & members.layers[pairs[1]] != 0) | self._pushers.are_met(pairs)
        self._listed = self._between_members(pairs.compress(meet & self._mounts.are_apart(pairs), axis=1), poses)
        self._probes = probes = self._probes_at(poses)
        counts = np.zeros_like(members.layers)
        for world, (first, meets) in self._colliders.worlds.items():
            own = np.flatnonzero(meets[probes.labels[0]])
            columns, indices = world.near_many(probes.centres.take(own, axis=1), probes.reaches[own])
            if len(columns):
                columns, corners = own[columns], np.ascontiguousarray(world.corners(indices).T)
                counts += np.bincount(probes.labels[0, columns], minlength=len(counts))
                if counts.max() > _MANY_TRIANGLES:
                    kept = self._within_bounds(probes.labels[0, columns], corners, poses)
                    columns, indices, corners = columns[kept], indices[kept], corners.compress(kept, axis=2)
                found = self._batches(columns, first + world.parts_of(indices), indices, corners)
                self._listed.pieces.extend(found.pieces)
                self._listed.triangles.extend(found.triangles)
        factors = np.where(counts > 4 * _MANY_TRIANGLES, 0.5, np.where(counts < _MANY_TRIANGLES, 2.0, 1.0))
        self._thickest = np.clip(self._thickest * factors, _THINNEST_SKIN, _THICKEST_SKIN)

    def _choose_skins(self, poses: Poses, motion: Floats) -> None:
        members = self._members
        wanted = members.speeds(motion) * members.longest_steps() * _STEPS_AHEAD
        thickest = np.where(members.is_member, self._thickest * members.size, np.inf)
        for number in np.flatnonzero(wanted > 2.0 * thickest).tolist():
            place, reach = as_vec(poses.position[:, number].tolist()), members.reach[number]
            room = members.bodies[number].entry.world.clearance(place, float(wanted[number] + reach)) - reach
            thickest[number] = max(thickest[number], room)
        self.skin = np.maximum(np.minimum(wanted, thickest), _THINNEST_SKIN * members.size)

    def _probes_at(self, poses: Poses) -> _Probes:
        """Returns a sphere for each ball and each convex solid, and one for each facet of the other solids."""
        members, pieces = self._members, self._members.pieces
        whole = np.flatnonzero(members.is_member & (pieces.kind != TRIANGLE))
        labels = np.array((whole, pieces.kind[whole], pieces.row[whole]))
        found = [_Probes(labels, poses.position.take(whole, axis=1), (members.reach + self.skin)[whole])]
        if len(concave := np.flatnonzero(members.is_member & (pieces.kind == TRIANGLE))):
            places, rows = pieces.facets_of(concave)
            found.append(self._facet_probes(concave[places], rows, poses))
        return _Probes._make(np.concatenate(each, axis=-1) for each in zip(*found, strict=True))

    def _facet_probes(self, numbers: Indices, rows: Indices, poses: Poses) -> _Probes:
        pieces, own = self._members.pieces, poses.of(numbers)
        centres = applied(own.turn, pieces.centres.take(rows, axis=1)) + own.position
        labels = np.array((numbers, np.full_like(rows, TRIANGLE), rows))
        return _Probes(labels, centres, pieces.radii[rows] + self.skin[numbers])

    def _within_bounds(self, numbers: Indices, corners: Floats, poses: Poses) -> Flags:
        """Whether each triangle may be within a solid's skin of its bounds, or is near a ball."""
        members, own = self._members, poses.of(numbers)
        corners = np.einsum("nji,jcn->icn", own.turn, corners - own.position[:, None])
        corners -= members.middle.take(numbers, axis=1)[:, None]
        gaps = np.maximum(corners.min(axis=1), -corners.max(axis=1)) - members.half_sides.take(numbers, axis=1)
        is_within: Flags = (size(np.maximum(gaps, 0.0)) <= self.skin[numbers]) | ~members.is_solid[numbers]
        return is_within

    def _batches(
        self, columns: Indices, parts: Indices, triangles: Indices, corners: Floats, motion: Floats | None = None
    ) -> NearPairs:
        """Sorts the pairs of a probe and a collider's triangle by the probe's kind."""
        members, (numbers, kinds, rows) = self._members, self._probes.labels.take(columns, axis=1)
        labels = np.array((numbers, np.full_like(numbers, members.ground), parts, triangles, rows, rows))
        found = NearPairs([], [], self._listed.balls)
        edges = corners[:, 1:] - corners[:, :1]
        # A triangle without area has no plane by which a solid could slide over it, and cannot be seen.
        has_area = size(cross(edges[:, 0], edges[:, 1])) > ROUNDING * dot(edges, edges).sum(axis=0)
        is_kept = (has_area | (kinds == BALL)) & self._mounts.are_free(labels)
        for kind in np.unique(kinds[is_kept]).tolist():
            chosen = np.flatnonzero(is_kept & (kinds == kind))
            own, own_corners = labels.take(chosen, axis=1), corners.take(chosen, axis=2)
            own_motion = None if motion is None else motion.take(chosen, axis=3)
            if kind == BALL:
                found.triangles.append(BallTriangles(own[:4], own_corners, own_motion))
            else:
                own[5], tables = np.arange(len(chosen)), (members.pieces.tables[kind], triangle_polytopes(own_corners))
                found.pieces.append(PiecePairs(own, tables, own_motion))
        return found

    def _between_members(self, pairs: Indices, poses: Poses) -> NearPairs:
        """Sorts pairs of members by their kinds, and finds the facets that are near. The greater kind comes first."""
        members, pieces = self._members, self._members.pieces
        pairs = np.where(pieces.kind[pairs[0]] < pieces.kind[pairs[1]], pairs[::-1], pairs)
        kinds = pieces.kind[pairs]
        found = NearPairs([], [], pairs.compress(kinds[0] == BALL, axis=1))
        for first, second in sorted(set(zip(*kinds.compress(kinds[0] != BALL, axis=1).tolist(), strict=True))):
            a, b = pairs.compress((kinds[0] == first) & (kinds[1] == second), axis=1)
            rows = pieces.row[a], pieces.row[b]
            if second == BALL:
                places, facets = self._facets_near(a, b, poses)
                labels = np.array((b[places], a[places], *np.full((2, len(places)), NO_PART)))
                found.triangles.append(BallTriangles(labels, pieces.corners.take(facets, axis=2)))
                continue
            if first == TRIANGLE:
                a, b, *rows = np.concatenate([*self._facet_pairs(a, b, poses)], axis=1)  # type: ignore[assignment]
            elif second == TRIANGLE:
                places, facets = self._facets_near(b, a, poses)
                a, b, rows = a[places], b[places], (rows[0][places], facets)
            if len(a):
                labels = np.array((a, b, *np.full((2, len(a)), NO_PART), *rows))
                found.pieces.append(PiecePairs(labels, (members.pieces.tables[first], members.pieces.tables[second])))
        return found

    def _facets_near(self, solids: Indices, others: Indices, poses: Poses) -> tuple[Indices, Indices]:
        """Returns `Pieces.facets_near` for each solid and the bounding sphere of another body, with both skins."""
        reaches = self._members.reach[others] + self.skin[others] + self.skin[solids]
        centres = poses.in_own_axes(solids, poses.position.take(others, axis=1))
        return self._members.pieces.facets_near(solids, centres, reaches)

    def _facet_pairs(self, firsts: Indices, seconds: Indices, poses: Poses) -> Iterator[Indices]:
        """Yields for each two concave solids their facets that are near each other: both solids, and both rows."""
        for pair in np.array((firsts, seconds)).T:
            places, rows = self._facets_near(pair, pair[::-1], poses)
            a, b = (self._facet_probes(pair[places[own]], rows[own], poses) for own in (places == 0, places == 1))
            ours, theirs = overlapping_spheres(a.centres, a.reaches, b.centres, b.reaches)
            yield np.array((a.labels[0, ours], b.labels[0, theirs], a.labels[2, ours], b.labels[2, theirs]))
