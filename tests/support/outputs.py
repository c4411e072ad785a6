"""What a bake makes besides the motion."""

import wave
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from .build import ground, launch, primitive, scene
from .playback import key_dump, show


def bouncer(**settings):
    """A sphere of radius 0.25 that falls 1.25 under a gravity of 10: it lands after 0.5 s, 1.1 s and 1.46 s."""
    scene().gravity, scene().frame_end = (0, 0, -10), 38
    body = primitive("uv_sphere", radius=0.25, location=(0, 0, 1.5))
    body.name = "Ball"
    return launch(body, (1, 0, 0), mode="ROLL", friction=0, **settings), ground()


LANDINGS = 1 + 24 * np.array((0.5, 1.1, 1.46))
SPEEDS = np.array((5, 3, 1.8))


def vertices_on(obj, frame):
    """As evaluated, in the world."""
    show(frame)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([(*vertex.co, 1) for vertex in evaluated.data.vertices])
    return points @ np.array(evaluated.matrix_world, float)[:3].T


def attribute(data, name):
    return np.array([item.vector[:] if hasattr(item, "vector") else item.value for item in data.attributes[name].data])


def click_file(folder, seconds=0.25):
    """At the scene's own rate, since Blender's resampler drops the last samples of a sound."""
    with wave.open(str(folder / "click.wav"), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes(b"\0\x20" * round(48000 * seconds))
    return str(folder / "click.wav")


def strips():
    editor = scene().sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def mixdown():
    """What Blender plays from the scene's first frame: a row for each sample, a column for each speaker."""
    with TemporaryDirectory() as folder:
        bpy.ops.sound.mixdown(filepath=f"{folder}/mix.wav", container="WAV", codec="PCM", format="S16", accuracy=16)
        with wave.open(f"{folder}/mix.wav") as file:
            return np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, file.getnchannels()) / 32768


def heard():
    """For each `click_file` in the mixdown: its start and length in seconds, and its share of the full level."""
    levels = mixdown()[:, 0] / (0.25 * 0.5**0.5)
    edges = np.flatnonzero(np.diff(levels > 0.02, prepend=False, append=False)).reshape(-1, 2)
    return np.array([(a / 48000, (b - a) / 48000, np.median(levels[a:b])) for a, b in edges]).reshape(-1, 3)


def inventory():
    kinds = ("objects", "meshes", "hair_curves", "materials", "node_groups", "actions", "sounds", "collections")
    objects = {
        obj.name: (obj.modifiers.keys(), key_dump(obj), "carom_pulse" in obj, len(obj.material_slots))
        for obj in bpy.data.objects
    }
    markers = sorted((marker.frame, marker.name) for marker in scene().timeline_markers)
    return [sorted(getattr(bpy.data, kind).keys()) for kind in kinds], objects, markers, sorted(strips().keys())
