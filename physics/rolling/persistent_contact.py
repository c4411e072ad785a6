"""One surface that a ball lies on, with facets that stand for a curve.

A curve bears the ball evenly. Its facets give the same load in jolts: a push at each hollow crease
and a pull at each ridge. So the ball is held to the facets, and the pulls are kept as a debt: the
speed and height with which it would have left. Later load pays that off. A debt that lifts the
ball higher than facets can explain was a real take-off. On a curve that only just holds the ball,
the debt's height reaches half of a crease's angle times a facet's length. Twice that is allowed.
"""

import math
from dataclasses import dataclass

from ..core.tolerances import ALIKE, FLAT, GRIP_RESERVE
from ..core.triangle import FACE, FIRST_EDGE, FIRST_VERTEX
from ..core.vectors import ZERO, Vec, angle_between, cross, dot, length, sub
from ..queries.contacts import Contact

# A crease under this share of the last one does not replace it, within so many triangles of it.
_SLIGHT, _REMEMBERED = 0.5, 3.0


@dataclass(slots=True)
class PersistentContact:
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
    #: The debt, and the time at which it began.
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
        """The same surface goes on as this contact."""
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
        facet, owing = self._facet_behind(heading), self.since is not None
        # The diagonal of a twisted quad says less about the curve than the quad's sides do.
        slight = angle < _SLIGHT * self.crease and self.run <= _REMEMBERED * self.reach
        self.facet = min(self.facet, facet) if owing or slight else facet
        if not slight:
            signed = math.copysign(angle, dot(sub(onto.normal, self.anchor), heading))
            self.signed, self.in_series = signed, angle * angle <= ALIKE * signed * self.signed
            self.crease = max(self.crease, angle) if owing else angle
            self.run, self.reach = 0.0, onto.triangle.chord(heading)

    def _facet_behind(self, heading: Vec) -> float:
        return max(self.run, self.contact.triangle.chord(heading))

    def bear(self, impulse: float, start: float, duration: float, heading: Vec) -> float:
        """Takes a load's impulse, spread over `duration`. Returns what is left of it once the debt is paid."""
        if self.since is None:
            if impulse >= 0.0:
                return impulse
            self.since = start
            behind = self._facet_behind(heading)
            self.facet = behind if self.bend > FLAT else max(self.facet, behind)
        lifted = duration * (min(self.tensile_impulse / impulse, 1.0) if impulse > 0.0 else 1.0)
        lift = self.tensile_impulse - impulse
        self.height += 0.5 * (self.tensile_impulse + max(lift, 0.0)) * lifted
        self.tensile_impulse = max(lift, 0.0)
        return max(-lift, 0.0)

    def gentle_crease(self, smooth_angle: float) -> float:
        """The crease that explains its jolts: 0 on a sharp edge."""
        bend = self.bend
        return 0.0 if bend > smooth_angle else max(self.crease, bend)

    def settle(self) -> None:
        self.tensile_impulse, self.height, self.since = 0.0, 0.0, None

    def spare(self, friction: float) -> float:
        """Makes up the shortfall with an impulse that friction can give. Returns what is left of it."""
        left = friction - self.shortfall
        self.shortfall = max(-left, 0.0)
        return max(left, 0.0)

    def grip_time(self, demand: float, supply: float, jolt: float) -> float:
        """For how long it can roll on. `jolt` is the friction that one crease's load would give."""
        return math.inf if demand <= supply else (GRIP_RESERVE * jolt - self.shortfall) / (demand - supply)
