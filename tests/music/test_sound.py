"""The sounds of impacts, judged by the spectrum and the onsets of Blender's own mixdown."""

import math
import tempfile
import wave

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, ball, choose, clear, collection, gliding, refusal, scene, wall_at
from support.busy import HAS_AUDIO, named, out_of_date, reopen
from support.outputs import click_file, heard, inventory, mixdown, strips
from support.playback import about, show

pytestmark = pytest.mark.skipif(not HAS_AUDIO, reason="this Blender was built without audio")

RATE = 48000


def tone_file(folder, hertz=440, seconds=0.3, rate=RATE, speakers=(0.5,)):
    samples = np.outer(np.sin(math.tau * hertz * np.arange(round(rate * seconds)) / rate), speakers)
    with wave.open(path := str(folder / f"{hertz}.wav"), "wb") as file:
        file.setparams((len(speakers), 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


def spectrum(samples, start, seconds=0.12):
    """The amplitude at each tenth of a hertz, from just after an onset."""
    part = samples[round((start + 0.005) * RATE) :][: round(seconds * RATE)]
    window = np.blackman(len(part))
    return np.abs(np.fft.rfft(part * window, 10 * RATE)) * 2 / window.sum()


def notes(start, lowest=0.4, speaker=0):
    """The frequencies of the peaks that reach this share of the highest."""
    levels = spectrum(mixdown()[:, speaker], start)
    is_peak = (levels[1:-1] > levels[:-2]) & (levels[1:-1] >= levels[2:]) & (levels[1:-1] > lowest * levels.max())
    return ((np.flatnonzero(is_peak) + 1) / 10).tolist()


def in_tune(hertz, *semitones):
    """Within two cents."""
    return pytest.approx([hertz * 2 ** (each / 12) for each in semitones], rel=0.0012)


def shuttle(y=0, speed=2.5, **settings):
    """Between the `walls`, at a speed of 2.5, it strikes the right one after 0.4 s and the left one after 1.2 s."""
    scene().frame_end = 44
    return ball((0, y, 0), (speed, 0, 0), use_sound=True, **settings)


def walls():
    return wall_at(1.25), wall_at(-1.25)


def put(obj, **settings):
    for name, value in settings.items():
        setattr(obj.carom_collider, name, value)
    return obj


@pytest.mark.parametrize("note", [60, 0, 21, 36, 81, 108, 120, 127])
def test_the_chime_is_in_tune_and_has_only_its_own_partials(note):
    bake(shuttle(), put(wall_at(1.25), pitch=note - 60))
    samples, hertz = mixdown()[:, 0], 440 * 2 ** ((note - 69) / 12)
    levels = spectrum(samples, 0.4, 1.2 if note < 40 else 0.1)
    assert levels.argmax() / 10 == pytest.approx(hertz, rel=0.001, abs=0.06)
    assert np.flatnonzero(np.abs(samples) > 0.003)[0] / RATE == about(0.4, 0.001) and 0.2 < samples.max() < 0.5
    partials = hertz * np.array((1, 2, 4, 5.4, 10, 13.3))
    elsewhere = np.abs(np.arange(len(levels))[:, None] / 10 - partials).min(axis=1) > 150
    assert levels[elsewhere].max() < 0.001 * levels.max()


@pytest.mark.parametrize(("pitch", "rate"), [(7, RATE), (-12, 44100), (0.5, 22050), (36, 96000), (0, 44100)])
def test_a_file_is_shifted_in_tune(pitch, rate, tmp_path):
    bake(shuttle(sound_path=tone_file(tmp_path, 440, 1.2, rate)), put(wall_at(1.25), pitch=pitch))
    assert notes(0.4, 0.01) == in_tune(440, pitch) and strips()[0].sound.channels == "MONO"
    assert spectrum(mixdown()[:, 0], 0.4).max() == about(0.5 * 0.5**0.5, 0.005)


@pytest.mark.parametrize(("speakers", "use_mono"), [((0.5,), False), ((0.5, 0.2), False), ((0.5, 0.2), True)])
def test_an_unshifted_file_sounds_as_a_strip_of_it_does(speakers, use_mono, tmp_path):
    body = shuttle(speed=2, sound_path=tone_file(tmp_path, speakers=speakers))
    own = strips().new_sound("Own", body.carom.sound_path, 1, 13)
    own.sound.use_mono = body.carom.sound.use_mono = use_mono
    expected, own.mute = mixdown(), True
    bake(body, wall_at(1.25))
    assert np.abs(mixdown() - expected)[: round(0.78 * RATE)].max() < 2e-4


def test_a_file_of_no_samples_is_silent_or_refused(tmp_path):
    choose(shuttle(sound_path=tone_file(tmp_path, seconds=0)), wall_at(1.25))
    try:
        bpy.ops.carom.bake()
    except RuntimeError as error:
        assert "holds no sound" in str(error)
    assert not mixdown().any()


@pytest.mark.parametrize("seconds", [0.001, 0.3, 60])
def test_every_shift_is_within_half_a_cent(seconds):
    for semitones in np.arange(-48 if seconds < 1 else 0, 48.1, 0.5):
        before, after = internal("scene.sound.waves")._lengths_in_ratio(round(seconds * RATE), 2 ** (semitones / 12))
        assert 12 * math.log2(before / after) == about(semitones, 0.005)


def test_what_is_shifted_past_hearing_does_not_fold_back(tmp_path):
    bake(shuttle(sound_path=tone_file(tmp_path, 9000, 1)), put(wall_at(1.25), pitch=24))
    assert spectrum(mixdown()[:, 0], 0.42).max() < 1e-4


def test_each_surface_has_its_own_sound_volume_and_chord(tmp_path):
    right, left = walls()
    put(right, pitch=12, chord="-3, -7 0")
    put(left, sound_path=tone_file(tmp_path, 1000, speakers=(0, 0.5)), sound_volume=0.5)
    bake(shuttle(sound_path=tone_file(tmp_path)), right, left)
    assert notes(0.4) == in_tune(440, 5, 9, 12) and notes(1.2, speaker=1) == in_tune(1000, 0)
    levels = [spectrum(speaker, start).max() for start in (0.4, 1.2) for speaker in mixdown().T]
    assert levels == about([0.5 / 6**0.5, 0.5 / 6**0.5, 0, 0.25], 0.003) and len(strips()) == 1


def test_a_silent_surface_makes_no_strip():
    bake(shuttle(), put(wall_at(1.25), sound_volume=0))
    assert not strips() and not bpy.data.sounds


@pytest.mark.parametrize("moves", [False, True])
def test_an_instance_sounds_like_the_object_that_it_shows_shifted_by_its_instancer(moves, tmp_path):
    right, left = walls()
    left.data = right.data
    put(right, pitch=2)
    put(left, pitch=4, chord="12", sound_path=tone_file(tmp_path, 1000))
    bars = collection("Bars", right, left, linked=False)
    instancer = put(add("Xylophone", instance_type="COLLECTION", instance_collection=bars), pitch=3)
    bake(body := shuttle(sound_path=tone_file(tmp_path)), gliding(instancer, (0, 0.1, 0)) if moves else instancer)
    assert notes(0.4) == in_tune(440, 5) and notes(1.2) == in_tune(1000, 7, 19) and not out_of_date(body)
    put(right, pitch=1)
    assert out_of_date(body) == ["sounds"]


def test_two_bodies_that_meet_sound_once_or_each_with_its_own_sound(tmp_path):
    pair = [
        ball((x, 0, 0), (-2 * x, 0, 0), collide_bodies=True, use_sound=True, sound_path=click_file(tmp_path, 0.05))
        for x in (-1.25, 1.25)
    ]
    put(pair[0], pitch=12)
    bake(*pair)
    assert heard() == about([(0.4, 0.05, 1)], 1e-3)
    pair[0].carom.sound_path, pair[1].carom.sound_path = tone_file(tmp_path), tone_file(tmp_path, 1000)
    bake(*pair)
    assert notes(0.4) == about([440, 1000], 0.2)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"chord": "C E G"}, "no list of numbers"),
        ({"chord": "4 nan"}, "no list of numbers"),
        ({"chord": "1e9"}, "more than 127 semitones"),
        ({"pitch": -100}, "over the limit of 60"),
        ({"sound_path": "//gone.wav"}, "does not exist"),
    ],
)
def test_a_surface_that_cannot_sound_is_refused_by_name_unless_the_body_is_silent(settings, reason, tmp_path):
    body, wall = shuttle(sound_path=tone_file(tmp_path)), wall_at(1.25)
    bake(body, wall)
    put(wall, **settings).name = "Bar"
    before = inventory()
    assert reason in (text := refusal(body)) and '"Bar"' in text and inventory() == before
    assert notes(0.4) == in_tune(440, 0)
    body.carom.use_sound = False
    assert not bake(body) and not strips()


