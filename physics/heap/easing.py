"""Eases apart the bodies that start in each other. Only their positions change, so they do not burst."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.model import Outcome
from ..core.segments import offsets_between
from ..core.tolerances import MOST_OVERLAP, SKIN, START_OVERLAP
from ..core.vector_arrays import size
from ..core.vectors import as_vec
from ..queries.sphere_grid import overlapping_capsules
from ..stepped.traveller import Traveller
from .balls import Balls
from .contacts import Awake, Contacts
from .positions import solve_positions
from .step import HeapState

# In radii: the furthest that a ball is moved in one round, along the planes that it has then.
_LONGEST_MOVE = 0.5
# A count: the solver's rounds for each of those. The planes may contradict each other, so it is not run to the end.
_SOLVER_ROUNDS = 30
# In radii: balls with one centre are first moved by this, to have a direction to part in.
_PARTING = 0.01
# A count: more balls than this in one place are spread out before they are pushed apart, since each has a contact
# with every other.
_THRONG = 24
# The share of their space that they then fill.
_SPREAD_DENSITY = 0.4
# In radii: balls that make no headway are shaken by this, or a straight row between two walls could never buckle.
_SHAKE = 0.05
# Headway is a fall in the sum of all overlaps to this share of the least so far.
_HEADWAY = 0.99
# A count: after so many rounds without headway, there is no room.
_PATIENCE = 40
# In seconds: movers count as standing as they do in this first instant.
_INSTANT = 1e-9


def ease_starts(bodies: Sequence[Traveller]) -> Generator[float, None, Traveller | None]:
    """Eases apart all that start at one time, yielding the first start. Returns a body that has no room, if any."""
    together: dict[float, list[Traveller]] = {}
    for body in bodies:
        if body.layers:
            together.setdefault(body.start, []).append(body)
    for time, group in together.items():
        if len(group) > 1 and (pair := (yield from _ease_apart(group, min(together)))):
            pair[0].trajectory.started_in = pair[1].name
            pair[0].stop(Outcome.NO_ROOM, time)
            return pair[0]
    return None


def _ease_apart(
    bodies: Sequence[Traveller], shown: float
) -> Generator[float, None, tuple[Traveller, Traveller] | None]:
    """Moves the starts of bodies that begin together, yielding `shown`. Returns the deepest pair if there is no room.

    It does nothing unless some two overlap by more than `START_OVERLAP`.
    """
    places = np.array([body.simulation.position for body in bodies]).T
    radii, layers = np.array([body.radius for body in bodies]), np.array([body.layers for body in bodies])
    has_a_throng = len(bodies) > _THRONG and _cells_of(places, radii)[1].max() > _THRONG
    segments = np.array([body.segment for body in bodies]).T
    if not (has_a_throng or _any_overlap(places, radii, segments, layers)):
        return None
    easing = _Easing(bodies, bodies[0].start)
    deepest = yield from easing.run(shown)
    for body, start, place in zip(bodies, places.T.tolist(), easing.balls.position.T.tolist(), strict=True):
        if place != start and not deepest:
            body.move_start(as_vec(place))
    return deepest


def _cells_of(places: Floats, radii: Floats) -> tuple[Indices, Indices]:
    """Returns each ball's cell in a grid as fine as the smallest radius, and the number of balls in each cell."""
    _, cells, counts = np.unique(np.rint(places / radii.min()), axis=1, return_inverse=True, return_counts=True)
    return cells.ravel(), counts


def _any_overlap(places: Floats, radii: Floats, segments: Floats, layers: Indices) -> bool:
    ours, theirs = overlapping_capsules(places, radii, segments, places, radii, segments)
    offsets = offsets_between(places[:, ours] - places[:, theirs], segments[:, ours], segments[:, theirs])
    depths = radii[ours] + radii[theirs] - size(offsets)
    is_deep = depths > START_OVERLAP * np.minimum(radii[ours], radii[theirs])
    return bool((is_deep & (ours != theirs) & (layers[ours] & layers[theirs] != 0)).any())


