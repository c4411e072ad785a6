"""A search is made once for as long as nothing that it depends on changes. Work is counted in simulated launches."""

import bpy
import numpy as np
import pytest

from support import internal
from support.aiming import aim_at, launch_of, solve, unsolved
from support.build import bake, ball, block, choose, gliding, key, scene, wall_at
from support.playback import about


@pytest.fixture
def launches(monkeypatch):
    """Gets an item for each launch that is simulated. The search is short, and nothing is known beforehand."""
    trials, tried = internal("physics.goals.trials").Trials, []
    run = trials.run
    monkeypatch.setattr(trials, "run", lambda self, *given, **more: tried.append(given) or run(self, *given, **more))
    monkeypatch.setattr(internal("scene.aim.search_cache"), "_findings", {})
    for name, work in (("_PATIENCE", 1000), ("_WORK", 15_000), ("_MOST_WORK", 15_000)):
        monkeypatch.setattr(internal("physics.aim.search"), name, work)
    return tried


def press(launches):
    launches.clear()
    assert bpy.ops.carom.next_solution() == {"FINISHED"}
    return len(launches)


def bank_shot(frame=0, **settings):
    body, wall = ball(velocity=(0, 0, 5), **settings), wall_at(3.25)
    aim_at(body, (1, 4, 1), 1, frame)
    return body, wall


@pytest.mark.parametrize(("frame", "keep_speed"), [(0, False), (40, False), (40, True)])
@pytest.mark.parametrize("wall_speed", [0, 0.25])
def test_with_no_other_solution_a_repeated_press_simulates_nothing(launches, frame, keep_speed, wall_speed):
    body, wall = bank_shot(frame, aim_keep_speed=keep_speed)
    first = solve(body, gliding(wall, (wall_speed, 0, 0)))
    assert press(launches) > 100
    assert press(launches) == 0 and launch_of(body) == about(first)
    bake(body, wall)
    scene().frame_set(9)
    assert press(launches) == 0 and launch_of(body) == about(first)


@pytest.mark.parametrize("frame", [0, 30])
@pytest.mark.parametrize("strike", [False, True])
def test_the_second_time_round_gives_the_same_shots_without_a_search(launches, frame, strike):
    room, body = [wall_at(3.25), wall_at(-2.25)], ball(velocity=(0, 9, 0), aim_strike=strike)
    aim_at(body, (0, 8, 0), 1, frame)
    if strike:
        room.append(crate := block((0, 8, 0), (2, 1, 1)))
        body.carom.aim_target = crate
    solve(body, *room)
    rounds = [[(press(launches), launch_of(body)) for _ in range(2)] for _ in range(2)]
    assert rounds[1] == [(0, launch) for _, launch in rounds[0]]
    assert sorted(launch[0] for _, launch in rounds[1]) == about((-4 / np.hypot(4, 8), 0.6))


def test_a_straight_shot_without_impacts_has_no_other_to_search_for(launches, monkeypatch):
    monkeypatch.setattr(internal("physics.aim.search"), "_PATIENCE", 40_000)
    body, room = ball(velocity=(0, 0, 5)), block((0, 0, 0), 8.5)
    aim_at(body, (1, 2, 2))
    solve(body, room)
    assert press(launches) < 500 and launch_of(body) == about((1 / 3, 2 / 3, 2 / 3, 5), 1e-6)


def test_a_search_that_was_cancelled_is_not_taken_for_one_that_found_nothing_more(launches):
    body, wall = bank_shot()
    solve(body, wall)
    selection = internal("operators.common").selection_in(bpy.context)
    work = internal("scene.aim.solver").solve_aim(scene(), bpy.context.view_layer, selection, body, True)
    launches.clear()
    while len(launches) < 50:
        next(work)
    work.close()
    assert press(launches) > 100


@pytest.mark.slow
def test_a_refusal_is_repeated_without_a_search(launches):
    body, cell = ball(velocity=(5, 0, 0)), block((0, 0, 0), 2.5)
    aim_at(body, (0, 4, 0), 1)
    message = unsolved(body, cell)
    searched = len(launches)
    launches.clear()
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.carom.next_solution()
    # Only the present aim is tried again.
    assert str(caught.value) == message and len(launches) < 50 < 1000 < searched


