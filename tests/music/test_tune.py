"""Reading a tune from a MIDI file or from markers. The files are written byte by byte, and not by mido."""

import random
import struct
import sys

import bpy
import pytest

from support import internal
from support.build import bake, ball, key, scene, wall_at
from support.playback import about

RefusalError = internal("scene.base.messages").RefusalError


def after(ticks, *data):
    """An event, with the ticks since the last one."""
    groups = [ticks >> shift & 127 for shift in (21, 14, 7, 0)]
    return bytes([*(0x80 | group for group in groups[:3]), groups[3], *data])


def note(ticks, pitch=60, channel=1, velocity=90):
    return after(ticks, 0x8F + channel, pitch, velocity)


def tempo(ticks, microseconds):
    return after(ticks, 0xFF, 0x51, 3, *microseconds.to_bytes(3))


def midi(*tracks, kind=1, division=100):
    """Until the tempo changes, 200 ticks are a second."""
    chunks = (b"".join(events) + after(0, 0xFF, 0x2F, 0) for events in tracks)
    header = b"MThd" + struct.pack(">IHHh", 6, kind, len(tracks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(chunk)) + chunk for chunk in chunks)


def read(body, first_frame=1):
    return internal("scene.music.tune").read_tune(body, scene(), first_frame)


@pytest.fixture
def play(tmp_path):
    def notes_of(data, **settings):
        (tmp_path / "tune.mid").write_bytes(data)
        named = {f"tune_{name}": value for name, value in settings.items()}
        return read(ball(tune_filepath=str(tmp_path / "tune.mid"), **named))

    return notes_of


def seconds(notes):
    return [(each.frame - 1) / 24 for each in notes]


def pitches(notes):
    return [each.pitches for each in notes]


@pytest.mark.parametrize("kind", [0, 1])
def test_tempo_changes_count_and_a_velocity_of_zero_is_no_note(play, kind):
    first, rest = [note(0), note(50, velocity=0), note(50, 62)], [note(100, 64), note(100, 65)]
    tracks = [[*first, tempo(0, 2_000_000), *rest]] if kind == 0 else [[tempo(100, 2_000_000)], first + rest]
    notes = play(midi(*tracks, kind=kind))
    assert seconds(notes) == about([0, 0.5, 2.5, 4.5], 1e-9) and pitches(notes) == [(60,), (62,), (64,), (65,)]
    assert notes[2].label == "note 3 (E4, frame 61, 2.500 s into the file)"


@pytest.mark.parametrize(("rate", "expected"), [(25, 1.0), (29, 25 * 1.001 / 30)])
def test_smpte_time_ignores_the_tempo(play, rate, expected):
    assert seconds(play(midi([tempo(0, 100), note(1000)], division=-rate * 256 + 40))) == about([expected], 1e-9)


def test_odd_meta_events_neither_stop_it_nor_lose_time(play):
    odd_key, unknown = after(100, 0xFF, 0x59, 2, 255, 255), after(100, 0xFF, 0x4B, 1, 7)
    assert seconds(play(midi([odd_key, unknown, note(200)]))) == about([2])


def test_notes_within_the_span_of_a_chords_first_are_one(play):
    data = midi([note(0, 60), note(1, 67), note(9, 64), note(10, 72)], [note(0, 60)], division=500)
    assert pitches(play(data)) == [(67, 60), (64,), (72,)]
    assert pitches(play(data, chord_span=0.015)) == [(67, 64, 60), (72,)]


BAND = midi([tempo(0, 500_000)], [after(0, 0xFF, 3, 4, *b"Lead"), note(0, 72), note(200, 48, 2)], [note(100, 36, 10)])


@pytest.mark.parametrize(
    ("choice", "expected"),
    [({}, [72, 48]), ({"channel": 2}, [48]), ({"channel": 10}, [36]), ({"track": 3}, [36]), ({"track": 2}, [72, 48])],
)
def test_drums_play_only_if_they_are_chosen_or_alone(play, choice, expected):
    assert pitches(play(BAND, **choice)) == [(pitch,) for pitch in expected]


