"""A bake for scripts and farms: it is told its bodies, and never looks at what is selected."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ..baking import bake as baking
from ..base.interrupts import interrupts_deferred
from ..base.language import say
from ..base.limits import LAST_FRAME
from ..base.messages import RefusalError, quoted
from ..inputs.planning import clock_of
from ..probe.conflicts import check_editable, is_linked
from ..probe.selection import Selection
from ..properties.settings import settings_of


def bake(
    bodies: Iterable[Object] | None = None,
    *,
    colliders: Iterable[Object] | None = None,
    scene: Scene | None = None,
    view_layer: ViewLayer | None = None,
    frame_start: int | None = None,
    frame_end: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> baking.Summary:
    """Bakes these bodies together, or all in the scene. The colliders and the frames become their settings.

    `progress` is called with the share that is done. If it raises, or with `RefusalError`, nothing has changed.
    """
    context: Any = bpy.context
    scene = scene or context.scene
    view_layer = view_layer or _default_view_layer(scene)
    if view_layer.id_data != scene:
        raise RefusalError(
            say(
                'The view layer "{view_layer}" is not in the scene "{scene}". Give one that is',
                view_layer=view_layer.name,
                scene=scene.name,
            )
        )
    warnings: list[str] = []
    bodies = _all_bodies(scene, warnings) if bodies is None else list(dict.fromkeys(bodies))
    _check_bodies(bodies, scene)
    chosen = [] if colliders is None else _checked_colliders(list(dict.fromkeys(colliders)), view_layer)
    with (
        interrupts_deferred() as stop_if_interrupted,
        context.temp_override(scene=scene, view_layer=view_layer),
        ExitStack() as undo,
    ):
        if chosen:
            _change(bodies, undo, collider_source="SELECTED")
        elif undecided := [body for body in bodies if _has_no_choice_of_colliders(body)]:
            _change(undecided, undo, collider_source="VISIBLE")
            warnings.append(
                say(
                    "No colliders were ever chosen for {names}, so Collide With is now Visible. "
                    "To choose others, name them, or set Collide With to Collection",
                    names=quoted([body.name for body in undecided]),
                )
            )
        if frame_start is not None or frame_end is not None:
            _change_range(bodies, scene, frame_start, frame_end, undo)
        work = baking.bake(scene, view_layer, Selection(view_layer, [*bodies, *chosen], None, is_exact=True))
        summary = _run(work, progress, stop_if_interrupted)
        undo.pop_all()
    summary.warnings[:0] = warnings
    return summary


def _default_view_layer(scene: Scene) -> ViewLayer:
    context: Any = bpy.context
    layer: ViewLayer = context.view_layer if scene == context.scene else scene.view_layers[0]
    return layer


def _all_bodies(scene: Scene, warnings: list[str]) -> list[Object]:
    """Returns the scene's bodies that are neither locked nor linked, and adds a warning for linked ones."""
    bodies = [obj for obj in scene.objects if settings_of(obj).enabled]
    if not bodies:
        raise RefusalError(say('The scene "{scene}" has no bodies. Tick Body on the objects to move', scene=scene.name))
    bodies = [obj for obj in bodies if not settings_of(obj).locked] or bodies
    own = [obj for obj in bodies if not is_linked(obj)]
    if linked := sorted(obj.name for obj in bodies if is_linked(obj)):
        warnings.append(
            say("The bake left out {linked}, linked from a library. Bake the library's own file", linked=quoted(linked))
        )
    # With only linked or locked ones, the refusal says why.
    return own or bodies


def _check_bodies(bodies: Sequence[Object], scene: Scene) -> None:
    if not bodies:
        raise RefusalError(say("The list of bodies is empty. Give at least one, or None for all in the scene"))
    present = set(scene.objects)
    for body in bodies:
        if body not in present:
            raise RefusalError(
                say(
                    '"{name}" is not in the scene "{scene}". Bake it in its own scene', name=body.name, scene=scene.name
                )
            )
        if not settings_of(body).enabled:
            raise RefusalError(say('"{name}" is not a body. Tick Body on it, or leave it out', name=body.name))
        if settings_of(body).locked:
            raise RefusalError(say('"{name}" is locked. Switch off Lock on it, or leave it out', name=body.name))
        check_editable(body)


def _checked_colliders(colliders: list[Object], view_layer: ViewLayer) -> list[Object]:
    """Returns the colliders. Refuses if there are none, or one cannot be collided with."""
    if not colliders:
        raise RefusalError(say("The list of colliders is empty. Give at least one, or None for each body's own"))
    selection = Selection(view_layer, colliders, None)
    able = set(selection.selected_colliders)
    for obj in colliders:
        if obj not in able:
            reason = (
                say("is a body, or the child of one") if selection.is_part_of_a_body(obj) else say("has no surface")
            )
            raise RefusalError(
                say(
                    '"{name}" {reason}, so it cannot be a collider. Leave it out of the colliders',
                    name=obj.name,
                    reason=reason,
                )
            )
    return colliders


def _has_no_choice_of_colliders(body: Object) -> bool:
    """Whether no colliders were ever chosen for a body. One that was baked against nothing has made its choice."""
    settings = settings_of(body)
    return settings.collider_source == "SELECTED" and not (settings.remembered() or settings.last_bake.exists())


def _change_range(bodies: Sequence[Object], scene: Scene, start: int | None, end: int | None, undo: ExitStack) -> None:
    """Gives the bodies this start and end. Where one is None, each body keeps the one that it had."""
    for frame in (start, end):
        # Blender would clamp it without a word.
        if frame is not None and abs(frame) > LAST_FRAME:
            raise RefusalError(
                say(
                    "Blender has no frame {frame}. Give one from {axis} to {limit}",
                    frame=frame,
                    axis=-LAST_FRAME,
                    limit=LAST_FRAME,
                )
            )
    for body in bodies:
        settings = settings_of(body)
        own = settings.frame_start, settings.frame_end
        if settings.use_scene_range and None in (start, end):
            clock = clock_of(body, scene)
            own = clock.start, clock.end
        first, last = own[0] if start is None else start, own[1] if end is None else end
        _change([body], undo, use_scene_range=False, frame_start=first, frame_end=last)


def _change(bodies: Sequence[Object], undo: ExitStack, **values: object) -> None:
    """Sets settings on the bodies, and tells `undo` how to restore them."""
    for settings in map(settings_of, bodies):
        for name, value in values.items():
            undo.callback(setattr, settings, name, getattr(settings, name))
            setattr(settings, name, value)


def _run(
    work: Generator[float, None, baking.Summary],
    progress: Callable[[float], object] | None,
    stop_if_interrupted: Callable[[], None],
) -> baking.Summary:
    """Runs the work to its end, and returns its result. It reports progress and looks for Ctrl+C at each step."""
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as finished:
                summary: baking.Summary = finished.value
                return summary
            stop_if_interrupted()
            if progress:
                progress(share)
