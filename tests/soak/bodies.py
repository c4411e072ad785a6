"""Draws the bodies of a shot."""

import numpy as np
from mathutils import Matrix

from . import shapes
from .arena import mesh_object
from .chance import turn
from support.brute_force.geometry import clearance, origin_to_segments
from support.brute_force.inspection import Ball
from support.build import add, key, launch, scene

_NONE = np.zeros(3)
_DRIVEN = "Slide", "Walk", "Follow"


def upright():
    """Axes as columns, of which the last points against gravity."""
    up = -np.array(scene().gravity, float)
    up /= np.linalg.norm(up)
    side = np.cross(up, (1, 0, 0))
    side /= np.linalg.norm(side)
    return np.column_stack([np.cross(side, up), side, up])


def draw_ball(chance, plan, arena, triangles, others):
    mode = chance.one_of(plan.mode, plan.mode, "Reflect, falling", "Slide", "Walk", "Roll") if others else plan.mode
    mode = plan.mode if plan.is_crowd and chance.happens(0.8) else mode
    if plan.has_people and not (plan.has_door and not others) and chance.happens(1.5 / max(plan.body_count, 4)):
        mode = chance.one_of(*_DRIVEN) if plan.body_count > 1 else mode
    walks = plan.has_people and mode == "Follow" and chance.happens(0.5)
    is_capsule = plan.has_people and mode in _DRIVEN and chance.happens(0.6 if mode == "Follow" else 1)
    radius = float(np.clip(plan.radius * chance.one_of(1, chance.scaled(0.5, 1.5)), 0.0005, 5))
    radius = radius if others else plan.radius
    margin = radius * chance.scaled(0.01, 0.5) if chance.happens(0.15) else 0.0
    length = min(radius * chance.one_of(5, chance.scaled(0.02, 6)), plan.size) if is_capsule else 0.0
    axis = length * upright()[:, 2]
    start = draw_start(chance, plan, arena, triangles, radius + margin, axis, others, walks or mode in ("Walk", "Roll"))
    obj, middle, offset = (
        _capsule(chance, plan, radius, length) if is_capsule else (*_object(chance, plan, radius), _NONE)
    )
    heading = draw_target(chance, triangles, others) - start
    if not heading.any() or chance.happens(0.12):
        heading = np.array(chance.one_of((1, 0, 0), (0, -1, 0), (0, 0, -1), (1, 1, 0), (1, 1, -1)), float)
    elif mode in ("Walk", "Roll") and heading[:2].any() and chance.happens(0.5):
        heading[2] = 0
    speed = 0.0 if chance.happens(0.08 if mode in ("Roll", "Reflect, falling") else 0.01) else plan.speed
    launch(obj, heading / np.linalg.norm(heading), speed=speed, radius=radius, margin=margin)
    set_mode(chance, plan, obj.carom, mode)
    set_options(chance, plan, obj.carom)
    if plan.is_crowd and chance.happens(0.8):
        obj.carom.restitution = obj.carom.bounciness = chance.between(0, 0.5)
        obj.carom.speed, obj.carom.max_bounces = speed * chance.between(0, 0.2), 0
        obj.carom.mass = chance.scaled(0.01, 100) if chance.happens(0.05) else 1
    if not is_capsule:
        # With an automatic radius, a Roll body whose mesh is a box would be a solid.
        obj.carom.shape = "SPHERE" if obj.data else "AUTO"
    if walks:
        obj.carom.use_gravity = True
        plan.tags.add("a Follow body that walks")
    to_location = _place(chance, plan, obj, middle, offset)
    obj.location = to_location(start)
    if mode == "Follow":
        frames = plan.some_frames(chance, 4)
        spots = [chance.between(-1, 1, 3) * chance.one_of(0.8, 1.1) for _ in frames[1:]]
        if plan.has_door:
            spots[-1][0] = -arena.side_of(start) * chance.between(0.4, 0.8)
        stops = [start, *map(arena.in_world, spots)]
        wish = {frame: to_location(stop) for frame, stop in zip(frames, stops, strict=True)}
        key(obj, "location", wish, chance.one_of("LINEAR", "BEZIER"))
    return Ball(obj, radius + margin, middle, start, offset, axis)


