"""All the contacts of one step of a heap, between balls and with surfaces, in one table."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import CLOSED, GLANCE, HOP, JUMPED_INTO, TINY
from ..core.vector_arrays import dot, size
from ..queries.triangle_arrays import Triangles
from .balls import Balls
from .neighbours import Neighbours
from .rows import Inertia, Singles, axes_of, contact_jacobian
from .surfaces import Planes, Surfaces

#: In radii: a contact with a wider gap bears no load in this step. It is more than gravity can close in one.
BEARING = 0.02


class Awake:
    """The balls that a step moves. Each has a slot, which is its column here. One more slot stands for all else."""

    def __init__(self, balls: Balls) -> None:
        self.numbers = numbers = np.flatnonzero(balls.is_awake)
        self.count = count = len(numbers)
        #: For each of the crowd's numbers.
        self.slots = np.full(len(balls.radius), count)
        self.slots[numbers] = np.arange(count)
        self.radius, self.mass, self.weight = balls.radius[numbers], balls.mass[numbers], balls.weight[numbers]
        self.free, self.gravity = balls.free.take(numbers, axis=1), balls.gravity.take(numbers, axis=1)
        self.is_driven: Flags = balls.driven[numbers] > 0.0
        self.inertia = Inertia(np.zeros((3, count + 1), np.float32), np.zeros((3, 3, count + 1), np.float32))
        self.inertia.inverse_mass[:, :count] = self.free / self.mass
        self.inertia.inverse_inertia[(0, 1, 2), (0, 1, 2), :count] = balls.inverse_inertia[numbers]

    def padded(self, values: Floats) -> Floats:
        """Returns the balls' columns with one of zeros for the last slot."""
        return np.concatenate([values, np.zeros((len(values), 1))], axis=1)


