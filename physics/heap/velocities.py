"""One step's velocities in a heap: gravity and air, and the loads, friction and resistance of lasting contact."""

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.tolerances import FLAT, LEAST_LEVERAGE, TINY
from ..core.vector_arrays import dot, size
from ..response.air import after_air, lift_of, lifts_off
from .balls import Balls
from .coefficients import LASTING_FRICTION, RESISTANCE
from .contacts import Awake, Contacts
from .rows import ConstraintRows, Limits, Singles, axes_of, turning_jacobian

# A count: the most rounds of the solver among balls of one mass. What it leaves is mended in the following steps.
_ROUNDS = 32
# In radii over a longest step: the solve ends when a round changes no speed by more.
_SETTLED = 1e-4
#: The share of a sudden rise in load that the next step starts from. With all of it, a heap would bounce after a blow.
JOLT_KEPT = 0.5


def free_motion(balls: Balls, awake: Awake, contacts: Contacts, start: Floats, duration: float) -> Floats:
    """Returns the motions after a step in which only the air and gravity act."""
    motion = start.copy()
    _cross_creases(awake, contacts, motion, duration)
    if not balls.is_ballistic[awake.numbers].all():
        _apply_air(balls, awake, contacts, motion, duration)
    motion[:3, :-1] += awake.gravity * duration
    return motion


def _apply_air(balls: Balls, awake: Awake, contacts: Contacts, motion: Floats, duration: float) -> None:
    is_in_flight = np.ones(awake.count + 1, bool)
    is_resting = contacts.is_closed(contacts.gap) & (np.abs(contacts.closing(motion)) <= contacts.unseen_speed)
    motion, air, lying = (
        motion[:, :-1],
        balls.air_of(awake.numbers),
        contacts.sides.compress(is_resting, axis=1).ravel(),
    )
    if air.lift.any():
        lifts = np.array(lift_of(air, motion[:3], motion[3:] * awake.radius)) * awake.free
        lift, gravity = (awake.padded(each).take(lying, axis=1) for each in (lifts, awake.gravity))
        normals = contacts.normal.compress(is_resting, axis=1)
        lying = lying[~lifts_off(lift, gravity, np.concatenate([normals, -normals], axis=1))]
    is_in_flight[lying] = False
    spin = motion[3:] * (awake.radius * is_in_flight[:-1])
    velocity, faded = after_air(air, motion[:3], spin, duration)
    motion[:3] = np.array(velocity) * awake.free
    motion[3:] += (np.array(faded) - spin) / awake.radius


def solve_velocities(
    balls: Balls, awake: Awake, contacts: Contacts, start: Floats, unhindered: Floats, duration: float
) -> tuple[Floats, Indices]:
    """Returns the motions at the end of a step, and the contacts that it has solved for.

    It leaves their forces in `contacts`. An impact takes no part, but waits for the end of the step.
    """
    motion = unhindered.copy()
    is_solved = contacts.may_bear & (contacts.goes_on | (contacts.closing(start) <= contacts.unseen_speed))
    if awake.is_driven.any():
        # These only hold a driven body against the balls that push it. The rest is its controller's.
        is_solved &= ~contacts.is_steered | (contacts.closing(motion) <= contacts.unseen_speed)
    chosen = np.flatnonzero(is_solved)
    force, contacts.force = contacts.force.take(chosen, axis=1), np.zeros_like(contacts.force)
    if not (count := len(chosen)):
        return motion, chosen
    sides, (axes, jacobian, own) = contacts.sides.take(chosen, axis=1), contacts.jacobian(chosen)
    guess = dot(axes, force.astype(np.float32)[:, None])  # type: ignore[arg-type]
    if not awake.free.all():
        _add_locked_loads(balls, contacts, chosen, guess[0])
    loads = np.maximum(guess[0], 0.0)
    resisted, up, grip, resting_spin = _resistance(balls, awake, contacts, chosen, loads)
    turning_axes = axes_of(up)
    rows = ConstraintRows(
        np.concatenate([sides, np.array((resisted, np.full_like(resisted, awake.count)))], axis=1),
        np.concatenate([jacobian, turning_jacobian(turning_axes)], axis=2),
        awake.inertia,
    )
    errors, table = rows.speeds(motion), np.zeros((8, count + len(resisted)), np.float32)
    errors[:, :count] -= own
    errors[0, :count] += np.maximum(contacts.gap[chosen], 0.0) / duration
    errors[:, count:] -= dot(turning_axes, resting_spin[:, None])  # type: ignore[arg-type]
    limits, impulses, settled = Limits(*table[:4]), table[4:7], table[7]
    limits.most[:count], limits.friction[:count] = np.inf, contacts.coefficients[LASTING_FRICTION, chosen]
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
    shares = np.minimum(1.0 / duration, loads / np.maximum(pushes, TINY, dtype=np.float64) + JOLT_KEPT / usual)
    contacts.force[:, chosen] = dot(axes, impulses[:, :count], 1) * shares  # type: ignore[arg-type]
    balls.resistance[:, awake.numbers] = 0.0
    balls.resistance[:, numbers] = dot(turning_axes, impulses[:, count:], 1) / duration  # type: ignore[arg-type]
    return motion, chosen


