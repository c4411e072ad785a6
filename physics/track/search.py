"""Places one plate after another, and backtracks where a note finds no place."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

from ..core.model import Body
from ..core.vectors import add_scaled, length, scale, sub, unit
from ..core.work import measured
from ..geometry.world import World
from .guide import Guide, guide_for
from .hops import Hops, plate_for
from .legs import TrackLeg, first_leg, next_leg
from .openings import Opening, is_playable, openings
from .plates import Plate, PlateKind
from .problem import TrackProblem
from .rails import rails
from .space import Space

# A count: the search gives up after so many dead ends in a row, without getting further than it has been.
_MOST_DEAD_ENDS = 250
# It does so sooner where something else may help: another opening in the first notes, or leaving the plane.
# It does in force fields too, where each try takes ten times as long.
_FEWER_DEAD_ENDS = 60
# A count of notes that are the first in that sense.
_EARLY = 3
# After so many dead ends in a row it goes back one plate further.
_DEAD_ENDS_A_PLATE = 4
# A count: the furthest that it goes back.
_FURTHEST_BACK = 30
# How much bolder each dead end in a row makes the hops.
_BOLDER = 0.25
# The boldest that they get.
_BOLDEST = 3.0
# In seconds: the hop after the last note is shaped like one of this length.
_LAST_HOP = 0.5


class FoundTrack(NamedTuple):
    """A finished track."""

    body: Body  # with the launch that it needs
    start: Plate | None
    plates: list[Plate]  # one for each note that had none
    is_flat: bool


class NoTrackError(Exception):
    """No place was found for the plate of one note."""

    def __init__(self, note: int, in_the_way: str) -> None:
        #: The note's number, and the name of the scenery that was most often in the way, if any was.
        self.note, self.in_the_way = note, in_the_way


def find_track(problem: TrackProblem) -> Generator[float, None, FoundTrack]:
    """Returns a track, and yields the share of its notes that have a plate. Raises `NoTrackError` if it finds none."""
    if problem.is_flat and problem.may_leave_plane:
        with suppress(NoTrackError):
            return (yield from _from_any_opening(problem))
        problem = replace(problem, is_flat=False)
    return (yield from _from_any_opening(problem))


def _from_any_opening(problem: TrackProblem) -> Generator[float, None, FoundTrack]:
    random, failure = Random(problem.seed), NoTrackError(problem.kept, "")
    for opening in openings(problem, random):
        try:
            return (yield from _Search(replace(problem, body=opening.body), random).run(opening))
        except NoTrackError as error:
            failure = error if error.note > failure.note or not failure.in_the_way else failure
            if error.note >= problem.kept + _EARLY:
                break
    raise failure


class _Search:
    """A depth-first search from one opening. It draws new plates at each visit to a note."""

    _guide: Guide

    def __init__(self, problem: TrackProblem, random: Random) -> None:
        self._problem, self._random, self._space = problem, random, Space(problem)
        self._times = [*problem.times[problem.kept :], problem.duration]

    def run(self, opening: Opening) -> Generator[float, None, FoundTrack]:
        space, count = self._space, len(self._times) - 1
        yield from self._open(opening.rail)
        self._guide = guide_for(self._problem, space, space.legs[0].arrival.position)
        furthest = dead_ends = 0
        while (step := len(space.legs) - 1) < count:
            if step > furthest:
                furthest, dead_ends = step, 0
                space.in_the_way.clear()
            if found := self._place(step, min(_BOLDER * dead_ends, _BOLDEST) * self._random.random()):
                space.push(*found)
            else:
                dead_ends += 1
                if dead_ends > self._patience(furthest):
                    raise self._failure(furthest)
                back = self._random.randint(0, min(1 + dead_ends // _DEAD_ENDS_A_PLATE, _FURTHEST_BACK))
                space.cut(max(step - back, 0) + 1)
            yield furthest / count
        return FoundTrack(
            opening.body, opening.rail, [plate for plate in space.plates[1:] if plate], self._problem.is_flat
        )

    def _patience(self, furthest: int) -> int:
        """Returns after how many dead ends in a row it gives up."""
        problem = self._problem
        has_another_way = furthest < _EARLY or (problem.is_flat and problem.may_leave_plane)
        return _FEWER_DEAD_ENDS if has_another_way or problem.body.exposure else _MOST_DEAD_ENDS

    def _open(self, rail: Plate | None) -> Generator[float, None, None]:
        """Finds the leg up to the first new plate."""
        problem, space = self._problem, self._space
        if rail and not space.has_room_for(rail):
            raise self._failure(0)
        work = first_leg(problem, problem.body, World([rail.surface]) if rail else problem.scenery, self._times[0])
        leg = yield from measured(work, lambda _: 0.0)
        if leg and leg.impacts[problem.kept :]:
            space.in_the_way[leg.impacts[problem.kept].surface] += 1
        if not (leg and is_playable(problem, leg) and (space.is_clear if rail else space.is_clear_at_start)(leg)):
            raise self._failure(0)
        space.push(rail, leg)

    def _failure(self, step: int) -> NoTrackError:
        names = self._space.in_the_way.most_common(1)
        return NoTrackError(self._problem.kept + step, names[0][0] if names else "")

    def _place(self, step: int, boldness: float) -> tuple[Plate, TrackLeg] | None:
        """Returns the first of the proposed plates that fits, with the leg that it gives."""
        problem, space = self._problem, self._space
        last, end, is_last = space.legs[-1], self._times[step + 1], step + 2 == len(self._times)
        for plate in self._endings(step, boldness) if is_last else self._plates(step, boldness):
            if space.has_room_for(plate) and (leg := next_leg(problem, last, plate, end)):
                can_go_on = is_last or (leg.flights and length(leg.arrival.velocity) >= problem.min_speed)
                if can_go_on and not leg.is_too_fast(problem) and space.is_clear(leg):
                    return plate, leg
        return None

    def _plates(self, step: int, boldness: float) -> Iterator[Plate]:
        problem, last = self._problem, self._space.legs[-1]
        start, end = self._times[step : step + 2]

        def trial(plate: Plate, until: float) -> TrackLeg | None:
            return next_leg(problem, last, plate, until)

        rolls = rails(problem, PlateKind.RAIL, last.arrival, (start, end), trial, self._random)
        hops = self._hops(step, end - start, boldness)
        return chain(rolls, hops) if problem.is_long_rest(problem.kept + step) else chain(hops, rolls)

    def _hops(self, step: int, time: float, boldness: float) -> Iterator[Plate]:
        problem, last = self._problem, self._space.legs[-1]
        hops = Hops(problem, self._guide, step, last.arrival, time)
        mode = problem.body.mode
        if problem.body.exposure or mode.drag or mode.lift:
            # One trial shows how far the air and the fields take the ball off its parabola.
            plate = next(hops.plates(self._random, boldness), None)
            if (
                plate
                and (leg := next_leg(problem, last, plate, min(last.end + time, problem.duration)))
                and leg.flights
            ):
                first = leg.arcs[0]
                hops.fall = sub(leg.arrival.position, add_scaled(first.position, first.velocity, time))
        yield from hops.plates(self._random, boldness)

    def _endings(self, step: int, boldness: float) -> Iterator[Plate]:
        """Yields last plates: first those that let the ball fly on, and then those that catch it."""
        problem, arrival = self._problem, self._space.legs[-1].arrival
        rest = problem.duration - self._times[step]
        if problem.weight * rest < 2.0 * problem.top_speed:
            yield from self._hops(step, min(rest, _LAST_HOP), boldness)
        material = problem.shape.surface.material._replace(stops=True)
        for level in (2.0, 0.9, 0.0):
            normal = unit(add_scaled(scale(unit(arrival.velocity), -1.0), problem.down, -level))
            yield plate_for(problem, PlateKind.CATCH, arrival, normal, material)
