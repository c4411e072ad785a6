"""Why pins cannot be met, and what to do about it."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ...physics import Outcome, Sphere
from ...physics.aim.director import Failure, Limit, Remedy
from ...physics.core.tolerances import ARRIVAL
from ...physics.core.vectors import ZERO
from ...physics.goals.points import Goal
from ...physics.goals.solid_rest import SolidRestGoal
from ...physics.multibody.holds import is_held_at_first
from ..animation.clock import Clock
from ..base.language import phrase, say
from ..base.messages import RefusalError, quoted
from ..base.units import length_text
from ..inputs.pins import ReadPin
from ..inputs.shot import Shot
from ..simulate.diagnostics import diagnose
from ..simulate.pin_check import pin_text
from .pin_problems import Member, Paths
from .solid_advice import hindrance_to_a_rest, hindrance_to_a_solid

# A factor: a limit is advised with so much to spare.
_SPARE = 1.1


def check_pins(shot: Shot, group: Sequence[Shot], clock: Clock) -> None:
    """Refuses pins, or a loop, that no launch and no nudge could meet."""
    if all(shot.settings.lock_axes):
        raise RefusalError(say('"{name}" cannot move, since all its axes are locked. Unlock one', name=shot.name))
    bodies = (other.name for other in group if other.body.layers & shot.body.layers and other is not shot)
    solid = {*shot.world.names, *(n for each in (*shot.movers, *shot.triggers) for n in each.names), *bodies}
    for pin in shot.pins:
        flaw = pin.flaw
        if pin.kind == "STRIKE" and not flaw and solid.isdisjoint(pin.names):
            flaw = say("Its target has no faces, and is no baked or selected body that it meets. Choose another")
        if flaw:
            raise RefusalError(
                say('"{name}" cannot meet {pin}. {flaw}', name=shot.name, pin=pin_text(pin, clock), flaw=flaw)
            )
    _check_places(shot, clock)
    if shot.settings.loops() and shot.clock.subframe:
        raise RefusalError(say('"{name}" cannot loop while it waits for its launch. Set Subframe to 0', name=shot.name))
    if shot.settings.loops() and shot.holds and len(shot.holds) == sum(pin.kind == "HOLD" for pin in shot.pins):
        _check_held_seam(shot, clock)


def check_runs_to_the_end(paths: Paths) -> None:
    """Refuses as the bake would, if a solid has no room at its start."""
    for member, path in paths.items():
        if member.shot.solid and path.outcome is Outcome.NO_ROOM:
            diagnose(member.shot, path.shifted(-member.shot.launched))


def _check_places(shot: Shot, clock: Clock) -> None:
    """Refuses pins that want the body in two places at once."""
    points = [(pin.time, pin) for pin in shot.pins if pin.time is not None and pin.kind in {"PASS", "IMPACT", "HOLD"}]
    for (time, first), (later, second) in pairwise(points):
        if time == later and math.dist(first.path.at(time), second.path.at(time)) > 2.0 * ARRIVAL:
            text = phrase('"{name}" cannot meet {pin}, since {other} wants it elsewhere. Give one another frame')
            raise RefusalError(say(text, name=shot.name, pin=pin_text(second, clock), other=pin_text(first, clock)))


def _check_held_seam(shot: Shot, clock: Clock) -> None:
    """Refuses a loop that is in a hand on only one side of its seam, or in a hand that does not loop."""
    entry, first, last = shot.entry(clock), shot.holds[0], shot.holds[-1]
    if is_held_at_first(entry, shot.holds) != (last.end >= entry.end):
        text = say(
            '"{name}" cannot loop, since it is held at only one end of its range. Hold it at both, or at neither',
            name=shot.name,
        )
        raise RefusalError(text)
    if (
        last.end >= entry.end
        and (gap := math.dist(first._replace(end=first.start).release()[0], last.release()[0])) > ARRIVAL
    ):
        raise RefusalError(
            say(
                '"{name}" cannot loop, since "{holder}" ends {length} from where the body starts. Make that loop too',
                name=shot.name,
                holder=last.name,
                length=length_text(gap, shot.obj),
            )
        )


def hindrance_to(member: Member, pin: ReadPin | None, goal: Goal, is_alone: bool) -> str:
    """Returns the remedy for what plainly keeps a flight from a goal, or "" if nothing does."""
    entry, shot = member.entry, member.shot
    body, is_all_still = entry.body, is_alone and not entry.movers
    if pin is None and is_all_still and not (entry.world.triangle_count or body.exposure or body.mode.lift):
        return say("It has no colliders to send it back. Choose some under Colliders")
    if pin is None:
        is_hopeless = body.mode.restitution * (1.0 + shot.settings.nudge_bounce) < 1.0
        return energy_advice(member) if is_hopeless and is_alone and not body.exposure else ""
    is_in_a_trigger = any(trigger.name in pin.names for trigger in shot.triggers)
    earlier = member.pins[: member.pins.index(pin)]
    if (
        0
        < body.max_impacts
        <= sum(each.kind == "IMPACT" or not each.names.isdisjoint(entry.world.names) for each in earlier)
        and pin.kind != "REST"
    ):
        return say("It stops at impact {count}. Raise Max Impacts", count=body.max_impacts)
    may_stop = body.mode.gravity != ZERO or body.max_impacts or entry.world.has_stops or body.mode.is_driven
    if pin.kind == "REST" and is_all_still and not (may_stop or body.mode.has_spin or body.exposure):
        return say("Nothing ever stops it. Give it gravity and a Bounciness under 1, or a Stop surface")
    if isinstance(goal, SolidRestGoal) and (hindrance := hindrance_to_a_rest(goal, is_all_still)):
        return hindrance
    if pin.kind == "STRIKE" or is_in_a_trigger or len(pin.path.arcs) > 1 or not pin.name:
        return ""
    place = pin.path.arcs[0].position
    offsets = [abs(a - b) * (1.0 - flag) for a, b, flag in zip(place, body.position, body.free, strict=True)]
    if max(offsets) > goal.greatest_miss:
        return say(
            "Line the target up with the body along the locked axis {axis}", axis="XYZ"[offsets.index(max(offsets))]
        )
    if body.solid:
        return hindrance_to_a_solid(body.solid, pin, goal, is_all_still)
    if inside := Sphere(entry.world, body.radius - 2.0 * goal.greatest_miss).touches(place):
        names = quoted(sorted({entry.world.name_of(touch.triangle) for touch in inside}))
        return say("The sphere's centre cannot get so near to {names}: move the target a radius away", names=names)
    is_in_the_air = is_all_still and not Sphere(entry.world, body.radius + goal.greatest_miss).touches(place)
    if pin.kind == "REST" and is_in_the_air and member.unlocked.gravity != ZERO and not body.exposure:
        return say("There is nothing to rest on there. Put the target one radius above a collider")
    if pin.kind == "IMPACT" and is_in_the_air:
        return say(
            "There is nothing to bounce off there. Put the target one radius from a collider, or make the pin a Pass"
        )
    return ""


def wall_advice(failure: Failure) -> str:
    """Returns the advice for a goal that is walled off, or "" for any other."""
    text = phrase('"{wall}" shuts the target off, so no wider limit helps. Move the target to the body\'s side of it')
    return say(text, wall=failure.wall) if failure.wall else ""


def energy_advice(member: Member) -> str:
    """Returns the advice for a loop that loses energy and has nothing to make up for it, or "" for any other."""
    entry, mode = member.entry, member.entry.body.mode
    materials = [surface.material for surface in entry.world.surfaces]
    is_fed = (
        entry.movers or member.thrown_by or any(each.kick or each.bounce * mode.restitution > 1.0 for each in materials)
    )
    is_lossy = mode.drag or mode.rolling_resistance or any(each.bounce * mode.restitution < 1.0 for each in materials)
    if is_fed or entry.body.exposure or mode.is_driven or not is_lossy:
        return ""
    return say(
        "It loses energy, and nothing gives that back. Set Bounciness to 1 and take away drag and resistance, "
        "or feed it with a surface that kicks or a collider that moves in a loop"
    )


def failure_text(member: Member, pin: ReadPin | None, failure: Failure, advice: str, clock: Clock) -> str:
    """Returns the message that names the goal, the nearest miss and what would help."""
    shot = member.shot
    wanted = say("meets {pin}", pin=pin_text(pin, clock)) if pin else say("closes its loop")
    closest = say("None comes near it")
    if isinstance(failure.goal, SolidRestGoal) and not failure.miss:
        is_at_rest = failure.goal.is_at_rest(failure.reached.trial.paths[failure.goal.flight])
        closest = say("The closest ends with another side up") if is_at_rest else say("The closest is still moving")
    elif failure.miss < math.inf:
        closest = say("The closest misses by {length}", length=length_text(failure.miss, shot.obj))
    if member.strikers:
        text = phrase("{advice}. It lies still, so {strikers} had to strike it. Give it a Speed to launch it itself")
        advice = say(text, advice=advice, strikers=quoted([each.entry.name for each in member.strikers]))
    elif member.is_knocked:
        text = phrase("{advice}. It lies still until it is struck, so only its impacts could be nudged")
        advice = say(text, advice=advice)
    return say(
        'No shot of "{name}" was found that {wanted}. {closest}. {advice}',
        name=shot.name,
        wanted=wanted,
        closest=closest,
        advice=advice,
    )


def advice_for(member: Member, pin: ReadPin | None, remedy: Remedy | None, clock: Clock) -> str:
    """Returns which limit would help, or else what to try."""
    if remedy is None and pin is None and member.thrown_by:
        return say("No wider limit helps. Put a Hold on the first frame, and another on the frame after the last")
    if remedy is None and pin is None:
        return energy_advice(member) or say("No wider limit helps. Move the body, or give the loop another length")
    if remedy is None:
        is_solid = pin and pin.kind == "REST" and pin.name in member.entry.world.names
        other = (
            say("To end inside the target, make it a Trigger")
            if is_solid
            else say("Move the target, or an earlier pin")
        )
        other = say("Raise Max Impacts, or move the target") if member.entry.body.max_impacts else other
        return say("No wider limit helps. {other}", other=other)
    angle = say("Nudge Angle to {angle}°", angle=math.ceil(_SPARE * math.degrees(remedy.angle)))
    bounce = say("Nudge Bounciness to {share:g}", share=math.ceil(100.0 * _SPARE * remedy.bounce) / 100.0)
    return {
        Limit.LAUNCH: say("Tick Change Launch"),
        Limit.SPIN: say("Tick Change Spin"),
        Limit.ANGLE: say("Raise {limit}", limit=angle),
        Limit.BOUNCE: say("Raise {limit}", limit=bounce),
        Limit.NUDGES: say("Raise {limit}, and {other}", limit=angle, other=bounce),
        Limit.TIME: say("It can be met on frame {frame:.1f}, so move the pin in time", frame=clock.frame(remedy.time)),
    }[remedy.limit]
