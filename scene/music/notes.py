"""The notes that a body is to play."""

from typing import NamedTuple

#: The MIDI number of the note that a surface with a Pitch of 0 plays.
MIDDLE_C = 60


class Note(NamedTuple):
    """All that sounds at one instant: one note, or a chord."""

    frame: float  # in the frames that keys are on
    pitches: tuple[int, ...]  # MIDI numbers, the highest first, each once
    label: str  # how a message names it, such as "note 12 (E4, frame 37.5)"
