"""Locked bodies, as the others meet them: spheres and capsules that keep to their animation."""

import math
from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...physics import Piece, Placement
from ...physics.kinematic.moving_ball import MovingBall
from ..animation.clock import Clock
from ..animation.own_modifiers import switching_off_effects
from ..animation.timeline import Timeline
from ..base.visibility import revealed
from ..probe.animation_probe import AnimationProbe
from ..probe.dependencies import influences, key_frames
from ..probe.detail import RenderDetail
from ..properties.record import unpack_channels
from ..properties.settings import settings_of
from .point_tracks import CentreTrack
from .shot import LaunchedShot
from .sphere import Children, FittedSphere, fitted_shape, fitted_sphere, fitting_bounds


class Obstacle(CentreTrack):
    """The sampled path of a locked body's centre."""

    def __init__(self, obj: Object, frames: tuple[int, int], sphere: FittedSphere, smallest: float) -> None:
        """Makes a track without pieces yet. `smallest` is the least radius among the bodies that may meet it."""
        super().__init__(obj, frames, sphere, min(sphere.radius, smallest), key_frames(influences(obj)))
        self._segment, self._reach = sphere.segment, sphere.radius + settings_of(obj).margin
        self.layers = settings_of(obj).layers()

    def hold(self, evaluated: Object, clock: Clock) -> None:
        """Makes it stand as it is evaluated now throughout, so that it need not be sampled."""
        placement = Placement(self.matrix_of(evaluated), self._point)
        plain = clock.without_ramp()
        self.pieces = [Piece.held(plain.time(self.frames[0]), plain.time(self.frames[1]), placement)]
        if clock.ramp:
            self.follow_ramp(clock)

    def ball(self) -> MovingBall:
        """Returns it as the simulator takes it, once it has its pieces."""
        return MovingBall(self.obj.name, self.arcs(), self._reach, self._segment)


def read_obstacles(
    objects: Sequence[Object], shots: Sequence[LaunchedShot], timeline: Timeline, probe: AnimationProbe, clock: Clock
) -> list[Obstacle]:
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
    shapes, smallest, found = set(ranges).union(*fitted.values()), min(shot.radius for shot in shots), []
    for obj in fitted:
        timeline.show(obj, switching_off_effects(obj))
    RenderDetail(shapes, timeline).show()
    with revealed(timeline.scene, timeline.view_layer, shapes):
        depsgraph = timeline.depsgraph()
        bounds = fitting_bounds(depsgraph, fitted)
        for obj in sorted(ranges, key=lambda obj: obj.name_full):
            evaluated = obj.evaluated_get(depsgraph)
            matrix, sphere = evaluated.matrix_world, None
            if settings_of(obj).is_capsule():
                linear = np.array(matrix.to_3x3(), np.float64)
                sphere = fitted_shape(obj, bounds.get(obj), linear, timeline.scene, clock.start)
            sphere = sphere or fitted_sphere(obj, bounds.get(obj), np.abs(matrix.to_scale()[:]), clock.start)
            found.append(
                Obstacle(obj, ranges[obj], sphere or FittedSphere(np.zeros(3), settings_of(obj).radius), smallest)
            )
            if not probe.changes(obj):
                found[-1].hold(evaluated, clock)
    return found


def _frames_present(obj: Object, clock: Clock) -> tuple[int, int]:
    """Returns the first and last frame on which it is there: the clock's, unless its bake hides it on some."""
    record = settings_of(obj).last_bake
    if record.made_hiding and (baked := unpack_channels(record.channels_json).get("location")):
        return max(clock.start, math.floor(baked.start)), min(clock.end, baked.end)
    return clock.start, clock.end
