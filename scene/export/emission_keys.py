"""The keys of each instance of an emission, read from the spans that its mesh stores."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ..animation.key_times import safe_gap
from ..animation.own_modifiers import effect_of, input_path
from ..emit.playback_nodes import CHANNELS, CONTROLS, FROM, FROM_LATE, UNTIL, UNTIL_LATE, channel_starts, read_attribute
from ..probe.selection import INSTANCER
from .linear_keys import LOCATION, LinearTrack, Visibility, corners_in, fitted, matrices_of, quaternions


def emission_modifier(obj: Any) -> Any:
    """Returns the modifier that plays an emission. Returns None if there is none, or others may change its result."""
    rendered = [modifier for modifier in obj.modifiers if modifier.show_render]
    is_plain = len(rendered) == 1 and effect_of(rendered[0]) == INSTANCER
    return rendered[0] if is_plain and FROM in obj.data.attributes and shape_of(rendered[0]) else None


def shape_of(modifier: Any) -> Any:
    """Returns the object that an emission's modifier makes instances of."""
    return modifier.id_data.path_resolve(input_path(modifier, "Object"))


class _Spans:
    """Cubic Bezier spans of three values."""

    def __init__(self, knots: Floats, controls: Floats) -> None:
        self.knots, self._controls = knots, controls

    def at(self, frames: Floats) -> Floats:
        knots = self.knots
        rows = (np.searchsorted(knots, frames, side="right") - 1).clip(0, len(knots) - 2)
        lengths = knots[rows + 1] - knots[rows]
        u = np.divide(frames - knots[rows], lengths, out=np.ones(len(rows)), where=lengths > 0.0).clip(0.0, 1.0)
        weights = np.stack([(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u**2 * (1 - u), u**3], axis=1)
        return np.asarray((weights[..., None] * self._controls[rows]).sum(axis=1))


def instance_tracks(modifier: Any, frames: Floats, stretch: float) -> Iterator[tuple[int, LinearTrack]]:
    """Yields the number and the keys of each instance that shows in these frames, in the instancer's space."""
    mesh, middle = modifier.id_data.data, np.array(modifier.id_data.path_resolve(input_path(modifier, "Centre")))
    first, after = read_attribute(mesh, FROM), read_attribute(mesh, UNTIL)
    starts, ends = first - read_attribute(mesh, FROM_LATE), after - read_attribute(mesh, UNTIL_LATE)
    controls = np.stack([read_attribute(mesh, name) for name in CONTROLS], axis=1)
    numbers = read_attribute(mesh, "id")
    channels = np.split(np.arange(len(first)), channel_starts(mesh))
    for index in range(0, len(channels), CHANNELS):
        own = channels[index : index + CHANNELS]
        spans = [_Spans(np.append(starts[rows], ends[rows[-1]]) / stretch, controls[rows]) for rows in own]
        if spans[0].knots[0] <= frames[-1] and spans[0].knots[-1] >= frames[0]:
            yield int(numbers[own[0][0]]), _track(spans, middle, frames)


def _track(spans: list[_Spans], middle: Floats, frames: Floats) -> LinearTrack:
    """Returns the keys of one instance's origin, hidden before its launch and after its end."""
    centre, euler, scale = spans

    def poses(frames: Floats) -> Floats:
        found = np.hstack([centre.at(frames), quaternions(euler.at(frames), "XYZ"), scale.at(frames)])
        found[:, LOCATION] -= matrices_of(found)[:, :3, :3] @ middle
        return found

    born, last = centre.knots[0], centre.knots[-1]
    switches = np.array((born, last + safe_gap(frames[0], frames[-1])))
    visibility = Visibility(bool(born <= frames[0]), switches[(switches > frames[0]) & (switches <= frames[-1])])
    return fitted(poses, corners_in(frames, centre.knots, euler.knots)).hidden_by(visibility)
