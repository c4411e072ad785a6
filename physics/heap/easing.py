"""Eases apart the bodies that start in each other. Only their positions change, so they do not burst."""

from collections.abc import Generator, Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.model import Outcome
from ..core.tolerances import MOST_OVERLAP, SKIN, START_OVERLAP
from ..core.vector_arrays import size
from ..core.vectors import as_vec
from ..queries.sphere_grid import overlapping_spheres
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
    ours, theirs = overlapping_spheres(places, radii, places, radii)
    distances = size(places[:, ours] - places[:, theirs])
    is_deep = radii[ours] + radii[theirs] - distances > START_OVERLAP * np.minimum(radii[ours], radii[theirs])
    is_deep &= (ours != theirs) & (layers[ours] & layers[theirs] != 0)
    if not is_deep.any():
        return None
    easing = _Easing(bodies, bodies[0].start)
    coincides = np.isin(np.arange(len(bodies)), ours[is_deep & (distances < SKIN * radii[ours])])
    deepest = yield from easing.run(easing.parting_moves() * coincides, shown)
    for body, start, place in zip(bodies, places.T.tolist(), easing.balls.position.T.tolist(), strict=True):
        if place != start and not deepest:
            body.move_start(as_vec(place))
    return deepest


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

    def parting_moves(self) -> Floats:
        """Returns small moves that set each ball on the side towards which it is launched."""
        velocities = np.array([body.simulation.velocity for body in self.balls.bodies]).T
        velocities -= velocities.mean(axis=1, keepdims=True)
        apart = velocities / (size(velocities).max() or 1.0)
        is_alike = len(np.unique(velocities, axis=1).T) < len(self._numbers)
        moves: Floats = (apart * self.balls.radius + self._shake() * is_alike) * _PARTING
        return moves

    def _shake(self) -> Floats:
        moves: Floats = self._random.uniform(-1.0, 1.0, self.balls.position.shape) * self.balls.radius * self.balls.free
        return moves

    def run(self, moves: Floats, shown: float) -> Generator[float, None, tuple[Traveller, Traveller] | None]:
        """Makes these moves, and then pushes the balls apart round after round."""
        balls, awake, least, stalls = self.balls, self._awake, np.inf, 0
        mobility, moves = awake.padded(balls.free), awake.padded(moves)
        while True:
            self._move(moves, mobility)
            contacts = self._contacts(moves := np.zeros_like(moves))
            depths = -(contacts.gap / contacts.radius)[: contacts.pair_count]
            if depths.max(initial=0.0) <= MOST_OVERLAP:
                return None
            total = depths[depths > 0.0].sum()
            least, stalls = (total, 0) if total < _HEADWAY * least else (least, stalls + 1)
            if stalls > _PATIENCE:
                first, second = contacts.numbers[:, depths.argmax()]
                return balls.bodies[second], balls.bodies[first]
            solve_positions(contacts, moves, mobility, _SOLVER_ROUNDS)
            moves[:, :-1] += self._shake() * (_SHAKE * min(depths.max(), 1.0) * (stalls > 0))
            longest = _LONGEST_MOVE * balls.radius
            moves[:, :-1] *= longest / np.maximum(size(moves[:, :-1]), longest)
            yield shown

    def _move(self, moves: Floats, mobility: Floats) -> None:
        """Makes as much of these moves as the surfaces allow."""
        self._state.relist(self._numbers, moves[:, :-1])
        contacts = self._contacts(moves)
        contacts.gap[: contacts.pair_count] = np.inf
        _, pushes = solve_positions(contacts, moves, mobility, 10 * _SOLVER_ROUNDS)
        moves[:, contacts.sides[0, pushes < 0.0]] = 0.0
        self.balls.position += moves[:, :-1]

    def _contacts(self, moves: Floats) -> Contacts:
        state = self._state
        moving = state.colliders.moving(self._time, self._time)
        planes = state.surfaces.planes(self._awake.slots, moves, moving, _INSTANT)
        return Contacts(self.balls, state.neighbours, state.surfaces, self._awake, planes, moves)
