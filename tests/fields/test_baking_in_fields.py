"""Bakes under fields and keyed gravity, by every way there is to make one."""

import importlib
import json
import math

import bpy
import numpy as np
import pytest

import checkout
from support import internal
from support.aiming import aim_at, solve
from support.build import bake, ball, block, choose, ground, key, last_for, refusal, scene
from support.emitting import emit, fill, jar, marble, pellet, shown_instances, shown_objects, spheres
from support.fields import breeze, field, read, rigid_path
from support.fields.cases import CASES, MASS, START, build_case
from support.playback import about, after, key_times, on_frame, show
from support.previewing import one_slice, picture


@pytest.mark.parametrize("name", CASES)
def test_a_bake_goes_where_a_rigid_body_does(name):
    last_for(1)
    build_case(name)
    bake(body := ball(START, radius=0.05, mass=MASS, use_gravity=True))
    ours, gaps = [on_frame(body, frame) for frame in range(1, 26)], []
    for substeps in (10, 200):
        theirs = rigid_path(START, MASS, substeps)
        gaps.append(np.linalg.norm(ours - theirs, axis=1).max() / np.linalg.norm(theirs - START, axis=1).max())
    # The manual's table is made from these lines.
    print(f"\n| {name} | {100 * gaps[0]:.2f} % | {100 * gaps[1]:.2f} % | {len(key_times(body))} |")
    assert gaps[1] < 0.01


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


def test_a_script_bakes_the_fields_of_a_scene_that_is_not_shown():
    key(breeze().field, "strength", {1: 0, 49: 72})
    key(scene(), "gravity", {1: (0, 0, 0), 49: (0, 0, -3)})
    body, home = ball(use_gravity=True), scene()
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    importlib.import_module(checkout.MODULE).bake([body], scene=home)
    bpy.context.window.scene = home
    assert after(body, 2) == about((2, 0, -2), 2e-3)


def test_fill_settles_under_gravity_alone_and_its_bake_feels_the_field():
    source, container = marble(), jar()
    calm = spheres(fill(source, container, count=3))[0]
    field("WIND", strength=24 * 12, flow=0)
    balls = fill(source, container, count=3)
    assert spheres(balls)[0] == about(calm) and spheres(balls, 49)[0][:, 2].min() > 2


def test_a_walker_feels_keyed_gravity_and_no_field():
    breeze(500)
    key(scene(), "gravity", {1: (0, 0, -2), 25: (0, 0, -4)}, "CONSTANT")
    bake(body := ball((0, 0, 9), (0, 1, 0), mode="SLIDE", use_gravity=True), ground())
    assert after(body, 2) == about((0, 2, 4), 2e-3)


def test_a_field_rides_on_a_simulated_rigid_body():
    carrier = block((9, 0, 0), 1)
    bpy.ops.rigidbody.object_add()
    # What the wind does to its own carrier differs between runs of Blender.
    carrier.rigid_body.mass = 1e9
    breeze(48, shape="POINT", use_max_distance=True, distance_max=3).parent = carrier
    bake(body := ball((9, 0, -8)))
    assert after(body, 0.9) == about((9, 0, -8)) and after(body, 2)[0] > 9.3
    end = after(body, 2)
    bake(body)
    assert after(body, 2) == about(end, 1e-4)


def test_a_miss_under_a_field_is_not_blamed_on_gravity_or_speed():
    breeze()
    bake(body := ball((0, 0, 1)), ground())
    (note,) = json.loads(body.carom.last_bake.warnings_json)
    assert "Force fields act on it" in note[1] and not note[4]


def test_a_field_is_keyed_in_frames_and_acts_in_simulated_time():
    key(breeze().field, "strength", {1: 0, 13: 48, 31: 96}, "CONSTANT")
    key(scene().carom, "time_scale", {1: 0.5, 25: 0, 37: 1}, "CONSTANT")
    bake(body := ball())
    assert on_frame(body, 30) == about((0.0625, 0, 0), 1e-3)
    assert on_frame(body, 49) == about((0.0625 + 0.25 + 0.5, 0, 0), 1e-3)


def test_a_ramp_of_strength_is_followed_through_a_ramp_of_time():
    key(breeze().field, "strength", {1: 0, 49: 96})
    key(scene().carom, "time_scale", {1: 1, 25: 0, 49: 1})
    bake(body := ball())
    shown = (np.arange(20_000) + 0.5) / 10_000
    steps = np.abs(1 - shown) / 10_000
    assert on_frame(body, 49) == about(((np.cumsum(2 * shown * steps) * steps).sum(), 0, 0), 1e-3)


@pytest.mark.parametrize(("interpolation", "lead"), [("BEZIER", 0.5), ("CONSTANT", 1)])
def test_a_rigid_body_feels_a_keyed_field_a_little_earlier(interpolation, lead):
    scene().use_gravity = False
    wind = breeze(flow=1)
    key(wind.field, "strength", {5: 0, 20: 90, 40: -30}, interpolation)
    theirs = rigid_path((0, 0, 0), substeps=100)
    wind.animation_data_clear()
    key(wind.field, "strength", {5 - lead: 0, 20 - lead: 90, 40 - lead: -30}, interpolation)
    bake(body := ball(radius=0.05))
    assert [on_frame(body, frame) for frame in range(1, 50)] == about(theirs, 3e-3)


def test_a_preview_that_pauses_reads_what_the_bake_does():
    wind = breeze(flow=1, noise=2)
    key(wind, "rotation_euler", {1: (0, 1, 0), 30: (1, 2, 0)}, "BEZIER")
    key(scene(), "gravity", {1: (0, 0, 0), 25: (0, 0, -6)})
    choose(body := ball(use_gravity=True))
    bpy.context.window_manager.carom_preview, frame = True, 0
    while not (preview := one_slice()).is_done:
        assert scene().frame_current == max(frame, 1)
        show(frame := frame % 40 + 1)
    digest = internal("physics.aim.digest").digest
    assert digest(preview._read.shots[0].body) == digest(read(body)[0].body)


def test_the_fields_of_emitted_bodies_are_named_and_change_no_later_emission():
    source = field("WIND", on=pellet((0, 0, 0), emit_collide=False, emit_lifetime=48, emit_hide=False), strength=48)
    for _ in range(2):
        made = emit(source, count=2)
        assert shown_objects(made, 25)[:, :3, 3] == about([(0, 0, 1)] * 2, 1e-3)
        assert "emitted fields" in "".join(made[0].carom.last_bake.warnings())
        made[0].select_set(True)
