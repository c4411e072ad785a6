"""The notes that a body is to play."""

import re
from typing import NamedTuple

#: The MIDI number of the note that a surface with a Pitch of 0 plays.
MIDDLE_C = 60

_MIDI_NUMBERS = range(128)
_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "B": -1, "♭": -1}
_PITCH = re.compile(r"([A-G])([#♯B♭]?)(-1|[0-9])")


class Note(NamedTuple):
    """All that sounds at one instant: one note, or a chord."""

    frame: float  # in the frames that keys are on
    pitches: tuple[int, ...]  # MIDI numbers, the highest first, each once
    label: str  # how a message names it, such as "note 12 (E4, frame 37.5, 1.521 s into the file)"


def pitch_name(pitch: int) -> str:
    """Returns the name of a MIDI number, such as "C4" for middle C."""
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"


def pitches_named(text: str) -> list[int]:
    """Returns the MIDI numbers that a text such as "F#3" or "C4 E4 G4" names. A text with any other word names none."""
    pitches = []
    for word in re.findall(r"[^\s,+]+", text.upper()):
        if not (found := _PITCH.fullmatch(word)):
            return []
        pitches.append(_NAMES.index(found[1]) + _ACCIDENTALS[found[2]] + 12 * (int(found[3]) + 1))
    return [pitch for pitch in pitches if pitch in _MIDI_NUMBERS]
