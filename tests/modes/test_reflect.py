"""Reflect without lasting contact, against closed forms."""

import math

import numpy as np
import pytest

from support.build import (
    GRAVITY,
    bake,
    ball,
    block,
    ground,
    last_for,
    polygons,
    primitive,
    ribbon,
    scene,
    terrain,
    wall_at,
)
from support.judge import keeps_the_promise
from support.playback import about, after, key_times, on_frame, pace, trail


def mirrored(travelled, half):
    """The place between mirrors at -half and +half."""
    return 2 * half / math.pi * np.arcsin(np.sin(np.multiply(travelled, math.pi / (2 * half))))


@pytest.mark.parametrize("speed", [3, 900, 10_000])
def test_nothing_is_too_fast_for_a_sheet(speed):
    wall, shot = wall_at(2), ball(velocity=(speed, 0, 0), radius=2**-8)
    bake(shot, wall)
    assert after(shot, 1) == about((2 * (2 - 2**-8) - speed, 0, 0), 1e-6 * speed)
    assert len(key_times(shot)) <= 4
    assert keeps_the_promise(shot, 2**-8, [wall])


@pytest.mark.parametrize("speed", [1, 16, 256])
def test_every_whole_frame_in_a_room_is_the_mirror_image(speed):
    velocity = np.array((2, 3, 6)) * speed
    room, shot = block((0, 0, 0), 3), ball(velocity=velocity, radius=0.125)
    bake(shot, room)
    expected = mirrored(np.arange(49)[:, None] / 24 * velocity, 1.375)
    assert np.array([on_frame(shot, frame) for frame in range(1, 50)]) == about(expected, 1e-3)
    assert keeps_the_promise(shot, 0.125, [room], between=0)


def test_bounciness_scales_the_whole_speed():
    shot = ball(velocity=(4, 3, 0), bounciness=0.25)
    bake(shot, wall_at(1))
    assert pace(shot, 1) == about((-1, 0.75, 0))


def test_no_bounciness_sticks():
    shot = ball(velocity=(4, 3, 0), bounciness=0)
    bake(shot, wall_at(1.25))
    assert trail(shot, 0.25, 2) == about([(1, 0.75, 0)] * 60)
    assert shot.carom.last_bake.outcome == "AT_REST"


def test_a_vertex_deflects_about_the_line_to_the_centre():
    shot = ball((-2, 0, 0.15), (2, 0, 0))
    bake(shot, polygons([(0, 0, 0), (1, 1, -1), (1, -1, -1)], [(0, 1, 2)]))
    assert pace(shot, 1.5) == about((-0.56, 0, 1.92))


def test_the_corner_of_a_room_is_one_impact():
    shot = ball(velocity=(1, 1, 1), bounciness=0.5)
    bake(shot, block((0, 0, 0), 2))
    assert pace(shot, 1.5) == about((-0.5, -0.5, -0.5))
    assert len(shot.carom.events()) == 1


def test_a_narrow_wedge_sends_it_back_at_full_speed():
    wedge = ribbon([(-30, 0.5, 0), (0, 0, 0), (-30, -0.5, 0)], (0, 0, 5))
    shot = ball((-20, 0.01, 0), (20, 0.3, 0), 0.1)
    bake(shot, wedge)
    assert pace(shot, 1.9)[0] < -19.9
    assert np.linalg.norm(pace(shot, 1.9)) == pytest.approx(math.hypot(20, 0.3), rel=1e-4)
    assert keeps_the_promise(shot, 0.1, [wedge])


def test_a_slot_as_wide_as_the_ball_leads_it_along():
    shot = ball(velocity=(1, 2, 0))
    bake(shot, wall_at(0.25), wall_at(-0.25))
    assert after(shot, 2) == about((0, 4, 0))


@pytest.mark.parametrize("crack", [0, 1e-6, 1e-3, -0.5])
@pytest.mark.parametrize("miss", [0, 1e-7, 3e-4, -0.002, 0.05])
def test_a_seam_between_turned_objects_is_invisible(miss, crack):
    tiles = [block((side * (1 + crack / 2), 0, -1), 2) for side in (1, -1)]
    rig = ball()
    rig.carom.enabled, rig.rotation_euler = False, (0.4, -0.7, 1.9)
    for tile in tiles:
        tile.parent = rig
    turn = np.array(rig.rotation_euler.to_matrix(), float)
    shot = ball(turn @ (miss - 1, 0.3, 1.25), turn @ (2, 0, -2))
    bake(shot, *tiles)
    assert pace(shot, 1.5) == about(turn @ (2, 0, 2), 5e-5)


def test_skimming_turned_tiles_is_no_impact():
    tiles = [block((x, 0, -0.5), (1.5, 1.5, 1)) for x in range(-4, 5)]
    for number, tile in enumerate(tiles):
        tile.rotation_euler = (math.pi * number, 0, 0.3 * number)
    shot = ball((-4, 0.1, 0.25), (4, 0, 0), bounciness=0.1)
    bake(shot, *tiles)
    assert after(shot, 2) == about((4, 0.1, 0.25))
    assert not shot.carom.events()


