"""Colliders that parenting holds together are one mover, and each still acts and is named as itself."""

import math

import bpy
import pytest

from support import internal
from support.build import add, bake, ball, block, choose, collection, gliding, key, last_for, primitive, sheet, wall_at
from support.judge import stays_clear, triangles_of
from support.playback import about, after, frame_of, pace, show
from support.previewing import picture
from support.rolling import ideal

SPEED = 2.0


@pytest.fixture
def movers(monkeypatch):
    """The movers of the first body in the latest reading."""
    found, sets = [], internal("scene.inputs.collider_sets").ColliderSets
    hand_out = sets.hand_out

    def watched(self, clock):
        shots = yield from hand_out(self, clock)
        found[:] = shots[0].movers
        return shots

    monkeypatch.setattr(sets, "hand_out", watched)
    return found


def child(obj, parent, name=None, **surface):
    obj.parent, obj.name = parent, name or obj.name
    for setting, value in surface.items():
        setattr(obj.carom_collider, setting, value)
    return obj


def rotor(angle=2.0, **properties):
    hub = add("Hub", **properties)
    key(hub, "delta_rotation_euler", {1: (0, 0, 0), 49: (0, 0, angle)})
    return hub


def bats(**surfaces):
    """Plates at x = -1 that one Empty carries along X, one for each name, at y = 0, 2, 4 and so on."""
    carrier = gliding(add("Carrier"), (SPEED, 0, 0))
    return [
        child(sheet((-1, 2 * number, 0), (0, 0.9, 0), (0, 0, 1)), carrier, name, **surface)
        for number, (name, surface) in enumerate(surfaces.items())
    ]


def names_in(movers):
    return sorted(sorted(mover.names) for mover in movers)


def follow_blender(movers, objects):
    """Whether each object's part of a mover is where Blender shows that object, between frames too."""
    meshes_named = internal("physics.kinematic.mesh_movers").meshes_named
    for seconds in (0.3, 0.77, 1.9):
        show(frame_of(seconds))
        for obj in objects:
            (mesh,) = meshes_named(movers, {obj.name})
            assert mesh.corners_at(seconds) == about(triangles_of(obj), 4e-4)
    return True


def under_empties():
    hub = rotor(scale=(1, 2, 0.5))
    arm = child(add("Arm", location=(1, 0, 0), rotation_euler=(0.3, 0.5, 0), delta_scale=(1, -1, 2)), hub)
    arm.matrix_parent_inverse[1][3] = 0.7
    return arm, {}


def under_a_hidden_parent():
    hub = rotor()
    hub.hide_viewport = True
    return hub, {}


def under_a_parent_that_grows_from_nothing():
    key(hub := rotor(), "scale", {1: (0, 0, 0), 5: (1, 1, 1)})
    return hub, {}


def on_a_bone():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    key(rig.pose.bones[0], "rotation_quaternion", {1: (1, 0, 0, 0), 49: (0.6, 0.8, 0, 0)})
    return rig, {"parent_type": "BONE", "parent_bone": rig.pose.bones[0].name}


def on_three_vertices():
    return child(primitive("plane"), rotor()), {"parent_type": "VERTEX_3", "parent_vertices": (0, 1, 2)}


def on_a_path():
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    path = bpy.context.object
    path.data.use_path = True
    key(path.data, "eval_time", {1: 1.0, 49: 20.0})
    return path, {}


@pytest.mark.parametrize(
    "carry",
    [
        under_empties,
        under_a_hidden_parent,
        under_a_parent_that_grows_from_nothing,
        on_a_bone,
        on_three_vertices,
        on_a_path,
    ],
)
def test_what_is_parented_at_any_depth_is_one_mover_that_is_where_blender_shows_it(carry, movers):
    parent, attachment = carry()
    first, second = child(block((1, 0, 0), (0.2, 0.5, 1)), parent), child(block((0, 1, 0), 0.3), parent)
    for setting, value in attachment.items():
        setattr(first, setting, value)
        setattr(second, setting, value)
    first.rotation_euler = 0.2, 0.4, 0.6
    third = child(block((0, 2, 1), 0.5), second)
    bake(ball((0, 0, 50)), first, second, third)
    assert len(movers) == 1 and follow_blender(movers, [first, second, third])