def _add_locked_loads(balls: Balls, contacts: Contacts, chosen: Indices, loads: Floats) -> None:
    """Sets the loads on surfaces that locks keep a ball from. One that is locked in height still lies on its floor."""
    numbers, normal = contacts.numbers[0, chosen], contacts.normal.take(chosen, axis=1)
    is_locked = size(normal * balls.free.take(numbers, axis=1)) <= LEAST_LEVERAGE
    weight = np.maximum(-dot(normal, balls.unlocked_gravity.take(numbers, axis=1)), 0.0) * balls.mass[numbers]
    is_locked &= chosen >= contacts.pair_count
    loads[is_locked] = (weight * contacts.is_closed(contacts.gap)[chosen])[is_locked]


def _contrast(awake: Awake) -> float:
    """Returns how many times as many rounds the solver needs, for a heavy ball that lies on light ones."""
    return float(np.sqrt(awake.mass.max() / awake.mass.min()))


def _cross_creases(awake: Awake, contacts: Contacts, motion: Floats, duration: float) -> None:
    """Turns the balls that come to the next facet of a smooth hollow, without loss of speed."""
    first, cosine = contacts.pair_count, contacts.cosine
    if not len(cosine):
        return
    excess = contacts.closing(motion)[first:] - np.maximum(contacts.gap[first:], 0.0) / duration
    if len(
        rows := np.flatnonzero((cosine > 0.0) & (cosine < np.cos(FLAT)) & (excess > 0.0) & contacts.may_bear[first:])
    ):
        rows = rows[excess[rows].argsort(kind="stable")]
        slots = contacts.sides[0, first + rows]
        free = awake.free.take(slots, axis=1)
        carrier = contacts.planes.motion[3:6].take(rows, axis=1) * free
        velocity = motion[:3].take(slots, axis=1) - carrier
        speed, normal = size(velocity), contacts.planes.normal.take(rows, axis=1) * free
        turned = velocity + normal * np.minimum(excess[rows], speed * np.sqrt(1.0 - cosine[rows] ** 2))
        # The new facet bears the ball's weight while the gap still closes, which would cost it that much height.
        fall = -dot(awake.gravity.take(slots, axis=1), normal) * np.maximum(contacts.gap[first + rows], 0.0)
        speed = np.sqrt(
            speed * speed + 2.0 * np.clip(fall, 0.0, np.square(excess[rows] + contacts.gap[first + rows] / duration))
        )
        motion[:3, slots] = carrier + turned * (speed / np.maximum(size(turned), TINY))


def _resistance(
    balls: Balls, awake: Awake, contacts: Contacts, chosen: Indices, loads: Singles | Floats
) -> tuple[Indices, Floats, Floats, Floats]:
    """Returns the slots of the balls that meet rolling resistance, and for each its up, its torque and a spin.

    Up is towards the ball from its heaviest loads. The spin is that of the surfaces under it.
    """
    sides, size_of = contacts.sides.take(chosen, axis=1).ravel(), awake.count + 1
    resisting = loads * contacts.coefficients[RESISTANCE, chosen]
    torque = np.bincount(sides, np.tile(resisting, 2), size_of)[:-1] * balls.resisting_arm[awake.numbers]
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
