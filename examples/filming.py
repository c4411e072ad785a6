"""What the examples share to show a scene: a camera, light, and the saved file and pictures."""

import argparse
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

import staging


def camera(location, towards, lens=35):
    obj = staging.link("Camera", bpy.data.cameras.new("Camera"))
    obj.location, obj.data.lens, obj.data.clip_start = location, lens, 0.01
    obj.rotation_euler = (Vector(towards) - obj.location).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.camera = obj
    return obj


def light(kind, energy, location=(0, 0, 0), rotation=(0, 0, 0), **settings):
    obj = staging.link("Light", bpy.data.lights.new("Light", kind))
    obj.location, obj.rotation_euler = location, rotation
    staging.set_all(obj.data, energy=energy, **settings)
    return obj


def sky(colour=(0.1, 0.11, 0.14), sun=2.5):
    world = bpy.context.scene.world = bpy.data.worlds.new("World")
    if not world.node_tree:
        world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (*colour, 1)
    if sun:
        light("SUN", sun, rotation=(0.6, 0.45, 0), angle=0.25)


def show_path(body, colour, glow=1.0, **inputs):
    """Colours the path that the body's bake made, and sets the other inputs of its modifier."""
    modifier = body.carom.last_bake.path_object.modifiers[0]
    sockets = {item.name.lower(): item.identifier for item in modifier.node_group.interface.items_tree}
    for name, value in dict(inputs, material=staging.material(colour, glow)).items():
        if bpy.app.version < (5, 2):
            modifier[sockets[name]] = value
        else:
            getattr(modifier.properties.inputs, sockets[name]).value = value


def arguments(description, **options):
    """In the Blender application they follow `--`. `options` are an example's own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--draft", action="store_true", help="render small and fast")
    parser.add_argument("--frames", type=float, nargs="+", default=[], help="render these too, as NAME_FRAME.png")
    for name, option in options.items():
        parser.add_argument(f"--{name}", **option)
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)


def save(wanted, name, frame):
    """Writes NAME.blend, and NAME.png of this frame, as the `wanted` arguments say."""
    scene = bpy.context.scene
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.resolution_x, scene.render.resolution_y = (192, 108) if wanted.draft else (960, 540)
    staging.set_all(scene.cycles, samples=2 if wanted.draft else 12, use_denoising=not wanted.draft, max_bounces=4)
    scene.cycles.denoising_prefilter = "FAST"
    wanted.folder.mkdir(parents=True, exist_ok=True)
    scene.frame_set(scene.frame_start)
    with staging.quietly():
        bpy.ops.wm.save_as_mainfile(filepath=str(wanted.folder / f"{name}.blend"), compress=True)
    print(f"Wrote {wanted.folder / name}.blend")
    picture(wanted, name, frame)
    for time in wanted.frames:
        picture(wanted, f"{name}_{time:06.2f}", time)


def picture(wanted, name, frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    with staging.quietly():
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(wanted.folder / f"{name}.png"))
    print(f"Wrote {wanted.folder / name}.png")
