"""Beads, and jars to pour them into."""

import math

import numpy as np

from . import internal
from .build import ball
from .playback import frame_of, show

physics = internal("physics")


def column(count, width):
    """Places for balls of radius 0.1, in loose layers that fit a round jar of this radius."""
    axis = (np.arange(-20, 20) + 0.5) * 0.215
    layer = [(x, y) for x in axis for y in axis if math.hypot(x, y) < width - 0.115]
    rng, numbers = np.random.default_rng(0), np.arange(count)
    # Each layer is turned, or the balls would stand in towers for a long time.
    level = np.array([complex(*spot) for spot in layer])[numbers % len(layer)] * np.exp(0.7j * (numbers // len(layer)))
    spots = np.column_stack([level.real, level.imag, 0.12 + 0.215 * (numbers // len(layer))])
    return spots + rng.uniform(-0.007, 0.007, (count, 3))


def bead(location, radius=0.1, **settings):
    lossy = {"mode": "ROLL", "restitution": 0.3, "friction": 0.3, "rolling_resistance": 0.05}
    return ball(location, radius=radius, **lossy | settings)


def centres_after(bodies, seconds):
    show(frame_of(seconds))
    return np.array([body.matrix_world.translation for body in bodies], float)


def jar(radius, height, opening=0.0, x=0.0):
    """A `Surface` of 32 sides, with a round hole of the radius `opening` in its floor."""
    angles, rings = np.arange(32) * math.tau / 32, [(opening, 0), (radius, 0), (radius, height)]
    points = [(x + r * math.cos(a), r * math.sin(a), z) for r, z in rings for a in angles]
    quads = [(ring + i, ring + (i + 1) % 32) for ring in (0, 32) for i in range(32)]
    triangles = [triangle for a, b in quads for triangle in ((a, b, b + 32), (a, b + 32, a + 32))]
    return physics.Surface("Jar", np.array(points), np.array(triangles))


def loose_balls(spots, mode):
    return [physics.Body(tuple(spot.tolist()), (0.0, 0.0, 0.0), 0.1, mode) for spot in spots]


def simulated(balls, surfaces, end, movers=(), starts=None):
    """Returns the travellers and their crowd, once that has run."""
    world, starts = physics.World(surfaces), starts or [0.0] * len(balls)
    entries = [physics.Entry(f"Ball {i}", body, world, movers, starts[i], end) for i, body in enumerate(balls)]
    bodies = [physics.Traveller(number, entry) for number, entry in enumerate(entries)]
    crowd = physics.Crowd(bodies)
    for _ in crowd.run():
        pass
    return bodies, crowd
