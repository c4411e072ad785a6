"""Runs the simulator for all the bodies of a bake: those that follow first, and then those that meet together."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from ...physics import Crossing, Crowd, Entry, NoRoomError, Simulation, Trajectory, Traveller, World, crossings, follow
from ...physics.core.vectors import ONES
from ...physics.event_loop.batch import run_in_step
from ...physics.kinematic.moving_ball import MovingBall
from ..animation.timeline import Clock
from ..base.messages import RefusalError, quoted
from ..base.progress import measured
from ..inputs.shot import Shot

_Result = TypeVar("_Result")


class Solved(NamedTuple):
    """Its times count from the body's own first frame."""

    shot: Shot
    trajectory: Trajectory
    crossings: list[Crossing]


def solve(shots: Sequence[Shot], clock: Clock) -> Iterator[Solved | float]:
    """Yields each body's result, and in between how many bodies' worth of work is under way."""
    kinematic_bodies: list[tuple[int, MovingBall]] = []
    yield from _lead(shots, clock, kinematic_bodies)
    others = [shot for shot in shots if not shot.reference_path]
    meeting = interacting(others)
    apart: dict[World, list[Shot]] = {}
    for shot in others:
        if shot in meeting:
            continue
        if _entry(shot, clock, kinematic_bodies).movers:
            yield from _together([shot], clock, kinematic_bodies)
        else:
            apart.setdefault(shot.world, []).append(shot)
    for world, alike in apart.items():
        yield from _apart(world, alike, clock)
    if meeting:
        yield from _together([shot for shot in others if shot in meeting], clock, kinematic_bodies)


def _apart(world: World, shots: list[Shot], clock: Clock) -> Iterator[Solved | float]:
    """For bodies that meet nothing that moves."""
    running: dict[Simulation, Shot] = {}

    def begun(shot: Shot) -> Simulation:
        with _room_for(shot):
            simulation = Simulation(world, shot.body, shot.clock.duration - shot.clock.wait)
        running[simulation], shot.so_far = shot, simulation.trajectory
        return simulation

    for result in run_in_step(world, map(begun, shots)):
        if isinstance(result, Simulation):
            shot = running.pop(result)
            own = result.trajectory.shifted(shot.clock.wait).after_waiting(shot.clock.wait)
            shot.so_far, start = None, clock.time(shot.clock.start)
            shared = result.trajectory.shifted(start + shot.clock.wait) if shot.triggers else None
            yield Solved(shot, own, _crossings(shot, shared, start) if shared else [])
        else:
            yield result


def _lead(
    shots: Sequence[Shot], clock: Clock, kinematic_bodies: list[tuple[int, MovingBall]]
) -> Iterator[Solved | float]:
    """Solves the Follow bodies, and adds those that others will meet to `kinematic_bodies`."""
    met = interacting(shots)
    for shot in shots:
        if shot.reference_path:
            entry = _entry(shot, clock, kinematic_bodies)
            with _room_for(shot):
                trajectory = yield from _shares(follow(entry, shot.reference_path), entry.start, entry.end, 1)
            if shot in met:
                shot.leads = True
                kinematic_bodies.append((shot.body.layers, MovingBall(shot.name, trajectory.arcs, shot.body.radius)))
            yield _solved(shot, trajectory, entry.start)


def group_of(shot: Shot, shots: Sequence[Shot], clock: Clock) -> Generator[float, None, tuple[list[Shot], list[Entry]]]:
    """All that `solve` would simulate together with this one, itself included."""
    kinematic_bodies: list[tuple[int, MovingBall]] = []
    yield from (0.0 for _ in _lead(shots, clock, kinematic_bodies))
    meeting = interacting([other for other in shots if not other.reference_path])
    cast = [other for other in shots if other in meeting] if shot in meeting else [shot]
    entries = [_entry(member, clock, kinematic_bodies) for member in cast]
    for member, entry in zip(cast, entries, strict=True):
        with _room_for(member):
            Traveller(0, entry)
    return cast, entries


def interacting(shots: Sequence[Shot]) -> set[Shot]:
    """Those that share a layer with another."""
    counts = Counter(shot.body.layers for shot in shots)
    shared = {a for a in counts for b, count in counts.items() if a & b and (a != b or count > 1)}
    return {shot for shot in shots if shot.body.layers in shared}


def _entry(shot: Shot, clock: Clock, kinematic_bodies: list[tuple[int, MovingBall]]) -> Entry:
    shot.movers = [
        *shot.movers,
        *(b for layers, b in kinematic_bodies if layers & shot.body.layers and b not in shot.movers),
    ]
    start, end = clock.time(shot.clock.start) + shot.clock.wait, clock.time(shot.clock.end)
    return Entry(shot.name, shot.body, shot.world, shot.movers, start, end)


def _together(
    shots: list[Shot], clock: Clock, kinematic_bodies: list[tuple[int, MovingBall]]
) -> Iterator[Solved | float]:
    travellers = []
    for number, shot in enumerate(shots):
        with _room_for(shot):
            travellers.append(Traveller(number, _entry(shot, clock, kinematic_bodies)))
        shot.so_far = travellers[-1].trajectory
        yield 0.0
    crowd = Crowd(travellers)
    yield from _shares(crowd.run(), min(t.start for t in travellers), max(t.end for t in travellers), len(shots))
    # A run that passed a limit was broken off, and its one finished body gets the refusal.
    for body in [crowd.over_a_limit] if crowd.over_a_limit else travellers:
        shot = shots[body.number]
        shot.company, shot.so_far = travellers if len(travellers) > 1 else (), None
        yield _solved(shot, body.trajectory, clock.time(shot.clock.start))
        shot.company = ()


def _solved(shot: Shot, trajectory: Trajectory, start: float) -> Solved:
    return Solved(shot, trajectory.shifted(-start).after_waiting(shot.clock.wait), _crossings(shot, trajectory, start))


def _crossings(shot: Shot, trajectory: Trajectory, start: float) -> list[Crossing]:
    found = (crossing for trigger in shot.triggers for crossing in crossings(trajectory, shot.radius, trigger))
    return [crossing._replace(time=crossing.time - start) for crossing in found]


def _shares(
    run: Generator[float, None, _Result], start: float, end: float, count: int
) -> Generator[float, None, _Result]:
    return measured(run, lambda time: count * (time - start) / (end - start))


@contextmanager
def _room_for(shot: Shot) -> Iterator[None]:
    try:
        yield
    except NoRoomError as error:
        locks = "" if shot.body.free == ONES else ", unlock an axis"
        raise RefusalError(
            f'"{shot.name}" has no room at frame {shot.clock.start}, where it overlaps {quoted(error.surfaces)}. '
            f"Move it{locks}, or make its radius or margin smaller"
        ) from None
