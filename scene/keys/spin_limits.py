"""The refusal and the warning for a body that spins too long or too fast for its keys."""

import math

import numpy as np

from ...physics.core.vector_arrays import size
from ...physics.fit.orientation import Orientation
from ..animation.clock import Clock
from ..base.language import say
from ..base.limits import MOST_TURNS
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..inputs.shot import Shot


def check_turns(shot: Shot, orientation: Orientation) -> None:
    """Refuses a body that turns too many times."""
    if (turns := orientation.angles.sum() / math.tau) > MOST_TURNS:
        raise RefusalError(
            say(
                '"{name}" would turn {turns:,.0f} times, over the limit of {limit:,}. '
                "Shorten its range, lower its speed or spin{or_else}",
                name=shot.name,
                turns=turns,
                limit=MOST_TURNS,
                or_else="" if shot.body.solid else say(", or switch off Key Spin"),
            )
        )


def warn_if_too_fast_for_frames(shot: Shot, orientation: Orientation) -> None:
    """Warns if the body turns further in a frame than keys on whole frames can show."""
    if (frame := _first_too_fast_for_frames(shot.clock, orientation)) is not None:
        text = say(
            '"{name}" spins more than half a turn a frame from frame {frame:.2f}, which keys on frames cannot '
            "hold. Set Keys to Exact",
            name=shot.name,
            frame=frame,
        )
        shot.notices.append(Notice(say("Spins too fast for its keys"), text, frame))


def _first_too_fast_for_frames(clock: Clock, orientation: Orientation) -> float | None:
    """Returns the first frame from which the body makes over half a turn in a frame, if it ever does."""
    if clock.ramp is None:
        return first_faster_than(clock, orientation, math.pi * clock.fps)
    times = clock.times(np.arange(clock.start, clock.end + 1.0))
    table = orientation.table
    turned = np.interp(times, np.append(table.start, clock.duration), np.append(0.0, orientation.angles.cumsum()))
    over = np.flatnonzero(np.diff(turned) > math.pi)
    return float(clock.start + over[0]) if len(over) else None


def first_faster_than(clock: Clock, orientation: Orientation, fastest: float) -> float | None:
    """Returns the first frame at which the spin exceeds `fastest` radians a second, if it ever does."""
    table = orientation.table
    if not len(over := np.flatnonzero(orientation.peaks > fastest)):
        return None
    start, rate = size(table.spin[:, over[:1]])[0], size(table.spin_rate[:, over[:1]])[0]
    return clock.frame(float(table.start[over[0]] + ((fastest - start) / rate if start < fastest else 0.0)))
