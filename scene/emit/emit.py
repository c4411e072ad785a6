"""An emission from end to end. The last one goes only when the new one is whole."""

import math
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer
from mathutils import Vector

from ...physics.core.work import measured
from ..animation.clock import Clock
from ..animation.own_modifiers import MADE_FOR, check_node_groups
from ..animation.timeline import Timeline
from ..baking.bake import Summary, bake
from ..base.language import say
from ..base.limits import MOST_BODIES, MOST_INSTANCES
from ..base.messages import RefusalError
from ..base.progress import collecting_seldom, rescaled
from ..guidance.survey import survey
from ..inputs.modes import read_mode
from ..inputs.planning import clock_of
from ..outputs.writer import wants_outputs
from ..pace.time_scale import paced
from ..probe.conflicts import check_editable
from ..probe.selection import INSTANCER, Selection
from ..properties.record import FORMAT_VERSION
from ..properties.settings import settings_of
from .colours import colour_emission
from .emission import SHAPE, Emission, delete, mark, new_collection, source_of, take_back_outputs
from .impacts import Strikes
from .instances import EmittedInstances, solve_instances
from .launches import Launch, Planner, stem_of
from .objects import make_bodies, make_template
from .playback_nodes import play, span_mesh
from .solids import check_solid_source, note_on_spheres
from .source import Source
from .spacing import Spacer

# The share of the progress after the launches that goes to making the objects. Baking them takes the rest.
_MADE = 0.1


@dataclass
class Emitted:
    """What an emission made, for reports."""

    source: str
    count: int
    impacts: int | None  # None if they were not baked
    warnings: list[str]
    taken_in: list[str]  # the baked bodies that the new ones meet, and that were baked with them
    note: str


def emit(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object | None, given: Mapping[str, Any]
) -> Generator[float, None, Emitted]:
    """Replaces the source's emission by a new one, yielding its progress.

    `given` are settings for the source. Closed at any yield, or raising `RefusalError`, it has changed nothing.
    """
    if source is None:
        raise RefusalError(say("Nothing is active. Select the colliders, and then the object to emit"))
    return (yield from Emitter(scene, view_layer, selected, source).replace_emission(given))


def set_until_undone(settings: Any, values: Mapping[str, Any], undo: ExitStack) -> None:
    """Sets settings by name, and has `undo` put back the values that they had."""
    for name, value in values.items():
        # A vector is only a view of the stored one.
        undo.callback(setattr, settings, name, copy(own) if isinstance(own := getattr(settings, name), Vector) else own)
        setattr(settings, name, value)


def bake_emission(
    scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object
) -> Generator[float, None, Summary]:
    """Bakes all of an emission's bodies as they are now, hidden or not. Of `selected`, only the colliders count."""
    emission = Emission(source)
    emission.check_exists()
    present = set(scene.objects)
    if not (bodies := [obj for obj in emission.bodies if obj in present and settings_of(obj).enabled]):
        raise RefusalError(
            say('The emission of "{source}" has no objects to bake in this scene. Emit again', source=source.name)
        )
    colliders = Selection(view_layer, selected, source).selected_colliders
    selection = Selection(view_layer, [*bodies, *set(colliders) - {source}], None)
    summary = yield from bake(scene, view_layer, selection, takes_in=True)
    summary.warnings = _condensed(summary.warnings)
    return summary


def _check_source(source: Object, count: int) -> None:
    if (emitter := source_of(source)) and source in Emission(emitter).bodies:
        raise RefusalError(
            say(
                '"{source}" was emitted by "{emitter}". Make that active, or emit a duplicate',
                source=source.name,
                emitter=emitter.name,
            )
        )
    check_editable(source)
    if source.mode != "OBJECT":
        raise RefusalError(say('"{source}" can emit only in Object Mode. Go to Object Mode', source=source.name))
    if settings_of(source).mode == "FOLLOW":
        raise RefusalError(
            say(
                '"{source}" is a Follow body, which has no launch to vary. Set Mode to Reflect, Slide or Roll',
                source=source.name,
            )
        )
    if count < 1:
        raise RefusalError(
            say('"{source}" cannot emit {count} bodies. Set Count to 1 or more', source=source.name, count=count)
        )


