"""What a bake may touch, and getting it all back."""

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, ball, choose, clear, curves, duplicate, key, scene, wall_at
from support.playback import about, after, key_dump, key_times, matrix_on, on_frame, scene_dump, show
from support.rebound import OFF_CENTRE, WALL_X, off_centre_ball, rebounder, rebounds

LATE = {"use_scene_range": False, "frame_start": 25, "frame_end": 49}


@pytest.fixture
def baked():
    shot = rebounder()
    bake(shot, wall_at(WALL_X))
    return shot


def test_baking_again_from_any_frame_changes_nothing(baked):
    written = key_dump(baked)
    show(30.5)
    bake(baked)
    assert (key_dump(baked), scene().frame_float, len(bpy.data.actions)) == (written, 30.5, 1)
    assert np.array(baked.location) == about((2 - 29.5 / 12, 0, 0))


def test_clear_leaves_no_trace_but_the_settings(baked):
    show(30)
    clear(baked)
    assert (baked.animation_data, len(bpy.data.actions), baked.location[:]) == (None, 0, (0, 0, 0))
    assert baked.carom.enabled and baked.carom.events() == []
    assert bpy.ops.carom.clear() == {"CANCELLED"}


@pytest.mark.parametrize("keyed", [False, True])
def test_a_body_moved_at_its_first_frame_starts_there_from_then_on(baked, keyed):
    baked.location.z = 2
    if keyed:
        baked.keyframe_insert("location")
        show(40)
    for _ in range(2):
        bake(baked)
        assert after(baked, 2) == about((-2, 0, 2))
    clear(baked)
    assert baked.location[:] == (0, 0, 2)


@pytest.mark.parametrize("keyed", [False, True])
def test_a_body_moved_in_mid_flight_starts_there_unless_that_is_keyed(baked, keyed):
    show(20)
    baked.location = (0.5, 0, 2)
    if keyed:
        baked.keyframe_insert("location")
    bake(baked)
    assert rebounds(baked) if keyed else after(baked, 0.25) == about((1, 0, 2))


def test_a_body_moved_while_it_waits_for_its_launch_starts_there():
    shot = rebounder(**LATE)
    bake(shot)
    shot.location.z = 2
    bake(shot)
    assert after(shot, 2) == about((2, 0, 2))


def test_a_new_range_replaces_the_old_keys_from_the_same_start(baked):
    for name, value in LATE.items():
        setattr(baked.carom, name, value)
    bake(baked)
    assert list(key_times(baked)) == [25, 37, 49]
    assert after(baked, 1) == about((0, 0, 0))


@pytest.mark.parametrize("shift", [-10, 10])
def test_baked_keys_moved_in_time_are_still_replaced(baked, shift):
    written = key_dump(baked)
    for curve in curves(baked):
        for point in curve.keyframe_points:
            point.co.x += shift
    show(20)
    bake(baked)
    assert key_dump(baked) == written


def test_clear_after_the_keys_were_deleted_returns_to_the_start(baked):
    show(30)
    baked.animation_data_clear()
    clear(baked)
    assert (baked.location[:], baked.animation_data) == ((0, 0, 0), None)


def test_another_action_is_not_mistaken_for_the_bake(baked):
    baked.animation_data.action = None
    key(baked, "location", {1: (0, 0, 1), 20: (0, 0, 5)})
    own = key_dump(baked)
    bake(baked)
    assert after(baked, 2) == about((-2, 0, 1))
    clear(baked)
    assert key_dump(baked) == own


def test_keys_added_after_the_bake_survive_it_and_clear(baked):
    key(baked, "scale", {1: (1, 1, 1), 49: (3, 3, 3)})
    baked.location = (5, 5, 5)
    baked.keyframe_insert("location", frame=80)
    show(10)
    bake(baked)
    assert rebounds(baked)
    clear(baked)
    assert (list(key_times(baked)), list(key_times(baked, "scale"))) == ([80], [1, 49])


@pytest.mark.parametrize("how", ["copy", "operator"])
def test_a_duplicate_of_a_baked_body_is_a_body_of_its_own(baked, how):
    if how == "copy":
        twin = duplicate(baked)
    else:
        choose(baked)
        bpy.ops.object.duplicate()
        twin = bpy.context.object
    twin.location.y = 3
    bake(twin)
    assert after(twin, 2) == about((-2, 3, 0))
    clear(twin)
    assert rebounds(baked) and twin.location[:] == (0, 3, 0)


def test_unkeyed_edits_everywhere_survive_a_bake_and_clear():
    shot, prop, light = rebounder(), add("Prop"), bpy.data.lights.new("Light", "POINT")
    add("Light", light)
    prop['odd "name"]'] = 1.0
    prop.keyframe_insert('["odd \\"name\\"]"]', frame=1)
    key(shot, "scale", {1: (1, 1, 1)})
    key(prop, "location", {1: (0, 0, 0), 9: (1, 1, 1)})
    key(light, "energy", {1: 10})
    show(20)
    shot.scale.x, prop.location.y, light.energy, prop['odd "name"]'] = 2, 3, 4, 5.0
    for action in (lambda: bake(shot, wall_at(WALL_X)), lambda: bake(shot), lambda: clear(shot)):
        action()
        bpy.context.view_layer.update()
        assert (shot.scale.x, prop.location.y, light.energy, prop['odd "name"]']) == (2, 3, 4, 5)


