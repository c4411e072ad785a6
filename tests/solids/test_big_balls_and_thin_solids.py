"""The keys of a ball are fitted finely enough for a solid that is far thinner than it."""

import numpy as np
import pytest
from solids.throwing import bake_clear, box

from support.build import ball, block, key, last_for
from support.playback import after, key_times
from support.rolling import weightless

RADIUS = 0.25


def card(**settings):
    """2 mm thick, and face on to a ball that comes along X."""
    return box((0.002, 0.3, 0.3), (0.4, 0, 0), **settings)


def slider():
    return card(joint="SLIDER", joint_axis="X", joint_spring=5, mass=0.01)


@pytest.mark.parametrize("make", [card, slider])
@pytest.mark.parametrize("ease", ["BEZIER", "SINE", "QUAD"])
def test_a_follow_body_pushes_a_card(ease, make):
    weightless()
    last_for(1)
    pusher, thin = ball((0, 0, 0), radius=RADIUS, mode="FOLLOW"), make()
    key(pusher, "location", {1: (0, 0, 0), 25: (1.5, 0, 0)}, ease)
    assert bake_clear([thin], [pusher])
    assert after(thin, 1)[0] > 1.5 + RADIUS - 1e-3


@pytest.mark.parametrize("mode", ["SLIDE", "REFLECT", "ROLL"])
def test_a_ball_on_a_parent_that_turns_pushes_a_card(mode):
    weightless()
    last_for(1)
    parent = block((0, 0, 0), 0.01)
    key(parent, "rotation_euler", {1: (0, 0, 0), 25: (0, 1, 2)}, "BEZIER")
    pusher, thin = ball((0, 0, 0), (1.5, 0, 0), RADIUS, mode=mode, restitution=0), slider()
    pusher.parent = parent
    assert bake_clear([thin], [pusher])
    assert max(after(thin, time)[0] for time in np.linspace(0, 1, 9)) > 0.6


@pytest.mark.parametrize("is_parented", [False, True])
def test_a_far_body_that_floats_cannot_hold_so_finely_gets_no_warning_and_few_keys(is_parented):
    weightless()
    last_for(2)
    far = ball((300, 0, 0), radius=1, mode="REFLECT" if is_parented else "FOLLOW")
    if is_parented:
        far.parent = block((0, 0, 5), 0.01)
        key(far.parent, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)}, "BEZIER")
    else:
        key(far, "location", {1: (300, 0, 0), 25: (310, 20, 5), 49: (350, 0, 0)}, "SINE")
    assert bake_clear([card()], [far])
    assert len(key_times(far)) < 49
