"""A file of format 4, which has pins, a hold and nudges."""

from pathlib import Path

import bpy
import pytest

from support import internal
from support.build import bake, choose, clear
from support.pinning import meets_its_pins, solution_of
from support.playback import about, on_frame, trail


@pytest.fixture
def body():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_4.blend"), load_ui=False)
    return bpy.data.objects["Ball"]


def test_it_plays_is_not_out_of_date_and_clears(body):
    assert meets_its_pins(body) and not internal("operators.staleness").what_has_changed(bpy.context, body)
    assert body.carom.last_bake.format_version == 4 and len(body.carom.last_bake.pin_results().nudges) == 1
    clear(body)
    assert on_frame(body, 30) == about((0, 0, 2))


def test_a_bake_repeats_its_solution_and_solve_leaves_that(body):
    path, solution = trail(body, 0, 2.9), solution_of(body)[:-1]
    bake(body)
    assert trail(body, 0, 2.9) == about(path) and not body.carom.last_bake.warnings()
    choose(body)
    bpy.ops.carom.solve_aim()
    assert solution_of(body)[:-2] == solution[:-1] and body.carom.pins[0].launch[:] == solution[-1][0][:3]
