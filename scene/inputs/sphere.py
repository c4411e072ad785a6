"""The sphere or the capsule that stands for a body, fitted to its own geometry or to that of its children."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import SKIN
from ...physics.core.vectors import ZERO, Vec, as_vec
from ..animation.own_modifiers import MADE_FOR
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.conflicts import reshaping_constraints
from ..probe.detail import is_rendered
from ..probe.selection import has_geometry
from ..properties.scene_settings import upright
from ..properties.settings import settings_of
from ..properties.used_settings import changed_settings
from .geometry import read_bounds

Bounds = tuple[Floats, Floats]
# In radii: how far below the top of its capsule a camera is, as eyes are below the top of a head.
_BELOW_THE_TOP = 0.5
# A share of the bounds' level sides. An origin within so much of them is in the figure, and can be on its axis.
_NEAR_THE_MIDDLE = 0.75
# The digits that a segment's length is rounded to, so that figures of one size share their extruded colliders.
_DIGITS = 6


class FittedSphere(NamedTuple):
    """A body's sphere, or the lower one of its capsule. Its centre is at `matrix_world @ middle + offset`."""

    middle: Floats  # in the object's own space. For a capsule: where its axis is level with the origin
    radius: float  # in the world
    #: In the world, so that a capsule stays upright however its object turns. A sphere has neither.
    offset: Vec = ZERO
    segment: Vec = ZERO


class Children:
    """Finds the children that give bodies their size.

    `Object.children` searches the whole file each time, and this does so once.
    """

    @cached_property
    def _by_parent(self) -> dict[Object, list[Object]]:
        found: dict[Object, list[Object]] = {}
        for obj in bpy.data.objects:
            if obj.parent and obj.users:
                found.setdefault(obj.parent, []).append(obj)
        return found

    def shaping(self, body: Object) -> list[Object]:
        """Returns the descendants whose bounds give an empty or an armature its radius, unless Radius has been set.

        Those are the rendered ones, if there are any. For any other body the list is empty. A capsule always has them,
        since they tell where its feet are, and so has a solid.
        """
        if not _takes_its_children(body):
            return []
        settings = settings_of(body)
        if not (settings.is_capsule() or settings.must_be_solid() or _is_unset(body, "radius")):
            return []
        parts = self.with_geometry(body)
        return [obj for obj in parts if is_rendered(obj)] or parts

    def with_geometry(self, body: Object) -> list[Object]:
        """Returns the descendants that have geometry, without other bodies and what Carom has made."""
        return [obj for obj in self._below(body) if has_geometry(obj) and not obj.get(MADE_FOR)]

    def of_automatic(self, bodies: Sequence[Object]) -> dict[Object, list[Object]]:
        """Returns `shaping` for each of the bodies whose radius is automatic, and for each capsule and solid."""
        return {body: self.shaping(body) for body in bodies if settings_of(body).is_fitted()}

    def _below(self, obj: Object) -> Iterator[Object]:
        """Yields the object's descendants, without other bodies and their descendants."""
        for child in self._by_parent.get(obj, ()):
            if not (child.is_property_set("carom") and settings_of(child).enabled):
                yield child
                yield from self._below(child)


def _takes_its_children(body: Object) -> bool:
    return body.type in {"EMPTY", "ARMATURE"} and not has_geometry(body)


def _is_unset(body: Object, name: str) -> bool:
    return not changed_settings(settings_of(body), [name])


def fitting_bounds(depsgraph: Any, bodies: Mapping[Object, Sequence[Object]]) -> dict[Object, Bounds]:
    """Returns the bounds that `fitted_shape` takes. Those of a capsule are level and upright, and in world units."""
    axes = {
        obj: _upright_axes(np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)[:3, :3], depsgraph.scene)
        for obj in bodies
        if settings_of(obj).is_capsule()
    }
    return read_bounds(depsgraph, bodies, axes)