def test_each_rotor_is_a_mover_and_so_is_whatever_has_a_motion_of_its_own(movers):
    hubs = rotor(), rotor(-1.0, location=(5, 0, 0))
    parts = {name: child(block((1, 0, 0), 0.5), hubs[name in "CD"], name) for name in "ABCDEFG"}
    gliding(parts["E"], (0, 0, 1))
    parts["F"].constraints.new("LIMIT_LOCATION").use_max_y = True
    parts["G"].modifiers.new("Wave", "WAVE").speed = 0.01
    parts["H"] = child(block((1, 1, 1), 1), parts["E"], "H")
    bake(ball((0, 0, 50)), *parts.values())
    assert names_in(movers) == [["A", "B"], ["C", "D"], ["E", "H"], ["F"], ["G"]]
    assert follow_blender(movers, parts.values())


def test_instances_of_a_collection_join_too(movers):
    peg, hub = block((0, 0, 0), 0.4), rotor()
    group = collection("Peg", peg, linked=False)
    pegs = [child(add(name, location=(x, 0, 0), instance_type="COLLECTION"), hub) for name, x in (("A", 1), ("B", 2))]
    for each in pegs:
        each.instance_collection = group
    struck = ball((2 * math.cos(1), 2 * math.sin(1), 0))
    bake(struck, *pegs)
    assert names_in(movers) == [["A", "B"]] and struck.carom.events()[0].other == "B"


def test_a_child_that_a_frame_handler_moves_is_sampled_by_itself(movers):
    hub = rotor()
    parts = [child(block((1, 0, 0), 0.5), hub, name) for name in "ABC"]

    def lift(scene, *_):
        parts[1].location.z = 0.02 * scene.frame_float

    bpy.app.handlers.frame_change_pre.append(lift)
    try:
        bake(ball((0, 0, 50)), *parts)
        assert names_in(movers) == [["A", "C"], ["B"]] and follow_blender(movers, parts)
    finally:
        bpy.app.handlers.frame_change_pre.remove(lift)


def test_each_part_has_its_own_name_and_response(movers):
    plates = bats(Hard={}, Soft={"bounce": 0.5}, Glue={"response": "STOP"}, Gate={"response": "TRIGGER"})
    balls = [ball((0, 2 * number, 0)) for number in range(4)]
    bake(*balls, *plates)
    assert names_in(movers) == [["Glue"], ["Hard", "Soft"]]
    for body, plate, share in zip(balls, plates, (2.0, 1.5, 1.0, 0.0), strict=True):
        first = body.carom.events()[0]
        assert (first.other, first.frame) == (plate.name, about(frame_of(0.75 / SPEED), 1e-3))
        assert pace(body, 1) == about((share * SPEED, 0, 0), 1e-3)


def test_a_part_that_is_hidden_lets_bodies_pass_while_the_others_strike():
    plates = bats(First={}, Trapdoor={}, Last={})
    key(plates[1], "hide_render", {1: False, 5: True}, "CONSTANT")
    balls = [ball((0, 2 * number, 0)) for number in range(3)]
    bake(*balls, *plates)
    assert [pace(body, 1)[0] for body in balls] == about((2 * SPEED, 0, 2 * SPEED), 1e-3)


def test_a_body_meets_only_the_parts_that_are_among_its_colliders():
    plates = bats(First={}, Second={}, Third={})
    some = {"collider_source": "COLLECTION", "collider_collection": collection("Some", *plates[:2])}
    balls = [ball((0, 0, 0), **some), ball((0, 4, 0.5), **some), ball((0, 4, -0.5))]
    bake(*balls, *plates)
    assert [pace(body, 1)[0] for body in balls] == about((2 * SPEED, 0, 2 * SPEED), 1e-3)


