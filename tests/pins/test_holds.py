"""Carrying, throwing and catching, by pins and by Child Of constraints."""

import math
from itertools import pairwise

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, block, choose, clear, gliding, ground, key, last_for, scene
from support.judge import keeps_the_promise, stay_apart
from support.pinning import bouncer, direct, flies_freely, impact_frames, pin, refused, turn_between, velocity_on
from support.playback import about, key_dump, matrix_on, on_frame, trail


def hands():
    last_for(3)
    thrower, catcher = add("Thrower"), add("Catcher")
    key(thrower, "location", {1: (-1, 0, 1.2), 13: (0, 0, 1.6), 73: (0.5, 0, 1)}, "BEZIER")
    key(thrower, "rotation_euler", {1: (0, 0, 0), 25: (0.5, 2, 0)})
    key(catcher, "location", {1: (5, 2, 1), 73: (4, 0, 1.4)})
    key(catcher, "rotation_euler", {1: (1.5, 0, 0), 73: (1.5, 1, 2)})
    return thrower, catcher


def thrown(catch=43, **settings):
    (thrower, catcher), floor, body = hands(), ground(), bouncer((7, 7, 7), (0, 0, 0), **settings)
    pin(body, "HOLD", thrower, 1, end_frame=13)
    pin(body, "STRIKE", floor)
    pin(body, "HOLD", catcher, catch)
    direct(body, floor)
    return body, thrower, catcher, floor


def never_jumps(body, frames, place=0.02, turn=0.02):
    for frame in frames:
        matrices = [np.array(matrix_on(body, frame + offset)) for offset in np.linspace(-0.3, 0.3, 25)]
        for a, b in pairwise(matrices):
            assert np.linalg.norm(a[:3, 3] - b[:3, 3]) < place and turn_between(a, b) < turn, frame
    return True


@pytest.mark.parametrize("settings", [{}, {"friction": 0.3}, {"mode": "REFLECT", "use_gravity": True}])
def test_it_is_thrown_by_one_hand_and_caught_by_another(settings):
    body, thrower, catcher, floor = thrown(**settings)
    for hand, frames in ((thrower, (1, 6.5, 13)), (catcher, (43, 55.25, 73))):
        assert [on_frame(body, frame) for frame in frames] == about([on_frame(hand, frame) for frame in frames], 1e-3)
    assert [event.other for event in body.carom.events()] == [floor.name, catcher.name]
    assert flies_freely(body, 13, impact_frames(body)[0]) and keeps_the_promise(body, 0.12, [floor])
    assert never_jumps(body, (13, 43), turn=0.06)


def test_a_held_ball_turns_with_the_hand():
    body, thrower, catcher, _ = thrown()
    for hand, frames in ((thrower, (1, 12.5)), (catcher, (43, 70))):
        first, last = (np.linalg.inv(np.array(matrix_on(hand, f))) @ np.array(matrix_on(body, f)) for f in frames)
        assert turn_between(first, last) < 0.01


def test_a_catch_without_a_frame_gets_one():
    body, _, catcher, _ = thrown(catch=0)
    frame = body.carom.pins[2].solved_frame
    assert 13 < frame < 73 and [on_frame(body, f) for f in (frame, 73)] == about(
        [on_frame(catcher, f) for f in (frame, 73)], 1e-3
    )


def test_a_ball_that_is_only_let_go_keeps_the_hand_s_velocity():
    body, hand = bouncer(velocity=(0, 0, 0)), gliding(add("Hand", location=(0, 0, 3)), (2, 1, 0))
    pin(body, "HOLD", hand, 1, end_frame=10.5)
    bake(body, ground())
    assert velocity_on(body, 10.5)[:2] == about((2, 1), 2e-3) and not body.carom.last_bake.warnings()


def test_a_bone_carries_it():
    bpy.ops.object.armature_add(location=(0, 0, 2))
    rig, body = bpy.context.object, bouncer(velocity=(0, 0, 0))
    key(rig.pose.bones["Bone"], "location", {1: (0, 0, 0), 25: (2, 1, 0)})
    pin(body, "HOLD", rig, 1, bone="Bone")
    bake(body, ground())
    assert on_frame(body, 13) == about((1, 0, 2.5), 1e-3)


def rally():
    last_for(3)
    table, body = ground(), bouncer((-1.5, 0, 0.4), (3, 0, 1), 0.02, restitution=0.9)
    for number, frame in enumerate((16, 32, 48, 64)):
        pin(body, "STRIKE", table)
        pin(body, "HOLD", (1.5 * (-1) ** number, 0.2 * number, 0.3), frame, end_frame=frame)
    direct(body, table)
    return body, table


