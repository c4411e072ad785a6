"""A timeline marker on the frame of each impact."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..animation.timeline import time_stretch
from ..properties.events import Event

# In bytes, for each of the two names in a marker's. Blender cuts a name after 63, and the number must survive.
_LONGEST_NAME = 24


def hardest_on_each_frame(impacts: Sequence[Event], scene: Any) -> dict[int, Event]:
    """Returns the hardest impact for each whole frame of the scene that is nearest to any, in order."""
    stretch, found = time_stretch(scene), dict[int, Event]()
    for impact in impacts:
        frame = round(impact.frame / stretch)
        if frame not in found or impact.speed > found[frame].speed:
            found[frame] = impact
    return found


def _marker_name(body: str, number: int, impact: Event) -> str:
    """Returns the name of an impact's marker, such as "Ball 3: Wall"."""
    short, other = (name.encode()[:_LONGEST_NAME].decode(errors="ignore") for name in (body, impact.other))
    return f"{short} {number}: {other}"


def add_markers(scene: Any, body: str, impacts: Sequence[Event]) -> list[tuple[str, int]]:
    """Adds a marker for the hardest impact on each frame, and returns the markers' names and frames."""
    chosen = enumerate(hardest_on_each_frame(impacts, scene).items(), 1)
    made = [(_marker_name(body, number, impact), frame) for number, (frame, impact) in chosen]
    for name, frame in made:
        scene.timeline_markers.new(name, frame=frame).select = False
    return made


def remove_markers(scene: Any, made: Sequence[Sequence[Any]], spared: Sequence[Sequence[Any]] = ()) -> None:
    """Removes the markers that are listed in `made` by name and frame, even if they have been moved.

    One that was renamed, or bound to a camera, has become the user's and stays. Of each name, as many stay as are
    `spared`.
    """
    places, left = {(name, frame) for name, frame in made}, Counter(name for name, _ in made)
    named = [marker for marker in scene.timeline_markers if marker.name in left] if left else []
    left &= Counter(marker.name for marker in named) - Counter(name for name, _ in spared)
    for marker in sorted(named, key=lambda marker: (marker.name, marker.frame) not in places):
        left[marker.name] -= 1
        if left[marker.name] >= 0 and not marker.camera:
            scene.timeline_markers.remove(marker)
