"""A file of format version 1, saved by Blender 4.2, which every later Carom must open whole."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from fixtures.format_1 import OWN_KEYS, POINTERS, SETTINGS, SURFACE

from support.build import add, bake, choose, clear, key, scene
from support.busy import bring, named, out_of_date, reopen
from support.emitting import emit, emitted_by, shown_instances, shown_objects
from support.outputs import attribute, vertices_on
from support.playback import about, key_dump, matrix_on, on_frame, show

FILE = Path(__file__).parents[1] / "fixtures/format_1.blend"
BODIES = ("Reflect", "Slide", "Roll", "Follow")


@pytest.fixture(autouse=True)
def opened(blank_scene):
    bpy.ops.wm.open_mainfile(filepath=str(FILE), load_ui=False)


def check_bodies():
    events = named("Reflect").carom.events()
    assert [event.kind for event in events] == ["ENTER", "EXIT", "IMPACT", "ENTER", "EXIT"]
    assert [event.frame for event in events] == about([5.5, 8.5, 13, 22, 28], 0.01)
    hit = events[2]
    assert (*hit.location, *hit.normal, hit.speed) == about((2.25, 0, 0, -1, 0, 0, 4)) and hit.other == "Wall"
    assert [event.frame for event in named("Roll").carom.events()][:3] == about(1 + 24 * np.array((0.5, 1.1, 1.46)))
    assert on_frame(named("Reflect"), -10) == about((0, 0, 3)) and on_frame(named("Reflect"), 25) == about((1, 0, 0))
    assert on_frame(named("Slide"), 37) == about((2, 13, 0))
    assert matrix_on(named("Slide"), 37)[:3, 0] == about((0, 1, 0))
    assert on_frame(named("Roll"), 1 + 24 * 0.8) == about((0.8, -10, 0.7))
    assert matrix_on(named("Roll"), 25)[:3, 0] == about((np.cos(1), np.sin(1), 0), 0.01)
    assert on_frame(named("Follow"), 13) == about((1, 20, 0)) and on_frame(named("Follow"), 45) == about((2, 20, 0))
    show(1)


def check_outputs():
    body = named("Reflect")
    assert [(marker.name, marker.frame) for marker in scene().timeline_markers] == [("Reflect 1: Wall", 13)]
    assert attribute(named("Reflect Impacts").data, "position") == about([(2.25, 0, 0)])
    assert attribute(named("Reflect Path").data, "position")[-1] == about((-1, 0, 0))
    assert np.ptp(vertices_on(body, 13)[:, 0]) == about(0.5 * 0.65, 0.01) and body["carom_pulse"] == about(1)
    assert sorted(body.modifiers.keys()) == ["Carom Flash", "Carom Squash"] and named("Roll").rigid_body.kinematic
    show(50)
    assert named("Roll").hide_render
    show(1)


def test_its_settings_are_whole():
    for settings, values in ((named("Settings").carom, SETTINGS), (named("Glue").carom_collider, SURFACE)):
        found = {name: getattr(settings, name) for name in values}
        assert {name: value[:] if hasattr(value, "__len__") else value for name, value in found.items()} == values
    assert all(getattr(named("Settings").carom, name).name == target for name, (_, target) in POINTERS.items())
    assert [named(name).carom.mode for name in BODIES] == [name.upper() for name in BODIES]
    assert [item.object.name for item in named("Reflect").carom.remembered_colliders] == ["Gate", "Wall"]


def test_it_plays_and_is_not_out_of_date():
    check_bodies()
    check_outputs()
    assert not any(out_of_date(named(name)) for name in (*BODIES, "Sparks 001"))


@pytest.mark.parametrize("again", [False, True])
def test_it_is_baked_again_and_cleared(again, tmp_path):
    if again:
        named("Roll").carom.shape = "SPHERE"
        for name in BODIES:
            bake(named(name))
        reopen(tmp_path / "again.blend")
        check_bodies()
        check_outputs()
    clear(*map(named, BODIES))
    for name, keys in OWN_KEYS.items():
        key(model := add("Model"), "location", *keys)
        assert key_dump(named(name)) == key_dump(model)
        assert not named(name).animation_data.action.keys()
    assert not (named("Slide").animation_data or named("Roll").animation_data or scene().rigidbody_world)
    assert matrix_on(named("Slide"), 30)[:3] == about(np.c_[np.eye(3), (0, 10, 0)])
    assert on_frame(named("Roll"), 60) == about((0, -10, 1.5)) and not named("Roll").hide_render
    assert not (scene().timeline_markers or named("Reflect").modifiers or bpy.data.hair_curves or bpy.data.materials)


def test_a_take_from_before_slots_is_cleared_after_a_later_one():
    body = named("Reflect")
    take, body.animation_data.action = body.animation_data.action, None
    bake(body)
    body.animation_data.action = take
    if hasattr(take, "slots"):
        body.animation_data.action_slot = take.slots[0]
    clear(body)
    assert on_frame(body, 20) == about((0, 1, 5))


def test_a_kept_shot_and_its_events_outlive_the_next_bake():
    body = named("Kept")
    for _ in range(2):
        assert [event.frame for event in body.carom.last_bake.all_events()] == about([13])
        assert on_frame(body, 37) == about((1, -29, 0))
        bake(body)
    clear(body)
    assert [on_frame(body, frame) for frame in (13, 37)] == about([(2, -30, 0), (1, -30, 0)])


@pytest.mark.parametrize(("name", "count", "y"), [("Sparks", 2, 30), ("Dust", 3, 40)])
def test_its_emissions_play_and_are_replaced_and_removed(name, count, y):
    source, known = named(name), set(bpy.data.objects.keys())
    for _ in range(2):
        made = emitted_by(source)
        shown = shown_objects(made, 37) if name == "Sparks" else shown_instances(made[0], 37)
        assert shown[:, :3, 3] == about([(-2, y, 0)] * count) and set(bpy.data.objects.keys()) == known
        emit(source)
    choose(source)
    bpy.ops.carom.remove_emission()
    assert [obj for obj in bpy.data.objects if obj.name.startswith(name)] == [source]


def test_its_sound_file_becomes_a_sound():
    assert named("Settings").carom.sound.filepath == "//click.wav"


@pytest.mark.parametrize("change", ["setting", "collider"])
def test_a_change_after_opening_outdates_it(change):
    named("Reflect").carom.catch_up = 9
    assert not out_of_date(named("Reflect"))
    if change == "setting":
        named("Reflect").carom.speed += 1
    else:
        named("Wall").location.x += 1
    assert out_of_date(named("Reflect"))


@pytest.mark.parametrize("how", ["append", "link"])
def test_a_body_brought_from_it_has_its_sound_file_and_no_notice(how):
    bpy.ops.wm.read_homefile(use_empty=True)
    bring(FILE, "Settings", "Reflect", how=how)
    assert named("Settings").carom.sound_path.endswith("click.wav") and not out_of_date(named("Reflect"))


def test_its_cube_is_baked_again_as_a_solid_with_a_note_or_as_the_sphere_that_it_was():
    cube = named("Roll")
    saved = on_frame(cube, 30)
    bake(cube)
    assert cube.carom.last_bake.reach and "set Shape to Sphere" in "".join(cube.carom.last_bake.notes())
    cube.carom.shape = "SPHERE"
    bake(cube)
    assert not cube.carom.last_bake.notes() and on_frame(cube, 30) == about(saved, 1e-3)
