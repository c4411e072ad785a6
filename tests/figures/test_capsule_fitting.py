"""A capsule stands on the lowest point of its figure, wherever the origin is and however the object is turned."""

import math

import bpy
import numpy as np
import pytest
from whole_capsule import capsule_stays_clear, figure, lower_centre

from support import internal
from support.build import add, bake, block, choose, ground, key, last_for, launch, primitive, refusal, scene, wall_at
from support.judge import triangles_of
from support.playback import about, after, show
from support.previewing import picture

WALKS = {"shape": "CAPSULE", "mode": "SLIDE", "use_gravity": True}


def is_stale(body):
    return bool(internal("operators.staleness").what_has_changed(bpy.context, body))


def size_of(obj):
    record = obj.carom.last_bake
    return record.radius, 2 * record.radius + np.linalg.norm(record.segment)


def ends_at_the_wall(body, radius, *parts):
    """Whether it ends with its feet on the ground, and its axis a radius from the wall."""
    last_for(3)
    colliders = ground(), wall_at(3)
    assert not bake(body, *colliders)
    after(body, 3)
    assert triangles_of(*parts or [body])[..., 2].min() == about(0, 1e-3)
    assert lower_centre(body)[[0, 2]] == about((3 - radius, radius), 1e-3)
    return capsule_stays_clear(body, colliders, most=20)


@pytest.mark.parametrize("middle", [(0, 0, 0.875), (0, 0, 0), (0, 0, -2), (1, -2, 0.3)])
@pytest.mark.parametrize("use_auto_radius", [True, False])
def test_the_feet_are_on_the_ground_wherever_the_origin_is(middle, use_auto_radius):
    body = figure((0, 0, 1.2 - middle[2]), (2, 0, 0), middle, use_auto_radius=use_auto_radius, radius=0.2, height=1.5)
    radius, height = (0.25, 1.75) if use_auto_radius else (0.2, 1.5)
    assert ends_at_the_wall(body, radius)
    assert size_of(body) == about((radius, height))
    assert after(body, 3, middle)[0] == about(3 - radius, 1e-3)


def rig(kind, size):
    """A figure as an importer leaves it: Y is up, and it is in centimetres."""
    root = add("Rig", bpy.data.armatures.new("Rig") if kind == "ARMATURE" else None)
    root.rotation_euler, root.scale = (math.pi / 2, 0, 0.7), (0.01, 0.01, 0.01)
    trunk, arms = block((0, 87.5, 0), (30, 175, 24)), block((0, 140, 0), size)
    trunk.parent = arms.parent = root
    return launch(root, (2, 0, 0), **WALKS), trunk, arms


@pytest.mark.parametrize("kind", ["ARMATURE", "EMPTY"])
def test_a_rig_is_fitted_to_its_children(kind):
    body, *parts = rig(kind, (50, 10, 10))
    assert ends_at_the_wall(body, 0.25, *parts)
    assert size_of(body) == about((0.25, 1.75))


def test_a_t_pose_is_told_of_and_keeps_its_height_with_a_radius_of_its_own():
    body, *parts = rig("ARMATURE", (160, 10, 10))
    assert ends_at_the_wall(body, 0.8, *parts)
    assert any("set Radius" in note for note in body.carom.last_bake.notes())
    body.carom.radius, body.scale = 0.2, (0.012, 0.012, 0.012)
    assert ends_at_the_wall(body, 0.2, *parts)
    assert size_of(body) == about((0.2, 2.1)) and not body.carom.last_bake.notes()


def test_a_mesh_that_is_lower_than_wide_is_a_sphere_on_its_feet():
    body = figure((0, 0, 0.5), (2, 0, 0), (0, 0, 0), (1, 0.6, 0.3))
    assert ends_at_the_wall(body, 0.5)
    assert size_of(body) == about((0.5, 1))


def test_a_tilted_mesh_stands_on_its_lowest_vertex():
    body = launch(
        primitive("cone", radius1=0.2, depth=2, location=(0, 0, 2), rotation=(2.8, 0.1, 0)), (2, 0, 0), **WALKS
    )
    last_for(2)
    bake(body, ground())
    after(body, 2)
    heights = triangles_of(body)[..., 2]
    assert heights.min() == about(0, 1e-3) and size_of(body)[1] == about(np.ptp(heights))


def test_a_bare_empty_is_at_the_feet_and_a_camera_at_the_eyes():
    last_for(2)
    floor = ground()
    for data, height in ((None, 0), (bpy.data.cameras.new("Camera"), 1.625)):
        body = launch(add("Body", data, location=(0, 0, 2), rotation_euler=(1, 0, 0)), (1, 0, 0), radius=0.25, **WALKS)
        body.carom.collide_bodies = False
        bake(body, floor)
        assert after(body, 2) == about((2, 0, height), 1e-3)


