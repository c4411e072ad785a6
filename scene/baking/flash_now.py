"""Switches the flash on, and makes it at once."""

from collections.abc import Generator
from contextlib import suppress

from bpy.types import Object, Scene, ViewLayer

from ..animation.own_animation import OwnAnimation
from ..animation.own_modifiers import can_show_effects, check_node_groups
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError, quoted
from ..inputs.rigid_bodies import make_shape_safe
from ..outputs.flash import write_flash
from ..outputs.pulse import pulse_keys
from ..outputs.writer import check_numbers, hard_enough
from ..pace.time_scale import scene_clock
from ..probe.conflicts import check_editable
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..staleness.bake_inputs import note_flash
from .bake import Summary, bake


def flash(scene: Scene, view_layer: ViewLayer, selection: Selection) -> Generator[float, None, Summary]:
    """Switches Flash on for the selected bodies and makes it, yielding its progress.

    If they all have a bake, they keep its keys, and otherwise all are baked. Closed or refusing, it has changed
    nothing.
    """
    bodies = selection.bodies
    for obj in bodies:
        check_editable(obj)
        check_numbers(obj)
    if faceless := [obj.name for obj in bodies if not can_show_effects(obj)]:
        raise RefusalError(
            say(
                "{names} cannot flash, which takes a mesh, a curve or text. Use Pulse, with a driver",
                names=quoted(faceless),
            )
        )
    is_baked = bool(bodies) and all(settings_of(obj).last_bake.exists() for obj in bodies)
    check_node_groups(bodies[0].name if bodies else "")
    starts = {obj: _first_frame(obj) for obj in bodies if is_baked}
    unlit = [obj for obj in bodies if not settings_of(obj).use_flash]
    for obj in unlit:
        settings_of(obj).use_flash = True
    if not is_baked:
        try:
            return (yield from bake(scene, view_layer, selection, takes_in=True))
        except BaseException:
            for obj in unlit:
                with suppress(ReferenceError):  # it was deleted meanwhile
                    settings_of(obj).use_flash = False
            raise
    timeline, summary = Timeline(scene, view_layer), Summary([obj.name for obj in bodies])
    last = max((event.frame for obj in bodies for event in settings_of(obj).events()), default=scene.frame_end)
    clock = scene_clock(timeline, min(starts.values()), max(last, *starts.values()))
    for obj in bodies:
        settings, record = settings_of(obj), settings_of(obj).last_bake
        frames = [impact.frame for impact in hard_enough(settings, settings.events())]
        write_flash(obj, pulse_keys(frames, starts[obj], settings.pulse_length, clock), record.radius, timeline)
        record.keep_made(record.made())
        summary.warnings += [notice.text for notice in make_shape_safe(obj)]
        note_flash(obj)
    timeline.close()
    return summary


def _first_frame(obj: Object) -> float:
    """Returns the frame on which the body's bake starts. Refuses if its keys are no longer where they were baked."""
    if (channel := OwnAnimation(obj).in_place()) is None:
        raise RefusalError(
            say(
                'The baked keys of "{name}" have been moved, or are in another action, so its impacts are no longer '
                "on their frames. Tick Flash at Impacts, and bake again",
                name=obj.name,
            )
        )
    return channel.start
