"""Follow with gravity walks the level part of its path."""

import math

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, block, clear, curves, ground, key, last_for, scene, terrain, wall_at
from support.judge import keeps_the_promise, stays_clear
from support.playback import about, after, key_dump, key_times, trail
from support.walking import figure, on_a_route, ramp, round_path, stairs

CORNER = {1: (0, 0, 0), 25: (2, 1, 0), 49: (-1, 2, 0)}


@pytest.mark.parametrize("height", [0.25, 3.0, 0.0, -0.1, -2.0])
def test_on_a_floor_it_keeps_its_own_keys_wherever_they_are_drawn(height):
    walker, floor = on_a_route({frame: (x, y, height) for frame, (x, y, _) in CORNER.items()}, "BEZIER"), ground()
    wished, keys = trail(walker, 0, 2), key_dump(walker)
    assert not bake(walker, floor) and not walker.carom.events() and not walker.carom.last_bake.notes()
    assert trail(walker, 0, 2) == about(wished * (1, 1, 0) + (0, 0, 0.25), 5e-5)
    assert list(key_times(walker)) == [1, 25, 49]
    clear(walker)
    assert key_dump(walker) == keys


@pytest.mark.parametrize("height", [1.0, -0.1, -0.9])
def test_a_capsule_starts_with_its_feet_on_the_floor(height):
    walker = figure({1: (0, 0, height), 49: (2, 0, height)})
    assert not bake(walker, block((0, 0, -0.1), (9, 9, 0.2)))
    assert trail(walker, 0, 2, 3) == about(np.array([(0, 0, 0), (1, 0, 0), (2, 0, 0)]))


@pytest.mark.parametrize("height", [0.0, -0.1])
def test_one_that_starts_against_a_desk_is_pushed_aside_and_not_on_to_it(height):
    walker = figure({1: (0, 0, height), 49: (-2, 0, height)})
    assert "pushed out" in bake(walker, ground(), block((0.7, 0, 0.4), (1, 2, 0.8)))
    assert after(walker, 0) == about((-0.05, 0, 0), 1e-3) and after(walker, 2) == about((-2, 0, 0))


def test_it_walks_a_curve_with_two_keys():
    walker = on_a_route()
    round_path(walker)
    wished = trail(walker, 0, 2)
    assert not bake(walker, ground(-1))
    assert trail(walker, 0, 2) == about(np.add(wished, (0, 0, -0.75)), 2e-4) and len(key_times(walker)) == 2


@pytest.mark.parametrize("degrees", [10, 40, -30])
def test_on_a_slope_it_keeps_its_place_on_the_plan(degrees):
    walker, slope = on_a_route({1: (-1, 0, 0), 25: (1, 1, 0), 49: (3, 0, 0)}, "BEZIER"), ramp(degrees)
    wished, tilt = trail(walker, 0, 2), math.radians(degrees)
    assert not bake(walker, slope) and not walker.carom.last_bake.held_frames()
    path = trail(walker, 0, 2)
    assert path[:, :2] == about(wished[:, :2], 2e-3) and len(key_times(walker)) <= 16
    assert path[-1, 2] == about(3 * math.tan(tilt) + 0.25 / math.cos(tilt), 1e-3)
    assert keeps_the_promise(walker, 0.25, [slope])


def test_a_slope_that_is_too_steep_is_a_wall():
    walker = on_a_route({1: (-1, 0, 0), 49: (3, 1, 0)}, step_height=0.0, use_detours=False)
    assert "is stuck from frame" in bake(walker, ramp(60))
    assert after(walker, 2) == about((-0.25 * math.tan(math.radians(30)), 1, 0.25), 2e-3)


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
@pytest.mark.parametrize(("radius", "off"), [(0.25, 2e-3), (0.1, 0.03)])
@pytest.mark.parametrize("boxes", [False, True])
def test_stairs_up_and_down_do_not_hold_it_back(boxes, radius, off, interpolation):
    last_for(6)
    route = {1: (-1, 0, 0), 73: (3, 1, 0), 145: (-1, 0, 0)}
    walker, steps = on_a_route(route, interpolation, radius=radius, step_height=0.2), stairs(0.18, 0.28, 8, boxes)
    wished = trail(walker, 0, 6, 289)
    assert not bake(walker, *steps) and not walker.carom.last_bake.held_frames() and not walker.carom.events()
    path = trail(walker, 0, 6, 289)
    assert path[:, :2] == about(wished[:, :2], off) and path[[144, -1], 2] == about((1.44 + radius, radius))
    assert keeps_the_promise(walker, radius, steps) and len(key_times(walker)) <= 16 * (7 if radius > 0.18 else 12)


