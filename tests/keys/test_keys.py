"""The keys themselves: few, storable, and right where Blender's float32 playback is at its weakest."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, curves, ground, ribbon, scene, wall_at
from support.judge import keeps_the_promise
from support.playback import about, key_dump, key_times, on_frame
from support.rebound import WALL_X, rebounder, rebounds


def start_at(frame, length):
    scene().frame_end = frame + length
    scene().frame_start = frame


def bent_duct(turn=3):
    angles = np.linspace(0, turn, round(5 * turn) + 1)
    return [ribbon([(r * math.sin(a), 1 - r * math.cos(a), 0) for a in angles], (0, 0, 1)) for r in (0.96, 1.04)]


def test_a_key_sits_on_the_impacts_sub_frame():
    shot = ball(velocity=(7, 0, 0))
    bake(shot, wall_at(WALL_X))
    assert list(key_times(shot)) == pytest.approx([1, 1 + 24 / 7, 49], abs=1e-6)
    assert {curve.group.name for curve in curves(shot)} == {"Object Transforms"}


def test_frames_mode_keys_every_whole_frame_on_the_path():
    shot = rebounder(key_mode="FRAMES")
    bake(shot, wall_at(WALL_X))
    assert list(key_times(shot)) == list(range(1, 50))
    assert rebounds(shot)
    assert len(shot.carom.events()) == 1


@pytest.mark.parametrize("speed", [1000, 10_000])
def test_crowded_keys_are_thinned_so_that_an_update_merges_none(speed):
    start_at(1, 6)
    room, shot = block((0, 0, 0), 2), ball(velocity=np.array((0.31, 0.57, 0.76)) * speed, radius=0.01)
    assert not bake(shot, room)
    written = key_dump(shot)
    for curve in curves(shot):
        curve.update()
    assert key_dump(shot) == written
    assert keeps_the_promise(shot, 0.01, [room], between=1)


def test_crowded_keys_that_the_promise_needs_are_kept_and_are_no_warning():
    duct, shot = bent_duct(), ball((0.03, 0, 0), (2000, 1500, 0), 0.01)
    assert not bake(shot, *duct) and np.diff(key_times(shot)).min() < 0.01
    assert keeps_the_promise(shot, 0.01, duct)


def test_late_in_the_timeline_crowded_keys_give_up_pace_and_not_clearance():
    start_at(90_000, 10)
    duct, shot = bent_duct(), ball((0.03, 0, 0), (300, 3000, 0), 0.01)
    assert "not its pace" in bake(shot, *duct)
    assert keeps_the_promise(shot, 0.01, duct)


def test_where_keys_cannot_hold_the_path_the_bake_says_so():
    start_at(900_000, 1)
    duct, shot = bent_duct(math.tau), ball((0.03, 0, 0), (2000, 1500, 0), 0.01)
    assert "may pass through surfaces from frame 900000" in bake(shot, *duct)
    assert (np.diff(key_times(shot)) > 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("frame", [900, 2000, 30_000, 130_000])
def test_arcs_play_true_late_in_the_timeline(frame):
    start_at(frame, 1500)
    room, shot = block((20, 20, 20), 6), ball((20, 20, 22), (0.3, 0.2, 0), 0.05, use_gravity=True)
    bake(shot, room)
    assert keeps_the_promise(shot, 0.05, [room], between=1)


@pytest.mark.slow
def test_no_segment_plays_zero_just_before_a_key_across_a_power_of_two():
    start_at(1000, 80)
    shots = [ball((5, 0, height), radius=0.1, use_gravity=True) for height in np.linspace(1, 5, 150)]
    bake(*shots, ground())
    for shot in shots:
        before_keys = np.nextafter(key_times(shot)[1:].astype(np.float32), np.float32(0))
        assert min(curves(shot)[2].evaluate(frame) for frame in before_keys.tolist()) > 0.099


def test_a_tiny_ball_falling_a_long_way_does_not_dip_into_the_floor():
    start_at(1, 400)
    floor, shot = ground(), ball((0, 0, 800), radius=0.001, use_gravity=True, bounciness=0)
    bake(shot, floor)
    landing = 1 + 24 * math.sqrt(2 * 799.999 / GRAVITY)
    assert on_frame(shot, landing - 100) == about((0, 0, 800 - GRAVITY / 2 * ((landing - 101) / 24) ** 2), 1e-2)
    assert keeps_the_promise(shot, 0.001, [floor])
    assert len(key_times(shot)) <= 8
