"""Pins, and the measures of a directed shot."""

import bpy
import numpy as np
import pytest

from .build import GRAVITY, add, bake, ball, choose
from .playback import about, key_dump, on_frame


def pin(body, kind, target, frame=0, **more):
    made = body.carom.pins.add()
    made.kind, made.frame = kind, frame
    made.target = target if target is None or isinstance(target, bpy.types.Object) else add("Pin", location=target)
    for name, value in more.items():
        assert name in made.bl_rna.properties
        setattr(made, name, value)
    return made


def bouncer(location=(0, 0, 2), velocity=(2, 0, 0), radius=0.12, **settings):
    """It loses speed only along an impact's normal."""
    ideal = {"mode": "ROLL", "restitution": 0.8, "friction": 0, "rolling_resistance": 0}
    return ball(location, velocity, radius, **ideal | settings)


def direct(body, *others):
    """Solves and bakes. The bake must have no warning."""
    choose(body, *others)
    assert bpy.ops.carom.solve_aim() == {"FINISHED"}
    bake(body, *others)
    assert not [text for obj in (body, *others) for text in obj.carom.last_bake.warnings()]


def solution_of(body):
    settings = body.carom
    pins = [(*pin.launch, *pin.spin, pin.nudges_json, pin.solved_frame) for pin in settings.pins]
    return (*settings.direction, settings.speed, *settings.spin, settings.nudges_json, pins, key_dump(body))


def refused(body, *others):
    """Returns the message with which Solve fails. It must change nothing."""
    choose(body, *others)
    before = solution_of(body)
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.carom.solve_aim()
    assert "Traceback" not in str(caught.value) and solution_of(body) == before
    return str(caught.value)


def impact_frames(body):
    return [event.frame for event in body.carom.events() if event.kind == "IMPACT"]


def velocity_on(body, frame, window=0.05):
    """The mean over a window of frames, which is before the frame if it is negative."""
    return (on_frame(body, frame + window) - on_frame(body, frame)) * 24 / window


def flies_freely(body, first, last, gravity=GRAVITY):
    frames = np.linspace(first, last, 9)[1:-1]
    bends = np.diff([on_frame(body, frame) for frame in frames], 2, axis=0) * (24 / (frames[1] - frames[0])) ** 2
    assert bends == about([(0, 0, -gravity)] * len(bends), 0.05)
    return True


def meets_its_pins(body):
    """Judges pins that have a frame and a place, as Blender plays the bake."""
    for each in body.carom.pins:
        if each.frame and each.kind != "STRIKE":
            assert on_frame(body, each.frame) == about(on_frame(each.target, each.frame), 1e-3)
        if each.frame and each.kind in {"IMPACT", "STRIKE"}:
            assert min(abs(event.frame - each.frame) for event in body.carom.events()) < 0.02
    return True


def turn_between(a, b):
    """The angle between two matrices' rotations."""
    a, b = (np.array(matrix)[:3, :3] / np.linalg.norm(np.array(matrix)[:3, :3], axis=0) for matrix in (a, b))
    return 2 * np.arcsin(min(np.linalg.norm(a - b) / 8**0.5, 1))
