"""Locked bodies, as the others meet them: spheres, capsules and solids that keep to their animation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...physics import Surface, compound_mesh
from ...physics.core.tolerances import SAMPLING
from ...physics.kinematic.moving_ball import MovingBall
from ...physics.kinematic.moving_meshes import MovingMesh
from ..animation.clock import Clock
from ..animation.own_modifiers import switching_off_effects
from ..animation.timeline import Timeline
from ..base.visibility import revealed
from ..probe.animation_probe import AnimationProbe
from ..probe.dependencies import influences, key_frames
from ..probe.detail import RenderDetail, hiding_path
from ..properties.record import unpack_channels
from ..properties.settings import settings_of
from .point_tracks import CentreTrack, PointTrack
from .shot import LaunchedShot
from .sphere import Bounds, Children, FittedSphere, fitted_shape, fitted_sphere, fitting_bounds

#: Takes bodies, each with the children that count as part of it. Returns the solids among them, in their own space.
ReadSolids = Callable[[Depsgraph, Mapping[Object, Sequence[Object]]], dict[Object, Surface]]


class BallObstacle(CentreTrack):
    """The sampled path of a locked body's centre."""

    def __init__(self, obj: Object, frames: tuple[int, int], sphere: FittedSphere, smallest: float) -> None:
        """Makes a track without pieces yet. `smallest` is the least radius among the bodies that may meet it."""
        super().__init__(obj, frames, sphere, min(sphere.radius, smallest), key_frames(influences(obj)))
        self._segment, self._reach = sphere.segment, sphere.radius + settings_of(obj).margin
        self.layers = settings_of(obj).layers()

    def ball(self) -> MovingBall:
        """Returns it as the simulator takes it, once it has its pieces."""
        return MovingBall(self.obj.name, self.arcs(), self._reach, self._segment)


class SolidObstacle(PointTrack):
    """The sampled motion of a locked solid, whose mesh keeps its first shape."""

    def __init__(self, obj: Object, frames: tuple[int, int], surface: Surface, smallest: float) -> None:
        """Makes a track without pieces yet. `surface` is in the object's own space."""
        super().__init__(obj, frames, smallest, key_frames(influences(obj)), SAMPLING)
        self._surface, self._point = surface, np.asarray(surface.points, np.float64)
        self.layers, self.anchor = settings_of(obj).layers(), None if hiding_path(obj) else obj

    def needs_only_matrix(self) -> bool:
        return True

    def mesh(self) -> MovingMesh:
        """Returns it as the simulator takes it, once it has its pieces."""
        surface = replace(self._surface, points=self.pieces[0].placements[0].in_world())
        return compound_mesh([surface], self.pieces, [0])


def read_obstacles(
    objects: Sequence[Object],
    shots: Sequence[LaunchedShot],
    timeline: Timeline,
    probe: AnimationProbe,
    clock: Clock,
    read_solids: ReadSolids,
) -> list[BallObstacle | SolidObstacle]:
    """Returns an obstacle for each of the objects that shares a collision layer with a shot.

    Any without pieces are still to be sampled. It may change the frame.
    """
    layers = {shot.body.layers for shot in shots}
    ranges = {
        obj: _frames_present(obj, clock) for obj in objects if any(settings_of(obj).layers() & bits for bits in layers)
    }
    if not (ranges := {obj: (first, last) for obj, (first, last) in ranges.items() if first < last}):
        return []
    timeline.go_to(clock.start)
    fitted = Children().of_automatic(list(ranges))
    shapes, smallest = set(ranges).union(*fitted.values()), min(shot.radius for shot in shots)
    found: list[BallObstacle | SolidObstacle] = []
    for obj in fitted:
        timeline.show(obj, switching_off_effects(obj))
    RenderDetail(shapes, timeline).show()
    with revealed(timeline.scene, timeline.view_layer, shapes):
        depsgraph = timeline.depsgraph()
        solids = read_solids(depsgraph, fitted)
        bounds = fitting_bounds(depsgraph, {obj: children for obj, children in fitted.items() if obj not in solids})
        for obj in sorted(ranges, key=lambda obj: obj.name_full):
            evaluated = obj.evaluated_get(depsgraph)
            if obj in solids:
                found.append(SolidObstacle(obj, ranges[obj], solids[obj], smallest))
            else:
                sphere = _sphere_of(obj, evaluated.matrix_world, bounds.get(obj), timeline, clock.start)
                found.append(BallObstacle(obj, ranges[obj], sphere, smallest))
            if not probe.changes(obj):
                found[-1].hold(evaluated, clock)
    return found


def _sphere_of(obj: Object, matrix: Matrix, bounds: Bounds | None, timeline: Timeline, frame: int) -> FittedSphere:
    if settings_of(obj).is_capsule():
        return fitted_shape(obj, bounds, np.array(matrix.to_3x3(), np.float64), timeline.scene, frame)
    sphere = fitted_sphere(obj, bounds, np.abs(matrix.to_scale()[:]), frame)
    return sphere or FittedSphere(np.zeros(3), settings_of(obj).radius)


def _frames_present(obj: Object, clock: Clock) -> tuple[int, int]:
    """Returns the first and last frame on which it is there: the clock's, unless its bake hides it on some."""
    record = settings_of(obj).last_bake
    if record.made_hiding and (baked := unpack_channels(record.channels_json).get("location")):
        return max(clock.start, math.floor(baked.start)), min(clock.end, baked.end)
    return clock.start, clock.end
