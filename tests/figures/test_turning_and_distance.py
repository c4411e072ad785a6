"""A figure faces along its way, and the distance that it has walked is keyed."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.build import add, bake, block, choose, clear, curves, ground, key, last_for, refusal, scene
from support.playback import about, after, frame_of, key_dump, key_times, matrix_on, show, trail
from support.walking import figure, on_a_route, ramp, round_path, stairs

DISTANCE = '["carom_distance"]'
# Along X, a corner, along Y, a pause, and back.
TOUR = {1: (0, 0, 0), 49: (2, 0, 0), 97: (2, 2, 0), 145: (2, 2, 0), 193: (2, 0, 0)}


def axes(obj, seconds):
    return np.array([np.array(matrix_on(obj, frame_of(time)))[:3, :3] for time in seconds])


def yaws(obj, seconds, axis=0):
    forward = axes(obj, seconds)[:, :, axis]
    return np.degrees(np.unwrap(np.arctan2(forward[:, 1], forward[:, 0])))


def walked(obj, seconds):
    show(frame_of(seconds))
    return obj["carom_distance"]


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_it_turns_smoothly_at_a_corner_and_as_it_sets_off_again(mode, key_mode):
    last_for(8)
    walker = figure(TOUR, face_path=True, key_mode=key_mode)
    walker.rotation_mode = mode
    assert not bake(walker, ground())
    assert yaws(walker, [0, 1.5, 2.5, 4, 5.5]) == about([0, 0, 90, 90, 90], 0.2)
    assert yaws(walker, [6.6, 8]) == about([-90, -90], 0.2)
    turned = np.diff(yaws(walker, np.arange(193) / 24))
    assert np.abs(turned).max() < 20 and np.abs(np.diff(turned)).max() < 4
    assert axes(walker, np.linspace(0, 8, 30))[:, 2, 2].min() == about(1)
    path = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")
    assert key_mode == "FRAMES" or (len(key_times(walker, path)) <= 24 and len(key_times(walker)) == 5)


def test_an_imported_figure_stays_upright_on_stairs():
    last_for(4)
    walker = figure({1: (-1, 0, 0), 49: (2, 0, 0), 97: (2, 3, 0)}, face_path=True, forward_axis="Z")
    walker.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4))
    walker.rotation_euler.x, walker.scale = math.pi / 2, (0.01, 0.01, 0.01)
    assert not bake(walker, *stairs(0.18, 0.28))
    assert axes(walker, np.linspace(0, 4, 50))[:, 2, 1].min() == about(0.01, 1e-6)
    assert yaws(walker, [0, 1, 4], 2) == about([0, 0, 90], 0.2) and after(walker, 4) == about((2, 3, 0.9))
    clear(walker)
    assert walker.rotation_euler[:] == about((math.pi / 2, 0, 0)) and not curves(walker, "rotation_euler")


def test_a_figure_whose_origin_is_off_its_axis_turns_about_the_axis():
    last_for(4)
    walker = figure({1: (0, 0, 0), 49: (2, 0, 0), 97: (2, 2, 0)}, face_path=True)
    walker.data.transform(Matrix.Translation((1, 0, 0)))
    wished = trail(walker, 0, 4, point=(1, 0, 0))
    assert not bake(walker, ground())
    assert trail(walker, 0, 4, point=(1, 0, 0)) == about(wished, 2e-3) and yaws(walker, [4]) == about([90], 0.2)


@pytest.mark.parametrize("follows_curve", [False, True])
def test_it_faces_along_a_curve(follows_curve):
    last_for(8)
    walker = figure(face_path=True)
    round_path(walker, 193).use_curve_follow = follows_curve
    assert not bake(walker, ground())
    times = np.linspace(0.01, 7.99, 40)
    x, y, _ = trail(walker, times[0], times[-1], len(times)).T
    # Blender's circle runs clockwise, in chords of 7.5 degrees.
    assert np.abs((yaws(walker, times) - np.degrees(np.arctan2(-x, y)) + 180) % 360 - 180).max() < 4
    assert len(key_times(walker, "rotation_euler")) <= 24


def test_a_body_that_flies_looks_up_and_down_too_and_a_cut_turns_it_at_once():
    last_for(4)
    route = {1: (0, 0, 1), 48: (2, 0, 3), 49: (9, 0, 1), 97: (9, 2, 1)}
    camera = on_a_route(route, use_gravity=False, face_path=True, forward_axis="NEGATIVE_Z", up_axis="Y")
    for curve in curves(camera, "location"):
        curve.keyframe_points[1].interpolation = "CONSTANT"
    assert not bake(camera, ground())
    half = math.sqrt(0.5)
    assert -axes(camera, [0, 1.99, 2, 4])[:, :, 2] == about(np.repeat([(half, 0, half), (0, 1, 0)], 2, axis=0), 2e-3)


def test_one_that_never_moves_keeps_its_rotation():
    walker = figure({1: (0, 0, 0)}, face_path=True, use_distance=True)
    walker.rotation_euler.z = 1.0
    assert not bake(walker, ground())
    assert yaws(walker, [0, 2]) == about([math.degrees(1)] * 2) and walked(walker, 2) == 0


def slider(**settings):
    return figure(mode="SLIDE", speed=1.0, direction=(1, 0, 0), use_distance=True, **settings)


def test_a_slide_capsule_only_yaws():
    walker = slider(face_path=True)
    walker.location.x, walker.carom.direction = -0.5, (1, 1, 0)
    assert not bake(walker, *stairs(0.18, 0.28))
    assert yaws(walker, [0, 1, 2]) == about([45] * 3, 0.2) and axes(walker, [0.5, 1, 2])[:, 2, 2].min() == about(1)


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_the_distance_is_that_of_the_played_keys(interpolation):
    last_for(8)
    walker = figure(TOUR, interpolation, use_distance=True)
    assert not bake(walker, ramp(25, 1.0))
    ways = np.append(0, np.linalg.norm(np.diff(trail(walker, 0, 8, 769), axis=0), axis=1).cumsum())
    assert [walked(walker, time / 4) for time in range(33)] == about(ways[::24], 2e-3)
    assert walked(walker, 4.1) == walked(walker, 5.9) and len(key_times(walker, DISTANCE)) <= 24


def test_an_action_constraint_plays_a_cycle_by_the_distance_and_the_foot_stays_put():
    walker, cycle = figure({1: (0, 0, 0), 49: (1.3, 0, 0)}, "BEZIER", use_distance=True), add("Cycle")
    key(cycle, "location", {1: (0, 0, 0), 25: (-1.4, 0, 0)})
    bake(walker, ground())
    foot = add("Foot", parent=walker)
    constraint = foot.constraints.new("ACTION")
    constraint.action, constraint.use_eval_time = cycle.animation_data.action, True
    constraint.frame_start, constraint.frame_end = 1, 25
    if hasattr(constraint, "action_slot"):
        constraint.action_slot = cycle.animation_data.action_slot
    driver = constraint.driver_add("eval_time").driver
    distance = driver.variables.new()
    distance.name, distance.targets[0].id, distance.targets[0].data_path = "d", walker, DISTANCE
    driver.expression = "fmod(d / 1.4, 1)"
    assert np.abs(trail(foot, 0, 2)).max() < 1e-3 and after(walker, 2) == about((1.3, 0, 0))


def test_a_step_counts_by_its_tread():
    walker = figure({1: (-1, 0, 0), 49: (2, 0, 0)}, use_distance=True)
    bake(walker, *stairs(0.18, 0.28))
    assert [walked(walker, time / 8) for time in range(17)] == about(np.linspace(0, 3, 17), 2e-3)
    assert len(key_times(walker, DISTANCE)) <= 4


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_what_the_ground_carries_does_not_count(interpolation):
    lift = block((0, 0, -0.1), (20, 20, 0.2))
    key(lift, "location", {1: (0, 0, -0.1), 49: (0, 3, 2)}, interpolation)
    walker, rider = slider(face_path=True), figure(use_distance=True, face_path=True)
    key(rider, "location", {1: (-3, 0, 0), 49: (-3, 3, 0)}, interpolation)
    assert not bake(walker, rider, lift)
    assert walked(walker, 2) == about(2, 5e-3) and walked(rider, 2) == about(0, 5e-3)
    assert yaws(walker, [0, 1, 2]) == about([0] * 3, 0.5) and yaws(rider, [0, 1, 2]) == about([0] * 3, 0.5)


def test_a_camera_that_glides_up_moving_stairs_counts_only_its_own_way():
    (steps,) = stairs(0.18, 0.28, 12)
    key(steps, "location", {1: (0, 0, 0), 49: (1, 0, 0.6)})
    walker = figure({1: (-1, 0, 0), 49: (4, 0, 0)}, use_distance=True, step_smoothing=1.1)
    assert not bake(walker, steps) and not walker.carom.last_bake.notes() and walked(walker, 2) == about(4, 5e-3)


def test_the_distance_goes_by_a_speed_ramp():
    key(scene().carom, "time_scale", {1: 1.0, 20: 0.0, 30: 0.0, 49: 2.0}, "BEZIER")
    walker = slider(face_path=True)
    assert not bake(walker, ground())
    assert [walked(walker, time) for time in np.linspace(0, 2, 30)] == about(trail(walker, 0, 2, 30)[:, 0], 1e-3)


def test_keep_and_continue_carries_the_distance_and_the_facing_on():
    walker, floor = slider(face_path=True), ground()
    bake(walker, floor)
    whole = key_dump(walker)
    show(25)
    choose(walker)
    bpy.ops.carom.keep_and_continue()
    walker.carom.direction, walker.carom.speed = (0, 1, 0), 2.0
    for _ in range(2):
        assert not bake(walker, floor)
        assert [walked(walker, time) for time in (0.5, 0.995, 1, 2)] == about([0.5, 0.995, 1, 3])
    turned = yaws(walker, np.arange(49) / 24)
    assert turned[[0, 24, 48]] == about([0, 0, 90], 0.2) and np.diff(turned).max() < 10
    clear(walker)
    assert walked(walker, 2) == about(1) and whole != key_dump(walker)
    choose(walker)
    bpy.ops.carom.previous_shot()
    clear(walker)
    assert "carom_distance" not in walker and not walker.carom.is_property_set("step_height")


def test_the_artists_keys_and_property_are_safe():
    walker, floor = slider(), ground()
    walker["carom_distance"] = 7.0
    key(walker, DISTANCE, {1: 7.0})
    assert "switch off Distance Walked" in refusal(walker, floor)
    walker.animation_data_clear()
    bake(walker, floor)
    key(walker, DISTANCE, {20: 5.0, 90: 9.0})
    assert "put aside" in bake(walker, floor) and walked(walker, 1) == about(1)
    walker.carom.use_distance = False
    bake(walker, floor)
    assert list(key_times(walker, DISTANCE)) == [20, 90]


def test_a_follow_body_of_an_older_file_neither_walks_nor_turns(tmp_path):
    walker = on_a_route({1: (0, 0, 1), 49: (2, 0, 1)}, use_gravity=False)
    bake(walker, ground())
    name, settings, path = walker.name, walker.carom, str(tmp_path / "old.blend")
    settings.last_bake.format_version = 7
    for stays in (False, True):
        settings.use_gravity = settings.face_path = True
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
        settings = bpy.data.objects[name].carom
        assert settings.use_gravity == settings.face_path == stays


def test_the_figure_quick_start_walks_upstairs_face_first():
    walker = figure({1: (-1, 0, 0), 49: (2, 0, 0)}, enabled=False, shape="AUTO", mode="REFLECT", use_gravity=False)
    steps = stairs(0.18, 0.28)
    choose(walker, *steps)
    bpy.ops.carom.quick_start(kind="FIGURE")
    assert not bake(walker, *steps) and after(walker, 2) == about((2, 0, 0.9))
    assert yaws(walker, [1], 1) % 360 == about([180], 0.2) and walked(walker, 2) == about(3, 2e-3)
