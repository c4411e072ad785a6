"""Bakes a ricochet, a bouncing ball and a slide, and writes demo.blend and demo.png.

python examples/demo.py FOLDER [--draft]
"""

import argparse
import math
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
import checkout

STONE, FLOOR = (0.55, 0.57, 0.62), (0.035, 0.04, 0.055)
ORANGE, BLUE, GREEN = (1.0, 0.25, 0.02), (0.03, 0.4, 1.0), (0.1, 0.8, 0.2)


def paint(obj, colour, glow=0.0):
    material = bpy.data.materials.new(obj.name)
    material.diffuse_color = (*colour, 1)
    if not material.node_tree:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*colour, 1)
    inputs["Emission Strength"].default_value, inputs["Roughness"].default_value = glow, 0.7
    obj.data.materials.append(material)


def add(kind, name, colour=STONE, glow=0.0, size=(1, 1, 1), **placement):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**placement)
    obj = bpy.context.object
    obj.name, obj.scale = name, size
    paint(obj, colour, glow)
    return obj


def build_yard():
    """Separate objects, so that the floor has a seam."""
    yard = bpy.data.collections.new("Yard")
    bpy.context.scene.collection.children.link(yard)
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Yard"]
    for side in (-1, 1):
        add("cube", "Floor", FLOOR, location=(3 * side, 0, -0.1), size=(3, 3.5, 0.1))
        add("cube", "Wall", location=(6.1 * side, 0, 0.05), size=(0.1, 3.7, 0.25))
        add("cube", "Wall", location=(0, 3.6 * side, 0.05), size=(6, 0.1, 0.25))
    for step in range(4):
        add("cube", "Step", location=(-5.5 + step, 2.6, 0.8 - 0.2 * step), size=(0.5, 0.9, 0.8 - 0.2 * step))
    add("cylinder", "Pillar", location=(-2.4, 0, 0.25), radius=0.9, depth=0.5, vertices=64)
    add("cube", "Fence", location=(1.4, -0.9, 0.2), rotation=(0, 0, -0.7), size=(1.3, 0.08, 0.2))
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection
    return yard


def add_body(name, colour, location, radius, yard, **settings):
    body = add("uv_sphere", name, colour, glow=0.3, location=location, radius=radius)
    body.data.shade_smooth()
    for setting, value in dict(settings, enabled=True, collider_source="COLLECTION", collider_collection=yard).items():
        setattr(body.carom, setting, value)
    return body


def draw_path(body, colour):
    """Traces what Blender plays back, with a bead at each impact."""
    scene, impacts = bpy.context.scene, [event.frame for event in body.carom.events()]
    frames = sorted([*impacts, *(frame / 8 for frame in range(8 * scene.frame_start, 8 * scene.frame_end + 1))])
    curve = bpy.data.curves.new(f"{body.name} Path", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.016
    points = curve.splines.new("POLY").points
    points.add(len(frames) - 1)
    for point, frame in zip(points, frames, strict=True):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        point.co = (*body.matrix_world.translation, 1)
        if frame in impacts:
            add("ico_sphere", "Impact", colour, glow=1.5, location=point.co[:3], radius=0.06)
    path = bpy.data.objects.new(curve.name, curve)
    scene.collection.objects.link(path)
    paint(path, colour, glow=1.0)


def set_up_render(draft):
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -14.6, 13.6), rotation=(math.radians(47), 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 46
    bpy.ops.object.light_add(type="SUN", rotation=(0.6, 0.45, 0))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 2.5, 0.25
    scene.world = bpy.data.worlds.new("World")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.1, 0.11, 0.14, 1)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.resolution_x, scene.render.resolution_y = (220, 110) if draft else (1100, 550)
    scene.cycles.samples, scene.cycles.use_denoising = 2 if draft else 48, False


def main(folder, draft):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    checkout.enable()
    scene, yard = bpy.context.scene, build_yard()
    scene.frame_end = 72
    bullet = {"direction": (1, 0.62, 0), "speed": 300, "max_bounces": 6}
    ball = {"direction": (1, 0, 0.4), "speed": 2.8, "use_gravity": True, "bounciness": 0.92}
    drone = {"direction": (1, 0, 0), "speed": 3.6, "mode": "SLIDE"}
    bodies = {
        add_body("Bullet", ORANGE, (-3.6, -2.9, 0.15), 0.12, yard, **bullet): ORANGE,
        add_body("Ball", BLUE, (-5.6, 2.6, 2.3), 0.2, yard, **ball): BLUE,
        add_body("Drone", GREEN, (-5.3, -0.15, 0.25), 0.25, yard, **drone): GREEN,
    }
    for body in bodies:
        body.select_set(True)
    bpy.ops.carom.bake()
    for body, colour in bodies.items():
        draw_path(body, colour)
    set_up_render(draft)
    folder.mkdir(parents=True, exist_ok=True)
    scene.frame_set(scene.frame_start)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    scene.frame_set(scene.frame_end)
    scene.render.filepath = str(folder / "demo.png")
    bpy.ops.render.render(write_still=True)
    print(f"Wrote demo.blend and demo.png in {folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draft", action="store_true", help="render small and fast")
    arguments = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    main(arguments.folder.resolve(), arguments.draft)
