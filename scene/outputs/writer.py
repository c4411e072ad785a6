"""What a bake makes besides the motion: it is checked, planned, and then written or removed as a whole."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from bpy.types import Object, Scene

from ...physics import Trajectory
from ...physics.fit.spans import Span
from ..animation.key_tables import KeyTable
from ..animation.own_modifiers import can_show_effects, check_node_groups, drop_unused, remove_dead_keys
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import MOST_MARKERS, MOST_SQUASHES
from ..base.messages import RefusalError, quoted
from ..base.notices import Notice
from ..inputs.shot import LaunchedShot, Shot
from ..properties.events import Event
from ..properties.record import Made
from ..properties.settings import BodySettings, settings_of
from ..sound.checks import check_mix, check_sound
from ..sound.mix_strips import Mixer
from ..sound.tones import HeardImpact, Tone, tones_of
from .distance import DISTANCE_PROPERTY, distance_keys
from .flash import remove_flash, write_flash
from .hiding import check_hiding, remove_hiding, write_hiding
from .markers import add_markers, hardest_on_each_frame
from .ownership import TRACES, Claims, claim
from .points_and_path import Path, Traces, drawn_radius, path_data, path_of, points_data, remove_traces
from .pulse import PULSE_PROPERTY, pulse_keys
from .registry import enter, strike_out
from .squash import remove_squash, write_squash
from .squash_keys import squash_keys
from .tracer import remove_tracer, write_tracer

_SWITCHES = ("use_pulse", "use_flash", "use_squash", "use_markers", "use_points", "use_path", "use_tracer", "use_sound")
_NUMBERS = (
    *("min_impact_speed", "pulse_length", "squash", "stretch", "squash_length", "flash_strength", "sound_volume"),
    *("tracer_length", "tracer_width", "tracer_strength"),
)
_WITH_NODES = ("use_flash", "use_squash", "use_tracer")


@dataclass
class Outputs:
    """What is to be written for one body besides its motion. `impacts` are only those that reach Min Speed."""

    shot: LaunchedShot
    impacts: list[Event]
    path: Path | None = None
    squash: KeyTable | None = None
    distance: KeyTable | None = None
    heard: list[HeardImpact] = field(default_factory=list)
    tones: list[Tone] = field(default_factory=list)


def wants_outputs(settings: BodySettings) -> bool:
    """Whether any output is switched on, counting Hide Outside Range."""
    return bool(settings.use_hide or _has_distance(settings) or any(getattr(settings, name) for name in _SWITCHES))


def _has_distance(settings: BodySettings) -> bool:
    return bool(settings.use_distance and settings.walks())


def _has_path(settings: BodySettings) -> bool:
    return bool(settings.use_path or settings.use_tracer)


def hard_enough(settings: BodySettings, events: Sequence[Event]) -> list[Event]:
    """Returns the impacts among the events that reach the body's Min Speed."""
    least = settings.min_impact_speed
    return [event for event in events if event.kind == "IMPACT" and event.speed >= least]


def check_outputs(bodies: Sequence[Object], mixer: Mixer) -> None:
    """Refuses, before anything is simulated, if an output that is switched on could not be written."""
    for obj in bodies:
        if not wants_outputs(settings := settings_of(obj)):
            continue
        check_numbers(obj)
        if settings.use_pulse:
            PULSE_PROPERTY.check(obj, settings.last_bake.made())
        if _has_distance(settings):
            DISTANCE_PROPERTY.check(obj, settings.last_bake.made())
        if settings.use_hide:
            check_hiding(obj)
        if settings.use_sound:
            check_sound(obj, mixer.sampler)
        for name in TRACES:
            _check_not_edited(obj, getattr(settings.last_bake, name))
    if shaped := [obj.name for obj in bodies if any(getattr(settings_of(obj), name) for name in _WITH_NODES)]:
        check_node_groups(shaped[0])


def check_numbers(obj: Object) -> None:
    """Refuses a body with an output setting that is infinite or not a number."""
    settings = settings_of(obj)
    colors = (*settings.flash_color, *settings.tracer_color)
    if not math.isfinite(sum(getattr(settings, name) for name in _NUMBERS) + sum(colors)):
        raise RefusalError(
            say('"{name}" has a setting under Effects that is not a number. Type it in again', name=obj.name)
        )


