"""The heap's broad phase between bodies: a Verlet list, in which each ball has a margin of its own.

A ball is listed at an anchor, and need not be listed again until it may leave its margin round that. So the balls that
lie still cost nothing here.
"""

from functools import cache

import numpy as np

from ..core.arcs import Box
from ..core.arrays import Flags, Floats, Indices
from ..core.vector_arrays import box_round, size
from ..queries.sphere_grid import overlapping_capsules
from .balls import Balls, looked_up
from .coefficients import ROWS, between_balls

# In radii: the margin of a ball at rest. A wider one lasts longer, but lists more pairs for each step to measure.
_MARGIN = 0.3
# A moving ball's margin is wider by this many times its move in a step.
_STEPS_AHEAD = 1.5
# In radii: the part of a margin that is kept for pushes which a step cannot foresee.
_SPARE = 0.15


class Neighbours:
    """The pairs whose margins meet, with what their contacts carry from step to step."""

    def __init__(self, balls: Balls) -> None:
        self._balls = balls
        self.anchors, self.margins = np.zeros_like(balls.position), np.zeros_like(balls.radius)
        #: The two numbers of each pair, the lower first.
        self.pairs = np.zeros((2, 0), np.intp)
        #: For each pair: the last step's force on the first ball, whether they touched at its end, and `Coefficients`.
        self.table = np.zeros((4 + ROWS, 0))
        #: It holds all the margins.
        self.box: Box = (0.0,) * 6
        self._coefficients = cache(self._coefficients_of)

    def outgrown(self, numbers: Indices, places: Floats, moves: Floats | None = None) -> Flags:
        """Whether these balls are outside their margins at these places, or come near to that on these moves."""
        offsets, margins = places - self.anchors.take(numbers, axis=1), self.margins[numbers]
        if moves is None:
            is_outside: Flags = size(offsets) > margins
            return is_outside
        spare = _SPARE * self._balls.radius[numbers]
        has_slowed = margins > 4.0 * (_STEPS_AHEAD * size(moves) + 2.0 * spare)
        flags: Flags = (np.maximum(size(offsets), size(offsets + moves)) > margins - spare) | has_slowed
        return flags

    def anchor(self, numbers: Indices, moves: Floats) -> None:
        """Gives these balls new anchors, and margins for moves like these."""
        balls = self._balls
        ahead = 0.5 * _STEPS_AHEAD * moves
        self.anchors[:, numbers] = balls.position.take(numbers, axis=1) + ahead
        self.margins[numbers] = _MARGIN * balls.radius[numbers] + size(ahead)
        anchors, reaches = (
            self.anchors.compress(balls.is_present, axis=1),
            (balls.radius + self.margins)[balls.is_present],
        )
        if balls.has_capsules:
            anchors = np.hstack([anchors, anchors + balls.segment.compress(balls.is_present, axis=1)])
            reaches = np.tile(reaches, 2)
        self.box = box_round(anchors, reaches)

    def find_pairs(self, numbers: Indices) -> None:
        """Finds the pairs of these balls again, after they have been given new anchors."""
        balls = self._balls
        is_renewed = np.zeros_like(balls.is_present)
        is_renewed[numbers] = True
        ours, theirs = self.within(*self._with_margins(numbers))
        ours = numbers[ours]
        kept = (~is_renewed[theirs] | (ours < theirs)) & (balls.layers[ours] & balls.layers[theirs] != 0)
        ours, theirs = ours[kept], theirs[kept]
        pairs = np.array((np.minimum(ours, theirs), np.maximum(ours, theirs)))
        table, is_old = np.zeros((4 + ROWS, len(ours))), is_renewed[self.pairs].any(axis=0)
        if len(ours):
            keys = self._keys(pairs)
            order = keys.argsort()
            pairs, keys = pairs.take(order, axis=1), keys[order]
            table[4:] = looked_up(self._coefficients, *balls.kind[pairs].astype(np.intp))
            touching = np.flatnonzero(is_old & (self.table[3] > 0.0))
            old_keys = self._keys(self.pairs.take(touching, axis=1))
            places = np.minimum(keys.searchsorted(old_keys), len(keys) - 1)
            goes_on = keys[places] == old_keys
            table[:4, places[goes_on]] = self.table[:4].take(touching[goes_on], axis=1)
        self.pairs = np.concatenate([self.pairs.compress(~is_old, axis=1), pairs], axis=1)
        self.table = np.concatenate([self.table.compress(~is_old, axis=1), table], axis=1)

    def within(self, centres: Floats, radii: Floats, segments: Floats) -> tuple[Indices, Indices]:
        """Returns the columns of these spheres or capsules, and the numbers of the balls whose margins they overlap."""
        present = np.flatnonzero(self._balls.is_present)
        ours, theirs = overlapping_capsules(centres, radii, segments, *self._with_margins(present))
        return ours, present[theirs]

    def _with_margins(self, numbers: Indices) -> tuple[Floats, Floats, Floats]:
        """Returns the centres, the radii and the segments of these balls' margins."""
        balls = self._balls
        reaches = balls.radius[numbers] + self.margins[numbers]
        return self.anchors.take(numbers, axis=1), reaches, balls.segment.take(numbers, axis=1)

    def drop_absent(self) -> None:
        """Forgets the pairs of the balls that have left."""
        kept = self._balls.is_present[self.pairs].all(axis=0)
        self.pairs, self.table = self.pairs.compress(kept, axis=1), self.table.compress(kept, axis=1)

    def grown(self, chosen: Flags) -> Flags:
        """Returns these balls together with their neighbours."""
        grown, (a, b) = chosen.copy(), self.pairs
        border = np.flatnonzero(chosen[a] != chosen[b])
        grown[a[border]] = grown[b[border]] = True
        return grown

    def _keys(self, pairs: Indices) -> Indices:
        keys: Indices = pairs[0] * len(self.margins) + pairs[1]
        return keys

    def _coefficients_of(self, kind: int, other_kind: int) -> tuple[float, ...]:
        return between_balls(self._balls.modes[kind], self._balls.modes[other_kind])
