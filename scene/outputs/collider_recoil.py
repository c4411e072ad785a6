"""Colliders that give way when they are struck, and spring back.

A modifier moves the collider's geometry by the location of an Empty that is in no scene. The keys are on that Empty, so
the collider's own transform and animation stay as they are.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO
from ...physics.fit.spans import Span, Spline
from ..animation.clock import Clock
from ..animation.effect_keys import set_keys
from ..animation.key_tables import tables_of
from ..animation.key_times import safe_gap
from ..animation.own_modifiers import (
    MADE_FOR,
    RECOIL,
    can_show_effects,
    ensure_effect,
    recoil_modifiers,
    remove_effect,
    remove_helpers,
    set_input,
)
from ..animation.timeline import Timeline
from ..base.node_builder import Nodes
from ..properties.collider_settings import collider_settings_of
from ..properties.events import Event

# In radii of the body that strikes: the distance where Recoil Distance is 0.
_USUAL_DISTANCE = 0.5
# The share of a recoil's length in which it gives way. It springs back in the rest.
_GIVING = 0.25
# A recoil that ends at an impact from behind goes at most this share of the way that that body covers meanwhile.
# It then springs back ahead of the body.
_SHARE_OF_APPROACH = 0.5
# A cosine. A recoil that points more than this towards a body would move the surface into it.
_TOWARDS = 1e-3


class Knock(NamedTuple):
    """An impact on a collider, or an entry into a trigger."""

    event: Event
    radius: float  # the body's
    is_shown: bool  # False for an impact that is softer than the body's Min Impact Speed


def renew_recoils(knocks: Mapping[Any, Sequence[Knock]], clock: Clock, timeline: Timeline) -> None:
    """Gives these colliders their recoil, and takes it from all the scene's others."""
    impacts = {
        obj: [knock for knock in each if knock.event.kind == "IMPACT"]
        for obj, each in knocks.items()
        if can_show_effects(obj) and not obj.library
    }
    hardest = max((knock.event.speed for each in impacts.values() for knock in each), default=0.0)
    moves = {obj: spans for obj, each in impacts.items() if hardest and (spans := _spans(obj, each, hardest, clock))}
    for obj in timeline.scene.objects:
        if not obj.library and recoil_modifiers(obj):
            if obj in moves:
                set_input(ensure_effect(obj, RECOIL, _node_group), "Offset", None)
            else:
                remove_effect(obj, RECOIL, timeline, lambda modifier: set_input(modifier, "Offset", None))
    remove_helpers([obj for obj in bpy.data.objects if not obj.users and obj.get(MADE_FOR) == RECOIL])
    for obj, spans in moves.items():
        offset = bpy.data.objects.new(f"{obj.name} Recoil", None)
        offset[MADE_FOR] = RECOIL
        set_keys(offset, "location", tables_of(Spline.of(spans)), timeline)
        set_input(ensure_effect(obj, RECOIL, _node_group), "Offset", offset)


def _spans(obj: Any, impacts: Sequence[Knock], hardest: float, clock: Clock) -> list[Span]:
    """Returns a collider's offset in the world over the frames, or nothing if it never moves.

    It never swings past its place, and is back there for any impact that it would move towards.
    """
    settings, spans = collider_settings_of(obj), list[Span]()
    frames = np.array([knock.event.frame for knock in impacts])
    normals = np.array([knock.event.normal[:] for knock in impacts])
    for (event, radius, is_shown), normal in zip(impacts, normals, strict=True):
        start, end = event.frame, clock.later(event.frame, settings.recoil_length)
        distance = (settings.recoil_distance or _USUAL_DISTANCE * radius) * event.speed / hardest
        running = next((span for span in spans[-2:] if start < span.end), None)
        offset, heading = np.array((running.at(max(start, running.start)), running.last) if running else (ZERO, ZERO))
        if not is_shown or distance <= max(-offset @ normal, -heading @ normal):
            continue
        gap = safe_gap(start, end)
        first, last = np.searchsorted(frames, (start - gap, end))
        if len(behind := np.flatnonzero(_meets(normals[first:last], -normal) | _meets(normals[first:last], offset))):
            cutting = impacts[first + behind[0]].event
            end = cutting.frame
            distance = min(distance, _SHARE_OF_APPROACH * cutting.speed * clock.seconds(start, end))
        turn = min(clock.later(start, _GIVING * settings.recoil_length), start + _GIVING * (end - start))
        if turn - start > gap:
            _add_recoil(spans, (start, turn, end), -distance * normal, gap)
    return spans


def _meets(normals: Floats, offset: Floats) -> Any:
    """For each impact's normal: whether this offset moves the surface towards the body."""
    return normals @ offset > _TOWARDS * np.linalg.norm(offset)


def _add_recoil(spans: list[Span], frames: tuple[float, float, float], farthest: Floats, gap: float) -> None:
    """Ends the spans at the first of the frames, and adds a move to `farthest` at the second and back at the third."""
    start, turn, end = frames
    while spans and start < spans[-1].start + gap:
        start = min(start, spans.pop().start)
    if spans and start < spans[-1].end:
        spans[-1] = spans[-1].between(spans[-1].start, start)
    elif spans and start > spans[-1].end + gap:
        spans.append(Span.straight(spans[-1].end, start, ZERO, ZERO))
    start, offset = (spans[-1].end, spans[-1].last) if spans else (start, ZERO)
    peak, leaving = tuple(farthest.tolist()), tuple(((2 * farthest + offset) / 3).tolist())
    spans += Span(start, turn, offset, leaving, peak, peak), Span(turn, end, peak, peak, ZERO, ZERO)


def _node_group(name: str) -> Any:
    """Builds the node group that moves geometry by another object's location, taken as an offset in the world."""
    nodes, inputs = Nodes.of_a_modifier(name, Offset=("Object", None))
    offset = nodes.add("GeometryNodeObjectInfo", {"Object": inputs["Offset"]})["Location"]
    to_world = nodes.add("GeometryNodeObjectInfo", {"Object": nodes.add("GeometryNodeSelfObject")[0]})["Transform"]
    to_own = nodes.add("FunctionNodeInvertMatrix", {0: to_world})[0]
    shift = nodes.add("FunctionNodeTransformDirection", {0: offset, 1: to_own})[0]
    moved = nodes.add("GeometryNodeTransform", {"Geometry": inputs["Geometry"], "Translation": shift})[0]
    is_moved = nodes.number("GREATER_THAN", nodes.vector("LENGTH", offset), 0.0)
    return nodes.finish("NodeGroupOutput", nodes.choice(is_moved, inputs["Geometry"], moved))
