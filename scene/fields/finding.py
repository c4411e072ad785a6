"""Finds the force fields that a rigid body in this scene would feel, and those that Carom leaves out."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...physics.fields.laws import LAWS
from ..base.language import say
from ..probe.animation_probe import is_animated
from ..properties.settings import BodySettings, settings_of

GRAVITY_PATHS = ("gravity", "use_gravity")
WEIGHTS_PATH = "rigidbody_world.effector_weights"
# The names of the Rigid Body World's Field Weights, where they are not those of the kinds.
_WEIGHT_NAMES = {"MAGNET": "magnetic", "GUIDE": "curve_guide", "LENNARDJ": "lennardjones", "FLUID_FLOW": "smokeflow"}


def feels_fields(settings: BodySettings) -> bool:
    return bool(settings.mode in {"REFLECT", "ROLL"} and settings.field_weight)


def field_weights(scene: Any) -> Any:
    """Returns the Field Weights of the scene's Rigid Body World, or None if it has none."""
    return scene.rigidbody_world and scene.rigidbody_world.effector_weights


def weight_path(kind: str) -> str:
    """Returns the data path, from the scene, of the Field Weight of this kind of field, or of ALL."""
    return f"{WEIGHTS_PATH}.{_WEIGHT_NAMES.get(kind, kind.lower())}"


def weight_of(kind: str, scene: Any) -> float:
    """Returns the share of this kind of field that the Field Weights let through."""
    weights = field_weights(scene)
    return float(weights.all * scene.path_resolve(weight_path(kind))) if weights else 1.0


class FoundFields:
    """The objects with a field, among those that are not disabled in viewports. The eye and the render do not count."""

    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self._scene, self._view_layer = scene, view_layer
        self._collection = (weights := field_weights(scene)) and weights.collection
        self._objects: Any = self._collection.all_objects if self._collection else view_layer.objects
        self._fields = self._enabled([obj for obj in self._objects if obj and obj.field and _has_field(obj)])
        #: In order of name: those whose kind Carom has a law for, on at least some frame.
        self.acting = [obj for obj in self._fields if _may_act(obj)]

    def left_out(self) -> Iterator[tuple[Object, str]]:
        """Yields each object that has a field or an option which does not act, with the words for that."""
        for obj in self._fields:
            field = obj.field
            if field.type == "NONE" or not field.apply_to_location or weight_of(field.type, self._scene) <= 0.0:
                continue
            if field.type not in LAWS:
                label = field.bl_rna.properties["type"].enum_items[field.type].name
                yield obj, say("{kind} field", kind=label)
            elif not _may_act(obj):
                yield obj, say("emitted fields")
            elif field.use_absorption and any(map(_absorbs, self._view_layer.objects)):
                yield obj, say("Absorption")
        holders = [obj for obj in self._objects if obj and (obj.instance_collection or obj.particle_systems)]
        instanced: dict[Any, bool] = {}
        for obj in self._enabled(holders):
            if obj.instance_type == "COLLECTION" and _holds_fields(obj.instance_collection, instanced):
                yield obj, say("instanced fields")
            settings = [system.settings for system in obj.particle_systems]
            if any(f and f.type != "NONE" for each in settings for f in (each.force_field_1, each.force_field_2)):
                yield obj, say("particle fields")

    def _enabled(self, objects: list[Any]) -> list[Any]:
        """Returns in order of name those of the objects that are enabled in viewports, or are keyed to be."""
        if not objects:
            return []
        homes = _within(self._collection) if self._collection else _in_layer(self._view_layer.layer_collection)
        members = {obj for collection in homes for obj in collection.objects}
        shown = (o for o in objects if o in members and (not o.hide_viewport or is_animated(o, ("hide_viewport",))))
        return sorted(shown, key=lambda obj: obj.name_full)


def _has_field(obj: Any) -> bool:
    return bool(obj.field and (obj.field.type != "NONE" or is_animated(obj, ("field.type",))))


def _may_act(obj: Any) -> bool:
    # The last emission is still there while the next is baked, and must not change that.
    is_emitted = obj.is_property_set("carom") and settings_of(obj).emitted_by() is not None
    return not is_emitted and (obj.field.type in LAWS or is_animated(obj, ("field.type",)))


def _absorbs(obj: Any) -> bool:
    return bool(obj.collision and obj.collision.use and obj.collision.absorption)


def _holds_fields(collection: Any, known: dict[Any, bool]) -> bool:
    """Whether an instanced collection has a field in it, however deep. `known` caches the answers."""
    if collection and collection not in known:
        known[collection] = False
        members = collection.all_objects
        known[collection] = any(_has_field(obj) or _holds_fields(obj.instance_collection, known) for obj in members)
    return known.get(collection, False)


def _in_layer(layer: Any, is_enabled: bool = True) -> Iterator[Any]:
    """Yields the collections of a view layer that are neither excluded nor disabled in viewports."""
    is_enabled = is_enabled and not layer.collection.hide_viewport
    if is_enabled and not layer.exclude:
        yield layer.collection
    for child in layer.children:
        yield from _in_layer(child, is_enabled)


def _within(collection: Any) -> Iterator[Any]:
    """Yields a collection and those inside it, as far as they are not disabled in viewports."""
    if not collection.hide_viewport:
        yield collection
        for child in collection.children:
            yield from _within(child)
