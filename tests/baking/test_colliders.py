"""Colliders count as Blender evaluates them, however they were made, hidden or chosen."""

import math

import bmesh
import bpy
import pytest

from support.build import add, bake, ball, block, choose, collection, key, polygons, primitive, scene, wall_at
from support.nodes import instance_on_points
from support.playback import about, after, scene_dump
from support.rebound import WALL_X, rebounder, rebounds


def solidified():
    wall = wall_at(WALL_X + 0.5)
    modifier = wall.modifiers.new("Solidify", "SOLIDIFY")
    modifier.thickness, modifier.offset = 1, 0
    return wall


def mirrored_under_a_parent():
    wall = wall_at(0.5)
    wall.parent, wall.scale = add("Parent", scale=(-2, 3, 1), location=(WALL_X + 1, 0, 0)), (1, -1, 0.5)
    return wall


def flattened():
    return block((WALL_X, 0, 0), (0, 5, 5))


def shape_keyed():
    wall = wall_at(WALL_X + 3)
    wall.shape_key_add()
    shape = wall.shape_key_add()
    for point in shape.data:
        point.co.x -= 6
    shape.value = 0.5
    return wall


def collection_instance(inner=None, x=WALL_X):
    kit = collection("Kit", inner or wall_at(0), linked=False)
    return add("Instance", instance_type="COLLECTION", instance_collection=kit, location=(x, 0, 0))


def nested_instance():
    return collection_instance(collection_instance(x=1), WALL_X - 1)


def node_instances():
    source = wall_at(0, reach=1)
    collection("Sources", source, linked=False)
    return instance_on_points(polygons([(0, 9, 0), (0, 0, 0)], [], location=(WALL_X, 0, 0)), source)


def bevelled_curve():
    data = bpy.data.curves.new("Pipe", "CURVE")
    data.dimensions, data.bevel_depth = "3D", 0.5
    spline = data.splines.new("POLY")
    spline.points.add(1)
    spline.points[0].co, spline.points[1].co = (0, -3, 0, 1), (0, 3, 0, 1)
    return add("Pipe", data, location=(WALL_X + 0.5, 0, 0))


def text():
    data = bpy.data.curves.new("Sign", "FONT")
    data.body, data.extrude, data.size, data.align_x, data.align_y = "I", 0.5, 20, "CENTER", "CENTER"
    return add("Sign", data, location=(WALL_X + 0.5, 0, 0), rotation_euler=(0, math.pi / 2, 0))


def instanced_text():
    return collection_instance(text(), 0)


def untidy():
    points = [(0, -3, -3), (0, 3, -3), (0, 0, 3), (0, 0, -3), (0, 0, 0), (0, 0, 0), (0, 0, 0), (1e6, 0, 0)]
    return polygons(points, [(0, 1, 2), (2, 1, 0), (0, 1, 2), (0, 3, 1), (4, 5, 6), (4, 5, 2)], location=(WALL_X, 0, 0))


KINDS = [
    solidified,
    mirrored_under_a_parent,
    flattened,
    shape_keyed,
    collection_instance,
    nested_instance,
    node_instances,
    bevelled_curve,
    text,
    instanced_text,
    untidy,
]


@pytest.mark.parametrize("normals", ["FACE", "SMOOTH"])
@pytest.mark.parametrize("make", KINDS)
def test_every_kind_of_collider(make, normals):
    collider, shot = make(), rebounder(normals=normals)
    assert not bake(shot, collider)
    assert rebounds(shot)
    assert [event.other for event in shot.carom.events()] == [collider.name]


def test_a_metaball():
    bpy.ops.object.metaball_add(radius=2, location=(3, 0, 0))
    blob, shot = bpy.context.object, rebounder()
    bake(shot, blob)
    assert [event.other for event in shot.carom.events()] == [blob.name]


def _layer(group):
    return bpy.context.view_layer.layer_collection.children[group.name]


