"""The event queue over bodies that may meet each other or things that move.

Each body runs ahead in the event engine, up to a horizon of its own, and its path is checked against the others'. At
the earliest meeting, all that touch there are halted and answer together. Those that part go on alone again, and
those that stay in contact are stepped as an island. A large island goes into the heap, which takes in all that come
near it. Solids have engines of their own, which do the same.
"""

import math
import weakref
from collections.abc import Generator, Sequence
from functools import partial

from ..core.arcs import Arc
from ..core.model import Outcome
from ..core.packed_arcs import unpacked
from ..core.vectors import length
from ..heap.easing import ease_starts
from ..heap.heap import Heap
from ..islands.island import Island
from ..islands.island_step import step
from ..kinematic.collider import KinematicCollider
from ..response.hops import hop_height
from ..solids.engine import SolidEngine
from ..stepped.constraints import ContactConstraint
from ..stepped.spawn_overlap import Neighbour, resolve_spawn_overlap
from ..stepped.squeeze import has_room
from ..stepped.traveller import Traveller
from .heap_border import members_near
from .heap_rounds import HeapRounds
from .prediction import (
    first_intrusion,
    first_look_ahead,
    first_meeting,
    first_mover_met,
    next_look_ahead,
    run_ahead,
)
from .solid_rounds import SolidRounds
from .timetable import Timetable

# In seconds: two meetings this close together are a rattle that keys could not show.
_RATTLE = 2e-4
# In radii: in a rattle, a hop up to this high becomes resting contact.
_RATTLE_HOP = 0.05
# A count: a body has so many exact impacts in large islands, which is enough for a break. Each costs many steps.
_MOST_LARGE_IMPACTS = 8
# Events between two chances to show progress or to cancel.
_EVENTS_BETWEEN_YIELDS = 8
# In seconds: how often a body that started inside a mover looks whether it is clear.
_OVERLAP_CHECK = 0.02

_OVER_A_LIMIT = {
    Outcome.NO_ROOM,
    Outcome.TOO_FAST,
    Outcome.TOO_MANY_IMPACTS,
    Outcome.TOO_MANY_STEPS,
    Outcome.TOO_MANY_HEAP_STEPS,
    Outcome.TOO_MANY_SOLID_STEPS,
}


