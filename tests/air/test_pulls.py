"""Each engine under a pull that changes with place, speed and time, against brute force."""

import math

import bpy
import numpy as np
import pytest
from air.flights import integrated

from support import internal
from support.build import ball, refusal
from support.heaps import column, jar, simulated

physics, Exposure = internal("physics"), internal("physics.core.environment").Exposure
DOWN, STILL = (0.0, 0.0, -9.81), (0.0, 0.0, 0.0)
FLOOR = physics.Surface("Floor", np.array([(-90.0, -90, 0), (90, -90, 0), (0, 90, 0)]), np.array([(0, 1, 2)]))


class Formula:
    """An `Environment` whose force is `force(position, time) - damping * velocity`."""

    def __init__(self, force=lambda _place, _time: STILL, damping=0.0, gravity=lambda _: DOWN, changes=(0, math.inf)):
        self.force, self.damping, self.gravity_at, self.changes = force, damping, gravity, changes

    def force_at(self, position, velocity, time):
        force = np.subtract(self.force(np.array(position), time), np.multiply(velocity, self.damping))
        return tuple(force.tolist()), self.damping

    def forces_at(self, positions, velocities, time):
        forces = [self.force_at(*each, time)[0] for each in zip(positions.T, velocities.T, strict=True)]
        return np.array(forces).T, np.full(len(forces), self.damping)

    def next_knot(self, time):
        return min([knot for knot in self.changes if knot > time], default=math.inf)

    def still_until(self, time):
        start, end = self.changes
        return start if time < start else time if time < end else math.inf

    def safe_way(self, _position, _time):
        return math.inf


def exposed(position, velocity, mode, environment, falls=True, response=1.0):
    position = tuple(map(float, position))
    return physics.Body(position, velocity, 0.1, mode, exposure=Exposure(environment, falls, response))


def path_of(body, seconds, surfaces=(FLOOR,)):
    far = physics.Body((0.0, 0.0, 900.0), STILL, 0.1)
    return simulated([body, far], list(surfaces), seconds)[0][0]


@pytest.mark.parametrize("mode", [physics.Reflect(), physics.Roll()])
def test_a_flight_in_a_field_that_changes_in_every_way(mode, any_engine):
    field = Formula(lambda place, time: np.cross((0, 0, 2), place) - 6 * place + (4 * math.sin(5 * time), 0, 0), 0.7)
    body = path_of(exposed((2, 0, 1), (0.0, 3.0, 0.0), mode, field), 2, ())

    def rates(time, state):
        return np.concatenate([state[3:], np.add(field.force_at(state[:3], state[3:], time)[0], DOWN)])

    states = integrated(rates, (2, 0, 1, 0, 3, 0), 2)
    for seconds in (0.5, 1.2, 2):
        assert body.position_at(seconds) == pytest.approx(states[round(2000 * seconds), :3], abs=3e-3)


@pytest.mark.parametrize("response", [30, 1e3, 1e6])
def test_a_light_ball_takes_the_speed_of_the_flow_without_blowing_up(response, any_engine):
    wind = Formula(lambda *_: (2, 0, 0), 1.0)
    body = path_of(exposed((0, 0, 5), (-3.0, 0.0, 0.0), physics.Roll(), wind, response=response), 2)
    gone = np.subtract(body.position_at(2), body.position_at(1))
    assert gone == pytest.approx((2, 0, -9.81 / response), abs=2e-3) and len(body.trajectory.arcs) < 3000


@pytest.mark.parametrize(("mode", "mass"), [(physics.Reflect(0.5, DOWN), 1), (physics.Roll(rolling_resistance=0), 1.4)])
def test_a_wind_that_rises_later_moves_a_ball_that_has_come_to_rest(mode, mass, any_engine):
    wind = Formula(lambda _, time: (2 * min(max(time - 1, 0), 1), 0, 0), changes=(1, 2))
    body = path_of(exposed((0, 0, 0.1), STILL, mode, wind), 3)
    assert body.position_at(1) == pytest.approx((0, 0, 0.1), abs=1e-4)
    assert body.position_at(3) == pytest.approx(((1 / 3 + 1 + 1) / mass, 0, 0.1), abs=4e-3)