def test_a_pause_on_the_edge_of_a_step_stands_still():
    last_for(3)
    walker = on_a_route({1: (-1, 0, 0), 25: (0.16, 0, 0), 49: (0.16, 0, 0), 73: (2, 0, 0)})
    assert not bake(walker, *stairs(0.18, 0.28))
    height = 0.36 + math.sqrt(0.25**2 - 0.12**2)
    assert trail(walker, 1.1, 2) == about(np.tile((0.16, 0, height), (60, 1)), 3e-4)
    assert after(walker, 3) == about((2, 0, 1.15))


def test_over_a_drop_it_falls_and_goes_on():
    walker = on_a_route({1: (-1, 0, 5), 49: (7, 0, 5)})
    assert not bake(walker, ground(), block((-2, 0, 1), (4, 4, 2)))
    path = trail(walker, 0, 2, 49)
    assert path[:, 0] == about(np.linspace(-1, 7, 49), 1e-3) and len(key_times(walker)) <= 10
    assert path[12, 2] == about(2.25 - 0.5 * 9.81 * 0.25**2, 0.01) and path[-1, 2] == about(0.25)
    assert len(walker.carom.events()) == 1


def test_it_slides_along_a_wall():
    walker, colliders = on_a_route(CORNER, use_detours=False), [ground(), wall_at(1)]
    wished = trail(walker, 0, 2, 97)
    assert not bake(walker, *colliders)
    assert trail(walker, 0, 2, 97) == about(np.clip(wished, (-9, -9, 0.25), (0.75, 9, 9)), 0.02)
    assert np.array(walker.carom.last_bake.held_frames()) == about([(10, 35)], 1.3)
    assert keeps_the_promise(walker, 0.25, colliders) and len(key_times(walker)) <= 12
    assert len(walker.carom.events()) == 1


@pytest.mark.parametrize("smoothing", [0.0, 0.5])
@pytest.mark.parametrize("catch_up", [1.5, 3])
def test_it_hurries_back_no_faster_than_catch_up(catch_up, smoothing):
    last_for(6)
    route = {1: (-2, 0, 0), 145: (4, 0, 0)}
    walker = on_a_route(route, catch_up=catch_up, smoothing=smoothing, use_detours=False)
    colliders = [ground(), block((0, 0.3, 1), (1, 1, 2))]
    colliders[1].rotation_euler.z = 0.6
    assert not bake(walker, *colliders)
    path = trail(walker, 0, 6, 289)
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1) * 48
    assert speeds.max() <= 1.01 * catch_up and path[-1] == about((4, 0, 0.25)) and np.ptp(path[:, 2]) < 1e-3
    assert not smoothing or np.abs(np.diff(speeds)).max() < 0.2
    assert keeps_the_promise(walker, 0.25, colliders)


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_it_waits_on_a_lift_and_is_carried_up(interpolation):
    last_for(5)
    lift = block((0, 0, -0.1), (2, 2, 0.2))
    key(lift, "location", {30: (0, 0, -0.1), 90: (0, 0, 2.9)}, interpolation)
    colliders = [lift, block((-3, 0, -0.1), (4, 2, 0.2)), block((3, 0, 2.9), (4, 2, 0.2))]
    walker = on_a_route({1: (-2, 0, 0), 25: (0, 0, 0), 97: (0, 0, 0), 121: (2, 0, 0)})
    wished, ridden = trail(walker, 0, 5), trail(lift, 0, 5)
    assert not bake(walker, *colliders) and not walker.carom.last_bake.held_frames()
    assert trail(walker, 0, 5) == about(wished + ridden + (0, 0, 0.35), 2e-3) and len(key_times(walker)) <= 24
    assert stays_clear([walker], 0.25, colliders, 1)


@pytest.mark.parametrize("path", ["location", "rotation_euler"])
def test_on_ground_that_moves_sideways_it_keeps_its_place_on_the_plan(path):
    floor, walker = block((0, 0, -0.1), (30, 30, 0.2)), on_a_route(CORNER)
    key(floor, path, {1: (0, 0, -0.1), 49: (0, 5, -0.1)} if path == "location" else {1: (0, 0, 0), 49: (0, 0, 2)})
    wished = trail(walker, 0, 2)
    assert not bake(walker, floor) and not walker.carom.last_bake.held_frames()
    assert trail(walker, 0, 2) == about(np.add(wished, (0, 0, 0.25)), 3e-3) and len(key_times(walker)) <= 12


def test_a_moving_wall_pushes_it_and_it_comes_back():
    last_for(4)
    wall, walker = block((-1, 0, 1), (0.2, 4, 3)), on_a_route({1: (0, 0, 0)})
    key(wall, "location", {1: (-1, 0, 1), 25: (1, 0, 1), 37: (1, 0, 1), 61: (-1, 0, 1)})
    colliders = [wall, ground()]
    assert not bake(walker, *colliders)
    assert after(walker, 1.25) == about((1.35, 0, 0.25), 2e-3) and after(walker, 4) == about((0, 0, 0.25))
    assert (
        stays_clear([walker], 0.25, colliders, 2) and len(key_times(walker)) <= 30 and len(walker.carom.events()) <= 2
    )


