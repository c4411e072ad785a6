"""The effects on colliders. They go by the events of all the scene's bodies, whichever bake made them."""

from typing import Any

from bpy.types import Object, Scene

from ..animation.clock import Clock
from ..animation.own_modifiers import MADE_FOR, recoil_modifiers
from ..animation.timeline import Timeline
from ..pace.time_scale import scene_clock
from ..probe.selection import GLOW
from ..properties.collider_settings import collider_settings_of
from ..properties.settings import settings_of
from .collider_flash import renew_flashes
from .collider_recoil import Knock, renew_recoils


def renew_collider_effects(timeline: Timeline) -> None:
    """Creates, rekeys or removes the flash and the recoil of each collider."""
    knocks = _knocks(timeline.scene)
    frames = [knock.event.frame for each in knocks.values() for knock in each]
    clock = scene_clock(timeline, min(frames), max(frames)) if frames else Clock(0, 1, 1.0)
    renew_recoils({obj: each for obj, each in knocks.items() if collider_settings_of(obj).use_recoil}, clock, timeline)
    renew_flashes({obj: each for obj, each in knocks.items() if collider_settings_of(obj).use_flash}, clock, timeline)


def has_collider_effects(scene: Scene) -> bool:
    return any(obj.get(MADE_FOR) == GLOW or recoil_modifiers(obj) for obj in scene.objects)


def _wants_effects(obj: Any) -> bool:
    if not obj.is_property_set("carom_collider"):
        return False
    surface = collider_settings_of(obj)
    return bool((surface.use_flash or surface.use_recoil) and not settings_of(obj).enabled)


def _knocks(scene: Scene) -> dict[Object, list[Knock]]:
    """Returns in time order the impacts on each collider that wants an effect, and the entries into each trigger."""
    colliders = {obj.name: obj for obj in scene.objects if _wants_effects(obj)}
    found: dict[Object, list[Knock]] = {}
    for settings in (settings_of(obj) for obj in scene.objects if colliders and obj.is_property_set("carom")):
        record = settings.last_bake
        for event in record.all_events() if record.is_readable() else ():
            if event.other in colliders and event.kind != "EXIT":
                is_shown = event.kind == "ENTER" or event.speed >= settings.min_impact_speed
                found.setdefault(colliders[event.other], []).append(Knock(event, record.radius, is_shown))
    return {obj: sorted(each, key=lambda knock: knock.event.frame) for obj, each in found.items()}
