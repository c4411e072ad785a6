"""Free solids slide, topple, stack and come to rest as closed forms say."""

import math

import numpy as np
import pytest
from solids.throwing import bake_clear, box, coin, inspected

from support.brute_force.forms import Form
from support.build import GRAVITY, bake, block, gliding, ground, key, last_for, launch, primitive, scene, terrain
from support.playback import about, after, key_times, pace
from support.rolling import LOSSLESS, ideal, spin_of, turn_of, weightless

DOMINO = 0.0075, 0.024, 0.048


def lies_flat(obj, seconds):
    return np.abs(turn_of(obj, seconds)[2]).max() > math.cos(2e-3)


@pytest.mark.parametrize("side", [0.016, 2])
@pytest.mark.parametrize("seed", range(2))
def test_a_cube_ends_flat_on_a_face_with_default_settings(seed, side):
    cube = launch(block((0, 0, 3 * side), side), (0.4, 0, 0), mode="ROLL")
    cube.rotation_euler = np.random.default_rng(seed).uniform(0, 6, 3)
    last_for(10 if side > 1 else 2)
    assert bake_clear([cube], still=[ground()])
    assert lies_flat(cube, 10)
    assert after(cube, 10)[2] == pytest.approx(side / 2, rel=5e-3)
    assert cube.carom.last_bake.outcome == "AT_REST"


def test_a_tossed_coin_ends_flat_on_the_table():
    tossed = coin((0, 0, 0.05), (0.1, 0, 0.5), spin=(20, 5, 0))
    last_for(4)
    assert bake_clear([tossed], still=[ground()])
    assert lies_flat(tossed, 4)
    assert after(tossed, 4)[2] == pytest.approx(0.001, abs=2e-5)


@pytest.mark.parametrize("cells", [1, 40])
def test_a_block_slides_as_far_as_friction_lets_it_and_feels_no_seams(cells):
    sliding = box((0.06, 0.04, 0.01), (-0.4, 0.013, 0.005), (2, 0.3, 0), friction=0.3)
    bake(sliding, terrain(0.5, cells, lambda x, y: 0))
    way = np.array((2, 0.3, 0)) * math.hypot(2, 0.3) / (2 * 0.3 * GRAVITY)
    assert after(sliding, 2) == about(np.add(way, (-0.4, 0.013, 0.005)), 3e-3)
    assert sliding.carom.last_bake.impact_count == 0
    assert len(key_times(sliding)) <= 8


def test_a_block_slides_across_separate_tiles():
    sliding = box((0.06, 0.04, 0.01), (0, 0, 0.005), (0.5, 0, 0))
    bake(sliding, *(block((0.1 * number, 0, -0.05), 0.1) for number in range(12)))
    assert after(sliding, 2) == about((1, 0, 0.005), 1e-3)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_domino_topples_once_it_leans_past_its_edge(share):
    tilt = share * math.atan2(DOMINO[0], DOMINO[2])
    height = (DOMINO[2] * math.cos(tilt) + DOMINO[0] * math.sin(tilt)) / 2
    domino = box(DOMINO, (0, 0, height), friction=0.8)
    domino.rotation_euler.y = tilt
    bake(domino, ground())
    assert after(domino, 2)[2] == pytest.approx(DOMINO[2 if share < 1 else 0] / 2, abs=5e-5)


@pytest.mark.parametrize(("sides", "tilt"), [(16, 0.15), (32, 0.05), (32, 0.3), (96, 0.3)])
def test_a_cylinder_rolls_down_a_slope_with_two_thirds_of_the_pull(sides, tilt):
    scene().gravity = GRAVITY * np.array((math.sin(tilt), 0, -math.cos(tilt)))
    can = primitive("cylinder", vertices=sides, radius=0.05, depth=0.1, location=(0, 0, 0.05))
    can.rotation_euler.x = math.pi / 2
    last_for(0.5)
    bake(launch(can, (0.2, 0, 0), mode="ROLL", friction=1, rolling_resistance=0, spin=(0, 4, 0)), ground())
    assert after(can, 0.5)[0] == pytest.approx(0.1 + GRAVITY * math.sin(tilt) / 12, rel=0.03)


@pytest.mark.parametrize("speed", [0.15, 0.4])
def test_a_coin_rolls_on_its_edge_with_no_loss_and_no_gain(speed):
    rolled = coin((0, 0, 0.012), (speed, 0, 0), spin=(0, speed / 0.012, 0), rolling_resistance=0)
    rolled.rotation_euler.x = math.pi / 2
    bake(rolled, ground())
    assert 0.93 * speed < pace(rolled, 1.75, 0.25)[0] < 1.01 * speed


@pytest.mark.parametrize("sides", [6, 8])
def test_a_prism_rolls_down_a_slope_at_the_speed_that_its_edges_allow(sides):
    """At each edge it keeps its angular momentum about that, and between two it gains the energy of its fall.

    On a steeper slope it would hop.
    """
    radius, tilt, turn = 0.02, 1.5 / sides, math.tau / sides
    inertia = radius**2 * (2 + math.cos(turn)) / 6
    kept = (inertia + radius**2 * math.cos(turn)) / (inertia + radius**2)
    side = 2 * radius * math.sin(turn / 2)
    arriving = math.sqrt(2 * GRAVITY * side * math.sin(tilt) / (inertia + radius**2) / (1 - kept**2))
    scene().gravity = GRAVITY * np.array((math.sin(tilt), 0, -math.cos(tilt)))
    prism = primitive("cylinder", vertices=sides, radius=radius, depth=0.05, location=(0, 0, radius))
    prism.rotation_euler.x, spin = math.pi / 2, arriving * (1 + kept) / 2
    last_for(1)
    bake(launch(prism, (spin * radius, 0, 0), **LOSSLESS | {"friction": 2, "spin": (0, spin, 0)}), ground())
    leans = (np.arange(100) + 0.5) * turn / 100 - turn / 2 + tilt
    falls = radius * (math.cos(tilt - turn / 2) - np.cos(leans))
    period = turn * np.mean(((kept * arriving) ** 2 + 2 * GRAVITY * falls / (inertia + radius**2)) ** -0.5)
    assert pace(prism, 1 - 5 * period, 5 * period)[0] == pytest.approx(side / period, rel=0.05)


