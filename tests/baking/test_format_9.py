"""A file of format 9: a die that is pinned to end with a side up, a sprung flap between limits, and a plunger."""

import math
from pathlib import Path

import bpy
import pytest

from support.build import bake, clear
from support.busy import named, out_of_date
from support.playback import about, after, key_dump, matrix_on, trail

CORNER = 0.5, 0.5, 0.5


@pytest.fixture(autouse=True)
def opened(blank_scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/format_9.blend"), load_ui=False)


@pytest.mark.parametrize("name", ["Die", "Flap", "Plunger"])
def test_it_is_not_out_of_date_and_bakes_the_same(name):
    body = named(name)
    assert body.carom.last_bake.format_version == 9 and not out_of_date(body)
    saved = trail(body, 0, 1.5, point=CORNER)
    assert not bake(body) and trail(body, 0, 1.5, point=CORNER) == about(saved, 0.002)


def test_the_die_keeps_its_pin_and_ends_with_that_side_up():
    settings = named("Die").carom
    (pin,), record = settings.pins, settings.last_bake
    assert (settings.shape, settings.joint, pin.kind, pin.side_up) == ("AUTO", "FREE", "REST", "NEGATIVE_X")
    assert (record.radius, record.reach) == about((0.02, 0.02 * math.sqrt(3))) and record.pin_results().frames[0]
    assert matrix_on(named("Die"), 37)[2] == about((-0.04, 0, 0, 0.02))


def test_the_joints_keep_their_settings_and_their_motion():
    flap, plunger = named("Flap").carom, named("Plunger").carom
    assert (flap.joint, flap.joint_axis, flap.use_joint_limits) == ("HINGE", "Y", True)
    assert (flap.joint_min, flap.joint_max, flap.joint_spring, flap.joint_rest) == about((-0.1, 0.3, 0.2, 1))
    assert (plunger.shape, plunger.joint, plunger.joint_axis, plunger.joint_damping) == ("MESH", "SLIDER", "X", 2)
    assert after(named("Flap"), 1.5, (0.5, 0, 0)) == about((0.2 * math.cos(0.3), 1, 0.3 - 0.2 * math.sin(0.3)))
    assert after(named("Plunger"), 1.5) == about((0.4 / 2 * (1 - math.exp(-2 * 1.5)), 2, 0.3), 1e-3)


def test_clear_gives_the_die_its_tilt_back():
    clear(die := named("Die"))
    assert not key_dump(die) and (*die.location, *die.rotation_euler) == about((0, 0, 0.03, 0, 1.1, 0))
