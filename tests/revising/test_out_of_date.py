"""The panel says when a bake is out of date, and only then."""

import importlib
import json

import bpy
import pytest
from fixtures.format_1 import SETTINGS

import checkout
from support import internal
from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    curves,
    gliding,
    ground,
    key,
    launch,
    primitive,
    scene,
    terrain,
    wall_at,
)
from support.busy import out_of_date
from support.nodes import instance_on_points
from support.playback import key_dump, show
from support.previewing import picture


def changed(body):
    bpy.context.view_layer.update()
    return internal("operators.staleness").what_has_changed(bpy.context, body)


def baked_scene():
    wall, door, cloud = wall_at(3), gliding(block((0, 5, 0), 1), (0, 1, 0)), block((0, -9, 0), 1)
    wall.parent, wall.modifiers.new("Thick", "SOLIDIFY").thickness = add("Parent"), 0.1
    instance_on_points(cloud, primitive("cone", location=(0, -20, 0)))
    key(door.modifiers.new("Bevel", "BEVEL"), "width", {1: 0.1, 30: 0.2})
    door.driver_add("scale", 0).driver.expression = "1 + frame / 100"
    body = launch(primitive("cube", size=0.5), (4, 0, 0), mode="ROLL", shape="SPHERE", use_squash=True, use_pulse=True)
    bake(body, wall, door, cloud)
    assert not changed(body)
    return body, wall, door, cloud


def put(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)
    owner.id_data.update_tag()


CHANGES = [
    (lambda body, *_: setattr(body.carom, "speed", 5), "its settings"),
    (lambda body, *_: setattr(body.carom, "use_markers", True), "its effects"),
    (lambda body, *_: put(body, location=(0, 1, 0)), "its place or shape"),
    (lambda body, *_: put(body, scale=(2, 2, 2)), "its place or shape"),
    (lambda body, *_: put(curves(body, "location")[1].keyframe_points[0], co=(1, 2)), "its place or shape"),
    (lambda *_: put(scene(), frame_end=60), "the scene"),
    (lambda *_: put(scene(), gravity=(0, 0, -1)), "the scene"),
    (lambda _, wall, *__: put(wall, location=(4, 0, 0)), "its colliders"),
    (lambda _, wall, *__: put(wall.parent, rotation_euler=(0, 0, 1)), "its colliders"),
    (lambda _, wall, *__: put(wall.data.vertices[0], co=(1, 1, 1)), "its colliders"),
    (lambda _, wall, *__: put(wall.modifiers[0], thickness=1), "its colliders"),
    (lambda _, wall, *__: put(wall.carom_collider, bounce=2), "its colliders"),
    (lambda _, wall, *__: bpy.data.objects.remove(wall), "its colliders"),
    (lambda _, __, door, ___: put(curves(door)[1].keyframe_points[1], co=(49, 7)), "its colliders"),
    (lambda *_: put(bpy.data.objects["Cone"].data.vertices[0], co=(1, 1, 1)), "its colliders"),
    (
        lambda *_: put(bpy.data.node_groups["Scatter"].nodes[2].inputs["Scale"], default_value=(2, 2, 2)),
        "its colliders",
    ),
]


@pytest.mark.parametrize(("change", "part"), CHANGES)
def test_a_change_is_named_until_the_next_bake(change, part):
    objects = baked_scene()
    change(*objects)
    (named,) = changed(objects[0])
    assert named.startswith(part)
    bake(objects[0], objects[2])
    assert not changed(objects[0])


def test_what_cannot_change_the_bake_is_no_change(tmp_path):
    body, wall, door, _ = baked_scene()
    show(23.5)
    wall.name, door.color, wall.modifiers[0].show_expanded = "Renamed", (1, 0, 0, 1), False
    body.carom.aim_target, body.carom.aim_bounces = add("Target"), 3
    block((1, 0, 0), 1)
    choose(body)
    bpy.ops.carom.flash()
    picture(body)
    assert not changed(body)
    body.name = "Ball"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not changed(bpy.data.objects["Ball"])


def test_a_change_that_is_taken_back_is_none():
    body, wall, *_ = baked_scene()
    wall.location.x, body.location.y = 4, 1
    assert changed(body) == ["its colliders", "its place or shape"]
    wall.location.x = 3
    assert changed(body) == ["its place or shape"]
    show(2)
    assert not changed(body)


def test_a_new_visible_collider_is_a_change():
    body = ball(velocity=(1, 0, 0), collider_source="VISIBLE", use_points=True)
    bake(body)
    assert not changed(body)
    wall_at(1)
    assert changed(body) == ["its colliders"]


def test_the_bodies_baked_with_it_count():
    cue, other, wall = ball(velocity=(1, 0, 0)), ball((1, 0, 0)), wall_at(9)
    bake(cue, other, wall)
    assert not changed(cue)
    put(other.carom, mass=2)
    assert changed(cue) == ["the bodies baked with it"]
    importlib.import_module(checkout.MODULE).bake([other])
    assert changed(cue) == ["the bodies baked with it"] and not changed(other)
    bake(other)
    assert not changed(cue) and not changed(other)


