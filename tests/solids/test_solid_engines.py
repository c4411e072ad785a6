"""Bodies join and leave the engines of solids, and those merge. What never comes near has no effect."""

import numpy as np
import pytest
from solids.throwing import bake_clear, box

from support.build import GRAVITY, bake, ball, block, gliding, ground, key, last_for, primitive
from support.playback import about, after, on_frame, pace, trail
from support.rolling import hoop, ideal, rolling, spin_of, weightless

LOSSES = {"restitution": 0.5, "friction": 0.5}


def die(place, seed, **settings):
    spin = np.random.default_rng(seed).normal(size=3) * 15
    return box([0.016] * 3, (*place, 0.1), (0.4, 0, 0), spin=spin, **LOSSES | settings)


def impact_frames(obj):
    frames = [event.frame for event in obj.carom.events()]
    assert len(frames) > 3
    return frames


def pile(place, count=14):
    """Balls that fall into a tray, and become a heap."""
    random = np.random.default_rng(0)
    places = [(*(place + random.normal(size=2) * 0.003), 0.012 + 0.021 * level) for level in range(count)]
    return [ideal(each, radius=0.01, mass=0.01, restitution=0.2, friction=0.3) for each in places]


def tray(place):
    return block((*place, 0.5), (0.05, 0.05, 1))


@pytest.mark.parametrize("collide_bodies", [True, False])
def test_a_die_tumbles_the_same_whatever_happens_elsewhere(collide_bodies):
    floor, thrown = ground(), die((0, 0), 0, mass=0.005, collide_bodies=collide_bodies)
    last_for(1)
    bake(thrown, floor)
    alone = impact_frames(thrown)
    others = [die((0, side), 1, mass=7, collide_bodies=collide_bodies) for side in (-1, 1)]
    bake(*others, ideal((0, 2, 1), (1, 0, 0), **LOSSES), thrown, floor)
    assert impact_frames(thrown) == alone


def test_a_die_with_a_pin_tumbles_the_same_among_many_others():
    floor, thrown = ground(), die((0, 0), 0)
    thrown.carom.pins.add().kind = "REST"
    last_for(0.5)
    bake(thrown, floor)
    alone = impact_frames(thrown)
    bake(*(die((0, number), number) for number in range(1, 11)), thrown, floor)
    assert impact_frames(thrown) == alone


def test_many_solids_without_collisions_pass_through_each_other():
    floor, dice = ground(), [die((0, 0), 0, collide_bodies=False) for _ in range(10)]
    last_for(1)
    bake(*dice, floor)
    assert after(dice[0], 1)[2] == pytest.approx(0.008, abs=1e-4)
    assert [after(each, 1) for each in dice] == about([after(dice[0], 1)] * 10, 1e-4)


def test_balls_keep_their_paths_when_a_solid_is_baked_elsewhere():
    balls, walls = [*pile((0, 0)), ideal((0, 1, 0.5), (1, 0, 0), **LOSSES)], [tray((0, 0)), ground()]
    last_for(1)
    bake(*balls, *walls)
    before = [trail(each, 0, 1, 9) for each in balls]
    bake(*balls, die((0, -1), 0), *walls)
    assert [trail(each, 0, 1, 9) for each in balls] == about(before, 2e-4)


def test_a_solid_lands_on_a_heap_of_balls():
    balls, lid = pile((0, 0)), box((0.035, 0.035, 0.01), (0, 0, 0.9), mass=0.02, restitution=0.1, friction=0.3)
    last_for(0.75)
    assert bake_clear([lid], balls, [tray((0, 0))])
    assert 0.04 < after(lid, 0.75)[2] < 0.15


def test_solids_from_afar_meet_and_keep_their_states():
    weightless()
    spinning = box([0.1] * 3, (0, 0, 0), spin=(3, 0, 0), restitution=1)
    striker = box([0.1] * 3, (-2.1, 0, 0), (2, 0, 0), restitution=1)
    assert bake_clear([spinning, striker])
    assert [after(each, 2) for each in (spinning, striker)] == about([(2, 0, 0), (-0.1, 0, 0)], 5e-3)
    assert spin_of(spinning, 1.5) == about((3, 0, 0), 0.02)


def test_a_dart_rides_along_with_the_turning_board_that_it_has_stuck_to():
    weightless()
    board, dart = block((0, 0, 0), (0.1, 2, 2)), box((0.2, 0.02, 0.02), (-1.15, 0.5, 0), (2, 0, 0))
    board.carom_collider.response = "STOP"
    key(board, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 0), 37: (2, 0, 1), 43: (2, 0, 1), 49: (1, 0, 1)}, "BEZIER")
    assert bake_clear([dart], moving=[board])
    assert dart.carom.last_bake.outcome == "CAUGHT"
    assert dart.carom.last_bake.outcome_frame == pytest.approx(13, abs=0.01)
    for seconds in (0.8, 1.3, 1.6, 2):
        assert after(dart, seconds, (0.5, 0, 0)) == about(after(board, seconds, (-0.5, 0.25, 0)), 5e-4)


def test_a_collider_that_runs_over_a_stuck_solid_gets_a_warning():
    floor, stuck = ground(), box([0.1] * 3, (0, 0, 0.1))
    floor.carom_collider.response = "STOP"
    plough = gliding(block((-0.5, 0, 0.1), 0.2), (0.5, 0, 0))
    plough.name = "Plough"
    last_for(0.75)
    assert '"Plough" at frame 17.' in bake(stuck, floor, plough)
    assert after(stuck, 0.75) == about((0, 0, 0.05), 3e-4)


