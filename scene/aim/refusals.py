"""Why a shot cannot be aimed, and what to do about it."""

import math

from bpy.types import Object, Scene

from ...physics import Aim, Sphere
from ...physics.core.arcs import position_on
from ...physics.core.tolerances import ARRIVAL, PROMISED_DEPTH
from ...physics.goals.solid_rest import nearest_approach
from ..base.language import phrase, say
from ..base.limits import MOST_AIMED_IMPACTS
from ..base.messages import RefusalError, counted, quoted
from ..base.units import length_text
from ..inputs.planning import clock_of
from ..inputs.shot import Shot
from ..probe.dependencies import influences
from ..probe.selection import Selection
from ..properties.settings import settings_of
from .search_cache import Findings


def checked_aim(obj: Object | None, selection: Selection, scene: Scene) -> tuple[Object, Object]:
    """Returns the body and its target. Refuses if the settings alone show that it cannot be aimed."""
    if obj is None:
        raise RefusalError(say("There is no active object. Select the colliders, and then the body to aim"))
    settings, name = settings_of(obj), obj.name
    target = settings.aim_target
    if settings.locked:
        raise RefusalError(say('"{name}" is locked, so it cannot be aimed. Switch off Lock', name=name))
    if obj not in selection.bodies:
        raise RefusalError(say('"{name}" is not one of the selected bodies. Select the body to aim last', name=name))
    if settings.mode == "FOLLOW":
        raise RefusalError(
            say('"{name}" follows its own animation, so it cannot be aimed. Choose another Mode', name=name)
        )
    if settings.is_jointed():
        raise RefusalError(say('"{name}" is on a joint, so it cannot be aimed. Aim what strikes it', name=name))
    if target is None:
        raise RefusalError(say('"{name}" has nothing to aim at. Choose a Target, or add a pin', name=name))
    _check_target(obj, target, selection)
    _check_arrival(obj, target, scene)
    return obj, target


def _check_target(obj: Object, target: Object, selection: Selection) -> None:
    """Refuses a target that is gone, or whose place depends on this bake."""
    names = {"name": obj.name, "target": target.name}
    if selection.is_deleted(target):
        raise RefusalError(
            say('"{name}" is aimed at "{target}", which has been deleted. Choose another Target', **names)
        )
    if obj in (sources := influences(target)):
        raise RefusalError(say('"{name}" is aimed at "{target}", which moves with it. Choose another Target', **names))
    carriers = sorted(body.name for body in sources.intersection(selection.bodies))
    if carriers and not (settings_of(obj).aim_strike and target in selection.bodies):
        raise RefusalError(
            say(
                '"{name}" is aimed at "{target}", but {carriers} will be baked with it. To strike that, make it the '
                "Target and tick Strike the Target. To meet it, bake it first and leave it unselected",
                carriers=quoted(carriers),
                **names,
            )
        )


def _check_arrival(obj: Object, target: Object, scene: Scene) -> None:
    """Refuses a number of impacts or a frame that the body's own settings rule out."""
    settings, clock, names = settings_of(obj), clock_of(obj, scene), {"name": obj.name, "target": target.name}
    if (impacts := settings.aim_bounces) > MOST_AIMED_IMPACTS:
        text = phrase(
            '"{name}" is to reach "{target}" after {impacts:,} impacts, over the limit of {limit}. Ask for fewer'
        )
        raise RefusalError(say(text, impacts=impacts, limit=MOST_AIMED_IMPACTS, **names))
    if 0 < settings.max_bounces <= impacts:
        text = phrase(
            '"{name}" stops at impact {count}, so it cannot reach "{target}" after {impacts}. Raise Max Impacts'
        )
        raise RefusalError(say(text, count=settings.max_bounces, impacts=impacts, **names))
    launch = -math.inf if settings.aim_keep_speed else clock.start + clock.subframe
    if settings.aim_frame and not launch < settings.aim_frame <= clock.end:
        text = phrase(
            '"{name}" is to reach "{target}" on frame {frame}, but moves from frame {start} to {end}. '
            "Choose a frame after the first of those, or 0"
        )
        raise RefusalError(say(text, frame=settings.aim_frame, start=clock.start, end=clock.end, **names))
    if not settings.speed and (settings.aim_keep_speed or not settings.aim_frame):
        raise RefusalError(
            say('"{name}" has no speed to reach "{target}" with. Set Speed, or a frame to arrive on', **names)
        )
    if all(settings.lock_axes):
        raise RefusalError(
            say('"{name}" cannot move towards "{target}", since all its axes are locked. Unlock one', **names)
        )


