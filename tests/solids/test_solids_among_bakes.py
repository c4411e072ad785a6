"""Solids that are locked, taken into another bake, or out of date."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.build import add, bake, ball, block, choose, gliding, ground, key, launch, primitive, scene
from support.judge import keeps_the_promise, triangles_of
from support.playback import after, pace, show
from support.rolling import weightless


def roller(obj, **settings):
    return launch(obj, (0, 0, 0), **{"mode": "ROLL", **settings})


def changes(obj):
    bpy.context.view_layer.update()
    return internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(obj)


@pytest.mark.parametrize("kind", ["still", "gliding", "children"])
def test_a_ball_bounces_off_the_faces_of_a_locked_solid(kind):
    wall = plank = block((3, 0, 0), (0.2, 4, 4))
    if kind == "children":
        wall = plank.parent = add("Wall", location=(0, 0, 0.5))
    roller(wall, locked=True)
    if kind == "gliding":
        gliding(wall, (-1, 0, 0))
    bake(body := ball((0, 1.5, 1), (3, 0, 0)))
    (event,), speed = body.carom.events(), 4 if kind == "gliding" else 3
    assert event.other == wall.name and event.frame == pytest.approx(1 + 24 * 2.65 / speed, abs=0.01)
    assert pace(body, 1.5) == pytest.approx((3 - 2 * speed, 0, 0), abs=1e-2)
    wall.carom.collision_layers = [layer == 1 for layer in range(len(wall.carom.collision_layers))]
    bake(body)
    assert not body.carom.events()


def test_a_locked_solid_that_turns_strikes_a_ball_and_a_capsule():
    paddle = roller(block((0, 0, 0), (4, 0.1, 1)), locked=True, joint="HINGE", joint_axis="Z")
    key(paddle, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2)})
    figure = ball((-1, -1, -1), mode="SLIDE", shape="CAPSULE")
    bake(body := ball((1, 1, 0)), figure)
    keeps_the_promise(body, 0.25, [paddle])
    assert np.linalg.norm(after(body, 2) - (1, 1, 0)) > 1 and np.linalg.norm(after(figure, 2) + 1) > 0.5


def test_what_hangs_on_a_joint_or_lies_on_a_solid_gets_no_note_of_missing():
    scene().frame_end = 6
    plank = roller(block((0, 0, 5), (4, 1, 0.1)), joint="HINGE", use_joint_limits=True, joint_min=0, joint_max=0)
    on_it, marble = roller(block((1, 0, 5.15), 0.2)), roller(primitive("uv_sphere", radius=0.1, location=(-1, 0, 5.15)))
    standing, lost = roller(block((9, 0, 1), (0.2, 0.2, 2))), roller(block((99, 0, 1), 1))
    bake(plank, on_it, marble, standing, lost, ground())
    assert [obj for obj in (plank, on_it, marble, standing, lost) if obj.carom.last_bake.notices()] == [lost]


@pytest.mark.parametrize("case", ["mirrored", "children", "let go"])
def test_an_off_centre_solid_plays_as_it_was_simulated(case):
    scene().frame_end = 37
    body = mesh = block((0, 0, 0.5), (0.1, -0.2 if case == "mirrored" else 0.2, 0.3))
    mesh.data.transform(Matrix.Translation((0.7, -0.2, 0.4)))
    mesh.rotation_euler = (0.3, -0.5, 1.1)
    if case == "children":
        body = mesh.parent = add("Body", location=(1, 0, 0.2), rotation_euler=(0, 0.2, 1))
    if case == "let go":
        held = body.constraints.new("CHILD_OF")
        held.target, held.set_inverse_pending = add("Hand", rotation_euler=(0.6, 0, 1)), False
        key(held, "influence", {0: 1, 1: 0}, "CONSTANT")
    bake(roller(body, spin=(3, 1, 2), restitution=0.1), ground())
    lowest = [show(frame) or triangles_of(mesh)[..., 2].min() for frame in np.arange(1, 37.1, 0.5)]
    assert min(lowest) > -0.001 and lowest[-1] < 0.001


def test_real_size_gives_a_solid_the_balls_length_and_leaves_it_on_its_floor():
    ground()
    choose(egg := roller(primitive("uv_sphere", location=(0, 0, 1), scale=(1.5, 1, 1))))
    real = internal("scene.presets.real_size")
    list(real.make_real(egg, real.RealBall(0.15, 0.4), scene(), bpy.context.view_layer))
    bpy.context.view_layer.update()
    assert egg.dimensions[:] == pytest.approx((0.3, 0.2, 0.2), abs=1e-5)
    assert triangles_of(egg)[..., 2].min() == pytest.approx(0, abs=1e-5)


def test_a_dense_or_flat_solid_that_is_placed_on_the_floor_is_warned_of_only_if_its_mesh_is_in_that():
    scene().frame_end = 3
    egg, floor = roller(primitive("uv_sphere", location=(0, 0, 1), scale=(1.5, 1, 1))), ground()
    assert not bake(egg, floor) and not bake(roller(primitive("plane", location=(-9, 0, 0))), floor)
    assert "pushed out" in bake(roller(primitive("uv_sphere", location=(9, 0, 0.9), scale=(1.5, 1, 1))), floor)


def test_a_locked_cube_that_was_baked_as_a_sphere_stays_one():
    weightless()
    bake(cube := roller(block((3, 0, 0), 2), shape="SPHERE"))
    cube.carom.shape, cube.carom.locked = "AUTO", True
    bake(body := ball((0, 0.95, 0.95), (3, 0, 0)))
    assert not body.carom.events()


def test_to_edit_a_locked_solids_child_puts_the_others_out_of_date():
    plank = block((3, 0, 0), (0.2, 4, 4))
    plank.parent = roller(add("Wall"), locked=True, shape="MESH")
    bake(body := ball((0, 0, 0), (3, 0, 0)))
    assert changes(body) == []
    plank.location.x = 2
    assert changes(body) == ["locked"]


def test_a_solid_lands_on_a_locked_one_and_is_held_there():
    scene().frame_end = 19
    table, die = roller(block((0, 0, 0.5), (2, 1, 1)), locked=True), roller(block((0.8, 0.3, 1.1), 0.1))
    assert not bake(die, ground())
    assert after(die, 0.75) == pytest.approx((0.8, 0.3, 1.05), abs=1e-3) and die.carom.events()[0].other == table.name


def test_a_ball_baked_alone_takes_in_the_solids_that_it_lies_on_or_will_meet(capfd):
    weightless()
    plank = roller(block((0, 0, 0), (4, 1, 0.1)), joint="HINGE")
    on_it, far = roller(block((-1.8, 0, 0.15), 0.2)), roller(block((0, 9, 0), (0.1, 2, 2)))
    body = roller(primitive("ico_sphere", radius=0.1, location=(0.5, 0, 0.15)))
    bake(body, plank, on_it, far)
    choose(body)
    selection = internal("scene.probe.selection").Selection(bpy.context.view_layer, [body], body)
    island = internal("scene.revision.bake_island").BakeIsland(selection, scene(), bpy.context.view_layer)
    assert island.selection.taken_in == {plank, on_it}
    body.location = (-3, 9.8, 0.8)
    launch(body, (3, 0, 0))
    bake(body)
    assert f'Also baked "{plank.name}", "{on_it.name}", "{far.name}"' in capfd.readouterr().out


@pytest.mark.parametrize(
    ("mesh", "settings", "edit", "expected"),
    [
        ("cube", {}, {"shape": "SPHERE"}, ["shape"]),
        ("cube", {"shape": "SPHERE"}, {"shape": "AUTO"}, ["shape"]),
        ("cube", {}, {"joint": "HINGE"}, ["settings"]),
        ("cube", {}, {"joint_damping": 1, "joint_axis": "X", "joint_spring": 2}, []),
        ("cube", {"joint": "HINGE"}, {"joint_axis": "X"}, ["settings"]),
        ("cube", {"joint": "HINGE"}, {"joint_min": -1, "joint_rest": 1, "speed": 3}, []),
        ("cube", {"joint": "HINGE", "use_joint_limits": True}, {"joint_min": -1}, ["settings"]),
        ("cube", {"joint": "SLIDER", "joint_spring": 1, "collide_bodies": False}, {"mass": 2}, ["settings"]),
        ("ico_sphere", {}, {"shape": "SPHERE", "joint": "HINGE", "joint_damping": 1}, []),
        ("ico_sphere", {"shape": "SPHERE"}, {"shape": "AUTO"}, []),
        ("ico_sphere", {}, {"shape": "MESH"}, ["settings"]),
    ],
)
def test_only_the_shape_and_joint_settings_in_use_put_a_bake_out_of_date(mesh, settings, edit, expected):
    scene().frame_end = 3
    bake(body := roller(primitive(mesh, location=(0, 0, 3)), **settings), ground())
    assert changes(body) == []
    for name, value in edit.items():
        setattr(body.carom, name, value)
    assert changes(body) == expected


def test_a_solids_mesh_counts_without_automatic_radius_and_a_sliders_speed_once_it_is_set():
    scene().frame_end = 3
    body = roller(block((0, 0, 3), 1), joint="SLIDER", use_auto_radius=False)
    body.carom.property_unset("speed")
    bake(body)
    body.carom.speed = body.carom.speed
    body.data.vertices[0].co.x = -0.4
    assert changes(body) == ["settings", "body"]


def test_a_solid_pushes_rigid_bodies_with_its_hull():
    scene().frame_end = 3
    bake(body := roller(block((0, 0, 3), 1), use_rigid_body=True), ground())
    assert body.rigid_body.collision_shape == "CONVEX_HULL"


def test_a_slider_that_is_forced_past_its_limit_is_told_to_check_that():
    scene().frame_end = 4
    limits = {"use_joint_limits": True, "joint_max": 0.05}
    plunger = roller(block((0, 0, 0), 1), joint="SLIDER", joint_axis="X", **limits)
    assert "check its Axis and its limits" in bake(plunger, gliding(block((-1.01, 0, 0), (1, 2, 2)), (1, 0, 0)))
