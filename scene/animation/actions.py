"""Finds and makes F-curves, in actions with slots (Blender 4.4 on) and without."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from .key_tables import KeyTable, read_keys, write_keys

_HAS_SLOTS = "slots" in Action.bl_rna.properties
_CAN_DESELECT = "deselect_keys" in Action.bl_rna.functions  # type: ignore[attr-defined]
_GROUP = "Object Transforms"
# A note is text in a custom property of an action. Its name is a prefix and a slot's handle. This is the bake's prefix.
_NOTE = "carom_v1_"

#: What holds `fcurves` and `groups`: a channel bag, or before slots the action itself.
Bag = Any


def _bag(user: Any) -> Bag | None:
    """Returns the channel bag that `user` plays, if any. `user` is animation data or an NLA strip."""
    return _bag_in(user.action, getattr(user, "action_slot", None)) if user and user.action else None


def _bag_in(action: Any, slot: Any) -> Bag | None:
    if not _HAS_SLOTS:
        return action
    for layer in action.layers if slot else ():
        for strip in layer.strips:
            return strip.channelbag(slot)
    return None


def active_curves(owner: Any) -> list[FCurve]:
    """Returns the F-curves that a data block has in its active action."""
    bag = _bag(owner.animation_data)
    return [] if bag is None else list(bag.fcurves)


def curves_for(obj: Object, path: str) -> dict[int, FCurve]:
    """Returns the F-curves of one property in the active action, by array index."""
    return {curve.array_index: curve for curve in active_curves(obj) if curve.data_path == path}


def playing_strips(owner: Any) -> Iterator[tuple[Any, list[FCurve]]]:
    """Yields each NLA strip that has an effect, with its curves."""
    data = owner.animation_data
    if not data or not data.use_nla:
        return
    pending = [strip for track in data.nla_tracks if not track.mute for strip in track.strips]
    for strip in pending:
        if not strip.mute:
            pending += strip.strips
            if (bag := _bag(strip)) is not None:
                yield strip, list(bag.fcurves)


def strips_animate(owner: Any, path: str) -> bool:
    """Whether an NLA strip that has an effect has a curve for this property."""
    return any(curve.data_path == path for _, curves in playing_strips(owner) for curve in curves)


def played_curves(owner: Any) -> list[FCurve]:
    """Returns the F-curves of the active action, and those of the NLA strips that have an effect."""
    return active_curves(owner) + [curve for _, curves in playing_strips(owner) for curve in curves]


def _note_names(data: Any, prefix: str) -> list[str]:
    """Returns the names that a note may have on the action, beginning with the one to write.

    The keys of an action from before slots are now in its first slot, so that also has the name with handle 0.
    """
    slot = getattr(data, "action_slot", None)
    handles = [slot.handle] if slot else []
    if not slot or slot == data.action.slots[0]:
        handles.append(0)
    return [f"{prefix}{handle}" for handle in handles]


def read_note(obj: Any, prefix: str = _NOTE) -> str:
    """Returns the text kept for the object on its action, or "". It stays with the keys when actions are swapped."""
    data = obj.animation_data
    names = _note_names(data, prefix) if data and data.action else []
    return next((str(data.action[name]) for name in names if name in data.action), "")


def write_note(obj: Any, text: str, prefix: str = _NOTE) -> None:
    """Keeps a text for the object on its action. An empty text removes the note."""
    action, names = obj.animation_data.action, _note_names(obj.animation_data, prefix)
    # Without slots, a later Blender's note would be left to outrank this one.
    for name in names if _HAS_SLOTS else [name for name in list(action.keys()) if name.startswith(prefix)]:
        action.pop(name, None)
    if text:
        action[names[0]] = text


def is_shared(obj: Any) -> bool:
    """Whether a change to the object's curves would reach anything else, or be lost on saving."""
    data = obj.animation_data
    action = data.action
    if action.library or action.override_library:
        return True
    if action.users - action.use_fake_user <= 1:
        return False
    if not _HAS_SLOTS or not data.action_slot:
        return True
    in_strips = any(strip.action == action for track in data.nla_tracks for strip in track.strips)
    return in_strips or len(data.action_slot.users()) > 1


