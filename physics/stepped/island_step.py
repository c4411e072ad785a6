"""One short step of a huddle: how long it may be, the velocities at its end, and where it leaves the bodies."""

import math
from heapq import nlargest

from ..core.arcs import Arc
from ..core.model import Outcome, Slide
from ..core.tolerances import (
    CLOSED,
    LOOK_AGAIN,
    MAX_PAIR_STEP_DISTANCE,
    MAX_STEP_DISTANCE,
    MOST_LOOKS,
    MOST_OVERLAP,
    STEP_BEND,
)
from ..core.vectors import ZERO, Vec, add_scaled, length, scale, sub, total
from ..event_loop.simulator import MOST_STEPS
from ..kinematic.step_limits import safe_end, safe_way
from .constraints import ContactConstraint, measure_pairs, measure_surfaces, note_jumps, update_contacts
from .dynamic_body import Traveller
from .energy_clamp import clamp_energy
from .island import Island
from .position_solver import project_onto, solve_positions
from .slide_controller import slide
from .smooth_facets import cross_creases, end_crossing, lie_of
from .velocity_solver import solve_velocities

# As a share of the longest step: the shortest cut for an impact, and the shortest step in a squeeze.
_BRIEFEST_CUT, _BRIEFEST = 1e-3, 1e-6
# In seconds: a body that something has jumped into is pushed out this quickly.
_JOLT = 5e-4
# A step is taken again if the bodies gain so much speed in it that they go this many strides.
_OVERSTEP = 1.25
# In seconds: the longest step of a body whose motion is steady.
_STEADY = 0.05
# A step counts as longer than the usual longest from this ratio, which rounding does not reach.
_LENGTHENED = 1.01


def step(island: Island) -> bool:
    """False if instead some body has ended, and the huddle must regroup."""
    for body in island.members:
        if len(body.trajectory.arcs) >= MOST_STEPS:
            body.stop(Outcome.TOO_MANY_STEPS, island.time)
            return False
        if isinstance(body.mode, Slide):
            closed = [
                constraint for constraint in island.constraints() if constraint.is_closed and body in constraint.bodies
            ]
            if body.walker:
                body.walker.steer(closed, island.time)
            else:
                slide(body, closed, body.mode.keep_speed)
    return _Step(island).take()


