"""Build Track from end to end: read the tune and the scene, search, and only then replace the plates."""

import math
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...physics.core.vectors import Vec, sub
from ...physics.core.work import measured
from ...physics.track.legs import first_leg
from ...physics.track.plates import PlateKind
from ...physics.track.problem import TrackProblem
from ...physics.track.search import FoundTrack, NoTrackError, find_track
from ..animation.timeline import Timeline, frame_rate, time_stretch
from ..base.language import say
from ..base.messages import RefusalError
from ..base.progress import collecting_seldom, rescaled
from ..base.units import speed_text
from ..emit.emit import set_until_undone
from ..inputs.planning import clock_of
from ..inputs.shot import Shot
from ..music.notes import Note
from ..music.soundtrack import check_soundtrack, wants_impact_sound, write_soundtrack
from ..music.tune import read_tune
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..revision.bake_island import other_baked_bodies
from ..shapes.choice import is_solid
from ..simulate.reading import read_shots
from ..simulate.solving import traveller_of
from .members import NUMBER, BuiltTrack, delete_plates
from .plate_objects import Models, stored_matrix
from .refusals import check_ball, check_gaps, check_kept, no_track
from .steering import read_curve, read_region

# What makes a new body a ball that is simply let go.
_LET_GO = {"mode": "ROLL", "speed": 0.0}
# In seconds: how long a range that has to be lengthened goes on after the last note.
_TAIL = 1.0
# In seconds: a note at the very launch is struck so much later, since the ball has to get to its plate.
_SOONEST = 5e-4
# In seconds: a baked impact this near to its note is on time.
_ON_TIME = 1e-3
# In seconds as they are played: the ball is sped up by itself for notes that are at least so far apart.
_SEEN_APART = 0.06
# The share of the progress that goes to reading the scene.
_READING = 0.05


@dataclass
class Built:
    """What Build Track made, for reports."""

    ball: Object
    notes: list[Note]
    plates: list[Object]  # one for each note
    new: int  # how many of those are new
    #: What else it has changed or decided.
    remarks: list[str]

    def warnings(self, scene: Scene) -> list[str]:
        """Compares the ball's bake with the notes, and returns a warning for the first that is not played on time."""
        rate = frame_rate(scene) * time_stretch(scene)
        impacts = [event for event in settings_of(self.ball).events() if event.kind == "IMPACT"]
        for number, (note, plate) in enumerate(zip(self.notes, self.plates, strict=True)):
            impact = impacts[number] if number < len(impacts) else None
            if not impact or impact.other != plate.name or abs(impact.frame - note.frame) > _ON_TIME * rate:
                text = say(
                    '"{name}" does not play {note} on time. Set From Note to {number}, and build again',
                    name=self.ball.name,
                    note=note.label,
                    number=number + 1,
                )
                return [text]
        return []


def build_track(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], ball: Object | None, given: Mapping[str, Any]
) -> Generator[float, None, Built]:
    """Replaces the ball's plates, yielding its progress. It does not bake.

    `given` are settings for the ball. Closed at any yield, or raising `RefusalError`, it has changed nothing.
    """
    if ball is None:
        raise RefusalError(say("Nothing is active. Select the scenery, and then the ball that is to play"))
    with collecting_seldom(), ExitStack() as undo, ExitStack() as models:
        settings = settings_of(ball)
        set_until_undone(settings, {**({} if settings.enabled else _LET_GO), **given, "enabled": True}, undo)
        builder = _Builder(scene, view_layer, selected, ball, undo)
        with closing(Timeline(scene, view_layer)) as timeline:
            problem = yield from rescaled(builder.read(timeline, models), 0.0, _READING)
        try:
            track = yield from rescaled(find_track(problem), _READING, 1.0)
        except NoTrackError as error:
            raise no_track(ball, problem, error, builder.notes) from None
        undo.pop_all()
        return builder.write(track)


