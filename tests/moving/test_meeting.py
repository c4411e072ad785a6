"""Bodies that meet each other."""

import math

import numpy as np
import pytest

from support import internal
from support.build import GRAVITY, bake, ball, block, clear, ground, key, last_for, refusal, scene, terrain, wall_at
from support.judge import keeps_the_promise, stay_apart
from support.playback import about, after, key_dump, key_times, pace
from support.rolling import ideal, rolling, spin_of, weightless


def head_on(speed=1, **settings):
    return ball((-speed - 0.25, 0, 0), (speed, 0, 0), **settings), ball(
        (speed + 0.25, 0, 0), (-speed, 0, 0), **settings
    )


def in_layers(body, *layers):
    body.carom.collision_layers = [number in layers for number in range(20)]


@pytest.mark.parametrize("speed", [0.01, 1, 900])
def test_they_meet_at_the_exact_time_and_both_have_the_event(speed):
    left, right = head_on(speed)
    assert not bake(left, right)
    for body, other, side in ((left, right, -1), (right, left, 1)):
        (event,) = body.carom.events()
        assert (event.kind, event.other, event.frame) == ("IMPACT", other.name, about(25))
        assert (event.normal[:], event.location[:], event.speed) == (
            about((side, 0, 0)),
            about((0, 0, 0)),
            about(2 * speed),
        )
        assert after(body, 2)[0] == about(side * (speed + 0.25), 1e-3) and len(key_times(body)) <= 5


@pytest.mark.parametrize("mode", ["REFLECT", "ROLL"])
def test_masses_and_the_mean_restitution_decide(mode):
    weightless()
    heavy = ball((0, 0, 0), (2, 0, 0), mode=mode, mass=3, restitution=0.2, bounciness=0.2)
    light = ball((1, 0, 0), mode=mode, restitution=0.8, bounciness=0.8)
    bake(heavy, light)
    assert (pace(heavy, 1)[0], pace(light, 1)[0]) == about((1.25, 2.25))


def test_a_glancing_blow_sends_equal_balls_off_at_right_angles():
    striker, struck = ball((-1, 0.25, 0), (2, 0, 0)), ball()
    bake(striker, struck)
    assert pace(struck, 1) == about((1.5, -math.sqrt(0.75), 0)) and pace(striker, 1) == about((0.5, math.sqrt(0.75), 0))


@pytest.mark.parametrize(("friction", "throw"), [(0.05, 0.1), (1, 3 / 7)])
def test_spin_throws_the_ball_that_is_struck(friction, throw):
    weightless()
    settings = {"restitution": 1, "friction": friction}
    cue, struck = ideal((-1, 0, 0), (2, 0, 0), spin=(0, 0, 30), **settings), ideal((0, 0, 0), **settings)
    bake(cue, struck)
    assert pace(struck, 1) == about((2, throw, 0), 1e-3) and pace(cue, 1) == about((0, -throw, 0), 1e-3)
    assert (spin_of(cue, 1)[2], spin_of(struck, 1)[2]) == about((30 - 25 * throw, -25 * throw), 0.1)


def test_a_rolling_cue_ball_follows_through():
    settings = {"restitution": 1, "friction": 0.02}
    last_for(4)
    cue, struck = rolling((-0.4, 0, 0.1), (1, 0, 0), **settings), ideal((0, 0, 0.1), **settings)
    bake(cue, struck, ground())
    assert (pace(cue, 3.5)[0], pace(struck, 3.5)[0]) == about((2 / 7, 5 / 7), 0.02)


@pytest.mark.parametrize("speed", [0.02, 2])
@pytest.mark.parametrize("strikers", [1, 2, 3])
def test_newtons_cradle(strikers, speed):
    places = [0.2 * i - (0.3 * speed if i < strikers else 0) for i in range(5)]
    balls = [ideal((x, 0, 0.1), (speed * (i < strikers), 0, 0), restitution=1) for i, x in enumerate(places)]
    bake(*balls, ground())
    assert [pace(b, 1.5, 0.4)[0] / speed for b in balls] == about([i >= 5 - strikers for i in range(5)], 1e-3)


