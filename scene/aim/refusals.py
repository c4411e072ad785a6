"""Why a shot cannot be aimed, and what to do about it."""

import math

from bpy.types import Object, Scene

from ...physics import Aim, Sphere
from ...physics.core.arcs import position_on
from ...physics.core.tolerances import ARRIVAL, PROMISED_DEPTH
from ..base.limits import MOST_AIMED_IMPACTS
from ..base.messages import RefusalError, counted, quoted
from ..inputs.planning import clock_of
from ..inputs.shot import Shot
from ..probe.dependencies import influences
from ..probe.selection import Selection
from ..properties.settings import settings_of
from .search_cache import Findings


def checked_aim(obj: Object | None, selection: Selection, scene: Scene) -> tuple[Object, Object]:
    """Returns the body and its target. Refuses if the settings alone show that it cannot be aimed."""
    if obj is None:
        raise RefusalError("There is no active object. Select the colliders, and then the body to aim")
    settings, name = settings_of(obj), obj.name
    target, impacts, clock = settings.aim_target, settings.aim_bounces, clock_of(obj, scene)
    if settings.locked:
        raise RefusalError(f'"{name}" is locked, so it cannot be aimed. Switch off Lock')
    if obj not in selection.bodies:
        raise RefusalError(f'"{name}" is not one of the selected bodies. Select the body to aim last')
    if settings.mode == "FOLLOW":
        raise RefusalError(f'"{name}" follows its own animation, so it cannot be aimed. Choose another Mode')
    if target is None:
        raise RefusalError(f'"{name}" has nothing to aim at. Choose a Target')
    if selection.is_deleted(target):
        raise RefusalError(f'"{name}" is aimed at "{target.name}", which has been deleted. Choose another Target')
    if obj in (sources := influences(target)):
        raise RefusalError(f'"{name}" is aimed at "{target.name}", which moves with it. Choose another Target')
    carriers = sorted(body.name for body in sources.intersection(selection.bodies))
    if carriers and not (settings.aim_strike and target in selection.bodies):
        raise RefusalError(
            f'"{name}" is aimed at "{target.name}", but {quoted(carriers)} will be baked with it. To strike that, '
            "make it the Target and tick Strike It. To meet it, bake it first and leave it unselected"
        )
    if impacts > MOST_AIMED_IMPACTS:
        raise RefusalError(
            f'"{name}" is to reach "{target.name}" after {impacts:,} impacts, over the limit of '
            f"{MOST_AIMED_IMPACTS}. Ask for fewer"
        )
    if 0 < settings.max_bounces <= impacts:
        raise RefusalError(
            f'"{name}" stops at impact {settings.max_bounces}, so it cannot reach "{target.name}" after {impacts}. '
            "Raise Max Impacts"
        )
    launch = -math.inf if settings.aim_keep_speed else clock.start + clock.subframe
    if settings.aim_frame and not launch < settings.aim_frame <= clock.end:
        raise RefusalError(
            f'"{name}" is to reach "{target.name}" on frame {settings.aim_frame}, but moves from frame {clock.start} '
            f"to {clock.end}. Choose a frame after the first of those, or 0"
        )
    if not settings.speed and (settings.aim_keep_speed or not settings.aim_frame):
        raise RefusalError(f'"{name}" has no speed to reach "{target.name}" with. Set Speed, or a frame to arrive on')
    if all(settings.lock_axes):
        raise RefusalError(f'"{name}" cannot move towards "{target.name}", since all its axes are locked. Unlock one')
    return obj, target


def _solid_names(shot: Shot) -> set[str]:
    return {*shot.world.names, *(mover.name for mover in shot.movers)}


def struck_names(shot: Shot, target: Object, group: list[Shot]) -> frozenset[str]:
    """Returns the names of the target and its children that the body can strike, or none without Strike It.

    With Strike It, it refuses if there are none.
    """
    if not shot.settings.aim_strike:
        return frozenset()
    bodies = {other.name for other in group if other.body.layers & shot.body.layers}
    names = {obj.name for obj in (target, *target.children_recursive)} & (_solid_names(shot) | bodies) - {shot.name}
    if not names:
        raise RefusalError(
            f'"{shot.name}" cannot strike "{target.name}", which is neither one of its solid colliders nor a baked or '
            "selected body that it meets. Make it one, or switch off Strike It"
        )
    return frozenset(names)


def failure(shot: Shot, target: Object, findings: Findings) -> str:
    """Returns the message that no shot was found, with how near the closest came."""
    settings = shot.settings
    verb = "strikes" if settings.aim_strike else "reaches"
    wanted = f"after {counted(settings.aim_bounces, 'impact')}"
    wanted += f" on frame {settings.aim_frame}" if settings.aim_frame else ""
    closest = f"The closest misses by {findings.closest:.3g}"
    if findings.closest == float("inf"):
        other = findings.closest_otherwise
        closest = f"None has that many impacts in time, and the closest other misses by {other:.3g}"
    return f'No shot of "{shot.name}" was found that {verb} "{target.name}" {wanted}. {closest}'


def hindrance_to(shot: Shot, aim: Aim) -> str:
    """Returns the remedy for what plainly keeps the body from its target, or "" if nothing does."""
    settings, body = shot.settings, shot.body
    place = position_on(aim.target, aim.entry.start)
    if len(aim.target) == 1 and not aim.struck:
        offsets = [abs(a - b) * (1.0 - flag) for a, b, flag in zip(place, body.position, body.free, strict=True)]
        if max(offsets) > ARRIVAL:
            return f"Line the target up with the body along the locked axis {'XYZ'[offsets.index(max(offsets))]}"
        if names := _touched_at_the_target(shot, aim, body.radius * (1.0 - PROMISED_DEPTH)):
            return f"The sphere's centre cannot get so near to {quoted(names)}: move the target a radius away"
    if not (shot.world.names or shot.movers) and settings.aim_bounces and len(aim.entries) == 1:
        return "It has no colliders: choose some under Colliders"
    return ""


def advice(shot: Shot, target: Object, aim: Aim, hindrance: str) -> str:
    """Returns what the user should try after a search has failed."""
    settings = shot.settings
    if not settings.aim_strike and target.name in _solid_names(shot):
        return "The target is itself a collider: tick Strike It, or make it a Trigger"
    if hindrance:
        return hindrance
    other = "another frame" if settings.aim_frame and not settings.aim_keep_speed else "more speed or a longer range"
    remedy = f"Move the target, or try another number of impacts, or {other}"
    if (
        aim.impacts
        and not aim.struck
        and (names := _touched_at_the_target(shot, aim, shot.body.radius + aim.same_place))
    ):
        return f"An impact with {quoted(names)} at the target is the arrival, and does not count. {remedy}"
    return remedy


def _touched_at_the_target(shot: Shot, aim: Aim, radius: float) -> list[str]:
    """Returns the names of the static colliders within `radius` of the target, or none if the target moves."""
    touches = Sphere(shot.world, radius).touches(aim.target[0].position) if len(aim.target) == 1 else []
    return sorted({shot.world.name_of(touch.triangle) for touch in touches})