def test_an_elastic_drop_is_one_key_a_bounce_and_keeps_its_height():
    last_for(30)
    shot, fall = ball((0, 0, 1.25), (1, 0, 0), use_gravity=True), math.sqrt(2 / GRAVITY)
    bake(shot, ground())
    assert after(shot, 64 * fall) == about((64 * fall, 0, 1.25))
    assert after(shot, 64.5 * fall) == about((64.5 * fall, 0, 1), 3e-4)
    assert len(key_times(shot)) == len(shot.carom.events()) + 2 == 35


def test_gravity_is_the_scenes():
    scene().gravity = (2, 0, 0)
    shot = ball(use_gravity=True)
    bake(shot, ground(-9))
    assert after(shot, 1.5) == about((2.25, 0, 0))
    scene().use_gravity = False
    assert "switched off" in bake(shot)
    assert after(shot, 1.5) == about((0, 0, 0))


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE"])
def test_it_stops_at_the_last_allowed_impact(mode):
    shot = ball(velocity=(2, 1, 0), max_bounces=1, use_gravity=mode == "REFLECT", mode=mode)
    bake(shot, wall_at(1.25))
    assert after(shot, 2) == about((1, 0.5, -GRAVITY / 8 if mode == "REFLECT" else 0))
    assert (shot.carom.last_bake.outcome, shot.carom.last_bake.outcome_frame) == ("STOPPED", pytest.approx(13))


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE"])
@pytest.mark.parametrize("axis", range(3))
def test_a_locked_axis_keeps_its_exact_value(axis, mode):
    room, start = primitive("ico_sphere", radius=3, subdivisions=2), np.float32((0.1, 0.2, 0.3))
    shot = ball(start, (9, 7, 5), lock_axes=[i == axis for i in range(3)], use_gravity=mode == "REFLECT", mode=mode)
    bake(shot, room)
    assert set(trail(shot, 0, 2)[:, axis]) == {start[axis]}
    assert keeps_the_promise(shot, 0.25, [room])


def test_a_locked_ball_on_a_table_meets_only_the_cushion():
    table = ground()
    table.rotation_euler.x = math.pi
    shot = ball((0, 0, 0.25), (3, 4, 0), lock_axes=(False, False, True))
    bake(shot, table, wall_at(1))
    assert pace(shot, 1.5) == about((-3, 4, 0))


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE"])
def test_margin_keeps_its_gap(mode):
    shot = ball(velocity=(1, 0, 0), margin=0.5, mode=mode)
    bake(shot, wall_at(2))
    assert trail(shot, 0, 2, 9)[:, 0].max() == pytest.approx(1.25)
    assert shot.carom.events()[0].location[:] == pytest.approx((2, 0, 0))


def test_events_tell_when_where_and_how_hard():
    left, right, shot = wall_at(-1.25), wall_at(1.25), ball(velocity=(2, 0, 1), bounciness=0.9)
    bake(shot, left, right)
    first, second = shot.carom.events()
    assert [(e.kind, e.other) for e in (first, second)] == [("IMPACT", right.name), ("IMPACT", left.name)]
    assert np.array([first.frame, first.speed, *first.location, *first.normal]) == about(
        (13, 2, 1.25, 0, 0.5, -1, 0, 0)
    )
    assert (second.frame, second.speed) == pytest.approx((13 + 24 / 0.9, 1.8))


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)])
def test_smooth_normals_bounce_off_a_faceted_ball_as_off_a_round_one(scale):
    globe = primitive("ico_sphere", radius=2, subdivisions=3)
    globe.data.shade_smooth()
    globe.scale = scale
    errors = {}
    for normals in ("FACE", "SMOOTH"):
        shot = ball((-4, 0.7, 0.33), (4, 0, 0), 0.01, normals=normals)
        bake(shot, globe)
        radial = np.array(shot.carom.events()[0].location.normalized())
        errors[normals] = np.linalg.norm(pace(shot, 1.5) - ((4, 0, 0) - 8 * radial[0] * radial))
    assert errors["SMOOTH"] < 0.06 < 0.3 < errors["FACE"]


def test_smooth_normals_leave_flat_shading_and_its_edges_true():
    shot = ball((-2, 0, 1.15), (2, 0, 0), normals="SMOOTH")
    bake(shot, block((1, 0, 0), 2))
    assert pace(shot, 1.5) == about((-0.56, 0, 1.92))


@pytest.mark.parametrize("seed", range(3))
def test_smooth_normals_never_send_it_into_the_surface(seed):
    rng = np.random.default_rng(seed)
    room, hills = block((0, 0, 0), 5), terrain(2.5, 6, lambda x, y: rng.uniform(-2, -1))
    for obj in (room, hills):
        obj.data.shade_smooth()
    shot = ball(velocity=rng.normal(size=3) * 60, radius=0.1, normals="SMOOTH")
    bake(shot, room, hills)
    assert shot.carom.last_bake.outcome == "FINISHED"
    assert keeps_the_promise(shot, 0.1, [room, hills])
