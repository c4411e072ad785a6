"""A scene's own list of what bakes have put in it. It outlives a deleted body, and stays behind an appended one."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from bpy.types import Object, Scene

from ..properties.record import Made
from ..properties.settings import settings_of
from .markers import remove_markers
from .old_sounds import remove_sounds

_PROPERTY = "carom_outputs_v1"


class RegistryEntry(NamedTuple):
    """The body and the outputs of one bake, all by the names that they had at the time."""

    owner: str
    markers: list[tuple[str, int]]
    strips: list[str]
    traces: list[str]


def ledger_text(scene: Any) -> str:
    """Returns the scene's registry as the JSON text that it is stored in."""
    return str(scene.get(_PROPERTY, "{}"))


def read_ledger(scene: Scene) -> dict[str, RegistryEntry]:
    """Returns the scene's registry, by the token of each bake."""
    return {token: RegistryEntry(*fields) for token, fields in json.loads(ledger_text(scene)).items()}


def _write(scene: Any, entries: dict[str, RegistryEntry]) -> None:
    if entries:
        scene[_PROPERTY] = json.dumps(entries)
    else:
        scene.pop(_PROPERTY, None)


def enter(scene: Scene, bodies: Iterable[Object]) -> None:
    """Lists the bodies' outputs in the scene's registry. Call it once they have been written."""
    entries = {}
    for obj in bodies:
        record = settings_of(obj).last_bake
        made, traces = record.made(), [trace.name for trace in (record.points_object, record.path_object) if trace]
        if made.markers or made.strips or made.has_tones or traces:
            entries[made.token] = RegistryEntry(obj.name, made.markers, made.strips, traces)
    if entries:
        _write(scene, read_ledger(scene) | entries)


def strike_out(scene: Scene, bakes: Sequence[Made]) -> None:
    """Removes these bakes' markers and strips, and their entries in the registry.

    An appended bake has no entry, and its outputs are not here, so those of other bakes with the same names stay.
    """
    entries = read_ledger(scene)
    listed, unlisted = ([made for made in bakes if (made.token in entries) == is_in] for is_in in (True, False))
    others = _drop_entries(scene, entries, {made.token for made in listed})
    _remove(scene, listed, [])
    _remove(scene, unlisted, others)


def write_off(scene: Scene, tokens: Collection[str]) -> None:
    """Removes the entries, markers and strips of deleted bodies.

    Those that another entry lists stay: the user may have removed the old ones, and baked a body of the same name.
    """
    entries = read_ledger(scene)
    _remove(scene, [entries[token] for token in tokens], _drop_entries(scene, entries, tokens))


def _drop_entries(scene: Scene, entries: dict[str, RegistryEntry], tokens: Collection[str]) -> list[RegistryEntry]:
    """Drops these tokens from the scene's registry, and returns the entries that remain."""
    rest = {token: entry for token, entry in entries.items() if token not in tokens}
    if tokens:
        _write(scene, rest)
    return list(rest.values())


def _remove(scene: Scene, bakes: Sequence[Made | RegistryEntry], spared: Sequence[RegistryEntry]) -> None:
    """Removes the markers and strips of `bakes`, except those that `spared` lists too."""
    markers, others = ([marker for bake in group for marker in bake.markers] for group in (bakes, spared))
    remove_markers(scene, markers, others)
    strips, taken = ({name for bake in group for name in bake.strips} for group in (bakes, spared))
    remove_sounds(scene, strips - taken)
