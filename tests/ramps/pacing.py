"""Speed ramps, and simulated time by brute force."""

import bpy
import numpy as np

from support import internal
from support.build import curves, key, scene
from support.playback import show

PATH = "carom.time_scale"
RAMPS = {
    "linear": ({5: 1, 20: 0.1}, "LINEAR"),
    "there and back": ({8: 1, 14: 0.1, 30: 0.1, 36: 1}, "BEZIER"),
    "steps": ({1: 1, 9.5: 0.25, 20: 0, 30: 2}, "CONSTANT"),
    "freeze": ({8: 1, 14: 0, 24: 0, 30: 1}, "BEZIER"),
    "frozen start": ({10: 0, 16: 1}, "LINEAR"),
    "frozen end": ({20: 1, 30: 0}, "BEZIER"),
    "frozen throughout": ({1: 0}, "LINEAR"),
    "overshoot": ({8: 1, 30: 0.05}, "ELASTIC"),
}


def ramp(values, interpolation="LINEAR"):
    key(scene().carom, "time_scale", values, interpolation)
    return curves(scene(), PATH)[0]


def unramp():
    scene().animation_data_clear()
    scene().carom.time_scale = 1


def played_scale(frame):
    show(frame)
    return scene().carom.time_scale


def seconds_by_frame(first=1, steps=64):
    """A function from a frame, on a grid of `steps` to each, to the integral of Time Scale as Blender plays it."""
    edges = np.arange(first * steps, scene().frame_end * steps + 1) / steps
    scales = [played_scale(frame + 0.5 / steps) for frame in edges[:-1]]
    seconds = np.append(0, np.cumsum(scales)) / steps * scene().render.fps_base / scene().render.fps
    show(1)
    return lambda frame: float(np.interp(frame, edges, seconds))


def frames(step=0.25):
    return np.arange(scene().frame_start, scene().frame_end + step / 2, step)


def changes(obj):
    return internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(obj)
