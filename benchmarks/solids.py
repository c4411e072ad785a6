"""Solids: a whole Carom bake at real size against Blender's rigid body with Bake to Keyframes.

python benchmarks/solids.py [--rounds N] [--frames N] [dominoes:100 dice:50]

A row of dominoes is toppled by the first, which leans. Dice are thrown together into a tray. The rigid body cannot
solve things so small, so its scene is twenty times as large, and its gravity too. Both then move at the same pace.
"""

import argparse
import statistics
import time

import bpy
import numpy as np

from stage import all_selected, apart, new_scene

SCALE = 20
DOMINO, PITCH, DIE = (0.0075, 0.024, 0.048), 0.03, 0.016
LOSSES = {"dominoes": {"restitution": 0.2, "friction": 0.5}, "dice": {"restitution": 0.5, "friction": 0.5}}


def box_mesh(sides):
    mesh, corners = bpy.data.meshes.new("Box"), (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * sides
    faces = [(1, 3, 2, 0), (6, 7, 5, 4), (4, 5, 1, 0), (3, 7, 6, 2), (2, 6, 4, 0), (5, 7, 3, 1)]
    mesh.from_pydata(corners.tolist(), [], faces)
    return mesh


def boxes(sides, places, scale):
    mesh = box_mesh(np.multiply(sides, scale))
    objects = [bpy.data.objects.new("Box", mesh) for _ in places]
    for obj, place in zip(objects, places, strict=True):
        obj.location = np.multiply(place, scale)
    return all_selected(objects)


def build(name, count, frames, scale):
    """Returns the colliders, the bodies, and each body's velocity and spin."""
    new_scene(frames)
    bpy.context.scene.gravity *= scale
    colliders = boxes((8, 2, 0.1), [(2, 0.3, -0.05)], scale)
    if name == "dominoes":
        bodies = boxes(DOMINO, [(PITCH * number, 0, DOMINO[2] / 2) for number in range(count)], scale)
        bodies[0].rotation_euler.y = 0.3
        bodies[0].location.z = scale * (DOMINO[2] * np.cos(0.3) + DOMINO[0] * np.sin(0.3)) / 2
        return colliders, bodies, np.zeros((count, 2, 3))
    colliders += boxes((0.05, 0.5, 0.3), [(-0.275, 0, 0.15), (0.275, 0, 0.15)], scale)
    colliders += boxes((0.6, 0.05, 0.3), [(0, -0.275, 0.15), (0, 0.275, 0.15)], scale)
    random = np.random.default_rng(1)
    places = np.indices((count // 16 + 1, 4, 4)).reshape(3, -1).T[:count, ::-1] * 2 * DIE + (-0.2, -3 * DIE, 0.08)
    bodies = boxes([DIE] * 3, places, scale)
    for die in bodies:
        die.rotation_euler = random.uniform(0, 6, 3)
    velocities = (random.normal(size=(count, 3)) * 0.15 + (0.8, 0, 0)) * scale
    return colliders, bodies, np.stack([velocities, random.normal(size=(count, 3)) * 12], axis=1)


def outcome(name, bodies, scale):
    """How many dominoes have fallen, or how many dice lie in the tray."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    heights = np.array([body.matrix_world.translation.z / scale for body in bodies])
    return int(((heights > 0) & (heights < (0.4 * DOMINO[2] if name == "dominoes" else 2 * DIE))).sum())


def carom(name, count, frames):
    _, bodies, motions = build(name, count, frames, 1)
    for body, (velocity, spin) in zip(bodies, motions, strict=True):
        launch = {"speed": np.linalg.norm(velocity), "direction": velocity, "spin": spin}
        for setting, value in ({"enabled": True, "mode": "ROLL"} | LOSSES[name] | launch).items():
            setattr(body.carom, setting, value)
    bpy.context.view_layer.update()
    started = time.process_time()
    bpy.ops.carom.bake()
    seconds = time.process_time() - started
    assert not any(body.carom.last_bake.warnings() for body in bodies)
    keys = statistics.mean(body.carom.last_bake.key_count for body in bodies)
    return {"seconds": seconds, "keys": keys, "good": outcome(name, bodies, 1)}


def rigid_body(name, count, frames):
    colliders, bodies, motions = build(name, count, frames, SCALE)
    scene = bpy.context.scene
    bpy.context.view_layer.objects.active = bodies[0]
    bpy.ops.rigidbody.objects_add(type="ACTIVE")
    scene.rigidbody_world.point_cache.frame_end = frames
    for collider in colliders:
        collider.rigid_body.type, collider.rigid_body.restitution, collider.rigid_body.friction = "PASSIVE", 1, 1
        collider.select_set(False)
    for body, (velocity, spin) in zip(bodies, motions, strict=True):
        for setting, value in LOSSES[name].items():
            setattr(body.rigid_body, setting, value)
        place, turn = np.array(body.location), np.array(body.rotation_euler)
        # A rigid body gets a launch only from keys that let go of it.
        for frame in (3, 2, 1) if velocity.any() else ():
            body.rigid_body.kinematic = frame < 3
            body.location, body.rotation_euler = (
                a + b * (frame - 2) / 24 for a, b in ((place, velocity), (turn, spin))
            )
            for path in ("rigid_body.kinematic", "location", "rotation_euler"):
                body.keyframe_insert(path, frame=frame)
    window = bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window, area=next(a for a in window.screen.areas if a.type == "VIEW_3D")):
        started = time.process_time()
        bpy.ops.rigidbody.bake_to_keyframes(frame_start=1, frame_end=frames)
        seconds = time.process_time() - started
    return {"seconds": seconds, "good": outcome(name, bodies, SCALE)}


def race(name, count, frames, rounds):
    runs = [[apart(runner, name, count, frames) for runner in (carom, rigid_body)] for _ in range(rounds)]
    ours, theirs = (
        {key: statistics.median(run[key] for run in own) for key in own[0]} for own in zip(*runs, strict=True)
    )
    print(
        f"{count} {name}, {frames} frames: ratio {ours['seconds'] / theirs['seconds']:.2f}. "
        f"Carom {ours['seconds']:.2f} s, {ours['keys']:.0f} keys each, {ours['good']:.0f} end well. "
        f"Rigid body {theirs['seconds']:.2f} s, {theirs['good']:.0f} end well",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--frames", type=int, default=250)
    parser.add_argument("scenes", nargs="*", default=["dominoes:100", "dice:50"])
    arguments = parser.parse_args()
    for each in arguments.scenes:
        race(each.split(":")[0], int(each.split(":")[1]), arguments.frames, arguments.rounds)
