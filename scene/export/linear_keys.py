"""Motion as linear keys of location, rotation and scale, which is what glTF and FBX players agree on.

A pose is a row of ten numbers: a location, a quaternion and a scale. Times are the scene's frames.
"""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FLOAT32_EPSILON, TINY
from ...physics.fit.orientation import product
from ..base.tolerances import UNMERGED

LOCATION = slice(0, 3)
ROTATION = slice(3, 7)
SCALE = slice(7, 10)
PARTS = LOCATION, ROTATION, SCALE
REST = np.array((0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0))
# In the world's units: how far the keyed location may be from the motion. A smaller value needs more keys.
STRAY = 1e-4
# In radians: how far the keyed rotation may be from the motion. Half of it is the share that a scale may be off by.
STRAY_ANGLE = 2e-3
# In radians: the same for a parent. It is tighter, since its turn also swings its children, perhaps from far away.
PARENT_STRAY_ANGLE = 2e-5
# In radians: up to this turn between keys, players that blend quaternions in different ways agree.
_LARGEST_TURN = 0.5
# In frames: no key is added nearer than this to another, since Blender's importers merge close keys.
_LEAST_GAP = 0.0125
# Shares of the time between two keys, where the motion is checked. Uneven, so that no whole turns can go unseen,
# not even a round hundred.
_PROBES = np.array((0.210031, 0.5, 0.77))
# Values that differ by less than this share of their size are the same but for rounding.
_ROUNDING = 16 * FLOAT32_EPSILON
# The share of its size that a hidden node shrinks to, since neither format keys visibility.
# At zero, FBX would lose its rotation.
_HIDDEN_SCALE = 1e-6

#: Gives the poses at some frames.
Source = Callable[[Floats], Floats]


class Keys(NamedTuple):
    """Linear keys of one property."""

    frames: Floats
    values: Floats  # a row for each frame

    def at(self, frames: Floats) -> Floats:
        return np.stack([np.interp(frames, self.frames, column) for column in self.values.T], axis=-1)

    def thinned(self) -> "Keys":
        """Returns the keys without those inside a stretch of equal values. If all are equal, one is left."""
        step = min(_ROUNDING * np.abs(self.values).max(), 0.1 * STRAY) + TINY
        if np.ptp(self.values, axis=0).max() <= step:
            return Keys(self.frames[:1], self.values[:1])
        changes = np.diff(np.round(self.values / step), axis=0).any(axis=1)
        kept = np.concatenate([[True], changes[:-1] | changes[1:], [True]])
        return Keys(self.frames[kept], self.values[kept])


class Visibility(NamedTuple):
    """When a node is shown: whether it is at first, and the frames at which that changes."""

    at_first: bool
    switches: Floats  # the frames from which it is the other way

    @classmethod
    def of(cls, frames: Floats, shown: Sequence[bool] | NDArray[np.bool_]) -> "Visibility":
        """Returns the visibility that is `shown` at each of the frames."""
        return cls(bool(shown[0]), frames[1:][np.diff(shown)])

    def at(self, frames: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.searchsorted(self.switches, frames, side="right") % 2 != self.at_first)


class LinearTrack(NamedTuple):
    """The keys of one node's transform."""

    location: Keys
    rotation: Keys
    scale: Keys

    @classmethod
    def through(cls, frames: Floats, poses: Floats) -> "LinearTrack":
        """Returns the track through these poses. Quaternions are negated where needed to blend the short way."""
        turns = poses[:, ROTATION]
        flips = np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0.0, -1.0, 1.0)
        parts = poses[:, LOCATION], turns * np.append(1.0, flips.cumprod())[:, None], poses[:, SCALE]
        return cls(*(Keys(frames, values).thinned() for values in parts))

    @classmethod
    def still(cls, pose: Floats = REST) -> "LinearTrack":
        """Returns a track that holds one pose."""
        return cls(*(Keys(np.zeros(1), pose[None, part]) for part in PARTS))

    def at(self, frames: Floats) -> Floats:
        """Returns the poses at these frames."""
        return np.hstack([self.location.at(frames), unit(self.rotation.at(frames)), self.scale.at(frames)])

    def hidden_by(self, visibility: Visibility) -> "LinearTrack":
        """Returns the track with its scale keyed to almost nothing while it is hidden."""
        if not len(visibility.switches):
            return self
        frames = key_frames(np.union1d(visibility.switches - UNMERGED, visibility.switches), self.scale.frames)
        shares = np.where(visibility.at(frames), 1.0, _HIDDEN_SCALE)
        return self._replace(scale=Keys(frames, self.scale.at(frames) * shares[:, None]))


def key_frames(needed: Floats, wanted: Floats) -> Floats:
    """Returns all the needed frames, and those of the wanted ones that are not too near to another, in order."""
    needed, wanted = np.unique(needed), np.unique(wanted)
    around = np.concatenate([[-np.inf], needed, [np.inf]])
    after = np.searchsorted(around, wanted)
    wanted = wanted[np.minimum(around[after] - wanted, wanted - around[after - 1]) >= _LEAST_GAP]
    return np.union1d(needed, wanted[np.diff(wanted, prepend=-np.inf) >= UNMERGED])


def corners_in(frames: Floats, needed: Floats, wanted: Floats) -> Floats:
    """Returns `key_frames` within the range of `frames`, with both of its ends."""
    first, last = frames[0], frames[-1]
    return key_frames(np.append(needed, (first, last)).clip(first, last), wanted.clip(first, last))


#: A fit under way. It yields the frames that it needs, is sent the poses there, and returns the keys.
Fitting = Generator[Floats, Floats, LinearTrack]


