"""Effects, markers, sounds, emitters and exports go along the ramp."""

import bpy
import numpy as np
import pytest
from pacing import RAMPS, frames, ramp, seconds_by_frame

import checkout
from support.build import bake, choose, ground, scene
from support.busy import HAS_AUDIO
from support.emitting import emit, emitted_by, pellet, shown_instances, shown_objects
from support.outputs import attribute, click_file, heard, vertices_on
from support.playback import about, on_frame, show
from support.processes import run_in_blender
from support.shots import load, save


def falling(**settings):
    return pellet((2, 0, 0), (0, 0, 0.6), use_gravity=True, **settings)


@pytest.mark.skipif(not HAS_AUDIO, reason="this Blender has no audio")
def test_markers_and_sounds_are_on_the_impacts_frames(tmp_path):
    ramp(*RAMPS["there and back"])
    body = falling(use_markers=True, use_sound=True, sound_path=click_file(tmp_path, 0.005))
    bake(body, ground())
    struck = [event.frame for event in body.carom.events()]
    assert [on_frame(body, frame)[2] for frame in struck] == about([0.1] * len(struck))
    assert sorted(marker.frame for marker in scene().timeline_markers) == about(struck, 0.5)
    assert heard()[:, 0] == about((np.array(struck) - 1) / 24, 1e-3)


@pytest.mark.parametrize("name", ["there and back", "freeze", "frozen end"])
def test_a_pulse_fades_by_simulated_time(name):
    ramp(*RAMPS[name])
    body = falling(use_pulse=True, pulse_length=10)
    bake(body, ground())
    seconds, struck = seconds_by_frame(), [event.frame for event in body.carom.events()]
    for frame in frames(0.5):
        show(frame)
        since = min([seconds(frame) - seconds(each) for each in struck if each <= frame], default=9)
        assert body["carom_pulse"] == about(max(1 - 24 * since / 10, 0), 0.01)


@pytest.mark.parametrize("name", list(RAMPS)[1:])
def test_a_squash_shows_the_shape_of_the_same_moment(name):
    ramp(*RAMPS[name])
    seconds = seconds_by_frame()
    body, floor = falling(use_squash=True, use_flash=True), ground()
    floor.carom_collider.use_flash = True
    bake(body, floor)
    shapes = {frame: vertices_on(body, frame) for frame in frames(0.5)}
    scene().animation_data_clear()
    scene().carom.time_scale, scene().frame_end = 1, 73
    bake(body)
    # An impact at the very end has less time to be squashed in.
    for frame in (frame for frame in shapes if seconds(frame) <= max(seconds(49) - 0.25, 0)):
        assert shapes[frame] == about(vertices_on(body, 1 + 24 * seconds(frame)), 2e-3)


def test_a_tracer_slows_down_and_freezes_with_its_body():
    def reach(frame):
        show(frame)
        shown = (each.object for each in bpy.context.evaluated_depsgraph_get().object_instances)
        places = next(attribute(o.data, "position")[:, 0] for o in shown if o.type == "MESH" and "Path" in o.name)
        return places.min(), places.max()

    body = pellet((2, 0, 0), use_tracer=True, tracer_length=6)
    bake(body)
    ramp(*RAMPS["freeze"])
    bake(body)
    seconds = seconds_by_frame()
    for frame in (9, 12.5, 15, 23, 28, 40):
        assert reach(frame) == about((2 * seconds(frame) - 0.5, 2 * seconds(frame)), 2e-3)
    show(32)
    assert bpy.ops.carom.keep_and_continue() == {"FINISHED"}
    assert np.ptp(reach(20)) == about(0.5, 2e-3)


def test_a_path_has_the_frame_of_each_of_its_points():
    ramp(*RAMPS["freeze"])
    body = falling(use_path=True)
    bake(body, ground())
    data = body.carom.last_bake.path_object.data
    shown = [on_frame(body, frame) for frame in np.ravel(attribute(data, "frame")).tolist()]
    assert [point.position[:] for point in data.points] == about(shown, 1e-3)


@pytest.mark.parametrize("instances", [False, True])
@pytest.mark.parametrize("name", ["there and back", "freeze", "frozen start", "frozen end", "frozen throughout"])
def test_an_emission_is_the_same_shot(name, instances):
    def shown(frame):
        found = shown_instances(emitted_by(source)[0], frame) if instances else shown_objects(emitted_by(source), frame)
        return sorted(np.array(matrix)[:3, 3].round(4).tolist() for matrix in found)

    ramp(*RAMPS[name])
    seconds = seconds_by_frame()
    source, floor = falling(emit_launch_frames=30, emit_spread=0.5, emit_instances=instances), ground()
    source.carom.emit_subframes, source.carom.use_hide = name != "frozen throughout", True
    source.carom.emit_count = 40
    emit(source, floor)
    ramped = {frame: shown(frame) for frame in (12, 20, 33, 48)}
    scene().animation_data_clear()
    scene().carom.time_scale = 1
    emit(source, floor)
    for frame, places in ramped.items():
        assert places == about(shown(1 + 24 * seconds(frame)), 1e-3)


def test_instances_live_and_shrink_by_simulated_time():
    ramp(*RAMPS["freeze"])
    source = falling(emit_instances=True, emit_count=3, emit_lifetime=20, emit_shrink=0.5, use_hide=True)
    emit(source, ground())
    seconds, (instancer,) = seconds_by_frame(), emitted_by(source)
    for frame in (5, 14, 24, 30, 36):
        size = np.linalg.norm(np.array(shown_instances(instancer, frame)[0])[:3, 0])
        assert size / np.array(source.matrix_world)[0, 0] == about(1 - 0.5 * 24 * seconds(frame) / 20, 5e-3)
    assert not len(shown_instances(instancer, 39))


@pytest.mark.slow
def test_an_export_plays_the_ramp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ramp(*RAMPS["freeze"])
    body = falling()
    bake(body, ground())
    baked = [on_frame(body, frame) for frame in frames(0.5)]
    choose(body)
    save()
    run_in_blender(checkout.ROOT / "tests/export_and_import.py", tmp_path, "{}")
    for kind in ("glb", "fbx"):
        load(f"{kind}.blend")
        shown = [on_frame(bpy.data.objects["Pellet"], frame) for frame in np.arange(1, 49.1, 0.5)]
        assert shown == about(baked, 2e-3)