def test_a_long_file_and_a_long_mix_are_refused(tmp_path):
    body = shuttle(speed=0.001, sound_path=tone_file(tmp_path, seconds=62, rate=8000))
    assert "longer than the limit of 60 seconds" in refusal(body, *walls())
    body.carom.sound, scene().frame_end = None, 80_000
    assert "from first to last, over the limit of 1,200" in refusal(body, *walls()) and not strips()


@pytest.mark.parametrize("limit", ["MOST_TONES", "MOST_RINGING", "MOST_SHIFTED"])
def test_the_limits_count_the_other_bakes_of_the_scene(limit, monkeypatch):
    monkeypatch.setattr(internal("scene.sound.checks"), limit, 1 if limit == "MOST_TONES" else 2)
    first, wall = shuttle(), put(wall_at(1.25), pitch=1)
    assert not bake(first, wall) and not bake(first)
    assert "over the limit" in refusal(shuttle(), put(wall_at(1.25), pitch=-1))


@pytest.mark.parametrize("change", [{"pitch": 1}, {"chord": "4"}, {"sound_volume": 2}, {"sound_path": "//a.wav"}])
def test_a_surfaces_sound_outdates_only_the_bodies_that_make_sound(change):
    loud, silent, wall = shuttle(collide_bodies=True), ball((0, 1, 0), (2, 0, 0), collide_bodies=True), wall_at(1.25)
    bake(loud, silent, wall)
    put(wall, **change)
    assert out_of_date(loud) == ["sounds"] and not out_of_date(silent)


