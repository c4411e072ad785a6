"""One step's velocities in a heap: gravity and drag, and the loads, friction and resistance of lasting contact."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tolerances import FLAT, TINY
from ..core.vector_arrays import dot, size
from .balls import Balls
from .contacts import Awake, Contacts
from .rows import Limits, Rows, Singles, axes_of, turning_jacobian

# A count: the most rounds of the solver among balls of one mass. What it leaves is mended in the following steps.
_ROUNDS = int(__import__("os").environ.get("VR", 32))
# In radii over a longest step: the solve ends when a round changes no speed by more.
_SETTLED = float(__import__("os").environ.get("VS", 1e-4))


def solve_velocities(balls: Balls, awake: Awake, contacts: Contacts, start: Floats, duration: float) -> tuple[Floats, Indices]:
    """Returns the motions at the end of a step, from those at its start, and the contacts that it has solved for.

    It leaves their forces in `contacts`. An impact takes no part, but waits for the end of the step.
    """
    motion, closing = start.copy(), contacts.closing(start)
    _cross_creases(awake, contacts, motion, closing, duration)
    _accelerate(balls, awake, motion, duration)
    chosen = np.flatnonzero(contacts.may_bear & (contacts.goes_on | (closing <= contacts.unseen_speed)))
    force, contacts.force = contacts.force.take(chosen, axis=1), np.zeros_like(contacts.force)
    if not (count := len(chosen)):
        return motion, chosen
    sides, (axes, jacobian, own) = contacts.sides.take(chosen, axis=1), contacts.jacobian(chosen)
    guess = dot(axes, force.astype(np.float32)[:, None])  # type: ignore[arg-type]
    loads = np.maximum(guess[0], 0.0)
    resisted, up, grip, resting_spin = _resistance(balls, awake, contacts, chosen, loads)
    turning_axes = axes_of(up)
    rows = Rows(
        np.concatenate([sides, np.array((resisted, np.full_like(resisted, awake.count)))], axis=1),
        np.concatenate([jacobian, turning_jacobian(turning_axes)], axis=2),
        awake.inertia,
    )
    errors, table = rows.speeds(motion), np.zeros((8, count + len(resisted)), np.float32)
    errors[:, :count] -= own
    errors[0, :count] += np.maximum(contacts.gap[chosen], 0.0) / duration
    errors[:, count:] -= dot(turning_axes, resting_spin[:, None])  # type: ignore[arg-type]
    limits, impulses, settled = Limits(*table[:4]), table[4:7], table[7]
    limits.most[:count], limits.friction[:count] = np.inf, contacts.coefficients[3, chosen]
    limits.most[count:] = limits.grip[count:] = grip * duration
    limits.least[count:] = -limits.most[count:]
    numbers, usual = awake.numbers[resisted], max(duration, balls.longest_step[awake.numbers].min())
    impulses[:, :count] = guess * duration
    impulses[:, count:] = dot(turning_axes, balls.resistance.take(numbers, axis=1)[:, None]) * duration  # type: ignore[arg-type]
    settled[:count], settled[count:] = contacts.radius[chosen] * (_SETTLED / usual), _SETTLED / usual
    impulses = rows.solve(errors, impulses, limits, settled, round(_ROUNDS * _contrast(awake)))
    motion += rows.response(impulses)

    # A jolt is no guide to the next step's load.
    pushes = impulses[0, :count]
    shares = np.minimum(1.0 / duration, loads / np.maximum(pushes, TINY, dtype=np.float64) + JOLT / usual)
    contacts.force[:, chosen] = dot(axes, impulses[:, :count], 1) * shares  # type: ignore[arg-type]
    balls.resistance[:, awake.numbers] = 0.0
    balls.resistance[:, numbers] = dot(turning_axes, impulses[:, count:], 1) / duration  # type: ignore[arg-type]
    return motion, chosen


JOLT = float(__import__("os").environ.get("JOLT", 0.5))


def _contrast(awake: Awake) -> float:
    """Returns how many times as many rounds the solver needs, for a heavy ball that lies on light ones."""
    return float(np.sqrt(awake.mass.max() / awake.mass.min()))


def _accelerate(balls: Balls, awake: Awake, motion: Floats, duration: float) -> None:
    """Adds the air's drag as `after_drag` does, and then gravity."""
    velocity = motion[:3, :-1]
    if (drag := balls.drag[awake.numbers]).any():
        through = velocity - balls.wind.take(awake.numbers, axis=1)
        lost = drag * size(through) * duration
        velocity -= through * (lost / (1.0 + lost))
    velocity += awake.gravity * duration


def _cross_creases(awake: Awake, contacts: Contacts, motion: Floats, closing: Floats, duration: float) -> None:
    """Turns the balls that come to the next facet of a smooth hollow, without loss of speed."""
    first, cosine = contacts.pair_count, contacts.cosine
    excess = closing[first:] - np.maximum(contacts.gap[first:], 0.0) / duration
    if len(rows := np.flatnonzero((cosine > 0.0) & (cosine < np.cos(FLAT)) & (excess > 0.0) & contacts.may_bear[first:])):
        rows = rows[excess[rows].argsort(kind="stable")]
        slots, carrier = contacts.sides[0, first + rows], contacts.planes.motion[3:6].take(rows, axis=1)
        velocity = motion[:3].take(slots, axis=1) - carrier
        speed, normal = size(velocity), contacts.planes.normal.take(rows, axis=1) * awake.free.take(slots, axis=1)
        turned = velocity + normal * np.minimum(excess[rows], speed * np.sqrt(1.0 - cosine[rows] ** 2))
        motion[:3, slots] = carrier + turned * (speed / np.maximum(size(turned), TINY))


def _resistance(
    balls: Balls, awake: Awake, contacts: Contacts, chosen: Indices, loads: Singles | Floats
) -> tuple[Indices, Floats, Floats, Floats]:
    """Returns the slots of the balls that meet rolling resistance, and for each its up, its torque and a spin.

    Up is towards the ball from its heaviest loads. The spin is that of the surfaces under it.
    """
    sides, size_of = contacts.sides.take(chosen, axis=1).ravel(), awake.count + 1
    torque = np.bincount(sides, np.tile(loads, 2), size_of)[:-1] * balls.resisting_arm[awake.numbers]
    resisted = np.flatnonzero(torque > 0.0)
    weights = np.square(loads, dtype=np.float64)
    pushes = contacts.normal.take(chosen, axis=1) * weights
    up = np.array([np.bincount(sides, np.concatenate([each, -each]), size_of)[resisted] for each in pushes])
    up[2] += ~up.any(axis=0)
    spin = np.zeros_like(up)
    if contacts.planes.motion[6:].any():
        first = chosen.searchsorted(contacts.pair_count)
        spins = contacts.planes.motion[6:].take(chosen[first:] - contacts.pair_count, axis=1) * weights[first:]
        whole = np.bincount(sides, np.tile(weights, 2), size_of)[resisted]
        spin = np.array([np.bincount(sides[first : len(chosen)], each, size_of)[resisted] for each in spins]) / whole
    return resisted, up / size(up), torque[resisted], spin
