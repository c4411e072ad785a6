"""A solid is in a trigger from its mesh's first touch until all of it has left."""

import math

import pytest
from solids.throwing import box

from support.build import bake, block, gliding, sheet
from support.playback import about, frame_of
from support.rolling import weightless


def crossings(body, trigger):
    trigger.carom_collider.response = "TRIGGER"
    weightless()
    bake(body, trigger)
    return body.carom.events()


def times_of(events):
    return [(event.kind, pytest.approx(event.frame, abs=0.01)) for event in events]


def test_a_long_bar_enters_with_its_front_and_leaves_with_its_back():
    events = crossings(box((1, 0.02, 0.02), (-1.5, 0, 0), (2, 0, 0)), block((0, 0, 0), 0.5))
    assert times_of(events) == [("ENTER", frame_of(0.375)), ("EXIT", frame_of(1.125))]
    assert events[0].location[0] == pytest.approx(-0.25, abs=1e-4)
    assert events[0].normal[:] == about((-1, 0, 0))
    assert events[0].speed == pytest.approx(2, rel=0.01)


def test_a_bar_that_passes_beside_a_trigger_does_not_enter_it():
    assert not crossings(box((1, 0.02, 0.02), (-1.5, 0.27, 0), (2, 0, 0)), block((0, 0, 0), 0.5))


def test_a_fast_card_does_not_skip_a_sheet():
    events = crossings(box((0.002, 0.1, 0.1), (-1, 0, 0), (4, 0, 0)), sheet((0, 0, 0), (0, 1, 0), (0, 0, 1)))
    assert times_of(events) == [("ENTER", frame_of(0.25)), ("EXIT", frame_of(0.25))]


def test_a_spinner_enters_a_trigger_at_each_half_turn():
    spinner = box((2, 0.1, 0.002), (0, 0, 0), joint="HINGE", joint_axis="Y", joint_damping=0, spin=(0, math.pi, 0))
    events = crossings(spinner, block((0, 0, -1), (4, 4, 1)))
    expected = [("ENTER", 1 / 6), ("EXIT", 5 / 6), ("ENTER", 7 / 6), ("EXIT", 11 / 6)]
    assert times_of(events) == [(kind, frame_of(seconds)) for kind, seconds in expected]


def test_a_solid_stays_in_a_trigger_that_encloses_it_until_that_moves_off():
    events = crossings(box([0.2] * 3, (0, 0, 0)), gliding(block((0, 0, 0), 1), (1, 0, 0)))
    assert times_of(events) == [("ENTER", 1), ("EXIT", frame_of(0.6))]
