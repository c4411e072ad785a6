"""The lines that show a joint's axis, its limits and its spring's rest. They need no simulation."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ..animation.actions import curves_for
from ..base.language import say
from ..base.rotations import rotation_path, turn_matrix
from ..base.units import length_text
from ..properties.settings import settings_of
from ..shapes.joints import joint_axis

# A share of the part's size: how far the axis reaches out of it on each side.
_OVERHANG = 0.2
# A share of the part's size: half the width of a slider's stop, beyond the part itself.
_STOP_MARGIN = 0.05
# The radius of a hinge's arc, over the length of its longest arm. It is over 1, so that the arc is clear of the part.
_ARC_RADIUS = 1.1
# In radians: the most that one segment of an arc turns.
_ARC_STEP = math.radians(4.0)


class JointGuide(NamedTuple):
    """Pairs of points in the world, and texts with their places."""

    axis: Floats
    #: The arc or the span that it can move through. With limits, also the two stops.
    travel: Floats
    rest: Floats  # empty without a spring
    labels: list[tuple[Floats, str]]


def guide_of(obj: Any, scene: Any) -> JointGuide | None:
    """Returns the guide of a jointed body as it is on its first frame, or None if it has no size or a bad number."""
    settings = settings_of(obj)
    first = scene.frame_start if settings.use_scene_range else settings.frame_start
    matrix = _matrix_on(obj, first, scene.frame_current_final)
    limits = [settings.joint_min, settings.joint_max] if settings.use_joint_limits else []
    rests = [settings.joint_rest] if settings.joint_spring else []
    sizes = np.linalg.norm(matrix[:3, :3], axis=0)
    box = np.array(obj.bound_box, np.float64) * sizes
    if not (math.isfinite(matrix.sum() + box.sum() + sum(limits + rests)) and sizes.all()):
        return None
    # From here on, the joint's axis is the first of three that are right-handed, even if the object is mirrored.
    order = np.roll(range(3), -"XYZ".index(settings.joint_axis))
    axes, box = (matrix[:3, :3] / sizes).T[order], box[:, order]
    if axes[0] @ joint_axis(obj, matrix[:3, :3]) < 0.0:
        axes[0], box[:, 0] = -axes[0], -box[:, 0]
    if np.linalg.det(axes) < 0.0:
        axes[2], box[:, 2] = -axes[2], -box[:, 2]
    low, high = (box.min(axis=0), box.max(axis=0)) if box.any() else (-sizes / 2.0, sizes / 2.0)
    is_hinge = settings.joint == "HINGE"
    axis, travel, rest, places = (_hinge if is_hinge else _slider)(low, high, limits, rests)
    texts = [f"{round(math.degrees(value), 1) + 0.0:g}°" if is_hinge else length_text(value, obj) for value in limits]
    texts += [say("Spring Rest")] * len(rests)
    axis, travel, rest, places = (
        np.reshape(part, (-1, 3)) @ axes + matrix[:3, 3] for part in (axis, travel, rest, places)
    )
    return JointGuide(axis, travel, rest, list(zip(places, texts, strict=True)))


def _matrix_on(obj: Any, frame: float, now: float) -> Floats:
    """Returns the object's matrix in the world as its keys and its parents' have it on a frame, without going there.

    An edit that has no key yet is kept, as a bake would keep it.
    """
    matrix, basis = np.array(obj.matrix_world, np.float64), np.array(obj.matrix_basis, np.float64)
    if not (np.isfinite(matrix + basis).all() and np.linalg.det(basis)):
        return matrix
    moved, was = (_played(obj, "location", time) for time in (frame, now))
    turned, stood = (
        turn_matrix(_played(obj, rotation_path(obj.rotation_mode), time), obj.rotation_mode) for time in (frame, now)
    )
    scale = np.multiply(obj.scale[:], obj.delta_scale[:])
    matrix[:3, 3] += matrix[:3, :3] @ np.linalg.solve(basis[:3, :3], np.subtract(moved, was))
    matrix[:3, :3] = matrix[:3, :3] / scale @ stood.T @ turned * scale
    if obj.parent and np.isfinite(outer := np.array(obj.parent.matrix_world, np.float64)).all():
        matrix = _matrix_on(obj.parent, frame, now) @ np.linalg.pinv(outer) @ matrix
    return matrix


def _played(obj: Any, path: str, frame: float) -> list[float]:
    curves = curves_for(obj, path)
    return [curves[i].evaluate(frame) if i in curves else value for i, value in enumerate(getattr(obj, path))]


def _axis(low: Floats, high: Floats, least: float = 0.0, most: float = 0.0) -> list[Any]:
    """Returns the line through the origin that is a little longer than the part and its travel."""
    beyond = _OVERHANG * float((high - low).max())
    return [(min(low[0] + least, 0.0) - beyond, 0.0, 0.0), (max(high[0] + most, 0.0) + beyond, 0.0, 0.0)]


def _hinge(low: Floats, high: Floats, limits: list[float], rests: list[float]) -> tuple[Any, Any, Any, Any]:
    """Returns the axis, the arc with its stops, the rest, and the places of the labels. Angle 0 is its longest arm."""
    arms = np.array([high[1], high[2], -low[1], -low[2]], np.float32)
    middle, radius = np.array((0.5 * (low[0] + high[0]), 0.0, 0.0)), _ARC_RADIUS * float(arms.max())

    def rim(angles: Any) -> Floats:
        turned = 0.5 * math.pi * int(arms.argmax()) + np.array(angles, np.float64)
        places: Floats = middle + radius * np.column_stack([np.zeros(len(turned)), np.cos(turned), np.sin(turned)])
        return places

    def spokes(angles: list[float]) -> list[Floats]:
        return [point for end in rim(angles) for point in (middle, end)]

    start, end = limits or (0.0, math.tau)
    sweep = min(max(end - start, 0.0), math.tau)
    arc = rim(start + np.linspace(0.0, sweep, math.ceil(sweep / _ARC_STEP) + 1)).repeat(2, axis=0)[1:-1]
    return _axis(low, high), [*arc, *spokes(limits)], spokes(rests), rim(limits + rests)


def _slider(low: Floats, high: Floats, limits: list[float], rests: list[float]) -> tuple[Any, Any, Any, Any]:
    """Returns the axis, the span with its stops, the rest, and the places of the labels. They are the origin's."""
    margin = _STOP_MARGIN * float((high - low).max())
    (_, left, bottom), (_, right, top) = low - margin, high + margin
    corners = (right, top), (left, top), (left, bottom), (right, bottom)

    def frames(distances: list[float]) -> list[Any]:
        return [(distance, *corners[number % 4]) for distance in distances for number in (0, 1, 1, 2, 2, 3, 3, 4)]

    span = [(distance, 0.0, 0.0) for distance in limits]
    places = [(distance, *corners[0]) for distance in limits] + [(distance, *corners[2]) for distance in rests]
    return _axis(low, high, *limits), span + frames(limits), frames(rests), places
