"""The progress bar goes by work, which the number of a bake's steps stands for."""

import bpy
import numpy as np
import pytest

from support import internal
from support.build import ball, choose, key, last_for, primitive, scene


def shown(bodies, container):
    choose(*bodies, container)
    selection = internal("operators.common").selection_in(bpy.context)
    return np.array(list(internal("scene.baking.bake").bake(scene(), bpy.context.view_layer, selection)))


def column(count):
    places = [(0.11 * (-1) ** n, 0.11 * (-1) ** (n // 2) + 0.002 * n, 0.22 * (n // 4) - 0.4) for n in range(count)]
    return [ball(place, radius=0.1, mode="ROLL", restitution=0.3, rolling_resistance=0.05) for place in places]


@pytest.mark.slow
def test_a_heap_that_sleeps_early_is_well_on_when_most_of_its_work_is_done():
    last_for(20)
    progress = shown(column(20), primitive("cylinder", radius=0.29, depth=2))
    assert (np.diff(progress) >= 0).all() and progress[len(progress) // 10] < 0.3 < progress[len(progress) * 4 // 5]


def test_it_keeps_moving_while_keys_are_fitted_and_is_never_full():
    drum = primitive("cube", size=1.2)
    key(drum, "rotation_euler", {1: (0, 0, 0), 49: (1, 0, 0)})
    progress = shown(column(4), drum)
    assert (np.diff(progress) >= 0).all() and 0.9 < progress[-1] < 1
    assert progress[-12] < 0.9
