"""What is rendered is what collides."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest

from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    collection,
    ground,
    key,
    last_for,
    launch,
    primitive,
    scene,
    wall_at,
)
from support.busy import out_of_date
from support.playback import about, after, on_frame, pace, show
from support.previewing import picture
from support.snapshot import differences, snapshot


def first_hit(body):
    return np.array(body.carom.events()[0].location)


def subdivided():
    cube = block((0, 0, 0), 2)
    modifier = cube.modifiers.new("Smooth", "SUBSURF")
    return cube, lambda: setattr(modifier, "levels", modifier.render_levels)


def simplified():
    cube, _ = subdivided()
    cube.modifiers[0].levels, scene().render.use_simplify, scene().render.simplify_subdivision = 2, True, 0
    return cube, lambda: setattr(scene().render, "simplify_subdivision", 6)


def switched(shown):
    plate = ground(0, 3)
    modifier = plate.modifiers.new('Thick "one".', "SOLIDIFY")
    modifier.thickness, modifier.offset, modifier.show_viewport, modifier.show_render = 0.5, 1, shown, not shown
    return plate, lambda: setattr(modifier, "show_viewport", not shown)


def pipe():
    bpy.ops.curve.primitive_bezier_circle_add(radius=1, rotation=(np.pi / 2, 0, 0))
    ring = bpy.context.view_layer.objects.active
    ring.data.extrude, ring.data.resolution_u, ring.data.render_resolution_u = 1, 1, 12
    return ring, lambda: setattr(ring.data, "resolution_u", 12)


def instanced():
    cube, match = subdivided()
    holder = add("Instance", instance_type="COLLECTION", instance_collection=collection("Kit", cube, linked=False))
    return holder, match


def asking_nodes():
    plate, tree = ground(0, 3), bpy.data.node_groups.new("Lower", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeIsViewport", "GeometryNodeSetPosition", "NodeGroupOutput"
    start, asks, moves, end = map(tree.nodes.new, kinds)
    moves.inputs["Offset"].default_value = (0, 0, -1)
    bend = tree.nodes.new("NodeReroute")
    tree.links.new(asks.outputs[0], bend.inputs[0])
    for source, target in ((start, moves.inputs[0]), (bend, moves.inputs["Selection"]), (moves, end.inputs[0])):
        tree.links.new(source.outputs[0], target)
    plate.modifiers.new("Nodes", "NODES").node_group = tree
    return plate, lambda: setattr(moves, "mute", True)


SHAPES = [subdivided, simplified, lambda: switched(False), lambda: switched(True), pipe, instanced, asking_nodes]


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_body_meets_the_rendered_shape_unless_the_viewports_is_chosen(shape, moves):
    collider, match_the_render = shape()
    if moves:
        key(collider, "delta_location", {1: (0, 0, 0), 49: (0, 0, 0.1)})
    body = ball((0.4, 0.3, 3), (0, 0, -4), radius=0.1)
    choose(body, collider)
    before = snapshot()
    previewed = picture(body).end
    assert not differences(before)
    bake(body, collider)
    assert not differences(before, but=["Ball"]) and after(body, 2) == about(previewed, 1e-3)
    rendered, scene().carom.detail = first_hit(body), "VIEWPORT"
    assert "scene" in out_of_date(body)
    bake(body)
    assert np.abs(first_hit(body) - rendered).max() > 0.01
    match_the_render()
    bake(body)
    assert first_hit(body) == about(rendered)


@pytest.mark.parametrize("hidden", ["object", "collection"])
def test_a_proxy_that_is_not_rendered_counts_as_the_viewport_has_it(hidden):
    plate, _ = switched(True)
    (plate if hidden == "object" else collection("Proxies", plate)).hide_render = True
    bake(body := ball((0, 0, 3), (0, 0, -4)), plate)
    assert first_hit(body) == about((0, 0, 0.5))


def test_only_the_levels_that_count_outdate_a_bake():
    cube, _ = subdivided()
    bake(body := ball((0, 0, 3), (0, 0, -4)), cube)
    cube.modifiers[0].levels, cube.modifiers[0].show_viewport = 3, False
    assert not out_of_date(body)
    cube.modifiers[0].render_levels = 3
    assert out_of_date(body) == ["colliders"]


def test_the_solver_aims_by_the_rendered_shape():
    plate, _ = switched(False)
    body = ball((-1, 0, 1.75), (1, 0, -1), aim_target=add("Target", location=(1, 0, 1.75)), aim_bounces=1)
    launch(body, (3, 0, -1))
    choose(body, plate)
    bpy.ops.carom.solve_aim()
    assert body.carom.direction.normalized()[:] == about(np.array((1, 0, -1)) / 2**0.5, 1e-3)


def trapdoor(path, frames, **properties):
    door = block((0, 0, 1), (1, 1, 0.1))
    for name, value in properties.items():
        setattr(door, name, value)
    key(door, path, frames, "CONSTANT")
    return door


@pytest.mark.parametrize(
    ("path", "is_proxy", "lets_go"),
    [("hide_render", False, True), ("hide_viewport", True, True), ("hide_viewport", False, False)],
)
@pytest.mark.parametrize("mode", ["ROLL", "SLIDE"])
def test_a_trapdoor_lets_go_on_the_frame_that_it_leaves_the_picture(path, is_proxy, lets_go, mode):
    door = trapdoor(path, {1: False, 25: True}, hide_render=is_proxy)
    body = ball((0, 0, 1.3), mode=mode, use_gravity=True)
    bake(body, door, ground(-20))
    assert [after(body, t)[2] for t in (1, 1.5)] == about([1.3, 1.3 - lets_go * 9.81 / 8], 1e-3)


@pytest.mark.parametrize("source", ["SELECTED", "VISIBLE"])
def test_a_wall_is_there_only_while_it_shows(source):
    early, late = wall_at(1.25), wall_at(2.25)
    choose(body := ball(velocity=(2, 0, 0), collider_source=source), early, late)
    for wall in (early, late):
        for path in ("hide_render", "hide_viewport") if source == "VISIBLE" else ("hide_render",):
            key(wall, path, {1: True, 20: False, 30: True}, "CONSTANT")
    bpy.ops.carom.bake()
    assert [event.frame for event in body.carom.events()] == about([25]) and after(body, 2) == about((0, 0, 0))
    key(late, "hide_render", {24: True}, "CONSTANT")
    assert out_of_date(body) == ["colliders"]


def test_a_trigger_and_a_wall_that_never_shows_are_passed():
    gate, wall = block((1, 0, 0), 0.5), wall_at(2)
    gate.carom_collider.response = "TRIGGER"
    key(gate, "hide_render", {1: False, 13: True}, "CONSTANT")
    key(wall, "hide_render", {1: True, 100: False}, "CONSTANT")
    bake(body := ball(velocity=(2, 0, 0)), gate, wall)
    assert [event.frame for event in body.carom.events()] == about([7, 13], 0.01) and after(body, 2) == about((4, 0, 0))


@pytest.mark.parametrize("root", ["empty", "armature"])
def test_a_model_under_an_empty_gets_the_sphere_of_its_rendered_parts(root):
    last_for(4)
    body = add(
        "Root", bpy.data.armatures.new("Rig") if root == "armature" else None, location=(0, 0, 2), scale=[0.01] * 3
    )
    shape, widget = primitive("uv_sphere", radius=12, location=(0, 0, 30)), block((0, 0, 0), 500)
    shape.parent, widget.parent, widget.hide_render = add("Node", parent=body), body, True
    bake(launch(body, (0, 0, 0), mode="ROLL"), ground())
    assert body.carom.last_bake.radius == about(0.12) and after(shape, 4) == about((0, 0, 0.12))
    shape.scale = (2, 2, 2)
    assert out_of_date(body) == ["body"]
    body.carom.radius = 0.3
    bake(body)
    assert after(body, 4) == about((0, 0, 0.3))


@contextmanager
def handling(kind, handler):
    getattr(bpy.app.handlers, kind).append(handler)
    try:
        show(1)
        yield
    finally:
        getattr(bpy.app.handlers, kind).remove(handler)


@pytest.mark.parametrize("kind", ["frame_change_pre", "frame_change_post"])
@pytest.mark.parametrize("clock", ["frame_current_final", "frame_current"])
@pytest.mark.parametrize("part", ["object", "parent", "mesh"])
def test_a_wall_that_a_frame_handler_moves_strikes(kind, clock, part):
    wall = wall_at(0)
    wall.parent = add("Parent")

    def move(shown, *_):
        x = 2.25 - (getattr(shown, clock) - 1) / 12
        for vertex in wall.data.vertices if part == "mesh" else ():
            vertex.co.x = x
        if part != "mesh":
            (wall if part == "object" else wall.parent).location.x = x

    with handling(kind, move):
        bake(body := ball(), wall)
        assert pace(body, 1.5) == about((-4, 0, 0), 0.01) and body.carom.events()[0].frame == about(25, 0.01)
        assert picture(body).end == about((-4, 0, 0), 0.01)


def test_a_door_that_a_frame_handler_switches_jumps_and_strikes_nothing():
    door = wall_at(0)
    with handling(
        "frame_change_pre", lambda shown: setattr(door, "location", (5 - 10 * (shown.frame_current > 9), 0, 0))
    ):
        bake(body := ball(velocity=(1, 0, 0)), door)
        assert on_frame(body, 49) == about((2, 0, 0))


def test_the_particles_of_a_floor_are_no_part_of_it():
    floor = block((0, 0, -0.5), (4, 4, 1))
    floor.modifiers.new("Dust", "PARTICLE_SYSTEM")
    dust = floor.particle_systems[0].settings
    dust.render_type, dust.instance_object, dust.particle_size = "OBJECT", block((9, 9, 9), 1), 0.3
    show(30)
    body = ball((0, 0, 1.25), (0, 0, -1), use_scene_range=False, frame_start=30, frame_end=78)
    assert not bake(body, floor) and on_frame(body, 78) == about((0, 0, 1.25))
