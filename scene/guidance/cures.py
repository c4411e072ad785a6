"""The changes that a notice can offer as a button. `simulate/misses.py` and the readers choose among them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...physics.core.vectors import unit
from ..base.language import phrase
from ..base.notices import Notice
from ..probe.selection import Selection
from ..properties.settings import settings_of
from .meshes import add_floor
from .survey import survey

# In frames: how long a range that is made longer goes on after the first impact.
_AFTER_THE_IMPACT = 24
# In seconds: a body that has no speed is given enough to get to its collider in this time.
_APPROACH = 1.0
# In radii: the least that a new floor reaches on each side.
_FLOOR_REACH = 12.0
# In seconds: a new floor also reaches as far as the body goes in this time.
_FLOOR_TIME = 3.0


class Cure(NamedTuple):
    """A button's text, and the function that makes its change to a body."""

    label: str
    #: Without one, the cure is to solve the body's pins.
    apply: Callable[[Object, Sequence[float], Any, Any], None] | None


def cure_for(notice: Notice, obj: Object, view_layer: Any) -> Cure | None:
    """Returns the cure that a notice offers, as the scene is now."""
    if notice.cure != "COLLIDERS":
        return _CURES.get(notice.cure)
    selection, settings = Selection(view_layer, [obj], obj), settings_of(obj)
    known = {collider for _, collider in settings.remembered()} if settings.collider_source == "SELECTED" else None
    if set(selection.visible_colliders) - (set(selection.colliders_of(obj)) if known is None else known):
        return _CURES["VISIBLE"]
    return None if settings.mode == "FOLLOW" else _CURES["FLOOR"]


def _switch_on_gravity(_obj: Object, _values: Sequence[float], scene: Any, _layer: Any) -> None:
    scene.use_gravity = True


def _let_fall(obj: Object, _values: Sequence[float], _scene: Any, _layer: Any) -> None:
    settings_of(obj).use_gravity = True


def _drop(obj: Object, _values: Sequence[float], _scene: Any, _layer: Any) -> None:
    settings = settings_of(obj)
    settings.use_gravity, settings.speed, settings.inherit_velocity = True, 0.0, False


def _aim(obj: Object, way: Sequence[float], _scene: Any, _layer: Any) -> None:
    settings = settings_of(obj)
    settings.direction_space, settings.direction = "WORLD", unit((way[0], way[1], way[2]))
    settings.speed = max(settings.speed, float(np.linalg.norm(way)) / _APPROACH)


def _lengthen(obj: Object, frames: Sequence[float], scene: Any, _layer: Any) -> None:
    settings = settings_of(obj)
    (scene if settings.use_scene_range else settings).frame_end = int(frames[0]) + _AFTER_THE_IMPACT


def _use_visible(obj: Object, _values: Sequence[float], _scene: Any, _layer: Any) -> None:
    settings_of(obj).collider_source = "VISIBLE"


def _add_a_floor(obj: Object, start: Sequence[float], scene: Any, layer: Any) -> None:
    """Adds a floor under the body's start, and makes it a collider. The body then falls."""
    settings = settings_of(obj)
    radius = survey(obj, [], Selection(layer, [obj], obj), layer.depsgraph).radius
    chosen = settings.collider_collection if settings.collider_source == "COLLECTION" else None
    reach = _FLOOR_REACH * radius + _FLOOR_TIME * settings.speed
    floor = add_floor((start[0], start[1], start[2]), radius, reach, scene.collection)
    if chosen and not chosen.library:
        chosen.objects.link(floor)
    elif settings.collider_source != "VISIBLE":
        settings.collider_source = "SELECTED"
        settings.remember([*settings.remembered(), (floor.name, floor)])
    settings.use_gravity = True


_CURES = {
    "SOLVE": Cure(phrase("Solve"), None),
    "SCENE_GRAVITY": Cure(phrase("Switch It On"), _switch_on_gravity),
    "FALL": Cure(phrase("Use Gravity"), _let_fall),
    "DROP": Cure(phrase("Drop It"), _drop),
    "AIM": Cure(phrase("Aim at a Collider"), _aim),
    "LONGER_RANGE": Cure(phrase("Lengthen the Range"), _lengthen),
    "VISIBLE": Cure(phrase("Collide with All Visible"), _use_visible),
    "FLOOR": Cure(phrase("Add a Floor"), _add_a_floor),
}
