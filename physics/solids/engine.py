"""The solids from step to step: who joins, the impacts, the next step, and who ends."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Flags
from ..core.model import Outcome
from ..core.vector_arrays import box_round
from ..heap.pulls import Pulls
from ..solid_contacts.contacts import ContactPoints, Touches
from ..solid_contacts.manifolds import hand_on_forces
from ..solid_contacts.members import Members
from ..solid_contacts.pushers import pusher_columns
from ..solid_contacts.touch_finder import TouchFinder
from ..stepped.traveller import Traveller
from .approaches import Approaches, approaches_of
from .contact_rows import ContactLaws
from .events import SolidEvents
from .impacts import solve_impacts
from .recorder import SolidRecorder
from .sleep import SolidSleep
from .starts import Starts
from .step import SolidStep, StepStart
from .step_length import step_length
from .stopped import StoppedSolids

#: The steps of all the members together. The limit bounds a bake's memory and its time.
MOST_SOLID_STEPS = 20_000_000
# A step counts as that of at least so many bodies, since it takes about as long.
_LEAST_WORK = 50
# A count: the most tries at one step. The last is kept, with whatever overlap it has.
_MOST_TRIES = 4
# The share of its length at which a step is tried again, if it left an overlap.
_AFTER_OVERLAP = 0.3
# The outcomes with which a solid stays in its engine. Any other is over a limit.
_STAYING = {Outcome.CAUGHT, Outcome.STOPPED}


class SolidEngine:
    """Some solids of a crowd and the balls near them, stepped on one clock.

    Each round is `arrive`, then any `add` or `absorb`, and then `plan`.
    """

    def __init__(self, bodies: Sequence[Traveller]) -> None:
        """Takes all of the crowd's bodies. None is a member yet."""
        self.members = members = Members(bodies, pusher_columns(bodies))
        self.finder = TouchFinder(members)
        self._laws = ContactLaws(members, self.finder.colliders)
        self._events = SolidEvents(members, self.finder, self._laws)
        self._stopped = StoppedSolids(members, self.finder.colliders)
        self._sleep, self.recorder, self._pulls = SolidSleep(members), SolidRecorder(members), Pulls(members)
        #: The members stand at `time`. Their paths are known up to `until`, by `step` or because all sleep.
        self.time = self.until = -math.inf
        self.step: SolidStep | None = None
        #: The sum over all steps of the bodies that were awake.
        self.work = 0
        #: As of the last `plan`: how far any point of each body moves by `until`, and a box that holds them all.
        self.ways, self.box = np.zeros_like(members.size), box_round(np.zeros((3, 0)), np.zeros(0))
        self._ended: list[Traveller] = []
        self._touches: Touches | None = None
        self._measured_at = -math.inf
        self._start: StepStart | None = None
        self._lags, self._was_on_crease = np.zeros_like(members.size), np.zeros_like(members.is_awake)
        # The columns that have come or changed since the last measurement, and the bodies among them that just start.
        self._is_fresh, self._is_launched = np.zeros((2, len(members.size)), bool)
        #: Whether the last step left an overlap. Shorter tries are then no help.
        self.is_jammed = False

    def add(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of solids at their launch, and of balls that stand at the engine's time."""
        numbers = self.members.admit(bodies)
        for body in bodies:
            self.finder.add(body)
            self._is_launched[body.number] = body.start == self.time
        self._is_fresh[numbers], self._lags[numbers] = True, 0.0
        self._pulls.add(bodies)
        self._sleep.stir(numbers, self.time)
        self.recorder.begin(numbers)

    def absorb(self, other: "SolidEngine") -> None:
        """Takes over all the bodies of another engine, which stands at the same time."""
        other.recorder.flush(self.time)
        if len(numbers := np.flatnonzero(other.members.is_member)):
            self.add([self.members.bodies[number] for number in numbers])
            self.members.copy_states(other.members, numbers)
            self.recorder.copy_rests(other.recorder, numbers)
            self.finder.absorb(other.finder)
            self._stopped.absorb(other._stopped)
            self._pulls.remove(np.flatnonzero(self.members.is_fixed))
        self.work, self._ended = self.work + other.work, self._ended + other.take_ended()

    def add_pusher(self, body: Traveller) -> None:
        """Makes the members keep out of a body that they cannot move."""
        self._is_fresh[self.finder.pushers.add(body)] = True
        self.finder.broad_phase.forget()
        # Those that start just now may start in it.
        self._is_launched[[each.number for each in self.members.bodies if each.start == self.time]] = True

    def remove_pusher(self, body: Traveller) -> None:
        self._is_fresh[self.finder.pushers.remove(body)] = True

    def meets(self, body: Traveller) -> bool:
        """Whether the members keep out of this body already."""
        return bool(self.members.is_member[body.number]) or body in self.finder.pushers

    def release(self, numbers: Sequence[int]) -> list[Traveller]:
        """Gives these members back their own state and all that has been recorded of them, and forgets them."""
        self.recorder.flush(self.time)
        bodies = []
        for number in numbers:
            self.recorder.end_rest(number)
            bodies.append(self.members.release(number, self.time))
            self.members.is_present[number], self._is_fresh[number] = False, True
        return bodies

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
        self.time = self.until = time

    def _commit(self, step: SolidStep) -> None:
        members, contacts = self.members, step.touches.contacts
        self.recorder.add_moves(
            self.time, step.duration, step.moves * members.is_awake, step.is_free, step.joint_accelerations()
        )
        members.position[:], members.turn[:], members.coordinate[:] = step.poses
        members.motion[:], members.resistance[:] = step.motion, step.resistance
        self._was_on_crease = step.is_on_crease
        self._sleep.note_step(step.moves, step.end)
        self._touches, self._lags = step.touches, members.is_awake * (0.5 * step.duration)
        self.time = self._measured_at = step.end
        self.work += max(int(members.is_awake.sum()), _LEAST_WORK)
        if self.is_jammed:
            self._events.note_breaches(contacts, step.end - step.duration)
        if self.is_jammed or self.finder.passing:
            pressing = contacts.take(np.flatnonzero(self.finder.are_pressing(contacts)))
            self._is_fresh |= members.is_member & self.finder.passing.update(pressing)

    def end_ranges(self) -> None:
        """Ends the bodies whose time is over."""
        members, time, count = self.members, self.time, len(self.members.bodies)
        if len(over := np.flatnonzero((members.is_present & (members.end <= time))[:count])):
            for body in self.release(over[members.is_member[over]].tolist()):
                if not members.is_fixed[body.number]:
                    self.recorder.finish(body, time)
            members.is_present[over], self._is_fresh[over] = False, True

    def take_ended(self) -> list[Traveller]:
        """Returns the bodies that have stopped since the last call."""
        ended, self._ended = self._ended, []
        return ended

    def plan(self, latest: float = math.inf) -> None:
        """Answers the impacts at this time, and takes a step that ends by `latest`. It sets `step` and `until`."""
        members = self.members
        self.until = min(latest, float(members.end.min(where=members.is_member, initial=math.inf)))
        if self.work > MOST_SOLID_STEPS and members.is_member.any():
            self._end(int(members.is_member.argmax()), Outcome.TOO_MANY_SOLID_STEPS)
        elif members.is_member.any():
            self._plan_for_members()
        self._note_ways()

    def _plan_for_members(self) -> None:
        members, finder, time = self.members, self.finder, self.time
        is_moving = self._bring_up_to_date()
        touches = self._measured()
        approaches = self._answer_impacts(touches, is_moving)
        if self._is_fresh.any():
            touches = self._measured()
            approaches = approaches_of(members, touches.contacts, members.motion)
        of_movers = finder.colliders.next_change(time, finder.broad_phase.box)
        self.until = latest = min(self.until, of_movers, finder.pushers.next_change(time), self._pulls.next_look(time))
        is_active = members.is_awake | is_moving
        if members.is_member.any() and (is_active.any() or self._has_moving_colliders()):
            self._start = StepStart(time, touches, approaches, self._lags, is_active, self._was_on_crease)
            duration, left = step_length(members, touches, approaches, not self.is_jammed), latest - time
            # The last two steps before a change are even, so that the last is no sliver.
            self._take_step(time + (duration if left > 2.0 * duration else left / math.ceil(left / duration)), latest)

    def _bring_up_to_date(self) -> Flags:
        """Takes up what happens from outside at this time. Returns the pushers that move."""
        members, finder, time = self.members, self.finder, self.time
        was_present, is_moving = members.is_present.copy(), finder.pushers.arrive(time)
        self._is_fresh |= members.is_present != was_present
        finder.pushers.place(members.position, members.motion, time)
        self._sleep.stir(self._pulls.woken(time), time)
        if self._is_launched.any():
            self._find_room()
        if finder.colliders.jumps_at(time, finder.broad_phase.box):
            self._is_fresh |= members.is_member
        return is_moving

    def _note_ways(self) -> None:
        members, is_member = self.members, self.members.is_member
        self.ways = members.speeds(self.step.moves) if self.step else np.zeros_like(members.size)
        reaches = members.reach + self.ways + members.radius
        self.box = box_round(members.position.compress(is_member, axis=1), reaches[is_member])

    def _has_moving_colliders(self) -> bool:
        colliders, time = self.finder.colliders, self.time
        return any(mover.still_until(time) <= time for mover in colliders.movers_at(time, self.finder.broad_phase.box))

    def _find_room(self) -> None:
        members, is_launched = self.members, self._is_launched & self.members.is_member & ~self.members.is_fixed
        starts = Starts(members, self.finder, is_launched, self.time)
        starts.run()
        self._is_launched[:] = False
        self._events.note_breaches(starts.left_over, self.time)
        self.recorder.begin(np.flatnonzero(is_launched))
        self.recorder.add_rest(np.flatnonzero(is_launched & ~members.motion.any(axis=0)), self.time)
        if starts.stuck:
            number, members.bodies[starts.stuck[0]].trajectory.started_in = starts.stuck
            self._end(number, Outcome.NO_ROOM)

    def _measured(self) -> Touches:
        """Returns what is touched now. Bodies that come, go or change wake those that they touch."""
        members, old, is_fresh = self.members, self._touches, self._is_fresh
        # While all slept, a mover may have set off.
        if old and not is_fresh.any() and (self._measured_at == self.time or not self.finder.colliders.movers):
            return old
        self._measured_at = self.time
        self.finder.broad_phase.forget()
        self._touches = touches = self.finder.find(members.poses, members.motion, self.time, is_fresh, old)
        for each in filter(None, (old, touches)):
            sides = each.contacts.sides
            self._sleep.stir(sides.compress(is_fresh[sides].any(axis=0), axis=1).ravel(), self.time)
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
        calm = self._sleep.update(contacts, is_struck, is_moving, time)
        self.recorder.add_rest(calm, time)
        self._pulls.note_sleepers(calm, time)
        endings = {}
        if is_struck.any():
            chosen, arriving = np.flatnonzero(approaches.is_closed), members.motion.copy()
            closed = contacts.take(chosen)
            blows = solve_impacts(members, self._laws, closed, Approaches._make(each[chosen] for each in approaches))
            endings = self._events.note_impacts(closed, blows, arriving, time)
            self._lags[blows.has_answered] = 0.0
            self.recorder.end_flights(blows.has_answered)
            approaches = approaches_of(members, contacts, members.motion)
        caught = self._events.caught(contacts, is_struck | (approaches.is_loaded & approaches.is_closed))
        for number, outcome in sorted((dict.fromkeys(caught, Outcome.CAUGHT) | endings).items()):
            self._stop(number, outcome, contacts)
        return approaches

    def _stop(self, number: int, outcome: Outcome, contacts: ContactPoints) -> None:
        """Stops a member at these contacts. The others still meet it."""
        if self.members.is_solid[number] and outcome in _STAYING:
            self._stopped.add(number, outcome, contacts, self.time)
            self._pulls.remove(np.array([number]))
            self.recorder.end_flights(np.array([number]))
            self._is_fresh[number] = True
        else:
            self._end(number, outcome)

    def _end(self, number: int, outcome: Outcome) -> None:
        """Lets a member go with this outcome. A ball is a pusher from then on."""
        (body,) = self.release([number])
        if outcome is Outcome.CAUGHT:
            body.stick_to_what_stops_it(self.time)
        else:
            body.stop(outcome, self.time)
        if not body.solid:
            self.add_pusher(body)
        self._ended.append(body)

    def _take_step(self, end: float, latest: float = math.inf) -> None:
        """Takes a step up to `end`, or a shorter one if that cuts a corner or leaves an overlap."""
        assert self._start
        time = self.time
        for tries_left in range(_MOST_TRIES - 1, -1, -1):
            end = min(max(end, math.nextafter(time, math.inf)), latest)
            self._pulls.update(time, end)
            self._stopped.carry(time, end)
            step = SolidStep(self.members, self.finder, self._laws, self._start, end)
            if not (tries_left and (share := step.graze())):
                if (is_clear := step.finish()) or self.is_jammed or not tries_left:
                    break
                share = _AFTER_OVERLAP
            end = time + share * (end - time)
        if not is_clear:
            step.let_movers_in()
        self.step, self.until, self.is_jammed = step, step.end, not is_clear
