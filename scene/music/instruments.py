"""Tells a ball's instruments from its scenery, finds those for each pitch, and tunes a row of objects."""

import statistics
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..base.language import say
from ..base.messages import RefusalError, counted, quoted
from ..inputs.planning import clock_of
from ..probe.conflicts import check_editable
from ..probe.selection import Selection
from ..properties.collider_settings import collider_settings_of
from ..properties.settings import settings_of
from .launchers import launcher_parts
from .notes import MIDDLE_C, Note, pitch_name
from .tune import read_tune

# A factor: an untuned object that is so many times as long as the instruments is scenery, such as a floor.
_SCENERY_SIZE = 3.0
# A factor: objects look alike if their length, width and thickness each differ by no more than this.
_ALIKE = 2.0
# The semitones in an octave.
_OCTAVE = 12


def pitch_of(obj: Object) -> int:
    """Returns the MIDI number of the note that a collider plays."""
    return MIDDLE_C + (round(float(collider_settings_of(obj).pitch)) if _was_tuned(obj) else 0)


def colliders_for(source: Object, selection: Selection) -> list[Object]:
    """Returns what the balls collide with: the source's colliders and Instruments, but no part of a launcher."""
    listed = settings_of(source).throw_instruments
    objects = {*selection.colliders_of(source), *selection.colliders_among(listed.all_objects if listed else ())}
    return sorted(objects - launcher_parts(source), key=lambda obj: obj.name_full)


def find_instruments(source: Object, colliders: Sequence[Object]) -> list[Object]:
    """Returns those of the colliders that are played, and refuses if there are none.

    A Pitch of 0 is middle C, and also what all scenery has. So of those objects it takes the ones that were given that
    Pitch, or else the ones that look like an instrument.
    """
    if listed := settings_of(source).throw_instruments:
        inside = set(listed.all_objects)
        found = [obj for obj in colliders if obj in inside]
    else:
        found = [obj for obj in colliders if pitch_of(obj) != MIDDLE_C]
        models = found or sorted(colliders, key=_length)[:1]
        plain = [obj for obj in colliders if pitch_of(obj) == MIDDLE_C]
        plain = [obj for obj in plain if _length(obj) <= _SCENERY_SIZE * max(map(_length, models))]
        found += [*filter(_was_tuned, plain)] or [obj for obj in plain if any(_is_like(obj, each) for each in models)]
    if not found:
        raise RefusalError(
            say(
                '"{name}" has no instruments to play. Select them and then the ball, or put them in Instruments',
                name=source.name,
            )
        )
    return found


def _length(obj: Any) -> float:
    return float(max(obj.dimensions))


def _was_tuned(obj: Object) -> bool:
    return obj.is_property_set("carom_collider") and collider_settings_of(obj).is_property_set("pitch")


def _is_like(obj: Any, other: Any) -> bool:
    sides = zip(sorted(obj.dimensions), sorted(other.dimensions), strict=True)
    return all(max(pair) <= _ALIKE * min(pair) for pair in sides)


def _pitches_in(notes: Iterable[Note]) -> list[int]:
    return sorted({pitch for note in notes for pitch in note.pitches})


def assign_pitches(
    source: Object, instruments: Sequence[Object], notes: Sequence[Note]
) -> tuple[dict[int, list[str]], list[str]]:
    """Returns the names of the instruments for each pitch of the tune, and a warning if any stand in for others.

    Pitches that have the same instruments share one list, and so take turns on them together.
    """
    tuned: dict[int, list[str]] = {}
    for obj in instruments:
        tuned.setdefault(pitch_of(obj), []).append(obj.name)
    takes_nearest = settings_of(source).throw_missing == "NEAREST"
    played = {pitch: _stand_in(pitch, tuned, takes_nearest) for pitch in _pitches_in(notes)}
    if missing := [pitch for pitch, other in played.items() if other is None]:
        raise RefusalError(
            say(
                '"{name}" has no instrument for {pitches}. Select a row of objects and press Tune Instruments, '
                "give each its Pitch, or set Missing Notes to Nearest",
                name=source.name,
                pitches=", ".join(
                    say("{note} (Pitch {pitch})", note=pitch_name(pitch), pitch=pitch - MIDDLE_C) for pitch in missing
                ),
            )
        )
    chosen = {pitch: other for pitch, other in played.items() if other is not None}
    moved = [say("{note} as {other}", note=pitch_name(a), other=pitch_name(b)) for a, b in chosen.items() if a != b]
    warning = say('"{name}" lacks some instruments, and plays {moved}', name=source.name, moved=", ".join(moved))
    return {pitch: tuned[other] for pitch, other in chosen.items()}, [warning] if moved else []


def _stand_in(pitch: int, tuned: Collection[int], takes_nearest: bool) -> int | None:
    """Returns the tuned pitch that plays this one, or None."""
    choices = [other for other in tuned if (other - pitch) % _OCTAVE == 0] or (tuned if takes_nearest else ())
    return min(choices, key=lambda other: (abs(other - pitch), other), default=None)


def tune_instruments(scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object) -> list[str]:
    """Gives the selected objects the pitches of the source's tune, rising along their row. Returns what to report."""
    pitches = _pitches_in(read_tune(source, scene, clock_of(source, scene).start))
    selection, parts = Selection(view_layer, selected, source), launcher_parts(source)
    objects = [obj for obj in selection.selected_colliders if obj not in parts]
    if listed := settings_of(source).throw_instruments:
        row = selection.colliders_among(list(set(listed.all_objects) - parts))
    else:
        usual = statistics.median_low(map(_length, objects)) if objects else 0.0
        row = [obj for obj in objects if _length(obj) <= _SCENERY_SIZE * usual]
    scenery = [obj.name for obj in objects if obj not in row]
    if len(row) < len(pitches):
        # One octave of instruments can play the whole tune.
        folded = sorted({pitches[0] + (pitch - pitches[0]) % _OCTAVE for pitch in pitches})
        if len(row) < len(folded):
            raise RefusalError(
                say(
                    'The tune of "{name}" needs {all} instruments, or {least} within one octave, and has {count}. '
                    "Select more objects, and then the ball",
                    name=source.name,
                    all=len(pitches),
                    least=len(folded),
                    count=len(row),
                )
            )
        pitches = sorted([*folded, *[pitch for pitch in pitches if pitch not in folded][: len(row) - len(folded)]])
    for obj in row:
        check_editable(obj)
    for number, obj in enumerate(_in_order(row)):
        collider_settings_of(obj).pitch = pitches[number * len(pitches) // len(row)] - MIDDLE_C
    lowest, highest = pitch_name(pitches[0]), pitch_name(pitches[-1])
    tuned = say("Tuned {count} from {low} to {high}", count=counted(len(row), "instrument"), low=lowest, high=highest)
    return [tuned, *([say("Left {names} as scenery", names=quoted(scenery))] if scenery else [])]


def _in_order(row: Sequence[Any]) -> list[Object]:
    """Sorts objects along the world's axis on which their middles spread furthest."""
    middles = np.array([np.array(obj.matrix_world)[:3] @ (*np.mean(obj.bound_box, axis=0), 1.0) for obj in row])
    return [row[number] for number in middles[:, np.ptp(middles, axis=0).argmax()].argsort(kind="stable")]
