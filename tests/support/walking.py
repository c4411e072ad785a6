"""Walkers, slopes and stairs."""

import math

from .build import ball, block, ground, ribbon


def walker(location, velocity=(0, 0, 0), radius=0.25, **settings):
    return ball(location, velocity, radius, mode="SLIDE", use_gravity=True, **settings)


def ramp(degrees, start=0.0):
    """A floor, and from `start` a slope."""
    tilt = math.radians(degrees)
    return ribbon([(-20, 0, 0), (start, 0, 0), (start + 30 * math.cos(tilt), 0, 30 * math.sin(tilt))], (0, 20, 0))


def stairs(rise, tread, count=5, boxes=False):
    if boxes:
        return [ground(), *(block((i * tread + 10, 0, (i + 0.5) * rise), (20, 20, rise)) for i in range(count))]
    line = [(i * tread, 0, (i + j) * rise) for i in range(count) for j in (0, 1)]
    return [ribbon([(-20, 0, 0), *line, (20, 0, count * rise)], (0, 10, 0))]