def draw_start(chance, plan, arena, triangles, radius, axis, others, likes_ground):
    for _ in range(30):
        spot = arena.in_world(chance.between(-0.9, 0.9, 3))
        if plan.is_crowd and others:
            beside = chance.one_of(*others)
            spot = _along(chance, beside) + chance.direction() * (radius + beside.radius) * chance.between(1, 1.1)
        ends = [(spot - other.start - other.axis, spot - other.start + axis, other.radius) for other in others]
        apart = all(origin_to_segments(low, high) > radius + reach for low, high, reach in ends)
        if apart and clearance(spot, axis, triangles) > radius:
            break
    if plan.is_crowd and others:
        return spot
    overlaps = chance.happens(0.08)
    if overlaps or chance.happens(0.6 if likes_ground else 0.1):
        way, reach = np.array((0, 0, -1.0)), radius * (chance.between(0.05, 1) if overlaps else 1)
        way = chance.direction() if overlaps and chance.happens(0.5) else way
        for _ in range(12):
            gap = clearance(spot, axis, triangles) - reach
            if not 1e-9 * radius < gap < plan.size:
                break
            spot = spot + way * gap
    if clearance(spot, axis, triangles) < 0.99 * radius:
        plan.tags.add("starts overlapping")
    return spot


def _along(chance, ball):
    """A sphere's centre, or any point of a capsule's axis."""
    return ball.start + ball.axis * chance.between(0, 1) if ball.axis.any() else ball.start


def draw_target(chance, triangles, others):
    """Another body, or a vertex, an edge or a face."""
    if others and chance.happens(0.7):
        other = chance.one_of(*others)
        return _along(chance, other) + chance.direction() * other.radius * chance.one_of(0, 1)
    weights = chance.between(0.01, 1, 3) * chance.one_of((1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 1, 1), (1, 1, 1))
    return weights @ triangles[chance.whole(0, len(triangles) - 1)] / weights.sum()


def _object(chance, plan, radius):
    if not chance.happens(0.25):
        return add("Ball"), np.zeros(3)
    scale = chance.one_of(np.ones(3), np.full(3, chance.scaled(0.01, 100)), chance.between(0.5, 2, 3))
    half = np.roll((1, *chance.between(0.3, 1, 2)), chance.whole(0, 2)) * radius / scale
    middle = chance.direction() * chance.one_of(0, chance.between(0, 3)) * radius / scale
    plan.tags.add("origin off centre" if middle.any() else "automatic radius")
    return mesh_object("Ball", shapes.room().moved(middle, np.diag(half)), scale=scale), middle


def _capsule(chance, plan, radius, length):
    """An empty at the feet, or a box with its origin anywhere. Returns it with a `Ball`'s `middle` and `offset`."""
    plan.tags.add("a capsule")
    if chance.happens(0.6):
        obj, middle, lift = add("Ball"), np.zeros(3), radius
    else:
        scale = chance.one_of(np.ones(3), np.full(3, chance.scaled(0.01, 100)), chance.between(0.5, 2, 3))
        half = np.array((radius, radius * chance.between(0.3, 1), radius + length / 2))
        centre = chance.one_of(half * (0, 0, 1), np.zeros(3), chance.direction() * radius * chance.between(0, 3))
        obj = mesh_object("Ball", shapes.room().moved(centre / scale, np.diag(half / scale)), scale=scale)
        middle, lift = centre * (1, 1, 0) / scale, centre[2] - length / 2
    obj.carom.shape, obj.carom.height = "CAPSULE", 2 * radius + length
    return obj, middle, lift * upright()[:, 2]


