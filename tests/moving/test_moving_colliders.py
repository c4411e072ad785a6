"""However a collider comes to move or deform, bodies meet it where it is."""

import itertools
import math

import bpy
import numpy as np
import pytest

from support import internal
from support.build import (
    GRAVITY,
    add,
    bake,
    ball,
    block,
    choose,
    collection,
    curves,
    ground,
    key,
    last_for,
    polygons,
    primitive,
    refusal,
    scene,
    sheet,
    terrain,
    wall_at,
)
from support.judge import stays_clear, triangles_of
from support.nodes import instance_on_points
from support.playback import about, after, frames_shown, key_dump, pace, scene_dump, show
from support.rebound import WALL_X, rebounder, rebounds
from support.rolling import ideal, tube

START, SPEED = -2.0, 3.0
GLIDE = {1: (0, 0, 0), 49: (2 * SPEED, 0, 0)}


def carrier():
    key(empty := add("Carrier"), "location", GLIDE)
    return empty


def by_keys():
    key(wall := wall_at(START, 2), "delta_location", GLIDE)
    return wall


def by_parent():
    (wall := wall_at(START, 2)).parent = carrier()
    return wall


def by_constraint():
    constraint = (wall := wall_at(START, 2)).constraints.new("COPY_LOCATION")
    constraint.target, constraint.use_offset = carrier(), True
    return wall


def by_driver():
    wall = wall_at(START, 2)
    wall.driver_add("location", 0).driver.expression = f"{START} + (frame - 1) * {SPEED / 24}"
    return wall


def by_strip():
    wall = by_keys()
    data = wall.animation_data
    data.nla_tracks.new().strips.new("Glide", 1, data.action)
    data.action = None
    return wall


def by_shape_key():
    (wall := wall_at(START, 2)).shape_key_add()
    for point in (shape := wall.shape_key_add()).data:
        point.co.x += 2 * SPEED
    key(shape, "value", {1: 0, 49: 1})
    return wall


def by_hook():
    hook = (wall := wall_at(START, 2)).modifiers.new("Hook", "HOOK")
    bpy.context.view_layer.update()
    hook.object = carrier()
    hook.vertex_indices_set(range(4))
    return wall


def by_armature():
    bpy.ops.object.armature_add()
    rig, wall = bpy.context.object, wall_at(START, 2)
    wall.vertex_groups.new(name=rig.pose.bones[0].name).add(range(4), 1, "REPLACE")
    wall.modifiers.new("Armature", "ARMATURE").object = rig
    key(rig.pose.bones[0], "location", GLIDE)
    return wall


def by_modifier():
    displace = (wall := wall_at(START, 2)).modifiers.new("Displace", "DISPLACE")
    displace.direction, displace.mid_level = "X", 0
    key(displace, "strength", {1: 0, 49: 2 * SPEED})
    return wall


def by_moving_instancer():
    group = collection("Walls", wall_at(START, 2), linked=False)
    key(holder := add("Holder", instance_type="COLLECTION", instance_collection=group), "location", GLIDE)
    return holder


def by_moving_instance():
    return add("Holder", instance_type="COLLECTION", instance_collection=collection("Walls", by_keys(), linked=False))


def while_hidden_by_keys():
    key(wall := by_keys(), "hide_viewport", {1: False, 5: True}, "CONSTANT")
    return wall


def by_blending_a_pose():
    wall = wall_at(START, 2)
    key(wall, "delta_location", {1: (4 * SPEED, 0, 0), 200: (4 * SPEED, 0, 0)})
    data = wall.animation_data
    data.nla_tracks.new().strips.new("Pose", 1, data.action).blend_in = 96
    data.action = None
    return wall


def by_an_armature_constraint():
    (wall := wall_at(START, 2)).constraints.new("ARMATURE").targets.new()
    rig = by_armature().modifiers[0].object
    wall.constraints[0].targets[0].target, wall.constraints[0].targets[0].subtarget = rig, rig.pose.bones[0].name
    return wall


def by_a_child_that_it_instances():
    by_constraint().parent = (holder := polygons([(0, 0, 0)], [], "Holder", instance_type="VERTS"))
    return holder


