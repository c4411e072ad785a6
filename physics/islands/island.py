"""An island: bodies in lasting contact with each other or with something that moves. Who belongs, impacts and sleep."""

import math
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter

from mathutils.kdtree import KDTree

from ..core.model import Impact, Material, Outcome
from ..core.segments import distance_between
from ..core.tolerances import CALM_STEPS, GLANCE, MAX_STEP_DISTANCE, NEAR
from ..core.vectors import length, scale, sub
from ..response.nudges import Motion
from ..response.pull import waking_time
from ..stepped.constraints import ContactConstraint, measure_pairs
from ..stepped.dynamic_body import DynamicBody
from ..stepped.stepped_mode import Surroundings
from ..stepped.traveller import Traveller
from .impact_solver import apply_nudge, solve_impacts

# In radii: pairs with a gap up to this are listed. A wider list lasts more steps, but each step measures it all.
_LISTED = 0.7
# In radii: two bodies stay in one island if they may come this near within a few steps.
_TOGETHER = 0.15
# Those few steps. With fewer, bodies would part and be gathered again all the time.
_STEPS_AHEAD = 3.0
# An island of more bodies than this is stepped as a heap. Driven ones do not count: each is steered by itself anyway.
_FEW = 8
# So is one in which a body leans on another this many times lighter, which sequential impulses would not settle.
_MASS_RATIO = 8.0
# An island that has been woken need only show for this many steps that it stays calm.
_FEWEST_STEPS = 3
_NUMBER = attrgetter("number")


class Island:
    """Bodies that are stepped together, with the constraints between them."""

    def __init__(self, members: Sequence[Traveller], time: float) -> None:
        """Takes members that stand at this time, and whose contacts are up to date."""
        self.members = sorted(members, key=_NUMBER)
        self.time, self.is_asleep = time, False
        self.pairs: list[ContactConstraint] = []
        self.least_radius = min([body.radius for body in members])
        self.longest_step = min([body.longest_step for body in members])
        # How far any two have moved in relation to each other since the pairs were listed.
        self._drift, self._steps = 0.0, 0
        self._list_pairs()

    def is_large(self) -> bool:
        return len(self.members) > _FEW and sum(not body.mode.is_driven for body in self.members) > _FEW

    def is_a_heap(self, others: Collection[Traveller]) -> bool:
        """Whether its steps are beyond sequential impulses, or are about to be with these others round about."""
        leaning = [[body.mass for body in pair.bodies] for pair in self.pairs if pair.is_active]
        if self.is_large() or any(max(masses) > _MASS_RATIO * min(masses) for masses in leaning):
            return True
        return bool(leaning) and len(others) > _FEW and sum(map(self._is_about_to_join, others)) > _FEW

    def _is_about_to_join(self, other: Traveller) -> bool:
        if other.mode.is_driven or other.is_fixed(self.time):
            return False
        place, reach = other.position_at(self.time), (1.0 + _LISTED) * other.radius
        return any(
            distance_between(place, other.segment, body.position, body.segment) <= reach + body.radius
            for body in self.members
        )

    def expect(self, drift: float) -> None:
        """Makes sure that every pair that may touch within so much more relative motion is listed."""
        if self._drift + drift > (_LISTED - 2.0 * NEAR) * self.least_radius:
            self._list_pairs()

    def moved_on(self, time: float, drift: float) -> None:
        """Notes a step that has ended at this time, and in which any two have moved by at most `drift`."""
        self.time, self._steps, self._drift = time, self._steps + 1, self._drift + drift

    def _list_pairs(self) -> None:
        """Finds the pairs that are near each other. Those that were listed before keep their constraints."""
        members, self.pairs, self._drift = self.members, [], 0.0
        for body, near in zip(members, _near_later_ones(members, _LISTED * self.least_radius), strict=True):
            known = body.contacts.pairs
            body.contacts.pairs = {
                other.number: known.get(other.number) or ContactConstraint(body, other, Material())
                for other in near
                if body.layers & other.layers
            }
            self.pairs += body.contacts.pairs.values()
        measure_pairs(self.pairs, {body: body.position for body in members})

    def constraints(self) -> list[ContactConstraint]:
        """Returns all that are near. Surfaces come last, so that each round of a solve leaves them satisfied."""
        near = [pair for pair in self.pairs if pair.gap <= NEAR * pair.radius]
        return near + [constraint for body in self.members for constraint in body.contacts.surfaces]

    def resolve_impacts(self) -> None:
        """Answers the impacts at this instant, records them, and stops the bodies that end here."""
        time, members = self.time, self.members
        closed = [constraint for constraint in self.constraints() if constraint.is_closed]
        for body in filter(_has_surfaces_or_steers, members):
            impacts = body.trajectory.impacts
            body.controller.before_impacts(Surroundings(closed, impacts[-1] if impacts else None), time)
        arriving = [Motion(body.velocity, body.spin) for body in members]
        caught = {c.body: c.contact for c in closed if c.material.stops and _is_caught(c)}
        hardest: dict[DynamicBody, tuple[float, ContactConstraint]] = {}
        struck = solve_impacts(members, closed, time)
        for constraint, speed in struck.items():
            for side in constraint.bodies:
                if side not in hardest or speed > hardest[side][0]:
                    hardest[side] = speed, constraint
        for body, motion in zip(members, arriving, strict=True) if hardest or caught else ():
            if body in hardest and body.trajectory.impacts:
                body.controller.after_impacts(struck, body.trajectory.impacts[-1])
            count = len(body.trajectory.impacts)
            ending = _note_impact(body, *hardest[body], motion, time) if body in hardest else None
            if body in caught:
                body.stick_to(caught[body], time)
            elif ending:
                body.stop(ending, time)
            elif len(body.trajectory.impacts) > count and (nudge := body.nudge_at(count)):
                apply_nudge(body, nudge, motion, hardest[body][1], closed)

    def split(self) -> tuple[list["Island"], list[Traveller]]:
        """Returns the islands that go on, and the bodies that go on alone or have ended."""
        time = self.time
        if not any([pair.is_active for pair in self.pairs] + [_has_surfaces_or_steers(body) for body in self.members]):
            return [], self.members
        able: dict[DynamicBody, Traveller] = {b: b for b in self.members if not b.is_fixed(time) and time < b.end}
        pairs = [pair for pair in self.pairs if pair.body in able and pair.other in able]
        bound = {side for pair in pairs if pair.is_active for side in pair.bodies}
        bound.update([body for body in able.values() if body not in bound and _needs_steps(body, time)])
        groups = [group for group in self._groups(able, pairs, bound) if not bound.isdisjoint(group)]
        if len(groups) == 1 and len(groups[0]) == len(self.members):
            return [self], []
        kept = {body for group in groups for body in group}
        return [Island(group, time) for group in groups], [body for body in self.members if body not in kept]

    def _groups(
        self, able: dict[DynamicBody, Traveller], pairs: list[ContactConstraint], bound: set[DynamicBody]
    ) -> list[list[Traveller]]:
        """Joins the bodies that may soon touch. A fast one that need not be stepped stays by itself."""
        way, ahead = MAX_STEP_DISTANCE, _STEPS_AHEAD * self.longest_step
        hasty = {b for b in able if b not in bound and length(b.velocity) * self.longest_step > way * b.radius}
        group_of = {side: [body] for side, body in able.items()}
        for pair in pairs:
            a, b = pair.bodies
            if group_of[a] is group_of[b] or a in hasty or b in hasty:
                continue
            if pair.gap <= _TOGETHER * pair.radius + math.dist(a.motion[:3], b.motion[:3]) * ahead:
                small, large = sorted((group_of[a], group_of[b]), key=len)
                large += small
                group_of.update(dict.fromkeys(small, large))
        return list({id(group): group for group in group_of.values()}.values())

    def sleep(self) -> float | None:
        """Puts the island to sleep if it is calm, and then returns when it must wake at the latest."""
        time, calm = self.time, CALM_STEPS * self.longest_step
        if self._steps < _FEWEST_STEPS or any(time - body.sleep.calm_since < calm for body in self.members):
            return None
        if not all(body.mode.may_stop for body in self.members):
            return None
        movers = {c.mover for body in self.members for c in body.contacts.surfaces if c.mover}
        until = min([body.end for body in self.members] + [mover.still_until(time) for mover in movers])
        for body in self.members:
            if body.exposure:
                until = waking_time(body.exposure, body.position, time, until)
        if until <= time:
            return None
        self.is_asleep = True
        for body in self.members:
            body.stop(Outcome.AT_REST, time)
        return until


