"""Runs the simulator for all the bodies of a bake: those that follow first, and then those that meet together."""

import math
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from ...physics import Crossing, Crowd, Entry, NoRoomError, Simulation, Trajectory, Traveller, World, crossings, follow
from ...physics.core.packed_arcs import unpacked
from ...physics.core.tolerances import SAMPLING
from ...physics.core.vectors import ONES, ZERO
from ...physics.core.work import measured
from ...physics.event_loop.batch import run_in_step
from ...physics.kinematic.capsule_events import as_capsule
from ...physics.kinematic.moving_ball import MovingBall, met_by
from ...physics.multibody.holds import flights_of, held_balls, joined
from ...physics.solids.crossings import solid_crossings
from ..animation.clock import Clock
from ..base.language import say
from ..base.messages import RefusalError, concerning, quoted
from ..base.tolerances import ON_A_FRAME
from ..inputs.shot import LaunchedShot, Shot
from ..pace.ramped_motion import ramped_arcs
from ..sight.watching import after_carrier, watched
from .pin_check import PinCheck
from .work_estimate import WorkEstimate

_Shot = TypeVar("_Shot", bound=LaunchedShot)


class Solved(NamedTuple):
    """One body's result. Its times count from the body's own first frame."""

    shot: Shot  # with its company, and with the Follow bodies among its movers
    trajectory: Trajectory
    crossings: list[Crossing]


#: The trajectories that are still being simulated, on either clock. The preview draws them as they grow.
UnderWay = dict[Shot, Trajectory]
#: The Follow bodies that have been solved, each with its layers. The other bodies cannot move them.
_KinematicBodies = list[tuple[int, MovingBall]]
# In radii: how far a Follow body may be from its path as the others meet it along a speed ramp.
_RETIMING = SAMPLING / 8


def solve(shots: Sequence[Shot], clock: Clock, under_way: UnderWay | None = None) -> Iterator[Solved | float]:
    """Yields each body's result, and in between how many bodies' worth of work is under way."""
    waiting, solved = [shot for shot in shots if _waits(shot)], list[Solved]()
    for result in _solve_known(
        [shot for shot in shots if not _waits(shot)], clock, {} if under_way is None else under_way
    ):
        if waiting and isinstance(result, Solved):
            solved.append(result)
        yield result
    yield from _solve_waiting(waiting, solved)


def _waits(shot: Shot) -> bool:
    """Whether it is a camera whose subject gets its path in this bake."""
    return bool(shot.subject and shot.subject.carrier)


def _solve_waiting(waiting: list[Shot], solved: list[Solved]) -> Iterator[Solved | float]:
    """Repairs the paths of the cameras that have waited for their subjects. They give way to all `solved` bodies."""
    while waiting:
        known = {result.shot.obj: result for result in solved}
        shot = next((shot for shot in waiting if shot.subject and shot.subject.carrier in known), waiting[0])
        waiting.remove(shot)
        ready = after_carrier(shot, {obj: result[:2] for obj, result in known.items()})
        entry = ready.entry(ready.shared)
        ready, trajectory = yield from _followed(ready, entry)
        solved.append(_solved(ready, trajectory, entry.start))
        yield solved[-1]


def _followed(shot: Shot, entry: Entry) -> Generator[float, None, tuple[Shot, Trajectory]]:
    """Repairs a Follow body's path. Returns the shot with any warnings about its subject, and the trajectory."""
    with _refusing_if_no_room(shot):
        if shot.subject:
            return (yield from measured(watched(shot, entry), partial(_share_of, entry)))
        return shot, (yield from measured(follow(entry, shot.reference_path), partial(_share_of, entry)))


def _solve_known(shots: Sequence[Shot], clock: Clock, under_way: UnderWay) -> Iterator[Solved | float]:
    """Does what `solve` does, for bodies that wait for no other."""
    others = yield from _solve_followers(shots, clock)
    meeting = interacting(others)
    apart: dict[World, list[Shot]] = {}
    lone_solids = []
    for shot in others:
        if shot in meeting:
            continue
        if shot.body.solid and not shot.settings.is_directed():
            lone_solids.append(shot)
        elif shot.movers or shot.holds or shot.body.solid:
            yield from _solve_together([shot], clock, under_way)
        else:
            apart.setdefault(shot.world, []).append(shot)
    for world, alike in apart.items():
        yield from _solve_apart(world, alike, clock, under_way)
    if lone_solids:
        # They never meet, but many are quicker when they share their steps.
        yield from _solve_together(lone_solids, clock, under_way)
    if meeting:
        yield from _solve_together(_in_order(others, meeting), clock, under_way)


