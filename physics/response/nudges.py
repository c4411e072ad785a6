"""A nudged impact: the body leaves as if the normal were tilted a little, and the surface livelier or deader.

An engine answers the impact as usual. The nudge then adds the difference that it would make to an impact with that
one surface alone. So it is the same in both engines, and it fades out smoothly. It never moves the other side.
"""

import math
from typing import NamedTuple

from ..core.model import ModeSettings, Nudge
from ..core.projection import Plane, project_to_planes
from ..core.tolerances import GLANCE
from ..core.vectors import ONES, ZERO, Vec, across, add, add_scaled, at_most, dot, length, multiply, scale, sub, unit
from .ball_impact import Wall, rebound, rebound_off_one
from .friction import slip
from .materials import Mixed
from .reflection import allowed, reflected


class Motion(NamedTuple):
    """A velocity, and an angular velocity times the radius."""

    velocity: Vec
    spin: Vec


class Blow(NamedTuple):
    """An impact that has been answered, with all that a nudge needs to know of it."""

    arriving: Motion
    leaving: Motion
    normal: Vec
    carrier: Vec  # the velocity of the surface, or of the two bodies' centre of mass
    mixed: Mixed
    kick: float
    loses_whole_speed: bool
    #: One for each thing that the body touches. They allow the velocities that enter none.
    planes: list[Plane]


def nudged(blow: Blow, nudge: Nudge, mode: ModeSettings, free: Vec) -> Motion:
    """Returns the motion with which a body leaves a nudged impact. It stays on any surface that it lies on."""
    plain = _off_one(blow, blow.normal, 1.0, mode, free)
    changed = _off_one(blow, unit(add(blow.normal, across(nudge.tilt, blow.normal))), 1.0 + nudge.bounce, mode, free)
    (velocity, spin), change = blow.leaving, sub(changed.velocity, plain.velocity)
    least = GLANCE * length(blow.arriving.velocity)
    supports = [(normal, 0.0) for normal, offset in blow.planes if dot(normal, velocity) - offset <= least]
    change = project_to_planes(change, supports[:3]) or project_to_planes(change, supports[:1]) or ZERO
    return Motion(allowed(add(velocity, change), blow.planes), add(spin, sub(changed.spin, plain.spin)))


def _off_one(blow: Blow, normal: Vec, liveliness: float, mode: ModeSettings, free: Vec) -> Motion:
    """Returns the motion after an impact with a lone surface that has this normal, in that surface's frame."""
    velocity, spin = sub(blow.arriving.velocity, multiply(blow.carrier, free)), blow.arriving.spin
    mixed = blow.mixed.at(max(-dot(normal, velocity), 0.0), length(slip(velocity, spin, normal)))
    restitution, push = liveliness * mixed.restitution, unit(multiply(normal, free))
    wall = Wall(normal, restitution, mixed.friction)
    if blow.loses_whole_speed:
        velocity = scale(reflected(velocity, [(push, 0.0)]), restitution)
    elif free == ONES and mode.has_spin and dot(normal, velocity) < 0.0:
        velocity, spin = rebound_off_one(velocity, spin, wall, mode)
    else:
        velocity, spin = rebound(velocity, spin, [wall], mode, free)
    if blow.kick:
        velocity = add_scaled(velocity, push, max(liveliness * blow.kick - dot(push, velocity), 0.0))
    return Motion(velocity, spin)


def limited(nudge: Nudge, most_angle: float, most_bounce: float) -> Nudge | None:
    """Returns the nudge cut down to these limits, or None if nothing is left of it."""
    cut = Nudge(at_most(nudge.tilt, math.tan(most_angle)), min(max(nudge.bounce, -most_bounce), most_bounce))
    return None if cut == Nudge() else cut


def tilt_angle(nudge: Nudge, normal: Vec) -> float:
    """Returns the angle by which a nudge tilts this normal."""
    return math.atan(length(across(nudge.tilt, normal)))


def nudging_impulse(nudge: Nudge, normal: Vec, impulse: float, restitution: float) -> Vec:
    """Returns the impulse that a nudge adds at a solid's contact, to tilt the blow and to scale its rebound."""
    return scale(
        add_scaled(across(nudge.tilt, normal), normal, nudge.bounce * restitution / (1.0 + restitution)), impulse
    )