class Contacts:
    """Planes that keep a ball out of another or out of a surface. Those between balls come first.

    Each is the plane of the first touch on the moves that were expected. It holds for any other straight moves too,
    so however fast a ball is, it cannot pass through anything in the step.
    """

    def __init__(
        self, balls: Balls, neighbours: Neighbours, surfaces: Surfaces, awake: Awake, planes: Planes, moves: Floats
    ) -> None:
        self._balls, self._neighbours, self._surfaces, self._awake, self.planes = (
            balls,
            neighbours,
            surfaces,
            awake,
            planes,
        )
        is_awake = balls.is_awake[neighbours.pairs]
        self._listed = listed = np.flatnonzero(is_awake[0] | is_awake[1])
        pairs, table = neighbours.pairs.take(listed, axis=1), neighbours.table.take(listed, axis=1)
        self.pair_count = count = len(listed)
        #: The numbers of both balls. For a surface, that of its ball is there twice.
        self.numbers = np.concatenate([pairs, np.array((planes.numbers, planes.numbers))], axis=1)
        self.sides = awake.slots[self.numbers]
        self.sides[1, count:] = awake.count
        self._radii = radii = balls.radius[self.numbers]
        self.radius: Floats = np.minimum(radii[0], radii[1])
        offsets, relative = _difference(balls.position, pairs), _difference(moves, self.sides[:, :count])
        reaches = radii[:, :count].sum(axis=0)
        normal, gap = _planes_between(offsets, relative, reaches)
        if balls.has_capsules and len(long := np.flatnonzero(balls.segment.any(axis=0)[pairs].any(axis=0))):
            # As the first's lower centre meets it, the second is a triangle without area. See `corners_between`.
            own, other = (balls.segment.take(side[long], axis=1) for side in pairs)
            cores = Triangles.of(np.stack([-own, other, other], axis=1))
            normal[:, long], gap[long], _ = cores.separating_planes(offsets[:, long], relative[:, long], reaches[long])
        #: The normal points to the first ball. The gap is that at the start.
        self.normal, self.gap = np.concatenate([normal, planes.normal], axis=1), np.concatenate([gap, planes.gap])
        #: Along the normal: how far the surface moves in the step, and its speed at the end.
        self.advance, self._own_speed = np.zeros((2, len(self.gap)))
        self.advance[count:], self._own_speed[count:] = dot(planes.motion[:6].reshape(2, 3, -1), planes.normal, 1)
        self.may_bear: Flags = self.gap <= BEARING * self.radius
        #: Whether it is a driven body's with a surface, whose impacts its controller answers.
        self.is_steered: Flags = np.concatenate([np.zeros(count, bool), balls.driven[planes.numbers] > 0.0])
        #: For the surfaces: see `Surfaces.carried_over`.
        self.cosine, force = surfaces.carried_over(planes, self.may_bear[count:])
        #: Whether it was touched at the end of the last step, and with what force on the first ball.
        self.goes_on: Flags = np.concatenate([table[3] > 0.0, self.cosine > 0.0])
        self.force = np.concatenate([table[:3], force], axis=1)
        self._bore: Flags = force.any(axis=0)
        #: A column of `Coefficients` for each contact.
        self.coefficients = np.concatenate([table[4:], surfaces.coefficients(planes)], axis=1)
        hops, weights = balls.least_hop[self.numbers], balls.weight[self.numbers]
        pull = np.maximum(np.maximum(weights[0], weights[1]), HOP * self.radius)
        #: The restitution threshold, as `hop_speed` gives it.
        self.unseen_speed = np.sqrt(2.0 * pull * np.minimum(hops[0], hops[1])) + GLANCE * np.abs(self._own_speed)

    def closing(self, motion: Floats) -> Floats:
        """Returns the speeds at which the gaps shrink. `motion` has a column for each slot."""
        speeds: Floats = self._own_speed - dot(_difference(motion[:3], self.sides), self.normal)
        return speeds

    def gaps_after(self, moves: Floats) -> Floats:
        gaps: Floats = self.gap - self.advance + dot(_difference(moves, self.sides), self.normal)
        return gaps

    def is_closed(self, gaps: Floats) -> Flags:
        return gaps <= CLOSED * self.radius

    def is_jumped_into(self) -> Flags:
        """Whether each is with a surface that starts deeper in the ball than any step could have left it."""
        return (self.gap < -JUMPED_INTO * self.radius) & (np.arange(len(self.gap)) >= self.pair_count)

    def jacobian(self, chosen: Indices) -> tuple[Singles, Singles, Singles]:
        """Returns the axes and the Jacobian of these contacts, and the surfaces' velocities along those axes."""
        normal, radii = self.normal.take(chosen, axis=1), self._radii.take(chosen, axis=1)
        axes, own = axes_of(normal), np.zeros((3, len(chosen)), np.float32)
        first = chosen.searchsorted(self.pair_count)
        if self.planes.motion.any():
            velocity = self.planes.motion[3:6].take(chosen[first:] - self.pair_count, axis=1)
            own[:, first:] = dot(axes[..., first:], velocity[:, None])  # type: ignore[arg-type]
        return axes, contact_jacobian(axes, np.array((normal * -radii[0], normal * radii[1]))), own

    def remember(self, touches: Flags) -> None:
        """Stores which contacts are touched at the end of the step, with their forces, for the next."""
        count, planes = self.pair_count, self.planes
        self._neighbours.table[:4, self._listed] = np.vstack([self.force[:, :count], touches[:count]])
        # A ball may take two steps to cross a crease, so the facet that it has just left still counts.
        on = np.flatnonzero(touches[count:] | self._bore)
        normal, force = planes.normal.take(on, axis=1), self.force.take(count + on, axis=1)
        self._surfaces.remember(self._awake.numbers, planes.numbers[on], normal, force)


def _difference(columns: Floats, pairs: Indices) -> Floats:
    ends = columns.take(pairs, axis=1)
    difference: Floats = ends[:, 0] - ends[:, 1]
    return difference


def _planes_between(offsets: Floats, moves: Floats, reaches: Floats) -> tuple[Floats, Floats]:
    """Returns the normal at each pair's first touch, or else at its closest approach, and the gap along it now."""
    approach, squares = -dot(offsets, moves), np.maximum(dot(moves, moves), TINY)
    root = np.sqrt(np.maximum(approach * approach - squares * (dot(offsets, offsets) - reaches * reaches), 0.0))
    normal = offsets + moves * (np.minimum(np.maximum(approach - root, 0.0), squares) / squares)
    normal /= np.maximum(size(normal), TINY)
    return normal, dot(normal, offsets) - reaches
