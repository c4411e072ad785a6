"""Decides what Colour by Ending acts on, the selected bodies or an emission, and colours that or takes it back."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ..animation.own_modifiers import drop_unused
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..colouring.bodies import colour_bodies, token_of, uncolour
from ..colouring.materials import drop_added_slots
from ..probe.conflicts import check_editable
from ..properties.settings import settings_of
from .colours import colour_emission, uncolour_emission
from .emission import Emission, source_for
from .emit import set_until_undone


class Coloured(NamedTuple):
    """What Colour by Ending did, for reports."""

    bodies: int
    image: str
    warnings: list[str]


def colour_by_ending(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], active: Object, given: Mapping[str, Any]
) -> Coloured:
    """Colours the selected baked bodies, or the active object's emission. Refusing, it has changed nothing.

    The picture's settings are those of the active object, or of its source. `given` are stored there first.
    """
    owner, emission = source_for(active), _chosen_emission(selected, active)
    settings = settings_of(owner)
    check_editable(owner)
    bodies = [obj for obj in (emission.bodies if emission else selected or [active]) if _is_baked(obj)]
    instances = settings_of(emission.instancer).emission.instance_count if emission and emission.instancer else 0
    if not (bodies or instances):
        raise RefusalError(
            say('"{name}" has no bake, so it has no ending to be coloured by. Bake or emit first', name=owner.name)
        )
    with ExitStack() as undo, closing(Timeline(scene, view_layer)) as timeline:
        set_until_undone(settings, given, undo)
        if emission:
            warnings = colour_emission(emission, settings, timeline)
        else:
            warnings = colour_bodies(bodies, settings, owner.name, timeline)
        undo.pop_all()
    return Coloured(instances or len(bodies), settings.picture_image.name, warnings)


def remove_colours(selected: Sequence[Object], active: Object) -> None:
    """Gives the selected bodies, or the active object's emission, their own colours and materials back."""
    emission = _chosen_emission(selected, active)
    bodies = list(filter(token_of, emission.bodies if emission else selected or [active]))
    if not (bodies or (emission and settings_of(emission.source).colouring.is_for_emission)):
        raise RefusalError(say('"{name}" has no colours to remove. Select the coloured bodies', name=active.name))
    for obj in (*bodies, *([emission.source] if emission else ())):
        check_editable(obj)
    if emission:
        uncolour_emission(emission)
    for obj in () if emission else bodies:
        uncolour(obj)
    drop_unused()
    drop_added_slots()


def _chosen_emission(selected: Sequence[Object], active: Object) -> Emission | None:
    """Returns the active object's emission, unless it has none or the selection picks other bodies.

    Several selected bodies stand for themselves, if they are not just the whole emission.
    """
    emission = Emission(source_for(active))
    if active in emission.bodies:
        chosen = {obj for obj in selected if _is_baked(obj)} - {emission.source}
        return emission if len(chosen) <= 1 or chosen == set(emission.bodies) else None
    return emission if emission.members and active in (emission.source, emission.instancer) else None


def _is_baked(obj: Object) -> bool:
    return bool(settings_of(obj).last_bake.exists())
