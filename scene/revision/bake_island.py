"""The island of a bake: the baked bodies that the selected ones did meet or would meet, directly or through others."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics.core.arrays import Floats
from ..animation.own_animation import OwnAnimation
from ..base.messages import quoted
from ..probe.animation_probe import AnimationProbe, is_animated
from ..probe.conflicts import is_linked
from ..probe.detail import is_shown
from ..probe.selection import Selection
from ..properties.events import others_in
from ..properties.settings import settings_of
from ..simulate.solving import Solved
from ..staleness.bake_inputs import company_of, leave_companies
from .baked_paths import BakedPath, SampledPath, first_contact_frame, played_paths, simulated_path
from .kept_shots import has_kept_shot, kept_together

# A path is no guide once it has met a body, so only the first is taken in. After so many rounds, all are.
_CAREFUL_ROUNDS = 8


def other_baked_bodies(selection: Selection, view_layer: ViewLayer) -> list[Object]:
    """Those that could be taken in."""
    chosen = set(selection.bodies)
    others = (obj for obj in selection.bodies_in_view_layer if obj not in chosen and not settings_of(obj).locked)
    records = ((obj, settings_of(obj).last_bake) for obj in others)
    baked = (obj for obj, record in records if (record.exists() or record.kept_shots_json) and record.is_readable())
    return [obj for obj in baked if is_shown(obj, view_layer)]


class BakeIsland:
    def __init__(
        self,
        selection: Selection,
        scene: Scene,
        view_layer: ViewLayer,
        until: float = math.inf,
        left_out: Collection[Object] = (),
    ) -> None:
        """It starts with those that were met before the frame `until`, and never takes in those `left_out`."""
        self._selected, self._scene, self._view_layer, self._until = selection, scene, view_layer, until
        self._taken: list[Object] = []
        #: Those that were met but cannot be baked again, each with the reason and the remedy.
        self._held: dict[Object, str] = {}
        self._probe, self._lines, self._rounds = AnimationProbe(), dict[Object, SampledPath](), 0
        self._met: dict[Object, float] = {}
        self._others = [obj for obj in other_baked_bodies(selection, view_layer) if obj not in left_out]
        self._outside = set(self._others)
        # Without a bake, these would stop dead where they were kept.
        self.add(filter(_is_waiting, kept_together(selection.bodies, scene)))
        self._take_in_partners(selection.bodies)

    @property
    def selection(self) -> Selection:
        """With all that have been taken in so far."""
        return self._selected.with_others(self._taken, self._held) if self._taken or self._held else self._selected

    @property
    def has_outsiders(self) -> bool:
        return bool(self._outside)

    @property
    def warnings(self) -> list[str]:
        reasons = {
            reason: [obj.name for obj, own in self._held.items() if own == reason] for reason in self._held.values()
        }
        return [f"{quoted(names)} stood in as locked, {reason}" for reason, names in reasons.items()]

    def add(self, objects: Iterable[Object]) -> None:
        """Takes in those that are baked bodies outside, and the bodies that they met."""
        self._take_in_partners([obj for obj in list(objects) if obj in self._outside and self._take_in(obj)])

    def is_left_by(self, solved: Solved, before: float = math.inf) -> bool:
        """Whether this path, or an earlier one, runs into a baked body outside. Then `widen`, and solve again."""
        shot = solved.shot
        if any(shot.body.layers & layers for layers in self._layers):
            line = simulated_path(shot, solved.trajectory)
            for obj in self._near(line.box()):
                if (
                    shot.body.layers & settings_of(obj).layers()
                    and (frame := first_contact_frame(line, self._line(obj))) < before
                ):
                    self._met[obj] = min(frame, self._met.get(obj, math.inf))
        return bool(self._met)

    def widen(self) -> None:
        first, self._rounds = min(self._met.values()), self._rounds + 1
        met = [obj for obj, frame in self._met.items() if frame == first or self._rounds > _CAREFUL_ROUNDS]
        self._met = {}
        self.add(met)

    def _take_in_partners(self, bodies: Sequence[Object]) -> None:
        pending = list(bodies)
        for body in pending:
            pending += [obj for obj in list(self._partners(body)) if obj in self._outside and self._take_in(obj)]

    def _partners(self, body: Object) -> Iterator[Object]:
        """Those outside that its last bake met. Their events still tell when that has been cleared."""
        if not self._outside:
            return
        for obj in self._naming.get(body.name, ()):
            if obj in self._outside and self._first_impact(obj, body) < self._until:
                yield obj
        layers, company = settings_of(body).layers(), company_of(body)
        has_met = (any(layers & bits for bits in self._layers) or company) and not _is_waiting(body)
        if has_met and (path := self._path(body)):
            for obj in self._near(path.box()):
                could_meet = layers & settings_of(obj).layers() or (company and company == company_of(obj))
                if could_meet and first_contact_frame(self._line(body), self._line(obj)) < self._until:
                    yield obj

    def _take_in(self, obj: Object) -> bool:
        """False if it has to stay as it is."""
        self._outside.discard(obj)
        path = self._path(obj)
        if is_linked(obj):
            self._held[obj] = "since it is linked from a library. Make an editable library override to let it be moved"
        elif path is None:
            return False
        elif "location" not in path.own.baked and not _is_waiting(obj):
            self._held[obj] = "since its baked keys have become your own animation. Select it too, to bake it again"
        elif path.own.is_retimed():
            self._held[obj] = "since its baked keys have been moved in time. Select it too, to bake it again"
        elif any(
            self._first_impact(obj, body) < _last_kept(body)
            for body in self._selected.bodies
            if _last_kept(body) > -math.inf
        ):
            self._held[obj] = "since it met a shot that has been kept. Use Keep and Continue on it at the same frame"
        else:
            self._taken.append(obj)
        return obj not in self._held

    @staticmethod
    def _first_impact(obj: Object, other: Object) -> float:
        return next((event.frame for event in settings_of(obj).events() if event.other == other.name), math.inf)

    @cached_property
    def _naming(self) -> dict[str, list[Object]]:
        """For each name, those that have it among their events."""
        found: dict[str, list[Object]] = {}
        for obj in self._others:
            for name in () if _is_waiting(obj) else others_in(settings_of(obj).last_bake.events_json):
                found.setdefault(name, []).append(obj)
        return found

    @cached_property
    def _layers(self) -> set[int]:
        return {settings_of(obj).layers() for obj in self._others}

    @cached_property
    def _paths(self) -> dict[Object, BakedPath]:
        """Of the selected bodies too."""
        others = {obj for obj in self._others if settings_of(obj).layers() or company_of(obj) or _is_waiting(obj)}
        owns = {obj: OwnAnimation(obj) for obj in (*self._selected.bodies, *others)}
        return {
            obj: BakedPath(obj, own, self._probe, self._scene)
            for obj, own in owns.items()
            if "location" in own.baked or _is_waiting(obj) or (obj in others and is_animated(obj, ("location",)))
        }

    def _path(self, obj: Object) -> BakedPath | None:
        return self._paths.get(obj)

    @cached_property
    def _boxes(self) -> tuple[list[Object], Floats]:
        others = [obj for obj in self._others if obj in self._paths]
        return others, np.array([self._paths[obj].box() for obj in others]).reshape(-1, 2, 3)

    def _near(self, box: Floats) -> list[Object]:
        """The broad phase, among those outside."""
        others, boxes = self._boxes
        rows = np.flatnonzero(((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1))
        return [others[row] for row in rows.tolist() if others[row] in self._outside]

    def _line(self, obj: Object) -> SampledPath:
        if obj not in self._lines:
            if self._paths[obj].is_plain:
                self._lines[obj] = self._paths[obj].from_keys()
            else:
                # One pass through the frames serves them all.
                carried = [path for path in self._paths.values() if not path.is_plain]
                self._lines |= played_paths(carried, self._scene, self._view_layer)
        return self._lines[obj]


def leave_companies_unless_met(bodies: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> None:
    """Before their bakes are cleared or kept. That outdates the bodies baked with them only if any was met."""
    if any(map(company_of, bodies)):
        island = BakeIsland(Selection(view_layer, bodies, None), scene, view_layer)
        if not (island.selection.taken_in or island.warnings):
            leave_companies(bodies, scene)


def _is_waiting(obj: Object) -> bool:
    """Whether it has been kept, and its next shot is not baked yet."""
    return has_kept_shot(obj) and not settings_of(obj).last_bake.exists()


def _last_kept(body: Object) -> float:
    """The frame before which it plays kept shots, which are not simulated again."""
    settings = settings_of(body)
    is_continued = settings.last_bake.kept_events_json and not settings.use_scene_range
    return float(settings.frame_start + settings.subframe) if is_continued else -math.inf
