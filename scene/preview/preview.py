"""Pictures of what Bake would write, made in slices and kept up with the scene. It changes no data."""

import math
import time
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics import Entry
from ...physics.core.packed_arcs import unpacked
from ...physics.core.vectors import as_vec
from ...physics.core.work import measured
from ...physics.multibody.holds import flights_of
from ..aim.hand_aim import Site
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_PREVIEWED_BODIES
from ..base.messages import RefusalError
from ..base.notices import Notice
from ..inputs.collider_cache import ColliderCache
from ..inputs.launching import aimed_anew
from ..inputs.shot import Shot
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..revision.bake_island import BakeIsland
from ..simulate.diagnostics import diagnose
from ..simulate.misses import explain_miss
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, UnderWay, solve
from ..staleness.change_tracker import ChangeTracker
from .change_watcher import Change, Watcher
from .overlay_data import Picture, picture_of, refused_picture

# In seconds: colliders whose reading overruns a slice by more than this are too slow to read at each move of a drag.
_LONGEST_STALL = 0.06
# In seconds: such colliders are read again only once they have not changed for so long.
_DEBOUNCE = 0.3


class _SceneReading(NamedTuple):
    """What was read from the scene. It is used again while only directions and speeds change."""

    shots: list[Shot]
    clock: Clock
    island: BakeIsland


