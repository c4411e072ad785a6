"""One Ball per Note from end to end. It is an emission whose bodies each land on an instrument on a note."""

import math
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics.core.work import measured
from ..animation.clock import Clock
from ..animation.timeline import Timeline, frame_rate, time_stretch
from ..base.language import say
from ..base.limits import MOST_BODIES
from ..base.messages import RefusalError
from ..base.progress import rescaled
from ..emit.emission import delete
from ..emit.emit import Emitted, Emitter, set_until_undone
from ..emit.launches import Launch, Planner, SourcePose, numbered
from ..emit.objects import set_launch
from ..emit.solids import check_is_a_ball
from ..emit.source import Source
from ..inputs.shot import Shot
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..simulate.reading import read_shots
from .instruments import assign_pitches, colliders_for, find_instruments
from .launchers import read_muzzles
from .soundtrack import check_soundtrack, wants_impact_sound, write_soundtrack
from .throws import Throw, Thrower, longest_flight
from .tune import read_tune

# What the balls get, whatever the source has.
_THROWN = {"collide_bodies": False, "use_hide": True, "max_bounces": 0, "collider_source": "SELECTED"}
# The share of the planning that goes to reading the scene.
_READING = 0.1


class Played(NamedTuple):
    """What One Ball per Note made, for reports."""

    emitted: Emitted
    instruments: int
    #: How many balls were blocked on the arc that the artist asked for.
    other_arcs: int
    #: The scene's last frame, if it had to be made later.
    new_end: int | None


class _Ball(NamedTuple):
    pitch: int
    frame: float
    throw: Throw


def ball_per_note(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object | None, given: Mapping[str, Any]
) -> Generator[float, None, Played]:
    """Replaces the source's emission by a ball for each note of its tune, yielding its progress.

    `given` are settings for the source. Closed at any yield, or raising `RefusalError`, it has changed nothing.
    """
    if source is None:
        raise RefusalError(say("Nothing is active. Select the instruments, and then the ball to play them with"))
    player, end = _Player(scene, view_layer, selected, source), scene.frame_end
    if (settings := settings_of(source)).mode == "SLIDE" or (settings.mode == "REFLECT" and not settings.falls()):
        # The source becomes a ball itself, so that its panel shows the settings that the balls go by.
        given = {**given, "mode": "ROLL"}
    emitted = yield from player.replace_emission(given)
    other_arcs = sum(ball.throw.has_other_arc for ball in player.balls.values())
    return Played(emitted, len(player.instruments), other_arcs, scene.frame_end if scene.frame_end != end else None)


class _Player(Emitter):
    """Makes the balls of one tune."""

    planned_share = 0.4
    makes_instances = makes_solids = False
    bakes = True
    instruments: list[Object]
    balls: dict[str, _Ball]

    def _check_settings(self) -> None:
        source, settings = self._source, self._settings
        if not math.isfinite(settings.throw_arc + settings.throw_time + settings.throw_linger):
            raise RefusalError(
                say('"{name}" has a setting that is infinite or not a number. Type it in again', name=source.name)
            )
        check_is_a_ball(source, say("One Ball per Note"))
        self._first_frame = self._clock.start
        self._notes = read_tune(source, self._scene, self._first_frame)
        self._count = sum(len(note.pitches) for note in self._notes)
        if self._count > MOST_BODIES:
            raise RefusalError(
                say(
                    'The tune of "{name}" needs {count:,} balls, over the limit of {limit:,}. Play a part of it',
                    name=source.name,
                    count=self._count,
                    limit=MOST_BODIES,
                )
            )
        check_soundtrack(source)

    def _prepare(self) -> None:
        super()._prepare()
        source, scene = self._source, self._scene
        self._colliders = colliders_for(source, self._selection)
        self._chosen = [obj for obj in self._chosen if obj in self._colliders]
        self.instruments = find_instruments(source, self._colliders)
        self._played_by, warnings = assign_pitches(source, self.instruments, self._notes)
        self._warnings += warnings
        end = self._end_after(self._notes[-1].frame)
        set_until_undone(scene, {"frame_end": max(scene.frame_end, math.ceil(end / time_stretch(scene)))}, self._undo)
        self._clock = self._clock.over(self._first_frame, end)

    def _end_after(self, frame: float) -> int:
        """Returns the last frame of a ball that lands on this one, unless it has to vanish sooner."""
        linger = self._settings.throw_linger * frame_rate(self._scene) * time_stretch(self._scene)
        return math.ceil(frame + max(linger, 1.0))

    def _make_template(self, timeline: Timeline) -> Any:
        template = super()._make_template(timeline)
        settings = settings_of(template)
        for name, value in _THROWN.items():
            setattr(settings, name, value)
        settings.use_sound, settings.sound_once = wants_impact_sound(self._source), True
        settings.remember([(obj.name, obj) for obj in self._colliders])
        return template

    def _plan(self, timeline: Timeline) -> Generator[float, None, tuple[list[Launch], Planner]]:
        obj, clock, first = self._source, self._clock, self._first_frame
        source = Source(obj, None, first, timeline)
        source.check_known(math.ceil(self._notes[-1].frame))
        planner = Planner(obj, source, clock, None)
        pose = planner.source_pose(source.view(first), first)
        earliest = clock.later(self._notes[0].frame, -longest_flight(self._settings) * clock.fps)
        clock = clock.over(math.floor(earliest) - 1, clock.end)
        source.show(first)
        model, clock = yield from rescaled(self._read_model(pose, clock, timeline), 0.0, _READING)
        muzzles = yield from rescaled(read_muzzles(obj, planner, model.radius, clock, timeline), _READING, _READING)
        thrower, self.balls = Thrower(obj, model, clock, muzzles, [o.name for o in self.instruments]), {}
        for note in self._notes:
            for pitch in note.pitches:
                work = thrower.throw(note, self._played_by[pitch], self._end_after(note.frame))
                throw = yield from measured(work, lambda _: _READING + (1.0 - _READING) * len(self.balls) / self._count)
                self.balls[numbered(obj, len(self.balls) + 1, self._count)] = _Ball(pitch, note.frame, throw)
        return [self._launch(name, pose, ball.throw) for name, ball in self.balls.items()], planner

    def _read_model(
        self, pose: SourcePose, clock: Clock, timeline: Timeline
    ) -> Generator[float, None, tuple[Shot, Clock]]:
        """Reads a ball that lasts for this whole range as a bake would, with all that it can meet and feel."""
        self._template = model = self._make_template(timeline)
        try:
            set_launch(model, self._launch("", pose, Throw(clock, pose.centre.tolist(), (1.0, 0.0, 0.0), 0.0)))
            with self._naming_the_source():
                (shot,), clock = yield from read_shots(Selection(self._view_layer, [model], None), timeline)
        finally:
            timeline.restore()
            delete([model])
        return shot, clock

    def _launch(self, name: str, pose: SourcePose, throw: Throw) -> Launch:
        stored = tuple(np.array((*(np.array(throw.start) - pose.arm), *pose.scale), np.float32).tolist())
        launch = throw.direction, throw.speed, self._settings.radius
        return Launch(name, throw.clock, stored[:3], pose.rotation, stored[3:], *launch)

    def _complete(self, body: Object, launch: Launch) -> None:
        ball = self.balls[launch.name]
        body["carom_note"], body["carom_frame"] = ball.pitch, float(ball.frame)
        settings_of(body).max_bounces = int(ball.throw.stops)

    def _finish(self) -> None:
        super()._finish()
        write_soundtrack(self._source, self._scene, self._first_frame)
