"""Reflect and Roll in the stepped engine."""

from collections.abc import Mapping, Sequence

from ..core.model import Impact
from ..core.projection import project_to_halfspaces, project_unless_squeezed
from ..core.vectors import Vec, add, multiply, sub
from ..queries.shading import shading_normal
from ..response.reflection import Reflection
from .constraints import ContactConstraint
from .contact_set import ContactSet
from .smooth_facets import join_curves, land_on_curves
from .stepped_mode import SteppedMode, Surroundings


def shown_normal(contacts: ContactSet, constraint: ContactConstraint) -> Vec:
    """Returns the normal that an impact with a surface goes by: the shading normal, if the body asks for that."""
    body = contacts.body
    if not body.mode.smooth_normals:
        return constraint.normal
    return shading_normal(constraint.mover or body.world, constraint.contact, contacts.touches, body.skin)


class SteppedReflect(SteppedMode):
    """Off surfaces it follows Reflect's law. Between bodies, the impact solver shares out the momentum."""

    def __init__(self, contacts: ContactSet) -> None:
        super().__init__(contacts)
        self._law = Reflection(self.body.mode, self.body.radius, self.body.skin, self.body.free)

    def answer_surfaces(
        self, constraints: Sequence[ContactConstraint], struck: Mapping[ContactConstraint, float], time: float
    ) -> bool:
        body, touched = self.body, [constraint.contact for constraint in constraints]
        planes = [contact.velocity_plane() for contact in touched]
        if project_unless_squeezed(body.velocity, planes) is None:
            return True
        hit = [constraint for constraint in constraints if constraint in struck]
        shown = [shown_normal(self.contacts, c) if c in struck else c.normal for c in constraints]
        carrier = multiply(max(hit, key=struck.__getitem__).contact.velocity, body.free)
        leaving = sub(self._law.mirrored(body.velocity, touched, shown), carrier)
        slowed = add(carrier, self._law.slowed(leaving, [c.contact for c in hit], [c.material for c in hit]))
        # Slowed, it may no longer get away from another surface that moves.
        body.velocity = (project_to_halfspaces(slowed, planes) or (slowed, ()))[0]
        return True


class SteppedRoll(SteppedMode):
    """The solvers give it all its impulses. It only has to tell a curve from a wall."""

    def before_impacts(self, island: Surroundings, time: float) -> None:
        join_curves(self.contacts, island.last_impact, time)

    def after_impacts(self, struck: Mapping[ContactConstraint, float], last: Impact) -> None:
        land_on_curves(self.contacts, struck, last)
