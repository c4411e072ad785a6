"""Auto Bake, with the operator called as its keymap item would call it."""

import bpy
import pytest

from support import internal
from support.build import bake, ball, choose, key, wall_at
from support.busy import named, out_of_date
from support.playback import key_dump, show


def edit_ends():
    """Returns whether that led to a bake."""
    bpy.context.view_layer.update()
    return bpy.ops.carom.auto_bake.poll() and "FINISHED" in bpy.ops.carom.auto_bake("EXEC_DEFAULT", True)


@pytest.fixture
def body(monkeypatch):
    monkeypatch.setattr(internal("operators.auto_bake"), "_QUICK", 1e9)
    bake(body := ball((0, 0, 0), (2, 0, 0)), wall_at(1.25))
    bpy.context.window_manager.carom_auto_bake = True
    assert not edit_ends()
    yield body
    bpy.context.window_manager.carom_auto_bake = False


def test_moving_a_wall_bakes_the_unselected_ball_and_adds_no_collider(body):
    choose(wall := named("Wall"), wall_at(0.5))
    wall.location.x += 1
    assert edit_ends() and body.carom.events()[0].frame == pytest.approx(25) and not out_of_date(body)
    assert not edit_ends()


def test_it_is_off_by_default_and_leaves_nothing_behind(body):
    bpy.context.window_manager.carom_auto_bake = False
    body.carom.speed = 4
    assert not edit_ends() and out_of_date(body)
    assert not [handler for handler in bpy.app.handlers.load_post if "auto_bake" in handler.__module__]


def test_an_undone_bake_stays_undone_so_that_the_edit_can_be_undone_too(body):
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    body.carom.speed = 4
    bpy.ops.ed.undo_push()
    assert edit_ends()
    for speed in (4, 2):
        bpy.ops.ed.undo()
        assert not edit_ends() and named("Ball").carom.speed == speed
        assert named("Ball").carom.events()[0].frame == pytest.approx(13)


def test_a_slow_bake_is_given_up_and_not_tried_again_until_one_by_hand_is_quick(body, monkeypatch):
    before = key_dump(body)
    with monkeypatch.context() as patch:
        patch.setattr(internal("operators.auto_bake"), "_QUICK", 0.0)
        body.carom.speed = 4
        assert not edit_ends() and key_dump(body) == before
    body.carom.speed = 5
    assert not edit_ends()
    bake(body)
    named("Wall").location.x += 1
    assert edit_ends()


def test_a_refusal_keeps_the_last_bake(body):
    before = key_dump(body)
    body.carom.direction = (0, 0, 0)
    assert not edit_ends() and key_dump(body) == before
    assert "no direction" in internal("operators.auto_bake").AutoBake.refusal


def test_it_keeps_off_a_body_that_is_posed_or_keyed_by_hand(body):
    show(30)
    body.location.z = 3
    assert not edit_ends() and "start here" in internal("operators.auto_bake").AutoBake.waiting[body.session_uid]
    key(body, "location", {30: (0, 0, 3)})
    before = key_dump(body)
    named("Wall").location.x += 1
    assert not edit_ends() and key_dump(body) == before


def test_a_body_that_is_moved_on_its_first_frame_starts_there(body):
    body.location.x = 0.5
    assert edit_ends() and body.carom.events()[0].frame == pytest.approx(7)
