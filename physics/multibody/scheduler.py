"""Bodies that may meet each other or things that move, on one clock.

Each runs ahead alone, up to a horizon of its own, and its path is checked against the others'. At the
earliest meeting, all that touch there are halted and answer together. Those that part go on alone
again, and those that stay in contact are stepped as a huddle.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count

from ..core.arcs import Arc, parts_between
from ..core.model import Outcome
from ..core.tolerances import CLOSED, HOP
from ..core.vectors import ZERO
from ..kinematic.collider import KinematicCollider
from ..stepped.constraints import ContactConstraint, update_contacts
from ..stepped.dynamic_body import Traveller
from ..stepped.island import Island
from ..stepped.island_step import step
from ..stepped.spawn_overlap import resolve_spawn_overlap, restore_ignored
from .broad_phase import BroadPhase
from .prediction import bodies_in_sight, first_look_ahead, first_mover_met, next_look_ahead

# Two meetings within this many seconds, and a hop of this many radii, are a rattle that keys could not show.
_RATTLE, _RATTLE_HOP = 2e-4, 0.05
_EVENTS_BETWEEN_YIELDS = 8
_OVER_A_LIMIT = {Outcome.TOO_FAST, Outcome.TOO_MANY_IMPACTS, Outcome.TOO_MANY_STEPS}
# In seconds: how often a body that started inside another looks whether it is clear.
_GHOSTLY = 0.02


class Crowd:
    def __init__(self, travellers: Sequence[Traveller]) -> None:
        """Their numbers are their places in the list. Ties are broken in that order."""
        self._time = -math.inf
        self._queue: list[tuple[float, int, Callable[[], None], tuple[tuple[Traveller, int], ...]]] = []
        self._tickets = count()
        self._broad_phase = BroadPhase(travellers)
        self._in_company = sum(bool(body.layers) for body in travellers) > 1
        self._last_met: dict[tuple[Traveller, Traveller | KinematicCollider], float] = {}
        #: Bodies that started inside another, with the layers that they get once they are clear.
        self._ghosts: dict[Traveller, int] = {}
        #: The body that passed a limit, which ends the run.
        self.over_a_limit: Traveller | None = None
        for body in travellers:
            self._at(body.start, partial(self._admit, body), body)

    def run(self) -> Generator[float, None, None]:
        """Fills the trajectories, yielding the time reached now and then."""
        for number in count(1):
            if not self._queue or self.over_a_limit:
                return
            time, _, action, versions = heappop(self._queue)
            if all(body.version == version for body, version in versions):
                self._time = time
                action()
                if number % _EVENTS_BETWEEN_YIELDS == 0:
                    yield time

    def _at(self, time: float, action: Callable[[], None], *bodies: Traveller) -> None:
        """It is dropped if the path of any of these bodies changes first."""
        heappush(self._queue, (time, next(self._tickets), action, tuple((body, body.version) for body in bodies)))

    def _admit(self, body: Traveller) -> None:
        body.position = body.simulation.position
        if not resolve_spawn_overlap(body, self._near(body), self._time):
            self._ghosts[body], body.layers = body.layers, 0
        self._set_off(body)

    def _near(self, body: Traveller) -> Iterator[Traveller]:
        """The others that it could be touching at its `position`."""
        layers = self._ghosts.get(body, body.layers)
        for other in self._broad_phase.within(Arc(body.position, ZERO).box(2.0 * body.radius)) if layers else ():
            if other is not body and other.layers & layers and self._time < other.end:
                yield other

    def _set_off(self, body: Traveller) -> None:
        body.look_ahead = first_look_ahead(body, self._time)
        body.set_off = self._time
        self._extend_horizon(body)

    def _extend_horizon(self, body: Traveller) -> None:
        """Moves the horizon of a body that is alone."""
        time, trajectory = self._time, body.trajectory
        if trajectory.outcome in _OVER_A_LIMIT and trajectory.outcome_time <= time:
            self.over_a_limit = body
        if time >= body.end or self.over_a_limit or trajectory.outcome is Outcome.CRUSHED:
            self._broad_phase.remove([body])
            return
        if body in self._ghosts or body.ignored:
            body.look_ahead = min(body.look_ahead, _GHOSTLY)
        body.horizon = min(max(time + body.look_ahead, math.nextafter(time, math.inf)), body.end)
        for _ in body.simulation.run(body.horizon):
            pass
        if body in self._ghosts:
            body.position = body.position_at(time)
            if not any(_gap(body, other, time) < 0.0 for other in self._near(body)):
                body.layers = self._ghosts.pop(body)
        if body.ignored:
            restore_ignored(body, body.position_at(time), time)
        arcs = list(parts_between(trajectory.arcs, time, body.horizon))
        self._watch_movers(body, arcs)
        in_sight = self._watch_bodies([body], [arcs]) if self._in_company and body.layers and arcs else 0
        body.look_ahead = next_look_ahead(body, arcs, in_sight)
        self._at(body.horizon, partial(self._extend_horizon, body), body)

    def _watch_movers(self, body: Traveller, arcs: list[Arc]) -> None:
        if met := first_mover_met(body, arcs):
            time, mover = met
            self._at(max(time, self._time), partial(self._meet, body, mover), body)

    def _watch_bodies(self, bodies: Sequence[Traveller], paths: Sequence[list[Arc]]) -> int:
        """Checks the new paths of one body or one huddle against all the others. Returns how many come into sight."""
        found = list(bodies_in_sight(self._broad_phase, bodies, paths, self._time))
        for body, other, time in found:
            if time is not None:
                self._at(time, partial(self._meet, body, other), body, other)
        return len(found)

    def _meet(self, body: Traveller, other: Traveller | KinematicCollider) -> None:
        time = self._time
        if isinstance(other, Traveller) and body.is_fixed(time):
            body, other = other, body
        if body.is_fixed(time):
            if isinstance(other, KinematicCollider) or other.is_carried or body.is_carried:
                body.trajectory.note_breach(time, other.name)
            return
        if isinstance(other, Traveller) and other.is_fixed(time):
            other = _post(body, other)
        elif isinstance(other, Traveller) and other.number < body.number:
            body, other = other, body
        island = self._gather([body, other] if isinstance(other, Traveller) else [body])
        constraints = [body.pairs[other.number]] if isinstance(other, Traveller) else body.surfaces
        since, self._last_met[body, other] = time - self._last_met.get((body, other), -math.inf), time
        met = [constraint for constraint in constraints if constraint.other or constraint.mover is other]
        if met and _lasts(constraint := min(met, key=lambda constraint: constraint.gap), since):
            constraint.settle()
        self._go_on(island, must_step=not since)

    def _gather(self, seeds: list[Traveller]) -> Island:
        """Halts these, their huddles, and all that touch any of them."""
        time, members = self._time, set[Traveller]()
        heap = next((seed.island for seed in seeds if seed.island and seed.island.is_large()), None)
        while seeds:
            fresh = list({body: None for seed in seeds for body in (seed.island.members if seed.island else [seed])})
            members, seeds = members.union(fresh), []
            for body, other in self._broad_phase.pairs(fresh) if self._in_company else ():
                if other in members or time >= other.end:
                    continue
                gap = _gap(body, other, time)
                is_touching = gap <= CLOSED * min(body.radius, other.radius)
                if is_touching and other.is_fixed(time):
                    _post(body, other)
                elif is_touching or (heap and heap.takes_in(other, gap, time)):
                    seeds.append(other)
        for body in members:
            body.halt(time)
            update_contacts(body, body.position, time)
        return Island(list(members), time)

    def _go_on(self, island: Island, must_step: bool = False) -> None:
        """From an instant at which all of its members stand."""
        time = self._time
        island.resolve_impacts()
        for body in island.members:
            body.island = None
        is_able = all(not body.is_fixed(time) and time < body.end for body in island.members)
        pending, alone = ([island], []) if must_step and is_able else island.split()
        going, ended = _stepped(pending, must_step)
        # Their old boxes would lead the first to be checked against paths that are not there yet.
        self._broad_phase.remove(island.members)
        for body in alone + ended:
            if time >= body.end and not body.is_fixed(time):
                body.stop(Outcome.FINISHED, time)
            elif not body.is_fixed(time):
                body.go_alone(time)
            self._set_off(body)
        for part, until in going:
            for body in part.members:
                body.island, body.horizon = part, until
            paths = [body.trajectory.arcs[-1:] for body in part.members]
            if self._in_company:
                self._watch_bodies(part.members, paths)
            for body, (arc,) in zip(part.members, paths, strict=True) if part.is_asleep else ():
                self._watch_movers(body, [arc.cut(until - time)])
            self._at(until, partial(self._wake if part.is_asleep else self._next_step, part), part.members[0])

    def _wake(self, island: Island) -> None:
        time, ending = self._time, [body for body in island.members if body.end <= self._time]
        self._broad_phase.remove(ending)
        if others := [body for body in island.members if body not in ending]:
            for body in others:
                body.halt(time)
                body.calm_since = time
                update_contacts(body, body.position, time)
            self._go_on(Island(others, time))

    def _next_step(self, island: Island) -> None:
        time = self._time
        for body in island.members:
            body.version += 1
            if body.ignored:
                restore_ignored(body, body.position, time)
            if any(mover.times[mover.piece_at(time)] == time for mover in body.movers):
                update_contacts(body, body.position, time)
        self._go_on(island)


def _stepped(pending: list[Island], must_step: bool) -> tuple[list[tuple[Island, float]], list[Traveller]]:
    """Each takes a step or falls asleep. Returns those that go on, with their next times, and who has dropped out."""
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
    return 0.25 * closing * since <= (_RATTLE_HOP if since < _RATTLE else HOP) * constraint.radius


def _post(body: Traveller, fixed: Traveller) -> KinematicCollider:
    """From now on the fixed body is one of this one's movers."""
    if fixed.number not in body.fixed_neighbours:
        body.fixed_neighbours.add(fixed.number)
        body.movers.append(fixed.as_mover())
    return fixed.as_mover()


def _gap(body: Traveller, other: Traveller, time: float) -> float:
    return math.dist(body.position_at(time), other.position_at(time)) - body.radius - other.radius
