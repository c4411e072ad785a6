"""The solids' part in the event queue: their engines take steps and merge, and balls join and leave them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

import numpy as np

from ..islands.island import Island
from ..solid_contacts.tolerances import LONGEST_STEP
from ..solids.engine import SolidEngine
from ..stepped.traveller import Traveller
from .heap_rounds import HeapRounds
from .solid_blocks import Blocks
from .solid_border import are_near, first_near, free_groups, is_near_heap
from .solid_groups import starting_groups
from .timetable import Timetable

# In seconds: a ball stays so long after it has joined, and the balls are looked at so often for leaving.
_STAY = 2.0 * LONGEST_STEP


class SolidRounds:
    """Each engine takes a step at each of its rounds. It takes over another engine, or the heap, that comes near."""

    def __init__(
        self,
        timetable: Timetable,
        heap_rounds: HeapRounds,
        set_off: Callable[[Traveller], None],
        go_on: Callable[[Island], None],
    ) -> None:
        """`set_off` takes a body that has ended in an engine, and `go_on` an island that goes on outside."""
        self._timetable, self._heap_rounds, self._set_off, self._go_on = timetable, heap_rounds, set_off, go_on
        self._groups, self._engine_of_group = starting_groups(timetable.bodies), dict[int, SolidEngine]()
        self._blocks = Blocks(timetable, go_on)
        self._has_outsiders = any(body.layers and not body.solid for body in timetable.bodies)
        # For each engine: the ticket of its next round, which cancels any that was planned before.
        self._rounds: dict[SolidEngine, int] = {}
        self._tickets = count()
        # When each engine was last looked at for balls that may leave, and when each ball last joined one.
        self._last_look: dict[SolidEngine, float] = {}
        self._joined = np.full(len(timetable.bodies), -np.inf)

    @property
    def engines(self) -> list[SolidEngine]:
        return list(self._rounds)

    def recorded_until(self) -> float:
        """Returns the earliest time at which a step is under way, or infinity."""
        return min((engine.time for engine in self._rounds if engine.step), default=math.inf)

    def launch(self, solid: Traveller) -> None:
        """Brings a solid in at its start."""
        group = self._groups[solid]
        if group not in self._engine_of_group:
            self._engine_of_group[group] = SolidEngine(self._timetable.bodies)
        self._interrupt(self._engine_of_group[group]).roster.add([solid])

    def watch(self, body: Traveller) -> None:
        """Queues a body's joining, as far as its path and those of the members are known."""
        for engine in self.engines:
            self._watch(engine, body)

    def watch_heap(self) -> None:
        """Hands the heap to an engine that its step comes near."""
        for engine in self.engines:
            self._take_heap_if_near(engine)

    def _watch(self, engine: SolidEngine, body: Traveller) -> None:
        timetable = self._timetable
        if body in engine.finder.pushers and not _only_pushes(body, timetable.time):
            self._interrupt(engine).roster.remove_pusher(body)
        if not engine.roster.meets(body):
            time = first_near(engine, body, timetable.time, timetable.schedules[body].horizon)
            if time is not None:
                timetable.at(time, partial(self._join, engine, body), body)

    def _interrupt(self, engine: SolidEngine) -> SolidEngine:
        """Returns the engine, standing at this time. Its next round follows at once."""
        self._plan(engine, self._timetable.time)
        engine.arrive(self._timetable.time)
        return engine

    def _join(self, engine: SolidEngine, body: Traveller) -> None:
        """Halts a ball and its island, and takes them. A body that only pushes goes on as it is."""
        timetable = self._timetable
        if engine not in self._rounds or engine.roster.meets(body):
            return
        if _only_pushes(body, timetable.time):
            self._interrupt(engine).roster.add_pusher(body)
            return
        island = timetable.with_islands([body])
        for each in island:
            timetable.halt(each)
        self._take(engine, [each for each in island if not each.mode.is_driven])
        if driven := [each for each in island if each.mode.is_driven]:
            self._go_on(timetable.gather(driven))

    def _take(self, engine: SolidEngine, balls: Sequence[Traveller]) -> None:
        """Makes members of balls that have been halted."""
        if heap := self._heap_rounds.heap:
            # A trajectory must get its packed arcs in order.
            heap.recorder.flush(heap.until)
        if balls:
            self._timetable.hand_over(balls)
            self._joined[[ball.number for ball in balls]] = self._timetable.time
            self._interrupt(engine).roster.add(balls)

    def _take_heap_if_near(self, engine: SolidEngine) -> None:
        heap, time = self._heap_rounds.heap, self._timetable.time
        if not (heap and is_near_heap(engine, heap, time)):
            return
        bodies = self._heap_rounds.interrupt().release_all()
        self._take(engine, [body for body in bodies if not body.mode.is_driven])
        if driven := [body for body in bodies if body.mode.is_driven]:
            self._go_on(self._timetable.released(driven))

    def _merge(self, *engines: SolidEngine) -> None:
        """Moves the bodies of two engines into the one that has more."""
        smaller, larger = sorted(map(self._interrupt, engines), key=lambda engine: engine.members.is_member.sum())
        larger.absorb(smaller)
        self._blocks.merge(larger, smaller)
        del self._rounds[smaller]
        self._engine_of_group |= {group: larger for group, engine in self._engine_of_group.items() if engine is smaller}

    def _plan(self, engine: SolidEngine, time: float) -> None:
        self._rounds[engine] = ticket = next(self._tickets)
        self._timetable.at(time, partial(self._run, engine, ticket))

    def _run(self, engine: SolidEngine, ticket: int) -> None:
        """Ends an engine's step, lets bodies leave, takes the next step, and looks what comes near in that."""
        if ticket != self._rounds.get(engine):
            return
        time, leaving = self._timetable.time, []
        engine.arrive(time)
        engine.roster.end_ranges()
        if self._has_outsiders and time >= self._last_look.get(engine, -math.inf) + _STAY:
            leaving = [*map(engine.roster.release, free_groups(engine, self._joined, time - _STAY))]
            self._last_look[engine] = time
        self._blocks.drop_stale(engine)
        engine.plan()
        if engine.until < math.inf:
            self._plan(engine, engine.until)
        for body in engine.roster.take_ended():
            self._set_off(body)
        for group in leaving:
            self._go_on(self._timetable.released(group))
        if self._blocks.add(engine):
            self._interrupt(engine).is_jammed = False
        else:
            self._look_round(engine)

    def _look_round(self, engine: SolidEngine) -> None:
        timetable = self._timetable
        for other in self.engines if timetable.can_meet else ():
            if other is not engine and are_near(engine, other):
                self._merge(engine, other)
                return
        if self._has_outsiders:
            self._take_heap_if_near(engine)
            for body in timetable.broad_phase.within(engine.box):
                if timetable.time < body.end:
                    self._watch(engine, body)


def _only_pushes(body: Traveller, time: float) -> bool:
    return body.mode.is_driven or body.is_fixed(time)
