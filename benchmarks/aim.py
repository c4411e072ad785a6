"""How many reachable targets the solver finds, and how fast. Each target is a point on a random shot.

python benchmarks/aim.py [COUNT] [SEED]
"""

import statistics
import sys
import time

import bpy
import numpy as np

from stage import new_scene, selected

FRAMES = 97
ROOM = np.array((8.0, 6.0, 3.0))
SHOTS = {
    "Reflect": {},
    "Reflect with gravity": {"use_gravity": True, "bounciness": 0.85},
    "Roll with spin": {"mode": "ROLL", "restitution": 0.75, "friction": 0.3},
}
CLUTTER = ("cube", "cube", "cube", "cylinder", "cone", "uv_sphere", "torus", "monkey")


def cluttered_room(rng):
    new_scene(FRAMES)
    bpy.ops.mesh.primitive_cube_add(size=1, scale=ROOM)
    for _ in range(rng.integers(8, 17)):
        place, turn = rng.uniform(-0.45, 0.45, 3) * ROOM, rng.uniform(0, 6.3, 3)
        getattr(bpy.ops.mesh, f"primitive_{rng.choice(CLUTTER)}_add")(location=place, rotation=turn)
        bpy.context.object.scale = rng.uniform(0.2, 0.8, 3)
    bpy.ops.object.select_all(action="SELECT")


def place_on(ball, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return np.array(ball.matrix_world.translation, float)


def leg(ball, impacts):
    """The frames between which it has had so many."""
    frames = [1, *(event.frame for event in ball.carom.events()), FRAMES]
    return frames[impacts : impacts + 2] if len(frames) > impacts + 1 else None


def set_problem(rng, settings, impacts, timed):
    """Shoots until a shot has a whole frame after so many impacts, and leaves the ball pointing elsewhere."""
    ball = bpy.context.view_layer.objects.active = selected(bpy.data.objects.new("Ball", None))
    for name, value in (settings | {"enabled": True, "radius": rng.uniform(0.03, 0.15)}).items():
        setattr(ball.carom, name, value)
    while True:
        ball.location, ball.carom.direction = rng.uniform(-0.42, 0.42, 3) * ROOM, rng.normal(size=3)
        ball.carom.speed, ball.carom.spin = rng.uniform(4, 12), rng.normal(size=3) * 20
        try:
            bpy.ops.carom.bake()
        except RuntimeError:
            continue
        frames = None if ball.carom.last_bake.warnings() else leg(ball, impacts)
        whole = np.arange(np.floor(frames[0]) + 1, frames[1]) if frames else []
        target = place_on(ball, frame := int(rng.choice(whole))) if len(whole) else None
        bpy.ops.carom.clear()
        if target is not None:
            break
    ball.carom.aim_target = selected(bpy.data.objects.new("Target", None))
    ball.carom.aim_target.location, ball.carom.aim_bounces, ball.carom.direction = target, impacts, (1, 0, 0)
    if timed:
        ball.carom.aim_frame, ball.carom.speed = frame, 10
    return ball, target


def baked_miss(ball, target):
    """As Blender plays it, while it has had the wanted number of impacts."""
    bpy.ops.carom.bake()
    frames, due = leg(ball, ball.carom.aim_bounces), ball.carom.aim_frame
    if not frames or (due and not frames[0] < due <= frames[1]):
        return np.inf
    low, high = (due, due) if due else frames
    for count in (400, 21, 21, 21, 21):
        tried = np.linspace(low, high, count)
        misses = [np.linalg.norm(place_on(ball, frame) - target) for frame in tried]
        best = int(np.argmin(misses))
        low, high = tried[max(best - 1, 0)], tried[min(best + 1, count - 1)]
    return misses[best]


def trial(number, seed):
    rng = np.random.default_rng((seed, number))
    kind, impacts, timed = list(SHOTS)[number // 12 % 3], number % 6, bool(number // 6 % 2)
    cluttered_room(rng)
    ball, target = set_problem(rng, SHOTS[kind], impacts, timed)
    started = time.perf_counter()
    try:
        bpy.ops.carom.solve_aim()
    except RuntimeError:
        return kind, impacts, time.perf_counter() - started, np.inf
    return kind, impacts, time.perf_counter() - started, baked_miss(ball, target)


def summary(name, rows):
    seconds, solved = [row[2] for row in rows], [row[3] for row in rows if row[3] <= 1e-3]
    return (
        f"{name}: {len(solved)} of {len(rows)} within 1 mm (worst {max(solved, default=np.nan) * 1e3:.2g} mm), "
        f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.1f} s"
    )


if __name__ == "__main__":
    count, seed = (int(value) for value in [*sys.argv[1:], *("144", "0")[len(sys.argv) - 1 :]])
    results = [trial(number, seed) for number in range(count)]
    for kind in dict.fromkeys(row[0] for row in results):
        print(summary(kind, [row for row in results if row[0] == kind]))
    for impacts in sorted({row[1] for row in results}):
        print(summary(f"{impacts} impacts", [row for row in results if row[1] == impacts]))
    print(summary("All", results))
    print("Not solved:", [(number, *row) for number, row in enumerate(results) if row[3] > 1e-3])
