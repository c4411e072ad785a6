"""The keys for a ball's rotation."""

import math

import numpy as np
import pytest
from mathutils import Quaternion

from support.build import add, bake, clear, curves, ground, key, last_for, launch, primitive, refusal, scene, terrain
from support.judge import keeps_the_promise
from support.playback import about, after, key_dump, key_times, matrix_on, scene_dump, show
from support.rolling import LOSSLESS, as_vector, ideal, rolling, spin_of, turn_of, weightless

MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]


def worst_miss(obj, spin, seconds=2.0, count=400):
    """In radians, from a steady spin."""
    start, axis = turn_of(obj, 0), np.divide(spin, np.linalg.norm(spin))
    times = np.round(np.random.default_rng(0).uniform(0, seconds, count) * 24 * 1024) / (24 * 1024)
    wanted = (np.array(Quaternion(axis, time * np.linalg.norm(spin) % math.tau).to_matrix()) @ start for time in times)
    return max(np.linalg.norm(as_vector(turn_of(obj, time) @ turn.T)) for time, turn in zip(times, wanted, strict=True))


def spinner(spin, mode="XYZ", rotation=(0, 0, 0), **settings):
    weightless()
    obj = ideal((0, 0, 0), spin=spin, **settings)
    obj.rotation_euler = rotation
    obj.rotation_mode = mode
    return obj


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("rotation", [(0, 0, 0), (0.4, -1.1, 8.0), (0, math.pi / 2, 0)])
@pytest.mark.parametrize("spin", [(3, -4, 2), (1.5, 120, 0.5), (60, 70, -50)])
def test_any_axis_is_right_between_frames_in_every_rotation_mode(mode, rotation, spin):
    last_for(1)
    obj = spinner(spin, mode, rotation)
    bake(obj)
    # A pass by gimbal lock can be quicker than the least gap between keys.
    assert obj.rotation_mode == mode and worst_miss(obj, spin, 1, 120) < max(
        0.01, 0.5 * np.linalg.norm(spin) * 0.011 / 24
    )
    path = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")
    assert np.diff(key_times(obj, path)).min() > 0.01


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "AXIS_ANGLE"])
@pytest.mark.parametrize("spin", [(200, 0, 0), (0, 200, 0), (0, 0, -200)])
def test_a_spin_about_one_of_its_axes_is_two_keys(mode, spin):
    obj = spinner(spin, mode)
    bake(obj)
    assert max(len(curve.keyframe_points) for curve in curves(obj)) == 2 and worst_miss(obj, spin) < 1e-3


def test_the_first_key_is_the_rotation_as_it_was_typed():
    obj = spinner((1, 2, 3), rotation=(7, 2, -9))
    bake(obj)
    show(1)
    assert obj.rotation_euler[:] == about((7, 2, -9), 1e-6)


def test_on_hills_the_contact_point_does_not_slip():
    last_for(3)
    hills = terrain(4, 60, lambda x, y: 0.1 * (x * x + y * y))
    obj = ideal((1.5, 0, 0.34), (0, 1, 0), friction=2)
    bake(obj, hills)
    for time in np.linspace(0.5, 2.9, 25):
        x, y, _ = place = after(obj, time)
        normal = np.array((-0.2 * x, -0.2 * y, 1))
        moved = after(obj, time + 0.02) - after(obj, time - 0.02)
        assert np.cross(spin_of(obj, time, 0.04), normal / np.linalg.norm(normal)) * 0.1 == about(moved / 0.04, 0.05), (
            place
        )


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_it_turns_about_the_spheres_centre_when_the_origin_is_elsewhere(key_mode):
    floor, obj = ground(), primitive("uv_sphere", radius=0.1)
    for vertex in obj.data.vertices:
        vertex.co += type(vertex.co)((0.05, 0, 0.1))
    obj.location.z = 0.3
    launch(obj, (1, 0.5, 0), **LOSSLESS | {"friction": 1, "restitution": 0.4, "key_mode": key_mode})
    assert not bake(obj, floor)
    assert after(obj, 2, (0.05, 0, 0.1)) - after(obj, 1, (0.05, 0, 0.1)) == about((5 / 7, 2.5 / 7, 0), 1e-3)
    assert key_mode == "FRAMES" or keeps_the_promise(obj, 0.1, [floor], (0.05, 0, 0.1))


