"""A powered surface, such as a pop bumper, sends a body off at its own speed however softly it is struck."""

from collections.abc import Iterable, Mapping

from ..core.projection import nearest_allowed
from ..core.tolerances import SQUEEZE
from ..core.vectors import Vec, length
from ..geometry.world import World
from ..queries.contacts import Contact


def kicked(velocity: Vec, kicks: Mapping[Contact, float], contacts: Iterable[Contact]) -> Vec:
    """The nearest velocity that leaves each of the contacts at its kick or faster, and enters none.

    A body that is shut in gets no kick.
    """
    planes = [(c.push, c.velocity_plane()[1] + kicks.get(c, 0.0)) for c in contacts]
    found = nearest_allowed(velocity, planes)
    return found[0] if found and length(found[0]) <= length(velocity) + SQUEEZE * max(kicks.values()) else velocity


def kicked_in(world: World, velocity: Vec, struck: Iterable[Contact], contacts: Iterable[Contact]) -> Vec:
    """After an impact with still surfaces."""
    if not world.has_kicks:
        return velocity
    kicks = {contact: kick for contact in struck if (kick := world.material_of(contact.acting).kick)}
    return kicked(velocity, kicks, contacts) if kicks else velocity
