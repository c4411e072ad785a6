"""Makes and removes a body's pins, with the empties that mark their places."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...physics import Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.vectors import Vec
from ..animation.own_modifiers import MADE_FOR
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_PINS
from ..base.messages import RefusalError
from ..inputs.shot import Shot
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..revision.bake_island import BakeIsland
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, solve

#: The value of `MADE_FOR` on an empty that was made for a pin.
PIN = "Pin"
# In frames: an impact is pinned already if a pin is met this near to it. Of hops that are closer, one is enough.
_SAME_FRAME = 0.5
# In frames: a new pin comes after one that is met no later than this after it, such as a Strike on the same impact.
_SAME_TIME = 0.01


class Course(NamedTuple):
    """A body's path as a bake would give it now."""

    shot: Shot
    trajectory: Trajectory

    def place(self, frame: float) -> Vec:
        return position_on(self.trajectory.arcs, self.shot.clock.time(min(frame, self.shot.clock.end)))

    def impact_frames(self) -> list[float]:
        """Returns the frames of the impacts, without those of catches."""
        holders = {hold.name for hold in self.shot.holds}
        return [self.shot.clock.frame(each.time) for each in self.trajectory.impacts if each.surface not in holders]

    def pin_frames(self) -> list[float | None]:
        """Returns the frame on which each pin is met, or None."""
        return list(self.shot.pin_results.frames) if self.shot.pin_results else []


def course_of(obj: Object, scene: Scene, view_layer: ViewLayer, selection: Selection) -> Generator[float, None, Course]:
    """Simulates the selected bodies and the baked ones that they meet, and returns the path of one."""
    island = BakeIsland(selection, scene, view_layer)
    while True:
        with closing(Timeline(scene, view_layer)) as timeline:
            shots, clock = yield from read_shots(island.selection, timeline, island.selection.bodies)
        results = []
        for result in solve(shots, clock):
            results += [result] if isinstance(result, Solved) else []
            yield 1.0
        if not sum(island.is_left_by(result) for result in results):
            return next(Course(result.shot, result.trajectory) for result in results if result.shot.obj == obj)
        island.widen()


def add_pin(obj: Any, kind: str, target: Object | None, frame: float, met: Sequence[float | None]) -> int:
    """Adds a pin in its place in time, makes it the active one, and returns its number.

    `met` are the frames on which the other pins are met. Without a frame, it comes last.
    """
    settings = settings_of(obj)
    if len(settings.pins) >= MOST_PINS:
        raise RefusalError(say('"{name}" has the limit of {limit:,} pins. Remove some', name=obj.name, limit=MOST_PINS))
    frames = [pin.frame or (met[n] if n < len(met) else None) for n, pin in enumerate(settings.pins)]
    number = next((n for n, other in enumerate(frames) if frame and other and other > frame + _SAME_TIME), len(frames))
    pin = settings.pins.add()
    pin.kind, pin.target, pin.frame = kind, target, frame
    # In a library override, the library's pins cannot change places. Solve sorts those with frames anyway.
    if number < len(frames) and not obj.override_library:
        settings.pins.move(len(frames), number)
    settings.active_pin = len(frames) if obj.override_library else number
    return int(settings.active_pin)


def new_marker(obj: Object, scene: Scene, place: Vec, radius: float) -> Object:
    """Makes an empty for a pin of this body, in the body's collection if that can take it."""
    marker: Any = bpy.data.objects.new(say("{body} Pin", body=obj.name), None)
    marker.location, marker.empty_display_size, marker[MADE_FOR] = place, radius, PIN
    own = (each for each in obj.users_collection if each in scene.collection.children_recursive)
    next((each for each in own if not (each.library or each.override_library)), scene.collection).objects.link(marker)
    return marker  # type: ignore[no-any-return]


def pin_impacts(course: Course, scene: Scene, until: float) -> int:
    """Pins the impacts up to a frame where and when they are, and returns how many pins that adds."""
    obj, met, wanted = course.shot.obj, course.pin_frames(), list[float]()
    pins = zip(settings_of(obj).pins, met, strict=False)
    taken = [frame for pin, frame in pins if frame is not None and pin.kind == "IMPACT"]
    for frame in course.impact_frames():
        is_new = all(abs(frame - other) > _SAME_FRAME for other in (*taken, *wanted[-1:]))
        wanted += [frame] if course.shot.clock.launch < frame <= until + _SAME_FRAME and is_new else []
    if len(met) + len(wanted) > MOST_PINS:
        text = say('"{name}" would get over {limit:,} pins. Go to an earlier frame', name=obj.name, limit=MOST_PINS)
        raise RefusalError(text)
    for frame in wanted:
        marker = new_marker(obj, scene, course.place(frame), course.shot.radius)
        met.insert(add_pin(obj, "IMPACT", marker, frame, met), frame)
    return len(wanted)


def nearest_impact(course: Course, frame: float) -> float | None:
    return min(course.impact_frames(), key=lambda other: abs(other - frame), default=None)


def remove_pins(obj: Any, numbers: Sequence[int]) -> None:
    """Removes pins, and the empties that were made for them unless something else uses those."""
    settings = settings_of(obj)
    targets = {settings.pins[number].target for number in numbers}
    for number in sorted(numbers, reverse=True):
        try:
            settings.pins.remove(number)
        except TypeError:
            text = say(
                'Pin {number} of "{name}" belongs to its library. Remove it there', number=number + 1, name=obj.name
            )
            raise RefusalError(text) from None
    settings.active_pin = max(min(settings.active_pin, len(settings.pins) - 1), 0)
    if not settings.is_directed():
        settings.nudges_json = ""
    for target in targets:
        is_ours = target and target.get(MADE_FOR) == PIN and not (target.library or target.children)
        if is_ours and not target.animation_data and target.users <= len(target.users_collection):
            bpy.data.objects.remove(target)