def test_the_capsule_of_a_camera_that_pitches_stays_upright():
    last_for(2)
    body = launch(add("Camera", bpy.data.cameras.new("Camera")), (0, 0, 0), mode="FOLLOW", shape="CAPSULE", radius=0.25)
    body.carom.use_detours = False
    key(body, "location", {1: (0, 0, 1.7), 49: (4, 0, 1.7)})
    key(body, "rotation_euler", {1: (0, 0, 0), 49: (2, 1, 0)})
    bake(body, block((3, 0, 0.4), (1, 40, 0.8)))
    assert after(body, 2) == about((2.25, 0, 1.7), 3e-3)


def test_it_stands_against_the_scenes_gravity():
    last_for(2)
    scene().gravity = (9.81, 0, 0)
    body = figure((0, 0, 0), (0, 1, 0), (-0.875, 0, 0), (1.75, 0.5, 0.3))
    bake(body, wall_at(1))
    assert body.carom.last_bake.segment[:] == about((-1.25, 0, 0)) and after(body, 2) == about((1, 2, 0), 1e-3)


def test_the_margin_is_kept_all_round():
    last_for(3)
    body = figure((0, 0, 0.1), (2, 0, 0), margin=0.05)
    bake(body, ground(), block((3.5, 0, 1.2), (1, 9, 0.04)))
    assert after(body, 3) == about((2.7, 0, 0.05), 1e-3)


def test_a_constraint_may_turn_a_figure_that_is_a_little_off_its_origin():
    body = figure((0, 0, 0), (2, 0, 0), (0.05, 0, 0.875))
    constraint = body.constraints.new("LOCKED_TRACK")
    constraint.target, constraint.track_axis, constraint.lock_axis = (
        add("Post", location=(0, 5, 0)),
        "TRACK_Y",
        "LOCK_Z",
    )
    assert ends_at_the_wall(body, 0.3)


@pytest.mark.parametrize("mode", ["REFLECT", "ROLL"])
def test_a_ball_is_a_sphere_whatever_shape_says(mode):
    body = figure((0, 0, 1), mode=mode)
    bake(body, ground())
    assert size_of(body) == about((0.875, 1.75))


def test_bad_sizes_are_refused():
    body, floor = figure(), ground()
    body.scale = (0, 0, 0)
    assert "scaled to nothing" in refusal(body, floor)
    body.scale, body.carom.height = (1, 1, 1), math.nan
    assert "not a number" in refusal(body, floor)


@pytest.mark.parametrize("change", ["height", "mesh", "gravity", "shape"])
def test_what_shapes_a_capsule_puts_its_bake_out_of_date(change):
    body = figure((0, 0, 1), (1, 0, 0), use_auto_radius=False, use_gravity=False)
    bake(body, ground())
    assert not is_stale(body)
    if change == "mesh":
        body.data.vertices[0].co.z -= 0.1
        body.data.update()
        bpy.context.view_layer.update()
    elif change == "gravity":
        scene().gravity = (1, 0, -9)
    else:
        setattr(body.carom, change, {"height": 2, "shape": "SPHERE"}[change])
    assert is_stale(body)


def test_the_preview_has_the_capsule_and_its_true_contact():
    last_for(3)
    body = figure(velocity=(2, 0, 0))
    choose(body, ground(), block((3.5, 0, 1.2), (1, 9, 0.04)))
    shown = picture(body)
    assert shown.segment == about((0, 0, 1.25)) and shown.contacts[-1] == about((3, 0, 1.18), 1e-3)
    outline = np.reshape(internal("ui.viewport.overlay").parts_of(shown)[-1][0], (-1, 3))
    assert outline.min(0) == about((-0.25, -0.25, 0)) and outline.max(0) == about((0.25, 0.25, 1.75))


def test_it_goes_on_from_a_kept_shot():
    last_for(4)
    body, colliders = figure(velocity=(1, 0, 0)), (ground(), block((3.5, 0, 1.2), (1, 9, 0.04)))
    bake(body, *colliders)
    show(25)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}
    assert not bake(body, *colliders)
    assert after(body, 1) == about((1, 0, 0), 1e-3) and after(body, 4) == about((2.75, 0, 0), 1e-3)


def test_emitted_figures_are_capsules_of_their_own_size():
    last_for(2)
    source = figure((0, 0, 1), (1, 0, 0), use_auto_radius=False, radius=0.25, emit_count=3, emit_size=0.5)
    source.carom.collide_bodies = False
    choose(source, ground())
    assert bpy.ops.carom.emit() == {"FINISHED"}
    emitted = [obj for obj in scene().objects if obj.carom.emitted_by() == source]
    assert np.array([size_of(obj) for obj in emitted]) == about([(0.125, 0.875)] * 3)
    source.carom.emit_instances = True
    with pytest.raises(RuntimeError, match="Switch off Make Instances"):
        bpy.ops.carom.emit()
