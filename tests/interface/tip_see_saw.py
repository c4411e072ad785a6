"""The quick starts for solids, a joint's panel and guide, and the preview of solids: `make test-ui`."""

import math
import sys
from pathlib import Path

import bpy
from mathutils import Euler

sys.path.insert(0, str(Path(__file__).parent))
from driving import add_block, install, photograph, press, preview, run, select, settle, toggle, viewport

# In pixels below the sidebar's top: the Hinged Part button, the Use Limits tick of a hinge, and a die's More.
HINGE_ROW, LIMITS_ROW, MORE_ROW = 188, 325, 476


def block(name, location, size):
    add_block(name, location, size)
    return bpy.data.objects[name]


def look_at(place, distance):
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = place, distance
    view.view_rotation = Euler((1.2, 0, 0.4)).to_quaternion()


def hinge():
    plank = block("See-saw", (0, 0, 0.06), (0.4, 0.1, 0.005))
    look_at((0.05, 0, 0.05), 0.8)
    yield from photograph("solid_starts")
    yield from press("LEFTMOUSE", down=HINGE_ROW)
    assert (plank.carom.joint, plank.carom.joint_axis) == ("HINGE", "Y"), "the quick start made no hinge"
    yield from press("LEFTMOUSE", across=0.1, down=LIMITS_ROW)
    assert plank.carom.use_joint_limits, "the tick was not where it should be"
    plank.carom.hinge_min, plank.carom.hinge_max = math.radians(-10), math.radians(15)
    plank.carom.joint_spring, plank.carom.hinge_rest = 0.001, math.radians(5)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.008, location=(0.1, 0, 0.1))
    marble = bpy.context.view_layer.objects.active
    marble.carom.enabled, marble.carom.mode, marble.carom.speed, marble.carom.mass = True, "ROLL", 0, 0.005
    marble.carom.collider_source = "VISIBLE"
    select(plank, marble)
    while not (marble.session_uid in preview().pictures and preview().is_done):
        yield 0.1
    yield from photograph("hinge_preview")
    yield from press("LEFTMOUSE")
    while not plank.carom.last_bake.exists():
        yield 0.1
    bpy.context.window_manager.carom_preview = False
    bpy.context.scene.frame_set(16)
    assert plank.rotation_euler.y > 0.1, "the marble did not tip it"
    yield from photograph("hinge")
    # A joint has no Target panel, so Result is in that one's place.
    yield from toggle("Motion", "Colliders", "Target")
    yield from photograph("hinge_impacts")
    yield from toggle("Target", "Motion")
    bpy.context.scene.frame_set(1)


def slider():
    settings = block("Plunger", (0, -0.2, 0.02), (0.1, 0.03, 0.03)).carom
    settings.enabled, settings.mode, settings.joint, settings.joint_axis = True, "ROLL", "SLIDER", "X"
    settings.use_joint_limits, settings.slider_min, settings.slider_max = True, -0.1, 0.15
    settings.joint_spring, settings.slider_rest = 50, 0.08
    yield from photograph("slider")


def die():
    obj = block("Die", (-0.1, -0.4, 0.08), (0.016, 0.016, 0.016))
    look_at((0.05, -0.4, 0.02), 0.45)
    bpy.ops.carom.quick_start(kind="SOLID")
    assert obj.carom.shape == "MESH" and obj.carom.speed == 0, "the quick start made no solid"
    obj.carom.shape, obj.carom.speed, obj.carom.spin, obj.carom.restitution = "AUTO", 0.7, (9, 14, 4), 0.5
    pin = obj.carom.pins.add()
    pin.kind, pin.side_up = "REST", "Z"
    yield from photograph("side_up")
    obj.carom.pins.clear()
    yield 0.5
    yield from settle()
    assert preview().pictures[obj.session_uid].outlines[1].shape == (1, 24, 3), "it has no outline of twelve edges"
    yield from photograph("die")
    bpy.context.scene.unit_settings.scale_length = 0.01
    yield from press("LEFTMOUSE", across=0.5, down=MORE_ROW)
    yield from photograph("die_in_centimetres")


def steps():
    yield from install()
    bpy.context.scene.frame_end = 60
    block("Table", (0, 0, -0.01), (2, 2, 0.02))
    yield from hinge()
    yield from slider()
    yield from die()


run(steps())
