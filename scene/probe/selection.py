"""Which objects are the bodies of a bake, and which are each one's colliders."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Collection, Object, ViewLayer

from ..animation.actions import played_curves
from ..animation.own_modifiers import MADE_FOR
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..properties.settings import settings_of
from .animation_probe import ancestors
from .dependencies import carriers
from .detail import is_shown

#: The value of `MADE_FOR` on the object that shows the bodies of an emission as instances.
INSTANCER = "Emission"
#: Its value on the object that shows a collider's flash, which is never a collider itself.
GLOW = "Collider Flash"
#: Its value on the points and the path of a kept shot, which are never colliders either.
KEPT_TRACE = "Kept Trace"
_GEOMETRY_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME"}


def has_geometry(obj: Object) -> bool:
    return obj.type in _GEOMETRY_TYPES or obj.instance_type != "NONE"


def _is_only_a_field(obj: Any) -> bool:
    """Whether it is a force field in the shape of bare points, edges or a curve, with nothing to give it faces."""
    if not obj.field or obj.field.type == "NONE" or obj.instance_type != "NONE":
        return False
    if any(modifier.type != "SURFACE" for modifier in obj.modifiers):
        return False
    if obj.type == "CURVE":
        data = obj.data
        is_filled = data.dimensions == "2D" and data.fill_mode != "NONE"
        return not (data.bevel_depth or data.extrude or data.bevel_object or is_filled)
    return obj.type == "MESH" and obj.mode != "EDIT" and not obj.data.polygons


def _has_render_visibility_keys(obj: Object) -> bool:
    """Whether keys may bring it into the render on a later frame."""
    return bool(obj.animation_data) and any(curve.data_path == "hide_render" for curve in played_curves(obj))


def _moves_as_a_body(obj: Object) -> bool:
    return bool(settings_of(obj).enabled or obj.get(MADE_FOR) == INSTANCER)


def ridden_bodies(obj: Object) -> list[Object]:
    """Returns the bodies that carry a camera with a subject. It can be baked only once those have their keys."""
    return [other for other in carriers(obj)[1:] if settings_of(other).enabled] if settings_of(obj).watches() else []


class Selection:
    """The bodies of a bake and the colliders of each, as the selected objects and their settings decide."""

    def __init__(
        self, view_layer: ViewLayer, selected: Sequence[Object], active: Object | None, is_exact: bool = False
    ) -> None:
        """Finds the bodies. If `is_exact`, the selected colliders replace the remembered ones, and do not join them."""
        self._view_layer, self._selected, self._is_exact = view_layer, selected, is_exact
        chosen = [obj for obj in selected if settings_of(obj).enabled] or ([active] if active else [])
        #: The selected bodies that are not locked. Without any, the active object, which the bake makes one.
        self.bodies = [obj for obj in chosen if not settings_of(obj).locked]
        self.locked = [obj for obj in chosen if settings_of(obj).locked]
        #: Those among `bodies` that are not selected, and keep to their own colliders.
        self.taken_in: set[Object] = set()
        self._held: set[Object] = set()
        self._new_body = active if chosen == [active] else None
        self._in_collection: dict[Collection, list[Object]] = {}
        self._collider_lists: dict[object, list[Object]] = {}

    def with_others(self, taken_in: Iterable[Object], held: Iterable[Object]) -> "Selection":
        """Returns a copy that bakes `taken_in` as well, and has `held` as obstacles although they are not locked."""
        wider = copy(self)
        wider.taken_in, wider._held = set(taken_in), set(held)
        wider.bodies = self.bodies + sorted(wider.taken_in, key=lambda obj: obj.name_full)
        return wider

    def in_turns(self) -> tuple["Selection", "Selection"]:
        """Returns two copies: with the bodies that can be baked now, and with the cameras that ride on those."""
        first, later, chosen = copy(self), copy(self), set(self.bodies)
        later.bodies = [obj for obj in self.bodies if not chosen.isdisjoint(ridden_bodies(obj))]
        first.bodies = [obj for obj in self.bodies if obj not in later.bodies]
        return first, later

    @cached_property
    def bodies_in_view_layer(self) -> list[Object]:
        return [obj for obj in self._view_layer.objects if obj.is_property_set("carom") and settings_of(obj).enabled]

    @property
    def obstacles(self) -> list[Object]:
        """The bodies that keep their animation, and that others meet."""
        held = self._held.union(*map(ridden_bodies, self.bodies)).difference(self.bodies)
        fixed = (obj for obj in self.bodies_in_view_layer if settings_of(obj).locked or obj in held)
        return [obj for obj in fixed if is_shown(obj, self._view_layer)]

    def is_part_of_a_body(self, obj: Object) -> bool:
        """Whether the object or an ancestor is a body or plays an emission. Such an object is never a collider."""
        return any(o == self._new_body or _moves_as_a_body(o) for o in (obj, *ancestors(obj)))

    def _is_trace(self, obj: Object) -> bool:
        """Whether the object is a collider's flash, or the points or the path of a bake.

        A duplicate of the last bake's points or path has the mark too, but is the user's.
        """
        return bool(purpose := obj.get(MADE_FOR)) and (purpose in (GLOW, KEPT_TRACE) or obj in self._traces)

    @cached_property
    def _traces(self) -> set[Object]:
        records = (settings_of(obj).last_bake for obj in bpy.data.objects if obj.is_property_set("carom"))
        return {trace for record in records for trace in (record.points_object, record.path_object)}

    def colliders_among(self, objects: Sequence[Object]) -> list[Object]:
        """Returns those of the objects that can be colliders, in order of name."""
        candidates = (o for o in objects if has_geometry(o) and not self._is_trace(o) and not _is_only_a_field(o))
        return sorted((o for o in candidates if not self.is_part_of_a_body(o)), key=lambda o: o.name_full)

    @cached_property
    def selected_colliders(self) -> list[Object]:
        return self.colliders_among(self._selected)

    @cached_property
    def visible_colliders(self) -> list[Object]:
        layer = self._view_layer
        return self.colliders_among(
            [o for o in layer.objects if o.visible_get(view_layer=layer) or _has_render_visibility_keys(o)]
        )

    def look_again(self) -> None:
        """Forgets which objects are visible. That can be keyed, so it is read again at each body's first frame."""
        vars(self).pop("visible_colliders", None)

    def colliders_of(self, body: Object) -> list[Object]:
        """Returns the colliders that a bake would use for this body.

        They are in order of name, so that the order of selection changes nothing. It refuses if a remembered one has
        been deleted and no others are selected.
        """
        colliders, settings = self._chosen_for(body), settings_of(body)
        if not settings.pins:
            return colliders
        pinned = [obj for obj in settings.pinned_colliders() if not self.is_deleted(obj)]
        objects = self.colliders_among(list({*colliders} - settings.holders() | {*pinned}))
        return self._collider_lists.setdefault(frozenset(objects), objects)

    def _chosen_for(self, body: Object) -> list[Object]:
        settings = settings_of(body)
        if settings.collider_source == "VISIBLE":
            return self.visible_colliders
        if settings.collider_source == "COLLECTION":
            collection = settings.collider_collection
            if collection and collection not in self._in_collection:
                self._in_collection[collection] = self.colliders_among(collection.all_objects)
            return self._in_collection.get(collection, [])
        remembered, joining = settings.remembered(), self.joining(body)
        if (key := (remembered, bool(joining))) not in self._collider_lists:
            if not joining and (gone := self.lost_by(body)):
                raise RefusalError(
                    say(
                        '"{name}" was baked against {gone}, since deleted. '
                        "Select its colliders and bake again, or remove the entry under Colliders",
                        name=body.name,
                        gone=quoted(gone),
                    )
                )
            # Bodies with the same colliders share one list.
            objects = self.colliders_among([obj for _, obj in self.to_remember(body)])
            self._collider_lists[key] = self._collider_lists.setdefault(frozenset(objects), objects)
        return self._collider_lists[key]

    def joining(self, body: Object) -> list[Object]:
        """Returns the selected colliders that a bake adds to those that this body remembers.

        If none are selected, a new body gets those that the other selected bodies remember.
        """
        settings = settings_of(body)
        if settings.collider_source != "SELECTED" or body in self.taken_in:
            return []
        if self.selected_colliders or not self._remembered_by_any:
            return self.selected_colliders
        is_new = not (settings.remembered() or settings.last_bake.exists() or settings.last_bake.kept_shots_json)
        return self._remembered_by_any if is_new else []

    @cached_property
    def _remembered_by_any(self) -> list[Object]:
        chosen = [settings_of(obj) for obj in self._selected if obj.is_property_set("carom")]
        lists = {each.remembered() for each in chosen if each.enabled and each.collider_source == "SELECTED"}
        known = {obj for entries in lists for _, obj in entries if obj and not self.is_deleted(obj)}
        return self.colliders_among(list(known))

    def to_remember(self, body: Object) -> list[tuple[str, Object]]:
        """Returns the name and object of each collider that the body is to remember after a bake, in order of name."""
        joining = self.joining(body)
        known = () if joining and self._is_exact else (obj for _, obj in settings_of(body).remembered())
        objects = {*joining, *(obj for obj in known if obj and not self.is_deleted(obj))}
        return [(obj.name, obj) for obj in sorted(objects, key=lambda obj: obj.name_full)]

    def lost_by(self, body: Object) -> list[str]:
        """Returns the names of the body's remembered colliders that have been deleted."""
        return [name for name, obj in settings_of(body).remembered() if self.is_deleted(obj)]

    def colliders_of_any(self, bodies: Iterable[Object]) -> list[Object]:
        """Returns the colliders of all these bodies, each once."""
        # Most bodies share one list.
        lists = {id(objects): objects for objects in map(self.colliders_of, bodies)}
        return list({obj: None for objects in lists.values() for obj in objects})

    @cached_property
    def _in_view_layer(self) -> set[Object]:
        return set(self._view_layer.objects)

    def is_deleted(self, collider: Object | None) -> bool:
        """Whether the user has deleted a collider.

        If a body remembers it, that only takes it out of its collections.
        """
        # `users_collection` searches every collection, so it is asked last.
        return collider is None or (collider not in self._in_view_layer and not collider.users_collection)
