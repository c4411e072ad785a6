"""The panel says when a bake is out of date, and only then."""

import bpy
import pytest

from support import internal
from support.build import add, bake, ball, block, choose, curves, gliding, key, launch, primitive, scene, wall_at
from support.nodes import instance_on_points
from support.playback import show
from support.previewing import picture


def changed(body):
    bpy.context.view_layer.update()
    return internal("ui.staleness").what_has_changed(bpy.context, body)


def baked_scene():
    wall, door, cloud = wall_at(3), gliding(block((0, 5, 0), 1), (0, 1, 0)), block((0, -9, 0), 1)
    wall.parent, wall.modifiers.new("Thick", "SOLIDIFY").thickness = add("Parent"), 0.1
    instance_on_points(cloud, primitive("cone", location=(0, -20, 0)))
    key(door.modifiers.new("Bevel", "BEVEL"), "width", {1: 0.1, 30: 0.2})
    door.driver_add("scale", 0).driver.expression = "1 + frame / 100"
    body = launch(primitive("cube", size=0.5), (4, 0, 0), mode="ROLL", use_squash=True, use_pulse=True)
    bake(body, wall, door, cloud)
    assert not changed(body)
    return body, wall, door, cloud


def put(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)
    owner.id_data.update_tag()


CHANGES = [
    (lambda body, *_: setattr(body.carom, "speed", 5), "its settings"),
    (lambda body, *_: setattr(body.carom, "use_markers", True), "its Impacts settings"),
    (lambda body, *_: put(body, location=(0, 1, 0)), "the object itself"),
    (lambda body, *_: put(body, scale=(2, 2, 2)), "the object itself"),
    (lambda body, *_: put(curves(body, "location")[1].keyframe_points[0], co=(1, 2)), "the object itself"),
    (lambda *_: put(scene(), frame_end=60), "the scene"),
    (lambda *_: put(scene(), gravity=(0, 0, -1)), "the scene"),
    (lambda _, wall, *__: put(wall, location=(4, 0, 0)), "its colliders"),
    (lambda _, wall, *__: put(wall.parent, rotation_euler=(0, 0, 1)), "its colliders"),
    (lambda _, wall, *__: put(wall.data.vertices[0], co=(1, 1, 1)), "its colliders"),
    (lambda _, wall, *__: put(wall.modifiers[0], thickness=1), "its colliders"),
    (lambda _, wall, *__: put(wall.carom_collider, bounce=2), "its colliders"),
    (lambda _, wall, *__: bpy.data.objects.remove(wall), "its colliders"),
    (lambda _, __, door, ___: put(curves(door)[1].keyframe_points[1], co=(49, 7)), "its colliders"),
    (lambda *_: put(bpy.data.objects["Cone"].data.vertices[0], co=(1, 1, 1)), "its colliders"),
    (
        lambda *_: put(bpy.data.node_groups["Scatter"].nodes[2].inputs["Scale"], default_value=(2, 2, 2)),
        "its colliders",
    ),
]


@pytest.mark.parametrize(("change", "part"), CHANGES)
def test_a_change_is_named_until_the_next_bake(change, part):
    objects = baked_scene()
    change(*objects)
    (named,) = changed(objects[0])
    assert named.startswith(part)
    bake(objects[0], objects[2])
    assert not changed(objects[0])


def test_what_cannot_change_the_bake_is_no_change(tmp_path):
    body, wall, door, _ = baked_scene()
    show(23.5)
    wall.name, door.color, wall.modifiers[0].show_expanded = "Renamed", (1, 0, 0, 1), False
    body.carom.aim_target, body.carom.aim_bounces = add("Target"), 3
    block((1, 0, 0), 1)
    choose(body)
    bpy.ops.carom.flash()
    picture(body)
    assert not changed(body)
    body.name = "Ball"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not changed(bpy.data.objects["Ball"])


def test_a_change_that_is_taken_back_is_none():
    body, wall, *_ = baked_scene()
    wall.location.x, body.location.y = 4, 1
    assert changed(body) == ["its colliders", "the object itself"]
    wall.location.x = 3
    assert changed(body) == ["the object itself"]
    show(2)
    assert not changed(body)


def test_a_new_visible_collider_is_a_change():
    body = ball(velocity=(1, 0, 0), collider_source="VISIBLE", use_points=True)
    bake(body)
    assert not changed(body)
    wall_at(1)
    assert changed(body) == ["its colliders"]


def test_the_bodies_baked_with_it_count():
    cue, other, wall = ball(velocity=(1, 0, 0)), ball((1, 0, 0)), wall_at(9)
    bake(cue, other, wall)
    assert not changed(cue)
    put(other.carom, mass=2)
    assert changed(cue) == ["the bodies baked with it"]
    bake(other)
    assert changed(cue) == ["the bodies baked with it"] and not changed(other)