def _check_not_edited(body: Object, trace: Object | None) -> None:
    if trace and trace.mode != "OBJECT":
        raise RefusalError(
            say(
                '"{trace}" is being edited, and a bake of "{name}" replaces it. Go to Object Mode',
                trace=trace.name,
                name=body.name,
            )
        )


def plan_outputs(
    shot: Shot, trajectory: Trajectory, events: Sequence[Event], centres: list[Span]
) -> Generator[None, None, Outputs]:
    """Works out one body's outputs, and changes nothing in the scene.

    `centres` is its path as it is keyed, or with a speed ramp in normal frames.
    """
    settings = shot.settings
    outputs = Outputs(
        shot.without_colliders(),
        hard_enough(settings, events),
        path_of(shot, trajectory) if _has_path(settings) else None,
    )
    if _has_distance(settings):
        outputs.distance = distance_keys(shot, trajectory)
    if settings.use_sound:
        impacts = trajectory.impacts[: 1 if settings.sound_once else None]
        heard = (impact for impact in impacts if impact.speed >= settings.min_impact_speed)
        outputs.heard = [HeardImpact(shot.clock.frame(impact.time), impact.speed, impact.surface) for impact in heard]
    if (settings.use_flash or settings.use_squash) and not can_show_effects(shot.obj):
        shot.notices.append(
            Notice(
                say("Cannot flash or squash"),
                say('"{name}" is no mesh, curve or text, so it cannot flash or squash. Bake a mesh', name=shot.name),
            )
        )
    elif settings.use_squash and shot.body.solid:
        text = say('"{name}" is a solid, which does not squash. For that, set Shape to Sphere', name=shot.name)
        shot.notices.append(Notice(say("A solid does not squash"), text, is_warning=False))
    elif settings.use_squash:
        _check_count([shot.name], len(outputs.impacts), MOST_SQUASHES, say("squashes"), say("Squash and Stretch"))
        outputs.squash = yield from squash_keys(shot, outputs.impacts, centres)
    return outputs


def check_markers(planned: Sequence[Outputs], scene: Scene) -> None:
    """Refuses if the bodies together would need more markers than the limit allows."""
    chosen = [outputs for outputs in planned if outputs.shot.settings.use_markers]
    count = sum(len(hardest_on_each_frame(outputs.impacts, scene)) for outputs in chosen)
    names = [outputs.shot.name for outputs in chosen]
    _check_count(names, count, MOST_MARKERS, say("markers"), say("Markers at Impacts"))


def plan_tones(planned: Sequence[Outputs], bodies: Sequence[Object], scene: Scene, mixer: Mixer) -> None:
    """Works out the tones of all the bodies of a bake, and refuses if they could not be mixed."""
    if not (sounding := {outputs.shot.obj: outputs for outputs in planned if outputs.heard}):
        return
    sounded = tones_of({obj: outputs.heard for obj, outputs in sounding.items()}, bodies, scene)
    replaced = {settings_of(obj).last_bake.made().token for obj in bodies}
    check_mix(sounded, mixer.tones_but(scene, replaced), mixer.sampler, scene)
    for obj, outputs in sounding.items():
        outputs.tones = sounded.tones[obj]


def _check_count(names: list[str], count: int, limit: int, things: str, label: str) -> None:
    if count > limit:
        raise RefusalError(
            say(
                "{names} would need {count:,} {things}, over the limit of {limit:,}. "
                "Raise Min Impact Speed under Effects, shorten the range, or switch off {label}",
                names=quoted(names),
                count=count,
                things=things,
                limit=limit,
                label=label,
            )
        )


