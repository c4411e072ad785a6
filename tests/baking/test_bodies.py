"""Bodies however they are built, parented and launched."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    clear,
    collection,
    curves,
    key,
    launch,
    primitive,
    refusal,
    scene,
    wall_at,
)
from support.playback import about, after, key_times, on_frame, trail
from support.rebound import OFF_CENTRE, WALL_X, centred, off_centre_ball, rebounder, rebounds


def test_one_click_makes_the_active_object_a_body():
    wall, globe = wall_at(5.5), primitive("uv_sphere", radius=2, scale=(1, 1, 1))
    globe.scale = (0.1, 0.25, 0.2)
    bake(globe, wall)
    assert globe.carom.enabled and not wall.carom.enabled
    assert after(globe, 1) == about((0, 0, 0))


def test_selected_bodies_are_baked_even_if_the_active_object_is_a_collider():
    wall, shots = wall_at(WALL_X), [rebounder(collide_bodies=False) for _ in range(3)]
    bake(wall, *shots)
    assert all(map(rebounds, shots)) and not wall.carom.enabled


def test_bodies_in_one_bake_keep_their_own_ranges_and_colliders():
    early = rebounder(collide_bodies=False)
    late = rebounder(use_scene_range=False, frame_start=25, frame_end=73, collider_source="COLLECTION")
    late.carom.collider_collection = collection("Far", wall_at(2.25))
    bake(early, late, wall_at(WALL_X))
    assert rebounds(early)
    assert trail(late, 0, 3, 4)[:, 0] == about((0, 0, 2, 0))


def test_automatic_radius_counts_modifiers_and_the_parents_scale():
    obj = launch(primitive("cube", size=0.05), (2, 0, 0))
    modifier = obj.modifiers.new("Array", "ARRAY")
    modifier.count, modifier.relative_offset_displace = 5, (0, 1, 0)
    obj.parent = add("Parent", scale=(2, 2, 2))
    bake(centred(obj, (0, 0.1, 0)), wall_at(WALL_X))
    assert rebounds(obj, (0, 0.1, 0))


def test_automatic_radius_of_a_collection_instance():
    kit = collection("Kit", block((1, 0, 0), 0.5), linked=False)
    obj = launch(add("Instance", instance_type="COLLECTION", instance_collection=kit, location=(-1, 0, 0)), (2, 0, 0))
    bake(obj, wall_at(WALL_X))
    assert rebounds(obj, (1, 0, 0))


def test_automatic_radius_of_a_bevelled_curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.2)
    obj = launch(bpy.context.object, (2, 0, 0))
    obj.data.bevel_depth = 0.05
    bake(obj, wall_at(WALL_X))
    assert rebounds(obj)


@pytest.mark.parametrize("kind", ["camera", "light", "armature", "empty mesh"])
def test_an_object_without_geometry_uses_its_radius(kind):
    if kind == "armature":
        bpy.ops.object.armature_add()
        obj = bpy.context.object
    else:
        data = {"camera": (bpy.data.cameras,), "light": (bpy.data.lights, "SUN"), "empty mesh": (bpy.data.meshes,)}[
            kind
        ]
        obj = add("Thing", data[0].new("Data", *data[1:]))
    bake(launch(obj, (2, 0, 0), radius=0.25), wall_at(WALL_X))
    assert rebounds(obj)


@pytest.mark.parametrize("rotation_mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_an_origin_off_centre_with_delta_transforms(rotation_mode):
    obj = off_centre_ball(rotation_mode)
    obj.scale.x, obj.delta_scale.x, obj.delta_location = 0.25, 2, (3, -1, 2)
    obj.delta_rotation_euler, obj.delta_rotation_quaternion = (0.5, 0.2, 0.1), (2, 1, 0.5, 0)
    bake(centred(obj, OFF_CENTRE), wall_at(WALL_X))
    assert rebounds(obj, OFF_CENTRE)
    assert len(key_times(obj)) == 3


def test_an_origin_off_centre_while_its_own_keys_spin_it():
    obj, wall = off_centre_ball(), wall_at(WALL_X)
    key(obj, "rotation_euler", {1: obj.rotation_euler[:], 49: (5, 9, -3)}, "BEZIER")
    bake(obj, wall)
    assert trail(obj, 0.5, 2, 200, OFF_CENTRE) == about([(2 - 2 * t, 0, 0) for t in np.linspace(0.5, 2, 200)], 5e-4)
    assert len(key_times(obj)) < 49


def carried_by(kind, obj):
    carrier = add("Carrier")
    if kind == "bone":
        bpy.ops.object.armature_add()
        carrier = obj.parent = bpy.context.object
        obj.parent_type, obj.parent_bone = "BONE", carrier.data.bones[0].name
    elif kind == "vertex":
        carrier = obj.parent = block((0, 0, 0), 1)
        obj.parent_type = "VERTEX_3"
        obj.parent_vertices = (0, 1, 2)
    elif kind == "child of":
        obj.constraints.new("CHILD_OF").target = carrier
        bpy.context.view_layer.update()
    else:
        obj.parent, obj.matrix_parent_inverse = carrier, Matrix.Rotation(0.4, 4, "X") @ Matrix.Translation((1, 2, 3))
    carrier.location, carrier.rotation_euler, carrier.scale = (3, 1, -2), (0.2, 0.9, -0.4), (2, -0.5, 1.5)
    centred(obj)
    return carrier


CARRIERS = ["object", "bone", "vertex", "child of"]


@pytest.mark.parametrize("kind", CARRIERS)
def test_a_still_parent(kind):
    shot = rebounder()
    carried_by(kind, shot)
    assert not bake(shot, wall_at(WALL_X))
    assert rebounds(shot)
    assert len(key_times(shot)) == 3


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
@pytest.mark.parametrize("kind", CARRIERS)
def test_a_moving_parent_does_not_bend_the_path(kind, key_mode):
    shot = rebounder(key_mode=key_mode)
    carrier = carried_by(kind, shot)
    key(carrier, "location", {1: carrier.location[:], 20: (9, 0, 0), 30.4: (0, 5, 0)})
    key(carrier, "rotation_euler", {1: carrier.rotation_euler[:], 49: (2, 3, 6)}, "BEZIER")
    scene().frame_set(17)
    bake(shot, wall_at(WALL_X))
    times = np.linspace(0, 2, 49 if key_mode == "FRAMES" else 700)
    assert trail(shot, 0, 2, len(times)) == about([(1 - abs(2 * t - 1), 0, 0) for t in times], 5e-4)


def test_an_animated_delta_location_does_not_bend_the_path():
    shot = rebounder()
    key(shot, "delta_location", {1: (0, 0, 0), 49: (0, 4, 0)})
    bake(shot, wall_at(WALL_X))
    assert rebounds(shot)


def test_a_local_direction_turns_with_the_object_and_ignores_its_scale():
    shot = ball(velocity=(3, 4, 0), direction_space="LOCAL")
    shot.parent, shot.scale = add("Parent", rotation_euler=(0, 0, math.pi / 2)), (5, 1, 1)
    bake(shot)
    assert after(shot, 1) == about((-4, 3, 0))


def test_a_local_direction_follows_a_tracking_constraint():
    shot = ball(velocity=(0, 5, 0), direction_space="LOCAL")
    shot.constraints.new("DAMPED_TRACK").target = add("Target", location=(30, 0, 40))
    bake(shot)
    assert after(shot, 1) == about((3, 0, 4))


def test_speed_is_kept_when_the_direction_leans_into_a_locked_axis():
    shot = ball(velocity=(3, 0, 4), lock_axes=(False, False, True))
    bake(shot)
    assert after(shot, 1) == about((5, 0, 0))


@pytest.mark.parametrize("keys", [(1, 25), (25, 49), (1, 49)], ids=["up to the start", "from it", "through it"])
def test_it_inherits_its_own_velocity_at_every_bake(keys):
    shot = ball(velocity=(1, 0, 0), inherit_velocity=True, use_scene_range=False, frame_start=25, frame_end=73)
    key(shot, "location", {frame: (0, (frame - 25) / 8, 0) for frame in keys})
    for _ in range(2):
        bake(shot)
        assert after(shot, 3) == about((2, 6, 0))


def test_it_inherits_the_velocity_of_a_swinging_parent():
    shot = ball((2, 0, 0), inherit_velocity=True, use_scene_range=False, frame_start=13, frame_end=49)
    shot.parent = add("Arm")
    key(shot.parent, "rotation_euler", {1: (0, 0, -1.5), 49: (0, 0, 4.5)})
    bake(shot)
    assert after(shot, 1.5) == about((2, 6, 0), 1e-3)


@pytest.mark.parametrize(("fps", "base"), [(1, 1), (24, 1.001), (240, 1)])
def test_any_frame_rate_and_unit_scale(fps, base):
    scene().render.fps, scene().render.fps_base, scene().frame_end = fps, base, 1 + 3 * fps
    scene().unit_settings.scale_length = 0.001
    shot = rebounder()
    bake(shot, wall_at(WALL_X))
    assert rebounds(shot)


def test_a_range_before_frame_zero():
    shot = rebounder(use_scene_range=False, frame_start=-24, frame_end=24)
    bake(shot, wall_at(WALL_X))
    assert on_frame(shot, 24) == about((-2, 0, 0))


@pytest.mark.parametrize("stretch", [2, 0.5])
def test_time_stretching_paces_the_bake_like_any_other_keys(stretch):
    scene().render.frame_map_new, scene().frame_end = int(100 * stretch), int(49 * stretch) + 1
    shot = rebounder()
    shot.parent = add("Parent")
    key(shot.parent, "location", {1: (0, 0, 0), 49: (0, 8, 0)})
    bake(shot, wall_at(WALL_X))
    assert on_frame(shot, 48 * stretch) == about((-2 + 2 / 24, 0, 0))


def test_copy_settings_makes_bodies_of_all_but_the_colliders():
    wall, source, other = wall_at(WALL_X), rebounder(max_bounces=7, lock_axes=(False, True, False)), add("Other")
    bake(source, wall)
    choose(source, other, wall)
    assert bpy.ops.carom.copy_settings() == {"FINISHED"}
    assert (other.carom.max_bounces, other.carom.lock_axes[1], other.carom.events()) == (7, True, [])
    assert not wall.carom.enabled
    bake(other)
    assert rebounds(other)


def test_a_parent_that_jumps_does_not_take_the_body_along():
    shot = rebounder()
    shot.parent = add("Parent")
    key(shot.parent, "location", {1: (0, 0, 0), 7: (0, 5, 0), 20.3: (3, 0, 0)}, "CONSTANT")
    assert "jittery" not in bake(shot, wall_at(WALL_X))
    assert trail(shot, 0, 2, 193) == about([(1 - abs(2 * t - 1), 0, 0) for t in np.linspace(0, 2, 193)], 5e-4)
    for jump in (7, 20.3):
        assert np.ptp([on_frame(shot, jump + near) for near in np.linspace(-4e-4, 4e-4, 81)], axis=0).max() < 5e-4


@pytest.mark.slow
def test_a_parent_whose_rounding_cannot_be_cancelled_is_named():
    shot = ball((50, 0, 0), (0, 1, 0), 0.001)
    shot.parent = add("Wheel")
    key(shot.parent, "rotation_euler", {1: (0, 0, 1000), 49: (0, 0, 1010)})
    assert '"Ball" is too fast or too jittery' in bake(shot)
    assert after(shot, 2) - after(shot, 0) == about((0, 2, 0), 0.02)


def test_a_ball_let_go_by_a_child_of_constraint_is_thrown():
    shot, hand = ball(inherit_velocity=True, use_scene_range=False, frame_start=25, frame_end=49), add("Hand")
    key(hand, "location", {1: (0, 0, 0), 49: (6, 0, 0)})
    grip = shot.constraints.new("CHILD_OF")
    grip.target = hand
    key(grip, "influence", {1: 1, 26: 0})
    assert "partly held" in refusal(shot)
    key(grip, "influence", {1: 1, 26: 0}, "CONSTANT")
    bake(shot)
    assert trail(shot, 0, 2, 49) == about([(frame / 8, 0, 0) for frame in range(49)], 5e-4)


def test_a_jump_into_place_is_no_velocity_to_inherit():
    shot = ball(inherit_velocity=True, use_scene_range=False, frame_start=25, frame_end=49)
    key(shot, "location", {1: (500, 0, 0)}, "CONSTANT")
    assert "no velocity to inherit at frame 25" in bake(shot)
    clear(shot)
    key(shot, "location", {25: (0, 0, 0), 49: (0, 3, 0)})
    for curve in curves(shot):
        curve.keyframe_points[0].interpolation = "CONSTANT"
    bake(shot)
    assert after(shot, 2) == about((0, 3, 0))


@pytest.mark.parametrize("cause", ["scale", "parent's scale", "shape key"])
def test_a_body_that_changes_size_is_named(cause):
    obj = primitive("cube")
    obj.parent = add("Parent")
    if cause == "shape key":
        obj.shape_key_add()
        key(obj.shape_key_add(), "value", {1: 0, 49: 1})
    else:
        key(obj if cause == "scale" else obj.parent, "scale", {1: (1, 1, 1), 49: (2, 2, 2)})
    assert '"Cube" may change size' in bake(obj)


def test_a_body_on_a_bone_may_shrink_to_nothing():
    shot = rebounder()
    carrier = carried_by("bone", shot)
    key(carrier, "location", {1: carrier.location[:], 49: (9, 0, 0)})
    key(shot, "scale", {40: (1, 1, 1), 49: (0, 0, 0)})
    bake(shot, wall_at(WALL_X))
    assert rebounds(shot) and shot.scale[:] == (0, 0, 0)
