"""Roll in lasting contact, against closed forms."""

import math
from itertools import pairwise

import numpy as np
import pytest

from support.build import GRAVITY, bake, block, ground, last_for, primitive, ribbon, soup, terrain, wall_at
from support.judge import keeps_the_promise, triangles_of
from support.playback import about, after, key_times, pace, trail
from support.rolling import energy_of, hoop, ideal, rolling, spin_of, tube, weightless, widest_gap


def on_a_slope(degrees, cells=1, **settings):
    """The ball, and the direction down the slope."""
    tilt, slope = math.radians(degrees), terrain(12, cells, lambda x, y: 0)
    slope.rotation_euler.y = tilt
    marble = ideal((0.1 * math.sin(tilt), 0, 0.1 * math.cos(tilt)), **settings)
    bake(marble, slope)
    return marble, np.array((math.cos(tilt), 0, -math.sin(tilt)))


@pytest.mark.parametrize("cells", [1, 90])
@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({}, 1),
        ({"friction": 1}, 5 / 7),
        ({"friction": 1, "inertia": "HOLLOW"}, 3 / 5),
        ({"friction": 0.1}, 1 - 0.1 / math.tan(math.radians(25))),
        ({"friction": 1, "rolling_resistance": 0.1}, 5 / 7 - 0.1 / math.tan(math.radians(25))),
    ],
)
def test_down_a_slope_in_a_handful_of_keys(cells, settings, share):
    marble, down = on_a_slope(25, cells, **settings)
    assert after(marble, 2) - after(marble, 0) == about(down * 2 * share * GRAVITY * math.sin(math.radians(25)), 1e-3)
    assert len(key_times(marble)) <= 3 and len(key_times(marble, "rotation_euler")) <= 3
    assert not marble.carom.events()


@pytest.mark.parametrize(("resistance", "stays"), [(0.065, True), (0.06, False)])
def test_resistance_holds_it_on_a_gentle_slope(resistance, stays):
    marble, _ = on_a_slope(5, friction=1, rolling_resistance=resistance)
    assert (marble.carom.last_bake.outcome == "AT_REST") == stays == (after(marble, 2) == after(marble, 0)).all()


def test_backspin_brings_it_back():
    marble = ideal((0, 0, 0.1), (1, 0, 0), friction=0.3, spin=(0, -60, 0))
    bake(marble, ground())
    assert pace(marble, 0.3) == about((1 - 0.3 * GRAVITY * 0.3, 0, 0), 1e-3)
    assert pace(marble, 1.5) == about((-1, 0, 0), 1e-3) and spin_of(marble, 1.5) == about((0, -10, 0), 0.02)


def test_side_spin_curves_it_in_a_parabola():
    marble = ideal((0, 0, 0.1), (3, 0, 0), friction=0.2, spin=(-40, 0, 0))
    bake(marble, ground())
    assert after(marble, 0.5) == about((1.5, 0, 0.1) + 0.025 * GRAVITY * np.array((-0.6, 0.8, 0)))
    assert pace(marble, 1.5) == about((15 / 7, 8 / 7, 0), 1e-3)


@pytest.mark.parametrize("cells", [1, 120])
def test_it_stops_dead_and_its_spin_in_place_ends(cells):
    last_for(8)
    marble = rolling((0, 0, 0.1), (0.6, 0.8, 0), rolling_resistance=0.05, spin=(-8, 6, 60))
    bake(marble, terrain(4, cells, lambda x, y: 0))
    assert after(marble, 3) == about((0.6 / (0.1 * GRAVITY), 0.8 / (0.1 * GRAVITY), 0.1))
    fading = 3.5 * 0.05 * GRAVITY / 0.1
    assert spin_of(marble, 3) == about((0, 0, 60 - 3 * fading), 0.05)
    assert (marble.carom.last_bake.outcome, marble.carom.last_bake.outcome_frame) == (
        "AT_REST",
        about(1 + 24 * 60 / fading, 0.01),
    )
    assert np.ptp(trail(marble, 2.1, 8), axis=0).max() < 1e-6


