"""Adds air, force fields, keyed gravity and speed ramps to a shot that has been drawn."""

import bpy
import numpy as np

from support.build import key, scene

_FIELDS = "WIND", "FORCE", "VORTEX", "HARMONIC", "DRAG", "TURBULENCE"


def add_weather(chance, plan, arena, balls):
    if chance.happens(0.2):
        _vary_the_laws(chance, plan, arena, balls)
    if chance.happens(0.12):
        for _ in range(chance.one_of(1, 1, 2)):
            _add_field(chance, plan, arena, balls[0].obj.carom.mass)
    if chance.happens(0.04):
        gravity = np.array(scene().gravity)
        turns = {frame: gravity + chance.direction() * chance.one_of(0, 3, 15) for frame in plan.some_frames(chance, 3)}
        if plan.has_people:
            # Capsules have been stood up against it.
            turns[plan.start] = gravity
        key(scene(), "gravity", turns, chance.one_of("LINEAR", "BEZIER", "CONSTANT"))
        plan.tags.add("keyed gravity")
    if chance.happens(0.08):
        scales = {frame: chance.one_of(1, chance.scaled(0.01, 1.5), 0) for frame in plan.some_frames(chance, 3)}
        ramp = {frame: plan.time_scale * scale for frame, scale in scales.items()}
        key(scene().carom, "time_scale", ramp, chance.one_of("LINEAR", "BEZIER", "CONSTANT"))
        plan.tags.add("speed ramp")


def _vary_the_laws(chance, plan, arena, balls):
    for settings in (ball.obj.carom for ball in balls):
        for name in ("lift", "spin_drag", "spin_fade"):
            setattr(settings, name, chance.one_of(0, chance.scaled(0.003, 1) / plan.size, 0.3 / plan.size))
        settings.half_lift_spin = chance.scaled(0.02, 1)
        settings.restitution_falloff = chance.one_of(0, chance.scaled(0.01, 10) / plan.speed)
        settings.slow_friction, settings.fast_friction = chance.between(0, 3, 2)
        settings.slip_speed = plan.speed * chance.scaled(0.05, 2)
        settings.inertia, settings.inertia_factor = "CUSTOM", chance.between(0.1, 1)
    for obj in arena.still + arena.moving:
        obj.carom_collider.rolling_resistance = chance.one_of(1, 0, chance.scaled(0.1, 10))
    plan.tags.add("air and speed laws")


def _add_field(chance, plan, arena, mass):
    selected, active = list(bpy.context.selected_objects), bpy.context.object
    bpy.ops.object.effector_add(
        type=chance.one_of(*_FIELDS), location=arena.in_world(chance.between(-1, 1, 3)), rotation=chance.normal(size=3)
    )
    obj, field = bpy.context.object, bpy.context.object.field
    strength = chance.one_of(1, -1) * chance.scaled(0.1, 3) * 9.81 * mass * plan.fps
    field.strength = abs(strength) / plan.size if field.type == "HARMONIC" else strength
    field.flow, field.size = chance.one_of(0, mass * chance.scaled(0.1, 10)), plan.size * chance.scaled(0.2, 2)
    if field.type == "DRAG":
        field.strength, field.linear_drag, field.quadratic_drag = 1, *chance.between(0, 2, 2) * mass
    if field.type == "VORTEX":
        field.strength = strength / max(plan.size, plan.speed, 1)
    if chance.happens(0.3):
        field.use_max_distance, field.distance_max = True, plan.size * chance.scaled(0.3, 2)
    field.falloff_power = chance.one_of(0, 0, 2)
    if chance.happens(0.3):
        full = field.strength
        values = {frame: full * chance.one_of(0, 1) for frame in plan.some_frames(chance, 3)}
        key(field, "strength", values, chance.one_of("LINEAR", "BEZIER", "CONSTANT"))
    obj.select_set(False)
    for each in selected:
        each.select_set(True)
    bpy.context.view_layer.objects.active = active
    plan.tags.add("force field")
