"""The path of a body that has stuck to something that moves."""

from ..core.arcs import Arc, parabola_through
from ..core.vectors import Vec, add, dot, scale, sub, total
from .collider import mover_of
from .moving_triangle import Snapshot, axes_of


def carried_arcs(caught: Snapshot, point: Vec, centre: Vec, start: float, end: float) -> tuple[list[Arc], list[Vec]]:
    """Returns the arcs and the angular velocities of a body that is stuck to a moving triangle at `point`.

    There is one of each for each piece of the collider's motion. The centre keeps its place in the triangle's axes.
    """
    mover, (u, v) = mover_of(caught), caught.shares(point)
    assert mover is not None
    local_offset = [dot(sub(centre, point), axis) for axis in axes_of(caught)]

    def centre_on(now: Snapshot) -> Vec:
        foot = total(scale(now.corner(number), share) for number, share in enumerate((1.0 - u - v, u, v)))
        return add(foot, total(scale(axis, part) for axis, part in zip(axes_of(now), local_offset, strict=True)))

    arcs, spins = [], []
    while start < end:
        piece = mover.piece_at(start)
        stop = min(mover.times[piece + 1], end) if piece + 2 < len(mover.times) else end
        triangle = mover.triangle(piece, caught.index)
        first, middle, last = (triangle.at(time) for time in (start, 0.5 * (start + stop), stop))
        arcs.append(parabola_through(centre_on(first), centre_on(middle), centre_on(last), stop - start, start))
        spins.append(middle.spin())
        start = stop
    return arcs, spins