@pytest.mark.parametrize("half_angle", [30, 45, 60])
def test_in_a_gutter_it_turns_faster_and_gathers_speed_more_slowly(half_angle):
    angle, tilt = math.radians(half_angle), 0.15
    gutter = ribbon([(0, -1, math.tan(angle)), (0, 0, 0), (0, 1, math.tan(angle))], (9, 0, 0))
    gutter.rotation_euler.y = tilt
    marble = ideal(np.array((math.sin(tilt), 0, math.cos(tilt))) * 0.1 / math.cos(angle), friction=1)
    bake(marble, gutter)
    speed = 1.5 * GRAVITY * math.sin(tilt) / (1 + 0.4 / math.cos(angle) ** 2)
    assert np.linalg.norm(pace(marble, 1.5)) == about(speed, 1e-3)
    assert spin_of(marble, 1.5) == about((0, speed / 0.1 / math.cos(angle), 0), 0.05)


def test_on_two_rails():
    rails = [tube([(x, y, -0.1 * x) for x in np.linspace(-0.02, 1, 9)], 0.001, 16) for y in (-0.003, 0.003)]
    marble = ideal((0, 0, 0.00403), radius=0.004, friction=1)
    last_for(1.5)
    bake(marble, *rails)
    speed = np.linalg.norm(pace(marble, 1))
    assert speed == pytest.approx(GRAVITY * math.sin(math.atan(0.1)) / (1 + 0.4 / 0.64), rel=0.015)
    assert spin_of(marble, 1, 0.004)[1] == pytest.approx(speed / 0.004 / 0.8, rel=0.015)
    assert keeps_the_promise(marble, 0.004, rails)


def test_a_wall_that_it_only_brushes_does_not_slow_it():
    marble = rolling((0.9, 0, 0.1), (0, 2, 0))
    bake(marble, ground(), wall_at(1))
    assert after(marble, 2) == about((0.9, 4, 0.1)) and not marble.carom.events()


def test_round_a_curved_wall_it_comes_to_roll_on_both():
    last_for(4)
    ring = hoop(1, 72)
    ring.rotation_euler.x = math.pi / 2
    marble = rolling((0, math.cos(math.pi / 72) - 0.1, 0.1), (3, 0, 0), friction=0.5)
    floor = ground()
    bake(marble, ring, floor)
    # Friction at both contacts cannot change the momentum about the line through them.
    speed = np.linalg.norm(pace(marble, 3, 0.01))
    assert speed == pytest.approx(np.linalg.norm(pace(marble, 3.8, 0.01)), rel=0.02) and 1.5 < speed < 2.5
    assert np.linalg.norm(spin_of(marble, 3)) == pytest.approx(speed * math.sqrt(2) / 0.1, rel=0.03)
    assert not marble.carom.events() and keeps_the_promise(marble, 0.1, [ring, floor])


def test_it_rests_in_a_pocket_of_three_surfaces():
    last_for(6)
    pocket = primitive("cone", vertices=3, end_fill_type="NOTHING", rotation=(math.pi, 0, 0), radius1=2, depth=1)
    marble = ideal((0.2, 0.1, 0.5), restitution=0.4, friction=0.4, rolling_resistance=0.02, spin=(0, 0, 30))
    bake(marble, pocket)
    assert marble.carom.last_bake.outcome == "AT_REST"
    assert after(marble, 6) == about((0, 0, 0.1 * math.sqrt(2) - 0.5))


@pytest.mark.parametrize("sides", [16, 32, 96])
@pytest.mark.parametrize(("friction", "mass"), [(0, 1), (1, 1.4)])
def test_a_faceted_loop_costs_no_speed_and_has_no_impacts(sides, friction, mass):
    loop = hoop(1, sides)
    marble = rolling((0, 0, 0.1 - math.cos(math.pi / sides)), (8, 0, 0), friction=friction)
    bake(marble, loop)
    start = 0.5 * mass * 64 + GRAVITY * after(marble, 0)[2]
    assert np.mean([energy_of(marble, t, mass, 0.002) for t in np.linspace(1.2, 1.9, 30)]) == pytest.approx(
        start, rel=0.04
    )
    assert not marble.carom.events() and widest_gap(marble, 0.1, loop, 0, 2) < 0.085
    assert keeps_the_promise(marble, 0.1, [loop])


