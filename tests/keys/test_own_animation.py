"""The user's own keys, strips and actions survive a bake, and come back with Clear."""

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, clear, curves, duplicate, key, wall_at
from support.playback import about, after, key_dump, key_times, matrix_on, on_frame, show, trail
from support.rebound import WALL_X, rebounder, rebounds

LATE = {"use_scene_range": False, "frame_start": 25, "frame_end": 49}


@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR", "BEZIER"])
@pytest.mark.parametrize(
    "frames", [(1, 10, 25, 40, 70), (1, 10, 40, 70), (1, 10), (1, 90), (30, 40), (60, 70)], ids=str
)
def test_own_keys_play_as_before_up_to_the_range_and_come_back_whole(frames, interpolation):
    shot = rebounder(**LATE)
    key(shot, "location", {frame: (0, np.sin(frame), frame / 9) for frame in frames}, interpolation)
    key(shot, "scale", {1: (1, 1, 1), 60: (2, 2, 2)}, "BEZIER")
    own, lead_in, action = key_dump(shot), trail(shot, 0, 1), shot.animation_data.action
    for _ in range(2):
        assert "easing" not in bake(shot)
        assert trail(shot, 0, 1) == about(lead_in, 1e-5)
        assert after(shot, 2) == about(lead_in[-1] + (2, 0, 0))
    assert {f for f in frames if not 25 <= f <= 49} < set(key_times(shot))
    assert key_dump(shot)["scale", 0] == own["scale", 0]
    clear(shot)
    assert (key_dump(shot), shot.animation_data.action) == (own, action)


@pytest.mark.parametrize("frames", [(1, 10, 25, 40), (1, 10)], ids=str)
def test_keys_before_the_range_are_not_even_reshaped_where_they_need_not_be(frames):
    shot = rebounder(**LATE)
    key(shot, "location", {frame: (0, np.sin(frame), frame / 9) for frame in frames}, "BEZIER")
    own = key_dump(shot)
    bake(shot)
    assert all(keys[:2] == own[channel][:2] for channel, keys in key_dump(shot).items())


def test_a_start_inside_an_easing_curve_is_named():
    shot = rebounder(**LATE)
    key(shot, "location", {1: (0, 0, 0), 40: (0, 5, 0)}, "BOUNCE")
    assert "easing" in bake(shot)


def test_a_new_first_frame_takes_its_start_from_the_own_keys():
    shot = rebounder(**LATE)
    key(shot, "location", {1: (0, 0, 0), 49: (0, 48, 0)})
    bake(shot)
    shot.carom.frame_start = 37
    bake(shot)
    assert trail(shot, 1, 2, 3) == about([(0, 24, 0), (0, 36, 0), (1, 36, 0)])


def test_a_shared_action_is_left_alone_and_shared_again_after_clear():
    shot = rebounder()
    key(shot, "location", {1: (0, 0, 0), 49: (0, 7, 0)})
    twin, own = duplicate(shot), key_dump(shot)
    for _ in range(2):
        bake(shot, wall_at(WALL_X))
    assert rebounds(shot) and key_dump(twin) == own
    clear(shot)
    assert shot.animation_data.action == twin.animation_data.action
    assert (key_dump(shot), len(bpy.data.actions)) == (own, 1)


def test_two_bodies_that_share_an_action_bake_and_clear_together():
    shot = rebounder()
    key(shot, "location", {1: (0, 0, 0), 49: (0, 7, 0)})
    twin, own = duplicate(shot), key_dump(shot)
    twin.carom.speed, twin.carom.collide_bodies = 1, False
    bake(shot, twin)
    assert [after(obj, 1)[0] for obj in (shot, twin)] == pytest.approx([2, 1])
    clear(shot, twin)
    assert key_dump(shot) == key_dump(twin) == own
    assert shot.animation_data.action == twin.animation_data.action


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have no slots")
def test_other_slots_of_its_action_are_left_alone():
    shot, other = rebounder(), add("Other")
    key(shot, "scale", {1: (1, 1, 1)})
    data = other.animation_data_create()
    data.action = shot.animation_data.action
    data.action_slot = data.action.slots.new("OBJECT", "Other")
    key(other, "location", {1: (0, 0, 0), 49: (0, 7, 0)})
    own = key_dump(other)
    bake(shot, wall_at(WALL_X))
    assert rebounds(shot) and key_dump(other) == own and len(bpy.data.actions) == 1


