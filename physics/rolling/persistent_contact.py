"""The facet model of the event engine: one surface under a ball, whose facets stand for a smooth curve.

A curve of radius R gives a ball at the speed v the load N = v² / R - a, where a is the part of gravity that pulls it
off the surface, and R is negative over a crest. It lets go where N would be negative. Facets of length L meet at the
angle A = L / R. They give the same impulse in two parts: a jolt J = v A at each crease, and -a L / v along each facet.
Their sum is N L / v, but one of the two can be a pull while N is positive.

So the ball is held to the facets, and the pulls are added up as a tensile impulse u, which later pushes pay off:

    du/dt = -load    and    u = max(u - J, 0) at a crease
    dh/dt = u        while u > 0

Here u and h are the speed and the height with which the ball would have left. On a curve that only just holds it, u
comes back to zero once on each facet, by when h is A L / 2. If N is negative, u never does, and h grows without end.
So once h passes A L, the ball has really taken off, and it is rolled back to where u began. That place is within one
facet of where the curve lets go, so the error shrinks with L.

Friction is evened out alike. It may exceed its limit along a facet, if the jolt of the next crease makes that up.
"""

import math
from dataclasses import dataclass

from ..core.tolerances import ALIKE, FLAT, GRIP_RESERVE, LONE_HOP
from ..core.triangle import FACE, FIRST_EDGE, FIRST_VERTEX
from ..core.vectors import ZERO, Vec, angle_between, cross, dot, length, sub
from ..queries.contacts import Contact

# A crease under this share of the last one does not replace it. It is likely the diagonal of a twisted quad.
_SLIGHT = 0.5
# That holds for this many triangles after the last one.
_REMEMBERED = 3.0


def has_left(height: float, explained: float, in_series: bool, radius: float) -> bool:
    """Whether the model's h is more than facets explain. One crease that is no part of a series is no curve."""
    return height > explained or (height > LONE_HOP * radius and not in_series)


@dataclass(slots=True)
class PersistentContact:
    """A contact that is followed from facet to facet of one surface, with the state of the facet model."""

    contact: Contact
    anchor: Vec  # the normal when the last crease was over
    tag: int  # its copies share this
    grips: bool = False
    #: The edge that the ball is on or was on last, the way since the last crease, and that crease's angle.
    edge: Vec = ZERO
    run: float = 0.0
    crease: float = 0.0
    facet: float = 0.0  # the length that goes with `crease`
    reach: float = 0.0  # of the triangle after that crease
    signed: float = 0.0  # its angle, negative for a hollow
    in_series: bool = False  # it was like the one before it
    #: The u and h of the model, and the time at which they began to grow.
    tensile_impulse: float = 0.0
    height: float = 0.0
    since: float | None = None
    #: The impulse that friction has given beyond its limit, to be made up at the next crease.
    shortfall: float = 0.0

    @property
    def bend(self) -> float:
        """How far the ball has turned round the edge or the vertex that it is on."""
        return angle_between(self.anchor, self.contact.normal)

    def move_to(self, contact: Contact, heading: Vec) -> None:
        """Goes on as another contact of the same surface, and notes the crease if one is crossed."""
        ends_crease = contact.feature == FACE or angle_between(contact.normal, self.contact.normal) > FLAT
        if FIRST_EDGE <= contact.feature < FIRST_VERTEX:
            edge = contact.triangle.direction(contact.feature - FIRST_EDGE)
            ends_crease |= length(cross(edge, self.edge)) > FLAT
            self.edge = edge
        elif contact.feature == FACE:
            self.edge = ZERO
        if ends_crease:
            if (angle := angle_between(self.anchor, contact.normal)) > FLAT:
                self._cross(angle, contact, heading)
            self.anchor = contact.normal
        self.contact = contact

    def _cross(self, angle: float, onto: Contact, heading: Vec) -> None:
        """Notes a crease of this angle, and the length of the facet before it."""
        facet, is_strained = self._facet_behind(heading), self.since is not None
        # The diagonal of a twisted quad says less about the curve than the quad's sides do.
        slight = angle < _SLIGHT * self.crease and self.run <= _REMEMBERED * self.reach
        self.facet = min(self.facet, facet) if is_strained or slight else facet
        if not slight:
            signed = math.copysign(angle, dot(sub(onto.normal, self.anchor), heading))
            self.signed, self.in_series = signed, angle * angle <= ALIKE * signed * self.signed
            self.crease = max(self.crease, angle) if is_strained else angle
            self.run, self.reach = 0.0, onto.triangle.chord(heading)

    def _facet_behind(self, heading: Vec) -> float:
        return max(self.run, self.contact.triangle.chord(heading))

    def bear(self, impulse: float, start: float, duration: float, heading: Vec) -> float:
        """Takes a load's impulse, spread over `duration`. Returns what is left of it once the tension is paid off."""
        if self.since is None:
            if impulse >= 0.0:
                return impulse
            self.since = start
            behind = self._facet_behind(heading)
            self.facet = behind if self.bend > FLAT else max(self.facet, behind)
        strained = duration * (min(self.tensile_impulse / impulse, 1.0) if impulse > 0.0 else 1.0)
        tension = self.tensile_impulse - impulse
        self.height += 0.5 * (self.tensile_impulse + max(tension, 0.0)) * strained
        self.tensile_impulse = max(tension, 0.0)
        return max(-tension, 0.0)

    def gentle_crease(self, smooth_angle: float) -> float:
        """Returns the angle of the crease that explains its jolts, or 0 on a sharp edge."""
        bend = self.bend
        return 0.0 if bend > smooth_angle else max(self.crease, bend)

    def settle(self) -> None:
        """Drops the tension."""
        self.tensile_impulse, self.height, self.since = 0.0, 0.0, None

    def spare(self, friction: float) -> float:
        """Makes up the shortfall with an impulse that friction can give. Returns what is left of it."""
        left = friction - self.shortfall
        self.shortfall = max(-left, 0.0)
        return max(left, 0.0)

    def grip_time(self, demand: float, supply: float, jolt: float) -> float:
        """Returns for how long it can roll on. `jolt` is the friction that one crease's load would give."""
        return math.inf if demand <= supply else (GRIP_RESERVE * jolt - self.shortfall) / (demand - supply)