MOVERS = [by_blending_a_pose, by_an_armature_constraint, by_a_child_that_it_instances]
MOVERS += [by_keys, by_parent, by_constraint, by_driver, by_strip, by_shape_key, by_hook, by_armature, by_modifier]


@pytest.mark.parametrize("make", [*MOVERS, by_moving_instancer, by_moving_instance, while_hidden_by_keys])
def test_a_wall_is_found_to_move_and_strikes_at_the_exact_time(make):
    wall, shot = make(), ball()
    assert not bake(shot, wall)
    (event,) = shot.carom.events()
    assert (event.frame, event.speed, event.other) == (about(15), about(SPEED), wall.name)
    assert after(shot, 2) == about((2 * SPEED * (2 - 14 / 24), 0, 0), 1e-3)


@pytest.mark.parametrize("route", ["node", "modifier's input"])
def test_motion_reaches_a_collider_through_geometry_nodes(route):
    points = primitive("plane", size=1e-3)
    wall = instance_on_points(points, by_shape_key() if route == "node" else None)
    if route != "node":
        modifier = wall.modifiers[0]
        group = modifier.node_group
        name = group.interface.new_socket("Object", socket_type="NodeSocketObject").identifier
        source = next(node for node in group.nodes if node.bl_idname == "NodeGroupInput")
        info = next(node for node in group.nodes if node.bl_idname == "GeometryNodeObjectInfo")
        group.links.new(source.outputs["Object"], info.inputs["Object"])
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, name).value = by_shape_key()
        else:
            modifier[name] = by_shape_key()
        wall.update_tag()
    bake(shot := ball((1, 0, 0)), wall)
    assert pace(shot, 1) == about((2 * SPEED, 0, 0), 1e-3)


def test_a_simulated_rigid_body_strikes_although_its_cache_is_empty():
    crate = block((0, 0, 6), 1)
    bpy.ops.rigidbody.object_add()
    shot = ball()
    show(40)
    bake(shot, crate)
    (event,) = shot.carom.events()
    assert event.frame == about(1 + 24 * math.sqrt(2 * 5.25 / 9.81), 0.7) and pace(shot, 1.5)[2] < -18
    assert stays_clear([shot], 0.25, [crate])


@pytest.mark.parametrize("interpolation", ["BEZIER", "EXPO", "BACK", "BOUNCE", "ELASTIC"])
def test_an_eased_swing_hands_on_the_speed_that_it_has_at_the_impact(interpolation):
    bat, shot = sheet((0, 0, 0), (1, 0, 0), (0, 0, 0.2)), ball((0.5, 0.4, 0), radius=0.01)
    key(bat, "rotation_euler", {10.3: (0, 0, 0), 11.9: (0, 0, 1.4)}, interpolation)
    *tilts, curve = curves(bat)
    for tilt in tilts:
        tilt.mute = True
    bake(shot, bat)
    event = shot.carom.events()[0]
    rate = (curve.evaluate(event.frame + 1e-3) - curve.evaluate(event.frame - 1e-3)) / 2e-3 * 24
    assert event.speed == pytest.approx(rate * math.hypot(*event.location[:2]), rel=0.01)
    assert stays_clear([shot], 0.01, [bat], per_frame=8)


@pytest.mark.slow
def test_a_rotor_that_turns_a_whole_number_of_times_a_frame_is_not_taken_for_still():
    last_for(0.25)
    rotor, shot = sheet((0, 0, 0), (1, 0, 0), (0, 0, 0.2)), ball((0.5, 0.4, 0), radius=0.1)
    key(rotor, "rotation_euler", {1: (0, 0, 0), 7: (0, 0, 6 * 4 * math.tau)})
    bake(shot, rotor)
    assert shot.carom.events()[0].frame == about(
        1 + (math.atan2(0.4, 0.5) - math.asin(0.1 / math.hypot(0.5, 0.4))) / (4 * math.tau)
    )


