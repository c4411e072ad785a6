"""One step of the solids: the loads, the poses at its end, and what is touched there.

It is a leapfrog step. The free forces act for half of it, the contacts answer, the bodies move at constant motions, and
the free forces act again. A body that would strike something on the way stops there, and has its impact at the end.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats
from ..core.vector_arrays import dot
from ..solid_contacts.contacts import ContactPoints, Touches
from ..solid_contacts.manifolds import hand_on_forces
from ..solid_contacts.members import Members, Poses
from ..solid_contacts.tolerances import TOUCHING
from ..solid_contacts.touch_finder import TouchFinder
from .approaches import Approaches, curving
from .contact_rows import ContactLaws
from .free_motion import kicked, tumbling, turned_with
from .grazes import first_graze
from .loads import solve_loads
from .overlaps import are_too_deep, pushed_apart
from .smooth_rolling import regained
from .step_length import safe_share
from .wedges import MOST_GAIN, shares_kept

# A count: the most times that bodies are pushed apart at the end of a step, and measured again.
_MOST_PUSHES = 5
# A contact is solved for if it would close within so many steps, with its unseen speed added.
_STEPS_AHEAD = 2.0


class StepStart(NamedTuple):
    """The state between two steps, besides the members' own."""

    time: float
    touches: Touches
    approaches: Approaches
    #: The bodies that are awake, and the pushers that move.
    is_active: Flags
    #: The balls that met a gentle crease in the last step. Crossing one can take two.
    was_on_crease: Flags


class SolidStep:
    """One try at a step. It changes nothing about the members, who stay at its start."""

    def __init__(self, members: Members, finder: TouchFinder, laws: ContactLaws, start: StepStart, end: float) -> None:
        self._members, self._finder, self._start, self.end = members, finder, start, end
        self.duration = duration = end - start.time
        contacts, approaches = start.touches.contacts, start.approaches
        is_live = members.is_awake[contacts.sides].any(axis=0)
        #: Whether nothing has acted on each body but the free forces.
        self.is_free = np.ones_like(members.is_awake)
        self.is_free[contacts.sides.compress(approaches.is_loaded, axis=1)] = False
        self._motion = kicked(members, members.motion, members.poses, 0.5 * duration, self.is_free)
        mean = tumbling(members, self._motion, duration)
        ways = (np.maximum(approaches.closing, 0.0) + approaches.unseen) * (_STEPS_AHEAD * duration)
        is_lasting = approaches.is_closed | approaches.is_loaded | (~approaches.is_blow & (contacts.gap < ways))
        self._loaded, self.resistance = contacts.take(np.flatnonzero(is_lasting & is_live)), members.resistance * 0.0
        self.is_free[:], self.is_on_crease = True, np.zeros_like(self.is_free)
        self.is_on_crease[contacts.sides[0, approaches.is_crease]] = True
        if len(self._loaded):
            loads = solve_loads(members, laws, self._loaded, mean, duration)
            shares = shares_kept(members, laws, self._loaded, mean, mean + loads.change)
            change = loads.change + (mean + loads.change) * (shares - 1.0)
            self._loaded.force[:], self.resistance, mean = loads.forces, loads.resistance, mean + change
            is_on_crease = self.is_on_crease | start.was_on_crease
            self._motion += change + regained(members, self._loaded, loads.losses, mean, is_on_crease)
            self.is_free = ~loads.change.any(axis=0)
        #: For each body: its shift and its rotation vector.
        self.moves: Floats = mean * duration
        if len(contacts):
            velocities, accelerations = curving(members, contacts, mean)
            gaps = contacts.gap + dot(velocities + accelerations * (0.5 * duration), contacts.normal) * duration
            self._push_apart(members.poses, contacts, gaps)
        self.poses, self.touches = members.poses, start.touches

    def _push_apart(self, poses: Poses, contacts: ContactPoints, gaps: Floats) -> bool:
        """Adds to the moves what undoes any overlap that is too deep. Returns whether that has moved anything."""
        members = self._members
        if not are_too_deep(contacts, gaps).any():
            return False
        pushes = pushed_apart(members, poses, contacts, gaps, members.is_awake)
        # At a dead centre the least move that parts two things is a long one, which could lead through others.
        longest = -MOST_GAIN * gaps.min()
        pushes *= longest / np.maximum(members.speeds(pushes), longest)
        self.moves += pushes
        self.is_free &= ~pushes.any(axis=0)
        return bool(pushes.any())

    def joint_accelerations(self) -> Floats:
        """Returns the accelerations of the joints that swing freely, once the step is finished. All others have none.

        With them, a joint's steps make one smooth curve, which takes few keys. Near a contact it keeps to its chord.
        """
        members, duration = self._members, self.duration
        changes = (self.motion - members.motion) * (self.is_free & members.is_jointed & members.is_awake)
        if changes.any():
            bends = members.speeds(changes) * (duration / 8.0)
            for contacts in (self._start.touches.contacts, self.touches.contacts):
                is_close = contacts.gap < bends[contacts.sides].sum(axis=0) + TOUCHING * contacts.scale
                changes[:, contacts.sides.compress(is_close, axis=1)] = 0.0
        accelerations: Floats = changes / duration
        return accelerations

    def shortening(self) -> float | None:
        """Returns the share of the step to try instead, if a body outruns it or two solids cut each other's corner."""
        members, touches = self._members, self._start.touches
        share = safe_share(members, touches, self.moves, self.duration)
        return share or first_graze(members, touches.unguarded, self.moves, self.duration)

    def finish(self) -> bool:
        """Finds `poses`, `motion` and `touches` at the end. Returns whether all overlaps could be undone."""
        self._measure_end()
        for _ in range(_MOST_PUSHES):
            if not self._push_apart(self.poses, self.touches.contacts, self.touches.contacts.gap):
                break
            self._measure_end()
        members, contacts = self._members, self.touches.contacts
        hand_on_forces(members, self._loaded, contacts, self.poses)
        return not are_too_deep(contacts, contacts.gap)[members.is_awake[contacts.sides].any(axis=0)].any()

    def let_movers_in(self) -> None:
        """After a `finish` that has failed: keeps the bodies out of all else, and lets what presses them overlap."""
        for _ in range(_MOST_PUSHES):
            contacts = self.touches.contacts
            is_pressing = self._finder.are_pressing(contacts)
            firm = contacts.take(np.flatnonzero(~is_pressing))
            if not (is_pressing.any() and self._push_apart(self.poses, firm, firm.gap)):
                break
            self._measure_end()

    def _measure_end(self) -> None:
        members, finder, start = self._members, self._finder, self._start
        # A trajectory holds spins as float32, and must give the very same turn.
        self.moves[3:] = (self.moves[3:] / self.duration).astype(np.float32).astype(np.float64) * self.duration
        coordinate = members.coordinate + dot(members.freedom, self.moves)
        self.poses = poses = members.poses.moved(self.moves)._replace(coordinate=coordinate)
        motion = turned_with(members, self._motion, poses)
        self.motion = kicked(members, motion, poses, 0.5 * self.duration, self.is_free)
        finder.pushers.place(poses.position, self.motion, self.end)
        self.touches = finder.find(poses, self.motion, self.end, start.is_active, start.touches)
