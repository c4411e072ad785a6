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
        _give_back(obj, bag, path, [own.keys(path, i) for i in range(len(own.baked[path].home))], timeline)
        setattr(obj, path, shot.start_values[path])
    homes = {"location": shot.pose.location.tolist(), rotation_path(obj): list(shot.pose.rotation)}
    channels = []
    for path, tables in baked.items():
        first_key = tables[:, 0, keys.VALUE].astype(np.float32).tolist()
        channel = Channel(path, homes[path], first_key, [], swing if path == "location" else None)
        for index, table in enumerate(tables):
            spliced, displaced = splice(own.keys(path, index), table)
            write_keys(ensure_curve(bag, path, index), spliced)
            channel.displaced.append(displaced)
        channels.append(channel)
        timeline.release(obj, path)
    obj.animation_data.action.update_tag()
    return channels


def clear_bakes(bodies: Sequence[Object], timeline: Timeline) -> None:
    spare = {action for body in bodies if (action := _clear(body, timeline))}
    bpy.data.batch_remove([action for action in spare if not action.users])


def _clear(obj: Any, timeline: Timeline) -> Action | None:
    """Returns the bake's action if the body no longer needs it."""
    own, record = OwnAnimation(obj), settings_of(obj).last_bake
    restored = {path: [own.keys(path, i) for i in range(len(c.home))] for path, c in own.baked.items()}
    for path, channel in own.deleted().items():
        restored[path] = [as_table(d.keys) if d.had_curve else None for d in channel.displaced]
    channels, made_action, shared_action = record.channels(), record.made_action, record.shared_action
    if not restored:
        record.forget()
        return None
    made_action |= not (obj.animation_data and obj.animation_data.action)
    bag = editable_bag(obj)
    for path, tables in restored.items():
        _give_back(obj, bag, path, tables, timeline)
        setattr(obj, path, channels[path].home)
    record.forget()
    data = obj.animation_data
    action: Action = data.action
    action.update_tag()
    if shared_action and plays_like(obj, shared_action):
        assign(obj, shared_action)
    elif made_action and is_empty(action):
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
