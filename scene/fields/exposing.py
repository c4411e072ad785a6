"""Gives each body of a bake the fields and the changing gravity that act on it."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bpy.types import Object

from ...physics.core.environment import Exposure
from ...physics.core.vectors import ZERO
from ...physics.fields.noise import gusts
from ...physics.fields.phases import Phase, Phases
from ...physics.fields.records import FieldValues
from ...physics.fields.scene_forces import AnimatedField, SceneForces
from ..animation.actions import active_curves
from ..animation.clock import Clock
from ..animation.key_tables import TIME, read_keys
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import quoted
from ..base.notices import Notice
from ..base.visibility import revealed
from ..inputs.collider_cache import ColliderCache
from ..inputs.shot import LaunchedShot
from ..probe.animation_probe import AnimationProbe, is_animated
from ..probe.dependencies import influences, key_frames, simulation_starts
from ..probe.frame_handlers import foreign_handlers
from .finding import GRAVITY_PATHS, WEIGHTS_PATH, FoundFields, feels_fields
from .sampling import Reader, sample_phases
from .states import FieldReader, GravityReader, acts

_NO_GRAVITY = Phases([Phase(0.0, None, ZERO)])


def expose(
    shots: list[LaunchedShot], clock: Clock, timeline: Timeline, probe: AnimationProbe, cache: ColliderCache
) -> Generator[None, None, list[LaunchedShot]]:
    """Returns the shots, with an exposure for each body that feels more than a constant gravity.

    The scene is read once for them all. That may change the frame.
    """
    scene, fields = timeline.scene, list[Object]()
    if feeling := [shot for shot in shots if feels_fields(shot.settings)]:
        found = FoundFields(scene, timeline.view_layer)
        fields = _without_carried(found.acting, shots, feeling)
        notices = [*_about_left_out(found), *_about_meshes(fields, probe)]
        for shot in feeling if notices else ():
            shot.notices.extend(notices)
    if not fields and not is_animated(scene, GRAVITY_PATHS):
        return shots
    falls = any(shot.settings.falls() for shot in shots)
    constant = is_animated(scene, GRAVITY_PATHS) or (scene.use_gravity, scene.gravity[:])
    key = cache.key([scene, *fields], clock, scene.render.fps, falls, constant)
    if key not in cache.forces:
        cache.forces[key] = yield from _read_forces(fields, falls, clock, timeline, probe)
    return [_exposed(shot, cache.forces[key]) for shot in shots]


def _exposed(shot: LaunchedShot, forces: SceneForces) -> LaunchedShot:
    settings = shot.settings
    response = settings.field_weight / settings.mass if forces.fields and feels_fields(settings) else 0.0
    if shot.follows or not (response or (settings.falls() and len(forces.gravity.phases) > 1)):
        return shot
    return replace(shot, body=replace(shot.body, exposure=Exposure(forces, settings.falls(), response)))


def _read_forces(
    fields: list[Object], falls: bool, clock: Clock, timeline: Timeline, probe: AnimationProbe
) -> Generator[None, None, SceneForces]:
    """Reads the fields, and the gravity if any body `falls`. Only what may change is sampled."""
    scene, layer = timeline.scene, timeline.view_layer
    readers, gravity = [FieldReader(obj, scene) for obj in fields], GravityReader(scene)
    # Nothing shows whether another script's handler changes a field's settings.
    all_change = bool(foreign_handlers()) or is_animated(scene, (WEIGHTS_PATH,))
    changing = [r for r in readers if all_change or probe.changes(r.obj) or is_animated(r.obj, ("field.", "hide_v"))]
    sampled: list[Reader] = [*changing, *([gravity] if falls and is_animated(scene, GRAVITY_PATHS) else [])]
    sources = {source for reader in changing for source in influences(reader.obj)}
    # The Rigid Body World's Effector Collection need not be in the view layer.
    outside = [obj for obj in fields if obj.name not in layer.objects and not obj.hide_viewport]
    with timeline.holding(partial(revealed, scene, layer, outside)):
        if starts := [frame for source in sources for frame in simulation_starts(source, scene)]:
            yield from timeline.play_through(min(starts), clock.end)
        if scene.animation_data or any(each.animation_data for obj in fields for each in influences(obj)):
            timeline.go_to(clock.start)
        depsgraph, everything = timeline.depsgraph(), list[Reader]([*readers, *([gravity] if falls else [])])
        phases = {reader: Phases([Phase(0.0, *reader.read(depsgraph, clock.start))]) for reader in everything}
        if sampled:
            keys = key_frames(sources) | _scene_keys(scene)
            phases |= zip(sampled, (yield from sample_phases(sampled, keys, timeline, clock)), strict=True)
    acting = [phases[reader] for reader in readers if _ever_acts(phases[reader])]
    return SceneForces(phases.get(gravity, _NO_GRAVITY), [AnimatedField(each, _gusts(each, clock)) for each in acting])


def _scene_keys(scene: Any) -> set[float]:
    """Returns the frames of the keys on the scene's gravity and on its Field Weights."""
    curves = (curve for curve in active_curves(scene) if curve.data_path.startswith((*GRAVITY_PATHS, WEIGHTS_PATH)))
    return {frame for curve in curves for frame in read_keys(curve)[:, TIME].tolist()}


