"""The time of impact of two spheres or capsules, each on its own arcs."""

import math
from collections.abc import Sequence

from ..core.arcs import Arc, number_at
from ..core.segments import corners_between
from ..core.tolerances import DEEPEST_START
from ..core.triangle import Triangle
from ..core.vectors import ZERO, Vec
from .time_of_impact import time_of_impact

# One body seen from the other is a sphere of both radii, and the other a point, or with a capsule a segment.
_POINT = Triangle((ZERO, ZERO, ZERO))
# In sums of the radii. From further off, rounding in the squares would spoil a closed form.
_WELL_CONDITIONED = 100.0


def pair_time_of_impact(
    ours: Sequence[Arc],
    theirs: Sequence[Arc],
    start: float,
    end: float,
    radii: tuple[float, float],
    skin: float,
    berth: float,
    segments: tuple[Vec, Vec] = (ZERO, ZERO),
) -> tuple[float | None, bool]:
    """Returns when two bodies first touch between `start` and `end`, or None, and whether they come close.

    Only a touch that would go deeper than the skin counts. They come close if the gap may be under `berth` by then.
    """
    reach, is_close = radii[0] + radii[1], False
    inside = reach - 2.0 * DEEPEST_START * (radii[0] if radii[0] < radii[1] else radii[1])
    core = _POINT if segments == (ZERO, ZERO) else Triangle(corners_between(*segments))
    i, j = number_at(ours, start), number_at(theirs, start)
    while start < end:
        (x, y, z), (vx, vy, vz), (ax, ay, az), _, since = ours[i]
        (px, py, pz), (ux, uy, uz), (bx, by, bz), _, their_since = theirs[j]
        our_end = ours[i + 1].start if i + 1 < len(ours) else end
        their_end = theirs[j + 1].start if j + 1 < len(theirs) else end
        stop, s, t = min(our_end, their_end, end), start - since, start - their_since
        # Our motion relative to theirs, which is one parabola until either arc ends.
        x += (vx + 0.5 * ax * s) * s - px - (ux + 0.5 * bx * t) * t
        y += (vy + 0.5 * ay * s) * s - py - (uy + 0.5 * by * t) * t
        z += (vz + 0.5 * az * s) * s - pz - (uz + 0.5 * bz * t) * t
        velocity = vx + ax * s - ux - bx * t, vy + ay * s - uy - by * t, vz + az * s - uz - bz * t
        dx, dy, dz = (x, y, z) if core is _POINT else core.offset_to(x, y, z)[:3]
        acceleration, duration, distance = (ax - bx, ay - by, az - bz), stop - start, math.hypot(dx, dy, dz)
        if distance < inside:
            return start, True
        closing = -(dx * velocity[0] + dy * velocity[1] + dz * velocity[2]) / distance
        # `nearest` is a lower bound on the distance between the centres, which saves most sweeps.
        if is_parting := acceleration == ZERO and closing < 0.0:
            nearest = distance
        elif acceleration == ZERO and closing > 0.0 and reach < distance < _WELL_CONDITIONED * reach and core is _POINT:
            # On a straight line the bound can be exact, and the touch is the root of a quadratic.
            speed = math.hypot(*velocity)
            along = distance * closing / speed
            aside = max((distance - along) * (distance + along), 0.0)
            nearest = math.sqrt(aside + max(along - speed * duration, 0.0) ** 2)
            if nearest < reach - 2.0 * skin:
                return start + (along - math.sqrt(reach * reach - aside)) / speed, True
        else:
            nearest = distance - (max(closing, 0.0) + 0.5 * math.hypot(*acceleration) * duration) * duration
        is_close = is_close or nearest < reach + berth
        if nearest < reach and duration > 0.0 and not is_parting:
            times = time_of_impact(core, Arc((x, y, z), velocity, acceleration, duration), 0.0, duration, reach, skin)
            if times is not None:
                return start + times[0], True
        if stop == end:
            break
        i, j, start = i + (our_end <= stop), j + (their_end <= stop), max(stop, start)
    return None, is_close