HIDINGS = {
    "eye": lambda obj, group: obj.hide_set(True),
    "monitor": lambda obj, group: setattr(obj, "hide_viewport", True),
    "eye and monitor": lambda obj, group: (obj.hide_set(True), setattr(obj, "hide_viewport", True)),
    "keyed monitor": lambda obj, group: key(obj, "hide_viewport", {1: True}, "CONSTANT"),
    "collection's eye": lambda obj, group: setattr(_layer(group), "hide_viewport", True),
    "collection's monitor": lambda obj, group: setattr(group, "hide_viewport", True),
    "excluded": lambda obj, group: setattr(_layer(group), "exclude", True),
    "eye and excluded": lambda obj, group: (obj.hide_set(True), setattr(_layer(group), "exclude", True)),
    "outside the scene": lambda obj, group: scene().collection.children.unlink(group),
}


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("make", [solidified, collection_instance, node_instances, text])
def test_hidden_proxies_count_and_stay_hidden(make, hiding):
    proxy = make()
    group = collection("Proxies", proxy)
    proxy.location.x += 5
    bpy.context.view_layer.update()
    HIDINGS[hiding](proxy, group)
    proxy.location.x -= 5
    shot = rebounder(collider_source="COLLECTION", collider_collection=group)
    before = scene_dump()
    bake(shot)
    after_bake = scene_dump()
    assert rebounds(shot)
    assert (after_bake[0][proxy.name], after_bake[3]) == (before[0][proxy.name], before[3])
    if "excluded" in hiding:
        _layer(group).exclude = False
    assert proxy.hide_get() == hiding.startswith("eye") or hiding == "eye and excluded"


@pytest.mark.parametrize("with_modifier", [False, True])
@pytest.mark.parametrize("instanced", [False, True])
def test_live_edits_count_in_edit_mode(with_modifier, instanced):
    wall, shot = solidified() if with_modifier else wall_at(WALL_X), rebounder(normals="SMOOTH")
    wall.location.x += 7
    collider = wall
    if instanced:
        collider = add("Instance", instance_type="COLLECTION", instance_collection=collection("Kit", wall))
    choose(wall)
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(wall.data).verts:
        vertex.co.x -= 7
    bmesh.update_edit_mesh(wall.data)
    shot.select_set(True)
    collider.select_set(True)
    assert bpy.ops.carom.bake() == {"FINISHED"}
    assert wall.mode == "EDIT"
    assert rebounds(shot)
    assert shot.carom.events()[0].other == collider.name


def test_visible_takes_all_that_is_shown_but_no_body_or_child_of_one():
    shot = rebounder(collider_source="VISIBLE")
    wall_at(WALL_X)
    wall_at(0.5).hide_set(True)
    wall_at(0.6).parent = add("Holder", parent=shot)
    wall_at(0.7).carom.enabled = True
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    assert not bake(shot)
    assert rebounds(shot)


def test_a_collection_takes_its_sub_collections_and_ignores_the_selection():
    shot, inner = rebounder(collider_source="COLLECTION"), collection("Inner", wall_at(WALL_X), linked=False)
    shot.carom.collider_collection = outer = collection("Outer", shot)
    outer.children.link(inner)
    bake(shot, wall_at(0.5))
    assert rebounds(shot)


def test_an_instance_of_a_body_is_no_collider():
    shot = primitive("uv_sphere", radius=0.25)
    shot.carom.speed = 2
    placed = add("Instance", instance_type="COLLECTION", instance_collection=collection("Kit", shot, wall_at(WALL_X)))
    bake(shot, placed)
    assert rebounds(shot)


def test_the_selection_is_remembered_and_a_later_one_joins_it():
    wall, shot = wall_at(WALL_X), rebounder()
    bake(shot, wall)
    wall.name, wall.hide_viewport = "Renamed", True
    bake(shot, add("Camera", bpy.data.cameras.new("Camera")))
    assert rebounds(shot)
    bake(shot, wall_at(2.25))
    assert rebounds(shot) and len(shot.carom.remembered_colliders) == 2
    bpy.ops.carom.forget_collider(index=0)
    bake(shot)
    assert after(shot, 2) == about((0, 0, 0))


@pytest.mark.parametrize("source", ["SELECTED", "COLLECTION", "VISIBLE"])
def test_without_colliders_it_flies_and_warns(source):
    shot = rebounder(collider_source=source)
    assert '"Ball" has no colliders' in bake(shot)
    assert after(shot, 2) == about((4, 0, 0))


def test_a_selected_collider_without_faces_is_named():
    wire = bevelled_curve()
    wire.data.bevel_depth = 0
    assert 'no faces to collide with on "Pipe"' in bake(rebounder(), wire, wall_at(WALL_X))


def test_a_collider_with_one_key_is_still():
    wall = wall_at(WALL_X)
    key(wall, "location", {1: (WALL_X, 0, 0)})
    assert not bake(rebounder(), wall)


def test_a_small_ball_far_from_the_origin():
    shot = ball((3000, 0, 0), (2, 0, 0), 2**-6)
    bake(shot, wall_at(3001 + 2**-6))
    assert after(shot, 2) == about((2998, 0, 0), 3e-4)


def test_visible_means_visible_at_the_first_frame():
    wall, shot = wall_at(WALL_X), rebounder(collider_source="VISIBLE")
    key(wall, "hide_viewport", {1: False, 30: True}, "CONSTANT")
    scene().frame_set(40)
    bake(shot)
    assert rebounds(shot)
