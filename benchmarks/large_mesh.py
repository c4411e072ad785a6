"""One ball against a million triangles, as a ratio to building one BVHTree of the mesh.

python benchmarks/large_mesh.py
"""

import resource
import sys
import time

import bpy

from stage import new_bowl, seconds_to_bake

# isort: split
from mathutils.bvhtree import BVHTree  # importable only after bpy

TRIANGLES = 1_000_000
SHOTS = {
    "elastic": {},
    "bouncing, then gliding": {"bounciness": 0.5},
    "sliding": {"mode": "SLIDE", "use_gravity": False, "direction": (1, 0.3, -0.5), "speed": 3},
}

if __name__ == "__main__":
    times = {}
    for name, settings in SHOTS.items():
        bowl = new_bowl(TRIANGLES)
        times[name] = seconds_to_bake(1, **settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    started = time.perf_counter()
    BVHTree.FromObject(bowl, bpy.context.evaluated_depsgraph_get())
    tree = time.perf_counter() - started
    for name, seconds in times.items():
        print(f"{name}: {seconds:.2f} s, {seconds / tree:.1f} times one tree")
    print(f"Peak memory of the whole process: {peak:.0f} MB")
