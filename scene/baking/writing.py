"""The only code that changes a body's animation: it writes a bake, or takes one back."""

import math
from collections.abc import Sequence, Set
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...physics.fit.spans import Spline
from ..animation import key_tables as keys
from ..animation.actions import (
    Bag,
    assign,
    can_deselect_at_once,
    editable_bag,
    ensure_curve,
    is_empty,
    plays_like,
    remove_curve,
    strips_animate,
    write_note,
)
from ..animation.key_tables import KeyTable, as_table, tables_of, write_keys
from ..animation.lead_in import starting_at
from ..animation.own_animation import OwnAnimation
from ..animation.splice import splice
from ..animation.timeline import Timeline
from ..base.rotations import rotation_path
from ..base.tolerances import MERGE_DISTANCE
from ..inputs.rigid_bodies import take_back_rigid
from ..inputs.shot import LaunchedShot
from ..outputs.collider_effects import renew_collider_effects
from ..outputs.writer import OutputWriter
from ..properties.record import Channel, Displaced, pack_channels
from ..properties.settings import settings_of

# A count of actions. Removing one takes Blender a walk over every object, so more are left for it to drop on saving.
_MOST_ACTIONS_REMOVED = 2000


def write_bakes(bakes: Sequence[tuple[LaunchedShot, dict[str, Spline]]], timeline: Timeline) -> set[Object]:
    """Replaces each last bake's keys, and records how to take the new ones back.

    Returns the bodies whose baked channels have no keys of the artist's.
    """
    # Blender is far quicker at one kind of change many times over, than at each kind in turn.
    bags = [_prepare_action(shot, splines.keys(), timeline) for shot, splines in bakes]
    channels = [_write_channels(*bake, bag, timeline) for bake, bag in zip(bakes, bags, strict=True)]
    for (shot, _), text in zip(bakes, [*map(pack_channels, channels)], strict=True):
        # On the action, in case another is swapped in; on the object, in case the action is deleted.
        shot.settings.last_bake.channels_json = text
        write_note(shot.obj, text)
    had_curves = (any(each.had_curve for channel in own for each in channel.displaced) for own in channels)
    return {shot.obj for (shot, _), had_curve in zip(bakes, had_curves, strict=True) if not had_curve}


def _prepare_action(shot: LaunchedShot, baked: Set[str], timeline: Timeline) -> Bag:
    """Gives the body an action that can take the bake, and returns the holder of its F-curves.

    Properties that were baked last time, and are not among `baked`, get their own keys and values back.
    """
    obj: Any = shot.obj
    own = shot.chain.own
    record, before = shot.settings.last_bake, obj.animation_data and obj.animation_data.action
    bag, data = editable_bag(obj), obj.animation_data
    if not own.baked:
        record.made_action = not before
        record.shared_action = before if before != data.action else None
    if not before and data.action_extrapolation == "HOLD" and any(strips_animate(obj, path) for path in baked):
        data.action_extrapolation, record.made_way = "HOLD_FORWARD", True
    for path in own.baked.keys() - baked:
        _restore_curves(obj, bag, path, own.tables(path))
        _set_values(obj, {path: shot.start_values[path]}, timeline)
    _set_values(obj, own.in_new_mode(), timeline)
    return bag


def _write_channels(shot: LaunchedShot, splines: dict[str, Spline], bag: Bag, timeline: Timeline) -> list[Channel]:
    """Writes one body's baked keys, and returns for each property what is needed to take them back."""
    obj: Any = shot.obj
    own, clock, action = shot.chain.own, shot.clock, obj.animation_data.action
    baked = {path: _tables_from(shot.first_frame, spline) for path, spline in splines.items()}
    _tell_of_keys_put_aside(shot)
    home = shot.in_hand or shot.pose
    homes = {"location": home.location.tolist(), rotation_path(obj.rotation_mode): list(home.rotation)}
    channels, own_tables = [], {path: own.tables(path) for path in baked}
    lead_ins = {path: own.lead_in(path, shot.first_frame) for path in baked}
    is_all_baked = all(table is None for tables in own_tables.values() for table in tables)
    deselects = is_all_baked and can_deselect_at_once(obj, bag, baked)
    for path, tables in baked.items():
        first_key = tables[:, 0, keys.VALUE].astype(np.float32).tolist()
        if shot.in_hand and min(own.key_frames(path), default=math.inf) >= shot.first_frame:
            tables = _held_before(tables, homes[path])
        displaced = [
            _write_curve(ensure_curve(bag, path, index), own_table, table, shot.follows, not deselects)
            for index, (table, own_table) in enumerate(zip(tables, own_tables[path], strict=True))
        ]
        channels.append(
            Channel(
                path, shot.first_frame, clock.end, obj.rotation_mode, homes[path], first_key, displaced, lead_ins[path]
            )
        )
        timeline.release(obj, path)
    if deselects:
        action.deselect_keys()
    action.update_tag()
    return channels


