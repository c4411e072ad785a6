"""What moving colliders cost: ten balls on a Wave modifier, and a roulette rotor with its frets apart or joined.

python benchmarks/moving.py [wave] [frets]
"""

import math
import sys
import time

import bpy
import numpy as np

from stage import FRAMES, MODES, add_balls, all_selected, apart, new_scene, peak_megabytes, timed_bake

FRETS = 37
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def mesh_object(name, vertices, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return all_selected([bpy.data.objects.new(name, mesh)])[0]


def on_wave(moves=True):
    """Ten balls dropped on a grid of 50,000 triangles, 20 m across, whose rings run outwards."""
    new_scene(FRAMES)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=158, y_subdivisions=158, size=20)
    grid = bpy.context.object
    wave = grid.modifiers.new("Wave", "WAVE")
    wave.height, wave.width, wave.narrowness, wave.speed, wave.time_offset = 0.2, 1.5, 1.5, 0.03, -500
    if not moves:
        bpy.ops.object.modifier_apply(modifier=wave.name)
    for ball in add_balls(10, **MODES["roll"]):
        ball.location = (0.3 * ball.location.x, 0.3 * ball.location.y, 0.6)


def turned_profile(profile, sides=2 * FRETS):
    """The vertices and faces of a surface of revolution, from (radius, height) pairs."""
    angles, count = np.arange(sides) * math.tau / sides, len(profile)
    vertices = [(radius * math.cos(a), radius * math.sin(a), height) for a in angles for radius, height in profile]
    rings = [(side * count + n, (side + 1) % sides * count + n) for side in range(sides) for n in range(count - 1)]
    return vertices, [(a, a + 1, b + 1, b) for a, b in rings]


def in_roulette(is_joined):
    """A ball thrown round a still bowl, from which it drops among the frets of a rotor that slows down."""
    new_scene(FRAMES)
    mesh_object("Bowl", *turned_profile([(2.6, 0.05), (4.0, 0.5), (4.0, 1.2)]))
    rotor = mesh_object("Rotor", *turned_profile([(0.01, 0.8), (1.9, 0.15), (2.0, -0.1), (2.55, -0.1), (2.6, 0.05)]))
    corners = [(x, y, z) for x in (1.95, 2.55) for y in (-0.015, 0.015) for z in (-0.12, 0.04)]
    frets = [mesh_object(f"Fret {number}", corners, BOX_FACES) for number in range(FRETS)]
    for number, fret in enumerate(frets):
        fret.parent, fret.rotation_euler.z = rotor, number * math.tau / FRETS
    if is_joined:
        bpy.context.view_layer.update()
        with bpy.context.temp_override(active_object=rotor, selected_editable_objects=[rotor, *frets]):
            bpy.ops.object.join()
    for frame, angle in ((1 - FRAMES, -12.0), (FRAMES + 50, 12.0)):
        rotor.rotation_euler.z = angle
        rotor.keyframe_insert("rotation_euler", index=2, frame=frame)
    (ball,) = add_balls(1, **MODES["roll"], speed=2.0)
    ball.location, ball.carom.direction = (3.5, 0.0, 0.5), (0.0, 1.0, 0.0)


SCENES = {
    "wave": on_wave,
    "still wave": lambda: on_wave(moves=False),
    "parented": lambda: in_roulette(is_joined=False),
    "joined": lambda: in_roulette(is_joined=True),
}
PAIRS = {"wave": ("wave", "still wave"), "frets": ("parented", "joined")}
ROUNDS = {"wave": 1, "frets": 7}


def measured(name):
    SCENES[name]()
    bpy.context.view_layer.update()
    started = time.process_time()
    stages = timed_bake()
    return stages | {"processor": time.process_time() - started, "peak": peak_megabytes()}


def median_run(runs):
    return sorted(runs, key=lambda run: run["processor"])[len(runs) // 2]


if __name__ == "__main__":
    for pair in sys.argv[1:] or PAIRS:
        rounds = [[apart(measured, name) for name in PAIRS[pair]] for _ in range(ROUNDS[pair])]
        runs = dict(zip(PAIRS[pair], map(median_run, zip(*rounds, strict=True)), strict=True))
        for name, run in runs.items():
            stages = ", ".join(f"{stage} {run[stage]:.2f}" for stage in ("read", "solve", "key", "write"))
            print(f"{name}: {run['processor']:.2f} s of processor time. Stages: {stages}. Peak {run['peak']:.0f} MB")
        first, second = (run["processor"] for run in runs.values())
        print(f"{' / '.join(runs)} = {first / second:.2f}", flush=True)