@pytest.mark.parametrize(("share", "loops"), [(1.04, True), (0.92, False)])
def test_it_falls_from_a_loop_below_the_critical_speed(share, loops):
    marble = ideal((0, 0, 0.1 - math.cos(math.pi / 64)), (share * math.sqrt(5 * GRAVITY * 0.9), 0, 0))
    bake(marble, hoop(1, 64))
    assert (not marble.carom.events()) == loops


def test_without_gravity_it_follows_a_loop():
    weightless()
    marble = ideal((0, 0, 0.1 - math.cos(math.pi / 48)), (3, 0, 0), restitution=0.5)
    bake(marble, hoop(1, 48))
    assert np.linalg.norm(pace(marble, 1.8, 0.005)) == pytest.approx(3, rel=0.01) and not marble.carom.events()


@pytest.mark.parametrize("sides", [48, 200])
@pytest.mark.parametrize(("friction", "cosine"), [(0, 2 / 3), (1000, 10 / 17)])
def test_it_leaves_a_faceted_dome_where_a_smooth_one_lets_go(sides, friction, cosine):
    dome, marble = (
        hoop(1, sides),
        rolling((0, 0, math.cos(math.pi / sides) + 0.05), (0.1, 0, 0), 0.05, friction=friction),
    )
    last_for(3)
    bake(marble, dome)
    # It leaves along a facet, which is up to half a crease off the curve.
    off_course = math.pi / sides * math.tan(math.acos(cosine))
    assert pace(marble, 2.9)[0] == pytest.approx(cosine * math.sqrt(cosine * GRAVITY * 1.05), rel=off_course)
    assert not marble.carom.events() and keeps_the_promise(marble, 0.05, [dome])


@pytest.mark.parametrize("make", ["ribbon", "grid"])
@pytest.mark.parametrize(("share", "flies"), [(0.85, False), (1.2, True)])
def test_it_takes_off_from_a_crest_only_if_it_is_fast_enough(make, share, flies):
    def height(x, y=0):
        return 0.1 * (1 + math.cos(min(abs(x) * math.pi / 2, math.pi)))

    line = [(x, 0, height(x)) for x in np.linspace(-4, 30, 273)]
    hill = ribbon(line, (0, 1, 0)) if make == "ribbon" else terrain(6, 96, height)
    on_top = share * math.sqrt(GRAVITY * (1 / (0.1 * (math.pi / 2) ** 2) + 0.1))
    marble = rolling((-3, 0.01, 0.1), (math.sqrt(on_top**2 + GRAVITY * 0.2 / 0.7), 0, 0), friction=10, restitution=0.3)
    last_for(1)
    bake(marble, hill)
    assert bool(marble.carom.events()) == flies == (widest_gap(marble, 0.1, hill, 0, 1) > 0.05)


def test_it_tips_over_an_edge_or_flies_off_it():
    table = block((-1, 0, -1), 2)
    slow, fast = ideal((-0.002, 0, 0.1), (0.01, 0, 0)), rolling((-0.4, 0.5, 0.1), (2, 0, 0))
    bake(slow, fast, table)
    assert pace(slow, 1.9)[0] == pytest.approx(2 / 3 * math.sqrt(2 / 3 * GRAVITY * 0.1), rel=0.01)
    assert after(fast, 1.2) == about((2, 0.5, 0.1 - GRAVITY / 2), 1e-3)
    assert keeps_the_promise(slow, 0.1, [table]) and not slow.carom.events()


