"""What Keep and Continue notes of each shot that it keeps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bpy.types import Object, Scene

from ..properties.aim_settings import AimSettings
from ..properties.pin_settings import SOLVE_SETTINGS
from ..properties.record import BakeRecord
from ..properties.settings import PATH_SETTINGS, settings_of
from ..properties.used_settings import changed_settings


@dataclass
class KeptShot:
    """All that Back to Previous Shot needs of one body's kept shot. A .blend stores these field names."""

    token: str  # the same for all bodies that were kept at once
    owner: str
    frame: float  # where it was cut
    #: The body's settings that were not at their defaults, by name.
    settings: dict[str, Any]
    #: The same for the bake record, as far as the cut.
    record: dict[str, Any] = field(default_factory=dict)
    #: For each curve: its data path, its component, and the keys that became the artist's.
    keys: list[tuple[str, int, str]] = field(default_factory=list)
    #: For the points and the path: the object's name as it was kept, its name before, and what it was made for.
    traces: dict[str, tuple[str, str, str]] = field(default_factory=dict)


def _plain_names(group: Any, names: Any) -> list[str]:
    """Returns those of the names that are no pointer properties, which JSON could not hold."""
    return [name for name in names if group.bl_rna.properties[name].type != "POINTER"]


def launch_names(settings: Any) -> list[str]:
    """Returns the names of the settings that a kept shot stores."""
    return _plain_names(settings, (*PATH_SETTINGS, *AimSettings.__annotations__, *SOLVE_SETTINGS, "nudges_json"))


def begin_note(obj: Object, token: str, frame: float) -> KeptShot:
    """Starts the note of a shot that is cut at this frame, with the body's settings as they are now."""
    settings = settings_of(obj)
    return KeptShot(token, obj.name, frame, changed_settings(settings, launch_names(settings)))


def add_note(obj: Object, shot: KeptShot) -> None:
    """Completes a note with the body's bake record, and stores it after the earlier ones.

    The record must by now be that of the kept part alone.
    """
    record = settings_of(obj).last_bake
    names = (name for name in BakeRecord.__annotations__ if name != "kept_shots_json")
    shot.record = changed_settings(record, _plain_names(record, names))
    store_kept_shots(obj, [*kept_shots(obj), shot])


def kept_shots(obj: Object) -> list[KeptShot]:
    """Returns the body's kept shots, the oldest first."""
    return [KeptShot(**fields) for fields in json.loads(settings_of(obj).last_bake.kept_shots_json or "[]")]


def baked_shape(obj: Object) -> dict[str, Any]:
    """Returns by name what the record of a body's bake, or else of its last kept shot, has of its shape."""
    record = settings_of(obj).last_bake
    if record.exists():
        return {name: getattr(record, name) for name in ("radius", "reach", "middle", "offset", "segment")}
    return shots[-1].record if (shots := kept_shots(obj)) else {}


def store_kept_shots(obj: Object, shots: Sequence[KeptShot]) -> None:
    """Replaces the body's kept shots by these."""
    settings_of(obj).last_bake.kept_shots_json = json.dumps([vars(shot) for shot in shots]) if shots else ""


def has_kept_shot(obj: Object) -> bool:
    """Whether the object has a kept shot, and is not locked."""
    has_note = obj.is_property_set("carom") and settings_of(obj).last_bake.kept_shots_json
    return bool(has_note and not settings_of(obj).locked)


def kept_together(selected: Sequence[Object], scene: Scene) -> list[Object]:
    """Returns the selected bodies that have a kept shot, and all that were kept along with them.

    A duplicate counts only if it is selected.
    """
    if not (bodies := list(filter(has_kept_shot, selected))):
        return []
    wanted = {kept_shots(obj)[-1].token for obj in bodies}
    holders: dict[tuple[str, str], list[Object]] = {}
    for obj in filter(has_kept_shot, scene.objects):
        if (shot := kept_shots(obj)[-1]).token in wanted:
            holders.setdefault((shot.token, shot.owner), []).append(obj)
    others = ((owner, alike) for (_, owner), alike in holders.items() if set(alike).isdisjoint(bodies))
    return bodies + [obj for owner, alike in others for obj in alike if obj.name == owner or len(alike) == 1]
