"""Sweeps against still and moving surfaces alike, as they stand at one instant."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.arcs import Arc
from ..core.tolerances import CLEAR_SKINS
from ..core.vectors import ZERO, Vec, length, scale, sub
from ..geometry.world import World
from ..queries.sphere import Hit, Sphere
from .collider import KinematicCollider

# In seconds: how long a cast against a mover lasts. Nothing moves by much in this time, and the clock can still divide
# it finely.
_CAST_DURATION = 1e-7
# In radii: how much of a cast is skipped if it hits at once. So far takes a sphere out of a face that its centre is in.
_EXIT_DISTANCE = 1.05


@dataclass
class Instant:
    """The movers that a `FrozenSphere` sees, and the time at which it sees them. Its owner moves the time on."""

    movers: Sequence[KinematicCollider]
    time: float


class FrozenSphere(Sphere):
    """A sphere whose `sweep` also meets movers, as they stand at one instant.

    Its other queries see only still surfaces. The arcs to sweep must be straight.
    """

    def __init__(self, world: World, radius: float, skin: float, free: Vec, instant: Instant) -> None:
        super().__init__(world, radius, skin, free)
        self._instant = instant

    def resized(self, radius: float) -> "FrozenSphere":
        return FrozenSphere(self.world, radius, self.skin, self.free, self._instant)

    def sweep(self, arc: Arc) -> Hit | None:
        first, now = super().sweep(arc), self._instant.time
        velocity = scale(sub(arc.position_at(arc.duration), arc.position), 1.0 / _CAST_DURATION)
        for mover in self._instant.movers:
            cast = Arc(arc.position, velocity, ZERO, _CAST_DURATION, max(now - _CAST_DURATION, mover.times[0]))
            time = mover.sweep(cast, self.radius, self.skin)
            if time == cast.start and (out := _EXIT_DISTANCE * self.radius) < length(velocity) * _CAST_DURATION:
                # It may start in a face that it is leaving.
                time = mover.sweep(cast.from_time(cast.start + out / length(velocity)), self.radius, self.skin)
            if time is None:
                continue
            reached = arc.duration * (time - cast.start) / _CAST_DURATION
            touches = mover.touches(cast.position_at(time - cast.start), time, self.radius + CLEAR_SKINS * self.skin)
            if touches and (first is None or reached < first.time):
                first = Hit(reached, reached, min(touches, key=lambda touch: touch.distance))
        return first
