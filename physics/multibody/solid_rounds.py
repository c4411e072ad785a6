"""The solids' part in the event queue: they take a step at each of their rounds, and balls join and leave them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..islands.island import Island
from ..solid_contacts.tolerances import LONGEST_STEP
from ..solids.engine import SolidEngine
from ..stepped.traveller import Traveller
from .solid_border import first_near, free_groups
from .timetable import Timetable

# In seconds: a ball stays so long after it has joined, and the balls are looked at so often for leaving.
_STAY = 2.0 * LONGEST_STEP


class SolidRounds:
    """In a crowd with solids, their engine also takes the place of the heap."""

    def __init__(
        self, timetable: Timetable, set_off: Callable[[Traveller], None], go_on: Callable[[Island], None]
    ) -> None:
        """`set_off` takes a ball that has ended in the engine, and `go_on` an island that goes on outside it."""
        self._timetable, self._set_off, self._go_on = timetable, set_off, go_on
        self.engine = SolidEngine(timetable.bodies)
        self._has_outsiders = any(body.layers and not body.solid for body in timetable.bodies)
        self._joined, self._last_look = np.full_like(self.engine.members.size, -np.inf), -np.inf
        # It counts up whenever the next round is planned anew, which cancels the one planned before.
        self._round = 0

    def take(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of solids at their launch, and of balls that have been halted."""
        timetable = self._timetable
        for body in bodies:
            timetable.forget_fixed(body, list(timetable.schedules[body].fixed_neighbours))
            self._joined[body.number] = timetable.time
        timetable.broad_phase.remove(bodies)
        self._interrupt().add(bodies)

    def watch(self, body: Traveller) -> None:
        """Queues a body's joining, as far as its path and those of the members are known."""
        engine, timetable = self.engine, self._timetable
        if body in engine.finder.pushers and not _only_pushes(body, timetable.time):
            self._interrupt().finder.pushers.remove(body)
        if not engine.meets(body):
            time = first_near(engine, body, timetable.time, timetable.schedules[body].horizon)
            if time is not None:
                timetable.at(time, partial(self._join, body), body)

    def _interrupt(self) -> SolidEngine:
        """Returns the engine, standing at this time. Its next round follows at once."""
        self._plan(self._timetable.time)
        self.engine.arrive(self._timetable.time)
        return self.engine

    def _join(self, body: Traveller) -> None:
        """Halts a ball and its island, and takes them. A body that only pushes goes on as it is."""
        timetable = self._timetable
        if self.engine.meets(body):
            return
        if _only_pushes(body, timetable.time):
            self._interrupt().add_pusher(body)
            return
        island = timetable.with_islands([body])
        for each in island:
            timetable.halt(each)
        self.take([each for each in island if not each.mode.is_driven])
        if driven := [each for each in island if each.mode.is_driven]:
            self._go_on(timetable.gather(driven))

    def _plan(self, time: float) -> None:
        self._round += 1
        self._timetable.at(time, partial(self._run, self._round))

    def _run(self, planned: int) -> None:
        """Ends the engine's step, lets bodies leave, and takes the next."""
        if planned != self._round:
            return
        engine, timetable, time = self.engine, self._timetable, self._timetable.time
        engine.arrive(time)
        engine.end_ranges()
        leaving = []
        if self._has_outsiders and time >= self._last_look + _STAY:
            leaving, self._last_look = [*map(engine.release, free_groups(engine, self._joined, time - _STAY))], time
        for _ in engine.plan() if engine.members.is_member.any() else ():
            pass
        if engine.members.is_member.any():
            self._plan(engine.until)
        ended, engine.ended = engine.ended, []
        for body in ended:
            self._set_off(body)
        for group in leaving:
            for body in group:
                body.contacts.update(body.position, time)
            self._go_on(Island(group, time))
        for body in timetable.broad_phase.within(engine.finder.broad_phase.box) if self._has_outsiders else ():
            if time < body.end:
                self.watch(body)


def _only_pushes(body: Traveller, time: float) -> bool:
    return body.mode.is_driven or body.is_fixed(time)