def fitted_shape(obj: Object, bounds: Bounds | None, linear: Floats, scene: Scene, frame: float) -> FittedSphere:
    """Returns a body's sphere or capsule. `linear` is the 3 x 3 part of its matrix in the world."""
    if settings_of(obj).is_capsule():
        return _fitted_capsule(obj, bounds, linear, scene, frame)
    sphere = fitted_sphere(obj, bounds, np.sqrt((linear * linear).sum(axis=0)), frame)
    return sphere or FittedSphere(np.zeros(3), settings_of(obj).radius)


def _upright_axes(linear: Floats, scene: Scene) -> Floats:
    """Returns unit rows: two level axes, the first under the object's most level one, and then the way up."""
    up, sizes = np.array(upright(scene)), np.linalg.norm(linear, axis=0)
    own = (linear / sizes).T if np.linalg.det(linear) else np.eye(3)
    side = np.cross(up, own[np.abs(own @ up).argmin()])
    side /= np.linalg.norm(side)
    return np.array([np.cross(side, up), side, up])


def _fitted_capsule(obj: Object, bounds: Bounds | None, linear: Floats, scene: Scene, frame: float) -> FittedSphere:
    """Returns the capsule that stands on the lowest point of the bounds. It is never lower than it is wide.

    With no geometry it stands on the origin, or has a camera at eye height.
    """
    settings, axes = settings_of(obj), _upright_axes(linear, scene)
    radius, height, across, feet = settings.radius, settings.height, np.zeros(2), 0.0
    if bounds and settings.use_auto_radius and not linear.any():
        raise _scaled_to_nothing(obj, frame)
    if bounds and fitted_sphere(obj, bounds, np.ones(3), frame):
        (low, high), feet = bounds, float(bounds[0][2])
        across, half = 0.5 * (low + high)[:2], 0.5 * (high - low)[:2]
        fits_radius = _is_automatic(obj, "radius") and half.any()
        # An arm that is held out moves the middle of the bounds. A constraint would swing that about the origin.
        if (np.abs(across) <= _NEAR_THE_MIDDLE * half).all() and (not fits_radius or reshaping_constraints(obj)):
            across, half = np.zeros(2), half + np.abs(across)
        radius = float(half.max()) if fits_radius else radius
        height = float(high[2]) - feet if _is_automatic(obj, "height") else height
    elif obj.type == "CAMERA":
        feet = _BELOW_THE_TOP * radius - max(height, 2.0 * radius)
    middle = np.linalg.pinv(linear) @ (across @ axes[:2]) if np.abs(across).max() > SKIN * radius else np.zeros(3)
    length = float(f"{height - 2.0 * radius:.{_DIGITS}g}")
    segment = as_vec((length * axes[2]).tolist()) if length > SKIN * radius else ZERO
    return FittedSphere(middle, radius, as_vec(((feet + radius) * axes[2]).tolist()), segment)


def _is_automatic(body: Object, name: str) -> bool:
    """Whether a capsule's radius or height is fitted. An empty's or an armature's is until it has been changed."""
    return bool(settings_of(body).use_auto_radius) and (not _takes_its_children(body) or _is_unset(body, name))


def _scaled_to_nothing(obj: Object, frame: float) -> RefusalError:
    return RefusalError(
        say(
            '"{name}" is scaled to nothing at frame {frame:g}, so it has no automatic radius. '
            "Switch that off, and set Radius",
            name=obj.name,
            frame=frame,
        )
    )


def fitted_sphere(obj: Object, bounds: Bounds | None, sizes: Floats, frame: float) -> FittedSphere | None:
    """Returns the sphere about the middle of the bounds, with half their largest side as its radius.

    Returns None if there is nothing to fit it to. `sizes` are the lengths of the object's axes in the world.
    """
    if bounds is None:
        return None
    low, high = bounds
    radius = float(((high - low) * sizes).max()) / 2
    if not math.isfinite(radius):
        raise RefusalError(
            say(
                '"{name}" has vertices that are infinite or not a number. Delete them, or switch off Automatic Radius',
                name=obj.name,
            )
        )
    if not radius and (high > low).any():
        raise _scaled_to_nothing(obj, frame)
    if not radius:
        return None
    middle = (low + high) / 2
    is_off_centre = np.abs(middle * sizes).max() > SKIN * radius
    return FittedSphere(middle if is_off_centre else np.zeros(3), radius)
