"""Keys that hide a body before its first frame and after its last, in the viewport and in renders."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from ...physics.fit.spans import Span, Spline
from ..animation.actions import played_curves
from ..animation.clock import Clock
from ..animation.effect_keys import is_generated, remove_keys, set_keys
from ..animation.key_tables import CONSTANT, INTERPOLATION, tables_of
from ..animation.key_times import safe_gap
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import HIDING_PATHS, set_hidden
from ..probe.animation_probe import live_drivers
from ..properties.settings import settings_of


def check_hiding(obj: Any) -> None:
    """Refuses a body whose visibility the artist has keyed or driven."""
    is_ours = settings_of(obj).last_bake.made_hiding
    own = [curve for curve in played_curves(obj) if not (is_ours or is_generated(curve))] + live_drivers(obj)
    if any(curve.data_path in HIDING_PATHS for curve in own):
        raise RefusalError(
            say(
                '"{name}" has keys or a driver of its own on its visibility. '
                "Delete them, or switch off Hide Outside Range",
                name=obj.name,
            )
        )


def write_hiding(obj: Any, clock: Clock, timeline: Timeline) -> list[float]:
    """Keys a body to show only from its launch to its last frame.

    Returns the frames of the artist's keys that it has put aside.
    """
    record = settings_of(obj).last_bake
    if not record.made_hiding:
        record.made_hiding, record.hidden_before = True, [getattr(obj, path) for path in HIDING_PATHS]
    gone = float32.rounded(clock.end + safe_gap(clock.start, clock.end))
    shown = clock.launch
    spans = Span.held(clock.start - 1.0, shown, (1.0,), (0.0,)), Span.held(shown, gone, (0.0,), (1.0,))
    keys = tables_of(Spline.of(spans))
    keys[..., INTERPOLATION] = CONSTANT
    return [frame for path in HIDING_PATHS for frame in set_keys(obj, path, keys, timeline)]


def remove_hiding(bodies: Sequence[Object], timeline: Timeline) -> None:
    """Removes the visibility keys that a bake made, and restores the visibility from before it."""
    before = {}
    for obj in bodies:
        if (record := settings_of(obj).last_bake).made_hiding:
            for path in HIDING_PATHS:
                remove_keys(obj, path, timeline)
            before[obj], record.made_hiding = record.hidden_before[:], False
    for index, path in enumerate(HIDING_PATHS):
        set_hidden(path, {obj: flags[index] for obj, flags in before.items()})
