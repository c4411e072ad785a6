"""Keep and Continue: a bake becomes the body's own animation up to a frame, and the next bake starts there."""

import math
import uuid
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ...physics.core.vectors import ZERO
from ..animation.actions import curves_for, editable_bag, write_note
from ..animation.authorship import pack_written
from ..animation.key_tables import KEY_TYPE, KEYFRAME, TIME, KeyTable, as_table, read_keys, write_keys
from ..animation.lead_in import ending_at
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import Timeline, frame_rate, shown_frame
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.tolerances import MERGE_DISTANCE, SHORTEST_KEPT
from ..outputs.collider_effects import renew_collider_effects
from ..pace.baked_pace import Arrival, BakedPace, pack_steady_pace
from ..probe.conflicts import check_editable
from ..probe.selection import Selection
from ..properties.events import pack_events
from ..properties.pin_settings import pack_nudges, stored_frame, unpack_nudges
from ..properties.record import FORMAT_VERSION, Channel, pack_channels, unpack_channels
from ..properties.scene_settings import time_scale
from ..properties.settings import settings_of
from ..revision.bake_island import BakeIsland, leave_companies_unless_met
from ..revision.kept_shots import KeptShot, add_note, begin_note
from .kept_joints import count_joint_from, joint_coordinate
from .kept_outputs import keep_outputs

# In frames: the time over which a body's spin is measured. The fastest spin that keys show makes less than half a
# turn in it. A larger turn would be taken for a smaller one the other way.
_SPIN_WINDOW = 1 / 32


