"""Where baked bodies go as they play now, and when two paths first touch. It errs on the side of touching."""

import math
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene, ViewLayer
from mathutils import Vector

from ...physics import Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.arrays import Floats
from ...physics.core.segments import distance_between, least_distances
from ...physics.core.vectors import ZERO, Vec, as_vec
from ..animation.actions import curves_for, strips_animate
from ..animation.key_tables import LEFT_VALUE, RIGHT_VALUE, TIME, VALUE, read_keys
from ..animation.own_animation import OwnAnimation
from ..animation.timeline import Timeline
from ..base.visibility import revealed
from ..inputs.shot import Shot
from ..probe.animation_probe import AnimationProbe, is_animated
from ..properties.settings import settings_of
from .kept_shots import baked_shape

# Spheres that come within this share of the smaller radius may touch: keys stray a little from the true path.
_CONTACT_MARGIN = 0.05
# Spheres that start deeper in each other than this share of the smaller radius pass through until they are clear.
_PASS_THROUGH_DEPTH = 0.5
# In its reaches: a solid with pins counts as a sphere of this radius. A near miss changes its steps and so its tumble,
# and what Solve has found holds only among the same bodies.
_NEAR_MISS = 3.0


class SampledPath(NamedTuple):
    """The path of a sphere's centre in the world, or of a capsule's lower one, as straight lines between samples."""

    frames: Floats
    centres: Floats
    radius: float  # for a solid: that of a sphere round it, however it turns
    segment: Vec
    #: How far the true path may bulge out between two centres.
    sag: float
    is_solid: bool

    @classmethod
    def through(cls, frames: Floats, centres: Floats, radius: float, segment: Vec, is_solid: bool) -> "SampledPath":
        """Makes a path through these centres, and estimates its sag.

        Every second frame must lie halfway between its neighbours.
        """
        bulges = centres[1::2] - 0.5 * (centres[:-1:2] + centres[2::2])
        sag = min(float(np.linalg.norm(bulges, axis=1).max()) / 2, radius)
        return cls(frames, centres, radius, segment, sag, is_solid)

    def box(self) -> Floats:
        """Returns the lowest and highest corner of a box round all that the body may touch."""
        return _box_round(self.centres, self.segment, (1.0 + _CONTACT_MARGIN) * self.radius + self.sag)

    def at(self, frames: Floats) -> Floats:
        """Returns the centres at these frames, by linear interpolation."""
        return np.column_stack([np.interp(frames, self.frames, axis) for axis in self.centres.T])


def _box_round(centres: Floats, segment: Vec, reach: float) -> Floats:
    """Returns the lowest and highest corner of a box round all that is within reach of the segment from any centre."""
    low, high = centres.min(axis=0) + np.minimum(segment, 0.0), centres.max(axis=0) + np.maximum(segment, 0.0)
    return np.array([low - reach, high + reach])


def first_contact_frame(a: SampledPath, b: SampledPath) -> float:
    """Returns the frame that starts the first step in which two bodies may touch, or infinity."""
    frames = np.union1d(a.frames, b.frames)
    frames = frames[(frames >= max(a.frames[0], b.frames[0])) & (frames <= min(a.frames[-1], b.frames[-1]))]
    if len(frames) < 2:
        return math.inf
    offsets, smaller = a.at(frames) - b.at(frames), min(a.radius, b.radius)
    distances = least_distances(offsets[:-1].T, np.diff(offsets, axis=0).T, a.segment, b.segment)
    touching = distances <= a.radius + b.radius + _CONTACT_MARGIN * smaller + a.sag + b.sag
    at_first = distance_between(as_vec(offsets[0].tolist()), a.segment, ZERO, b.segment)
    # What starts deep in the sphere round a solid may well be lying on it.
    if at_first < a.radius + b.radius - _PASS_THROUGH_DEPTH * smaller and not (a.is_solid or b.is_solid):
        touching &= np.logical_or.accumulate(~touching)
    return float(frames[touching.argmax()]) if touching.any() else math.inf


def simulated_path(shot: Shot, trajectory: Trajectory) -> SampledPath:
    """Samples a trajectory that has just been simulated, and has no keys yet."""
    clock, arcs = shot.clock, trajectory.arcs
    frames = _sample_frames([clock.frame(arc.start) for arc in arcs], clock.launch, clock.end)
    centres = [position_on(arcs, clock.time(frame)) for frame in frames.tolist()]
    radius = shot.body.reach * (_NEAR_MISS if shot.solid and shot.solid.is_directed else 1.0)
    return SampledPath.through(frames, np.array(centres), radius, shot.body.segment, bool(shot.solid))


