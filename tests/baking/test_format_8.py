"""A file of format 8: a figure that walks round a wall and up a step, and a camera that keeps it in sight."""

from pathlib import Path

import bpy
import pytest

from support import internal
from support.build import bake, choose, clear
from support.playback import about, after, key_times, trail


@pytest.fixture(autouse=True)
def figure():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_8.blend"), load_ui=False)
    return bpy.data.objects["Figure"]


@pytest.mark.parametrize("name", ["Figure", "Camera"])
def test_it_is_not_out_of_date_and_bakes_the_same(name):
    choose(body := bpy.data.objects[name])
    assert body.carom.last_bake.format_version == 8
    assert not internal("operators.staleness").what_has_changed(bpy.context, body)
    saved = trail(body, 0, 6)
    assert not bake(body) and trail(body, 0, 6) == about(saved, 0.02)


def test_it_keeps_its_settings_and_its_walk(figure):
    settings = figure.carom
    assert (settings.shape, settings.use_gravity, settings.face_path) == ("CAPSULE", True, True)
    assert settings.last_bake.segment[:] == about((0, 0, 1.3)) and abs(after(figure, 3)[1]) > 1.75
    assert after(figure, 6) == about((4, 0, 1.1), 1e-3) and 8.5 < figure["carom_distance"] < 10
    assert bpy.data.objects["Camera"].carom.sight_subject == figure


def test_clear_gives_the_figure_its_two_keys_back(figure):
    clear(figure)
    assert key_times(figure).tolist() == [1, 145] and "carom_distance" not in figure
