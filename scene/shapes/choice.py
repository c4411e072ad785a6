"""Tells which bodies are solids: those that are set to be, and the automatic ones whose mesh is plainly no ball."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.hulls.roundness import is_ball
from ..base.limits import MOST_TRIANGLES
from ..inputs.sphere import Children
from ..properties.settings import settings_of
from .memo import ArrayMemo
from .meshes import MeshReader

# The digits of a body's proportions that have a say in whether it is a ball.
_DIGITS = 3

_BALLS = ArrayMemo[bool]()


def is_solid(obj: Object, depsgraph: Any) -> bool:
    """Whether a bake would make a solid of this body, as the depsgraph shows it.

    If that goes by its mesh, it reads the points, but measures them only if they are new.
    """
    settings = settings_of(obj)
    if settings.must_be_solid() or not settings.may_be_solid():
        return settings.must_be_solid()
    if settings.use_squash and settings.last_bake.exists():
        # Its mesh may show squashed just now.
        return bool(settings.last_bake.reach)
    return bool(solids_among(depsgraph, {obj: Children().shaping(obj)}))


def solids_among(depsgraph: Any, bodies: Mapping[Object, Sequence[Object]]) -> list[Object]:
    """Returns those of the bodies that are solids. `bodies` maps each to the children that count as part of it."""
    return no_balls_among(depsgraph, {obj: parts for obj, parts in bodies.items() if settings_of(obj).may_be_solid()})


def no_balls_among(depsgraph: Any, bodies: Mapping[Object, Sequence[Object]]) -> list[Object]:
    """Returns those of the bodies that are set to be solids, or whose mesh is plainly no ball."""
    reader, known = MeshReader(depsgraph, bodies), dict[tuple[Any, ...], bool]()

    def is_no_ball(obj: Object) -> bool:
        sizes = obj.evaluated_get(depsgraph).matrix_world.to_scale()[:]
        largest = max(map(abs, sizes))
        if not 0.0 < largest < np.inf:
            return False
        proportions = tuple(round(abs(size) / largest, _DIGITS) for size in sizes)
        if (key := (reader.key(obj), proportions)) not in known:
            known[key] = _is_no_ball(reader, obj, np.diag(proportions))
        return known[key]

    return [obj for obj in bodies if settings_of(obj).must_be_solid() or is_no_ball(obj)]


def _is_no_ball(reader: MeshReader, obj: Object, stretch: Floats) -> bool:
    """Whether it has faces, and they are plainly no ball. What cannot be measured is left to be a sphere."""
    mesh = reader.mesh(obj, with_triangles=False)
    if not 0 < mesh.point_count <= MOST_TRIANGLES:
        return False
    points = mesh.points(stretch)
    return not _BALLS.get([points], lambda: not np.isfinite(points).all() or is_ball(points))
