"""What is built on a bake works for a capsule too."""

import bpy
import numpy as np
import pytest
from whole_capsule import capsule_stays_clear, figure

from support.aiming import aim_at, solve
from support.build import add, bake, block, choose, gliding, ground, key, last_for, scene
from support.pinning import direct, pin
from support.playback import about, after, key_dump, on_frame


@pytest.fixture
def room():
    """A floor, and a shelf that only a head meets."""
    last_for(4)
    shelf = block((3.5, 0, 1.4), (1, 2, 0.04))
    shelf.name = "Shelf"
    return ground(), shelf


def test_a_target_steers_its_lower_centre(room):
    body = figure(velocity=(1, 0, 0))
    aim_at(body, (1, 2, 0.25), frame=49)
    solve(body, *room)
    bake(body, *room)
    assert after(body, 2) == about((1, 2, 0), 5e-3)


@pytest.mark.parametrize("moves", [False, True])
def test_a_pin_has_it_strike_what_only_its_head_can(room, moves):
    body, shelf = figure(velocity=(0, 1.5, 0)), room[1]
    if moves:
        key(shelf, "rotation_euler", {1: (0, 0, 0), 97: (0.2, 0, 0)})
    pin(body, "STRIKE", shelf)
    direct(body, *room)
    assert next(event.location.z for event in body.carom.last_bake.events() if event.other == "Shelf") > 1


def test_a_speed_ramp_keeps_it_clear_of_what_moves(room):
    key(scene().carom, "time_scale", {8: 1, 30: 0.4}, "BEZIER")
    body = figure(velocity=(2, 0, 0))
    gliding(room[1], (-0.7, 0, 0), 4)
    assert not bake(body, *room)
    assert body.carom.last_bake.impact_count and capsule_stays_clear(body, room, most=80)


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_a_parent_that_moves_and_tilts_is_cancelled_out(room, key_mode):
    body = figure(velocity=(1, 0, 0), key_mode=key_mode)
    body.parent = gliding(add("Parent"), (0, 1, 0.2))
    key(body.parent, "rotation_euler", {1: (0, 0, 0), 97: (0.1, 0, 1)})
    bake(body, *room)
    assert after(body, 1) == about((1, 0, 0), 1e-3) and after(body, 4) == about((2.75, 0, 0), 1e-3)


def test_it_bakes_the_same_keys_on_any_frame(room):
    body = figure((0, 0, 0.5), (1, 0.1, 0), (0.2, 0, 0.7), face_path=True)
    bake(body, *room)
    first = key_dump(body)
    on_frame(body, 80)
    bake(body, *room)
    assert key_dump(body) == first


def test_a_squash_keeps_its_feet_on_the_ground(room):
    body = figure((0, 0, 1), use_squash=True, squash=0.3)
    bake(body, *room)
    on_frame(body, body.carom.last_bake.events()[0].frame)
    shown = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    heights = np.array([(shown.matrix_world @ vertex.co).z for vertex in shown.data.vertices])
    assert (heights.min(), heights.max()) == about((0, 0.7 * 1.75), 5e-3)


def test_it_is_exported(room, tmp_path):
    body = figure(velocity=(1, 0, 0))
    bake(body, *room)
    choose(body)
    assert bpy.ops.carom.export_motion(filepath=str(tmp_path / "figure.glb")) == {"FINISHED"}
