"""Finds where sliding has left a Follow body stuck."""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.arcs import position_on, velocity_on
from ..core.model import Follow, Outcome, Trajectory
from ..core.vectors import Vec, across, dot, length, sub
from ..stepped.dynamic_body import Entry
from .path_table import PathTable

# In radii: a body that has had to wait is stuck once it is this far behind its place on the path.
_FAR_BEHIND = 4.0
# A share of its path's speed, below which it is waiting.
_SLOW = 0.25
# In radii: a mover this near to the centre may be what it waits for.
_BESIDE = 1.1
# In radii: a walker is on another floor if it is so much higher or lower, besides a step.
_ANOTHER_FLOOR = 2.0


class Blockage(NamedTuple):
    """A time in which a body does not get where its path goes, as rows of that path's table."""

    since: int  # it was last on its path
    noticed: int
    until: int
    #: Whether it is only on another floor than its keys say, which is no fault if there is no way there.
    is_about_floor: bool = False


def blockages(entry: Entry, mode: Follow, table: PathTable, path: Trajectory, up: Vec) -> list[Blockage]:
    """Returns the blockages of a trajectory in time order. `up` is zero for a body that flies."""
    found = [*_at_walls(entry, table, path, up), *_on_wrong_floors(entry, mode, table, path, up)]
    return sorted(found, key=lambda blockage: blockage.noticed)


def _at_walls(entry: Entry, table: PathTable, path: Trajectory, up: Vec) -> Iterator[Blockage]:
    """Yields the times in which it waits at something that stands still, or is held or far behind at the end."""
    radius = entry.body.radius
    for number, (start, end) in enumerate(path.held, 1):
        first, last = table.row_at(start), min(table.row_at(end) + 1, table.last)
        has_waited, lag = False, 0.0
        for row in range(first + 1, last + 1):
            time = table.time(row)
            place, speed = position_on(path.arcs, time), length(velocity_on(path.arcs, time))
            lag = length(across(sub(place, table.point(row)), up))
            if not has_waited and lag > radius and speed < _SLOW * table.top_speed(first, row):
                has_waited = not any(mover.touches(place, time, _BESIDE * radius) for mover in entry.movers)
            if has_waited and lag > _FAR_BEHIND * radius:
                yield Blockage(first, row, last)
                break
        else:
            if number == len(path.held) and path.outcome is Outcome.STUCK:
                yield Blockage(first, min(table.row_at(path.outcome_time) + 1, last), table.last)
            elif last == table.last and lag > _FAR_BEHIND * radius and not entry.movers:
                # It has slid free, but too late to catch up.
                yield Blockage(first, min(first + 1, last), last)


def _on_wrong_floors(entry: Entry, mode: Follow, table: PathTable, path: Trajectory, up: Vec) -> Iterator[Blockage]:
    """Yields the stretches at whose end a walker is still falling, or has not gone up or down as its keys have."""
    gap = floor_gap(entry.body.radius, mode)
    for first, last in zip(table.waypoints, table.waypoints[1:] if any(up) else (), strict=False):
        time = table.time(last)
        above = dot(sub(position_on(path.arcs, time), table.point(last)), up)
        falling = max(-dot(velocity_on(path.arcs, time), up), 0.0)
        has_fallen = falling**2 > 2.0 * length(mode.gravity) * gap and above < 0.0
        if abs(above) > gap and (has_fallen or changes_floor(table, first, last, up, gap)):
            until = table.last if table.ways[last] == table.ways[-1] else last
            yield Blockage(last, last, until, is_about_floor=True)


def floor_gap(radius: float, mode: Follow) -> float:
    """Returns the difference in height from which on two places count as on different floors."""
    return _ANOTHER_FLOOR * radius + mode.step_height


def changes_floor(table: PathTable, first: int, last: int, up: Vec, gap: float) -> bool:
    """Whether the path is keyed to go to another floor between two rows."""
    return abs(dot(sub(table.point(last), table.point(first)), up)) > gap