def _ever_acts(states: Phases) -> bool:
    return any(acts(phase.setup, phase.values) or (phase.setup and phase.rates) for phase in states.phases)


def _gusts(states: Phases, clock: Clock) -> Phases | None:
    """Returns what a field's noise adds, or None if it has none. Blender draws it anew for the way to each frame."""
    if not any(phase.setup and phase.setup.seed for phase in states.phases):
        return None
    phases: list[Phase] = []
    for frame in range(clock.start + 1, clock.end + 1):
        start, end = clock.time(frame - 1), clock.time(frame)
        phase = states.phase_at(middle := 0.5 * (start + end))
        amount = FieldValues._make(phase.at(middle)).noise
        added = tuple(amount * gust for gust in gusts(phase.setup.seed + abs(frame))) if phase.setup else (0.0, 0.0)
        if not phases or (end > start and added != phases[-1].values):
            phases.append(Phase(start, None, added))
    return Phases(phases)


def _without_carried(fields: list[Object], shots: Sequence[LaunchedShot], feeling: list[LaunchedShot]) -> list[Object]:
    """Leaves out the fields that move with a body of this bake, whose path is not known yet. Warns the others."""
    bodies = {shot.obj for shot in shots} if fields else set()
    carriers = {obj: carrying for obj in fields if (carrying := bodies & influences(obj))}
    if not carriers:
        return fields
    carrying = set().union(*carriers.values())
    text = say(
        "The force field of {fields} is left out, since it moves with {bodies} in the same bake. "
        "Bake and lock that first",
        fields=quoted([obj.name for obj in carriers]),
        bodies=quoted(sorted(body.name for body in carrying)),
    )
    for shot in feeling:
        if carrying != {shot.obj}:
            shot.notices.append(Notice(say("A field moves with a body"), text))
    return [obj for obj in fields if obj not in carriers]


def _about_left_out(found: FoundFields) -> Iterator[Notice]:
    names: dict[str, list[str]] = {}
    for obj, what in found.left_out():
        names.setdefault(what, []).append(obj.name)
    for what, owners in names.items():
        text = say(
            "Carom leaves out the {what} of {names}. Use an object with a Wind, Force, Vortex, Harmonic, Drag, "
            "Turbulence or Magnetic field instead, or set the body's Force Fields to 0",
            what=what,
            names=quoted(owners),
        )
        yield Notice(say("Left out: {what}", what=what), text)


def _about_meshes(fields: list[Any], probe: AnimationProbe) -> Iterator[Notice]:
    shaped = (obj for obj in fields if obj.data and obj.field.shape in {"SURFACE", "POINTS"})
    if names := [obj.name for obj in shaped if probe.resizes(obj)]:
        text = say(
            "The force field of {names} moves and turns, but keeps the shape and size of its first frame. "
            "Use several fields, and key their Strength",
            names=quoted(names),
        )
        yield Notice(say("A field keeps its first shape"), text)