def _tables_from(frame: float, spline: Spline) -> KeyTable:
    """Returns a spline's keys from a frame on."""
    tables = tables_of(spline)
    return tables if frame == spline.times[0] else np.array([starting_at(table, frame) for table in tables])


def _held_before(tables: KeyTable, values: Sequence[float]) -> KeyTable:
    """Returns the keys of a property's curves with one more in front, which holds these values until the first."""
    leading = tables[:, :1].copy()
    leading[..., [keys.TIME, keys.LEFT_TIME, keys.RIGHT_TIME]] = tables[0, 0, keys.TIME] + np.array(
        (-1.0, -1.25, -0.75)
    )
    leading[..., [keys.VALUE, keys.LEFT_VALUE, keys.RIGHT_VALUE]] = np.reshape(values, (-1, 1, 1))
    leading[..., keys.INTERPOLATION] = keys.CONSTANT
    return np.concatenate([leading, tables], axis=1)


def _tell_of_keys_put_aside(shot: LaunchedShot) -> None:
    """Warns of the artist's keys that have played until now, and that the bake puts aside.

    One on the first frame gives the start, and Follow goes by all of them, so those need no warning.
    """
    first, last = shot.first_frame + MERGE_DISTANCE, shot.clock.end + MERGE_DISTANCE
    playing = () if shot.follows else (frame for path in shot.paths for frame in shot.chain.own.playing_frames(path))
    shot.tell_of_keys_put_aside([frame for frame in playing if first <= frame < last])


def _write_curve(
    curve: FCurve, own: KeyTable | None, baked: KeyTable, leads_on: bool, with_selection: bool
) -> Displaced:
    """Splices the baked keys into the artist's `own` on one F-curve, and returns what they displaced."""
    if own is not None:
        write_keys(curve, own)
    spliced, displaced = splice(own, baked, curve, leads_on)
    write_keys(curve, spliced, with_selection)
    return displaced


def clear_bakes(bodies: Sequence[Object], timeline: Timeline) -> None:
    """Takes back the bodies' bakes: their keys, outputs and rigid bodies. Their settings and kept shots stay."""
    OutputWriter(timeline).remove(bodies)
    # All keys first: bodies that shared an action can share it again only once it is whole.
    restored = [body for body in bodies if _restore_keys(body, timeline)]
    spare = {action for body in restored if (action := _give_up_action(body))}
    for body in bodies:
        take_back_rigid(body, timeline)
        settings_of(body).last_bake.forget_bake()
    renew_collider_effects(timeline)
    if len(spare) <= _MOST_ACTIONS_REMOVED:
        bpy.data.batch_remove([action for action in spare if not action.users])


def _restore_keys(obj: Any, timeline: Timeline) -> bool:
    """Puts back the keys and the transform from before the bake. Returns False if there is nothing to put back."""
    own, record = OwnAnimation(obj, timeline), settings_of(obj).last_bake
    restored, deleted = {path: own.tables(path) for path in own.baked}, own.deleted()
    for path, channel in deleted.items():
        restored[path] = [as_table(d.keys) if d.had_curve else None for d in channel.displaced]
    if not restored:
        return False
    record.made_action |= not (obj.animation_data and obj.animation_data.action)
    bag, data = editable_bag(obj), obj.animation_data
    for path, tables in restored.items():
        _restore_curves(obj, bag, path, tables)
    homes = {path: channel.home for path, channel in (own.baked | deleted).items()}
    _set_values(obj, homes | own.in_new_mode(), timeline)
    write_note(obj, "")
    if record.made_way:
        data.action_extrapolation = "HOLD"
    data.action.update_tag()
    return True


def _give_up_action(obj: Any) -> Action | None:
    """Unassigns the bake's action and returns it, if the body no longer needs it."""
    record, data = settings_of(obj).last_bake, obj.animation_data
    action: Action = data.action
    if record.shared_action and plays_like(obj, record.shared_action):
        assign(obj, record.shared_action)
    elif record.made_action and is_empty(action):
        data.action = None
        if not data.drivers and not data.nla_tracks:
            obj.animation_data_clear()
    else:
        return None
    return action


def _restore_curves(obj: Object, bag: Bag, path: str, tables: list[KeyTable | None]) -> None:
    """Writes the artist's keys to a property's F-curves, and removes the curves for which there are none."""
    for index, table in enumerate(tables):
        if table is not None:
            write_keys(ensure_curve(bag, path, index), table)
        elif curve := bag.fcurves.find(path, index=index):
            remove_curve(bag, curve)


def _set_values(obj: Object, values: dict[str, list[float]], timeline: Timeline) -> None:
    """Sets properties for good, unlike `Timeline.show`, whose values are restored later."""
    for path, value in values.items():
        setattr(obj, path, value)
        timeline.release(obj, path)
