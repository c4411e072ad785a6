"""Steers the members of a heap that move under their own power. Their controllers are those of any island."""

from ..core.arrays import Floats, Indices
from ..core.model import Material
from ..core.tolerances import NEAR
from ..stepped.constraints import ContactConstraint, measure_pairs
from ..stepped.stepped_mode import Surroundings
from ..stepped.traveller import Traveller
from .balls import Balls
from .neighbours import Neighbours


class Drivers:
    """The driven bodies among the balls `numbers`. It is false if there are none."""

    def __init__(self, balls: Balls, neighbours: Neighbours, numbers: Indices) -> None:
        self._balls, self._neighbours, self._numbers = balls, neighbours, numbers
        self._slots: list[int] = balls.driven[numbers].nonzero()[0].tolist()

    def __bool__(self) -> bool:
        return bool(self._slots)

    def steer(self, time: float) -> None:
        """Gives each the velocity that its surfaces and the balls round it allow."""
        for number in self._numbers[self._slots].tolist():
            body = self._balls.store(number)
            body.contacts.update(body.position, time)
            closed = [each for each in body.contacts.surfaces + self._pairs_of(body) if each.is_closed]
            body.controller.before_impacts(Surroundings(closed, None), time)
            body.controller.steer(closed, time)
            body.was_stepped, self._balls.motion[:3, number] = True, body.velocity

    def pushing(self, time: float) -> Floats:
        """Returns all the balls' motions, but for each driven body the one that it would have without the others."""
        motion = self._balls.motion.take(self._numbers, axis=1)
        for slot in self._slots:
            body = self._balls.bodies[self._numbers[slot]]
            body.controller.trial().steer([each for each in body.contacts.surfaces if each.is_closed], time)
            motion[:3, slot] = body.velocity
        return motion

    def _pairs_of(self, body: Traveller) -> list[ContactConstraint]:
        listed = self._neighbours.pairs
        numbers = listed.compress((listed == body.number).any(axis=0), axis=1).sum(axis=0) - body.number
        others = [self._balls.store(number) for number in numbers.tolist()]
        pairs = [ContactConstraint(body, other, Material()) for other in others]
        measure_pairs(pairs, {each: each.position for each in (body, *others)})
        return [pair for pair in pairs if pair.gap <= NEAR * pair.radius]
