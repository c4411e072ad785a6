"""Figures, and the promise for a whole capsule by brute force."""

import numpy as np

from support.build import block, launch
from support.judge import HELD, distance_to, pierces, triangles_of
from support.playback import key_times, show

SIZE = (0.5, 0.3, 1.75)


def figure(at=(0, 0, 0), velocity=(0, 0, 0), middle=(0, 0, 0.875), size=SIZE, **settings):
    """A box that walks as a capsule. `middle` is where the box is from its origin."""
    obj = block((0, 0, 0), 1)
    for vertex in obj.data.vertices:
        vertex.co = np.multiply(vertex.co, size) + middle
    obj.name, obj.location = "Figure", at
    return launch(obj, velocity, **{"shape": "CAPSULE", "mode": "SLIDE", "use_gravity": True} | settings)


def lower_centre(obj):
    """Where the scene shows a baked capsule."""
    record = obj.carom.last_bake
    return np.array(obj.matrix_world @ record.middle, float) + record.offset


def axis_distance(foot, segment, triangles, reach, count=61):
    """The least distance from `count` points of an axis, or `reach` if no triangle is so near."""
    ends = np.array([foot, np.add(foot, segment)])
    near = triangles[((triangles.min(1) <= ends.max(0) + reach) & (triangles.max(1) >= ends.min(0) - reach)).all(1)]
    if not len(near):
        return reach
    return 0.0 if pierces(*ends, near) else min(distance_to(point, near) for point in np.linspace(*ends, count))


def capsule_stays_clear(obj, colliders, per_frame=2, most=250):
    """The promise, at, beside and between keys, and on sub-frames. The colliders may move."""
    record, keys = obj.carom.last_bake, key_times(obj)
    grid = np.arange(keys[0] * per_frame, keys[-1] * per_frame + 1) / per_frame
    frames = np.unique(np.concatenate([keys, keys[1:] - HELD, (keys[1:] + keys[:-1]) / 2, grid]))
    for frame in frames[:: 1 + len(frames) // most]:
        show(frame)
        distance = axis_distance(lower_centre(obj), record.segment[:], triangles_of(*colliders), record.radius, 25)
        assert distance >= 0.99 * record.radius - 1e-6, f"{1 - distance / record.radius:.1%} deep at frame {frame}"
    return True
