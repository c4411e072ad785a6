"""Many bodies that meet: a whole Carom bake against the solve of Blender's rigid body, and a pour of instances.

python benchmarks/heaps.py [jar:100 jar:1000 drum:100 swarm:1000 pour:1000 pour:10000]

A loose column of balls falls into a jar, or into a drum with paddles that turns all the time. A swarm flies about a
closed room without gravity or loss. Those balls are 0.2 m across, which the rigid body can solve. A pour is a stream
of beads of 1 cm, which has no rival.
"""

import argparse
import math
import resource
import statistics
import time

import bpy
import numpy as np

from stage import new_scene, selected

RADIUS, FRAMES, SIDES = 0.1, 120, 32
LOSSES = {"restitution": 0.3, "friction": 0.3, "rolling_resistance": 0.02}
BEAD = 0.005


def vessel(radius, height, has_lid=False, paddle=0.0):
    angles = np.arange(SIDES) * math.tau / SIDES
    points = [(radius * math.cos(a), radius * math.sin(a), z) for z in (0, height) for a in angles]
    faces = [[i, (i + 1) % SIDES, SIDES + (i + 1) % SIDES, SIDES + i] for i in range(SIDES)]
    faces += [list(range(ring, ring + SIDES)) for ring in ((0, SIDES) if has_lid else (0,))]
    for angle in angles[:: SIDES // 4] if paddle else ():
        faces.append(list(range(len(points), len(points) + 4)))
        outline = (radius, 0), (radius - paddle, 0), (radius - paddle, height), (radius, height)
        points += [(r * math.cos(angle), r * math.sin(angle), z) for r, z in outline]
    mesh = bpy.data.meshes.new("Vessel")
    mesh.from_pydata(points, [], faces)
    return selected(bpy.data.objects.new("Vessel", mesh))


def layers(count, width):
    """Places in loose square layers, within a circle of this radius."""
    pitch = 2.3 * RADIUS
    grid = (np.indices((81, 81)).reshape(2, -1).T - 40) * pitch
    grid = grid[np.hypot(*grid.T) < width - 1.5 * RADIUS]
    level, place = np.divmod(np.arange(count), len(grid))
    places = np.column_stack([grid[place], 2 * RADIUS + pitch * level])
    return places + np.random.default_rng(1).uniform(-0.1, 0.1, places.shape) * RADIUS


def build(name, count):
    """Returns the collider, and the balls' places and velocities."""
    new_scene(FRAMES)
    width, at_rest = RADIUS * count ** (1 / 3), np.zeros((count, 3))
    if name == "jar":
        places = layers(count, width)
        return vessel(width, places[:, 2].max() + 1), places, at_rest
    if name == "drum":
        places = layers(count, 1.4 * width)
        drum = vessel(1.8 * width, places[:, 2].max() + 2 * RADIUS, has_lid=True, paddle=0.4 * width)
        drum.rotation_euler.x = -math.pi / 2
        turning = drum.driver_add("rotation_euler", 1).driver
        turning.expression = "(frame - 1) / 24"
        return drum, places[:, (0, 2, 1)], at_rest
    side = math.ceil(count ** (1 / 3))
    bpy.ops.mesh.primitive_cube_add(size=8 * RADIUS * side)
    places = (np.indices((side,) * 3).reshape(3, -1).T[:count] - (side - 1) / 2) * 8 * RADIUS
    return bpy.context.object, places, np.random.default_rng(1).normal(0, 2, (count, 3))


def timed(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def carom(name, count):
    _, places, velocities = build(name, count)
    for place, velocity in zip(places, velocities, strict=True):
        ball = selected(bpy.data.objects.new("Ball", None))
        ball.location = place
        settings = {"enabled": True, "use_auto_radius": False, "radius": RADIUS, "speed": math.hypot(*velocity)}
        settings |= {"direction": velocity} if name == "swarm" else {"mode": "ROLL", **LOSSES}
        for key, value in settings.items():
            setattr(ball.carom, key, value)
    bpy.context.view_layer.objects.active = ball
    bpy.context.view_layer.update()
    return timed(bpy.ops.carom.bake)


def rigid_body(name, count):
    collider, places, velocities = build(name, count)
    scene = bpy.context.scene
    bpy.context.view_layer.objects.active = collider
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    walls = collider.rigid_body
    walls.collision_shape, walls.collision_margin, walls.kinematic = "MESH", 0.002, name == "drum"
    walls.restitution = walls.friction = 1
    bpy.ops.mesh.primitive_uv_sphere_add(radius=RADIUS, segments=8, ring_count=4)
    bpy.ops.rigidbody.object_add()
    model, scene.use_gravity = bpy.context.object, name != "swarm"
    model.rigid_body.collision_shape = "SPHERE"
    model.rigid_body.restitution = 1 if name == "swarm" else LOSSES["restitution"]
    model.rigid_body.friction = 0 if name == "swarm" else LOSSES["friction"]
    balls = [model, *(selected(model.copy()) for _ in range(count - 1))]
    for ball, place, velocity in zip(balls, places, velocities, strict=True):
        ball.location = place
        # A rigid body gets a launch speed only from keys that let go of it.
        for frame in (1, 2, 3) if velocity.any() else ():
            ball.rigid_body.kinematic, ball.location = frame < 3, place + velocity * (frame - 1) / scene.render.fps
            ball.keyframe_insert("rigid_body.kinematic", frame=frame)
            ball.keyframe_insert("location", frame=frame)
    return timed(lambda: [scene.frame_set(frame) for frame in range(1, FRAMES + 1)])


def pour(count):
    """Beads fall from a disc into a jar for six seconds, and have two more to settle."""
    new_scene(192)
    width = BEAD * count ** (1 / 3)
    height = 0.6 * width + 4 / 3 * count * BEAD**3 / (0.55 * width**2)
    jar = vessel(width, height)
    bpy.ops.mesh.primitive_circle_add(radius=0.6 * width, fill_type="NGON", location=(0, 0, height))
    spout = bpy.context.object
    source = selected(bpy.data.objects.new("Bead", None))
    spout.select_set(False)
    jar.select_set(True)
    settings = {"enabled": True, "mode": "ROLL", "use_auto_radius": False, "radius": BEAD, "speed": 0.3, **LOSSES}
    settings |= {"direction": (0, 0, -1), "emit_count": count, "emit_launch_frames": 144, "emit_subframes": True}
    settings |= {"emit_from_faces": True, "emit_surface": spout, "emit_along_normals": False, "emit_spread": 0.1}
    for key, value in (settings | {"emit_collide": True, "emit_instances": True}).items():
        setattr(source.carom, key, value)
    bpy.context.view_layer.objects.active = source
    return timed(bpy.ops.carom.emit)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=["jar:100", "jar:1000", "drum:100", "swarm:1000", "pour:1000"])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name, count in (scene.split(":") for scene in options.scenes):
        if name == "pour":
            seconds, peak = pour(int(count)), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"pour of {count}: {seconds:.1f} s, and the process has peaked at {peak:,.0f} MB", flush=True)
            continue
        rounds = [(carom(name, int(count)), rigid_body(name, int(count))) for _ in range(options.rounds)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name} of {count}: Carom {ours:.2f} s, rigid body {theirs:.2f} s, ratio {ours / theirs:.2f}", flush=True
        )
