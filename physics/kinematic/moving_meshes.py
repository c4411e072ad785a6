"""What all meshes that move have in common: their parts, and their sampled motion."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec, dot, scale, total
from ..geometry.extrusion import is_original
from ..geometry.surface import Surface, joined
from ..geometry.world import World
from ..queries.axis import cover, meetings
from .collider import KinematicCollider, PieceBounds
from .moving_triangle import Snapshot, axes_of
from .sampled_motion import Piece, Placement


class MovingMesh(KinematicCollider):
    """Triangle meshes that were sampled together, as one kinematic collider.

    `surfaces` are its parts, as they are at any one time. The placements' points are theirs, in order. `boxes` and
    `speeds` are as in `PieceBounds`.
    """

    def __init__(self, surfaces: Sequence[Surface], pieces: Sequence[Piece], boxes: Floats, speeds: Floats) -> None:
        jumps = [False] + [not a.placements[2].equals(b.placements[0]) for a, b in pairwise(pieces)]
        is_solid = np.array([piece.placements[0].is_solid for piece in pieces])
        bounds = PieceBounds(
            # A box from infinity to minus infinity meets no other.
            np.where(is_solid[:, None], boxes, np.repeat((np.inf, -np.inf), 3)),
            speeds.tolist(),
            [jump or not piece.is_still() for jump, piece in zip(jumps, pieces, strict=True)],
        )
        times = [piece.times[0] for piece in pieces] + [pieces[-1].times[2]]
        super().__init__([each.name for each in surfaces], [each.material for each in surfaces], times, bounds)
        self.surfaces, self.pieces = surfaces, pieces
        #: The segment of the capsules that it is extruded for, or zero.
        self.segment = surfaces[0].segment
        self.jumps = [time for time, jump in zip(self.times, jumps, strict=False) if jump]

    @cached_property
    def at_rest(self) -> World:
        """Its `surfaces` as static geometry, in which each triangle has the same index."""
        return World(self.surfaces)

    @cached_property
    def _vertices(self) -> Indices:
        """For each triangle, the rows of a placement's points that are its corners."""
        return joined(self.surfaces)[1]

    def parts_of(self, triangles: Indices) -> Indices:
        return self.at_rest.parts_of(triangles)

    def part_of(self, triangle: Triangle) -> int:
        return self.at_rest.part_of(triangle) if len(self.names) > 1 else 0

    def surfaces_at(self, placement: Placement) -> list[Surface]:
        """Returns its surfaces with their points in this placement. Their shading normals are not turned."""
        points, ends = placement.in_world(), accumulate((len(each.points) for each in self.surfaces), initial=0)
        return [replace(each, points=points[a:b]) for each, (a, b) in zip(self.surfaces, pairwise(ends), strict=True)]

    def corners_at(self, time: float) -> Floats:
        """Returns the corners of all triangles at this time, as (n, 3, 3). There are none while it is not solid."""
        piece = self.pieces[self.piece_at(time)]
        (position, velocity, acceleration), time = piece.motion(), time - piece.times[0]
        corners: Floats = (position + (velocity + acceleration * (0.5 * time)) * time)[self._vertices]
        return corners if piece.placements[0].is_solid else corners[:0]

    @cached_property
    def is_original(self) -> Flags:
        """For each triangle, whether it is the collider's own, and not one that an extrusion has added."""
        return np.ones(len(self._vertices), bool) if self.segment == ZERO else is_original(self._vertices)

    def faces_at(self, time: float) -> Floats:
        """Returns `corners_at` for the collider's own triangles alone."""
        corners = self.corners_at(time)
        return corners[self.is_original] if len(corners) and self.segment != ZERO else corners

    def on_axis(self, foot: Vec, time: float, slack: float) -> list[tuple[Triangle, Vec]]:
        """Returns the `meetings` of the collider's own triangles with the axis of a capsule that stands at `foot`."""
        touches = (
            touch for place, reach in cover(foot, self.segment, slack) for touch in self.touches(place, time, reach)
        )
        own = {touch.triangle.index: touch.triangle for touch in touches if self.is_original[touch.triangle.index]}
        return meetings(own.values(), foot, self.segment, slack)

    def shading_of(self, triangle: Triangle) -> list[Vec] | None:
        """Returns the shading normals at a snapshot's corners, turned with the triangle, or None if there are none."""
        if not isinstance(triangle, Snapshot) or (normals := self.at_rest.shading_of(triangle)) is None:
            return None
        axes = list(zip(axes_of(self.at_rest.triangle(triangle.index)), axes_of(triangle), strict=True))
        return [total(scale(now, dot(normal, then)) for then, now in axes) for normal in normals]
