"""Aiming by solver."""

import bpy
import pytest

from .build import add, block, choose


def furnished_room():
    return [block((0, 0, 0), (9, 6, 4)), block((0.2, 0.3, -0.5), (1.2, 2.5, 3))]


def aim_at(body, place, impacts=0, frame=0):
    body.carom.aim_target = add("Goal", location=place)
    body.carom.aim_bounces, body.carom.aim_frame = impacts, frame
    return body.carom.aim_target


def launch_of(body):
    return (*body.carom.direction, body.carom.speed)


def solve(body, *others):
    choose(body, *others)
    assert bpy.ops.carom.solve_aim() == {"FINISHED"}
    return launch_of(body)


def unsolved(body, *others):
    before = launch_of(body)
    with pytest.raises(RuntimeError) as caught:
        solve(body, *others)
    assert "Traceback" not in str(caught.value) and launch_of(body) == before
    return str(caught.value)
