"""The time of impact of a sphere on an arc with one triangle, by conservative advancement.

The plane through the triangle's closest point, facing the centre, separates the two. The arc reaches that plane at
the root of a quadratic, and never later than it reaches the triangle. Advancing to that root and repeating serves
faces, edges and vertices alike.
"""

import math

from ..core.arcs import Arc, first_downward_root
from ..core.tolerances import CLEAR_SKINS, DEEPER_SKINS, SHALLOW_SKINS, SUNK_SKINS, TOUCH_PRECISION
from ..core.triangle import Triangle

#: A count: the most steps of conservative advancement, after which the sweep reports a hit where it has got to. An arc
#: that hugs an edge takes about ten, and any other two or three.
MOST_ADVANCES = 400


def plane_time(triangle: Triangle, arc: Arc, radius: float, skin: float) -> float:
    """Returns a lower bound on the time of impact, from the triangle's plane alone. This rules out most triangles.

    It is when the sphere touches that plane: 0 if it does already, and infinity if it does not sink into it.
    """
    (x, y, z), (vx, vy, vz), (ax, ay, az), duration, _ = arc
    nx, ny, nz = triangle.normal
    height = nx * x + ny * y + nz * z - triangle.offset
    if height < 0.0:
        height, nx, ny, nz = -height, -nx, -ny, -nz
    if height <= radius - skin:
        return 0.0
    rate, accel = nx * vx + ny * vy + nz * vz, nx * ax + ny * ay + nz * az
    if rate >= 0.0 and accel >= 0.0:
        return math.inf
    # After a bounce that takes it well clear, the touch that counts is the next.
    if height > radius or (
        rate > 0.0 and height > radius - SHALLOW_SKINS * skin and rate * rate > -2.0 * CLEAR_SKINS * accel * skin
    ):
        return first_downward_root(height - radius, rate, accel)
    return math.inf if first_downward_root(height - radius + skin, rate, accel) > duration else 0.0


def time_of_impact(
    triangle: Triangle, arc: Arc, time: float, latest: float, radius: float, skin: float
) -> tuple[float, float] | None:
    """Returns when the sphere first touches, from `time` to `latest`, and when it would be a skin deep.

    Returns None if it never gets that deep: a graze is no hit. A sphere that starts deeper than the skin hits only if
    it goes deeper still.
    """
    (x0, y0, z0), (vx0, vy0, vz0), (ax, ay, az), duration, _ = arc
    sunk_distance = radius - skin
    touch = None
    for _ in range(MOST_ADVANCES):
        half = 0.5 * time
        dx, dy, dz, _ = triangle.offset_to(
            x0 + (vx0 + ax * half) * time, y0 + (vy0 + ay * half) * time, z0 + (vz0 + az * half) * time
        )
        distance = math.hypot(dx, dy, dz)
        if distance == 0.0:
            break
        if time == 0.0 and distance < sunk_distance + DEEPER_SKINS * skin:
            sunk_distance = distance - DEEPER_SKINS * skin
        elif distance < sunk_distance + SUNK_SKINS * skin:
            break
        rate = (dx * (vx0 + ax * time) + dy * (vy0 + ay * time) + dz * (vz0 + az * time)) / distance
        accel = (dx * ax + dy * ay + dz * az) / distance
        step = first_downward_root(distance - sunk_distance, rate, accel)
        if time + step > duration:
            return None
        gap = distance - radius
        if gap > TOUCH_PRECISION * skin:
            touch = None
            step = first_downward_root(gap, rate, accel)
            if time + step > latest:
                return None
        elif rate > 0.0:
            # It is leaving and will be pulled back: the touch that counts is on the way down.
            landing = first_downward_root(gap, rate, accel)
            if landing == math.inf:
                landing = rate / -accel
            if landing > 0.5 * step:
                touch, step = None, landing
            else:
                touch = time + landing
        elif touch is None:
            touch = time
        if time + step == time:
            break
        time += step
    touch = time if touch is None else touch
    return (touch, time) if touch <= latest else None
