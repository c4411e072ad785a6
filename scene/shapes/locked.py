"""The meshes of locked solids, which other bodies meet as they meet a moving collider."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics import Surface
from ..base.language import say
from ..base.limits import MOST_TRIANGLES
from ..base.messages import RefusalError, quoted
from ..properties.settings import settings_of
from .choice import solids_among
from .meshes import MeshReader


def read_locked_solids(depsgraph: Any, bodies: Mapping[Object, Sequence[Object]]) -> dict[Object, Surface]:
    """Returns the faces of each solid among these locked bodies, in its own space.

    `bodies` maps each to the children that count as part of it. One without faces is left out.
    """
    candidates = {obj: children for obj, children in bodies.items() if not _plays_a_sphere(obj)}
    solids = {obj: bodies[obj] for obj in solids_among(depsgraph, candidates)}
    reader, found, triangles = MeshReader(depsgraph, solids), {}, 0
    for obj in solids:
        mesh = reader.mesh(obj, with_triangles=True)
        if (triangles := triangles + mesh.triangle_count) > MOST_TRIANGLES:
            raise RefusalError(
                say(
                    "The locked solids {names} have over {limit:,} triangles, which is the limit. "
                    "Decimate them, or set their Shape to Sphere",
                    names=quoted([each.name for each in solids]),
                    limit=MOST_TRIANGLES,
                )
            )
        if mesh.parts:
            found[obj] = Surface(obj.name, mesh.finite_points(np.eye(3), obj.name), mesh.triangles())
    return found


def _plays_a_sphere(obj: Object) -> bool:
    """Whether an automatic body was baked as a sphere. Its mesh may then pass through what it rolls on."""
    settings = settings_of(obj)
    return settings.last_bake.exists() and not (settings.last_bake.reach or settings.must_be_solid())
