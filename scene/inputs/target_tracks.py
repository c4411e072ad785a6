"""The path of a target's origin, or of the head of one of its bones, and how it turns."""

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...physics import Arc, Piece
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO, Vec, as_vec, with_length
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.visibility import revealed
from ..probe.animation_probe import AnimationProbe
from ..probe.dependencies import influences, key_frames
from .geometry import Reading
from .motion_sampling import sample
from .point_tracks import PointTrack


class TargetPath(NamedTuple):
    """A point's arcs on the shared clock. If it moves, `pieces` has its sampled matrices."""

    arcs: Sequence[Arc]
    pieces: Sequence[Piece] = ()
    #: If it moves and the clock has a ramp: its arcs as they are timed without that.
    unramped: Sequence[Arc] = ()

    @classmethod
    def still(cls, place: Vec, clock: Clock) -> "TargetPath":
        """Makes the path of a point that stands still, from before the clock's start to its end."""
        return cls([Arc(place, ZERO, ZERO, clock.duration + 1.0, -1.0)])

    def at(self, time: float) -> Vec:
        return position_on(self.arcs, time)

    def as_shown_on(self, frame: float, clock: Clock) -> "TargetPath":
        """Returns the path for a pin on this frame. In a freeze, the time alone would not tell where the point is."""
        if self.unramped and any(first <= frame <= last for first, last in clock.freezes()):
            return self.still(position_on(self.unramped, clock.without_ramp().time(frame)), clock)
        return self

    def with_spins(self) -> tuple[list[Arc], list[Vec]]:
        """Returns its arcs, cut at each sample, and for each the steady spin that takes it to the next sample."""
        arcs, spins = [], []
        for piece, arc in zip(self.pieces, self.arcs, strict=False):
            for half in range(1 if piece.is_still() else 2):
                start, end = (piece.times[0], piece.times[2]) if piece.is_still() else piece.times[half : half + 2]
                arcs.append(arc.between(start, end))
                spins.append(_spin(piece.placements[half].matrix, piece.placements[half + 1].matrix, end - start))
        return (arcs, spins) if arcs else (list(self.arcs), [ZERO])


def _spin(first: Floats, last: Floats, duration: float) -> Vec:
    """Returns the angular velocity that turns one matrix into the other in this time."""
    if (first[:, :3] == last[:, :3]).all():
        return ZERO
    before, after = (Matrix(matrix[:, :3].tolist()).to_quaternion() for matrix in (first, last))
    w, x, y, z = (after @ before.conjugated())[:]
    return with_length((x, y, z), math.copysign(2.0 * math.atan2(math.hypot(x, y, z), abs(w)), w) / duration)


class _TargetTrack(PointTrack):
    def __init__(self, obj: Object, bone: str, frames: tuple[int, int], radius: float, knots: set[float]) -> None:
        super().__init__(obj, frames, radius, knots)
        self._bone = bone

    def matrix_of(self, evaluated: Any) -> Floats:
        matrix = super().matrix_of(evaluated)
        return matrix @ np.array(evaluated.pose.bones[self._bone].matrix, np.float64) if self._bone else matrix


def read_target(
    target: Object,
    bone: str,
    frames: tuple[float, float],
    knots: set[float],
    radius: float,
    timeline: Timeline,
    probe: AnimationProbe,
    clock: Clock,
) -> Generator[float, None, TargetPath]:
    """Reads a target's path from a little before the first of the frames to a little after the last.

    It is exact at the `knots`. A target that moves is sampled by itself, so that no other changes its samples.
    """
    whole = math.ceil(frames[0]) - 1, math.floor(frames[1]) + 1
    if probe.changes(target):
        track = _TargetTrack(target, bone, whole, radius, knots | key_frames(influences(target)))
        yield from (0.0 for _ in sample([track], timeline, clock))
        return TargetPath(track.arcs(), track.pieces, track.unramped.arcs() if track.unramped else ())
    with revealed(timeline.scene, timeline.view_layer, [target]):
        reading = Reading(timeline.depsgraph(), {target})
        placement = _TargetTrack(target, bone, whole, radius, knots).read(reading, frames[0])
    return TargetPath.still(as_vec(placement.in_world()[0].tolist()), clock)
