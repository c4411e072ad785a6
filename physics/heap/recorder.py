"""Collects the steps of a heap, and hands them to the bodies' trajectories as packed arcs."""

import numpy as np

from ..core.arrays import Flags, Floats, Indices
from ..core.model import Outcome
from ..core.packed_arcs import PACKED_ARC, Packed
from ..core.vector_arrays import size
from ..stepped.traveller import Traveller
from .balls import Balls

# A count of steps, after which they are handed over. Each time costs a little for every body.
_MOST_STEPS = 200
#: In radii: a ball that has slept is shown where it lay until it is further off, so that being woken costs no keys.
UNMOVED = 1e-3
#: In radians: the same for how far it has turned.
UNTURNED = 1e-2


class Recorder:
    """It keeps arcs in the order of time, until `flush` sorts them by body."""

    def __init__(self, balls: Balls) -> None:
        self._balls = balls
        self._steps: list[tuple[Indices, Packed]] = []
        #: For each ball: since when it is shown at rest, or NaN.
        self.resting_since = np.full_like(balls.radius, np.nan)
        self._resting_at, self._turned = np.zeros_like(balls.position), np.zeros_like(balls.radius)
        # Whether its last arc is a flight that the next step may go on with.
        self._flies = np.zeros_like(balls.is_member)

    def begin(self, numbers: Indices) -> None:
        """Makes these balls start a new arc with their next step."""
        self._flies[numbers], self.resting_since[numbers] = False, np.nan

    def add_step(
        self, numbers: Indices, start: float, end: float, ends: Floats, motion: Floats, is_free: Flags
    ) -> None:
        """Takes a step that begins where the balls are. `motion` has 12 rows, in the order of a packed arc's."""
        balls, is_resting = self._balls, self.resting_since[numbers] <= start
        positions, is_new = balls.position.take(numbers, axis=1), ~(is_free & self._flies[numbers])
        self._flies[numbers] = is_free & ~is_resting
        if is_resting.any():
            self._turned[numbers] += size(motion[6:9]) * (end - start)
            shown = self._resting_at.take(numbers, axis=1)
            stays = (size(ends - shown) <= UNMOVED * balls.radius[numbers]) & (self._turned[numbers] <= UNTURNED)
            positions, is_new = np.where(is_resting, shown, positions), is_new & ~(is_resting & stays)
            self.resting_since[numbers[is_new]] = np.nan
        arcs = self._add(numbers[is_new], start, positions.compress(is_new, axis=1))
        arcs["motion"], arcs["is_step"] = motion.compress(is_new, axis=1).T.reshape(-1, 4, 3), True

    def add_rest(self, numbers: Indices, time: float) -> None:
        """Shows these balls at rest from now on."""
        if len(numbers := numbers[np.isnan(self.resting_since[numbers])]):
            self._resting_at[:, numbers] = positions = self._balls.position.take(numbers, axis=1)
            self.resting_since[numbers], self._turned[numbers], self._flies[numbers] = time, 0.0, False
            self._add(numbers, time, positions)

    def end_rest(self, number: int) -> None:
        """Puts a ball where it is shown, for it to go on from there by other means."""
        if not np.isnan(self.resting_since[number]):
            self._balls.position[:, number] = self._resting_at[:, number]

    def finish(self, body: Traveller, time: float) -> None:
        """Gives a body whose time is over its outcome."""
        trajectory, since = body.trajectory, float(self.resting_since[body.number])
        trajectory.outcome, trajectory.outcome_time = (
            (Outcome.AT_REST, since) if since < time else (Outcome.FINISHED, time)
        )

    def _add(self, numbers: Indices, start: float, positions: Floats) -> Packed:
        if len(self._steps) >= _MOST_STEPS:
            self.flush(start)
        arcs = np.zeros(len(numbers), PACKED_ARC)
        arcs["start"], arcs["position"] = start, positions.T
        self._steps.append((numbers, arcs))
        return arcs

    def flush(self, time: float) -> None:
        """Hands over all that has been recorded. The members' paths are known up to this time."""
        bodies = self._balls.bodies
        for number in np.flatnonzero(self._balls.is_member).tolist():
            bodies[number].trajectory.packed_until = time
        if not self._steps:
            return
        numbers, arcs = (np.concatenate(each) for each in zip(*self._steps, strict=True))
        self._steps, counts = [], np.bincount(numbers)
        arcs, stops = arcs.take(numbers.argsort(kind="stable")), counts.cumsum()
        for number in np.flatnonzero(counts).tolist():
            bodies[number].trajectory.packed.append(arcs[stops[number] - counts[number] : stops[number]])