def assign(obj: Any, action: Any) -> None:
    """Swaps the action for a copy or an original of it, in the same slot."""
    data = obj.animation_data
    slot = data.action_slot.identifier if _HAS_SLOTS and data.action_slot else None
    data.action = action
    if _HAS_SLOTS:
        data.action_slot = action.slots.get(slot) if slot else None


def editable_bag(obj: Any) -> Bag:
    """Returns the channel bag to write the object's keys to.

    It first gives the object an action of its own, if it has none or shares one.
    """
    data = obj.animation_data or obj.animation_data_create()
    if not data.action:
        data.action = bpy.data.actions.new(f"{obj.name}Action")
        if _HAS_SLOTS:
            # This makes the slot without the walk over every object that `slots.new` takes.
            curve = data.action.fcurve_ensure_for_datablock(obj, "location")
            _ensure_bag(data.action, data.action_slot).fcurves.remove(curve)
    elif is_shared(obj):
        assign(obj, data.action.copy())
        data.action.use_fake_user = False
    if _HAS_SLOTS and not data.action_slot:
        data.action_slot = data.action.slots.new("OBJECT", obj.name)
    return _ensure_bag(data.action, getattr(data, "action_slot", None))


def _ensure_bag(action: Any, slot: Any) -> Bag:
    if not _HAS_SLOTS:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def ensure_curve(bag: Bag, path: str, index: int, group: str = _GROUP) -> FCurve:
    curve: FCurve | None = bag.fcurves.find(path, index=index)
    if curve is None:
        curve = bag.fcurves.new(path, index=index)
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def remove_curve(bag: Bag, curve: FCurve, group_name: str = _GROUP) -> None:
    """Removes a curve, and the named group too if that is then empty."""
    bag.fcurves.remove(curve)
    group = bag.groups.get(group_name)
    if group is not None and not group.channels:
        bag.groups.remove(group)


def is_empty(action: Any) -> bool:
    """Whether an action has no F-curves, in any slot."""
    if not _HAS_SLOTS:
        return not action.fcurves
    return not any(bag.fcurves for layer in action.layers for strip in layer.strips for bag in strip.channelbags)


def can_deselect_at_once(obj: Any, bag: Bag, paths: Container[str]) -> bool:
    """Whether `Action.deselect_keys` exists, and would reach only the curves of these properties."""
    is_alone = not _HAS_SLOTS or len(obj.animation_data.action.slots) == 1
    return _CAN_DESELECT and is_alone and all(curve.data_path in paths for curve in bag.fcurves)


def plays_like(obj: Any, other: Any) -> bool:
    """Whether the action `other` has the same curves for the object as its own."""
    slot = getattr(obj.animation_data, "action_slot", None)
    bag = _bag_in(other, other.slots.get(slot.identifier) if slot else None)
    return _summary(active_curves(obj)) == _summary([] if bag is None else bag.fcurves)


def _summary(curves: Sequence[FCurve]) -> dict[tuple[str, int], object]:
    return {
        (c.data_path, c.array_index): (read_keys(c).tolist(), c.mute, c.extrapolation, [m.type for m in c.modifiers])
        for c in curves
    }


class Scratch:
    """A temporary action, in which Blender can evaluate keys that are in no object's curves."""

    def __init__(self) -> None:
        self._action: Any = None
        self._bag: Bag = None
        #: A cache in which callers find their curves again. `remove` empties it.
        self.known: dict[object, dict[int, FCurve]] = {}

    def curve(self, table: KeyTable, extrapolation: Any) -> FCurve:
        """Returns a new F-curve with these keys. It lasts until `remove`."""
        if self._action is None:
            self._action = action = bpy.data.actions.new("Carom scratch")
            self._bag = _ensure_bag(action, self._action.slots.new("OBJECT", "Scratch") if _HAS_SLOTS else None)
        curve: FCurve = self._bag.fcurves.new("location", index=len(self._bag.fcurves))
        curve.extrapolation = extrapolation
        write_keys(curve, table)
        return curve

    def remove(self) -> None:
        """Deletes the action and all its curves. The next call of `curve` makes a new one."""
        if self._action is not None:
            bpy.data.actions.remove(self._action)
        self._action = self._bag = None
        self.known.clear()
