"""Colliders that only keys move are sampled in a scene of their own, which changes no result and leaves no trace."""

import bpy
import pytest

from support import internal
from support.build import add, bake, ball, block, key, refusal, scene
from support.playback import frames_shown, key_dump

sampling = internal("scene.inputs.motion_sampling")


@pytest.fixture
def played_aside(monkeypatch):
    """The objects that have been given to a side scene."""
    found, side_scene = [], sampling.side_scene

    def watched(objects, like):
        found.extend(objects)
        return side_scene(objects, like)

    monkeypatch.setattr(sampling, "side_scene", watched)
    return found


def paddle_wheel():
    """A hub, and two paddles on it of which one strikes a ball at (1, 1, 0)."""
    hub, paddles = add("Hub"), [block((x, 0, 0), (1.5, 0.1, 1)) for x in (-1.2, 1.2)]
    key(hub, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2)}, "BEZIER")
    for paddle in paddles:
        paddle.parent = hub
    return hub, paddles


@pytest.mark.parametrize(("stretch", "is_hidden"), [(100, False), (70, True)])
def test_the_keys_are_those_that_the_scene_itself_gives(stretch, is_hidden, played_aside, monkeypatch):
    hub, paddles = paddle_wheel()
    scene().render.frame_map_new, hub.hide_viewport = stretch, is_hidden
    bake(body := ball((1, 1, 0)), *paddles)
    keys = key_dump(body)
    assert played_aside == [hub] and body.carom.last_bake.impact_count
    monkeypatch.setattr(sampling, "plays_anywhere", lambda _: False)
    bake(body, *paddles)
    assert played_aside == [hub] and key_dump(body) == keys


def test_a_driver_that_reads_the_scene_is_sampled_there(played_aside):
    hub, paddles = paddle_wheel()
    hub.parent = add("Base")
    hub.parent.driver_add("location", 2).driver.expression = "frame / 1000"
    with frames_shown() as frames:
        bake(ball((1, 1, 0)), *paddles)
    assert frames and not played_aside


def test_a_refusal_while_sampling_leaves_no_scene_and_no_object_behind(played_aside):
    hub, paddles = paddle_wheel()
    key(hub, "location", {10: (0, 0, 0), 11: (1e20, 0, 0)}, "CONSTANT")
    body = ball((1, 1, 0))
    before = bpy.data.scenes[:], bpy.data.objects[:]
    assert "has a transform that is vast" in refusal(body, *paddles)
    assert played_aside == [hub] and (bpy.data.scenes[:], bpy.data.objects[:]) == before
