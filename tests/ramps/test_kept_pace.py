"""A kept shot carries on at its true speed and spin, whatever becomes of Time Scale and the frame rate."""

import json

import bpy
import pytest
from pacing import RAMPS, changes, ramp, seconds_by_frame, unramp

from support.build import GRAVITY, bake, ball, choose, curves, ground, scene
from support.playback import about, on_frame, show

LANDING = 4 * (2 * 2.75 / GRAVITY) ** 0.5
SPIN = (2, 7, -3)


def thrown():
    scene().frame_end = 600
    body = ball((0, 0, 3), (4, 0, 0), mode="ROLL", spin=SPIN, drag=0, max_bounces=1)
    bake(body, ground())
    return body


def keep(body, frame):
    show(frame)
    choose(body)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}


def lands_as_it_would_have(body):
    assert not bake(body)
    assert body.carom.events()[0].location[0] == about(LANDING, 5e-3)
    assert body.carom.spin[:] == about(SPIN, 0.1)


CHANGES = {
    "slower": lambda: setattr(scene().carom, "time_scale", 0.05),
    "faster": lambda: setattr(scene().carom, "time_scale", 2),
    "frame rate": lambda: setattr(scene().render, "fps", 60),
    "a ramp": lambda: ramp({1: 0, 20: 0, 30: 1}),
}


@pytest.mark.parametrize("scale", [1, 0.25])
@pytest.mark.parametrize("is_before_keeping", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_it_lands_in_the_same_place(change, is_before_keeping, scale):
    scene().carom.time_scale = scale
    body = thrown()
    for step in (lambda: keep(body, 9), CHANGES[change])[:: -1 if is_before_keeping else 1]:
        step()
    lands_as_it_would_have(body)


@pytest.mark.parametrize("frame", [6, 11, 12.5, 14, 20, 24, 26])
@pytest.mark.parametrize("keeps_the_ramp", [True, False])
def test_it_can_be_kept_anywhere_on_a_ramp(frame, keeps_the_ramp):
    ramp(*RAMPS["freeze"])
    body = thrown()
    keep(body, frame)
    if not keeps_the_ramp:
        unramp()
    lands_as_it_would_have(body)


def test_it_goes_on_after_a_bounce_on_a_ramp_as_if_it_had_not_been_kept():
    ramp(*RAMPS["freeze"])
    body = ball((0, 0, 0.5), (4, 0, 0), mode="ROLL", restitution=0.8)
    bake(body, ground())
    end = on_frame(body, 49)
    keep(body, 18)
    bake(body)
    assert on_frame(body, 49) == about(end, 1e-3)
    assert bpy.ops.carom.previous_shot() == {"FINISHED"}
    assert on_frame(body, 49) == about(end, 1e-6)


def test_edited_keys_still_give_the_velocity():
    ramp({30: 1, 40: 0.5})
    body = ball(velocity=(2, 0, 0))
    bake(body)
    keep(body, 13)
    curves(body, "location")[0].keyframe_points[0].co.y = -1
    curves(body, "location")[0].keyframe_points[0].interpolation = "LINEAR"
    bake(body)
    assert on_frame(body, 49)[0] == about(1 + 4 * seconds_by_frame(13)(49), 1e-3)


@pytest.mark.parametrize("change", ["slower", "frame rate"])
@pytest.mark.parametrize("is_before_saving", [False, True])
def test_a_file_that_stored_no_pace_is_mended_too(change, is_before_saving, tmp_path):
    body = thrown()
    keep(body, 9)
    shots = json.loads(body.carom.last_bake.kept_shots_json)
    del shots[0]["record"]["pace_json"]
    body.carom.last_bake.kept_shots_json = json.dumps(shots)

    def reopen():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))

    for step in (reopen, CHANGES[change])[:: -1 if is_before_saving else 1]:
        step()
    lands_as_it_would_have(body := bpy.data.objects["Ball"])
    assert not changes(body)
