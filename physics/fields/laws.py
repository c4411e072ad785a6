"""The force of each kind of field, as Blender gives it to a rigid body.

Each law takes floats for one body, or arrays for many. So none branches on a place or a velocity.
"""

from collections.abc import Callable

import numpy as np

from ..core.vectors import ZERO, cross
from .bearings import Bearing, bearing_of
from .falloff import falloff_at
from .noise import swirl
from .records import FieldSetup, FieldValues, Number

#: A length. Nearer than this, Gravitation fades to nothing, or a body that falls straight in would be flung away.
GRAVITATION_CORE = 0.02
# Blender takes no more than this for Drag's Linear and Quadratic.
_MOST_DRAG = 2.0

#: A direction and its factor, whose product is the force on a body at rest. Then the resistance, which takes that many
#: times the velocity off the force, and how much more steeply than that the force may change with the velocity.
_Parts = tuple[Number, Number, Number, Number]
_Law = Callable[[FieldSetup, FieldValues, Bearing, Number, Number, Number], _Parts]


def force_of(setup: FieldSetup, values: FieldValues, place: Number, velocity: Number) -> tuple[Number, ...]:
    """Returns the three parts of a field's force, and its damping. A field with a mesh takes only one body."""
    bearing = bearing_of(setup, values, place, velocity)
    x, y, z = bearing[0]
    distance = (x * x + y * y + z * z) ** 0.5
    share = falloff_at(setup, values, bearing, distance)
    (x, y, z), factor, resistance, steeper = LAWS[setup.kind](setup, values, bearing, distance, share, velocity)
    parts = (
        x * factor - velocity[0] * resistance,
        y * factor - velocity[1] * resistance,
        z * factor - velocity[2] * resistance,
        abs(resistance) + steeper,
    )
    if setup.shape == "POINTS":
        return tuple([float(part.sum() if isinstance(part, np.ndarray) else part * len(distance)) for part in parts])
    return parts


def _wind(setup: FieldSetup, values: FieldValues, bearing: Bearing, _: Number, share: Number, __: Number) -> _Parts:
    return bearing[1], values.strength * share / setup.rate, values.flow * share, 0.0


def _force(
    setup: FieldSetup, values: FieldValues, bearing: Bearing, distance: Number, share: Number, _: Number
) -> _Parts:
    if setup.gravitates:
        distance = distance + (GRAVITATION_CORE - distance) * (distance < GRAVITATION_CORE)
        distance = distance * distance * distance
    return bearing[0], _over(values.strength * share / setup.rate, distance), values.flow * share, 0.0


def _vortex(
    setup: FieldSetup, values: FieldValues, bearing: Bearing, distance: Number, share: Number, _: Number
) -> _Parts:
    way, normal, offset, axis = bearing
    strength = values.strength * share
    if setup.shape == "POINT":
        x, y, z = around = cross(normal, way)
        factor = _over(strength * distance / setup.rate, (x * x + y * y + z * z) ** 0.5)
        return around, factor, values.flow * share, 0.0
    # Any other shape also draws a body inwards, and brakes it in full wherever the field reaches at all.
    x, y, z = around = cross(axis, offset)
    inward = cross(axis, around)
    direction = x + strength * inward[0], y + strength * inward[1], z + strength * inward[2]
    return direction, strength / setup.rate, values.flow * share + (share > 0.0), 0.0


def _harmonic(
    setup: FieldSetup, values: FieldValues, bearing: Bearing, distance: Number, share: Number, _: Number
) -> _Parts:
    stretch = _over(distance - values.size, distance) if values.size else 1.0
    resistance = 2.0 * values.damping * abs(values.strength) ** 0.5 * (share > 0.0)
    return bearing[0], -values.strength * share * stretch / setup.rate, resistance, 0.0


def _drag(setup: FieldSetup, values: FieldValues, _: Bearing, __: Number, share: Number, velocity: Number) -> _Parts:
    x, y, z = velocity
    quadratic = share * min(values.strength, _MOST_DRAG) * setup.rate * (x * x + y * y + z * z) ** 0.5
    return ZERO, 0.0, quadratic + share * min(values.damping, _MOST_DRAG), abs(quadratic)


def _turbulence(
    setup: FieldSetup, values: FieldValues, bearing: Bearing, _: Number, share: Number, __: Number
) -> _Parts:
    (x, y, z), size = bearing[2], values.size or 1.0
    shift = values[:3] if setup.is_global else bearing[3]
    direction = swirl((x + shift[0]) / size, (y + shift[1]) / size, (z + shift[2]) / size)
    return direction, values.strength * share / setup.rate, values.flow * share, 0.0


def _magnet(
    setup: FieldSetup, values: FieldValues, bearing: Bearing, _: Number, share: Number, velocity: Number
) -> _Parts:
    x, y, z = lines = cross(bearing[1], bearing[0]) if setup.shape in ("POINT", "LINE") else bearing[1]
    strength = values.strength * share
    return cross(velocity, lines), _over(strength, (x * x + y * y + z * z) ** 0.5), values.flow * share, abs(strength)


def _over(value: Number, length: Number) -> Number:
    """Divides by the length of a vector. Where that is 0 any factor will do, so it divides by 1."""
    return value / (length + (length == 0.0))


#: The kinds of field that act, by Blender's identifier.
LAWS: dict[str, _Law] = {
    "WIND": _wind,
    "FORCE": _force,
    "VORTEX": _vortex,
    "HARMONIC": _harmonic,
    "DRAG": _drag,
    "TURBULENCE": _turbulence,
    "MAGNET": _magnet,
}


def is_idle(setup: FieldSetup, values: FieldValues) -> bool:
    """Whether a field gives no force anywhere, at any velocity."""
    if values.weight <= 0.0:
        return True
    if values.strength or values.noise or values.flow or (setup.kind == "DRAG" and values.damping):
        return False
    return setup.kind != "VORTEX" or setup.shape == "POINT"