class _Step:
    def __init__(self, island: Island) -> None:
        self._huddle, self._members, self._start = island, island.members, island.time
        self._surfaces = {body: (body.surfaces, body.looked_from) for body in island.members}
        #: Where each would be at the end if its velocity stayed, and where it is to be.
        self._foreseen: dict[Traveller, Vec] = {}
        self._places: dict[Traveller, Vec] = {}
        self._is_jolt = False
        for body in island.members:
            body.earlier_motion = body.motion[:]
            self._is_jolt |= note_jumps(body, island.time)
        parting = _spread([body.velocity for body in island.members])
        self._end = self._latest_end(parting)
        island.expect(_OVERSTEP * parting * (self._end - self._start))

    def take(self) -> bool:
        island, members, start = self._huddle, self._members, self._start
        while True:
            self._press()
            trapped, deepest = self._separate()
            drift = _spread([sub(self._places[body], body.position) for body in members])
            share = (self._end - start) / island.longest_step
            is_squeezed = deepest is not None and self._is_near_a_mover()
            if deepest and is_squeezed and share <= _BRIEFEST_CUT:
                self._crush([min(deepest.bodies, key=lambda body: body.body.mass)])
                return False
            if trapped and (share <= _BRIEFEST or self._end <= math.nextafter(start, math.inf)):
                self._crush(trapped)
                return False
            if not (trapped or is_squeezed) and (share <= _BRIEFEST_CUT or not self._oversteps(drift)):
                break
            self._back_to(start + (0.25 if trapped or is_squeezed else 0.5) * (self._end - start))
        if deepest is not None and deepest.gap < -2.0 * MOST_OVERLAP * deepest.radius:
            deepest.body.trajectory.note_breach(self._end, deepest.name_for(deepest.body))
        if len(members) > 1 and not self._is_near_a_mover():
            clamp_energy(self._places)
        for body in members:
            lie = lie_of(body, self._surfaces[body][0]) if len(members) == 1 else ((), None)
            body.step_to(self._places[body], start, self._end, *lie)
        island.moved_on(self._end, drift)
        return True

    def _is_near_a_mover(self) -> bool:
        return any(constraint.mover for body in self._members for constraint in body.surfaces)

    def _oversteps(self, drift: float) -> bool:
        is_far = (
            math.dist(place, self._foreseen[b]) > _OVERSTEP * MAX_STEP_DISTANCE * b.radius
            for b, place in self._places.items()
        )
        body, duration = self._members[0], self._end - self._start
        bend = math.dist(body.motion[:3], body.earlier_motion[:3]) * duration / 8.0
        if duration > _LENGTHENED * self._huddle.longest_step and bend > _OVERSTEP * STEP_BEND * body.radius:
            return True
        return not self._is_jolt and (
            drift > _OVERSTEP * MAX_PAIR_STEP_DISTANCE * self._huddle.least_radius or any(is_far)
        )

    def _back_to(self, end: float) -> None:
        """To the start, for a step that ends sooner."""
        self._end = max(end, math.nextafter(self._start, math.inf))
        for body in self._members:
            body.motion[:], (body.surfaces, body.looked_from) = body.earlier_motion, self._surfaces[body]

    def _latest_end(self, parting: float) -> float:
        """`parting` bounds the speed between any two members."""
        island, start = self._huddle, self._start
        duration = min(island.longest_step, _JOLT) if self._is_jolt else self._steady_for()
        if parting:
            duration = min(duration, MAX_PAIR_STEP_DISTANCE * island.least_radius / parting)
        for body in self._members:
            speed, radius = math.hypot(*body.motion[:3]), body.radius
            if speed * duration > MAX_STEP_DISTANCE * radius:
                duration = min(duration, safe_way(body.world, body.position, radius, speed * duration) / speed)
        end = min(start + duration, *(body.end for body in self._members))
        for body in self._members:
            for mover in body.movers:
                end = safe_end(mover, Arc(body.position, body.velocity, ZERO, end - start, start), body.radius, end)
        return max(end, math.nextafter(start, math.inf))

    def _steady_for(self) -> float:
        """A body by itself may take longer steps for as long as they hardly bend."""
        body, usual = self._members[0], self._huddle.longest_step
        if len(self._members) > 1 or not body.was_stepped or not body.trajectory.arcs:
            return usual
        last, most = body.trajectory.arcs[-1], 8.0 * STEP_BEND * body.radius
        straight = math.sqrt(most / pull) if (pull := length(last.acceleration)) else math.inf
        return max(usual, min(straight, 4.0 * last.duration, _STEADY))

    def _foresee(self) -> list[ContactConstraint]:
        """Measures the links at the end. Returns those that would have been struck by then."""
        duration = self._end - self._start
        self._foreseen = {body: add_scaled(body.position, body.velocity, duration) for body in self._members}
        for body, place in self._foreseen.items():
            update_contacts(body, place, self._end, arriving=True)
        measure_pairs(self._huddle.pairs, self._foreseen)
        return [
            constraint for constraint in self._huddle.constraints() if not constraint.is_active and constraint.strikes()
        ]

    def _press(self) -> None:
        """Finds the velocities at the end, and where they take the bodies."""
        island, members, incoming = self._huddle, self._members, self._foresee()
        overruns = [
            -constraint.gap / constraint.closing()
            for constraint in incoming
            if constraint.gap < -CLOSED * constraint.radius
        ]
        # A step ends at the next impact. In a heap, that waits for the step's end.
        if overruns and not island.is_large():
            cut = max(self._end - max(overruns), self._start + _BRIEFEST_CUT * island.longest_step)
            if cut < self._end:
                self._back_to(cut)
                incoming = self._foresee()
        moved = ((body, surfaces) for body, (surfaces, _) in self._surfaces.items() if body.surfaces is not surfaces)
        crossings = {body: crossing for body, surfaces in moved if (crossing := cross_creases(body, surfaces))}
        waiting, half = set(incoming), 0.5 * (self._end - self._start)
        walkers = solve_velocities(
            members,
            [constraint for constraint in island.constraints() if constraint not in waiting],
            self._end,
            2.0 * half,
        )
        for body in members:
            (x, y, z), a, b = body.position, body.earlier_motion, body.motion
            self._places[body] = x + (a[0] + b[0]) * half, y + (a[1] + b[1]) * half, z + (a[2] + b[2]) * half
        for body, walker in walkers.items():
            if walker.under and walker.under.other is None:
                self._places[body] = project_onto(body, [walker.under], self._places[body])
        for body, crossing in crossings.items():
            self._places[body] = end_crossing(body, crossing, self._places[body], 2.0 * half)

    def _separate(self) -> tuple[list[Traveller], ContactConstraint | None]:
        """A body that is moved far from where it looked around must look again."""
        places, pairs, seen = self._places, self._huddle.pairs, dict(self._foreseen)
        for _ in range(MOST_LOOKS):
            trapped, deepest = solve_positions(places, pairs)
            measure_pairs(pairs, places)
            strayed = [b for b, place in places.items() if math.dist(place, seen[b]) > LOOK_AGAIN * b.radius]
            if trapped or not strayed:
                break
            for body in strayed:
                seen[body] = places[body]
                update_contacts(body, places[body], self._end, arriving=True)
        else:
            trapped = strayed
        for body, place in places.items():
            measure_surfaces(body, place)
        return trapped, deepest

    def _crush(self, bodies: list[Traveller]) -> None:
        for body in bodies:
            constraints = [
                constraint
                for constraint in self._huddle.constraints()
                if constraint.is_closed and body in constraint.bodies
            ]
            constraints.sort(key=lambda constraint: constraint.mover is None)
            body.trajectory.crushed_by = list(dict.fromkeys(constraint.name_for(body) for constraint in constraints))
        self._back_to(self._end)
        for body in bodies:
            body.stop(Outcome.CRUSHED, self._start)


def _spread(vectors: list[Vec]) -> float:
    """A bound on the distance between any two."""
    if len(vectors) == 1:
        return 0.0
    mean = scale(total(vectors), 1.0 / len(vectors))
    return sum(nlargest(2, [math.dist(vector, mean) for vector in vectors]))
