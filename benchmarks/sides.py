"""Dice and coins that Solve must land with a side up: how many it finds, as Blender plays them, and how soon."""

import math
import sys
from pathlib import Path

import bpy
import numpy as np

import stage

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "examples")]
SCENES = 6
SIDES = ("Z", "NEGATIVE_Z", "X", "NEGATIVE_X", "Y", "NEGATIVE_Y")


def thrown(obj, random, spin):
    from support.build import ground, launch

    velocity, axis = (random.uniform(0.2, 0.8), 0, random.uniform(0, 0.8)), random.normal(size=3)
    launch(obj, velocity, mode="ROLL", restitution=0.3, spin=spin * axis / np.linalg.norm(axis))
    return [obj, ground()]


def die(seed, random, spin=20):
    from support.build import block

    return thrown(block((0, 0, 0.1), 0.016), random, spin), SIDES[seed % 6]


def flat_die(seed, random):
    return die(seed, random, spin=0)


def coin(seed, random):
    from support.build import primitive

    return thrown(primitive("cylinder", radius=0.012, depth=0.002, location=(0, 0, 0.1)), random, 40), SIDES[seed % 2]


def chain(_, random):
    """The guide's, with each body up to 1 mm out of place, and up to a fifth heavier or lighter."""
    import chain_reaction

    bodies = chain_reaction.build()
    for obj in bodies:
        obj.location.xy = np.add(obj.location.xy, random.uniform(-0.001, 0.001, 2))
        obj.carom.mass *= random.uniform(0.8, 1.2)
    return bodies, "Z"


def solved(make, seed):
    """Returns the seconds that Solve takes, and whether the side is up in the bake."""
    stage.new_scene(72)
    from support.build import bake, choose

    objects, side = make(seed, np.random.default_rng(seed))
    pin = objects[0].carom.pins.add()
    pin.kind, pin.side_up = "REST", side
    choose(*objects)
    try:
        seconds = stage.timed(bpy.ops.carom.solve_aim)
    except RuntimeError:
        return math.nan, False
    bake(*objects)
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    upwards = objects[0].matrix_world.to_3x3().normalized().col["XYZ".index(side[-1])].z
    return seconds, upwards * (-1 if side.startswith("NEGATIVE") else 1) > 0.999


def main(count):
    rows = []
    for name, make in {"A thrown die": die, "A die without spin": flat_die, "A coin": coin, "The chain": chain}.items():
        seconds, found = np.array([solved(make, seed) for seed in range(count)]).T
        rows.append(
            f"| {name} | {found.sum():.0f} of {count} | {np.nanmedian(seconds):.0f} s | {np.nanmax(seconds):.0f} s |"
        )
    print("| Shot | Solved | Median | Longest |", "|---" * 4 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SCENES)
