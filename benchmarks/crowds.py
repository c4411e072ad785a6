"""Bodies that meet: a whole Carom bake against Blender's rigid body with its Bake to Keyframes.

python benchmarks/crowds.py [plinko] [break]
"""

import argparse
import math
import statistics
import time

import bpy
import numpy as np

from stage import new_scene, selected

PEG_ROWS, BINS, PITCH = 8, 11, 0.3
# Name: radius, frames, rounds, and the balls' settings.
SCENES = {
    "plinko": (0.05, 500, 1, {"restitution": 0.5, "friction": 0.3, "rolling_resistance": 0.02}),
    "break": (0.0286, 250, 5, {"restitution": 0.93, "friction": 0.2, "rolling_resistance": 0.01}),
}


def block(centre, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    return bpy.context.object


def plinko(radius):
    """Returns the colliders, and each ball's place and velocity."""
    half, depth = BINS * PITCH / 2, 2.4 * radius
    parts = [block((0, 0, -0.1), (2 * half + 0.4, 1, 0.2))]
    for side in (-1, 1):
        parts.append(block((0, side * (depth / 2 + 0.1), 3.5), (2 * half, 0.2, 7)))
        parts.append(block((side * (half + 0.1), 0, 3.5), (0.2, 1, 7)))
    parts += [block((PITCH * number - half, 0, 0.7), (0.02, depth, 1.4)) for number in range(1, BINS)]
    for row in range(PEG_ROWS):
        for column in range(BINS - row % 2):
            place = (PITCH * (column + 0.5 + row % 2 / 2) - half, 0, 1.75 + 0.26 * row)
            bpy.ops.mesh.primitive_cylinder_add(
                vertices=16, radius=0.025, depth=depth, location=place, rotation=(math.pi / 2, 0, 0)
            )
            parts.append(bpy.context.object)
    jitter = np.random.default_rng(0).uniform(-0.008, 0.008, (200, 3))
    places = [(0.125 * (number % 20 - 9.5), 0, 4 + 0.125 * (number // 20)) for number in range(200)] + jitter
    return parts, [(place, (0, 0, 0)) for place in places]


def pool_break(radius):
    parts = [block((0, 0, -0.1), (3, 2, 0.2))]
    for side in (-1, 1):
        parts.append(block((side * 1.37, 0, 0.2), (0.2, 1.67, 0.4)))
        parts.append(block((0, side * 0.735, 0.2), (2.54, 0.2, 0.4)))
    rack = [
        (0.635 + row * math.sqrt(3) * radius, (2 * place - row) * radius, radius)
        for row in range(5)
        for place in range(row + 1)
    ]
    return parts, [((-0.635, 0, radius), (8, 0, 0)), *((place, (0, 0, 0)) for place in rack)]


def build(name):
    radius, frames, _, _ = SCENES[name]
    new_scene(frames)
    parts, starts = plinko(radius) if name == "plinko" else pool_break(radius)
    bpy.ops.mesh.primitive_ico_sphere_add(radius=radius, subdivisions=1)
    shape = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    balls = [selected(bpy.data.objects.new("Ball", shape)) for _ in starts]
    for ball, (place, _) in zip(balls, starts, strict=True):
        ball.location = place
    return parts, balls, [velocity for _, velocity in starts]


def choose(objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def carom(name):
    """Returns the seconds, and the frame from which all balls rest."""
    radius, _, _, settings = SCENES[name]
    parts, balls, velocities = build(name)
    for ball, velocity in zip(balls, velocities, strict=True):
        launch = {"speed": math.hypot(*velocity), "direction": velocity, "use_auto_radius": False, "radius": radius}
        for key, value in {"enabled": True, "mode": "ROLL", **launch, **settings}.items():
            setattr(ball.carom, key, value)
    choose(balls + parts)
    started = time.perf_counter()
    bpy.ops.carom.bake()
    seconds, records = time.perf_counter() - started, [ball.carom.last_bake for ball in balls]
    return seconds, max(record.outcome_frame if record.outcome == "AT_REST" else math.inf for record in records)


def rigid_body(name):
    """Returns the seconds of solving and keying together."""
    radius, frames, _, settings = SCENES[name]
    parts, balls, velocities = build(name)
    scene = bpy.context.scene
    for objects, kind, shape in ((parts, "PASSIVE", "CONVEX_HULL"), (balls, "ACTIVE", "SPHERE")):
        choose(objects)
        bpy.ops.rigidbody.objects_add(type=kind)
        for obj in objects:
            rigid = obj.rigid_body
            rigid.collision_shape, rigid.use_margin, rigid.collision_margin = shape, True, radius / 50
            rigid.restitution, rigid.friction = (
                (settings["restitution"], settings["friction"]) if obj in balls else (1, 1)
            )
    scene.rigidbody_world.point_cache.frame_end = frames
    for ball, velocity in zip(balls, velocities, strict=True):
        # A rigid body gets a launch speed only from keys that let go of it.
        for frame in (1, 2, 3) if any(velocity) else ():
            ball.rigid_body.kinematic = frame < 3
            ball.keyframe_insert("rigid_body.kinematic", frame=frame)
            ball.keyframe_insert("location", frame=frame)
            ball.location = np.add(ball.location, np.divide(velocity, scene.render.fps))
    scene.keying_sets_all.active = scene.keying_sets_all["Location & Rotation"]
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area):
        started = time.perf_counter()
        bpy.ops.rigidbody.bake_to_keyframes(frame_start=1, frame_end=frames)
        seconds = time.perf_counter() - started
    assert all(ball.animation_data.action and not ball.rigid_body for ball in balls)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES))
    for name in parser.parse_args().scenes:
        rounds = [(*carom(name), rigid_body(name)) for _ in range(SCENES[name][2])]
        ours, rest, theirs = map(statistics.median, zip(*rounds, strict=True))
        ending = f"all at rest from frame {rest:.0f}" if rest < math.inf else "some still moving at the end"
        print(f"{name}: Carom {ours:.2f} s ({ending}), rigid body {theirs:.2f} s, ratio {ours / theirs:.2f}")
