"""Roll's impacts and flight, against closed forms."""

import math

import numpy as np
import pytest

from support.build import GRAVITY, bake, ground, last_for, primitive, ribbon, scene, sheet, wall_at
from support.judge import keeps_the_promise
from support.playback import about, after, frame_of, key_times, pace, trail
from support.rolling import hoop, ideal, rolling, spin_of, weightless


@pytest.mark.parametrize(("radius", "drop"), [(0.1, 1.0), (0.0025, 0.002)])
def test_each_bounce_keeps_its_share_of_the_normal_speed_until_it_lies_still(radius, drop):
    last_for(4)
    floor, marble = ground(reach=5), ideal((0, 0, radius + drop), (0.5, 0, 0), radius, restitution=0.7)
    assert not bake(marble, floor)
    fall, events = math.sqrt(2 * drop / GRAVITY), marble.carom.events()
    times = fall * (1 + 2 * np.cumsum([0, *(0.7 ** np.arange(1, 6))]))
    assert [event.frame for event in events[:6]] == about([frame_of(time) for time in times], 1e-3)
    assert [event.speed for event in events[:6]] == pytest.approx(GRAVITY * fall * 0.7 ** np.arange(6), rel=1e-4)
    assert after(marble, 4) == about((2, 0, radius), 1e-3 * radius)
    assert keeps_the_promise(marble, radius, [floor])


def test_an_elastic_ball_keeps_its_height_for_a_minute():
    last_for(60)
    marble = ideal((0, 0, 2.008), radius=0.008, restitution=1, friction=0.5)
    bake(marble, ground())
    assert after(marble, 92 * math.sqrt(4 / GRAVITY))[2] == about(2.008, 1e-3)


@pytest.mark.parametrize(
    ("settings", "speed", "rim"),
    [
        ({"friction": 1}, 10 / 7, 10 / 7),
        ({"friction": 1, "inertia": "HOLLOW"}, 6 / 5, 6 / 5),
        ({"friction": 0.05}, 2 - 0.3, 0.3 * 5 / 2),
        ({"friction": 1, "spin": (0, -50, 0)}, 0, 0),
        ({"friction": 1, "spin": (0, -85, 0)}, -1, -1),
        ({"friction": 1, "spin_bounce": 1}, 6 / 7, 20 / 7),
    ],
)
def test_friction_trades_speed_and_spin_at_an_impact(settings, speed, rim):
    weightless()
    marble = ideal((0, 0, 1.1), (2, 0, -4), restitution=0.5, **settings)
    bake(marble, ground())
    assert pace(marble, 1) == about((speed, 0, 2), 1e-3)
    assert spin_of(marble, 1) == about((0, rim / 0.1, 0), 0.02)


@pytest.mark.parametrize(("spin_bounce", "comes_back"), [(0.8, True), (0, False)])
def test_a_superball_comes_back_from_under_a_table(spin_bounce, comes_back):
    last_for(1)
    table = sheet((1, 0, 0.7), (0.8, 0, 0), (0, 1, 0), "Table")
    marble = ideal((-0.4, 0, 0.6), (5, 0, -7), 0.02, restitution=0.9, friction=1, spin_bounce=spin_bounce)
    bake(marble, ground(), table)
    assert [event.other for event in marble.carom.events()[:3]] == ["Ground", "Table", "Ground"]
    assert (after(marble, 1)[0] < -0.4) == comes_back


def test_a_corner_is_one_impact_and_stays_symmetric():
    weightless()
    corner = ribbon([(-2, 0, 2), (0, 0, 0), (2, 0, 2)], (0, 9, 0))
    marble = ideal((0, 0, 1), (0, 1, -2), restitution=0.5, friction=0.1)
    bake(marble, corner)
    assert len(marble.carom.events()) == 1
    assert pace(marble, 1)[0] == about(0) and spin_of(marble, 1)[1:] == about((0, 0), 1e-2)


def test_a_rolling_ball_climbs_the_wall_that_it_hits():
    marble = rolling((0, 0, 0.1), (3, 0, 0), restitution=0.5)
    bake(marble, ground(), wall_at(1))
    assert pace(marble, 0.35, 0.01) == about((-1.5, 0, 2 / 7 * 3 - GRAVITY * 0.05), 1e-3)


def test_bounces_along_a_faceted_wall_die_away():
    weightless()
    ring, marble = hoop(1, 64), ideal((0, 0, -0.87), (4, 0, 0), restitution=0.5)
    last_for(5)
    bake(marble, ring)
    assert 1 <= len(marble.carom.events()) <= 4
    assert np.linalg.norm(pace(marble, 4.5, 0.005)) == pytest.approx(4 * 0.87 / 0.9, rel=0.015)


def test_smooth_normals_bounce_off_the_curve_that_facets_stand_for():
    weightless()
    dome = primitive("uv_sphere", segments=16, ring_count=8)
    dome.data.shade_smooth()
    marble = ideal((0.3, 0.1, 3), (0, 0, -4), 0.01, restitution=1, normals="SMOOTH")
    bake(marble, dome)
    normal = np.array(marble.carom.events()[0].location)
    normal /= np.linalg.norm(normal)
    assert pace(marble, 1) == about((0, 0, -4) + 8 * normal[2] * normal, 0.25)


def test_drag_gives_a_terminal_speed_in_few_keys():
    last_for(6)
    marble = ideal((0, 0, 0), radius=0.02, drag=0.13)
    bake(marble)
    terminal = math.sqrt(GRAVITY / 0.13)
    heights = [-math.log(math.cosh(GRAVITY * time / terminal)) / 0.13 for time in np.linspace(0, 6, 13)]
    assert trail(marble, 0, 6, 13)[:, 2] == about(heights, 0.01)
    assert len(key_times(marble)) < 40


def test_drag_slows_a_rolling_ball():
    marble = rolling((0, 0, 0.1), (4, 0, 0), drag=0.35)
    bake(marble, ground())
    assert after(marble, 2)[0] == about(math.log(1 + 0.25 * 4 * 2) / 0.25, 5e-3)


def test_max_impacts_stops_it():
    marble = ideal((0, 0, 1), (1, 0, 0), restitution=0.8, friction=0.5, max_bounces=2)
    bake(marble, ground())
    assert (marble.carom.last_bake.outcome, len(marble.carom.events())) == ("STOPPED", 2)
    assert spin_of(marble, 1.8) == about((0, 0, 0))


def test_the_frame_rate_does_not_change_the_path():
    places = []
    for fps in (24, 60):
        scene().render.fps = fps
        last_for(2)
        marble = ideal((0.2, 0, 0), (1, 0.3, 0), restitution=0.5, friction=0.3, rolling_resistance=0.02)
        marble.carom.collide_bodies = False
        bake(marble, hoop(1, 48))
        places.append(trail(marble, 0, 2))
    assert places[0] == about(places[1], 1e-3)


def test_in_treacle_it_sinks_slowly():
    marble = ideal((0, 0, 0), radius=0.008, drag=1e4)
    assert not bake(marble, ground(-1))
    assert pace(marble, 1) == about((0, 0, -math.sqrt(GRAVITY / 1e4)))
