"""What Blender plays."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest

import checkout
from .build import curves, scene


def about(expected, tolerance=1e-4):
    return pytest.approx(np.array(expected, float), abs=tolerance)


def show(frame):
    scene().frame_set(int(frame // 1), subframe=frame % 1)


@contextmanager
def frames_shown():
    """A list of the frames that the scene goes to. The handler passes for Carom's own, so no bake looks into it."""
    frames = []

    def note(shown, *_):
        frames.append(shown.frame_float)

    note.__module__ = f"{checkout.MODULE}.test"
    bpy.app.handlers.frame_change_pre.append(note)
    try:
        yield frames
    finally:
        bpy.app.handlers.frame_change_pre.remove(note)


def matrix_on(obj, frame):
    show(frame)
    return np.array(obj.matrix_world, float)


def on_frame(obj, frame, point=(0, 0, 0)):
    """Where a point of the object's own space is."""
    return (matrix_on(obj, frame) @ (*point, 1))[:3]


def frame_of(seconds):
    return scene().frame_start + seconds * scene().render.fps / scene().render.fps_base


def after(obj, seconds, point=(0, 0, 0)):
    return on_frame(obj, frame_of(seconds), point)


def pace(obj, seconds, window=0.05):
    return (after(obj, seconds + window) - after(obj, seconds - window)) / (2 * window)


def trail(obj, start, end, count=60, point=(0, 0, 0)):
    return np.array([after(obj, seconds, point) for seconds in np.linspace(start, end, count)])


def key_times(obj, path="location"):
    return np.unique([point.co.x for curve in curves(obj, path) for point in curve.keyframe_points])


def key_dump(obj):
    """Everything about its keys, for comparing."""
    names = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type", "select_control_point")
    return {
        (curve.data_path, curve.array_index): [
            (*point.co, *point.handle_left, *point.handle_right, *(getattr(point, name) for name in names))
            for point in curve.keyframe_points
        ]
        for curve in curves(obj)
    }


def scene_dump():
    """All that a refused or cancelled bake must leave alone."""
    bpy.context.view_layer.update()
    objects = {
        obj.name: (
            np.array(obj.matrix_basis).tobytes(),
            key_dump(obj),
            obj.visible_get(),
            obj.hide_viewport,
            obj in bpy.context.selected_objects,
            obj.carom.enabled,
            len(obj.carom.remembered_colliders),
            obj.carom.last_bake.events_json,
        )
        for obj in bpy.data.objects
    }
    return objects, scene().frame_float, bpy.data.actions.keys(), bpy.data.collections.keys(), bpy.context.mode
