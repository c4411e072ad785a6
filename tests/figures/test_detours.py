"""Where sliding would leave a Follow body stuck, it finds a way round."""

import math

import bpy
import numpy as np
import pytest
from levels import HEIGHT, RADIUS, Places, boxes, hills, offices, traveller

from support.build import (
    add,
    bake,
    ball,
    block,
    clear,
    curves,
    gliding,
    ground,
    key,
    last_for,
    launch,
    primitive,
    scene,
)
from support.judge import distance_to, keeps_the_promise, stay_apart, stays_clear, triangles_of
from support.playback import about, after, key_dump, key_times


def camera(keys, interpolation="LINEAR", seconds=8, **settings):
    """`keys` are by the second."""
    last_for(seconds)
    obj = launch(add("Camera"), (0, 0, 0), **{"mode": "FOLLOW", "radius": 0.2, **settings})
    key(obj, "location", {1 + 24 * time: place for time, place in keys.items()}, interpolation)
    return obj


def figure(keys, seconds=8, **settings):
    last_for(seconds)
    obj = boxes([((-RADIUS, RADIUS), (-0.2, 0.2), (0, HEIGHT))], "Figure")
    launch(obj, (0, 0, 0), mode="FOLLOW", use_gravity=True, shape="CAPSULE", step_height=0.25, **settings)
    key(obj, "location", {1 + 24 * time: place for time, place in keys.items()})
    return obj


def wall(x, door=None, width=0.9, reach=4):
    """Across the X axis, with a door whose middle is at this Y."""
    if door is None:
        return [((x - 0.05, x + 0.05), (-reach, reach), (0, 3))]
    left, right = door - width / 2, door + width / 2
    parts = (((-reach, left), (0, 3)), ((right, reach), (0, 3)), ((left, right), (2.1, 3)))
    return [((x - 0.05, x + 0.05), *part) for part in parts]


def hall(*parts, length=6, reach=4):
    return boxes([((-length, length), (-reach, reach), (0, 3)), *(part for each in parts for part in each)])


def path_of(body, per_frame=1):
    frames = np.arange(1, scene().frame_end + 1e-6, 1 / per_frame)
    return np.array([[curve.evaluate(frame) for curve in curves(body, "location")] for frame in frames])


def velocities(body, axes=3):
    return np.diff(path_of(body)[:, :axes], axis=0) * 24


def speeds(body, axes=3):
    return np.linalg.norm(velocities(body, axes), axis=1)


def stands_clear(body, level):
    triangles, spine = triangles_of(level), np.linspace(RADIUS, HEIGHT - RADIUS, 13)
    low, high = triangles.min(axis=1) - RADIUS, triangles.max(axis=1) + RADIUS
    for feet in path_of(body)[::3]:
        near = triangles[((low <= np.add(feet, (0, 0, HEIGHT))) & (high >= feet)).all(axis=1)]
        assert min(distance_to(np.add(feet, (0, 0, up)), near) for up in spine) > 0.99 * RADIUS
    return True


ACROSS, ON_FOOT = {0: (-4, 0, 1.6), 8: (4, 0, 1.6)}, {0: (-4, 0, 0), 8: (4, 0, 0)}


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
@pytest.mark.parametrize(("door", "width"), [(2, 0.9), (-3, 0.9), (1.13, 0.46)])
def test_a_camera_takes_the_door_smoothly_and_on_time(door, width, interpolation):
    level, shot = hall(wall(0, door, width)), camera(ACROSS, interpolation)
    assert not bake(shot, level) and "takes a way round" in shot.carom.last_bake.notes()[0]
    assert after(shot, 0) == about(ACROSS[0]) and after(shot, 8) == about(ACROSS[8])
    assert speeds(shot).sum() / 24 < 1.1 * 2 * math.hypot(4, door) and speeds(shot)[24:-24].min() > 0.5
    assert np.linalg.norm(np.diff(velocities(shot), axis=0), axis=1).max() * 24 < (5 if width > 0.5 else 25)
    assert keeps_the_promise(shot, 0.2, [level]) and len(key_times(shot)) < 30


def test_a_figure_takes_the_door_on_the_ground_and_not_the_window():
    level = hall([((-0.05, 0.05), (-4, 2), (0, 1)), ((-0.05, 0.05), (2.9, 4), (0, 3))])
    body = figure(ON_FOOT)
    assert not bake(body, level)
    path = path_of(body)
    assert path[-1] == about(ON_FOOT[8], 1e-3) and np.abs(path[:, 2]).max() < 1e-3 and path[:, 1].max() > 2.3
    assert stands_clear(body, level) and not body.carom.events()


