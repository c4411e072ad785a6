"""The streak behind a body."""

import bpy
import numpy as np
import pytest

from support import internal
from support.build import bake, ball, clear, wall_at
from support.outputs import attribute, inventory
from support.playback import about, show


def traced(**settings):
    """A metre a frame. It turns back at x = 10, on frame 11."""
    body = ball(velocity=(24, 0, 0), use_tracer=True, **settings)
    bake(body, wall_at(10.25))
    return body


def streak(body, frame):
    """The tube's vertices, and their glow."""
    show(frame)
    path = body.carom.last_bake.path_object
    for shown in bpy.context.evaluated_depsgraph_get().object_instances:
        if shown.object.original == path and shown.object.type == "MESH" and shown.object.data.vertices:
            mesh = shown.object.data
            assert [material.name for material in mesh.materials if material] == ["Carom Tracer"]
            return attribute(mesh, "position"), attribute(mesh, "carom_glow")
    return None


def test_it_reaches_from_the_body_back_over_its_length_and_fades_to_a_point():
    body = traced(tracer_length=3, tracer_width=0.5, tracer_color=(1, 0.5, 0), tracer_strength=8)
    points, glow = streak(body, 7.5)
    head, tail = points[:, 0] > 5, points[:, 0] < 5
    assert points[head, 0] == about([6.5] * 8) and np.hypot(*points[head, 1:].T) == about([0.125] * 8)
    assert points[tail] == about([(3.5, 0, 0)] * 8)
    assert glow[head] == about([(8, 4, 0)] * 8) and glow[tail] == about([(0, 0, 0)] * 8)
    rings = streak(body, 12)[0].reshape(-1, 8, 3).mean(axis=1)
    assert rings[:, 0] == about((8, 10, 9))


def test_it_shows_only_from_the_launch_until_it_has_faded():
    body = traced(use_scene_range=False, frame_start=5, subframe=0.5, frame_end=10)
    assert [streak(body, frame) is not None for frame in (5.4, 6, 13.9, 14.1)] == [False, True, True, False]
    assert (streak(body, 6)[0][:, 0].min(), streak(body, 6)[0][:, 0].max()) == about((0, 0.5))


def test_a_plain_path_and_clear_take_it_back():
    body, wall = ball(velocity=(24, 0, 0), use_path=True), wall_at(10.25)
    states = [inventory()]
    for use_tracer in (False, True, True, False):
        body.carom.use_tracer = use_tracer
        bake(body, wall)
        states.append(inventory())
    assert states[1] == states[4] != states[2] == states[3]
    body.carom.use_tracer = True
    bake(body, wall)
    clear(body)
    assert inventory() == states[0]


@pytest.mark.parametrize("use_tracer", [True, False])
def test_a_material_of_the_users_own_stays(use_tracer):
    body, effects = traced(use_path=True), internal("scene.animation.own_modifiers")
    tube, own = body.carom.last_bake.path_object.modifiers["Carom Tube"], bpy.data.materials.new("Mine")
    effects.set_input(tube, "Material", own)
    body.carom.use_tracer = use_tracer
    bake(body)
    assert tube.id_data.path_resolve(effects.input_path(tube, "Material")) == own
