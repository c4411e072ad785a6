"""Reads the solids among the bodies: the shape of each, how it is turned, and its joint."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid
from ...physics.hulls.shape import NoBreadthError, ShapeInPlace, TooManyTrianglesError, free_shape, jointed_shape
from ..base.language import say
from ..base.limits import MOST_CONCAVE_TRIANGLES, MOST_SOLID_TRIANGLES
from ..base.messages import RefusalError
from ..inputs.shot import FittedSolid, PlannedShot
from ..inputs.sphere import Children
from ..inputs.transform_chain import Pose
from ..probe.animation_probe import AnimationProbe
from ..properties.settings import settings_of
from .checks import (
    check_constraints,
    check_parent_scale,
    check_solid_settings,
    check_spring,
    one_too_many,
    warn_of_reshaping,
)
from .choice import no_balls_among
from .joints import read_joint
from .memo import ArrayMemo
from .meshes import BodyMesh, MeshReader
from .notes import note_children_left_out, note_kept_sphere, note_new_solid, note_unused_shape

# A share of the length of an object's axis. Its matrix is a rotation times its scale if it is this near to that.
_UNSHEARED = 2e-6

_FREE, _JOINTED = ArrayMemo[ShapeInPlace](), ArrayMemo[ShapeInPlace]()


class SolidReader:
    """Reads solids as a depsgraph shows them. Those with the same mesh and scale share one shape."""

    def __init__(
        self, depsgraph: Any, bodies: Mapping[Object, Sequence[Object]], probe: AnimationProbe, room: int
    ) -> None:
        """`bodies` maps each body that may be a solid to the children that count as part of it.

        If more than `room` of the automatic ones would be solids, all of those are spheres.
        """
        asked = (obj for obj in bodies if settings_of(obj).must_be_solid() or settings_of(obj).goes_by_its_mesh())
        self._solids = {obj: bodies[obj] for obj in no_balls_among(depsgraph, {obj: bodies[obj] for obj in asked})}
        automatic = sum(each.goes_by_its_mesh() and each.may_be_solid() for each in map(settings_of, self._solids))
        self._has_room, self._probe, self._children = automatic <= room, probe, Children()
        #: The room for automatic solids that these leave.
        self.room = room - automatic if self._has_room else room
        self._depsgraph, self._meshes = depsgraph, MeshReader(depsgraph, self._solids)
        self._shapes: dict[tuple[int, bytes, bool], ShapeInPlace] = {}

    def read(self, shot: PlannedShot, pose: Pose) -> FittedSolid | None:
        """Returns the solid of a body with this pose, or None if it is no solid. It may add to the shot's notices.

        What no solid can be or do is refused, unless Shape is Automatic. Then the body is a sphere, with a note.
        """
        if shot.obj not in self._solids:
            note_unused_shape(shot)
            return None
        try:
            fitted = self._fitted(shot, pose)
        except RefusalError as refusal:
            if shot.settings.must_be_solid():
                raise
            note_kept_sphere(shot, refusal)
            return None
        note_new_solid(shot)
        if not self._solids[shot.obj] and (children := self._children.with_geometry(shot.obj)):
            note_children_left_out(shot, fitted, children, self._depsgraph)
        warn_of_reshaping(shot, self._solids[shot.obj], self._probe)
        return fitted

    def _fitted(self, shot: PlannedShot, pose: Pose) -> FittedSolid:
        obj = shot.obj
        check_solid_settings(shot)
        if not (self._has_room or shot.settings.must_be_solid()):
            raise one_too_many(shot)
        linear = np.array(obj.evaluated_get(self._depsgraph).matrix_world, np.float64)[:3, :3]
        if not (np.isfinite(linear).all() and np.linalg.det(linear) and pose.scale.all()):
            raise RefusalError(
                say(
                    '"{name}" has a scale of zero on its first frame, so it cannot be a solid. '
                    "Give it a scale on each axis, or set Shape to Sphere",
                    name=obj.name,
                )
            )
        (turn, stretch), joint = _turn_and_stretch(linear, pose), read_joint(obj, linear)
        if (key := (self._meshes.key(obj), stretch.tobytes(), joint is None)) not in self._shapes:
            self._shapes[key] = _shape_of(obj, self._meshes.mesh(obj, with_triangles=True), stretch)
        shape, position = self._shapes[key]
        fitted = FittedSolid(Solid(shape, turn, joint, shot.settings.is_directed()), position, stretch)
        check_constraints(shot, fitted)
        check_spring(shot, fitted.solid)
        check_parent_scale(shot, fitted.solid, pose)
        return fitted


def _turn_and_stretch(linear: Floats, pose: Pose) -> tuple[Floats, Floats]:
    """Splits an object's matrix into a rotation, and what comes before that: its scale, with any mirror or shear."""
    scale = pose.scale * np.cbrt(np.linalg.det(pose.parent[:3, :3]))
    # Only a constraint can make these differ.
    scale *= np.sign(np.linalg.det(linear) * scale.prod())
    left, _, right = np.linalg.svd(linear / scale)
    turn = left @ right
    is_plain = np.abs(linear / scale - turn).max() < _UNSHEARED
    return turn, np.diag(scale) if is_plain else turn.T @ linear


def _shape_of(obj: Object, mesh: BodyMesh, stretch: Floats) -> ShapeInPlace:
    """Makes the shape of a body's mesh, or refuses one that no solid can have."""
    is_free = settings_of(obj).joint == "FREE"
    if not mesh.parts:
        raise RefusalError(
            say(
                '"{name}" has no faces to make a solid of. Give it a mesh with faces, or set Shape to Sphere',
                name=obj.name,
            )
        )
    if mesh.triangle_count > MOST_SOLID_TRIANGLES:
        raise _too_dense(obj, mesh, say("a solid"), MOST_SOLID_TRIANGLES)
    points, triangles = mesh.finite_points(stretch, obj.name), mesh.triangles()
    try:
        if is_free:
            return _FREE.get([points, triangles], lambda: free_shape(points, triangles))
        return _JOINTED.get([points, triangles], lambda: jointed_shape(points, triangles, MOST_CONCAVE_TRIANGLES))
    except NoBreadthError:
        raise RefusalError(
            say(
                '"{name}" is only a line or a point, so it cannot be a solid. '
                "Give it some breadth, or set Shape to Sphere",
                name=obj.name,
            )
        ) from None
    except TooManyTrianglesError:
        raise _too_dense(obj, mesh, say("a concave part on a joint"), MOST_CONCAVE_TRIANGLES) from None


def _too_dense(obj: Object, mesh: BodyMesh, what: str, limit: int) -> RefusalError:
    return RefusalError(
        say(
            '"{name}" has {count:,} triangles, over the limit of {limit:,} for {what}. '
            "Decimate it, or bake a simpler proxy and parent it to that",
            name=obj.name,
            count=mesh.triangle_count,
            limit=limit,
            what=what,
        )
    )
