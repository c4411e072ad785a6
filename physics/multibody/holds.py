"""A body that is carried, thrown and caught. Each flight between two holds is simulated as a body of its own."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.arcs import Arc, cuts_in, number_at, position_on, velocity_on
from ..core.model import Impact, Nudges, Stride, Trajectory
from ..core.tolerances import CLOSED
from ..core.vectors import ZERO, Vec, add, add_scaled, length, sub, unit
from ..kinematic.moving_ball import MovingBall
from ..stepped.dynamic_body import Entry
from ..stepped.sticking import note_first_breach

# A share of the speed, or of a radius a second: a catch that changes the velocity by less is no impact.
_GENTLE = 0.05


class Hold(NamedTuple):
    """A time in which a body rides with a point. If that has no length, it is a stroke."""

    name: str
    #: The point's path, which covers the hold and a little before, and its angular velocity on each arc.
    arcs: Sequence[Arc]
    spins: Sequence[Vec]
    start: float
    end: float
    #: For the flight that follows. The point's own velocity and spin are added to these.
    launch: Vec = ZERO
    spin: Vec = ZERO
    nudges: Nudges = ()

    def release(self) -> tuple[Vec, Vec, Vec]:
        """Returns the point's place at the end, and the velocity and the spin with which it arrives there."""
        number = number_at(self.arcs, math.nextafter(self.end, -math.inf))
        arc = self.arcs[number]
        return position_on(self.arcs, self.end), arc.velocity_at(self.end - arc.start), self.spins[number]

    def carried(self) -> tuple[list[Arc], list[Vec]]:
        """Returns the arcs and the spins of the hold itself."""
        cuts = [(arc, max(arc.start, self.start), min(arc.start + arc.duration, self.end)) for arc in self.arcs]
        spins = [spin for spin, (_, start, end) in zip(self.spins, cuts, strict=True) if start < end]
        return [arc.between(start, end) for arc, start, end in cuts if start < end], spins


def is_held_at_first(entry: Entry, holds: Sequence[Hold]) -> bool:
    return bool(holds) and holds[0].start <= entry.start


def flights_of(entry: Entry, holds: Sequence[Hold]) -> list[Entry]:
    """Returns an entry for each flight. The first has the body's own launch, also if it starts from a hold."""
    body, starts_held = entry.body, is_held_at_first(entry, holds)
    flights = [] if starts_held else [entry._replace(end=holds[0].start if holds else entry.end)]
    for number, hold in enumerate(holds):
        end = holds[number + 1].start if number + 1 < len(holds) else entry.end
        if hold.end < entry.end:
            if starts_held and not number:
                hold = hold._replace(launch=body.velocity, spin=body.mode.spin, nudges=body.nudges)
            place, velocity, spin = hold.release()
            mode = body.mode.with_spin(add(hold.spin, spin))
            thrown = replace(body, position=place, velocity=add(hold.launch, velocity), mode=mode, nudges=hold.nudges)
            flights.append(entry._replace(body=thrown, start=hold.end, end=end))
    return flights


def held_balls(entry: Entry, holds: Sequence[Hold]) -> list[MovingBall]:
    """Returns the body as others meet it while it is held."""
    carried = (hold.carried()[0] for hold in holds)
    return [MovingBall(entry.name, arcs, entry.body.radius, entry.body.segment) for arcs in carried if arcs]


def joined(entry: Entry, holds: Sequence[Hold], flights: Sequence[Trajectory]) -> Trajectory:
    """Returns the whole trajectory, from those of `flights_of`. Each flight must have arrived at its hold."""
    whole, waiting = Trajectory(), list(flights)
    if not is_held_at_first(entry, holds):
        _append(whole, waiting.pop(0))
    for hold in holds:
        arcs, spins = hold.carried()
        leaving = waiting[0].arcs[0].velocity if waiting and not arcs else velocity_on(hold.arcs, hold.start)
        _note_catch(whole, entry, hold, leaving)
        carried = Trajectory(arcs=arcs, outcome_time=hold.end)
        carried.strides = [Stride(spin) for spin in spins] if entry.body.mode.has_spin else []
        carried.jumps = [arcs[number].start for number in cuts_in(arcs, CLOSED * entry.body.radius)]
        note_first_breach(entry.world, entry.movers, entry.body.radius, carried, arcs)
        _append(whole, carried)
        if waiting:
            _append(whole, waiting.pop(0))
    return whole


def _note_catch(whole: Trajectory, entry: Entry, hold: Hold, leaving: Vec) -> None:
    """Adds the impact with which a flight ends in a hold, unless the body is taken up gently."""
    if whole.arcs:
        last = whole.arcs[-1]
        change = sub(leaving, arriving := last.velocity_at(last.duration))
        if length(change) > _GENTLE * max(length(leaving), length(arriving), entry.body.radius):
            point = add_scaled(position_on(hold.arcs, hold.start), unit(change), -entry.body.radius)
            speed = math.dist(arriving, velocity_on(hold.arcs, hold.start))
            whole.impacts.append(Impact(hold.start, point, unit(change), speed, hold.name))


def _append(whole: Trajectory, part: Trajectory) -> None:
    for name in ("arcs", "impacts", "strides", "stepped", "crowded", "glides", "jumps", "squeezed"):
        getattr(whole, name).extend(getattr(part, name))
    whole.outcome, whole.outcome_time = part.outcome, part.outcome_time
    whole.crushed_by = whole.crushed_by or part.crushed_by
    whole.eased = max(whole.eased, part.eased)
    whole.pushed_out, whole.started_in = max(whole.pushed_out, part.pushed_out), whole.started_in or part.started_in
    if part.breach:
        whole.note_breach(*part.breach)
