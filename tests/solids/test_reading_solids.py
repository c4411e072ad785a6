"""From an object to the solid that is simulated."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.build import (
    add,
    bake,
    block,
    choose,
    collection,
    duplicate,
    ground,
    key,
    launch,
    polygons,
    primitive,
    refusal,
)
from support.fields import read
from support.judge import triangles_of


def roller(obj, **settings):
    return launch(obj, (0, 0, 0), **{"mode": "ROLL", **settings})


def shots_of(*bodies):
    choose(*bodies)
    return {shot.obj: shot for shot in read(*bodies)}


def shot_of(obj):
    return shots_of(obj)[obj]


def corners_in_world(shot):
    solid = shot.body.solid
    assert solid.turn @ solid.turn.T == pytest.approx(np.eye(3), abs=1e-12) and np.linalg.det(solid.turn) > 0
    return solid.shape.points @ solid.turn.T + shot.body.position


def assert_same_points(some, others, tolerance=2e-5):
    distances = np.linalg.norm(np.reshape(some, (-1, 1, 3)) - np.reshape(others, (1, -1, 3)), axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < tolerance


def off_centre_box():
    box = block((1, 2, 3), (0.2, 0.4, 0.8))
    box.data.transform(Matrix.Translation((0.7, -0.2, 0.4)))
    box.rotation_euler = (0.3, -0.5, 1.1)
    return box


@pytest.mark.parametrize("case", ["plain", "mirrored", "parent", "mirrored parent", "delta", "modifier", "edit mode"])
def test_a_solid_is_where_its_mesh_is(case):
    box = roller(off_centre_box())
    if case == "mirrored":
        box.scale.y *= -1
    if "parent" in case:
        scale = (2, -2, 2) if "mirrored" in case else (3, 3, 3)
        box.parent = add("Parent", location=(0, 1, 0), rotation_euler=(1, 0.2, 0), scale=scale)
    if case == "delta":
        box.delta_rotation_euler, box.delta_scale, box.delta_location = (0.4, 0, 1), (1, 2, 1), (0, 0, 1)
    if case == "modifier":
        box.modifiers.new("Bevel", "BEVEL")
    choose(box)
    mesh = triangles_of(box).reshape(-1, 3)
    if case == "edit mode":
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.transform.translate(value=(0, 0, 1))
        mesh = np.add(mesh, (0, 0, 1))
    shot = shot_of(box)
    assert_same_points(corners_in_world(shot), mesh)
    assert shot.body.position == pytest.approx(np.unique(mesh, axis=0).mean(axis=0), abs=1e-5)
    assert (np.array(box.matrix_world) @ (*shot.middle, 1))[:3] == pytest.approx(shot.body.position, abs=1e-5)


@pytest.mark.parametrize("kind", ["children", "instance"])
def test_an_empty_is_the_solid_of_what_it_shows(kind):
    parts = block((0.5, 0, 0), (1, 1, 1)), block((2, 0, 0), (2, 1, 1))
    mesh = np.array([(x, y, z, 1) for x in (0, 3) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    empty = roller(add("Empty", location=(5, 1, 2), rotation_euler=(0.2, 0.4, 1), scale=(1, 1, 0.5)))
    if kind == "children":
        parts[0].parent = parts[1].parent = empty
    else:
        empty.instance_type, empty.instance_collection = "COLLECTION", collection("Parts", *parts, linked=False)
    shot = shot_of(empty)
    assert_same_points(corners_in_world(shot), (mesh @ np.array(empty.matrix_world).T)[:, :3])
    assert shot.middle == pytest.approx((1.5, 0, 0), abs=1e-4) and shot.radius == pytest.approx(0.25, abs=1e-5)


def test_copies_share_one_shape_however_they_are_turned_and_margin_is_left_out():
    first = roller(block((0, 0, 0), (0.0075, 0.024, 0.048)), margin=0.01)
    copies = [duplicate(first) for _ in range(4)]
    for number, copy in enumerate(copies, 1):
        copy.location.x, copy.rotation_euler.z = number, 0.37 * number
    copies[0].data, copies[1].scale.z = first.data.copy(), 0.1
    shots = shots_of(first, *copies)
    shapes = [shots[obj].body.solid.shape for obj in copies]
    assert [shape is shots[first].body.solid.shape for shape in shapes] == [True, False, True, True]
    assert shots[first].body.radius == pytest.approx(0.00375) and not shots[first].middle.any()


def modified(obj, kind, **settings):
    modifier = obj.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    return obj


def reshaped(obj, move):
    for vertex in obj.data.vertices:
        vertex.co = move(np.array(vertex.co))
    return obj


def cut(obj, cutter, operation):
    cutter.hide_set(True)
    return modified(obj, "BOOLEAN", object=cutter, operation=operation)


def dual(obj):
    """The hull of the middles of its faces."""
    mesh = bmesh.new()
    for face in obj.data.polygons:
        mesh.verts.new(face.center)
    bmesh.ops.convex_hull(mesh, input=mesh.verts)
    bmesh.ops.dissolve_limit(mesh, angle_limit=0.01, verts=mesh.verts, edges=mesh.edges)
    mesh.to_mesh(obj.data)
    return obj


def ten_sided():
    """A pentagonal trapezohedron, whose corners are all on one sphere."""
    ring = [(math.cos(math.pi * i / 5), math.sin(math.pi * i / 5), 0.10557 * (-1) ** i) for i in range(10)]
    kites = [(10 + i % 2, i, (i + 1) % 10, (i + 2) % 10) for i in range(10)]
    return polygons([*ring, (0, 0, 1), (0, 0, -1)], kites)


BALLS = {
    "coarsest": lambda: primitive("uv_sphere", segments=7, ring_count=4),
    "twelve pentagons and twenty hexagons": lambda: modified(
        primitive("ico_sphere", subdivisions=1), "BEVEL", affect="VERTICES", width=0.35
    ),
    "icosahedron": lambda: primitive("ico_sphere", subdivisions=1),
    "icosphere": lambda: primitive("ico_sphere", subdivisions=2),
    "dense": lambda: primitive("ico_sphere", subdivisions=7),
    "coarse": lambda: primitive("uv_sphere", segments=8, ring_count=4),
    "seams": lambda: reshaped(primitive("uv_sphere"), lambda p: p * (0.95 if np.abs(p).min() < 1e-3 else 1)),
    "logo": lambda: reshaped(primitive("uv_sphere"), lambda p: p * (1.08 if p[0] > 0.95 else 1)),
    "bead": lambda: cut(primitive("uv_sphere"), primitive("cylinder", radius=0.35, depth=3), "DIFFERENCE"),
    "subdivided cube": lambda: modified(primitive("cube"), "SUBSURF", levels=2),
    "no faces": lambda: primitive("circle"),
    "empty": lambda: add("Empty"),
}
NO_BALLS = {
    "cube": lambda: primitive("cube"),
    "die": lambda: modified(primitive("cube"), "BEVEL", width=0.5, segments=6),
    "d8": lambda: dual(primitive("cube")),
    "d10": ten_sided,
    "d12": lambda: dual(primitive("ico_sphere", subdivisions=1)),
    "bevelled d12": lambda: modified(dual(primitive("ico_sphere", subdivisions=1)), "BEVEL", width=0.03, segments=3),
    "round die": lambda: cut(primitive("cube"), primitive("uv_sphere", radius=1.3), "INTERSECT"),
    "dense card": lambda: primitive("grid", x_subdivisions=150, y_subdivisions=150),
    "can": lambda: primitive("cylinder"),
    "coin": lambda: primitive("cylinder", depth=0.1),
    "pill": lambda: reshaped(primitive("uv_sphere"), lambda p: np.add(p, (0, 0, math.copysign(0.4, p[2])))),
    "cone": lambda: primitive("cone"),
    "torus": lambda: primitive("torus"),
    "monkey": lambda: primitive("monkey"),
    "egg": lambda: reshaped(primitive("uv_sphere"), lambda p: p * (1, 1, 1.4 if p[2] > 0 else 1.1)),
    "card": lambda: primitive("plane"),
}


def test_automatic_is_the_mesh_only_for_what_is_plainly_no_ball():
    bodies = {name: roller(make()) for name, make in (BALLS | NO_BALLS).items()}
    bodies["scaled"] = roller(primitive("ico_sphere"))
    bodies["scaled"].scale.z = 1.5
    shots, is_solid = shots_of(*bodies.values()), internal("scene.shapes.choice").is_solid
    assert {name for name, obj in bodies.items() if shots[obj].body.solid} == {*NO_BALLS, "scaled"}
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert {name for name, obj in bodies.items() if is_solid(obj, depsgraph)} == {*NO_BALLS, "scaled"}


def test_automatic_stays_a_sphere_for_what_only_a_sphere_can_do():
    kept = [{"face_path": True}, {"key_spin": False}, {"use_loop": True}, {"use_auto_radius": False}]
    kept += [{"shape": "SPHERE"}, {"mode": "REFLECT"}, {"shape": "SPHERE", "joint": "HINGE"}]
    cubes = [roller(block((3 * number, 0, 0), 1), **settings) for number, settings in enumerate(kept)]
    assert not any(shot.body.solid for shot in shots_of(*cubes).values())


def test_a_mesh_body_gets_rotation_keys_without_key_spin_and_is_a_sphere_outside_roll():
    cube = roller(block((0, 0, 0), 1), shape="MESH", key_spin=False)
    assert shot_of(cube).paths == ["location", "rotation_euler"]
    cube.carom.mode = "SLIDE"
    shot = shot_of(cube)
    assert not shot.body.solid and any("only a Roll body" in notice.text for notice in shot.notices)


@pytest.mark.parametrize("joint", ["HINGE", "SLIDER"])
@pytest.mark.parametrize(("own", "parents"), [(1, 1), (-1, 1), (1, -1)])
def test_a_joint_goes_the_way_of_the_objects_own_rotation_or_location(joint, own, parents):
    part = roller(off_centre_box(), joint=joint, joint_axis="X")
    part.scale.x *= own
    part.parent = add("Parent", rotation_euler=(1, 0.2, 0), scale=(2, 2 * parents, 2))
    shot, before = shot_of(part), np.array(part.matrix_world)
    assert_same_points(corners_in_world(shot), triangles_of(part))
    assert shot.body.position == pytest.approx(before[:3, 3], abs=1e-5) and not shot.middle.any()
    if joint == "HINGE":
        part.rotation_euler.x += math.pi / 2
    else:
        part.location += 0.5 * part.rotation_euler.to_matrix().col[0]
    choose(part)
    after = np.array(part.matrix_world)
    turn = after[:3, :3] @ np.linalg.inv(before[:3, :3])
    way = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / 2 if joint == "HINGE" else after[:3, 3] - before[:3, 3]
    assert shot.body.solid.joint.axis == pytest.approx(way, abs=1e-5)


def test_a_joint_has_its_settings_and_is_not_launched_by_the_default_speed():
    part = primitive("uv_sphere", segments=8, ring_count=4)
    settings = {"enabled": True, "mode": "ROLL", "joint": "SLIDER", "joint_axis": "X", "use_joint_limits": True}
    settings |= {"joint_min": -0.25, "joint_max": 2, "joint_damping": 3, "joint_spring": 40, "joint_rest": 0.5}
    for name, value in settings.items():
        setattr(part.carom, name, value)
    shot = shot_of(part)
    assert shot.body.solid.joint == (False, (1, 0, 0), -0.25, 2, 3, 40, 0.5)
    assert not any(shot.body.velocity) and not shot.notices
    part.carom.speed = 10
    assert shot_of(part).body.velocity == pytest.approx((10, 0, 0))
    part.carom.joint, part.carom.direction = "HINGE", (0, 0, 0)
    assert not any(shot_of(part).body.velocity)


def test_an_unevenly_scaled_parent_is_refused_only_if_it_would_bend_the_solid():
    part = roller(off_centre_box(), joint="SLIDER")
    part.parent = add("Parent", scale=(1, 2, 1))
    assert_same_points(corners_in_world(shot_of(part)), triangles_of(part))
    for joint in ("FREE", "HINGE"):
        part.carom.shape, part.carom.joint = "MESH", joint
        assert "uneven scale" in refusal(part)
    part.rotation_euler = (0, 0.7, 0)
    assert_same_points(corners_in_world(shot_of(part)), triangles_of(part))


def test_a_joint_is_refused_only_if_its_parent_moves_within_the_range():
    part = roller(block((1, 0, 0), 1), joint="HINGE")
    part.parent = add("Parent")
    key(part.parent, "rotation_euler", {60: (0, 0, 0), 70: (1, 0, 0)})
    assert shot_of(part).body.solid.joint
    key(part.parent, "location", {20: (0, 0, 0), 20.25: (0, 0, 1), 20.5: (0, 0, 0)})
    assert "fixed in the world" in refusal(part)


def test_a_hold_pin_keeps_an_automatic_body_a_sphere_and_is_refused_on_a_mesh_body():
    body = roller(cube())
    pin = body.carom.pins.add()
    pin.kind, pin.target, pin.frame, pin.end_frame = "HOLD", add("Hand", location=(2, 0, 2)), 10, 20
    assert not shot_of(body).body.solid
    body.carom.shape = "MESH"
    assert "Remove its Hold pins" in refusal(body)


def not_a_number(obj):
    obj.data.vertices[0].co.x = math.nan
    return obj


def constrained(obj, kind="COPY_ROTATION"):
    obj.constraints.new(kind).target = add("Target")
    return obj


def cube():
    return block((0, 0, 2), 1)


@pytest.mark.parametrize(
    ("make", "settings", "words"),
    [
        (lambda: add("Empty"), {}, "no faces"),
        (lambda: primitive("circle"), {}, "no faces"),
        (lambda: polygons([(0, 0, 0), (1, 1, 1), (2, 2, 2)], [(0, 1, 2)]), {}, "a line or a point"),
        (lambda: polygons([(1, 1, 1)] * 3, [(0, 1, 2)]), {"joint": "HINGE"}, "a line or a point"),
        (lambda: block((0, 0, 2), (1, 0, 1)), {}, "scale of zero"),
        (lambda: not_a_number(cube()), {}, "not a number"),
        (lambda: constrained(cube()), {"key_spin": False}, "Disable or apply it"),
        (lambda: primitive("torus", major_segments=128, minor_segments=80), {"joint": "HINGE"}, "limit of 20,000"),
        (lambda: constrained(off_centre_box(), "COPY_SCALE"), {}, "origin to its centre of mass"),
        (cube, {"face_path": True}, "Face Along Path"),
        (cube, {"use_loop": True}, "Make a Loop"),
        (cube, {"joint": "HINGE", "joint_spring": math.nan}, "not a number"),
        (cube, {"joint": "HINGE", "use_joint_limits": True, "joint_min": 1}, "Swap them"),
        (cube, {"joint": "SLIDER", "use_joint_limits": True, "joint_min": 0.1}, "outside the limits"),
    ],
)
def test_what_can_be_no_solid_is_refused_by_name(make, settings, words):
    body = roller(make(), shape="MESH", **settings)
    message = refusal(body, ground(-5))
    assert words in message and f'"{body.name}"' in message and not body.animation_data


@pytest.mark.parametrize(("limit", "module"), [("MOST_SOLIDS", "checks"), ("MOST_SOLID_TRIANGLES", "solids")])
def test_too_many_solids_or_triangles_are_refused(monkeypatch, limit, module):
    monkeypatch.setattr(internal(f"scene.shapes.{module}"), limit, 2)
    assert "over the limit of 2" in refusal(*(roller(block((2 * x, 0, 0), 1), shape="MESH") for x in range(3)))


@pytest.mark.parametrize(("limit", "module"), [("MOST_SOLIDS", "checks"), ("MOST_SOLID_TRIANGLES", "solids")])
def test_automatic_bodies_over_those_limits_are_spheres(monkeypatch, limit, module):
    monkeypatch.setattr(internal(f"scene.shapes.{module}"), limit, 2)
    for shot in shots_of(*(roller(block((2 * x, 0, 0), 1)) for x in range(3))).values():
        assert not shot.solid and shot.radius == 0.5 and "is baked as a sphere" in shot.notices[0].text


def test_the_solids_that_are_set_to_be_come_before_automatic_ones(monkeypatch):
    monkeypatch.setattr(internal("scene.shapes.checks"), "MOST_SOLIDS", 2)
    cubes = [roller(block((2 * x, 0, 0), 1), use_scene_range=False, frame_start=1 + x) for x in range(3)]
    cubes[2].carom.shape = "MESH"
    key(cubes[0], "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    assert [bool(shot.solid) for shot in shots_of(*cubes).values()] == [True, False, True]


def under_an_uneven_parent():
    body = cube()
    body.parent = add("Parent", scale=(1, 1.5, 1))
    return body


@pytest.mark.parametrize(
    ("make", "settings", "words"),
    [
        (under_an_uneven_parent, {}, "uneven scale"),
        (lambda: block((0, 0, 2), (1, 0, 1)), {}, "scale of zero"),
        (cube, {"face_path": True}, "Face Along Path"),
    ],
)
def test_an_automatic_body_that_can_be_no_solid_is_a_sphere_with_a_note(make, settings, words):
    body = roller(make(), **settings)
    bake(body, ground())
    record = body.carom.last_bake
    assert not record.reach and any("is baked as a sphere" in note and words in note for note in record.notes())
    assert not internal("ui.panels.roles").shows_a_solid(bpy.context)


def test_a_solid_that_changes_size_is_warned_of():
    body = roller(cube())
    key(body, "scale", {1: (1, 1, 1), 20: (2, 2, 2)})
    assert any("stays as it is at frame 1" in notice.text for notice in shot_of(body).notices)
