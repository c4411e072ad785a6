"""Routes that are keyed straight between connected places of a level: how many arrive, and how long a bake takes.

python benchmarks/routes.py [COUNT] [LEVEL.obj ...]
"""

import math
import sys
from functools import partial
from pathlib import Path

import bpy
import numpy as np

import stage

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/figures")]
SEED = 1


def imported(path):
    bpy.ops.wm.obj_import(filepath=str(path), use_split_objects=False)
    return bpy.context.selected_objects[0]


def measure(level, routes, walks):
    """For each route: whether it arrives, the bake's time, and the length of the baked way over the grid's."""
    from levels import traveller

    from support.build import choose, curves

    for number, (start, end, way) in enumerate(routes):
        body, goal = traveller(start, end, way, walks)
        choose(body, level)
        seconds, frames = stage.timed(bpy.ops.carom.bake), range(1, bpy.context.scene.frame_end + 1)
        path = np.array([[curve.evaluate(frame) for curve in curves(body, "location")] for frame in frames])
        off = path[-1] - goal
        # On a slope or a stair, a capsule's feet are a little above the ground.
        arrives = math.hypot(*off[:2]) < 0.05 and abs(off[2]) < 0.3 and not body.carom.last_bake.warnings()
        if not arrives:
            print(f"Route {number} ends {np.linalg.norm(off):.2f} m off. {body.carom.last_bake.warnings()}")
        yield arrives, seconds, np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1).sum() / (way or 1)
        bpy.data.objects.remove(body)


def main(count, files):
    stage.new_scene(1)
    from levels import Places, hills, offices

    rows = []
    for name, make in (
        {path.stem: partial(imported, path) for path in files} or {"Offices": offices, "Hills": hills}
    ).items():
        stage.new_scene(1)
        routes = list(Places(level := make()).routes(count, SEED))
        for walks in (True, False):
            arrived, seconds, lengths = np.array(list(measure(level, routes, walks))).T
            rows.append(
                f"| {name} | {'Figure' if walks else 'Camera'} | {arrived.sum():.0f} of {count} "
                f"| {np.median(seconds):.2f} s | {seconds.max():.1f} s | {np.median(lengths):.2f} |"
            )
    print("| Level | Body | Arrive | Median | Longest | Length over the grid's |", "|---" * 6 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50, [Path(name) for name in sys.argv[2:]])