class OutputWriter:
    """Writes and removes the outputs of bodies in one scene."""

    def __init__(self, timeline: Timeline, mixer: Mixer | None = None) -> None:
        self._timeline, self._scene, self._mixer = timeline, timeline.scene, mixer or Mixer()

    def remove(self, bodies: Sequence[Object]) -> None:
        self._remove_outputs([obj for obj in bodies if settings_of(obj).last_bake.outputs_json], {})
        self._mixer.finish()

    def write(self, bodies: Sequence[Object], planned: Sequence[Outputs]) -> None:
        """Replaces the bodies' outputs by the planned ones. Bodies without a plan lose what they had."""
        plans = {outputs.shot.obj: outputs for outputs in planned}
        self._remove_outputs([obj for obj in bodies if settings_of(obj).last_bake.outputs_json], plans)
        traces = Traces(self._scene)
        for outputs in planned:
            shot, impacts = outputs.shot, outputs.impacts
            settings, made = shot.settings, shot.settings.last_bake.made()
            claim(shot.obj, made, self._scene)
            self._write_on_body(outputs, made)
            self._write_traces(outputs, traces)
            made.markers = add_markers(self._scene, shot.name, impacts) if settings.use_markers else []
            if outputs.tones:
                made.has_tones = True
                self._mixer.add(self._scene, made.token, outputs.tones)
            settings.last_bake.keep_made(made)
        traces.finish()
        self._mixer.finish()
        enter(self._scene, plans)

    def _write_on_body(self, outputs: Outputs, made: Made) -> None:
        """Writes the outputs that are keyed on the body itself: hiding, squash, distance, pulse and flash."""
        shot, timeline = outputs.shot, self._timeline
        obj, settings = shot.obj, shot.settings
        aside = write_hiding(obj, shot.clock, timeline) if settings.use_hide else []
        if outputs.squash is not None:
            aside += write_squash(shot, outputs.squash, timeline)
        if outputs.distance is not None:
            aside += DISTANCE_PROPERTY.write(obj, outputs.distance, made, timeline)
        if settings.use_pulse or settings.use_flash:
            frames = [impact.frame for impact in outputs.impacts]
            keys = pulse_keys(frames, shot.first_frame, settings.pulse_length, shot.clock)
            if settings.use_pulse:
                aside += PULSE_PROPERTY.write(obj, keys, made, timeline)
            if settings.use_flash and can_show_effects(obj):
                aside += write_flash(obj, keys, shot.radius, timeline)
        # The end of a kept shot's effects gives way to an early impact of this one, which needs no warning.
        shot.tell_of_keys_put_aside([frame for frame in aside if frame > shot.first_frame])

    def _write_traces(self, outputs: Outputs, traces: Traces) -> None:
        """Writes the points object, the path object and its tracer."""
        shot, scene = outputs.shot, self._scene
        record = shot.settings.last_bake
        if shot.settings.use_points:
            data = points_data(f"{shot.name} Impacts", outputs.impacts, scene)
            record.points_object = traces.show(record.points_object, data, shot.obj)
        if outputs.path:
            radius = drawn_radius(shot.radius, shot.body.solid.shape.reach if shot.body.solid else 0.0)
            data = path_data(f"{shot.name} Path", outputs.path, radius, scene)
            record.path_object = path = traces.show(record.path_object, data, shot.obj)
            if shot.settings.use_tracer:
                write_tracer(path, shot.settings, radius, (outputs.path.frames[0], outputs.path.frames[-1]))

    def _remove_outputs(self, bodies: Sequence[Object], plans: dict[Object, Outputs]) -> None:
        """Removes the outputs of the bodies' last bakes.

        What is about to be written again keeps its object, modifier or property, since others may refer to it.
        """
        claims, traces = Claims(self._scene), []
        for obj in bodies:
            claims.settle(obj)
        remove_hiding([obj for obj in bodies if not (obj in plans and settings_of(obj).use_hide)], self._timeline)
        by_scene: dict[Scene, list[Made]] = {}
        for obj in bodies:
            settings, is_planned = settings_of(obj), obj in plans
            record, made = settings.last_bake, settings.last_bake.made()
            if not (is_planned and settings.use_pulse):
                PULSE_PROPERTY.remove(obj, made, self._timeline)
            if not (is_planned and _has_distance(settings)):
                DISTANCE_PROPERTY.remove(obj, made, self._timeline)
            if not (is_planned and settings.use_flash):
                remove_flash(obj, self._timeline)
            if not is_planned or plans[obj].squash is None:
                remove_squash(obj, self._timeline)
            remove_dead_keys(obj, self._timeline)
            for name, stays in zip(TRACES, (settings.use_points, _has_path(settings)), strict=True):
                if getattr(record, name) and not (is_planned and stays):
                    traces.append(getattr(record, name))
                    setattr(record, name, None)
            if record.path_object and not settings.use_tracer:
                remove_tracer(record.path_object)
            for scene in claims.scenes_of(obj, made):
                by_scene.setdefault(scene, []).append(made)
                if made.has_tones:
                    self._mixer.remove(scene, made.token)
            record.keep_made(made.on_the_body() if is_planned else None)
        for scene, all_made in by_scene.items():
            strike_out(scene, all_made)
        if bodies:
            remove_traces(traces)
            drop_unused()
