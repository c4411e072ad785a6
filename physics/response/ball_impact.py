"""A ball's impact with one surface or several: restitution along the normals, friction across them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core.model import ModeSettings
from ..core.projection import multipliers, project_to_halfspaces
from ..core.tolerances import ROUNDING
from ..core.vectors import ZERO, Vec, add_scaled, dot, length, multiply, sub, unit
from .friction import apply_friction
from .materials import repeated_restitution

# A wedge sends the ball from side to side. After this many turns, what still approaches is absorbed.
_MOST_ROUNDS = 200


class Wall(NamedTuple):
    """A still surface as an impact sees it, with the mixed coefficients."""

    normal: Vec
    restitution: float
    friction: float


def rebound_off_one(velocity: Vec, spin: Vec, wall: Wall, ball: ModeSettings) -> tuple[Vec, Vec]:
    """Returns what `rebound` does, in closed form, for one wall that a ball approaches with no axis locked."""
    (vx, vy, vz), (sx, sy, sz), ((nx, ny, nz), restitution, friction) = velocity, spin, wall
    inertia, closing = ball.inertia, -(nx * vx + ny * vy + nz * vz)
    push = (1.0 + restitution) * closing
    x, y, z = (
        vx + closing * nx - sy * nz + sz * ny,
        vy + closing * ny - sz * nx + sx * nz,
        vz + closing * nz - sx * ny + sy * nx,
    )
    share, slip = (1.0 + ball.spin_bounce) * inertia / (1.0 + inertia), math.hypot(x, y, z)
    if share * slip > friction * push:
        share = friction * push / slip
    x, y, z = -share * x, -share * y, -share * z
    return (
        (vx + push * nx + x, vy + push * ny + y, vz + push * nz + z),
        (sx + (y * nz - z * ny) / inertia, sy + (z * nx - x * nz) / inertia, sz + (x * ny - y * nx) / inertia),
    )


def rebound(velocity: Vec, spin: Vec, walls: Sequence[Wall], ball: ModeSettings, free: Vec) -> tuple[Vec, Vec]:
    """Returns a ball's velocity and spin after an impact with still surfaces.

    All the walls that it approaches answer together, round after round, until it approaches none.
    """
    pushes = [unit(multiply(wall.normal, free)) for wall in walls]
    planes = [(push, 0.0) for push in pushes]
    least = -ROUNDING * length(velocity)
    answered: set[int] = set()
    for _ in range(_MOST_ROUNDS):
        if all(dot(push, velocity) >= least for push in pushes):
            return velocity, spin
        found = project_to_halfspaces(velocity, planes)
        if found is None:
            return ZERO, spin
        stopped, holding = found
        limits = []
        for number, impulse in zip(
            holding, multipliers(sub(stopped, velocity), [pushes[i] for i in holding]), strict=True
        ):
            normal, restitution, friction = walls[number]
            restitution = repeated_restitution(restitution) if number in answered else restitution
            stopped = add_scaled(stopped, pushes[number], restitution * impulse)
            if friction and impulse > 0.0:
                limits.append((normal, friction * (1.0 + restitution) * impulse / dot(normal, pushes[number])))
        answered.update(holding)
        velocity, spin = apply_friction(stopped, spin, limits, ball.inertia, free, ball.spin_bounce)
    found = project_to_halfspaces(velocity, planes)
    return ZERO if found is None else found[0], spin