def test_a_rally_is_a_row_of_strokes():
    body, table = rally()
    strokes = list(body.carom.pins)[1::2]
    assert [on_frame(body, each.frame) for each in strokes] == about(
        [each.target.location[:] for each in strokes], 1e-3
    )
    assert [event.other == table.name for event in body.carom.events()[:8]] == [True, False] * 4
    assert keeps_the_promise(body, 0.02, [table])


def test_one_stroke_is_changed_and_the_others_stay():
    body, table = rally()
    early, late = trail(body, 0, 15 / 24), trail(body, 47 / 24, 3)
    body.carom.pins[3].target.location.y, body.carom.pins[3].frame, body.carom.pins[3].end_frame = -0.5, 30, 30
    scene().frame_set(1)
    direct(body, table)
    assert on_frame(body, 30) == about((-1.5, -0.5, 0.3), 1e-3)
    assert trail(body, 0, 15 / 24) == about(early, 1e-6) and trail(body, 47 / 24, 3) == about(late, 1e-6)


def test_a_bat_that_is_a_mesh_is_no_collider():
    bat, body = block((2, 0, 1), 0.4), bouncer(collider_source="VISIBLE")
    pin(body, "HOLD", bat, 12, end_frame=12, launch=(-3, 0, 2))
    direct(body, ground())
    assert on_frame(body, 12) == about((2, 0, 1), 1e-3) and velocity_on(body, 12)[0] == about(-3, 1e-2)


def test_a_ball_that_misses_the_hand_flies_on_and_says_so():
    body, _, catcher, floor = thrown()
    catcher.delta_location.y = 1
    bake(body, floor)
    assert 'misses pin 3 at "Catcher" on frame 43 by 1 m' in body.carom.last_bake.warnings()[0]
    assert never_jumps(body, [43]) and [event.other for event in body.carom.events()[:2]] == [floor.name] * 2


def test_a_hand_that_carries_it_through_a_wall_gets_a_warning():
    body, wall = bouncer(), block((1, 0, 1), (0.1, 3, 3))
    pin(body, "HOLD", gliding(add("Hand", location=(0, 0, 1)), (1, 0, 0)), 1)
    bake(body, wall)
    assert f'cannot be kept out of "{wall.name}"' in body.carom.last_bake.warnings()[0]


def test_other_bodies_meet_it_in_the_hand_and_in_the_air():
    held, early, late = ball(), ball((1, -0.4, 0), (0, 0, 0)), ball((2.6, 2, 0), (0, 0, 0))
    key(hand := add("Hand"), "location", {1: (0, 0, 0), 13: (1, 0, 0), 19: (2.6, 0, 0), 21: (2.6, 0, 0)})
    pin(held, "HOLD", hand, 1, end_frame=21)
    held.carom.direction, held.carom.speed = (0, 1, 0), 4
    bake(held, early, late, ground(-9))
    assert early.carom.events()[0].frame < 13 and late.carom.events()[0].frame == about(30, 1e-2)
    assert stay_apart([held, early, late])


def test_juggled_balls_are_solved_together():
    last_for(2)
    left, right = add("Left", location=(-0.4, 0, 1)), add("Right", location=(0.4, 0.3, 1))
    balls = [bouncer(velocity=(0, 0, 0), radius=0.04) for _ in range(2)]
    for body, (first, second), throw in zip(balls, ((left, right), (right, left)), (3, 9), strict=True):
        pin(body, "HOLD", first, 1, end_frame=throw)
        pin(body, "HOLD", second, throw + 16)
    direct(*balls, ground())
    assert [on_frame(body, 40) for body in balls] == about([right.location[:], left.location[:]], 1e-3)


@pytest.mark.parametrize("frame", [8, 20, 50])
def test_a_kept_shot_goes_on_through_its_holds(frame):
    body, *_ = thrown()
    before = trail(body, 0, 3)
    scene().frame_set(frame)
    choose(body)
    bpy.ops.carom.keep_and_continue()
    bake(body)
    assert trail(body, 0, 3) == about(before, 2e-3) and not body.carom.last_bake.warnings()


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"frame": 20, "end_frame": 15}, "let go before it is caught"),
        ({"frame": 8}, "still holds"),
        ({"frame": 900}, "range ends"),
    ],
)
def test_holds_that_contradict_each_other_are_refused(second, words):
    (thrower, catcher), body = hands(), bouncer()
    pin(body, "HOLD", thrower, 1, end_frame=13)
    pin(body, "HOLD", catcher, **second)
    assert words in refused(body, ground())


