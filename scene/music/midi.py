"""Reads when each note of a MIDI file begins."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ..base.language import say
from ..base.limits import MOST_MIDI_BYTES
from ..base.messages import RefusalError

# In microseconds a beat: the tempo until a file sets one.
_FIRST_TEMPO = 500_000
# A file's header writes this frame rate as 29.
_DROP_FRAME_RATE = 30_000 / 1_001
# The type of the meta event that names a track.
_TRACK_NAME = 0x03
# The type of the one that changes the tempo.
_SET_TEMPO = 0x51
# No intact file has such a run of bytes. mido would take minutes to read a long one as a single number.
_ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{4096}")


class Onset(NamedTuple):
    """The beginning of one note. Tracks and channels count from 1."""

    time: float  # in seconds from the start of the file
    pitch: int
    track: int
    channel: int


class Score(NamedTuple):
    """What Carom takes from a MIDI file."""

    onsets: list[Onset]  # in time order
    track_names: list[str]


def read_score(path: Path, body: str) -> Score:
    """Reads a file of format 0 or 1 that has notes, and refuses any other. `body` is named in a refusal."""
    names = {"file": path.name, "body": body}
    midi = _parse(path, names)
    if midi.type == 2:
        raise RefusalError(
            say(
                'The MIDI File of "{body}", "{file}", has format 2, whose tracks are separate pieces. '
                "Export it as format 0 or 1",
                **names,
            )
        )
    ticks, notes, tempos = [], [], {0: _FIRST_TEMPO}
    for number, track in enumerate(midi.tracks, 1):
        for tick, message in zip(accumulate(message.time for message in track), track, strict=True):
            if message.type == "note_on" and message.velocity:
                ticks.append(tick)
                notes.append((message.note, number, message.channel + 1))
            elif message.type == "set_tempo":
                tempos[tick] = message.tempo
    if not notes:
        raise RefusalError(say('The MIDI File of "{body}", "{file}", has no notes. Choose another', **names))
    try:
        times = _seconds(np.array(ticks, np.float64), tempos, midi.ticks_per_beat)
    except ArithmeticError as error:
        raise _broken(names) from error
    onsets = sorted(Onset(time, *note) for time, note in zip(times.tolist(), notes, strict=True))
    return Score(onsets, [track.name for track in midi.tracks])


def _parse(path: Path, names: dict[str, str]) -> Any:
    """Returns the file as mido reads it."""
    try:
        import mido  # here, so that all else works in a checkout that has no wheels
    except ModuleNotFoundError as error:
        raise RefusalError(
            say(
                '"{body}" is to play a MIDI file, but the mido library is missing. '
                "Install Carom from its zip, which includes it, or set Notes From to Markers",
                **names,
            )
        ) from error
    data = _read_bytes(path, names)
    if _ENDLESS_NUMBER.search(data):
        raise _broken(names)
    try:
        with _other_meta_events_unread(mido):
            midi = mido.MidiFile(file=BytesIO(data), clip=True)
    except (OSError, EOFError, ValueError, LookupError) as error:
        raise _broken(names) from error
    if midi.type not in range(3):
        raise _broken(names)
    return midi


@contextmanager
def _other_meta_events_unread(mido: Any) -> Iterator[None]:
    """Has mido decode only the meta events that Carom uses. Other add-ons share the module, so this is put back.

    mido 1.3 rejects a whole file for an odd key signature, and drops the time of a meta event that it does not know.
    """
    reader = mido.midifiles.midifiles
    build = reader.build_meta_message

    def build_if_used(kind: int, data: list[int], time: int) -> Any:
        return (
            build(kind, data, time) if kind in (_TRACK_NAME, _SET_TEMPO) else mido.UnknownMetaMessage(kind, time=time)
        )

    reader.build_meta_message = build_if_used
    try:
        yield
    finally:
        reader.build_meta_message = build


def _read_bytes(path: Path, names: dict[str, str]) -> bytes:
    try:
        size = path.stat().st_size
        data = path.read_bytes() if 0 < size <= MOST_MIDI_BYTES else b""
    except OSError as error:
        raise RefusalError(
            say(
                'The MIDI File of "{body}", "{path}", cannot be opened: {reason}. Choose another',
                path=path,
                reason=error.strerror,
                **names,
            )
        ) from error
    if size > MOST_MIDI_BYTES:
        raise RefusalError(
            say(
                'The MIDI File of "{body}", "{file}", has {size:,} bytes, over the limit of {limit:,}. '
                "Export only the part that is to be played, as MIDI",
                size=size,
                limit=MOST_MIDI_BYTES,
                **names,
            )
        )
    if not data:
        raise RefusalError(say('The MIDI File of "{body}", "{file}", is empty. Export it again', **names))
    return data


def _broken(names: dict[str, str]) -> RefusalError:
    return RefusalError(
        say('The MIDI File of "{body}", "{file}", is damaged or is no MIDI file. Export it again as .mid', **names)
    )


def _seconds(ticks: Floats, tempos: dict[int, int], division: int) -> Floats:
    """Converts ticks to seconds. `tempos` holds the microseconds a beat from each tick on.

    `division` is the ticks in a beat. If it is negative, its two bytes are an SMPTE frame rate and the ticks in a
    frame, and the tempo does not count.
    """
    if division < 0:
        rate = -(division >> 8)
        return ticks * (1 / ((_DROP_FRAME_RATE if rate == 29 else rate) * (division & 0xFF)))
    starts, paces = np.array(sorted(tempos.items()), np.float64).T
    elapsed = np.concatenate(([0.0], np.cumsum(np.diff(starts) * paces[:-1])))
    last = np.searchsorted(starts, ticks, "right") - 1
    return np.asarray((elapsed[last] + (ticks - starts[last]) * paces[last]) * (1 / (division * 1e6)))