@pytest.mark.parametrize(("smooth_angle", "share"), [(30, 1), (10, (5 * math.cos(math.radians(20)) + 2) / 7)])
def test_a_crease_costs_speed_only_if_it_is_sharper_than_the_smooth_angle(smooth_angle, share):
    ramp = ribbon([(-2, 0, 0), (0, 0, 0), (9, 0, 9 * math.tan(math.radians(20)))], (0, 1, 0))
    marble = rolling((-1, 0, 0.1), (4, 0, 0), smooth_angle=math.radians(smooth_angle))
    bake(marble, ramp)
    assert energy_of(marble, 1) - GRAVITY * 0.1 == pytest.approx(0.7 * (4 * share) ** 2, rel=1e-3)
    assert len(marble.carom.events()) == (share < 1)


def test_a_speed_bump_throws_a_fast_ball():
    road = ribbon([(-3, 0, 0), (-0.2, 0, 0), (0, 0, 0.04), (0.2, 0, 0), (30, 0, 0)], (0, 1, 0))
    slow, fast = rolling((-1, 0, 0.1), (1, 0, 0)), rolling((-1, 0, 0.1), (8, 0, 0))
    bake(slow, fast, road)
    assert not slow.carom.events() and pace(slow, 1.8) == about((1, 0, 0), 1e-3)
    assert trail(fast, 0, 0.5)[:, 2].max() == about(0.14 + (8 * 0.196) ** 2 / (2 * GRAVITY), 0.01)


def test_inside_a_pipe_it_swings_like_a_pendulum():
    last_for(3)
    pipe = tube([(-1, 0, 0), (9, 0, 0)], 0.5, 30)
    marble = ideal((0, 0.399 * math.sin(0.4), -0.399 * math.cos(0.4)), (1, 0, 0), friction=1, spin=(0, 10, 0))
    bake(marble, pipe)
    sideways = trail(marble, 0.5, 2.5, 400)[:, 1]
    period = math.tau * math.sqrt(1.4 * 0.4 / GRAVITY) * (1 + 0.4**2 / 16)
    assert 0.5 + sideways.argmax() * 2 / 399 == pytest.approx(period, rel=0.02)
    assert sideways.max() == pytest.approx(0.4 * math.sin(0.4), rel=0.02)


def test_down_a_helix_of_pipe():
    last_for(1.5)
    pipe = tube([(0.1 * math.cos(a), 0.1 * math.sin(a), -0.008 * a) for a in np.linspace(-0.2, 14, 110)], 0.01)
    marble = ideal((0.1, 0, -0.0057), radius=0.004, friction=1)
    bake(marble, pipe)
    spinning = 0.2 * ((0.004 * spin_of(marble, 1.4, 0.004)) ** 2).sum()
    assert energy_of(marble, 1.4, 1) + spinning == about(GRAVITY * -0.0057, 0.02) and after(marble, 1.4)[2] < -0.035
    assert len(marble.carom.events()) <= 1 and keeps_the_promise(marble, 0.004, [pipe])


def test_a_welded_mesh_and_its_loose_triangles_give_one_path():
    """The first is crossed without sweeps, and the second by the general step."""
    last_for(4)
    bowl = terrain(3, 50, lambda x, y: 0.12 * (x * x + y * y) + 0.02 * math.sin(3 * x))
    welded, loose = (ideal((1.5, 0, 0.4), (0, 1.2, 0), friction=0.6, rolling_resistance=0.02, drag=0.02) for _ in "ab")
    bake(welded, bowl)
    bake(loose, soup(triangles_of(bowl)))
    assert trail(welded, 0, 4) == about(trail(loose, 0, 4), 0.02)
    assert keeps_the_promise(welded, 0.1, [bowl])


def test_a_thin_post_on_a_fine_sheet_is_not_missed():
    floor = terrain(3, 100, lambda x, y: 0)
    post = primitive("cylinder", radius=0.002, depth=0.3, location=(1.5, 0, 0))
    marble = rolling((-2, 0, 0.1), (3, 0, 0), restitution=0.5)
    bake(marble, floor, post)
    assert marble.carom.events()[0].other == post.name and keeps_the_promise(marble, 0.1, [floor, post])


