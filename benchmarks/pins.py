"""How many shots with 3 to 6 pins the solver meets, how long a plinko bin takes, and how fast a drag follows.

Each shot's pins lie on a random shot with random nudges, so they can be met. The solver starts without the nudges:
from a rough launch, which is about 10 degrees and a tenth of the speed off, or cold, from one that is always the same.

python benchmarks/pins.py [rough [COUNT] [SEED] | cold [COUNT] [SEED] | plinko | drag]
"""

import importlib
import json
import math
import statistics
import sys
import time
from functools import partial

import bpy
import numpy as np
from aim import FRAMES, ROOM, SHOTS, cluttered_room, place_on, summary

from stage import checkout, new_scene, selected

# A share of the default limits: the random nudges are up to so large.
NUDGED = 0.7


def new_ball(**settings):
    ball = bpy.context.view_layer.objects.active = selected(bpy.data.objects.new("Ball", None))
    for name, value in (settings | {"enabled": True}).items():
        setattr(ball.carom, name, value)
    return ball


def add_pin(ball, kind, place, frame=0):
    pin = ball.carom.pins.add()
    pin.kind, pin.frame, pin.target = kind, frame, selected(bpy.data.objects.new("Pin", None))
    pin.target.location = place
    return pin


def random_nudges(rng, count):
    tilts = rng.normal(size=(count, 3))
    tilts *= NUDGED * math.tan(math.radians(5)) * rng.random((count, 1)) / np.linalg.norm(tilts, axis=1, keepdims=True)
    return json.dumps([(n, *tilt, NUDGED * rng.uniform(-0.1, 0.1)) for n, tilt in enumerate(tilts.tolist())])


def random_pins(rng, ball, count):
    """Kinds, places and frames on the baked shot, with up to two impacts between. Two in three keep their frame."""
    frames, pins, leg = [1, *(event.frame for event in ball.carom.events())], [], int(rng.integers(0, 2))
    for _ in range(count):
        if leg + 1 >= len(frames) or frames[leg + 1] - frames[leg] < 1:
            return None
        kind = rng.choice(["PASS", "IMPACT"])
        frame = (
            frames[leg + 1]
            if kind == "IMPACT"
            else float(np.float32(np.interp(rng.uniform(0.2, 0.8), (0, 1), frames[leg : leg + 2])))
        )
        pins.append((kind, place_on(ball, frame), frame * (rng.random() < 2 / 3)))
        leg += int(rng.integers(1, 3))
    return pins


def set_problem(rng, settings, count, is_cold):
    """Shoots until a shot is long enough for the pins, and leaves the ball with another launch, without nudges."""
    ball = new_ball(**settings, radius=rng.uniform(0.03, 0.15), use_loop=True)
    while True:
        ball.location, ball.carom.direction = rng.uniform(-0.42, 0.42, 3) * ROOM, rng.normal(size=3)
        ball.carom.speed, ball.carom.spin = rng.uniform(6, 14), rng.normal(size=3) * 20
        ball.carom.nudges_json = random_nudges(rng, 14)
        try:
            bpy.ops.carom.bake()
        except RuntimeError:
            continue
        pins = random_pins(rng, ball, count) if len(ball.carom.last_bake.warnings()) == 1 else None
        bpy.ops.carom.clear()
        if pins and max(frame for *_, frame in pins) < FRAMES:
            break
    direction, error = np.array(ball.carom.direction.normalized()), rng.normal(size=4)
    rough = direction + 0.14 * error[:3], ball.carom.speed * (1 + 0.1 * error[3])
    ball.carom.direction, ball.carom.speed = ((1, 0, 0), 10) if is_cold else rough
    ball.carom.nudges_json, ball.carom.use_loop = "", False
    for pin in pins:
        add_pin(ball, *pin)
    return ball


def baked_miss(ball):
    """The largest miss as Blender plays it. Pins without a frame are looked at where the bake says it met them."""
    bpy.ops.carom.bake()
    frames, impacts, misses = ball.carom.last_bake.pin_results().frames, [e.frame for e in ball.carom.events()], []
    if None in frames or frames != sorted(frames):
        return np.inf
    for pin, frame in zip(ball.carom.pins, frames, strict=True):
        looked_at = [pin.frame or frame, *([min(impacts, key=lambda each: abs(each - frame))] * (pin.kind == "IMPACT"))]
        misses += [np.linalg.norm(place_on(ball, each) - pin.target.location) for each in looked_at]
    return max(misses)