def test_a_stack_stands_still_and_needs_no_keys():
    stack = [box([0.02] * 3, (0.002 * (level % 2), 0, 0.01 + 0.02 * level), friction=0.5) for level in range(8)]
    bake(*stack, ground())
    for level, cube in enumerate(stack):
        assert after(cube, 2) == about((0.002 * (level % 2), 0, 0.01 + 0.02 * level), 1e-4)
        assert len(key_times(cube)) <= 4


def test_a_light_solid_bears_one_that_is_a_thousand_times_as_heavy():
    light = box((0.05, 0.05, 0.004), (0, 0, 0.002), mass=0.005, friction=0.5)
    heavy = box([0.04] * 3, (0.005, 0, 0.03), mass=5, friction=0.5)
    last_for(1)
    assert bake_clear([light, heavy], still=[ground()])
    assert after(heavy, 1) == about((0.005, 0, 0.024), 2e-4)


def test_a_blow_runs_through_a_row_of_elastic_cubes():
    weightless()
    row = [box([0.1] * 3, (0.1 * number, 0, 0), restitution=1) for number in range(4)]
    striker = box([0.1] * 3, (-0.3, 0, 0), (1, 0, 0), restitution=1)
    bake(striker, *row)
    assert [pace(cube, 1)[0] for cube in (striker, *row)] == about((0, 0, 0, 0, 1), 0.01)


def test_a_ball_that_strikes_a_bar_at_its_end_spins_it():
    weightless()
    bar = box((0.02, 1, 0.02), (0, 0, 0), mass=2, restitution=1)
    bake(bar, ideal((-0.21, 0.4, 0), (2, 0, 0), mass=0.5, restitution=1))
    inertia = 2 * (1 + 0.02**2) / 12
    impulse = 2 * 2 / (1 / 0.5 + 1 / 2 + 0.4**2 / inertia)
    assert pace(bar, 0.1, 0.02) == about((impulse / 2, 0, 0), 0.005)
    assert spin_of(bar, 0.1) == about((0, 0, -impulse * 0.4 / inertia), 0.02)


def test_a_marble_topples_a_row_of_dominoes_where_they_stand():
    losses = {"restitution": 0.2, "friction": 0.5}
    row = [box(DOMINO, (0.03 * number, 0, 0.024), mass=0.008, **losses) for number in range(6)]
    marble = ideal((-0.02, 0, 0.042), (1, 0, 0), 0.008, mass=0.005, **losses)
    assert bake_clear(row, [marble], [ground()])
    for number, domino in enumerate(row):
        assert turn_of(domino, 2)[0, 2] > 0.8
        assert after(domino, 2)[0] == pytest.approx(0.03 * number, abs=0.08)


def test_a_heap_of_coins_falls_asleep():
    random = np.random.default_rng(0)
    coins = [coin((*random.normal(size=2) * 0.003, 0.004 + 0.004 * level), restitution=0.2) for level in range(5)]
    assert bake_clear(coins, still=[ground()])
    assert {each.carom.last_bake.outcome for each in coins} == {"AT_REST"}


def test_a_belt_takes_a_block_up_to_its_speed():
    crate = box((0.2, 0.2, 0.1), (0, 0, 0.05), friction=0.2)
    bake(crate, gliding(ground(), (1, 0, 0)))
    assert after(crate, 1.5) == about((1.5 - 1 / (2 * 0.2 * GRAVITY), 0, 0.05), 3e-3)


@pytest.mark.parametrize("way", [(0, 0, 1), (1, 0, 0)])
def test_a_sleeping_die_wakes_as_its_box_suddenly_sets_off(way):
    crate, die = block((0, 0, 0), 0.06), box([0.016] * 3, (-0.022, 0, -0.022), friction=0.4)
    key(crate, "location", {1: (0, 0, 0), 25: (0, 0, 0), 31: np.multiply(way, 0.5)})
    last_for(1.25)
    assert bake_clear([die], moving=[crate])
    assert after(die, 1.2) - after(crate, 1.2) == about((-0.022, 0, -0.022), 2e-4)


def test_a_die_stays_in_a_cup_that_is_shaken():
    cup, die = block((0, 0, 0), 0.06), box([0.016] * 3, (0, 0, 0), restitution=0.4, friction=0.4)
    key(cup, "location", {1 + 3 * beat: (0.03 * (beat % 2), 0, 0.05 * (beat % 2)) for beat in range(9)}, "BEZIER")
    key(cup, "rotation_euler", {1: (0, 0, 0), 25: (1, 2, 0)})
    last_for(1)
    assert bake_clear([die], moving=[cup])
    assert np.linalg.norm(after(die, 1) - after(cup, 1)) < 0.05


def test_a_solid_that_a_press_leaves_no_room_gets_a_warning_and_stays_out_of_the_floor():
    cube, press = box([0.1] * 3, (0, 0, 0.05), friction=1), gliding(block((0, 0, 0.65), 1), (0, 0, -0.2))
    press.name, form = "Press", Form(cube)
    last_for(1)
    assert "Press" in bake(cube, press, floor := ground())
    assert {other for _, other in inspected([form], [floor], [press]).breaches} == {"Press"}