def _place(chance, plan, obj, middle, offset):
    """Turns the object, and may give it a parent. Returns the function from its centre to its location."""
    rotation, to_parent, origin = chance.one_of(np.eye(3), chance.rotation()), np.eye(3), np.zeros(3)
    rotation_mode, turned = chance.one_of("XYZ", "XYZ", "XYZ", "QUATERNION"), np.eye(3)
    if chance.happens(0.12):
        plan.tags.add("parent")
        turned, size = chance.rotation(), chance.one_of(1, chance.scaled(0.1, 10))
        obj.parent = parent = add("Parent", location=plan.middle + chance.direction() * plan.size, scale=[size] * 3)
        parent.rotation_euler = Matrix(turned.tolist()).to_euler()
        obj.scale = np.array(obj.scale, float) / size
        to_parent, origin = turned.T / size, np.array(parent.location, float)
        if chance.happens(0.4):
            easing = chance.one_of("LINEAR", "BEZIER")
            for path, reach in (("delta_location", 0.3 * plan.size), ("delta_rotation_euler", chance.one_of(0, 0.5))):
                key(parent, path, {plan.start: (0, 0, 0), plan.end: chance.direction() * reach}, easing)
            obj.carom.inherit_velocity = chance.happens(0.3)
    if obj.data and obj.carom.shape == "CAPSULE":
        rotation = turned.T @ upright() @ turn((0, 0, 1), chance.one_of(0, chance.between(0, 7)))
    obj.rotation_euler = Matrix(rotation.tolist()).to_euler()
    obj.rotation_mode = rotation_mode
    arm = rotation @ (np.array(obj.scale, float) * middle)
    return lambda centre: to_parent @ (centre - offset - origin) - arm


def set_mode(chance, plan, settings, mode):
    settings.mode = {"Reflect, falling": "REFLECT", "Walk": "SLIDE"}.get(mode, mode.upper())
    settings.use_gravity = mode in ("Reflect, falling", "Walk")
    settings.normals = chance.one_of("FACE", "FACE", "SMOOTH")
    settings.bounciness = chance.one_of(1, 1, chance.between(0.5, 1), chance.between(0, 1))
    settings.keep_speed = chance.happens(0.7)
    settings.max_slope = np.radians(chance.one_of(45, chance.between(0, 89)))
    settings.step_height = chance.one_of(0, settings.radius * chance.scaled(0.1, 3))
    settings.restitution = chance.one_of(0, 0.6, 1, chance.between(0, 1), chance.between(0, 1))
    settings.friction = chance.one_of(0, 0.5, chance.between(0, 2))
    settings.rolling_resistance = chance.one_of(0, 0.01, chance.scaled(0.001, 0.5))
    settings.drag = chance.one_of(0, 0, chance.scaled(0.001, 1) / plan.size)
    settings.spin = chance.direction() * chance.one_of(0, chance.scaled(1, 100) / plan.seconds)
    settings.spin_bounce = chance.one_of(0, 0, chance.between(0, 1))
    settings.inertia = chance.one_of("SOLID", "HOLLOW")
    settings.smooth_angle = np.radians(chance.one_of(30, 30, chance.between(0, 60)))
    settings.key_spin = plan.speed * plan.seconds < 1000 * plan.radius and chance.happens(0.8)
    settings.catch_up = chance.one_of(2, chance.between(1.1, 10))
    settings.use_detours = plan.takes_detours
    settings.smoothing = chance.one_of(0, plan.seconds / plan.time_scale * chance.scaled(0.02, 0.4))


def set_options(chance, plan, settings):
    settings.max_bounces, settings.mass = plan.most_impacts, chance.one_of(1, chance.scaled(0.1, 10))
    settings.face_path = chance.happens(0.12)
    if plan.start < 0:
        settings.use_scene_range, settings.frame_start, settings.frame_end = False, plan.start, plan.end
    if settings.mode != "FOLLOW" and not plan.is_busy and chance.happens(0.08):
        settings.subframe = chance.between(0, 0.99)
        plan.tags.add("launch between frames")
    if chance.happens(0.1):
        settings.key_mode = "FRAMES"
        plan.tags.add("a key on every frame")
    if settings.mode != "FOLLOW" and chance.happens(0.1):
        leading = int(np.abs(settings.direction[:]).argmax())
        settings.lock_axes = [axis != leading and chance.happens(0.6) for axis in range(3)]
        plan.tags |= {"locked axes"} if any(settings.lock_axes) else set()