def test_the_frame_rate_changes_nothing():
    ends = []
    for fps in (12, 60):
        scene().render.fps = fps
        last_for(2)
        bat, shot = sheet((0, 0, 0), (1, 0, 0), (0, 0, 0.2)), ball((0.5, 0.4, 0), radius=0.05, collide_bodies=False)
        key(bat, "rotation_euler", {1: (0, 0, 0), 1 + fps: (0, 0, 2)}, "BEZIER")
        bake(shot, bat)
        ends.append(after(shot, 2))
    assert ends[0] == about(ends[1], 5e-3)


def test_a_ball_rides_a_mesh_that_waves():
    sea, shot = terrain(3, 24, lambda x, y: 0), ideal((0.4, 0.3, 1), radius=0.2, friction=0.5, restitution=0.3)
    sea.modifiers.new("Wave", "WAVE").height, sea.modifiers[0].speed = 0.2, 0.05
    assert not bake(shot, sea)
    assert after(shot, 2)[2] > 0 and stays_clear([shot], 0.2, [sea], per_frame=2)


def test_a_collider_that_grows_from_nothing_pushes():
    balloon, shot = block((0, 0, 0), 1), ball((1, 0, 0), bounciness=0)
    key(balloon, "scale", {1: (0, 0, 0), 49: (6, 6, 6)})
    bake(shot, balloon)
    assert after(shot, 2) == about((3.25, 0, 0), 2e-3)


def test_an_animated_collider_that_stands_still_in_the_range_gives_the_still_ones_keys():
    shots, walls = [rebounder(), rebounder()], [wall_at(WALL_X), wall_at(WALL_X)]
    key(walls[1], "location", {60: (WALL_X, 0, 0), 70: (0, 0, 0)})
    for shot, wall in zip(shots, walls, strict=True):
        bake(shot, wall)
    assert key_dump(shots[0]) == key_dump(shots[1])


def frames_visited(*objects):
    with frames_shown() as visited:
        bake(*objects)
    return len(visited)


def test_the_scene_is_sampled_once_for_all_bodies_and_not_at_all_if_it_is_still():
    assert frames_visited(rebounder(), wall_at(WALL_X)) <= 3
    wall = by_keys()
    assert frames_visited(ball(), wall) == frames_visited(*(ball((0, 0.6 * i, 0)) for i in range(3)), wall)


@pytest.mark.slow
@pytest.mark.parametrize("parent_type", ["OBJECT", "VERTEX_3"])
def test_a_parent_is_sampled_once_for_all_the_bodies_under_it(parent_type):
    def visits(count):
        parent = sheet((0, 0, 9), (1, 0, 0), (0, 1, 0))
        key(parent, "location", {-9: (0, 0, 9), 49: (3, 1, 9)}, "BEZIER")
        key(parent, "rotation_euler", {-9: (0, 0, 0), 49: (1, 0, 4)}, "BEZIER")
        settings = {"use_gravity": True, "bounciness": 0.8, "inherit_velocity": True, "collide_bodies": False}
        shots = [ball((i, 0, 1 + 0.1 * i), (0, 1, 0), **settings) for i in range(count)]
        for shot in shots:
            shot.parent, shot.parent_type, shot.parent_vertices = parent, parent_type, (0, 1, 2)
            show(1)
            shot.matrix_parent_inverse = shot.matrix_basis @ shot.matrix_world.inverted()
        visited = frames_visited(*shots, ground())
        for shot in shots:
            (x, y, z), (vx, vy, vz) = after(shot, 0), pace(shot, 0.1)
            assert after(shot, 0.3) == about((x + 0.3 * vx, y + 0.3 * vy, z + 0.3 * vz - GRAVITY * 0.015), 2e-3)
        return visited

    assert visits(12) < 1.5 * visits(1)


def test_a_rigid_colliders_tree_is_built_once(monkeypatch):
    trees, tree = [], internal("physics.geometry.patches").CandidateTree
    monkeypatch.setattr(
        internal("physics.geometry.patches"), "CandidateTree", lambda *args: trees.append(1) or tree(*args)
    )
    drum = primitive("cylinder", radius=1, depth=2, rotation=(math.pi / 2, 0, 0))
    drum.modifiers.new("Smooth", "SMOOTH").factor = 0
    key(drum, "delta_rotation_euler", {1: (0, 0, 0), 49: (0, 3, 0)})
    bake(ideal((0, 0.3, 0), friction=0.5), ideal((0, -0.3, 0), friction=0.5), drum)
    assert len(trees) == 1


