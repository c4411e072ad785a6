"""Gives each body its colliders: a world of those that stand still, the movers and locked bodies, and triggers."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from bpy.types import Depsgraph, Object

from ...physics import Body, Surface, World, still_mesh
from ...physics.core.arcs import Arc
from ...physics.core.vectors import ZERO, Vec
from ...physics.geometry.surface import joined
from ...physics.kinematic.collider import KinematicCollider
from ...physics.kinematic.extruded_mesh import extruded_mesh, own_segment
from ...physics.kinematic.moving_ball import met_by
from ...physics.kinematic.moving_meshes import MovingMesh
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_POINT_SAMPLES, MOST_TRIANGLES
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice
from ..probe.animation_probe import AnimationProbe
from ..probe.assemblies import assemblies
from ..probe.dependencies import influences, key_frames
from ..probe.detail import hiding_path
from ..probe.selection import Selection
from ..properties.collider_settings import material_of
from ..properties.scene_settings import shows_render_detail
from .collider_cache import ColliderCache
from .geometry import read_surfaces
from .motion_sampling import MotionTrack, sample
from .moving_colliders import ColliderTrack
from .obstacles import BallObstacle, ReadSolids, SolidObstacle, read_obstacles
from .point_tracks import ReferencePathTrack
from .shot import LaunchedShot, PlannedShot, Shot
from .sphere import FittedSphere

# In a solid's half thicknesses: the radius of a ball whose fit uses up half of that solid's promise.
_THIN_SOLID = 4.0


@dataclass
class _ColliderSet:
    """One set of colliders, shared by its bodies."""

    colliders: tuple[Object, ...]
    still: dict[Object, list[Surface]]
    bodies: list[Object] = field(default_factory=list)


class _LockedBodies:
    """The locked bodies on one clock, once they have been sampled."""

    def __init__(self, obstacles: Sequence[BallObstacle | SolidObstacle] = ()) -> None:
        self._balls = [(each.layers, each.ball()) for each in obstacles if isinstance(each, BallObstacle)]
        self._solids = [(each.layers, each.mesh()) for each in obstacles if isinstance(each, SolidObstacle)]
        self._extruded = cache(extruded_mesh)

    def met_by(self, body: Body) -> list[KinematicCollider]:
        """Returns those that share a layer with a body, as it meets them."""
        solids = (self._extruded(mesh, body.segment) for layers, mesh in self._solids if layers & body.layers)
        return [*met_by(body, self._balls), *solids]


class _Surroundings(NamedTuple):
    """What the bodies of one set can meet."""

    world: World
    movers: list[MovingMesh]
    triggers: list[MovingMesh]
    locked: _LockedBodies

    def of(self, shot: LaunchedShot) -> tuple[World, Sequence[KinematicCollider], list[MovingMesh]]:
        """Returns the world, the movers and the triggers of one body."""
        locked = self.locked.met_by(shot.body)
        return self.world, [*self.movers, *locked] if locked else self.movers, self.triggers


class ColliderSets:
    """Reads the colliders of all the bodies, once for each distinct set.

    Call `add` on each first frame, then `sample`, and then `hand_out`.
    """

    def __init__(
        self,
        selection: Selection,
        timeline: Timeline,
        probe: AnimationProbe,
        shots: Sequence[PlannedShot],
        collider_cache: ColliderCache,
    ) -> None:
        self._selection, self._timeline, self._probe = selection, timeline, probe
        with_shading = any(shot.settings.normals == "SMOOTH" for shot in shots)
        as_rendered = shows_render_detail(timeline.scene)
        self._with_shading, self._cache = with_shading, collider_cache
        self._groups: dict[tuple[Object, ...], _ColliderSet] = {}
        self._tracks: dict[Object, ColliderTrack] = {}
        self._locked = self._unramped_locked = _LockedBodies()
        self._paths: dict[Object, list[Arc]] = {}
        self._shots: dict[Object, LaunchedShot] = {}
        # For each set of layers that has solids: the least half thickness among them.
        self._thinnest: dict[int, float] = {}
        self._influences = cache(influences)
        # It does not refer to `self`: a cycle would keep every shot until the collector has searched them all.
        self._key = cache(lambda obj: collider_cache.key([obj], with_shading, as_rendered, material_of(obj)))

    def _changes(self, obj: Object) -> bool:
        """Whether a collider may move, deform, appear or vanish."""
        return self._probe.changes(obj) or bool(hiding_path(obj))

    def unread(self, colliders: Sequence[Object]) -> list[Object]:
        """Returns those of the colliders whose surfaces are not in the cache."""
        return [obj for obj in colliders if self._key(obj) not in self._cache.surfaces]

    def add(self, colliders: tuple[Object, ...], bodies: Sequence[Object], depsgraph: Depsgraph) -> None:
        """Notes that these bodies have these colliders, and reads the `unread` ones, which the scene must show."""
        known = self._cache.surfaces
        if unread := self.unread(colliders):
            held = [surface for obj in colliders for surface in known.get(self._key(obj), ())]
            triangles_read = sum({id(surface.triangles): len(surface.triangles) for surface in held}.values())
            is_body = self._selection.is_part_of_a_body
            read = read_surfaces(depsgraph, unread, self._with_shading, is_body, self._changes, triangles_read)
            known.update({self._key(obj): read.get(obj, []) for obj in unread})
        if colliders not in self._groups:
            still = {obj: surfaces for obj in colliders if (surfaces := known[self._key(obj)])}
            self._groups[colliders] = _ColliderSet(colliders, still)
        self._groups[colliders].bodies += bodies

    def sample(self, shots: Sequence[LaunchedShot], clock: Clock, read_solids: ReadSolids) -> Iterator[float]:
        """Samples the motion of colliders, locked bodies and Follow bodies' own animation, on this clock.

        It changes the frame, and yields the share that is done.
        """
        self._shots = {shot.obj: shot for shot in shots}
        for shot in (shot for shot in shots if shot.solid):
            self._thinnest[shot.body.layers] = min(shot.radius, self._thinnest.get(shot.body.layers, math.inf))
        fresh = [self._track(objects, meeting) for objects, meeting in self._sampled_together()]
        reference_paths = {shot: self._reference_path(shot) for shot in shots if shot.follows}
        # All are sampled at each one's keys, also those that are known already.
        knots = frozenset(knot for track in (*fresh, *reference_paths.values()) for knot in track.knots if knot % 1.0)
        keys = {
            t: self._cache.key(t.objects, *map(self._key, t.objects), clock, t.frames, t.radius, knots) for t in fresh
        }
        tracks: list[MotionTrack] = [
            *(track for track in fresh if keys[track] not in self._cache.tracks),
            *reference_paths.values(),
        ]
        obstacles = read_obstacles(self._selection.obstacles, shots, self._timeline, self._probe, clock, read_solids)
        tracks += [obstacle for obstacle in obstacles if not obstacle.pieces]
        if tracks:
            knocking = [shot.obj for shot in shots if shot.settings.use_rigid_body]
            yield from sample(tracks, self._timeline, clock, knots, knocking)
        self._tracks = {obj: self._cache.tracks.setdefault(keys[t], t) for t in fresh for obj in t.objects}
        self._locked = self._unramped_locked = _LockedBodies(obstacles)
        if clock.ramp:
            self._unramped_locked = _LockedBodies([each.unramped or each for each in obstacles])
        for shot, reference_path in reference_paths.items():
            self._paths[shot.obj] = reference_path.arcs()
            shot.notices.extend(reference_path.notices)

    def _sampled_together(self) -> Iterator[tuple[list[Object], list[LaunchedShot]]]:
        """Yields the colliders of each track, and the shots that may meet them. Those are the same for all of them."""
        homes: dict[Object, list[int]] = {}
        groups = list(self._groups.values())
        for number, group in enumerate(groups):
            for obj in filter(self._changes, group.colliders):
                homes.setdefault(obj, []).append(number)
        alike: dict[tuple[int, ...], list[Object]] = {}
        for obj, numbers in homes.items():
            alike.setdefault(tuple(numbers), []).append(obj)
        for home, colliders in alike.items():
            shots = [shot for number in home for shot in self._shots_of(groups[number])]
            yield from ((objects, shots) for objects in assemblies(colliders, self._probe))

    def _shots_of(self, group: _ColliderSet) -> list[LaunchedShot]:
        return [self._shots[obj] for obj in group.bodies]

    def _reference_path(self, shot: LaunchedShot) -> ReferencePathTrack:
        """Makes the track of a Follow body's own motion, which is sampled at all the keys that make that up."""
        knots = key_frames(self._influences(shot.obj) - {shot.obj}) | set(shot.chain.own.key_frames("location"))
        sphere = FittedSphere(shot.middle, min(shot.radius, self._coarsest_fit(shot)), shot.offset)
        return ReferencePathTrack(shot.obj, shot.clock, sphere, shot.chain.own, knots)

    def _coarsest_fit(self, shot: LaunchedShot) -> float:
        """Returns the largest radius that a body's tolerances may go by, given the solids on its layers."""
        thicknesses = (thickness for layers, thickness in self._thinnest.items() if layers & shot.body.layers)
        return _THIN_SOLID * min(thicknesses, default=math.inf)

    def _track(self, objects: list[Object], shots: list[LaunchedShot]) -> ColliderTrack:
        """Makes a track for colliders that are still to be sampled, over the ranges of the shots that may meet them."""
        for obj in objects:
            if edited := self._probe.frozen_by(obj, self._influences(obj)):
                raise RefusalError(
                    say(
                        '"{name}" may deform, which does not show while "{edited}" is in Edit Mode. Leave Edit Mode',
                        name=obj.name,
                        edited=edited.name,
                    )
                )
        frames = min(shot.clock.start for shot in shots), max(shot.clock.end for shot in shots)
        radius, knots = min(shot.radius for shot in shots), key_frames(set().union(*map(self._influences, objects)))
        is_body = self._selection.is_part_of_a_body
        return ColliderTrack(objects, frames, radius, knots, self._probe, self._with_shading, is_body)

    def hand_out(self, clock: Clock) -> Generator[None, None, list[Shot]]:
        """Builds each set's world, and returns the shots with their colliders, in the order that `sample` got them."""
        finished: dict[Object, Shot] = {}
        for group in self._groups.values():
            notices, shots = self._notices(group), self._shots_of(group)
            self._check_extrusions(group, shots)
            on_clock, unramped = dict[Vec, _Surroundings](), dict[Vec, _Surroundings]()
            for segment in {shot.segment for shot in shots}:
                on_clock[segment] = unramped[segment] = self._surroundings(group, clock, segment)
                if clock.ramp:
                    unramped[segment] = self._surroundings(group, clock.without_ramp(), segment)
                if segment != ZERO:
                    yield
            for shot in shots:
                world, movers, triggers = (on_clock if shot.clock.ramp else unramped)[shot.segment].of(shot)
                shot.notices.extend(notices)
                finished[shot.obj] = shot.extended(
                    Shot,
                    world=world,
                    movers=movers,
                    triggers=triggers,
                    reference_path=self._paths.get(shot.obj, ()),
                    coarsest_fit=self._coarsest_fit(shot),
                    unramped_movers=unramped[shot.segment].of(shot)[1] if shot.clock.ramp else (),
                )
            yield
        return [finished[obj] for obj in self._shots]

    def _check_extrusions(self, group: _ColliderSet, shots: list[LaunchedShot]) -> None:
        """Refuses capsules whose extruded colliders would be over a limit. Each segment has its own."""
        if not (names := {shot.segment: shot.name for shot in shots if shot.segment != ZERO}):
            return
        surfaces = (surface for each in group.still.values() for surface in each)
        triangles = len(names) * sum({id(each.triangles): len(each.triangles) for each in surfaces}.values())
        if triangles > MOST_TRIANGLES:
            raise RefusalError(
                say(
                    "{names} are capsules of {count:,} sizes, and each size needs its own copy of the colliders. That "
                    "is over the limit of {limit:,} triangles. Give them one Radius and Height, or use a simpler proxy",
                    names=quoted(list(names.values())),
                    count=len(names),
                    limit=MOST_TRIANGLES,
                )
            )
        for mesh in (mesh for track in self._tracks_of(group) if not track.stands_still() for mesh in track.meshes):
            samples = 2 * len(names) * len(mesh.pieces) * len(mesh.pieces[0].placements[0].points)
            if samples > MOST_POINT_SAMPLES and own_segment(mesh, next(iter(names))) is None:
                raise RefusalError(
                    say(
                        '"{name}" tilts or deforms, and for the capsules {names} that would take over {limit:,} '
                        "samples of its vertices. Collide with a simpler proxy, or shorten the range",
                        name=mesh.name,
                        names=quoted(list(names.values())),
                        limit=MOST_POINT_SAMPLES,
                    )
                )

    def _surroundings(self, group: _ColliderSet, clock: Clock, segment: Vec) -> _Surroundings:
        """Returns all that the bodies of a set can meet, in the times of the shared clock with its ramp or without.

        For capsules it is extruded by their segment.
        """
        tracks = {track: track if clock.ramp else track.unramped or track for track in self._tracks_of(group)}
        still, meshes = [], [mesh for track in tracks.values() if not track.stands_still() for mesh in track.meshes]
        for obj in group.colliders:
            track = tracks[self._tracks[obj]] if obj in self._tracks else None
            if track and not track.stands_still():
                continue
            surfaces = [s for s in track.surfaces if s.name == obj.name] if track else group.still.get(obj, [])
            still += [surface for surface in surfaces if not surface.material.passes]
            if passed := [surface.copied() for surface in surfaces if surface.material.passes]:
                points, triangles = joined(passed)
                meshes.append(still_mesh(replace(passed[0], points=points, triangles=triangles), 0.0, clock.duration))
        meshes = [extruded_mesh(mesh, segment) for mesh in meshes]
        movers, triggers = ([mesh for mesh in meshes if mesh.material.passes == flag] for flag in (False, True))
        locked = self._locked if clock.ramp else self._unramped_locked
        return _Surroundings(self._cache.world(still, segment), movers, triggers, locked)

    def _tracks_of(self, group: _ColliderSet) -> list[ColliderTrack]:
        return list({self._tracks[obj]: None for obj in group.colliders if obj in self._tracks})

    def _notices(self, group: _ColliderSet) -> list[Notice]:
        notices = [text for track in self._tracks_of(group) for text in track.notices]
        chosen, bodies = set(self._selection.selected_colliders), self._shots.keys()
        if faceless := [obj.name for obj in group.colliders if obj not in group.still and obj in chosen]:
            notices.append(
                Notice(
                    say("No faces on {names}", names=faceless[0]),
                    say("There are no faces to collide with on {names}", names=quoted(faceless)),
                )
            )
        for obj in group.colliders:
            may_follow = obj.constraints or obj.animation_data or obj.parent
            if may_follow and (followed := sorted(body.name for body in bodies & self._influences(obj))):
                notices.append(
                    Notice(
                        say("{name} moves with a body", name=obj.name),
                        say(
                            '"{name}" moves with {followed}, whose path this bake changes, so it may end up elsewhere '
                            "than the bake saw it. Key it by itself, or leave it out",
                            name=obj.name,
                            followed=quoted(followed),
                        ),
                    )
                )
        knocking = [shot.name for shot in self._shots_of(group) if shot.settings.use_rigid_body]
        if knocking and (loose := [obj.name for obj in group.colliders if self._probe.is_loose(obj)]):
            notices.append(
                Notice(
                    say("It knocks a collider away"),
                    say(
                        "{knocking} will knock {loose} off the path that the bake saw. "
                        "Leave simulated rigid bodies out of the colliders to knock them over",
                        knocking=quoted(knocking),
                        loose=quoted(loose),
                    ),
                )
            )
        return notices
