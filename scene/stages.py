"""Gives each body its colliders: a world of those that stand still, the movers, and the triggers."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache

from bpy.types import Depsgraph, Object

from ..physics import Surface, World, moving_mesh, still_mesh
from ..physics.moving_meshes import MovingMesh
from ..physics.world import joined
from .geometry import read_surfaces
from .influences import influences, key_frames, simulation_starts
from .messages import RefusalError, quoted
from .motion import Motion
from .moving_colliders import ColliderTrack
from .rigid_bodies import unfelt
from .selection import Selection
from .shot import Shot
from .timeline import Clock, Timeline
from .tracks import Sampler, Track
from .visibility import revealed
from .wishes import WishTrack


@dataclass
class _Stage:
    """One set of colliders, shared by its bodies."""

    colliders: tuple[Object, ...]
    still: dict[Object, list[Surface]]
    shots: list[Shot] = field(default_factory=list)


class Stages:
    def __init__(self, selection: Selection, timeline: Timeline, motion: Motion, shots: Sequence[Shot]) -> None:
        self._selection, self._timeline, self._motion, self._shots = selection, timeline, motion, shots
        self._with_shading = any(shot.settings.normals == "SMOOTH" for shot in shots)
        self._stages: dict[tuple[Object, ...], _Stage] = {}
        self._tracks: dict[Object, ColliderTrack] = {}
        self._meshes: dict[Object, list[MovingMesh]] = {}
        self._influences = cache(influences)

    def add(self, colliders: tuple[Object, ...], shots: Sequence[Shot], depsgraph: Depsgraph) -> None:
        """The scene must show the colliders."""
        if colliders not in self._stages:
            surfaces = read_surfaces(depsgraph, colliders, self._with_shading, self._selection.is_part_of_a_body)
            self._stages[colliders] = _Stage(colliders, surfaces)
        self._stages[colliders].shots += shots

    def sample(self, clock: Clock) -> Iterator[float]:
        """Reads all that may move, on this clock. It changes the frame, and yields the share that is done."""
        users: dict[Object, list[Shot]] = {}
        for stage in self._stages.values():
            for obj in filter(self._motion.changes, stage.colliders):
                users.setdefault(obj, []).extend(stage.shots)
        self._tracks = {obj: self._track(obj, shots) for obj, shots in users.items()}
        wishes = {s: WishTrack(s, self._knots(s)) for s in self._shots if s.settings.mode == "FOLLOW"}
        tracks: list[Track] = [*self._tracks.values(), *wishes.values()]
        if not tracks:
            return
        timeline, sources = self._timeline, {source for track in tracks for source in self._influences(track.obj)}
        starts = [frame for source in sources for frame in simulation_starts(source, timeline.scene)]
        with ExitStack() as undo:
            undo.enter_context(revealed(timeline.scene, timeline.view_layer, [track.obj for track in tracks]))
            if starts:
                undo.enter_context(unfelt([shot.obj for shot in self._shots if shot.settings.use_rigid_body]))
                yield from (0.0 for _ in timeline.play_through(min(starts), max(track.frames[1] for track in tracks)))
            yield from Sampler(tracks, timeline, clock).run()
        for shot, wish in wishes.items():
            shot.wish = wish.arcs()
            shot.warnings += wish.warnings

    def _knots(self, shot: Shot) -> set[float]:
        return key_frames(self._influences(shot.obj) - {shot.obj}) | set(shot.rig.own.key_frames("location"))

    def _track(self, obj: Object, shots: list[Shot]) -> ColliderTrack:
        if edited := self._motion.frozen_by(obj, self._influences(obj)):
            raise RefusalError(
                f'"{obj.name}" may deform, which does not show while "{edited.name}" is in Edit Mode. Leave Edit Mode'
            )
        frames = min(shot.clock.start for shot in shots), max(shot.clock.end for shot in shots)
        radius, knots = min(shot.radius for shot in shots), key_frames(self._influences(obj))
        is_body = self._selection.is_part_of_a_body
        return ColliderTrack(obj, frames, radius, knots, self._motion.may_deform(obj), self._with_shading, is_body)

    def hand_out(self, clock: Clock) -> Iterator[None]:
        for stage in self._stages.values():
            still, meshes, warnings = [], [], self._warnings(stage)
            for obj in stage.colliders:
                track = self._tracks.get(obj)
                if track and not track.stands_still():
                    meshes += self._moving(track)
                    continue
                surfaces = track.surfaces if track else stage.still.get(obj, [])
                still += [surface for surface in surfaces if not surface.material.passes]
                if passed := [surface for surface in surfaces if surface.material.passes]:
                    points, triangles = joined(passed)
                    meshes.append(
                        still_mesh(replace(passed[0], points=points, triangles=triangles), 0.0, clock.duration)
                    )
            world = World(still)
            movers, triggers = ([mesh for mesh in meshes if mesh.material.passes == flag] for flag in (False, True))
            for shot in stage.shots:
                shot.world, shot.movers, shot.triggers = world, movers, triggers
                shot.warnings += warnings
            yield

    def _moving(self, track: ColliderTrack) -> list[MovingMesh]:
        if track.obj not in self._meshes:
            self._meshes[track.obj] = [moving_mesh(surface, track.pieces) for surface in track.surfaces]
        return self._meshes[track.obj]

    def _warnings(self, stage: _Stage) -> list[str]:
        warnings = [text for obj in stage.colliders if obj in self._tracks for text in self._tracks[obj].warnings]
        chosen, bodies = set(self._selection.selected_colliders), {shot.obj for shot in self._shots}
        if faceless := [obj.name for obj in stage.colliders if obj not in stage.still and obj in chosen]:
            warnings.append(f"There are no faces to collide with on {quoted(faceless)}")
        for obj in stage.colliders:
            is_led = obj.constraints or obj.animation_data or obj.parent
            if is_led and (leaders := sorted(body.name for body in bodies & self._influences(obj))):
                warnings.append(
                    f'"{obj.name}" moves with {quoted(leaders)}, whose path this bake changes, so it may end up '
                    "elsewhere than the bake saw it. Key it by itself, or leave it out"
                )
        knocking = [shot.name for shot in stage.shots if shot.settings.use_rigid_body]
        if knocking and (loose := [obj.name for obj in stage.colliders if self._motion.is_loose(obj)]):
            warnings.append(
                f"{quoted(knocking)} will knock {quoted(loose)} off the path that the bake saw. "
                "Leave simulated rigid bodies out of the colliders to knock them over"
            )
        return warnings