def test_a_change_of_topology_is_refused_by_name_and_frame():
    wall = wall_at(WALL_X)
    key(wall.modifiers.new("Subdivide", "SUBSURF"), "render_levels", {1: 0, 20: 1}, "CONSTANT")
    shot = rebounder()
    show(7)
    before = scene_dump()
    assert '"Wall" changes its topology at frame 20' in refusal(shot, wall)
    assert scene_dump()[1:] == before[1:] and not shot.animation_data


def test_too_much_deformation_is_refused(monkeypatch):
    monkeypatch.setattr(internal("scene.inputs.motion_sampling"), "MOST_POINT_SAMPLES", 100)
    assert '"Wall" deforms too much' in refusal(ball(), by_shape_key())


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL", "FOLLOW"])
def test_a_crushed_body_is_reported_by_name_and_frame(mode):
    scene().frame_end = 23
    shot, walls = ball((0, 0, 0.25), mode=mode), [by_keys(), wall_at(1), ground()]
    warnings, record = bake(shot, *walls), shot.carom.last_bake
    assert f'"Ball" is crushed by "{walls[0].name}", "{walls[1].name}"' in warnings and "at frame 21.0" in warnings
    assert (record.outcome, record.outcome_frame) == ("CRUSHED", about(21, 0.05))
    assert after(shot, 2)[0] == about(0.75, 2e-3) and stays_clear([shot], 0.25, walls, until=20.99)


def test_a_collider_that_jumps_flings_nothing():
    wall, shot = wall_at(-2), ball()
    key(wall, "location", {1: (-2, 0, 0), 10: (2, 0, 0), 20: (0.1, 0, 0)}, "CONSTANT")
    assert '"Ball" cannot be kept out of "Wall" at frame 20.00' in bake(shot, wall)
    assert after(shot, 0.7) == about((0, 0, 0)) and after(shot, 2) == about((-0.15, 0, 0), 1e-3)


def test_a_start_inside_a_moving_collider_is_pushed_out():
    key(lift := ground(), "location", {1: (0, 0, 0), 49: (0, 0, -2)})
    assert "pushed out by 15 cm" in bake(shot := ball((0, 0, 0.1)), lift)
    assert after(shot, 1) == about((0, 0, 0.25))


def test_a_late_start_meets_the_collider_where_it_is_by_then():
    early, late = ball(), ball((2, 1, 0), use_scene_range=False, frame_start=20, frame_end=49)
    bake(early, late, by_keys())
    assert [shot.carom.events()[0].frame for shot in (early, late)] == about((15, 31))


def test_under_an_animated_parent_the_world_path_is_the_same():
    shot = ball()
    key(swing := add("Swing"), "rotation_euler", {1: (0, 0, 0), 49: (1, 2, 3)}, "BEZIER")
    shot.parent = swing
    bake(shot, wall := by_keys())
    assert after(shot, 2) == about((2 * SPEED * (2 - 14 / 24), 0, 0), 1e-3) and stays_clear([shot], 0.25, [wall])


def test_a_collider_that_follows_the_body_is_named():
    wall, shot = wall_at(WALL_X), rebounder()
    constraint = wall.constraints.new("COPY_LOCATION")
    constraint.target, constraint.use_x = shot, False
    assert '"Wall" moves with "Ball"' in bake(shot, wall) and rebounds(shot)


def test_smooth_normals_turn_with_the_collider():
    directions = []
    for turned in (False, True):
        dome = primitive("uv_sphere", segments=12, ring_count=6)
        bpy.ops.object.shade_smooth()
        key(dome, "rotation_euler", {1: (0, 0, 0) if turned else (1, 0.5, 0.2), 5: (1, 0.5, 0.2)})
        bake(shot := ball((-3, 0.4, 0.2), (2, 0, 0), 0.05, normals="SMOOTH"), dome)
        directions.append(pace(shot, 1.8))
    assert directions[0] == about(directions[1], 1e-3) and np.linalg.norm(directions[1]) == about(2, 1e-3)


