"""The artist's recording as the soundtrack of a tune."""

import wave

import bpy
import numpy as np
import pytest

from support import internal
from support.build import ball, scene
from support.outputs import mixdown, strips
from support.playback import about

soundtrack = internal("scene.music.soundtrack")
needs_audio = pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="needs audio")


@pytest.fixture
def recording(tmp_path):
    """Three seconds, with a click after each half."""
    samples = np.where(np.arange(144_000) % 24_000 < 480, 16_000, 0)
    samples[:480] = 0
    with wave.open(str(tmp_path / "song.wav"), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return str(tmp_path / "song.wav")


def player(recording, **settings):
    return ball(tune_sound="RECORDING", tune_recording=recording, **settings)


def place(body, first_frame=1):
    soundtrack.check_soundtrack(body)
    soundtrack.write_soundtrack(body, scene(), first_frame)


def clicks():
    return np.flatnonzero(np.diff((mixdown()[:, 0] > 0.1).astype(int), prepend=0) == 1) / 48000


@needs_audio
@pytest.mark.parametrize(
    ("settings", "first_frame", "expected"),
    [
        ({}, 1, [0.5, 1, 1.5, 2, 2.5]),
        ({"tune_start": 0.9, "tune_end": 1.9, "tune_delay": 0.21}, 7.5, np.array([0.31, 0.81]) + 6.5 / 24),
        ({"tune_start": 2.2, "tune_source": "MARKERS"}, 13, [1, 1.5, 2, 2.5, 3]),
    ],
)
def test_it_is_heard_in_time_with_the_notes(recording, settings, first_frame, expected):
    scene().frame_end = 96
    place(player(recording, **settings), first_frame)
    assert clicks() == about(expected, 0.001 if bpy.app.version >= (4, 3, 0) else 0.5 / 24)


@needs_audio
def test_it_is_replaced_and_removed_and_the_artists_strips_stay(recording):
    own, body = strips().new_sound("Mine", recording, 1, 5), player(recording)
    place(body)
    strips()["song.wav"].volume, body.name = 0.5, "Renamed"
    place(body, 10)
    place(player(recording), 10)
    place(body, 10)
    assert len(strips()) == 2 and all(sound.users for sound in bpy.data.sounds) and own.channel == 1
    body.carom.tune_recording = ""
    place(body)
    assert list(strips()) == [own] and len(bpy.data.sounds) == 1


@needs_audio
def test_its_volume_and_its_relative_path_are_kept(recording, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    place(body := player("//song.wav"))
    strips()[0].volume = 0.5
    place(body)
    place(ball())
    assert [(strip.volume, strip.sound.filepath) for strip in strips()] == [(0.5, "//song.wav")]
    assert len(clicks()) == 4


@needs_audio
def test_a_recording_that_cannot_be_heard_is_refused(recording, tmp_path):
    (tmp_path / "text.wav").write_text("No sound")
    for body, words in (
        (player(str(tmp_path / "gone.wav")), "does not exist"),
        (player(str(tmp_path / "text.wav")), "holds no sound"),
        (player(recording, tune_start=4), "ends before"),
    ):
        with pytest.raises(internal("scene.base.messages").RefusalError, match=words):
            soundtrack.check_soundtrack(body)
    assert len(bpy.data.scenes) == 1 and not bpy.data.sounds and not strips()


def test_impacts_sound_unless_the_artist_has_chosen_otherwise():
    choices = {}, {"use_sound": False}, {"tune_sound": "RECORDING"}, {"tune_sound": "NONE"}
    wanted = [soundtrack.wants_impact_sound(ball(**choice)) for choice in choices]
    assert wanted == [bpy.app.build_options.audaspace, False, False, False]
