"""The examples that the guide to pins shows."""

import pytest

from support.examples import open_example
from support.judge import keeps_the_promise
from support.pinning import meets_its_pins, turn_between, velocity_on
from support.playback import about, matrix_on, on_frame

pytestmark = pytest.mark.one_version


def test_the_note_moves_only_the_third_bounce():
    objects = open_example("note")
    ball = objects["Ball"]
    _, second, third = (event.frame for event in ball.carom.events()[:3])
    assert on_frame(ball, second)[1] == 0 and on_frame(ball, third)[:2] == about(objects["Mat"].location[:2], 1e-3)
    assert meets_its_pins(ball) and len(ball.carom.last_bake.pin_results().nudges) == 1 and ball.carom.speed == 2


def test_each_stroke_of_the_rally_clears_the_net_and_bounces_once():
    objects = open_example("rally")
    ball = objects["Ball"]
    struck = [event.other.partition(".")[0].split()[-1] for event in ball.carom.events()]
    assert struck == ["Bat", "Table"] * 5 + ["Catcher"] and not ball.carom.last_bake.warnings()
    assert meets_its_pins(ball) and keeps_the_promise(ball, 0.02, objects["Net"].users_collection[0].objects)


def test_the_loop_has_no_seam():
    ball = open_example("loop")["Ball"]
    centre = ball.carom.last_bake.middle
    assert on_frame(ball, 73, centre) == about(on_frame(ball, 1, centre), 1e-3) and not ball.carom.last_bake.notices()
    assert velocity_on(ball, 73, -0.05) == about(velocity_on(ball, 1), 0.05)
    assert turn_between(matrix_on(ball, 1), matrix_on(ball, 73)) < 1e-3
    assert {event.other for event in ball.carom.events()} == {"Sprung Floor", "Wall", "Wall.001"}