class _Scenery(Selection):
    """The ball alone, with all that its track keeps clear of: its colliders, the selected objects, and other bodies."""

    def __init__(
        self, view_layer: ViewLayer, selected: Sequence[Object], ball: Object, left_out: Collection[Object]
    ) -> None:
        super().__init__(view_layer, [obj for obj in selected if obj not in left_out], ball)
        self.bodies, self._left_out = [ball], left_out
        self._held = set(other_baked_bodies(self, view_layer))

    def colliders_of(self, body: Object) -> list[Object]:
        found = {*super().colliders_of(body), *self.selected_colliders}.difference(self._left_out)
        return sorted(found, key=lambda obj: obj.name_full)


class _Builder:
    """Makes one track. Whatever it changes before `write`, it tells `undo` how to take back."""

    _shot: Shot
    _models: Models

    def __init__(
        self, scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], ball: Object, undo: ExitStack
    ) -> None:
        self._scene, self._view_layer, self._ball, self._settings = scene, view_layer, ball, settings_of(ball)
        settings, self._remarks, self._last = self._settings, list[str](), BuiltTrack(ball)
        self._first_frame = clock_of(ball, scene).start
        self.notes = read_tune(ball, scene, self._first_frame)
        check_ball(ball, len(self.notes))
        check_soundtrack(ball)
        view_layer.update()
        if is_solid(ball, view_layer.depsgraph):
            set_until_undone(settings, {"shape": "SPHERE"}, undo)
            self._remarks.append(say('The Shape of "{name}" is now Sphere, which a track needs', name=ball.name))
        self._kept, self._replaced = self._kept_plates(), self._last.replaced_from(settings.track_from_note)
        if not self._kept:
            self._last.give_back_launch(undo)
        self._lengthen_range(undo)
        tools = settings.track_plate, settings.track_region, settings.track_curve
        replaced = set(self._replaced)
        self._selection = _Scenery(view_layer, [obj for obj in selected if obj not in tools], ball, replaced)
        staying = [obj for _, obj in settings.remembered() if not (obj in replaced or self._selection.is_deleted(obj))]
        undo.callback(settings.remember, settings.remembered())
        settings.remember([(obj.name, obj) for obj in staying if obj])

    def _kept_plates(self) -> list[Any]:
        """Returns the plate of each note before From Note, and refuses if one has none."""
        plates = {obj[NUMBER]: obj for obj in self._last.present}
        for number in (number for number in range(1, self._settings.track_from_note) if number not in plates):
            raise RefusalError(
                say(
                    '"{name}" has no plate to keep for {note}. Set From Note to {number}',
                    name=self._ball.name,
                    note=self.notes[number - 1].label,
                    number=number,
                )
            )
        return [plates[number] for number in range(1, self._settings.track_from_note)]

    def _lengthen_range(self, undo: ExitStack) -> None:
        """Moves the end of the ball's range, and of the scene's, to after the last note."""
        scene, last, stretch = self._scene, self.notes[-1].frame, time_stretch(self._scene)
        end = last + _TAIL * frame_rate(scene) * stretch
        if not self._settings.use_scene_range and self._settings.frame_end < last + 0.5:
            set_until_undone(self._settings, {"frame_end": math.ceil(end)}, undo)
        if scene.frame_end * stretch < last + 0.5:
            set_until_undone(scene, {"frame_end": math.ceil(end / stretch)}, undo)
            self._remarks.append(say("The scene now ends at frame {end}, to hold the tune", end=scene.frame_end))

    def read(self, timeline: Timeline, models: ExitStack) -> Generator[float, None, TrackProblem]:
        """Reads the ball and the scenery as a bake would. `models` gets what deletes the plates' models."""
        ball, settings = self._ball, self._settings
        (shot,), shared = yield from read_shots(self._selection, timeline)
        timeline.go_to(self._first_frame)
        region, curve = read_region(ball, shot.body, timeline), read_curve(ball, timeline)
        self._shot, self._models, clock = shot, Models(ball, shot.body.radius, timeline, models), shot.clock
        # This refuses a ball that has no room to start.
        traveller_of(shot, shot.entry(shared))
        times = [max(clock.time(note.frame) - clock.wait, _SOONEST) for note in self.notes]
        problem = TrackProblem(
            body=shot.body,
            times=times,
            duration=clock.duration - clock.wait,
            shape=self._models.plate.shape,
            rail_shape=self._models.rail.shape,
            rounding=stored_matrix,
            launchable=lambda velocity: shot.launcher.velocity(*self._launch_for(velocity)),
            scenery=shot.world,
            movers=shot.movers,
            epoch=shot.launched + clock.wait,
            kept=len(self._kept),
            region=region,
            curve=curve,
            is_flat=settings.track_space == "FLAT" or (settings.track_space == "AUTO" and curve is None),
            may_leave_plane=settings.track_space == "AUTO" and not any(settings.lock_axes),
            min_speed=settings.track_min_speed,
            max_speed=settings.track_max_speed,
            quickest=self._quickest(times),
            may_add_speed=settings.track_add_speed,
            seed=settings.track_seed,
        )
        check_gaps(ball, problem, self.notes)
        if self._kept:
            end = problem.times[problem.kept]
            leg = yield from measured(first_leg(problem, shot.body, shot.world, end), lambda _: 1.0)
            check_kept(ball, [obj.name for obj in self._kept], leg, self.notes)
        return problem

    def _quickest(self, times: list[float]) -> float:
        """Returns the shortest simulated time between two notes that are seen as two, or at most a second."""
        least = _SEEN_APART * frame_rate(self._scene) * time_stretch(self._scene)
        pairs = zip(pairwise(self.notes), pairwise(times), strict=True)
        return min(
            [1.0, *(end - start for (a, b), (start, end) in pairs if b.frame - a.frame >= least and end > start)]
        )

    def _launch_for(self, velocity: Vec) -> tuple[Vec, float]:
        launcher = self._shot.launcher
        return launcher.settings_for(sub(velocity, launcher.inherited))

    def write(self, track: FoundTrack) -> Built:
        """Replaces the plates by those of the track. This cannot be taken back."""
        ball, scene, settings, kept = self._ball, self._scene, self._settings, len(self._kept)
        scenery = self._selection.to_remember(ball)
        delete_plates(self._replaced)
        collection, digits = self._last.ensure_collection(scene), len(str(len(self.notes)))
        start = [self._models.make(track.start, 0, None, digits)] if track.start else []
        numbered = enumerate(zip(track.plates, self.notes[kept:], strict=True), kept + 1)
        plates = [self._models.make(plate, number, note, digits) for number, (plate, note) in numbered]
        for obj in (*start, *plates):
            collection.objects.link(obj)
        self._make_colliders(scenery, [*start, *plates])
        if not kept:
            self._set_launch(track)
        if not (track.is_flat or settings.track_space == "SPACE" or settings.track_curve):
            self._remarks.append(say("The track is in 3D, since it found no room in a plane"))
        if track.plates[-1].kind is PlateKind.CATCH:
            self._remarks.append(say("The last plate catches the ball, which has no room or time to fly on"))
        if wants_impact_sound(ball):
            settings.use_sound = True
        elif settings.use_sound:
            settings.property_unset("use_sound")
        write_soundtrack(ball, scene, self._first_frame)
        self._view_layer.update()
        return Built(ball, self.notes, [*self._kept, *plates], len(plates), self._remarks)

    def _make_colliders(self, scenery: list[tuple[str, Object]], plates: list[Object]) -> None:
        """Makes the plates colliders of the ball, in whichever way it chooses those."""
        settings, collection = self._settings, self._last.collection
        if settings.collider_source == "SELECTED":
            settings.remember(sorted([*scenery, *((obj.name, obj) for obj in plates)], key=lambda entry: entry[0]))
        elif settings.collider_source == "COLLECTION":
            home = settings.collider_collection = settings.collider_collection or collection
            if collection not in (home, *home.children_recursive):
                home.children.link(collection)

    def _set_launch(self, track: FoundTrack) -> None:
        is_changed = track.body.velocity != self._shot.body.velocity
        self._last.set_launch(self._launch_for(track.body.velocity) if is_changed else None)
        if track.start:
            self._remarks.append(say("The ball starts on a rail, and rolls until the first note"))
        elif is_changed:
            speed = speed_text(self._settings.speed, self._ball)
            self._remarks.append(say("The ball is now launched at {speed}, to meet the first note", speed=speed))
