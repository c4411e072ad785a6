"""The island of a bake: the baked bodies that the selected ones did meet or would meet, directly or through others."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics.core.arrays import Floats
from ..animation.own_animation import OwnAnimation
from ..base.language import say
from ..base.messages import quoted
from ..base.notices import Notice
from ..probe.animation_probe import AnimationProbe, is_animated
from ..probe.conflicts import is_linked
from ..probe.detail import is_shown
from ..probe.selection import Selection, ridden_bodies
from ..properties.events import others_in
from ..properties.settings import settings_of
from ..simulate.solving import Solved
from ..staleness.bake_inputs import company_of, leave_companies
from .baked_paths import BakedPath, SampledPath, first_contact_frame, played_paths, simulated_path
from .kept_shots import has_kept_shot, kept_together

# A count of rounds of solving. A path is no guide once it has met a body, so each round takes in only the first that is
# met. After this many rounds all are taken in, since each round solves everything again.
_ROUNDS_ONE_AT_A_TIME = 8


def other_baked_bodies(selection: Selection, view_layer: ViewLayer) -> list[Object]:
    """Returns the bodies that a bake could take in: those not selected that are baked or kept, unlocked and shown.

    A camera that rides on a body is never baked together with that, so neither is taken in for the other.
    """
    chosen = set(selection.bodies).union(*map(ridden_bodies, selection.bodies))
    others = (obj for obj in selection.bodies_in_view_layer if obj not in chosen and not settings_of(obj).locked)
    records = ((obj, settings_of(obj).last_bake) for obj in others)
    baked = (obj for obj, record in records if (record.exists() or record.kept_shots_json) and record.is_readable())
    return [obj for obj in baked if is_shown(obj, view_layer) and not ridden_bodies(obj)]


class BakeIsland:
    """The bodies that have to be baked together with the selected ones.

    It grows as they are solved. A body that is "taken in" is baked too. One that is "outside" keeps its bake, unless a
    new path runs into it.
    """

    def __init__(
        self,
        selection: Selection,
        scene: Scene,
        view_layer: ViewLayer,
        until: float = math.inf,
        left_out: Collection[Object] = (),
    ) -> None:
        """Takes in the bodies that the selected ones met before the frame `until`, but never those `left_out`."""
        self._selected, self._scene, self._view_layer, self._until = selection, scene, view_layer, until
        self._taken: list[Object] = []
        #: Those that were met but cannot be baked again, each with the reason and the remedy.
        self._held: dict[Object, str] = {}
        self._probe, self._sampled_paths, self._rounds = AnimationProbe(), dict[Object, SampledPath](), 0
        #: The bodies outside that new paths run into, each with the first frame on which one does.
        self._met: dict[Object, float] = {}
        self._others = [obj for obj in other_baked_bodies(selection, view_layer) if obj not in left_out]
        self._outside = set(self._others)
        # Without a bake, these would stop dead where they were kept.
        self.add(filter(_awaits_next_shot, kept_together(selection.bodies, scene)))
        self._take_in_partners(selection.bodies)

    @property
    def selection(self) -> Selection:
        """The selection, with all the bodies that have been taken in or made obstacles so far."""
        return self._selected.with_others(self._taken, self._held) if self._taken or self._held else self._selected

    @property
    def has_outsiders(self) -> bool:
        """Whether any baked body is still outside."""
        return bool(self._outside)

    @property
    def notices(self) -> list[Notice]:
        """A warning for each reason why bodies that were met could not be baked again."""
        reasons = {
            reason: [obj.name for obj, own in self._held.items() if own == reason] for reason in self._held.values()
        }
        return [
            Notice(
                say("{names} stood in as locked", names=names[0]),
                say("{names} stood in as locked, {reason}", names=quoted(names), reason=reason),
            )
            for reason, names in reasons.items()
        ]

    def add(self, objects: Iterable[Object]) -> None:
        """Takes in those of the objects that are baked bodies outside, and the bodies that they met."""
        self._take_in_partners([obj for obj in list(objects) if obj in self._outside and self._take_in(obj)])

    def is_left_by(self, solved: Solved, before: float = math.inf) -> bool:
        """Whether this path, or an earlier one, runs into a baked body outside. If so, `widen` and solve again."""
        shot = solved.shot
        if any(shot.body.layers & layers for layers in self._layers):
            path = simulated_path(shot, solved.trajectory)
            for obj in self._near(path.box()):
                if not shot.body.layers & settings_of(obj).layers():
                    continue
                if (frame := first_contact_frame(path, self._sampled_path(obj))) < before:
                    self._met[obj] = min(frame, self._met.get(obj, math.inf))
        return bool(self._met)

    def widen(self) -> None:
        """Takes in the first body that `is_left_by` found to be met, or after many rounds all of them."""
        first, self._rounds = min(self._met.values()), self._rounds + 1
        met = [obj for obj, frame in self._met.items() if frame == first or self._rounds > _ROUNDS_ONE_AT_A_TIME]
        self._met = {}
        self.add(met)

    def _take_in_partners(self, bodies: Sequence[Object]) -> None:
        """Takes in all that the last bakes of these bodies met, directly or through others."""
        pending = list(bodies)
        for body in pending:
            pending += [obj for obj in list(self._partners(body)) if obj in self._outside and self._take_in(obj)]

    def _partners(self, body: Object) -> Iterator[Object]:
        """Yields the bodies outside that this body's last bake met. Their events still tell, if it has been cleared."""
        if not self._outside:
            return
        for obj in self._by_name_met.get(body.name, ()):
            if obj in self._outside and self._first_impact(obj, body) < self._until:
                yield obj
        layers, company = settings_of(body).layers(), company_of(body)
        may_have_met = (any(layers & bits for bits in self._layers) or company) and not _awaits_next_shot(body)
        if may_have_met and (path := self._path(body)):
            for obj in self._near(path.box()):
                could_meet = layers & settings_of(obj).layers() or (company and company == company_of(obj))
                if could_meet and first_contact_frame(self._sampled_path(body), self._sampled_path(obj)) < self._until:
                    yield obj

    def _take_in(self, obj: Object) -> bool:
        """Takes in a body, or makes it an obstacle if it cannot be baked again. Returns whether it was taken in."""
        self._outside.discard(obj)
        path = self._path(obj)
        if is_linked(obj):
            self._held[obj] = say(
                "since it is linked from a library. Make an editable library override to let it be moved"
            )
        elif path is None:
            return False
        elif "location" not in path.own.baked and not _awaits_next_shot(obj):
            self._held[obj] = say(
                "since its baked keys have become your own animation. Select it too, to bake it again"
            )
        elif path.own.is_retimed():
            self._held[obj] = say("since its baked keys have been moved in time. Select it too, to bake it again")
        elif self._met_a_kept_shot(obj):
            self._held[obj] = say(
                "since it met a shot that has been kept. Use Keep and Continue on it at the same frame"
            )
        else:
            self._taken.append(obj)
        return obj not in self._held

    def _met_a_kept_shot(self, obj: Object) -> bool:
        """Whether it struck a selected body during a shot of that body's that has been kept."""
        kept = (body for body in self._selected.bodies if _kept_until(body) > -math.inf)
        return any(self._first_impact(obj, body) < _kept_until(body) for body in kept)

    @staticmethod
    def _first_impact(obj: Object, other: Object) -> float:
        """Returns the frame of the first event in which `obj` met `other`, or infinity."""
        return next((event.frame for event in settings_of(obj).events() if event.other == other.name), math.inf)

    @cached_property
    def _by_name_met(self) -> dict[str, list[Object]]:
        """For each name, the other bodies that have it among their events."""
        found: dict[str, list[Object]] = {}
        for obj in self._others:
            for name in () if _awaits_next_shot(obj) else others_in(settings_of(obj).last_bake.events_json):
                found.setdefault(name, []).append(obj)
        return found

    @cached_property
    def _layers(self) -> set[int]:
        """The distinct masks of collision layers among the other bodies."""
        return {settings_of(obj).layers() for obj in self._others}

    @cached_property
    def _paths(self) -> dict[Object, BakedPath]:
        """The path that each body plays now, for the selected bodies and for the others that could meet one."""
        others = {obj for obj in self._others if settings_of(obj).layers() or company_of(obj) or _awaits_next_shot(obj)}
        owns = {obj: OwnAnimation(obj) for obj in (*self._selected.bodies, *others)}
        return {
            obj: BakedPath(obj, own, self._probe, self._scene)
            for obj, own in owns.items()
            if "location" in own.baked or _awaits_next_shot(obj) or (obj in others and is_animated(obj, ("location",)))
        }

    def _path(self, obj: Object) -> BakedPath | None:
        return self._paths.get(obj)

    @cached_property
    def _boxes(self) -> tuple[list[Object], Floats]:
        """The other bodies that have a path, and an array of those paths' bounding boxes."""
        others = [obj for obj in self._others if obj in self._paths]
        return others, np.array([self._paths[obj].box() for obj in others]).reshape(-1, 2, 3)

    def _near(self, box: Floats) -> list[Object]:
        """Returns the bodies outside whose paths' bounding boxes overlap this one. It is the broad phase."""
        others, boxes = self._boxes
        rows = np.flatnonzero(((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1))
        return [others[row] for row in rows.tolist() if others[row] in self._outside]

    def _sampled_path(self, obj: Object) -> SampledPath:
        """Returns the path that a body plays now, and samples it the first time."""
        if obj not in self._sampled_paths:
            if self._paths[obj].is_plain:
                self._sampled_paths[obj] = self._paths[obj].from_keys()
            else:
                # One pass through the frames serves them all.
                carried = [path for path in self._paths.values() if not path.is_plain]
                self._sampled_paths |= played_paths(carried, self._scene, self._view_layer)
        return self._sampled_paths[obj]


def leave_companies_unless_met(bodies: Sequence[Object], scene: Scene, view_layer: ViewLayer) -> None:
    """Keeps the bodies that were baked with these from going out of date, unless any of them was met.

    Call it before these bodies' bakes are cleared or kept.
    """
    if any(map(company_of, bodies)):
        island = BakeIsland(Selection(view_layer, bodies, None), scene, view_layer)
        if not (island.selection.taken_in or island.notices):
            leave_companies(bodies, scene)


def _awaits_next_shot(obj: Object) -> bool:
    """Whether it has been kept, and its next shot is not baked yet."""
    return has_kept_shot(obj) and not settings_of(obj).last_bake.exists()


def _kept_until(body: Object) -> float:
    """Returns the frame before which a body plays kept shots, which are not simulated again, or minus infinity."""
    settings = settings_of(body)
    is_continued = settings.last_bake.kept_events_json and not settings.use_scene_range
    return float(settings.frame_start + settings.subframe) if is_continued else -math.inf
