"""Sequential impulses: solves many constraints at once, by going over them again and again.

This is where a large island spends its time, so the arithmetic is written out in scalars.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.vectors import ZERO, Vec
from ..stepped.constraints import ContactConstraint

#: What the solver needs of a constraint. The first item is its impulse so far: along the normal, and then across it.
Row = tuple[Any, ...]


class RollingResistanceRow(NamedTuple):
    """The row for rolling resistance on one ball. Spins are times its radius."""

    motion: list[float]
    up: Vec
    resting_spin: Vec  # that of the surface under it
    limit: float  # on the change of spin, about `up` and across it
    applied: list[float]


def row_of(constraint: ContactConstraint, mass: float, least: float, friction: float, impulse: list[float]) -> Row:
    """Makes the row that parts a constraint's two sides at `least` or faster.

    With a `mass` of 0, the impulse along the normal stays as it is, and only friction is solved for.
    """
    body, other = constraint.body, constraint.other
    other_mass, other_inertia = (other.inverse_mass, other.inverse_inertia) if other else (ZERO, 0.0)
    across = max(body.inverse_mass) + max(other_mass) + body.inverse_inertia + other_inertia
    own = body.motion, *body.inverse_mass, body.inverse_inertia
    return (
        impulse,
        *constraint.normal,
        mass,
        least,
        friction,
        1.0 / across if friction else 0.0,
        *own,
        constraint.motion,
        *other_mass,
        other_inertia,
    )


def apply(row: Row, push: float, fx: float = 0.0, fy: float = 0.0, fz: float = 0.0) -> None:
    """Applies an impulse to both sides of a row: `push` along the normal, and the rest across it."""
    _, nx, ny, nz, _, _, _, _, a, ax, ay, az, a_turn, b, bx, by, bz, b_turn = row
    jx, jy, jz = push * nx + fx, push * ny + fy, push * nz + fz
    x, y, z = fy * nz - fz * ny, fz * nx - fx * nz, fx * ny - fy * nx
    vx, vy, vz, sx, sy, sz = a
    a[:] = vx + jx * ax, vy + jy * ay, vz + jz * az, sx + x * a_turn, sy + y * a_turn, sz + z * a_turn
    if bx or by or bz or b_turn:
        vx, vy, vz, sx, sy, sz = b
        b[:] = vx - jx * bx, vy - jy * by, vz - jz * bz, sx + x * b_turn, sy + y * b_turn, sz + z * b_turn


def gauss_seidel(rows: Sequence[Row], brakes: Sequence[RollingResistanceRow], rounds: int, settled: float) -> None:
    """Solves the rows by projected Gauss-Seidel. It ends early once no round changes a speed by more than `settled`."""
    sqrt = math.sqrt
    for _ in range(rounds):
        restless = False
        for impulse, nx, ny, nz, mass, least, friction, across, a, ax, ay, az, a_turn, b, bx, by, bz, b_turn in rows:
            vx, vy, vz, sx, sy, sz = a
            ux, uy, uz, tx, ty, tz = b
            old, ox, oy, oz = impulse
            dx, dy, dz = vx - ux, vy - uy, vz - uz
            parting = dx * nx + dy * ny + dz * nz
            load = old + (least - parting) * mass
            if load <= 0.0:
                if not old:
                    continue
                load = 0.0
            push = load - old
            if friction:
                x, y, z = sx + tx, sy + ty, sz + tz
                fx = ox - (dx - parting * nx - y * nz + z * ny) * across
                fy = oy - (dy - parting * ny - z * nx + x * nz) * across
                fz = oz - (dz - parting * nz - x * ny + y * nx) * across
                size, limit = fx * fx + fy * fy + fz * fz, friction * load
                if size > limit * limit:
                    size = limit / sqrt(size)
                    fx, fy, fz = fx * size, fy * size, fz * size
                impulse[:] = load, fx, fy, fz
                fx, fy, fz = fx - ox, fy - oy, fz - oz
                jx, jy, jz = push * nx + fx, push * ny + fy, push * nz + fz
                x, y, z = fy * nz - fz * ny, fz * nx - fx * nz, fx * ny - fy * nx
                a[:] = vx + jx * ax, vy + jy * ay, vz + jz * az, sx + x * a_turn, sy + y * a_turn, sz + z * a_turn
                if b_turn or bx or by or bz:
                    b[:] = ux - jx * bx, uy - jy * by, uz - jz * bz, tx + x * b_turn, ty + y * b_turn, tz + z * b_turn
                if not restless:
                    restless = abs(jx) + abs(jy) + abs(jz) > settled * across
            else:
                impulse[0], jx, jy, jz = load, push * nx, push * ny, push * nz
                a[:3] = vx + jx * ax, vy + jy * ay, vz + jz * az
                b[:3] = ux - jx * bx, uy - jy * by, uz - jz * bz
                if not restless:
                    restless = abs(push) > settled * mass
        for a, (nx, ny, nz), (tx, ty, tz), limit, applied in brakes:
            ox, oy, oz = applied
            _, _, _, sx, sy, sz = a
            x, y, z = tx + ox - sx, ty + oy - sy, tz + oz - sz
            pivot = x * nx + y * ny + z * nz
            x, y, z = x - pivot * nx, y - pivot * ny, z - pivot * nz
            size = x * x + y * y + z * z
            size = limit / sqrt(size) if size > limit * limit else 1.0
            pivot = limit if pivot > limit else -limit if pivot < -limit else pivot
            applied[:] = x, y, z = x * size + pivot * nx, y * size + pivot * ny, z * size + pivot * nz
            a[3:] = sx + x - ox, sy + y - oy, sz + z - oz
            if not restless:
                restless = abs(x - ox) + abs(y - oy) + abs(z - oz) > settled
        if not restless:
            return
