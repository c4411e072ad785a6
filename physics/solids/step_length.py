"""Chooses the length of a step: short enough that nothing passes through anything, and ending on a lone impact."""

import math

import numpy as np

from ..core.arrays import Floats
from ..core.vector_arrays import cross, dot, size
from ..solid_contacts.contacts import ContactPoints, Gaps, Touches
from ..solid_contacts.members import Members
from ..solid_contacts.tolerances import ALLOWANCE, CHORD_ERROR, LONGEST_STEP
from .approaches import Approaches, curving

# In radians: the most that an uneven solid turns in a step, since its axis of spin wanders.
_TUMBLE = 0.2
# In radii of a ball, or in reaches of a solid: the most that it slides along what it touches in a step.
_SLIDE = 0.35
# In scales: a contact with a wider gap does not count as touching for these limits.
_CLOSE = 0.1
# A count of bodies: if so many have an impact in one step, it is not cut short, and they wait for its end.
_THRONG = 4.0
# A count: among no more bodies than this that are awake, every impact ends a step.
_FEW = 6
# An impact is looked at if it seems due within so many steps, since turning can bring it sooner.
_DUE = 1.2
# The share of a step that is taken in any case, or a rattle would never end.
_LEAST_SHARE = 0.005
# A factor: a step that proves so many times too long for a body that has gained speed is taken again.
_SURGE = 2.0


def step_length(members: Members, touches: Touches, approaches: Approaches, heeds_impacts: bool) -> float:
    """Returns the seconds that the next step may last. In a jam there is no end of impacts, so none is heeded."""
    longest = float(members.longest_steps().min(where=members.is_awake, initial=LONGEST_STEP))
    falling = members.gravity * (members.is_awake * 0.5 * longest)
    duration = 1.0 / max(1.0 / longest, _safe_rate(members, touches, members.motion, falling))
    return _up_to_an_impact(members, touches.contacts, approaches, duration) if heeds_impacts else duration


def safe_share(members: Members, touches: Touches, moves: Floats, duration: float) -> float | None:
    """Returns the share of a step that is safe, if its contacts have sped a body up too much for its length.

    The length was chosen from the speeds before the step, which a wedge can multiply.
    """
    expected = _SURGE * members.speeds(members.motion) * duration + _SLIDE * members.radius
    if not (members.speeds(moves) > expected)[members.is_awake].any():
        return None
    steps = duration * _safe_rate(members, touches, moves / duration, np.zeros_like(members.gravity))
    return 1.0 / steps if steps > _SURGE else None


def _safe_rate(members: Members, touches: Touches, motion: Floats, falling: Floats) -> float:
    """Returns the steps a second at which nothing passes through anything, with `falling` added to the velocities."""
    rates = [
        ((members.speeds(motion) + size(falling)) / touches.room).max(where=members.is_present, initial=0.0),
        (size(motion[3:]) * members.is_uneven).max() / _TUMBLE,
        _closing_rate(members, touches.gaps, motion, falling),
        _contact_rate(members, touches.contacts, motion),
    ]
    return float(max(rates))


def _closing_rate(members: Members, gaps: Gaps, motion: Floats, falling: Floats) -> float:
    """Returns the steps a second at which no pair closes by more than its gap and its allowance in one."""
    if not len(gaps):
        return 0.0
    own, axes = motion.take(gaps.sides, axis=1), gaps.normal[:, None]
    swings = (size(cross(own[3:], axes)) * members.turning_reach[gaps.sides]).sum(axis=0)
    along = dot(own[:3] + falling.take(gaps.sides, axis=1), axes)
    closing = along[1] - along[0] + swings + gaps.advance
    return float((closing / (np.maximum(gaps.gap, 0.0) + ALLOWANCE * gaps.margin)).max())


def _contact_rate(members: Members, contacts: ContactPoints, motion: Floats) -> float:
    """Returns the steps a second at which the points that touch keep near their chords, and stay under the bodies."""
    if not len(close := np.flatnonzero(contacts.gap < _CLOSE * contacts.scale)):
        return 0.0
    contacts = contacts.take(close)
    velocities, accelerations = curving(members, contacts, motion)
    bending = np.abs(dot(accelerations, contacts.normal)) / (8.0 * CHORD_ERROR * contacts.scale)
    sliding = size(velocities) / (_SLIDE * members.reach[contacts.sides].min(axis=0))
    return max(math.sqrt(bending.max()), float(sliding.max()))


def _up_to_an_impact(members: Members, contacts: ContactPoints, approaches: Approaches, duration: float) -> float:
    """Returns the time to the first impact, if that is within the duration and few others are."""
    closing, pull = approaches.closing, approaches.pull
    is_due = (
        approaches.is_blow & ~approaches.is_closed & (contacts.gap < (closing + pull * duration) * (_DUE * duration))
    )
    others = len(set(contacts.sides[0, is_due].tolist())) - 1
    least = others / (_THRONG - 1.0) * (int(members.is_awake.sum()) > _FEW)
    if others < 0 or least >= 1.0:
        return duration
    due, closing = contacts.take(np.flatnonzero(is_due)), closing[is_due]
    pull = pull[is_due] - dot(curving(members, due, members.motion)[1], due.normal)
    times = 2.0 * due.gap / (np.sqrt(np.maximum(closing * closing + 2.0 * pull * due.gap, 0.0)) + closing)
    return min(max(float(times.min()), duration * max(least, _LEAST_SHARE)), duration)
