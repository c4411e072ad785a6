"""Who is in an engine of solids: bodies and pushers join it, start, stop and leave."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.model import Outcome
from ..heap.pulls import Pulls
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members
from ..solid_contacts.pushers import pusher_columns
from ..solid_contacts.touch_finder import TouchFinder
from ..stepped.traveller import Traveller
from .recorder import SolidRecorder
from .sleep import SolidSleep
from .starts import Starts
from .stopped import StoppedSolids

# The outcomes with which a solid stays in its engine. Any other is over a limit.
_STAYING = {Outcome.CAUGHT, Outcome.STOPPED}


class Roster:
    """Holds all that is kept for each member, and keeps that in step as they come and go."""

    def __init__(self, bodies: Sequence[Traveller]) -> None:
        """Takes all of the crowd's bodies. None is a member yet."""
        self.members = members = Members(bodies, pusher_columns(bodies))
        self.finder = TouchFinder(members)
        self.stopped = StoppedSolids(members, self.finder.colliders)
        self.sleep, self.recorder, self.pulls = SolidSleep(members), SolidRecorder(members), Pulls(members)
        #: The time at which the members stand.
        self.time = -math.inf
        #: The columns that have come or changed since their contacts were last measured.
        self.is_fresh = np.zeros_like(members.is_member)
        # The bodies that start at this time, and may have to be moved out of something.
        self._is_launched = np.zeros_like(members.is_member)
        self._ended: list[Traveller] = []

    def add(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of solids at their launch, and of balls that stand at the roster's time."""
        numbers = self.members.admit(bodies)
        for body in bodies:
            self.finder.add(body)
            self._is_launched[body.number] = body.start == self.time
        self.is_fresh[numbers] = True
        self.pulls.add(bodies)
        self.sleep.stir(numbers, self.time)
        self.recorder.begin(numbers)

    def absorb(self, other: "Roster") -> None:
        """Takes over all the bodies of another roster, which stands at the same time."""
        other.recorder.flush(self.time)
        if len(numbers := np.flatnonzero(other.members.is_member)):
            self.add([self.members.bodies[number] for number in numbers])
            self.members.copy_states(other.members, numbers)
            self.recorder.copy_rests(other.recorder, numbers)
            self.finder.absorb(other.finder)
            self.stopped.absorb(other.stopped)
            self.pulls.remove(np.flatnonzero(self.members.is_fixed))
        self._ended += other.take_ended()

    def add_pusher(self, body: Traveller) -> None:
        """Makes the members keep out of a body that they cannot move."""
        self.is_fresh[self.finder.pushers.add(body)] = True
        self.finder.broad_phase.forget()
        # Those that start just now may start in it.
        self._is_launched[[each.number for each in self.members.bodies if each.start == self.time]] = True

    def remove_pusher(self, body: Traveller) -> None:
        self.is_fresh[self.finder.pushers.remove(body)] = True

    def meets(self, body: Traveller) -> bool:
        """Whether the members keep out of this body already."""
        return bool(self.members.is_member[body.number]) or body in self.finder.pushers

    def find_room(self) -> ContactPoints | None:
        """Moves the bodies that start now out of what they overlap. Returns what overlap is left, if any start."""
        if not self._is_launched.any():
            return None
        members, is_launched = self.members, self._is_launched & self.members.is_member & ~self.members.is_fixed
        starts = Starts(members, self.finder, is_launched, self.time)
        starts.run()
        self._is_launched[:] = False
        self.recorder.begin(np.flatnonzero(is_launched))
        self.recorder.add_rest(np.flatnonzero(is_launched & ~members.motion.any(axis=0)), self.time)
        if starts.stuck:
            number, members.bodies[starts.stuck[0]].trajectory.started_in = starts.stuck
            self.end(number, Outcome.NO_ROOM)
        return starts.left_over

    def stop(self, number: int, outcome: Outcome, contacts: ContactPoints) -> None:
        """Stops a member at these contacts. The others still meet it."""
        if self.members.is_solid[number] and outcome in _STAYING:
            self.stopped.add(number, outcome, contacts, self.time)
            self.pulls.remove(np.array([number]))
            self.recorder.end_flights(np.array([number]))
            self.is_fresh[number] = True
        else:
            self.end(number, outcome)

    def end(self, number: int, outcome: Outcome) -> None:
        """Lets a member go with this outcome. A ball is a pusher from then on."""
        (body,) = self.release([number])
        if outcome is Outcome.CAUGHT:
            body.stick_to_what_stops_it(self.time)
        else:
            body.stop(outcome, self.time)
        if not body.solid:
            self.add_pusher(body)
        self._ended.append(body)

    def end_ranges(self) -> None:
        """Ends the bodies whose time is over."""
        members, time, count = self.members, self.time, len(self.members.bodies)
        if len(over := np.flatnonzero((members.is_present & (members.end <= time))[:count])):
            for body in self.release(over[members.is_member[over]].tolist()):
                if not members.is_fixed[body.number]:
                    self.recorder.finish(body, time)
            members.is_present[over], self.is_fresh[over] = False, True

    def release(self, numbers: Sequence[int]) -> list[Traveller]:
        """Gives these members back their own state and all that has been recorded of them, and forgets them."""
        self.recorder.flush(self.time)
        bodies = []
        for number in numbers:
            self.recorder.end_rest(number)
            bodies.append(self.members.release(number, self.time))
            self.members.is_present[number], self.is_fresh[number] = False, True
        return bodies

    def take_ended(self) -> list[Traveller]:
        """Returns the bodies that have stopped since the last call."""
        ended, self._ended = self._ended, []
        return ended
