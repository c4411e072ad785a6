"""Balls and surfaces from Blender's preset menus."""

import math
import re
from pathlib import Path

import bpy
import pytest

import checkout
from support.balls.presets import files, named, with_preset, with_surface
from support.build import GRAVITY, bake, ball, choose, ground, last_for, scene
from support.playback import about, after, trail
from support.processes import run_in_blender

BALLS, SURFACES = files.BALLS, files.SURFACES
PAGE = (checkout.ROOT / "docs/reference/roll.md").read_text(encoding="utf-8")


def names_of(kind):
    return sorted(path.stem.replace("_", " ") for path in (checkout.ROOT / "presets" / kind.folder).glob("*.py"))


def values_of(obj, kind=BALLS):
    return {name: getattr(getattr(obj, kind.group), name) for name in (*kind.basic, *kind.added)}


def in_the_manual(name):
    """The values in its rows of the tables, by the headings of their columns."""
    found = {}
    for table in re.findall(r"^\| Preset \|.*?\n\n", PAGE, re.MULTILINE | re.DOTALL):
        heading, *rows = ([cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.strip().splitlines())
        found |= {key: cell for row in rows if row[0] == name for key, cell in zip(heading, row, strict=True)}
    return found


@pytest.fixture
def own_preset():
    """The path of a user's preset that is called Mine."""
    paths = []

    def path_for(kind):
        paths.append(Path(bpy.utils.user_resource("SCRIPTS", path=f"presets/{kind.folder}", create=True), "Mine.py"))
        return paths[-1]

    yield path_for
    for path in paths:
        path.unlink(missing_ok=True)


EVERY = [(kind, name) for kind in (BALLS, SURFACES) for name in names_of(kind)]


@pytest.mark.parametrize(("kind", "name"), EVERY, ids=[name for _, name in EVERY])
def test_each_sets_every_value_as_the_manual_says(kind, name):
    preset = files.read_preset(Path(bpy.utils.preset_find(name.replace(" ", "_"), kind.folder)))
    assert preset.values.keys() == {*kind.basic, *kind.added}
    settings, listed = getattr(with_preset(ball(), name, kind), kind.group), in_the_manual(name)
    for prop in (settings.bl_rna.properties[key] for key in preset.values if key != "mode"):
        value, cell = getattr(settings, prop.identifier), listed.get(prop.name.partition(" (")[0])
        if prop.type == "ENUM":
            assert value == cell.upper()
        else:
            assert value == about(float(cell) if cell else prop.default, 1e-6), prop.name
    if "diameter" in preset.notes:
        assert listed["Ball"] == f"{1000 * preset.notes['diameter']:g} mm, {1000 * preset.notes['mass']:g} g"


@pytest.mark.parametrize("name", names_of(BALLS))
def test_each_ball_bounces_as_its_values_say(name):
    settings = with_preset(obj := ball((0, 0, 0.15), radius=0.1), name).carom
    bake(obj, ground())
    restitution = settings.restitution / (1 + settings.restitution_falloff * math.sqrt(0.1 * GRAVITY))
    apex = (1 + restitution) * math.sqrt(0.1 / GRAVITY)
    assert after(obj, apex)[2] - 0.1 == pytest.approx(0.05 * restitution**2, rel=0.02)


@pytest.mark.parametrize("scale", [1, 0.01, 30])
@pytest.mark.parametrize(("kind", "setting"), [(BALLS, "spin_fade"), (SURFACES, "rolling_resistance")])
def test_the_preset_in_use_is_named_until_a_value_changes(kind, setting, scale):
    scene().unit_settings.scale_length = scale
    obj = ball(mode="ROLL")
    assert named(obj, kind) in ("Default", "Hard")
    for name in names_of(kind):
        assert named(with_preset(obj, name, kind), kind) == name
    setattr(getattr(obj, kind.group), setting, 0.123)
    assert named(obj, kind) == "Custom"


@pytest.mark.parametrize("name", ["Tennis Ball", "Pool Ball"])
def test_a_scene_in_centimetres_plays_the_same_shot(name):
    def shot(unit):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        last_for(1)
        scene().unit_settings.scale_length = unit
        if unit != 1:
            bpy.ops.carom.real_gravity()
        first = ball((0, 0, 0.3 / unit), (9 / unit, 0, 0), 0.03 / unit, spin=(0, 40, 60))
        second = ball((0.1 / unit, 0.03 / unit, 0.3 / unit), radius=0.03 / unit)
        bake(with_preset(first, name), with_preset(second, name), with_surface(ground(0, 40 / unit), "Pop Bumper"))
        return trail(second, 0, 1, 12) * unit

    assert shot(0.01) == about(shot(1), 3e-3)


def test_the_unit_scale_counts_for_nothing_without_a_unit_system():
    wanted = values_of(with_preset(ball(), "Football"))
    scene().unit_settings.scale_length, scene().unit_settings.system = 0.01, "NONE"
    assert values_of(with_preset(ball(), "Football")) == wanted


@pytest.mark.parametrize(("kind", "base"), [(BALLS, "Tennis Ball"), (SURFACES, "Pop Bumper")])
def test_a_saved_preset_has_every_value_and_suits_a_scene_of_another_scale(kind, base, own_preset):
    def varied():
        obj = with_preset(ball(), base, kind)
        getattr(obj, kind.group).friction = 0.31
        return obj

    own_preset(kind)
    scene().unit_settings.scale_length = 0.01
    saved = varied()
    (bpy.ops.carom.add_preset if kind is BALLS else bpy.ops.carom.add_surface_preset)(name="Mine")
    assert named(saved, kind) == "Mine"
    scene().unit_settings.scale_length = 2
    obj = with_preset(ball(), "Mine", kind)
    assert values_of(obj, kind) == pytest.approx(values_of(varied(), kind)) and named(obj, kind) == "Mine"


@pytest.mark.parametrize(("kind", "last"), [(BALLS, "Tennis Ball"), (SURFACES, "Sand")])
def test_a_preset_of_an_earlier_version_gives_what_it_always_did(kind, last, own_preset):
    scene().unit_settings.scale_length = 0.01
    wanted = values_of(ball(mode="ROLL", drag=0.002), kind) | {"friction": 0.25}
    lines = [f"bpy.context.object.{kind.group}.{name} = {wanted[name]!r}" for name in kind.basic]
    own_preset(kind).write_text("\n".join(["import bpy", *lines]))
    obj = with_preset(with_preset(ball(), last, kind), "Mine", kind)
    assert values_of(obj, kind) == wanted and named(obj, kind) == "Mine"


def test_a_preset_written_to_change_one_setting_leaves_the_rest(own_preset):
    own_preset(BALLS).write_text("import bpy\nbpy.context.object.carom.friction = 1 / 4")
    wanted = values_of(obj := with_preset(ball(), "Football")) | {"friction": 0.25}
    assert values_of(with_preset(obj, "Mine")) == wanted


def test_a_broken_file_does_not_stop_the_naming(own_preset):
    own_preset(BALLS).write_text("this is no Python")
    choose(obj := ball(mode="ROLL", friction=0.1))
    assert named(obj) == "Custom"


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