def test_a_ball_stays_until_the_wind_overcomes_its_rolling_resistance():
    wind, holds = Formula(lambda _, time: (time, 0, 0)), 1.4 * 0.1 * 9.81
    body = path_of(exposed((0, 0, 0.1), STILL, physics.Roll(rolling_resistance=0.1), wind), 3)
    assert body.position_at(holds - 0.02)[0] == 0 and body.trajectory.arcs[0].duration > holds - 0.03
    assert body.position_at(3)[0] == pytest.approx((3 - holds) ** 3 / 6 / 1.4, abs=1e-3)


def test_a_ball_that_a_gusty_wind_never_moves_is_at_rest_from_the_start():
    wind = Formula(lambda _, time: (0.5 * math.sin(9 * time), 0, 0))
    path = path_of(exposed((0, 0, 0.1), STILL, physics.Roll(rolling_resistance=0.1), wind), 3).trajectory
    assert (path.outcome.name, path.outcome_time, len(path.arcs)) == ("AT_REST", 0, 1)


def test_a_faint_wind_does_not_leave_a_ball_stuck():
    wind = Formula(lambda _, time: (3e-4 * math.sin(300 * time) + 2e-4, 0, 0))
    assert path_of(exposed((0, 0, 0.1), STILL, physics.Reflect(0.5, DOWN), wind), 9).trajectory.outcome.name != "STUCK"


@pytest.mark.parametrize("count", [3, 40])
def test_a_sleeping_heap_wakes_when_gravity_turns_over(count):
    turning = Formula(gravity=lambda time: DOWN if time < 4 else (0.0, 0.0, 2.0), changes=(4, 4))
    mode, width = physics.Roll(0.2, 0.4, 0.05), 0.4 if count > 3 else 0.125
    spots = column(count, width) if count > 3 else [(0.01 * (i % 2), 0, 0.1 + 0.201 * i) for i in range(count)]
    bodies, _ = simulated([exposed(spot, STILL, mode, turning) for spot in spots], [jar(width, 0.1 * count + 1)], 5)
    assert all(body.position_at(3.5) == body.position_at(3.99) for body in bodies)
    assert [body.position_at(5)[2] - body.position_at(4)[2] for body in bodies] == pytest.approx([1] * count, abs=0.05)


def test_a_field_wakes_only_the_part_of_a_heap_that_it_reaches():
    def updraught(place, time):
        return (0, 0, 30 * min(max(time - 3, 0), 0.5) * (place[0] > 1))

    field, mode = Formula(updraught, changes=(3, 3.5)), physics.Roll(0.2, 0.4, 0.05)
    spots = [np.add(spot, (x, 0, 0)) for x in (0, 2) for spot in column(25, 0.4)]
    bodies, _ = simulated([exposed(spot, STILL, mode, field) for spot in spots], [jar(0.4, 9), jar(0.4, 9, x=2)], 4.5)
    rises = [body.position_at(4.5)[2] - body.position_at(2.9)[2] for body in bodies]
    assert max(np.abs(rises[:25])) == 0 and min(rises[25:]) > 2


def test_a_walker_falls_by_the_gravity_of_the_moment(any_engine):
    rising = Formula(gravity=lambda time: (0.0, 0.0, -6 * min(time, 1)), changes=(0, 1))
    walker = path_of(exposed((0, 0, 3), (1.0, 0.0, 0.0), physics.Slide(gravity=STILL), rising, response=0), 3)
    assert walker.position_at(1) == pytest.approx((1, 0, 2), abs=1e-3 if "event" in any_engine else 0.04)
    assert walker.position_at(3) == pytest.approx((3, 0, 0.1), abs=2e-3)


def test_a_later_start_meets_the_field_as_it_is_then():
    field = Formula(lambda _, time: (time, 0, 0))
    simulation = physics.Simulation(physics.World(), exposed(STILL, STILL, physics.Reflect(), field, False), 1, epoch=5)
    list(simulation.run())
    assert simulation.position == pytest.approx((2.5 + 1 / 6, 0, 0), abs=1e-3)


@pytest.mark.slow
def test_a_field_that_is_too_stiff_is_refused_long_before_the_limit():
    bpy.ops.object.effector_add(type="HARMONIC")
    bpy.context.object.field.strength, bpy.context.object.field.harmonic_damping = 1e6, 0
    message = refusal(ball((1, 0, 0), (0, 2e5, 0), mass=1e-6))
    assert 'whirl "Ball" about so fast at frame 1.' in message and "Raise its Mass" in message
