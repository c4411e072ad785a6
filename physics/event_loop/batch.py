"""Runs many bodies that do not meet, an arc of each in turn, so that numpy can search for all of them at once."""

from collections.abc import Generator, Iterable, Iterator
from itertools import islice

from ..core.arcs import Arc
from ..geometry.world import World
from ..queries.batch_culling import candidates_for
from .simulator import Simulation

# So many bodies are under way at once. More would hold more trajectories in memory for little gain.
_WINDOW = 256
# With fewer bodies than this, numpy's overhead makes a search for each the quicker way.
_FEWEST_BODIES = 12
# The same holds in a world of fewer triangles than this.
_FEWEST_TRIANGLES = 24
# An arc that passes more nodes of the tree than this is swept by itself, since that can stop at the first hit.
_MOST_NODES = 200
# Past this many arcs in all, the longest is finished first. That bounds memory, and finds a runaway soon.
_MOST_ARCS = 150_000
# Bodies between two chances to show progress or to cancel.
_BODIES_BETWEEN_YIELDS = 16


def run_in_step(world: World, simulations: Iterable[Simulation]) -> Iterator[Simulation | float]:
    """Runs the simulations, and yields each when it has ended. In between it yields how much work is under way.

    That is counted in bodies. The trajectories are those that `Simulation.run` gives, to the last bit.
    """
    waiting = iter(simulations)
    # Bodies are often alike, so the first shows by itself whether they are over a limit.
    for simulation in islice(waiting, 1 if world.triangle_count >= _FEWEST_TRIANGLES and not world.instances else None):
        yield from _alone(simulation)
    running: list[Simulation] = []
    while True:
        if sum([len(simulation.trajectory.arcs) for simulation in running]) > _MOST_ARCS:
            running.sort(key=lambda simulation: len(simulation.trajectory.arcs))
            yield from _alone(running.pop())
            continue
        for simulation in islice(waiting, _WINDOW - len(running)):
            running.append(simulation)
            yield 0.0
        if len(running) < _FEWEST_BODIES:
            break
        running = yield from _round(world, running)
    for simulation in running:
        yield from _alone(simulation)


def _alone(simulation: Simulation) -> Iterator[Simulation | float]:
    yield from (simulation.share for _ in simulation.run())
    yield simulation


def _round(world: World, running: list[Simulation]) -> Generator[Simulation | float, None, list[Simulation]]:
    """Takes one round of each simulation. Returns those that go on."""
    moving: list[Simulation] = []
    arcs: list[Arc] = []
    for number, simulation in enumerate(running):
        if arc := simulation.plan():
            moving.append(simulation)
            arcs.append(arc)
        elif simulation.has_ended:
            yield simulation
        if number % _BODIES_BETWEEN_YIELDS == 0:
            yield 0.0
    if arcs:
        found = candidates_for(world, arcs, [simulation.sphere.reach for simulation in moving], _MOST_NODES)
        hits = []
        for simulation, arc, candidates in zip(moving, arcs, found, strict=True):
            sphere = simulation.sphere
            hits.append(sphere.sweep(arc) if candidates is None else sphere.sweep_among(arc, candidates))
            if candidates is None:
                yield 0.0
        for simulation, arc, hit in zip(moving, arcs, hits, strict=True):
            simulation.travel(arc, hit)
    yield from (simulation for simulation in moving if simulation.has_ended)
    running = [simulation for simulation in running if not simulation.has_ended]
    yield sum(simulation.share for simulation in running)
    return running