def keep_and_continue(selected: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> tuple[list[Object], float]:
    """Makes the bakes the bodies' own animation up to the current frame, and starts their next shots there.

    Returns the bodies, with those that they have met so far, and the frame. Refusing, it has changed nothing.
    """
    if not selected:
        raise RefusalError(say("No selected object has a bake to keep. Select the bodies, and bake them"))
    frame = float32.rounded(shown_frame(scene))
    frame = round(frame) if abs(frame - round(frame)) < SHORTEST_KEPT else frame
    channels = {obj: _checked_channel(obj, frame) for obj in selected}
    channels |= _met_so_far(selected, frame, scene, view_layer)
    bodies, token = list(channels), uuid.uuid4().hex
    leave_companies_unless_met(bodies, scene, view_layer)
    shots = {obj: begin_note(obj, token, frame) for obj in bodies}
    windows = {obj: _spin_window(obj, frame) for obj in bodies}
    paces = {obj: _pace_of(obj, channels[obj], scene) for obj in bodies}
    with closing(Timeline(scene, view_layer)) as timeline:
        matrices = {time: _matrices(bodies, timeline, frame - time) for time in {0.0, *windows.values()}}
        timeline.restore()
        keep_outputs(shots, frame, timeline)
        for obj, window in windows.items():
            middle = _moving_point(obj)
            count_joint_from(obj, joint_coordinate(obj, channels[obj].start, frame))
            _keep_keys(obj, shots[obj], timeline)
            _continue_nudges(obj, frame)
            _keep_record(obj, shots[obj])
            _start_from(obj, frame, channels[obj], scene)
            if not _continues_in_hand(obj, frame, channels[obj].start):
                _continue_motion(obj, matrices[window][obj], matrices[0.0][obj], window / paces[obj].fps, middle)
                _continue_ramped(obj, paces[obj].state(frame))
        renew_collider_effects(timeline)
    return bodies, frame


def _met_so_far(selected: Sequence[Object], frame: float, scene: Scene, layer: ViewLayer) -> dict[Object, Channel]:
    """Returns the other baked bodies that the selected ones met before the frame, with their location channels.

    They must be kept too: baked again from their own start, they would no longer be struck by the part that is kept.
    """
    met = BakeIsland(Selection(layer, selected, None), scene, layer, until=frame).selection.taken_in
    channels = {obj: OwnAnimation(obj).in_place() for obj in met if settings_of(obj).mode != "FOLLOW"}
    kept = {obj: channel for obj, channel in channels.items() if channel and channel.start < frame}
    return {obj: _checked_channel(obj, frame) for obj in sorted(kept, key=lambda obj: obj.name_full)}


def _pace_of(obj: Object, channel: Channel, scene: Scene) -> BakedPace:
    """Returns the pace of the body's bake. An old one that was appended has none, and is given the scene's."""
    record = settings_of(obj).last_bake
    pace = BakedPace.unpacked(record.pace_json) or BakedPace(
        channel.start, frame_rate(scene) / (time_scale(scene) or 1.0)
    )
    record.pace_json = record.pace_json or pack_steady_pace(pace.launch, pace.fps)
    return pace


def _spin_window(obj: Object, frame: float) -> float:
    """Returns how many frames back the body's spin is measured from. It never reaches beyond its last impact."""
    since = frame - max((e.frame for e in settings_of(obj).events() if e.frame <= frame - SHORTEST_KEPT), default=0.0)
    return _SPIN_WINDOW if not 0.0 < since < _SPIN_WINDOW else 2.0 ** math.floor(math.log2(since))


def _checked_channel(obj: Object, frame: float) -> Channel:
    """Returns the body's baked location channel. Refuses if the bake cannot be kept up to this frame."""
    check_editable(obj)
    if settings_of(obj).mode == "FOLLOW":
        raise RefusalError(
            say('"{name}" follows its own animation, so it has no next shot. Deselect it', name=obj.name)
        )
    if settings_of(obj).use_loop:
        raise RefusalError(say('"{name}" is a loop, so it has no next shot. Untick Make a Loop first', name=obj.name))
    if (channel := OwnAnimation(obj).in_place()) is None:
        raise RefusalError(
            say('The baked keys of "{name}" have been moved, or are in another action. Bake again', name=obj.name)
        )
    if frame <= channel.start:
        raise RefusalError(
            say(
                '"{name}" is launched on frame {start:g}, so there is nothing to keep up to frame {frame:g}. '
                "Go to the frame on which the next shot is to start",
                name=obj.name,
                start=channel.start,
                frame=frame,
            )
        )
    return channel


def _matrices(bodies: Sequence[Object], timeline: Timeline, frame: float) -> dict[Object, Matrix]:
    """Goes to a frame, and returns the bodies' world matrices there."""
    timeline.go_to(frame)
    depsgraph = timeline.depsgraph()
    return {obj: obj.evaluated_get(depsgraph).matrix_world.copy() for obj in bodies}


def _keep_keys(obj: Any, shot: KeptShot, timeline: Timeline) -> None:
    """Turns the baked keys up to the shot's frame into ordinary keys. After it, the body has its own keys again."""
    own, frame = OwnAnimation(obj, timeline), shot.frame
    own_tables = {path: own.tables(path) for path in own.baked}
    found = {path: own.found(path) for path in own.baked}
    editable_bag(obj)
    for path, tables in own_tables.items():
        for index, curve in curves_for(obj, path).items():
            kept, table = ending_at(read_keys(curve), frame, curve.evaluate(frame), SHORTEST_KEPT), tables[index]
            is_baked = np.append(found[path][index].mask[: len(kept) - 1], True)
            kept[is_baked | (kept[:, TIME] > own.baked[path].start - MERGE_DISTANCE), KEY_TYPE] = KEYFRAME
            later = as_table([]) if table is None else table[table[:, TIME] >= frame + MERGE_DISTANCE]
            write_keys(curve, np.concatenate([kept, later]))
            displaced = own.baked[path].displaced[index]
            displaced.written, displaced.successor = pack_written(kept[is_baked]), None
            displaced.keys = [] if table is None else _missing(table, kept[~is_baked], later).tolist()
            displaced.had_curve = table is not None
            shot.keys.append((path, index, displaced.written))
        timeline.release(obj, path)
    settings_of(obj).last_bake.channels_json = pack_channels(list(own.baked.values()))
    write_note(obj, "")
    obj.animation_data.action.update_tag()


def _missing(own: KeyTable, *playing: KeyTable) -> KeyTable:
    """Returns the artist's keys that are in none of the `playing` tables, and so stay put aside under the kept shot."""
    return np.asarray(own[~np.isin(own[:, TIME], np.concatenate(playing)[:, TIME])])


def _keep_record(obj: Object, shot: KeptShot) -> None:
    """Cuts the record's events at the shot's frame, stores it with the kept shot, and forgets the bake."""
    record, last = settings_of(obj).last_bake, shot.frame - SHORTEST_KEPT
    kept = pack_events([event for event in record.all_events() if event.frame <= last])
    record.events_json = pack_events([event for event in record.events() if event.frame <= last])
    record.format_version = FORMAT_VERSION
    add_note(obj, shot)
    record.kept_events_json = kept
    record.forget_bake()


def _continue_nudges(obj: Object, frame: float) -> None:
    """Makes the nudges that are still to come those of the next shot's first flight. Call it while it has its bake."""
    settings = settings_of(obj)
    if not settings.is_directed():
        return
    for pin, met in zip(settings.pins, settings.last_bake.pin_results().frames, strict=False):
        # That is how the next bake tells which pins are behind it.
        pin.solved_frame = pin.solved_frame if met is None or pin.kind == "HOLD" else stored_frame(met)
    start = min(channel.start for channel in unpack_channels(settings.last_bake.channels_json).values())
    holds = [pin for pin in settings.pins if pin.kind == "HOLD" and start < (pin.frame or pin.solved_frame) <= frame]
    hold = max(holds, key=lambda pin: pin.frame or pin.solved_frame, default=None)
    since = hold.end_frame + SHORTEST_KEPT if hold else -math.inf
    passed = sum(event.kind == "IMPACT" and since < event.frame <= frame - SHORTEST_KEPT for event in settings.events())
    settings.nudges_json = pack_nudges(unpack_nudges((hold or settings).nudges_json)[passed:])


def _start_from(obj: Object, frame: float, last: Channel, scene: Scene) -> None:
    """Sets the body's range to start at the frame. With no frames left, the next shot gets as many as the last had."""
    settings, end, start = settings_of(obj), max(last.end, scene.frame_end), math.floor(frame)
    settings.use_scene_range, settings.frame_start, settings.subframe = False, start, frame - start
    settings.frame_end = end if end > frame else start + last.end - math.floor(last.start)


def _continues_in_hand(obj: Object, frame: float, start: float) -> bool:
    """Whether a hold has the body on this frame. If so, that hold's throw becomes the body's launch."""
    settings = settings_of(obj)
    for pin in settings.pins:
        catch = pin.frame or pin.solved_frame
        if pin.kind == "HOLD" and catch and catch <= frame <= (pin.end_frame or math.inf):
            if catch > start:
                settings.direction_space, settings.inherit_velocity, settings.spin = "WORLD", False, pin.spin
                settings.direction, settings.speed = (
                    pin.launch if any(pin.launch) else settings.direction,
                    pin.launch.length,
                )
            return True
    return False


def _moving_point(obj: Object) -> Vector:
    """Returns the point of a baked body that tells whether it moves. A solid may pivot about an origin at its edge."""
    record = settings_of(obj).last_bake
    return Vector(record.middle if record.reach else ZERO)


def _continue_motion(obj: Object, before: Matrix, now: Matrix, seconds: float, middle: Vector) -> None:
    """Sets the launch so that, baked as it is left, the body goes on as it arrives.

    `before` and `now` are its world matrices, `seconds` of simulated time apart. `middle` is from `_moving_point`.
    A Slide body keeps its speed and direction settings.
    """
    settings = settings_of(obj)
    if settings.mode == "SLIDE":
        settings.inherit_velocity = False
        return
    settings.speed, settings.spin, settings.inherit_velocity = 0.0, ZERO, before @ middle != now @ middle
    if settings.spins() and before != now:
        turn = now.to_quaternion() @ before.to_quaternion().conjugated()
        axis = np.array(turn[1:]) * np.copysign(1.0, turn.w)
        if sine := np.linalg.norm(axis):
            settings.spin = axis * (2.0 * np.arctan2(sine, abs(turn.w)) / (sine * seconds))


def _continue_ramped(obj: Object, state: Arrival | None) -> None:
    """Goes by the state that a bake along a speed ramp has noted, since its keys may stand still in a freeze."""
    settings = settings_of(obj)
    if state and settings.mode != "SLIDE":
        settings.inherit_velocity = state.velocity != ZERO
        settings.spin = state.spin if settings.spins() else ZERO
