"""Finds the throw of each ball of a tune: its launcher, its instrument, its arc, and when it vanishes."""

import math
from collections import Counter
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bpy.types import Object

from ...physics.aim.landings import Landing, Top, land, lob_time
from ...physics.aim.launch_sampling import gravity_of
from ...physics.core.vectors import ZERO, Vec, length, sub, with_length
from ...physics.goals.flights import Flight
from ..animation.clock import Clock
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..inputs.shot import Shot
from ..properties.settings import BodySettings, settings_of
from .launchers import Muzzle
from .notes import Note

# Multiples of the flight time that the artist has asked for. They are tried in turn until a throw is clear.
_ARCS = (1.0, 1.2, 0.8, 1.5, 0.6, 2.0, 0.4, 3.0)
# In seconds: the longest flight of a throw by Arc. What moves is read from so long before the first note.
_LONGEST_LOB = 10.0
# In radii: a throw that is shorter has the arc of one this long, so that a ball can leave the place where it lands.
_SHORTEST_WAY = 10.0
# In seconds: the least time that a ball flies.
_SHORTEST_FLIGHT = 0.01
# In seconds as played: how early or late a ball may land. The bake samples what moves anew, which may add a little.
_LEEWAY = 0.00025
# In frames: a ball vanishes at least so long before it would strike an instrument again.
_BEFORE_STRIKE = 0.05


def longest_flight(settings: BodySettings) -> float:
    """Returns the simulated seconds that no ball flies longer than."""
    return float(max(max(_ARCS) * settings.throw_time, _LONGEST_LOB if settings.throw_by == "ARC" else 0.0))


class Throw(NamedTuple):
    """How one ball is thrown. `clock` is its range."""

    clock: Clock
    start: Vec
    direction: Vec
    speed: float
    #: Whether it has to stop where it lands, since it would strike an instrument again before its next frame.
    stops: bool = False
    has_other_arc: bool = False


class _Choice(NamedTuple):
    """One way to play a note."""

    top: Top
    muzzle: Muzzle
    spot: int  # its number among the top's
    arc: float