def rack(gap=0.0, **settings):
    pitch = 0.03 + gap
    spots = [
        (math.sqrt(3) * pitch * row, pitch * (2 * place - row), 0.03) for row in range(5) for place in range(row + 1)
    ]
    return [ideal((-0.5, 0, 0.03), (4, 0, 0), 0.03, **settings)] + [
        ideal(spot, radius=0.03, **settings) for spot in spots
    ]


@pytest.mark.parametrize("gap", [0, 2e-5, 3e-4])
@pytest.mark.parametrize(
    "settings",
    [
        {"restitution": 1},
        {"restitution": 0.93, "friction": 0.2, "rolling_resistance": 0.01},
        {"restitution": 0.5, "friction": 0.5},
    ],
)
def test_a_centred_break_is_symmetric(settings, gap):
    balls = rack(gap, **settings)
    bake(*balls, ground())
    starts, ends = (np.array([after(b, seconds) for b in balls]) for seconds in (0, 2))
    mirrored = np.abs(starts[:, None] * (1, -1, 1) - starts).sum(axis=-1).argmin(axis=1)
    assert ends[mirrored] * (1, -1, 1) == about(ends, 1e-3) and np.ptp(ends[:, 1]) > 0.5 and stay_apart(balls, 2)
    if settings["restitution"] == 1:
        velocities = np.array([pace(b, 1.5) for b in balls])
        assert velocities.sum(axis=0) == about((4, 0, 0), 1e-3) and (velocities**2).sum() == about(16, 0.01)


def test_a_blow_comes_back_through_a_ball_that_lies_against_a_wall():
    striker, frozen = ball((-1, 0, 0), (2, 0, 0)), ball()
    bake(striker, frozen, wall_at(0.25))
    assert pace(striker, 1) == about((-2, 0, 0)) and after(frozen, 2) == about((0, 0, 0))


@pytest.mark.parametrize(("ours", "theirs", "meet"), [((0,), (1,), False), ((0, 5), (5, 19), True), ((), (), False)])
def test_bodies_meet_if_they_share_a_layer(ours, theirs, meet):
    left, right = head_on()
    in_layers(left, *ours)
    in_layers(right, *theirs)
    bake(left, right)
    assert after(left, 2)[0] == about(-1.25 if meet else 0.75)


def test_one_that_ignores_bodies_is_ignored_by_them():
    left, right = head_on()
    left.carom.collide_bodies = False
    bake(left, right)
    assert not right.carom.events() and after(right, 2)[0] == about(-0.75)


def test_a_body_that_meets_none_has_the_keys_that_it_has_alone():
    hills = terrain(6, 30, lambda x, y: 0.2 * math.sin(x) * math.cos(y))
    near, far = (ball((x, 0.3, 1), (0, 1, 0), mode="ROLL") for x in (-4, 4))
    bake(near, hills)
    alone = key_dump(near)
    bake(near, far, hills)
    assert key_dump(near) == alone


def test_a_body_is_there_only_within_its_range():
    runner = ball((-1, 0, 0), (2, 0, 0))
    late = ball((0, 0, 0), (9, 0, 0), use_scene_range=False, frame_start=37, frame_end=49)
    bake(runner, late)
    assert [event.frame for event in runner.carom.events()] == about([37 + 24 * 1.5 / 7])


def test_a_body_that_has_stopped_is_an_obstacle():
    stopped, striker = ball(velocity=(2, 0, 0), max_bounces=1), ball((-2.5, 0, 0), (2, 0, 0))
    bake(stopped, striker, wall_at(1.25))
    assert after(stopped, 2) == about((1, 0, 0)) and after(striker, 2) == about((-0.5, 0, 0))


def test_a_slider_pushes_a_ball_and_two_sliders_pass_round_each_other():
    weightless()
    pusher, pushed = ball((-1, 0, 0), (1, 0, 0), mode="SLIDE"), ideal((0, 0, 0), radius=0.25)
    bake(pusher, pushed)
    assert (
        pace(pusher, 1.5) == about((1, 0, 0), 1e-3) and pace(pushed, 1.5)[0] > 0.999 and len(pushed.carom.events()) == 1
    )
    clear(pusher, pushed)
    last_for(4)
    sliders = [ball((side, 0.05 * side, 0), (-side, 0, 0), mode="SLIDE") for side in (-1, 1)]
    bake(*sliders)
    assert (
        after(sliders[0], 4)[1] == about(-0.25, 5e-3)
        and pace(sliders[0], 3.5) == about((1, 0, 0))
        and stay_apart(sliders)
    )