def _in_order(shots: Sequence[Shot], meeting: set[Shot]) -> list[Shot]:
    """Lists the bodies that may meet. Their order decides how a solid tumbles, so with pins it goes by their names."""
    group = [shot for shot in shots if shot in meeting]
    return sorted(group, key=lambda shot: shot.name) if any(shot.solid and shot.pins for shot in group) else group


def _solve_apart(world: World, shots: list[Shot], clock: Clock, under_way: UnderWay) -> Iterator[Solved | float]:
    """Runs bodies that meet nothing that moves, in batches."""
    running: dict[Simulation, Shot] = {}

    def begun(shot: Shot) -> Simulation:
        with _refusing_if_no_room(shot):
            simulation = Simulation(
                world, shot.body, shot.clock.duration - shot.clock.wait, epoch=shot.launched + shot.clock.wait
            )
        running[simulation], under_way[shot] = shot, simulation.trajectory
        return simulation

    for result in run_in_step(world, map(begun, shots)):
        if isinstance(result, Simulation):
            shot = running.pop(result)
            del under_way[shot]
            own = (
                as_capsule(result.trajectory, shot.body, world, ())
                .shifted(shot.clock.wait)
                .after_waiting(shot.clock.wait)
            )
            start = clock.time(shot.clock.start)
            is_directed = shot.settings.is_directed()
            shared = result.trajectory.shifted(start + shot.clock.wait) if shot.triggers or is_directed else None
            if shared and is_directed:
                shot = PinCheck(shot, clock, [shot.entry(clock)], [shared]).finished(shared)
            yield Solved(shot, own, _crossings(shot, shared, start) if shared else [])
        else:
            yield result


def _solve_followers(shots: Sequence[Shot], clock: Clock) -> Generator[Solved | float, None, list[Shot]]:
    """Repairs the Follow bodies' paths in order, each clear of those before it. They go by no speed ramp.

    Returns the other shots, with the Follow bodies that they meet among their movers.
    """
    met, kinematic_bodies, ramped = interacting(shots), _KinematicBodies(), _KinematicBodies()
    for shot in (shot for shot in shots if shot.follows and not _waits(shot)):
        leading = replace(_with_kinematic_bodies(shot, kinematic_bodies), leads=shot in met)
        entry = leading.entry(shot.shared)
        leading, trajectory = yield from _followed(leading, entry)
        if leading.leads:
            kinematic_bodies.append(
                (shot.body.layers, MovingBall(shot.name, trajectory.arcs, shot.body.radius, shot.body.segment))
            )
        if leading.leads and clock.ramp:
            arcs = ramped_arcs(trajectory.arcs, clock, _RETIMING * min(other.radius for other in met))
            ramped.append((shot.body.layers, MovingBall(shot.name, arcs, shot.body.radius, shot.body.segment)))
        yield _solved(leading, trajectory, entry.start)
    others = [_with_kinematic_bodies(shot, ramped or kinematic_bodies) for shot in shots if not shot.follows]
    return [_with_unramped(shot, kinematic_bodies) for shot in others] if ramped else others


def groups_of(shots: Sequence[Shot], clock: Clock) -> Generator[float, None, list[list[Shot]]]:
    """Returns the groups of bodies that `solve` would simulate together. Follow bodies are among their movers."""
    others = yield from measured(_solve_followers(shots, clock), lambda _: 0.0)
    meeting = interacting(others)
    groups = [[shot] for shot in others if shot not in meeting]
    return [*groups, _in_order(others, meeting)] if meeting else groups


def flights_in(shots: Sequence[Shot], clock: Clock) -> list[tuple[Shot, list[Entry]]]:
    """Returns each of some bodies that may meet with its flights. Those that are held are among the others' movers."""
    held = [(shot, held_balls(shot.entry(clock), shot.holds)) for shot in shots if shot.holds]
    found = []
    for shot in shots:
        balls = [(other.body.layers, ball) for other, balls in held if other is not shot for ball in balls]
        shot = _with_kinematic_bodies(shot, balls)
        found.append((shot, flights_of(shot.entry(clock), shot.holds)))
    return found


def traveller_of(shot: Shot, entry: Entry, number: int = 0) -> Traveller:
    """Makes the simulator's body for one flight of a shot, and refuses if that has no room to start."""
    with _refusing_if_no_room(shot, shot.clock.frame(entry.start - shot.launched)):
        return Traveller(number, entry)


def interacting(shots: Sequence[_Shot]) -> set[_Shot]:
    """Finds the bodies that share a collision layer with another."""
    counts = Counter(shot.body.layers for shot in shots)
    shared = {a for a in counts for b, count in counts.items() if a & b and (a != b or count > 1)}
    return {shot for shot in shots if shot.body.layers in shared}


def _with_kinematic_bodies(shot: Shot, kinematic_bodies: _KinematicBodies) -> Shot:
    """Returns the shot with the Follow bodies on its layers added to its movers."""
    balls = met_by(shot.body, kinematic_bodies)
    return replace(shot, movers=[*shot.movers, *balls]) if balls else shot


