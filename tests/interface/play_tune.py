"""Builds a track from a MIDI file with the installed zip in the Blender application: `make test-ui`."""

import sys
import wave
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driving import ROOT, ball, in_viewport, install, is_running, photograph, press, run, toggle

# In pixels below the sidebar's top, with only Music open.
BUILD_ROW = 565


def build():
    yield from press("LEFTMOUSE", 0.4, BUILD_ROW)
    while is_running("build_track"):
        yield 0.1
    return [event.frame for event in ball().carom.events()]


def steps():
    yield from install()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.04)
    bpy.context.view_layer.objects.active.name = "Ball"
    settings = ball().carom
    settings.enabled, settings.mode, settings.speed = True, "ROLL", 0
    settings.tune_filepath = str(ROOT / "examples/ode_to_joy.mid")
    yield from photograph("before_music")
    yield from toggle("Motion", "Colliders", "Target", "Music")
    yield from photograph("music")
    frames = yield from build()
    assert len(frames) == 62 and abs(frames[12] - (1 + 13 * 0.4 * 24)) < 0.024, "The tune is not played on time"
    assert str(Path(bpy.utils.user_resource("EXTENSIONS"))) in sys.modules["mido"].__file__, "mido is not the zip's"
    bpy.ops.sound.mixdown(filepath=(path := f"{bpy.app.tempdir}mix.wav"), container="WAV", codec="PCM", format="S16")
    yield 1.0
    with wave.open(path) as file:
        first = np.frombuffer(file.readframes(36000), "<i2")[::2]
    assert abs(np.abs(np.fft.rfft(first, 48000)).argmax() - 659) < 3, "The first note is not heard"
    place = bpy.data.objects["Ball Plate 30"].location.copy()
    settings.track_seed = 1
    yield from build()
    assert len(bpy.data.objects) == 63 and bpy.data.objects["Ball Plate 30"].location != place
    with in_viewport():
        bpy.ops.view3d.view_axis(type="FRONT")
        bpy.ops.view3d.view_all()
    yield from photograph("track")
    yield from press("Z", ctrl=True)
    assert bpy.data.objects["Ball Plate 30"].location == place, "Undo did not bring the first track back"


run(steps())
