"""Colours bodies that are objects, keeps their colours right after a bake, and takes them back."""

import uuid
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics.core.arrays import Floats
from ..animation.own_animation import OwnAnimation
from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..base.visibility import revealed
from ..probe.conflicts import check_editable, is_linked
from ..properties.record import unpack_channels
from ..properties.settings import settings_of
from .materials import COLOUR, can_show_colour, give_materials, restore_materials
from .pixels import check_image
from .projection import Endings, picture_colours


def token_of(obj: Any) -> str:
    """Returns the token of the picture that a body is part of, or ""."""
    return str(settings_of(obj).colouring.token) if COLOUR in obj else ""


def colour_bodies(bodies: Sequence[Object], picture: Any, name: str, timeline: Timeline) -> list[str]:
    """Makes the bodies one picture, and returns warnings. Those without a bake get their colours with the next one.

    `picture` has the `PictureSettings`, and `name` is the object that a refusal is to name. Refusing, it has changed
    nothing but the frame.
    """
    for obj in bodies:
        check_editable(obj)
        settings_of(obj).last_bake.check_readable()
    check_image(picture.picture_image, name)
    colours, token = _colours_of(bodies, picture, name, timeline), uuid.uuid4().hex
    parts = {obj: _parts_of(obj) for obj in bodies}
    for obj in bodies:
        record = settings_of(obj).colouring
        record.token = token
        record.keep_settings(picture)
        _paint(parts[obj], colours.get(obj, np.zeros(4)))
    give_materials(part for own in parts.values() for part in own if can_show_colour(part))
    if bare := [obj.name for obj, own in parts.items() if not any(map(can_show_colour, own))]:
        return [warning_of_no_material(bare)]
    return []


def warning_of_no_material(names: Sequence[str]) -> str:
    return say(
        '{names} can take no material, so the colour does not show. Use a mesh, or read "{attribute}" in a shader',
        names=quoted(names),
        attribute=COLOUR,
    )


def renew_colours(baked: Sequence[Object], timeline: Timeline) -> list[str]:
    """Colours each picture again that one of these bodies is part of, and returns warnings. It may change the frame."""
    pictures: dict[str, list[Object]] = {token: [] for token in map(token_of, baked) if token}
    for obj in timeline.scene.objects if pictures else ():
        if (token := token_of(obj)) in pictures and not is_linked(obj):
            pictures[token].append(obj)
    warnings = []
    for bodies in filter(None, pictures.values()):
        try:
            colours = _colours_of(bodies, settings_of(bodies[0]).colouring, bodies[0].name, timeline)
        except RefusalError as refusal:
            warnings.append(say("The colours are out of date. {refusal}", refusal=refusal))
            continue
        for obj, colour in colours.items():
            _paint([part for part in _parts_of(obj) if COLOUR in part], colour)
    return warnings


def uncolour(obj: Object) -> None:
    """Gives a body its own colour and materials back. The copies stay until `drop_unused`."""
    for part in _parts_of(obj):
        if COLOUR in part:
            del part[COLOUR]
            part.color = settings_of(part).colouring.own_color
            settings_of(part).colouring.forget()
        restore_materials(part)


def _parts_of(obj: Any) -> list[Any]:
    """Returns the body and, if it is an empty or an armature, the children that give it its looks."""
    children = obj.children_recursive if obj.type in {"EMPTY", "ARMATURE"} else ()
    own = (child for child in children if not (settings_of(child).enabled or MADE_FOR in child or is_linked(child)))
    return [obj, *filter(can_show_colour, own)]


def _paint(parts: Sequence[Any], colour: Floats) -> None:
    """Sets the attribute, and for the viewport's Solid shading the object's colour too."""
    for part in parts:
        record = settings_of(part).colouring
        if COLOUR not in part:
            record.own_color = part.color
        part[COLOUR] = colour.tolist()
        own = np.array(record.own_color[:], np.float64)
        part.color = *(own[:3] + colour[3] * (colour[:3] - own[:3])), own[3]
        part.update_tag(refresh={"OBJECT"})


def _colours_of(bodies: Sequence[Object], picture: Any, name: str, timeline: Timeline) -> dict[Object, Floats]:
    """Returns the colour of each of the bodies that has a bake. It may change the frame."""
    ending: dict[float, list[Object]] = {}
    for obj in bodies:
        if settings_of(obj).last_bake.exists() and settings_of(obj).last_bake.is_readable():
            ending.setdefault(_last_frame(obj), []).append(obj)
    centres: dict[Object, Floats] = {}
    for frame, together in sorted(ending.items()):
        timeline.go_to(frame)
        with revealed(timeline.scene, timeline.view_layer, together):
            depsgraph = timeline.depsgraph()
            for obj in together:
                matrix = np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64)
                centres[obj] = matrix[:3] @ (*settings_of(obj).last_bake.middle, 1.0)
    if not centres:
        return {}
    radius = max(settings_of(obj).last_bake.reach or settings_of(obj).last_bake.radius for obj in centres)
    endings = Endings(np.array(list(centres.values())), radius, max(ending))
    return dict(zip(centres, picture_colours(picture, endings, name, timeline), strict=True))


def _last_frame(obj: Object) -> float:
    """Returns the frame on which the body's bake ends, also if its keys have been moved in time."""
    own = OwnAnimation(obj)
    if "location" in own.baked:
        return own.baked["location"].end + own.shift("location")
    return unpack_channels(settings_of(obj).last_bake.channels_json)["location"].end
