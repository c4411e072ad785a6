"""The scene that the benchmarks share: balls dropped into a rippled bowl, for 250 frames."""

import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
import checkout

RADIUS = 0.1
FRAMES = 250


def new_scene(frames):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    checkout.enable()
    bpy.context.scene.frame_end = frames


def new_bowl(triangles):
    """An otherwise empty scene with a bowl 40 m across, which is selected and active."""
    new_scene(FRAMES)
    side = int(np.ceil(np.sqrt(triangles / 2))) + 1
    x, y = np.meshgrid(*[np.linspace(-20, 20, side)] * 2)
    z = (x**2 + y**2) / 50 + 0.3 * np.sin(x) * np.cos(y)
    quads = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1) + np.array((0, 1, side + 1, side))
    mesh = bpy.data.meshes.new("Bowl")
    mesh.vertices.add(side**2)
    mesh.loops.add(quads.size)
    mesh.polygons.add(len(quads))
    mesh.vertices.foreach_set("co", np.stack([x, y, z], axis=-1, dtype=np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", quads.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    bowl = selected(bpy.data.objects.new("Bowl", mesh))
    bpy.context.view_layer.objects.active = bowl
    return bowl


def selected(obj):
    bpy.context.scene.collection.objects.link(obj)
    obj.select_set(True)
    return obj


def drop_points(count):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.uniform(-10, 10, (count, 2)), rng.uniform(6, 9, count)])


def seconds_to_bake(count, **settings):
    for point in drop_points(count):
        ball = selected(bpy.data.objects.new("Ball", None))
        ball.location = point
        usual = {"enabled": True, "radius": RADIUS, "speed": 0, "use_gravity": True, "collide_bodies": False}
        for name, value in (usual | settings).items():
            setattr(ball.carom, name, value)
    bpy.context.view_layer.update()
    started = time.perf_counter()
    bpy.ops.carom.bake()
    return time.perf_counter() - started
