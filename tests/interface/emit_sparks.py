"""Uses the Emit panel with simulated input: `make test-ui`."""

import math
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import install, is_running, pause, photograph, press, run, select, toggle, viewport

# In pixels below the sidebar's top, with only Emit open.
EMIT_ROW, EMISSION_ROW = 435, 499


def spark():
    return bpy.data.objects["Spark"]


def emitted():
    return [obj for obj in bpy.context.scene.objects if obj.carom.emission.source]


def finish():
    while is_running("emit") or is_running("bake_emission"):
        yield 0.5


def set_up():
    yield from install()
    for place, size in (((0, 0, -0.05), (5, 4, 0.05)), ((2.5, 0, 1), (0.05, 2, 1))):
        bpy.ops.mesh.primitive_cube_add(location=place, scale=size)
        bpy.context.view_layer.objects.active.color = (0.1, 0.1, 0.12, 1)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=0.09, location=(-3, 0, 1), scale=(1, 0.25, 0.25))
    source = bpy.context.view_layer.objects.active
    source.name, source.color, settings = "Spark", (1, 0.45, 0.03, 1), source.carom
    settings.direction, settings.speed, settings.bounciness = (1, 0, 0.9), 6.5, 0.55
    settings.enabled = settings.use_gravity = settings.face_path = True
    settings.emit_count, settings.emit_spread, settings.emit_speed_variation = 40, math.radians(18), 0.25
    settings.emit_size_variation, settings.emit_launch_frames, settings.emit_lifetime = 0.4, 36, 40
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.scene.frame_set(35)
    space = viewport().spaces.active
    space.shading.color_type, space.overlay.show_overlays = "OBJECT", False
    space.region_3d.view_location, space.region_3d.view_distance = (1, 0, 0.8), 13
    space.region_3d.view_rotation = (0.8, 0.56, -0.12, -0.17)
    bpy.ops.ed.undo_push()
    yield from toggle("Motion", "Colliders", "Target", "Many Bodies", "Emit")
    yield from photograph("emit_panel")


def steps():
    yield from set_up()
    yield from press("LEFTMOUSE", down=EMIT_ROW)
    yield from finish()
    assert len(emitted()) == 40 and any(obj.carom.events() for obj in emitted()), "Emit did nothing"
    yield from photograph("emitted")
    yield from press("Z", ctrl=True)
    assert len(bpy.data.objects) == 3, "undo left the emission"
    yield from press("Z", ctrl=True, shift=True)
    names = [obj.name for obj in emitted()]
    assert len(names) == 40, "redo lost the emission"

    spark().carom.emit_count = 5000
    yield from press("LEFTMOUSE", down=EMIT_ROW)
    assert is_running("emit"), "a large emission did not hand control back"
    yield from photograph("emitting")
    yield from press("ESC")
    assert [obj.name for obj in emitted()] == names and len(bpy.data.objects) == 43, "Esc changed the emission"

    yield from press("LEFTMOUSE", across=0.2, down=EMISSION_ROW)
    assert len(bpy.context.selected_objects) == 40, "Select did nothing"
    yield from photograph("emission_selected")
    bpy.ops.carom.select_source()

    spark().carom.emit_count, spark().carom.emit_instances = 50, True
    yield from photograph("instances_panel")
    yield from press("LEFTMOUSE", down=EMIT_ROW)
    yield from finish()
    assert [obj.name for obj in emitted()] == ["Spark Instances"], "the instances did not replace the objects"
    yield from photograph("instances")
    select(emitted()[0])
    yield from photograph("instances_selected")
    select(spark())
    yield from pause()
    yield from press("LEFTMOUSE", across=0.7, down=EMISSION_ROW)
    assert len(bpy.data.objects) == 3, "Remove did nothing"


run(steps())
