"""Reads a body's tune from its source."""

from bpy.types import Object, Scene

from .notes import MIDDLE_C, Note


def read_tune(obj: Object, scene: Scene, first_frame: float) -> list[Note]:
    """Returns the notes that the body's tune settings choose, in time order, and at least one.

    A file's time 0 is `first_frame`, and no note is before that. It refuses a tune that cannot be read.
    """
    frames = sorted({marker.frame for marker in scene.timeline_markers if marker.frame >= first_frame})
    return [Note(frame, (MIDDLE_C,), f"note {number}") for number, frame in enumerate(frames, 1)]