def _near_later_ones(members: Sequence[Traveller], spare: float) -> Iterator[list[Traveller]]:
    """Yields for each member those after it that are within this gap of it, and round a capsule some more."""
    if len(members) <= _FEW:
        for row, body in enumerate(members, 1):
            place, reach = body.position, body.extent + spare
            yield [other for other in members[row:] if math.dist(place, other.position) <= other.extent + reach]
        return
    tree, origin, widest = KDTree(len(members)), members[0].position, max(body.extent for body in members)
    for row, body in enumerate(members):
        tree.insert(sub(body.position, origin), row)
    tree.balance()
    for row, body in enumerate(members):
        found = tree.find_range(sub(body.position, origin), body.extent + widest + spare)
        rows = sorted(i for _, i, gap in found if i > row and gap <= members[i].extent + body.extent + spare)
        yield [members[i] for i in rows]


def _has_surfaces_or_steers(body: Traveller) -> bool:
    return bool(body.contacts.surfaces) or body.mode.is_driven


def _needs_steps(body: Traveller, time: float) -> bool:
    """Whether a body that leans on no other cannot go back to the event engine."""
    if body.controller.must_be_stepped:
        return True
    if any(constraint.mover and constraint.is_active for constraint in body.contacts.surfaces):
        return body.glide_at(time) is None
    return body.contacts.lies_beside_a_flush_mover()


def _note_impact(body: Traveller, speed: float, on: ContactConstraint, arriving: Motion, time: float) -> Outcome | None:
    body.sleep.disturb(time)
    normal = on.normal if body is on.body else scale(on.normal, -1.0)
    impact = Impact(time, on.point(time), normal, speed, on.name_for(body))
    return body.note_impact(impact, sum(map(length, arriving)), length(body.velocity))


def _is_caught(constraint: ContactConstraint) -> bool:
    """Whether a body lies on a Stop surface or runs into it, and does not merely pass along it."""
    if constraint.body.has_stopped or not constraint.body.mode.may_stop:
        return False
    speed = math.dist(constraint.body.motion[:3], constraint.motion[:3])
    return constraint.force > 0.0 or constraint.closing() > GLANCE * speed
