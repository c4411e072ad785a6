"""Sets the solver its problems: the flights of some bodies, what it may change about them, and their goals."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...physics import Arc, Entry, Simulation, Trajectory
from ...physics.aim.director import Problem
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.core.vectors import ZERO, Vec, add, as_vec, multiply
from ...physics.goals.flights import Controls, Flight
from ...physics.goals.points import Goal
from ...physics.goals.seams import SeamGoal
from ...physics.goals.trials import Reach, Trial, Trials
from ..animation.clock import Clock
from ..inputs.pins import ReadPin
from ..inputs.shot import Shot
from ..properties.pin_settings import pack_nudges
from ..simulate.pin_goals import goal_of, pinned_flights
from ..simulate.solving import flights_in, traveller_of

# In seconds: a body without speed is watched for so long, to tell whether it lies still.
_WATCHED = 0.25
# In radii: it does if it moves by less.
_STILL = 0.05


@dataclass(eq=False)
class Member:
    """One flight of a body, with its pins, and the controls that the solver has for it so far."""

    shot: Shot
    pins: list[ReadPin]
    #: The hold that stores its launch and nudges. Without one, the body's own settings do.
    thrown_by: ReadPin | None
    #: As it would be if its launch and its spin might be changed.
    unlocked: Flight
    present: Controls
    controls: Controls
    #: The body's first flight, if this is the last of a loop.
    loops_to: "Member | None" = None
    strikers: Sequence["Member"] = ()
    #: It lies still until something else moves it, and so is not launched itself.
    is_knocked: bool = False

    @property
    def entry(self) -> Entry:
        return self.unlocked.entry

    @property
    def has_goals(self) -> bool:
        return bool(self.pins or self.loops_to)

    def flight(self) -> Flight:
        """Returns it with the limits that its body's settings give."""
        settings, flight = self.shot.settings, self.unlocked
        if self.is_knocked:
            return replace(flight, stored=None, may_spin=False)
        stored = flight.stored if settings.solve_launch or self.thrown_by else None
        return replace(flight, stored=stored, may_spin=flight.may_spin and settings.solve_spin)

    def store(self) -> None:
        """Writes the controls that have changed to the body's settings, or to its hold's."""
        settings, controls, present = self.shot.settings, self.controls, self.present
        owner: Any = settings.pins[self.thrown_by.number] if self.thrown_by else settings
        if controls.launch != present.launch and self.thrown_by:
            owner.launch = controls.launch
        elif controls.launch != present.launch:
            direction, settings.speed = self.shot.launcher.settings_for(controls.launch)
            settings.direction = direction if any(direction) else settings.direction
        if controls.spin != present.spin:
            owner.spin = controls.spin
        if controls.nudges != present.nudges:
            owner.nudges_json = pack_nudges(controls.nudges)


#: For each flight, some others.
Meetings = dict[Member, list[Member]]
Paths = dict[Member, Trajectory]


def members_of(group: Sequence[Shot], clock: Clock, directed: Sequence[Object]) -> list[Member]:
    """Returns the flights of bodies that may meet. Only the `directed` ones get their goals and may be nudged."""
    members = []
    for shot, entries in flights_in(group, clock):
        own: list[Member] = []
        for entry, (pins, hold) in zip(entries, pinned_flights(shot, shot.entry(clock).start), strict=False):
            traveller_of(shot, entry)
            own.append(_member(shot, entry, pins if shot.obj in directed else [], hold, not own, clock))
        if shot.obj in directed and shot.settings.loops() and _is_free_at_the_seam(shot, clock):
            own[-1].loops_to = own[0]
        members += own
    return members


def _is_free_at_the_seam(shot: Shot, clock: Clock) -> bool:
    entry = shot.entry(clock)
    has_all_holds = len(shot.holds) == sum(pin.kind == "HOLD" for pin in shot.pins)
    is_held = shot.holds and (shot.holds[0].start <= entry.start or shot.holds[-1].end >= entry.end)
    return has_all_holds and not is_held


def _member(shot: Shot, entry: Entry, pins: list[ReadPin], by: ReadPin | None, is_first: bool, clock: Clock) -> Member:
    settings, launcher, body = shot.settings, shot.launcher, entry.body
    _, carried, turned = by.hold.release() if by and by.hold else (ZERO, ZERO, ZERO)
    stored: Callable[[Vec], Vec]
    if is_first:
        launch, spin, by = launcher.launch(settings.direction[:], settings.speed), shot.body.mode.spin, None
        inherited = add(launcher.inherited, carried)

        def stored(launch: Vec) -> Vec:
            return add(launcher.velocity(*launcher.settings_for(launch)), carried)
    else:
        assert by and by.hold
        launch, spin, inherited = by.hold.launch, by.hold.spin, carried

        def stored(launch: Vec) -> Vec:
            return add(as_vec(np.array(launch, np.float32).tolist()), carried)

    if pins and pins[-1].kind == "HOLD" and not pins[-1].hold and (release := settings.pins[pins[-1].number].end_frame):
        entry = entry._replace(end=min(entry.end, clock.time(release)))
    limits = (settings.nudge_angle, settings.nudge_bounce) if pins or settings.loops() else (0.0, 0.0)
    flight = Flight(entry, stored, multiply(inherited, body.free), turned, None, body.mode.has_spin, *limits)
    if body.solid and body.solid.joint and body.solid.joint.is_hinge:
        flight = replace(flight, stored=None)
    controls = Controls(launch, body.velocity, spin if body.mode.has_spin else ZERO, body.nudges)
    return Member(shot, pins, by, flight, controls, controls)


def has_solids(members: Sequence[Member]) -> bool:
    return any(member.shot.solid for member in members)


