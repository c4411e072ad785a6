"""Bakes under fields and keyed gravity, by every way there is to make one."""

import math

import bpy
import numpy as np
import pytest

from support.aiming import aim_at, solve
from support.build import bake, ball, choose, ground, key, last_for, refusal, scene
from support.emitting import emit, pellet, shown_instances, shown_objects
from support.fields import breeze, field, rigid_path
from support.fields.cases import CASES, MASS, START, build_case
from support.playback import about, after, on_frame, show
from support.previewing import picture


@pytest.mark.parametrize("name", CASES)
def test_a_bake_goes_where_a_rigid_body_does(name):
    last_for(1)
    build_case(name)
    bake(body := ball(START, radius=0.05, mass=MASS, use_gravity=True))
    ours, theirs = [on_frame(body, frame) for frame in range(1, 26)], rigid_path(START, MASS, 200)
    gap, way = np.linalg.norm(ours - theirs, axis=1).max(), np.linalg.norm(theirs - START, axis=1).max()
    assert gap < 0.01 * way + 5e-4


@pytest.mark.parametrize("mode", ["REFLECT", "ROLL"])
def test_wind_carries_a_body_towards_its_own_speed(mode):
    scene().use_gravity = False
    breeze(72, flow=1)
    bake(body := ball(mode=mode, mass=0.5))
    for t in (0.3, 1, 2):
        assert after(body, t) == about((3 * (t - (1 - math.exp(-2 * t)) / 2), 0, 0), 2e-3)


def test_keyed_gravity_acts_as_it_changes_whatever_frame_is_shown():
    key(scene(), "gravity", {1: (0, 0, 0), 25: (0, 0, -6)})
    show(30)
    assert bake(body := ball((0, 0, 9), use_gravity=True), ground()) == ""
    assert after(body, 1) == about((0, 0, 8), 2e-3) and after(body, 2) == about((0, 0, 2), 2e-3)


def test_a_body_that_starts_late_feels_the_field_of_its_own_frames():
    key(breeze().field, "strength", {1: 0, 25: 48}, "CONSTANT")
    early, late = ball(), ball((0, 5, 0), use_scene_range=False, frame_start=13, frame_end=49)
    bake(early, late)
    assert after(early, 2) == about((1, 0, 0), 1e-3) and after(late, 2) == about((1, 5, 0), 1e-3)


def test_a_gust_wakes_a_ball_that_sleeps(either_engine):
    key(breeze().field, "strength", {1: 0, 25: 24 * 2.8}, "CONSTANT")
    bake(body := ball((0, 0, 0.25), mode="ROLL", rolling_resistance=0), ground())
    assert after(body, 1) == about((0, 0, 0.25), 1e-3) and after(body, 2) == about((1, 0, 0.25), 0.01)


def test_a_fast_body_does_not_miss_a_small_field():
    breeze(24e3, shape="POINT", use_max_distance=True, distance_max=0.5)
    bake(body := ball((0, -70.3, 0), (0, 100, 0)))
    assert (after(body, 2) - after(body, 1))[0] == pytest.approx(10, rel=0.03)


def test_a_body_that_falls_through_a_gravitating_field_gains_no_energy():
    field("FORCE", strength=-48, use_gravity_falloff=True)
    last_for(4)
    bake(body := ball((1, 0, 0), radius=0.1))
    assert max(abs(on_frame(body, frame)[0]) for frame in range(30, 97)) == pytest.approx(1, abs=0.1)


def test_a_very_light_body_takes_the_winds_speed():
    breeze(48, flow=1)
    bake(body := ball(mass=1e-4))
    assert after(body, 2) == about((4, 0, 0), 0.01)


def test_a_field_that_drives_a_body_out_of_all_bounds_is_refused():
    breeze(flow=-50)
    assert '"Ball"' in refusal(ball(), ground(-1))


@pytest.mark.parametrize("instances", [False, True])
def test_emitted_bodies_feel_fields(instances):
    breeze(48)
    source = pellet((0, 0, 0), emit_instances=instances, emit_collide=False, emit_lifetime=48, emit_hide=False)
    made = emit(source, count=3)
    shown = shown_instances(next(o for o in made if o.modifiers), 25) if instances else shown_objects(made, 25)
    assert shown[:, :3, 3] == about([(1, 0, 0)] * 3, 1e-3)


def test_the_preview_shows_the_path_in_a_field():
    breeze(48)
    choose(body := ball())
    assert np.max(picture(body).line, axis=0) == about((4, 0, 0), 1e-3)


def test_solve_allows_for_the_wind():
    breeze(100, flow=1)
    body = ball((0, 0, 1), (0, 8, 1), use_gravity=True)
    aim_at(body, (0, 5, 1), frame=25)
    solve(body, floor := ground(-20))
    bake(body, floor)
    assert after(body, 1) == about((0, 5, 1), 0.01)


def test_a_kept_shot_goes_on_in_the_field():
    key(breeze().field, "strength", {1: 0, 49: 72})
    bake(body := ball(), floor := ground(-1))
    show(20)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}
    bake(body, floor)
    assert after(body, 2) == about((2, 0, 0), 5e-3)