def _solid_names(shot: Shot) -> set[str]:
    return {*shot.world.names, *(name for mover in shot.movers for name in mover.names)}


def struck_names(shot: Shot, target: Object, group: list[Shot]) -> frozenset[str]:
    """Returns the names of the target and its children that the body can strike, or none without Strike the Target.

    With Strike the Target, it refuses if there are none.
    """
    if not shot.settings.aim_strike:
        return frozenset()
    bodies = {other.name for other in group if other.body.layers & shot.body.layers}
    names = {obj.name for obj in (target, *target.children_recursive)} & (_solid_names(shot) | bodies) - {shot.name}
    if not names:
        raise RefusalError(
            say(
                '"{name}" cannot strike "{target}", which is neither one of its solid colliders nor a baked or '
                "selected body that it meets. Make it one, or switch off Strike the Target",
                name=shot.name,
                target=target.name,
            )
        )
    return frozenset(names)


def failure(shot: Shot, target: Object, findings: Findings) -> str:
    """Returns the message that no shot was found, with how near the closest came."""
    settings = shot.settings
    verb = say("strikes") if settings.aim_strike else say("reaches")
    wanted = say("after {impacts}", impacts=counted(settings.aim_bounces, "impact"))
    wanted += say(" on frame {frame}", frame=settings.aim_frame) if settings.aim_frame else ""
    closest = say("The closest misses by {length}", length=length_text(findings.closest, shot.obj))
    if findings.closest == float("inf"):
        other = findings.closest_otherwise
        closest = say(
            "None has that many impacts in time, and the closest other misses by {length}",
            length=length_text(other, shot.obj),
        )
    return say(
        'No shot of "{name}" was found that {verb} "{target}" {wanted}. {closest}',
        name=shot.name,
        verb=verb,
        target=target.name,
        wanted=wanted,
        closest=closest,
    )


def hindrance_to(shot: Shot, aim: Aim) -> str:
    """Returns the remedy for what plainly keeps the body from its target, or "" if nothing does."""
    settings, body = shot.settings, shot.body
    place = position_on(aim.target, aim.entry.start)
    if len(aim.target) == 1 and not aim.struck:
        offsets = [abs(a - b) * (1.0 - flag) for a, b, flag in zip(place, body.position, body.free, strict=True)]
        if max(offsets) > ARRIVAL:
            return say(
                "Line the target up with the body along the locked axis {axis}", axis="XYZ"[offsets.index(max(offsets))]
            )
        if names := _touched_at_the_target(shot, aim, nearest_approach(body) * (1.0 - PROMISED_DEPTH)):
            if body.solid:
                return say(
                    "Its centre of mass cannot get so near to {names}: move the target away", names=quoted(names)
                )
            return say(
                "The sphere's centre cannot get so near to {names}: move the target a radius away", names=quoted(names)
            )
    if not (shot.world.names or shot.movers) and settings.aim_bounces and len(aim.entries) == 1:
        return say("It has no colliders: choose some under Colliders")
    return ""


def can_bend(shot: Shot) -> bool:
    """Whether Change Spin applies to its target: spin curves its flight, and no impact is to come first."""
    return bool(shot.body.mode.lift and not shot.settings.aim_bounces)


def advice(shot: Shot, target: Object, aim: Aim, hindrance: str) -> str:
    """Returns what the user should try after a search has failed."""
    settings = shot.settings
    if not settings.aim_strike and target.name in _solid_names(shot):
        return say("The target is itself a collider: tick Strike the Target, or make it a Trigger")
    if hindrance:
        return hindrance
    other = (
        say("another frame")
        if settings.aim_frame and not settings.aim_keep_speed
        else say("more speed or a longer range")
    )
    remedy = say("Move the target, or try another number of impacts, or {other}", other=other)
    if can_bend(shot) and not settings.solve_spin:
        return say("{remedy}. To bend it round something, tick Change Spin", remedy=remedy)
    if (
        aim.impacts
        and not aim.struck
        and (names := _touched_at_the_target(shot, aim, shot.body.radius + aim.goal().same_place))
    ):
        return say(
            "An impact with {names} at the target is the arrival, and does not count. {remedy}",
            names=quoted(names),
            remedy=remedy,
        )
    return remedy


def _touched_at_the_target(shot: Shot, aim: Aim, radius: float) -> list[str]:
    """Returns the names of the static colliders within `radius` of the target, or none if the target moves."""
    touches = Sphere(shot.world, radius).touches(aim.target[0].position) if len(aim.target) == 1 else []
    return sorted({shot.world.name_of(touch.triangle) for touch in touches})