def test_swapped_pitches_outdate_a_bake_and_names_do_not():
    right, left = walls()
    bake(body := shuttle(), put(right, pitch=1), put(left, pitch=2))
    right.name = "Z"
    assert not out_of_date(body)
    put(right, pitch=2), put(left, pitch=1)
    assert out_of_date(body) == ["sounds"]


def test_copy_surface_shares_the_sound(tmp_path):
    right, left = walls()
    put(right, sound_path=tone_file(tmp_path), pitch=3).carom_collider.sound.pack()
    choose(right, left)
    bpy.ops.carom.copy_surface()
    assert left.carom_collider.sound == right.carom_collider.sound and left.carom_collider.pitch == 3


@pytest.mark.slow
def test_two_thousand_chords_are_one_strip_on_time_and_do_not_clip(tmp_path):
    body, bars = shuttle(speed=2 / 0.031, sound_path=click_file(tmp_path, 0.005), max_bounces=2000), walls()
    scene().render.fps, scene().render.fps_base, scene().frame_end = 30, 1.001, 1870
    bake(body, *(put(bar, chord="-3 -7") for bar in bars))
    assert heard()[:2000, 0] == about(0.031 * (np.arange(2000) + 0.5), 1e-3)
    body.carom.sound, body.carom.sound_volume = None, 4
    bake(body)
    assert 0.9 < np.abs(mixdown()).max() / 0.5**0.5 < 0.98 and len(strips()) == 1


@pytest.mark.slow
def test_five_hundred_balls_are_one_strip_and_one_can_be_cleared(tmp_path):
    path, times = click_file(tmp_path, 0.005), 0.1 + 0.013 * np.arange(500)
    balls = [ball((1 - time, 0, 0), (1, 0, 0), collide_bodies=False, use_sound=True, sound_path=path) for time in times]
    scene().frame_end = 170
    bake(*balls, wall_at(1.25))
    assert heard()[:, 0] == about(times, 1e-3) and len(strips()) == 1
    clear(balls[7])
    assert heard()[:, 0] == about(np.delete(times, 7), 1e-3) and len(bpy.data.sounds) == 2


def test_a_pile_up_is_turned_down_without_distortion_and_spares_the_notes_before_it(tmp_path):
    right, left = walls()
    bake(shuttle(sound_path=tone_file(tmp_path)), right, put(left, sound_volume=50))
    assert spectrum(mixdown()[:, 0], 0.4).max() == about(0.5 * 0.5**0.5, 0.003)
    assert notes(1.22, 0.01) == in_tune(440, 0)