class _Easing:
    """A heap of these bodies alone, in which no time passes."""

    def __init__(self, bodies: Sequence[Traveller], time: float) -> None:
        self.balls = balls = Balls(bodies)
        self._state, self._time, self._numbers = HeapState(balls), time, np.arange(len(bodies))
        for number, body in enumerate(bodies):
            body.position = body.simulation.position
            self._state.colliders.add_those_of(body, number)
        balls.load(bodies, self._numbers)
        balls.is_member[:] = balls.is_awake[:] = True
        self._awake, self._random = Awake(balls), np.random.default_rng(0)
        self._mobility = self._awake.padded(balls.free)
        self._launches = np.array([body.simulation.velocity for body in bodies]).T

    def _parting_moves(self) -> Floats:
        """Returns small moves for the balls that share a centre, to the side towards which each is launched."""
        balls, velocities = self.balls, self._launches - self._launches.mean(axis=1, keepdims=True)
        cells, counts = _cells_of(balls.position, SKIN * balls.radius)
        is_alike = len(np.unique(velocities, axis=1).T) < len(self._numbers)
        apart = velocities / (size(velocities).max() or 1.0) * balls.radius + self._shake() * is_alike
        moves: Floats = apart * (_PARTING * (counts[cells] > 1))
        return moves

    def _spread(self, shown: float) -> Iterator[float]:
        """Spreads each throng over a cube, in the order of its launches, as far as the surfaces allow."""
        balls, (cells, counts) = self.balls, _cells_of(self.balls.position, self.balls.radius)
        left, layers = np.zeros_like(balls.position), balls.layers.copy()
        for cell in np.flatnonzero(counts > _THRONG):
            for layer in np.unique(layers[cells == cell]):
                own = np.flatnonzero((cells == cell) & (layers == layer))
                ties = self._random.random((3, len(own)))
                ranks = np.array(
                    [np.lexsort(keys).argsort() for keys in zip(ties, self._launches[:, own], strict=True)]
                )
                side = np.cbrt((4.0 / 3.0 * np.pi * balls.radius[own] ** 3).sum() / _SPREAD_DENSITY)
                left[:, own] = ((ranks + 0.5) / len(own) - 0.5) * side * balls.free[:, own]
        rounds = int(np.ceil((size(left) / balls.radius).max() / _LONGEST_MOVE))
        for _ in range(rounds):
            self._move(self._awake.padded(left / rounds), with_pairs=False)
            yield shown

    def _shake(self) -> Floats:
        moves: Floats = self._random.uniform(-1.0, 1.0, self.balls.position.shape) * self.balls.radius * self.balls.free
        return moves

    def run(self, shown: float) -> Generator[float, None, tuple[Traveller, Traveller] | None]:
        """Pushes the balls apart round after round, yielding `shown`. Returns the deepest pair if there is no room."""
        balls, awake, least, stalls = self.balls, self._awake, np.inf, 0
        yield from self._spread(shown)
        moves = awake.padded(self._parting_moves())
        while True:
            self._move(moves)
            contacts = self._contacts(moves := np.zeros_like(moves))
            depths = -(contacts.gap / contacts.radius)[: contacts.pair_count]
            if depths.max(initial=0.0) <= MOST_OVERLAP:
                return None
            total = depths[depths > 0.0].sum()
            least, stalls = (total, 0) if total < _HEADWAY * least else (least, stalls + 1)
            if stalls > _PATIENCE:
                first, second = contacts.numbers[:, depths.argmax()]
                return balls.bodies[second], balls.bodies[first]
            solve_positions(contacts, moves, self._mobility, _SOLVER_ROUNDS)
            moves[:, :-1] += self._shake() * (_SHAKE * min(depths.max(), 1.0) * (stalls > 0))
            longest = _LONGEST_MOVE * balls.radius
            moves[:, :-1] *= longest / np.maximum(size(moves[:, :-1]), longest)
            yield shown

    def _move(self, moves: Floats, with_pairs: bool = True) -> None:
        """Makes as much of these moves as the surfaces allow. In a throng, the pairs are too many to list."""
        self._state.relist(self._numbers, moves[:, :-1], with_pairs)
        contacts = self._contacts(moves)
        contacts.gap[: contacts.pair_count] = np.inf
        _, pushes = solve_positions(contacts, moves, self._mobility, 10 * _SOLVER_ROUNDS)
        moves[:, contacts.sides[0, pushes < 0.0]] = 0.0
        self.balls.position += moves[:, :-1]

    def _contacts(self, moves: Floats) -> Contacts:
        state = self._state
        moving = state.colliders.moving(self._time, self._time)
        planes = state.surfaces.planes(self._awake.slots, moves, moving, _INSTANT)
        return Contacts(self.balls, state.neighbours, state.surfaces, self._awake, planes, moves)
