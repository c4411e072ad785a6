"""Squash and stretch, judged by the evaluated mesh."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.build import add, bake, block, gliding, ground, launch, primitive, scene, sheet, wall_at
from support.outputs import LANDINGS, SPEEDS, attribute, bouncer, vertices_on
from support.playback import about, key_dump, on_frame

RADIUS = 0.25
# A mesh's vertices miss the ends of its sphere by up to this.
FACETS = 0.012 * RADIUS


def sphere(location, velocity, **settings):
    return launch(primitive("uv_sphere", radius=RADIUS, location=location), velocity, use_squash=True, **settings)


def extent(body, frame, normal=(0, 0, 1)):
    heights = vertices_on(body, frame) @ normal
    return heights.min(), heights.max()


def test_it_is_flattest_at_the_impact_keeps_its_volume_and_stays_on_the_floor():
    body, floor = bouncer(use_squash=True, squash=0.4)
    bake(body, floor)
    for landing, speed in zip(LANDINGS, SPEEDS, strict=True):
        along = 1 - 0.4 * speed / 5
        assert np.ptp(vertices_on(body, landing), axis=0) == about(2 * RADIUS * np.array((along**-0.5,) * 2 + (along,)))
    for frame in np.arange(1, 38, 0.11):
        low, high = extent(body, frame)
        assert low > -0.01 * RADIUS and (high - low > 2 * RADIUS - 1e-4 or low < 0.01 * RADIUS)
    assert max(np.ptp(extent(body, frame)) for frame in np.arange(10, 12, 0.05)) == pytest.approx(
        2.4 * RADIUS, abs=2e-3
    )
    for frame in (1, 8, 20):
        assert extent(body, frame) == about(on_frame(body, frame)[2] + np.array((-RADIUS, RADIUS)))


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_a_whole_frame_shows_an_impact_that_falls_between_two(key_mode):
    body = sphere((0, 0, 0), (6, 0, 0), key_mode=key_mode)
    bake(body, wall_at(RADIUS + 6 * 9.5 / 24))
    for frame in (10, 11):
        low, high = extent(body, frame, (1, 0, 0))
        assert high == pytest.approx(RADIUS + 6 * 9.5 / 24, abs=1e-4) and high - low < 1.55 * RADIUS


@pytest.mark.parametrize("start", [1, 20_001])
def test_it_goes_by_the_normal_however_the_body_spins_and_is_rigged(start):
    scene().frame_start, scene().frame_end = start, start + 30
    normal = np.array((0.6, 0, 0.8))
    body = sphere((0, 0, 3), (0, 0, -4), mode="ROLL", spin=(9, -20, 5))
    body.data.transform(Matrix.Translation((0.3, 0.1, -0.2)) @ Matrix.Scale(0.5, 4))
    body.parent = add("Parent", rotation_euler=(0, 0, 1), scale=(-2, 2, 2))
    body.location.z = 1.5
    bake(body, sheet((0, 0, 0), (8, 0, -6), (0, 9, 0)))
    frame = body.carom.events()[0].frame
    assert extent(body, frame, normal) == about((0, 1.3 * RADIUS), 2 * FACETS)
    assert min(extent(body, near, normal)[0] for near in frame + np.arange(-5, 5, 0.125)) > -0.01 * RADIUS


@pytest.mark.parametrize("seed", range(6))
def test_the_shape_enters_no_wall(seed):
    rng, half = np.random.default_rng(seed), np.array((1.2, 0.8, 0.4))
    settings = {"mode": ("REFLECT", "ROLL", "SLIDE")[seed % 3], "restitution": 0.8, "squash": 0.7, "stretch": 0.8}
    body = sphere((0, 0, -0.15 * (seed % 2)), rng.uniform(1, 5, 3) * (1, 1, 1 - seed % 2), **settings)
    bake(body, block((0, 0, 0), 2 * half))
    shapes = np.array([vertices_on(body, frame) for frame in np.arange(1, 49, 0.13)])
    assert (np.abs(shapes) < half + 0.01 * RADIUS).all() and np.ptp(shapes, axis=1).min() < 1.7 * RADIUS


def test_it_stays_out_of_a_surface_that_moves():
    body, lift = sphere((0, 0, 2), (0, 0, -3)), gliding(ground(), (0, 0, 2))
    bake(body, lift)
    frame = body.carom.events()[0].frame
    assert np.ptp(extent(body, frame)) == pytest.approx(1.3 * RADIUS, abs=1e-3)
    assert min(extent(body, f)[0] - 2 * (f - 1) / 24 for f in frame + np.arange(-3, 3, 0.05)) > -0.01 * RADIUS


def test_a_procedural_texture_goes_with_the_shape():
    """The shape is then an instance of the unchanged mesh."""
    body, floor = bouncer(use_squash=True, spin=(3, 9, 1))
    bake(body, floor)
    plain, material = vertices_on(body, 12.5), bpy.data.materials.new("Checks")
    if not material.node_tree:
        material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexChecker")
    body.data.materials.append(material)
    bake(body, floor)
    instances = (i for i in bpy.context.evaluated_depsgraph_get().object_instances if i.is_instance)
    ((matrix, own),) = [(np.array(i.matrix_world), attribute(i.object.data, "position")) for i in instances]
    assert own == about(attribute(body.data, "position"), 0) and own @ matrix[:3, :3].T + matrix[:3, 3] == about(plain)


def test_it_changes_no_key_of_the_motion_and_not_the_next_bakes_radius():
    body, floor = bouncer()
    bake(body, floor)
    keys, body.carom.use_squash = key_dump(body), True
    bake(body, floor)
    assert key_dump(body).items() > keys.items()
    body.carom.use_scene_range, body.carom.frame_start, body.carom.frame_end = False, 13, 40
    assert not bake(body, floor) and body.carom.last_bake.radius == pytest.approx(RADIUS)
    assert body.modifiers[0].show_viewport
