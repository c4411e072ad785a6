"""What an artist sets solids up with: the quick starts, the joint's fields and its guide, and the preview."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.build import add, bake, block, choose, ground, key, launch, primitive, scene
from support.outputs import vertices_on
from support.playback import about, show
from support.previewing import picture
from support.snapshot import differences, snapshot

DOMINO = 0.0075, 0.024, 0.048


def start(kind, active, *others):
    choose(active, *others)
    assert bpy.ops.carom.quick_start(kind=kind) == {"FINISHED"}
    return active.carom


def dominoes(count):
    return [block((0.03 * number, 0, 0.024), DOMINO) for number in range(count)]


def marble(location=(-0.03, 0, 0.04)):
    return primitive("uv_sphere", radius=0.008, location=location)


def jointed(obj, joint="HINGE", **settings):
    return launch(obj, (0, 0, 0), mode="ROLL", joint=joint, **settings)


def hung(obj, by):
    obj.data.transform(Matrix.Translation(by))
    return obj


def guide(obj):
    bpy.context.view_layer.update()
    return internal("scene.preview.joint_guides").guide_of(obj, scene())


def same_points(found, expected, tolerance):
    gaps = np.linalg.norm(np.reshape(found, (-1, 1, 3)) - expected, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < tolerance


def test_the_quick_start_makes_the_selected_dominoes_solids_that_stand_until_they_are_hit():
    row, table, ball = dominoes(3), block((0, 0, -0.01), (1, 1, 0.02)), launch(marble((-0.3, 0, 1)), (0, 0, 1))
    ball.carom.mass, pip = 0.005, block((0, 0, 0), 0.1)
    pip.parent = row[0]
    start("SOLID", *row, table, ball, pip)
    assert not (table.carom.enabled or pip.carom.enabled) and ball.carom.mode == "REFLECT"
    assert [domino.carom.mass for domino in row] == about([1000 * math.prod(DOMINO)] * 3, 1e-4)
    before = [vertices_on(domino, 1) for domino in row]
    assert not bake(*row) and [vertices_on(domino, 49) for domino in row] == about(before, 1e-4)


def test_what_stands_still_gets_no_note_that_it_misses():
    low, high, plank = block((0, 0, 0.02), 0.04), block((0, 0, 0.06), (0.01, 0.02, 0.04)), block((1, 0, 1), 0.1)
    ground()
    start("SOLID", low, high)
    start("HINGE", plank)
    bake(low, high, plank)
    assert [obj.carom.last_bake.notices() for obj in (low, high, plank)] == [[], [], []]


def test_solids_in_an_empty_scene_get_a_floor_under_the_lowest():
    row = dominoes(2)
    row[1].location.z = -1
    start("SOLID", *row)
    assert vertices_on(bpy.data.objects["Floor"], 1)[:, 2].max() == about(-1.024, 1e-6)


@pytest.mark.parametrize("order", [1, -1], ids=["ball first", "domino first"])
def test_a_quick_started_marble_and_domino_weigh_as_glass_and_plastic_do(order):
    ground()
    ball, (domino,) = marble(), dominoes(1)
    for kind, obj in (("BALL", ball), ("SOLID", domino))[::order]:
        start(kind, obj)
    glass = 2500 * 4 / 3 * math.pi * 0.008**3
    assert domino.carom.mass / ball.carom.mass == pytest.approx(1000 * math.prod(DOMINO) / glass, rel=0.06)


@pytest.mark.parametrize(
    ("size", "shift", "axis"),
    [
        ((0.4, 0.1, 0.005), (0, 0, 0), "Y"),
        ((0.1, 0.4, 0.005), (0, 0, 0.5), "X"),
        ((0.01, 0.2, 0.2), (0, 0, 0), "X"),
        ((0.2, 0.2, 0.01), (0, 0, 0), "Z"),
        ((0.8, 0.04, 2), (0.5, 0, 0), "Z"),
        ((0.005, 0.1, 0.06), (0, 0, -0.5), "Y"),
        ((0.02, 0.02, 1), (0, 0, -0.5), "Y"),
    ],
    ids=["see-saw", "see-saw across", "wheel", "turntable", "door", "flap", "pendulum"],
)
def test_the_quick_start_hinges_a_part_on_the_axis_that_its_shape_calls_for(size, shift, axis):
    settings = start("HINGE", hung(block((0, 0, 3), size), shift))
    assert (settings.joint, settings.joint_axis) == ("HINGE", axis) and len(bpy.data.objects) == 1


def test_the_quick_start_refuses_what_has_no_faces_and_changes_nothing():
    choose(add("Empty"), *dominoes(1))
    before = snapshot()
    with pytest.raises(RuntimeError, match='"Empty" has no faces'):
        bpy.ops.carom.quick_start(kind="SOLID")
    assert not differences(before)


def test_the_panels_fields_write_the_joints_settings_and_store_nothing():
    settings = block((0, 0, 0), 1).carom
    settings.mode, settings.joint = "ROLL", "SLIDER"
    settings.hinge_min, settings.slider_max, settings.hinge_rest = -0.25, 0.75, 0.125
    assert (settings.joint_min, settings.joint_max, settings.joint_rest) == (-0.25, 0.75, 0.125)
    assert (settings.slider_min, settings.hinge_max, settings.slider_rest) == (-0.25, 0.75, 0.125)
    assert settings.slider_speed == 0 and not [name for name in settings.keys() if name[:5] in ("hinge", "slide")]  # noqa: SIM118
    settings.slider_speed = 2
    assert settings.speed == settings.slider_speed == 2


def test_a_library_override_keeps_what_is_typed_into_the_fields(tmp_path):
    jointed(block((0, 0, 0), 1), joint_max=0.25)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Cube"]
    scene().collection.objects.link(obj := linked.objects[0].override_create(remap_local_usages=True))
    assert not obj.carom.is_property_readonly("hinge_max") and obj.carom.is_property_overridable_library("hinge_max")
    obj.carom.hinge_max = 0.75
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert (scene().objects[0].carom.joint_max, scene().objects[0].carom.joint_min) == (0.75, -0.5)


def test_copied_settings_carry_the_joint_and_leave_a_slider_at_rest():
    first, second = dominoes(2)
    values = {"mode": "ROLL", "shape": "MESH", "joint": "SLIDER", "joint_axis": "Z", "use_joint_limits": True}
    values |= {"joint_min": -0.25, "joint_max": 0.125, "joint_damping": 3, "joint_spring": 8, "joint_rest": 0.0625}
    for name, value in values.items():
        setattr(first.carom, name, value)
    choose(first, second)
    bpy.ops.carom.copy_settings()
    assert {name: getattr(second.carom, name) for name in values} == values and second.carom.launch_speed() == 0


@pytest.mark.parametrize("scale", [(1, 1, 1), (1, -1, 1), (-1, 1, 1)], ids=str)
def test_a_hinges_guide_shows_the_stop_that_it_falls_to_from_any_frame(scale):
    lever = hung(block((1, 2, 3), np.multiply((0.5, 0.1, 0.02), scale)), (0.5, 0, 0))
    lever.parent, lever.rotation_euler = add("Parent", rotation_euler=(0, 0, 1)), (0, 0.1, 0)
    jointed(lever, use_joint_limits=True, joint_min=-0.3, joint_max=0.6, restitution=0)
    before = guide(lever)
    bake(lever)
    corners = vertices_on(lever, 49)
    hub = np.array(lever.matrix_world.translation)
    place, text = guide(lever).labels[scale[0] > 0]
    assert text == ("34.4°" if scale[0] > 0 else "-17.2°")
    assert place - hub == about(2.2 * (corners.mean(axis=0) - hub), 2e-3)
    assert guide(lever).travel == about(before.travel, 1e-5) and guide(lever).axis == about(before.axis, 1e-5)


def test_a_sliders_guide_spans_its_limits_from_where_it_starts():
    plunger = jointed(block((1, 0, 0), 0.1), "SLIDER", joint_axis="X", joint_spring=5, joint_rest=0.125)
    plunger.carom.use_joint_limits, plunger.carom.joint_min, plunger.carom.joint_max = True, -0.25, 0.5
    key(plunger, "location", {1: (1, 0, 0), 20: (1.4, 0, 0)})
    show(15)
    found = guide(plunger)
    assert found.travel[:2] == about([(0.75, 0, 0), (1.5, 0, 0)]) and found.rest[:, 0] == about([1.125] * 8)
    plunger.carom.joint_max = math.nan
    assert guide(plunger) is None


def test_the_preview_draws_a_dies_edges_where_the_bake_leaves_them():
    floor, die = ground(), launch(block((0, 0, 0.1), 0.016), (0.5, 0, 0), mode="ROLL", spin=(5, 9, 3))
    choose(die, floor)
    drawn = picture(die)
    at_impacts, at_end = drawn.outlines
    assert at_end.shape == (1, 24, 3) and 1 <= len(at_impacts) == len(drawn.centres) <= 6
    assert at_impacts[..., 2].min(axis=1) == about([0] * len(at_impacts), 2e-4)
    bake(die, floor)
    assert same_points(at_end, vertices_on(die, 49), 2e-4)


def test_a_curved_solid_is_drawn_with_cuts_through_it_until_it_is_made_a_sphere():
    pill = primitive("uv_sphere", radius=0.01, location=(0, 0, 1))
    pill.scale.x = 2
    choose(launch(pill, (0, 0, 0), mode="ROLL"))
    drawn = picture(pill)
    arms = (drawn.outlines[1][0] - drawn.end) / (0.02, 0.01, 0.01)
    assert np.linalg.norm(arms, axis=1) == about([1] * len(arms), 0.03)
    assert np.ptp(arms, axis=0) == about((2, 2, 2), 0.03)
    pill.carom.shape = "SPHERE"
    assert picture(pill).outlines is None


def test_the_preview_follows_a_pendulums_tip_and_keeps_up_with_its_joint_and_its_mesh():
    rod = jointed(hung(block((0, 0, 2), (0.02, 0.02, 1)), (0, 0, -0.5)), joint_damping=0)
    rod.rotation_euler.y = 0.5
    choose(rod)
    line = picture(rod).line
    assert np.linalg.norm(line - (0, 0, 2), axis=1) == about([1] * len(line), 1e-3)
    assert line[:, 0].max() == about(math.sin(0.5), 0.01)
    rod.carom.use_joint_limits = True
    assert picture(rod).line[:, 0].max() == about(0, 0.01)
    rod.carom.joint_min = -0.75
    assert picture(rod).line[:, 0].max() == about(math.sin(0.25), 0.01)
    rod.data.transform(Matrix.Scale(0.5, 4))
    rod.data.update()
    assert picture(rod).line[:, 0].max() == about(0.5 * math.sin(0.25), 0.01)
    assert not internal("operators.aiming.steering").can_be_aimed(bpy.context)


@pytest.mark.parametrize("joint", ["HINGE", "SLIDER"])
def test_a_spring_that_is_typed_into_the_panel_is_as_stiff_at_any_unit_scale(joint):
    """It swings once in 2 s, for a mass of 3 kg, which as a cube of 1 m has an inertia of 0.5 kg m²."""
    scene().unit_settings.scale_length, scene().use_gravity = 0.01, False
    part = jointed(block((0, 0, 0), 100), joint, mass=3e6, joint_damping=0, joint_rest=0.5)
    field, stiffness = f"{joint.lower()}_spring", (0.5 if joint == "HINGE" else 3) * math.pi**2
    setattr(part.carom, field, stiffness)
    bake(part)
    show(25)
    assert (part.rotation_euler.y if joint == "HINGE" else part.location.y) == about(1, 0.01)
    assert getattr(part.carom, field) == pytest.approx(stiffness, rel=1e-5)


def test_the_preview_follows_the_end_of_a_see_saw_that_has_the_guide():
    choose(plank := jointed(block((0, 0, 1), (0.4, 0.1, 0.005)), use_joint_limits=True, spin=(0, 1, 0)))
    assert picture(plank).line[:, 0].min() > 0.1 and guide(plank).travel[:, 0].max() > 0.2


def test_children_that_stand_out_of_a_solid_get_a_note():
    scene().frame_end = 3
    plank = jointed(hung(block((1, 2, 3), (0.4, 0.1, 0.01)), (0.5, 0, 0)))
    cup, pip = block((0.9, 0, 2), (0.05, 0.2, 2)), block((0.9, 0, 0.5), 0.05)
    cup.name, cup.parent, pip.parent, plank.rotation_euler = "Cup", plank, plank, (0.3, 0.5, 1)
    bake(plank)
    (note,) = plank.carom.last_bake.notes()
    assert 'children "Cup", so' in note
