"""Removes the sound strips of formats 1 to 6, whose bakes have one for each impact."""

from collections.abc import Collection
from typing import Any

import bpy

from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import frame_rate
from ..sound.strips import extent, strips_of


def remove_sounds(scene: Any, names: Collection[str]) -> None:
    """Removes Carom's strips of these names. One that was renamed, or put in a meta strip, is the user's and stays."""
    if not names:
        return
    strips, used = strips_of(scene), set()
    for strip in [strip for strip in strips if strip.name in names and MADE_FOR in strip]:
        used.add(strip.sound.session_uid if strip.sound else None)
        strips.remove(strip)
    # In format 1 Carom made the strips' Sounds too.
    if unused := [s for s in bpy.data.sounds if s.session_uid in used and not s.users and s.get(MADE_FOR)]:
        bpy.data.batch_remove(unused)


def starting_after(scene: Any, names: Collection[str], frame: float) -> list[str]:
    """Returns the names of those of these strips whose sound starts at or after a frame of the scene."""
    named, fps = (strip for strip in strips_of(scene) if strip.name in names), frame_rate(scene)
    return [strip.name for strip in named if extent(strip)[0] + getattr(strip, "sound_offset", 0.0) * fps >= frame]
