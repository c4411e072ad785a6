"""What was built on a kept shot's impacts becomes the user's, up to the frame where it ends. The rest goes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ..animation.actions import active_curves, editable_bag
from ..animation.authorship import pack_written
from ..animation.effect_keys import is_generated
from ..animation.key_tables import (
    CONSTANT,
    GENERATED,
    INTERPOLATION,
    KEY_TYPE,
    KEYFRAME,
    VALUE,
    count_keys,
    read_keys,
    write_keys,
)
from ..animation.lead_in import ending_at
from ..animation.own_modifiers import DISTANCE_PATH, MADE_FOR
from ..animation.splice import merged
from ..animation.timeline import Timeline, time_stretch
from ..base.visibility import HIDING_PATHS
from ..outputs.markers import hardest_on_each_frame
from ..outputs.old_sounds import starting_after
from ..outputs.ownership import TRACES, Claims
from ..outputs.points_and_path import ELAPSED, Path, Traces, drawn_radius, path_data, points_data
from ..outputs.registry import strike_out
from ..outputs.writer import hard_enough
from ..probe.selection import KEPT_TRACE
from ..properties.settings import settings_of
from ..revision.kept_shots import KeptShot
from ..sound.mix_strips import Mixer

# In frames: the kept effects end so long before the next shot, whose own effects may start with its first frame.
_PAUSE = 0.25


def keep_outputs(shots: Mapping[Object, KeptShot], frame: float, timeline: Timeline) -> None:
    """Cuts the bodies' outputs at the frame, and renames their points and paths as kept.

    Each body's record is left with what has been kept.
    """
    claims, traces, mixer = Claims(timeline.scene), Traces(timeline.scene), Mixer()
    bodies = [obj for obj in shots if settings_of(obj).last_bake.outputs_json]
    for obj in bodies:
        claims.settle(obj)
    for obj in bodies:
        _keep_on_timeline(obj, frame, claims, mixer)
        _keep_effects(obj, shots[obj], timeline)
        _shorten_traces(obj, frame, traces, claims.scene_of(obj, settings_of(obj).last_bake.made()))
        # The next bake would hide the kept shot.
        settings_of(obj).use_hide = False
    traces.finish()
    mixer.finish()
    for obj in bodies:
        for name in TRACES:
            if trace := getattr(settings_of(obj).last_bake, name):
                before = trace.name, trace[MADE_FOR]
                trace[MADE_FOR], trace.name = KEPT_TRACE, f"{trace.name} to {frame:g}"
                shots[obj].traces[name] = trace.name, *before


def _keep_on_timeline(obj: Object, frame: float, claims: Claims, mixer: Mixer) -> None:
    """Removes the body's markers and sounds from the frame on."""
    settings = settings_of(obj)
    made, impacts = settings.last_bake.made(), hard_enough(settings, settings.events())
    late = replace(made, markers=[], strips=[])
    for scene in claims.scenes_of(obj, made):
        # A marker is on the frame nearest to its impact, which may be on the other side of the cut.
        end, marked = frame / time_stretch(scene), hardest_on_each_frame(impacts, scene)
        late.markers = [
            (name, at) for name, at in made.markers if (marked[at].frame >= frame if at in marked else at > end)
        ]
        late.strips = starting_after(scene, made.strips, end)
        strike_out(scene, [late])
        if made.has_tones:
            mixer.keep(scene, made.token, frame)
    made.markers = [(name, at) for name, at in made.markers if (name, at) not in late.markers]
    made.strips = [name for name in made.strips if name not in late.strips]
    settings.last_bake.keep_made(made)


def _keep_effects(obj: Any, shot: KeptShot, timeline: Timeline) -> None:
    """Ends the keys of the effects, the hiding and the distance at the cut, and makes them ordinary keys."""
    if any(map(is_generated, active_curves(obj))):
        editable_bag(obj)
    for curve in (curve for curve in active_curves(obj) if is_generated(curve) and count_keys(curve)[0]):
        table = read_keys(curve)
        # Each effect starts at rest, and must not be left lit or flat.
        end, rest = shot.frame - _PAUSE, 0.0 if curve.data_path in HIDING_PATHS else table[0, VALUE]
        goes_on = curve.data_path == DISTANCE_PATH
        kept = ending_at(table, end, curve.evaluate(end) if goes_on else rest)
        later = table[len(kept) - 1 :]
        kept[-1, KEY_TYPE] = GENERATED
        if goes_on:
            # The next shot's first key replaces this one, which would change a curved segment before it.
            kept = ending_at(kept, shot.frame, curve.evaluate(shot.frame))
        kept[-1, INTERPOLATION] = CONSTANT
        is_baked = kept[:, KEY_TYPE] == GENERATED
        shot.keys.append((curve.data_path, curve.array_index, pack_written(kept[is_baked])))
        kept[is_baked, KEY_TYPE] = KEYFRAME
        write_keys(curve, merged(later[later[:, KEY_TYPE] != GENERATED], kept))
        timeline.release(obj, curve.data_path)


def _shorten_traces(obj: Object, frame: float, traces: Traces, scene: Any) -> None:
    """Cuts the body's points and path off at the frame."""
    settings, record = settings_of(obj), settings_of(obj).last_bake
    if points := record.points_object:
        impacts = [impact for impact in hard_enough(settings, settings.events()) if impact.frame < frame]
        traces.show(points, points_data(points.data.name, impacts, scene), obj)
    if (path := record.path_object) and "frame" in path.data.attributes:
        frames = np.array([item.value for item in path.data.attributes["frame"].data])
        places = np.array([item.vector[:] for item in path.data.attributes["position"].data])
        times = np.append(frames[frames < frame], frame)
        line = Path(np.column_stack([np.interp(times, frames, column) for column in places.T]), times)
        if elapsed := path.data.attributes.get(ELAPSED):
            line = line._replace(elapsed=np.interp(times, frames, [item.value for item in elapsed.data]))
        traces.show(path, path_data(path.data.name, line, drawn_radius(record.radius, record.reach), scene), obj)
