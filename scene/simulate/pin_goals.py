"""Turns a body's pins and its loop into the solver's goals, flight by flight."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...physics import Entry
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.core.vectors import Vec, as_vec, scale
from ...physics.goals.outlines import Outline
from ...physics.goals.points import Goal, ImpactGoal
from ...physics.goals.regions import RestGoal, StrikeGoal
from ...physics.goals.solid_rest import SolidRestGoal
from ...physics.kinematic.mesh_movers import meshes_named
from ..inputs.pins import ReadPin
from ..inputs.shot import Shot


class PinnedFlight(NamedTuple):
    """The pins of one flight. The last may be the hold that ends it."""

    pins: list[ReadPin]
    #: The hold that it is thrown from, if any.
    thrown_by: ReadPin | None


def pinned_flights(shot: Shot, start: float) -> list[PinnedFlight]:
    """Sorts the pins by the flights of `flights_of`, and leaves out flawed ones. `start` is the time of the launch.

    Pins that come after a hold which the body does not arrive at belong to no flight.
    """
    flights, holds = [PinnedFlight([], None)], list(shot.holds)
    for pin in shot.pins:
        is_start = pin.hold and pin.hold.start <= start
        if not (pin.flaw or is_start):
            flights[-1].pins.append(pin)
        if pin.kind == "HOLD" and not holds:
            break
        if pin.kind == "HOLD":
            holds.pop(0)
            flights[len(flights) - bool(is_start) :] = [PinnedFlight([], pin)]
    return flights


def _in_the_world(side: str, shot: Shot) -> Vec | None:
    """Returns where a side of the object faces at its launch. Its axes have any mirror, unlike those of its solid."""
    if not side:
        return None
    return scale(as_vec(shot.axes[:, "XYZ".index(side[-1])].tolist()), -1.0 if side[0] == "-" else 1.0)


def goal_of(pin: ReadPin, shot: Shot, flight: int, entries: Sequence[Entry]) -> Goal:
    """Returns the goal of a pin, for the flight that has this number among the entries."""
    time = pin.hold.start if pin.hold else pin.time
    given: dict[str, Any] = {"flight": flight, "entry": entries[flight], "target": pin.path.arcs, "time": time}
    given["leeway"] = pin.leeway + FLOAT32_EPSILON
    triggers = [trigger for trigger in shot.triggers if trigger.name in pin.names]
    if pin.kind == "REST" and shot.solid and not shot.solid.joint:
        given |= {"side": _in_the_world(pin.side, shot), "up": shot.up, "is_anywhere": not pin.name}
        return SolidRestGoal(**given, triggers=triggers, radius=shot.radius)
    if pin.kind == "REST":
        return RestGoal(**given, triggers=triggers, radius=shot.radius)
    if pin.kind != "STRIKE":
        return ImpactGoal(**given) if pin.kind == "IMPACT" else Goal(**given)
    surfaces = [surface for surface in shot.world.surfaces if surface.name in pin.names]
    meshes = meshes_named(shot.movers, pin.names) + triggers
    outline = Outline(surfaces, meshes) if surfaces or meshes else None
    struck = [number for number, entry in enumerate(entries) if entry.name == pin.name]
    return StrikeGoal(
        **given, names=pin.names, triggers=triggers, radius=shot.radius, outline=outline, struck_flights=struck
    )
