"""Follow repairs an animation that clips, and leaves the rest of it alone."""

import math

import bpy
import numpy as np
import pytest

from support.build import add, bake, block, clear, curves, key, last_for, primitive, refusal, sheet, wall_at
from support.judge import keeps_the_promise, stay_apart, stays_clear
from support.playback import about, after, key_dump, key_times, matrix_on, show, trail


def camera(keys=None, interpolation="LINEAR", **settings):
    obj = add("Camera", bpy.data.cameras.new("Camera"))
    for name, value in {"enabled": True, "mode": "FOLLOW", "radius": 0.2, **settings}.items():
        setattr(obj.carom, name, value)
    if keys:
        key(obj, "location", keys, interpolation)
    return obj


INTO_A_WALL = {1: (0, 0, 0), 25: (2, 1, 0), 49: (-1, 2, 0)}


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER", "SINE"])
def test_it_slides_along_a_wall_and_is_exactly_on_its_path_elsewhere(interpolation):
    wall, shot = wall_at(1), camera(INTO_A_WALL, interpolation)
    wished = trail(shot, 0, 2, 97)
    bake(shot, wall)
    path, is_free = trail(shot, 0, 2, 97), wished[:, 0] < 0.6
    assert path == about(np.minimum(wished, (0.8, 9, 9)), 1e-3) and path[is_free] == about(wished[is_free], 5e-5)
    assert keeps_the_promise(shot, 0.2, [wall]) and len(key_times(shot)) <= 30


def test_it_reports_the_frames_in_which_it_was_held_back():
    shot = camera(INTO_A_WALL)
    assert not bake(shot, wall_at(1))
    assert shot.carom.last_bake.notes() == ['"Camera" is held back from its path in frames 10 to 35']
    assert np.array(shot.carom.last_bake.held_frames()) == about([(10.6, 34.6)], 0.25)
    assert shot.carom.last_bake.outcome == "FINISHED" and [event.frame for event in shot.carom.events()] == about(
        [10.6]
    )


def test_a_path_that_goes_through_a_wall_for_good_is_stuck():
    shot = camera({1: (0, 0, 0), 49: (4, 1, 0)})
    assert '"Camera" is stuck from frame 13' in bake(shot, wall_at(1))
    assert shot.carom.last_bake.outcome == "STUCK" and after(shot, 2) == about((0.8, 1, 0), 1e-3)


def test_a_path_that_clips_nothing_keeps_its_keys():
    shot = camera(INTO_A_WALL, "BEZIER")
    wished = trail(shot, 0, 2)
    assert not bake(shot, wall_at(5))
    assert trail(shot, 0, 2) == about(wished, 1e-5) and list(key_times(shot)) == [1, 25, 49]


def speeds(obj, count=385):
    return np.linalg.norm(np.diff(trail(obj, 0, 4, count), axis=0), axis=1) * (count - 1) / 4


@pytest.mark.parametrize("obstacle", ["door frame", "pillar"])
@pytest.mark.parametrize("catch_up", [1.5, 3])
def test_it_goes_round_and_returns_without_a_jump(obstacle, catch_up):
    last_for(4)
    thing = (
        block((0, 1.05, 0), (0.3, 2, 3))
        if obstacle == "door frame"
        else primitive("cylinder", radius=0.5, location=(0, 0.1, 0))
    )
    shot = camera({1: (-2, 0, 0), 97: (4, 0, 0)}, catch_up=catch_up)
    bake(shot, thing)
    assert after(shot, 0.5) == about((-1.25, 0, 0)) and after(shot, 3.8) == about((3.7, 0, 0))
    assert speeds(shot).max() < 1.5 * catch_up * 1.1 and keeps_the_promise(shot, 0.2, [thing])


def test_smoothing_eases_the_way_round_and_cannot_clip():
    last_for(4)
    pillar, jolts = primitive("cylinder", radius=0.5, location=(0, 0.3, 0)), []
    shot = camera({1: (-3, 0, 0), 97: (3, 0, 0)})
    for seconds in (0, 0.6):
        shot.carom.smoothing = seconds
        bake(shot, pillar)
        jolts.append(np.linalg.norm(np.diff(trail(shot, 0, 4, 97), 2, axis=0), axis=1).max())
        assert keeps_the_promise(shot, 0.2, [pillar])
        assert after(shot, 0.5) == about((-2.25, 0, 0)) and after(shot, 3.7) == about((2.55, 0, 0))
    assert jolts[1] < jolts[0] / 3


def on_a_circle(tracks):
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    curve, shot = bpy.context.object, camera()
    constraint = shot.constraints.new("FOLLOW_PATH")
    constraint.target, constraint.use_curve_follow, constraint.use_fixed_location = curve, True, True
    key(constraint, "offset_factor", {1: 0, 49: 1})
    if tracks:
        shot.constraints.new("TRACK_TO").target = add("Subject")
    return shot


@pytest.mark.slow
@pytest.mark.parametrize("tracks", [False, True])
def test_a_follow_path_constraint_is_repaired_through_the_location(tracks):
    shot, wall = on_a_circle(tracks), wall_at(1.7)
    wished, turns = trail(shot, 0, 2), [matrix_on(shot, frame)[:3, :3] for frame in (5, 25)]
    for _ in range(2):
        bake(shot, wall)
        assert trail(shot, 0, 2) == about(np.minimum(wished, (1.5, 9, 9)), 1.5e-3) and keeps_the_promise(
            shot, 0.2, [wall]
        )
    assert {path for path, _ in key_dump(shot)} == {"location", 'constraints["Follow Path"].offset_factor'}
    assert matrix_on(shot, 5)[:3, :3] == about(turns[0], 1e-6) and all(c.enabled for c in shot.constraints)
    assert tracks or matrix_on(shot, 25)[:3, :3] == about(turns[1], 1e-6)
    clear(shot)
    assert trail(shot, 0, 2) == about(wished, 1e-6)


