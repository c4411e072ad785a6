"""One short step of an island: how long it may be, the velocities at its end, and where it leaves the bodies."""

import math
from enum import Enum, auto
from heapq import nlargest

from ..core.arcs import Arc
from ..core.model import Outcome
from ..core.tolerances import (
    CLOSED,
    LOOK_AGAIN,
    MAX_PAIR_STEP_DISTANCE,
    MAX_STEP_DISTANCE,
    MOST_LOOKS,
    MOST_OVERLAP,
    STEP_BEND,
)
from ..core.vectors import ZERO, Vec, add_scaled, dot, length, scale, sub, total
from ..event_loop.simulator import MOST_STEPS
from ..kinematic.step_limits import safe_end, safe_way
from ..stepped.constraints import ContactConstraint, measure_pairs
from ..stepped.contact_set import ContactSet
from ..stepped.dynamic_body import DynamicBody
from ..stepped.position_solver import project_onto, solve_positions
from ..stepped.smooth_facets import cross_creases, end_crossing, facets_under
from ..stepped.traveller import Traveller
from .energy_clamp import clamp_energy
from .island import Island
from .velocity_solver import solve_velocities

# As a share of the longest step: the shortest that a step is cut to for an impact, or for a squeeze between bodies.
_BRIEFEST_CUT = 1e-3
# As a share of the longest step: a body that has no room among surfaces after a step this short is crushed.
_BRIEFEST = 1e-6
# In seconds: a body that something has jumped into is pushed out this quickly.
_JOLT = 5e-4
# A step is taken again if the bodies gain so much speed in it that they go this many times as far as a step may.
_OVERSTEP = 1.25
# In seconds: the longest step of a body whose motion is steady.
_STEADY = 0.05
# A step counts as longer than the usual longest from this ratio, which rounding does not reach.
_LENGTHENED = 1.01
# The share of its length at which a step is tried again, if it went too far.
_AFTER_OVERSTEP = 0.5
# The same, if it left a body no room. That is likely to take many tries.
_AFTER_SQUEEZE = 0.25


class _Verdict(Enum):
    """What becomes of one try at a step."""

    GOOD = auto()
    TOO_FAR = auto()  # a body has gone further than it has looked
    SQUEEZED = auto()  # a body has no room, but may have after a shorter step
    CRUSHED = auto()  # it has none however short the step is


def step(island: Island) -> bool:
    """Moves an island on by one step. Returns False if some body has ended instead, so that the island must split."""
    for body in island.members:
        if len(body.trajectory.arcs) >= MOST_STEPS:
            body.stop(Outcome.TOO_MANY_STEPS, island.time)
            return False
        if body.exposure:
            body.feel_pull(island.time)
            island.longest_step = min([each.longest_step for each in island.members])
        if body.mode.is_driven:
            body.controller.steer([c for c in island.constraints() if c.is_closed and body in c.bodies], island.time)
    return _Step(island).take()


