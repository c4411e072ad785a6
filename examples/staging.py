"""What the examples share to build a scene. Each function stands for a few clicks in Blender or in Carom's panel."""

import importlib
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np

STONE, FLOOR, WOOD, WHITE = (0.55, 0.57, 0.62), (0.035, 0.04, 0.055), (0.3, 0.14, 0.05), (0.85, 0.83, 0.78)
ORANGE, BLUE, GREEN, RED = (1.0, 0.25, 0.02), (0.03, 0.4, 1.0), (0.1, 0.8, 0.2), (0.7, 0.03, 0.03)


@contextmanager
def quietly():
    """Drops what Blender prints, such as the renderer's log. Errors still show."""
    sys.stdout.flush()
    usual = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(usual, 1)
            os.close(usual)


def new_scene(last_frame):
    """An empty scene, with the Carom that is installed or else the one in this checkout."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if Path(bpy.utils.user_resource("EXTENSIONS"), "user_default", "carom").is_dir():
        bpy.ops.preferences.addon_enable(module="bl_ext.user_default.carom")
    elif not hasattr(bpy.types.Object, "carom"):
        sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
        importlib.import_module("checkout").enable()
    print(f"Using {bpy.types.CAROM_PT_presets.__module__.partition('.ui')[0]}")
    bpy.context.scene.frame_end = last_frame
    return bpy.context.scene


def collection(name=None):
    """Makes a collection, into which new objects then go. Without a name, they go into the scene again."""
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection
    if name:
        made = bpy.data.collections.new(name)
        bpy.context.scene.collection.children.link(made)
        layer.active_layer_collection = layer.layer_collection.children[made.name]
    return bpy.context.collection


def material(colour, glow=0.0, rough=0.7, metal=0.0):
    made = bpy.data.materials.new("Paint")
    made.diffuse_color = (*colour, 1)
    if not made.node_tree:
        made.use_nodes = True
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*colour, 1)
    inputs["Emission Strength"].default_value = glow
    inputs["Roughness"].default_value, inputs["Metallic"].default_value = rough, metal
    return made


def link(name, data, colour=None, **finish):
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    if colour:
        data.materials.append(material(colour, **finish))
    return obj


def add(kind, name, colour=STONE, size=(1, 1, 1), glow=0.0, rough=0.7, metal=0.0, **placement):
    """A mesh from the Add menu."""
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**placement)
    obj = bpy.context.object
    obj.name, obj.scale = name, size
    obj.data.materials.append(material(colour, glow, rough, metal))
    obj.data.shade_smooth()
    obj.data.set_sharp_from_angle(angle=0.6)
    return obj


def box(name, x, y, z, colour=STONE, **finish):
    """Between pairs of coordinates."""
    middle, half = [(a + b) / 2 for a, b in (x, y, z)], [abs(b - a) / 2 for a, b in (x, y, z)]
    return add("cube", name, colour, half, location=middle, **finish)


def prism(name, outline, z, colour=STONE, **finish):
    """An outline in X and Y, extruded between a pair of heights."""
    count, mesh = len(outline), bpy.data.meshes.new(name)
    sides = [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    caps = [range(count - 1, -1, -1), range(count, 2 * count)]
    mesh.from_pydata([(x, y, height) for height in z for x, y in outline], [], sides + caps)
    return link(name, mesh, colour, **finish)


def arc(x, y, radius, start, end, count=12):
    """Points for an outline, between two angles in degrees."""
    return [(x + radius * np.cos(a), y + radius * np.sin(a)) for a in np.radians(np.linspace(start, end, count))]


def cut(obj, cutters):
    """A Boolean modifier that takes away a collection, which is then hidden."""
    set_all(obj.modifiers.new("Cut", "BOOLEAN"), operand_type="COLLECTION", collection=cutters)
    cutters.hide_render = cutters.hide_viewport = True


def empty(name, location):
    obj = link(name, None)
    obj.location, obj.empty_display_size = location, 0.1
    return obj


def set_all(owner, **values):
    for name, value in values.items():
        setattr(owner, name, value)


def key(owner, path, values, interpolation="BEZIER"):
    """Keys from {frame: value}."""
    preferences = bpy.context.preferences.edit
    before, preferences.keyframe_new_interpolation_type = preferences.keyframe_new_interpolation_type, interpolation
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    preferences.keyframe_new_interpolation_type = before
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def select(active, *others):
    bpy.ops.object.select_all(action="DESELECT")
    for obj in (active, *others):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = active


def make_body(obj, colliders, preset=None, **settings):
    """Ticks Body, and chooses a preset and the collection to collide with."""
    select(obj)
    if preset:
        path = bpy.utils.preset_find(preset, "carom/ball")
        bpy.ops.script.execute_preset(filepath=path, menu_idname="CAROM_PT_presets")
    set_all(obj.carom, enabled=True, collider_source="COLLECTION", collider_collection=colliders, **settings)
    return obj


def surface(obj, preset, **settings):
    """Chooses a preset for its surface."""
    select(obj)
    path = bpy.utils.preset_find(preset, "carom/surface")
    bpy.ops.script.execute_preset(filepath=path, menu_idname="CAROM_PT_surface_presets")
    set_all(obj.carom_collider, **settings)
    return obj


def pin(body, kind, target, frame=0, **settings):
    """Adds a pin at the end of the list."""
    set_all(body.carom.pins.add(), kind=kind, target=target, frame=frame, **settings)


def solve_and_bake(*bodies):
    select(*bodies)
    bpy.ops.carom.solve_aim()
    bpy.ops.carom.bake()


def bake(*bodies):
    select(*bodies)
    bpy.ops.carom.bake()
