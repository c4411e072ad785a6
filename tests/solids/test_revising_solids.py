"""Keep and Continue, going back, Clear, baking again and export, on solids."""

import json
import math

import bpy
import numpy as np
import pytest
from straying import COIN, DIE, DOMINO, PLANK, baked, in_steps, solid

import checkout
from support.build import add, bake, choose, clear, ground, last_for, scene
from support.playback import about, key_dump, key_times, matrix_on, show
from support.processes import run_in_blender
from support.shots import load, save


def keep(frame, *bodies):
    show(frame)
    choose(*bodies)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}


def go_back(*bodies):
    choose(*bodies)
    assert bpy.ops.carom.previous_shot() == {"FINISHED"}


def corners_on(body, frames):
    points = np.array([(*vertex.co, 1) for vertex in body.data.vertices])
    return np.array([(points @ matrix_on(body, frame).T)[:, :3] for frame in frames])


def thrown(size=DIE, **settings):
    last_for(1.5)
    body = solid(size, (0, 0, 0.1), spin=(9, -14, 6), **settings)
    body.carom.direction, body.carom.speed = (1, 0.2, 0), 0.3
    return body


@pytest.mark.parametrize(("mode", "middle"), [("XYZ", (0, 0, 0)), ("QUATERNION", (0, 0, 0.5))])
@pytest.mark.parametrize("frame", [2, 2.6])
def test_a_tumbling_solid_goes_on_with_its_velocity_and_its_spin(frame, mode, middle):
    body, scene().frame_end = thrown(DOMINO, mode=mode, middle=middle), 5
    bake(body, ground())
    frames = np.linspace(1, 3.4, 12)
    before = corners_on(body, frames)
    keep(frame, body)
    assert not bake(body)
    assert corners_on(body, frames) == about(before, 3e-4)


@pytest.mark.parametrize(("size", "middle"), [(DIE, (0, 0, 0)), (DOMINO, (0, 0, 0.5))])
def test_a_resting_solid_stays_at_rest(size, middle):
    body = thrown(size, middle=middle, restitution=0.2)
    bake(body, ground())
    before = corners_on(body, [30])[0]
    keep(30, body)
    assert not bake(body) and not body.carom.inherit_velocity and not any(body.carom.spin)
    assert corners_on(body, [30, 31, 37]) == about([before] * 3, 1e-5) and body.carom.last_bake.key_count == 2


def test_a_domino_that_pivots_about_its_origin_goes_on_falling():
    domino = solid(DOMINO, (0, 0, 0), middle=(-0.5, 0, 0.5), spin=(0, 0, 0), friction=1)
    domino.rotation_euler.y, scene().frame_end = 0.25, 6
    bake(domino, ground())
    frames = np.linspace(1, 4.5, 8)
    before = corners_on(domino, frames)
    keep(3, domino)
    assert not bake(domino)
    assert corners_on(domino, frames) == about(before, 3e-4)


def test_a_row_of_dominoes_that_is_kept_in_mid_fall_goes_on_falling():
    row = [solid(DOMINO, (0.03 * n, 0, 0.024), restitution=0.2) for n in range(5)]
    row[0].rotation_euler.y, row[0].location.z = 0.3, 0.0241
    scene().frame_end = 20
    bake(*row, ground())
    before = np.array([corners_on(domino, [5, 6, 20]) for domino in row])
    keep(6, row[0])
    bake(*row)
    after = np.array([corners_on(domino, [5, 6, 20]) for domino in row])
    assert not any(domino.carom.last_bake.warnings() for domino in row)
    assert after[:, :2] == about(before[:, :2], 2e-5) and after[:, 2] == about(before[:, 2], 0.004)


def sprung(kind, mode="XYZ", scale=1):
    scene().use_gravity = False
    part = solid((0.2, 0.05, 0.02), mode=mode, joint=kind, joint_damping=0, restitution=0.5, use_joint_limits=True)
    part.parent = add("Parent", rotation_euler=(0.3, 0, 1), scale=(2, 2, 2 * scale))
    part.scale.y *= scale
    settings = part.carom
    if kind == "HINGE":
        settings.joint_min, settings.joint_max, settings.joint_rest, settings.joint_spring = -1, 12, 9, 0.05
    else:
        settings.joint_min, settings.joint_max, settings.joint_rest, settings.joint_spring = -0.1, 0.12, 0.09, 4
    return part


