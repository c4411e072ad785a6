"""Between a body's Direction and Speed, and its velocity in the world."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vectors import Vec, add, as_vec, length, multiply, unit, with_length


class Launcher(NamedTuple):
    axes: Floats | None  # the object's own in the world, if Direction goes by them
    free: Vec  # 0 on each locked axis
    inherited: Vec

    def in_world(self, direction: Sequence[float]) -> Vec:
        return as_vec(direction if self.axes is None else (self.axes @ direction).tolist())

    def launch(self, direction: Sequence[float], speed: float) -> Vec:
        """Without what it inherits."""
        return with_length(multiply(self.in_world(direction), self.free), speed)

    def velocity(self, direction: Sequence[float], speed: float) -> Vec:
        return add(self.launch(direction, speed), self.inherited)

    def settings_for(self, launch: Vec) -> tuple[Vec, float]:
        """The direction and the speed, rounded as Blender stores them."""
        direction = launch if self.axes is None else as_vec((np.linalg.pinv(self.axes) @ launch).tolist())
        x, y, z, speed = np.array((*unit(direction), length(launch)), np.float32).tolist()
        return (x + 0.0, y + 0.0, z + 0.0), speed
