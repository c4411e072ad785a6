"""Hide Outside Range."""

import pytest

from support.build import bake, ball, clear, curves, key, refusal, scene
from support.playback import key_dump, show


def hidden_on(obj, frame):
    show(frame)
    return not obj.visible_get(), obj.hide_render


@pytest.mark.parametrize("start", [10, -20, 100_000])
def test_it_shows_from_its_first_frame_to_its_last(start):
    body = ball(velocity=(1, 0, 0), use_hide=True, use_scene_range=False, frame_start=start, frame_end=start + 10)
    bake(body)
    for offset, is_hidden in ((-9, True), (-0.1, True), (0, False), (5.5, False), (10, False), (10.1, True)):
        assert hidden_on(body, start + offset) == (is_hidden, is_hidden)


@pytest.mark.parametrize("way", ["clear", "switch off"])
def test_it_gets_back_the_visibility_that_it_had(way):
    body = ball(velocity=(1, 0, 0), use_hide=True, use_scene_range=False, frame_start=10, frame_end=20)
    body.hide_render = True
    bake(body)
    bake(body)
    assert hidden_on(body, 15) == (False, False) and hidden_on(body, 1) == (True, True)
    if way == "clear":
        clear(body)
    else:
        body.carom.use_hide = False
        bake(body)
    assert body.visible_get() and hidden_on(body, 30) == hidden_on(body, 15) == (False, True)
    assert not curves(body, "hide_viewport") and not curves(body, "hide_render")


def test_visibility_keys_of_the_users_own_are_refused_and_kept():
    body = ball(velocity=(1, 0, 0), use_hide=True)
    key(body, "hide_render", {1: False, scene().frame_end: True}, "CONSTANT")
    keys = key_dump(body)
    assert '"Ball" has keys or a driver of its own on its visibility' in refusal(body) and key_dump(body) == keys