@pytest.mark.parametrize(
    ("kind", "mode", "scale"), [("HINGE", "XYZ", 1), ("HINGE", "QUATERNION", -1), ("SLIDER", "XYZ", -1)]
)
def test_a_joint_goes_on_with_its_limits_and_its_spring_in_place_and_gets_them_back(kind, mode, scale):
    part = sprung(kind, mode, scale)
    bake(part, ground(-5))
    settings, keys, frames = part.carom, key_dump(part), np.linspace(1, 49, 25)
    before, values = corners_on(part, frames), (settings.joint_min, settings.joint_max, settings.joint_rest)
    assert settings.last_bake.impact_count == 1
    keep(19, part)
    assert settings.joint_max < 0.4 * values[1]
    bake(part)
    assert corners_on(part, frames) == about(before, 0.004)
    go_back(part)
    assert (settings.joint_min, settings.joint_max, settings.joint_rest) == values and key_dump(part) == keys


def test_a_see_saw_that_lies_against_its_stop_stays_there():
    plank = solid(PLANK, middle=(0.1, 0, 0), joint="HINGE", use_joint_limits=True, joint_max=0.3, restitution=0.2)
    bake(plank, ground())
    before = corners_on(plank, [40])[0]
    keep(40, plank)
    assert (plank.carom.joint_min, plank.carom.joint_max) == about((-0.8, 0), 1e-3)
    assert not bake(plank) and corners_on(plank, [49])[0] == about(before, 1e-5)


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
def test_baking_again_gives_the_same_keys_and_clear_gives_the_pose_back(mode):
    body = thrown(DOMINO, middle=(0, 0, 0.5), mode=mode)
    home, scene().frame_end = matrix_on(body, 1), 8
    bake(body, ground())
    keys = key_dump(body)
    for frame in (1, 30):
        show(frame)
        bake(body)
        assert key_dump(body) == keys
    clear(body)
    assert not key_dump(body) and (matrix_on(body, 20) == home).all()


@pytest.mark.parametrize(("frame", "turn"), [(1, 0.7), (30, 0), (30, 0.7)])
def test_a_solid_that_was_moved_starts_just_as_it_was_left(frame, turn):
    body = thrown(DOMINO, middle=(0, 0, 0.5), restitution=0.2)
    bake(body, ground())
    scene().frame_end = 4
    show(frame)
    body.location.x += 0.3
    body.rotation_euler.z += turn
    bpy.context.view_layer.update()
    left = np.array(body.matrix_world)
    assert not bake(body) and matrix_on(body, 1) == about(left, 1e-6)
    keys = key_dump(body)
    bake(body)
    assert key_dump(body) == keys


def test_a_hinge_that_was_moved_keeps_the_pose_that_its_limits_count_from():
    plank = solid(PLANK, middle=(0.1, 0, 0), joint="HINGE", use_joint_limits=True)
    bake(plank, ground())
    show(30)
    plank.location.x += 0.3
    bake(plank)
    assert matrix_on(plank, 1)[:3] == about(np.column_stack([np.diag(PLANK), (0.4, 0.2, 0.5)]), 1e-6)


@pytest.mark.slow
def test_an_export_keeps_a_coin_and_a_wheel_as_true_as_their_thickness_asks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene().frame_end = 25
    wheel = solid(0.1, (1, 0, 0.5), joint="HINGE")
    baked(wheel, floor := ground(), made=in_steps(lambda _: ((0, 0, 0), (0, 3 * math.tau, 0))))
    coin = solid(COIN, (0, 0, 0.05), middle=(0, 0, 0.5), spin=(9, -14, 6))
    wheel.carom.locked = True
    bake(coin, floor)
    frames, names = np.random.default_rng(0).uniform(1, 12, 150), (coin.name, wheel.name)
    # Blender's importers merge keys that are as close as some of a rattle's.
    close = (keys := key_times(coin))[1:][np.diff(keys) < 0.011]
    frames = frames[np.abs(frames[:, None] - close).min(axis=1, initial=1) > 0.05]
    wanted = [corners_on(body, frames) for body in (coin, wheel)]
    save()
    run_in_blender(checkout.ROOT / "tests/export_and_import.py", tmp_path, json.dumps({}))
    # FBX has only 50 samples a frame, which round off an impact.
    for kind, tolerances in (("glb", (6e-6, 3e-4)), ("fbx", (3e-4, 3e-4))):
        objects = load(f"{kind}.blend")
        for name, true, tolerance in zip(names, wanted, tolerances, strict=True):
            found = corners_on(objects[name], frames)
            assert np.linalg.norm(found[:, :, None] - true[:, None], axis=3).min(axis=2).max() < tolerance
