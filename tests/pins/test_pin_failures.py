"""What Solve and Bake say of pins that cannot be met."""

import math
import re

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, ball, block, choose, ground, last_for, scene
from support.pinning import bouncer, direct, impact_frames, meets_its_pins, pin, refused, solution_of
from support.playback import on_frame
from support.previewing import finished, picture


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Giving up takes seconds otherwise."""
    monkeypatch.setattr(internal("physics.aim.pin_search"), "_PATIENCE", 10_000)


def second_bounce_moved(shift, later=0, **settings):
    last_for(3)
    floor, body = ground(), bouncer(**settings)
    bake(body, floor)
    first, second = impact_frames(body)[:2]
    pin(body, "IMPACT", on_frame(body, first), first)
    pin(body, "IMPACT", on_frame(body, second) + np.array(shift), second + later).target.name = "Note"
    scene().frame_set(1)
    return body, floor


def test_a_pin_behind_a_surface_is_named_with_that_surface_and_the_miss():
    floor, body = ground(), bouncer((0, 0, 1))
    pin(body, "PASS", (0.4, 0, 0.8), 6)
    pin(body, "PASS", add("Cellar", location=(2, 0, -1)), 30)
    message = refused(body, floor)
    assert 'pin 2 at "Cellar" on frame 30' in message and "misses by 1." in message and '"Ground" shuts' in message


@pytest.mark.parametrize(
    ("shift", "later", "setting", "advice"),
    [
        ((0, 2, 0), 0, "nudge_angle", r"Nudge Angle to (\d+)°"),
        ((0.5, 0, 0), 6, "nudge_bounce", r"Nudge Bounciness to ([\d.]+)"),
    ],
)
def test_the_limit_that_is_advised_does_help(shift, later, setting, advice):
    body, floor = second_bounce_moved(shift, later)
    message = refused(body, floor)
    assert '"Note"' in message
    value = float(re.search(advice, message)[1])
    setattr(body.carom, setting, math.radians(value) if setting == "nudge_angle" else value)
    direct(body, floor)
    assert meets_its_pins(body)


def test_a_fixed_launch_is_named():
    body = ball(velocity=(1, 0, 0), solve_launch=False)
    pin(body, "PASS", (0, 2, 0))
    assert "Tick Change Launch" in refused(body, ground(-1))


@pytest.mark.parametrize(
    ("kind", "place", "settings", "words"),
    [
        ("PASS", (1, 0, 0.05), {}, "move the target a radius away"),
        ("IMPACT", (1, 0, 1), {}, "nothing to bounce off"),
        ("PASS", (1, 1, 1), {"lock_axes": (False, True, False)}, "locked axis Y"),
        ("REST", (1, 0, 1), {"mode": "REFLECT"}, "Nothing ever stops it"),
        ("REST", (1, 0, 1), {}, "nothing to rest on"),
        ("STRIKE", (1, 0, 1), {}, "has no faces"),
        ("PASS", None, {}, "target is missing"),
        ("PASS", (1, 1, 1), {"lock_axes": (True,) * 3}, "all its axes are locked"),
    ],
)
def test_a_plainly_impossible_pin_gets_its_remedy(kind, place, settings, words):
    body = bouncer(**settings)
    pin(body, kind, place)
    assert words in refused(body, ground())


def test_a_target_that_is_deleted_or_rides_on_the_body_spoils_only_its_own_pin():
    body, floor = second_bounce_moved((0, 0.2, 0))
    direct(body, floor)
    pin(body, "PASS", add("Rider", parent=body))
    bpy.data.objects.remove(body.carom.pins[0].target)
    bake(body, floor)
    first, second = body.carom.last_bake.warnings()
    assert "pin 1" in first and "missing" in first and "pin 3" in second and "moves with the body" in second


def test_after_a_change_of_the_scene_the_bake_names_the_missed_pins_and_one_button_mends_them():
    body, floor = second_bounce_moved((0, 0.2, 0))
    direct(body, floor)
    body.carom.pins[1].target.location.y = -0.2
    bpy.context.view_layer.update()
    assert internal("operators.staleness").what_has_changed(bpy.context, body)
    bake(body, floor)
    assert (
        len(warnings := body.carom.last_bake.warnings()) == 1
        and 'pin 2 at "Note"' in warnings[0]
        and "40 cm" in warnings[0]
    )
    assert bpy.ops.carom.cure() == {"FINISHED"}
    assert not body.carom.last_bake.warnings() and meets_its_pins(body)
    assert not internal("operators.staleness").what_has_changed(bpy.context, body)


def test_the_preview_shows_each_pin_with_its_frame_and_follows_a_solve():
    body, floor = second_bounce_moved((0, 0.2, 0))
    choose(body, floor)
    bpy.context.window_manager.carom_preview = True
    finished()
    assert [each.is_met for each in picture(body).pins] == [True, False]
    assert picture(body).pins[0].label == f"Pin 1 at {body.carom.pins[0].frame:.1f}"
    bpy.ops.carom.solve_aim()
    finished()
    assert [each.is_met for each in picture(body).pins] == [True, True]
    body.carom.pins[1].target.location.x += 1
    finished()
    assert [each.is_met for each in picture(body).pins] == [True, False]


def test_a_solve_that_is_cancelled_at_any_point_has_changed_nothing():
    body, hand = bouncer(), add("Hand", location=(3, 1, 1))
    pin(body, "HOLD", hand, end_frame=40)
    pin(body, "PASS", (0, 0, 1), 47)
    choose(body, block((0, 0, -1), (20, 20, 1)))
    before, context, shares, steps = solution_of(body), bpy.context, [], 0
    while len(shares) == steps:
        steps = 2 * len(shares) + 1
        selection = internal("operators.common").selection_in(context)
        work = internal("scene.aim.pin_solver").PinSolver(context.scene, context.view_layer, selection, body).solve()
        assert solution_of(body) == before
        shares = [share for _, share in zip(range(steps), work, strict=False)]
        work.close()
    assert solution_of(body) != before and 0 <= min(shares) <= max(shares) <= 1


@pytest.mark.parametrize(
    ("pins", "settings", "words"),
    [
        ([("PASS", (4, 0, 1), 1)], {}, "not launched until frame 1"),
        ([("PASS", (4, 0, 1), 9)], {"use_scene_range": False, "frame_start": 20, "frame_end": 40}, "until frame 20"),
        ([("PASS", (4, 0, 1), 9), ("PASS", (3, 0, 1), 9)], {}, "wants it elsewhere"),
        ([("IMPACT", (1, 0, 0.12), 0), ("IMPACT", (3, 0, 0.12), 0)], {"max_bounces": 1}, "Raise Max Impacts"),
    ],
)
def test_pins_that_the_settings_rule_out_are_refused_and_named_by_the_bake(pins, settings, words):
    body, floor = bouncer(**settings), ground()
    for each in pins:
        pin(body, *each)
    assert words in refused(body, floor)
    bake(body, floor)
    assert body.carom.last_bake.pin_results().frames[-1] is None


def test_a_failed_cut_shot_says_what_had_to_strike_the_ball():
    cue, struck = ball((-2, 0, 0), (4, 0, 0)), ball((0, 0, 0), (0, 0, 0))
    pin(struck, "PASS", (0, 0, -3))
    assert f'"{cue.name}" had to strike it' in refused(struck, cue, ground(-1))


def test_a_pin_that_was_met_without_solving_stays_met_in_a_kept_shot():
    body, floor = bouncer(), block((1, 0, -0.5), 1)
    pin(body, "STRIKE", floor)
    bake(body, ground(-3))
    scene().frame_set(25)
    bpy.ops.carom.keep_and_continue()
    bake(body)
    assert not body.carom.last_bake.warnings()
