"""Slow motion, a launch between frames, and arriving on a frame at a given speed."""

import bpy
import numpy as np
import pytest

from support import internal
from support.aiming import aim_at, furnished_room, solve, unsolved
from support.build import bake, ball, block, clear, gliding, ground, key, refusal, scene, wall_at
from support.judge import keeps_the_promise, stay_apart, stays_clear
from support.playback import about, key_dump, matrix_on, on_frame, show


def changes(obj):
    return internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(obj)


def test_slow_motion_keeps_real_speeds_and_gravity():
    scene().carom.time_scale, scene().gravity = 0.25, (0, 0, -10)
    body = ball((0, 0, 0.45), (3, 0, 0), use_gravity=True)
    bake(body, ground())
    landing = body.carom.events()[0]
    assert (landing.frame, landing.speed) == about((1 + 0.2 * 96, 2))
    assert on_frame(body, 1 + 0.1 * 96) == about((0.3, 0, 0.4))
    assert not changes(body)
    scene().carom.time_scale = 0.5
    assert changes(body) == ["scene"]


def test_in_slow_motion_a_keyed_paddle_still_sends_a_ball_off_at_twice_its_pace():
    scene().carom.time_scale = 0.01
    body, paddle = ball((1.25, 0, 0)), gliding(wall_at(0), (2, 0, 0))
    bake(body, paddle)
    assert body.carom.events()[0].speed == pytest.approx(200)
    assert on_frame(body, 25) == about((1.25 + 4 * 0.5, 0, 0), 1e-3)


def test_in_slow_motion_a_lift_carries_a_ball():
    scene().carom.time_scale = 0.02
    body, lift = ball((0, 0, 0.25), mode="ROLL", restitution=0), ground()
    key(lift, "location", {1: (0, 0, 0), 49: (0, 0, 1)}, "QUAD")
    assert not bake(body, lift) and stays_clear([body], 0.25, [lift])


def test_follow_eases_over_the_same_frames_in_slow_motion():
    body, post = ball(mode="FOLLOW", smoothing=0.3), block((2, 0.5, 0), 0.8)
    key(body, "location", {1: (0, 0, 0), 49: (4, 0, 0)})
    paths = []
    for scale in (1, 0.01):
        scene().carom.time_scale = scale
        bake(body, post)
        paths.append([on_frame(body, frame) for frame in range(1, 50)])
    assert paths[1] == about(paths[0], 0.005) and keeps_the_promise(body, 0.25, [post])


@pytest.mark.parametrize("subframe", [0.003, 0.4, 0.999, 1.0])
@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
def test_a_subframe_only_delays_the_shot(mode, subframe):
    colliders = ground(), wall_at(3)
    body = ball((0, 0, 1), (4, 1, 0), mode=mode, use_gravity=True, spin=(0, 9, 3))
    frames = np.array([1.5, 7.3, 20.1, 41.7])
    bake(body, *colliders)
    prompt, first = [matrix_on(body, frame) for frame in frames], body.carom.events()[0].frame
    body.carom.subframe = subframe
    assert changes(body) == ["settings"] and not bake(body, *colliders)
    assert on_frame(body, 1) == about((0, 0, 1)) and on_frame(body, 1 + 0.9 * subframe) == about((0, 0, 1), 0.002)
    late = np.array([matrix_on(body, frame + subframe) for frame in frames])
    assert late[:, :3, 3] == about(np.array(prompt)[:, :3, 3], 0.002) and late == about(prompt, 0.03)
    assert body.carom.events()[0].frame == pytest.approx(first + subframe)
    assert keeps_the_promise(body, 0.25, colliders)


def test_a_late_launch_meets_movers_bodies_and_triggers_at_their_times():
    cue, other = ball((0, 0, 0), (24, 0, 0), subframe=0.5), ball((4.5, 0, 0))
    gate, paddle = wall_at(2.25), gliding(wall_at(12.75), (-24, 0, 0), 0.25)
    gate.carom_collider.response = "TRIGGER"
    scene().frame_end = 7
    bake(cue, other, gate, paddle)
    assert [(e.kind, round(e.frame, 3)) for e in cue.carom.events()] == [("ENTER", 3.5), ("EXIT", 4), ("IMPACT", 5.5)]
    assert stay_apart([cue, other])


def test_while_it_waits_it_is_hidden_or_faces_its_way():
    body = ball(velocity=(0, 5, 0), subframe=0.5, face_path=True, use_hide=True)
    bake(body)
    show(1.4)
    assert body.hide_render and body.rotation_euler.z == pytest.approx(np.pi / 2)
    show(1.6)
    assert not body.hide_render
    clear(body)
    assert not key_dump(body)


def test_a_launch_on_the_last_frame_is_refused():
    scene().frame_end = 2
    assert '"Ball" is launched on its last frame, 2. Lower Subframe' in refusal(ball(subframe=1))


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1, 0.01])
def test_the_solver_times_the_launch_of_a_bullet_and_keeps_its_speed(scale):
    scene().carom.time_scale, scene().frame_end = scale, 120
    room, body = furnished_room(), ball((-3, -2, 0), (900, 0, 0), 0.0045, max_bounces=4, aim_keep_speed=True)
    aim_at(body, (3, 2, 1), impacts=3, frame=100)
    for press in (lambda: solve(body, *room), bpy.ops.carom.next_solution):
        press()
        bake(body, *room)
        assert (body.carom.speed, body.carom.frame_end) == (900, 120)
        assert on_frame(body, 100) == about((3, 2, 1), 1e-3)
        assert sum(event.frame < 100 for event in body.carom.events()) == 3


def test_timing_takes_in_a_wall_that_moves():
    wall, body = gliding(wall_at(5), (-1, 0, 0)), ball(velocity=(20, 3, 0), aim_keep_speed=True)
    aim_at(body, (0, 2, 0), impacts=1, frame=40)
    solve(body, wall)
    bake(body, wall)
    assert on_frame(body, 40) == about((0, 2, 0), 1e-3) and len(body.carom.events()) == 1


def test_a_frame_that_comes_too_soon_for_the_speed_is_refused_and_changes_nothing():
    body = ball(velocity=(0, 4, 0), aim_keep_speed=True)
    aim_at(body, (4, 0, 0), frame=13)
    assert "would have to be launched at frame -11.00" in unsolved(body)
    settings = body.carom
    assert (settings.use_scene_range, settings.frame_start, settings.subframe, settings.frame_end) == (True, 1, 0, 250)
