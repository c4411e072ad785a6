"""Bakes with sound in the Blender application, and shows the settings of sound: `make test-ui`."""

import math
import sys
import wave
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driving import ball, install, photograph, press, run, select, toggle

# In pixels below the sidebar's top, with a collider selected: the header of its Sound.
SOUND_ROW = 257


def pitch_heard():
    """The strongest frequency in the first second of Blender's mixdown."""
    bpy.ops.sound.mixdown(filepath=(path := f"{bpy.app.tempdir}mix.wav"), container="WAV", codec="PCM", format="S16")
    yield 1.0
    with wave.open(path) as file:
        return np.abs(np.fft.rfft(np.frombuffer(file.readframes(48000), "<i2")[::2])).argmax()


def steps():
    yield from install()
    bpy.ops.mesh.primitive_plane_add(size=40)
    floor = bpy.context.view_layer.objects.active
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.3, location=(0, 0, 2))
    bpy.context.view_layer.objects.active.name = "Ball"
    settings = ball().carom
    settings.enabled, settings.use_gravity, settings.speed, settings.use_sound = True, True, 1, True
    floor.select_set(True)
    yield from photograph("before_sound")
    yield from press("LEFTMOUSE")
    yield 1.0
    assert abs((yield from pitch_heard()) - 262) < 2, "The chime is not middle C"
    with wave.open(path := f"{bpy.app.tempdir}a.wav", "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(math.tau * 440 * np.arange(9000) / 44100)).astype("<i2").tobytes())
    floor.carom_collider.sound_path, floor.carom_collider.pitch = path, 12
    yield from press("LEFTMOUSE")
    yield 1.0
    assert abs((yield from pitch_heard()) - 880) < 2, "The floor's own sound is not heard an octave up"
    yield from press("Z", ctrl=True)
    assert abs((yield from pitch_heard()) - 262) < 2, "Undo did not bring the chime back"
    yield from toggle("Motion", "Colliders", "Target", "Effects")
    yield from photograph("sound_of_a_body")
    select(floor := bpy.data.objects["Plane"])
    floor.carom_collider.chord = "C E"
    yield from photograph("surface")
    yield from press("LEFTMOUSE", 0.5, SOUND_ROW)
    yield from photograph("sound_of_a_surface")


run(steps())