def fitting(corners: Floats, stray: float = STRAY, angle: float = STRAY_ANGLE) -> Fitting:
    """Keys the corners, and halves each stretch until it follows the motion. It yields frames, and is sent poses."""
    poses = yield corners
    frames, unchecked = corners, np.ones(len(corners) - 1, bool)
    while len(starts := np.flatnonzero(unchecked & (np.diff(frames) >= 2 * _LEAST_GAP))):
        probes = frames[starts, None] + (frames[starts + 1] - frames[starts])[:, None] * _PROBES
        true = (yield probes.ravel()).reshape(len(starts), len(_PROBES), -1)
        fails = _out_of_tolerance(poses[starts], poses[starts + 1], true, stray, angle)
        halved = starts[fails]
        frames = np.insert(frames, halved + 1, probes[fails, 1])
        poses = np.insert(poses, halved + 1, true[fails, 1], axis=0)
        unchecked = np.zeros(len(unchecked), bool)
        unchecked[halved] = True
        unchecked = np.insert(unchecked, halved, True)
    return LinearTrack.through(frames, poses)


def fitted(source: Source, corners: Floats, stray: float = STRAY, angle: float = STRAY_ANGLE) -> LinearTrack:
    """Returns the track that `fitting` makes, taking its poses from `source`."""
    work = fitting(corners, stray, angle)
    frames = next(work)
    while True:
        try:
            frames = work.send(source(frames))
        except StopIteration as finished:
            track: LinearTrack = finished.value
            return track


def _out_of_tolerance(first: Floats, last: Floats, true: Floats, stray: float, angle: float) -> NDArray[np.bool_]:
    """Returns for each stretch whether the blend of its ends misses the poses at the probes, or it turns too far."""
    last[:, ROTATION] *= np.where((first * last)[:, ROTATION].sum(axis=1, keepdims=True) < 0.0, -1.0, 1.0)
    blend = first[:, None] + (last - first)[:, None] * _PROBES[:, None]
    place, size, off_place, off_size = (
        np.linalg.norm(values[..., part], axis=-1) for values in (true, blend - true) for part in (LOCATION, SCALE)
    )
    # Far from the origin, float32 itself is coarser than the tolerance.
    misses = (off_place > stray + 4 * FLOAT32_EPSILON * place) | (off_size > 0.5 * angle * size)
    misses |= _angle(unit(blend[..., ROTATION]), true[..., ROTATION]) > angle
    return np.asarray(misses.any(axis=1) | (_angle(first[:, ROTATION], last[:, ROTATION]) > _LARGEST_TURN))


def _angle(first: Floats, second: Floats) -> Floats:
    """Returns the angles of the rotations between unit quaternions, in radians."""
    chord = np.minimum(np.linalg.norm(first - second, axis=-1), np.linalg.norm(first + second, axis=-1))
    return np.asarray(4.0 * np.arcsin(0.5 * chord))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), TINY))


def quaternions(values: Floats, mode: str) -> Floats:
    """Returns unit quaternions for rows of a rotation channel's values, in any of Blender's rotation modes."""
    if mode == "QUATERNION":
        return np.where(values.any(axis=1, keepdims=True), unit(values), REST[ROTATION])
    if mode == "AXIS_ANGLE":
        return quaternions(_about(unit(values[:, 1:]), values[:, :1]), "QUATERNION")
    first, second, third = (_about(np.eye(3)[axis], values[:, axis, None]) for axis in map("XYZ".index, mode))
    return product(third, product(second, first))


def _about(axes: Floats, angles: Floats) -> Floats:
    """Returns the quaternions of rotations about unit axes."""
    return np.hstack([np.cos(0.5 * angles), axes * np.sin(0.5 * angles)])


def matrices_of(poses: Floats) -> Floats:
    """Returns a 4 by 4 matrix for each pose."""
    real, vector = poses[:, 3, None, None], poses[:, 4:7]
    crossing = np.cross(np.eye(3), vector[:, None])
    matrices = np.tile(np.eye(4), (len(poses), 1, 1))
    matrices[:, :3, :3] = (np.eye(3) + 2.0 * (real * crossing + crossing @ crossing)) * poses[:, None, SCALE]
    matrices[:, :3, 3] = poses[:, LOCATION]
    return matrices


def poses_of(matrices: Floats) -> Floats:
    """Returns a pose for each 4 by 4 matrix.

    A shear is lost. A mirrored matrix gets three negative scales, as in Blender.
    """
    axes = matrices[:, :3, :3].transpose(0, 2, 1)
    signs = np.where(np.linalg.det(axes) < 0.0, -1.0, 1.0)[:, None]
    scales, axes = np.linalg.norm(axes, axis=2) * signs, unit(axes) * signs[:, None]
    # An axis that is scaled to nothing takes its direction from the other two.
    axes = np.where(scales[..., None] == 0.0, np.cross(axes[:, (1, 2, 0)], axes[:, (2, 0, 1)]), axes)
    # Each row of this table is a multiple of the quaternion. The one with the largest diagonal is the most exact.
    trace, table = np.trace(axes, axis1=1, axis2=2), np.empty((len(axes), 4, 4))
    table[:, 0, 0] = 1.0 + trace
    table[:, 0, 1:] = table[:, 1:, 0] = axes[:, (1, 2, 0), (2, 0, 1)] - axes[:, (2, 0, 1), (1, 2, 0)]
    table[:, 1:, 1:] = axes + axes.transpose(0, 2, 1) + (1.0 - trace)[:, None, None] * np.eye(3)
    best = table[np.arange(len(table)), table.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    return np.hstack([matrices[:, :3, 3], unit(best), scales])
