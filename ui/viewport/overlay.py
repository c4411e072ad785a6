"""Draws the preview in the 3D viewport."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import bpy
import numpy as np
from bpy.types import SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_location_3d

from ...operators.live import Live
from ...physics.core.vectors import ZERO, Vec, unit
from ...scene.preview.overlay_data import Picture
from .drawing import Colour, Strokes, circle, draw_in_space, draw_text, segments, text_width, ui_scale

_PATH: Colour = (0.25, 0.8, 1.0, 1.0)
_TICKS: Colour = (1.0, 1.0, 1.0, 0.9)
_IMPACTS: Colour = (1.0, 0.85, 0.3, 0.9)
_END: Colour = (0.45, 1.0, 0.5, 1.0)
_PIN: Colour = (1.0, 0.45, 0.85, 1.0)
_PIN_TEXT: Colour = (1.0, 0.85, 1.0, 1.0)
_FAILURE: Colour = (1.0, 0.2, 0.15, 1.0)
# In radii: the length of an impact's drawn normal. It is over 2, so that it reaches out of the sphere.
_NORMAL_LENGTH = 3.5
# In radii: the sphere of a pin. It is larger than that of an impact, which it may share its place with.
_PIN_SIZE = 1.25
# In radii. Where a body moves less in a frame, only every tenth frame gets a tick, or they would hide its path.
_LEAST_TICK_STEP = 0.25
# A length that stands in for that of a normal of zero, so that nothing is divided by 0.
_NO_NORMAL = 1e-9
# A count of the active body's ticks that get their frame's number. More would crowd the path.
_MOST_NUMBERS = 12
# A count of bodies. With more, no endings are labelled, since the labels would crowd the view.
_MOST_NAMED = 8
# In pixels: how far a label's place is moved down, so that its text hangs under a solid's lowest corner.
_UNDER_A_SOLID = 26.0

_handles: list[Any] = []
_strokes: "WeakKeyDictionary[Picture, list[Strokes]]" = WeakKeyDictionary()


def show_overlay() -> None:
    """Adds the draw handlers, if they are not there yet."""
    if not _handles:
        for draw, stage in ((_draw_paths, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
            _handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def hide_overlay() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _strokes.clear()


def _pictures() -> dict[int, Picture]:
    """Returns the pictures to draw in this viewport: none if it shows another scene, or has overlays off."""
    context: Any = bpy.context
    is_shown = Live.scene == context.scene.session_uid and context.space_data.overlay.show_overlays
    return Live.preview.pictures if Live.preview and is_shown else {}


def _spheres(centres: Any, radius: float, normals: Any = None) -> Any:
    """Returns the segments of three circles for each sphere. With normals, one of them faces the surface."""
    centres, ring = np.reshape(centres, (-1, 3)), circle(32).reshape(-1, 3)
    rings = np.concatenate([ring, np.roll(ring, 1, axis=1), np.roll(ring, 2, axis=1)])
    if normals is None:
        return centres[:, None] + radius * rings
    side = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), _NO_NORMAL)
    return centres[:, None] + radius * rings @ np.stack([side, np.cross(normals, side), normals], axis=1)


def _capsules(centres: Any, radius: float, segment: Vec) -> Any:
    """Returns the segments of each capsule: a ring round each of its centres, and two outlines from top to bottom."""
    up, ring = np.array(unit(segment)), circle(32)
    side = np.cross(up, np.eye(3)[np.abs(up).argmin()])
    side /= np.linalg.norm(side)
    front = np.cross(up, side)
    level = radius * ring[..., :2] @ (side, front)
    # Each half of a circle goes to one end, and a line joins their ends.
    lifts = (ring[..., 1].sum(axis=1) > 0.0)[:, None, None] * np.array(segment)
    lines = [(sign * radius * way, sign * radius * way + segment) for way in (side, front) for sign in (-1.0, 1.0)]
    outlines = [radius * ring[..., :2] @ (way, up) + lifts for way in (side, front)]
    return np.reshape(centres, (-1, 1, 3)) + np.concatenate([level, level + segment, *outlines, lines]).reshape(-1, 3)


def parts_of(picture: Picture) -> list[tuple[Any, Colour, float, bool]]:
    """Returns the arguments of `Strokes` for each part of a picture."""
    line, radius, contacts = segments(picture.line), picture.radius, picture.contacts
    steps = np.linalg.norm(np.diff(picture.ticks, axis=0, prepend=np.full((1, 3), np.inf)), axis=1)
    normals = np.stack([contacts, contacts + _NORMAL_LENGTH * radius * picture.normals], axis=1)

    def shapes(centres: Any, normals: Any = None) -> Any:
        if picture.segment == ZERO:
            return _spheres(centres, radius, normals)
        return _capsules(centres, radius, picture.segment)

    at_impacts, at_end = picture.outlines or (shapes(picture.centres, picture.normals), shapes([picture.end or ZERO]))
    return [
        (line[~picture.fails], _PATH, 2.0, False),
        (line[picture.fails], _FAILURE, 3.0, False),
        (at_impacts, _IMPACTS, 1.0, False),
        (normals, _IMPACTS, 2.0, False),
        (at_end if picture.end else at_end[:0], _END, 2.0, False),
        (shapes([place for place, _ in picture.failures]), _FAILURE, 2.5, False),
        (_spheres([pin.place for pin in picture.pins if pin.is_met], _PIN_SIZE * radius), _PIN, 2.0, False),
        (_spheres([pin.place for pin in picture.pins if not pin.is_met], _PIN_SIZE * radius), _FAILURE, 2.5, False),
        (picture.ticks[steps > _LEAST_TICK_STEP * radius], _TICKS, 3.5, True),
        (picture.ticks[picture.tick_frames % 10 == 0], _TICKS, 6.0, True),
        (shapes([picture.start] if picture.start else []), _PATH, 1.5, False),
    ]


def _strokes_of(picture: Picture) -> list[Strokes]:
    if picture not in _strokes:
        _strokes[picture] = [Strokes(*part) for part in parts_of(picture)]
    return _strokes[picture]


def _draw_paths() -> None:
    draw_in_space([stroke for picture in _pictures().values() for stroke in _strokes_of(picture)])


def _place_of_ending(picture: Picture) -> Any:
    """Returns the place for the label of an ending. That of a solid is under its outline, where no lines cross it."""
    if picture.outlines is None:
        return picture.end
    context: Any = bpy.context
    up, end = np.array(context.region_data.view_matrix)[1, :3], picture.outlines[1][0]
    lowest = end[(end @ up).argmin()].tolist()
    if not (pixel := location_3d_to_region_2d(context.region, context.region_data, lowest)):
        return lowest
    pixel.y -= _UNDER_A_SOLID * ui_scale()
    return region_2d_to_location_3d(context.region, context.region_data, pixel, lowest)


def _draw_labels() -> None:
    """Draws the text of failures, pins and endings, and frame numbers along the path of the active or only body."""
    context: Any = bpy.context
    pictures = _pictures()
    labels = [(place, text, _FAILURE) for picture in pictures.values() for place, text in picture.failures]
    pins = [pin for picture in pictures.values() for pin in picture.pins]
    labels += [(pin.place, pin.label, _FAILURE) for pin in pins if not pin.is_met]
    labels += [(pin.place, pin.label, _PIN_TEXT) for pin in pins if pin.is_met]
    if len(pictures) <= _MOST_NAMED:
        labels += [(_place_of_ending(picture), picture.ending, _END) for picture in pictures.values() if picture.end]
    active = context.active_object and pictures.get(context.active_object.session_uid)
    if numbered := active or (next(iter(pictures.values())) if len(pictures) == 1 else None):
        frames = numbered.tick_frames
        step = 10 * math.ceil((np.ptp(frames) + 1) / (10 * _MOST_NUMBERS)) if len(frames) else 10
        chosen = np.flatnonzero(frames[:-1] % step == 0)
        labels += [(numbered.ticks[index], f"{frames[index]:.0f}", _TICKS) for index in chosen]
    # A label is left out where it would cover a more important one, and those come first.
    taken: list[tuple[float, float, float, float]] = []
    for place, text, colour in labels:
        if pixel := location_3d_to_region_2d(context.region, context.region_data, place):
            x, y, size = (
                pixel.x + 8.0 * ui_scale(),
                pixel.y + 8.0 * ui_scale(),
                11.0 if colour in (_TICKS, _PIN_TEXT) else 13.0,
            )
            right, top = x + text_width(text, size), y + size * ui_scale()
            if not any(x < x1 and right > x0 and y < y1 and top > y0 for x0, y0, x1, y1 in taken):
                taken.append((x, y, right, top))
                draw_text(x, y, text, colour, size)
