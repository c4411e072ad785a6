"""A heap from step to step: who joins it, how long a step may be, and who leaves it."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Indices
from ..core.model import Outcome
from ..core.tolerances import MAX_STEP_DISTANCE
from ..core.vector_arrays import size
from ..stepped.traveller import Traveller
from .balls import Balls
from .candidates import MovingCandidates
from .drivers import answer_surfaces, steer, until_impact
from .events import caught, crushed_by, note_breaches, note_impacts
from .pulls import Pulls
from .recorder import Recorder
from .sleep import Sleep
from .step import HeapState, Step

#: The steps of all the balls in a heap together. The limit bounds a bake's memory and its time.
MOST_HEAP_STEPS = 60_000_000
# A step counts as that of at least so many balls, since it takes about as long.
_LEAST_WORK = 60
#: In radii: the furthest that a ball goes in a step. An impact waits for the step's end, so this is how late it can be.
MOST_TRAVEL = 1.0
# A step may be this many times the usual longest. It then bends twice as far, which the planes leave room for.
_LONGER = math.sqrt(2.0)
# The share of its length at which a step is tried again, if it left a ball no room.
_AFTER_SQUEEZE = 0.25
# A count: the most tries at one step. After the last, the balls without room are crushed.
_MOST_TRIES = 4
# In longest steps: a ball leaves once it has had no neighbour for so long.
_LONELY_STEPS = 3.0
# In longest steps: all leave once no ball has leant on another for so long.
_UNLOADED_STEPS = 20.0


class Heap:
    """All the large islands of a crowd, stepped on one clock.

    Each round is `arrive`, then `add` and `plan` for as long as others are found near, and then `take`.
    """

    def __init__(self, bodies: Sequence[Traveller]) -> None:
        """Takes all of the crowd's bodies. None is a member yet."""
        self.balls = balls = Balls(bodies)
        self._state = HeapState(balls)
        self.neighbours, self.colliders = self._state.neighbours, self._state.colliders
        self._sleep, self.recorder = Sleep(balls, self.neighbours), Recorder(balls)
        self._pulls = Pulls(balls)
        #: The balls stand at `time`. Their paths are known up to `until`, by `step` or because all sleep.
        self.time = self.until = -math.inf
        self.step: Step | None = None
        #: The sum over all steps of the balls that were awake.
        self.work = 0
        # Whether balls had to be held back in the last step. Shorter tries are then no help among still surfaces.
        self._is_jammed = False
        self._moving: MovingCandidates | None = None
        # When each ball last had a neighbour, and when one last leant on another.
        self._in_company, self._last_load = np.zeros_like(balls.radius), -math.inf
        # The members that are passing through a mover which they started inside.
        self._passing: list[Traveller] = []
        self._carried: set[Traveller] = set()

    def add(self, bodies: Sequence[Traveller]) -> None:
        """Makes members of bodies that stand at the heap's time."""
        balls, numbers = self.balls, self.balls.load(bodies)
        if not balls.is_member.any():
            self._last_load = self.time
        balls.is_member[numbers], self._in_company[numbers] = True, self.time
        for body in bodies:
            self.colliders.add_those_of(body, body.number)
            self._passing += [body] * bool(body.contacts.ignored)
        self._pulls.add(bodies)
        self._state.surfaces.forget(numbers)
        self._sleep.restart(numbers, self.time)
        self.recorder.begin(numbers)
        self._state.relist(numbers, balls.motion[:3].take(numbers, axis=1) * self._longest_step())

    def add_obstacles(self, bodies: Sequence[Traveller]) -> None:
        """Makes the members keep out of fixed bodies that stand still."""
        self._state.relist(self.balls.load(bodies), np.zeros((3, len(bodies))))

    def add_mover(self, body: Traveller) -> None:
        """Makes the members keep out of a fixed body that is carried along."""
        self._carried.add(body)
        for number, other in enumerate(self.balls.bodies):
            if other.layers & body.layers:
                self.colliders.add(body.as_mover(other.segment), number)

    def meets(self, body: Traveller) -> bool:
        """Whether the members keep out of this body already."""
        return bool(self.balls.is_present[body.number]) or body in self._carried

    def remove_obstacles(self, numbers: Sequence[int] | Indices) -> None:
        """Forgets these bodies, and wakes the balls round them."""
        gone = np.zeros_like(self.balls.is_present)
        gone[numbers] = True
        around = np.flatnonzero(self.neighbours.grown(gone) & self.balls.is_member)
        self._sleep.restart(around, self.time)
        self.balls.is_present[numbers] = False
        self.neighbours.drop_absent()

    def arrive(self, time: float) -> list[Traveller]:
        """Moves on to this time, which may cut a step short. Returns the bodies that have ended there."""
        step, self.step, self.time, self.until = self.step, None, time, time
        if step is None:
            return []
        step.move_to(time)
        self._sleep.note_step(step.awake.numbers, time - step.start, time)
        if step.contacts.force[:, : step.contacts.pair_count].any():
            self._last_load = time
        endings, stuck = {}, []
        if time == step.end:
            struck, speeds = step.answer_impacts()
            endings = note_impacts(self._state, step, struck, speeds) if len(struck) else {}
            stuck = caught(self._state, step, struck)
        if step.awake.is_driven.any():
            endings |= answer_surfaces(self.balls, time)
        ended = self._release(sorted({*endings, *stuck}))
        for body in ended:
            if body.number in stuck:
                body.stick_to_what_stops_it(time)
            else:
                body.contacts.update(body.position, time, arriving=True)
                body.stop(endings[body.number], time)
            if body.is_carried:
                self.remove_obstacles([body.number])
                self.add_mover(body)
        return ended

    def let_go(self) -> list[list[Traveller]]:
        """Ends the bodies whose time is over. Returns the groups that no longer need the heap, and leave it."""
        balls, time, recorder = self.balls, self.time, self.recorder
        over = np.flatnonzero(balls.is_present & (balls.end <= time))
        for body in self._release(over[balls.is_member[over]].tolist()):
            recorder.finish(body, time)
        if len(over):
            self.remove_obstacles(over)
        members = np.flatnonzero(balls.is_member)
        if not len(members):
            return []
        self._in_company[self.neighbours.pairs.ravel()] = time
        if self._moving:
            self._in_company[self._moving.labels[0]] = time
        is_unloaded = time - self._last_load > _UNLOADED_STEPS * balls.longest_step[members].max()
        if is_unloaded and not self.neighbours.table[:3].any():
            groups = [self._release(members.tolist())]
        else:
            is_lonely = time - self._in_company[members] > _LONELY_STEPS * balls.longest_step[members]
            groups = [[body] for body in self._release(members[is_lonely].tolist())]
        if groups:
            self.remove_obstacles([body.number for group in groups for body in group])
        return groups

    def release_all(self) -> list[Traveller]:
        """Lets all the members leave, and returns them."""
        numbers = np.flatnonzero(self.balls.is_member)
        bodies = self._release(numbers.tolist())
        self.remove_obstacles(numbers)
        return bodies

    def _release(self, numbers: list[int]) -> list[Traveller]:
        """Gives these members back their own state. They are still present."""
        bodies = []
        for number in numbers:
            self.recorder.end_rest(number)
            bodies.append(self.balls.release(number, self.time))
        return bodies

    def plan(self) -> float:
        """Wakes and lists the balls for the next step, and returns its end. If all sleep, that is the next change."""
        balls, time, colliders = self.balls, self.time, self.colliders
        self._restore_ignored()
        steer(balls, self.neighbours, time)
        latest = min(
            colliders.next_change(time, self.neighbours.box),
            self._pulls.next_look(time),
            float(balls.end[balls.is_present].min()),
        )
        if len(woken := self._pulls.woken(time)):
            self._sleep.restart(woken, time)
        if colliders.jumps_at(time, self.neighbours.box):
            self._sleep.rouse(balls.is_member, time)
        duration, awake = min(self._longest_step(), latest - time), np.flatnonzero(balls.is_awake)
        moves = balls.motion[:3].take(awake, axis=1) * duration
        outgrown = self.neighbours.outgrown(awake, balls.position.take(awake, axis=1), moves)
        self._state.relist(awake[outgrown], moves.compress(outgrown, axis=1))
        moving = colliders.moving(time, time + duration)
        self._update_sleep(moving.stirred() if moving else None)
        self._moving = moving = moving and moving.of_awake(balls)
        if not balls.is_awake.any():
            ahead = colliders.moving(time, latest)
            if not (ahead and len(ahead.stirred())):
                return latest
        if moving:
            duration = min(duration, moving.longest_step(balls, MOST_TRAVEL))
        if (sooner := until_impact(balls, time, duration)) < duration:
            return time + sooner
        # Even steps up to the next change, so that the last is no sliver.
        count = math.ceil((latest - time) / duration)
        return latest if count <= 1 else max(time + (latest - time) / count, math.nextafter(time, math.inf))

    def _update_sleep(self, carried: Indices | None) -> None:
        calm = self._sleep.update(carried, self.time)
        self.recorder.add_rest(calm, self.time)
        self._pulls.note_sleepers(calm, self.time)

    def _longest_step(self) -> float:
        balls = self.balls
        numbers = np.flatnonzero(balls.is_awake if balls.is_awake.any() else balls.is_member)
        # A driven body's controller counts on the steps that it has in an island.
        is_driven = balls.driven[numbers] > 0.0
        travel = np.where(is_driven, MAX_STEP_DISTANCE, MOST_TRAVEL) * balls.radius[numbers]
        longest = np.where(is_driven, 1.0, _LONGER) * balls.longest_step[numbers]
        speeds = np.maximum(size(balls.motion[:3].take(numbers, axis=1)), travel / longest)
        return float((travel / speeds).min())

    def _restore_ignored(self) -> None:
        for body in self._passing:
            if self.balls.is_member[body.number]:
                body.contacts.restore_ignored(self.balls.store(body.number).position, self.time)
                self.colliders.add_those_of(body, body.number)
        self._passing = [body for body in self._passing if body.contacts.ignored and self.balls.is_member[body.number]]

    def take(self, end: float) -> list[Traveller]:
        """Takes a step up to `end`, or a shorter one. If some have no room for any, it crushes and returns those."""
        if not self.balls.is_awake.any():
            self.until = end
            return []
        if self.work > MOST_HEAP_STEPS:
            (body,) = self._release([int(self.balls.is_awake.argmax())])
            body.stop(Outcome.TOO_MANY_HEAP_STEPS, self.time)
            return [body]
        for tries_left in range(_MOST_TRIES - 1, -1, -1):
            self._pulls.update(self.time, end)
            step = Step(self._state, self.time, end)
            if is_solved := step.solve(self._moving, self._is_jammed and tries_left == _MOST_TRIES - 1):
                break
            if tries_left and self._rouse_pressed(step):
                self._moving = (moving := self.colliders.moving(self.time, end)) and moving.of_awake(self.balls)
            elif not crushed_by(self._state, step) and (self._is_jammed or not tries_left) and step.hold_back():
                break
            elif not tries_left:
                return self._crush(crushed_by(self._state, step))
            end = max(self.time + _AFTER_SQUEEZE * (end - self.time), math.nextafter(self.time, math.inf))
        self._is_jammed = not is_solved
        note_breaches(self._state, step)
        self.step, self.until, self.work = step, step.end, self.work + max(step.awake.count, _LEAST_WORK)
        self.recorder.add_step(step.awake.numbers, step.start, step.end, *step.arcs())
        return []

    def _rouse_pressed(self, step: Step) -> bool:
        """Wakes the sleepers that a failed step has pushed against, and all beyond. Returns whether there are any."""
        pressed = step.contacts.numbers.compress(step.pushes != 0.0, axis=1).ravel()
        pressed = pressed[self.balls.is_member[pressed] & ~self.balls.is_awake[pressed]]
        if len(pressed):
            self._update_sleep(pressed)
        return bool(len(pressed))

    def _crush(self, causes: dict[int, list[str]]) -> list[Traveller]:
        crushed = self._release(list(causes))
        for body in crushed:
            body.crush(causes[body.number], self.time)
        return crushed