def _sample_frames(corners: Sequence[float], first: float, last: float) -> Floats:
    """Returns the frames to sample: the ends, the corners, the whole frames, and one halfway between each two."""
    knots = np.unique(np.clip([first, last, *corners, *range(math.ceil(first), math.ceil(last))], first, last))
    frames: Floats = np.interp(np.arange(2 * len(knots) - 1) / 2, np.arange(len(knots)), knots)
    return frames


class BakedPath:
    """The path that a body plays now. It has been baked, or waits where Keep and Continue has left it."""

    def __init__(self, obj: Any, own: OwnAnimation, probe: AnimationProbe, scene: Scene) -> None:
        self.obj, self.own, settings = obj, own, settings_of(obj)
        ranged = scene if settings.use_scene_range else settings
        #: The range that its next bake would have.
        self._range = ranged.frame_start, max(ranged.frame_end, ranged.frame_start + 1)
        shape, vectors = baked_shape(obj), ("middle", "offset", "segment")
        middle, self.offset, self.segment = (as_vec(shape.get(name, ZERO)) for name in vectors)
        self.radius, self.middle = shape.get("reach") or shape["radius"] + settings.margin, Vector(middle)
        self._is_solid = bool(shape.get("reach"))
        self.radius *= _NEAR_MISS if self._is_solid and settings.is_directed() else 1.0
        is_held = obj.constraints or (obj.parent and (obj.parent_type != "OBJECT" or probe.changes(obj.parent)))
        is_offset = any(self.middle[:]) or is_animated(obj, ("delta_location",)) or strips_animate(obj, "location")
        #: Whether its location keys alone say where it is.
        self.is_plain = not (is_held or is_offset) and len(curves_for(obj, "location")) == 3

    @cached_property
    def frames(self) -> Floats:
        """The frames at which to sample it."""
        if "location" not in self.own.baked:
            keys = (read_keys(curve)[:, TIME].tolist() for curve in curves_for(self.obj, "location").values())
            return _sample_frames([frame for frames in keys for frame in frames], *self._range)
        channel, shift = self.own.baked["location"], self.own.shift("location")
        last = max(channel.end + shift, self._range[1])
        first = channel.start + shift + (0.0 if channel.start % 1.0 else settings_of(self.obj).subframe)
        return _sample_frames(list(self.own.baked_frames("location")), min(first, last - 1.0), last)

    def box(self) -> Floats:
        """Returns a bounding box round the whole path, without sampling it. It is infinite unless `is_plain`."""
        if not self.is_plain:
            return np.array([[-math.inf] * 3, [math.inf] * 3])
        curves = curves_for(self.obj, "location")
        values = [read_keys(curves[axis])[:, (VALUE, LEFT_VALUE, RIGHT_VALUE)] for axis in range(3)]
        x, y, z = ((each.min(initial=math.inf), each.max(initial=-math.inf)) for each in values)
        corners = self._in_world(np.array([(a, b, c) for a in x for b in y for c in z]))
        return _box_round(corners + self.offset, self.segment, (1.0 + _CONTACT_MARGIN) * self.radius)

    def from_keys(self) -> SampledPath:
        """Samples the path from its location curves, without changing the frame. That needs `is_plain`."""
        curves, frames = curves_for(self.obj, "location"), self.frames.tolist()
        locations = np.array([list(map(curves[axis].evaluate, frames)) for axis in range(3)]).T
        return self.through(self._in_world(locations))

    def through(self, middles: Floats) -> SampledPath:
        """Makes the path from where its `middle` is in the world on each of its `frames`."""
        return SampledPath.through(self.frames, middles + self.offset, self.radius, self.segment, self._is_solid)

    def _in_world(self, locations: Floats) -> Floats:
        """Converts values of the location to points in the world, under a parent that stands still."""
        obj = self.obj
        parent = np.array(obj.parent.matrix_world @ obj.matrix_parent_inverse, np.float64) if obj.parent else np.eye(4)
        centres: Floats = (locations + obj.delta_location[:]) @ parent[:3, :3].T + parent[:3, 3]
        return centres


def played_paths(paths: Sequence[BakedPath], scene: Scene, view_layer: ViewLayer) -> dict[Object, SampledPath]:
    """Samples these paths by playing the scene at their frames. It leaves the scene as it was."""
    wanted: dict[float, list[BakedPath]] = {}
    centres: dict[BakedPath, list[Any]] = {path: [] for path in paths}
    for path in paths:
        for frame in path.frames.tolist():
            wanted.setdefault(frame, []).append(path)
    with closing(Timeline(scene, view_layer)) as timeline, revealed(scene, view_layer, [path.obj for path in paths]):
        for frame in sorted(wanted):
            timeline.go_to(frame)
            depsgraph = timeline.depsgraph()
            for path in wanted[frame]:
                centres[path].append((path.obj.evaluated_get(depsgraph).matrix_world @ path.middle)[:])
    return {path.obj: path.through(np.array(centres[path])) for path in paths}