def two_balls(folder):
    """The slow one strikes after 0.8 s, half as hard as the fast one does after 0.4 s and 1.2 s."""
    path, bars = click_file(folder, 0.05), walls()
    fast, slow = shuttle(sound_path=path), shuttle(1, 1.25, sound_path=path)
    bake(fast, slow, *bars)
    return fast, slow


BOTH = [(0.4, 0.05, 1), (0.8, 0.05, 0.5), (1.2, 0.05, 1)]


def test_baking_one_of_several_again_changes_nothing_and_keeps_the_strips_settings(tmp_path):
    fast, slow = two_balls(tmp_path)
    strips()[0].channel, strips()[0].show_waveform = 5, True
    fast.carom.sound_volume = 3
    bake(slow)
    assert heard() == about(BOTH, 1e-3) and len(bpy.data.sounds) == 2
    assert [(strip.channel, strip.show_waveform) for strip in strips()] == [(5, True)]
    clear(slow)
    assert heard() == about(BOTH[::2], 1e-3)


def test_a_deleted_body_sounds_until_its_leftovers_are_removed(tmp_path):
    fast, slow = two_balls(tmp_path)
    bpy.data.objects.remove(slow)
    bake(fast)
    assert heard() == about(BOTH, 1e-3)
    bpy.ops.carom.remove_leftovers()
    assert heard() == about(BOTH[::2], 1e-3)


def test_the_lost_file_of_another_body_stops_no_bake_and_is_heard_again_once_it_is_back(tmp_path):
    fast, slow = two_balls(tmp_path)
    (tmp_path / "own").mkdir()
    fast.carom.sound_path = click_file(tmp_path / "own", 0.05)
    (tmp_path / "click.wav").unlink()
    bake(fast)
    assert heard() == about(BOTH[::2], 1e-3)
    click_file(tmp_path, 0.05)
    bake(fast)
    assert heard() == about(BOTH, 1e-3) and not out_of_date(slow)


def test_a_renamed_strip_is_the_users(tmp_path):
    bodies = two_balls(tmp_path)
    strips()[0].name = "Take 1"
    clear(*bodies)
    assert heard() == about(BOTH, 1e-3)


def test_kept_sounds_outlive_clear_and_go_back_with_their_shot(tmp_path):
    fast, slow = two_balls(tmp_path)
    show(24)
    choose(fast, slow)
    bpy.ops.carom.keep_and_continue()
    assert heard() == about(BOTH[:2], 1e-3) and strips().keys() == ["Carom Sounds to 24"]
    bake(fast, slow)
    assert heard() == about(BOTH, 1e-3)
    clear(fast)
    assert heard() == about(BOTH[:2], 1e-3)
    choose(fast)
    bpy.ops.carom.previous_shot()
    bake(fast, slow)
    assert heard() == about(BOTH, 1e-3) and len(strips()) == 1
    clear(fast, slow)
    assert not strips() and len(bpy.data.sounds) == 1


def test_it_plays_unsaved_after_undo_and_reopened_and_leaves_no_file(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    _, slow = two_balls(tmp_path)
    name = slow.name
    bpy.ops.ed.undo_push()
    clear(slow)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert heard() == about(BOTH, 1e-3) and not list(scratch.iterdir()) and len(bpy.data.scenes) == 1
    reopen(tmp_path / "shot.blend")
    assert heard() == about(BOTH, 1e-3)
    clear(named(name))
    assert heard() == about(BOTH[::2], 1e-3) and len(bpy.data.sounds) == 2


def test_time_stretching_moves_the_onsets_and_not_the_length(tmp_path):
    body = shuttle(sound_path=click_file(tmp_path, 0.05))
    scene().render.frame_map_new, scene().frame_end = 200, 80
    bake(body, *walls())
    assert heard() == about([((event.frame * 2 - 1) / 24, 0.05, 1) for event in body.carom.events()[:2]], 1e-3)
    assert np.diff(heard()[:, 0]) == about([1.6], 1e-3)


def test_the_strips_of_an_older_format_go_at_the_next_bake(tmp_path):
    body = ball(velocity=(2.5, 0, 0), sound_path=click_file(tmp_path, 0.05))
    bake(body, wall_at(1.25))
    strips().new_sound("Ball 1: Wall", body.carom.sound_path, 1, 30)["carom_made_for"] = "Sound"
    body.carom.last_bake.outputs_json, body.carom.use_sound = '{"strips": ["Ball 1: Wall"]}', True
    bake(body)
    assert heard() == about(BOTH[:1], 1e-3) and len(strips()) == 1
