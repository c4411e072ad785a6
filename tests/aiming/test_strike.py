"""Aiming at something solid."""

import numpy as np
import pytest

from support.aiming import solve, unsolved
from support.build import add, bake, ball, block, ground, last_for, wall_at
from support.playback import about, on_frame
from support.rolling import ideal


def striking(body, target, impacts=0, frame=0):
    settings = body.carom
    settings.aim_target, settings.aim_strike, settings.aim_bounces, settings.aim_frame = target, True, impacts, frame
    return body


@pytest.mark.parametrize(("frame", "keep_speed"), [(0, False), (37, False), (37, True)])
def test_a_collider_is_struck_on_the_line_to_its_origin_and_on_its_frame(frame, keep_speed):
    """In the wall's mirror the crate is at (6, 8), and is touched 0.75 before that along Y."""
    wall, crate = wall_at(3.25), block((0, 8, 0), (2, 1, 1))
    body = striking(ball(velocity=(10, 0, 0), aim_keep_speed=keep_speed), crate, 1, frame)
    *direction, speed = solve(body, wall, crate)
    bake(body, wall, crate)
    bounce, hit = body.carom.events()[:2]
    way = 10 * 7.25 / 8
    assert direction / np.linalg.norm(direction) == about((0.6, 0.8, 0), 1e-4)
    assert (bounce.other, hit.other) == (wall.name, crate.name) and hit.frame == about(frame or 1 + 2.4 * way, 1e-3)
    assert speed == about(way / 1.5 if frame and not keep_speed else 10, 1e-3)


@pytest.mark.parametrize("drift", [0, 0.5])
def test_another_body_is_struck_full_on_wherever_it_has_got_to(drift):
    other, wall = ball((0, 8, 0), (0, 0, drift)), wall_at(3.25)
    body = striking(ball(velocity=(10, 0, 0)), other, 1)
    solve(body, other, wall)
    bake(body, other, wall)
    _, hit = body.carom.events()[:2]
    closing = np.subtract(*(on_frame(b, hit.frame - 1) - on_frame(b, hit.frame - 2) for b in (body, other))) * 24
    assert hit.other == other.name and hit.speed == about(np.linalg.norm(closing), 1e-3)


def test_a_rolling_ball_strikes_a_child_of_the_target_though_it_cannot_reach_the_origin():
    last_for(3)
    target, floor = add("Skittle", location=(2, 3, 0)), ground()
    part = block((0, 0, 0.5), (0.2, 0.2, 1))
    part.parent = target
    body = striking(ideal((0, 0, 0.1), (3, 0, 0), lock_axes=(False, False, True)), target)
    solve(body, floor, part)
    bake(body, floor, part)
    assert body.carom.events()[0].other == part.name


@pytest.mark.parametrize("in_company", [False, True])
def test_hops_off_a_cushion_need_not_be_counted(in_company):
    last_for(8)
    target = ideal((0, 3, 0.1)) if in_company else block((0, 3, 0.1), (0.2, 0.2, 0.4))
    others = target, ground(), wall_at(2)
    body = striking(ideal((0, 0, 0.1), (2, 1.5, 0), restitution=0.7, friction=0.5, aim_landings=False), target, 1)
    solve(body, *others)
    bake(body, *others)
    names = [event.other for event in body.carom.events()]
    names = names[: names.index(target.name)]
    assert names.count(others[2].name) == 1 and len(names) > 2


def test_a_cushion_that_is_met_as_the_target_is_struck_is_no_impact_before_it():
    """The present aim touches the wall half a millimetre before the crate that stands against it."""
    wall, crate = wall_at(3.25), block((2.75, 4.75, 0), 1)
    body = striking(ball(velocity=(3, 3.9995, 0)), crate, 1)
    solve(body, wall, crate)
    bake(body, wall, crate)
    bounce, hit = body.carom.events()[:2]
    assert (bounce.other, hit.other) == (wall.name, crate.name)
    assert np.linalg.norm(on_frame(body, hit.frame) - on_frame(body, bounce.frame)) > 0.01 * 0.25


@pytest.mark.parametrize("frame", [0, 24])
def test_a_bounce_pass_to_a_ball_on_the_floor_lands_well_before_it(frame):
    other, floor = ball((3, 1, 0.25), mode="ROLL"), ground()
    body = striking(ball((0, 0, 1), (5, 0, 0), mode="ROLL", restitution=0.8), other, 1, frame)
    solve(body, other, floor)
    bake(body, other, floor)
    bounce, hit = body.carom.events()[:2]
    assert (bounce.other, hit.other) == (floor.name, other.name) and hit.frame > bounce.frame + 1
    assert not frame or hit.frame == about(frame, 1e-2)


def test_what_cannot_be_struck_is_refused():
    body, wall = striking(ball(velocity=(10, 0, 0)), add("Goal", location=(1, 1, 0))), wall_at(3.25)
    assert 'cannot strike "Goal"' in unsolved(body, wall)
    striking(body, wall, 1).carom.max_bounces = 1
    assert "Raise Max Impacts" in unsolved(body, wall)
