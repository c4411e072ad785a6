"""What Keep and Continue notes of each shot that it keeps, and the way back to such a shot."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from .actions import active_curves, editable_bag, write_note
from .aim_settings import AimSettings
from .authorship import find_written
from .collider_flash import renew_collider_flashes
from .conflicts import check_editable
from .effects import MADE_FOR
from .key_tables import GENERATED, KEY_TYPE, read_keys, write_keys
from .ledger import enter
from .messages import RefusalError
from .ownership import claim
from .record import BakeRecord
from .selection import KEPT_TRACE
from .settings import PATH_SETTINGS, settings_of
from .timeline import Timeline
from .used_settings import changed_settings
from .writing import clear_bakes


@dataclass
class KeptShot:
    token: str  # the same for all bodies that were kept at once
    owner: str
    frame: float  # where it was cut
    #: By name, those that were not at their defaults.
    settings: dict[str, Any]
    #: The same for the bake record, as far as the cut.
    record: dict[str, Any] = field(default_factory=dict)
    #: For each curve: its data path, its component, and the keys that became the artist's.
    keys: list[tuple[str, int, str]] = field(default_factory=list)
    #: For the points and the path: the object's name as it was kept, its name before, and what it was made for.
    traces: dict[str, tuple[str, str, str]] = field(default_factory=dict)


def _plain_names(group: Any, names: Any) -> list[str]:
    return [name for name in names if group.bl_rna.properties[name].type != "POINTER"]


def _launch_names(settings: Any) -> list[str]:
    return _plain_names(settings, (*PATH_SETTINGS, *AimSettings.__annotations__))


def begin_note(obj: Object, token: str, frame: float) -> KeptShot:
    settings = settings_of(obj)
    return KeptShot(token, obj.name, frame, changed_settings(settings, _launch_names(settings)))


def add_note(obj: Object, shot: KeptShot) -> None:
    """The record must by now be that of the kept part alone."""
    record = settings_of(obj).last_bake
    names = (name for name in BakeRecord.__annotations__ if name != "kept_shots_json")
    shot.record = changed_settings(record, _plain_names(record, names))
    _store(obj, [*kept_shots(obj), shot])


def kept_shots(obj: Object) -> list[KeptShot]:
    """The oldest first."""
    return [KeptShot(**fields) for fields in json.loads(settings_of(obj).last_bake.kept_shots_json or "[]")]


def _store(obj: Object, shots: Sequence[KeptShot]) -> None:
    settings_of(obj).last_bake.kept_shots_json = json.dumps([vars(shot) for shot in shots]) if shots else ""


def go_back(selected: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> list[Object]:
    """Makes the last kept shot the bake again, as far as it was kept, and returns the bodies. Bake them next."""
    bodies = _kept_together([obj for obj in selected if _has_kept(obj)], scene)
    if not bodies:
        raise RefusalError("No selected object has a shot to go back to. Select a body that Keep and Continue has kept")
    for obj in bodies:
        check_editable(obj)
    with closing(Timeline(scene, view_layer)) as timeline:
        clear_bakes([obj for obj in bodies if settings_of(obj).last_bake.exists()], timeline)
        for obj in bodies:
            *earlier, shot = kept_shots(obj)
            _restore_settings(obj, shot)
            _restore_record(obj, shot, scene)
            _store(obj, earlier)
            _restore_keys(obj, shot, timeline)
        enter(scene, bodies)
        renew_collider_flashes(timeline)
    return bodies


def _has_kept(obj: Object) -> bool:
    has_note = obj.is_property_set("carom") and settings_of(obj).last_bake.kept_shots_json
    return bool(has_note and not settings_of(obj).locked)


def _kept_together(bodies: list[Object], scene: Scene) -> list[Object]:
    """With those that were kept along with them. A duplicate has its original's note, and stays unless selected."""
    wanted = {kept_shots(obj)[-1].token for obj in bodies}
    holders: dict[tuple[str, str], list[Object]] = {}
    for obj in filter(_has_kept, scene.objects):
        if (shot := kept_shots(obj)[-1]).token in wanted:
            holders.setdefault((shot.token, shot.owner), []).append(obj)
    others = ((owner, alike) for (_, owner), alike in holders.items() if set(alike).isdisjoint(bodies))
    return bodies + [obj for owner, alike in others for obj in alike if obj.name == owner or len(alike) == 1]


def _restore_settings(obj: Object, shot: KeptShot) -> None:
    settings = settings_of(obj)
    for name in _launch_names(settings):
        known: Any = settings.bl_rna.properties[name]
        # Unsetting it would bring back the library's value in an override.
        default = known.default_array if getattr(known, "is_array", False) else known.default
        setattr(settings, name, shot.settings.get(name, default))


def _restore_record(obj: Object, shot: KeptShot, scene: Scene) -> None:
    record = settings_of(obj).last_bake
    record.forget()
    for name, value in shot.record.items():
        setattr(record, name, value)
    if not record.outputs_json:
        return
    made = record.made()
    if obj.name == shot.owner or shot.owner not in scene.objects:
        for name, (kept_name, own_name, purpose) in shot.traces.items():
            if (trace := scene.objects.get(kept_name)) and trace.get(MADE_FOR) == KEPT_TRACE:
                trace[MADE_FOR], trace.name = purpose, own_name
                setattr(record, name, trace)
    else:
        made.markers, made.strips = [], []  # they are its original's
    claim(obj, made, scene)
    record.keep_made(made)


def _restore_keys(obj: Any, shot: KeptShot, timeline: Timeline) -> None:
    """Those that the artist has changed since stay the artist's."""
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
