"""Bodies baked in one batch get the very keys that each would get alone."""

import numpy as np
import pytest

from support import internal
from support.build import bake, ball, block, curves, key, last_for, primitive, soup, terrain
from support.judge import distance_to, keeps_the_promise
from support.playback import key_dump

physics, approach, rebound = (
    internal("physics"),
    internal("physics.queries.batch_culling"),
    internal("physics.response.ball_impact"),
)

MODES = {
    "elastic": {"use_gravity": True},
    "straight": {},
    "gliding": {"use_gravity": True, "bounciness": 0.4, "normals": "SMOOTH"},
    "bouncing": {"mode": "ROLL", "restitution": 0.8, "friction": 0.3},
    "rolling": {"mode": "ROLL", "restitution": 0.2, "drag": 0.1},
    "sliding": {"mode": "SLIDE"},
    "walking": {"mode": "SLIDE", "use_gravity": True},
}


def bowl(rng):
    return [terrain(4, 50, lambda x, y: 0.1 * (x * x + y * y) + 0.1 * np.sin(3 * x))]


def clutter(rng):
    things = [block((0, 0, 2), 5), primitive("monkey", size=1.5), primitive("torus", location=(0, 1, 0))]
    return [*things, soup(rng.uniform(-2, 2, (20, 1, 3)) * (1, 1, 0.2) + rng.normal(size=(20, 3, 3)) * 0.2)]


@pytest.mark.parametrize("stage", [bowl, clutter])
@pytest.mark.parametrize("mode", MODES)
def test_a_batch_agrees_with_single_bakes(mode, stage, monkeypatch):
    rng, lockstep, rounds = np.random.default_rng(len(mode)), internal("physics.event_loop.batch"), []
    monkeypatch.setattr(lockstep, "candidates_for", lambda *a: rounds.append(1) or approach.candidates_for(*a))
    colliders = stage(rng)
    places, velocities = rng.uniform((-2, -2, 1.4), (2, 2, 2), (20, 3)), rng.normal((0, 0, -3), 2, (20, 3))
    balls = [
        ball(place, velocity, rng.uniform(0.03, 0.2), collide_bodies=False, **MODES[mode])
        for place, velocity in zip(places, velocities, strict=True)
    ]
    bake(*balls, *colliders)
    assert rounds
    together = [(key_dump(body), body.carom.events()) for body in balls]
    for body, expected in list(zip(balls, together, strict=True))[1::2]:
        bake(body, *colliders)
        assert (key_dump(body), body.carom.events()) == expected


@pytest.mark.parametrize("seed", range(6))
def test_candidates_cover_every_time_within_reach(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-3, 3, (150, 1, 3)) + rng.normal(size=(150, 3, 3)) * 10 ** rng.uniform(-3, 0.3, (150, 1, 3))
    corners[:10, 2], corners[10:30, :, 2] = corners[:10, 1], 0.0
    corners += (offset := 1e4 * (seed % 2))
    world = physics.World([physics.Surface("Soup", corners.reshape(-1, 3), np.arange(450).reshape(-1, 3))])
    motions = rng.normal(size=(20, 3, 3)) * 2 * (rng.random((20, 3, 3)) > 0.3)
    arcs = [physics.Arc(tuple(p + offset), tuple(v), tuple(a), 2.0) for p, v, a in motions]
    reaches, close = rng.uniform(0.05, 0.8, 20).tolist(), 0
    for arc, reach, found in zip(
        arcs, reaches, map(list, approach.candidates_for(world, arcs, reaches, 1000)), strict=True
    ):
        assert [start for start, _, _ in found] == sorted(start for start, _, _ in found)
        for time in np.linspace(0, 2, 40):
            listed, point = [index for start, end, index in found if start <= time <= end], arc.position_at(time)
            assert distance_to(point, np.delete(corners, listed, axis=0)) > reach
            close += bool(listed) and distance_to(point, corners[listed]) <= reach
    assert close > 20


def test_one_wall_in_closed_form_is_the_general_rebound():
    rng = np.random.default_rng(0)
    for _ in range(300):
        velocity, spin, normal = rng.normal(size=(3, 3))
        normal *= -np.sign(normal @ velocity) / np.linalg.norm(normal)
        wall = rebound.Wall(tuple(normal), rng.uniform(0, 1.5), rng.choice([0, 0.1, 0.5, 3]))
        roll = physics.Roll(inertia=rng.uniform(0.1, 0.7), spin_bounce=rng.choice([0, 0.5, 1]))
        general = rebound.rebound(tuple(velocity), tuple(spin), [wall], roll, (1.0, 1.0, 1.0))
        assert np.allclose(rebound.rebound_off_one(tuple(velocity), tuple(spin), wall, roll), general, 0, 1e-12)


@pytest.mark.parametrize("has_own_keys", [False, True])
def test_baked_keys_are_unselected_and_own_keys_keep_their_selection(has_own_keys):
    shot = ball((0, 0, 1), (1, 0, 0), mode="ROLL")
    if has_own_keys:
        key(shot, "color", {1: (1, 1, 1, 1), 9: (1, 0, 0, 1)})
    bake(shot, block((0, 0, -1), (20, 20, 1)))
    for curve in curves(shot):
        for point in curve.keyframe_points:
            flags = {point.select_control_point, point.select_left_handle, point.select_right_handle}
            assert flags == {curve.data_path == "color"}


@pytest.mark.parametrize("roughness", [0, 0.002])
@pytest.mark.parametrize("mode", MODES)
def test_sifting_a_dense_scan_with_numpy_changes_no_key(mode, roughness, monkeypatch):
    rng, neighbourhood, sifted = np.random.default_rng(0), internal("physics.queries.candidate_cache"), []
    dense = neighbourhood.DenseTriangles
    monkeypatch.setattr(neighbourhood, "DenseTriangles", lambda *a: sifted.append(1) or dense(*a))
    scan = terrain(0.6, 70, lambda x, y: 0.15 * (x * x + y * y) + roughness * rng.normal())
    last_for(0.5)
    shot = ball((0.2, 0.1, 1.05), (-0.3, 0.1, -0.3), 1.0, **MODES[mode])
    bake(shot, scan)
    sifted = key_dump(shot)
    assert sifted and keeps_the_promise(shot, 1.0, [scan])
    monkeypatch.setattr(neighbourhood, "_DENSE", np.inf)
    bake(shot, scan)
    assert key_dump(shot) == sifted


def test_a_batch_with_too_many_arcs_finishes_its_longest_first_and_still_agrees(monkeypatch):
    rng, lockstep = np.random.default_rng(0), internal("physics.event_loop.batch")
    colliders = clutter(rng)
    balls = [ball((x, 1, 3), rng.normal(size=3) * 20, 0.05, collide_bodies=False) for x in np.linspace(-2, 2, 30)]
    bake(*balls, *colliders)
    usual, alone, run_alone = [key_dump(body) for body in balls], [], lockstep._alone
    monkeypatch.setattr(lockstep, "_MOST_ARCS", 60)
    monkeypatch.setattr(lockstep, "_alone", lambda simulation: alone.append(1) or run_alone(simulation))
    bake(*balls, *colliders)
    assert len(alone) > 15 and [key_dump(body) for body in balls] == usual
