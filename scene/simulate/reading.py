"""Reads the scene once for all the bodies of a bake."""

from collections.abc import Collection, Generator, Iterator

from bpy.types import Object

from ..animation.own_modifiers import PULSE_PATH, effect_paths, switching_off_effects
from ..animation.timeline import Clock, Timeline
from ..base.limits import MOST_BODIES, MOST_FRAME_KEYS
from ..base.messages import RefusalError, quoted
from ..base.visibility import HIDING_PATHS, revealed
from ..inputs.collider_cache import ColliderCache
from ..inputs.collider_sets import ColliderSets
from ..inputs.geometry import read_bounds
from ..inputs.shot import Shot
from ..inputs.sphere import Children
from ..probe.animation_probe import AnimationProbe, live_drivers
from ..probe.conflicts import check_editable
from ..probe.dependencies import influences, session_numbers
from ..probe.detail import RenderDetail
from ..probe.frame_handlers import foreign_handlers, scripted_objects
from ..probe.selection import Selection
from .solving import interacting

# Visiting so many first frames takes less than finding out that there is no need.
_FEW_FRAMES = 2


def read_shots(
    selection: Selection,
    timeline: Timeline,
    aimed: Collection[Object] = (),
    collider_cache: ColliderCache | None = None,
) -> Generator[float, None, tuple[list[Shot], Clock]]:
    """Returns the bodies, and the clock that they share. It changes the frame, so restore the timeline afterwards.

    Now and then it yields the share of the motion that has been sampled. Bodies being `aimed` need no direction.
    """
    bodies = _checked_bodies(selection)
    probe, all_bodies = AnimationProbe(), set(bodies)
    shots = [Shot(obj, timeline, probe, all_bodies) for obj in bodies]
    _check_key_count(shots)
    clock = Clock(min(s.clock.start for s in shots), max(s.clock.end for s in shots), shots[0].clock.fps)
    collider_cache = collider_cache or ColliderCache()
    if handlers := foreign_handlers():
        colliders = selection.colliders_of_any(bodies)
        question = handlers, clock, [obj.session_uid for obj in colliders]
        if collider_cache.scripted[0] != question:
            collider_cache.scripted = question, (yield from scripted_objects(colliders, timeline, clock))
        probe.learn(collider_cache.scripted[1])
    collider_sets = ColliderSets(selection, timeline, probe, shots, collider_cache)
    yield from _Starts(selection, timeline, collider_sets, probe).read(shots)
    for shot in shots:
        shot.launched = clock.time(shot.clock.start)
        shot.launch()
        if shot.obj not in aimed:
            shot.check_direction()
        yield 0.0
    done = 0.0
    for done in collider_sets.sample(clock):
        yield done
    yield from (done for _ in collider_sets.hand_out(clock))
    meeting = interacting(shots)
    for shot in shots:
        if not (shot.world.triangle_count or shot.movers or shot.triggers or shot in meeting):
            moves = "nothing holds it back" if shot.reference_path else "it flies freely"
            shot.warnings.append(f'"{shot.name}" has no colliders, so {moves}. Choose some under Colliders')
    return shots, clock


def _checked_bodies(selection: Selection) -> list[Object]:
    bodies = selection.bodies
    if not bodies:
        if locked := [obj.name for obj in selection.locked]:
            raise RefusalError(f"There is nothing to move but the locked {quoted(locked)}. Switch off Lock")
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


class _Starts:
    """Reads each body on its first frame, or all on this one if that makes no difference."""

    def __init__(
        self, selection: Selection, timeline: Timeline, collider_sets: ColliderSets, probe: AnimationProbe
    ) -> None:
        self._selection, self._timeline, self._collider_sets, self._probe = selection, timeline, collider_sets, probe
        self._children = Children()

    def read(self, shots: list[Shot]) -> Iterator[float]:
        timeline, starting = self._timeline, dict[float, list[Shot]]()
        yield 0.0
        for shot in shots:
            shot.start_values = shot.start.values()
            starting.setdefault(shot.first_frame, []).append(shot)
        if (timeline.may_pause or len(starting) > _FEW_FRAMES) and self._is_timeless(shots):
            self._read_shown(shots)
            return
        for frame, together in sorted(starting.items()):
            if not (timeline.may_pause and self._is_timeless(together)):
                timeline.go_to(frame)
                self._selection.look_again()
            self._read_shown(together)
            yield 0.0

    def _read_shown(self, shots: list[Shot]) -> None:
        """Reads these bodies and their colliders as the scene shows them."""
        timeline, collider_sets = self._timeline, self._collider_sets
        colliders = {shot: self._selection.colliders_of(shot.obj) for shot in shots}
        for shot in shots:
            timeline.show(shot.obj, shot.start_values | switching_off_effects(shot.obj))
        # Most bodies share one list, and thousands may.
        lists = {id(objects): tuple(objects) for objects in colliders.values()}
        fitted = self._children.of_automatic([shot.obj for shot in shots])
        shapes = set(fitted).union(*fitted.values(), *map(collider_sets.unread, lists.values()))
        RenderDetail(shapes, timeline).show()
        with revealed(timeline.scene, timeline.view_layer, shapes.union(shot.obj for shot in shots)):
            depsgraph = timeline.depsgraph()
            bounds = read_bounds(depsgraph, fitted)
            sharing: dict[int, list[Shot]] = {key: [] for key in lists}
            for shot, objects in colliders.items():
                sharing[id(objects)].append(shot)
            for key, together in sharing.items():
                collider_sets.add(lists[key], together, depsgraph)
            for shot in shots:
                shot.read_start(depsgraph, bounds.get(shot.obj))

    def _is_timeless(self, shots: list[Shot]) -> bool:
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
                is_start = path in bodies[owner].start_values or path in HIDING_PATHS
                if not (is_start or path.startswith((PULSE_PATH, *effect_paths(owner)))):
                    return False
            elif owner.session_uid in blocks or path in {"hide_viewport", "gravity", "use_gravity"}:
                return False
        return not any(probe.resizes(obj) or obj.constraints for obj in bodies)