def check_count(source: Object) -> None:
    """Refuses a Count that is over the limit for objects, or for instances."""
    settings, name = settings_of(source), source.name
    limit, things = (MOST_INSTANCES, say("instances")) if settings.emit_instances else (MOST_BODIES, say("objects"))
    if settings.emit_count > limit:
        other_way = say(", or switch on Make Instances") if settings.emit_count <= MOST_INSTANCES else ""
        raise RefusalError(
            say(
                '"{name}" is to emit {count:,} {things}, over the limit of {limit:,}. Lower Count{other_way}',
                name=name,
                count=settings.emit_count,
                things=things,
                limit=limit,
                other_way=other_way,
            )
        )


def _check_launch_settings(source: Object, clock: Clock) -> None:
    settings, name = settings_of(source), source.name
    variations = settings.emit_spread + settings.emit_speed_variation + settings.emit_size_variation
    variations += settings.emit_lifetime_variation + settings.emit_shrink
    if not math.isfinite(variations + settings.emit_size + sum(settings.direction) + settings.margin):
        raise RefusalError(say('"{name}" has a setting that is infinite or not a number. Type it in again', name=name))
    if clock.start + settings.emit_launch_frames > clock.end:
        raise RefusalError(
            say(
                '"{name}" is to launch until frame {frame}, but its range ends at {end}. '
                "Lower Launch Frames, or set a later end",
                name=name,
                frame=clock.start + settings.emit_launch_frames - 1,
                end=clock.end,
            )
        )


