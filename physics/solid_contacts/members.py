"""The bodies of the solids' engine as arrays: solids, balls, and the spheres that push them.

The last column stands for the colliders, and never moves.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.rotation_arrays import applied, rotations_by, undone
from ..core.solid import Joint, Solid
from ..core.tolerances import TINY
from ..core.vector_arrays import dot, size
from ..heap.balls import Balls
from ..heap.rows import Inertia
from ..stepped.traveller import Traveller
from .pieces import Pieces
from .polytopes import hull_polytope
from .tolerances import LONGEST_STEP

# In radians: a step takes at most so much of a spring's swing, or of a rocking under gravity.
_STEP_PHASE = 0.15
# A share of the moments of inertia. A solid whose moments differ by less spins steadily about any axis.
_EVEN = 1e-5


class Poses(NamedTuple):
    """Where all the columns are at one time."""

    position: Floats  # (3, n)
    turn: Floats  # (n, 3, 3), from a solid's own axes to the world's
    coordinate: Floats  # of a joint

    def of(self, numbers: Indices) -> "Poses":
        return Poses(self.position.take(numbers, axis=1), self.turn.take(numbers, axis=0), self.coordinate[numbers])

    def moved(self, moves: Floats) -> "Poses":
        """Returns the poses after moves of six rows: a shift and a rotation vector. It leaves the coordinates."""
        return Poses(self.position + moves[:3], rotations_by(moves[3:]) @ self.turn, self.coordinate)

    def in_own_axes(self, numbers: Indices, points: Floats) -> Floats:
        """Returns points of the world, each as seen from one of these solids."""
        return undone(self.turn.take(numbers, axis=0), points - self.position.take(numbers, axis=1))


class Members(Balls):
    """Adds to the arrays of a heap's balls all that a solid has besides."""

    def __init__(self, bodies: Sequence[Traveller], spheres: int) -> None:
        """Takes all the crowd's bodies, of which none is present yet, and the number of columns that only push."""
        spare = spheres + 1
        super().__init__(bodies, spare)
        count = len(self.radius)
        # With a power of four, no rounding depends on the masses of bodies that are in other engines.
        self._unit_mass = 4.0 ** round(math.log(self._unit_mass, 4.0))
        #: The column of the colliders.
        self.ground = count - 1
        shapes = [body.solid.shape if body.solid else None for body in bodies]
        self.pieces = Pieces(shapes + [None] * spare)
        self.is_solid = np.array([bool(shape) for shape in shapes] + [False] * spare)
        self.turn, self.coordinate = np.tile(np.eye(3), (count, 1, 1)), np.zeros(count)
        #: The bounding radius, and that of a solid alone, since a ball's turning moves no surface.
        self.reach, self.turning_reach = np.ones(count), np.zeros(count)
        #: The length that its motion goes by: the geometric mean of its radius and its reach.
        self.size = np.ones(count)
        #: The middle and the half sides of a solid's bounds, in its own axes.
        self.middle, self.half_sides = np.zeros((2, 3, count))
        #: In its own axes. A free solid is `uneven` if its axis of spin wanders in flight.
        self.own_inertia, self.own_inverse = np.zeros((2, count, 3, 3))
        self.is_uneven, self.is_jointed, self.is_hinge, self.is_slider = np.zeros((4, count), bool)
        #: For a free solid: the sine of its sharpest gentle crease. Without any, it has no round side.
        self.own_crease = np.zeros(count)
        #: The seconds of free forces in its motion that its contacts have not answered yet.
        self.lags = np.zeros(count)
        #: A solid that has stopped.
        self.is_fixed = np.zeros(count, bool)
        self.inverse_mass = np.zeros((3, count))
        #: For a joint: the motion that a unit of its speed is, and its centre of mass in its own axes.
        self.freedom, self.centre_of_mass = np.zeros((6, count)), np.zeros((3, count))
        #: The inverse of the mass or the moment that it moves, and the square of its spring's angular frequency.
        self.mobility, self.stiffness, self.damping, self.rest = np.zeros((4, count))
        self.limits = np.tile(((-np.inf,), (np.inf,)), count)
        self.radius[self.ground] = self.reach[self.ground] = self.size[self.ground] = np.inf
        # A column that is no body has no kind of coefficients.
        self.gravity[:], self.weight[:], self.resisting_arm[:], self.kind[:] = 0.0, 0.0, 0.0, -1.0

    @property
    def poses(self) -> Poses:
        return Poses(self.position, self.turn, self.coordinate)

    def copy_states(self, other: "Members", numbers: Indices) -> None:
        """Gives bodies that have just been admitted the states that they have in another engine."""
        for name in ("position", "motion", "resistance", "coordinate"):
            getattr(self, name)[..., numbers] = getattr(other, name)[..., numbers]
        self.turn[numbers] = other.turn[numbers]

    def admit(self, bodies: Sequence[Traveller]) -> Indices:
        """Makes members of solids at their launch, and of balls that have been halted. Returns their columns."""
        numbers = self.load(bodies)
        self.is_member[numbers] = self.is_awake[numbers] = True
        self.lags[numbers] = 0.0
        self.reach[numbers] = self.size[numbers] = self.radius[numbers]
        self.inverse_mass[:, numbers] = self.free[:, numbers] / self.mass[numbers]
        self.own_inverse[numbers] = np.eye(3) * self.inverse_inertia[numbers, None, None]
        for body in bodies:
            if inverse := self.inverse_inertia[body.number]:
                self.own_inertia[body.number] = np.eye(3) / inverse
            if body.solid:
                self.motion[:, body.number] = *body.desired_velocity, *body.mode.spin
                self._load_solid(body.number, body.solid)
        return numbers

    def _load_solid(self, number: int, solid: Solid) -> None:
        shape, inertia = solid.shape, solid.shape.inertia * self.mass[number]
        self.turn[number], self.reach[number], self.turning_reach[number] = solid.turn, shape.reach, shape.reach
        self.size[number] = np.sqrt(self.radius[number] * shape.reach)
        low, high = shape.points.min(axis=0), shape.points.max(axis=0)
        self.middle[:, number], self.half_sides[:, number] = 0.5 * (low + high), 0.5 * (high - low)
        if solid.joint:
            self._load_joint(number, solid, solid.joint)
            return
        self.own_inertia[number], self.own_inverse[number] = inertia, np.linalg.inv(inertia)
        cosines = -hull_polytope(shape).wings[0].prod(axis=1).sum(axis=1)
        gentle = cosines.min(where=cosines >= self.smooth_cosine[number], initial=1.0)
        self.own_crease[number] = math.sqrt(1.0 - gentle * gentle)
        self.is_uneven[number] = np.abs(inertia - np.eye(3) * inertia[0, 0]).max() > _EVEN * inertia[0, 0]

    def _load_joint(self, number: int, solid: Solid, joint: Joint) -> None:
        axis, centre = solid.turn.T @ joint.axis, np.array(solid.shape.centre_of_mass)
        self.mobility[number] = mobility = 1.0 / (self.mass[number] * solid.joint_inertia())
        self.is_hinge[number], self.is_slider[number] = joint.is_hinge, not joint.is_hinge
        self.is_jointed[number] = True
        self.freedom[:, number] = freedom = np.roll((*joint.axis, 0.0, 0.0, 0.0), 3 * joint.is_hinge)
        self.motion[:, number] = freedom * (freedom @ self.motion[:, number])
        self.inverse_mass[:, number] = 0.0 if joint.is_hinge else mobility
        self.own_inverse[number] = np.outer(axis, axis) * mobility * joint.is_hinge
        self.own_inertia[number] = np.outer(axis, axis) / mobility
        self.centre_of_mass[:, number], self.limits[:, number] = centre, (joint.least, joint.most)
        self.stiffness[number] = joint.spring / self._unit_mass * mobility
        self.damping[number], self.rest[number], self.resisting_arm[number] = joint.damping, joint.rest, 0.0
        self.turning_reach[number] *= joint.is_hinge

    def fix(self, number: int) -> None:
        """Takes a solid's motion away, and all that could give it any."""
        self.is_fixed[number] = self.is_ballistic[number] = True
        self.is_uneven[number] = self.is_jointed[number] = self.is_hinge[number] = self.is_slider[number] = False
        for array in (self.motion, self.inverse_mass, self.gravity, self.unlocked_gravity, self.freedom):
            array[:, number] = 0.0
        for array in (self.own_inverse, self.own_crease, self.stiffness, self.weight, self.resisting_arm):
            array[number] = 0.0
        self.limits[:, number] = -np.inf, np.inf

    def longest_steps(self) -> Floats:
        """Returns the longest step in seconds that each body allows while it is awake."""
        steps: Floats = _STEP_PHASE / np.sqrt(self.weight / self.size + self.stiffness + TINY)
        return np.minimum(steps, LONGEST_STEP)

    def speeds(self, motion: Floats) -> Floats:
        """Returns a bound on the speed of any point of each body's surface, for motions or for moves."""
        speeds: Floats = size(motion[:3]) + size(motion[3:]) * self.turning_reach
        return speeds

    def energies(self, motion: Floats) -> Floats:
        """Returns the kinetic energies that the bodies would have with these motions."""
        spins = undone(self.turn, motion[3:])
        doubled: Floats = self.mass * dot(motion[:3], motion[:3]) + dot(spins, applied(self.own_inertia, spins))
        return 0.5 * doubled

    def inertia_at(self, turn: Floats, weights: Floats | Flags) -> Inertia:
        """Returns what an impulse does to each body when it is turned like this, times a weight for each."""
        inverse = (turn @ self.own_inverse @ turn.transpose(0, 2, 1)).transpose(1, 2, 0) * weights
        return Inertia((self.inverse_mass * weights).astype(np.float32), inverse.astype(np.float32, order="C"))

    def box_gaps(self, numbers: Indices, points: Floats) -> Floats:
        """Returns a lower bound on the distance from each point to one of these bodies: that to a solid's bounds."""
        own = self.poses.in_own_axes(numbers, points) - self.middle.take(numbers, axis=1)
        gaps: Floats = size(np.maximum(np.abs(own) - self.half_sides.take(numbers, axis=1), 0.0))
        gaps -= np.where(self.is_solid[numbers], 0.0, self.radius[numbers])
        return gaps
