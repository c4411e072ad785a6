"""The pull on an exposed body: gravity and the force fields together, as an acceleration.

Each engine holds it constant for an arc or a step, and treats it just as it would gravity.
"""

import math
from typing import Any

import numpy as np

from ..core.arcs import Arc, travel_time
from ..core.arrays import Floats
from ..core.environment import Environment, Exposure
from ..core.tolerances import TINY, WAKING_PULL
from ..core.vectors import ZERO, Vec, add, add_scaled, length, scale

# In radii: how far an arc may stray from the true path, because the pull changes while it lasts.
_STRAY = 2e-5
# It may also stray by this share of its own length, or a small and fast body would need far more arcs than can show.
_STRAY_OF_THE_WAY = 1e-4
# In seconds: samples keep this far from a knot, so that rounding cannot put them on its other side.
_BESIDE_A_KNOT = 1e-9
# The greatest factor by which one try at an arc's duration differs from the last.
_MOST_CHANGE = 16.0
# An arc that could be this many times as long is tried again.
_WORTH_LENGTHENING = 1.6
#: In seconds: how often a body that sleeps looks whether its pull has changed.
WAKING_CHECK = 0.02


def pull_at(exposure: Exposure, position: Vec, velocity: Vec, time: float) -> tuple[Vec, float]:
    """Returns the pull, and the share of any change in velocity that the fields undo in a second."""
    environment, falls, response = exposure
    time += _BESIDE_A_KNOT
    gravity = environment.gravity_at(time) if falls else ZERO
    if not response:
        return gravity, 0.0
    force, damping = environment.force_at(position, velocity, time)
    return add_scaled(gravity, force, response), max(damping * response, 0.0)


def _relaxed(rate: Any, duration: float) -> Any:
    """Returns the mean share of a pull that is left, while damping at this rate wears it away.

    With it no step is unstable, however light the ball. It takes numbers or arrays.
    """
    exponent = rate * duration + TINY
    return -np.expm1(-exponent) / exponent


def pull_in_step(exposure: Exposure, position: Vec, velocity: Vec, start: float, duration: float) -> Vec:
    """Returns the mean pull in a short step."""
    pull, rate = pull_at(exposure, add_scaled(position, velocity, 0.5 * duration), velocity, start + 0.5 * duration)
    return scale(pull, float(_relaxed(rate, duration))) if rate else pull


def pulls_in_step(
    environment: Environment,
    falls: Floats,
    responses: Floats,
    motion: tuple[Floats, Floats],
    start: float,
    duration: float,
) -> Floats:
    """Returns what `pull_in_step` does, for many balls. `motion` has their positions and velocities, as columns."""
    (positions, velocities), time = motion, start + 0.5 * duration + _BESIDE_A_KNOT
    pulls: Floats = np.outer(environment.gravity_at(time), falls)
    if responses.any():
        forces, damping = environment.forces_at(positions + velocities * (0.5 * duration), velocities, time)
        pulls = (pulls + forces * responses) * _relaxed(np.maximum(damping * responses, 0.0), duration)
    return pulls


def pull_along(
    exposure: Exposure, arc: Arc, radius: float, first: tuple[Vec, float], guess: float
) -> tuple[Vec, float]:
    """Returns the mean pull on a body that is expected to take this arc, and for how much of it that pull may stand.

    `first` is what `pull_at` gives at the arc's start. The search for the duration begins at `guess`.
    """
    position, velocity, acceleration, longest, start = arc
    environment, speed, bend = exposure.environment, length(velocity), length(acceleration)
    to_knot = environment.next_knot(start + _BESIDE_A_KNOT) - start
    longest = min(longest, to_knot)
    if exposure.response and (way := environment.safe_way(position, start)) < math.inf:
        longest = min(longest, travel_time(max(way, _STRAY * radius), speed, bend))
    duration = min(guess, longest)
    while True:
        mean, change = _mean_and_change(exposure, arc, first, duration, min(duration, to_knot - 2.0 * _BESIDE_A_KNOT))
        stray = change * duration * duration / 12.0
        allowed = max(_STRAY * radius, _STRAY_OF_THE_WAY * (speed + 0.5 * bend * duration) * duration)
        # The stray grows with about this power of the duration, in relation to what is allowed.
        factor = 0.9 * (allowed / (stray + TINY)) ** 0.4
        if stray > allowed:
            duration = longest = duration * max(factor, 1.0 / _MOST_CHANGE)
        elif factor > _WORTH_LENGTHENING and duration < longest:
            duration = min(duration * min(factor, _MOST_CHANGE), longest)
        else:
            return mean, duration


def _mean_and_change(
    exposure: Exposure, arc: Arc, first: tuple[Vec, float], duration: float, last_time: float
) -> tuple[Vec, float]:
    """Returns the mean pull over so much of an arc, and by how much it changes in that time."""
    (pull, rate), half = first, 0.5 * duration
    if rate * duration > 1.0:
        # The arc's own velocity would overshoot the one that the damping leads to.
        middle, last = (
            pull_at(exposure, arc.position_at(t), arc.velocity, arc.start + t)[0] for t in (half, last_time)
        )
        left, worn = float(_relaxed(rate, duration)), length(arc.acceleration) * rate * duration
        return scale(middle, left), (max(math.dist(pull, last), 2.0 * math.dist(pull, middle)) + worn) * left
    middle, _ = pull_at(exposure, arc.position_at(half), arc.velocity_at(half), arc.start + half)
    last, _ = pull_at(exposure, arc.position_at(last_time), arc.velocity_at(last_time), arc.start + last_time)
    mean = add_scaled(middle, add_scaled(add(pull, last), middle, -2.0), 1.0 / 6.0)
    return mean, max(math.dist(pull, last), 2.0 * math.dist(pull, middle))


def wakes(pull_before: Any, change: Any) -> Any:
    """Whether a pull has changed enough to wake a body. It takes the sizes, as numbers or arrays."""
    return change > WAKING_PULL * pull_before


def waking_time(exposure: Exposure, position: Vec, start: float, end: float) -> float:
    """Returns how long a body may sleep here: until just before its pull has changed, or until `end`."""
    environment, time, (first, _) = exposure.environment, start, pull_at(exposure, position, ZERO, start)
    while (time := max(time, environment.still_until(time))) < end:
        later = min(time + WAKING_CHECK, environment.next_knot(time + _BESIDE_A_KNOT))
        if wakes(length(first), math.dist(first, pull_at(exposure, position, ZERO, 0.5 * (time + later))[0])):
            return time
        time = later
    return end