def _with_unramped(shot: Shot, kinematic_bodies: _KinematicBodies) -> Shot:
    """Returns the shot with the Follow bodies on its layers added to its `unramped_movers`."""
    return replace(shot, unramped_movers=[*shot.unramped_movers, *met_by(shot.body, kinematic_bodies)])


def _solve_together(shots: list[Shot], clock: Clock, under_way: UnderWay) -> Iterator[Solved | float]:
    """Runs bodies that may meet each other, or something that moves, on one clock.

    A body that misses a hold flies on, so then all are run again without that hold and the later ones.
    """
    flights, travellers = flights_in(shots, clock), list[Traveller]()
    of_shot: dict[Shot, list[Traveller]] = {}
    for shot, entries in flights:
        of_shot[shot] = [traveller_of(shot, entry, len(travellers) + place) for place, entry in enumerate(entries)]
        travellers += of_shot[shot]
        if entries:
            under_way[shot] = of_shot[shot][0].trajectory
        yield 0.0
    crowd = Crowd(travellers, keeps_packed=True)
    if travellers:
        estimate = WorkEstimate(crowd, travellers, may_settle=len(shots) > 1 and all(map(_slows_down, shots)))
        yield from measured(crowd.run(), lambda time: len(shots) * estimate.share(time))
    company = travellers if interacting(shots) else ()
    for shot, own in of_shot.items():
        under_way.pop(shot, None)
        # A run that passed a limit was broken off, and its one finished body gets the refusal.
        if crowd.over_a_limit and crowd.over_a_limit in own:
            yield _solved(shot, _path_of(crowd.over_a_limit), shot.launched)
            return
    directed = [(shot, entries) for shot, entries in flights if shot.settings.is_directed()]
    paths = {shot: [*map(_path_of, of_shot[shot])] for shot, _ in directed}
    checks = {shot: PinCheck(shot, clock, entries, paths[shot]) for shot, entries in directed}
    met = [checks[shot].holds_met() if shot.holds else 0 for shot in of_shot]
    if met != [len(shot.holds) for shot in shots]:
        fewer = [replace(shot, holds=shot.holds[:count]) for shot, count in zip(shots, met, strict=True)]
        yield from _solve_together(fewer, clock, under_way)
        return
    for shot, own in of_shot.items():
        own_paths = paths.get(shot) or [*map(_path_of, own)]
        whole = joined(shot.entry(clock), shot.holds, own_paths) if shot.holds else own_paths[0]
        finished = checks[shot].finished(whole) if shot in checks else shot
        yield _solved(replace(finished, company=company), whole, shot.launched)


def _path_of(body: Traveller) -> Trajectory:
    return unpacked(body.trajectory, body.has_strides)


def _slows_down(shot: Shot) -> bool:
    """Whether a body loses energy, and meets no collider that could keep it going."""
    mode = shot.body.mode
    return not (shot.movers or mode.is_driven) and mode.restitution < 1.0 and mode.gravity != ZERO


def _solved(shot: Shot, trajectory: Trajectory, start: float) -> Solved:
    """Makes a result from a trajectory on the shared clock. `start` is the time of the body's first frame there."""
    trajectory = as_capsule(trajectory, shot.body, shot.world, shot.movers)
    return Solved(shot, trajectory.shifted(-start).after_waiting(shot.clock.wait), _crossings(shot, trajectory, start))


def _crossings(shot: Shot, trajectory: Trajectory, start: float) -> list[Crossing]:
    """Finds where a trajectory on the shared clock enters and leaves triggers, with times counted from `start`."""
    solid, found = shot.body.solid, []
    for trigger in shot.triggers:
        found += solid_crossings(trajectory, solid, trigger) if solid else crossings(trajectory, shot.radius, trigger)
    return [crossing._replace(time=crossing.time - start) for crossing in found]


def _share_of(entry: Entry, time: float) -> float:
    """Returns the share of a body's range that has passed by this time."""
    return (time - entry.start) / (entry.end - entry.start)


@contextmanager
def _refusing_if_no_room(shot: Shot, frame: float | None = None) -> Iterator[None]:
    """Turns the physics' `NoRoomError` into a refusal."""
    with concerning(shot.name):
        try:
            yield
        except NoRoomError as error:
            locks = "" if shot.body.free == ONES else say(", unlock an axis")
            raise RefusalError(
                say(
                    '"{name}" has no room at frame {start}, where it overlaps {names}. '
                    "Move it{locks}, or make its radius or margin smaller",
                    name=shot.name,
                    start=shot.clock.start if frame is None else math.floor(frame + ON_A_FRAME),
                    names=quoted(error.surfaces),
                    locks=locks,
                )
            ) from None
