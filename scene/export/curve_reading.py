"""Reads motion straight from F-curves, which is far faster than playing the scene at every time that is needed."""

from typing import Any

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.fit.orientation import product
from ..animation.actions import active_curves
from ..base.rotations import rotation_path
from ..probe.animation_probe import TRANSFORM_PATHS
from .linear_keys import corners_in, matrices_of, quaternions


class Curves:
    """The F-curves of an object's action. Times are the scene's frames, which `stretch` turns into the keys' frames."""

    def __init__(self, obj: Any, stretch: float) -> None:
        self.obj, self._stretch = obj, stretch
        self._curves = [curve for curve in active_curves(obj) if not (curve.mute or curve.is_empty)]

    def values(self, path: str, frames: Floats) -> Floats:
        """Returns a property's values, in a row for each frame. A component without a curve keeps its present value."""
        values = np.tile(np.array(self.obj.path_resolve(path), np.float64), (len(frames), 1))
        for curve in self._curves:
            if curve.data_path == path:
                values[:, curve.array_index] = list(map(curve.evaluate, (frames * self._stretch).tolist()))
        return values

    def times(self, *paths: str) -> Floats:
        """Returns the times of the keys of these properties, in order."""
        found = [point.co.x for curve in self._curves if curve.data_path in paths for point in curve.keyframe_points]
        return np.asarray(np.unique(found) / self._stretch)

    def corners(self, frames: Floats, always: bool = False) -> Floats:
        """Returns the times in this range at which the transform needs keys.

        With `always`, each of the frames is one.
        """
        curves = (curve for curve in self._curves if curve.data_path in TRANSFORM_PATHS)
        goes_on = always or any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves)
        others = np.append(self.times(*TRANSFORM_PATHS), frames if goes_on else ())
        return corners_in(frames, self.times("location"), others)

    def local(self, frames: Floats) -> Floats:
        """Returns the object's matrices in its parent's space, as they are if only these curves move it."""
        obj, mode = self.obj, self.obj.rotation_mode
        turns = quaternions(self.values(rotation_path(mode), frames), mode)
        if mode != "AXIS_ANGLE":
            turns = product(quaternions(self.values(f"delta_{rotation_path(mode)}", frames), mode), turns)
        places = self.values("location", frames) + self.values("delta_location", frames)
        scales = self.values("scale", frames) * self.values("delta_scale", frames)
        basis = matrices_of(np.hstack([places, turns, scales]))
        return np.array(obj.matrix_parent_inverse, np.float64) @ basis if obj.parent else basis
