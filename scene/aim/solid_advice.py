"""Why a solid cannot meet a pin, and what to do about it."""

from ...physics import Sphere
from ...physics.aim.director import Failure
from ...physics.core.solid import Solid
from ...physics.core.vectors import ZERO, across, length, sub
from ...physics.goals.points import Goal, ImpactGoal
from ...physics.goals.solid_rest import SolidRestGoal, nearest_approach, resting_faces
from ..base.language import say
from ..base.messages import quoted
from ..inputs.pins import ReadPin
from .pin_problems import Member


def hindrance_to_a_rest(goal: SolidRestGoal, is_all_still: bool) -> str:
    """Returns the remedy for what plainly keeps a solid from resting with its side up, or "" if nothing does."""
    if is_all_still and not goal.entry.world.triangle_count and goal.entry.body.mode.gravity != ZERO:
        return say("It has nothing to land on. Select a floor too, or choose one under Colliders")
    if not goal.has_a_face_for_it:
        return say("It has no face to lie on with that side up. Choose another Side Up")
    if goal.is_on_edge:
        return say("It would have to land on a narrow side, and stay there. Choose another Side Up")
    return _not_to_a_point() if goal.must_turn_over and not (goal.is_anywhere or goal.triggers) else ""


def _not_to_a_point() -> str:
    return say("A solid that tumbles can seldom be steered to a point. Clear the pin's Target, or make that a Trigger")


def hindrance_to_a_solid(solid: Solid, pin: ReadPin, goal: Goal, is_all_still: bool) -> str:
    """Returns the remedy for what plainly keeps a solid from a point that stands still, or "" if nothing does."""
    place, entry, slack = pin.path.arcs[0].position, goal.entry, goal.greatest_miss
    if joint := solid.joint:
        way = sub(place, entry.body.position)
        if length(way if joint.is_hinge else across(way, joint.axis)) > slack:
            return say("Its joint keeps its origin from there. Make the pin a Strike, or set Joint to Free")
        return ""
    if inside := Sphere(entry.world, nearest_approach(entry.body) - 2.0 * slack).touches(place):
        names = quoted(sorted({entry.world.name_of(touch.triangle) for touch in inside}))
        return say("Its centre of mass cannot get so near to {names}: move the target away", names=names)
    furthest = float(resting_faces(solid.shape)[1].max()) if pin.kind == "REST" else solid.shape.reach
    is_in_the_air = is_all_still and not Sphere(entry.world, furthest + slack).touches(place)
    if pin.kind == "REST" and is_in_the_air and entry.body.mode.gravity != ZERO and not entry.body.exposure:
        return say("It cannot lie with its centre of mass so high. Move the target down, or use a Trigger")
    if pin.kind == "IMPACT" and is_in_the_air:
        return say("There is nothing to bounce off there. Move the target to a collider, or make the pin a Pass")
    return ""


def solid_advice(member: Member, failure: Failure) -> str:
    """Returns what to try if a free solid does not land or come to rest as it is to, or "" after any other failure."""
    goal, settings = failure.goal, member.shot.settings
    if (solid := member.shot.solid) and isinstance(goal, ImpactGoal) and failure.miss < solid.shape.reach:
        return say("Where its centre is at an impact depends on how it is turned. Make the pin a Pass or a Strike")
    if not isinstance(goal, SolidRestGoal):
        return ""
    path, flight = failure.reached.trial.paths[goal.flight], member.flight()
    if not (flight.stored or member.strikers or member.is_knocked):
        return say("Tick Change Launch")
    if not path.arcs or not goal.is_at_rest(path):
        return say("Give it more time, or lower its Bounciness")
    if failure.miss and not goal.triggers:
        return _not_to_a_point() if goal.side else say("It seldom stops at one point. Make the target a Trigger")
    if failure.miss:
        return say("Aim it roughly by hand, or make the trigger larger")
    if sum(isinstance(other, SolidRestGoal) for other in failure.reached.goals) > 1:
        return say("Press Solve for fewer at a time, each group on a collision layer of its own")
    if member.is_knocked:
        return say("Raise Nudge Angle, or let it fall further so that it tumbles")
    return say("Throw it harder") if settings.solve_spin else say("Throw it harder, or tick Change Spin")
