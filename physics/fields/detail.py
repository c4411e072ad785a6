"""How fine a field's structure is, so that neither a fast body nor a fast field passes the other unnoticed."""

import math

import numpy as np

from ..core.vectors import ZERO, Vec
from .bearings import bearing_of
from .falloff import height_and_aside
from .laws import GRAVITATION_CORE
from .noise import OCTAVES
from .records import FieldSetup, FieldValues, Number

# How far one step may lead into a bounded field, as a share of that field's half width.
_INTO = 0.25
# A length: the least step that is asked for, however small a field is.
_SHORTEST_WAY = 1e-3
# In half widths: how far out a turning beam that has no end is taken to matter.
_BEAM_LENGTH = 20.0


def safe_way_in(setup: FieldSetup, values: FieldValues, place: Vec) -> float:
    """Returns how far a body may go from this place without stepping over a part of the field."""
    if not _has_detail(setup, values):
        return math.inf
    bearing = bearing_of(setup, values, place, ZERO)
    x, y, z = bearing[0]
    distance = along = _least((x * x + y * y + z * z) ** 0.5)
    # The ways that lead a little into each bound that the place is outside of, and those that the inside allows.
    entries, ways = [0.0], [_grain(setup, values)]
    if setup.falloff != "SPHERE":
        height, aside = height_and_aside(bearing)
        along, aside, width = _least(abs(height)), _least(aside), values.radial_most
        gap, fading = aside - width, 1.0 + max(aside - values.radial_least, 0.0)
        if setup.falloff == "CONE":
            out, angle = math.hypot(along, aside), math.degrees(math.atan2(aside, _least(height)))
            gap, fading = out * _sine(angle - width), out * _sine(1.0 + angle)
            width = math.sqrt(max(out * out - gap * gap, 0.0)) * _sine(width)
        entries += [gap + _INTO * width] if setup.has_radial_most and gap > 0.0 else []
        ways += [fading] if values.radial_power else []
    entries += [along - values.most + _INTO * values.most] if setup.has_most and along > values.most else []
    ways += [1.0 + max(along - values.least, 0.0)] if values.power else []
    ways += [0.5 * max(distance, GRAVITATION_CORE)] if setup.gravitates else []
    return max(max(entries) or min(ways), _SHORTEST_WAY)


def widths_moved(setup: FieldSetup, first: FieldValues, last: FieldValues) -> float:
    """Returns by how many times the size of its finest part a field has moved from one state to the other."""
    is_beam = setup.falloff != "SPHERE" and (setup.has_radial_most or first.radial_power > 0.0)
    widths = [math.inf if setup.is_global else _grain(setup, first)]
    widths += [0.5 * max(first.most, last.most)] if setup.has_most else []
    widths += [1.0] if first.power or last.power or setup.gravitates else []
    turn, beam = math.dist(first[3:9], last[3:9]), 0.5 * max(first.radial_most, last.radial_most) or 1.0
    if is_beam and setup.falloff == "CONE":
        return turn / _sine(beam) + math.dist(first[:3], last[:3]) / max(min(*widths, 1.0), _SHORTEST_WAY)
    widths += [beam] if is_beam else []
    width = max(min(widths), _SHORTEST_WAY)
    if width == math.inf:
        return 0.0
    arm = first.most if setup.has_most and setup.shape == "POINT" else _BEAM_LENGTH * width
    return (math.dist(first[:3], last[:3]) + turn * (arm + (setup.mesh.extent if setup.mesh else 0.0))) / width


def _has_detail(setup: FieldSetup, values: FieldValues) -> bool:
    is_beam = setup.falloff != "SPHERE" and (setup.has_radial_most or values.radial_power)
    return bool(is_beam or setup.has_most or values.power or setup.gravitates or setup.kind == "TURBULENCE")


def _grain(setup: FieldSetup, values: FieldValues) -> float:
    """Returns the size of a Turbulence's finest eddies, or infinity for any other kind."""
    return (values.size or 1.0) * 0.5 ** (OCTAVES - 1) if setup.kind == "TURBULENCE" else math.inf


def _sine(degrees: float) -> float:
    return math.sin(math.radians(min(degrees, 90.0)))


def _least(lengths: Number) -> float:
    return float(lengths.min()) if isinstance(lengths, np.ndarray) else lengths