def in_a_hand(start, release=13, **settings):
    """A ball under a Child Of constraint to a hand that is turned by a right angle, until the release."""
    last_for(2)
    hand = gliding(add("Hand", location=(0, 0, 2), rotation_euler=(0, math.pi / 2, 0)), (2, 0, 1))
    body = bouncer(
        (0.1, 0, 0.2),
        (0, 0, 0),
        inherit_velocity=True,
        use_scene_range=False,
        frame_start=start,
        frame_end=40,
        **settings,
    )
    holding = body.constraints.new("CHILD_OF")
    holding.target, holding.set_inverse_pending = hand, False
    key(holding, "influence", {1: 1, release: 0}, "CONSTANT")
    return body


@pytest.mark.parametrize("start", [13, 12, 5])
@pytest.mark.parametrize(
    "settings",
    [{"spin": (0, 3, 0)}, {"mode": "REFLECT"}, {"key_spin": False}, {"key_mode": "FRAMES", "mode": "REFLECT"}],
)
def test_a_child_of_constraint_lets_go_without_a_pop(start, settings):
    body = in_a_hand(start, **settings)
    held, floor = [np.array(matrix_on(body, frame)) for frame in (1, start - 0.5)], ground(-9)
    for _ in range(2):
        bake(body, floor)
        assert [np.array(matrix_on(body, frame)) for frame in (1, start - 0.5)] == about(held, 1e-5)
        assert turn_between(matrix_on(body, 12), matrix_on(body, 13)) < 0.15
        assert "key_mode" in settings or never_jumps(body, (start, 13))
        assert velocity_on(body, 14, 1)[0] == about(2, 0.01)
    clear(body)
    assert body.location[:] == about((0.1, 0, 0.2)) and body.rotation_euler[:] == about((0, 0, 0))
    assert len(key_dump(body)) == 1


def test_a_ball_that_is_moved_where_it_is_let_go_moves_in_the_hand_too():
    body, floor = in_a_hand(13), ground(-9)
    bake(body, floor)
    start = on_frame(body, 13)
    body.location.y += 0.5
    for _ in range(2):
        bake(body, floor)
        assert on_frame(body, 13) == about(start + np.array((0, 0.5, 0))) and never_jumps(body, [13])


@pytest.mark.parametrize("loops", [False, True])
def test_a_body_that_is_held_throughout_needs_no_solution(loops):
    body = bouncer(use_loop=loops)
    pin(body, "HOLD", (1, 1, 1), 1)
    direct(body, ground())
    assert on_frame(body, 30) == about((1, 1, 1))


def test_it_starts_in_a_hand_on_frame_0():
    scene().frame_start, body, hand = 0, bouncer(), add("Hand", location=(1, 1, 1))
    scene().frame_set(0)
    choose(body, hand)
    bpy.ops.carom.add_pin(kind="HOLD")
    direct(body, ground())
    assert on_frame(body, 0) == about((1, 1, 1))


@pytest.mark.parametrize("start", [1001, -40])
def test_a_catch_without_a_frame_is_found_again_in_another_range(start):
    body = bouncer()
    held = pin(body, "HOLD", (2, 1, 1))
    direct(body, floor := ground())
    scene().frame_set(1)
    clear(body)
    body.carom.use_scene_range, body.carom.frame_start, body.carom.frame_end = False, start, start + 80
    held.end_frame = start + 35
    direct(body, floor)
    assert on_frame(body, start) == about((0, 0, 2)) and on_frame(body, start + 35) == about((2, 1, 1), 1e-3)


def test_a_body_that_faces_along_its_path_turns_smoothly_in_the_hand():
    body = bouncer(face_path=True)
    pin(body, "HOLD", (2, 0, 1.5), 12, end_frame=24)
    pin(body, "PASS", (0, 1, 1.5), 36)
    direct(body, ground())
    assert never_jumps(body, (12, 18, 24))
    leaving = velocity_on(body, 24.5)
    assert np.array(matrix_on(body, 24.5))[:3, 0] == about(leaving / np.linalg.norm(leaving), 0.02)


def test_it_strikes_a_child_of_what_holds_it():
    hand, body = add("Hand", location=(0, 0, 2)), bouncer()
    (shield := block((3, 0, 0), 1)).parent = hand
    pin(body, "HOLD", hand, 1, end_frame=5)
    pin(body, "STRIKE", shield)
    direct(body)
    assert body.carom.events()[0].other == shield.name


def test_pinning_the_impacts_of_a_rally_changes_nothing_and_lets_a_bounce_be_moved():
    body, table = rally()
    keys = key_dump(body)
    scene().frame_set(64)
    bpy.ops.carom.pin_impacts()
    assert [each.kind for each in body.carom.pins[:3]] == ["STRIKE", "IMPACT", "HOLD"]
    direct(body, table)
    assert key_dump(body) == keys
    body.carom.pins[1].target.location.y += 0.05
    direct(body, table)
    assert on_frame(body, body.carom.pins[1].frame) == about(body.carom.pins[1].target.location[:], 1e-3)
