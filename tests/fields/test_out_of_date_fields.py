"""Fields and keyed gravity outdate a bake and refresh the preview, and nothing else about them does."""

import json

import bpy
import pytest

from support import internal
from support.build import add, bake, ball, choose, curves, ground, key, scene
from support.fields import breeze, field
from support.playback import frames_shown, key_dump, show
from support.previewing import finished, one_slice, picture


def changed(body):
    bpy.context.view_layer.update()
    return internal("operators.staleness").what_has_changed(bpy.context, body)


def windy_scene():
    wind, body = breeze(), ball((0, 0, 3), use_gravity=True, collide_bodies=False)
    wind.parent = add("Parent")
    key(wind.field, "flow", {1: 0, 30: 1})
    key(scene(), "gravity", {1: (0, 0, -1), 30: (0, 0, -2)})
    bake(body, ground())
    return wind, body


def _move_key(curve):
    curve.keyframe_points[1].co.y += 1
    curve.id_data.update_tag()


def _halve_weight():
    bpy.ops.rigidbody.world_add()
    scene().rigidbody_world.effector_weights.wind = 0.5


EDITS = {
    "add": lambda wind, body: field("VORTEX"),
    "delete": lambda wind, body: bpy.data.objects.remove(wind),
    "disable": lambda wind, body: setattr(wind, "hide_viewport", True),
    "turn": lambda wind, body: setattr(wind, "rotation_euler", (1, 0, 0)),
    "turn its parent": lambda wind, body: setattr(wind.parent, "rotation_euler", (0, 0, 1)),
    "strength": lambda wind, body: setattr(wind.field, "strength", 50),
    "falloff": lambda wind, body: setattr(wind.field, "falloff_power", 1),
    "animate": lambda wind, body: key(wind.field, "strength", {1: 24, 9: 0}),
    "move a key": lambda wind, body: _move_key(curves(wind)[0]),
    "move a key of gravity": lambda wind, body: _move_key(curves(scene())[2]),
    "switch off gravity": lambda wind, body: setattr(scene(), "use_gravity", False),
    "mass": lambda wind, body: setattr(body.carom, "mass", 3),
    "field weights": lambda wind, body: _halve_weight(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_outdates_the_bake_and_the_preview_shows_the_next(edit):
    wind, body = windy_scene()
    before = finished()._read.shots[0].body.exposure
    assert not changed(body)
    EDITS[edit](wind, body)
    choose(body)
    assert changed(body) == ["the force fields or gravity"]
    after, digest = finished()._read.shots[0].body.exposure, internal("physics.aim.digest").digest
    assert digest(after) != digest(before)
    bake(body)
    assert not changed(body)


def test_playing_renaming_and_hiding_by_the_eye_change_nothing():
    wind, body = windy_scene()
    read = finished()._read
    show(17.5)
    wind.hide_set(True)
    wind.name = "Gale"
    field("TEXTURE"), bpy.ops.rigidbody.world_add()
    choose(body)
    assert not changed(body) and one_slice().is_done and finished()._read is read


def test_the_preview_does_not_sample_the_fields_again_when_the_body_moves():
    _, body = windy_scene()
    finished()
    body.location.x += 1
    with frames_shown() as frames:
        finished()
    assert len(frames) < 9


def test_mass_and_fields_count_only_for_a_body_that_feels_a_field():
    floor, plain, walker = ground(), ball((0, 0, 1), collide_bodies=False), ball((3, 0, 1), mode="SLIDE")
    bake(plain, floor), bake(walker, floor)
    plain.carom.mass = 5
    assert not changed(plain)
    breeze()
    assert changed(plain) and not changed(walker)


def test_an_older_bake_is_out_of_date_only_if_there_is_a_field():
    bake(body := ball(), ground(-1))
    noted = json.loads(body.carom.last_bake.inputs_json)
    del noted["forces"]
    body.carom.last_bake.inputs_json = json.dumps(noted)
    assert not changed(body)
    breeze()
    assert changed(body)
    body.carom.last_bake.inputs_json = json.dumps(noted | {"blender": (4, 1)})
    internal("scene.staleness.migration").upgrade_file()
    assert changed(body)


def test_auto_bake_follows_a_field(monkeypatch):
    monkeypatch.setattr(internal("operators.auto_bake"), "_QUICK", 1e9)
    wind, body = windy_scene()
    bpy.context.window_manager.carom_auto_bake = True
    try:
        before, wind.field.strength = key_dump(body), 90
        choose(wind)
        assert "FINISHED" in bpy.ops.carom.auto_bake("EXEC_DEFAULT", True)
    finally:
        bpy.context.window_manager.carom_auto_bake = False
    assert not changed(body) and key_dump(body) != before


@pytest.mark.parametrize("name", ["linear_drag", "quadratic_drag", "inflow", "rest_length"])
def test_keys_under_a_settings_other_name_do_not_outdate_as_they_play(name):
    key(field("DRAG").field, name, {1: 0.1, 30: 0.2})
    bake(body := ball())
    show(20)
    assert not changed(body)


def test_edit_mode_on_a_field_outdates_nothing():
    source = field("FORCE", on=ground(-5), shape="SURFACE")
    bake(body := ball())
    choose(source)
    bpy.ops.object.mode_set(mode="EDIT")
    assert not changed(body)


def test_the_preview_follows_a_constant_gravity_among_fields():
    breeze()
    choose(body := ball(use_gravity=True))
    finished()
    scene().gravity.z = -1
    assert picture(body).end == pytest.approx((2, 0, -2), abs=1e-3)


@pytest.mark.parametrize("driven", ["strength", "gravity"])
def test_what_a_driver_reads_counts(driven):
    lamp = bpy.data.lights.new("Lamp", "POINT")
    curve = breeze().field.driver_add(driven) if driven == "strength" else scene().driver_add(driven, 0)
    curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "LIGHT", lamp, "energy"
    bake(body := ball(use_gravity=True))
    show(20)
    assert not changed(body)
    lamp.energy = 3
    assert changed(body)


def test_keyed_field_weights_count_by_their_keys():
    breeze(), bpy.ops.rigidbody.world_add()
    key(scene().rigidbody_world.effector_weights, "wind", {1: 0, 25: 1}, "CONSTANT")
    bake(body := ball())
    show(49)
    assert body.location.x == pytest.approx(0.5, abs=1e-3) and not changed(body)
    _move_key(curves(scene())[0])
    assert changed(body)
