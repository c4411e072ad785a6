"""Face Along Path."""

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, block, key, launch, primitive, scene, wall_at
from support.judge import keeps_the_promise
from support.playback import about, key_times, matrix_on, pace, trail
from support.rebound import OFF_CENTRE, WALL_X, off_centre_ball


def axis_of(obj, seconds, axis):
    column = matrix_on(obj, 1 + 24 * seconds)[:3, axis]
    return column / np.linalg.norm(column)


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
@pytest.mark.parametrize("rotation_mode", ["XYZ", "YZX", "QUATERNION", "AXIS_ANGLE"])
def test_facing_follows_a_bouncing_arc_and_stays_upright(rotation_mode, key_mode):
    room = block((0, 0, 0), 5)
    shot = ball(velocity=(5, 2, 1), use_gravity=True, face_path=True, forward_axis="NEGATIVE_Y", key_mode=key_mode)
    shot.rotation_mode, shot.delta_rotation_euler = rotation_mode, (0.3, 0.2, 0.1)
    shot.parent = add("Parent", rotation_euler=(1, 2, 3))
    bake(shot, room)
    impacts = np.array([event.frame for event in shot.carom.events()])
    window = 1 if key_mode == "FRAMES" else 0.1
    for frame in np.arange(2, 48, 1 if key_mode == "FRAMES" else 0.37):
        if np.abs(impacts - frame).min() > window:
            seconds = (frame - 1) / 24
            heading = pace(shot, seconds, window / 24)
            assert -axis_of(shot, seconds, 1) == about(heading / np.linalg.norm(heading), 5e-3)
            assert abs(axis_of(shot, seconds, 0)[2]) < 5e-3 < axis_of(shot, seconds, 2)[2]
    assert len(key_times(shot, "scale")) == 0


@pytest.mark.parametrize("start", [1, 1001])
@pytest.mark.parametrize(("forward", "up", "column"), [("X", "Z", 0), ("Y", "Z", 1), ("Z", "Y", 2)])
def test_facing_keeps_to_a_steep_throw(forward, up, column, start):
    bpy.context.scene.frame_end, bpy.context.scene.frame_start = start + 48, start
    shot = ball(velocity=(0.6, -0.8, 9), use_gravity=True, face_path=True, forward_axis=forward, up_axis=up)
    bake(shot)
    for seconds in np.linspace(0, 2, 97):
        heading = np.array((0.6, -0.8, 9 - 9.81 * seconds))
        assert matrix_on(shot, start + 24 * seconds)[:3, column] == about(heading / np.linalg.norm(heading), 2e-3)


def test_a_bullet_turns_at_the_instant_of_impact_with_one_key():
    shot = ball(velocity=(2, 2, 0), face_path=True)
    bake(shot, wall_at(WALL_X))
    assert axis_of(shot, 0.4999, 0) == about(np.array((1, 1, 0)) / 2**0.5)
    assert axis_of(shot, 0.5001, 0) == about(np.array((-1, 1, 0)) / 2**0.5)
    assert len(key_times(shot, "rotation_euler")) == 3


def test_facing_straight_up_and_down_and_at_rest():
    shot = ball(velocity=(0, 0, 3), use_gravity=True, bounciness=0, face_path=True)
    bake(shot, block((0, 0, 0), 4))
    assert [axis_of(shot, seconds, 0)[2] for seconds in (0, 0.29, 0.32, 2)] == pytest.approx([1, 1, -1, -1], abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"use_gravity": True, "bounciness": 0.7}, {"mode": "SLIDE"}], ids=str)
@pytest.mark.parametrize("moving_parent", [False, True])
def test_facing_turns_about_the_spheres_centre(settings, moving_parent):
    things = [block((0, 0, 0), 4), primitive("cylinder", location=(1, 0.5, 0), radius=0.4, vertices=5)]
    obj, twin = off_centre_ball(), ball(velocity=(6, 2, 1), collide_bodies=False, **settings)
    if moving_parent:
        obj.parent = add("Parent")
        key(obj.parent, "rotation_euler", {1: (0, 0, 0), 49: (1, 0, 2)})
    launch(obj, (6, 2, 1), face_path=True, **settings)
    bake(obj, twin, *things)
    assert keeps_the_promise(obj, 0.25, things, OFF_CENTRE)
    # Its centre waits for up to two hundredths of a frame while the object turns.
    assert trail(obj, 0, 2, 100, OFF_CENTRE) == about(trail(twin, 0, 2, 100), 0.01)
    heading = pace(twin, 0.03, 0.01)
    assert axis_of(obj, 0.03, 0) == about(heading / np.linalg.norm(heading), 5e-3)


@pytest.mark.parametrize("start", [1, 90_000])
def test_facing_keeps_a_small_ball_clear_through_quick_turns(start):
    scene().frame_end, scene().frame_start = start + 48, start
    room, obj = block((0, 0, 0), 0.6), off_centre_ball()
    launch(obj, (0.05, 0.02, 0), use_gravity=True, face_path=True)
    bake(obj, room)
    assert keeps_the_promise(obj, 0.25, [room], OFF_CENTRE)