class Crowd:
    """A multi-body simulation: runs many `Traveller`s on one clock."""

    def __init__(self, travellers: Sequence[Traveller], keeps_packed: bool = False) -> None:
        """Takes bodies whose numbers are their places in the list. Ties are broken in that order.

        If it `keeps_packed`, the caller must unpack each trajectory, and can do so one at a time to save memory.
        """
        self._timetable = timetable = Timetable(travellers)
        self._schedules, self._keeps_packed = timetable.schedules, keeps_packed
        # Weakly, since a cycle would keep every body until the garbage collector has searched them all.
        itself = weakref.proxy(self)
        handing_back = partial(Crowd._set_off, itself), partial(Crowd._go_on, itself)
        self._rounds = HeapRounds(timetable, *handing_back, partial(Crowd._after_heap_step, itself))
        has_solids = any(body.solid for body in travellers)
        self._solids = SolidRounds(timetable, self._rounds, *handing_back) if has_solids else None
        self._last_met: dict[tuple[Traveller, Traveller | KinematicCollider], float] = {}
        for body in travellers:
            timetable.at(body.start, partial(self._admit, body), body)

    @property
    def over_a_limit(self) -> Traveller | None:
        """The body that passed a limit, which has ended the run."""
        return self._timetable.over_a_limit

    @property
    def heap(self) -> Heap | None:
        return self._rounds.heap

    @property
    def solid_engines(self) -> list[SolidEngine]:
        return self._solids.engines if self._solids else []

    def run(self) -> Generator[float, None, None]:
        """Fills the trajectories, yielding the time reached now and then."""
        timetable, rounds, solids = self._timetable, self._rounds, self._solids
        self._timetable.over_a_limit = yield from ease_starts([body for body in timetable.bodies if not body.solid])
        for number, action in enumerate(timetable.events(), 1):
            action()
            if solids and (recorded := solids.recorded_until()) < math.inf:
                yield recorded
            elif number % _EVENTS_BETWEEN_YIELDS == 0 or (rounds.heap and rounds.heap.time == timetable.time):
                yield timetable.time
        self.flush()
        for body in timetable.bodies:
            if body.has_stopped and not body.is_fixed(body.end):
                body.trajectory.outcome = body.has_stopped
            if not self._keeps_packed:
                vars(body.trajectory).update(vars(unpacked(body.trajectory, body.has_strides)))
            # These refer back to the body, and would make such cycles too.
            del body.contacts, body.controller

    def flush(self) -> None:
        """Hands all that the heap or the solids have recorded so far to the trajectories, as packed arcs."""
        for engine in self.solid_engines:
            engine.roster.recorder.flush(engine.time if engine.step else engine.until)
        if self.heap:
            self.heap.recorder.flush(self.heap.until)

    def _after_heap_step(self) -> None:
        if self._solids:
            self._solids.watch_heap()

    def _admit(self, body: Traveller) -> None:
        """Brings a body in at its start."""
        body.position = body.simulation.position
        if body.solid and self._solids:
            self._solids.launch(body)
            return
        if resolve_spawn_overlap(body, partial(self._neighbours, body), self._timetable.time):
            body.take_up_ground()
        else:
            body.stop(Outcome.NO_ROOM, self._timetable.time)
        self._set_off(body)

    def _neighbours(self, body: Traveller, reach: float) -> list[Neighbour]:
        """Returns where all the others are that may be within reach of its `position`, or of its segment from there."""
        time, reach = self._timetable.time, reach + length(body.segment)
        found = [
            Neighbour(other.name, other.position_at(time), other.radius, other.segment)
            for other in self._timetable.near(body, reach)
        ]
        return found + members_near(self.heap, body, reach, time) if self.heap else found

    def _set_off(self, body: Traveller) -> None:
        """Starts a body on a path of its own."""
        schedule, time = self._schedules[body], self._timetable.time
        if body.solid:
            self._timetable.over_a_limit = body if body.trajectory.outcome in _OVER_A_LIMIT else self.over_a_limit
            return
        schedule.look_ahead, schedule.set_off = first_look_ahead(body, time - schedule.set_off), time
        self._extend_horizon(body)

    def _extend_horizon(self, body: Traveller) -> None:
        """Runs a body that is alone further ahead, and queues the meetings on that part of its path."""
        time, trajectory, schedule = self._timetable.time, body.trajectory, self._schedules[body]
        if body.glide_run and time >= body.glide_run.end:
            self._end_glide(body)
            return
        if trajectory.outcome in _OVER_A_LIMIT and trajectory.outcome_time <= time:
            self._timetable.over_a_limit = body
        if time >= body.end or self.over_a_limit:
            self._timetable.broad_phase.remove([body])
            return
        if trajectory.outcome is Outcome.CRUSHED and trajectory.outcome_time == time:
            self._timetable.at(time, partial(self._look_for_room, body), body)
        if body.contacts.ignored:
            schedule.look_ahead = min(schedule.look_ahead, _OVERLAP_CHECK)
        until = min(max(time + schedule.look_ahead, math.nextafter(time, math.inf)), body.end)
        arcs, schedule.horizon = run_ahead(schedule, time, until)
        if body.contacts.ignored:
            body.contacts.restore_ignored(body.position_at(time), time)
        if body.contacts.movers:
            self._watch_movers(body, arcs)
        near = self._watch_bodies([body], [arcs]) if self._timetable.can_meet and body.layers and arcs else 0
        if schedule.horizon < body.end:
            schedule.look_ahead = next_look_ahead(schedule, arcs, near)
        self._timetable.at(schedule.horizon, partial(self._extend_horizon, body), body)

    def _look_for_room(self, body: Traveller) -> None:
        """Lets a crushed body go on if it can, or if what has stopped beside it can be pushed away."""
        time, since, reach = self._timetable.time, body.trajectory.outcome_time, 2.0 * body.radius
        touching = self._timetable.touching(body) if time == since else []
        if in_the_way := [other for other in touching if other.may_be_pushed(time)]:
            self._resume([body, *in_the_way])
        elif time > since and has_room(body, since, time, self._neighbours(body, reach)):
            self._resume([body])
        elif (later := time + body.longest_step) < body.end:
            self._timetable.at(later, partial(self._look_for_room, body), body)

    def _resume(self, bodies: list[Traveller]) -> None:
        """Lets fixed bodies move again."""
        for body in bodies:
            for schedule in self._schedules.values():
                if body.number in schedule.fixed_neighbours:
                    self._timetable.forget_fixed(schedule.body, [body.number])
            if (heap := self.heap) and heap.balls.is_present[body.number]:
                self._rounds.interrupt().remove_obstacles([body.number])
            body.resume(self._timetable.time)
            # It has been halted, but the broad phase needs an arc at this time.
            body.stop(Outcome.AT_REST, self._timetable.time)
        self._go_on(self._timetable.gather(bodies), must_step=True)

    def _watch_movers(self, body: Traveller, arcs: list[Arc]) -> None:
        """Queues a body's first meeting with a mover along these arcs, or the end of its glide."""
        if body.glide_run:
            if (intrusion := first_intrusion(body, body.glide_run.glide, arcs)) is not None:
                self._timetable.at(max(intrusion, self._timetable.time), partial(self._end_glide, body), body)
        elif met := first_mover_met(body, arcs, self._schedules[body].island is not None):
            time, mover = met
            self._timetable.at(max(time, self._timetable.time), partial(self._meet, body, mover), body)

    def _watch_bodies(self, bodies: Sequence[Traveller], paths: Sequence[list[Arc]]) -> int:
        """Queues the meetings of one body or one island with all the others. Returns how many were near."""
        pairs, schedules, now = self._timetable.watch(bodies, paths), self._schedules, self._timetable.time
        for body in bodies if self.heap else ():
            self._rounds.watch(body)
        if self._solids:
            for body in bodies:
                self._solids.watch(body)
        for body, other in pairs:
            time = first_meeting(body, other, now, min(schedules[body].horizon, schedules[other].horizon))
            # One flight of a body may end just where its next begins.
            if time is not None and body.start < other.end and other.start < body.end:
                self._timetable.at(time, partial(self._meet, body, other), body, other)
        return len(pairs)

    def _end_glide(self, body: Traveller) -> None:
        """Hands a body from the frame of its gliding colliders back to the stepped engine."""
        if body.is_fixed(self._timetable.time):
            body.glide_run = None
            self._extend_horizon(body)
            return
        island = self._timetable.gather([body])
        for constraint in body.contacts.surfaces:
            if constraint.is_resting:
                constraint.settle()
        self._go_on(island, must_step=self._schedules[body].set_off == self._timetable.time)

    def _meet(self, body: Traveller, other: Traveller | KinematicCollider) -> None:
        """Answers a meeting of two bodies, or of a body and a mover."""
        time = self._timetable.time
        if isinstance(other, Traveller) and body.is_fixed(time):
            body, other = other, body
        if body.may_be_pushed(time) and isinstance(other, KinematicCollider):
            self._resume([body])
            return
        if body.is_fixed(time):
            if isinstance(other, KinematicCollider) or other.is_carried or body.is_carried:
                body.trajectory.note_breach(time, _name_near(other, body, time))
            return
        if isinstance(other, Traveller) and other.is_fixed(time):
            other = self._timetable.add_as_mover(body, other)
        elif isinstance(other, Traveller) and other.number < body.number:
            body, other = other, body
        island = self._timetable.gather([body, other] if isinstance(other, Traveller) else [body])
        if isinstance(other, Traveller):
            met = [body.contacts.pairs[other.number]]
        else:
            met = [constraint for constraint in body.contacts.surfaces if constraint.mover is other]
        since, self._last_met[body, other] = time - self._last_met.get((body, other), -math.inf), time
        if since and len(island.members) == 1 and not body.mode.is_driven and body.glide_at(time):
            # The event engine answers this impact too, so that it knows of it when the next facet comes.
            body.go_alone(time)
            self._set_off(body)
            return
        if met and _lasts(nearest := min(met, key=lambda constraint: constraint.gap), since):
            nearest.settle()
        if island.is_large() and self._may_heap(island) and self._is_collapsing(island):
            self._rounds.take(island.members)
        else:
            self._go_on(island, must_step=not since)

    def _may_heap(self, island: Island) -> bool:
        """Whether the heap can take an island. Near solids it would at once hand driven bodies back, without end."""
        return not (self._solids and any(body.mode.is_driven for body in island.members))

    def _is_collapsing(self, island: Island) -> bool:
        """Counts an impact in a large island. Returns whether there have been so many that it is as good as a heap."""
        schedules = [self._schedules[body] for body in island.members]
        for schedule in schedules:
            schedule.large_impacts += 1
        return max(schedule.large_impacts for schedule in schedules) > _MOST_LARGE_IMPACTS

    def _go_on(self, island: Island, must_step: bool = False) -> None:
        """Answers an island's impacts, and then moves each member on, by a step or by itself.

        With `must_step` it is stepped whole, since the event engine has come back to the same instant.
        """
        time = self._timetable.time
        island.resolve_impacts()
        for body in island.members:
            self._schedules[body].island = None
        stays_whole = must_step and all(not body.is_fixed(time) and time < body.end for body in island.members)
        pending, alone = ([island], []) if stays_whole else island.split()
        large = [part for part in pending if part.is_a_heap(self._timetable.close_by(part)) and self._may_heap(part)]
        going, ended = _stepped([part for part in pending if part not in large], must_step)
        # Their old boxes would lead the first to be checked against paths that are not there yet.
        self._timetable.broad_phase.remove(island.members)
        for part in large:
            self._rounds.take(part.members)
        for body in alone + ended:
            if time >= body.end and not body.is_fixed(time):
                body.stop(Outcome.FINISHED, time)
            elif not body.is_fixed(time):
                body.go_alone(time)
            self._set_off(body)
        for part, until in going:
            self._watch_island(part, until)

    def _watch_island(self, island: Island, until: float) -> None:
        """Queues the meetings of an island that has stepped or sleeps until this time, and what it does then."""
        for body in island.members:
            schedule = self._schedules[body]
            schedule.island, schedule.horizon = island, until
        paths = [body.trajectory.arcs[-1:] for body in island.members]
        if self._timetable.can_meet:
            self._watch_bodies(island.members, paths)
        for body, (arc,) in zip(island.members, paths, strict=True) if island.is_asleep else ():
            self._watch_movers(body, [arc.cut(until - self._timetable.time)])
        self._timetable.at(
            until, partial(self._wake if island.is_asleep else self._next_step, island), island.members[0]
        )

    def _wake(self, island: Island) -> None:
        time, ending = self._timetable.time, [body for body in island.members if body.end <= self._timetable.time]
        self._timetable.broad_phase.remove(ending)
        if others := [body for body in island.members if body not in ending]:
            for body in others:
                self._timetable.halt(body)
                body.contacts.update(body.position, time)
                body.sleep.disturb(time)
            self._go_on(Island(others, time))

    def _next_step(self, island: Island) -> None:
        time = self._timetable.time
        for body in island.members:
            self._timetable.cancel_events(body)
            contacts = body.contacts
            if contacts.ignored:
                contacts.restore_ignored(body.position, time)
            if any(mover.times[mover.piece_at(time)] == time for mover in contacts.movers):
                contacts.update(body.position, time)
        self._go_on(island)


