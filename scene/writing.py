"""The only code that changes a body's animation: it writes a bake, or takes one back."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..physics.spans import Shape, Span
from . import key_tables as keys
from .actions import Bag, assign, editable_bag, ensure_curve, is_empty, plays_like, remove_curve
from .key_tables import KeyTable, as_table, write_keys
from .key_times import handle_length
from .own_animation import OwnAnimation, rotation_path
from .record import Channel
from .settings import settings_of
from .shot import Shot
from .splice import splice
from .timeline import Timeline

# Removing an action takes Blender a walk over every object. More than this are left for it to drop on saving.
_MOST_ACTIONS_REMOVED = 2000
_INTERPOLATIONS = {Shape.HELD: keys.CONSTANT, Shape.STRAIGHT: keys.LINEAR, Shape.CURVED: keys.BEZIER}


def tables_of(spans: Sequence[Span]) -> KeyTable:
    """One key table for each component of the spans' values."""
    controls = np.array([span.controls for span in spans]).transpose(1, 2, 0)
    times = np.array([spans[0].start] + [span.end for span in spans], np.float64)
    handles = np.array([handle_length(span) for span in spans])
    tables = np.zeros((controls.shape[1], len(times), keys.WIDTH))
    tables[..., keys.TIME] = times
    tables[:, :-1, keys.VALUE], tables[:, -1, keys.VALUE] = controls[0], controls[3, :, -1]
    tables[:, :-1, keys.RIGHT_TIME], tables[:, :-1, keys.RIGHT_VALUE] = times[:-1] + handles, controls[1]
    tables[:, 1:, keys.LEFT_TIME], tables[:, 1:, keys.LEFT_VALUE] = times[1:] - handles, controls[2]
    tables[:, 0, keys.LEFT_TIME], tables[:, 0, keys.LEFT_VALUE] = times[0] - 1 / 3, tables[:, 0, keys.VALUE]
    tables[:, -1, keys.RIGHT_TIME], tables[:, -1, keys.RIGHT_VALUE] = times[-1] + 1 / 3, tables[:, -1, keys.VALUE]
    tables[..., keys.INTERPOLATION] = [_INTERPOLATIONS[span.shape] for span in spans] + [keys.LINEAR]
    tables[..., keys.KEY_TYPE] = keys.GENERATED
    return tables


def write_bake(shot: Shot, baked: dict[str, KeyTable], swing: list[float] | None, timeline: Timeline) -> list[Channel]:
    """Replaces the last bake's keys. Returns what the record needs in order to take the new ones back."""
    obj: Any = shot.obj
    own = shot.rig.own
    record, before = shot.settings.last_bake, obj.animation_data and obj.animation_data.action
    bag = editable_bag(obj)
    if not own.baked:
        record.made_action = not before
        record.shared_action = before if before != obj.animation_data.action else None
    for path in own.baked.keys() - baked.keys():
        _give_back(obj, bag, path, own.tables(path), timeline)
        setattr(obj, path, shot.start_values[path])
    homes = {"location": shot.pose.location.tolist(), rotation_path(obj): list(shot.pose.rotation)}
    channels = []
    for path, tables in baked.items():
        first_key = tables[:, 0, keys.VALUE].astype(np.float32).tolist()
        channel = Channel(path, homes[path], first_key, [], swing if path == "location" else None)
        for index, (table, own_table) in enumerate(zip(tables, own.tables(path), strict=True)):
            spliced, displaced = splice(own_table, table)
            write_keys(ensure_curve(bag, path, index), spliced)
            channel.displaced.append(displaced)
        channels.append(channel)
        timeline.release(obj, path)
    obj.animation_data.action.update_tag()
    return channels


def clear_bakes(bodies: Sequence[Object], timeline: Timeline) -> None:
    # All keys first: bodies that shared an action can share it again only once it is whole.
    restored = [body for body in bodies if _restore_keys(body, timeline)]
    spare = {action for body in restored if (action := _give_up_action(body))}
    for body in bodies:
        settings_of(body).last_bake.forget()
    if len(spare) <= _MOST_ACTIONS_REMOVED:
        bpy.data.batch_remove([action for action in spare if not action.users])


def _restore_keys(obj: Any, timeline: Timeline) -> bool:
    """False if the object's action holds nothing of the bake."""
    own, record = OwnAnimation(obj), settings_of(obj).last_bake
    restored = {path: own.tables(path) for path in own.baked}
    for path, channel in own.deleted().items():
        restored[path] = [as_table(d.keys) if d.had_curve else None for d in channel.displaced]
    if not restored:
        return False
    record.made_action |= not (obj.animation_data and obj.animation_data.action)
    bag, channels = editable_bag(obj), record.channels()
    for path, tables in restored.items():
        _give_back(obj, bag, path, tables, timeline)
        setattr(obj, path, channels[path].home)
    obj.animation_data.action.update_tag()
    return True


def _give_up_action(obj: Any) -> Action | None:
    """Returns the bake's action, if the body no longer needs it."""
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


def _give_back(obj: Object, bag: Bag, path: str, tables: list[KeyTable | None], timeline: Timeline) -> None:
    for index, table in enumerate(tables):
        if table is not None:
            write_keys(ensure_curve(bag, path, index), table)
        elif curve := bag.fcurves.find(path, index=index):
            remove_curve(bag, curve)
    timeline.release(obj, path)
