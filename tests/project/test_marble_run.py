"""The marble run in examples/."""

import importlib

import bpy
import pytest

import checkout
from support.judge import keeps_the_promise
from support.playback import key_times
from support.processes import run_in_blender


@pytest.mark.one_version
def test_the_marble_finishes_in_few_keys_keeps_the_promise_and_hardly_notices_the_resolution(tmp_path, monkeypatch):
    run_in_blender(checkout.ROOT / "examples/marble_run.py", tmp_path, str(tmp_path), "--draft")
    assert bpy.data.images.load(str(tmp_path / "marble_run.png")).size[0] > 100
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "marble_run.blend"))
    marble = bpy.data.objects["Marble"]
    result, track = marble.carom.last_bake, [item.object for item in marble.carom.remembered_colliders]
    assert (result.outcome, marble.carom.events()[-1].other, result.warnings()) == ("CAUGHT", "Finish", [])
    assert not [event for event in marble.carom.events() if event.other.startswith("Rail") and event.frame > 5]
    assert len(key_times(marble)) < result.outcome_frame and (key_times(marble) < 80).sum() < 80
    assert keeps_the_promise(marble, 0.004, track, between=5)

    seconds = (result.outcome_frame - 1) / 24
    monkeypatch.syspath_prepend(checkout.ROOT / "examples")
    example = importlib.import_module("marble_run")
    bpy.data.batch_remove(list(bpy.data.objects))
    assert example.bake(*example.build(resolution=2)) == pytest.approx(seconds, rel=0.03)
