"""Reads from a body's path how it moves in relation to the ground under it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ..core.arcs import Arc
from ..core.model import Body, Follow, Slide
from ..core.tolerances import PROMISED_DEPTH
from ..core.triangle import FACE
from ..core.vectors import ZERO, Vec, across, dot, length, sub
from ..geometry.world import World
from ..kinematic.collider import KinematicCollider
from ..queries.sphere import Sphere
from .stairs import steepest_cosine

# In seconds: the longest part of a path that is taken to be on one ground, and to change its speed evenly.
_LONGEST_PART = 0.025
# A cosine: a surface whose normal points further down than this is a ceiling, and is never stood on.
_UPRIGHT = -0.01
# In radii a second. A body that is slower than this on ground that moves is standing, with the noise of its steps.
_STANDING = 0.02


class Pace(NamedTuple):
    """A short part of a path, with what the body is on then."""

    arc: Arc
    own: Arc  # the same, less the velocity of its ground
    is_on_ground: bool  # that is level enough to stand on
    slope: Vec | None  # the normal of the face that it walks on. On a step or in the air it has none

    def speed_at(self, time: float, up: Vec) -> float:
        """Returns its speed along the ground. A step counts by its tread, and a fall by its level part."""
        level = across(self.own.velocity_at(time), up)
        return math.hypot(*level, dot(level, self.slope) / dot(up, self.slope) if self.slope else 0.0)


def paces(
    arcs: Sequence[Arc],
    body: Body,
    up: Vec,
    world: World,
    movers: Sequence[KinematicCollider],
    epoch: float = 0.0,
    floats: float = 0.0,
) -> Iterator[Pace]:
    """Yields the parts of a driven body's arcs. `epoch` is the time of the movers' clock at their time 0.

    Its ground may be as far as `floats` under it.
    """
    mode = cast(Slide | Follow, body.mode)
    sphere = Sphere(world, (1.0 + PROMISED_DEPTH) * body.radius + floats)
    walks, level = mode.gravity != ZERO, steepest_cosine(mode.max_slope)
    for whole in arcs:
        count = math.ceil(whole.duration / _LONGEST_PART) if movers or whole[1:3] != (ZERO, ZERO) else 1
        for number in range(count):
            start = whole.start + whole.duration * number / count
            arc = whole.from_time(start).cut(whole.duration / count)
            place, time = arc.position_at(0.5 * arc.duration), epoch + start + 0.5 * arc.duration
            near = [c for mover in movers if walks for c in mover.touches(place, time, sphere.radius)]
            near += sphere.touches(place) if walks else ()
            # The nearest of those that bear, so that a wall beside it or a seam in the floor is passed over.
            under = min(
                (c for c in near if dot(c.normal, up) > _UPRIGHT),
                key=lambda c: (dot(c.normal, up) < level, c.distance),
                default=None,
            )
            own = arc
            if under and under.velocity != ZERO:
                own = arc._replace(velocity=sub(arc.velocity, under.velocity))
                if length(across(own.velocity_at(0.5 * arc.duration), up)) < _STANDING * body.radius:
                    own = own._replace(velocity=ZERO, acceleration=ZERO)
            if under and dot(under.normal, up) >= level:
                yield Pace(arc, own, True, under.normal if under.feature == FACE else None)
            else:
                yield Pace(arc, own, False, None)
