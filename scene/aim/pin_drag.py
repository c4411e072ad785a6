"""Moves one pin in space or in time, and solves again after each move."""

from contextlib import suppress
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...physics import Entry, Sphere
from ...physics.core.vectors import Vec, add, add_scaled, length, multiply, sub
from ...physics.goals.solid_rest import nearest_approach
from ..base.messages import RefusalError
from ..probe.animation_probe import AnimationProbe
from ..probe.selection import Selection
from ..properties.settings import settings_of
from .pin_solver import PinSolver
from .stored_solution import StoredSolution

# In radii: ever wider searches for the surface that a pin is to lie on. A wide one is slow in a dense mesh.
_REACHES = (1.5, 4.0, 16.0, 64.0)
# A count: the times that a pin is moved on to its nearest surface. A corner or a locked axis takes several.
_SETTLINGS = 8
# In radii: it lies on that surface once it is moved by less than this.
_SETTLED = 1e-6


class PinDrag:
    """One pin of a body while the user drags it. Its target moves too, if that is an empty that stands still."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, selection: Selection, obj: Object, number: int) -> None:
        self._obj, self._number, self._view_layer = obj, number, view_layer
        self._solver, pin = PinSolver(scene, view_layer, selection, obj), self.pin
        target = pin.target
        self.can_move = target.type == "EMPTY" and not target.library and not AnimationProbe().changes(target)
        self._before = target.location[:], pin.frame, pin.end_frame
        self._solution = StoredSolution(selection.bodies_in_view_layer)

    @property
    def pin(self) -> Any:
        return settings_of(self._obj).pins[self._number]

    def move(self, place: Vec | None, frame: float) -> bool:
        """Gives the pin a frame, and perhaps a place. Returns whether a short search has met all the pins again."""
        pin = self.pin
        if place and self.can_move:
            matrix = pin.target.matrix_world.copy()
            matrix.translation = place
            pin.target.matrix_world = matrix
            self._solver.collider_cache.forget(
                {obj.session_uid for obj in (pin.target, *pin.target.children_recursive)}
            )
        if pin.kind == "HOLD" and pin.frame and pin.end_frame:
            pin.end_frame += frame - pin.frame
        pin.frame = frame
        self._view_layer.update()
        with suppress(RefusalError):
            for _ in self._solver.solve(is_quick=True):
                pass
            return True
        return False

    def cancel(self) -> None:
        """Puts the pin and the shot back as they were."""
        pin = self.pin
        place, pin.frame, pin.end_frame = self._before
        if self.can_move:
            pin.target.location = place
        self._solution.restore()


def on_a_surface(entry: Entry, place: Vec, time: float, old: Vec | None = None) -> Vec:
    """Returns a place near this one at which the body touches a collider, without a move along a locked axis.

    It is the same place if no collider is near. A solid stays as far from the surface as it was at the `old` place.
    """
    radius, free = entry.body.radius, entry.body.free
    if (solid := entry.body.solid) and old:
        touches = Sphere(entry.world, solid.shape.reach).touches(old)
        radius = max(min((touch.distance for touch in touches), default=radius), nearest_approach(entry.body))
    for _ in range(_SETTLINGS):
        for reach in _REACHES:
            touches = Sphere(entry.world, reach * radius).touches(place)
            touches += [touch for mover in entry.movers for touch in mover.touches(place, time, reach * radius)]
            if touches := [touch for touch in touches if length(multiply(touch.normal, free)) > _SETTLED]:
                break
        else:
            return place
        nearest = min(touches, key=lambda touch: touch.distance)
        push = multiply(nearest.normal, free)
        place = add_scaled(place, push, (radius - nearest.distance) / length(push))
        if abs(radius - nearest.distance) <= _SETTLED * radius:
            break
    return place


def along_free_axes(entry: Entry, old: Vec, new: Vec) -> Vec:
    """Returns the new place, but with the old one's coordinates on the locked axes."""
    return add(old, multiply(sub(new, old), entry.body.free))
