"""A file of format version 2, saved by Blender 4.2, which every later Carom must open whole."""

from pathlib import Path

import bpy
import pytest

from support.build import bake, choose, clear, scene
from support.busy import named, out_of_date
from support.playback import about, key_times, on_frame

BODIES = ("Keyed", "Kept", "Cue", "Struck", "Glancing", "Model")


@pytest.fixture(autouse=True)
def opened(blank_scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_2.blend"), load_ui=False)


def test_its_settings_are_whole():
    settings = named("Settings").carom
    assert settings.sound_path == settings.sound.filepath == "//click.wav"
    assert scene().carom.detail == "VIEWPORT" and named("Post").carom.locked
    record = named("Model").carom.last_bake
    assert (record.format_version, record.radius, *record.middle) == about((2, 0.25, 0, 0, 1))


@pytest.mark.parametrize("again", [False, True])
def test_it_plays_and_is_not_out_of_date(again):
    for name in BODIES if again else ():
        bake(named(name))
    places = [(0, 0, 0), (2 - 1 / 24, 10 + 11.75 / 24, 0), (0.5, 20, 0), (1.5, 20, 0), (-2, 30, 0), (0, 40, 0)]
    assert [on_frame(named(name), 25) for name in BODIES] == about(places, 1e-3)
    assert on_frame(named("Keyed"), 60) == about((0, 0, 6))
    assert not any(out_of_date(named(name)) for name in BODIES)


def test_a_change_outdates_it():
    named("Wall").location.x += 1
    named("Cue").carom.mass = 2
    assert [name for name in BODIES if out_of_date(named(name))] == ["Keyed", "Kept", "Cue", "Struck", "Model"]


def test_clear_gives_back_the_keys_that_were_put_aside():
    clear(body := named("Keyed"))
    assert key_times(body).tolist() == [30, 60] and on_frame(body, 30) == about((0, 0, 3))


def test_there_is_a_way_back_to_the_kept_shot():
    choose(body := named("Kept"))
    bpy.ops.carom.previous_shot()
    assert on_frame(body, 37) == about((-2, 10, 0), 1e-3) and [m.frame for m in scene().timeline_markers] == [13]
    clear(body)
    assert not (body.animation_data or scene().timeline_markers or "Kept Impacts" in bpy.data.objects)


def test_a_warning_that_was_stored_as_text_gets_its_frame():
    record = named("Keyed").carom.last_bake
    assert "has keys of its own on frame 30" in record.warnings()[0] and record.notices()[0].frame == 30