def test_it_keeps_to_its_path_but_round_each_desk():
    desks = boxes([((x, x + 1), (-0.8, 0.8), (0.7, 0.75)) for x in (10, 30)])
    body = figure({0: (0, 0, 0), 40: (40, 0, 0)}, seconds=40)
    assert not bake(body, desks, ground(reach=50))
    for second in (0, 5, 17, 23, 37, 40):
        assert after(body, second) == about((second, 0, 0), 2e-3)
    assert 1.1 < np.abs(path_of(body)[:, 1]).max() < 1.6 and speeds(body).min() > 0.7 and stands_clear(body, desks)


def test_it_takes_a_narrow_door_nearby_before_a_wide_one_far_off():
    level = hall([((-0.05, 0.05), (-9, 1), (0, 3)), ((-0.05, 0.05), (1.5, 12), (0, 3))], reach=12)
    shot = camera(ACROSS, catch_up=4)
    assert not bake(shot, level)
    assert speeds(shot).sum() / 24 < 9.5


def test_it_still_visits_the_room_that_its_keys_go_into_and_out_of():
    level, keys = hall(wall(0, 2)), {0: (-4, 0, 1.6), 6: (3, 0, 1.6), 8: (3, 0, 1.6), 14: (-4, -1, 1.6)}
    shot = camera(keys, seconds=14)
    assert not bake(shot, level)
    assert after(shot, 7) == about(keys[6]) and after(shot, 14) == about(keys[14])
    assert keeps_the_promise(shot, 0.2, [level])


def test_it_waits_for_its_keys_to_set_off():
    shot = camera({0: (-2, 0, 1.6), 3: (-2, 0, 1.6), 8: (2, 0, 1.6)})
    assert not bake(shot, hall(wall(0, 1.5)))
    assert after(shot, 2.4) == about((-2, 0, 1.6)) and after(shot, 8) == about((2, 0, 1.6))


@pytest.mark.parametrize("make", [camera, figure])
@pytest.mark.parametrize("catch_up", [1.2, 2])
def test_it_keeps_to_catch_up_and_arrives_late_if_it_must(make, catch_up):
    up = 1.6 * (make is camera)
    body = make({0: (-1.5, 0, up), 3: (1.5, 0, up)}, seconds=9, catch_up=catch_up)
    assert not bake(body, hall(wall(0, 3)))
    assert speeds(body).max() <= catch_up * 1.001 and after(body, 9) == about((1.5, 0, up), 1e-3)


def test_a_body_that_cannot_quite_arrive_says_how_far_off_it_is():
    shot = camera({0: (-1.5, 0, 1.6), 3: (1.5, 0, 1.6)}, seconds=3)
    warning = bake(shot, hall(wall(0, 3)))
    assert "still on its way round" in warning and "Catch Up" in warning and after(shot, 3)[0] > 0
    assert speeds(shot).max() <= 2.001


@pytest.mark.parametrize("make", [camera, figure])
@pytest.mark.parametrize("door", [None, 2])
def test_without_a_way_it_waits_at_the_wall_and_says_so(make, door):
    body, radius = (camera(ACROSS), 0.2) if make is camera else (figure(ON_FOOT), RADIUS)
    assert "finds no way round" in bake(body, hall(wall(0, door, 1.9 * radius)))
    assert after(body, 8)[0] == about(-0.05 - radius, 1e-3) and body.carom.last_bake.outcome == "STUCK"


def test_a_path_that_ends_inside_a_closed_box_is_stuck_there():
    shot = camera(ACROSS)
    assert "finds no way round" in bake(shot, block((4, 0, 1.6), 2))
    assert after(shot, 8) == about((2.8, 0, 1.6), 1e-3)


def test_it_can_be_switched_off():
    shot = camera(ACROSS, use_detours=False)
    assert "Lead its path round" in bake(shot, hall(wall(0, 2)))
    assert after(shot, 8)[0] == about(-0.25, 1e-3)


def test_where_sliding_will_do_nothing_changes():
    pillar = primitive("cylinder", radius=0.5, depth=6, location=(0, 0.4, 0))
    bake(shot := camera(ACROSS), pillar)
    keys, shot.carom.use_detours = key_dump(shot), False
    bake(shot, pillar)
    assert key_dump(shot) == keys


def test_a_cut_stays_a_cut_and_each_side_has_its_own_way_round():
    shot = camera({0: (-3, 0, 1.6), 6: (3, 0, 1.6), 7: (-3, 1, 1.6), 13: (3, 1, 1.6)}, seconds=13)
    for curve in curves(shot):
        curve.keyframe_points[1].interpolation = "CONSTANT"
    assert not bake(shot, hall(wall(0, 2.5)))
    assert [after(shot, time) for time in (6.95, 7, 13)] == about([(3, 0, 1.6), (-3, 1, 1.6), (3, 1, 1.6)])


