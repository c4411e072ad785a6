"""The judge of solids sees what it is there to see."""

import numpy as np
import pytest
from soak import shapes, solid_shapes
from soak.chance import Chance, turn
from solids.throwing import inspected, solid, sphere

from support.build import gliding, ground, key, sheet, wall_at
from support.playback import about

BRICK = shapes.room().moved(linear=np.diag([0.4, 0.2, 0.1]))


def keyed(body, places, path="location"):
    key(body.obj, path, places)
    return body


def still(shape=BRICK, location=(0, 0, 0), **settings):
    return keyed(solid(shape, 1, location, **settings), {1: location, 49: location})


def kinds(*arguments, **options):
    return [breach.kind for breach in inspected(*arguments, **options).breaches.values()]


def test_it_measures_a_brick_however_that_is_turned():
    turned = Chance(0).rotation()
    form = solid(BRICK.moved((1, 2, 3), turned), 1, (0, 0, 0))
    assert (form.radius, *form.start) == about((0.1, 1, 2, 3))
    assert turned.T @ form.inertia @ turned == about(np.diag([0.05, 0.17, 0.2]) / 3)


@pytest.mark.parametrize(("depth", "found"), [(0.019, []), (0.021, ["deep"])])
def test_it_draws_the_line_at_two_percent_for_a_corner_that_swings_by(depth, found):
    body = keyed(
        still(location=(0, 0, np.hypot(0.4, 0.1) - 0.1 * depth)), {1: (0, 0, 0), 49: (0, 77, 0)}, "rotation_euler"
    )
    assert kinds([body], [ground()]) == found


@pytest.mark.parametrize(("depth", "found"), [(0.019, []), (0.021, ["deep"])])
def test_it_finds_an_edge_in_an_edge(depth, found):
    bar = shapes.room().moved(linear=turn((1, 0, 0), np.pi / 4) @ np.diag([2, 0.1, 0.1]))
    upper = still(bar, (0, 0, 0.2 * 2**0.5 - 0.1 * depth), turn=turn((0, 0, 1), 1))
    assert kinds([still(bar), upper]) == found


@pytest.mark.parametrize(("aside", "found"), [(0.199, []), (0.197, ["deep"])])
def test_it_finds_an_edge_that_is_clipped_between_samples(aside, found):
    body = keyed(still(), {1: (-90, 0, 0), 49: (77, 0, 0)})
    assert kinds([body], [sheet((2, aside + 1, 0), (0, 1, 0), (0, 0, 1))]) == found


def test_it_finds_a_wall_that_is_passed_between_two_float32_times():
    body = keyed(solid(BRICK, 0.001, (0, 0, 0)), {1: (-3e4, 0, 0), 49: (1e4, 0, 0)})
    assert kinds([body], [wall_at(2.0147)]) == ["through"]


def test_it_finds_a_wall_that_sweeps_through_a_solid():
    assert kinds([still()], moving=[gliding(wall_at(-333), (500, 0, 0))]) == ["deep"]


def test_it_finds_solids_that_pass_through_each_other():
    assert kinds([still(), keyed(still(), {1: (-900, 0, 0.19), 49: (777, 0, 0.19)})]) == ["deep"]


@pytest.mark.parametrize(("depth", "found"), [(0.009, []), (0.011, ["deep"])])
def test_it_allows_a_ball_one_percent_of_its_radius(depth, found):
    height = 0.1 + 0.05 * (1 - depth)
    assert kinds([keyed(sphere(0.05, (0, 0, 0)), {1: (-90, 0, height), 49: (77, 0, height)}), still()]) == found


@pytest.mark.parametrize(("joint", "x", "found"), [("HINGE", 0, []), ("HINGE", 0.69, ["deep"]), ("FREE", 0, ["deep"])])
def test_only_a_jointed_solid_has_a_hollow(joint, x, found):
    scoop = still(solid_shapes.scoop(Chance(0)), joint=joint)
    assert kinds([scoop, keyed(solid(BRICK, 0.2, (0, 0, 0)), {1: (x, 0.2, -9), 49: (x, 0.2, 7)})]) == found
