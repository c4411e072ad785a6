"""Bodies in lasting contact with each other or with something that moves: who belongs, their impacts, and sleep."""

import math
from collections.abc import Sequence

from mathutils.kdtree import KDTree

from ..core.arcs import number_at
from ..core.model import Impact, Material, Outcome, Slide
from ..core.tolerances import GLANCE, MAX_STEP_DISTANCE, NEAR
from ..core.vectors import length, scale, sub
from .constraints import ContactConstraint, lies_beside_a_flush_mover, measure_pairs
from .dynamic_body import Traveller
from .impact_solver import solve_impacts
from .smooth_facets import join_curves

# In radii: pairs this close are listed. They stay in one huddle if they may come within the second in a few steps.
_LISTED, _TOGETHER, _STEPS_AHEAD = 0.7, 0.15, 3.0
#: More stepped bodies than this are a heap. Any meeting with it costs a step of them all, so it takes in those that
#: are within the second number of radii, unless they go further than the third in a longest step.
FEW, _IN_A_HEAP, _HASTY = 8, 0.5, 0.6
# Bodies must be calm for this many longest steps before they sleep. Woken ones need only show that they stay so.
_CALM_STEPS, _FEWEST_STEPS = 30, 3


class Island:
    def __init__(self, members: Sequence[Traveller], time: float) -> None:
        """The members stand at this time, and have looked around."""
        self.members = sorted(members, key=lambda body: body.number)
        self.time, self.is_asleep = time, False
        self.pairs: list[ContactConstraint] = []
        self.least_radius = min(body.radius for body in members)
        self.longest_step = min(body.longest_step for body in members)
        # How far any two have moved in relation to each other since the pairs were listed.
        self._drift, self._steps = 0.0, 0
        self._list_pairs()

    def is_large(self) -> bool:
        return len(self.members) > FEW and sum(body.was_stepped for body in self.members) > FEW

    def takes_in(self, body: Traveller, gap: float, time: float) -> bool:
        """For a heap, and a body that is this far from one of those that it has gathered."""
        if gap > _IN_A_HEAP * min(body.radius, self.least_radius) or body.is_fixed(time):
            return False
        arc = body.trajectory.arcs[number_at(body.trajectory.arcs, time)]
        return length(arc.velocity_at(time - arc.start)) * self.longest_step <= _HASTY * body.radius

    def expect(self, drift: float) -> None:
        """Makes sure that every pair that may touch within so much more relative motion is listed."""
        if self._drift + drift > (_LISTED - 2.0 * NEAR) * self.least_radius:
            self._list_pairs()

    def moved_on(self, time: float, drift: float) -> None:
        self.time, self._steps, self._drift = time, self._steps + 1, self._drift + drift

    def _list_pairs(self) -> None:
        members, self.pairs, self._drift = self.members, [], 0.0
        if len(members) == 1:
            members[0].pairs = {}
            return
        tree, origin, spare = KDTree(len(members)), members[0].position, _LISTED * self.least_radius
        for row, body in enumerate(members):
            tree.insert(sub(body.position, origin), row)
        tree.balance()
        widest = max(body.radius for body in members)
        for row, body in enumerate(members):
            found = tree.find_range(sub(body.position, origin), body.radius + widest + spare)
            rows = sorted(i for _, i, gap in found if i > row and gap <= members[i].radius + body.radius + spare)
            known, body.pairs = body.pairs, {}
            for other in (members[i] for i in rows):
                if body.layers & other.layers:
                    body.pairs[other.number] = known.get(other.number) or ContactConstraint(body, other, Material())
            self.pairs += body.pairs.values()
        measure_pairs(self.pairs, {body: body.position for body in members})

    def constraints(self) -> list[ContactConstraint]:
        """Surfaces come last, so that each round of a solve leaves them satisfied."""
        near = [constraint for constraint in self.pairs if constraint.gap <= NEAR * constraint.radius]
        return near + [constraint for body in self.members for constraint in body.surfaces]

    def resolve_impacts(self) -> None:
        """Answers the impacts at this instant, and stops the bodies that end here."""
        closed = [constraint for constraint in self.constraints() if constraint.is_closed]
        for body in self.members:
            if isinstance(body.mode, Slide):
                _find_feet(body, [constraint for constraint in closed if body in constraint.bodies], self.time)
            elif body.ball and len(self.members) <= FEW:
                join_curves(body, [constraint for constraint in body.surfaces if constraint.is_closed], self.time)
        arriving = {body: length(body.velocity) + length(body.spin) for body in self.members}
        caught = {
            constraint.body: constraint for constraint in closed if constraint.material.stops and _is_caught(constraint)
        }
        hardest: dict[Traveller, tuple[float, ContactConstraint]] = {}
        for constraint, speed in solve_impacts(closed, self.time).items():
            for body in constraint.bodies:
                if body not in hardest or speed > hardest[body][0]:
                    hardest[body] = speed, constraint
        for body, (speed, constraint) in hardest.items():
            body.calm_since = self.time
            normal = constraint.normal if body is constraint.body else scale(constraint.normal, -1.0)
            impact = Impact(self.time, constraint.point(), normal, speed, constraint.name_for(body))
            ending = body.note_impact(impact, arriving[body])
            if ending and body not in caught:
                body.stop(ending, self.time)
        for body, constraint in caught.items():
            body.stick_to(constraint.contact, self.time)

    def split(self) -> tuple[list["Island"], list[Traveller]]:
        """The huddles that go on, and the bodies that go on alone or have ended."""
        time = self.time
        able = {body: [body] for body in self.members if not body.is_fixed(time) and time < body.end}
        bound = {
            body for body in able if any(constraint.mover and constraint.is_active for constraint in body.surfaces)
        }
        bound.update(body for body in able if body.walker and body.walker.is_on_a_step)
        pairs = [(p.body, p.other, p) for p in self.pairs if p.other in able and p.body in able and p.other]
        bound.update(body for a, b, constraint in pairs if constraint.is_active for body in (a, b))
        bound.update([body for body in able if body not in bound and lies_beside_a_flush_mover(body)])
        way, ahead = _HASTY if self.is_large() else MAX_STEP_DISTANCE, _STEPS_AHEAD * self.longest_step
        hasty = {b for b in able if b not in bound and length(b.velocity) * self.longest_step > way * b.radius}
        for a, b, constraint in pairs:
            if able[a] is able[b] or a in hasty or b in hasty:
                continue
            if constraint.gap <= _TOGETHER * constraint.radius + math.dist(a.motion[:3], b.motion[:3]) * ahead:
                small, large = sorted((able[a], able[b]), key=len)
                large += small
                able.update(dict.fromkeys(small, large))
        groups = [
            group for group in {id(group): group for group in able.values()}.values() if bound.intersection(group)
        ]
        if len(groups) == 1 and len(groups[0]) == len(self.members):
            return [self], []
        kept = {body for group in groups for body in group}
        return [Island(group, time) for group in groups], [body for body in self.members if body not in kept]

    def sleep(self) -> float | None:
        """Puts it to sleep if it is calm. Returns when it must wake, at the latest."""
        time = self.time
        calm = _CALM_STEPS * self.longest_step
        if self._steps < _FEWEST_STEPS or any(time - body.calm_since < calm for body in self.members):
            return None
        movers = {constraint.mover for body in self.members for constraint in body.surfaces if constraint.mover}
        until = min([body.end for body in self.members] + [mover.still_until(time) for mover in movers])
        if until <= time:
            return None
        self.is_asleep = True
        for body in self.members:
            body.stop(Outcome.AT_REST, time)
        return until


def _find_feet(body: Traveller, constraints: list[ContactConstraint], time: float) -> None:
    """A Slide body has not struck a surface that it starts against, or that it walks on to."""
    for constraint in constraints:
        if (
            constraint.other is None
            and constraint.strikes()
            and constraint.closing() * (time - body.start) <= body.skin
        ):
            constraint.settle()
    if body.walker:
        body.walker.meet(constraints, time)


def _is_caught(constraint: ContactConstraint) -> bool:
    return constraint.force > 0.0 or constraint.closing() > GLANCE * math.dist(
        constraint.body.motion[:3], constraint.motion[:3]
    )
