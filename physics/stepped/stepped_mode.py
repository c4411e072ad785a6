"""The interface through which the stepped engine reaches a body's mode."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core.model import Impact
from ..core.vectors import ZERO, Vec
from .constraints import ContactConstraint
from .contact_set import ContactSet


class Surroundings(NamedTuple):
    """What a mode may look at before the impacts of one instant are answered."""

    closed: Sequence[ContactConstraint]  # of the whole island
    last_impact: Impact | None  # the body's own


class SteppedMode:
    """What a mode does besides taking the solvers' impulses. As it stands, it does nothing.

    The constraints that its methods are given are closed ones, and all act on its body.
    """

    #: The constraint that the end of a step is put back on, which is a walker's ground.
    ground: ContactConstraint | None = None
    #: How far beyond its sphere it feels for surfaces.
    feels_for = 0.0
    #: The time by which the step must end for which it has just been steered.
    steady_until = math.inf

    def __init__(self, contacts: ContactSet) -> None:
        self.body, self.contacts = contacts.body, contacts

    @property
    def must_be_stepped(self) -> bool:
        """Whether it is in the middle of something that the event engine could not take over."""
        return False

    @property
    def drift(self) -> Vec:
        """The level velocity that it keeps in the air, from ground that moved."""
        return ZERO

    def start_on(self, constraints: Sequence[ContactConstraint]) -> Vec:
        """Returns the velocity that its launch gets from the surfaces that it starts on."""
        return ZERO

    def drift_in_frame(self, velocity: Vec) -> Vec | None:
        """Returns its drift as seen from colliders that glide at this velocity.

        Returns None if its law is another one there, so that it cannot be simulated in their frame.
        """
        return ZERO

    def before_impacts(self, island: Surroundings, time: float) -> None:
        """Makes resting contacts of those that are closing, but are no impacts in this mode."""

    def answer_surfaces(
        self, constraints: Sequence[ContactConstraint], struck: Mapping[ContactConstraint, float], time: float
    ) -> bool:
        """Answers an impact in which no other body has a part. Returns whether the body has bounced."""
        return False

    def after_impacts(self, struck: Mapping[ContactConstraint, float], last: Impact) -> None:
        """Looks at the impacts that have just been answered. `last` is the body's impact before those."""

    def steer(self, constraints: Sequence[ContactConstraint], time: float) -> None:
        """Sets the velocity of a driven body, and activates the constraints that guide it."""

    def trial(self) -> "SteppedMode":
        """Returns a copy to steer with at the end of a step, which may yet be taken again."""
        return self
