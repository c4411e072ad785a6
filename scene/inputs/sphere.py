"""The sphere that stands for a body, fitted to its own geometry or to that of its children."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import SKIN
from ..animation.own_modifiers import MADE_FOR
from ..base.language import say
from ..base.messages import RefusalError
from ..probe.detail import is_rendered
from ..probe.selection import has_geometry
from ..properties.settings import settings_of
from ..properties.used_settings import changed_settings

Bounds = tuple[Floats, Floats]


class FittedSphere(NamedTuple):
    """A body's sphere, as Automatic Radius finds it."""

    middle: Floats  # in the object's own space
    radius: float  # in the world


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

        Those are the rendered ones, if there are any. For any other body the list is empty.
        """
        if (
            body.type not in {"EMPTY", "ARMATURE"}
            or has_geometry(body)
            or changed_settings(settings_of(body), ["radius"])
        ):
            return []
        parts = [obj for obj in self._below(body) if has_geometry(obj) and not obj.get(MADE_FOR)]
        return [obj for obj in parts if is_rendered(obj)] or parts

    def of_automatic(self, bodies: Sequence[Object]) -> dict[Object, list[Object]]:
        """Returns `shaping` for each of the bodies whose radius is automatic."""
        return {body: self.shaping(body) for body in bodies if settings_of(body).use_auto_radius}

    def _below(self, obj: Object) -> Iterator[Object]:
        """Yields the object's descendants, without other bodies and their descendants."""
        for child in self._by_parent.get(obj, ()):
            if not (child.is_property_set("carom") and settings_of(child).enabled):
                yield child
                yield from self._below(child)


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