def test_an_elastic_segment_between_equal_keys_is_motion():
    key(wall := wall_at(-0.3, 2), "location", {1: (-0.3, 0, 0), 25: (-0.3, 0, 0)}, "ELASTIC")
    bake(shot := ball(), wall)
    assert shot.carom.events() and stays_clear([shot], 0.25, [wall])


def test_a_face_that_blender_cuts_anew_as_it_bends_is_solid_either_way():
    (dart := polygons([(-2, 0, 0), (0, -2, 0), (2, 0, 0), (0, 2, 0)], [(0, 1, 2, 3)])).shape_key_add()
    shape = dart.shape_key_add()
    shape.data[1].co = (0, 1, 0.5)
    key(shape, "value", {1: 0, 13: 1})
    first, shot = triangles_of(dart), ball((-0.6, 1, 3), (0, 0, -2), 0.05)
    bake(shot, dart)
    show(49)
    assert not (triangles_of(dart)[..., 0] == first[..., 0]).all() and stays_clear([shot], 0.05, [dart])


def test_a_curve_moves_with_its_bevel_object():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1)
    key(profile := bpy.context.object, "scale", {1: (1, 1, 1), 49: (10, 10, 10)})
    pipe = tube([(0, -2, 0), (0, 2, 0)], 0)
    pipe.data.bevel_mode, pipe.data.bevel_object = "OBJECT", profile
    bake(shot := ball((0.8, 0, 0)), pipe)
    assert shot.carom.events()[0].frame == about(25, 0.1)


@pytest.mark.parametrize("edited", ["mesh", "armature"])
def test_edit_mode_that_hides_a_deformation_is_refused(edited):
    wall, shot = by_armature(), ball()
    active = wall if edited == "mesh" else wall.modifiers[0].object
    choose(active)
    bpy.ops.object.mode_set(mode="EDIT")
    assert f'while "{active.name}" is in Edit Mode' in refusal(active, wall, shot)


def test_a_bake_cancelled_while_it_samples_has_changed_nothing():
    last_for(0.25)
    wall, camera = while_hidden_by_keys(), ball(mode="FOLLOW", collider_source="COLLECTION")
    camera.carom.collider_collection = collection("Hidden", wall, linked=False)
    key(camera, "location", {1: (0, 0, 0), 7: (-3, 0, 0)})
    bake(camera)
    show(3)
    before = scene_dump()
    for count in range(1, 60, 3):
        job = internal("scene.baking.bake").bake(
            scene(), bpy.context.view_layer, internal("operators.common").selection_in(bpy.context)
        )
        if len(list(itertools.islice(job, count))) < count:
            break
        job.close()
        assert scene_dump() == before
    assert count > 9


def test_falling_cloth_strikes_although_its_cache_is_empty():
    cloth, shot = terrain(1, 4, lambda x, y: 2), ball((0.1, 0.2, 0))
    cloth.modifiers.new("Cloth", "CLOTH")
    show(30)
    bake(shot, cloth)
    assert after(shot, 2)[2] < -1 and stays_clear([shot], 0.25, [cloth])


def test_things_without_faces_may_move_among_the_colliders():
    bpy.ops.curve.primitive_bezier_circle_add()
    key(bpy.context.object.data, "eval_time", {1: 0, 49: 100})
    key(polygons([], []), "location", GLIDE)
    wall_at(WALL_X)
    assert not bake(shot := rebounder(collider_source="VISIBLE")) and rebounds(shot)


def test_a_ball_bounces_in_a_fast_vehicle_as_in_a_still_room():
    key(van := block((0, 0, 0), 2.5), "location", {1: (0, 0, 0), 49: (200, 0, 0)})
    bake(shot := ball(velocity=(102, 0, 0)), van)
    assert [event.frame for event in shot.carom.events()] == about((13, 37), 1e-3)
