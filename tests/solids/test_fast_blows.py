"""Blender holds a key's value for 0.0001 frames on either side. What runs into a solid must not get in meanwhile."""

import pytest
from solids.throwing import bake_clear, box

from support.build import ball, block, gliding, key, last_for
from support.rolling import weightless


@pytest.fixture(autouse=True)
def in_space():
    weightless()
    last_for(0.25)


def card(aside=0, **settings):
    return box((0.002, 0.3, 0.3), (0.4137, aside, 0), mass=0.001, **settings)


def paddle(speed):
    return gliding(block((0, 0, 0), (0.2, 9, 9)), (speed, 0, 0))


def follower(speed):
    body = ball((0, 0, 0), radius=0.1, mode="FOLLOW")
    key(body, "location", {1: (0, 0, 0), 7: (speed / 4, 0, 0)})
    return body


@pytest.mark.parametrize("restitution", [0, 0.6])
@pytest.mark.parametrize("speed", [5, 20, 90])
def test_a_collider_strikes_a_card(speed, restitution):
    assert bake_clear([card(restitution=restitution)], moving=[paddle(speed)])


@pytest.mark.parametrize("speed", [5, 20])
def test_a_collider_pushes_a_card_that_slides_along_it(speed):
    assert bake_clear([card(velocity=(0, 2, 0), spin=(9, 0, 0))], moving=[paddle(speed)])


def test_a_card_catches_up_with_a_collider():
    thrown = box((0.002, 0.3, 0.3), (-0.5137, 0, 0), (40, 0, 0), restitution=0.6)
    assert bake_clear([thrown], moving=[paddle(20)])


@pytest.mark.parametrize("aside", [0, 0.1])
@pytest.mark.parametrize("speed", [5, 20, 90])
def test_a_follow_body_strikes_a_card(speed, aside):
    assert bake_clear([card(aside, restitution=0.6)], [follower(speed)])


@pytest.mark.parametrize("speed", [5, 20])
def test_a_follow_body_strikes_a_flap(speed):
    assert bake_clear([card(0.12, joint="HINGE", joint_axis="Z", restitution=0.6)], [follower(speed)])