def test_it_waits_for_a_door_that_opens_and_goes_round_one_that_stays_shut():
    level, door = hall(wall(0, 0, 6.5)), block((0, -1, 1.5), (0.1, 5, 3))
    key(door, "location", {150: (0, -1, 1.5), 160: (0, -1, 4.5)})
    shot = camera({0: ACROSS[0], 6: ACROSS[8]}, seconds=10)
    assert not bake(shot, level, door)
    assert np.abs(path_of(shot)[:, 1]).max() < 0.01
    key(door, "location", {160: (0, -1.1, 1.5)})
    assert not bake(shot) and after(shot, 10) == about(ACROSS[8]) and stays_clear([shot], 0.2, [level, door], 1)


def test_it_goes_round_a_locked_body_that_stands_squarely_in_its_way():
    other, shot = ball((0, 0, 1.6), radius=1), camera(ACROSS)
    bake(other)
    other.carom.locked = True
    assert not bake(shot) and after(shot, 8) == about(ACROSS[8]) and stay_apart([shot, other], per_frame=2)


def two_storeys():
    """The stairs are at one side, and rise along X to a gallery over the far half."""
    stairs = [((-3 + 0.3 * n, 1.5), (2.8, 4), (0.2 * n, 0.2 * n + 0.2)) for n in range(14)]
    return boxes([((-6, 6), (-4, 4), (0, 6)), ((1.5, 6), (-4, 4), (2.6, 2.8)), *stairs])


@pytest.mark.parametrize("backwards", [False, True])
def test_a_figure_keyed_to_another_floor_takes_the_stairs(backwards):
    ends, level = [0, 2.8][:: -1 if backwards else 1], two_storeys()
    body = figure({0: (4, -2, ends[0]), 6: (5, 3, ends[1])}, seconds=20)
    assert not bake(body, level)
    path = path_of(body)
    assert path[-1] == about((5, 3, ends[1]), 2e-3) and np.diff(path[:, 2]).min() > -0.15
    assert stands_clear(body, level) and speeds(body, 2).max() < 2.001 * math.hypot(1, 5) / 6


def test_a_figure_that_has_climbed_a_flat_route_goes_round_a_desk_upstairs():
    keys, desk = {0: (-5, 3.4, 0), 8: (2.5, 3.4, 0), 15: (4, -3, 0)}, block((3.3, 0, 3.2), (1.5, 0.8, 0.8))
    desk.rotation_euler.z = math.atan2(1.5, 6.4)
    body = figure(keys, seconds=15)
    assert not bake(body, two_storeys(), desk)
    assert after(body, 15) == about((4, -3, 2.8), 2e-3)


@pytest.mark.parametrize("bottom", [[((-1, 1), (-4, 2), (-2.2, -2))], []])
def test_a_figure_goes_round_a_pit_that_it_could_not_leave(bottom):
    floor = boxes([((-6, -1), (-4, 4), (-2, 0)), ((1, 6), (-4, 4), (-2, 0)), ((-1, 1), (2, 4), (-2, 0)), *bottom])
    body = figure(ON_FOOT)
    assert not bake(body, floor)
    assert np.abs(path_of(body)[:, 2]).max() < 1e-3 and after(body, 8) == about(ON_FOOT[8], 1e-3)


def test_a_figure_that_falls_off_the_edge_with_nowhere_to_go_just_falls():
    bake(body := figure(ON_FOOT), boxes([((-6, 0), (-4, 4), (-1, 0))]))
    assert after(body, 3) == about((-1, 0, 0), 1e-3) and after(body, 8)[2] < -20


@pytest.mark.parametrize("settings", [{"smoothing": 0.5}, {"key_mode": "FRAMES"}])
def test_a_rebake_repeats_the_way_round_and_clear_gives_the_keys_back(settings):
    shot, level = camera(ACROSS, **settings), hall(wall(0, 2))
    own = key_dump(shot)
    assert not bake(shot, level) and after(shot, 8) == about(ACROSS[8])
    first = key_dump(shot)
    bake(shot)
    assert key_dump(shot) == first
    clear(shot)
    assert key_dump(shot) == own


def test_the_way_round_is_the_same_at_any_frame_rate_and_size():
    paths = []
    for fps, size in ((24, 1), (60, 1), (24, 0.01)):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        scene().render.fps, level = fps, hall(wall(0, 2))
        level.scale = (size,) * 3
        shot = camera({time * fps / 24: np.multiply(place, size) for time, place in ACROSS.items()}, radius=0.2 * size)
        assert not bake(shot, level)
        paths.append([after(shot, time) / size for time in range(9)])
    assert paths[1] == about(paths[0], 0.01) and paths[2] == about(paths[0], 0.3)