class Preview:
    """Holds the pictures, launch sites and warnings of the selected bodies. Call `advance` to keep them current."""

    def __init__(self, tracker: ChangeTracker) -> None:
        self._tracker, self.watcher = tracker, Watcher(tracker)
        #: By the bodies' session numbers. Until the work is done, some may be old or unfinished.
        self.pictures: dict[int, Picture] = {}
        self.sites: dict[int, Site] = {}
        self.notices: dict[int, list[Notice]] = {}
        self.refusal = ""
        self._collider_cache = ColliderCache()
        self._read: _SceneReading | None = None
        self._work: Generator[float, None, None] | None = None
        self._timeline: Timeline | None = None
        self._under_way: UnderWay = {}
        self._resume_at, self._slices, self._stall = 0.0, 0, 0.0
        self._is_rereading = False

    @property
    def is_done(self) -> bool:
        return self._work is None

    def forget(self) -> None:
        """Drops every reference to the scene's data, as it must before an undo or a load."""
        self._stop()
        self._collider_cache, self._read, self._under_way = ColliderCache(), None, {}
        self.pictures, self.sites, self.notices, self.refusal = {}, {}, {}, ""
        self.watcher.forget()

    def advance(self, scene: Scene, view_layer: ViewLayer, seconds: float) -> bool:
        """Looks for changes, and works for about this long. Returns whether there is anything new to show."""
        view_layer.update()
        change, selection, stale = self.watcher.look(scene, view_layer)
        if change is not Change.NONE:
            self._start(change, selection, stale, scene, view_layer)
        if self._work is None or (started := time.perf_counter()) < self._resume_at:
            return change is not Change.NONE
        self._tracker.is_paused = True
        try:
            self._slice(started + seconds)
        except BaseException:
            self._stop()
            raise
        finally:
            if self._timeline:
                self._timeline.pause()
            view_layer.update()
            self._tracker.is_paused = False
        if self._is_rereading:
            self._stall = max(self._stall, time.perf_counter() - started - seconds)
        return True

    def _start(self, change: Change, selection: Selection, stale: set[int], scene: Scene, layer: ViewLayer) -> None:
        """Starts the work again after a change, and keeps as much of the last reading as still holds."""
        if change is Change.LAUNCH and self._read is None and self._work is not None:
            return  # the launch is taken once the scene has been read
        self._stop()
        self._collider_cache.forget(stale)
        if stale or self._resume_at > time.perf_counter():
            self._resume_at = time.perf_counter() + (_DEBOUNCE if self._stall > _LONGEST_STALL else 0.0)
        self._is_rereading = bool(stale) or not self.pictures
        self._read = self._read if change is Change.LAUNCH else None
        shown = {obj.session_uid for obj in selection.bodies}
        self.pictures = {number: picture for number, picture in self.pictures.items() if number in shown}
        self._work, self._slices = self._make(selection, scene, layer), 0

    def _stop(self) -> None:
        if self._work is not None:
            self._work.close()
        self._work = self._timeline = None

    def _slice(self, deadline: float) -> None:
        """Works until the deadline, a time of `time.perf_counter`, or until the work is done."""
        assert self._work
        if self._timeline:
            self._timeline.resume()
        if self._is_rereading and not self._slices:
            self._stall = 0.0
        self._slices += 1
        for _ in self._work:
            if time.perf_counter() > deadline:
                # After slices 1, 2, 4, 8 and so on, since each picture of a growing path takes longer.
                if self._slices.bit_count() == 1:
                    self._show_unfinished()
                return
        self._work = None

    def _show_unfinished(self) -> None:
        """Makes pictures of the paths as far as they have been simulated."""
        for shot, trajectory in self._under_way.items():
            trajectory = unpacked(trajectory, shot.body.mode.has_spin)
            if trajectory.arcs and self._read:
                self.pictures[shot.obj.session_uid] = picture_of(shot, trajectory, len(self._read.shots), False)

    def _make(self, selection: Selection, scene: Scene, view_layer: ViewLayer) -> Generator[float, None, None]:
        """Reads the scene if need be, and simulates. It does both again each time that the island has to grow."""
        bodies, self._under_way, self.refusal = selection.bodies, {}, ""
        try:
            if bodies and self._read is None:
                _check_count(bodies, say("Select fewer"))
                yield from self._read_scene(BakeIsland(selection.in_turns()[0], scene, view_layer), scene, view_layer)
            while self._read and not (yield from self._simulate(self._read)):
                island, self._read = self._read.island, None
                island.widen()
                yield from self._read_scene(island, scene, view_layer)
        except RefusalError as refusal:
            self._refuse(refusal, bodies)
        if self._read is None:
            self.sites, self.notices = {}, {}

    def _read_scene(self, island: BakeIsland, scene: Scene, view_layer: ViewLayer) -> Iterator[float]:
        selection = island.selection
        _check_count(selection.bodies, say("These meet more than that: lock some, or bake to see them"))
        self._timeline = timeline = Timeline(scene, view_layer, may_pause=True)
        try:
            shots, clock = yield from measured(
                read_shots(selection, timeline, selection.bodies, self._collider_cache), float
            )
            read = _SceneReading(shots, clock, island)
        finally:
            timeline.close()
            self._timeline = None
        self._read = read
        self._collider_cache.prune()
        self.watcher.expect_reset(any(shot.start.is_moved for shot in read.shots))
        self.sites = {shot.obj.session_uid: _site(shot) for shot in read.shots if not shot.follows}

    def _simulate(self, read: _SceneReading) -> Generator[float, None, bool]:
        """Simulates the bodies and makes their pictures.

        Returns False if one runs into a baked body outside the island.
        """
        leaves_island, shots, self._under_way = False, [*map(aimed_anew, read.shots)], {}
        for result in solve(shots, read.clock, self._under_way):
            if isinstance(result, Solved) and not (leaves_island := read.island.is_left_by(result)):
                shot, is_refused = result.shot, False
                try:
                    diagnose(shot, result.trajectory)
                    explain_miss(shot, result.trajectory, bool(result.crossings), len(shots))
                except RefusalError as refusal:
                    self.refusal, is_refused = str(refusal), True
                number = shot.obj.session_uid
                self.pictures[number] = picture_of(shot, result.trajectory, len(shots), True, is_refused)
                self.notices[number] = shot.notices
            yield 1.0
        return not leaves_island

    def _refuse(self, refusal: RefusalError, bodies: Sequence[Object]) -> None:
        """Replaces the pictures by the refusal's message, and a mark on the body that it is about."""
        self.refusal, self.pictures, self.notices = str(refusal), {}, {}
        for obj in bodies[:MOST_PREVIEWED_BODIES]:
            if obj.name == refusal.body:
                site = self.sites.get(obj.session_uid) if self._read else None
                place = site.centre if site else as_vec(obj.matrix_world.translation[:])
                radius = site.radius if site else 0.5 * max(obj.dimensions[:]) or settings_of(obj).radius
                self.pictures[obj.session_uid] = refused_picture(place, radius)


def _check_count(bodies: Sequence[Object], remedy: str) -> None:
    if len(bodies) > MOST_PREVIEWED_BODIES:
        raise RefusalError(
            say("The preview shows up to {limit} bodies. {remedy}", limit=MOST_PREVIEWED_BODIES, remedy=remedy)
        )


def _site(shot: Shot) -> Site:
    """Returns where a body is launched from, which for one that starts in a hand is where it is let go."""
    whole = Entry(shot.name, shot.body, shot.world, shot.movers, shot.launched + shot.clock.wait, math.inf)
    first = flights_of(whole, shot.holds)[0]
    return Site(first._replace(end=first.start), shot.launcher)
