"""Adds, finds and removes the Geometry Nodes modifiers that show Carom's effects, such as a flash or a squash."""

from collections.abc import Callable, Collection
from typing import Any

import bpy

from ..base.language import say
from ..base.messages import RefusalError, quoted
from .actions import active_curves
from .effect_keys import is_generated, remove_keys
from .timeline import Timeline, write_property

#: A custom property on all the data that Carom makes. Its value says what for.
MADE_FOR = "carom_made_for"
#: The custom property that is 1 at each impact, and its data path.
PULSE = "carom_pulse"
PULSE_PATH = f'["{PULSE}"]'
DISTANCE = "carom_distance"
DISTANCE_PATH = f'["{DISTANCE}"]'
#: The effect by which a collider gives way. A bake reads the collider without it.
RECOIL = "Recoil"
# A custom property on each node group, with the names of the sockets that it was made with.
_INPUTS = "carom_inputs"
# The effect of a modifier whose node group the user has deleted.
_EMPTIED = "Emptied"


def can_show_effects(obj: Any) -> bool:
    """Whether the object is of a type that can have the effects' modifiers."""
    return obj.type in {"MESH", "CURVE", "FONT"}


def effect_of(modifier: Any) -> str:
    """Returns the name of the effect that a modifier shows, or "" for the user's own modifiers."""
    if modifier.type != "NODES":
        return ""
    if modifier.node_group is None:
        return _EMPTIED if modifier.name.startswith("Carom ") else ""
    return str(modifier.node_group.get(MADE_FOR, ""))


def recoil_modifiers(obj: Any) -> list[Any]:
    return [modifier for modifier in obj.modifiers if effect_of(modifier) == RECOIL]


def modifiers_read(obj: Any) -> list[Any]:
    """Returns the object's modifiers without its recoil, which makes no difference to a bake."""
    return [modifier for modifier in obj.modifiers if effect_of(modifier) != RECOIL]


def effect_paths(obj: Any) -> tuple[str, ...]:
    """Returns the data paths of the object's effect modifiers."""
    return tuple(modifier.path_from_id() for modifier in obj.modifiers if effect_of(modifier))


def switching_off_effects(obj: Any) -> dict[str, bool]:
    """Returns the values for `Timeline.show` that switch off the object's effects in the viewport."""
    return {m.path_from_id("show_viewport"): False for m in obj.modifiers if effect_of(m) and m.show_viewport}


def ensure_effect(obj: Any, name: str, build: Callable[[str], Any]) -> Any:
    """Returns the object's modifier for an effect, and adds it if there is none.

    `build` makes its node group, which all bodies share.
    """
    if modifier := next((modifier for modifier in obj.modifiers if effect_of(modifier) == name), None):
        return modifier
    group = next((group for group in bpy.data.node_groups if group.get(MADE_FOR) == name and not group.library), None)
    if group is None:
        group = build(f"Carom {name}")
        group[MADE_FOR], group[_INPUTS] = name, dict.fromkeys(group.interface.items_tree.keys(), True)
    active, modifier = obj.modifiers.active, obj.modifiers.new(f"Carom {name}", "NODES")
    modifier.node_group, modifier.show_expanded = group, False
    obj.modifiers.active = active
    return modifier


def remove_effect(obj: Any, name: str, timeline: Timeline, empty: Callable[[Any], None] | None = None) -> None:
    """Removes an effect's keys and its modifier.

    The modifier stays while the artist or a kept shot has keys on it. `empty` is called with the modifier just before
    it is removed.
    """
    for modifier in [modifier for modifier in obj.modifiers if effect_of(modifier) == name]:
        path = modifier.path_from_id()
        remove_keys(obj, path, timeline, spare_artists=name != _EMPTIED)
        if not any(curve.data_path.startswith(path) for curve in active_curves(obj)):
            timeline.release(obj, f"{path}.show_viewport")
            if empty:
                empty(modifier)
            obj.modifiers.remove(modifier)


def check_node_groups(body: str) -> None:
    """Refuses to bake the named body if one of Carom's node groups has lost an input."""
    groups: Any = bpy.data.node_groups
    for group in groups:
        if lost := [name for name in group.get(_INPUTS, ()) if name not in group.interface.items_tree]:
            raise RefusalError(
                say(
                    '"{body}" needs the input {lost} of the node group "{group}". Put it back, or delete the group',
                    body=body,
                    lost=quoted(lost),
                    group=group.name,
                )
            )


def drop_unused() -> None:
    """Deletes the node groups and materials that Carom has made and that nothing uses."""
    if unused := [
        block for block in (*bpy.data.node_groups, *bpy.data.materials) if not block.users and MADE_FOR in block
    ]:
        bpy.data.batch_remove(unused)


def remove_helpers(helpers: Collection[Any]) -> None:
    """Deletes objects that Carom made for an effect, with all that only they use."""
    if helpers:
        actions = [obj.animation_data.action for obj in helpers if obj.animation_data]
        own = [block for block in (*actions, *(obj.data for obj in helpers)) if block and block.users == 1]
        bpy.data.batch_remove([*helpers, *own])
        drop_unused()


def remove_dead_keys(obj: Any, timeline: Timeline) -> None:
    """Removes the keys of each effect whose modifier or node group the user has deleted."""
    remove_effect(obj, _EMPTIED, timeline)
    paths = {curve.data_path for curve in active_curves(obj) if is_generated(curve)}
    living = tuple(modifier.path_from_id() for modifier in obj.modifiers)
    for path in paths:
        if path.startswith("modifiers") and not path.startswith(living):
            remove_keys(obj, path, timeline, spare_artists=False)


def input_path(modifier: Any, name: str) -> str:
    """Returns the data path, from the object, of the modifier's input with this name."""
    return socket_path(modifier, modifier.node_group.interface.items_tree[name].identifier)


def socket_path(modifier: Any, identifier: str) -> str:
    """Returns the data path, from the object, of the input with this identifier. Blender 5.2 moved these."""
    if hasattr(modifier, "properties"):
        return str(getattr(modifier.properties.inputs, identifier).path_from_id("value"))
    return f'{modifier.path_from_id()}["{identifier}"]'


def set_input(modifier: Any, name: str, value: Any) -> None:
    write_property(modifier.id_data, input_path(modifier, name), value)
    modifier.id_data.update_tag()
