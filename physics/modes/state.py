"""A body's state between two arcs, and the interface through which the event engine reaches its mode."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any

from ..core.arcs import Arc
from ..core.model import Stride
from ..core.vectors import ZERO, Vec
from ..queries.contacts import Contact
from ..queries.shading import shading_normal
from ..queries.sphere import Sphere


@dataclass(slots=True)
class State:
    """Where a body is between two arcs, how it moves, and what it touches."""

    position: Vec
    velocity: Vec
    time: float = 0.0
    #: The arc that brought it here, and the surfaces that guided that arc.
    arc: Arc | None = None
    supports: list[Contact] = field(default_factory=list)
    #: Every triangle touched here, and the surfaces among them that can block the body.
    touches: list[Contact] = field(default_factory=list)
    contacts: list[Contact] = field(default_factory=list)
    #: It has had an impact at this very place, so another surface joins that one.
    just_struck: bool = False
    #: The angular velocity times the radius, so that it compares with the velocity.
    spin: Vec = ZERO
    #: The normal that the spin goes with, while it rolls on one surface.
    rolls_on: Vec | None = None
    #: The level velocity that a walker in the air keeps from ground that moved.
    drift: Vec = ZERO
    #: Goes with the arc that was planned last, if the body spins.
    stride: Stride | None = None

    def restore(self, earlier: "State") -> None:
        """Makes this state the same as an earlier copy."""
        for item in fields(self):
            setattr(self, item.name, getattr(earlier, item.name))


class Mode(ABC):
    """What the event engine asks of a mode in each round: `respond`, then `plan`, and after the sweep `arrive`."""

    #: Whether it keeps anything from one round to the next, so that a body which begins afresh needs a new one.
    has_memory = True

    @abstractmethod
    def respond(self, state: State) -> tuple[Contact, float] | None:
        """Answers the contacts. For an impact, returns the surface struck hardest and the closing speed."""

    @abstractmethod
    def plan(self, state: State, duration: float) -> Arc | None:
        """Returns the next arc, of at most `duration`, or None for rest. It sets `state.supports`."""

    @abstractmethod
    def arrive(self, state: State, arc: Arc) -> None:
        """Corrects the velocity at the end of an arc that had supports."""

    def waits_until(self, state: State) -> float:
        """Returns when a body that cannot move on is to try again, or infinity."""
        return math.inf

    def take_gravity(self, settings: Any) -> bool:
        """Goes on with settings that differ only in their gravity. Returns False if that takes a new mode."""
        return False

    def fast_path(self, state: State, until: float, end: float) -> tuple[list[Arc], list[Stride]]:
        """Returns arcs that need no sweep, in place of the one just planned, and moves `state` to where they stop.

        There may be none. They go no further than the time `until`. Nothing follows the time `end`.
        """
        return [], []

    def roll_back(self, state: State) -> bool:
        """Puts `state` back to an earlier time, if what has happened since shows that the body took off then."""
        return False

    def settled(self, state: State) -> float:
        """Returns the time up to which nothing will be rolled back."""
        return state.time


def hardest(contacts: list[Contact], velocity: Vec) -> tuple[Contact, float]:
    """Returns the contact that is approached fastest, and that speed."""
    contact = contacts[0] if len(contacts) == 1 else max(contacts, key=lambda c: c.closing_speed(velocity))
    return contact, contact.closing_speed(velocity)


def shown_normals(sphere: Sphere, state: State, contacts: list[Contact], smooth: Collection[Contact]) -> list[Vec]:
    """Returns a normal for each contact: the shading normal for those among `smooth`, and otherwise the true one."""
    return [shading_normal(sphere.world, c, state.touches, sphere.skin) if c in smooth else c.normal for c in contacts]
