"""Meeting pins and closing loops, from end to end: read the scene, search, and only then store what was found."""

import math
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics.aim.director import Failure, Problem, direct, direct_otherwise, remedy_for
from ...physics.core.vectors import length
from ...physics.core.work import measured
from ...physics.goals.progress import Progress
from ...physics.goals.trials import Trial
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.messages import RefusalError
from ..base.progress import rescaled
from ..inputs.collider_cache import ColliderCache
from ..inputs.pins import ReadPin, read_aim_target
from ..inputs.shot import Shot
from ..probe.dependencies import influences
from ..probe.selection import Selection
from ..properties.pin_settings import stored_frame
from ..properties.settings import settings_of
from ..revision.bake_island import BakeIsland
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, groups_of, solve
from .pin_problems import Member, choose_strikers, meetings_of, members_of, parts_of, present_trial, problem_of
from .pin_refusals import advice_for, check_pins, check_runs_to_the_end, failure_text, hindrance_to, wall_advice
from .solid_advice import solid_advice
from .stored_solution import StoredSolution

# The share of the progress bar that reading the scene takes.
_READING = 0.1
# A share of the usual search. A goal gets only this if something plainly keeps the body from it, to fail sooner.
_HINDERED_EFFORT = 0.03
# A share of the usual search: each move of a drag gets so much, and then the pin counts as out of reach.
_DRAG_EFFORT = 0.008


class Directed(NamedTuple):
    """What the solver has done, for reports."""

    bodies: list[str]
    pins: int
    loops: bool
    #: The bodies whose launch it has changed.
    launched: list[str]
    #: The number of nudged impacts, the largest tilt in radians, and the largest change of a rebound.
    nudged: int
    angle: float
    bounce: float
    is_unchanged: bool


def directed_bodies(selection: Selection) -> list[Object]:
    return [obj for obj in selection.bodies if settings_of(obj).is_directed()]


