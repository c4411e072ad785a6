"""Converts between a body's Direction and Speed, and its velocity in the world."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vectors import Vec, add, as_vec, length, multiply, unit, with_length


class Launcher(NamedTuple):
    """All that decides a body's velocity at launch, besides its Direction and Speed."""

    axes: Floats | None  # the object's own in the world, if Direction goes by them
    free: Vec  # 0 on each locked axis
    inherited: Vec

    def in_world(self, direction: Sequence[float]) -> Vec:
        """Converts a Direction to the world's axes."""
        return as_vec(direction if self.axes is None else (self.axes @ direction).tolist())

    def launch(self, direction: Sequence[float], speed: float) -> Vec:
        """Returns the velocity that Direction and Speed give along the free axes, without the inherited one."""
        return with_length(multiply(self.in_world(direction), self.free), speed)

    def velocity(self, direction: Sequence[float], speed: float) -> Vec:
        """Returns the whole velocity at launch, with the inherited one."""
        return add(self.launch(direction, speed), self.inherited)

    def settings_for(self, launch: Vec) -> tuple[Vec, float]:
        """Returns the Direction and Speed that give this launch, rounded as Blender stores them."""
        direction = launch if self.axes is None else as_vec((np.linalg.pinv(self.axes) @ launch).tolist())
        x, y, z, speed = np.array((*unit(direction), length(launch)), np.float32).tolist()
        return (x + 0.0, y + 0.0, z + 0.0), speed
