"""Aiming by hand: from where the mouse points, or a key, to a direction that the locks allow."""

import math
from functools import cached_property

from bpy.types import Depsgraph, Object, Scene

from ...physics import Entry
from ...physics.aim.launch_sampling import Basis, free_basis, gravity_of, level_basis, throw, throw_times, within
from ...physics.core.tolerances import LEAST_LEVERAGE
from ...physics.core.vectors import (
    AXES,
    ZERO,
    Vec,
    add_scaled,
    as_vec,
    cross,
    dot,
    length,
    scale,
    sub,
    unit,
    with_length,
)
from ..animation.own_modifiers import MADE_FOR
from ..inputs.launcher import Launcher
from ..probe.animation_probe import ancestors
from ..properties.settings import settings_of

_UP = AXES[2]
# The sine of an angle. A plane seen at less is seen from its edge, where a small move of the mouse goes far along it.
_EDGE_ON = 0.1
# A count of ray casts, which bounds the search for the surface under the mouse.
_MOST_SURFACES_PASSED = 32
# A share of the hit's distance from the origin plus the radius. A ray goes on from so far beyond a hit, or rounding
# would let it find the same face again.
_PAST_A_HIT = 1e-4


class Site:
    """Where a body is launched from. Directions are unit vectors in the world, and zero where there is none."""

    def __init__(self, entry: Entry, launcher: Launcher) -> None:
        self.entry, self.launcher = entry, launcher
        self.centre, self.radius = entry.body.position, entry.body.radius
        self._free = free_basis(launcher.free)

    @cached_property
    def _level(self) -> Basis:
        """The directions in which the body would neither leave what it lies on, nor strike it."""
        return level_basis(self.entry)

    def direction_of(self, obj: Object) -> Vec:
        """Returns the body's launch direction.

        One that is not allowed gives way to the first free axis, so that there is something to turn.
        """
        direction = self.launcher.launch(settings_of(obj).direction[:], 1.0)
        return direction if direction != ZERO else next(iter(self._free), ZERO)

    def point(self, obj: Object, direction: Vec) -> None:
        """Sets the body's Direction to the part of `direction` that the locks allow, if there is any."""
        if (allowed := within(self._free, direction)) != ZERO:
            settings_of(obj).direction = self.launcher.settings_for(allowed)[0]

    def speed_to_reach(self, point: Vec, normal: Vec) -> float:
        """Returns the least speed of a throw on to a surface at this point, or 0 if `onto` would not throw."""
        way, gravity = self._way_to(point, normal), gravity_of(self.entry)
        return 0.0 if self._unthrown(way) else math.sqrt(max(length(gravity) * length(way) - dot(way, gravity), 0.0))

    def _way_to(self, point: Vec, normal: Vec) -> Vec:
        return within(self._free, sub(add_scaled(point, normal, self.radius), self.centre))

    def _unthrown(self, way: Vec) -> Vec | None:
        """Returns the direction in which the body rolls or heads straight along this way, if it needs no throw."""
        gravity, level = gravity_of(self.entry), within(self._level, way)
        lies_on_something = gravity != ZERO and len(self._level) < len(self._free)
        if lies_on_something and level != ZERO and math.dist(way, level) < self.radius:
            return unit(level)
        return unit(way) if gravity == ZERO or self.entry.body.mode.is_driven else None

    def onto(self, point: Vec, normal: Vec, speed: float) -> Vec:
        """Returns the direction in which the sphere would touch a surface at this point.

        Under gravity it is thrown there, unless it can roll there or is a Slide body.
        """
        way, gravity = self._way_to(point, normal), gravity_of(self.entry)
        if direction := self._unthrown(way):
            return direction
        if times := throw_times(way, speed, gravity):
            return unit(throw(way, times[0], gravity))
        # Halfway between the way and straight up, it gets furthest.
        return unit(sub(unit(way), unit(gravity)))

    def through(self, origin: Vec, ray: Vec, beside: Vec) -> Vec:
        """Returns the direction to where a line of sight meets the plane of the two free axes.

        Without such a plane, or if that is seen from its edge, it uses the one through `beside` that faces the viewer.
        """
        return unit(within(self._free, sub(self.point_in_sight(origin, ray, beside), self.centre)))

    def point_in_sight(self, origin: Vec, ray: Vec, beside: Vec) -> Vec:
        """Returns the point that `through` gives the direction to."""
        normal, anchor = ray, beside
        if len(self._free) == 2 and abs(dot(locked := cross(*self._free), ray)) > _EDGE_ON:
            normal, anchor = locked, self.centre
        return add_scaled(origin, ray, dot(sub(anchor, origin), normal) / dot(ray, normal))

    def resting_in_sight(self, surface: tuple[Vec, Vec] | None, origin: Vec, ray: Vec, beside: Vec) -> Vec:
        """Returns where a line of sight is one radius above a surface's point and normal.

        Without a surface, or with a locked axis, it is as for `point_in_sight`.
        """
        if surface is None or len(self._free) < 3 or abs(dot(surface[1], ray)) < _EDGE_ON:
            return self.point_in_sight(origin, ray, beside)
        return add_scaled(surface[0], ray, self.radius / dot(surface[1], ray))

    def turned(self, direction: Vec, left: float, up: float) -> Vec:
        """Returns the direction turned left and up by angles in radians.

        That is about the vertical and towards it, or within the plane that the locks leave.
        """
        if len(self._free) < 2:
            return scale(direction, -1.0) if left else direction
        if len(self._free) == 2:
            axis = cross(*self._free)
            rises = math.copysign(1.0, dot(cross(axis, direction), _UP)) if _UP in self._free else 0.0
            return _rotated(direction, axis, left + up * rises)
        side = cross(direction, _UP) if length(cross(direction, _UP)) > LEAST_LEVERAGE else AXES[1]
        # It stops short of the pole, where left and right would have no meaning.
        pitch, steepest = math.asin(min(max(direction[2], -1.0), 1.0)), 0.5 * math.pi - 2.0 * LEAST_LEVERAGE
        up = min(max(pitch + up, -steepest), steepest) - pitch if up else 0.0
        return _rotated(_rotated(direction, unit(side), up), _UP, left)

    def surface_in_sight(
        self, scene: Scene, depsgraph: Depsgraph, body: Object, origin: Vec, ray: Vec, seen_from: Vec | None = None
    ) -> tuple[Vec, Vec] | None:
        """Returns the point of the surface that a line of sight hits and its normal towards the body, or None.

        It looks through the body and Carom's own objects. A wall that is drawn as a wire, and seen from the side away
        from the body, counts only if nothing lies behind it. The body is at `seen_from`, or else at its start.
        """
        first = None
        for _ in range(_MOST_SURFACES_PASSED):
            is_hit, place, facing, _index, obj, _matrix = scene.ray_cast(depsgraph, origin, ray)
            if not is_hit:
                break
            point, normal = as_vec(place[:]), as_vec(facing[:])
            origin = add_scaled(point, ray, _PAST_A_HIT * (self.radius + length(point)))
            if body in (obj, *ancestors(obj)) or obj.get(MADE_FOR):
                continue
            normal = with_length(normal, math.copysign(1.0, dot(normal, sub(seen_from or self.centre, point))))
            # A wall drawn as a wire hides nothing, so what is meant lies behind it.
            if dot(normal, ray) < 0.0 or obj.display_type not in {"WIRE", "BOUNDS"}:
                return point, normal
            first = first or (point, normal)
        return first


def _rotated(vector: Vec, axis: Vec, angle: float) -> Vec:
    """Returns the vector rotated about a unit axis, by Rodrigues' formula."""
    along = scale(axis, dot(axis, vector))
    return add_scaled(add_scaled(along, sub(vector, along), math.cos(angle)), cross(axis, vector), math.sin(angle))