def driven_by(owner):
    wall, owner["open"] = wall_at(3), 0.0
    driver = wall.driver_add("delta_location", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = owner.id_type, owner, '["open"]'
    return wall, lambda: (owner.__setitem__("open", 1.0), owner.update_tag())


def value_node():
    cloud = instance_on_points(block((3, 0, 0), 0.1), block((0, 9, 0), 1))
    tree = cloud.modifiers[0].node_group
    value = tree.nodes.new("ShaderNodeValue").outputs[0]
    tree.links.new(value, tree.nodes[2].inputs["Scale"])
    value.default_value = 1
    return cloud, lambda: put(value, default_value=2)


def pipe():
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    ring = bpy.context.view_layer.objects.active
    ring.data.bevel_depth = 0.5
    return ring, lambda: put(ring.data.splines[0].bezier_points[2], radius=2)


@pytest.mark.parametrize("rig", [lambda: driven_by(add("Control")), lambda: driven_by(scene()), value_node, pipe])
def test_the_controls_of_a_rig_count_for_the_panel_and_the_preview(rig):
    collider, change = rig()
    body = ball(velocity=(3, 0, 0))
    bake(body, collider)
    before = picture(body).end
    assert not changed(body)
    change()
    assert changed(body) == ["its colliders"] and picture(body).end != before


def test_the_bodys_own_keys_before_the_range_count():
    body = ball(inherit_velocity=True, use_scene_range=False, frame_start=10, frame_end=30)
    key(body, "location", {1: (0, 0, 0), 10: (1, 0, 0)})
    bake(body)
    assert not changed(body)
    put(curves(body)[0].keyframe_points[0], co=(1, -5))
    assert changed(body) == ["its place or shape"]


@pytest.mark.parametrize("edit", [{"frame_start_ui": 5}, {"action_frame_end": 20}, {"use_reverse": True}, {"scale": 2}])
def test_pushing_a_colliders_action_down_is_no_change_until_the_strip_is_edited(edit):
    body, _, door, _ = baked_scene()
    data = door.animation_data
    strip, data.action = data.nla_tracks.new().strips.new("Swing", 1, data.action), None
    assert not changed(body)
    put(strip, **edit)
    assert changed(body) == ["its colliders"]


MODES = ["REFLECT", "SLIDE", "ROLL", "FOLLOW"]


@pytest.mark.parametrize("mode", MODES)
def test_a_setting_counts_if_it_changes_the_keys_and_not_if_the_mode_ignores_it(mode):
    body, floor, wall = ball((0, 0, 0.5), (4, 1, -1), mode=mode), ground(), wall_at(2)
    key(body, "location", {1: (0, 0, 0.5), 49: (4, 1, 0)})
    bake(body, floor, wall)
    keys, ignored = key_dump(body), set()
    for name in set(internal("scene.properties.settings").PATH_SETTINGS) & SETTINGS.keys() - {"mode"}:
        before = getattr(body.carom, name)
        before = before[:] if hasattr(before, "__len__") else before
        setattr(body.carom, name, SETTINGS[name])
        if not out_of_date(body):
            ignored.add(name)
            bake(body)
            assert key_dump(body) == keys, name
        setattr(body.carom, name, before)
    own = {"REFLECT": "bounciness", "SLIDE": "keep_speed", "ROLL": "friction", "FOLLOW": "catch_up"}
    assert ignored & set(own.values()) == set(own.values()) - {own[mode]}


def test_a_part_that_a_bake_knows_nothing_of_and_another_version_are_no_change():
    body, *_ = baked_scene()
    noted = json.loads(body.carom.last_bake.inputs_json)
    body.carom.speed = 9
    for stored in ({name: value for name, value in noted.items() if name != "settings"}, noted | {"version": 99}):
        body.carom.last_bake.inputs_json = json.dumps(stored)
        assert not changed(body)


def displaced():
    land = terrain(5, 8, lambda x, y: -1)
    modifier, group = land.modifiers.new("Bumps", "DISPLACE"), land.vertex_groups.new()
    modifier.texture, modifier.vertex_group = bpy.data.textures.new("Clouds", "CLOUDS"), group.name
    modifier.texture.noise_scale = 0.7
    group.add(range(81), 1, "REPLACE")
    return land


@pytest.mark.parametrize(
    "change",
    [
        lambda land: put(land.modifiers[0].texture, noise_scale=2),
        lambda land: put(land.modifiers[0].texture, type="WOOD"),
        lambda land: (land.vertex_groups[0].add(range(81), 0.5, "REPLACE"), land.data.update()),
        lambda land: (land.data.shade_smooth(), land.data.update()),
    ],
)
def test_a_texture_a_weight_and_the_shading_count(change):
    land, body = displaced(), ball(velocity=(1, 0.3, -2), normals="SMOOTH")
    land.data.vertices[40].co.z = -0.5
    bake(body, land)
    before = picture(body).end
    assert not changed(body)
    change(land)
    assert changed(body) == ["its colliders"] and picture(body).end != before


@pytest.mark.parametrize("change", [None, "moved", "edited"])
def test_a_bake_in_edit_mode_is_compared_once_that_is_left(change):
    crate, body = block((3, 0, 0), 1), ball(velocity=(3, 0, 0))
    choose(crate, body)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.carom.bake()
    assert not changed(body)
    if change == "edited":
        bpy.ops.transform.translate(value=(1, 0, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    crate.location.x += change == "moved"
    assert changed(body) == (["its colliders"] if change else [])


@pytest.mark.parametrize("moves", [False, True])
def test_keys_that_are_shifted_in_time_count_against_what_moves(moves):
    wall, body = wall_at(2), ball(velocity=(3, 0, 0))
    bake(body, gliding(wall, (-1, 0, 0)) if moves else wall)
    for point in (point for curve in curves(body) for point in curve.keyframe_points):
        point.co.x += 10
    show(1)
    assert changed(body) == (["the timing of its keys"] if moves else [])
