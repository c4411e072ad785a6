"""Exports shots with Carom and with Blender's defaults, imports them, and measures what is left of the bake.

python tests/round_trips.py FOLDER

It prints a table, and writes FOLDER/trips.json. It needs a process of its own: glTF crashes the 4.2 wheel at exit.
"""

import json
import os
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.extend(str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tools"))
import checkout
from support.build import add, bake, block, curves, key, launch, primitive, scene
from support.playback import key_times, matrix_on
from support.rolling import as_vector
from support.shots import load, save

RADIUS = 0.1
#: The centre and the size of each box.
ROOM, PILLAR = ((0, 0, 1), (4, 3, 2)), ((0.6, 0.3, 1), (0.5, 0.5, 2))
ROLL = (4, 1.5, 0), {"mode": "ROLL", "spin": (30, 0, 20)}
SHOTS = {
    "arcs": ((9, 4, 1.7), {"use_gravity": True}),
    "roll": ROLL,
    "bullet": ((90, 40, 17), {}),
    "carried": ROLL,
    "23.976 fps": ROLL,
}
RECIPES = {
    "glTF defaults": lambda: bpy.ops.export_scene.gltf(filepath="shot.glb"),
    "FBX defaults": lambda: bpy.ops.export_scene.fbx(filepath="shot.fbx"),
    "glTF": lambda: bpy.ops.carom.export_motion(filepath="shot.glb"),
    "FBX": lambda: bpy.ops.carom.export_motion(filepath="shot.fbx"),
}


def start_afresh():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def bake_shot(name):
    """Two seconds in a room with a pillar."""
    start_afresh()
    scene().frame_end, scene().render.fps_base = 49, 1.001 if name == "23.976 fps" else 1
    room = block(*ROOM), block(*PILLAR)
    velocity, settings = SHOTS[name]
    ball = primitive("ico_sphere", radius=RADIUS, location=(-1, 0, 1))
    ball.name = "Ball"
    if name == "carried":
        ball.parent, ball.delta_rotation_euler = add("Carrier"), (0.3, 0.2, 0)
        key(ball.parent, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 1)}, "BEZIER")
    bake(launch(ball, velocity, use_auto_radius=False, radius=RADIUS, **settings), *room)
    return ball


def outside(points, middle, size):
    """Distances from a box, negative inside it, so that a ball that is right through a wall does not seem clear."""
    beyond = np.abs(points - middle) - np.array(size) / 2
    return np.linalg.norm(beyond.clip(min=0), axis=1) + beyond.max(axis=1).clip(max=0)


def imported_ball(recipe):
    load("shot.blend")
    RECIPES[recipe]()
    start_afresh()
    if recipe.startswith("FBX"):
        bpy.ops.import_scene.fbx(filepath=os.path.abspath("shot.fbx"))
    else:
        bpy.ops.import_scene.gltf(filepath=os.path.abspath("shot.glb"))
    return bpy.data.objects["Ball"]


def rate():
    return scene().render.fps / scene().render.fps_base


def poses(ball, times):
    """`times` are seconds from its first key, since importers shift the frames."""
    first = key_times(ball)[0]
    return np.array([matrix_on(ball, first + time * rate()) for time in times])


def measure(name):
    ball = bake_shot(name)
    impacts = [(event.frame - 1) / rate() for event in ball.carom.events()]
    times = [*impacts, *np.linspace(0, 48 / rate(), 998)]  # out of step with the exporters' samples
    save()
    baked = poses(ball, times)
    for recipe in RECIPES if name in ("roll", "bullet") else ("glTF", "FBX"):
        ball = imported_ball(recipe)
        played = poses(ball, times)
        centres = played[:, :3, 3]
        gaps = np.minimum(-outside(centres, *ROOM), outside(centres, *PILLAR)) - RADIUS
        strays = np.linalg.norm((played - baked)[:, :3, 3], axis=1)
        turns = played[:, :3, :3] @ np.linalg.inv(baked[:, :3, :3])
        yield {
            "shot": name,
            "recipe": recipe,
            "impacts": len(impacts),
            "keys": max(len(curve.keyframe_points) for curve in curves(ball)),
            "seconds": np.ptp(key_times(ball)) / rate(),
            "miss": strays[: len(impacts)].max(),
            "depth": max(0.0, -gaps.min()),
            "stray": strays.max(),
            "spin": max(np.linalg.norm(as_vector(turn)) for turn in turns).item(),
        }


def main(folder):
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    checkout.enable()
    trips = [trip for name in SHOTS for trip in measure(name)]
    Path("trips.json").write_text(json.dumps(trips))
    print("| Shot | Recipe | Impacts | Keys | Seconds | Miss, mm | Depth, mm | Stray, mm | Spin, rad |")
    for trip in trips:
        lengths = " | ".join(f"{1000 * trip[name]:.2f}" for name in ("miss", "depth", "stray"))
        print("| {shot} | {recipe} | {impacts} | {keys} | {seconds:.4f} | {} | {spin:.4f} |".format(lengths, **trip))
    sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[-1])
    os._exit(0)
