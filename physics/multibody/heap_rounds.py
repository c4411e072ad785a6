"""The heap's part in the event queue: it takes a step at each of its rounds, and bodies join and leave it."""

from collections.abc import Callable, Sequence
from functools import partial

from ..heap.heap import Heap
from ..islands.island import Island
from ..stepped.traveller import Traveller
from .heap_border import first_touch, sort_outsiders
from .timetable import Timetable


class HeapRounds:
    """There is no `heap` until an island is first handed to it."""

    def __init__(
        self,
        timetable: Timetable,
        set_off: Callable[[Traveller], None],
        go_on: Callable[[Island], None],
        after_step: Callable[[], None],
    ) -> None:
        """`set_off` takes a body that has ended in the heap, and `go_on` an island that has left it."""
        self._timetable, self._set_off, self._go_on, self._after_step = timetable, set_off, go_on, after_step
        self.heap: Heap | None = None
        # It counts up whenever the next round is planned anew, which cancels the one planned before.
        self._round = 0

    def interrupt(self) -> Heap:
        """Returns the heap, standing at this time. Its next round follows at once."""
        time = self._timetable.time
        self.heap = heap = self.heap or Heap(self._timetable.bodies)
        self._plan(time)
        if heap.step or heap.time < time:
            for body in heap.arrive(time):
                self._timetable.at(time, partial(self._set_off, body), body)
        return heap

    def take(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of bodies that have been halted."""
        self._timetable.hand_over(bodies)
        self.interrupt().add(bodies)

    def watch(self, body: Traveller) -> None:
        """Queues the first touch between a body and the heap, as far as the paths of both are known."""
        heap, timetable = self.heap, self._timetable
        if heap and not heap.meets(body):
            time = first_touch(heap, body, timetable.time, timetable.schedules[body].horizon)
            if time is not None:
                timetable.at(time, partial(self._join, [body]), body)

    def _join(self, bodies: Sequence[Traveller]) -> None:
        """Halts bodies and their islands, and takes them. A fixed one only becomes an obstacle."""
        timetable, heap = self._timetable, self.interrupt()
        fixed = [body for body in bodies if body.is_fixed(timetable.time) and not heap.meets(body)]
        for body in fixed:
            body.position = body.position_at(timetable.time)
            if body.is_carried:
                heap.add_mover(body)
        if standing := [body for body in fixed if not body.is_carried]:
            heap.add_obstacles(standing)
        if free := timetable.with_islands(body for body in bodies if not body.is_fixed(timetable.time)):
            for body in free:
                timetable.halt(body)
            self.take(free)

    def _plan(self, time: float) -> None:
        self._round += 1
        self._timetable.at(time, partial(self._run, self._round))

    def _run(self, planned: int) -> None:
        """Ends the heap's step, lets bodies leave and join, and takes the next."""
        if planned != self._round or not (heap := self.heap):
            return
        time = self._timetable.time
        for body in heap.arrive(time):
            self._set_off(body)
        for group in heap.let_go():
            self._go_on(self._timetable.released(group))
        while heap.balls.is_member.any() and not self._timetable.over_a_limit:
            end, outsiders = heap.plan(), self._outsiders(heap)
            near, watched = sort_outsiders(heap, outsiders, end) if heap.balls.is_awake.any() else ([], outsiders)
            if near:
                self._join(near)
            elif crushed := heap.take(end):
                for body in crushed:
                    self._set_off(body)
            else:
                self._plan(heap.until)
                for body in self._outsiders(heap) if heap.step and heap.step.has_strayed else watched:
                    self.watch(body)
                self._after_step()
                return

    def _outsiders(self, heap: Heap) -> list[Traveller]:
        """Returns the bodies whose boxes meet the heap's, and that it does not keep out of yet."""
        found = self._timetable.broad_phase.within(heap.neighbours.box)
        return [body for body in found if self._timetable.time < body.end and not heap.meets(body)]
