"""Scenes."""

import bpy
import numpy as np
import pytest

GRAVITY = 9.81


def scene():
    return bpy.context.scene


def last_for(seconds):
    scene().frame_end = scene().frame_start + round(seconds * scene().render.fps)


def add(name, data=None, **properties):
    obj = bpy.data.objects.new(name, data)
    scene().collection.objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def duplicate(obj):
    twin = obj.copy()
    scene().collection.objects.link(twin)
    return twin


def polygons(points, faces, name="Mesh", **properties):
    data = bpy.data.meshes.new(name)
    data.from_pydata(np.array(points, float).tolist(), [], np.array(faces, int).tolist())
    return add(name, data, **properties)


def soup(triangles, name="Soup"):
    points = np.reshape(triangles, (-1, 3))
    return polygons(points, np.arange(len(points)).reshape(-1, 3), name)


def sheet(centre, u, v, name="Sheet"):
    """A quad reaching `u` and `v` to either side of its centre."""
    u, v = np.array(u), np.array(v)
    return polygons([-u - v, u - v, u + v, v - u], [(0, 1, 2, 3)], name, location=centre)


def ground(z=0.0, reach=40):
    return sheet((0, 0, z), (reach, 0, 0), (0, reach, 0), "Ground")


def wall_at(x, reach=40):
    return sheet((x, 0, 0), (0, reach, 0), (0, 0, reach), "Wall")


def ribbon(line, half_width, name="Ribbon"):
    """A polyline widened by the vector `half_width`."""
    line, count = np.array(line, float), len(line)
    faces = [(i, i + 1, count + i + 1, count + i) for i in range(count - 1)]
    return polygons(np.concatenate([line - half_width, line + half_width]), faces, name)


def primitive(kind, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    return bpy.context.view_layer.objects.active


def block(centre, size):
    cube = primitive("cube", size=1, location=centre)
    cube.scale = np.broadcast_to(size, 3)
    return cube


def terrain(reach, cells, height):
    grid = primitive("grid", size=2 * reach, x_subdivisions=cells, y_subdivisions=cells)
    for vertex in grid.data.vertices:
        vertex.co.z = height(vertex.co.x, vertex.co.y)
    return grid


def collection(name, *objects, linked=True):
    group = bpy.data.collections.new(name)
    if linked:
        scene().collection.children.link(group)
    for obj in objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        group.objects.link(obj)
    return group


def launch(obj, velocity, **settings):
    speed = float(np.linalg.norm(velocity))
    for key, value in {"enabled": True, "speed": speed, "direction": velocity, **settings}.items():
        assert key in obj.carom.bl_rna.properties
        setattr(obj.carom, key, value)
    return obj


def ball(location=(0, 0, 0), velocity=(0, 0, 0), radius=0.25, **settings):
    return launch(add("Ball", location=location), velocity, radius=radius, **settings)


def key(owner, path, values, interpolation="LINEAR"):
    """Keys from {frame: value}."""
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for curve in curves(owner.id_data, owner.path_from_id(path)):
        for point in curve.keyframe_points:
            point.interpolation = interpolation
    scene().frame_set(scene().frame_current)


def gliding(obj, velocity, seconds=2):
    key(obj, "delta_location", {1: (0, 0, 0), 1 + 24 * seconds: np.multiply(velocity, seconds)})
    return obj


def curves(owner, path=None):
    data = owner.animation_data
    if data is None or data.action is None:
        return []
    if hasattr(data, "action_slot"):
        bag = data.action_slot and data.action.layers[0].strips[0].channelbag(data.action_slot)
    else:
        bag = data.action
    return [curve for curve in bag.fcurves if path in (None, curve.data_path)] if bag else []


def choose(active, *others):
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj == active or obj in others)
    layer.objects.active = active


def bake(active, *others):
    """Returns the active body's warnings as one text."""
    choose(active, *others)
    assert bpy.ops.carom.bake() == {"FINISHED"}
    return "\n".join(active.carom.last_bake.warnings())


def clear(*bodies):
    choose(*bodies)
    assert bpy.ops.carom.clear() == {"FINISHED"}


def refusal(active, *others):
    with pytest.raises(RuntimeError) as caught:
        bake(active, *others)
    assert "Traceback" not in str(caught.value)
    return str(caught.value)
