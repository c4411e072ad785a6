"""Triggers let bodies pass, and note when they enter and leave."""

import math

import bmesh
import bpy
import pytest

from support.build import GRAVITY, bake, ball, block, ground, key, primitive, wall_at
from support.playback import about, after
from support.rolling import ideal


def trigger(obj):
    obj.carom_collider.response = "TRIGGER"
    return obj


def log(body):
    """Kinds, and times in seconds."""
    events = body.carom.events()
    return [event.kind for event in events], [(event.frame - 1) / 24 for event in events]


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
@pytest.mark.parametrize("speed", [2, 5000])
def test_it_enters_at_first_touch_and_leaves_when_wholly_outside(mode, speed):
    shot = ball(velocity=(speed, 0, 0), mode=mode, lock_axes=(False, False, True))
    assert not bake(shot, trigger(block((2, 0, 0), 2)))
    assert log(shot) == (["ENTER", "EXIT"], about((0.75 / speed, 3.25 / speed), 1e-6))
    enter, leave = shot.carom.events()
    assert (enter.location[:], enter.normal[:], enter.speed, enter.other) == (
        about((1, 0, 0)),
        about((-1, 0, 0)),
        about(speed),
        "Cube",
    )
    assert (leave.location[:], leave.normal[:]) == (about((3, 0, 0)), about((1, 0, 0)))
    assert shot.carom.last_bake.impact_count == 0 and after(shot, 1)[0] == about(speed, 1e-3)


def test_a_sheet_is_a_gate_and_a_falling_ball_passes_it_twice():
    bake(shot := ideal((0, 0, 0), (0, 0, 6)), trigger(ground(1)))
    root = lambda height, side: (6 + side * math.sqrt(36 - 2 * GRAVITY * height)) / GRAVITY  # noqa: E731
    assert log(shot) == (["ENTER", "EXIT"] * 2, about((root(0.9, -1), root(1.1, -1), root(1.1, 1), root(0.9, 1)), 1e-5))


@pytest.mark.parametrize("untidy", ["tidy", "inside out", "some faces turned", "two shells"])
def test_a_body_that_starts_wholly_inside_enters_at_once(untidy):
    zone, mesh = trigger(block((0, 0, 0), 4)), bmesh.new()
    mesh.from_mesh(zone.data)
    if untidy == "two shells":
        bmesh.ops.create_cube(mesh, size=0.6)
    bmesh.ops.reverse_faces(mesh, faces=mesh.faces[:][: {"inside out": 6, "some faces turned": 3}.get(untidy, 0)])
    mesh.to_mesh(zone.data)
    bake(shot := ball(velocity=(2, 0, 0)), zone)
    assert log(shot) == (["ENTER", "EXIT"], about((0, 1.125), 1e-6))


def test_one_that_never_touches_a_face_never_leaves():
    bake(shot := ball(velocity=(0.1, 0, 0)), trigger(block((0, 0, 0), 4)))
    assert log(shot) == (["ENTER"], [0])


def test_the_hole_of_a_ring_is_outside():
    bake(shot := ball(velocity=(0, 0, 1)), trigger(primitive("torus")))
    assert not shot.carom.events()


@pytest.mark.parametrize("deforms", [False, True])
def test_a_trigger_that_sweeps_over_a_resting_body_within_a_frame(deforms):
    zone = trigger(block((-5, 0, 0), 1))
    if deforms:
        zone.shape_key_add()
        for point in (shape := zone.shape_key_add()).data:
            point.co.x += 10
        key(shape, "value", {25: 0, 26: 1})
    else:
        key(zone, "location", {25: (-5, 0, 0), 26: (5, 0, 0)})
    bake(shot := ball(), zone)
    assert log(shot) == (["ENTER", "EXIT"], about((1 + 0.425 / 24, 1 + 0.575 / 24), 1e-5))


def test_a_trigger_that_jumps_round_a_body_and_away():
    key(zone := trigger(block((9, 0, 0), 2)), "location", {1: (9, 0, 0), 13: (0, 0, 0), 25: (9, 0, 0)}, "CONSTANT")
    bake(shot := ball(), zone)
    assert log(shot) == (["ENTER", "EXIT"], about((0.5, 1), 1e-3))


def test_rolling_through_a_zone_that_stands_on_the_floor_is_one_visit():
    bake(shot := ideal((0, 0, 0.1), (2, 0, 0)), ground(), trigger(block((2, 0, 1), 2)))
    assert log(shot) == (["ENTER", "EXIT"], about((0.45, 1.55)))


def test_crossings_and_impacts_come_in_time_order_also_after_reopening(tmp_path):
    shot = ball(velocity=(2, 0, 0), margin=0.05, use_scene_range=False, frame_start=13, frame_end=80)
    bake(shot, trigger(block((1, 0, 0), 0.5)), wall_at(2.3))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "zone.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "zone.blend"))
    assert log(bpy.data.objects["Ball"]) == (
        ["ENTER", "EXIT", "IMPACT", "ENTER", "EXIT"],
        about((0.75, 1.25, 1.5, 1.75, 2.25)),
    )


def test_bodies_that_follow_or_meet_are_noted_too():
    camera, struck = ball(mode="FOLLOW"), ball((1, 0, 0))
    key(camera, "location", {1: (0, 0, 0), 49: (2, 0, 0)})
    bake(camera, struck, trigger(wall_at(1.5)))
    assert log(camera) == (["ENTER", "EXIT"], about((1.25, 1.75)))
    assert log(struck) == (["IMPACT", "ENTER", "EXIT"], about((0.5, 0.625, 0.875)))
