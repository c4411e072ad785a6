"""Solve, where spin, air or fields bend a flight."""

import math

import bpy
import numpy as np
import pytest

from support import internal
from support.aiming import aim_at, solve, unsolved
from support.balls.kicks import BENT_FLIGHTS, KINDS, bent_flight, free_kick
from support.balls.presets import with_preset, with_surface
from support.balls.sports import real_ball
from support.build import bake, ball, block, choose, ground, key, last_for, launch, primitive, scene
from support.pinning import direct, impact_frames, pin, refused
from support.playback import on_frame


def nearest(body, goal, frame):
    """The frame on which it is nearest to the goal, unless one is given, and how near it is then."""
    low, high = (frame, frame) if frame else (1, scene().frame_end)
    for count in (400, 40, 40, 40):
        frames = np.linspace(low, high, count)
        misses = [math.dist(on_frame(body, each), goal) for each in frames]
        best, step = frames[np.argmin(misses)], frames[1] - frames[0]
        low, high = best - step, best + step
    return best, min(misses)


def arrives_through_the_air(body, goal, frame):
    arrival, miss = nearest(body, goal, frame)
    assert miss < 1e-3 + 0.01 * body.carom.radius and min(impact_frames(body), default=math.inf) > arrival
    return True


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_a_kick_is_bent_round_a_wall_with_a_spin_that_a_player_could_give(seed, kind):
    body, goal, frame, colliders = free_kick(seed, kind)
    direct(body, *colliders)
    assert arrives_through_the_air(body, goal, frame) and 0 < body.carom.spin.length / math.tau < 13
    before = (*body.carom.direction, body.carom.speed, *body.carom.spin)
    assert (*solve(body, *colliders), *body.carom.spin) == before


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["timed pin", "timed target"])
def test_without_change_spin_the_refusal_names_it(kind, monkeypatch):
    monkeypatch.setattr(internal("physics.aim.search"), "_MOST_WORK", 5000)
    body, _, _, (_, wall) = free_kick(0, kind)
    body.carom.solve_spin, body.carom.max_bounces = False, 1
    assert "ick Change Spin" in (refused if "pin" in kind else unsolved)(body, wall)
    assert not any(body.carom.spin)


@pytest.mark.parametrize("kind", ["pin", "target"])
def test_with_nothing_in_the_way_no_spin_is_added(kind):
    body, goal, frame, (floor, _) = free_kick(1, kind)
    direct(body, floor)
    assert arrives_through_the_air(body, goal, frame) and not any(body.carom.spin)


@pytest.mark.slow
def test_next_solution_goes_round_the_other_side_of_a_post():
    body, colliders = real_ball("Football", velocity=(28, 0, 0), solve_spin=True), [block((12, 0, 30), (0.3, 0.3, 60))]
    aim_at(body, (24, 0, 1), frame=25)
    solve(body, *colliders)
    sides = {body.carom.spin.z > 0}
    for _ in range(3):
        bpy.ops.carom.next_solution()
        sides.add(body.carom.spin.z > 0)
    bake(body, *colliders)
    assert sides == {True, False} and arrives_through_the_air(body, (24, 0, 1), 25)


@pytest.mark.slow
def test_a_kick_is_bent_among_other_bodies_and_into_a_trigger():
    body, goal, _, colliders = free_kick(2, "target")
    other = real_ball("Football", (0.3, 0.3, 3), (1, 0, 0))
    direct(body, other, *colliders)
    assert arrives_through_the_air(body, goal, 0)
    body.carom.aim_target, body.carom.spin, mouth = None, (0, 0, 0), block(goal, 0.5)
    mouth.carom_collider.response = "TRIGGER"
    pin(body, "STRIKE", mouth)
    direct(body, *colliders, mouth)
    assert body.carom.last_bake.all_events()[0].kind == "ENTER"


@pytest.mark.slow
def test_two_pins_in_the_air_give_the_spin_that_passes_both():
    body = real_ball("Football", velocity=(25, 0, 0), solve_spin=True)
    places = (11, 1, 2), (24, 0, 1.5)
    for place in places:
        pin(body, "PASS", place)
    direct(body, ground())
    assert all(arrives_through_the_air(body, place, 0) for place in places) and body.carom.spin.length < 13 * math.tau


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["timed pin", "target"])
@pytest.mark.parametrize("name", BENT_FLIGHTS)
def test_a_flight_that_is_no_parabola_is_found_with_the_spin_left_alone(name, kind):
    body, goal, frame, colliders = bent_flight(name, 0, kind)
    spin = body.carom.spin[:]
    direct(body, *colliders)
    assert arrives_through_the_air(body, goal, frame) and body.carom.spin[:] == spin


@pytest.mark.slow
def test_a_search_is_made_anew_once_a_field_or_a_key_of_gravity_has_changed():
    last_for(3)
    bpy.ops.object.effector_add(type="WIND", rotation=(math.pi / 2, 0, 0))
    wind, floor = bpy.context.object, ground()
    body = ball((0, 0, 2), (5, 0, 0), mode="ROLL", use_scene_range=False, frame_start=20, frame_end=60)
    aim_at(body, (5, 0, 2), frame=44)
    for strength, pull in ((50, -9), (150, -9), (150, -20)):
        wind.field.strength, body.carom.direction = strength, (-1, 0, 0)
        key(scene(), "gravity", {1: (0, 0, 0), 40: (0, 0, pull)})
        direct(body, floor)
        assert arrives_through_the_air(body, (5, 0, 2), 44)


@pytest.mark.slow
def test_the_guides_free_kick_stays_solved_when_a_speed_ramp_is_added():
    last_for(5)
    colliders = with_surface(ground(), "Grass"), block((-0.9, 9.15, 0.95), (2.8, 0.3, 1.9))
    choose(body := primitive("uv_sphere", location=(0, 0, 1)))
    bpy.ops.carom.quick_start(kind="BALL")
    with_preset(body, "Football")
    bpy.ops.carom.real_size()
    launch(body, (0, 1, 0.2), speed=29, solve_spin=True)
    places = (0.85, 9.15, 1.7), (0, 24, 1.3)
    for place in places:
        pin(body, "PASS", place)
    direct(body, *colliders)
    assert round(body.carom.spin.length / math.tau) == 7 and round(nearest(body, places[0], 0)[0]) == 9
    key(scene().carom, "time_scale", {6: 1, 9: 0.05, 53: 0.05, 61: 1}, "BEZIER")
    assert not bake(body, *colliders) and all(arrives_through_the_air(body, place, 0) for place in places)
    assert 9 < nearest(body, places[0], 0)[0] < 53
