"""Sound strips on the scene's sequencer, on every version of Blender."""

from typing import Any

import bpy

# The number of channels in Blender's sequencer.
_CHANNELS = 128


def strips_of(scene: Any) -> Any:
    """Returns the scene's top-level strips. Asking gives no sequencer to a scene that has none."""
    if not (editor := scene.sequence_editor):
        return ()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def extent(strip: Any) -> tuple[int, int]:
    """Returns a strip's start and end frames."""
    if hasattr(strip, "left_handle"):
        return strip.left_handle, strip.right_handle
    return strip.frame_final_start, strip.frame_final_end


def set_start(strip: Any, frame: int) -> None:
    setattr(strip, "left_handle" if hasattr(strip, "left_handle") else "frame_final_start", frame)


def set_end(strip: Any, frame: int) -> None:
    setattr(strip, "right_handle" if hasattr(strip, "right_handle") else "frame_final_end", frame)


def free_channel(scene: Any) -> int | None:
    """Returns the lowest channel that holds no strip and is not muted or locked, or None."""
    taken = {strip.channel for strip in strips_of(scene)}
    channels = scene.sequence_editor.channels if scene.sequence_editor else ()
    taken.update(number for number, channel in enumerate(channels) if channel.mute or channel.lock)
    return next((number for number in range(1, _CHANNELS + 1) if number not in taken), None)


def add_sound_strip(scene: Any, name: str, path: str, channel: int, frame: int) -> Any:
    """Adds a strip that plays a file from a frame on, and returns it. It comes with a Sound of its own."""
    scene.sequence_editor_create()
    strip = strips_of(scene).new_sound(name, path, channel, frame)
    strip.select = False
    _show_in_sequencer(scene)
    return strip


def _show_in_sequencer(scene: Any) -> None:
    """Makes this the sequencer's scene in the workspaces that have none.

    From Blender 5 on, a sequencer shows the scene that its workspace names, and at first there is none.
    """
    workspaces: Any = bpy.data.workspaces
    for workspace in workspaces:
        if getattr(workspace, "sequencer_scene", scene) is None and not workspace.library:
            workspace.sequencer_scene = scene