def test_a_follow_body_moves_others_and_is_not_moved():
    cue, struck = ball(mode="FOLLOW"), ball((1, 0, 0))
    key(cue, "location", {1: (0, 0, 0), 49: (2, 0, 0)})
    bake(cue, struck)
    assert after(cue, 2) == about((2, 0, 0)) and pace(struck, 1) == about((2, 0, 0))


@pytest.mark.parametrize("top_mass", [1, 1000])
def test_a_column_in_a_tube_sleeps(top_mass):
    last_for(4)
    balls = [ideal((0, 0, 0.15 + 0.22 * i), restitution=0.5, friction=0.3, rolling_resistance=0.02) for i in range(6)]
    balls[-1].carom.mass = top_mass
    bake(*balls, block((0, 0, 2), (0.21, 0.21, 4)))
    assert [after(b, 4)[2] for b in balls] == about(0.1 + 0.2 * np.arange(6), 5e-3) and stay_apart(balls)
    assert all(b.carom.last_bake.outcome == "AT_REST" for b in balls)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"mode": "ROLL", "restitution": 0.4}, {"use_gravity": True, "bounciness": 0.5}])
def test_a_heap_in_a_jar(settings):
    last_for(5)
    jar, rng = block((0, 0, 2), (0.55, 0.55, 4)), np.random.default_rng(1)
    balls = [ball((*rng.uniform(-0.15, 0.15, 2), 0.2 + 0.21 * i), radius=0.1, **settings) for i in range(14)]
    bake(*balls, jar)
    assert stay_apart(balls, 4) and keeps_the_promise(balls[0], 0.1, [jar]) and max(after(b, 5)[2] for b in balls) < 0.8
    assert all(b.carom.last_bake.outcome == "AT_REST" for b in balls)


def test_a_sleeping_pile_wakes_when_it_is_struck():
    last_for(4)
    rough = {"friction": 1, "rolling_resistance": 0.3}
    pile = [ideal((x, 0, z), **rough) for x, z in ((-0.1, 0.1), (0.1, 0.1), (0, 0.1 + 0.1 * math.sqrt(3)))]
    bullet = ball((0, -20, 0.1 + 0.1 * math.sqrt(3)), (0, 10, 0), 0.1)
    bake(*pile, bullet, ground())
    assert after(pile[2], 1.9) == about(after(pile[2], 0), 2e-3) and after(pile[2], 2.2)[1] > 1


def test_a_pile_falls_when_the_range_of_the_ball_below_ends():
    below = ideal((0, 0, 0.1), use_scene_range=False, frame_start=1, frame_end=25)
    bake(above := ideal((0, 0, 0.3)), below, ground())
    assert after(above, 1.1)[2] == about(0.3 - GRAVITY * 0.005, 1e-3)


def test_the_limit_of_impacts_holds_between_bodies(monkeypatch):
    monkeypatch.setattr(internal("physics.event_loop.simulator"), "MOST_IMPACTS", 50)
    scene().frame_end = 500
    assert "would pass the limit" in refusal(
        *head_on(5), wall_at(-6), wall_at(6), *(ball((x, 0, 0)) for x in range(-4, 5))
    )


@pytest.mark.parametrize("mode", ["REFLECT", "FOLLOW"])
def test_a_start_inside_a_follow_body(mode):
    leader, near = ball(mode="FOLLOW"), ball((0.45, 0, 0), mode=mode)
    bake(leader, near)
    assert after(near, 0) == about((0.5, 0, 0), 1e-3) and stay_apart([leader, near])
    clear(near)
    deep = ball((0.05, 0, 0), (2, 0, 0), mode=mode)
    key(deep, "location", {1: (0.05, 0, 0), 13: (1, 0, 0), 25: (0, 0, 0)})
    assert 'starts inside "Ball"' in bake(deep, leader, wall_at(1.25))
    assert after(deep, 0.4)[0] > 0.8 and "Ball" in [event.other for event in deep.carom.events()]
