"""Build Track: an ordinary bake strikes one plate for each note, on time, and touches nothing else."""

import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Euler
from tracks import build, marble, plates_of, played_path, plays, refused, speeds, strikes_on_time, uneven

from support import internal
from support.build import add, bake, block, choose, gliding, ground, key, primitive, scene
from support.busy import HAS_AUDIO, out_of_date
from support.judge import stays_clear, triangles_of
from support.playback import about, frame_of, key_dump

BALLS = {
    "marble": {},
    "locked": {"lock_axes": (False, True, False), "velocity": (0.5, 0, 0)},
    "large": {"radius": 1.0},
    "dull": {"restitution": 0.2, "friction": 1.0},
    "superball": {"restitution": 0.9, "spin_bounce": 0.7, "restitution_falloff": 0.02, "margin": 0.001},
    "in air": {"drag": 0.13, "lift": 0.05, "spin_fade": 0.1},
    "far away": {"at": (40, -30, 200), "subframe": 0.4},
    "reflect": {"mode": "REFLECT", "use_gravity": True, "bounciness": 0.8},
    "weightless": {"mode": "REFLECT", "radius": 0.2, "velocity": (4, 0, 0)},
}


@pytest.mark.parametrize("space", ["FLAT", "SPACE"])
@pytest.mark.parametrize("kind", BALLS)
def test_any_ball_plays_an_uneven_tune(kind, space):
    body, times = marble(**BALLS[kind]), uneven(24)
    build(body, times, space=space)
    assert plays(body, times) and not out_of_date(body)
    assert (np.ptp(played_path(body)[:, 1]) < 1e-3) == (space == "FLAT" or kind == "locked")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_hundreds_of_notes_do_not_drift_whatever_else_is_a_collider(seed):
    """A vast collider makes the skin thicker. Any dependence on that would grow with each bounce."""
    body, times = marble(), uneven(300, seed, (0.125, 0.25, 0.25, 0.375, 0.5, 0.5, 0.75, 1) * 3 + (3,))
    build(body, times, seed=seed)
    keys = key_dump(body)
    bake(body)
    assert strikes_on_time(body, times) and key_dump(body) == keys
    bake(body, ground(50, reach=5000))
    assert strikes_on_time(body, times)


def test_the_search_rounds_a_pose_as_blender_does():
    objects, draw = internal("scene.track.plate_objects"), random.Random(0)
    for _ in range(50):
        place, turn, size = ([draw.uniform(0.01, 3) ** 3 for _ in range(3)] for _ in range(3))
        pose = objects.PlatePose(np.array(place), np.array(Euler(turn).to_matrix(), float), np.array(size))
        obj = add("Plate")
        obj.location, obj.rotation_euler, obj.scale = objects._channels(pose)
        bpy.context.view_layer.update()
        assert np.array_equal(objects.stored_matrix(pose), np.array(obj.matrix_world, float)[:3])


def test_it_zigzags_down_at_an_even_pace():
    body, times = marble(), uneven(40, gaps=(0.25, 0.5))
    x, _, z = np.array([plate.location for plate in build(body, times)]).T
    steps = np.diff(x)
    assert (steps[1:] * steps[:-1] < 0).mean() > 0.7 and np.ptp(x) < 0.4 * np.ptp(z)
    assert (z[4:] < z[:-4]).all() and np.median(np.abs(steps)) > 10 * 0.02


def test_plates_carry_their_note_and_a_chord_shares_one():
    body = marble()
    first, second = build(body, [0.5, 1, 1, 1], pitches=[55, 60, 67, 64])
    assert [(p["carom_note"], p["carom_frame"], p.carom_collider.pitch) for p in (first, second)] == [
        (55, 13, -5),
        (67, 25, 7),
    ]
    assert (first.carom_collider.chord, second.carom_collider.chord) == ("", "-3 -7")
    assert first.data == second.data and first.users_collection[0].name == "Ball Track"


def test_markers_are_a_tune_and_a_plain_object_becomes_a_ball():
    for frame in (10, 17, 30, 60):
        scene().timeline_markers.new("Beat", frame=frame)
    choose(body := primitive("uv_sphere", radius=0.05))
    bpy.ops.carom.build_track(source="MARKERS")
    assert plays(body, np.array((9, 16, 29, 59)) / 24) and body.carom.mode == "ROLL"
    assert scene().frame_end == 84 and body.carom.use_sound == HAS_AUDIO


@pytest.mark.parametrize("kind", ["marble", "locked", "reflect", "in air"])
@pytest.mark.parametrize("rest", [2.5, 12])
def test_it_rolls_through_a_long_rest_and_does_not_plummet(kind, rest):
    body, times = marble(**BALLS[kind]), np.cumsum([rest, 0.25, 0.5, rest, 0.25, rest, rest, 0.5])
    build(body, times)
    height = played_path(body)[: round(8 * 24 * times[-1]), 2]
    assert plays(body, times) and speeds(body).max() < 10.4 and np.ptp(height) < 5