def test_an_origin_too_far_away_is_reported():
    obj = primitive("ico_sphere", radius=0.004)
    for vertex in obj.data.vertices:
        vertex.co.x += 2
    weightless()
    last_for(0.5)
    launch(obj, (0, 0, 0), mode="ROLL", spin=(0, 0, 80))
    assert "Origin to Geometry" in bake(obj)


@pytest.mark.parametrize("scale", [(2, 2, 2), (-1, 1, 1)])
def test_a_turned_parent_and_a_delta_rotation_do_not_change_the_worlds_spin(scale):
    obj = spinner((3, -4, 2), rotation=(0.3, 0.2, 0.1))
    obj.parent, obj.delta_rotation_euler = add("Parent", rotation_euler=(1, 2, 0.5), scale=scale), (0.5, 0, 1)
    bake(obj)
    assert worst_miss(obj, (3, -4, 2)) < 0.01


def test_a_turning_parent_is_cancelled():
    obj = spinner((3, -4, 2))
    obj.parent = add("Parent")
    key(obj.parent, "rotation_euler", {1: (0, 0, 0), 49: (1, 0, 4)}, "BEZIER")
    bake(obj)
    assert worst_miss(obj, (3, -4, 2), count=100) < 0.01


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_keys_on_frames_hold_the_turn_without_flips(mode):
    obj = spinner((6, 20, -9), mode, key_mode="FRAMES")
    assert "spins" not in bake(obj)
    for frame in range(1, 49):
        assert spin_of(obj, (frame - 0.5) / 24, 1 / 24) == about((6, 20, -9), 1e-2)
    if mode == "QUATERNION":
        assert spin_of(obj, 1.01) == about((6, 20, -9), 1)


def test_keys_on_frames_warn_of_a_spin_that_they_cannot_hold():
    slope = terrain(9, 1, lambda x, y: -0.2 * x)
    obj = ideal((0, 0, 0.0102), radius=0.01, friction=1, key_mode="FRAMES")
    frame = 1 + 24 * (24 * math.pi * 0.01) / (5 / 7 * 9.81 * math.sin(math.atan(0.2)))
    assert f'"Ball" spins more than half a turn a frame from frame {frame:.2f}' in bake(obj, slope)


def test_a_spin_past_what_keys_can_hold_is_slowed_or_refused():
    last_for(0.25)
    obj = spinner((0, 1e5, 3e4))
    assert "shown slower" in bake(obj)
    last_for(600)
    before = scene_dump()
    assert "Key Spin" in refusal(obj) and scene_dump() == before


def test_late_in_the_timeline():
    scene().frame_start = 3000
    last_for(2)
    obj = spinner((6, 20, -9))
    bake(obj)
    assert worst_miss(obj, (6, 20, -9)) < 0.01


def test_baking_again_and_clearing_give_the_rotation_back():
    floor, obj = ground(), rolling((0, 0, 0.1), (1, 2, 0))
    obj.rotation_euler = (0.1, 0.2, 0.3)
    before = matrix_on(obj, 1)
    bake(obj, floor)
    keys = key_dump(obj)
    show(30)
    bake(obj, floor)
    assert key_dump(obj) == keys
    clear(obj)
    assert not curves(obj) and (matrix_on(obj, 20) == before).all()


def test_key_spin_off_leaves_the_rotation_to_a_constraint():
    floor, obj = ground(), rolling((0, 0, 0.1), (1, 0, 0))
    obj.constraints.new("TRACK_TO").target = add("Target")
    assert "switch off Key Spin" in refusal(obj, floor)
    obj.carom.key_spin = False
    bake(obj, floor)
    assert {curve.data_path for curve in curves(obj)} == {"location"} and after(obj, 2) == about((2, 0, 0.1))


def test_facing_along_the_path_goes_before_the_spin():
    obj = rolling((0, 0, 0.1), (0, 1, 0), face_path=True)
    bake(obj, ground())
    assert turn_of(obj, 1.3)[:, 0] == about((0, 1, 0))
