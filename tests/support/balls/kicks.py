"""Seeded scenes for Solve: free kicks that only spin can score, and flights that air or fields bend."""

import math

import bpy
import numpy as np

from ..aiming import aim_at
from ..build import bake, ball, block, clear, ground, key, last_for, scene
from ..pinning import pin
from ..playback import on_frame, show
from .presets import with_surface
from .sports import heading, real_ball

KINDS = ("pin", "timed pin", "target", "timed target")


def free_kick(seed, kind):
    """Returns the ball, the point to reach, its frame or 0, and the colliders.

    A wall that is too high to lob covers the straight line, and reaches up to 1.2 m past it on one side.
    """
    rng = np.random.default_rng(seed)
    distance, turn, side = rng.uniform(18, 30), rng.uniform(0, math.tau), rng.choice((-1, 1))
    ahead, left = np.array((math.cos(turn), math.sin(turn), 0)), np.array((-math.sin(turn), math.cos(turn), 0))
    last_for(4)
    goal, speed = distance * ahead + (0, 0, rng.uniform(0.4, 2.2)), rng.uniform(25, 32)
    overlap = rng.uniform(0.3, 1.2) * (distance / 30) ** 2
    wall = block(rng.uniform(0.35, 0.6) * distance * ahead + side * (overlap - 10) * left + (0, 0, 30), (0.4, 20, 60))
    wall.rotation_euler.z = turn
    body = real_ball("Football", velocity=(speed, 0, 0), solve_spin=True)
    frame = round(1 + 24 * 1.2 * distance / speed) if "timed" in kind else 0
    _set_goal(body, kind, goal, frame)
    return body, goal, frame, [with_surface(ground(), "Grass"), wall]


def _field(kind, strength, **placement):
    bpy.ops.object.effector_add(type=kind, **placement)
    bpy.context.object.field.strength = strength


def _lob(rng):
    return ball((0, 0, 1), (rng.uniform(4, 8), 0, rng.uniform(4, 8)), 0.1, mode="ROLL")


def _drive(rng):
    spin = (0, -rng.uniform(250, 900), rng.uniform(-80, 80))
    return real_ball("Golf Ball", velocity=heading(rng.uniform(45, 75), rng.uniform(10, 25)), spin=spin, key_spin=False)


def _topspin(rng):
    spin = (0, rng.uniform(200, 600), rng.uniform(-200, 200))
    return real_ball(
        "Ping-Pong", (0, 0, 1), heading(rng.uniform(10, 20), rng.uniform(10, 30)), spin=spin, key_spin=False
    )


def _gale(rng):
    _field("WIND", rng.uniform(150, 400), rotation=(math.pi / 2, 0, rng.uniform(0, math.tau)))
    return _lob(rng)


def _vortex(rng):
    _field("VORTEX", rng.uniform(10, 30), location=(2, 1, 0))
    return _lob(rng)


def _magnet(rng):
    """Without the field, it would fly straight at any speed."""
    _field("FORCE", -rng.uniform(60, 200), location=(3, 2, 4))
    return ball((0, 0, 3), (rng.uniform(4, 8), 0, 0), 0.1)


def _turning_gravity(rng):
    key(scene(), "gravity", {1: (0, 0, 0), 20: (0, rng.uniform(3, 9), -9), 50: (0, 0, 5)})
    return _lob(rng)


#: Each sets up a scene in which a flight is no parabola, and returns its body.
BENT_FLIGHTS = {
    each.__name__.strip("_"): each for each in (_drive, _topspin, _gale, _vortex, _magnet, _turning_gravity)
}


def bent_flight(name, seed, kind):
    """Returns what `free_kick` does, for a point late in a flight that was baked. The body is then aimed elsewhere."""
    last_for(8)
    floor, body = ground(reach=400), BENT_FLIGHTS[name](np.random.default_rng(seed))
    bake(body, floor)
    frame = int(0.9 * min([event.frame for event in body.carom.events()] or [40]))
    goal, frame = on_frame(body, frame), frame * ("timed" in kind)
    show(1)
    clear(body)
    body.carom.direction = (-1, -1, 0.1)
    body.carom.speed = body.carom.speed if kind == "target" else 10
    _set_goal(body, kind, goal, frame)
    return body, goal, frame, [floor]


def _set_goal(body, kind, goal, frame):
    if "pin" in kind:
        pin(body, "PASS", goal, frame)
    else:
        aim_at(body, goal, frame=frame)
