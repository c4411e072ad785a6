"""Keeps the effects on colliders from playing while many frames are visited, each of which they would slow."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..animation.own_modifiers import MADE_FOR, input_path, recoil_modifiers, set_input
from ..animation.timeline import Timeline
from .selection import GLOW


@contextmanager
def resting_effects(timeline: Timeline) -> Iterator[None]:
    """Hides each glow and cuts each recoil from its keys. Work that pauses would show that, so it keeps them."""
    objects: Any = () if timeline.may_pause else timeline.scene.objects
    recoils: list[Any] = []
    with ExitStack() as undo:
        for obj in [obj for obj in objects if obj.modifiers and not obj.library]:
            if obj.get(MADE_FOR) == GLOW and not obj.hide_viewport:
                undo.callback(setattr, obj, "hide_viewport", False)
                obj.hide_viewport = True
            recoils += recoil_modifiers(obj)
        # Even while its modifier is off, the keys would have Blender evaluate the collider on each frame.
        undo.callback(
            _set_offsets, recoils, [each.id_data.path_resolve(input_path(each, "Offset")) for each in recoils]
        )
        _set_offsets(recoils, [None] * len(recoils))
        yield


def _set_offsets(recoils: list[Any], offsets: list[Any]) -> None:
    for modifier, offset in zip(recoils, offsets, strict=True):
        set_input(modifier, "Offset", offset)
    if recoils:
        # This has Blender look again at what depends on what, which setting an input does not.
        recoils[0].node_group = recoils[0].node_group