def test_a_camera_under_a_moving_parent_takes_a_way_round():
    level, shot = hall(wall(0, 2)), camera({0: (-4, 0, 1.6)})
    shot.parent = gliding(add("Dolly"), (1, 0, 0), seconds=8)
    assert not bake(shot, level) and after(shot, 8) == about(ACROSS[8]) and keeps_the_promise(shot, 0.2, [level])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("walks", [True, False])
@pytest.mark.parametrize("kind", ["offices", "hills"])
def test_straight_routes_between_connected_places_arrive(kind, walks, seed):
    level = offices(seed, count=3) if kind == "offices" else hills(12)
    for start, end, way in Places(level).routes(2, seed):
        body, goal = traveller(start, end, way, walks)
        assert not bake(body, level)
        assert path_of(body)[-1, :2] == about(goal[:2], 0.05) and path_of(body)[-1, 2] == about(goal.z, 0.3)
        assert stands_clear(body, level) if walks else keeps_the_promise(body, 0.25, [level], between=1)
        bpy.data.objects.remove(body)


@pytest.mark.parametrize("make", [camera, figure])
def test_a_path_that_ends_where_there_is_no_way_is_followed_as_far_as_there_is(make):
    body = make(ACROSS if make is camera else ON_FOOT)
    assert "finds no way round" in bake(body, hall(wall(0, 2), wall(3)))
    assert after(body, 8)[:2] == about((2.95 - body.carom.last_bake.radius, 0), 1e-3)


def test_a_figure_finds_a_door_that_is_hardly_wider_than_itself():
    body, level = figure(ON_FOOT), hall(wall(0, 2.13, 2.1 * RADIUS))
    assert not bake(body, level) and after(body, 8) == about(ON_FOOT[8], 1e-3) and stands_clear(body, level)


def test_on_a_curved_path_it_leaves_only_the_part_that_is_blocked():
    circle = {
        time / 4: (3 * math.cos(math.tau * time / 48), 3 * math.sin(math.tau * time / 48), 1.6) for time in range(49)
    }
    shot = camera(circle, seconds=12)
    assert not bake(shot, hall([((-0.05, 0.05), (1.5, 4), (0, 3))])) and speeds(shot).min() > 0.8
    assert [after(shot, time) for time in (0.25, 6, 9, 12)] == about([circle[time] for time in (0.25, 6, 9, 12)])
    assert np.linalg.norm(path_of(shot)[:, :2], axis=1).min() > 0.9


def test_it_heads_for_a_door_that_is_still_shut_and_waits_there_until_it_opens():
    level, door = hall(wall(0, 2)), block((0, 2, 1.05), (0.06, 0.88, 2.08))
    key(door, "location", {170: (0, 2, 1.05), 180: (0, 3, 1.05)})
    body = figure(ON_FOOT, seconds=14)
    assert not bake(body, level, door)
    assert -0.4 < after(body, 6.9)[0] < -0.3 and 1.55 < after(body, 6.9)[1] < 2.45
    assert after(body, 14) == about(ON_FOOT[8], 1e-3)


def test_a_figure_says_so_if_no_stairs_lead_to_the_floor_that_it_is_keyed_to():
    body, level = (
        figure({0: (-4, 0, 0), 6: (4, 0, 2.8)}),
        boxes([((-6, 6), (-4, 4), (0, 6)), ((1.5, 6), (-4, 4), (2.6, 2.8))]),
    )
    assert "no way in time to the floor" in bake(body, level) and after(body, 8) == about((4, 0, 0), 1e-3)
    clear(body)
    key(body, "location", {145: (4, 0, 1.5)})
    assert not bake(body), "a height at which there is no floor says nothing"


def test_it_does_not_set_out_on_a_way_that_would_leave_it_further_off():
    shot = camera({0: (-1, 0, 0), 2: (1, 0, 0)}, seconds=2)
    assert "finds no way round" in bake(shot, block((0, 0, 0), (0.1, 6, 6)))
    assert after(shot, 2) == about((-0.25, 0, 0), 1e-3)


def test_it_goes_round_a_long_slanting_wall_that_it_would_slide_along_until_too_late():
    slant = block((0, 1, 1.6), (10, 0.1, 20))
    slant.rotation_euler.z = math.radians(55)
    shot = camera({0: (-6, 0, 1.6), 19: (13, 0, 1.6)}, seconds=19, use_detours=False)
    assert not bake(shot, slant) and np.linalg.norm(after(shot, 19) - (13, 0, 1.6)) > 1
    shot.carom.use_detours = True
    assert not bake(shot) and after(shot, 19) == about((13, 0, 1.6))