def test_facing_gives_the_rotation_back_and_keeps_a_local_direction():
    shot = ball(velocity=(0, 2, 0), direction_space="LOCAL", face_path=True)
    shot.rotation_euler.z = -np.pi / 2
    before = matrix_on(shot, 1)
    for _ in range(2):
        bake(shot, wall_at(WALL_X))
        assert rebounds(shot)
    shot.carom.face_path = False
    bake(shot)
    assert rebounds(shot) and not curves(shot, "rotation_euler")
    shot.carom.face_path = True
    bake(shot)
    clear(shot)
    assert matrix_on(shot, 30) == about(before)


def test_an_off_centre_body_that_faces_its_path_is_moved_by_its_centre():
    obj = off_centre_ball()
    obj.carom.face_path = True
    bake(obj)
    obj.location.z += 2
    bake(obj)
    assert on_frame(obj, 1, OFF_CENTRE) == about((0, 0, 2))


def test_bake_and_clear_are_one_undo_step_each():
    choose(rebounder(), wall_at(WALL_X))
    bpy.ops.ed.undo_push()
    states = [scene_dump()]
    for operator in (bpy.ops.carom.bake, bpy.ops.carom.clear):
        operator("EXEC_DEFAULT", True)
        states.append(scene_dump())
    for expected in (states[1], states[0]):
        bpy.ops.ed.undo()
        assert scene_dump() == expected
    bpy.ops.ed.redo()
    assert rebounds(bpy.data.objects["Ball"])
    assert len(bpy.data.objects["Ball"].carom.events()) == 1


@pytest.mark.slow
def test_a_bake_cancelled_at_any_point_has_changed_nothing(baked):
    other = ball((0, 1, 0), (90, 0, 0), inherit_velocity=True, **LATE)
    other.parent, walls = add("Parent"), [wall_at(-1), wall_at(1)]
    key(other.parent, "location", {1: (0, 0, 0), 49: (0, 1, 0)})
    show(7)
    other.parent.location.z = 0.5
    choose(baked, other, *walls)
    before, context, stop, finished = scene_dump(), bpy.context, 0, False
    while not finished:
        selection = internal("operators.common").selection_in(context)
        job, stop = internal("scene.baking.bake").bake(context.scene, context.view_layer, selection), stop + 1
        progress = [share for _, share in zip(range(stop), job, strict=False)]
        job.close()
        finished = len(progress) < stop
        assert progress == sorted(progress)
        assert (scene_dump() == before) != finished
    assert stop > 10


def test_a_saved_file_keeps_events_colliders_and_the_way_back(tmp_path):
    shot = rebounder()
    key(shot, "location", {1: (0, 0, 0), 49: (0, 7, 0)}, "BEZIER")
    wall, own = wall_at(WALL_X), key_dump(shot)
    shot.name = wall.data.name = 'a"]b\\'
    wall.name = '=墙,"1"'
    bake(shot, wall)
    events = shot.carom.events()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    shot = bpy.data.objects['a"]b\\']
    assert (shot.carom.events(), events[0].other) == (events, '=墙,"1"')
    assert shot.carom.last_bake.format_version == 9
    bake(shot)
    assert rebounds(shot)
    clear(shot)
    assert key_dump(shot) == own


def test_turning_a_body_that_faces_its_path_turns_its_aim_by_as_much():
    shot = rebounder(direction_space="LOCAL", face_path=True, forward_axis="Y")
    bake(shot)
    shot.rotation_euler.z += 0.2
    bake(shot)
    assert after(shot, 0.5) == about((np.cos(0.2), np.sin(0.2), 0))


@pytest.mark.parametrize("again", [False, True])
def test_changing_the_rotation_mode_in_mid_flight_keeps_the_start_rotation(again):
    shot = rebounder(direction_space="LOCAL", face_path=True)
    shot.rotation_euler.x = 0.3
    before = matrix_on(shot, 1)
    bake(shot, wall_at(WALL_X))
    show(30)
    shot.rotation_mode = "QUATERNION"
    if again:
        bake(shot)
        assert rebounds(shot)
    clear(shot)
    assert matrix_on(shot, 1) == about(before)


def test_visiting_the_first_frame_keeps_the_selection_and_the_camera():
    shot, cameras = rebounder(), [add(name, bpy.data.cameras.new(name)) for name in "AB"]
    key(shot, "hide_viewport", {1: True, 10: False}, "CONSTANT")
    scene().timeline_markers.new("Cut", frame=1).camera = cameras[0]
    show(20)
    scene().camera = cameras[1]
    bake(shot, wall_at(WALL_X))
    assert shot.select_get() and scene().camera == cameras[1]
