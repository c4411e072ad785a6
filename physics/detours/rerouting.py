"""Lets a body follow its path, and gives that path a detour wherever the body gets stuck."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.arcs import Arc
from ..core.model import Follow, Outcome, Trajectory, merged_times
from ..core.vectors import scale, unit
from ..core.work import measured
from ..stepped.dynamic_body import Entry
from .blockages import blockages
from .detour import Detour, DetourPlanner
from .path_table import PathTable

# A count: the most detours of one body between two cuts. Each makes it follow its whole path again.
_MOST_DETOURS = 50
# A count: the most queries of the obstacles in the search for a body that would be stuck for good. They take some 10 s.
_MOST_QUERIES = 400_000
# The same for one that would get free again by itself.
_FEWER_QUERIES = 50_000
# A count: after so many searches in vain it looks for a way only if the body is stuck for good.
_MOST_FAILURES = 3

#: Returns the trajectory along a reference path, and meanwhile yields the time reached.
Following = Callable[[Follow, Sequence[Arc]], Generator[float, None, Trajectory]]


class Rerouted(NamedTuple):
    """A reference path with its detours, and the trajectory along that."""

    mode: Follow
    reference: Sequence[Arc]
    trajectory: Trajectory
    detours: list[Detour]
    missed_floors: list[float]

    def noted_on(self, trajectory: Trajectory) -> Trajectory:
        """Adds the detours to a trajectory's records. They count as times in which it is off its path."""
        windows = [(detour.start, detour.end) for detour in self.detours]
        if windows:
            trajectory.held = merged_times(trajectory.held + windows)
            trajectory.stepped = merged_times(trajectory.stepped + windows)
            trajectory.detours = merged_times(trajectory.detours + windows)
        trajectory.short_by = self.detours[-1].short_by if self.detours else 0.0
        trajectory.missed_floors = self.missed_floors
        return trajectory


def rerouted(entry: Entry, mode: Follow, wish: Sequence[Arc], follow: Following) -> Generator[float, None, Rerouted]:
    """Follows a path without cuts, with detours if the mode takes those. It yields the time reached."""
    found = Rerouted(mode, wish, (yield from follow(mode, wish)), [], [])
    up, failures, earliest, given_up = scale(unit(mode.gravity), -1.0), 0, entry.start, -1.0
    while mode.takes_detours and len(found.detours) < _MOST_DETOURS and _may_be_blocked(found.trajectory, any(up)):
        table = PathTable(found.reference, entry.body.radius, up)
        if not found.detours:
            mode = replace(mode, own_pace=table.top_speed(0, table.last))
        planner, detour = DetourPlanner(entry, mode, found.reference, table, found.trajectory), None
        for blockage in blockages(entry, mode, table, found.trajectory, up):
            if table.time(blockage.noticed) > max(earliest, given_up) and (
                failures < _MOST_FAILURES or blockage.until == table.last
            ):
                work = planner.plan(
                    blockage, earliest, _MOST_QUERIES if blockage.until == table.last else _FEWER_QUERIES
                )
                if detour := (yield from measured(work, lambda _: entry.start)):
                    break
                if blockage.is_about_floor and planner.has_searched:
                    found.missed_floors.append(table.time(blockage.noticed))
                failures, given_up = failures + 1, table.time(blockage.until)
        if not detour:
            break
        trajectory = yield from follow(mode, detour.reference)
        found = Rerouted(mode, detour.reference, trajectory, [*found.detours, detour], found.missed_floors)
        earliest = detour.searched
    return found


def _may_be_blocked(trajectory: Trajectory, walks: bool) -> bool:
    return trajectory.outcome in (Outcome.FINISHED, Outcome.STUCK) and bool(trajectory.held or walks)
