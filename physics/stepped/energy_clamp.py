"""Keeps a step from adding energy, as it would by lifting bodies apart or by making an impact wait."""

import math

from ..core.model import Slide
from ..core.vectors import Vec, add_scaled, dot, multiply, scale, sub, total
from .dynamic_body import Traveller


def clamp_energy(places: dict[Traveller, Vec]) -> None:
    """For bodies that nothing drives, and where a step takes them. Their momentum stays as it is."""
    gained = 0.0
    for body, place in places.items():
        if isinstance(body.mode, Slide):
            return
        work = dot(body.gravity, sub(place, body.position))
        gained += _kinetic(body, body.motion) - _kinetic(body, body.earlier_motion) - body.body.mass * work
    if gained <= 0.0:
        return
    mass = sum(body.body.mass for body in places)
    mean = total(scale(body.velocity, body.body.mass / mass) for body in places)
    inner = sum(_kinetic(body, body.motion) for body in places) - 0.5 * mass * dot(mean, mean)
    kept = math.sqrt(1.0 - gained / inner) if inner > gained else 0.0
    for body in places:
        velocity = multiply(add_scaled(mean, sub(body.velocity, mean), kept), body.body.free)
        body.motion[:] = *velocity, *scale(body.spin, kept)


def _kinetic(body: Traveller, motion: list[float]) -> float:
    x, y, z, a, b, c = motion
    inertia = body.ball.inertia if body.ball else 0.0
    return 0.5 * body.body.mass * (x * x + y * y + z * z + inertia * (a * a + b * b + c * c))
