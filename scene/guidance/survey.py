"""Measures an object and the meshes round it, as they stand now."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...physics import Arc, Sphere, World
from ...physics.core.vectors import ZERO, Vec, as_vec, scale
from ..inputs.geometry import read_bounds, read_surfaces
from ..inputs.sphere import Children, fitted_sphere
from ..probe.selection import Selection
from ..properties.settings import settings_of

# In radii: a sphere counts as this small when it is dropped, so that one which is a little way in its floor finds it.
_PROBE = 0.5
# How many triangles are looked at to find the middle of the colliders.
_SAMPLES = 200


class Survey(NamedTuple):
    """An object's sphere and its colliders, in world space."""

    centre: Vec
    radius: float
    has_shape: bool  # otherwise the radius is only the setting
    world: World

    def height_at(self, place: Vec) -> float | None:
        """Returns how far the sphere would fall from this place, or None if nothing is under it."""
        depth = 2.0 * (self.world.magnitude + abs(place[2]) + self.radius)
        hit = Sphere(self.world, _PROBE * self.radius).sweep(Arc(place, scale((0.0, 0.0, -1.0), depth), ZERO))
        return None if hit is None else max(hit.time * depth - (1.0 - _PROBE) * self.radius, 0.0)

    def points(self) -> list[Vec]:
        """Returns the centres of some triangles, spread over all the colliders."""
        count = self.world.triangle_count
        corners = self.world.corners(np.arange(0, count, 1 + count // _SAMPLES))
        return [as_vec(centre) for centre in corners.mean(axis=1).tolist()]


def survey(obj: Object, colliders: Sequence[Object], selection: Selection, depsgraph: Any) -> Survey:
    """Reads the object and these colliders. It may refuse, as a bake would."""
    matrix = np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)
    bounds = read_bounds(depsgraph, Children().of_automatic([obj])).get(obj)
    fitted = fitted_sphere(obj, bounds, np.linalg.norm(matrix[:3, :3], axis=0), depsgraph.scene.frame_current)
    middle, radius = fitted[:2] if fitted else (np.zeros(3), settings_of(obj).radius)
    surfaces = read_surfaces(depsgraph, colliders, False, selection.is_part_of_a_body, lambda _: False, 0)
    world = World(surface for own in surfaces.values() for surface in own)
    return Survey(as_vec((matrix[:3] @ np.append(middle, 1.0)).tolist()), radius, fitted is not None, world)
