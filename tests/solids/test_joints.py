"""Hinges and sliders, against closed forms."""

import math

import numpy as np
import pytest
from mathutils import Matrix
from solids.throwing import bake_clear, box

from support.build import GRAVITY, bake, ball, block, gliding, ground, last_for, primitive, refusal, terrain
from support.playback import about, after, key_times, pace, trail
from support.rolling import as_vector, ideal, spin_of, turn_of, weightless


def jointed(kind, sides, location=(0, 0, 0), velocity=(0, 0, 0), axis="Y", **settings):
    return box(sides, location, velocity, **{"joint": kind, "joint_axis": axis, "joint_damping": 0} | settings)


def rod(length, tilt=0.0, **settings):
    """It hangs by its end."""
    obj = jointed("HINGE", (length / 50, length / 50, length), **settings)
    obj.data.transform(Matrix.Translation((0, 0, -0.5)))
    obj.rotation_euler.y = tilt
    return obj


def angle(obj, seconds):
    """About Y."""
    x = turn_of(obj, seconds)[:, 0]
    return math.atan2(-x[2], x[0])


@pytest.mark.parametrize("length", [0.02, 1, 10])
def test_a_pendulum_keeps_its_period_and_its_swing_with_few_keys(length):
    period = math.tau * math.sqrt(2 * length / (3 * GRAVITY) * (1 + 1e-4)) * (1 + 0.3**2 / 16)
    last_for(5.5 * period)
    pendulum = rod(length, 0.3)
    bake(pendulum)
    assert [angle(pendulum, period * swings) for swings in (4.5, 4.75, 5)] == about((-0.3, 0, 0.3), 0.01)
    # A cubic needs a twelfth of a swing to hold the tip within 1 % of half the rod's thickness.
    assert len(key_times(pendulum, "rotation_euler")) <= 12 * 5.5 + 1
    assert after(pendulum, period) == about((0, 0, 0), 1e-6)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("mass", [0.001, 1, 100])
def test_a_ball_and_a_paddle_share_their_angular_momentum(mass, restitution):
    weightless()
    paddle = jointed("HINGE", (0.02, 1, 2), mass=3, restitution=restitution)
    striker = ideal((-1.11, 0, 0.5), (2, 0, 0), mass=mass, restitution=restitution)
    bake(striker, paddle)
    inertia, mixed = 3 * (4 + 0.0004) / 12, restitution
    impulse = (1 + mixed) * 2 / (1 / mass + 0.5**2 / inertia)
    assert pace(striker, 0.51, 0.008)[0] == pytest.approx(2 - impulse / mass, abs=0.02)
    assert angle(paddle, 0.52) / 0.02 == pytest.approx(impulse * 0.5 / inertia, rel=0.02)


def test_a_light_marble_hardly_moves_a_heavy_flap():
    flap = rod(0.3, mass=5, restitution=0.5)
    marble = ideal((-0.02, 0, -0.25), (2, 0, 0), 0.008, mass=0.005, restitution=0.5)
    bake(marble, flap)
    assert pace(marble, 0.06)[0] == pytest.approx(-1, abs=0.02)
    assert 1e-3 < max(abs(angle(flap, seconds)) for seconds in np.linspace(0, 1, 25)) < 5e-3


def test_a_see_saw_balances_two_marbles_by_their_arms():
    plank = jointed("HINGE", (0.4, 0.1, 0.005), mass=0.02)
    marbles = [
        ideal((x, 0, 0.0105), radius=0.008, mass=mass, friction=1) for x, mass in ((0.05, 0.015), (-0.15, 0.005))
    ]
    last_for(0.5)
    bake(plank, *marbles)
    assert angle(plank, 0.5) == pytest.approx(0, abs=2e-3)


def test_a_marble_tips_a_see_saw_to_its_limit_and_rolls_off():
    limits = {"use_joint_limits": True, "joint_min": -0.2, "joint_max": 0.15}
    plank = jointed("HINGE", (0.4, 0.1, 0.005), (0, 0, 0.1), mass=0.02, **limits)
    marble = ideal((0.05, 0, 0.1105), radius=0.008, mass=0.005, friction=0.5)
    assert bake_clear([plank], [marble], [ground()])
    assert max(angle(plank, seconds) for seconds in np.linspace(0, 2, 60)) == pytest.approx(0.15, abs=1e-3)
    assert after(marble, 2)[0] > 0.2
    assert after(marble, 2)[2] == pytest.approx(0.008, abs=2e-4)


