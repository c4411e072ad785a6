"""The event queue over bodies that may meet each other or things that move.

Each body runs ahead in the event engine, up to a horizon of its own, and its path is checked against the others'. At
the earliest meeting, all that touch there are halted and answer together. Those that part go on alone again, and
those that stay in contact are stepped as an island. A large island goes into the heap, which takes in all that come near.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count
from typing import TypeVar

from ..core.arcs import Arc, parts_between
from ..core.model import Outcome
from ..core.packed_arcs import unpacked
from ..core.tolerances import CLOSED
from ..core.vectors import ZERO
from ..heap.easing import ease_apart
from ..heap.heap import Heap
from ..islands.island import Island
from ..islands.island_step import step
from ..kinematic.collider import KinematicCollider
from ..response.hops import hop_height
from ..stepped.constraints import ContactConstraint
from ..stepped.spawn_overlap import Neighbour, resolve_spawn_overlap
from ..stepped.squeeze import has_room
from ..stepped.traveller import Traveller
from .broad_phase import BroadPhase
from .heap_border import first_touch, members_near, sort_outsiders
from .prediction import first_intrusion, first_look_ahead, first_meeting, first_mover_met, next_look_ahead, swept_reach
from .schedule import Schedule

# In seconds: two meetings this close together are a rattle that keys could not show.
_RATTLE = 2e-4
# In radii: in a rattle, a hop up to this high becomes resting contact.
_RATTLE_HOP = 0.05
# Events between two chances to show progress or to cancel.
_EVENTS_BETWEEN_YIELDS = 8
# In seconds: how often a body that started inside a mover looks whether it is clear.
_OVERLAP_CHECK = 0.02

_OVER_A_LIMIT = {Outcome.NO_ROOM, Outcome.TOO_FAST, Outcome.TOO_MANY_IMPACTS, Outcome.TOO_MANY_STEPS}
_Result = TypeVar("_Result")


class Crowd:
    """A multi-body simulation: runs many `Traveller`s on one clock."""

    def __init__(self, travellers: Sequence[Traveller], keeps_packed: bool = False) -> None:
        """Takes bodies whose numbers are their places in the list. Ties are broken in that order.

        If it `keeps_packed`, the caller must unpack each trajectory, and can do so one at a time to save memory.
        """
        self._time, self._bodies, self._keeps_packed = -math.inf, travellers, keeps_packed
        self._queue: list[tuple[float, int, Callable[[], None], tuple[tuple[Schedule, int], ...]]] = []
        self._tickets = count()
        self._schedules = {body: Schedule(body, body.start) for body in travellers}
        self._broad_phase = BroadPhase(list(self._schedules.values()))
        self._can_meet = sum(bool(body.layers) for body in travellers) > 1
        self._last_met: dict[tuple[Traveller, Traveller | KinematicCollider], float] = {}
        self.heap: Heap | None = None
        # It counts up whenever the heap's next round is planned anew.
        self._heap_round = 0
        #: The body that passed a limit, which ends the run.
        self.over_a_limit: Traveller | None = None
        for body in travellers:
            self._at(body.start, partial(self._admit, body), body)

    def run(self) -> Generator[float, None, None]:
        """Fills the trajectories, yielding the time reached now and then."""
        yield from self._ease_starts()
        for number in count(1):
            if not self._queue or self.over_a_limit:
                break
            time, _, action, versions = heappop(self._queue)
            if all(schedule.version == version for schedule, version in versions):
                self._time = time
                action()
                if number % _EVENTS_BETWEEN_YIELDS == 0 or (self.heap and self.heap.time == time):
                    yield time
        self.flush()
        for body in () if self._keeps_packed else self._bodies:
            vars(body.trajectory).update(vars(unpacked(body.trajectory, body.has_strides)))

    def flush(self) -> None:
        """Hands all that the heap has recorded so far to the trajectories, as packed arcs."""
        if self.heap:
            self.heap.recorder.flush(self.heap.until)

    def _ease_starts(self) -> Iterator[float]:
        """Eases apart the bodies that start at one time and in each other."""
        together: dict[float, list[Traveller]] = {}
        for body in self._bodies:
            if body.layers:
                together.setdefault(body.start, []).append(body)
        for time, bodies in together.items():
            if len(bodies) > 1 and (pair := (yield from _at_time(ease_apart(bodies, time), min(together)))):
                pair[0].trajectory.started_in = pair[1].name
                pair[0].stop(Outcome.NO_ROOM, time)
                self.over_a_limit = pair[0]
                return

    def _at(self, time: float, action: Callable[[], None], *bodies: Traveller) -> None:
        """Queues an event. It is dropped if the path of any of these bodies changes first."""
        versions = tuple([((schedule := self._schedules[body]), schedule.version) for body in bodies])
        heappush(self._queue, (time, next(self._tickets), action, versions))

    def _admit(self, body: Traveller) -> None:
        """Brings a body in at its start."""
        body.position = body.simulation.position
        if resolve_spawn_overlap(body, partial(self._neighbours, body), self._time):
            body.take_up_ground()
        else:
            body.stop(Outcome.NO_ROOM, self._time)
        self._set_off(body)

    def _near(self, body: Traveller, reach: float) -> list[Traveller]:
        """Returns the others outside the heap that may be within reach of its `position`."""
        found = self._broad_phase.within(Arc(body.position, ZERO).box(reach)) if self._can_meet else ()
        return [other for other in found if other is not body and other.layers & body.layers and self._time < other.end]

    def _neighbours(self, body: Traveller, reach: float) -> list[Neighbour]:
        """Returns where all the others are that may be within reach of its `position`."""
        time = self._time
        found = [Neighbour(other.name, other.position_at(time), other.radius) for other in self._near(body, reach)]
        return found + members_near(self.heap, body, reach, time) if self.heap else found

    def _set_off(self, body: Traveller) -> None:
        """Starts a body on a path of its own."""
        schedule = self._schedules[body]
        schedule.look_ahead, schedule.set_off = first_look_ahead(body, self._time - schedule.set_off), self._time
        self._extend_horizon(body)

    def _extend_horizon(self, body: Traveller) -> None:
        """Runs a body that is alone further ahead, and queues the meetings on that part of its path."""
        time, trajectory, schedule = self._time, body.trajectory, self._schedules[body]
        if body.glide_run and time >= body.glide_run.end:
            self._end_glide(body)
            return
        if trajectory.outcome in _OVER_A_LIMIT and trajectory.outcome_time <= time:
            self.over_a_limit = body
        if time >= body.end or self.over_a_limit:
            self._broad_phase.remove([body])
            return
        if trajectory.outcome is Outcome.CRUSHED and trajectory.outcome_time == time:
            self._at(time, partial(self._look_for_room, body), body)
        if body.contacts.ignored:
            schedule.look_ahead = min(schedule.look_ahead, _OVERLAP_CHECK)
        schedule.horizon = body.run_ahead(
            min(max(time + schedule.look_ahead, math.nextafter(time, math.inf)), body.end)
        )
        if body.contacts.ignored:
            body.contacts.restore_ignored(body.position_at(time), time)
        arcs = list(parts_between(trajectory.arcs, time, schedule.horizon))
        self._watch_movers(body, arcs)
        near = self._watch_bodies([body], [arcs]) if self._can_meet and body.layers and arcs else 0
        schedule.look_ahead = next_look_ahead(schedule, arcs, near)
        self._at(schedule.horizon, partial(self._extend_horizon, body), body)

    def _look_for_room(self, body: Traveller) -> None:
        """Lets a crushed body go on if it can, or if what has stopped beside it can be pushed away."""
        time, since, reach = self._time, body.trajectory.outcome_time, 2.0 * body.radius
        touching = (o for o in self._near(body, reach) if _gap(body, o, time) <= CLOSED * min(body.radius, o.radius))
        if in_the_way := [other for other in touching if time == since and other.may_be_pushed(time)]:
            self._resume([body, *in_the_way])
        elif time > since and has_room(body, since, time, self._neighbours(body, reach)):
            self._resume([body])
        elif (later := time + body.longest_step) < body.end:
            self._at(later, partial(self._look_for_room, body), body)

    def _resume(self, bodies: list[Traveller]) -> None:
        """Lets fixed bodies move again."""
        for body in bodies:
            for schedule in self._schedules.values():
                if body.number in schedule.fixed_neighbours:
                    self._forget_fixed(schedule.body, [body.number])
            if (heap := self.heap) and heap.balls.is_present[body.number]:
                self._interrupt_heap().remove_obstacles([body.number])
            body.resume(self._time)
            # It has been halted, but the broad phase needs an arc at this time.
            body.stop(Outcome.AT_REST, self._time)
        self._go_on(self._gather(bodies), must_step=True)

    def _forget_fixed(self, body: Traveller, numbers: Sequence[int]) -> None:
        """Takes these fixed bodies out of its movers."""
        gone = [self._bodies[number].as_mover() for number in numbers]
        body.contacts.movers = [mover for mover in body.contacts.movers if mover not in gone]
        self._schedules[body].fixed_neighbours.difference_update(numbers)

    def _watch_movers(self, body: Traveller, arcs: list[Arc]) -> None:
        """Queues a body's first meeting with a mover along these arcs, or the end of its glide."""
        if body.glide_run:
            if (intrusion := first_intrusion(body, body.glide_run.glide, arcs)) is not None:
                self._at(max(intrusion, self._time), partial(self._end_glide, body), body)
        elif met := first_mover_met(body, arcs, self._schedules[body].island is not None):
            time, mover = met
            self._at(max(time, self._time), partial(self._meet, body, mover), body)

    def _watch_bodies(self, bodies: Sequence[Traveller], paths: Sequence[list[Arc]]) -> int:
        """Queues the meetings of one body or one island with all the others. Returns how many were near."""
        for body, arcs in zip(bodies, paths, strict=True):
            self._broad_phase.update(body, arcs, swept_reach(body))
        pairs, schedules = self._broad_phase.pairs(bodies), self._schedules
        for body in bodies if self.heap else ():
            self._watch_heap(body)
        for body, other in pairs:
            time = first_meeting(body, other, self._time, min(schedules[body].horizon, schedules[other].horizon))
            # One flight of a body may end just where its next begins.
            if time is not None and body.start < other.end and other.start < body.end:
                self._at(time, partial(self._meet, body, other), body, other)
        return len(pairs)

    def _end_glide(self, body: Traveller) -> None:
        """Hands a body from the frame of its gliding colliders back to the stepped engine."""
        if body.is_fixed(self._time):
            body.glide_run = None
            self._extend_horizon(body)
            return
        island = self._gather([body])
        for constraint in body.contacts.surfaces:
            if constraint.is_resting:
                constraint.settle()
        self._go_on(island, must_step=self._schedules[body].set_off == self._time)

    def _meet(self, body: Traveller, other: Traveller | KinematicCollider) -> None:
        """Answers a meeting of two bodies, or of a body and a mover."""
        time = self._time
        if isinstance(other, Traveller) and body.is_fixed(time):
            body, other = other, body
        if body.may_be_pushed(time) and isinstance(other, KinematicCollider):
            self._resume([body])
            return
        if body.is_fixed(time):
            if isinstance(other, KinematicCollider) or other.is_carried or body.is_carried:
                body.trajectory.note_breach(time, other.name)
            return
        if isinstance(other, Traveller) and other.is_fixed(time):
            other = self._add_as_mover(body, other)
        elif isinstance(other, Traveller) and other.number < body.number:
            body, other = other, body
        island = self._gather([body, other] if isinstance(other, Traveller) else [body])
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
        self._go_on(island, must_step=not since)

    def _add_as_mover(self, body: Traveller, fixed: Traveller) -> KinematicCollider:
        """Makes a fixed body one of this one's movers from now on."""
        if fixed.number not in (known := self._schedules[body].fixed_neighbours):
            known.add(fixed.number)
            body.contacts.movers.append(fixed.as_mover())
        return fixed.as_mover()

    def _gather(self, seeds: list[Traveller]) -> Island:
        """Halts these bodies, their islands, and all that touch any of them. Returns them as one island."""
        time, members, schedules = self._time, set[Traveller](), self._schedules
        while seeds:
            groups = (island.members if (island := schedules[seed].island) else [seed] for seed in seeds)
            fresh = list({body: None for group in groups for body in group})
            members, seeds = members.union(fresh), []
            for body, other in self._broad_phase.pairs(fresh) if self._can_meet else ():
                if other in members or time >= other.end:
                    continue
                is_touching = _gap(body, other, time) <= CLOSED * min(body.radius, other.radius)
                if is_touching and other.is_fixed(time):
                    self._add_as_mover(body, other)
                elif is_touching:
                    seeds.append(other)
        for body in members:
            self._halt(body)
            body.contacts.update(body.position, time)
        return Island(list(members), time)

    def _halt(self, body: Traveller) -> None:
        """Drops a body's path after now."""
        schedule, time = self._schedules[body], self._time
        if schedule.island is None:
            body.halt_alone(time)
        elif schedule.island.is_asleep:
            body.wake(time)
        else:
            body.halt_in_step(time)
        schedule.island, schedule.version = None, schedule.version + 1

    def _go_on(self, island: Island, must_step: bool = False) -> None:
        """Answers an island's impacts, and then moves each member on, by a step or by itself.

        With `must_step` it is stepped whole, since the event engine has come back to the same instant.
        """
        time = self._time
        island.resolve_impacts()
        for body in island.members:
            self._schedules[body].island = None
        is_able = all(not body.is_fixed(time) and time < body.end for body in island.members)
        pending, alone = ([island], []) if must_step and is_able else island.split()
        large = [part for part in pending if part.is_a_heap()]
        going, ended = _stepped([part for part in pending if part not in large], must_step)
        # Their old boxes would lead the first to be checked against paths that are not there yet.
        self._broad_phase.remove(island.members)
        for part in large:
            self._hand_to_heap(part.members)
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
        if self._can_meet:
            self._watch_bodies(island.members, paths)
        for body, (arc,) in zip(island.members, paths, strict=True) if island.is_asleep else ():
            self._watch_movers(body, [arc.cut(until - self._time)])
        self._at(until, partial(self._wake if island.is_asleep else self._next_step, island), island.members[0])

    def _wake(self, island: Island) -> None:
        time, ending = self._time, [body for body in island.members if body.end <= self._time]
        self._broad_phase.remove(ending)
        if others := [body for body in island.members if body not in ending]:
            for body in others:
                self._halt(body)
                body.contacts.update(body.position, time)
                body.sleep.disturb(time)
            self._go_on(Island(others, time))

    def _next_step(self, island: Island) -> None:
        time = self._time
        for body in island.members:
            self._schedules[body].version += 1
            contacts = body.contacts
            if contacts.ignored:
                contacts.restore_ignored(body.position, time)
            if any(mover.times[mover.piece_at(time)] == time for mover in contacts.movers):
                contacts.update(body.position, time)
        self._go_on(island)

    def _interrupt_heap(self) -> Heap:
        """Returns the heap, standing at this time. Its next round follows at once."""
        self.heap = heap = self.heap or Heap(self._bodies)
        self._plan_heap(self._time)
        if heap.time < self._time:
            for body in heap.arrive(self._time):
                self._at(self._time, partial(self._set_off, body), body)
        return heap

    def _plan_heap(self, time: float) -> None:
        self._heap_round += 1
        self._at(time, partial(self._run_heap, self._heap_round))

    def _hand_to_heap(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of bodies that have been halted."""
        for body in bodies:
            self._forget_fixed(body, list(self._schedules[body].fixed_neighbours))
        self._broad_phase.remove(bodies)
        self._interrupt_heap().add(bodies)

    def _join_heap(self, bodies: Sequence[Traveller]) -> None:
        """Halts bodies and their islands, and hands them to the heap. A fixed one only becomes an obstacle to it."""
        time, schedules, heap = self._time, self._schedules, self._interrupt_heap()
        fixed = [body for body in bodies if body.is_fixed(time)]
        for body in fixed:
            body.position = body.position_at(time)
            if body.is_carried:
                heap.add_mover(body)
        if standing := [body for body in fixed if not body.is_carried]:
            heap.add_obstacles(standing)
        groups = (island.members if (island := schedules[body].island) else [body] for body in bodies)
        if free := list({body: None for group in groups for body in group if not body.is_fixed(time)}):
            for body in free:
                self._halt(body)
            self._hand_to_heap(free)

    def _watch_heap(self, body: Traveller) -> None:
        """Queues the first touch between a body and the heap, as far as the paths of both are known."""
        heap = self.heap
        if heap and not heap.meets(body):
            if (time := first_touch(heap, body, self._time, self._schedules[body].horizon)) is not None:
                self._at(time, partial(self._join_heap, [body]), body)

    def _run_heap(self, planned: int) -> None:
        """Ends the heap's step, lets bodies leave and join, and takes the next."""
        if planned != self._heap_round or not (heap := self.heap):
            return
        time = self._time
        for body in heap.arrive(time):
            self._set_off(body)
        for group in heap.let_go():
            for body in group:
                body.contacts.update(body.position, time)
            self._go_on(Island(group, time))
        while heap.balls.is_member.any() and not self.over_a_limit:
            end = heap.plan()
            outsiders = [b for b in self._broad_phase.within(heap.neighbours.box) if time < b.end and not heap.meets(b)]
            near, hasty = sort_outsiders(heap, outsiders, end) if heap.balls.is_awake.any() else ([], outsiders)
            if near:
                self._join_heap(near)
            elif crushed := heap.take(end):
                for body in crushed:
                    self._set_off(body)
            else:
                if heap.step and heap.step.has_strayed:
                    hasty = [b for b in self._broad_phase.within(heap.neighbours.box) if time < b.end]
                self._plan_heap(heap.until)
                for body in hasty:
                    self._watch_heap(body)
                return


def _at_time(work: Generator[None, None, _Result], time: float) -> Generator[float, None, _Result]:
    """Runs work in which no time passes."""
    while True:
        try:
            next(work)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        yield time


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


def _gap(body: Traveller, other: Traveller, time: float) -> float:
    return math.dist(body.position_at(time), other.position_at(time)) - body.radius - other.radius
