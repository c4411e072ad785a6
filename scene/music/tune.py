"""Reads a body's tune from its source."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ..animation.timeline import frame_rate, time_stretch
from ..base.language import say
from ..base.limits import MOST_FRAMES, MOST_NOTES
from ..base.messages import RefusalError, concerning, counted
from ..outputs.registry import read_ledger
from ..properties.settings import settings_of
from .midi import Onset, Score, read_score
from .notes import MIDDLE_C, Note, pitch_name, pitches_named

# General MIDI keeps this channel for drums, whose note numbers are instruments and not pitches.
_DRUMS = 10
# In seconds: a note this little before From or Until is on it. Those are typed to a millisecond.
_ON_THE_EDGE = 0.0005
# In seconds: covers the rounding of Chord Span to float32.
_SPAN_ROUNDING = 1e-7
# How many pairs of a track and a channel a message lists.
_PARTS_SHOWN = 16

# The frame of a note, its pitches, and where its source has it.
_Found = tuple[float, Collection[int], str]


class TuneTimes(NamedTuple):
    """The part of a file that is played, and the wait before it, in seconds."""

    start: float
    end: float
    delay: float


def read_tune(obj: Object, scene: Scene, first_frame: float) -> list[Note]:
    """Returns the notes that the body's tune settings choose, in time order, and at least one.

    A file's time 0 is `first_frame`, and no note is before that. It refuses a tune that cannot be read.
    """
    with concerning(obj.name):
        read = _from_file if settings_of(obj).tune_source == "MIDI" else _from_markers
        found = read(obj, scene, first_frame)
    notes, stretch = [], time_stretch(scene)
    for number, (frame, unsorted, place) in enumerate(found, 1):
        pitches = tuple(sorted(unsorted, reverse=True))
        label = say(
            "note {number} ({pitch}, frame {frame:g}, {place})",
            number=number,
            pitch=pitch_name(pitches[0]),
            frame=round(frame / stretch, 1),
            place=place,
        )
        notes.append(Note(frame, pitches, label))
    return notes


def file_path(obj: Object, stored: str) -> Path:
    """Returns the place of a file that one of the body's settings names, perhaps relative to its .blend."""
    return Path(bpy.path.abspath(stored, library=obj.library).replace("\\", os.sep))


def tune_times(obj: Object) -> TuneTimes:
    """Returns the body's From, Until and Delay. Markers have none, since they are on their frames already."""
    settings = settings_of(obj)
    if settings.tune_source != "MIDI":
        return TuneTimes(0.0, math.inf, 0.0)
    return TuneTimes(settings.tune_start, settings.tune_end or math.inf, settings.tune_delay)


def _from_markers(obj: Object, scene: Scene, first_frame: float) -> list[_Found]:
    ours = {name for entry in read_ledger(scene).values() for name, _ in entry.markers}
    stretch, names = time_stretch(scene), defaultdict[int, list[str]](list)
    for marker in scene.timeline_markers:
        if marker.name not in ours and marker.frame * stretch >= first_frame:
            names[marker.frame].append(marker.name)
    if not names:
        raise RefusalError(
            say(
                '"{body}" is to play the timeline\'s markers, but there are none of yours from frame {frame:g} on. '
                "Press M over the timeline on each note",
                body=obj.name,
                frame=first_frame / stretch,
            )
        )
    _check_size(obj, len(names), max(names) * stretch - first_frame, say("Delete the later markers"))
    return [
        (
            frame * stretch,
            {pitch for name in together for pitch in pitches_named(name)} or {MIDDLE_C},
            say('marker "{name}"', name=together[0]),
        )
        for frame, together in sorted(names.items())
    ]


def _from_file(obj: Object, scene: Scene, first_frame: float) -> list[_Found]:
    settings, (start, _, delay) = settings_of(obj), tune_times(obj)
    if not settings.tune_filepath:
        raise RefusalError(
            say('"{body}" has no MIDI File. Choose one under Music, or set Notes From to Markers', body=obj.name)
        )
    if not math.isfinite(start + delay + settings.tune_end + settings.tune_chord_span):
        raise RefusalError(
            say('"{name}" has a setting under Music that is not a number. Type it in again', name=obj.name)
        )
    score = read_score(file_path(obj, settings.tune_filepath), obj.name)
    # A note just before From is played at From, and so may join a chord there.
    onsets = [(max(onset.time, start), onset.pitch) for onset in _choose(obj, score)]
    chords, pace = _chords(onsets, settings.tune_chord_span), frame_rate(scene) * time_stretch(scene)
    length = (chords[-1][0] - start + delay) * pace
    _check_size(obj, len(chords), length, say("Choose one MIDI Track or Channel, or a part with From and Until"))
    return [
        (first_frame + (time - start + delay) * pace, pitches, say("{time:.3f} s into the file", time=time))
        for time, pitches in chords
    ]


def _choose(obj: Object, score: Score) -> list[Onset]:
    """Returns the notes on the chosen track and channel, between From and Until. It refuses if there are none."""
    settings = settings_of(obj)
    track, channel = settings.tune_track, settings.tune_channel
    part = [onset for onset in score.onsets if track in (0, onset.track) and channel in (0, onset.channel)]
    part = [onset for onset in part if onset.channel != _DRUMS] or part
    if not part:
        raise RefusalError(
            say(
                'The MIDI File of "{body}" has no notes with MIDI Track {track} and Channel {channel}. '
                "Choose among those that have some: {parts}",
                body=obj.name,
                track=track,
                channel=channel,
                parts=_list_parts(score),
            )
        )
    start, end, _ = tune_times(obj)
    if not (chosen := [onset for onset in part if start <= onset.time + _ON_THE_EDGE < end]):
        raise RefusalError(
            say(
                'The MIDI File of "{body}" has no notes between From and Until. Those of the chosen track and channel '
                "run from {first:.3f} s to {last:.3f} s. Change the times, or choose among: {parts}",
                body=obj.name,
                first=part[0].time,
                last=part[-1].time,
                parts=_list_parts(score),
            )
        )
    return chosen


def _list_parts(score: Score) -> str:
    """Lists the tracks and channels that have notes."""
    counts = sorted(Counter((onset.track, onset.channel) for onset in score.onsets).items())
    shown = "; ".join(
        say(
            "track {track}{name}, channel {channel} ({notes})",
            track=track,
            name=f' "{name}"' if (name := score.track_names[track - 1]) else "",
            channel=channel,
            notes=counted(count, "note"),
        )
        for (track, channel), count in counts[:_PARTS_SHOWN]
    )
    more = len(counts) - _PARTS_SHOWN
    return say("{shown} and {count:,} more", shown=shown, count=more) if more > 0 else shown


def _chords(onsets: Sequence[tuple[float, int]], span: float) -> list[tuple[float, set[int]]]:
    """Gathers times and pitches into chords. A chord has the time of its first note, and takes all within `span`."""
    chords: list[tuple[float, set[int]]] = []
    for time, pitch in onsets:
        if not chords or time - chords[-1][0] > span + _SPAN_ROUNDING:
            chords.append((time, set()))
        chords[-1][1].add(pitch)
    return chords


def _check_size(obj: Object, notes: int, frames: float, remedy: str) -> None:
    for count, limit, things in ((notes, MOST_NOTES, say("notes")), (frames, MOST_FRAMES, say("frames"))):
        if count > limit:
            raise RefusalError(
                say(
                    'The tune of "{body}" has {count:,} {things}, over the limit of {limit:,}. {remedy}',
                    body=obj.name,
                    count=math.ceil(count),
                    things=things,
                    limit=limit,
                    remedy=remedy,
                )
            )
