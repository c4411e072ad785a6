"""What the active object is to Carom, which decides the panels that show."""

from enum import Enum, auto
from itertools import islice
from typing import Any

from ...operators.staleness import what_has_changed
from ...operators.tracking import running_tracker
from ...scene.emit.emission import source_of
from ...scene.probe.selection import has_geometry
from ...scene.properties.collider_settings import sound_values, surface_values
from ...scene.properties.record import SOLIDS_FORMAT
from ...scene.properties.settings import settings_of
from ...scene.shapes.choice import is_solid

# How many bodies are asked whether they collide with an object. An emission's thousands all say the same.
_MOST_ASKED = 100


class Role(Enum):
    """The role of the active object."""

    NONE = auto()  # nothing is selected
    PLAIN = auto()
    COLLIDER = auto()
    BODY = auto()
    INSTANCES = auto()  # it plays an emission


class _Cache:
    """The last answer of `_is_collider`, with what it was worked out from."""

    question: object = None
    answer = False


class _SolidCache(_Cache):
    """The same for `shows_a_solid`."""

    question: object = None


def role_of(context: Any) -> Role:
    """Returns the role of the active object. A body that its own keys have hidden still counts as selected."""
    obj = context.active_object
    if obj is None or not (context.selected_objects or obj.hide_viewport):
        return Role.NONE
    settings = settings_of(obj)
    if settings.enabled or settings.locked or settings.last_bake.exists():
        return Role.BODY
    if source_of(obj):
        return Role.INSTANCES
    question = obj.session_uid, running_tracker().ask()
    if question != _Cache.question:
        _Cache.question, _Cache.answer = question, _is_collider(obj, context.view_layer)
    return Role.COLLIDER if _Cache.answer else Role.PLAIN


def shows_a_solid(context: Any) -> bool:
    """Whether the active body has the shape of its mesh."""
    obj = context.active_object
    if (settings := settings_of(obj)).must_be_solid() or not settings.may_be_solid():
        return settings.must_be_solid()
    if settings.last_bake.format_version >= SOLIDS_FORMAT and _has_a_current_bake(context, obj):
        # Only a bake finds all that keeps an automatic body a sphere.
        return bool(settings.last_bake.reach)
    # Reading a dense mesh takes too long for each redraw.
    if (question := (obj.session_uid, running_tracker().ask())) != _SolidCache.question:
        _SolidCache.question, _SolidCache.answer = question, is_solid(obj, context.view_layer.depsgraph)
    return _SolidCache.answer


def _has_a_current_bake(context: Any, obj: Any) -> bool:
    return bool(settings_of(obj).last_bake.exists() and not what_has_changed(context, obj))


def _is_collider(obj: Any, view_layer: Any) -> bool:
    """Whether the object has a surface of its own, or is among the colliders of some body."""
    if not has_geometry(obj):
        return False
    chosen = (settings_of(other) for other in view_layer.objects if other.is_property_set("carom"))
    bodies = islice((settings for settings in chosen if settings.enabled), _MOST_ASKED)
    return bool(surface_values(obj) or sound_values(obj)) or any(_collides_with(settings, obj) for settings in bodies)


def _collides_with(settings: Any, obj: Any) -> bool:
    if settings.collider_source == "COLLECTION":
        return bool(settings.collider_collection and obj.name in settings.collider_collection.all_objects)
    return bool(settings.collider_source == "VISIBLE" or any(obj == known for _, known in settings.remembered()))
