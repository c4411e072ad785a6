"""The scene that the benchmarks share: balls dropped into a rippled bowl, for 250 frames."""

import importlib
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
import checkout

RADIUS = 0.1
FRAMES = 250
MODES = {
    "reflect": {},
    "bounce": {"mode": "ROLL", "restitution": 0.8, "friction": 0.3},
    "roll": {"mode": "ROLL", "restitution": 0.3, "friction": 0.3},
}


def new_scene(frames):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    checkout.enable()
    bpy.context.scene.frame_end = frames


def new_bowl(triangles, frames=FRAMES):
    """An otherwise empty scene with a bowl 40 m across, which is selected and active."""
    new_scene(frames)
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
    return all_selected([obj])[0]


def all_selected(objects):
    # All are linked first: selecting after each link takes Blender a walk over the scene.
    for obj in objects:
        bpy.context.scene.collection.objects.link(obj)
    for obj in objects:
        obj.select_set(True)
    return objects


def drop_points(count):
    rng = np.random.default_rng(0)
    return np.column_stack([rng.uniform(-10, 10, (count, 2)), rng.uniform(6, 9, count)])


def add_balls(count, **settings):
    balls = [bpy.data.objects.new(f"Ball {number}", None) for number in range(count)]
    usual = {"enabled": True, "radius": RADIUS, "speed": 0, "use_gravity": True, "collide_bodies": False}
    for ball, point in zip(balls, drop_points(count), strict=True):
        ball.location = point
        for name, value in (usual | settings).items():
            setattr(ball.carom, name, value)
    return all_selected(balls)


def timed(operator):
    bpy.context.view_layer.update()
    started = time.perf_counter()
    operator()
    return time.perf_counter() - started


def timed_bake():
    """The seconds that the operator takes in all, and by stage."""
    operators, stages = importlib.import_module(f"{checkout.MODULE}.operators.bake"), {}
    bake = operators.bake

    def watched(*arguments, **options):
        summary = yield from bake(*arguments, **options)
        stages.update(summary.seconds)
        return summary

    with mock.patch.object(operators, "bake", watched):
        return {"all": timed(bpy.ops.carom.bake)} | stages


def peak_megabytes():
    """Of the whole process so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def apart(function, *arguments):
    """Calls a function of the running script in a new process, so that the peak memory is its own."""
    script = Path(sys.argv[0]).resolve()
    call = f"{script.stem}.{function.__name__}(*{arguments!r})"
    code = f"import json, os, {script.stem}; print('\\n' + json.dumps({call}), flush=True); os._exit(0)"
    run = subprocess.run([sys.executable, "-c", code], cwd=script.parent, check=True, stdout=subprocess.PIPE)
    return json.loads(run.stdout.splitlines()[-1])
