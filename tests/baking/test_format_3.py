"""A file of format version 3, saved by Blender 4.2, which every later Carom must open whole."""

from pathlib import Path

import bpy
import pytest

from support.build import choose, clear
from support.busy import named, out_of_date
from support.playback import about, on_frame


@pytest.fixture(autouse=True)
def opened(blank_scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_3.blend"), load_ui=False)


def test_it_plays_is_not_out_of_date_and_clears():
    assert [on_frame(named(name), 25) for name in ("Sunk", "Missing")] == about([(1, 0, 1.25), (2, 5, 2)], 1e-4)
    assert not out_of_date(named("Sunk")) and not out_of_date(named("Missing"))
    clear(named("Sunk"))
    assert on_frame(named("Sunk"), 25) == about((0, 0, 0.15))


def test_its_warning_has_a_line_and_a_frame():
    record = named("Sunk").carom.last_bake
    assert [(notice.line, notice.frame) for notice in record.notices()] == [("Pushed out at the start", 1)]
    assert record.format_version == 3 and record.warnings()[0].endswith("pushed out by 10 cm")


def test_its_note_still_has_its_cure():
    choose(body := named("Missing"))
    assert not body.carom.last_bake.warnings() and "touches nothing" in body.carom.last_bake.notes()[0]
    bpy.ops.carom.cure()
    assert body.carom.events()[0].other == "Ground"