@pytest.mark.parametrize("motion", ["turning", "gliding"])
def test_a_patch_of_ice_acts_in_place_of_the_floor_that_carries_it(motion, movers):
    floor = sheet((0, 0, 0), (9, 0, 0), (0, 9, 0), "Floor")
    key(floor, "delta_rotation_euler" if motion == "turning" else "delta_location", {1: (0, 0, 0), 49: (0, 0, 0.02)})
    ice = child(sheet((0, 0, 0), (2, 0, 0), (0, 2, 0)), floor, "Ice", friction=0)
    marble = ideal((0, 0, 0.15), (2, 0, 0), friction=0.3, restitution=0)
    bake(marble, floor, ice)
    assert len(movers) == 1 and marble.carom.events()[0].other == "Ice"
    assert pace(marble, 0.9)[0] == about(2, 1e-3)
    assert pace(marble, 1.8)[0] == about(2 * 5 / 7, 0.01)


def test_a_ball_among_frets_keeps_the_promise_and_goes_as_if_they_were_joined():
    hub = sheet((0, 0, 0), (3, 0, 0), (0, 3, 0), "Rotor")
    key(hub, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 4)})
    frets = [child(sheet((1.5, 0, 0), (1, 0, 0), (0, 0, 0.3)), hub, f"Fret {number}") for number in range(6)]
    for number, fret in enumerate(frets):
        fret.rotation_euler.z = number * math.tau / 6
    last_for(1)
    marble = ideal((1, 0.5, 0.1), friction=0.1, restitution=0.5)
    bake(marble, hub, *frets)
    assert marble.carom.events()[0].other == "Fret 0" and stays_clear([marble], 0.1, [hub, *frets])
    apart = after(marble, 1)
    show(1)
    choose(hub, *frets)
    bpy.ops.object.join()
    bake(marble, hub)
    assert after(marble, 1) == about(apart, 1e-3)


def test_warnings_name_the_part_that_they_are_about():
    plates, body = bats(Idle={}, Press={}), ball((0, 2, 0))
    assert '"Ball" is crushed by "Press", "Wall"' in bake(body, *plates, wall_at(1))
    key(plates[0].parent, "delta_location", {1: (0, 0, 0), 20: (1.1, 0, 0)}, "CONSTANT")
    assert 'cannot be kept out of "Press" at frame 20.00' in bake(body, *plates)


def test_the_part_that_outruns_a_keys_hold_is_named():
    carrier = gliding(add("Carrier"), (0, 0, 60))
    plates = [child(sheet((x, 0, 0), (1, 0, 0), (0, 1, 0)), carrier, name) for name, x in (("Idle", 5), ("Lift", 0))]
    assert 'cannot be kept out of "Lift" at frame 1.00' in bake(ball((0, 0, 0.01), radius=0.01), *plates)


def test_only_the_fastest_part_is_said_to_move_too_fast():
    last_for(1 / 24)
    hub = rotor(20_000.0)
    parts = [child(block((x, 0, 0), 0.1), hub, name) for name, x in (("Inner", 0), ("Outer", 3), ("Middle", 1))]
    warnings = bake(ball((0, 0, 50), radius=0.01), *parts)
    assert warnings.count("moves too fast") == 1 and '"Outer" moves too fast' in warnings


def test_the_preview_follows_an_edit_of_any_part():
    plates, body = bats(First={}, Second={}), ball((0, 2, 0))

    def last_x():
        return picture(body).end[0]

    choose(body, *plates)
    assert last_x() == about(2 * SPEED * (2 - 0.75 / SPEED), 1e-3)
    plates[1].location.x = -2
    assert last_x() == about(2 * SPEED * (2 - 1.75 / SPEED), 1e-3)
    plates[1].carom_collider.bounce = 0.5
    assert last_x() == about(1.5 * SPEED * (2 - 1.75 / SPEED), 1e-3)
