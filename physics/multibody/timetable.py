"""What the parts of the scheduler share: the clock, the event queue, each body's schedule and the broad phase."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from ..core.arcs import Arc
from ..core.tolerances import CLOSED
from ..core.vectors import ZERO
from ..islands.island import Island
from ..kinematic.collider import KinematicCollider
from ..stepped.traveller import Traveller
from .broad_phase import BroadPhase
from .prediction import swept_reach
from .schedule import Schedule

Action = Callable[[], None]


class Timetable:
    """It can halt bodies at its `time`, but leaves it to others what they do next."""

    def __init__(self, bodies: Sequence[Traveller]) -> None:
        self.time, self.bodies = -math.inf, bodies
        self.schedules = {body: Schedule(body, body.start) for body in bodies}
        self.broad_phase = BroadPhase(list(self.schedules.values()))
        self.can_meet = sum(bool(body.layers) for body in bodies) > 1
        #: The body that passed a limit, which ends the run.
        self.over_a_limit: Traveller | None = None
        self._queue: list[tuple[float, int, Action, tuple[Traveller, ...]]] = []
        self._tickets = count()

    def at(self, time: float, action: Action, *bodies: Traveller) -> None:
        """Queues an event. It is dropped if the path of any of these bodies changes first."""
        heappush(self._queue, (time, next(self._tickets), action, bodies))

    def cancel_events(self, body: Traveller) -> None:
        """Drops the events that have been queued for a body, whose path changes."""
        self.schedules[body].first_ticket = next(self._tickets)

    def events(self) -> Iterator[Action]:
        """Yields the events in order, each with the clock at its time."""
        while self._queue and not self.over_a_limit:
            time, ticket, action, bodies = heappop(self._queue)
            for body in bodies:
                if ticket < self.schedules[body].first_ticket:
                    break
            else:
                self.time = time
                yield action

    def near(self, body: Traveller, reach: float) -> list[Traveller]:
        """Returns the others outside the heap that may be within reach of its `position`."""
        found = self.broad_phase.within(Arc(body.position, ZERO).box(reach)) if self.can_meet else []
        found = self.broad_phase.around(body.position, reach, self.time, found)
        return [other for other in found if other is not body and other.layers & body.layers and self.time < other.end]

    def watch(self, bodies: Sequence[Traveller], paths: Sequence[list[Arc]]) -> list[tuple[Traveller, Traveller]]:
        """Lists the new paths of one body or one island. Returns the pairs in which others may come near those."""
        schedules = self.schedules
        for body, arcs in zip(bodies, paths, strict=True):
            self.broad_phase.update(body, arcs, swept_reach(body))
            schedules[body].close_by = {}
        pairs = self.broad_phase.pairs(bodies, self.time)
        for body, other in pairs:
            schedules[body].close_by[other] = schedules[other].close_by[body] = None
        return pairs

    def close_by(self, island: Island) -> set[Traveller]:
        """Returns the bodies outside the heap that were near the last paths of an island's members."""
        return {
            other for body in island.members for other in self.schedules[body].close_by if self.broad_phase.holds(other)
        }

    def touching(self, body: Traveller) -> list[Traveller]:
        """Returns the others outside the heap and its island that it touches at its `position`."""
        time, place, radius, schedule = self.time, body.position, body.radius, self.schedules[body]
        others = [*schedule.close_by, *map(self.bodies.__getitem__, sorted(schedule.fixed_neighbours))]
        return [
            other
            for other in self.broad_phase.around(place, body.extent, time, others)
            if time < other.end
            and other.distance_from(place, body.segment, time) - radius - other.radius
            <= CLOSED * min(radius, other.radius)
        ]

    def gather(self, seeds: list[Traveller]) -> Island:
        """Halts these bodies, their islands, and all that touch any of them. Returns them as one island."""
        time, members = self.time, list[Traveller]()
        while seeds:
            fresh, seeds = self.with_islands(seeds), []
            members += fresh
            for body in fresh:
                self.halt(body)
            self.broad_phase.remove(fresh)
            for body in fresh:
                for other in self.touching(body):
                    if other.is_fixed(time):
                        self.add_as_mover(body, other)
                    else:
                        seeds.append(other)
                body.contacts.update(body.position, time)
        return Island(members, time)

    def released(self, bodies: list[Traveller]) -> Island:
        """Makes an island of bodies that have just left the heap or an engine of solids."""
        for body in bodies:
            body.contacts.update(body.position, self.time)
        return Island(bodies, self.time)

    def with_islands(self, bodies: Iterable[Traveller]) -> list[Traveller]:
        """Returns these bodies and the other members of their islands, each once."""
        found: list[Traveller] = []
        for body in bodies:
            found += island.members if (island := self.schedules[body].island) else (body,)
        return list(dict.fromkeys(found))

    def halt(self, body: Traveller) -> None:
        """Drops a body's path after now."""
        schedule, time = self.schedules[body], self.time
        if schedule.island is None:
            body.halt_alone(time)
        elif schedule.island.is_asleep:
            body.wake(time)
        else:
            body.halt_in_step(time)
        schedule.island = None
        self.cancel_events(body)

    def hand_over(self, bodies: Sequence[Traveller]) -> None:
        """Forgets the paths and the fixed neighbours of halted bodies, which go into an engine in arrays."""
        for body in bodies:
            self.forget_fixed(body, list(self.schedules[body].fixed_neighbours))
        self.broad_phase.remove(bodies)

    def add_as_mover(self, body: Traveller, fixed: Traveller) -> KinematicCollider:
        """Makes a fixed body one of this one's movers, until `forget_fixed` is called."""
        mover = fixed.as_mover(body.segment)
        if fixed.number not in (known := self.schedules[body].fixed_neighbours):
            known.add(fixed.number)
            body.contacts.movers.append(mover)
        return mover

    def forget_fixed(self, body: Traveller, numbers: Sequence[int]) -> None:
        """Takes these fixed bodies out of its movers."""
        gone = [self.bodies[number].as_mover(body.segment) for number in numbers]
        body.contacts.movers = [mover for mover in body.contacts.movers if mover not in gone]
        self.schedules[body].fixed_neighbours.difference_update(numbers)
        for other in (self.bodies[number] for number in numbers):
            self.schedules[body].close_by[other] = self.schedules[other].close_by[body] = None