@pytest.mark.parametrize("first", [0, 0.02, 0.2])
@pytest.mark.parametrize("kind", ["marble", "weightless", "far away"])
def test_a_tune_may_begin_at_once(kind, first):
    body, times = marble(**BALLS[kind] | {"subframe": 0.0, "velocity": (0, 0, 0)}), uneven(6, first=first)
    build(body, times)
    assert plays(body, times)


def test_a_ball_that_has_far_to_fall_after_the_last_note_is_caught():
    body, times = marble(), uneven(5)
    scene().frame_end = 250
    plates = build(body, times)
    assert plays(body, times) and scene().frame_end == 250
    assert played_path(body)[-1] == about(plates[-1].location, 0.03)


SCENERY = {
    "shaft": lambda: block((0, 0, -50), (0.6, 0.6, 104)),
    "floor": lambda: ground(-2),
    "room": lambda: block((0, 0, -1), (3, 3, 4)),
    "in the way": lambda: primitive("monkey", location=(0, 0, -3.5)),
}


@pytest.mark.parametrize("kind", SCENERY)
def test_it_keeps_clear_of_the_scenery(kind):
    body, times, scenery = marble(0.03), uneven(30), SCENERY[kind]()
    build(body, times, scenery)
    assert plays(body, times, scenery)
    build(body, times, seed=1)
    assert plays(body, times, scenery), "the scenery is remembered"


def test_the_ball_may_roll_off_the_artists_own_ledge_first():
    body, ledge, times = marble(velocity=(1, 0, 0)), block((0, 0, -0.07), (0.8, 1, 0.1)), uneven(8, first=0.9)
    build(body, times, ledge)
    assert plays(body, times, ledge) and body.carom.speed == 1 and len(plates_of(body)) == 8


def test_ball_and_plates_keep_clear_of_scenery_that_moves():
    body, times = marble(0.03), uneven(20)
    lift = gliding(block((0, 0, -2), 0.5), (0, 0, -0.2), seconds=12)
    plates = build(body, times, lift)
    assert strikes_on_time(body, times) and stays_clear([body], 0.03, [lift], per_frame=1)
    x, _, z = triangles_of(*plates).reshape(-1, 3).T
    assert not ((np.abs(x) < 0.25) & (z < -1.75) & (z > -2.25 - 0.2 * times[-1])).any()


def test_a_second_track_keeps_clear_of_the_first_and_of_its_ball():
    first, times = marble(), uneven(16)
    plates = build(first, times)
    keys, end = key_dump(first), scene().frame_end
    second = marble(at=(0.2, 0, 0))
    scene().frame_end = end
    build(second, times, *plates)
    assert plays(second, times, *plates) and key_dump(first) == keys


@pytest.mark.parametrize("pace", ["slow", "ramp", "wind"])
def test_it_goes_by_time_scale_and_force_fields(pace):
    body, times = marble(), uneven(12)
    if pace == "wind":
        bpy.ops.object.effector_add(type="WIND", rotation=(0, math.pi / 2, 0))
        bpy.context.object.field.strength = 30
    else:
        key(scene().carom, "time_scale", {1: 0.4} if pace == "slow" else {1: 1, 50: 0.3, 90: 1})
    build(body, times)
    assert plays(body, times)


def test_a_body_with_its_own_range_plays_from_its_first_frame():
    body, times = marble(use_scene_range=False, frame_start=25, frame_end=30), uneven(6)
    build(body, times)
    assert plays(body, times + 1) and min(body.carom.frame_end, scene().frame_end) > frame_of(times[-1] + 1)


@pytest.mark.parametrize("source", ["COLLECTION", "VISIBLE"])
def test_the_plates_are_colliders_however_the_body_chooses_those(source):
    body, times = marble(collider_source=source), uneven(8)
    for seed in range(2):
        build(body, times, seed=seed)
        bake(body)
        assert plays(body, times)


def test_notes_too_close_are_named_with_a_speed_that_plays_them():
    body, times = marble(), [0.5, 1, 1.005, 1.5]
    message = refused(body, times)
    assert "note 3 (" in message and "5 ms" in message and "Chord Span" in message and "note 2" not in message
    build(body, times, max_speed=float(message.split("Max Speed to ")[1].split()[0]))
    assert plays(body, times)


def test_no_room_is_refused_with_the_note_and_what_is_in_the_way():
    message = refused(marble(0.03), uneven(20), block((0, 0, 0), 0.3))
    assert "finds no way on at note" in message and '"Cube"' in message


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"mode": "SLIDE"}, "Set Mode"),
        ({"locked": True}, "Switch off Lock"),
        ({"restitution": 0}, "Bounciness is 0"),
        ({"max_bounces": 2}, "Max Impacts"),
        ({"use_loop": True}, "pins or a loop"),
        ({"lock_axes": (True, True, False)}, "Lock Axes"),
        ({"track_min_speed": 3, "track_max_speed": 2}, "Min Speed"),
        ({"track_plate_size": math.nan}, "not a number"),
        ({"track_from_note": 9}, "only 5 notes"),
        ({"track_from_note": 3}, "Set From Note to 1"),
    ],
)
def test_a_body_that_cannot_play_is_refused(settings, remedy):
    message = refused(marble(**settings), uneven(5))
    assert '"Ball"' in message and remedy in message
