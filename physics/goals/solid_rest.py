"""The goal of a free solid that is to come to rest: in a place, with a side up, or both."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arcs import Arc, position_on
from ..core.arrays import Floats
from ..core.model import Body, Trajectory
from ..core.solid import Solid, SolidShape
from ..core.vectors import AXES, ZERO, Vec, across, angle_between, as_vec, scale, sub
from ..fit.arc_table import ArcTable
from ..fit.orientation import Orientation, turned
from ..queries.sphere import Sphere
from .points import Mark
from .regions import RestGoal
from .trials import Trial

# In radians: a side is up if it is this near to level. A die that leans on something is further off.
_LEVEL = math.radians(5.0)
# In radians: a side that is tilted further is never up, since another is then higher.
_STEEPEST = math.radians(45.0)
# A multiple of the least height of its centre of mass: a solid that falls hardly ever ends with that any higher.
_ON_EDGE = 4.0
# In radii: a sphere this small looks for the slope under a solid.
_PROBE = 0.1
# A share of a triangle's area: a centre of mass that is so little beyond its edge is still over it.
_OVER_AN_EDGE = 1e-6


def resting_faces(shape: SolidShape) -> tuple[Floats, Floats]:
    """Returns the normal of each triangle that a free solid can lie on, and the height of its centre of mass then."""
    corners = shape.points[shape.triangles]
    # Those of the three triangles that the centre of mass makes with the edges. They add up to the triangle's own.
    areas = np.cross(corners, np.roll(corners, -1, axis=1))
    sizes = np.linalg.norm(areas.sum(axis=1), axis=1)
    normals = areas.sum(axis=1) / sizes[:, None]
    is_stable = np.einsum("tij,tj->ti", areas, normals).min(axis=1) >= -_OVER_AN_EDGE * sizes
    return normals[is_stable], np.einsum("tj,tj->t", corners[:, 0], normals)[is_stable]


def nearest_approach(body: Body) -> float:
    """Returns how near the centre of a ball or of a free solid can get to a surface."""
    return float(resting_faces(body.solid.shape)[1].min()) if body.solid else body.radius


def rests_of(path: Trajectory) -> list[bool]:
    """Returns for each arc of a solid whether it neither moves nor turns."""
    pairs = zip(path.arcs, path.strides, strict=True)
    return [arc.velocity == arc.acceleration == stride.spin == ZERO for arc, stride in pairs]


def turn_by(path: Trajectory, time: float) -> Floats:
    """Returns the matrix of a solid's turn from its launch until this time."""
    return turned(Orientation(ArcTable(path)).at(np.full(3, time)), np.eye(3))


@dataclass(frozen=True, kw_only=True, eq=False)
class SolidRestGoal(RestGoal):
    """Where a tumbling solid ends is chaotic, so this is met by `RestSearch`."""

    #: The unit vector, as it points in the world at the launch, that is to point along `up` in the end.
    side: Vec | None = None
    up: Vec = AXES[2]
    #: Whether any place will do.
    is_anywhere: bool = False

    @property
    def solid(self) -> Solid:
        assert self.entry.body.solid
        return self.entry.body.solid

    @cached_property
    def _least_tilt(self) -> float:
        """How near to `up` the side can get, while the solid lies on a level floor."""
        normals, _ = resting_faces(self.solid.shape)
        return math.acos(float((normals @ self.solid.turn.T @ scale(self.side or ZERO, -1.0)).max().clip(-1.0, 1.0)))

    @property
    def has_a_face_for_it(self) -> bool:
        """Whether the solid can lie on a level floor with that side up."""
        return self.side is None or self._least_tilt < _STEEPEST

    @property
    def is_on_edge(self) -> bool:
        """Whether it would have to stand on a narrow side, as a coin on its rim or a domino on its end."""
        if self.side is None or not self.has_a_face_for_it:
            return False
        normals, heights = resting_faces(self.solid.shape)
        under = (normals @ self.solid.turn.T @ self.side).argmin()
        return bool(heights[under] > _ON_EDGE * heights.min())

    @property
    def must_turn_over(self) -> bool:
        """Whether another side is up at its launch, or it is thrown with a spin that takes this one away."""
        if self.side is None:
            return False
        return angle_between(self.side, self.up) >= _STEEPEST or across(self.entry.body.mode.spin, self.up) != ZERO

    def top_of(self, path: Trajectory) -> Vec:
        """Returns the vector, as it pointed in the world at the launch, that is up when it is due."""
        return as_vec((turn_by(path, self.due).T @ self.up).tolist())

    def shows_its_side(self, path: Trajectory) -> bool:
        """Whether the side is up when it is due. On a slope it may be as tilted as that."""
        if self.side is None:
            return True
        side = as_vec((turn_by(path, self.due) @ self.side).tolist())
        if (tilt := angle_between(side, self.up)) >= _STEEPEST:
            return False
        allowed = _LEVEL + (self._least_tilt if self.has_a_face_for_it else 0.0)
        return tilt <= allowed or angle_between(side, self._slope_under(position_on(path.arcs, self.due))) <= allowed

    def _slope_under(self, place: Vec) -> Vec:
        """Returns the normal of the still surface just under this place, or `up` if there is none."""
        drop = Arc(place, scale(self.up, -2.0 * self.solid.shape.reach), ZERO)
        hit = Sphere(self.entry.world, _PROBE * self.radius).sweep(drop)
        return hit.contact.normal if hit else self.up

    def way_to_go(self, path: Trajectory) -> Vec:
        """Returns the vector from where it is when it is due to where it should be, which is zero if it is there."""
        place = position_on(path.arcs, self.due)
        is_there = self._is_in_place(path, self.due)
        return ZERO if is_there else sub(self._inside(place, self.due, 2.0 * self.radius), place)

    def is_at_rest(self, path: Trajectory) -> bool:
        """Whether it is at rest by the time that it is due. One that spins on the spot is not."""
        if len(self.target) > 1 or self.has_ended_by_then(path):
            return super().is_at_rest(path)
        pairs = zip(path.arcs, path.strides, strict=True)
        turning = sum(
            math.hypot(*stride.spin) * min(arc.duration, since)
            for arc, stride in pairs
            if (since := arc.start + arc.duration - self.settles_from) > 0.0
        )
        return turning <= _LEVEL and super().is_at_rest(path)

    def _is_in_place(self, path: Trajectory, time: float) -> bool:
        return self.is_anywhere or super()._is_in_place(path, time)

    def arrival(self, trial: Trial, after: Mark) -> Mark | None:
        mark = super().arrival(trial, after)
        return mark if mark and self.shows_its_side(trial.paths[self.flight]) else None

    def distance(self, trial: Trial, after: Mark) -> float:
        path = trial.paths[self.flight]
        return math.hypot(*self.way_to_go(path)) if path.arcs else math.inf
