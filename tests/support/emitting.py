"""Emissions, fills with their containers, and pictures to colour them by."""

import bmesh
import bpy
import numpy as np
import pytest

from .build import choose, launch, primitive, scene
from .judge import distance_to, triangles_of
from .outputs import inventory
from .playback import scene_dump, show

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)


def pellet(velocity=(6, 0, 0), location=(0, 0, 0), **settings):
    """A cube whose automatic radius is 0.1."""
    source = primitive("cube", size=0.2, location=location)
    source.name = "Pellet"
    return launch(source, velocity, **settings)


def emitted_by(source):
    found = (obj for obj in scene().objects if obj.carom.emission.source == source)
    return sorted(found, key=lambda obj: obj.name)


def emit(source, *colliders, **arguments):
    choose(source, *colliders)
    assert bpy.ops.carom.emit(**arguments) == {"FINISHED"}
    return emitted_by(source)


def everything(source):
    settings = [getattr(source.carom, name) for name in dir(source.carom) if name.startswith("emit_")]
    shown = {obj.name: (obj.hide_get(), obj.visible_get()) for obj in scene().objects}
    return scene_dump(), inventory(), settings, shown, [group.objects.keys() for group in scene().collection.children]


def refused(source, *colliders, **arguments):
    """The message. Nothing may have changed."""
    choose(source, *colliders)
    before = everything(source)
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.carom.emit(**arguments)
    assert "Traceback" not in str(caught.value) and everything(source) == before
    return str(caught.value)


def shown_objects(bodies, frame):
    """The matrices of those that the viewport shows."""
    show(frame)
    return np.array([body.matrix_world for body in bodies if body.visible_get()], float).reshape(-1, 4, 4)


def shown_instances(instancer, frame):
    show(frame)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    matrices = [np.array(i.matrix_world, float) for i in found if i.is_instance and i.parent.original == instancer]
    return np.reshape(matrices, (-1, 4, 4))


def launches(bodies):
    """Where each is on its first frame, and its velocity at 24 frames a second just after."""
    places = np.array(
        [[shown_objects([body], body.carom.frame_start + step)[0, :3, 3] for step in (0, 0.25)] for body in bodies]
    )
    return places[:, 0], (places[:, 1] - places[:, 0]) * 96


def opened(obj):
    """Deletes the highest face."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    mesh.faces.remove(max(mesh.faces, key=lambda face: face.calc_center_median().z))
    mesh.to_mesh(obj.data)
    return obj


def jar(radius=0.3, height=0.8, wall=0.0, location=(0, 0, 0)):
    """Its inside stands on `location`. A `wall` lies outside that."""
    obj = opened(primitive("cylinder", vertices=16, radius=radius, depth=height))
    for vertex in obj.data.vertices:
        vertex.co.z += height / 2
    obj.name, obj.location = "Jar", location
    if wall:
        solidify = obj.modifiers.new("Wall", "SOLIDIFY")
        solidify.thickness, solidify.offset, solidify.use_even_offset = wall, 1, True
    return obj


def marble(radius=0.1):
    """A plain object, away from the containers."""
    obj = primitive("uv_sphere", segments=12, ring_count=8, radius=radius, location=(5, 0, 0))
    obj.name = "Marble"
    return obj


def fill(source, *container, **arguments):
    choose(source, *container)
    assert bpy.ops.carom.fill(**arguments) == {"FINISHED"}
    return emitted_by(source)


def spheres(emitted, frame=1, radius=0.1):
    """The centres and the radii that objects or instances show."""
    is_instanced = bool(emitted[0].carom.emission.instance_count)
    matrices = shown_instances(emitted[0], frame) if is_instanced else shown_objects(emitted, frame)
    return matrices[:, :3, 3], radius * np.linalg.norm(matrices[:, :3, 0], axis=1)


def lie_settled(emitted, *colliders, radius=0.1):
    """They keep the promise, each is held up from below or from the side, and none moves by 5 % of its radius."""
    centres, radii = spheres(emitted, 1, radius)
    triangles = triangles_of(*colliders)
    walls = np.array([distance_to(centre, triangles) for centre in centres]) / radii - 1
    gaps = np.linalg.norm(centres - centres[:, None], axis=-1) - radii - radii[:, None]
    gaps = gaps / np.minimum(radii, radii[:, None]) + np.diag(np.full(len(radii), np.inf))
    assert walls.min() > -0.01 and gaps.min() > -0.02
    assert np.minimum(walls, gaps.min(axis=1)).max() < 0.01
    for frame in (5, scene().frame_end):
        assert (np.linalg.norm(spheres(emitted, frame, radius)[0] - centres, axis=1) / radii).max() < 0.05
    return True


def picture(rows, name="Picture", **options):
    """An image from rows of colours, the top one first."""
    pixels = np.array([[(*colour, 1)[:4] for colour in row] for row in rows[::-1]], np.float32)
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True, **options)
    image.pixels.foreach_set(pixels.ravel())
    return image


def quarters():
    return picture([[RED, GREEN], [BLUE, WHITE]])
