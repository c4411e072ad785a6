"""Builds tracks, and judges them by what Blender plays back."""

import random
import tempfile
from itertools import combinations
from pathlib import Path

import bpy
import mido
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from support.build import ball, choose, curves, scene
from support.judge import keeps_the_promise, triangles_of
from support.playback import about, frame_of
from support.snapshot import differences, snapshot

_folder = tempfile.TemporaryDirectory()
_TICKS_A_SECOND = 20_000


def uneven(count, seed=0, gaps=(0.125, 0.25, 0.25, 0.25, 0.375, 0.5, 0.5, 0.75, 1), first=0.5):
    draw = random.Random(seed)
    return np.cumsum([first, *(draw.choice(gaps) for _ in range(count - 1))])


def midi_file(times, pitches=None):
    track, ticks = mido.MidiTrack(), np.diff(np.round(np.multiply(times, _TICKS_A_SECOND)), prepend=0)
    for number, wait in enumerate(ticks):
        track.append(mido.Message("note_on", note=pitches[number] if pitches else 60 + number % 12, time=int(wait)))
    mido.MidiFile(ticks_per_beat=_TICKS_A_SECOND // 2, tracks=[track]).save(path := Path(_folder.name, "tune.mid"))
    return str(path)


def marble(radius=0.02, velocity=(0, 0, 0), at=(0, 0, 0), **settings):
    scene().frame_end = 3
    return ball(at, velocity, radius, **{"mode": "ROLL", "restitution": 0.7, "use_sound": False, **settings})


def plates_of(body):
    found = (obj for obj in scene().objects if obj.get("carom_track_of") == body)
    return sorted(found, key=lambda obj: obj["carom_number"])


def build(body, times, *scenery, pitches=None, **arguments):
    choose(body, *scenery)
    assert bpy.ops.carom.build_track(filepath=midi_file(times, pitches), **arguments) == {"FINISHED"}
    return plates_of(body)


def refused(body, times, *scenery, **arguments):
    """Returns the message, and checks that nothing has changed."""
    choose(body, *scenery)
    before = snapshot()
    with pytest.raises(RuntimeError) as caught:
        build(body, times, *scenery, **arguments)
    assert "Traceback" not in str(caught.value) and not differences(before, but=["plate_size"])
    return str(caught.value)


def played_path(body, per_frame=8):
    frames = np.arange(scene().frame_start, scene().frame_end, 1 / per_frame)
    return np.array([[curve.evaluate(frame) for frame in frames] for curve in curves(body, "location")]).T


def speeds(body):
    return np.linalg.norm(np.diff(played_path(body), axis=0), axis=1) * 8 * scene().render.fps


def strikes_on_time(body, times):
    """Each note has a plate of its own, which is struck within a millisecond. Nothing else is struck."""
    events, plates = body.carom.events(), [obj for obj in plates_of(body) if obj["carom_number"]]
    assert [event.other for event in events] == [plate.name for plate in plates]
    assert [event.frame for event in events] == about([frame_of(time) for time in times], 0.001 * scene().render.fps)
    return not body.carom.last_bake.warnings()


def plays(body, times, *scenery):
    """It strikes on time, is never in anything as it is played back, and no plate is in another or in the scenery."""
    plates = plates_of(body)
    assert strikes_on_time(body, times)
    assert keeps_the_promise(body, body.carom.last_bake.radius, [*plates, *scenery], between=2)
    corners = {obj: triangles_of(obj).reshape(-1, 3) for obj in (*plates, *scenery)}
    trees = {
        obj: BVHTree.FromPolygons(each, np.arange(len(each)).reshape(-1, 3).tolist()) for obj, each in corners.items()
    }
    assert not [(a, b) for a, b in combinations(trees, 2) if a in plates and trees[a].overlap(trees[b])]
    return True