class Emitter:
    """Makes one emission: first `_run`, which can be cancelled, and then `_finish`.

    Whatever it changes before `_finish`, it tells `_undo` how to take back. A subclass may place the bodies in another
    way, by overriding `_check_settings`, `_plan`, `_make_template` and `_complete`.
    """

    #: The share of the progress bar that is done once the launches are known.
    planned_share = 0.05
    #: Whether Shrink applies.
    shrinks = True
    #: Whether a source that is plainly no ball gives solids.
    makes_solids = True

    def __init__(self, scene: Scene, view_layer: ViewLayer, selected: Sequence[Object], source: Object) -> None:
        self._scene, self._view_layer, self._source, self._undo = scene, view_layer, source, ExitStack()
        self._settings, self._selection = settings_of(source), Selection(view_layer, selected, source)
        self._template: Any = None
        self._taken_in: list[str] = []
        self._note = ""
        self._instances: EmittedInstances | None = None

    @property
    def makes_instances(self) -> bool:
        return bool(self._settings.emit_instances)

    @property
    def bakes(self) -> bool:
        """Whether the new objects are baked at once."""
        return bool(self._settings.emit_bake)

    def replace_emission(self, given: Mapping[str, Any]) -> Generator[float, None, Emitted]:
        """Stores the `given` settings on the source and makes the emission, yielding its progress."""
        _check_source(self._source, given.get("emit_count", 1))
        with collecting_seldom(), self._undo:
            set_until_undone(self._settings, {**given, "enabled": True}, self._undo)
            self._prepare()
            emitted = yield from self._run()
            self._undo.pop_all()
        self._finish()
        emitted.warnings += self._colour()
        return emitted

    def _prepare(self) -> None:
        """Finds the range, the last emission and the colliders, and refuses what cannot work."""
        source, selection = self._source, self._selection
        self._clock = clock_of(source, self._scene)
        self._check_settings()
        self._last = Emission(source)
        self._warnings = self._last.spare_keyed()
        self._last.check_can_go()
        # This refuses remembered colliders that have been deleted.
        selection.colliders_of(source)
        self._chosen = selection.joining(source)
        self._remembered = selection.to_remember(source) if self._chosen else []

    def _check_settings(self) -> None:
        check_count(self._source)
        check_solid_source(self._source)
        _check_launch_settings(self._source, self._clock)

    def _run(self) -> Generator[float, None, Emitted]:
        """Makes the new bodies or simulates the instances, while the last emission still exists."""
        self._last.set_aside(self._undo)
        with closing(Timeline(self._scene, self._view_layer)) as timeline:
            self._clock = yield from paced(self._clock, timeline)
            launches, planner = yield from rescaled(self._plan(timeline), 0.0, self.planned_share)
            # Whatever is animated, the bodies get it as it is at the first frame.
            planner.source.show(self._clock.start)
            self._template = self._make_template(timeline)
            self._undo.callback(delete, [self._template])
            timeline.restore()
            if self.makes_instances:
                work = self._solve_instances(launches, planner, timeline)
                impacts, warnings = yield from rescaled(work, self.planned_share, 1.0)
        if not self.makes_instances:
            impacts, warnings = yield from rescaled(self._bake_objects(launches), self.planned_share, 1.0)
        warnings = self._warnings + planner.warnings + _condensed(warnings)
        return Emitted(self._source.name, len(launches), impacts, warnings, self._taken_in, self._note)

    def _plan(self, timeline: Timeline) -> Generator[float, None, tuple[list[Launch], Planner]]:
        """Works out the launches, yielding its progress."""
        obj, settings, first = self._source, self._settings, self._clock.start
        strikes = Strikes(obj, self._clock, timeline) if settings.emit_striker else None
        surface = (settings.emit_surface or obj) if settings.emit_from_faces and not strikes else None
        source = Source(obj, surface, first, timeline)
        source.check_known(min(math.ceil(self._clock.later(first, settings.emit_launch_frames - 1)), self._clock.end))
        points = source.solid_points()
        self._note = "" if points is None else note_on_spheres(obj)
        planner = Planner(obj, source, self._clock, strikes, None if self._note else points)
        launches = yield from planner.launches()
        if planner.points is not None and settings.emit_collide:
            source.show(first)
            world = survey(obj, self._selection.colliders_of(obj), self._selection, timeline.depsgraph()).world
            spacer = Spacer(planner, obj.rotation_mode, world, read_mode(obj, self._scene, []).gravity)
            launches = yield from measured(spacer.spaced(launches, self._clock), lambda _: 1.0)
        return launches, planner

    def _make_template(self, timeline: Timeline) -> Any:
        """Returns the object that the bodies are copied from."""
        template = make_template(self._source, self._remembered, timeline)
        if self._note or not self.makes_solids:
            settings_of(template).shape = "SPHERE"
        return template

    def _complete(self, body: Object, launch: Launch) -> None:
        """Gives a new object whatever it needs besides its launch, before it is baked."""

    def _bake_objects(self, launches: list[Launch]) -> Generator[float, None, tuple[int | None, list[str]]]:
        """Makes an object for each launch and bakes them.

        Returns the number of impacts, None if unbaked, and warnings.
        """
        collection, bodies = self._collection(), list[Object]()
        self._last.free_names(self._undo)
        self._undo.callback(delete, bodies)
        for body in make_bodies(self._template, launches, self._source, collection):
            bodies.append(body)
            self._complete(body, launches[len(bodies) - 1])
            yield _MADE * len(bodies) / len(launches)
        if not self.bakes:
            return None, []
        selection = Selection(self._view_layer, [*bodies, *self._chosen], None)
        with self._naming_the_source():
            summary = yield from rescaled(bake(self._scene, self._view_layer, selection, takes_in=True), _MADE, 1.0)
        self._undo.callback(take_back_outputs, bodies, self._scene, self._view_layer)
        self._taken_in = summary.taken_in
        # Deleting the last emission is far quicker once the interface has caught up with this one. But that is a
        # chance to cancel, which could not take back the new bakes of other bodies.
        if not summary.taken_in:
            yield 1.0
        return summary.impacts, summary.warnings

    def _solve_instances(
        self, launches: list[Launch], planner: Planner, timeline: Timeline
    ) -> Generator[float, None, tuple[int | None, list[str]]]:
        """Simulates the instances and keeps them for `_finish`. Returns the number of impacts, and warnings."""
        template, name = self._template, self._source.name
        check_node_groups(name)
        settings, warnings = settings_of(template), []
        if settings.is_capsule():
            raise RefusalError(
                say('"{name}" is a capsule, which instances cannot be. Switch off Make Instances', name=name)
            )
        is_hidden, settings.use_hide = settings.use_hide, False
        if wants_outputs(settings) or settings.use_rigid_body:
            warnings.append(
                say(
                    'The instances of "{name}" get no Effects, and are no rigid bodies. '
                    "For those, switch off Make Instances",
                    name=name,
                )
            )
        settings.use_hide, settings.use_rigid_body = is_hidden, False
        selection = Selection(self._view_layer, [template, *self._chosen], None)
        with self._naming_the_source():
            shrink = self._settings.emit_shrink if self.shrinks else 0.0
            work = solve_instances(template, launches, planner.extent, shrink, selection, timeline)
            self._instances = instances = yield from work
        return instances.impacts, warnings + [self._with_source_name(warning) for warning in instances.warnings]

    def _with_source_name(self, text: str) -> str:
        """Returns a message with the source's name in place of the template's, which the user never sees."""
        return text.replace(f'"{self._template.name}"', f'"{self._source.name}"')

    @contextmanager
    def _naming_the_source(self) -> Iterator[None]:
        """Rewords a refusal inside the block as one about the source.

        The body that is refused is about to go, so the remedy lies with the source.
        """
        try:
            yield
        except RefusalError as refusal:
            raise RefusalError(
                say(
                    '"{source}" cannot emit. {refusal}',
                    source=self._source.name,
                    refusal=self._with_source_name(str(refusal)),
                )
            ) from None

    def _collection(self) -> Any:
        """Returns the emission's collection, and makes or links it if need be.

        The last one is used again, wherever in the scene the user has put it.
        """
        collection, root = self._last.collection, self._scene.collection
        if collection is None:
            collection = new_collection(f"{stem_of(self._source)} Emission", self._source)
            self._undo.callback(bpy.data.collections.remove, collection)
        if collection not in root.children_recursive:
            root.children.link(collection)
            self._undo.callback(root.children.unlink, collection)
        return collection

    def _finish(self) -> None:
        """Deletes the last emission, and completes the new one. This cannot be taken back."""
        settings, instancer = self._settings, self._last.instancer if self._instances else None
        self._last.delete_members(self._scene, self._view_layer, but=instancer)
        if self._instances:
            self._show_instances(self._instances, instancer)
        else:
            delete([self._template])
        settings.emission.format_version, settings.emission.has_emitted = FORMAT_VERSION, True
        if self._chosen:
            settings.remember(self._remembered)
        self._view_layer.update()

    def _colour(self) -> list[str]:
        """Colours the new emission by its ending if the last one was, and returns warnings."""
        if not (record := self._settings.colouring).is_for_emission:
            return []
        with closing(Timeline(self._scene, self._view_layer)) as timeline:
            try:
                return colour_emission(Emission(self._source), record, timeline)
            except RefusalError as refusal:
                return [say("The new bodies are not coloured. {refusal}", refusal=refusal)]

    def _show_instances(self, instances: EmittedInstances, instancer: Any) -> None:
        """Puts the instances on the last emission's `instancer`, which keeps the user's modifiers, or on a new one."""
        source, name = self._source, f"{stem_of(self._source)} Instances"
        mesh = span_mesh(name, instances)
        if instancer is None:
            instancer = bpy.data.objects.new(name, mesh)
            instancer[MADE_FOR] = INSTANCER
            instancer.lock_location = instancer.lock_rotation = instancer.lock_scale = (True, True, True)
        else:
            old, instancer.data = instancer.data, mesh
            if MADE_FOR in old and not old.users:
                bpy.data.meshes.remove(old)
                mesh.name = name
        if instancer not in set(self._scene.objects) and instancer not in set((home := self._collection()).objects):
            home.objects.link(instancer)
        instancer.color = self._template.color
        mark(instancer, source)
        record = settings_of(instancer).emission
        record.instance_count, record.instance_radius = len(instances.lives), instances.radius
        # Instances of the source itself would flash when it does, and lose parts when it is hidden.
        shape = self._template
        shape.name, shape[MADE_FOR] = f"{stem_of(source)} Shape", SHAPE
        mark(shape, source)
        play(instancer, shape, instances.middle)


def _condensed(warnings: Sequence[str]) -> list[str]:
    """Returns the warnings, with one standing for all that differ only in their numbers and lengths."""
    alike: dict[str, list[str]] = {}
    for warning in warnings:
        alike.setdefault(re.sub(r"-?\d[\d.,]*(e-?\d+)?( [µmck]?m\b)?", "", warning), []).append(warning)
    return [
        first + (say(" ({count:,} more like it)", count=len(rest)) if rest else "") for first, *rest in alike.values()
    ]