class _Step:
    """The tries at one step. Each finds the velocities and then the positions, and is taken back if it fails."""

    def __init__(self, island: Island) -> None:
        self._island, self._members, self._start = island, island.members, island.time
        self._contacts: dict[DynamicBody, ContactSet] = {body: body.contacts for body in island.members}
        self._before = {body: (body.contacts.surfaces, body.contacts.searched_from) for body in island.members}
        # Where each body would be at the end if its velocity stayed, and where it is to be.
        self._predicted: dict[DynamicBody, Vec] = {}
        self._places: dict[DynamicBody, Vec] = {}
        # After a try: the bodies that surfaces leave no room, the pair that is too deep, and the relative motion.
        self._trapped: list[DynamicBody] = []
        self._deepest: ContactConstraint | None = None
        self._drift, self._is_jolt = 0.0, False
        for body in island.members:
            body.earlier_motion = body.motion[:]
            self._is_jolt |= body.note_jumps(island.time)
        parting = _spread([body.velocity for body in island.members])
        self._end = self._latest_end(parting)
        island.expect(_OVERSTEP * parting * (self._end - self._start))

    def take(self) -> bool:
        """Tries ever shorter steps until one is good, and records it. Returns False if a body is crushed instead."""
        while (verdict := self._try()) is not _Verdict.GOOD:
            if verdict is _Verdict.CRUSHED:
                self._crush()
                return False
            share = _AFTER_SQUEEZE if verdict is _Verdict.SQUEEZED else _AFTER_OVERSTEP
            self._back_to(self._start + share * (self._end - self._start))
        self._record()
        return True

    def _try(self) -> _Verdict:
        self._solve_velocities()
        self._solve_positions()
        self._drift = _spread([sub(self._places[body], body.position) for body in self._members])
        share = (self._end - self._start) / self._island.longest_step
        if self._trapped:
            is_shortest = share <= _BRIEFEST or self._end <= math.nextafter(self._start, math.inf)
            return _Verdict.CRUSHED if is_shortest else _Verdict.SQUEEZED
        # Among still surfaces a deep pair is only slow to converge, and no shorter step would help.
        if self._deepest and self._is_near_a_mover():
            return _Verdict.CRUSHED if share <= _BRIEFEST_CUT else _Verdict.SQUEEZED
        return _Verdict.TOO_FAR if share > _BRIEFEST_CUT and self._oversteps() else _Verdict.GOOD

    def _record(self) -> None:
        members, deepest = self._members, self._deepest
        if deepest is not None and deepest.gap < -2.0 * MOST_OVERLAP * deepest.radius:
            body = next(member for member in members if member is deepest.body)
            body.trajectory.note_breach(self._end, deepest.name_for(body))
        if len(members) > 1 and not self._is_near_a_mover():
            clamp_energy(self._places)
        for body in members:
            facets = facets_under(body.contacts, self._before[body][0]) if len(members) == 1 else ((), None)
            body.step_to(self._places[body], self._start, self._end, *facets)
        self._island.moved_on(self._end, self._drift)

    def _is_near_a_mover(self) -> bool:
        return any(constraint.mover for body in self._members for constraint in body.contacts.surfaces)

    def _oversteps(self) -> bool:
        """Whether a lengthened step bends too much, or any body has gone too far from where it was expected."""
        body, duration = self._members[0], self._end - self._start
        bend = math.dist(body.motion[:3], body.earlier_motion[:3]) * duration / 8.0
        if duration > _LENGTHENED * self._island.longest_step and bend > _OVERSTEP * STEP_BEND * body.radius:
            return True
        if self._is_jolt:
            return False
        return self._drift > _OVERSTEP * MAX_PAIR_STEP_DISTANCE * self._island.least_radius or any(
            math.dist(place, self._predicted[each]) > _OVERSTEP * MAX_STEP_DISTANCE * each.radius
            for each, place in self._places.items()
        )

    def _back_to(self, end: float) -> None:
        """Puts the bodies back at the start, for a step that ends sooner."""
        self._end = max(end, math.nextafter(self._start, math.inf))
        for body in self._members:
            body.motion[:] = body.earlier_motion
            body.contacts.surfaces, body.contacts.searched_from = self._before[body]

    def _latest_end(self, parting: float) -> float:
        """Returns the latest time that the step may end at. `parting` bounds the speed between any two members."""
        island, start = self._island, self._start
        duration = min(island.longest_step, _JOLT) if self._is_jolt else self._steady_for()
        if parting:
            duration = min(duration, MAX_PAIR_STEP_DISTANCE * island.least_radius / parting)
        for body in self._members:
            speed, radius = math.hypot(*body.motion[:3]), body.radius
            if speed * duration > MAX_STEP_DISTANCE * radius:
                duration = min(duration, safe_way(body.world, body.position, radius, speed * duration) / speed)
        end = min(start + duration, *(body.end for body in self._members))
        for body in self._members:
            end = min(end, body.controller.steady_until)
            if body.exposure:
                end = min(end, body.exposure.environment.next_knot(start))
            for mover in body.contacts.movers:
                end = safe_end(mover, Arc(body.position, body.velocity, ZERO, end - start, start), body.radius, end)
        return max(end, math.nextafter(start, math.inf))

    def _steady_for(self) -> float:
        """Returns the longest step. A body by itself may take longer ones for as long as they hardly bend."""
        body, usual = self._members[0], self._island.longest_step
        if len(self._members) > 1 or not body.was_stepped or not body.trajectory.arcs:
            return usual
        last, most = body.trajectory.arcs[-1], 8.0 * STEP_BEND * body.radius
        straight = math.sqrt(most / pull) if (pull := length(last.acceleration)) else math.inf
        return max(usual, min(straight, 4.0 * last.duration, _STEADY))

    def _predict(self) -> list[ContactConstraint]:
        """Measures the constraints where the bodies would be at the end. Returns those that are struck by then."""
        duration = self._end - self._start
        self._predicted = {body: add_scaled(body.position, body.velocity, duration) for body in self._members}
        for body in self._members:
            body.contacts.update(self._predicted[body], self._end, arriving=True)
        measure_pairs(self._island.pairs, self._predicted)
        return [c for c in self._island.constraints() if not c.is_active and c.strikes()]

    def _cut_at_first_impact(self) -> list[ContactConstraint]:
        """Ends the step at the next impact. Returns the impacts that wait for its end."""
        island, incoming = self._island, self._predict()
        if late := max(map(overrun, incoming), default=0.0):
            cut = max(self._end - late, self._start + _BRIEFEST_CUT * island.longest_step)
            if cut < self._end:
                self._back_to(cut)
                return self._predict()
        return incoming

    def _solve_velocities(self) -> None:
        """Finds the velocities at the end, and where they take the bodies."""
        members, places, waiting = self._members, self._places, set(self._cut_at_first_impact())
        renewed = ((body, old) for body, (old, _) in self._before.items() if body.contacts.surfaces is not old)
        crossings = {body: crossing for body, old in renewed if (crossing := cross_creases(body.contacts, old))}
        duration = self._end - self._start
        for body in members:
            if body.exposure and not body.mode.is_driven:
                body.feel_pull(self._start, duration)
        resting = [constraint for constraint in self._island.constraints() if constraint not in waiting]
        steered, half = solve_velocities(members, resting, self._end, duration), 0.5 * duration
        for body in members:
            (x, y, z), a, b = body.position, body.earlier_motion, body.motion
            places[body] = x + (a[0] + b[0]) * half, y + (a[1] + b[1]) * half, z + (a[2] + b[2]) * half
        for body, controller in steered.items():
            if controller.ground and controller.ground.other is None:
                places[body] = project_onto(body.contacts, [controller.ground], places[body])
        for body, crossing in crossings.items():
            places[body] = end_crossing(body.contacts, crossing, places[body], duration)

    def _solve_positions(self) -> None:
        """Pushes the bodies clear. One that is pushed far from where it searched for contacts must search again."""
        places, pairs, searched = self._places, self._island.pairs, dict(self._predicted)
        for _ in range(MOST_LOOKS):
            self._trapped, self._deepest = solve_positions(places, self._contacts, pairs)
            measure_pairs(pairs, places)
            strayed = [b for b, place in places.items() if math.dist(place, searched[b]) > LOOK_AGAIN * b.radius]
            if self._trapped or not strayed:
                break
            for body in strayed:
                searched[body] = places[body]
                self._contacts[body].update(places[body], self._end, arriving=True)
        else:
            self._trapped = strayed
        for body, place in places.items():
            self._contacts[body].measure(place)

    def _crush(self) -> None:
        """Stops the bodies that have no room at the step's start.

        Of a squeezed row, that is the one which a mover drives into the others. So all stay clear of each other.
        """
        crushed = [body for body in self._members if body in self._trapped] or [max(self._members, key=_driven_at)]
        closed = [constraint for constraint in self._island.constraints() if constraint.is_closed]
        closed.sort(key=lambda constraint: constraint.mover is None)
        self._back_to(self._end)
        for body in crushed:
            body.crush([constraint.name_for(body) for constraint in closed if body in constraint.bodies], self._start)


def overrun(constraint: ContactConstraint) -> float:
    """Returns for how long a constraint that is closing has been too deep."""
    return -constraint.gap / constraint.closing() if constraint.gap < -CLOSED * constraint.radius else 0.0


def _driven_at(body: Traveller) -> float:
    """Returns the greatest speed at which a surface that the body touches comes towards it."""
    return max((dot(c.normal, c.contact.velocity) for c in body.contacts.surfaces if c.is_closed), default=-math.inf)


def _spread(vectors: list[Vec]) -> float:
    """Returns a bound on the distance between any two of the vectors."""
    if len(vectors) == 1:
        return 0.0
    mean = scale(total(vectors), 1.0 / len(vectors))
    return sum(nlargest(2, [math.dist(vector, mean) for vector in vectors]))
