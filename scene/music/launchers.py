"""The places from which the balls of a tune are thrown."""

from collections.abc import Callable, Generator
from typing import NamedTuple

from bpy.types import Object

from ...physics.core.vectors import Vec, as_vec
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..emit.emission import source_of
from ..emit.launches import Planner
from ..inputs.target_tracks import TargetPath, read_target
from ..probe.animation_probe import AnimationProbe
from ..properties.settings import settings_of


class Muzzle(NamedTuple):
    """A launcher, and where a ball's centre starts on any frame. Asking may change the scene's frame."""

    name: str
    place: Callable[[float], Vec]


def _launchers(source: Object) -> list[Object]:
    collection = settings_of(source).throw_launchers
    objects = (obj for obj in (collection.all_objects if collection else ()) if source_of(obj) != source)
    return sorted(objects, key=lambda obj: obj.name_full)


def launcher_parts(source: Object) -> set[Object]:
    """Returns the source's launchers and their children. Balls start inside those, and so pass through them."""
    return {part for obj in _launchers(source) for part in (obj, *obj.children_recursive)}


def read_muzzles(
    source: Object, planner: Planner, radius: float, clock: Clock, timeline: Timeline
) -> Generator[float, None, list[Muzzle]]:
    """Reads the launchers over the clock's range. Without any, the source is the only one."""

    def own_place(frame: float) -> Vec:
        return as_vec(planner.source_pose(planner.source.view(frame), frame).centre.tolist())

    def along(path: TargetPath) -> Callable[[float], Vec]:
        return lambda frame: path.as_shown_on(frame, clock).at(clock.time(frame))

    collection, muzzles, probe = settings_of(source).throw_launchers, [], AnimationProbe()
    for obj in _launchers(source) if collection else [source]:
        if obj == source:
            muzzles.append(Muzzle(obj.name, own_place))
        else:
            path = yield from read_target(obj, "", (clock.start, clock.end), set(), radius, timeline, probe, clock)
            muzzles.append(Muzzle(obj.name, along(path)))
    if not muzzles:
        raise RefusalError(
            say(
                'The Launchers of "{name}", "{collection}", hold no object. Put some there, or clear Launchers',
                name=source.name,
                collection=collection.name,
            )
        )
    return muzzles
