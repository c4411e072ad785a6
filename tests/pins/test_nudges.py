"""The law of a nudge, in both engines, and the shortcuts by which the solver tries plans."""

import math

import numpy as np
import pytest

from support import internal
from support.playback import about

TILT = (math.tan(math.radians(4)), 0.0, 0.0)


def floor_surface(material=None):
    physics = internal("physics")
    points = np.array([(-50.0, -50, 0), (50, -50, 0), (0, 80, 0)])
    return physics.Surface("Floor", points, np.array([(0, 1, 2)]), **({"material": material} if material else {}))


def modes():
    physics = internal("physics")
    return [physics.Reflect(0.8), physics.Roll(0.7, 0.3, gravity=(0.0, 0.0, 0.0), spin=(4.0, 9.0, 1.0))]


def leaving(trajectory):
    return [*trajectory.arcs[-1].velocity, *(trajectory.strides[-1].spin if trajectory.strides else ())]


@pytest.mark.parametrize("kind", [0, 1])
@pytest.mark.parametrize("kick", [0.0, 6.0])
def test_a_nudge_is_an_impact_with_a_tilted_and_livelier_surface(kind, kick):
    physics = internal("physics")
    nudged = physics.Body((0, 0, 1), (2, 1, -3), 0.1, modes()[kind], nudges=(physics.Nudge(TILT, 0.08),))
    tilted = floor_surface(physics.Material(bounce=1.08, kick=1.08 * kick))
    tilted.points[:, 2] = -TILT[0] * tilted.points[:, 0]
    plain = physics.Body((0, 0, 1), (2, 1, -3), 0.1, modes()[kind])
    level = physics.World([floor_surface(physics.Material(kick=kick))])
    assert leaving(physics.simulate(level, nudged, 1)) == about(
        leaving(physics.simulate(physics.World([tilted]), plain, 1)), 1e-5
    )


@pytest.mark.parametrize("kind", [0, 1])
def test_both_engines_nudge_alike(kind):
    physics = internal("physics")
    body = physics.Body((0, 0, 1), (2, 1, -3), 0.1, modes()[kind], nudges=(physics.Nudge(TILT, -0.05),))
    moving = physics.Traveller(
        0, physics.Entry("Ball", body, physics.World([]), [physics.still_mesh(floor_surface(), 0, 1)], 0, 1)
    )
    list(physics.Crowd([moving]).run())
    assert leaving(moving.trajectory) == about(
        leaving(physics.simulate(physics.World([floor_surface()]), body, 1)), 1e-6
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_trial_that_is_resumed_or_probed_is_the_path_of_a_whole_run(seed):
    physics, flights, trials = (internal(name) for name in ("physics", "physics.goals.flights", "physics.goals.trials"))
    rng = np.random.default_rng(seed)
    points = np.concatenate([floor_surface().points, rng.uniform(-2, 2, (60, 3)) + np.array((0, 0, 2))])
    world = physics.World([physics.Surface("Clutter", points, np.arange(63).reshape(-1, 3))])
    mode = physics.Roll(0.8, 0.3) if seed % 2 else physics.Reflect(0.9, (0.0, 0.0, -9.81))
    flight = flights.Flight(physics.Entry("Ball", physics.Body((0, 0, 5), (0.1, 0, 0), 0.1, mode), world, [], 0, 4))
    runner, whole = trials.Trials([flight]), [(0, trials.Reach())]

    def run(*given):
        work = runner.run(*given)
        while True:
            try:
                next(work)
            except StopIteration as finished:
                return finished.value

    base = run((flights.Controls((0.1, 0, 0), (0.1, 0, 0), mode.spin).with_nudge(1, physics.Nudge(TILT)),), whole)
    for nudge, is_probe in ((physics.Nudge((0.0, 0.03, 0.01), 0.05), False), (physics.Nudge((0.0, 1e-7, 0.0)), True)):
        plan = (base.plan[0].with_nudge(2, nudge),)
        resumed, fresh = (
            run(plan, whole, base, is_probe).paths[0],
            physics.simulate(world, flight.entry_for(plan[0]).body, 4),
        )
        assert len(fresh.impacts) > 3 and (resumed.arcs, resumed.impacts) == (fresh.arcs, fresh.impacts)