def test_a_parents_motion_is_the_wish_too():
    shot, wall = camera(), wall_at(1)
    shot.location, shot.parent = (0, -2, 0), add("Crane")
    key(shot.parent, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, math.pi)})
    wished = trail(shot, 0, 2)
    bake(shot, wall)
    assert trail(shot, 0, 2) == about(np.minimum(wished, (0.8, 9, 9)), 1.5e-3)


def test_baking_again_starts_from_the_original_and_clear_restores_it():
    shot, wall = camera(INTO_A_WALL, "BEZIER", speed=5, lock_axes=(True, False, False)), wall_at(0.5)
    key(shot, "rotation_euler", {1: (0, 0, 0), 49: (1, 2, 3)})
    original, actions = key_dump(shot), bpy.data.actions.keys()
    bake(shot, wall)
    wall.location.x = 1.5
    show(30)
    bake(shot, wall)
    assert after(shot, 1) == about((1.3, 1, 0), 1e-3) and bpy.data.actions.keys() == actions
    assert all(keys == original[name] for name, keys in key_dump(shot).items() if name[0] != "location")
    clear(shot)
    assert key_dump(shot) == original


def test_motion_in_an_nla_strip_is_followed():
    shot = camera(INTO_A_WALL)
    data = shot.animation_data
    data.nla_tracks.new().strips.new("Move", 1, data.action)
    data.action = None
    for _ in range(2):
        bake(shot, wall_at(1))
        assert after(shot, 0.25) == about((0.5, 0.25, 0)) and after(shot, 1) == about((0.8, 1, 0), 1e-3)


def test_a_cut_to_another_room_stays_a_cut():
    shot = camera({1: (0, 0, 0), 20: (1.1, 0, 0), 30: (5, 0, 0)}, "CONSTANT")
    bake(shot, wall_at(1))
    assert np.array([after(shot, frame / 24)[0] for frame in (18.9, 19, 28.9, 29)]) == about((0, 1.2, 1.2, 5), 1e-3)


def test_a_door_pushes_it_off_its_path_and_it_comes_back():
    last_for(4)
    door, shot = sheet((-1, 0, 0), (0, 1, 0), (0, 0, 1)), camera()
    key(door, "location", {1: (-1, 0, 0), 25: (1, 0, 0), 49: (-1, 0, 0)}, "BEZIER")
    bake(shot, door)
    assert after(shot, 1) == about((1.2, 0, 0), 2e-3) and after(shot, 3) == about((0, 0, 0))
    assert stays_clear([shot], 0.2, [door])


def test_it_is_held_in_a_corner_and_a_start_inside_a_wall_is_pushed_out():
    shot, room = camera({1: (0.9, 0, 0), 25: (3, 3, 3), 49: (0, 0, 0)}), block((0, 0, 0), 2)
    assert "pushed out by 10 cm" in bake(shot, room)
    assert after(shot, 1) == about((0.8, 0.8, 0.8), 1e-3) and after(shot, 2) == about((0, 0, 0))
    assert keeps_the_promise(shot, 0.2, [room])


def test_a_fast_path_cannot_pass_a_thin_wall():
    shot = camera({10: (-50, 0, 0), 11: (50, 1, 0)}, radius=0.02, use_detours=False)
    bake(shot, wall := wall_at(0))
    assert after(shot, 2) == about((-0.02, 1, 0), 1e-3) and keeps_the_promise(shot, 0.02, [wall])


def test_keys_on_frames():
    shot = camera(INTO_A_WALL, key_mode="FRAMES")
    bake(shot, wall_at(1))
    assert (
        len(key_times(shot)) == 49
        and after(shot, 1) == about((0.8, 1, 0), 1e-3)
        and after(shot, 0.25) == about((0.5, 0.25, 0))
    )


def test_of_two_that_cross_the_later_name_gives_way():
    first, second = camera({1: (-1, 0, 0), 49: (1, 0, 0)}), camera({1: (0.05, -1, 0), 49: (0.05, 1, 0)})
    bake(first, second)
    assert after(first, 1) == about((0, 0, 0)) and stay_apart([first, second])


def test_other_modes_point_to_follow_for_a_follow_path():
    shot = on_a_circle(False)
    shot.carom.mode = "SLIDE"
    assert "set Mode to Follow" in refusal(shot, wall_at(1))


@pytest.mark.parametrize("smoothing", [0, 0.5])
def test_a_cut_away_from_a_wall_that_holds_it(smoothing):
    shot = camera({1: (0, 0, 0), 20: (0.95, 0, 0), 21: (5, 0, 0)}, smoothing=smoothing)
    for curve in curves(shot):
        curve.keyframe_points[1].interpolation = "CONSTANT"
    bake(shot, wall_at(1))
    assert (after(shot, 19.9 / 24)[0], after(shot, 20 / 24)[0]) == about((0.8, 5), 2e-3)


@pytest.mark.parametrize("end", [30, 49, 130])
@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT"])
def test_its_own_motion_goes_on_before_and_after_the_range(interpolation, end):
    keys = {1: (0, 0, 0), 49: (0, 3, 1), 120: (10, 4, 0)}
    shot = camera(keys, interpolation, use_scene_range=False, frame_start=20, frame_end=end)
    for curve in curves(shot):
        curve.extrapolation = "LINEAR"
    original, wished = key_dump(shot), trail(shot, 0, 6)
    for _ in range(2):
        bake(shot, wall_at(-5))
        assert trail(shot, 0, 6) == about(wished, 2e-4)
    clear(shot)
    assert key_dump(shot) == original
