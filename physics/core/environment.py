"""What pulls on a body besides a constant gravity: force fields, and a gravity that is keyed."""

from typing import NamedTuple, Protocol

from .arrays import Floats
from .vectors import Vec


class Environment(Protocol):
    """The fields and the gravity of a scene. Its times are those of the clock that the movers go by."""

    def gravity_at(self, time: float) -> Vec: ...

    def force_at(self, position: Vec, velocity: Vec, time: float) -> tuple[Vec, float]:
        """Returns the fields' force, and their damping: how steeply that force falls as the velocity rises."""

    def forces_at(self, positions: Floats, velocities: Floats, time: float) -> tuple[Floats, Floats]:
        """Returns what `force_at` does, for columns of the shape (3, n)."""

    def next_knot(self, time: float) -> float:
        """Returns the first later time at which anything may jump or turn a corner, or infinity."""

    def still_until(self, time: float) -> float:
        """Returns the time up to which nothing is animated. That is `time` itself while anything is."""

    def safe_way(self, position: Vec, time: float) -> float:
        """Returns how far a body may go, so that its start, middle and end do not all miss some part of a field."""


class Exposure(NamedTuple):
    """How an environment acts on one body. Its pull takes the place of the mode's gravity."""

    environment: Environment
    falls: bool  # whether gravity acts
    response: float  # the acceleration that a unit of the fields' force gives it
