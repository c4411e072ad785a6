"""A whole Carom bake against the rigid body solver alone, on 100,000 triangles.

python benchmarks/race.py [BALLS ...]
"""

import statistics
import sys
import time

import bpy

from stage import FRAMES, RADIUS, drop_points, new_bowl, seconds_to_bake

TRIANGLES = 100_000
ROUNDS = 5


def carom(count):
    new_bowl(TRIANGLES)
    return seconds_to_bake(count)


def elastic(obj, kind, shape):
    bpy.ops.rigidbody.object_add(type=kind)
    obj.rigid_body.collision_shape, obj.rigid_body.restitution, obj.rigid_body.friction = shape, 1, 0
    return obj


def rigid_body(count):
    elastic(new_bowl(TRIANGLES), "PASSIVE", "MESH")
    bpy.ops.mesh.primitive_ico_sphere_add(radius=RADIUS, subdivisions=1)
    model, scene = elastic(bpy.context.object, "ACTIVE", "SPHERE"), bpy.context.scene
    for number, point in enumerate(drop_points(count)):
        ball = model.copy() if number else model
        ball.location = point
        if number:
            scene.collection.objects.link(ball)
    assert len(scene.rigidbody_world.collection.objects) == count + 1
    started = time.perf_counter()
    for frame in range(FRAMES):
        scene.frame_set(frame + 1)
    return time.perf_counter() - started


if __name__ == "__main__":
    for balls in map(int, sys.argv[1:] or (1, 100, 1000)):
        rounds = [(carom(balls), rigid_body(balls)) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{balls} balls: Carom {ours:.2f} s, rigid body {theirs:.2f} s, ratio {ours / theirs:.2f}")
