"""Slide's law: a body takes the velocity nearest to the one that it wants, among those that enter no surface."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.projection import Plane, project_to_planes, project_unless_squeezed
from ..core.tolerances import HEAD_ON
from ..core.vectors import ZERO, Vec, add, dot, length, sub, with_length
from ..queries.contacts import Contact

#: Tells whether a body of this velocity would only brush past a contact, as past the frame of a door of its own width.
Brushes = Callable[[Contact, Vec], bool]


class Clipped(NamedTuple):
    """The result of `clip_velocity`."""

    velocity: Vec
    guides: list[Contact]  # those that it runs along, or is stopped by
    is_blocked: bool  # it makes no way of its own, and moves only as it is pushed


def clip_velocity(
    desired: Vec,
    contacts: Sequence[Contact],
    keep_speed: bool,
    carrier: Vec = ZERO,
    holds: Sequence[Plane] = (),
    brushes: Brushes | None = None,
) -> Clipped | None:
    """Returns the allowed velocity nearest to `desired`, or None if the surfaces leave the body no room.

    `holds` are further limits on it. They and `desired` are in relation to the velocity `carrier`, and the result is
    not. With `keep_speed` the body makes up, along the surfaces, the speed that they take from it.
    """
    planes = [*(contact.velocity_plane(carrier) for contact in contacts), *holds]
    if (found := project_unless_squeezed(desired, planes)) is None:
        return None
    nearest, holding = found
    if not holding:
        return Clipped(add(nearest, carrier), [], desired == ZERO)
    guides = [contacts[number] for number in holding if number < len(contacts)]
    # What the surfaces force on it stays as it is. The rest is its own doing.
    forced = project_to_planes(ZERO, [planes[number] for number in holding]) or ZERO
    own, spare = sub(nearest, forced), dot(desired, desired) - dot(forced, forced)
    if is_blocked := length(own) <= math.sin(HEAD_ON) * length(desired):
        walls = [contact for contact in contacts if not (brushes and brushes(contact, add(desired, carrier)))]
        if len(walls) < len(contacts):
            onward = clip_velocity(desired, walls, keep_speed, carrier, holds, brushes)
            return onward and onward._replace(guides=guides + onward.guides)
        own = ZERO
    elif keep_speed and spare > dot(own, own):
        own = with_length(own, math.sqrt(spare))
    if any(offset for _, offset in planes):
        # Among surfaces that move, another speed can lead into one that was not in the way.
        own = (project_unless_squeezed(add(forced, own), planes) or found)[0]
    return Clipped(add(own, carrier), guides, is_blocked)
