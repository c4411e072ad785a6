"""What is taken already: by the scenery, by the plates so far, and by the ball's path so far."""

import math
from collections import Counter

import numpy as np

from ..core.arcs import Arc
from ..core.arrays import Floats, Indices
from ..core.vectors import ZERO, Vec, as_vec
from ..queries.sphere import Sphere
from .boxes import OrientedBox
from .legs import CHORD_ERROR, TrackLeg
from .plates import Plate
from .problem import TrackProblem

#: In radii: the gap that plates and path keep from all that they are not meant to touch.
GAP = 0.25
# Triangles that are tested against a plate at once. It bounds memory, and the first that overlaps ends the test.
_BATCH = 2_000


class Space:
    """A stack of steps, each a plate and the leg that leaves it, among the scenery."""

    def __init__(self, problem: TrackProblem) -> None:
        self._problem, radius = problem, problem.body.radius
        self._gap, self._reach = GAP * radius, (1.0 + GAP + CHORD_ERROR) * radius
        worlds = (world for world in (problem.scenery, problem.region) if world and world.triangle_count)
        self._spheres = [Sphere(world, radius + self._gap) for world in worlds]
        self.plates: list[Plate | None] = []
        self.legs: list[TrackLeg] = []
        self._plate_bounds, self._leg_bounds = np.empty((2, len(problem.times) + 1, 2, 3))
        #: How often each piece of scenery has been in the way.
        self.in_the_way: Counter[str] = Counter()

    def push(self, plate: Plate | None, leg: TrackLeg) -> None:
        number = len(self.legs)
        self._plate_bounds[number] = plate.box.bounds() if plate else np.nan
        self._leg_bounds[number] = _bounds_of(leg)
        self.plates.append(plate)
        self.legs.append(leg)

    def cut(self, count: int) -> None:
        """Keeps only so many steps."""
        del self.plates[count:], self.legs[count:]

    def has_room_for(self, plate: Plate) -> bool:
        """Whether a plate is clear of everything. The last leg, which ends on it, is for the simulator to judge."""
        box, swept = plate.box.grown(self._gap), plate.box.grown(self._reach)
        if any(box.meets_box(other) for other in self._plates_in(box.bounds())):
            return False
        passing = _overlapping(self._leg_bounds[: max(len(self.legs) - 1, 0)], swept.bounds())
        if any(swept.meets_polyline(self.legs[number].polyline) for number in passing):
            return False
        return self._is_nothing(self._scenery_in(box) or self._mover_in(box))

    def is_clear(self, leg: TrackLeg) -> bool:
        """Whether a leg is clear of the plates so far, and of the scenery."""
        bounds = _bounds_of(leg) + np.array(((-1.0,), (1.0,))) * math.sqrt(3.0) * self._reach
        if any(box.grown(self._reach).meets_polyline(leg.polyline) for box in self._plates_in(bounds)):
            return False
        return self._is_nothing(_first_hit(self._spheres, leg) or self._mover_on(leg))

    def is_clear_at_start(self, leg: TrackLeg) -> bool:
        """Whether the first leg stays in the region and meets no mover. It may roll on the still scenery."""
        regions = [sphere for sphere in self._spheres if sphere.world is self._problem.region]
        return self._is_nothing(_first_hit(regions, leg) or self._mover_on(leg))

    def room(self, start: Vec, way: Vec) -> float:
        """Returns the share of a straight way that the ball can go, before it is near the scenery."""
        hits = (sphere.sweep(Arc(start, way)) for sphere in self._spheres)
        return min((hit.time for hit in hits if hit), default=1.0)

    def _is_nothing(self, name: str) -> bool:
        if name:
            self.in_the_way[name] += 1
        return not name

    def _plates_in(self, bounds: Floats) -> list[OrientedBox]:
        plates = (self.plates[number] for number in _overlapping(self._plate_bounds[: len(self.plates)], bounds))
        return [plate.box for plate in plates if plate]

    def _scenery_in(self, box: OrientedBox) -> str:
        """Returns the name of a still surface that is in the box, or else ""."""
        for world in (sphere.world for sphere in self._spheres):
            near = world.overlapping(*box.bounds())
            parts = world.parts_of(near)
            for part in map(int, np.unique(parts)):
                own = near[parts == part]
                if any(box.meets_triangles(world.corners(own[n : n + _BATCH])) for n in range(0, len(own), _BATCH)):
                    return world.names[part]
        return ""

    def _mover_in(self, box: OrientedBox) -> str:
        """Returns the name of a mover that ever comes into a row of spheres round the box, or else ""."""
        problem, longest = self._problem, int(box.half.argmax())
        if not problem.movers:
            return ""
        half = box.half.copy()
        count = math.ceil(half[longest] / np.median(half))
        half[longest] /= count
        radius = float(np.linalg.norm(half))
        for step in range(1 - count, count, 2):
            centre = as_vec((box.centre + step * half[longest] * box.axes[longest]).tolist())
            still = Arc(centre, ZERO, ZERO, problem.duration, problem.epoch)
            for mover in problem.movers:
                if mover.touches(centre, still.start, radius) or mover.sweep(still, radius, self._gap) is not None:
                    return mover.name
        return ""

    def _mover_on(self, leg: TrackLeg) -> str:
        problem = self._problem
        for mover in problem.movers:
            arcs = (arc._replace(start=arc.start + problem.epoch) for arc in leg.arcs)
            if any(mover.sweep(arc, self._reach, CHORD_ERROR * leg.radius) is not None for arc in arcs):
                return mover.name
        return ""


def _first_hit(spheres: list[Sphere], leg: TrackLeg) -> str:
    """Returns the name of a surface that one of the spheres meets along the leg, or else ""."""
    hits = ((sphere, sphere.sweep(arc)) for sphere in spheres for arc in leg.arcs)
    return next((sphere.world.name_of(hit.contact.triangle) for sphere, hit in hits if hit), "")


def _bounds_of(leg: TrackLeg) -> Floats:
    return np.array((leg.polyline.min(axis=0), leg.polyline.max(axis=0)))


def _overlapping(rows: Floats, bounds: Floats) -> Indices:
    """Returns the numbers of the AABBs that overlap this one, the latest first."""
    return np.flatnonzero(((rows[:, 0] <= bounds[1]) & (rows[:, 1] >= bounds[0])).all(axis=1))[::-1]
