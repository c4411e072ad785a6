"""The offer of a preset's real size and mass."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import internal
from support.balls.presets import files, with_preset
from support.build import add, bake, ball, choose, clear, duplicate, ground, key, launch, primitive, scene
from support.playback import about, on_frame, scene_dump, show

SIZE, GRAVITY = "carom.real_size", "carom.real_gravity"


def football(location=(1, 2, 3), velocity=(0, 0, 0), **settings):
    return with_preset(launch(primitive("uv_sphere", radius=0.5, location=location), velocity, **settings), "Football")


def offers(obj):
    choose(obj)
    preset = files.preset_in_use(files.BALLS, obj, scene())
    return internal("ui.panels.presets").offers_for(bpy.context, obj, preset)


def make_real(obj):
    assert SIZE in offers(obj)
    assert bpy.ops.carom.real_size() == {"FINISHED"}
    assert SIZE not in offers(obj)


def shape_of(obj):
    """The middle of its vertices in the world, and half their height."""
    bpy.context.view_layer.update()
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    return (*points.mean(axis=0), np.linalg.norm(points - points.mean(axis=0), axis=1).max())


def test_a_preset_leaves_the_size_alone_until_it_is_asked_for():
    obj = football()
    twin = duplicate(obj)
    assert shape_of(obj) == about((1, 2, 3, 0.5)) and obj.carom.mass == 1 and offers(obj) == [SIZE]
    make_real(obj)
    assert shape_of(obj) == about((1, 2, 3, 0.11)) and obj.carom.mass == about(0.43)
    assert shape_of(twin) == about((1, 2, 3, 0.5))
    obj.carom.mass = 2
    make_real(obj)
    assert offers(with_preset(obj, "Default")) == []


@pytest.mark.parametrize(("height", "expected"), [(0.5, 0.11), (0.51, 0.11), (0.6, 0.6), (0, 0)])
def test_a_ball_that_lies_on_a_floor_stays_on_it(height, expected):
    ground()
    make_real(obj := football((1, 2, height)))
    assert shape_of(obj) == about((1, 2, expected, 0.11))


@pytest.mark.parametrize("is_baked", [False, True])
def test_under_a_parent_and_off_its_origin(is_baked):
    floor, obj = ground(), football((0, 0, 0), (1, 0, 0))
    obj.data.transform(Matrix.Translation((1, 0.5, 0)))
    obj.parent = add("Parent", location=(1, 0, 0), rotation_euler=(0.3, 0.2, 1), scale=(2, 2, 2))
    obj.rotation_euler, obj.scale = (0, 0.4, 0), (-0.3, 0.3, 0.3)
    x, y, z, radius = shape_of(obj)
    floor.location.z = z - radius
    if is_baked:
        bake(obj, floor)
        show(30)
    make_real(obj)
    wanted = (x, y, z - radius + 0.11, 0.11)
    assert not bake(obj, floor) and obj.carom.last_bake.radius == about(0.11)
    show(1)
    assert shape_of(obj) == about(wanted)
    clear(obj)
    assert shape_of(obj) == about(wanted)


def test_a_radius_that_was_set_by_hand_keeps_its_share_of_the_object():
    make_real(obj := football(use_auto_radius=False, radius=0.55))
    assert obj.carom.radius == about(0.11) and shape_of(obj) == about((1, 2, 3, 0.1))


def test_an_empty_gets_the_radius_or_scales_its_children():
    make_real(bare := with_preset(ball(), "Golf Ball"))
    assert bare.carom.radius == about(0.02135) and bare.scale[:] == (1, 1, 1)
    child = primitive("uv_sphere", location=(0, 0, 1))
    child.parent = with_preset(launch(add("Handle"), (0, 0, 0)), "Football")
    make_real(child.parent)
    assert shape_of(child) == about((0, 0, 1, 0.11))


def test_in_centimetres_the_panel_shows_the_real_values_and_gravity_is_offered():
    scene().unit_settings.scale_length = 0.01
    obj = football()
    assert offers(obj) == [SIZE, GRAVITY]
    make_real(obj)
    assert shape_of(obj)[3] == about(11) and obj.carom.mass * 0.01**3 == about(0.43)
    assert scene().gravity[:] == about((0, 0, -9.81))
    bpy.ops.carom.real_gravity()
    assert scene().gravity[:] == about((0, 0, -981), 1e-3) and offers(obj) == []


def test_undo_takes_it_back():
    name = football().name
    bpy.ops.ed.undo_push()
    bpy.ops.carom.real_size("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert shape_of(bpy.data.objects[name]) == about((1, 2, 3, 0.5)) and bpy.data.objects[name].carom.mass == 1


def _keep(obj):
    bake(obj)
    show(10)
    bpy.ops.carom.keep_and_continue()


@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (lambda obj: key(obj, "scale", {1: (1, 1, 1), 9: (2, 2, 2)}), "set its Scale"),
        (lambda obj: setattr(obj.constraints.new("COPY_SCALE"), "target", add("Other")), "set its Scale"),
        (lambda obj: setattr(obj.carom, "locked", True), "Switch off Lock"),
        (lambda obj: with_preset(obj, "Default"), "Choose a Preset"),
        (_keep, "Press Clear"),
    ],
)
def test_a_refusal_names_the_ball_and_changes_nothing(spoil, remedy):
    spoil(obj := football())
    choose(obj)
    before = scene_dump()
    with pytest.raises(RuntimeError, match=f'"{obj.name}".*{remedy}'):
        bpy.ops.carom.real_size()
    assert scene_dump() == before and obj.carom.mass == 1


def test_a_linked_mesh_is_no_hindrance_and_a_linked_object_is_refused(tmp_path):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {football()})
    with bpy.data.libraries.load(path, link=True) as (there, here):
        here.objects = there.objects
    (linked,) = here.objects
    make_real(local := with_preset(launch(add("Local", linked.data), (0, 0, 0)), "Football"))
    assert shape_of(local)[3] == about(0.11) and on_frame(local, 1) == about((0, 0, 0))
    scene().collection.objects.link(linked)
    choose(linked)
    with pytest.raises(RuntimeError, match="linked from a library"):
        bpy.ops.carom.real_size()
