"""A triangle whose corners move on parabolas, and the sweep of a sphere against it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.arcs import Arc, first_downward_root
from ..core.tolerances import DEEPER_SKINS, DEEPEST_START, SUNK_SKINS, TOUCH_PRECISION
from ..core.triangle import Triangle
from ..core.vectors import AXES, ZERO, Vec, add, add_scaled, cross, dot, length, scale, sub
from ..queries.time_of_impact import MOST_ADVANCES

# A count: the most steps back to the time of first touch. Few are needed, since they start about a skin from it.
_NEWTON_STEPS = 6


class Snapshot(Triangle):
    """A moving triangle at one instant, with the velocities of its corners."""

    __slots__ = ("_basis", "owner", "velocities")

    def __init__(self, corners: Sequence[Vec], velocities: Sequence[Vec], index: int, owner: object) -> None:
        super().__init__(corners, index)
        self.velocities, self.owner = velocities, owner
        self._basis: tuple[Vec, Vec, Vec, Vec] | None = None

    def _edge_basis(self) -> tuple[Vec, Vec, Vec, Vec]:
        """Returns the dual basis of the two edges from the first corner, and then the rates at which those change.

        Dot products with the dual basis are barycentric coordinates. Most snapshots are not touched and never need it.
        """
        if self._basis is None:
            origin, (own, second, third) = self.corner(0), self.velocities
            u, v, duals = sub(self.corner(1), origin), sub(self.corner(2), origin), (ZERO, ZERO)
            if self.has_area:
                normal = scale(self.normal, 1.0 / dot(self.normal, cross(u, v)))
                duals = cross(v, normal), cross(normal, u)
            elif dot(u, u) > dot(v, v):
                duals = scale(u, 1.0 / dot(u, u)), ZERO
            elif dot(v, v):
                duals = ZERO, scale(v, 1.0 / dot(v, v))
            self._basis = *duals, sub(second, own), sub(third, own)
        return self._basis

    def shares(self, point: Vec) -> tuple[float, float]:
        """Returns a point's barycentric coordinates for the second and the third corner."""
        (a, b, _, _), offset = self._edge_basis(), sub(point, self.corner(0))
        return dot(a, offset), dot(b, offset)

    def velocity_of(self, point: Vec) -> Vec:
        """Returns the velocity of a point of the triangle."""
        (u, v), (_, _, p, q) = self.shares(point), self._edge_basis()
        return add_scaled(add_scaled(self.velocities[0], p, u), q, v)

    def spin(self) -> Vec:
        """Returns its angular velocity, in radians a second."""
        a, b, p, q = self._edge_basis()
        curl = add(cross(a, p), cross(b, q))
        return add_scaled(curl, self.normal, -0.5 * dot(curl, self.normal))

    def swing_of(self, normal: Vec) -> Vec:
        """Returns the rate at which a plane's normal must change for the plane to turn with the triangle."""
        a, b, p, q = self._edge_basis()
        return add_scaled(scale(a, -dot(normal, p)), b, -dot(normal, q))


def axes_of(triangle: Triangle) -> tuple[Vec, Vec, Vec]:
    """Returns orthonormal axes that turn with a triangle. One without area has the world's."""
    return (triangle.direction(0), triangle.inward(0), triangle.normal) if triangle.has_area else AXES


class MovingTriangle(NamedTuple):
    """One triangle of a kinematic collider, during one piece of its motion."""

    corners: Sequence[Arc]  # all with one start
    number: int
    owner: object  # its mover

    def at(self, time: float) -> Snapshot:
        a, b, c = self.corners
        time -= a.start
        places = a.position_at(time), b.position_at(time), c.position_at(time)
        velocities = a.velocity_at(time), b.velocity_at(time), c.velocity_at(time)
        return Snapshot(places, velocities, self.number, self.owner)

    def time_of_impact(self, arc: Arc, earliest: float, latest: float, radius: float, skin: float) -> float | None:
        """Returns when a sphere on the arc first touches, or None unless it would be a skin deep by `latest`.

        This is conservative advancement. Each step is the longer of those that two separating planes allow: one that
        turns with the triangle, and one that does not. The times are the shared clock's.
        """
        time, sunk_distance = earliest, None
        for _ in range(MOST_ADVANCES):
            snapshot, here = self.at(time), arc.from_time(time)
            offset = snapshot.offset_to(*here.position)[:3]
            distance = length(offset)
            if sunk_distance is None:
                sunk_distance = max(min(radius - skin, distance - DEEPER_SKINS * skin), radius * (1.0 - DEEPEST_START))
            if distance < sunk_distance + SUNK_SKINS * skin:
                break
            normal = scale(offset, 1.0 / distance)
            step = self._separated_for(snapshot, here, normal, snapshot.swing_of(normal), sunk_distance, latest - time)
            if time + step <= latest:
                step = max(step, self._separated_for(snapshot, here, normal, ZERO, sunk_distance, 0.0))
            if time + step > latest:
                return None
            time += step
        return self._touch_before(arc, earliest, time, radius, skin)

    def _separated_for(self, now: Snapshot, arc: Arc, normal: Vec, swing: Vec, radius: float, horizon: float) -> float:
        """Returns for how long all corners stay behind a plane that goes with the sphere, `radius` from its centre.

        The plane's normal changes at the rate `swing`. That adds a cubic term, which is bounded up to `horizon`.
        """
        times = []
        for number, corner in enumerate(self.corners):
            offset, velocity = sub(arc.position, now.corner(number)), sub(arc.velocity, now.velocities[number])
            acceleration = sub(arc.acceleration, corner.acceleration)
            rate = dot(normal, velocity) + dot(swing, offset) - radius * dot(normal, swing)
            accel = dot(normal, acceleration) + 2.0 * dot(swing, velocity) - radius * dot(swing, swing)
            accel += horizon * min(dot(swing, acceleration), 0.0)
            times.append(first_downward_root(max(dot(normal, offset) - radius, 0.0), rate, accel))
        return min(times)

    def _touch_before(self, arc: Arc, earliest: float, sunk: float, radius: float, skin: float) -> float:
        """Returns the time of first touch, by Newton's method from `sunk`, when the sphere is a skin deep."""
        time = sunk
        for _ in range(_NEWTON_STEPS):
            snapshot, here = self.at(time), arc.from_time(time)
            offset = snapshot.offset_to(*here.position)[:3]
            distance = length(offset)
            closing = dot(offset, sub(snapshot.velocity_of(sub(here.position, offset)), here.velocity))
            if abs(distance - radius) <= TOUCH_PRECISION * skin:
                break
            if closing <= 0.0:
                return sunk
            time = min(max(time + (distance - radius) * distance / closing, earliest), sunk)
        return time
