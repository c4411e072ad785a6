"""The short cuts for bodies in free flight find what the general paths find."""

import gc
import weakref

import numpy as np
import pytest

from support import internal
from support.build import ball, refusal
from support.heaps import jar, physics, simulated

sweep = internal("physics.queries.pair_sweep")


@pytest.mark.parametrize("seed", range(3))
def test_the_closed_form_for_straight_lines_agrees_with_the_sweep(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    arcs = [physics.Arc(tuple(p), tuple(v), (0, 0, -9.81), 2.0) for p, v in rng.normal(size=(600, 2, 3)).tolist()]

    def times():
        pairs = zip(arcs[::2], arcs[1::2], strict=True)
        return [sweep.pair_time_of_impact([a], [b], 0.1, 1.5, (0.3, 0.5), 3e-5, 0.1)[0] for a, b in pairs]

    quick = times()
    monkeypatch.setattr(sweep, "_WELL_CONDITIONED", 0.0)
    assert sum(time is not None for time in quick) > 15 and quick == pytest.approx(times(), abs=1e-8)


@pytest.mark.parametrize("gravity", [0.0, -9.81])
def test_an_elastic_swarm_keeps_its_energy_and_misses_no_meeting(gravity):
    rng, mode = np.random.default_rng(0), physics.Reflect(gravity=(0.0, 0.0, gravity))
    spots = (np.indices((4, 4, 4)).reshape(3, -1).T - (1.5, 1.5, -1)) * 0.4
    launches = rng.normal(size=(64, 3)) * (2, 2, 0.5)
    balls = [
        physics.Body(tuple(p), tuple(v), 0.1, mode) for p, v in zip(spots.tolist(), launches.tolist(), strict=True)
    ]
    bodies, crowd = simulated(balls, [jar(1.2, 40)], 2.0)
    places = np.array([[body.position_at(time) for body in bodies] for time in np.linspace(0, 2, 800)])
    distances = np.linalg.norm(places[:, :, None] - places[:, None], axis=3) + np.eye(64)
    assert distances.min() > 0.1999 and crowd.heap is None
    assert sum(impact.surface != "Jar" for body in bodies for impact in body.trajectory.impacts) > 100
    arcs = [body.trajectory.arcs[-1] for body in bodies]
    energy = sum(0.5 * np.dot(arc.velocity, arc.velocity) - gravity * arc.position[2] for arc in arcs)
    assert energy == pytest.approx(0.5 * (launches**2).sum() - gravity * spots[:, 2].sum(), rel=1e-6)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_absurd_speed_among_bodies_that_may_meet_is_refused_without_a_warning():
    bodies = [ball((0, number, 0), (3e38, 0, 0)) for number in range(7)]
    assert "flies further than a key can hold" in refusal(*bodies)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("speed", [1e39, 1e150])
def test_bodies_still_meet_beside_one_whose_box_is_beyond_float32(speed):
    launches = [((-1.0, 0.0, 0.0), (1.0, 0.0, 0.0)), ((1.0, 0.0, 0.0), (-1.0, 0.0, 0.0))]
    launches += [((0.0, 0.0, float(height)), (speed, speed, 0.0)) for height in range(1, 7)]
    bodies, _ = simulated([physics.Body(*launch, 0.1, physics.Reflect()) for launch in launches], [], 2.0)
    assert [impact.time for body in bodies for impact in body.trajectory.impacts] == pytest.approx([0.9, 0.9])


def test_a_swarm_is_freed_without_the_garbage_collector():
    balls = [physics.Body((x, 0.0, 1.0), (-x, 0.0, 0.0), 0.1, physics.Reflect()) for x in (-0.5, 0.5)]
    gc.disable()
    try:
        bodies, crowd = simulated(balls, [jar(1.2, 2)], 2.0)
        watched = [weakref.ref(body) for body in bodies]
        del bodies, crowd
        assert [each() for each in watched] == [None, None]
    finally:
        gc.enable()