def _stepped(pending: list[Island], must_step: bool) -> tuple[list[tuple[Island, float]], list[Traveller]]:
    """Lets each island step or fall asleep. Returns those that go on, with their next times, and who drops out."""
    going, dropped = [], []
    while pending:
        part = pending.pop()
        if (until := None if must_step else part.sleep()) is not None or step(part):
            going.append((part, part.time if until is None else until))
        else:
            parts, ended = part.split()
            pending += parts
            dropped += ended
    return going, dropped


def _lasts(constraint: ContactConstraint, since: float) -> bool:
    """Whether a meeting is the start of lasting contact, given the time since the two last met."""
    closing = constraint.closing()
    if closing <= constraint.unseen_speed():
        return closing > -constraint.unseen_speed()
    return hop_height(closing, since) <= (_RATTLE_HOP * constraint.radius if since < _RATTLE else constraint.least_hop)


def _name_near(other: Traveller | KinematicCollider, body: Traveller, time: float) -> str:
    """Returns the name of another body, or of the part of a mover that is nearest to this body."""
    if isinstance(other, Traveller):
        return other.name
    touches = other.touches(body.position_at(time), time, 2.0 * body.radius)
    return other.name_of(min(touches, key=lambda touch: touch.distance).triangle) if touches else other.name