@pytest.mark.parametrize("locked", [(False, True, False), (False, False, True)])
def test_it_rolls_with_an_axis_locked(locked):
    marble = ideal((0, 0, 0.1), (3.5, 0, 0), friction=0.2, lock_axes=locked, restitution=1)
    bake(marble, terrain(9, 12, lambda x, y: 0))
    assert pace(marble, 1.5) == about((2.5, 0, 0), 1e-3) and spin_of(marble, 1.5) == about((0, 25, 0), 0.05)


def strips(corners, count):
    """A ribbon through the corners, with each face cut into `count`."""
    line = [point for a, b in pairwise(corners) for point in np.linspace(a, b, count, endpoint=False)]
    return ribbon([*line, corners[-1]], (0, 1, 0))


@pytest.mark.parametrize("count", [1, 40])
def test_a_lone_ridge_throws_it_however_the_faces_are_cut(count):
    rise = math.tan(math.radians(20))
    ramp = strips([(-3, 0, 0), (-1, 0, 0), (0, 0, rise), (20, 0, rise)], count)
    marble = rolling((-2, 0, 0.03), (5, 0, 0), 0.03)
    bake(marble, ramp)
    upward = math.sqrt(25 - GRAVITY * rise / 0.7) * math.sin(math.radians(20))
    assert trail(marble, 0.4, 0.8, 200)[:, 2].max() == about(rise + 0.03 + upward**2 / (2 * GRAVITY), 3e-3)


@pytest.mark.parametrize("count", [1, 40])
def test_a_landing_on_a_gentle_slope_is_a_bounce(count):
    slope = strips([(0.5, 0, -0.3), (5, 0, -0.3 - 4.5 * math.tan(math.radians(25)))], count)
    marble = rolling((-0.2, 0, 0.03), (4, 0, 0), 0.03, restitution=0.9)
    bake(marble, block((-1, 0, -1), 2), slope)
    first, second = marble.carom.events()[:2]
    assert second.speed == pytest.approx(0.9 * first.speed, rel=1e-3)


@pytest.mark.parametrize(("height", "strikes"), [(0.0005, False), (0.01, True)])
def test_a_square_lip_is_an_impact_unless_it_is_as_low_as_a_seam(height, strikes):
    marble = rolling((0, 0, 0.1), (2, 0, 0))
    bake(marble, ground(), block((6, 0, 0), (10, 4, 2 * height)))
    assert bool(marble.carom.events()) == strikes
    assert strikes or pace(marble, 1.5) == about((math.sqrt(4 - GRAVITY * height / 0.7), 0, 0), 1e-3)


@pytest.mark.parametrize("sides", [16, 64])
def test_round_the_inside_of_a_cup_it_sinks_and_rises_again(sides):
    cup, orbit = hoop(0.1, sides), 0.1 * math.cos(math.pi / sides) - 0.02
    cup.rotation_euler.x = math.pi / 2
    marble = ideal((orbit, 0, 0), (0, 2, 0), 0.02, friction=2, spin=(0, 0, -100))
    cup.rotation_euler.z = math.pi / 2
    bake(marble, cup)
    heights, turning = trail(marble, 1, 2, 200)[:, 2], math.tau * 2 / (2 * sides * orbit * math.tan(math.pi / sides))
    assert (heights.min(), heights.max()) == about((-5 * GRAVITY / turning**2, 0), 3e-3)


def test_a_sliver_ends_at_its_tip():
    ridge = soup([[(-1, -0.005, 0), (-1, 0.005, 0), (0, 0, 0)]])
    marble = ideal((-0.5, 0, 0.1), (2, 0, 0))
    bake(marble, ridge)
    assert after(marble, 1.25) == about((2, 0, 0.1 - GRAVITY / 2), 1e-3)


def test_it_rests_in_a_round_hole():
    last_for(8)
    hole = primitive("cone", vertices=24, end_fill_type="NOTHING", radius1=0.04, radius2=1, depth=0.3)
    marble = ideal((0.3, 0, 0.1), (0, 0.2, 0), friction=0.5, rolling_resistance=0.05, restitution=0.3)
    bake(marble, hole)
    assert marble.carom.last_bake.outcome == "AT_REST" and after(marble, 8)[:2] == about((0, 0))