def present_trial(members: Sequence[Member]) -> Generator[None, None, Trial | None]:
    """Simulates the flights as they are now, unless they are those of one ball."""
    if len({member.shot for member in members}) == 1 and not has_solids(members):
        return None
    trials, everyone = Trials([each.flight() for each in members]), [(n, Reach()) for n in range(len(members))]
    return (yield from trials.run(tuple(each.controls for each in members), everyone))


def meetings_of(members: Sequence[Member], paths: Paths) -> Meetings:
    """Returns for each flight the others that it meets now, or is pinned to strike."""
    met: Meetings = {member: [] for member in members}
    for member, path in paths.items():
        names = {impact.surface for impact in path.impacts}.union(*(pin.names for pin in member.pins))
        met[member] = [other for other in members if other.entry.name in names]
    return met


def choose_strikers(
    members: Sequence[Member], paths: Paths, met: Meetings, selected: Sequence[Object], active: Object | None
) -> None:
    """Gives each body that lies still, and has goals, the flights that are to strike it.

    Those are the ones that strike it now. Without any, they are the selected ones that have no goals of their own, and
    that move or are active. Without those it is launched itself if it may be, and otherwise struck by any selected one.
    Among solids, a body that is moved in the end, as by a row of dominoes, is not launched either.
    """
    is_among_solids = has_solids(members)
    for member in (member for member in members if member.has_goals):
        layers = member.entry.body.layers
        able = [
            each
            for each in members
            if each.shot is not member.shot and each.flight().stored and each.entry.body.layers & layers
        ]
        is_still = _waits(member, paths[member]) if is_among_solids else able and _lies_still(member.entry)
        member.is_knocked = bool(is_among_solids and is_still and _moves_by(member, paths[member], math.inf))
        if able and is_still:
            chosen = [other for other in able if other.shot.obj in selected]
            idle = [other for other in chosen if not other.has_goals]
            member.strikers = (
                [other for other in able if member in met[other] and other.entry.body.velocity != ZERO]
                or [other for other in idle if other.entry.body.velocity != ZERO]
                or [other for other in idle if other.shot.obj == active]
                or ([] if member.flight().stored or member.is_knocked else chosen)
            )


def _waits(member: Member, path: Trajectory) -> bool:
    """Whether a body among solids lies still at first. It may lie on one of them."""
    body = member.entry.body
    until = min([member.entry.start + _WATCHED, *(impact.time for impact in path.impacts[:1])])
    return body.velocity == body.mode.spin == ZERO and not _moves_by(member, path, until)


def _moves_by(member: Member, path: Trajectory, time: float) -> bool:
    places = [arc.position_at(min(arc.duration, time - arc.start)) for arc in path.arcs if arc.start < time]
    return any(math.dist(place, path.arcs[0].position) > _STILL * member.entry.body.radius for place in places)


def _lies_still(entry: Entry) -> bool:
    if entry.body.velocity != ZERO:
        return False
    simulation = Simulation(entry.world, entry.body, _WATCHED, epoch=entry.start)
    start = simulation.position
    for _ in simulation.run():
        pass
    return math.dist(start, simulation.position) <= _STILL * entry.body.radius


def parts_of(members: Sequence[Member], met: Meetings) -> list[list[Member]]:
    """Returns the sets of flights to solve in turn: those that have to do with each other, and then all together.

    A few bodies are far quicker to try than many, and what is found for them usually holds among all.
    Solids share their steps, and may carry a ball without any impact, so among them all are solved together.
    """
    if has_solids(members):
        return [list(members)] * any(member.has_goals for member in members)
    part_of = {member: {member} for member in members}
    for member in members:
        for other in (*member.strikers, *met[member]):
            merged = part_of[member] | part_of[other]
            part_of |= dict.fromkeys(merged, merged)
    parts = {id(part_of[member]): part_of[member] for member in members if member.has_goals}
    ordered = [[member for member in members if member in part] for part in parts.values()]
    is_whole = len({member.shot for member in members}) == 1 or ordered in ([], [list(members)])
    return ordered if is_whole else [*ordered, list(members)]


def problem_of(part: Sequence[Member]) -> tuple[Problem, list[tuple[Member, ReadPin | None]]]:
    """Returns the problem of these flights, and for each goal its flight and its pin. A seam has no pin."""
    flights = [
        replace(member.flight(), strikers=tuple(part.index(striker) for striker in member.strikers)) for member in part
    ]
    # A ball that waits to be struck has least freedom, so it comes first. One that is to strike another comes last.
    names = {member.entry.name for member in part}
    ordered = sorted(part, key=lambda each: (not each.strikers, any(pin.names & names for pin in each.pins)))
    found = [each for member in ordered for each in _goals(member, part)]
    problem = Problem(flights, [goal for goal, _, _ in found], tuple(member.controls for member in part))
    return problem, [(member, pin) for _, member, pin in found]


def _goals(member: Member, part: Sequence[Member]) -> Iterator[tuple[Goal, Member, ReadPin | None]]:
    number, entries = part.index(member), [each.entry for each in part]
    for place, pin in enumerate(member.pins):
        latest = next((later.time for later in member.pins[place:] if later.time is not None), math.inf)
        yield replace(goal_of(pin, member.shot, number, entries), latest=latest), member, pin
    if first := member.loops_to:
        seam = SeamGoal(
            flight=number,
            entry=member.entry,
            target=[Arc(traveller_of(first.shot, first.entry).simulation.position, ZERO)],
            time=member.entry.end,
            leeway=FLOAT32_EPSILON,
            first=None if first is member else first.controls,
            has_spin=member.flight().may_spin,
        )
        yield seam, member, None