@pytest.mark.parametrize("tilt", np.arange(1, 12, 2) / 20)
def test_a_hinge_on_a_tilted_axis_stops_at_its_limit(tilt):
    flap = rod(0.3, use_joint_limits=True, joint_min=-0.5, joint_max=0.5, restitution=0.3)
    flap.rotation_euler = tilt, 1.5, 0.4
    first = np.array(flap.rotation_euler.to_matrix())
    bake(flap)
    assert as_vector(first.T @ turn_of(flap, 2)) == about((0, -0.5, 0), 1e-3)


def test_a_collider_that_forces_a_slider_past_its_limit_is_named():
    slider = jointed("SLIDER", [0.1] * 3, axis="X", use_joint_limits=True, joint_min=0, joint_max=0.05)
    ram = gliding(block((-0.2, 0, 0), 0.2), (0.5, 0, 0))
    ram.name = "Ram"
    last_for(0.25)
    assert "Ram" in bake(slider, ram)
    assert trail(slider, 0, 0.25)[:, 0].max() == pytest.approx(0.05, abs=1e-3)


def test_damping_slows_a_wheel_by_its_rate():
    wheel = jointed("HINGE", (1, 0.1, 1), spin=(0, 20, 0), joint_damping=0.7)
    bake(wheel)
    assert spin_of(wheel, 1.5)[1] == pytest.approx(20 * math.exp(-0.7 * 1.5), rel=0.01)


@pytest.mark.parametrize(("mass", "spring"), [(0.01, 40), (2, 50)])
def test_a_slider_swings_on_its_spring_about_where_that_bears_it(mass, spring):
    slider, rate = jointed("SLIDER", [0.02] * 3, axis="Z", mass=mass, joint_spring=spring), math.sqrt(spring / mass)
    last_for(3.5 * math.tau / rate)
    bake(slider)
    sag = mass * GRAVITY / spring
    for phase in np.linspace(0, 3 * math.tau, 14):
        assert after(slider, phase / rate) == about((0, 0, sag * (math.cos(phase) - 1)), 0.03 * sag)


def test_a_hinge_swings_on_its_spring():
    wheel = jointed("HINGE", (1, 0.1, 1), mass=6, joint_spring=25, joint_rest=0.5)
    bake(wheel)
    assert [angle(wheel, seconds) for seconds in (0.3, 1, 1.9)] == about(0.5 - 0.5 * np.cos((1.5, 5, 9.5)), 5e-3)


def test_a_spring_that_is_far_too_stiff_is_refused():
    slider = jointed("SLIDER", [0.02] * 3, mass=0.001, joint_spring=1e6)
    assert '"Cube" would swing on its spring over 1,000 times a second' in refusal(slider)


def test_a_sprung_plunger_gives_a_ball_its_share_of_the_energy():
    weightless()
    spring = {"joint_spring": 200, "joint_rest": 0.03, "use_joint_limits": True, "joint_min": 0, "joint_max": 0.03}
    plunger = jointed("SLIDER", [0.02] * 3, axis="X", mass=0.05, **spring)
    shot = ideal((0.0235, 0, 0), radius=0.0135, mass=0.08)
    assert bake_clear([plunger], [shot])
    assert pace(shot, 0.5) == about((0.03 * math.sqrt(200 / 0.13), 0, 0), 0.012)
    assert after(plunger, 0.5) == about((0.03, 0, 0), 2e-4)


def test_a_slider_on_a_slope_speeds_up_by_its_sine_and_bounces_at_its_limit():
    limits = {"use_joint_limits": True, "joint_min": -1, "joint_max": 1, "restitution": 0.5}
    slider = jointed("SLIDER", [0.1] * 3, axis="X", **limits)
    slider.rotation_euler.y = math.asin(2 / GRAVITY)
    bake(slider)
    assert [np.linalg.norm(after(slider, seconds)) for seconds in (0.5, 1, 1.5)] == about((0.25, 1, 0.75), 3e-3)


