"""Reads each body, and the colliders that stand still, on that body's first frame."""

from collections.abc import Generator, Iterator

from bpy.types import ID, Object

from ..animation.own_modifiers import DISTANCE_PATH, PULSE_PATH, effect_paths, switching_off_effects
from ..animation.timeline import Timeline
from ..base.messages import concerning
from ..base.visibility import HIDING_PATHS, revealed
from ..inputs.collider_sets import ColliderSets
from ..inputs.launching import place_shot
from ..inputs.shot import PlacedShot, PlannedShot
from ..inputs.sphere import Children, fitting_bounds
from ..probe.animation_probe import AnimationProbe, live_drivers
from ..probe.dependencies import influences, session_numbers
from ..probe.detail import RenderDetail
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..shapes.checks import room_for_solids
from ..shapes.solids import SolidReader

# A count of distinct first frames. Visiting up to this many is quicker than finding out that there is no need.
_FEW_FRAMES = 2


class StartReader:
    """Reads each body on its first frame, or all on the current frame if that makes no difference."""

    def __init__(
        self, selection: Selection, timeline: Timeline, collider_sets: ColliderSets, probe: AnimationProbe
    ) -> None:
        self._selection, self._timeline, self._collider_sets, self._probe = selection, timeline, collider_sets, probe
        self._children = Children()
        self._room_for_solids = 0
        self._start_values: dict[PlannedShot, dict[str, list[float]]] = {}
        self._placed: dict[PlannedShot, PlacedShot] = {}

    def read(self, shots: list[PlannedShot]) -> Generator[float, None, list[PlacedShot]]:
        """Reads each body's pose, sphere and colliders, and returns the shots in the same order.

        It changes the frame.
        """
        self._room_for_solids = room_for_solids(shots)
        yield from self._visit_first_frames(shots)
        return [self._placed[shot] for shot in shots]

    def _visit_first_frames(self, shots: list[PlannedShot]) -> Iterator[float]:
        timeline, starting = self._timeline, dict[float, list[PlannedShot]]()
        yield 0.0
        for shot in shots:
            self._start_values[shot] = shot.start.values()
            starting.setdefault(shot.first_frame, []).append(shot)
        if (timeline.may_pause or len(starting) > _FEW_FRAMES) and self._is_same_on_every_frame(shots):
            self._read_shown(shots)
            return
        for frame, together in sorted(starting.items()):
            if not (timeline.may_pause and self._is_same_on_every_frame(together)):
                timeline.go_to(frame)
                self._selection.look_again()
            self._read_shown(together)
            yield 0.0

    def _read_shown(self, shots: list[PlannedShot]) -> None:
        """Reads these bodies and their colliders as the scene shows them."""
        timeline, collider_sets = self._timeline, self._collider_sets
        colliders = {}
        for shot in shots:
            with concerning(shot.name):
                colliders[shot.obj] = self._selection.colliders_of(shot.obj)
        for shot in shots:
            timeline.show(shot.obj, self._start_values[shot] | switching_off_effects(shot.obj))
        # Most bodies share one list, and thousands may.
        lists = {id(objects): tuple(objects) for objects in colliders.values()}
        fitted = self._children.of_automatic([shot.obj for shot in shots])
        shapes = set(fitted).union(*fitted.values(), *map(collider_sets.unread, lists.values()))
        RenderDetail(shapes, timeline).show()
        with revealed(timeline.scene, timeline.view_layer, shapes.union(shot.obj for shot in shots)):
            depsgraph = timeline.depsgraph()
            solids = SolidReader(depsgraph, fitted, self._probe, self._room_for_solids)
            self._room_for_solids = solids.room
            bounds = fitting_bounds(depsgraph, fitted)
            sharing: dict[int, list[Object]] = {key: [] for key in lists}
            for body, objects in colliders.items():
                sharing[id(objects)].append(body)
            for key, together in sharing.items():
                collider_sets.add(lists[key], together, depsgraph)
            for shot in shots:
                with concerning(shot.name):
                    values = self._start_values[shot]
                    self._placed[shot] = place_shot(
                        shot, values, timeline, depsgraph, bounds.get(shot.obj), self._probe, solids.read
                    )

    def _is_same_on_every_frame(self, shots: list[PlannedShot]) -> bool:
        """Whether all that must be read is the same on every frame. In a heavy scene, a change of frame takes long."""
        bodies, probe, timeline = {shot.obj: shot for shot in shots}, self._probe, self._timeline
        others = set(self._collider_sets.unread(self._selection.colliders_of_any(bodies)))
        others.update(source for obj in bodies for source in influences(obj) - {obj})
        if any(map(probe.changes, others)) or any(live_drivers(owner) for owner in (timeline.scene, *bodies)):
            return False
        others.update(*self._children.of_automatic(list(bodies)).values())
        blocks = {n for obj in (*others, *bodies) for source in influences(obj) for n in session_numbers(source)}
        for owner, path in timeline.keyed():
            if isinstance(owner, Object) and owner in bodies:
                is_start = path in self._start_values[bodies[owner]] or path in HIDING_PATHS
                if not (is_start or path.startswith((PULSE_PATH, DISTANCE_PATH, *effect_paths(owner)))):
                    return False
            elif owner.session_uid in blocks or _may_change_a_start(owner, path):
                return False
        return not any(probe.resizes(obj) or obj.constraints for obj in bodies)


def _may_change_a_start(owner: ID, path: str) -> bool:
    """Whether keys on this property matter to any body. The visibility of a body that meets no other does not."""
    if path != "hide_viewport":
        return path in {"gravity", "use_gravity"}
    is_body = isinstance(owner, Object) and owner.is_property_set("carom") and settings_of(owner).enabled
    return bool(not is_body or settings_of(owner).layers())
