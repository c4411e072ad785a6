"""Colour by Ending for a whole emission, whether it is objects or instances."""

from typing import Any

import numpy as np

from ..animation.own_modifiers import MADE_FOR, effect_of, input_path
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..colouring.bodies import colour_bodies, uncolour, warning_of_no_material
from ..colouring.materials import COLOUR, can_show_colour, give_materials, restore_materials
from ..colouring.projection import Endings, picture_colours
from ..probe.selection import INSTANCER
from ..properties.settings import settings_of
from .emission import SHAPE, Emission
from .playback_nodes import ENDS, last_centres, read_attribute


def colour_emission(emission: Emission, picture: Any, timeline: Timeline) -> list[str]:
    """Colours an emission, and has each later one of its source coloured too. Returns warnings.

    `picture` has the `PictureSettings`. Refusing, it has changed nothing but the frame.
    """
    source = emission.source
    if emission.instancer:
        warnings = _colour_instances(emission, picture, timeline)
    else:
        present = set(timeline.scene.objects)
        warnings = colour_bodies([obj for obj in emission.bodies if obj in present], picture, source.name, timeline)
    record = settings_of(source).colouring
    record.is_for_emission = True
    record.keep_settings(picture)
    return warnings


def uncolour_emission(emission: Emission) -> None:
    """Takes the colours back, for later emissions too. The materials' copies stay until `drop_unused`."""
    for obj in (emission.source, *emission.bodies):
        uncolour(obj)
    for obj in emission.members:
        if obj.get(MADE_FOR) == SHAPE:
            restore_materials(obj)
        elif obj == emission.instancer and COLOUR in obj.data.attributes:
            obj.data.attributes.remove(obj.data.attributes[COLOUR])
            obj.data.update()
    settings_of(emission.source).colouring.forget()


def _colour_instances(emission: Emission, picture: Any, timeline: Timeline) -> list[str]:
    """Stores each instance's colour on its spans, from where the nodes pass it on to the instance."""
    instancer: Any = emission.instancer
    mesh, name = instancer.data, emission.source.name
    modifier = next((modifier for modifier in instancer.modifiers if effect_of(modifier) == INSTANCER), None)
    shape = modifier and instancer.path_resolve(input_path(modifier, "Object"))
    if not shape or instancer.mode != "OBJECT" or ENDS not in mesh.attributes:
        raise RefusalError(
            say('The instances of "{name}" have been edited. Go to Object Mode, and emit again', name=name)
        )
    matrix = np.array(instancer.matrix_world, np.float64)
    # Format 4 stored no radius, so the shape's size stands in for it.
    radius = settings_of(instancer).emission.instance_radius or max(shape.dimensions) / 2 or settings_of(shape).radius
    centres = last_centres(mesh) @ matrix[:3, :3].T + matrix[:3, 3]
    endings = Endings(centres, radius, float(read_attribute(mesh, ENDS).max()))
    colours = picture_colours(picture, endings, name, timeline)
    rows = np.unique(read_attribute(mesh, "id"), return_inverse=True)[1]
    attribute = mesh.attributes.get(COLOUR) or mesh.attributes.new(COLOUR, "FLOAT_COLOR", "POINT")
    attribute.data.foreach_set("color", colours[rows].astype(np.float32).ravel())
    mesh.update()
    if shape.get(MADE_FOR) != SHAPE or not can_show_colour(shape):
        return [warning_of_no_material([name])]
    give_materials([shape])
    return []
