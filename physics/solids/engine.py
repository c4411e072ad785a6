"""The solids from step to step: what they touch, their impacts, and their next step."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Flags
from ..core.model import Outcome
from ..core.vector_arrays import box_round
from ..solid_contacts.contacts import Touches
from ..solid_contacts.manifolds import hand_on_forces
from ..stepped.traveller import Traveller
from .approaches import Approaches, approaches_of
from .contact_rows import ContactLaws
from .events import SolidEvents
from .impacts import solve_impacts
from .roster import Roster
from .step import SolidStep, StepStart
from .step_length import step_length

#: The steps of all the members together. The limit bounds a bake's memory and its time.
MOST_SOLID_STEPS = 20_000_000
# A step counts as that of at least so many bodies, since it takes about as long.
_LEAST_WORK = 50
# A count: the most tries at one step. The last is kept, with whatever overlap it has.
_MOST_TRIES = 4
# The share of its length at which a step is tried again, if it left an overlap.
_AFTER_OVERLAP = 0.3


class SolidEngine:
    """Some solids of a crowd and the balls near them, stepped on one clock.

    Each round is `arrive`, then any change to the `roster`, and then `plan`.
    """

    def __init__(self, bodies: Sequence[Traveller]) -> None:
        """Takes all of the crowd's bodies. None is a member yet."""
        self.roster = Roster(bodies)
        self.members, self.finder = members, finder = self.roster.members, self.roster.finder
        self._laws = ContactLaws(members, finder.colliders)
        self._events = SolidEvents(members, finder, self._laws)
        #: The members' paths are known up to this time, by `step` or because all sleep.
        self.until = -math.inf
        self.step: SolidStep | None = None
        #: The sum over all steps of the bodies that were awake.
        self.work = 0
        #: As of the last `plan`: how far any point of each body moves by `until`, and a box that holds them all.
        self.ways, self.box = np.zeros_like(members.size), box_round(np.zeros((3, 0)), np.zeros(0))
        #: Whether the last step left an overlap. Shorter tries are then no help.
        self.is_jammed = False
        self._touches: Touches | None = None
        self._measured_at = -math.inf
        self._start: StepStart | None = None
        self._was_on_crease = np.zeros_like(members.is_awake)

    @property
    def time(self) -> float:
        """The time at which the members stand."""
        return self.roster.time

    def absorb(self, other: "SolidEngine") -> None:
        """Takes over all the bodies of another engine, which stands at the same time."""
        self.roster.absorb(other.roster)
        self.work += other.work

    def arrive(self, time: float) -> None:
        """Moves on to this time. A step that would pass it is taken again up to there."""
        while self.step:
            step, self.step = self.step, None
            if step.end <= time:
                self._commit(step)
                if self.time < time:
                    self.plan(time)
            elif self.time < time:
                self._take_step(time)
        self.roster.time = self.until = time

    def _commit(self, step: SolidStep) -> None:
        members, contacts = self.members, step.touches.contacts
        self.roster.recorder.add_moves(
            self.time, step.duration, step.moves * members.is_awake, step.is_free, step.joint_accelerations()
        )
        members.position[:], members.turn[:], members.coordinate[:] = step.poses
        members.motion[:], members.resistance[:] = step.motion, step.resistance
        self._was_on_crease = step.is_on_crease
        self.roster.sleep.note_step(step.moves, step.end)
        self._touches, members.lags = step.touches, members.is_awake * (0.5 * step.duration)
        self.roster.time = self._measured_at = step.end
        self.work += max(int(members.is_awake.sum()), _LEAST_WORK)
        if self.is_jammed:
            self._events.note_breaches(contacts, step.end - step.duration)
        if self.is_jammed or self.finder.passing:
            pressing = contacts.take(np.flatnonzero(self.finder.are_pressing(contacts)))
            self.roster.is_fresh |= members.is_member & self.finder.passing.update(pressing)

    def plan(self, latest: float = math.inf) -> None:
        """Answers the impacts at this time, and takes a step that ends by `latest`. It sets `step` and `until`."""
        members = self.members
        self.until = min(latest, float(members.end.min(where=members.is_member, initial=math.inf)))
        if self.work > MOST_SOLID_STEPS and members.is_member.any():
            self.roster.end(int(members.is_member.argmax()), Outcome.TOO_MANY_SOLID_STEPS)
        elif members.is_member.any():
            self._plan_for_members()
        self._note_ways()

    def _plan_for_members(self) -> None:
        members, finder, time = self.members, self.finder, self.time
        is_moving = self._bring_up_to_date()
        touches = self._measured()
        approaches = self._answer_impacts(touches, is_moving)
        if self.roster.is_fresh.any():
            touches = self._measured()
            approaches = approaches_of(members, touches.contacts, members.motion)
        of_movers = finder.colliders.next_change(time, finder.broad_phase.box)
        self.until = latest = min(
            self.until, of_movers, finder.pushers.next_change(time), self.roster.pulls.next_look(time)
        )
        is_active = members.is_awake | is_moving
        if members.is_member.any() and (is_active.any() or self._has_moving_colliders()):
            self._start = StepStart(time, touches, approaches, is_active, self._was_on_crease)
            duration, left = step_length(members, touches, approaches, not self.is_jammed), latest - time
            # The last two steps before a change are even, so that the last is no sliver.
            self._take_step(time + (duration if left > 2.0 * duration else left / math.ceil(left / duration)), latest)

    def _bring_up_to_date(self) -> Flags:
        """Takes up what happens from outside at this time. Returns the pushers that move."""
        members, finder, time = self.members, self.finder, self.time
        was_present, is_moving = members.is_present.copy(), finder.pushers.arrive(time)
        self.roster.is_fresh |= members.is_present != was_present
        finder.pushers.place(members.position, members.motion, time)
        self.roster.sleep.stir(self.roster.pulls.woken(time), time)
        if left_over := self.roster.find_room():
            self._events.note_breaches(left_over, time)
        if finder.colliders.jumps_at(time, finder.broad_phase.box):
            self.roster.is_fresh |= members.is_member
        return is_moving

    def _note_ways(self) -> None:
        members, is_member = self.members, self.members.is_member
        self.ways = members.speeds(self.step.moves) if self.step else np.zeros_like(members.size)
        reaches = members.reach + self.ways + members.radius
        self.box = box_round(members.position.compress(is_member, axis=1), reaches[is_member])

    def _has_moving_colliders(self) -> bool:
        colliders, time = self.finder.colliders, self.time
        return any(mover.still_until(time) <= time for mover in colliders.movers_at(time, self.finder.broad_phase.box))

    def _measured(self) -> Touches:
        """Returns what is touched now. Bodies that come, go or change wake those that they touch."""
        members, old, is_fresh = self.members, self._touches, self.roster.is_fresh
        # While all slept, a mover may have set off.
        if old and not is_fresh.any() and (self._measured_at == self.time or not self.finder.colliders.movers):
            return old
        self._measured_at = self.time
        self.finder.broad_phase.forget()
        self._touches = touches = self.finder.find(members.poses, members.motion, self.time, is_fresh, old)
        for each in filter(None, (old, touches)):
            sides = each.contacts.sides
            self.roster.sleep.stir(sides.compress(is_fresh[sides].any(axis=0), axis=1).ravel(), self.time)
        if old:
            renewed = np.flatnonzero(is_fresh[old.contacts.sides].any(axis=0) | self.finder.are_on_movers(old.contacts))
            hand_on_forces(members, old.contacts.take(renewed), touches.contacts, members.poses)
            if not is_fresh[members.is_member].all():
                self._touches = touches = touches._replace(unguarded=touches.unguarded + old.unguarded)
        is_fresh[:] = False
        return touches

    def _answer_impacts(self, touches: Touches, is_moving: Flags) -> Approaches:
        """Wakes bodies, lets them strike each other, and stops those that end. Returns how the contacts close then."""
        members, contacts, time = self.members, touches.contacts, self.time
        approaches = approaches_of(members, contacts, members.motion)
        is_struck = approaches.is_blow & approaches.is_closed
        calm = self.roster.sleep.update(contacts, is_struck, is_moving, time)
        self.roster.recorder.add_rest(calm, time)
        self.roster.pulls.note_sleepers(calm, time)
        endings = {}
        if is_struck.any():
            chosen, arriving = np.flatnonzero(approaches.is_closed), members.motion.copy()
            closed = contacts.take(chosen)
            blows = solve_impacts(members, self._laws, closed, Approaches._make(each[chosen] for each in approaches))
            endings = self._events.note_impacts(closed, blows, arriving, time)
            members.lags[blows.has_answered] = 0.0
            self.roster.recorder.end_flights(blows.has_answered)
            approaches = approaches_of(members, contacts, members.motion)
        caught = self._events.caught(contacts, is_struck | (approaches.is_loaded & approaches.is_closed))
        for number, outcome in sorted((dict.fromkeys(caught, Outcome.CAUGHT) | endings).items()):
            self.roster.stop(number, outcome, contacts)
        return approaches

    def _take_step(self, end: float, latest: float = math.inf) -> None:
        """Takes a step up to `end`, or a shorter one if that could miss a contact or leaves an overlap."""
        assert self._start
        time = self.time
        for tries_left in range(_MOST_TRIES - 1, -1, -1):
            end = min(max(end, math.nextafter(time, math.inf)), latest)
            self.roster.pulls.update(time, end)
            self.roster.stopped.carry(time, end)
            step = SolidStep(self.members, self.finder, self._laws, self._start, end)
            if not (tries_left and (share := step.shortening())):
                if (is_clear := step.finish()) or self.is_jammed or not tries_left:
                    break
                share = _AFTER_OVERLAP
            end = time + share * (end - time)
        if not is_clear:
            step.let_movers_in()
        self.step, self.until, self.is_jammed = step, step.end, not is_clear
