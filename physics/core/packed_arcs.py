"""A trajectory's arcs in arrays. A heap records millions, which would not all fit in memory as objects."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arcs import Arc, number_at, position_on
from .model import Stride, Trajectory, note_times
from .vectors import Vec

#: One arc, which lasts until the next begins. The motion is its velocity, acceleration, spin and the spin's rate.
PACKED_ARC = np.dtype([("start", "f8"), ("position", "f8", 3), ("motion", "f4", (4, 3)), ("is_step", "?")])

Packed = NDArray[Any]


def position_in(trajectory: Trajectory, time: float) -> Vec:
    """Returns the position at this time, whether that lies among the packed arcs or among the others."""
    arcs = trajectory.arcs
    for block in reversed(trajectory.packed) if time <= trajectory.packed_until else ():
        if place := int(block["start"].searchsorted(time, "right")):
            (arc,) = _arcs_of(block[place - 1 : place], [0.0])
            if arcs and arc.start <= arcs[number_at(arcs, time)].start <= time:
                break
            return arc.position_at(time - arc.start)
    return position_on(arcs, time)


def unpacked(trajectory: Trajectory, has_spin: bool) -> Trajectory:
    """Returns the trajectory with its packed arcs among the others. That is a copy, unless there are none."""
    if not trajectory.packed:
        return trajectory
    rows, own = np.concatenate(trajectory.packed), [arc for arc in trajectory.arcs if arc.duration > 0.0]
    own_strides = [
        stride for stride, arc in zip(trajectory.strides, trajectory.arcs, strict=False) if arc.duration > 0.0
    ]
    own_starts = [arc.start for arc in own]
    starts = rows["start"]
    next_own = np.append(own_starts, np.inf)[np.searchsorted(own_starts, starts)]
    ends = np.minimum(np.append(starts[1:], max(trajectory.packed_until, starts[-1])), next_own)
    rows, ends = rows[ends > starts], ends[ends > starts]
    starts, spins = rows["start"], rows["motion"][:, 2:]
    arcs = _arcs_of(rows, (ends - starts).tolist())
    turning = zip(_vectors(spins[:, 0]), _vectors(spins[:, 1]), repeat(()), repeat(None)) if has_spin else ()
    strides = list(map(partial(tuple.__new__, Stride), turning))
    times = starts.tolist()
    for number in range(len(own) - 1, -1, -1):
        place = bisect_left(times, own_starts[number])
        arcs.insert(place, own[number])
        strides[place:place] = own_strides[number : number + 1]
    steps = np.array((starts, ends))[:, rows["is_step"]]
    firsts = np.flatnonzero(steps[0] != np.append(np.nan, steps[1, :-1]))
    runs = zip(steps[0, firsts].tolist(), steps[1, np.roll(firsts, -1) - 1].tolist(), strict=True)
    stepped: list[tuple[float, float]] = []
    for start, end in sorted([*trajectory.stepped, *runs]):
        note_times(stepped, start, end)
    return replace(trajectory, arcs=arcs, strides=strides, stepped=stepped, packed=[], packed_until=-np.inf)


def _arcs_of(rows: Packed, durations: list[float]) -> list[Arc]:
    vectors = map(_vectors, (rows["position"], rows["motion"][:, 0], rows["motion"][:, 1]))
    return list(map(partial(tuple.__new__, Arc), zip(*vectors, durations, rows["start"].tolist(), strict=True)))


def _vectors(rows: NDArray[Any]) -> Any:
    return zip(*rows.T.tolist(), strict=True)
