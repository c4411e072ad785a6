"""Checks a simulated body against its pins and its loop, and warns of what it misses."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...physics import Entry, Trajectory
from ...physics.core.vectors import ZERO, length
from ...physics.goals.flights import Controls
from ...physics.goals.points import LAUNCH
from ...physics.goals.seams import loop_mismatch
from ...physics.goals.trials import Trial
from ...physics.response.nudges import tilt_angle
from ..animation.clock import Clock
from ..base.language import say
from ..base.notices import Notice
from ..base.units import length_text, speed_text
from ..inputs.pins import ReadPin
from ..inputs.shot import Shot
from ..properties.record import NudgedImpact, PinResults
from .pin_goals import goal_of, pinned_flights

# A count: of more missed pins than this, the rest get no warning of their own.
_MOST_WARNINGS = 8


class PinCheck:
    """The flights of one body, on the shared clock, against its pins."""

    def __init__(self, shot: Shot, clock: Clock, entries: Sequence[Entry], paths: Sequence[Trajectory]) -> None:
        self._shot, self._clock, self._entries = shot, clock, entries
        self._trial = Trial(
            tuple(Controls(ZERO, entry.body.velocity, entry.body.mode.spin) for entry in entries), paths
        )
        start = shot.entry(clock).start
        #: By the pins' numbers: when each is met, and by how much each of the others in a flight is missed.
        self._times = {pin.number: start for pin in shot.pins[:1] if pin.hold and pin.hold.start <= start}
        self._misses: dict[int, float] = {}
        for number, flight in zip(range(len(entries)), pinned_flights(shot, start), strict=False):
            after = LAUNCH
            for pin in flight.pins:
                goal = goal_of(pin, shot, number, entries)
                # A hold without a time is caught only once Solve has found one.
                if (mark := goal.arrival(self._trial, after)) and (pin.kind != "HOLD" or pin.hold):
                    self._times[pin.number], after = mark.time, mark
                else:
                    self._misses[pin.number] = goal.distance(self._trial, after)

    def holds_met(self) -> int:
        """Returns how many of its holds the body arrives at, before it misses one."""
        numbers = [pin.number for pin in self._shot.pins if pin.hold][: len(self._shot.holds)]
        return next((count for count, number in enumerate(numbers) if number not in self._times), len(numbers))

    def finished(self, whole: Trajectory) -> Shot:
        """Returns the shot with the results, and adds the warnings. `whole` has its holds too."""
        shot, clock = self._shot, self._clock
        missed = [pin for pin in shot.pins if pin.number not in self._times]
        shot.notices.extend(map(self._warning, missed[:_MOST_WARNINGS]))
        frames: list[float | None] = [pin.frame or pin.solved_frame for pin in shot.settings.pins]
        for pin in shot.pins:
            frames[pin.number] = clock.frame(self._times[pin.number]) if pin.number in self._times else None
        is_closed = shot.settings.loops() and self._check_loop(whole)
        return replace(shot, pin_results=PinResults(frames, list(self._nudges())), is_closed=is_closed)

    def _nudges(self) -> Iterator[NudgedImpact]:
        for entry, path in zip(self._entries, self._trial.paths, strict=True):
            for nudge, impact in zip(entry.body.nudges, path.impacts, strict=False):
                if nudge and not entry.body.mode.is_driven:
                    yield NudgedImpact(self._clock.frame(impact.time), tilt_angle(nudge, impact.normal), nudge.bounce)

    def _warning(self, pin: ReadPin) -> Notice:
        shot, miss = self._shot, self._misses.get(pin.number, math.inf)
        by = say(" by {length}", length=length_text(miss, shot.obj)) if 0.0 < miss < math.inf else ""
        text = say(
            '"{name}" misses {pin}{by}. {remedy}',
            name=shot.name,
            pin=pin_text(pin, self._clock),
            by=by,
            remedy=pin.flaw or say("Press Solve, and bake again"),
        )
        frame = None if pin.time is None else self._clock.frame(pin.time)
        line = say("Misses pin {number}", number=pin.number + 1)
        return Notice(line, text, frame, cure="" if pin.flaw else "SOLVE")

    def _check_loop(self, whole: Trajectory) -> bool:
        """Returns whether the loop is closed, and warns if it is not."""
        shot = self._shot
        entry, holds = shot.entry(self._clock), shot.holds
        mismatch = loop_mismatch(
            whole, entry, bool(holds) and (holds[0].end <= entry.start or holds[-1].start >= entry.end)
        )
        remedy = say("Set Subframe to 0") if shot.clock.subframe else ""
        if holds and holds[0].start <= entry.start and holds[-1].end >= entry.end:
            remedy = say('Make the animation of "{holder}" loop', holder=holds[-1].name)
        if shot.clock.subframe:
            mismatch = mismatch._replace(velocity=length(entry.body.velocity), is_closed=False)
        if not mismatch.is_closed:
            text = say(
                '"{name}" does not loop: at the seam it jumps by {length}, and its velocity by {speed}. {remedy}',
                remedy=remedy or say("Press Solve, and bake again"),
                name=shot.name,
                length=length_text(mismatch.place, shot.obj),
                speed=speed_text(mismatch.velocity, shot.obj),
            )
            shot.notices.append(Notice(say("Does not loop"), text, shot.clock.end - 1, cure="" if remedy else "SOLVE"))
        elif mismatch.changes_spin and shot.settings.spins():
            text = say('"{name}" changes its spin at the seam of its loop. Tick Change Spin, and solve', name=shot.name)
            shot.notices.append(Notice(say("Its spin does not loop"), text, shot.clock.end - 1, is_warning=False))
        return mismatch.is_closed


def pin_text(pin: ReadPin, clock: Clock) -> str:
    """Names a pin for a message."""
    text = say("pin {number}", number=pin.number + 1) + (say(' at "{target}"', target=pin.name) if pin.name else "")
    text += say(" ({side} up)", side=pin.side) if pin.side else ""
    text = text if pin.number >= 0 else say('its target "{target}"', target=pin.name)
    return (
        text if pin.time is None else say("{pin} on frame {frame:g}", pin=text, frame=round(clock.frame(pin.time), 2))
    )
