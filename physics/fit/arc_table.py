"""A trajectory as arrays, for the work that treats all of its arcs at once."""

import math
from collections.abc import Sequence
from struct import Struct

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.model import Stride, Trajectory
from ..core.vectors import ZERO

# One arc as 24 doubles. Packing them is the quickest way from Python's floats to an array.
_ROW = Struct("24d")


class ArcTable:
    """A trajectory's arcs, with their spins and contact normals, as a structure of arrays.

    The last axis of every array runs through the arcs. `roughness` is that of a `Stride`, or NaN if it is unknown.
    """

    def __init__(self, trajectory: Trajectory) -> None:
        pack, rows = _ROW.pack, []
        for ((x, y, z), (vx, vy, vz), (ax, ay, az), duration, start), (spin, spin_rate, normals, roughness) in zip(
            trajectory.arcs, trajectory.strides or [Stride(ZERO)] * len(trajectory.arcs), strict=True
        ):
            (sx, sy, sz), (rx, ry, rz) = spin, spin_rate
            (nx, ny, nz), (mx, my, mz) = (normals[0], normals[-1]) if normals else (ZERO, ZERO)
            lean = math.nan if roughness is None else roughness
            rows.append(pack(
                x, y, z, vx, vy, vz, ax, ay, az, sx, sy, sz, rx, ry, rz, nx, ny, nz, mx, my, mz, duration, start, lean
            ))  # fmt: skip
        self._set_columns(np.frombuffer(b"".join(rows)).reshape(len(rows), -1).T.copy())
        #: Whether the arc starts with an impact, and whether its trajectory ends with it.
        self.struck, self.final = np.zeros((2, len(rows)), bool)
        impacts = self.start.searchsorted([impact.time for impact in trajectory.impacts])
        self.struck[impacts[impacts < len(rows)]] = self.final[-1] = True
        #: Whether the body was stepped during the arc, and whether something that moves was close.
        self.stepped, self.crowded = self.during(trajectory.stepped), self.during(trajectory.crowded)
        # These are fitted in their own frame, where it is known what is near.
        self.crowded |= self.during([(glide.start, glide.end) for glide in trajectory.glides])

    def _set_columns(self, columns: Floats) -> None:
        """Makes the named arrays, as views of one table of 24 rows."""
        self._columns, vectors = columns, columns[:-3].reshape(-1, 3, columns.shape[1])
        self._position, self.velocity, self.acceleration, self.spin, self.spin_rate = vectors[:5]
        #: Two for each arc, which are the same on one surface and zero in the air.
        self.normals: Floats = vectors[5:]
        self.duration, self.start, self.roughness = columns[-3:]

    @classmethod
    def joined(cls, tables: Sequence["ArcTable"]) -> "ArcTable":
        """Makes one table of several trajectories, end to end. `final` marks where each ends."""
        whole = cls.__new__(cls)
        whole._set_columns(np.concatenate([table._columns for table in tables], axis=1))
        flags = zip(*((table.struck, table.final, table.stepped, table.crowded) for table in tables), strict=True)
        whole.struck, whole.final, whole.stepped, whole.crowded = map(np.concatenate, flags)
        return whole

    def during(self, intervals: Sequence[tuple[float, float]]) -> Flags:
        """Whether the middle of each arc lies in one of these intervals. They must be in order."""
        if not intervals:
            return np.zeros(len(self.start), bool)
        inside: Flags = np.searchsorted(np.ravel(intervals), self.start + 0.5 * self.duration) % 2 == 1
        return inside

    def controls(self, arcs: Indices) -> Floats:
        """Returns the arcs' cubic Bezier control points, as (3, 4, n). An arc ends where the next begins."""
        first, velocity, acceleration = self._columns[:9].take(arcs, axis=1).reshape(3, 3, -1)
        third, final = self.duration[arcs] / 3.0, self.final[arcs]
        arriving = velocity + acceleration * (3.0 * third)
        onward = self._position.take(arcs + ~final, axis=1)
        last = np.where(final, first + (velocity + arriving) * (1.5 * third), onward)
        return np.stack((first, first + velocity * third, last - arriving * third, last), axis=1)
