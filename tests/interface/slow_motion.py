"""Presses Slow Motion at Impact in the Blender application, with simulated input: `make test-ui`."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import ball, install, photograph, press, run, send, toggle

# In pixels below the sidebar's top, with Result open: the second impact, and the button.
IMPACT_ROW, SLOW_ROW = 372, 475


def steps():
    yield from install()
    bpy.ops.mesh.primitive_plane_add(size=40)
    floor = bpy.context.view_layer.objects.active
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3, location=(0, 0, 2))
    bpy.context.view_layer.objects.active.name = "Ball"
    settings, scene = ball().carom, bpy.context.scene
    settings.enabled, settings.use_gravity, settings.speed = True, True, 1
    floor.select_set(True)
    bpy.ops.ed.undo_push()
    yield from photograph("before_slow_motion")
    yield from press("LEFTMOUSE")
    yield from toggle("Motion", "Colliders", "Target", "Result")
    yield from press("LEFTMOUSE", 0.5, IMPACT_ROW)
    yield from photograph("impact_chosen")
    # The list lets go of the pointer only once that has left it.
    yield from send("MOUSEMOVE", "NOTHING", 400, 400)
    yield from press("LEFTMOUSE", 0.5, SLOW_ROW)
    yield from photograph("slow_motion")
    assert scene.animation_data and scene.frame_end == 277, "Slow Motion at Impact did nothing"
    yield from press("LEFTMOUSE")
    scene.frame_set(round(ball().carom.events()[1].frame))
    assert abs(scene.carom.time_scale - 0.1) < 1e-6, "The chosen impact is not slow"
    for _ in range(2):
        yield from press("Z", ctrl=True)
    assert not bpy.context.scene.animation_data and bpy.context.scene.frame_end == 250, "Undo left the ramp"


run(steps())