class PinSolver:
    """Solves the pins and loops of the selected bodies. It may be run again after an edit of those, as in a drag."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, selection: Selection, active: Object | None) -> None:
        self._scene, self._view_layer, self._selection, self._active = scene, view_layer, selection, active
        self._directed, self.collider_cache = directed_bodies(selection), ColliderCache()
        pins = [pin for obj in self._directed for pin in settings_of(obj).pins if pin.target]
        struck = {obj for pin in pins if pin.kind == "STRIKE" for obj in (pin.target, *pin.target.children_recursive)}
        # A body that carries a target must keep to its keys, unless it is to be struck.
        carriers = {source for pin in pins for source in influences(pin.target)} - struck
        self._island = BakeIsland(selection, scene, view_layer, left_out=carriers)
        self._island.add(struck)
        self._is_quick = self._onwards = False
        self._members: list[Member] = []

    def solve(self, onwards: bool = False, is_quick: bool = False) -> Generator[float, None, Directed]:
        """Meets all the pins and stores the result, yielding its progress. Closed or refusing, it has changed nothing.

        With `onwards` it finds another solution than the present one. If it `is_quick`, it gives up soon.
        """
        self._onwards, self._is_quick = onwards, is_quick
        before = StoredSolution(self._island.selection.bodies)
        try:
            while not (yield from self._solve_once(before)):
                self._onwards = False
        except BaseException:
            before.restore()
            raise
        nudges = [nudge for each in self._members if each.has_goals for nudge in each.controls.nudges if nudge]
        return Directed(
            [obj.name for obj in self._directed],
            sum(len(settings_of(obj).pins) for obj in self._directed),
            any(settings_of(obj).loops() for obj in self._directed),
            before.relaunched(),
            len(nudges),
            math.atan(max((length(nudge.tilt) for nudge in nudges), default=0.0)),
            max((abs(nudge.bounce) for nudge in nudges), default=0.0),
            before.is_unchanged(),
        )

    def _read(self) -> Generator[float, None, tuple[list[Shot], Clock]]:
        """Reads the island's bodies. A Target becomes a last pin."""
        selection = self._island.selection
        with closing(Timeline(self._scene, self._view_layer)) as timeline:
            shots, clock = yield from read_shots(selection, timeline, selection.bodies, self.collider_cache)
            for number, shot in enumerate(shots):
                if shot.obj in self._directed and shot.settings.aim_target:
                    last = yield from read_aim_target(shot.obj, shot.clock, clock, shot.radius, timeline, selection)
                    shots[number] = replace(shot, pins=[*shot.pins, last])
        return shots, clock

    def _solve_once(self, before: StoredSolution) -> Generator[float, None, bool]:
        """Reads the scene, solves and stores. Returns False if what it has stored calls for another reading.

        That is so once a catch has been given its frame, or the shot runs into a baked body outside the island.
        """
        shots, clock = yield from rescaled(self._read(), 0.0, _READING)
        before.add(shot.obj for shot in shots)
        groups = yield from rescaled(groups_of(shots, clock), _READING, _READING)
        self._members, parts = [], []
        for group in (group for group in groups if any(shot.obj in self._directed for shot in group)):
            for shot in (shot for shot in group if shot.obj in self._directed):
                check_pins(shot, group, clock)
            members = members_of(group, clock, self._directed)
            trial = yield from measured(present_trial(members), lambda _: _READING)
            paths = dict(zip(members, trial.paths, strict=True)) if trial else {}
            check_runs_to_the_end(paths)
            met = meetings_of(members, paths)
            choose_strikers(members, paths, met, self._selection.bodies, self._active)
            self._members += members
            parts += [(part, trial if part == members else None) for part in parts_of(members, met)]
        frames: dict[tuple[Object, int], float] = {}
        for number, (part, trial) in enumerate(parts):
            ends = (_READING + (1.0 - _READING) * done / len(parts) for done in (number, number + 1))
            if (found := (yield from rescaled(self._solve_part(part, trial, clock, number), *ends))) is None:
                return False
            frames |= found
        return (yield from self._store(shots, frames))

    def _store(self, shots: Sequence[Shot], frames: dict[tuple[Object, int], float]) -> Generator[float, None, bool]:
        """Stores the controls and the pins' frames. Returns whether that is the end of the work."""
        for member in self._members:
            member.store()
        is_done = True
        for shot in shots:
            for pin in shot.pins:
                if pin.number >= 0 and (frame := frames.get((shot.obj, pin.number))) is not None:
                    stored = shot.settings.pins[pin.number]
                    is_done &= pin.kind != "HOLD" or pin.hold is not None
                    stored.solved_frame = stored.solved_frame if pin.hold else stored_frame(frame)
        if is_done and self._island.has_outsiders:
            shots, clock = yield from rescaled(self._read(), 1.0, 1.0)
            last = max(frames.values(), default=math.inf)
            for result in solve(shots, clock):
                is_done = not self._island.is_left_by(result, last) if isinstance(result, Solved) else is_done
                yield 1.0
            if not is_done:
                self._island.widen()
        return is_done

    def _solve_part(
        self, part: Sequence[Member], tried: Trial | None, clock: Clock, place: int
    ) -> Generator[float, None, dict[tuple[Object, int], float] | None]:
        """Solves some flights, and returns the frame of each of their pins, by its body and its number.

        Returns None after it has let a catch that failed have another frame.
        """
        problem, owners = problem_of(part)
        found, hindrance = yield from self._search(problem._replace(tried=tried), owners)
        if isinstance(found, Failure):
            member, pin = owners[problem.goals.index(found.goal)]
            stored: Any = pin and pin.number >= 0 and member.shot.settings.pins[pin.number]
            if pin and pin.hold and not stored.frame and stored.solved_frame and not self._is_quick:
                stored.solved_frame = 0.0
                return None
            remedy, hindrance = None, hindrance or wall_advice(found) or solid_advice(member, found)
            if not (hindrance or self._is_quick):
                remedy = yield from measured(
                    remedy_for(problem, found, [each.unlocked for each in part]), lambda _: 1.0
                )
            raise RefusalError(
                failure_text(member, pin, found, hindrance or advice_for(member, pin, remedy, clock), clock)
            )
        if self._onwards and not place:
            problem, seed = problem._replace(plan=found.trial.plan), zlib.crc32(repr(found.trial.plan).encode())
            found = (yield from direct_otherwise(problem, found, seed)) or found
        for member, controls in zip(part, found.trial.plan, strict=True):
            member.controls = controls
        marks = zip(owners, found.marks, strict=True)
        return {(member.shot.obj, pin.number if pin else -1): clock.frame(mark.time) for (member, pin), mark in marks}

    def _search(
        self, problem: Problem, owners: Sequence[tuple[Member, ReadPin | None]]
    ) -> Generator[float, None, tuple[Progress | Failure, str]]:
        """Returns the plan or the failure, and what plainly causes that. A hindered goal gets only a short search."""
        effort, is_alone = _DRAG_EFFORT if self._is_quick else 1.0, len({each.shot for each in self._members}) == 1
        for number, (goal, owner) in enumerate(zip(problem.goals, owners, strict=True)):
            if hindrance := hindrance_to(*owner, goal, is_alone):
                for count, share in ((number, effort), (number + 1, min(effort, _HINDERED_EFFORT)))[not number :]:
                    found = yield from direct(problem._replace(goals=problem.goals[:count]), share, self._is_quick)
                    if isinstance(found, Failure):
                        return found, hindrance if found.goal is goal else ""
                    problem = problem._replace(plan=found.trial.plan) if count > number else problem
        return (yield from direct(problem, effort, self._is_quick)), ""
