"""Bodies that lack room: those that start in each other, those that are squeezed, and those that have stopped."""

import itertools

import bpy
import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, refusal, sheet, wall_at
from support.emitting import emit
from support.heaps import bead, centres_after, column
from support.judge import keeps_the_promise, stay_apart, stays_clear
from support.playback import about, after, scene_dump
from support.rolling import ideal, lathed, weightless


def lattice(step, counts=(3, 3, 3), **settings):
    spots = itertools.product(*((np.arange(count) - (count - 1) / 2) * step for count in counts))
    return [bead(np.add(spot, (0, 0, 0.1 + step * counts[2] / 2)), **settings) for spot in spots]


def test_two_that_overlap_at_the_start_are_both_pushed_out():
    first, second = ball(), ball((0.45, 0, 0))
    bake(first, second)
    assert centres_after([first, second], 2) == about([(-0.025, 0, 0), (0.475, 0, 0)], 5e-4)
    assert "pushed out by 2.4" in second.carom.last_bake.warnings()[0]


@pytest.mark.parametrize("frame", [12, 30, 47])
def test_a_kept_heap_goes_on_without_a_warning(frame):
    balls, walls = [bead(spot) for spot in column(80, 0.45)], block((0, 0, 3), (0.95, 0.95, 6))
    bake(*balls, walls)
    kept = centres_after(balls, (frame - 1) / 24)
    bpy.context.scene.frame_set(frame)
    bpy.ops.carom.keep_and_continue()
    assert bake(*balls, walls) == ""
    assert centres_after(balls, (frame - 1) / 24) == about(kept, 2e-3)


@pytest.mark.parametrize("as_instances", [False, True])
@pytest.mark.parametrize("height", [3, 0.05])
def test_an_emission_warns_of_starting_in_a_collider_and_not_in_itself(as_instances, height, capfd):
    last_for(0.5)
    floor, source = ground(), bead((0, 0, height))
    source.carom.emit_collide, source.carom.emit_instances, source.carom.emit_launch_frames = True, as_instances, 5
    emit(source, floor, count=20)
    assert ("pushed out" in capfd.readouterr().out) == (height < 0.1)


def test_bodies_launched_from_one_point_start_on_the_sides_that_they_fly_to():
    left, right = ball(velocity=(-2, 0, 0)), ball(velocity=(2, 0, 0))
    bake(left, right)
    assert centres_after([left, right], 1) == about([(-2.25, 0, 0), (2.25, 0, 0)], 1e-3) and not left.carom.events()


@pytest.mark.parametrize("step", [0.18, 0.1, 0])
def test_an_array_that_is_too_tight_is_eased_apart_without_a_burst(step):
    weightless()
    balls, walls = lattice(step), block((0, 0, 1.5), (0.5, 0.5, 3))
    bake(*balls, walls)
    starts = centres_after(balls, 0)
    assert stay_apart(balls, 1) and centres_after(balls, 2) == about(starts, 2e-3)
    assert (np.abs(starts[:, :2]) < 0.151).all() and starts[:, 2].min() > 0.099 and starts[:, 2].max() < 1.5


def test_a_throng_from_one_point_is_spread_out_on_its_own_side_of_a_wall():
    last_for(0.25)
    launches = np.random.default_rng(0).normal(size=(120, 3))
    balls = [ball((0, 0, 0.3), launch, 0.1) for launch in launches]
    bake(*balls, ground())
    starts = centres_after(balls, 0)
    assert stay_apart(balls, 1) and starts[:, 2].min() > 0.099 and np.abs(starts).max() < 1.5
    assert np.corrcoef(starts[:, 0], launches[:, 0])[0, 1] > 0.8


def test_a_row_that_is_too_long_for_its_box_buckles():
    balls = lattice(0.12, (6, 1, 1))
    bake(*balls, block((0, 0, 1), (0.8, 1, 2)))
    assert stay_apart(balls, 1) and np.abs(centres_after(balls, 0)[:, 0]).max() < 0.301


def test_more_balls_than_a_closed_box_holds_are_refused():
    balls, walls = lattice(0.05), block((0, 0, 0.2), 0.4)
    bake(balls[0], walls)
    bake_before = scene_dump()[0][balls[0].name][1]
    message = refusal(*balls, walls)
    assert "has no room at frame 1" in message and "fewer or smaller" in message
    assert scene_dump()[0][balls[0].name][1] == bake_before and not balls[1].animation_data


def test_balls_that_are_born_in_each_other_are_set_down_beside_them():
    last_for(1)
    balls = [bead((0, 0, 1), use_scene_range=False, frame_start=1 + i, frame_end=25) for i in range(12)]
    bake(*balls, ground())
    for frame in range(1, 25):
        born = centres_after(balls[:frame], (frame - 1) / 24)
        assert (np.linalg.norm(born[:, None] - born, axis=2) + np.eye(len(born))).min() >= 0.198


def press(depth, x=0.0):
    """It comes down to this far into a ball of radius 0.1 on the floor, after a second, and goes up again."""
    foot = block((x, 0, 1), (0.3, 0.3, 0.4))
    key(foot, "location", {1: (x, 0, 1), 25: (x, 0, 0.4 - depth), 49: (x, 0, 1)})
    return foot


