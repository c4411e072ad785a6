"""Back to Previous Shot: the shot that was kept last becomes the bake again."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..animation.actions import active_curves, editable_bag, write_note
from ..animation.authorship import find_written
from ..animation.key_tables import GENERATED, KEY_TYPE, read_keys, write_keys
from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..outputs.collider_effects import renew_collider_effects
from ..outputs.ownership import claim
from ..outputs.registry import enter
from ..probe.conflicts import check_editable
from ..probe.selection import KEPT_TRACE
from ..properties.settings import settings_of
from ..revision.kept_shots import KeptShot, has_kept_shot, kept_shots, kept_together, launch_names, store_kept_shots
from ..sound.mix_strips import Mixer
from .writing import clear_bakes


def go_back(selected: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> list[Object]:
    """Makes the last kept shot the bake again, as far as it was kept, and returns the bodies. Bake them next."""
    bodies = kept_together(selected, scene)
    if not bodies:
        raise RefusalError(
            say("No selected object has a shot to go back to. Select a body that Keep and Continue has kept")
        )
    for obj in bodies:
        check_editable(obj)
    _check_none_kept_again(bodies, scene)
    with closing(Timeline(scene, view_layer)) as timeline:
        clear_bakes([obj for obj in bodies if settings_of(obj).last_bake.exists()], timeline)
        mixer = Mixer()
        for obj in bodies:
            *earlier, shot = kept_shots(obj)
            _restore_settings(obj, shot)
            _restore_record(obj, shot, scene, mixer)
            store_kept_shots(obj, earlier)
            _restore_keys(obj, shot, timeline)
        mixer.finish()
        enter(scene, bodies)
        renew_collider_effects(timeline)
    return bodies


def _check_none_kept_again(bodies: Sequence[Object], scene: Scene) -> None:
    """Refuses if another body was kept together with these, and has been kept again since.

    It would stay struck by a shot that is no longer there.
    """
    last = {kept_shots(obj)[-1].token: obj for obj in bodies}
    for obj in filter(has_kept_shot, scene.objects):
        *earlier, latest = kept_shots(obj)
        for shot in earlier:
            is_original = shot.owner == obj.name or shot.owner not in scene.objects
            if (body := last.get(shot.token)) and is_original and kept_shots(body)[-1].owner != shot.owner:
                raise RefusalError(
                    say(
                        '"{name}" was kept together with "{owner}", and again at frame {frame:g}. '
                        "Select it alone, and go back on it first",
                        name=obj.name,
                        owner=body.name,
                        frame=latest.frame,
                    )
                )


def _kept_trace(name: str, scene: Scene) -> Any:
    """Returns the scene's kept points or path object of this name, or None.

    In a copy of the scene, its name has a number after it.
    """
    if name in scene.objects or name not in bpy.data.objects:
        return scene.objects.get(name)
    return next((obj for obj in scene.objects if obj.name.rpartition(".")[0] == name), None)


def _restore_settings(obj: Object, shot: KeptShot) -> None:
    """Gives the body the launch and aim settings that the kept shot had."""
    settings = settings_of(obj)
    for name in launch_names(settings):
        known: Any = settings.bl_rna.properties[name]
        # Unsetting it would bring back the library's value in an override.
        default = known.default_array if getattr(known, "is_array", False) else known.default
        setattr(settings, name, shot.settings.get(name, default))
    if "step_height" not in shot.settings:
        settings.property_unset("step_height")
    if "speed" not in shot.settings and settings.is_jointed():
        settings.property_unset("speed")


def _restore_record(obj: Object, shot: KeptShot, scene: Scene, mixer: Mixer) -> None:
    """Makes the kept shot's record the body's bake record again, with its sounds, points and path."""
    record = settings_of(obj).last_bake
    record.forget()
    for name, value in shot.record.items():
        setattr(record, name, value)
    if not record.outputs_json:
        return
    made = record.made()
    if obj.name == shot.owner or shot.owner not in scene.objects:
        for name, (kept_name, own_name, purpose) in shot.traces.items():
            if (trace := _kept_trace(kept_name, scene)) and trace.get(MADE_FOR) == KEPT_TRACE:
                trace[MADE_FOR], trace.name = purpose, own_name
                setattr(record, name, trace)
    else:
        made.markers, made.strips, made.has_tones = [], [], False  # they are its original's
    kept_token = made.token
    claim(obj, made, scene)
    if made.has_tones:
        mixer.take_back(scene, kept_token, made.token)
    record.keep_made(made)


def _restore_keys(obj: Any, shot: KeptShot, timeline: Timeline) -> None:
    """Marks the kept shot's keys as baked again. Those that the artist has changed since stay the artist's."""
    editable_bag(obj)
    written = {(path, index): keys for path, index, keys in shot.keys}
    for curve in active_curves(obj):
        if keys := written.get((curve.data_path, curve.array_index)):
            table = read_keys(curve)
            table[find_written(table, np.ones(len(table), bool), keys).mask, KEY_TYPE] = GENERATED
            write_keys(curve, table)
            timeline.release(obj, curve.data_path)
    write_note(obj, settings_of(obj).last_bake.channels_json)
    obj.animation_data.action.update_tag()