def timed_solve():
    started = time.perf_counter()
    try:
        bpy.ops.carom.solve_aim()
    except RuntimeError:
        return time.perf_counter() - started, False
    return time.perf_counter() - started, True


def room(number, seed, is_cold):
    rng = np.random.default_rng((seed, number))
    kind, count = list(SHOTS)[number // 4 % 3], 3 + number % 4
    cluttered_room(rng)
    ball = set_problem(rng, SHOTS[kind], count, is_cold)
    seconds, is_solved = timed_solve()
    return kind, count, seconds, baked_miss(ball) if is_solved else np.inf


def rooms(is_cold, count=120, seed=0):
    results = [room(number, seed, is_cold) for number in range(count)]
    for kind in dict.fromkeys(row[0] for row in results):
        print(summary(kind, [row for row in results if row[0] == kind]))
    for pins in sorted({row[1] for row in results}):
        print(summary(f"{pins} pins", [row for row in results if row[1] == pins]))
    print(summary("All", results))
    print("Not solved:", [(number, *row) for number, row in enumerate(results) if row[3] > 1e-3])


def box(centre, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    return bpy.context.object


def plinko():
    """Eight rows of pegs over eleven bins. The ball is dropped from the middle, and only nudges may steer it."""
    for slot in range(-5, 6):
        new_scene(241)
        for x, z in (
            (0.3 * (column - 4 + row % 2 / 2), 1 + 0.26 * row) for row in range(8) for column in range(-1, 10 - row % 2)
        ):
            if abs(x) < 1.45:
                bpy.ops.mesh.primitive_cylinder_add(
                    vertices=16, radius=0.025, depth=0.2, location=(x, 0, z), rotation=(math.pi / 2, 0, 0)
                )
        box((0, 0, 2), (3.3, 1, 4))
        for column in range(-5, 5):
            box((0.3 * column + 0.15, 0, 0.3), (0.02, 1, 0.6))
        goal = box((0.3 * slot, 0, 0.25), (0.28, 1, 0.5))
        goal.carom_collider.response = "TRIGGER"
        bpy.ops.object.select_all(action="SELECT")
        settings = {"mode": "ROLL", "restitution": 0.5, "rolling_resistance": 0.05, "lock_axes": (False, True, False)}
        ball = new_ball(**settings, radius=0.05, speed=0, solve_launch=False)
        ball.location, pin = (0.02, 0, 3.3), ball.carom.pins.add()
        pin.kind, pin.target = "REST", goal
        seconds, _ = timed_solve()
        bpy.ops.carom.bake()
        print(f"Bin {slot}: {seconds:.1f} s, and it ends in bin {place_on(ball, 241)[0] / 0.3:.0f}")


def drag():
    """The third of five pinned bounces goes round a circle. Each move is solved, and then previewed."""
    new_scene(FRAMES)
    box((0, 0, -0.5), (40, 40, 1))
    ball = new_ball(mode="ROLL", restitution=0.85, radius=0.12, speed=2)
    ball.location = 0, 0, 2
    bpy.ops.carom.bake()
    for event in ball.carom.events()[:5]:
        add_pin(ball, "IMPACT", place_on(ball, event.frame), event.frame)
    context, pin, times = bpy.context, ball.carom.pins[2], []
    live = importlib.import_module(f"{checkout.MODULE}.operators.live")
    selection = importlib.import_module(f"{checkout.MODULE}.operators.common").selection_in(context)
    context.window_manager.carom_preview, (x, y, z) = True, pin.target.location
    dragging = importlib.import_module(f"{checkout.MODULE}.scene.aim.pin_drag").PinDrag(
        context.scene, context.view_layer, selection, ball, 2
    )
    for angle in np.linspace(0.3, math.tau, 21):
        started = time.perf_counter()
        assert dragging.move((x + 0.05 * (1 - math.cos(angle)), y + 0.1 * math.sin(angle), z), pin.frame)
        live.advance(context.scene, context.view_layer, 10.0)
        times.append(time.perf_counter() - started)
    print(f"A drag: median {statistics.median(times) * 1e3:.0f} ms, longest {max(times) * 1e3:.0f} ms")


if __name__ == "__main__":
    parts = {"rough": partial(rooms, False), "cold": partial(rooms, True), "plinko": plinko, "drag": drag}
    for name in sys.argv[1:2] or parts:
        parts[name](*map(int, sys.argv[2:]))