class Thrower:
    """Throws balls like `model`, whose range is that of `clock` and holds all the flights."""

    def __init__(
        self, source: Object, model: Shot, clock: Clock, muzzles: Sequence[Muzzle], instruments: Collection[str]
    ) -> None:
        self._name, self._settings = source.name, settings_of(source)
        self._model, self._clock, self._muzzles = model, clock, muzzles
        self._gravity, body = gravity_of(model.entry(clock)), model.body
        up = (0.0, 0.0, 1.0) if body.mode.gravity == ZERO else with_length(body.mode.gravity, -1.0)
        self._tops = {name: Top(name, model.world, model.movers, body.radius, up) for name in instruments}
        self._last: dict[str, _Choice] = {}

    def throw(self, note: Note, instruments: list[str], end: int) -> Generator[None, None, Throw]:
        """Finds a throw that plays the note on one of the instruments, and is over by the frame `end`, or refuses.

        The one that it plays goes to the end of the list, so that they take turns.
        """
        clock, blockers, has_spot = self._clock, Counter[str](), False
        due, slack = clock.time(note.frame), _LEEWAY * clock.fps * clock.scale
        if abs(clock.frame(due) - note.frame) > slack:
            text = say(
                '"{name}" cannot play {note}, since time is frozen then. Raise Time Scale, or move the note',
                name=self._name,
                note=note.label,
            )
            raise RefusalError(text)
        leeway = slack / clock.fps_at(note.frame, arriving=True)
        for choice, spot in self._choices(note, instruments):
            own, flight = self._flight(choice, spot, note.frame, end)
            found, has_spot = (yield from land(flight, choice.top, spot, due, leeway)), True
            if isinstance(found, Landing):
                self._last[choice.top.name] = choice
                instruments.append(instruments.pop(instruments.index(choice.top.name)))
                return self._finished(found, own, note.frame, choice.arc != _ARCS[0])
            blockers.update(found)
        raise self._refusal(note, instruments, [name for name, _ in blockers.most_common()], has_spot)

    def _choices(self, note: Note, instruments: Sequence[str]) -> Iterator[tuple[_Choice, Vec]]:
        """Yields the ways to play a note, each with its spot. The nearest launcher and the artist's arc come first."""
        due, free = self._clock.time(note.frame), self._model.body.free
        for top in [self._tops[name] for name in instruments]:
            places = {muzzle: muzzle.place(note.frame) for muzzle in self._muzzles}
            middles = {muzzle: next(top.spots(due, place, free), None) for muzzle, place in places.items()}
            near = {muzzle: math.dist(places[muzzle], spot) for muzzle, spot in middles.items() if spot}
            if not (muzzles := sorted(near, key=near.__getitem__)):
                continue
            yield (first := _Choice(top, muzzles[0], 0, _ARCS[0])), middles[muzzles[0]] or ZERO
            spots = {muzzle: list(top.spots(due, places[muzzle], free)) for muzzle in muzzles}
            others = [
                _Choice(top, muzzle, number, arc)
                for number in range(max(map(len, spots.values())))
                for arc in _ARCS
                for muzzle in muzzles
                if number < len(spots[muzzle])
            ]
            # What got round an obstacle last time is likely to do so again.
            for choice in sorted(others, key=lambda choice: choice != self._last.get(top.name)):
                if choice != first:
                    yield choice, spots[choice.muzzle][choice.spot]

    def _flight(self, choice: _Choice, spot: Vec, frame: float, end: int) -> tuple[Clock, Flight]:
        """Returns the range and the flight of a ball that is to be at the spot on this frame."""
        settings, clock, model = self._settings, self._clock, self._model
        time = settings.throw_time
        if settings.throw_by == "ARC" and self._gravity != ZERO:
            way = sub(spot, choice.muzzle.place(frame))
            height = settings.throw_arc * max(_SHORTEST_WAY * model.radius / (length(way) or math.inf), 1.0)
            time = lob_time(way, self._gravity, height) or time
        time = min(max(choice.arc * time, _SHORTEST_FLIGHT), longest_flight(settings))
        # If the film starts in a freeze, there is no time before that.
        start, subframe = divmod(float32.rounded(clock.frame(max(clock.time(frame) - time, 0.0))), 1.0)
        own, launcher = clock.over(int(start), end, subframe), model.launcher
        shot = replace(model, clock=own, body=replace(model.body, position=choice.muzzle.place(own.launch)))
        return own, Flight(shot.entry(clock), lambda launch: launcher.velocity(*launcher.settings_for(launch)))

    def _finished(self, landing: Landing, own: Clock, frame: float, has_other_arc: bool) -> Throw:
        """Returns the throw, with a range that ends before the ball would strike an instrument again."""
        end = own.end
        if again := next((each for each in landing.path.impacts[1:] if each.surface in self._tops), None):
            end = min(math.floor(self._clock.frame(again.time) - _BEFORE_STRIKE), end)
        # Rounding may put the landing just after its frame.
        least = math.floor(frame + _BEFORE_STRIKE) + 1
        direction, speed = self._model.launcher.settings_for(landing.launch)
        own = own.over(own.start, max(end, least), own.subframe)
        return Throw(own, landing.start, direction, speed, end < least, has_other_arc)

    def _refusal(self, note: Note, instruments: list[str], blockers: list[str], has_spot: bool) -> RefusalError:
        if blockers:
            reason = say(
                "Every arc is blocked, by {names}. Move that, or add a launcher with a clear way",
                names=quoted(blockers),
            )
        elif has_spot:
            reason = say(
                "No throw lands on its top in time. Move the launcher, or change Arc Height or Flight Time, "
                "or weaken Air Drag and force fields"
            )
        elif any(self._settings.lock_axes):
            reason = say("With Lock Axes, no launcher reaches its top. Put them in line, or unlock the axis")
        else:
            reason = say("It has no top to land on then. Give it a solid face that points up")
        return RefusalError(
            say(
                '"{name}" cannot play {note} on {instruments}. {reason}',
                name=self._name,
                note=note.label,
                instruments=quoted(instruments),
                reason=reason,
            )
        )
