"""Makes the viewport evaluate objects as a render would, and tells which objects are rendered."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

import bpy
from bpy.types import Collection, MetaBall, Modifier, NodeTree, Object, ParticleSettings, ViewLayer

from ..animation.own_modifiers import effect_of, modifiers_read, recoil_modifiers
from ..animation.timeline import Timeline
from ..properties.scene_settings import shows_render_detail
from .animation_probe import is_animated
from .dependencies import influences, modifier_sources, simulation_starts

#: A setting for the viewport, and the one that a render takes in its place.
_Pair = tuple[str, str]
_SWITCH = "show_viewport", "show_render"
_LEVELS = "levels", "render_levels"
_MODIFIER_PAIRS = {
    "SUBSURF": [_LEVELS],
    "MULTIRES": [_LEVELS],
    "SCREW": [("steps", "render_steps")],
    "OCEAN": [("viewport_resolution", "resolution")],
}
_CURVE_PAIRS = [("resolution_u", "render_resolution_u"), ("resolution_v", "render_resolution_v")]
_SIMPLIFY_PAIRS = [
    ("simplify_subdivision", "simplify_subdivision_render"),
    ("simplify_child_particles", "simplify_child_particles_render"),
]
_SIMULATIONS = {"CLOTH", "SOFT_BODY"}


def is_rendered(obj: Object) -> bool:
    """Whether the object is rendered on at least some frame. A proxy, which is only there to collide with, is not."""
    if obj.hide_render:
        return is_animated(obj, ("hide_render",))
    if not (hidden := {collection for collection in bpy.data.collections if collection.hide_render}):
        return True
    hidden.update([inner for collection in hidden for inner in collection.children_recursive])
    return not (homes := obj.users_collection) or not hidden.issuperset(homes)


def is_shown(obj: Object, view_layer: ViewLayer) -> bool:
    """Whether the object shows in the viewport or in the render.

    A body that shows in neither counts as an old take, which others do not meet.
    """
    return obj.visible_get(view_layer=view_layer) or is_rendered(obj)


def hiding_path(obj: Object) -> str:
    """Returns the animated property that takes a collider away and brings it back, or "".

    That is `hide_render`, or `hide_viewport` for a proxy that is never rendered.
    """
    if is_animated(obj, ("hide_render",)):
        return "hide_render"
    return "hide_viewport" if is_animated(obj, ("hide_viewport",)) and not is_rendered(obj) else ""


def unread_properties(struct: Any, as_rendered: bool) -> set[str]:
    """Returns the names of the settings that have no effect: the viewport's if `as_rendered`, or else the render's.

    `struct` is a modifier, particle settings or object data.
    """
    pairs = _pairs(struct)
    if as_rendered:
        return {shown for shown, rendered in pairs if not _falls_back(struct, rendered)}
    return {rendered for _, rendered in pairs}


def _pairs(struct: Any) -> list[_Pair]:
    """Returns the settings that this struct has twice, for the viewport and for the render."""
    if isinstance(struct, Modifier):
        return [_SWITCH, *_MODIFIER_PAIRS.get(struct.type, ())]
    if isinstance(struct, ParticleSettings):
        return [("child_percent", "rendered_child_count")]
    return [("resolution", "render_resolution")] if isinstance(struct, MetaBall) else _CURVE_PAIRS


def _falls_back(struct: Any, rendered: str) -> bool:
    """Whether this is a curve's render resolution of 0, which means that the render uses the viewport's."""
    return rendered.startswith("render_resolution_") and not getattr(struct, rendered)


class RenderDetail:
    """Gives some objects, and all that shapes them, their render settings in the viewport.

    It also switches off their recoil. That is all it does if the scene's Detail is Viewport.
    """

    def __init__(self, objects: Set[Object] | Sequence[Object], timeline: Timeline) -> None:
        self._timeline = timeline
        # Settings that take their value from the render's, and settings that get a fixed value.
        self._paired: list[tuple[Any, _Pair]] = []
        self._fixed: list[tuple[Any, str, Any]] = []
        shaped = {obj: influences(obj) for obj in objects if _is_shaped(obj)}
        recoils = (modifier for obj in set(objects).union(*shaped.values()) for modifier in recoil_modifiers(obj))
        self._fixed += [(modifier, "show_viewport", False) for modifier in recoils]
        if not shows_render_detail(timeline.scene):
            return
        sources = {source for obj in filter(is_rendered, shaped) for source in shaped[obj]}
        for source in sources:
            self._add(source)
        render = timeline.scene.render
        if render.use_simplify and sources:
            self._paired += [(render, pair) for pair in _SIMPLIFY_PAIRS]
            proxies: Any = (
                m for obj in shaped if obj not in sources for m in obj.modifiers if hasattr(m, "render_levels")
            )
            self._fixed += [(m, "levels", min(m.levels, render.simplify_subdivision)) for m in proxies]

    def _add(self, obj: Any) -> None:
        """Notes the settings that `show` has to change for one object."""
        # Any change empties a simulation's cache, which the preview would do again at each of its pauses.
        if self._timeline.may_pause and any(True for _ in simulation_starts(obj, self._timeline.scene)):
            return
        self._paired += [(modifier, pair) for modifier in _switchable(obj) for pair in _pairs(modifier)]
        if obj.type in {"CURVE", "SURFACE", "FONT", "META"}:
            self._paired += [(obj.data, pair) for pair in _pairs(obj.data) if not _falls_back(obj.data, pair[1])]
        for system in obj.particle_systems:
            settings = system.settings
            if settings.type == "HAIR" and settings.render_type in {"OBJECT", "COLLECTION"} and not system.is_edited:
                self._paired += [(settings, pair) for pair in _pairs(settings)]
                self._fixed += [(settings, "display_percentage", 100), (settings, "display_method", "RENDER")]
        for block in (obj.instance_collection, *modifier_sources(obj)):
            if isinstance(block, NodeTree):
                # Muted, an Is Viewport node gives False, as in a render. Blender 5 takes each input's own value then.
                for node in (node for node in block.nodes if node.bl_idname == "GeometryNodeIsViewport"):
                    self._fixed.append((node, "mute", True))
                    self._fixed += [(socket, "default_value", _zero_for(socket)) for socket in _fed_by(node)]
            elif isinstance(block, Collection):
                self._fixed += [
                    (member, "hide_viewport", False) for member in block.all_objects if not member.hide_render
                ]

    def show(self) -> None:
        """Applies the render settings until the timeline is restored.

        Keys may undo that, so call it after each change of frame.
        """
        paired = ((struct, shown, getattr(struct, rendered)) for struct, (shown, rendered) in self._paired)
        for struct, name, value in (*paired, *self._fixed):
            if getattr(struct, name) != value:
                self._timeline.show(struct.id_data, {struct.path_from_id(name): value})


def _is_shaped(obj: Any) -> bool:
    """Whether the object shows anything but its own mesh."""
    return bool(obj.instance_type != "NONE" or obj.type not in {"MESH", "EMPTY"} or modifiers_read(obj))


def _switchable(obj: Any) -> Iterator[Any]:
    """Yields the user's modifiers that come after any cloth or soft body.

    A simulation's cache holds for one mesh only, so the modifiers up to it stay as they are.
    """
    for modifier in reversed(obj.modifiers):
        if modifier.type in _SIMULATIONS:
            return
        if not effect_of(modifier):
            yield modifier


def _fed_by(node: Any) -> Iterator[Any]:
    """Yields the sockets with a value that a node's first output leads to, through any reroutes."""
    for link in node.outputs[0].links:
        if link.is_muted or not link.is_valid:
            continue
        if link.to_node.type == "REROUTE":
            yield from _fed_by(link.to_node)
        elif link.to_socket.type in {"BOOLEAN", "INT", "VALUE", "VECTOR"}:
            yield link.to_socket


def _zero_for(socket: Any) -> Any:
    return (0.0,) * len(socket.default_value) if socket.type == "VECTOR" else type(socket.default_value)()