def test_a_cut_stays_a_cut_and_lands_on_the_ground():
    walker = on_a_route({1: (0, 0, 2), 24: (1, 0, 2), 25: (5, 0, 2), 49: (6, 0, 2)})
    for curve in curves(walker, "location"):
        curve.keyframe_points[1].interpolation = "CONSTANT"
    assert not bake(walker, ground(), block((6, 0, 0.5), (4, 4, 1)))
    assert after(walker, 0.99) == about((1, 0, 0.25)) and after(walker, 1) == about((5, 0, 1.25))


def test_a_stop_surface_does_not_catch_it_and_keyed_gravity_does_not_move_it():
    floor, walker = ground(), on_a_route(CORNER)
    floor.carom_collider.response = "STOP"
    key(scene(), "gravity", {1: (0, 0, -9.81), 49: (3, 0, -5)})
    assert not bake(walker, floor) and after(walker, 2) == about((-1, 2, 0.25))


@pytest.mark.parametrize("seed", range(3))
def test_rough_ground_does_not_turn_it_from_its_route(seed):
    last_for(6)
    rng = np.random.default_rng(seed)
    hills = terrain(6, 24, lambda x, y: 0.4 * math.sin(x) * math.cos(y) + rng.uniform(-0.06, 0.06))
    walker = on_a_route({frame: (*rng.uniform(-4, 4, 2), 0) for frame in (1, 49, 97, 145)}, "BEZIER")
    wished = trail(walker, 0, 6, 145)
    assert not bake(walker, hills) and not walker.carom.last_bake.held_frames()
    assert trail(walker, 0, 6, 145)[:, :2] == about(wished[:, :2], 3e-3) and keeps_the_promise(walker, 0.25, [hills])


def test_a_figure_takes_steps_by_its_size_until_step_height_is_set():
    route, steps = {1: (-1, 0, 0), 49: (2, 0, 0)}, stairs(0.3, 0.4, 3)
    walker, twin = figure(route, use_detours=False), figure(route)
    assert not bake(walker, *steps) and after(walker, 2) == about((2, 0, 0.9))
    twin.carom.copy_from(walker.carom)
    assert not bake(twin, *steps) and after(twin, 2) == about((2, 0, 0.9))
    twin.carom.step_height = 0.0
    assert "is stuck" in bake(twin, *steps)
    sphere = ball((-1, 0, 0.25), (2, 0, 0), mode="SLIDE", use_gravity=True, collide_bodies=False)
    bake(sphere, *stairs(0.1, 0.4, 3))
    assert after(sphere, 2)[2] == about(0.25)


def eye(route, **settings):
    camera = add("Camera", bpy.data.cameras.new("Camera"))
    for name, value in {"enabled": True, "mode": "FOLLOW", "use_gravity": True, "radius": 0.25, **settings}.items():
        setattr(camera.carom, name, value)
    camera.carom.shape = "CAPSULE"
    key(camera, "location", route)
    return camera


def test_a_camera_glides_over_stairs_at_eye_height():
    last_for(7)
    steps, route = stairs(0.18, 0.28, 12), {1: (-2, 0, 1.6), 85: (5, 0, 1.6), 169: (-2, 0, 1.6)}
    camera = eye(route)
    bake(camera, *steps)
    stepping, count = trail(camera, 0, 7, 337), len(key_times(camera))
    camera.carom.step_smoothing = 1.1
    assert not bake(camera, *steps)
    path = trail(camera, 0, 7, 337)
    rise = path[:, 2] - stepping[:, 2]
    assert path[:, :2] == about(stepping[:, :2], 1e-3) and rise.min() > -1e-3 and rise.max() < 0.18
    assert rise[[0, 168, -1]] == about([0] * 3, 1e-3) and path[:, 2].max() < stepping[168, 2] + 0.01
    bumps = [np.abs(np.diff(each[:, 2], 2)).max() for each in (path, stepping)]
    assert bumps[0] < 0.1 * bumps[1] and len(key_times(camera)) < 0.5 * count


def test_a_camera_that_glides_still_falls_down_a_shaft():
    camera = on_a_route({1: (-1, 0, 5), 25: (2, 0, 5)}, step_smoothing=1.0, use_detours=False)
    bake(camera, ground(), block((-2, 0, 2), (4, 4, 4)), wall_at(0.6))
    assert after(camera, 2) == about((0.35, 0, 0.25), 0.01 * 0.25)


def test_a_camera_does_not_glide_into_a_low_ceiling():
    last_for(3)
    colliders = [*stairs(0.18, 0.28, 1), block((-1.75, 0, 0.62), (2.5, 4, 0.2))]
    camera = on_a_route({1: (-2, 0, 0.25), 73: (4, 0, 0.25)}, step_smoothing=2.0)
    assert not bake(camera, *colliders) and after(camera, 3) == about((4, 0, 0.43))
    assert keeps_the_promise(camera, 0.25, colliders)
