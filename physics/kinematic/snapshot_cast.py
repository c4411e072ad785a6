"""Sweeps against still and moving surfaces alike, as they stand at one instant."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.arcs import Arc
from ..core.tolerances import CLEAR_SKINS
from ..core.vectors import ZERO, Vec, length, scale, sub
from ..geometry.world import World
from ..queries.sphere import Hit, Sphere
from .collider import KinematicCollider

# In seconds: nothing moves by much in this time, and the clock can still divide it finely.
_FLASH = 1e-7
# In radii: so far takes a sphere out of a face that its centre is in.
_CLEAR = 1.05


@dataclass
class Instant:
    movers: Sequence[KinematicCollider]
    time: float


class FrozenSphere(Sphere):
    """Only its sweep sees the movers, and that takes straight arcs."""

    def __init__(self, world: World, radius: float, skin: float, free: Vec, instant: Instant) -> None:
        super().__init__(world, radius, skin, free)
        self._instant = instant

    def resized(self, radius: float) -> "FrozenSphere":
        return FrozenSphere(self.world, radius, self.skin, self.free, self._instant)

    def sweep(self, arc: Arc) -> Hit | None:
        first, now = super().sweep(arc), self._instant.time
        velocity = scale(sub(arc.position_at(arc.duration), arc.position), 1.0 / _FLASH)
        for mover in self._instant.movers:
            flash = Arc(arc.position, velocity, ZERO, _FLASH, max(now - _FLASH, mover.times[0]))
            time = mover.sweep(flash, self.radius, self.skin)
            if time == flash.start and (out := _CLEAR * self.radius) < length(velocity) * _FLASH:
                # It may start in a face that it is leaving.
                time = mover.sweep(flash.from_time(flash.start + out / length(velocity)), self.radius, self.skin)
            if time is None:
                continue
            reached = arc.duration * (time - flash.start) / _FLASH
            touches = mover.touches(flash.position_at(time - flash.start), time, self.radius + CLEAR_SKINS * self.skin)
            if touches and (first is None or reached < first.time):
                first = Hit(reached, reached, min(touches, key=lambda touch: touch.distance))
        return first
