"""Roll's fast path: decides when a ball can cross facets without sweeps, and hands it back afterwards."""

from ..core.arcs import Arc
from ..core.model import Roll, Stride
from ..core.tolerances import FLAT
from ..core.triangle import FACE
from ..core.vectors import ONES, ZERO, add_scaled, dot, scale
from ..modes.state import State
from ..queries.sphere import Sphere
from .facet_run import FacetRun
from .persistent_contact import PersistentContact
from .smooth_regions import SmoothRegions

# The cosine between two normals of one facet, which differ only by rounding.
_SAME_FACET = 1.0 - FLAT**4


class FastRoller:
    """Takes over a ball that rolls without slip on one face of a smooth region."""

    def __init__(self, sphere: Sphere, hop: float) -> None:
        self._sphere, self._hop = sphere, hop
        self._regions = SmoothRegions(sphere.world, sphere.radius)
        # The general step has to get this far before the fast path is tried again.
        self._resume = 0.0

    def run(
        self, ball: Roll, state: State, points: list[PersistentContact], until: float, end: float
    ) -> tuple[list[Arc], list[Stride]]:
        """Returns the arcs that it could do, and moves `state` and `points` to their end. There may be none."""
        if len(points) != 1 or state.time < self._resume or self._sphere.free != ONES or ball.wind != ZERO:
            return [], []
        point = points[0]
        if not point.grips or point.tensile_impulse or point.contact.feature != FACE:
            return [], []
        found = self._regions.find(point.contact.triangle.index)
        if found is None:
            return [], []
        run = FacetRun(ball, self._sphere, self._hop, state, point)
        run.roll(self._regions, *found, until)
        arcs, strides, settled, took_off, self._resume = run.arcs, run.strides, run.settled, run.took_off, run.time
        if took_off is None and arcs and self._resume >= end:
            self._end_with(state, arcs[-1], strides[-1])
            state.time = end
            return arcs, strides
        if took_off and not self._sphere.overlaps((last := arcs[took_off - 1]).position_at(last.duration)):
            self._end_with(state, last, strides[took_off - 1])
            points.clear()
            state.supports, self._resume = [], state.time
            return arcs[:took_off], strides[:took_off]
        return self._hand_back(state, point, arcs[:settled], strides[:settled])

    def _hand_back(
        self, state: State, point: PersistentContact, arcs: list[Arc], strides: list[Stride]
    ) -> tuple[list[Arc], list[Stride]]:
        """Ends the run in the middle of a facet, where the ball touches it exactly, as the general step needs."""
        sphere = self._sphere
        while arcs:
            arc = arcs[-1] = arcs[-1].cut(0.5 * arcs[-1].duration)
            touches = sphere.touches(arc.position_at(arc.duration))
            nearest = min(touches, key=lambda touch: touch.distance, default=None)
            if nearest and nearest.feature == FACE and dot(nearest.normal, strides[-1].normals[0]) > _SAME_FACET:
                self._end_with(state, arc, strides[-1])
                point.contact, point.anchor, state.supports = nearest, nearest.normal, [nearest]
                break
            arcs.pop()
            strides.pop()
        return arcs, strides

    def _end_with(self, state: State, arc: Arc, stride: Stride) -> None:
        """Puts the state at the end of this arc."""
        time = arc.duration
        state.position, state.velocity, state.time = arc.position_at(time), arc.velocity_at(time), arc.start + time
        state.spin = scale(add_scaled(stride.spin, stride.spin_rate, time), self._sphere.radius)
        state.arc, state.just_struck, state.rolls_on = arc, False, stride.normals[0]
