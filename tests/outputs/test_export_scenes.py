"""Whole scenes through Export Motion. What Blender imports must show the same points at the same times."""

import json
import math
import os
import signal
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree

import checkout
from support.build import add, bake, block, choose, collection, gliding, ground, key, launch, primitive, scene, wall_at
from support.emitting import emit, pellet
from support.outputs import LANDINGS, bouncer
from support.playback import about, matrix_on, show
from support.processes import run_in_blender
from support.shots import load, save
from support.snapshot import differences, snapshot

FRAMES = (1, 2, 7.3, 13, 20.77, 25, 37.5, 49)
FORMATS = ("glb", "fbx")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def points_on(frame):
    """The vertices of all that the viewport shows, but for what has shrunk to nothing."""
    show(frame)
    found = [np.empty((0, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        matrix = np.array(instance.matrix_world, float)
        if instance.object.type == "MESH" and np.abs(matrix[:3, :3]).max() > 1e-5:
            points = np.reshape([(*vertex.co, 1) for vertex in instance.object.data.vertices], (-1, 4))
            found.append(points @ matrix[:3].T)
    return np.concatenate(found)


def furthest(points, others):
    tree = KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return max(tree.find(point)[2] for point in points)


def export(**options):
    """Saves the scene, and exports and imports it in another process, which checks that the scene stays as it was."""
    save()
    return run_in_blender(checkout.ROOT / "tests/export_and_import.py", Path.cwd(), json.dumps(options))


def check_shows(expected, tolerance=2e-3):
    for kind in FORMATS:
        load(f"{kind}.blend")
        for frame, points in expected.items():
            played = points_on(frame)
            assert max(furthest(played, points), furthest(points, played)) < tolerance, (kind, frame)


def check_round_trip(frames=FRAMES, tolerance=2e-3):
    log = export()
    check_shows({frame: points_on(frame) for frame in frames}, tolerance)
    assert "first frame" not in log


@pytest.mark.slow
@pytest.mark.parametrize("instances", [False, True])
@pytest.mark.parametrize("subframes", [False, True])
def test_every_body_of_a_staggered_emission_shows_and_moves_in_its_own_time(instances, subframes):
    source = pellet((3, 0, 1), (0, 0, 1), mode="ROLL", spin=(4, 0, 9))
    for vertex in source.data.vertices:
        vertex.co.x += 0.3
    emit(source, ground(), count=5, launch_frames=20, lifetime=20, instances=instances, subframes=subframes)
    show(1)
    check_round_trip((*range(1, 50), 7.3, 20.77))
    assert len({obj.data for obj in bpy.data.objects if obj.name.startswith("Pellet") and obj.data}) == 1


@pytest.mark.slow
def test_instances_shrink_follow_their_object_and_are_held_if_not_hidden():
    (instancer,) = emit(
        pellet(), wall_at(3), count=4, launch_frames=9, lifetime=20, instances=True, shrink=0.7, hide=False
    )
    gliding(instancer, (0, 1, 0))
    check_round_trip()


@pytest.mark.slow
def test_instances_with_a_modifier_of_the_users_own():
    (instancer,) = emit(pellet(), wall_at(3), count=4, launch_frames=9, lifetime=30, instances=True)
    group = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, lift, last = map(group.nodes.new, ("NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput"))
    lift.inputs["Translation"].default_value = (0, 0, 2)
    group.links.new(first.outputs[0], lift.inputs[0])
    group.links.new(lift.outputs[0], last.inputs[0])
    instancer.modifiers.new("Lift", "NODES").node_group = group
    check_round_trip()


@pytest.mark.slow
@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (1, 0.5, 0.8), (-1, 1, 1)])
def test_a_squash_plays_and_is_not_frozen_into_the_mesh(scale):
    body, floor = bouncer(use_squash=True, spin=(3, 7, 2), use_auto_radius=False, radius=0.25)
    body.scale = scale
    block((0, 0, 0.5), 0.1).parent = body
    bake(body, floor, wall_at(1.05))
    show(LANDINGS[0])
    check_round_trip((1, *np.arange(9, 17, 0.5), 20.3, 21, 22, *LANDINGS, 38), 4e-3)
    for kind in FORMATS:
        mesh = load(f"{kind}.blend")["Ball Mesh"].data
        assert [vertex.co.length for vertex in mesh.vertices] == about([0.25] * len(mesh.vertices))


@pytest.mark.slow
def test_glows_tracers_and_what_is_not_rendered_stay_out():
    body, floor = bouncer(use_flash=True, use_tracer=True)
    floor.carom_collider.use_flash = True
    bake(body, floor)
    block((0, 0, 9), 1).hide_render = True
    collection("Proxies", block((0, 0, 7), 1)).hide_render = True
    collection("Excluded", block((0, 0, 5), 1))
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    show(LANDINGS[0] + 0.5)
    export()
    for kind in FORMATS:
        objects = load(f"{kind}.blend")
        assert sorted(objects.keys()) == ["Ball", "Ground"] and not bpy.data.materials
        assert objects["Ball"].data.name == "Sphere" and len(objects["Ball"].data.polygons) in (512, 960)


@pytest.mark.slow
def test_what_is_rendered_is_exported_however_the_viewport_shows_it():
    cubes = [gliding(block((3 * x, 0, 0), 1), (0, 1, 0)) for x in range(4)]
    smooth = cubes[0].modifiers.new("Smooth", "SUBSURF")
    smooth.levels = smooth.render_levels
    expected = {frame: points_on(frame) for frame in FRAMES}
    smooth.levels = 0
    cubes[0].modifiers.new("Only here", "ARRAY").show_render = False
    cubes[1].hide_set(True)
    cubes[2].hide_viewport = True
    collection("Unseen", cubes[3]).hide_viewport = True
    export()
    check_shows(expected)


@pytest.mark.slow
def test_the_children_of_a_hidden_body_stay():
    body = launch(block((0, 0, 0), 0.5), (4, 0, 0), use_hide=True, use_scene_range=False, frame_start=9, frame_end=30)
    block((0, 0, 2), 1).parent = body
    bake(body, wall_at(2.1))
    check_round_trip((1, 8, 9, 20.3, 30, 31, 49))


@pytest.mark.slow
def test_constraints_drivers_strips_and_rigid_bodies():
    body = launch(block((0, 0, 0), 0.5), (5, 0, 0))
    bake(body, wall_at(2.25))
    follower = block((0, 3, 0), 0.3).constraints.new("COPY_LOCATION")
    follower.target, follower.use_offset = body, True
    block((0, 5, 0), 0.3).driver_add("location", 2).driver.expression = "sin(frame / 5)"
    data = gliding(block((0, 7, 0), 0.3), (0, 0, 1)).animation_data
    data.nla_tracks.new().strips.new("Rise", 10, data.action)
    data.action = None
    block((0, 9, 5), 0.3)
    bpy.ops.rigidbody.object_add()
    export()
    for frame in range(1, 51):
        show(frame)
    check_shows({frame: points_on(frame) for frame in (*FRAMES, 10.6)})


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_rotation_modes_deltas_and_a_parent_that_is_scaled_unevenly(mode):
    body, floor = bouncer(spin=(3, 7, 2))
    body.rotation_mode, body.delta_rotation_euler, body.delta_location = mode, (0.3, 0.2, 0.1), (0, 1, 0)
    bake(body, floor)
    platform = gliding(block((5, 5, 5), (4, 2, 0.2)), (1, 0, 0))
    rider = block((5, 5, 6), 1)
    bpy.context.view_layer.update()
    rider.parent, rider.matrix_parent_inverse = platform, platform.matrix_world.inverted()
    key(rider, "rotation_euler", {1: (0, 0, 0), 38: (1, 2, 3)})
    check_round_trip((1, 7.3, 13, 20.77, 38), 3e-3)


@pytest.mark.slow
def test_many_turns_between_two_keys():
    key(block((0, 0, 0), (1, 0.5, 0.2)), "rotation_euler", {1: (0, 0, 0), 41: (0, 0, 20 * math.tau)})
    check_round_trip((1.3, 20.77, 40.5))


@pytest.mark.slow
def test_a_rig_with_a_constraint_a_hinge_and_a_thing_in_its_hand():
    bpy.ops.object.armature_add(location=(1, 0, 0), enter_editmode=True)
    rig = bpy.context.object
    hand = rig.data.edit_bones.new("Hand")
    hand.head, hand.tail, hand.parent, hand.use_inherit_rotation = (0, 0, 1), (0, 1, 2), rig.data.edit_bones[0], False
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Bone"].constraints.new("DAMPED_TRACK").target = gliding(add("Aim", location=(0, 0, 3)), (2, 0, 0))
    key(rig.pose.bones["Hand"], "rotation_quaternion", {1: (1, 0, 0, 0), 49: (0.8, 0.6, 0, 0)})
    skin = block((0, 0, 1), 0.5)
    skin.parent, skin.modifiers.new("Rig", "ARMATURE").object = rig, rig
    skin.vertex_groups.new(name="Bone").add(range(4), 1, "ADD")
    skin.vertex_groups.new(name="Hand").add(range(4, 8), 1, "ADD")
    skin.modifiers.new("Bevel", "TRIANGULATE")
    held = block((0, 0, 0), 0.2)
    held.parent, held.parent_type, held.parent_bone = rig, "BONE", "Hand"
    gliding(rig, (0, 1, 0))
    show(20)
    check_round_trip(tolerance=5e-3)


@pytest.mark.slow
def test_shape_keys_text_and_instanced_collections():
    cube = block((0, 0, 0), 1)
    cube.shape_key_add()
    for axis, name in enumerate(("Keyed", "Set")):
        shape = cube.shape_key_add(name=name, from_mix=False)
        shape.data[0].co[axis], shape.value = -3, 0.5
    key(cube.data.shape_keys.key_blocks["Keyed"], "value", {1: 0, 25: 1})
    props = collection("Props", block((0, 4, 0), 1), gliding(block((0, 6, 0), 1), (1, 0, 0)), linked=False)
    still = collection("Still", block((0, 8, 0), 1), linked=False)
    for group in (props, still):
        add(group.name, instance_type="COLLECTION", instance_collection=group, rotation_euler=(0, 0, 1))
    text = add("Title", bpy.data.curves.new("Title", "FONT"), location=(0, -4, 0))
    text.data.body = "T"
    check_round_trip()
    assert not bpy.data.objects["Title"].children


@pytest.mark.slow
def test_a_camera_keeps_its_aim():
    camera = add("Camera", bpy.data.cameras.new("Camera"), rotation_euler=(1, 0, 0))
    key(gliding(camera, (1, 2, 0)), "rotation_euler", {1: (1, 0, 0), 49: (1.5, 0, 2)})
    expected = [matrix_on(camera, frame) for frame in FRAMES]
    export()
    for kind in FORMATS:
        camera = load(f"{kind}.blend")["Camera"]
        assert camera.type == "CAMERA" and [matrix_on(camera, frame) for frame in FRAMES] == about(expected, 3e-3)


@pytest.mark.slow
def test_time_stretching_and_a_late_range():
    scene().render.frame_map_new, scene().frame_start, scene().frame_end = 200, 20, 70
    emit(pellet((3, 0, 0)), wall_at(2), count=2, launch_frames=9, instances=True)
    bake(launch(block((0, 3, 0), 0.5), (5, 0, 0)), bpy.data.objects["Wall"])
    check_round_trip((20, 33.3, 50, 70))


@pytest.mark.slow
def test_a_fractional_frame_rate_keeps_its_seconds():
    scene().render.fps, scene().render.fps_base, scene().frame_end = 2997, 100, 100
    gliding(block((0, 0, 0), 1), (9, 0, 0), seconds=5)
    expected = {frame * 30 / 29.97: points_on(frame) for frame in (2, 50.5, 99)}
    export()
    check_shows(expected)
    assert scene().render.fps / scene().render.fps_base == 30


@pytest.mark.slow
def test_selected_only_takes_children_and_hidden_emitted_bodies_along():
    source = pellet()
    names = [body.name for body in emit(source, wall_at(3), count=3, launch_frames=20)]
    source.hide_render, holder = True, add('"Hölder", ]')
    block((0, 0, 0), 1).parent = holder
    show(1)
    choose(source, holder)
    expected = sorted([*names, holder.name, "Cube"])
    export(use_selection=True)
    assert [sorted(load(f"{kind}.blend").keys()) for kind in FORMATS] == [expected] * 2


@pytest.mark.slow
def test_materials_and_linked_objects():
    cube = gliding(block((0, 0, 0), 1), (1, 0, 0))
    cube.data.materials.append(bpy.data.materials.new("Mesh's"))
    cube.material_slots[0].link, cube.material_slots[0].material = "OBJECT", bpy.data.materials.new("Object's")
    cube.modifiers.new("Smooth", "SUBSURF").render_levels = 1
    library = str(save("set.blend").absolute())
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene().frame_end = 49
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Cube"]
    scene().collection.objects.link(wanted.objects[0])
    check_round_trip()
    assert bpy.data.objects["Cube"].active_material.name == "Object's"


@pytest.mark.slow
def test_a_change_of_shape_that_no_file_can_play_is_named():
    primitive("grid").modifiers.new("Wave", "WAVE")
    assert 'The file has "Grid" only in the shape of the first frame' in export()


def busy_scene():
    """With an unkeyed edit, a selected body that keys hide, a sub-frame, and a mesh in Edit Mode."""
    floor = ground()
    bodies = emit(pellet((1, 0, 0), (0, 0, 1), mode="ROLL", use_squash=True), floor, count=3, launch_frames=20)
    floor.modifiers.new("Smooth", "SUBSURF")
    scene().view_layers.new("Other")
    bpy.context.window.view_layer = scene().view_layers["Other"]
    show(3.25)
    choose(floor, bodies[0])
    bodies[0].location.y = 7
    bpy.ops.object.mode_set(mode="EDIT")
    return snapshot()


def refusal(path="shot.fbx", **options):
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.carom.export_motion(filepath=path, **options)
    assert "Traceback" not in str(caught.value)
    return str(caught.value)


@pytest.mark.slow
def test_a_scene_that_is_being_worked_on_stays_as_it_is():
    before = busy_scene()
    assert bpy.ops.carom.export_motion(filepath="shot.fbx") == {"FINISHED"}
    assert not differences(before) and bpy.context.view_layer.name == "Other" and os.listdir() == ["shot.fbx"]


@pytest.mark.slow
def test_a_full_disk_leaves_the_scene_and_the_old_file():
    resource = pytest.importorskip("resource")
    before = busy_scene()
    Path("shot.fbx").write_text("the last good one")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        message = refusal()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler or signal.SIG_DFL)
    assert 'shot.fbx" cannot be written' in message and "File too large" in message and not differences(before)
    assert os.listdir() == ["shot.fbx"] and Path("shot.fbx").read_text() == "the last good one"


def test_refusals_name_the_cause_and_change_nothing():
    assert "has nothing that is rendered" in refusal()
    bpy.ops.object.armature_add(enter_editmode=True)
    assert '"Armature" is being edited' in refusal()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.object.select_all(action="DESELECT")
    before = snapshot()
    assert "Give a file path" in refusal("") and "End its name in .glb or .fbx" in refusal("shot.obj")
    assert "there is no folder" in refusal("gone/shot.fbx")
    assert "switch off Selected Only" in refusal(use_selection=True)
    addon_utils.disable("io_scene_fbx", default_set=True)
    try:
        assert "Enable it in the Preferences" in refusal()
    finally:
        addon_utils.enable("io_scene_fbx", default_set=True)
    assert not differences(before) and not os.listdir()


@pytest.mark.slow
def test_too_many_samples_for_fbx_are_refused():
    emit(pellet(), count=1000, instances=True)
    scene().frame_end = 1000
    before = snapshot()
    assert "Export it as glTF" in refusal() and not differences(before) and not os.listdir()
