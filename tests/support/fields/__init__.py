"""Force fields, and a rigid body to compare with."""

from contextlib import closing

import bpy
import numpy as np

from .. import internal
from ..build import add, choose, primitive, scene


def field(kind, location=(0, 0, 0), rotation=(0, 0, 0), on=None, **settings):
    """A field with Blender's own defaults for its kind: a new Empty, or the object `on`."""
    if on is None:
        bpy.ops.object.effector_add(type=kind, location=location, rotation=rotation)
        on = bpy.context.object
    else:
        choose(on)
        if on.field is None or on.field.type == "NONE":
            bpy.ops.object.forcefield_toggle()
        on.field.type, on.location, on.rotation_euler = kind, location, rotation
    for name, value in settings.items():
        setattr(on.field, name, value)
    return on


def breeze(strength=24, **settings):
    """An even force along X, of 1 for each 24 of strength."""
    return field("WIND", rotation=(0, np.pi / 2, 0), strength=strength, **{"flow": 0, **settings})


def rigid_path(start, mass=1.0, substeps=10):
    """Where a rigid body that starts at rest is on each of the scene's frames."""
    twin = primitive("uv_sphere", radius=0.05, location=start)
    bpy.ops.rigidbody.object_add()
    twin.rigid_body.mass, twin.rigid_body.linear_damping = mass, 0
    scene().rigidbody_world.substeps_per_frame = substeps
    places = []
    for frame in range(scene().frame_start, scene().frame_end + 1):
        scene().frame_set(frame)
        places.append(twin.matrix_world.translation[:])
    bpy.data.objects.remove(twin)
    scene().frame_set(scene().frame_start)
    return np.array(places)


def read(*bodies):
    """The shots that a bake of these bodies would simulate."""
    layer = bpy.context.view_layer
    selection = internal("scene.probe.selection").Selection(layer, bodies, bodies[0])
    with closing(internal("scene.animation.timeline").Timeline(scene(), layer)) as timeline:
        work = internal("scene.simulate.reading").read_shots(selection, timeline)
        try:
            while True:
                next(work)
        except StopIteration as done:
            return done.value[0]


def environment():
    """What a falling body in this scene is exposed to, or None."""
    probe = add("Probe")
    probe.carom.enabled, probe.carom.speed, probe.carom.use_gravity = True, 0, True
    exposure = read(probe)[0].body.exposure
    bpy.data.objects.remove(probe)
    return exposure and exposure.environment


def knots(forces):
    found = [forces.next_knot(-1.0)]
    while found[-1] < np.inf:
        found.append(forces.next_knot(found[-1]))
    return found[:-1]