def test_a_wall_that_is_added_gives_its_solution(launches):
    body, wall = bank_shot()
    solve(body, wall)
    press(launches)
    choose(body, wall, wall_at(-3.25))
    press(launches)
    assert launch_of(body)[:3] == about(np.divide((-7, 4, 1), np.sqrt(66)), 1e-6)


CHANGES = {
    "the start": lambda o: setattr(o["body"].location, "y", 0.01),
    "the speed": lambda o: setattr(o["body"].carom, "speed", 5.5),
    "the radius": lambda o: setattr(o["body"].carom, "radius", 0.2),
    "the bounciness": lambda o: setattr(o["body"].carom, "bounciness", 0.9),
    "the direction's axes": lambda o: setattr(o["body"].rotation_euler, "z", 1),
    "the impacts": lambda o: setattr(o["body"].carom, "aim_bounces", 0),
    "the frame": lambda o: setattr(o["body"].carom, "aim_frame", 40),
    "the target": lambda o: setattr(o["body"].carom.aim_target.location, "z", 1.01),
    "a collider's place": lambda o: setattr(o["wall"].location, "x", 3.26),
    "a collider's vertex": lambda o: setattr(o["wall"].data.vertices[0].co, "x", 0.01),
    "a collider's bounce": lambda o: setattr(o["wall"].carom_collider, "bounce", 0.9),
    "a moving collider's keys": lambda o: key(o["door"], "delta_location", {30: (0, 0, 2)}),
    "a moving collider's vertex": lambda o: setattr(o["door"].data.vertices[0].co, "x", -0.6),
    "a moving collider's kick": lambda o: setattr(o["door"].carom_collider, "kick", 1),
    "another body's launch": lambda o: setattr(o["other"].carom, "speed", 2),
    "a Follow body's path": lambda o: key(o["leader"], "location", {49: (0, -32, 0)}),
    "the range": lambda o: setattr(scene(), "frame_end", 60),
    "the frame rate": lambda o: setattr(scene().render, "fps", 25),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_any_change_it_searches_again(launches, change):
    body, wall = bank_shot(direction_space="LOCAL")
    door, other = gliding(block((-30, 0, 0), 1), (0, 0, 1)), ball((0, 0, -30), (0, 1, 0))
    leader = ball(mode="FOLLOW")
    key(leader, "location", {1: (0, -30, 0), 49: (0, -31, 0)})
    solve(body, wall, door, other, leader)
    press(launches)
    assert press(launches) == 0
    CHANGES[change]({"body": body, "wall": wall, "door": door, "other": other, "leader": leader})
    bpy.context.view_layer.update()
    assert press(launches) > 100


def test_a_mover_of_each_kind_keeps_its_digest_as_it_is_used_and_changes_it_with_its_motion():
    physics, digest = internal("physics"), internal("physics.aim.digest").digest
    points = np.array([(-9.0, -9, 0), (9, -9, 0), (0, 9, 0)])
    surface, home = physics.Surface("Lift", points, np.array([(0, 1, 2)])), np.eye(4)[:3]

    def movers(rise):
        shifts = [np.array((0, 0, share * rise)) for share in (0, 0.5, 1)]
        rigid = [physics.Placement(np.column_stack([np.eye(3), shift]), points) for shift in shifts]
        deforming = [physics.Placement(home, points + shift) for shift in shifts]
        meshes = [physics.moving_mesh(surface, [physics.Piece((0, 0.5, 1), tuple(p))]) for p in (rigid, deforming)]
        return [
            *meshes,
            internal("physics.kinematic.moving_ball").MovingBall("Ball", [physics.Arc((0, 0, 0), (0, 0, rise))], 1),
        ]

    for used, same, faster in zip(movers(1), movers(1), movers(2), strict=True):
        assert used.touches((0, 0, 0.5), 0.25, 1)
        assert digest(used) == digest(same) != digest(faster)
