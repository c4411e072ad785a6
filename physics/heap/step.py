"""One step of a heap: the velocities at its end, where it leaves the balls, and the impacts that have waited."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.tolerances import MOST_LOOKS, STEP_BEND, TINY
from ..core.vector_arrays import dot, size
from .balls import Balls
from .candidates import Colliders, MovingCandidates
from .contacts import Awake, Contacts
from .drivers import drive
from .impacts import solve_impacts
from .neighbours import Neighbours
from .positions import hold_back, solve_positions
from .surfaces import Surfaces
from .velocities import free_motion, solve_velocities

# A count: the most rounds in which balls are pushed apart. A tall heap needs many, and a squeeze would never end.
_MOST_ROUNDS = 400
# The same after a step that has jammed, since more would hardly help.
_ROUNDS_IN_A_JAM = 60
# An exponent: in being pushed apart, balls give way by this power of their inverse mass. With 1, it would take too
# long to lift a heavy ball off light ones.
_BY_MASS = 0.5
# In radii. A ball that moves by this in a step gives way twice as readily as one at rest, so that it is the ball
# which arrives that waits for its impact, and not the heap that yields.
_BY_TRAVEL = 0.2


class HeapState:
    """The records of a heap that last from step to step."""

    def __init__(self, balls: Balls) -> None:
        self.balls, self.neighbours = balls, Neighbours(balls)
        self.colliders = Colliders(balls, self.neighbours)
        self.surfaces = Surfaces(balls, self.colliders)

    def relist(self, numbers: Indices, moves: Floats, with_pairs: bool = True) -> None:
        """Renews both broad phases for these balls, which are expected to make these moves."""
        if len(numbers):
            self.neighbours.anchor(numbers, moves)
            if with_pairs:
                self.neighbours.find_pairs(numbers)
            self.colliders.relist(numbers[self.balls.is_member[numbers]])


class Step:
    """One try at a step. The balls stay at its start until `move_to` is called."""

    def __init__(self, state: HeapState, start: float, end: float) -> None:
        self._state, self._balls, self.start, self.end = state, state.balls, start, end
        self.awake = awake = Awake(state.balls)
        self._duration = end - start
        self._from = state.balls.position.take(awake.numbers, axis=1)
        #: Whether a ball has been pushed out of its margin, so that it has been given another.
        self.has_strayed = False
        self._is_held = np.zeros(awake.count + 1, bool)

    def solve(self, moving: MovingCandidates | None, is_jammed: bool) -> bool:
        """Finds the motions and the moves. Returns False if some ball is left without room."""
        state, balls, awake, duration = self._state, self._balls, self.awake, self._duration
        self._before = before = awake.padded(balls.motion.take(awake.numbers, axis=1))
        foreseen, driven = before[:3] * duration, np.flatnonzero(awake.is_driven)
        steered, foreseen[:, driven] = drive(balls, awake.numbers[driven], self.start, self.end)
        contacts = self._find_contacts(foreseen, moving)
        unhindered = free_motion(balls, awake, contacts, before, duration)
        unhindered[:3, driven] = steered
        self._after, solved = solve_velocities(balls, awake, contacts, before, unhindered, duration)
        # A sudden change of velocity counts from the start. A steady one bends the path.
        change = (self._after[:3] - before[:3])[:, :-1] / duration
        most = np.maximum(8.0 * STEP_BEND * awake.radius / duration**2, awake.weight)
        self._bend = change * (most / np.maximum(size(change), most))
        self._moves = moves = self._after[:3] * duration - awake.padded(self._bend * (0.5 * duration**2))
        if len(driven):
            moves[:, driven] = (foreseen + (self._after - unhindered)[:3] * duration)[:, driven]
        expected = moves.copy()
        travel = size(moves[:, :-1]) / awake.radius
        mobility = awake.padded(awake.free * (awake.mass**-_BY_MASS * (1.0 + travel / _BY_TRAVEL)))
        has_lasted = contacts.goes_on.copy()
        has_lasted[: contacts.pair_count] = False
        has_lasted[solved] = True
        for looks_left in range(MOST_LOOKS, -1, -1):
            self.gaps, self.pushes = solve_positions(
                contacts, moves, mobility, _ROUNDS_IN_A_JAM if is_jammed else _MOST_ROUNDS
            )
            strayed = np.flatnonzero(state.neighbours.outgrown(awake.numbers, self._from + moves[:, :-1]))
            is_squeezed = self.pushes.min(initial=0.0) < 0.0
            if is_squeezed or not (len(strayed) and looks_left):
                break
            contacts.remember(has_lasted)
            state.relist(awake.numbers[strayed], 2.0 * moves.take(strayed, axis=1))
            moving = state.colliders.moving(self.start, self.end)
            contacts, self.has_strayed = self._find_contacts(moves, moving and moving.of_awake(balls)), True
            has_lasted = contacts.goes_on
        self.contacts, self._has_lasted = contacts, has_lasted
        #: Whether each contact is touched at the end.
        self.touches: Flags = contacts.is_closed(self.gaps) | (self.pushes != 0.0) | contacts.force.any(axis=0)
        self._pay_for_lift(moves - expected)
        return not (is_squeezed or len(strayed))

    def hold_back(self) -> bool:
        """Mends a failed step by making the balls in the jam stand still. Returns False if a mover is in one."""
        is_held = np.append(self._state.neighbours.outgrown(self.awake.numbers, self._from + self._moves[:, :-1]), True)
        is_deep = hold_back(self.contacts, self._moves, is_held)
        self._after[:, is_held] = self._bend[:, is_held[:-1]] = 0.0
        self.gaps, self.pushes = self.contacts.gaps_after(self._moves), np.abs(self.pushes) + is_deep * TINY
        self._is_held = is_held
        return not is_deep.any()

    def _find_contacts(self, moves: Floats, moving: MovingCandidates | None) -> Contacts:
        state = self._state
        planes = state.surfaces.planes(self.awake.slots, moves, moving, self._duration)
        return Contacts(self._balls, state.neighbours, state.surfaces, self.awake, planes, moves)

    def _pay_for_lift(self, shifts: Floats) -> None:
        """Takes from a falling ball the energy of the height by which it has been held back, or it would gain that."""
        gravity, velocity = self.awake.gravity, self._after[:3, :-1]
        lift, weight = np.maximum(-dot(gravity, shifts[:, :-1]), 0.0), np.maximum(self.awake.weight, TINY)
        falling = np.maximum(dot(gravity, velocity) / weight, 0.0)
        velocity -= gravity * ((falling - np.sqrt(np.maximum(falling * falling - 2.0 * lift, 0.0))) / weight)

    def arcs(self) -> tuple[Floats, Floats, Flags]:
        """Returns the balls' ends, their motions as `Recorder.add` takes them, and whether they fly freely."""
        duration, before, after = self._duration, self._before[:, :-1], self._after[:, :-1]
        velocity = self._moves[:, :-1] / duration - self._bend * (0.5 * duration)
        is_touched = self._is_held.copy()
        is_touched[self.contacts.sides.compress(self.touches | self._has_lasted, axis=1)] = True
        is_free = ~is_touched[:-1] & self._balls.is_ballistic[self.awake.numbers]
        return (
            self._from + self._moves[:, :-1],
            np.concatenate([velocity, self._bend, before[3:], (after[3:] - before[3:]) / duration]),
            is_free,
        )

    def positions_at(self, time: float, slots: Indices | slice = slice(None)) -> Floats:
        elapsed = time - self.start
        straight = self._from[:, slots] + self._moves[:, :-1][:, slots] * (elapsed / self._duration)
        positions: Floats = straight + self._bend[:, slots] * (0.5 * elapsed * (time - self.end))
        return positions

    def speed_bounds(self, slots: Indices) -> Floats:
        return size(self._moves[:, slots]) / self._duration + size(self._bend[:, slots]) * self._duration

    def move_to(self, time: float) -> None:
        """Puts the balls where they are at a time within the step."""
        numbers, share = self.awake.numbers, (time - self.start) / self._duration
        self._balls.position[:, numbers] = self.positions_at(time)
        self._balls.motion[:, numbers] = (self._after + (self._before - self._after) * (1.0 - share))[:, :-1]
        self.contacts.remember(self.touches if time == self.end else self._has_lasted)

    def answer_impacts(self) -> tuple[Indices, Floats]:
        """Gives the balls their motions after the impacts at the end. Returns the contacts struck, and their speeds."""
        contacts, motion = self.contacts, self._after.copy()
        touched = np.flatnonzero(self.touches & ~contacts.is_steered)
        residual = (np.maximum(contacts.closing(motion), 0.0) * self._has_lasted)[touched]
        speeds = solve_impacts(self.awake, contacts, touched, motion, residual, self._duration)
        self._balls.motion[:, self.awake.numbers] = motion[:, :-1]
        return touched[speeds > 0.0], speeds[speeds > 0.0]

    def arriving(self, slots: Indices) -> Floats:
        """Returns these balls' motions just before the impacts."""
        return self._after.take(slots, axis=1)