def test_a_wheel_turns_freely_on_the_axle_that_runs_through_it():
    wheel = jointed("HINGE", (0.2, 0.02, 0.2), spin=(0, 5, 0), friction=1)
    axle = primitive("cylinder", radius=0.01, depth=0.2, rotation=(math.pi / 2, 0, 0))
    assert bake(wheel, axle, block((0, 0.02, 0), (0.5, 0.02, 0.5))) == ""
    assert spin_of(wheel, 1.5)[1] == pytest.approx(5, rel=0.01)


def test_a_lid_comes_to_lie_on_a_collider():
    lid = rod(0.2, 2.5, restitution=0.2)
    assert bake_clear([lid], still=[block((-0.15, 0, -0.052), 0.1)])
    assert angle(lid, 2) == pytest.approx(math.pi / 2, abs=1e-3)


@pytest.mark.parametrize(("pivot", "sunk"), [(0.5, 0), (0, 0), (0, 0.002)])
@pytest.mark.parametrize("cells", [1, 30])
def test_a_flap_that_is_hinged_on_the_floor_falls_flat_on_it(cells, pivot, sunk):
    flap = jointed("HINGE", (0.01, 0.1, 0.2), (0, 0, -sunk), spin=(0, 3, 0), restitution=0.2)
    flap.data.transform(Matrix.Translation((-pivot, 0, 0.5)))
    assert bake(flap, terrain(0.5, cells, lambda x, y: 0)) == ""
    # With its pivot in the middle, half of its foot goes into the floor, and it is propped up a little.
    assert (1.25 if pivot == 0 else 1.569) < angle(flap, 2) < 1.572


@pytest.mark.parametrize("pivot", [(-0.5, 0, -0.5), (-0.5, 0, 0), (-0.45, 0, 0)])
def test_a_lid_that_starts_shut_stays_on_its_box_and_can_be_thrown_open(pivot):
    crate = block((0, 0, -0.1), 0.2)
    lid = jointed("HINGE", (0.2, 0.2, 0.01), np.multiply(pivot, (0.2, 0, 0.01)) + np.array((0, 0, 0.005)))
    lid.data.transform(Matrix.Translation(np.negative(pivot)))
    assert bake(lid, crate) == ""
    assert angle(lid, 2) == pytest.approx(0, abs=1e-3)
    lid.carom.spin = 0, -8, 0
    assert bake(lid, crate) == ""
    assert angle(lid, 0.1) < -0.3
    assert angle(lid, 2) == pytest.approx(0, abs=1e-3)


def test_a_see_saw_tips_on_its_fulcrum_until_an_end_meets_the_floor():
    plank = jointed("HINGE", (0.4, 0.1, 0.006), (0, 0, 0.053), spin=(0, 1, 0))
    fulcrum = block((0, 0, 0.05 - 0.02 * math.sqrt(2)), (0.04, 0.12, 0.04))
    fulcrum.rotation_euler.y = math.pi / 4
    assert bake(plank, fulcrum, ground()) == ""
    assert after(plank, 2, (0.5, 0, -0.5))[2] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("radius", [0.001, 0.0025, 0.008])
def test_a_plank_turns_freely_on_an_axle_of_any_thickness(radius):
    plank = jointed("HINGE", (0.2, 0.03, 0.004), spin=(0, 5, 0), friction=1)
    axle = primitive("cylinder", radius=radius, depth=0.06, rotation=(math.pi / 2, 0, 0))
    assert bake(plank, axle) == ""
    assert spin_of(plank, 1.5)[1] == pytest.approx(5, rel=0.01)


def test_one_hinged_part_drives_another():
    weightless()
    first = jointed("HINGE", (0.02, 0.1, 1), (0, 0, 0), spin=(0, 2, 0), restitution=1)
    second = jointed("HINGE", (0.02, 0.1, 1), (0.1, 0, 0.8), restitution=1)
    last_for(0.3)
    assert bake_clear([first, second])
    spins = [spin_of(part, 0.25)[1] for part in (first, second)]
    assert spins[1] < -1
    assert np.square(spins).sum() == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("mode", ["SLIDE", "REFLECT"])
def test_bodies_of_other_modes_push_a_door_open(mode):
    weightless()
    door = rod(1, mass=0.1, joint_damping=3)
    pusher = ball((-0.5, 0, -0.6), (1, 0, 0), 0.1, mode=mode, mass=50)
    assert bake_clear([door], [pusher])
    assert after(pusher, 2)[0] > 1.3
    assert angle(door, 2) < -0.9