def test_a_solid_stops_after_its_last_bounce():
    dropped = box([0.1] * 3, (0, 0, 1), (1, 0, 0), restitution=0.8, max_bounces=1)
    bake(dropped, ground())
    assert dropped.carom.last_bake.outcome == "STOPPED"
    assert after(dropped, 2) == about(on_frame(dropped, dropped.carom.last_bake.outcome_frame), 1e-4)
    assert after(dropped, 2)[2] == pytest.approx(0.05, abs=3e-4)


def test_a_solid_that_starts_in_a_ball_which_cannot_give_way_is_pushed_out():
    weightless()
    cube = box([0.1] * 3, (0.1, 0, 0))
    assert "pushed out" in bake(cube, ball((0, 0, 0), (0, 0.01, 0), 0.1, mode="SLIDE"))
    assert after(cube, 0)[0] == pytest.approx(0.15, abs=1e-3)


def test_a_wheel_stays_mounted_when_its_engine_is_taken_over():
    weightless()
    wheel = box((0.2, 0.02, 0.2), (0, 0, 0), joint="HINGE", joint_axis="Y", joint_damping=0, spin=(0, 5, 0))
    axle = primitive("cylinder", radius=0.01, depth=0.03, rotation=(np.pi / 2, 0, 0))
    passing = [box([0.1] * 3, (-1 - 0.11 * number, 0.07, 0), (1, 0, 0)) for number in range(2)]
    bake(*passing, wheel, axle)
    assert spin_of(wheel, 1.9) == about((0, 5, 0), 0.05)
    assert after(passing[0], 2) == about((1, 0.07, 0), 1e-3)


@pytest.mark.parametrize("is_ball", [True, False])
def test_a_solid_that_has_stuck_to_a_stop_surface_is_in_the_way(is_ball):
    weightless()
    wall, stuck = block((0, 0, -0.6), 1), box([0.1] * 3, (0, 0, 0), (0, 0, -1), restitution=1)
    wall.carom_collider.response = "STOP"
    place, velocity = (-1.07, 0, -0.05), (1, 0, 0)
    late = ideal(place, velocity, 0.02, restitution=1) if is_ball else box([0.04] * 3, place, velocity, restitution=1)
    bake(stuck, late, wall)
    assert stuck.carom.last_bake.outcome == "CAUGHT"
    assert pace(late, 1.5) == about((-1, 0, 0), 0.01)


@pytest.mark.parametrize(
    ("spin", "height", "resistance"), [((0, 0, 0), 0.25, 0), ((0, -40, 10), 0.25, 0), ((0, 16, 0), 0.05, 0.01)]
)
def test_a_ball_bounces_and_rolls_beside_a_solid_as_it_does_alone(spin, height, resistance):
    settings = {"spin": spin, "rolling_resistance": resistance, "restitution": 0.6, "friction": 0.3}
    floor, balls = ground(), [ideal((0, side, height), (0.8, 0, 0), 0.05, **settings) for side in (0, 5)]
    fence = box((6, 0.4, 0.4), (0, 0.255, 0.2), friction=0.5)
    bake(*balls, fence, floor)
    # Rolling resistance goes by the last step's load, so it sets in up to two steps late.
    late = 0.02 * resistance * GRAVITY / 1.4
    assert trail(balls[0], 0, 2) == about(trail(balls[1], 0, 2) - (0, 5, 0), 1e-3 + 2 * late)


@pytest.mark.parametrize("speed", [0.5, 1.5])
def test_a_ball_beside_a_solid_rolls_over_gentle_creases_as_it_does_alone(speed):
    balls = [rolling((0, side, -0.29), (speed, 0, 0), 0.01) for side in (0, 0.5)]
    fence = box((1, 0.1, 1), (0, 0.0615, 0), joint="SLIDER", joint_axis="X")
    last_for(1)
    bake(*balls, fence, hoop(0.3 / np.cos(np.pi / 48), 48))
    assert balls[0].carom.last_bake.impact_count == 0
    assert trail(balls[0], 0, 1) == about(trail(balls[1], 0, 1) - (0, 0.5, 0), 0.004 * speed)


@pytest.mark.parametrize("settings", [{}, {"shape": "CAPSULE", "height": 0.6}])
def test_a_slide_body_pushes_a_crate_to_a_wall_and_stops_there(settings):
    crate, wall = box([0.4] * 3, (0, 0, 0.2), friction=0.3), block((1.2, 0, 1), (1, 4, 2))
    pusher = ball((-0.6, 0, 0.01 if settings else 0.2), (1, 0, 0), 0.1, mode="SLIDE", **settings)
    assert bake(pusher, crate, wall, ground()) == ""
    assert not crate.carom.last_bake.warnings()
    assert [after(each, 2)[0] for each in (crate, pusher)] == about((0.5, 0.2), 3e-3)


def test_a_slide_body_slides_along_a_door_that_is_at_its_limit():
    weightless()
    limits = {"use_joint_limits": True, "joint_min": -0.6, "joint_max": 0.6}
    door = box((0.04, 2, 1), (0, 0, 0), joint="HINGE", joint_axis="Z", **limits)
    pusher = ball((-0.4, 0.5, 0), (1, 0, 0), 0.1, mode="SLIDE")
    last_for(3)
    assert bake_clear([door], [pusher])
    assert after(pusher, 3)[0] > 1
    assert after(pusher, 3)[1] > 0.85


def test_a_walker_stands_on_a_solid():
    crate = box((2, 2, 0.2), (0, 0, 0.1), friction=0.5)
    walker = ball((-0.5, 0, 0.5), (0.4, 0, 0), 0.1, mode="SLIDE", use_gravity=True)
    assert bake_clear([crate], [walker], [ground()])
    assert after(walker, 2) == about((0.3, 0, 0.3), 5e-3)
    assert after(crate, 2) == about((0, 0, 0.1), 5e-3)
