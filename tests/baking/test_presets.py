"""Balls from Blender's preset menu."""

import math
import re
from pathlib import Path

import bpy
import pytest

import checkout
from support.build import GRAVITY, bake, ball, choose, ground
from support.playback import about, after
from support.processes import run_in_blender

NAMES = ["Basketball", "Default", "Marble", "Pinball", "Ping-Pong", "Pool Ball", "Superball"]
PRESETS = checkout.ROOT / "presets/carom"
FILES = {bpy.path.display_name(path.name, title_case=False): path for path in (PRESETS / "ball").glob("*.py")}


def apply(obj, name):
    choose(obj)
    path = bpy.utils.preset_find(FILES[name].stem, bpy.types.CAROM_PT_presets.preset_subdir)
    assert Path(path).samefile(FILES[name])
    assert bpy.ops.script.execute_preset(filepath=path, menu_idname="CAROM_PT_presets") == {"FINISHED"}


def test_the_menu_has_them_all():
    assert sorted(FILES) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_each_sets_what_the_manual_says_and_bounces_so(name):
    obj = ball((0, 0, 0.15), radius=0.1, drag=5, spin_bounce=0.5)
    apply(obj, name)
    row = re.search(rf"^\| {name} \|(.*)\|$", (checkout.ROOT / "docs/reference/roll.md").read_text(), re.MULTILINE)
    *numbers, inertia = row.group(1).replace("*", "").split("|")
    settings = obj.carom
    values = (settings.restitution, settings.friction, settings.rolling_resistance, settings.drag, settings.spin_bounce)
    assert values == about([float(number) for number in numbers], 1e-6) and settings.inertia == inertia.strip().upper()
    bake(obj, ground())
    apex = (1 + settings.restitution) * math.sqrt(0.1 / GRAVITY)
    assert after(obj, apex)[2] - 0.1 == pytest.approx(0.05 * settings.restitution**2, rel=0.02)


@pytest.mark.parametrize("path", sorted((PRESETS / "surface").glob("*.py")), ids=lambda path: path.stem)
def test_each_surface_sets_what_the_manual_says(path):
    floor, name = ground(), bpy.path.display_name(path.name, title_case=False)
    choose(floor)
    surface = floor.carom_collider
    surface.bounce = surface.friction = surface.kick = 7
    found = bpy.utils.preset_find(path.stem, bpy.types.CAROM_PT_surface_presets.preset_subdir)
    bpy.ops.script.execute_preset(filepath=found, menu_idname="CAROM_PT_surface_presets")
    row = re.search(rf"^\| {name} \|(.*)\|$", (checkout.ROOT / "docs/reference/roll.md").read_text(), re.MULTILINE)
    assert (surface.bounce, surface.friction, surface.kick) == about([float(number) for number in row[1].split("|")])


@pytest.mark.slow
def test_a_users_own_is_saved_outside_the_add_on_comes_back_and_can_be_removed(tmp_path):
    code = f"""
import sys
import bpy
sys.path.insert(0, {str(checkout.ROOT / "tools")!r})
import checkout
checkout.enable()
bpy.ops.object.empty_add()
carom = bpy.context.object.carom
carom.mode, carom.friction = "ROLL", 0.75
bpy.ops.carom.add_preset(name="Steel")
carom.friction = 0
path = bpy.utils.preset_find("Steel", "carom/ball")
bpy.ops.script.execute_preset(filepath=path, menu_idname="CAROM_PT_presets")
print("restored", carom.friction, path.startswith({str(tmp_path)!r}))
bpy.ops.carom.add_preset(name="Steel", remove_name=True)
print("left", bpy.utils.preset_find("Steel", "carom/ball"))
"""
    output = run_in_blender(code, tmp_path)
    assert "restored 0.75 True" in output and "left None" in output