@pytest.mark.parametrize("mode", ["ROLL", "REFLECT"])
def test_a_ball_that_is_squeezed_in_the_air_falls_once_it_is_free(mode):
    last_for(4)
    lift, roof = block((0, 0, 0.45), (1, 1, 0.1)), block((0, 0, 1.05), (1, 1, 0.1))
    key(lift, "location", {1: (0, 0, 0.45), 25: (0, 0, 0.77), 49: (0, 0, -0.2)})
    body = ball((0, 0, 0.6), radius=0.1, mode=mode, use_gravity=True, bounciness=0.3)
    assert "stands still in frames 23 to 26" in bake(body, ground(), lift, roof)
    assert after(body, 4)[2] == about(0.1, 1e-3) and body.carom.last_bake.outcome == "AT_REST"


@pytest.mark.parametrize("depth", [0.005, 0.25])
@pytest.mark.parametrize("arrival", [1.0, 2.0])
def test_a_ball_that_is_trodden_on_stays_solid_and_is_not_carried_off(depth, arrival):
    last_for(3)
    trodden = ideal((0, 0, 0.1), restitution=1)
    striker = ideal((0, -0.11 - 0.2 * arrival, 0.02), (0, 0.2, 0), 0.02, restitution=1)
    foot = press(depth)
    foot.scale.xy = 0.3, 0.1
    bake(trodden, striker, ground(), foot)
    assert stay_apart([trodden, striker], 2) and after(trodden, 3)[2] == about(0.1, 2e-3)
    assert after(striker, 3)[1] < after(trodden, 3)[1] - 0.08


def test_a_follow_body_goes_on_after_a_squeeze():
    last_for(3)
    key(camera := ball((0, 0, 0.1), radius=0.1, mode="FOLLOW"), "location", {49: (0, 0, 0.1), 73: (2, 0, 0.1)})
    assert "is crushed" in bake(camera, ground(), press(0.02))
    assert after(camera, 3) == about((2, 0, 0.1), 1e-3)


def test_a_squeezed_row_stays_solid_and_goes_on():
    last_for(4)
    piston, row = block((-1.5, 0, 0), 1), [ideal((0.2 * i, 0, 0.1)) for i in range(3)]
    key(piston, "location", {1: (-1.5, 0, 0), 49: (-0.55, 0, 0), 73: (-1.5, 0, 0)})
    floor = ground()
    key(floor, "hide_render", {1: False, 85: True})
    bake(*row, piston, wall_at(0.5), floor)
    assert '"Cube", "Ball.001" at frame 46.5' in row[0].carom.last_bake.warnings()[0] and stay_apart(row, 2)
    assert centres_after(row, 4)[:, 2] == about([0.1 - GRAVITY / 8] * 3, 1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_heap_under_a_press_stays_solid_and_settles_again(seed):
    last_for(5)
    rng = np.random.default_rng(seed)
    width, ram = rng.uniform(0.28, 0.36), block((0, 0, 2.5), (1, 1, 1))
    balls = [bead(spot, friction=rng.uniform(0.1, 0.6)) for spot in column(int(rng.integers(14, 22)), width)]
    key(ram, "location", {20: (0, 0, 2.5), int(rng.integers(24, 49)): (0, 0, 0.7), 61: (0, 0, 2.5)})
    bake(*balls, ram, cup := lathed([(0, 0), (width, 0), (width, 3)], 24))
    records = [body.carom.last_bake for body in balls]
    assert any("is crushed" in text for record in records for text in record.warnings())
    assert {record.outcome for record in records} == {"AT_REST"} and stay_apart(balls, 2)
    assert all(keeps_the_promise(body, 0.1, [cup], between=1) for body in balls[:4])


@pytest.mark.parametrize("how", ["max impacts", "stop surface"])
@pytest.mark.parametrize("pusher", ["collider", "follow body"])
def test_balls_that_have_stopped_are_pushed_along_and_stay_where_they_are_left(how, pusher):
    wall = wall_at(0.75)
    wall.carom_collider.response = "STOP" if how == "stop surface" else wall.carom_collider.response
    row = [ball((0, y, 0), (2, 0, 0), max_bounces=int(how == "max impacts")) for y in (0, 0.6)]
    broom = sheet((0, 0, 0), (0.2, 0, 0), (0, 0, 1)) if pusher == "collider" else ball(mode="FOLLOW")
    front = 0 if pusher == "collider" else 0.25
    key(broom, "location", {13: (0.5, -1 - front, 0), 37: (0.5, 1 - front, 0)})
    bake(*row, wall, broom)
    assert centres_after(row, 2) == about([(0.5, 1.25, 0), (0.5, 1.75, 0)], 5e-3) and stay_apart(row)
    assert not any(body.carom.last_bake.warnings() for body in row)
    assert stay_apart([*row, broom]) if front else stays_clear(row, 0.25, [broom])


def test_a_ball_that_has_stopped_gives_way_to_one_that_a_collider_drives_into_it():
    stopped, between = ball(velocity=(2, 0, 0), max_bounces=1), ball((0.5, -1, 0), bounciness=0)
    broom = gliding(sheet((0.5, -2, 0), (0.2, 0, 0), (0, 0, 1)), (0, 1.5, 0))
    assert not bake(between, stopped, wall_at(0.75), broom)
    assert centres_after([between, stopped], 2)[:, 1] == about((1.25, 1.75), 5e-3) and stay_apart([between, stopped])
