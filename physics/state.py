"""A body between two arcs, and what a mode does with it."""

from dataclasses import dataclass, field
from typing import Protocol

from .arcs import Arc
from .contacts import Contact
from .vectors import Vec


@dataclass(slots=True)
class State:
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


class Mode(Protocol):
    def respond(self, state: State) -> tuple[Contact, float] | None:
        """Answers the contacts. For an impact, returns the surface struck hardest and the closing speed."""

    def plan(self, state: State, duration: float) -> Arc | None:
        """The next arc, of at most `duration`, or None for rest. Sets `state.supports`."""

    def arrive(self, state: State, arc: Arc) -> None:
        """Corrects the velocity at the end of an arc that had supports."""


def hardest(contacts: list[Contact], velocity: Vec) -> tuple[Contact, float]:
    contact = max(contacts, key=lambda c: c.closing_speed(velocity))
    return contact, contact.closing_speed(velocity)