def test_own_keys_moved_in_time_along_with_the_bake_come_back_there():
    shot = rebounder(**LATE)
    key(shot, "location", {1: (0, 0, 0), 20: (0, 2, 0), 25: (0, 3, 0), 30: (0, 4, 0), 52: (0, 5, 0)})
    bake(shot)
    for curve in curves(shot):
        for point in curve.keyframe_points:
            point.co.x += 12
    clear(shot)
    assert [point.co[:] for point in curves(shot)[1].keyframe_points] == [(13, 0), (32, 2), (37, 3), (42, 4), (64, 5)]


def test_an_earlier_take_can_still_be_cleared_after_a_later_one():
    shot = rebounder()
    key(shot, "location", {1: (0, 0, 0), 20: (0, 2, 0)})
    data, own = shot.animation_data, key_dump(shot)
    take = data.action
    bake(shot)
    data.action = None
    bake(shot)
    data.action = take
    if hasattr(data, "action_slot"):
        data.action_slot = take.slots[0]
    clear(shot)
    assert key_dump(shot) == own and not take.keys()


@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR", "BEZIER"])
@pytest.mark.parametrize("frames", [(1, 10, 25), (1, 10, 40), (1, 10)], ids=str)
def test_a_push_out_and_a_turn_happen_at_the_start_and_not_before(frames, interpolation):
    shot = rebounder(face_path=True, **LATE)
    key(shot, "location", {frame: (0, frame / 9, 0) for frame in frames}, interpolation)
    key(shot, "rotation_euler", {frame: (0, 1, frame / 9) for frame in frames}, interpolation)
    own, times = key_dump(shot), np.linspace(1, 24.98, 30)
    lead_in = [matrix_on(shot, frame) for frame in times]
    for _ in range(2):
        assert "pushed out" in bake(shot, wall_at(-0.1))
        assert np.array([matrix_on(shot, frame) for frame in times]) == about(lead_in, 1e-5)
        assert on_frame(shot, 25)[0] == pytest.approx(0.15)
    clear(shot)
    assert key_dump(shot) == own


def test_linear_extrapolation_stays_before_the_range_and_does_not_run_on_after_it():
    shot = rebounder(**LATE)
    key(shot, "location", {25: (0, 0, 0), 37: (0, 6, 0)})
    for curve in curves(shot):
        curve.extrapolation = "LINEAR"
    for _ in range(2):
        bake(shot)
        assert trail(shot, 0, 3, 4) == about([(0, -12, 0), (0, 0, 0), (2, 0, 0), (2, 0, 0)])


def test_an_elastic_last_key_does_not_start_to_wobble():
    shot = rebounder(**LATE)
    key(shot, "location", {1: (0, 0, 0), 10: (0, 5, 0)}, "ELASTIC")
    own, lead_in = key_dump(shot), trail(shot, 0, 1)
    bake(shot)
    assert trail(shot, 0, 1) == about(lead_in)
    clear(shot)
    assert key_dump(shot) == own


def test_a_run_up_in_an_nla_strip_plays_and_is_inherited_at_every_bake():
    shot = ball(inherit_velocity=True, **LATE)
    key(shot, "location", {1: (-3, 0, 0), 25: (0, 0, 0)})
    data = shot.animation_data
    data.nla_tracks.new().strips.new("Run-up", 1, data.action)
    data.action = None
    for start, now in ((25, 1), (25, 7), (13, 13), (19, 40)):
        shot.carom.frame_start = start
        show(now)
        bake(shot)
        assert trail(shot, 0, 2, 9)[:, 0] == about(np.linspace(-3, 3, 9))
    clear(shot)
    assert data.action_extrapolation == "HOLD"
