"""Does to a running bake what another window could, undoes one in Edit Mode, and renders: `make test-ui`."""

import sys
import tempfile
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
from driving import ball, install, is_running, pause, press, run, viewport, window


def in_viewport():
    return bpy.context.temp_override(window=window(), area=viewport())


def set_up():
    bpy.ops.mesh.primitive_cube_add(size=6)
    room = bpy.context.view_layer.objects.active
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3, location=(0, -1, 1))
    bpy.context.view_layer.objects.active.name, room.name = "Ball", "Room"
    ball().carom.enabled, ball().carom.direction = True, (1, 0.7, -0.5)
    ball().keyframe_insert("location", frame=1)
    room.select_set(True)
    bpy.ops.ed.undo_push()


def interrupted(deed):
    ball().carom.speed = 40_000
    bpy.ops.ed.undo_push()
    yield from press("LEFTMOUSE")
    assert is_running("bake"), "a long bake did not hand control back"
    with in_viewport():
        deed()
    yield from pause()
    assert not is_running("bake"), "the bake went on"
    with in_viewport():
        assert bpy.ops.carom.bake.poll(), "Bake stays greyed out"


def in_edit_mode():
    ball().carom.speed = 10
    yield from press("LEFTMOUSE")
    for across in (0.25, 0.7):
        ball().carom.speed += 10
        impacts = len(ball().carom.events())
        bpy.ops.ed.undo_push()
        with in_viewport():
            bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="EDIT")
        yield from press("LEFTMOUSE", across=across)
        changed = len(ball().carom.events())
        assert changed != impacts, "the button did nothing in Edit Mode"
        yield from press("Z", ctrl=True)
        assert len(ball().carom.events()) == impacts, "undo did nothing in Edit Mode"
        yield from press("Z", ctrl=True, shift=True)
        assert len(ball().carom.events()) == changed and ball().mode == "EDIT", "redo did nothing in Edit Mode"
        with in_viewport():
            bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="OBJECT")


def during_a_render():
    scene = bpy.context.scene
    with in_viewport():
        bpy.ops.object.camera_add()
    scene.camera, scene.render.engine, scene.cycles.use_denoising = bpy.data.objects["Camera"], "CYCLES", False
    scene.cycles.time_limit, scene.cycles.use_adaptive_sampling = 3, False
    bpy.context.preferences.view.render_display_type = "NONE"
    with in_viewport():
        bpy.ops.render.render("INVOKE_DEFAULT")
        assert bpy.app.is_job_running("RENDER") and not bpy.ops.carom.bake.poll(), "Bake can start during a render"
    while bpy.app.is_job_running("RENDER"):
        yield 0.5
    with in_viewport():
        assert bpy.ops.carom.bake.poll(), "Bake stays greyed out after a render"


def steps():
    yield from install()
    set_up()
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/shot.blend"
        for deed in (
            bpy.ops.ed.undo,
            lambda: bpy.ops.wm.save_as_mainfile(filepath=path),
            lambda: bpy.data.objects.remove(ball()),
            lambda: bpy.data.objects.remove(bpy.data.objects["Room"]),
            lambda: bpy.ops.wm.open_mainfile(filepath=path, load_ui=False),
        ):
            yield from interrupted(deed)
            if len(bpy.data.objects) < 2:
                bpy.data.batch_remove(list(bpy.data.objects))
                set_up()
            assert not ball().carom.events(), "an interrupted bake was written"
    yield from in_edit_mode()
    yield from during_a_render()


run(steps())
