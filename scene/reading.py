"""Reads the scene once for all the bodies of a bake."""

from collections.abc import Iterator
from itertools import groupby

from bpy.types import Depsgraph, Object

from ..physics import World
from .conflicts import check_editable
from .geometry import read_bounds, read_surfaces
from .limits import MOST_BODIES, MOST_FRAME_KEYS
from .messages import RefusalError, quoted
from .motion import Motion
from .selection import Selection
from .shot import Shot
from .timeline import Timeline
from .visibility import revealed


class _Worlds:
    """One world for each set of colliders, shared by its bodies, and for each frame if any of them moves."""

    def __init__(self, selection: Selection, motion: Motion, with_shading: bool) -> None:
        self._selection, self._motion, self._with_shading = selection, motion, with_shading
        self._made: dict[tuple[tuple[Object, ...], int | None], tuple[World, list[str]]] = {}

    def get(self, colliders: tuple[Object, ...], frame: int, depsgraph: Depsgraph) -> tuple[World, list[str]]:
        """The world, and warnings about it."""
        moving = [obj.name for obj in colliders if self._motion.changes(obj)]
        key = colliders, frame if moving else None
        if key not in self._made:
            surfaces = read_surfaces(depsgraph, colliders, self._with_shading, self._selection.is_part_of_a_body)
            warnings = []
            if moving:
                warnings.append(f"Colliders are taken as they stand at frame {frame}, but {quoted(moving)} may move")
            chosen = set(self._selection.selected_colliders)
            if faceless := [obj.name for obj in colliders if obj not in surfaces and obj in chosen]:
                warnings.append(f"There are no faces to collide with on {quoted(faceless)}")
            self._made[key] = World(part for obj in colliders for part in surfaces.get(obj, ())), warnings
        return self._made[key]


def read_shots(selection: Selection, timeline: Timeline, shots: list[Shot]) -> Iterator[None]:
    """Fills `shots`, pausing now and then. It changes the frame, so restore the timeline afterwards."""
    bodies = _checked_bodies(selection)
    motion, all_bodies = Motion(), set(bodies)
    shots += [Shot(obj, timeline, motion, all_bodies) for obj in bodies]
    _check_key_count(shots)
    worlds = _Worlds(selection, motion, any(shot.settings.normals == "SMOOTH" for shot in shots))
    for frame, together in groupby(sorted(shots, key=lambda s: s.clock.start), lambda s: s.clock.start):
        yield
        _read_frame(frame, list(together), selection, timeline, worlds)
    for shot in shots:
        shot.launch()
        yield


def _checked_bodies(selection: Selection) -> list[Object]:
    bodies = selection.bodies
    if not bodies:
        raise RefusalError("Nothing is selected. Select the colliders, and then the object to move")
    if len(bodies) > MOST_BODIES:
        raise RefusalError(
            f"{quoted([body.name for body in bodies])} are {len(bodies):,} bodies, over the limit of "
            f"{MOST_BODIES:,}. Bake them in batches"
        )
    for body in bodies:
        check_editable(body)
    return sorted(bodies, key=lambda body: body.name_full)


def _check_key_count(shots: list[Shot]) -> None:
    keyed = [shot for shot in shots if shot.settings.key_mode == "FRAMES"]
    count = sum(shot.clock.end - shot.clock.start + 1 for shot in keyed)
    if count > MOST_FRAME_KEYS:
        raise RefusalError(
            f"{quoted([shot.name for shot in keyed])} would need {count:,} keys, over the limit of "
            f"{MOST_FRAME_KEYS:,}. Set Keys to Exact, or bake them in batches"
        )


def _read_frame(frame: int, shots: list[Shot], selection: Selection, timeline: Timeline, worlds: _Worlds) -> None:
    """Reads the bodies that start on this frame, and their colliders."""
    for shot in shots:
        shot.start_values = shot.start.values()
    timeline.go_to(frame)
    selection.look_again()
    colliders = {shot: selection.colliders_of(shot.obj) for shot in shots}
    for shot in shots:
        timeline.show(shot.obj, shot.start_values)
    # Most bodies share one list, and thousands may.
    lists = {id(objects): tuple(objects) for objects in colliders.values()}
    needed = {shot.obj for shot in colliders}.union(*lists.values())
    with revealed(timeline.scene, timeline.view_layer, needed):
        depsgraph = timeline.depsgraph()
        bounds = read_bounds(depsgraph, [shot.obj for shot in colliders if shot.settings.use_auto_radius])
        made = {key: worlds.get(objects, frame, depsgraph) for key, objects in lists.items()}
        for shot, objects in colliders.items():
            shot.read_start(depsgraph, bounds.get(shot.obj))
            shot.world, warnings = made[id(objects)]
            shot.warnings += warnings
            if not shot.world.triangle_count:
                shot.warnings.append(f'"{shot.name}" has no colliders, so it flies freely. Choose some under Colliders')
