"""The sphere or the capsule that stands for a body, fitted to its own geometry or to that of its children."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import SKIN
from ...physics.core.vectors import ZERO, Vec, as_vec
from ..animation.own_modifiers import MADE_FOR
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.detail import is_rendered
from ..probe.selection import has_geometry
from ..properties.settings import settings_of
from ..properties.used_settings import changed_settings

Bounds = tuple[Floats, Floats]
# In radii: how far below the top of its capsule a camera is, as eyes are below the top of a head.
_BELOW_THE_TOP = 0.5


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
        since they tell where its feet are.
        """
        if not _takes_its_children(body) or not (settings_of(body).is_capsule() or _is_unset(body, "radius")):
            return []
        parts = [obj for obj in self._below(body) if has_geometry(obj) and not obj.get(MADE_FOR)]
        return [obj for obj in parts if is_rendered(obj)] or parts

    def of_automatic(self, bodies: Sequence[Object]) -> dict[Object, list[Object]]:
        """Returns `shaping` for each of the bodies whose radius is automatic, and for each capsule."""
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


def fitted_shape(obj: Object, bounds: Bounds | None, linear: Floats, scene: Scene, frame: float) -> FittedSphere:
    """Returns a body's sphere or capsule. `linear` is the 3 x 3 part of its matrix in the world."""
    if settings_of(obj).is_capsule():
        return _fitted_capsule(obj, bounds, linear, scene, frame)
    sphere = fitted_sphere(obj, bounds, np.sqrt((linear * linear).sum(axis=0)), frame)
    return sphere or FittedSphere(np.zeros(3), settings_of(obj).radius)


def upright_axes(linear: Floats, scene: Scene) -> Floats:
    """Returns unit rows: two level axes, the first under the object's most level one, and then the way up."""
    gravity = np.array(scene.gravity, np.float64)
    has_gravity = scene.use_gravity and gravity.any() and np.isfinite(gravity).all()
    up = 0.0 - gravity / np.linalg.norm(gravity) if has_gravity else np.array((0.0, 0.0, 1.0))
    sizes = np.linalg.norm(linear, axis=0)
    own = (linear / sizes).T if sizes.all() else np.eye(3)
    side = np.cross(up, own[np.abs(own @ up).argmin()])
    side /= np.linalg.norm(side) or 1.0
    return np.array([np.cross(side, up), side, up])


def _fitted_capsule(obj: Object, bounds: Bounds | None, linear: Floats, scene: Scene, frame: float) -> FittedSphere:
    """Returns the capsule that stands on the lowest point of the bounds. It is never lower than it is wide.

    With no geometry it stands on the origin, or has a camera at eye height.
    """
    settings, axes = settings_of(obj), upright_axes(linear, scene)
    radius, height, across, feet = settings.radius, settings.height, np.zeros(2), 0.0
    if bounds and fitted_sphere(obj, bounds, np.linalg.norm(linear, axis=0), frame):
        upright = axes @ linear
        centre, half = upright @ (0.5 * (bounds[0] + bounds[1])), np.abs(upright) @ (0.5 * (bounds[1] - bounds[0]))
        across, feet = centre[:2], centre[2] - half[2]
        is_own = not _takes_its_children(obj)
        if settings.use_auto_radius and (is_own or _is_unset(obj, "height")):
            height = 2.0 * float(half[2])
        if settings.use_auto_radius and (is_own or _is_unset(obj, "radius")) and half[:2].any():
            radius = float(half[:2].max())
        elif (np.abs(across) <= 0.5 * half[:2]).all():
            # An arm that is held out moves the middle of the bounds, but not an origin within the figure.
            across = np.zeros(2)
    elif obj.type == "CAMERA":
        feet = _BELOW_THE_TOP * radius - max(height, 2.0 * radius)
    middle = np.linalg.pinv(linear) @ (across @ axes[:2]) if np.abs(across).max() > SKIN * radius else np.zeros(3)
    length = height - 2.0 * radius
    segment = as_vec((length * axes[2]).tolist()) if length > SKIN * radius else ZERO
    return FittedSphere(middle, radius, as_vec(((feet + radius) * axes[2]).tolist()), segment)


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
        raise RefusalError(
            say(
                '"{name}" is scaled to nothing at frame {frame:g}, so it has no automatic radius. '
                "Switch that off, and set Radius",
                name=obj.name,
                frame=frame,
            )
        )
    if not radius:
        return None
    middle = (low + high) / 2
    is_off_centre = np.abs(middle * sizes).max() > SKIN * radius
    return FittedSphere(middle if is_off_centre else np.zeros(3), radius)
