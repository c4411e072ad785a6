"""The records of a solid: a body with the shape of its mesh, which tumbles freely or moves on a joint."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices
from .vectors import ZERO, Vec

#: The promise: how deep a solid may be in anything, as a share of half its least thickness.
PROMISED_SOLID_DEPTH = 0.02


@dataclass(frozen=True, eq=False)
class SolidShape:
    """A mesh with its mass. Many bodies may share one.

    It is in the body's own axes, at its size in the world, and measured from the body's position. That is the centre
    of mass of a free solid, and a point on the axis of a jointed one.
    """

    points: Floats  # (n, 3), each used by a triangle
    triangles: Indices  # (m, 3), into points
    #: If so, the triangles close it, face outwards and all have an area. A free solid always is.
    is_convex: bool
    #: About the centre of mass, for a unit of mass: (3, 3).
    inertia: Floats
    #: Half its least thickness, which the promise and the tolerances go by. It is also the body's `radius`.
    half_thickness: float
    centre_of_mass: Vec = ZERO
    #: About how far it may stand out of its mesh, if that is dense or flat.
    growth: float = 0.0

    @cached_property
    def reach(self) -> float:
        """The distance of its furthest point from the body's position."""
        return float(np.linalg.norm(self.points, axis=1).max())


class Joint(NamedTuple):
    """A hinge or a slider that is fixed in the world, through the body's position at its launch.

    Its coordinate is an angle in radians or a length, and is 0 at the launch.
    """

    is_hinge: bool
    axis: Vec  # a unit vector in the world
    least: float = -math.inf
    most: float = math.inf
    damping: float = 0.0  # the share of its speed that it loses in a second
    spring: float = 0.0  # the torque or the force, for a unit of the coordinate
    rest: float = 0.0  # the coordinate at which the spring is slack


@dataclass(frozen=True, eq=False)
class Solid:
    """What a `Body` has besides its sphere, if it is a solid."""

    shape: SolidShape
    #: The rotation from its own axes to the world's at its launch: (3, 3), with no mirror.
    turn: Floats
    joint: Joint | None = None
    #: Whether it has pins to meet. It then shares no steps with solids that it never comes near, however many they are.
    is_directed: bool = False

    def joint_inertia(self) -> float:
        """Returns for a unit of mass what its joint has to move: the moment about a hinge, or 1 for a slider."""
        if not (self.joint and self.joint.is_hinge):
            return 1.0
        axis, centre = self.turn.T @ self.joint.axis, np.array(self.shape.centre_of_mass)
        return float(axis @ self.shape.inertia @ axis + centre @ centre - (centre @ axis) ** 2)
