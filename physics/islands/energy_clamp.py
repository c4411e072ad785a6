"""Keeps a step from adding energy, as it would by lifting bodies apart or by making an impact wait."""

import math
from collections.abc import Mapping

from ..core.vectors import Vec, add_scaled, dot, multiply, scale, sub, total
from ..stepped.dynamic_body import DynamicBody


def clamp_energy(places: Mapping[DynamicBody, Vec]) -> None:
    """Takes out any energy that these bodies have gained on their way to these places. Their momentum stays.

    It does nothing if any of them is driven.
    """
    gained = 0.0
    for body, place in places.items():
        if body.mode.is_driven:
            return
        work = dot(body.gravity, sub(place, body.position))
        gained += _kinetic(body, body.motion) - _kinetic(body, body.earlier_motion) - body.mass * work
    if gained <= 0.0:
        return
    mass = sum(body.mass for body in places)
    mean = total(scale(body.velocity, body.mass / mass) for body in places)
    inner = sum(_kinetic(body, body.motion) for body in places) - 0.5 * mass * dot(mean, mean)
    kept = math.sqrt(1.0 - gained / inner) if inner > gained else 0.0
    for body in places:
        velocity = multiply(add_scaled(mean, sub(body.velocity, mean), kept), body.free)
        body.motion[:] = *velocity, *scale(body.spin, kept)


def _kinetic(body: DynamicBody, motion: list[float]) -> float:
    x, y, z, a, b, c = motion
    return 0.5 * body.mass * (x * x + y * y + z * z + body.mode.inertia * (a * a + b * b + c * c))
