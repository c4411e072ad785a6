"""The shape of a track's plates, and a plate in its place."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arcs import Arc
from ..core.arrays import Floats
from ..core.model import Material
from ..core.tolerances import THICKEST_SKIN
from ..core.triangle import FACE
from ..core.vectors import AXES, Vec, across, as_vec, cross, length, unit
from ..geometry.surface import Surface
from ..geometry.world import World
from ..queries.shading import shading_normal
from ..queries.sphere import Sphere
from .boxes import OrientedBox

# In radii: how far beside a plate's middle it is struck, if the middle is on an edge between two triangles.
_BESIDE = 0.15
# A count of directions in which such a place is looked for.
_DIRECTIONS = 7
# A count: the largest triangles that face up, whose middles are tried after that.
_LARGEST = 30


class PlateKind(Enum):
    """What a plate does with the ball."""

    BOUNCE = "sends it to the next plate"
    RAIL = "lets it roll through a rest"
    CATCH = "keeps it after the last note"
    START = "lets it roll until the first note, and is not struck"


class PlatePose(NamedTuple):
    """Where a plate is."""

    location: Floats
    rotation: Floats  # 3 x 3
    scale: Floats


#: Returns the 3 x 4 matrix that a bake will read of an object in this pose, with all its rounding.
Rounding = Callable[[PlatePose], Floats]


@dataclass(frozen=True, eq=False)
class PlateShape:
    """A mesh in its own space, with the place where the ball strikes it."""

    surface: Surface
    scale: Floats
    centre: Floats  # of the ball as it strikes, with the scale applied
    normal: Vec  # the shading normal, if the surface has those

    @cached_property
    def bounds(self) -> Floats:
        """Its lowest and its highest corner, without the scale."""
        return np.array((self.surface.points.min(axis=0), self.surface.points.max(axis=0)), np.float64)

    @cached_property
    def size(self) -> Floats:
        """Its sides, with the scale."""
        size: Floats = (self.bounds[1] - self.bounds[0]) * np.abs(self.scale)
        return size

    def pose(self, centre: Vec, normal: Vec, along: Vec) -> PlatePose:
        """Returns the pose in which a ball at `centre` touches it with this normal. Its X axis is turned to `along`."""
        rotation = frame_of(normal, along) @ frame_of(self.normal, AXES[0]).T
        return PlatePose(centre - rotation @ self.centre, rotation, self.scale)


def frame_of(normal: Vec, along: Vec) -> Floats:
    """Returns the rotation that takes Z to `normal`, and X as near to `along` as that allows."""
    x = across(along, normal)
    x = unit(x if length(x) > THICKEST_SKIN else max((across(axis, normal) for axis in AXES), key=length))
    return np.array((x, cross(normal, x), normal)).T


def shape_of(surface: Surface, scale: Floats, radius: float) -> PlateShape | None:
    """Finds where a ball that comes down a mesh's Z axis strikes one face and no edge. Returns None if it does nowhere.

    The rebound from an edge would depend on the skin, which depends on all the other colliders.
    """
    scaled = replace(surface, matrices=np.eye(3, 4)[None] * scale[:, None]).copied()
    points, sphere = np.asarray(scaled.points, np.float64), Sphere(World([scaled]), radius, THICKEST_SKIN * radius)
    top, bottom = points[:, 2].max() + 2.0 * radius, points[:, 2].min() - radius
    for x, y in _places_to_strike(points, points[surface.triangles], radius):
        arc = Arc((x, y, float(top)), (0.0, 0.0, float(bottom - top)))
        if hit := sphere.sweep(arc):
            centre = arc.position_at(hit.time)
            if hit.contact.feature == FACE and len(touches := sphere.touches(centre)) == 1:
                normal = shading_normal(sphere.world, hit.contact, touches, sphere.skin)
                return PlateShape(surface, scale, np.array(centre), normal)
    return None


def _places_to_strike(points: Floats, corners: Floats, radius: float) -> Iterator[tuple[float, float]]:
    """Yields the X and Y of places above a mesh, those nearest to its middle first."""
    x, y, _ = (0.5 * (points.min(axis=0) + points.max(axis=0))).tolist()
    yield x, y
    for angle in np.linspace(0.0, math.tau, _DIRECTIONS, endpoint=False):
        yield x + _BESIDE * radius * math.cos(angle), y + _BESIDE * radius * math.sin(angle)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    for number in np.argsort(-np.abs(normals[:, 2]), kind="stable")[:_LARGEST]:
        normal = unit(as_vec((normals[number] * np.sign(normals[number, 2])).tolist()))
        x, y, _ = (corners[number].mean(axis=0) + radius * np.array(normal)).tolist()
        yield x, y


@dataclass(frozen=True, eq=False)
class Plate:
    """A plate as a bake will meet it."""

    kind: PlateKind
    shape: PlateShape
    pose: PlatePose
    matrix: Floats  # 3 x 4, as Blender rounds the pose
    material: Material

    @cached_property
    def surface(self) -> Surface:
        return replace(self.shape.surface, material=self.material, matrices=self.matrix[None]).copied()

    @cached_property
    def box(self) -> OrientedBox:
        (low, high), (location, rotation, scale) = self.shape.bounds, self.pose
        middle, half = 0.5 * (low + high) * scale, 0.5 * (high - low) * np.abs(scale)
        return OrientedBox(location + rotation @ middle, rotation.T, half)
