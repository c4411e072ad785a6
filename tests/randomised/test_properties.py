"""Seeded properties on random meshes."""

import math

import bpy
import numpy as np
import pytest

from support.build import GRAVITY, bake, ball, block, primitive, scene, soup, terrain
from support.judge import distance_to, keeps_the_promise, triangles_of
from support.playback import about, key_dump, pace, trail

MODES = {
    "reflect": {},
    "elastic fall": {"use_gravity": True},
    "lossy fall": {"use_gravity": True, "bounciness": 0.5},
    "slide": {"mode": "SLIDE"},
    "slow slide": {"mode": "SLIDE", "keep_speed": False},
}


def shards(rng):
    triangles = rng.uniform(-2, 2, (30, 1, 3)) + rng.normal(size=(30, 3, 3))
    triangles[:6, 2] = triangles[:6, :2].mean(1) + rng.normal(size=(6, 3)) * rng.choice([0, 1e-6, 1e-2], (6, 1))
    return [soup(triangles)]


def hills(rng):
    return [terrain(3, 14, lambda x, y: 0.5 * math.sin(2 * x) * math.cos(y) + rng.normal() * 0.1 - 2)]


def props(rng):
    kinds = ("monkey", "cone", "cube", "ico_sphere")
    return [primitive(kind, location=rng.uniform(-2, 2, 3), rotation=rng.uniform(0, 6, 3)) for kind in kinds]


def random_shot(seed, mode, speeds=(2, 10, 100)):
    rng = np.random.default_rng([seed, list(MODES).index(mode)])
    colliders = [*(shards, hills, props)[seed % 3](rng), block((0, 0, 0), 6)]
    radius, triangles = float(rng.choice([0.02, 0.1, 0.4])), triangles_of(*colliders)
    while distance_to(start := rng.uniform(-2.5, 2.5, 3), triangles) < 1.1 * radius:
        pass
    aim = triangles[rng.integers(len(triangles))].mean(0) - start
    return ball(start, aim / np.linalg.norm(aim) * rng.choice(speeds), radius, **MODES[mode]), colliders


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(6))
def test_it_keeps_clear_and_gains_no_speed(seed, mode):
    body, colliders = random_shot(seed, mode)
    bake(body, *colliders)
    settings = body.carom
    assert settings.last_bake.outcome != "STUCK"
    assert keeps_the_promise(body, settings.radius, colliders, between=2)
    step = 1 / 120
    points = trail(body, 0, 2, 241)
    fall = GRAVITY * settings.use_gravity * (points[0, 2] - np.minimum(points[1:, 2], points[:-1, 2]))
    fastest = np.sqrt(np.maximum(settings.speed**2 + 2 * fall, 0)) + GRAVITY * settings.use_gravity * step
    fitting = 2e-3 * settings.radius
    assert (np.linalg.norm(np.diff(points, axis=0), axis=1) <= fastest * step * 1.001 + fitting).all()
    if settings.mode == "SLIDE":
        assert np.diff(points @ settings.direction.normalized()).min() > -1e-5


@pytest.mark.parametrize("seed", range(6))
def test_an_elastic_ball_keeps_its_speed(seed):
    body, colliders = random_shot(seed, "reflect", speeds=[10])
    bake(body, *colliders)
    times = (np.array([1, *(event.frame for event in body.carom.events()), 49]) - 1) / 24
    longest = np.diff(times).argmax()
    assert np.linalg.norm(pace(body, times[longest : longest + 2].mean(), 0.03)) == pytest.approx(10, rel=1e-4)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(6))
def test_the_path_ignores_how_faces_are_cut_flipped_and_grouped(seed, mode):
    # A few impacts only: every bounce off an edge magnifies the rounding of the new vertices.
    body, colliders = random_shot(seed, mode, speeds=[3])
    body.carom.max_bounces = 3
    bake(body, *colliders)
    expected, rng = trail(body, 0, 2), np.random.default_rng(seed)
    whole = triangles_of(*colliders)
    inner = np.einsum("ij,ijk->ik", rng.dirichlet((3, 3, 3), len(whole)), whole)
    on_edge = (whole[:, 0] + whole[:, 1]) / 2
    a, b, c = np.moveaxis(whole, 1, 0)
    pieces = np.concatenate(
        [np.stack(t, 1) for t in ((a, on_edge, inner), (b, on_edge, inner), (b, c, inner), (a, c, inner))]
    )
    bake(body, *(soup(part) for part in np.array_split(rng.permutation(pieces), 3)))
    assert trail(body, 0, 2) == about(expected, 2e-3)


@pytest.mark.parametrize("mode", MODES)
def test_order_repetition_and_company_change_no_key(mode):
    body, colliders = random_shot(2, mode)
    bake(body, *colliders)
    expected = key_dump(body)
    bake(body, *reversed(colliders))
    assert key_dump(body) == expected
    # One passes outside the room, and one crosses it on another layer.
    outside = ball((3.5, -2, 0), (0, 2, 0), 0.1)
    inside = ball((2.7, 2.7, 2.7), (-3, -2, -1), 0.1, collision_layers=[layer == 1 for layer in range(20)])
    bake(outside, inside, body, *colliders)
    assert key_dump(body) == expected


@pytest.mark.parametrize("mode", MODES)
def test_collider_names_and_frame_rate_change_no_path(mode):
    body, colliders = random_shot(5, mode, speeds=[4])
    bake(body, *colliders)
    expected = trail(body, 0, 2)
    for number, collider in enumerate(colliders):
        collider.name = str(9 - number)
    scene().render.fps, scene().render.fps_base, scene().frame_end = 60, 1.001, 121
    bpy.context.scene.unit_settings.scale_length = 0.01
    bake(body)
    assert trail(body, 0, 2) == about(expected, 1e-3)
