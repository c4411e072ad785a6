"""A powered surface, such as a pop bumper, sends a body off at its own speed however softly it is struck."""

from collections.abc import Iterable, Mapping

from ..core.projection import project_to_halfspaces
from ..core.tolerances import SQUEEZE
from ..core.vectors import Vec, length
from ..geometry.world import World
from ..queries.contacts import Contact


def apply_bumper(velocity: Vec, kicks: Mapping[Contact, float], contacts: Iterable[Contact]) -> Vec:
    """Returns the nearest velocity that leaves each of the contacts at its kick or faster, and enters none.

    A body that is shut in gets no kick.
    """
    planes = [(c.free_normal, c.velocity_plane()[1] + kicks.get(c, 0.0)) for c in contacts]
    found = project_to_halfspaces(velocity, planes)
    return found[0] if found and length(found[0]) <= length(velocity) + SQUEEZE * max(kicks.values()) else velocity


def apply_still_bumpers(world: World, velocity: Vec, struck: Iterable[Contact], contacts: Iterable[Contact]) -> Vec:
    """Applies the kicks of the still surfaces that a body has struck."""
    if not world.has_kicks:
        return velocity
    kicks = {contact: kick for contact in struck if (kick := world.material_of(contact.acting).kick)}
    return apply_bumper(velocity, kicks, contacts) if kicks else velocity
