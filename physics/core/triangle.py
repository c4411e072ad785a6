"""One triangle in float64: its closest point, and the regions of its face, edges and vertices."""

import math
from collections.abc import Sequence

from .tolerances import ROUNDING
from .vectors import ZERO, Vec, cross, dot, scale, sub

#: The feature that is a triangle's inside.
FACE = 0
#: The edge from corner i is the feature FIRST_EDGE + i.
FIRST_EDGE = 1
#: Corner i is the feature FIRST_VERTEX + i.
FIRST_VERTEX = 4


class Triangle:
    """A triangle that is solid from both sides. One without area is its edges alone, and has a zero normal."""

    __slots__ = ("edges", "has_area", "index", "normal", "offset")

    def __init__(self, corners: Sequence[Sequence[float]], index: int = 0) -> None:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
        ux, uy, uz = bx - ax, by - ay, bz - az
        vx, vy, vz = cx - bx, cy - by, cz - bz
        wx, wy, wz = ax - cx, ay - cy, az - cz
        nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        ab, bc, ca = math.hypot(ux, uy, uz), math.hypot(vx, vy, vz), math.hypot(wx, wy, wz)
        double_area = math.hypot(nx, ny, nz)
        self.index = index
        self.has_area = double_area > ROUNDING * (ab * ab + bc * bc)
        nx, ny, nz = (nx / double_area, ny / double_area, nz / double_area) if self.has_area else ZERO
        ux, uy, uz = (ux / ab, uy / ab, uz / ab) if ab else ZERO
        vx, vy, vz = (vx / bc, vy / bc, vz / bc) if bc else ZERO
        wx, wy, wz = (wx / ca, wy / ca, wz / ca) if ca else ZERO
        self.normal: Vec = (nx, ny, nz)
        self.offset = nx * ax + ny * ay + nz * az
        # Each edge, flat for speed: start, direction, inward normal, length, number.
        self.edges = (
            (ax, ay, az, ux, uy, uz, ny * uz - nz * uy, nz * ux - nx * uz, nx * uy - ny * ux, ab, 0),
            (bx, by, bz, vx, vy, vz, ny * vz - nz * vy, nz * vx - nx * vz, nx * vy - ny * vx, bc, 1),
            (cx, cy, cz, wx, wy, wz, ny * wz - nz * wy, nz * wx - nx * wz, nx * wy - ny * wx, ca, 2),
        )

    def corner(self, number: int) -> Vec:
        return self.edges[number % 3][0:3]

    def direction(self, edge: int) -> Vec:
        return self.edges[edge % 3][3:6]

    def inward(self, edge: int) -> Vec:
        return self.edges[edge][6:9]

    def offset_to(self, x: float, y: float, z: float) -> tuple[float, float, float, int]:
        """Returns the vector from the triangle's closest point to (x, y, z), and the feature that this point is on."""
        least, found, has_area = math.inf, None, self.has_area
        for ox, oy, oz, ux, uy, uz, ix, iy, iz, size, number in self.edges:
            dx, dy, dz = x - ox, y - oy, z - oz
            if dx * ix + dy * iy + dz * iz >= 0.0 and has_area:
                continue
            along = dx * ux + dy * uy + dz * uz
            if along <= 0.0:
                feature = FIRST_VERTEX + number
            else:
                if along >= size:
                    along, feature = size, FIRST_VERTEX + (number + 1) % 3
                else:
                    feature = FIRST_EDGE + number
                dx, dy, dz = dx - ux * along, dy - uy * along, dz - uz * along
            squared = dx * dx + dy * dy + dz * dz
            if squared < least:
                least, found = squared, (dx, dy, dz, feature)
        if found is not None:
            return found
        nx, ny, nz = self.normal
        height = dx * nx + dy * ny + dz * nz
        return (nx * height, ny * height, nz * height, FACE)

    def region(self, feature: int) -> list[tuple[Vec, Vec]]:
        """Returns a feature's Voronoi region, where it is the closest, as half-spaces of (point, inward normal)."""
        if feature == FACE:
            return [(self.corner(i), self.inward(i)) for i in range(3)]
        if feature < FIRST_VERTEX:
            i = feature - FIRST_EDGE
            return [
                (self.corner(i), self.direction(i)),
                (self.corner(i + 1), scale(self.direction(i), -1.0)),
                (self.corner(i), scale(self.inward(i), -1.0)),
            ]
        i = feature - FIRST_VERTEX
        return [(self.corner(i), scale(self.direction(i), -1.0)), (self.corner(i), self.direction(i - 1))]

    def weights(self, point: Vec) -> Vec:
        """Returns the barycentric coordinates of a point of the triangle, which must have an area."""
        a, b, c = (self.corner(i) for i in range(3))
        whole = dot(cross(sub(b, a), sub(c, a)), self.normal)
        of_a = dot(cross(sub(b, point), sub(c, point)), self.normal) / whole
        of_b = dot(cross(sub(c, point), sub(a, point)), self.normal) / whole
        return (of_a, of_b, 1.0 - of_a - of_b)

    def chord(self, heading: Vec) -> float:
        """Returns the length of the longest line across it along this unit vector."""
        sideways = cross(heading, self.normal)
        breadth = 0.5 * sum(edge[9] * abs(dot(edge[3:6], sideways)) for edge in self.edges)
        double_area = self.edges[0][9] * dot(self.inward(0), sub(self.corner(2), self.corner(0)))
        return double_area / breadth if breadth > ROUNDING * self.edges[0][9] else 0.0

    def is_crossed(self, start: Vec, end: Vec, slack: float) -> bool:
        """Whether the segment passes through, with both ends more than `slack` off the plane."""
        before, after = dot(self.normal, start) - self.offset, dot(self.normal, end) - self.offset
        if before * after >= 0.0 or min(abs(before), abs(after)) <= slack:
            return False
        share = before / (before - after)
        x, y, z = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        return math.hypot(*self.offset_to(x, y, z)[:3]) <= slack
