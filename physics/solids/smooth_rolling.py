"""Smooth Angle among solids: rolling over gentle creases costs no speed, be they a collider's or a solid's own."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.rotation_arrays import undone
from ..core.tolerances import FLAT, TINY
from ..core.vector_arrays import cross, dot, ranges, size
from ..solid_contacts.contacts import ContactPoints
from ..solid_contacts.members import Members

# In radians: a solid is round if its height hardly changes as it is rolled by these angles.
_ROLLS = np.array((-0.6, -0.3, 0.0, 0.3, 0.6))
# A factor: a solid with less than so many times the energy to roll over its edges only rocks, which must die down.
_BRISK = 2.0


def facet_jolts(members: Members, contacts: ContactPoints, motion: Floats, excess: Floats) -> Floats:
    """Returns the closing speeds that solids owe to rolling on their own facets, where those explain an `excess`."""
    (a, b), jolts = contacts.sides, np.zeros(len(contacts))
    if not members.own_crease.any():
        return jolts
    most = (members.own_crease * np.minimum(size(motion[:3]), size(motion[3:]) * members.turning_reach))[a]
    if len(rows := np.flatnonzero((excess > 0.0) & (excess <= most) & (b == members.ground))):
        is_round = _roll_roundly(members, a[rows], contacts.normal.take(rows, axis=1), motion.take(a[rows], axis=1))
        jolts[rows] = most[rows] * is_round
    return jolts


def crease_sines(members: Members, contacts: ContactPoints, is_bearing: Flags) -> Floats:
    """Returns for each contact of a ball the sine of its gentle crease to one that bears the ball, or else zero."""
    (a, b), sines = contacts.sides, np.zeros(len(contacts))
    is_on_facets = ~members.is_solid[a] & (members.is_solid[b] | (b == members.ground))
    if not len(bearing := np.flatnonzero(is_on_facets & is_bearing)):
        return sines
    keys, own = a * len(members.radius) + b, np.flatnonzero(is_on_facets)
    bearing = bearing[keys[bearing].argsort(kind="stable")]
    firsts, ends = (keys[bearing].searchsorted(keys[own], side) for side in ("left", "right"))
    own, bearing = own.repeat(ends - firsts), bearing[ranges(firsts, ends - firsts)]
    cosines = dot(contacts.normal.take(own, axis=1), contacts.normal.take(bearing, axis=1))
    is_gentle = (cosines >= members.smooth_cosine[a[own]]) & (cosines < np.cos(FLAT))
    np.maximum.at(sines, own[is_gentle], np.sqrt(1.0 - np.square(cosines[is_gentle])))
    return sines


def regained(members: Members, contacts: ContactPoints, losses: Floats, motion: Floats, is_on_crease: Flags) -> Floats:
    """Returns the changes of the motions that give back what smooth rolling on still colliders has lost in a step.

    `losses` are the energies that the contacts have taken along their normals. `is_on_crease` is for the balls.
    """
    (a, b), factors = contacts.sides, np.zeros(len(members.radius))
    is_pressed, may_regain = losses != 0.0, is_on_crease | (members.own_crease > 0.0)
    is_shared = is_pressed & ((b != members.ground) | contacts.surface.any(axis=0))
    may_regain[contacts.sides.compress(is_shared, axis=1)] = False
    if not len(rows := np.flatnonzero(is_pressed & may_regain[a])):
        return motion * 0.0
    rows = rows[np.abs(losses[rows]).argsort(kind="stable")[::-1]]
    numbers, hardest = np.unique(a[rows], return_index=True)
    own, is_smooth = motion[:, numbers], ~members.is_solid[numbers]
    if len(places := np.flatnonzero(~is_smooth)):
        normals = contacts.normal.take(rows[hardest[places]], axis=1)
        is_smooth[places] = _roll_roundly(members, numbers[places], normals, own[:, places])
    shares = np.bincount(a[rows], losses[rows])[numbers] / np.maximum(members.energies(motion)[numbers], TINY)
    # No gentle crease takes more than this, so a greater loss is that of a landing.
    is_smooth &= np.abs(shares) <= 1.0 - np.square(members.smooth_cosine[numbers])
    factors[numbers[is_smooth]] = np.sqrt(1.0 + shares[is_smooth]) - 1.0
    changes: Floats = motion * factors
    return changes


def _roll_roundly(members: Members, numbers: Indices, normals: Floats, motion: Floats) -> Flags:
    """Whether each of some free solids rolls briskly on a round side. `normals` are those of what bears them."""
    turn, ahead = members.turn.take(numbers, axis=0), cross(motion[3:], normals)
    down, ahead = undone(turn, -normals), undone(turn, ahead / np.maximum(rates := size(ahead), TINY))
    directions = down.T[:, :, None] * np.cos(_ROLLS) + ahead.T[:, :, None] * np.sin(_ROLLS)
    heights = members.pieces.heights_along(numbers, directions)
    tops, rises = heights.max(axis=1), np.ptp(heights, axis=1)
    is_round = rises <= tops * (1.0 - np.sqrt(0.5 + 0.5 * members.smooth_cosine[numbers]))
    is_rolling: Flags = is_round & (np.square(rates * tops) > _BRISK * members.weight[numbers] * rises)
    return is_rolling
