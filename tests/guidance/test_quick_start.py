"""The quick starts and the example give a good shot at any size, with no setting touched."""

import math

import bpy
import numpy as np
import pytest

from support.build import add, bake, block, choose, key, primitive, scene, sheet
from support.busy import named, out_of_date
from support.judge import keeps_the_promise
from support.outputs import vertices_on
from support.playback import about, on_frame
from support.previewing import picture
from support.snapshot import differences, snapshot

SIZES = [1.0, 0.01, 40.0]


def start(kind, obj, *colliders):
    scene().frame_end = 250
    choose(obj, *colliders)
    assert bpy.ops.carom.quick_start(kind=kind) == {"FINISHED"}
    return obj.carom


def floor_and_ball(size, place=(-1, 1, 2)):
    floor = sheet((0, 0, 0), (3 * size, 0, 0), (0, 3 * size, 0), "Floor")
    return floor, primitive("uv_sphere", radius=0.2 * size, location=np.multiply(place, size))


@pytest.mark.parametrize(
    "place", [(-1, 1, 2), (2.5, 0, 0.2), (0, 0, 0.1), (5, 0, 1)], ids=["above", "on", "in", "beside"]
)
@pytest.mark.parametrize("size", SIZES)
def test_a_ball_bounces_in_plain_sight(size, place):
    floor, ball = floor_and_ball(size, place)
    settings = start("BALL", ball)
    previewed = picture(ball).impact_count
    bake(ball)
    first, *later = settings.events()
    assert settings.mode == "ROLL" and first.other == "Floor" and previewed == len(settings.events())
    assert on_frame(ball, 0.5 * (first.frame + (later[0].frame if later else 250)))[2] > 1.5 * 0.2 * size
    if place[0] < 3:
        assert on_frame(ball, 250)[2] > 0.19 * size and keeps_the_promise(ball, 0.2 * size, [floor])


@pytest.mark.parametrize("size", SIZES)
def test_a_ricochet_crosses_a_room_about_once_a_second(size):
    room, ball = primitive("cube", size=8 * size), primitive("uv_sphere", radius=0.2 * size)
    settings = start("RICOCHET", ball)
    assert not bake(ball) and 10 <= len(settings.events()) <= 60 and keeps_the_promise(ball, 0.2 * size, [room])
    assert len({tuple(np.round(event.normal)) for event in settings.events()}) == 6


def test_a_ricochet_finds_a_small_collider_far_behind_it():
    block((-30, 4, 5), (1, 1, 1))
    settings = start("RICOCHET", ball := primitive("uv_sphere", radius=0.1))
    bake(ball)
    assert [event.frame for event in settings.events()] == about([13], 1)


@pytest.mark.parametrize("size", SIZES)
def test_a_walker_walks_and_stays_on_the_ground(size):
    _, walker = floor_and_ball(size, (-2, -2, 0.2))
    start("WALKER", walker)
    assert not bake(walker)
    x, y, z = on_frame(walker, 250) / size
    assert z == about(0.2, 1e-3) and math.dist((x, y), (-2, -2)) > 1.5


@pytest.mark.parametrize("size", SIZES)
def test_a_camera_gets_a_radius_that_fits_the_set_and_keeps_out_of_it(size):
    pillar = primitive("cylinder", radius=size, depth=4 * size)
    camera = add("Camera", bpy.data.cameras.new("Camera"))
    key(camera, "location", {1: (-3 * size, 0.5 * size, 0), 200: (3 * size, 0.5 * size, 0)})
    settings = start("CAMERA", camera)
    assert not bake(camera) and settings.last_bake.held_frames() and settings.radius <= min(0.1 * size, 0.5)
    assert keeps_the_promise(camera, settings.radius, [pillar])


def test_selected_meshes_are_its_only_colliders_and_otherwise_all_that_are_visible():
    floor, ball = floor_and_ball(1.0)
    shelf = block((-1, 1, 1), (4, 4, 0.1))
    start("BALL", ball, floor)
    bake(ball)
    assert ball.carom.events()[0].other == "Floor"
    bpy.ops.carom.clear()
    start("BALL", ball)
    bake(ball)
    assert ball.carom.events()[0].other == shelf.name


@pytest.mark.parametrize("kind", ["RICOCHET", "WALKER"])
def test_the_factory_cube_gets_a_floor_and_keeps_its_corners_out_of_it(kind):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    settings = start(kind, cube := named("Cube"))
    assert not bake(cube) and not settings.last_bake.notes()
    assert min(on_frame(cube, frame)[2] for frame in range(1, 251)) > -0.011 and not any(cube.rotation_euler)
    assert math.dist(on_frame(cube, 250), (0, 0, 0)) > 2


def test_the_factory_cube_tumbles_as_a_bouncing_ball_and_ends_flat_on_its_floor():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    settings = start("BALL", cube := named("Cube"))
    assert not bake(cube) and settings.last_bake.reach == about(3**0.5)
    assert min(vertices_on(cube, frame)[:, 2].min() for frame in range(1, 251)) > -1.02
    assert on_frame(cube, 250)[2] == about(0, 0.02)


def test_a_refused_start_changes_nothing():
    floor, ball = floor_and_ball(1.0)
    floor.data.vertices[0].co.x = math.nan
    choose(ball)
    before = snapshot()
    with pytest.raises(RuntimeError, match='"Floor" has vertices'):
        bpy.ops.carom.quick_start(kind="BALL")
    assert not differences(before)


def test_the_example_is_finished_and_stands_clear_of_what_is_there():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    fronts = [1.0]
    for _ in range(2):
        assert bpy.ops.carom.add_example() == {"FINISHED"}
        ball = bpy.context.active_object
        record, parts = ball.carom.last_bake, [obj for obj in ball.users_collection[0].objects if obj != ball]
        assert (record.outcome, record.notices(), out_of_date(ball)) == ("AT_REST", [], [])
        assert {event.other for event in ball.carom.events()} == {part.name for part in parts}
        assert keeps_the_promise(ball, 0.25, parts) and bpy.context.selected_objects == [ball]
        assert parts[0].location.x - 1.5 > fronts[-1]
        fronts.append(parts[0].location.x + 1.5)