def test_a_range_includes_its_start_but_not_its_end_and_begins_after_the_delay(play):
    notes = play(midi([note(20, 60 + number) for number in range(9)]), start=0.3, end=0.6, delay=2)
    assert seconds(notes) == about([2, 2.1, 2.2], 1e-6) and notes[0].pitches == (62,)


def test_it_keeps_its_tempo_as_played_back(play):
    render = scene().render
    render.fps, render.fps_base, render.frame_map_old, render.frame_map_new = 30, 1.001, 100, 200
    key(scene().carom, "time_scale", {1: 1, 20: 0.1})
    assert play(midi([note(400)]))[0].frame == about(1 + 2 * 30 / 1.001 / 2)


def test_a_path_may_be_relative_to_the_blend(tmp_path):
    (tmp_path / "tune.mid").write_bytes(BAND)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(read(ball(tune_filepath="//tune.mid"))) == 2


@pytest.mark.parametrize(
    ("data", "choice", "words"),
    [
        (b"", {}, "is empty"),
        (b"RIFF and so on", {}, "no MIDI file"),
        (BAND[:-9], {}, "damaged"),
        (BAND[:22] + b"\xff" * 900_000, {}, "damaged"),
        (midi([note(1)], division=0), {}, "damaged"),
        (midi([note(1)], kind=2), {}, "format 2"),
        (midi([tempo(0, 1)]), {}, "has no notes"),
        (BAND + bytes(1_000_000), {}, "over the limit of 1,000,000"),
        (midi([note(10)] * 2001), {}, "2,001 notes, over the limit of 2,000"),
        (midi([note(1_000_000)]), {}, "120,000 frames"),
        (BAND, {"track": 1}, r'track 2 "Lead", channel 1 \(1 note\); .*track 3, channel 10'),
        (BAND, {"start": 5}, "from 0.000 s to 1.000 s"),
        (BAND, {"delay": float("nan")}, "not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_played_is_refused(play, data, choice, words):
    with pytest.raises(RefusalError, match=f'"Ball".*{words}'):
        play(data, **choice)


def test_a_file_that_is_not_there_is_refused(tmp_path):
    for path, words in (("", "no MIDI File"), (tmp_path / "gone.mid", "cannot be opened"), (tmp_path, "MIDI File")):
        with pytest.raises(RefusalError, match=words):
            read(ball(tune_filepath=str(path)))


def test_random_damage_is_read_or_refused(play):
    chance, refused = random.Random(1), 0
    for _ in range(400):
        data = bytearray(BAND)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(8, len(data))] = chance.randrange(256)
        try:
            assert min(seconds(play(data))) >= 0
        except RefusalError:
            refused += 1
    assert 0 < refused < 400


def test_without_mido_only_files_are_refused(play, monkeypatch):
    monkeypatch.setitem(sys.modules, "mido", None)
    with pytest.raises(RefusalError, match="mido library is missing"):
        play(BAND)
    scene().timeline_markers.new("Beat", frame=5)
    assert len(read(ball(tune_source="MARKERS"))) == 1


def test_markers_give_their_frames_and_the_pitches_that_they_name():
    for name, frame in (("G4", 2), ("F_05", 5), ("F#3", 9), ("C4 E4", 12), ("Bb4", 12), ("Cut", 12), ("A1 take", 20)):
        scene().timeline_markers.new(name, frame=frame)
    scene().render.frame_map_old = 200
    notes = read(ball(tune_source="MARKERS"), first_frame=10)
    assert [(each.frame, each.pitches) for each in notes] == [(10, (60,)), (18, (54,)), (24, (70, 64, 60)), (40, (60,))]
    assert notes[1].label == 'note 2 (F#3, frame 9, marker "F#3")'


def test_the_markers_of_impacts_are_no_notes():
    body = ball(velocity=(2, 0, 0), use_markers=True, tune_source="MARKERS")
    bake(body, wall_at(1))
    assert scene().timeline_markers
    with pytest.raises(RefusalError, match="none of yours"):
        read(body)
