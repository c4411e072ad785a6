"""Draws the solids of a shot, after its balls."""

import numpy as np
from mathutils import Matrix

from . import solid_shapes
from .arena import mesh_object
from .bodies import draw_start, draw_target, set_mode, set_options
from support.brute_force.forms import Form
from support.brute_force.inspection import Ball
from support.build import add, launch

# In metres: a solid that would be thinner along an axis is stretched.
_THINNEST = 0.0005


def draw_solid(chance, plan, arena, triangles, others):
    """`others` has a `Ball` for each body so far. Returns a `Form`, and the sphere that holds it."""
    is_jointed = chance.happens(0.3)
    kind = chance.one_of(
        *(solid_shapes.CONCAVE if chance.happens(0.4 if is_jointed else 0.05) else solid_shapes.CONVEX)
    )
    shape = kind(chance)
    reach = plan.radius * (chance.scaled(1, 3) if is_jointed else chance.one_of(1, chance.scaled(0.5, 2)))
    reach = min(reach, 0.6 * plan.size)
    shape = shape.moved(linear=np.diag(np.maximum(reach, _THINNEST / np.ptp(shape.points, axis=0))))
    reach = np.linalg.norm(shape.points, axis=1).max()
    scale = chance.one_of(np.ones(3), np.ones(3), np.full(3, reach), chance.between(0.5, 2, 3) * chance.one_of(1, -1))
    middle = chance.direction() * chance.one_of(0, chance.between(0, 1)) * reach
    obj = mesh_object("Solid", shape.moved(middle / scale, np.diag(1 / scale)), scale=scale)
    start = draw_start(chance, plan, arena, triangles, reach, np.zeros(3), others, likes_ground=not is_jointed)
    heading = draw_target(chance, triangles, others) - start
    launch(obj, heading / np.linalg.norm(heading), speed=plan.speed * chance.one_of(0, 1, 1, chance.between(0, 1)))
    set_mode(chance, plan, obj.carom, "Roll")
    set_options(chance, plan, obj.carom)
    obj.carom.shape, obj.carom.face_path, obj.carom.key_spin = chance.one_of("AUTO", "MESH"), False, True
    if kind in (solid_shapes.stone, solid_shapes.spike, solid_shapes.rod):
        # Now and then one of these is round enough to count as a ball.
        obj.carom.shape = "MESH"
    obj.carom.use_auto_radius = True
    rotation = chance.one_of(np.eye(3), chance.rotation(), chance.rotation())
    _place(chance, plan, obj, start - rotation @ middle, rotation)
    if is_jointed:
        _set_joint(chance, plan, obj.carom, reach)
    plan.tags |= {"a solid", f"a {obj.carom.joint.lower()}" if is_jointed else "a free solid"}
    plan.tags |= {"a concave solid"} if kind in solid_shapes.CONCAVE else set()
    return Form(obj), Ball(obj, reach, middle / scale, start)


def _place(chance, plan, obj, origin, rotation):
    if chance.happens(0.1):
        plan.tags.add("parent")
        turned, size = chance.rotation(), chance.one_of(1, chance.scaled(0.1, 10))
        obj.parent = parent = add("Parent", location=plan.middle + chance.direction() * plan.size, scale=[size] * 3)
        parent.rotation_euler = Matrix(turned.tolist()).to_euler()
        obj.scale = np.array(obj.scale, float) / size
        origin, rotation = turned.T @ (origin - np.array(parent.location, float)) / size, turned.T @ rotation
    obj.location, obj.rotation_euler = origin, Matrix(rotation.tolist()).to_euler()
    obj.rotation_mode = chance.one_of("XYZ", "XYZ", "XYZ", "QUATERNION")


def _set_joint(chance, plan, settings, reach):
    settings.joint, settings.joint_axis = chance.one_of("HINGE", "HINGE", "SLIDER"), chance.one_of(*"XYZ")
    settings.lock_axes = False, False, False
    way, inertia = (1, reach * reach / 3) if settings.joint == "HINGE" else (reach, 1)
    settings.joint_damping = chance.one_of(0, 0.2, chance.scaled(0.1, 10) / plan.seconds)
    if chance.happens(0.5):
        settings.use_joint_limits = True
        settings.joint_min, settings.joint_max = (
            way * chance.one_of(0, 1, 1) * chance.scaled(0.1, 3) * s for s in (-1, 1)
        )
    if chance.happens(0.3):
        settings.joint_spring = settings.mass * inertia * (chance.scaled(1, 30) / plan.seconds) ** 2
        settings.joint_rest = way * chance.one_of(0, chance.between(-1, 1))
