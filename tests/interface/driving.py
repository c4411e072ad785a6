"""Drives the Blender application with simulated input. Each yield hands control back to it for so many seconds.

Where ImageMagick's `import` is found, it leaves screenshots in build/screenshots.
"""

import importlib
import os
import shutil
import subprocess
import sys
import tomllib
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

ROOT = Path(__file__).resolve().parents[2]
MODULE = "bl_ext.user_default.carom"
# In pixels below the sidebar's top: the row with Bake and Clear, that with Preview, and the lines of the status box.
BUTTON_ROW, PREVIEW_ROW, STATUS_ROWS = 103, 134, (165, 186, 207)
# The header of each sub-panel, while all those above it are closed.
PANELS = "Motion", "Colliders", "Target", "Result", "Effects", "Many Bodies", "Music", "Advanced"
HEADERS = dict(zip(PANELS, range(244, 427, 26), strict=True))
# Those inside Many Bodies, while that is open.
HEADERS |= {"Emit": 400, "Fill": 426, "Colour by Ending": 452}


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def sidebar():
    return next(region for region in viewport().regions if region.type == "UI")


def ball():
    return bpy.data.objects["Ball"]


def photograph(name):
    for _ in range(2):
        viewport().tag_redraw()
        yield 0.6
    if shutil.which("import"):
        (ROOT / "build/screenshots").mkdir(parents=True, exist_ok=True)
        subprocess.run(["import", "-window", "root", ROOT / f"build/screenshots/{name}.png"], check=True)


def pause():
    """For several rounds of Blender's loop, however long each takes to draw."""
    yield from [0.06] * 5


def send(kind, value, x, y, **modifiers):
    window().event_simulate(kind, value, x=round(x), y=round(y), **modifiers)
    yield from pause()


def tap(key, x, y, **modifiers):
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        yield from send(kind, value, x, y, **modifiers)


def press(key, across=0.25, down=BUTTON_ROW, **modifiers):
    """Over the sidebar."""
    region = sidebar()
    yield from tap(key, region.x + across * region.width, region.y + region.height - down, **modifiers)


def toggle(*panels):
    for name in panels:
        yield from press("LEFTMOUSE", across=0.5, down=HEADERS[name])


def internal(name):
    return importlib.import_module(f"{MODULE}.{name}")


def select(active, *others):
    for obj in bpy.data.objects:
        obj.select_set(obj == active or obj in others)
    bpy.context.view_layer.objects.active = active


def is_running(name):
    return any(operator.bl_idname == f"CAROM_OT_{name}" for operator in window().modal_operators)


def view():
    return next(region for region in viewport().regions if region.type == "WINDOW")


def on_screen(point):
    pixel = location_3d_to_region_2d(view(), view().data, point)
    return view().x + pixel.x, view().y + pixel.y


def in_viewport():
    return bpy.context.temp_override(window=window(), area=viewport(), region=view())


def preview():
    return internal("operators.live").Live.preview


def settle():
    while not preview().is_done:
        yield 0.1


def picture():
    assert preview().is_done and not preview().refusal
    return preview().pictures[ball().session_uid]


def add_block(name, location, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    bpy.context.view_layer.objects.active.name = name


def install_in_factory_scene():
    version = tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"]
    archive = str(ROOT / f"dist/carom-{version}.zip")
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    viewport().spaces.active.show_region_ui = True
    yield 1.5


def install():
    yield from install_in_factory_scene()
    bpy.data.batch_remove(list(bpy.data.objects))
    sidebar().active_panel_category = "Carom"


def run(steps):
    """An error in a panel, a handler or a timer fails the test too."""
    errors = []

    def note_error(*error):
        errors.append(error)
        traceback.print_exception(*error)

    def advance():
        try:
            return next(steps)
        except StopIteration:
            print("The add-on raised an error" if errors else "The interface test passed")
            status = int(bool(errors))
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        # Blender's own quit has no exit status.
        os._exit(status)

    sys.excepthook = note_error
    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(advance, first_interval=1.0, persistent=True)
