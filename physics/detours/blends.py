"""Turns a route into motion: straight lines at one speed, and a parabola round each corner."""

from itertools import accumulate, pairwise

from ..core.arcs import Arc
from ..core.vectors import Vec, add, add_scaled, dot, scale, sub, unit
from .terrain import BERTH, Terrain

# In radii: how far before a corner the body begins to turn, at the most.
_WIDEST_TURN = 12.0
# A turn that would touch something is tried again at this share of its width.
_TIGHTER = 0.65
# A count of such tries. The last is taken in any case, since it is too small to matter.
_TRIES = 8
# A share of the berth that is to be left at the middle of a turn.
_KEPT = 0.4
# In radii: a turn that is no wider than this may use up all of the berth.
_SNUG = 1.5
# A count of chords by which a turn is tested.
_CHORDS = 4
# In seconds: a straight part that is shorter than this is only rounding.
_NO_TIME = 1e-9


def timed(terrain: Terrain, corners: list[Vec], leave: Arc, join: Arc) -> list[Arc]:
    """Returns arcs from one state of motion to another, past the corners between the first and the last.

    `leave` and `join` have those states at their starts. Their durations are the times in which the body turns out of
    the first and into the second.
    """
    (_, first, _, leaving, start), (_, last, _, joining, end) = leave, join
    points = [leave.position_at(0.5 * leaving), *corners[1:-1], join.position_at(-0.5 * joining)]
    ways = list(accumulate(map(terrain.distance, points, points[1:]), initial=0.0))
    speed = ways[-1] / (end - start - 0.5 * (leaving + joining))
    times = [start + 0.5 * leaving + way / speed for way in ways]
    # A walker goes by the level part alone. The rest only has to join up.
    low, high = dot(points[0], terrain.up), dot(points[-1], terrain.up)
    heights = (low + (high - low) * way / ways[-1] for way in ways)
    points = [add_scaled(p, terrain.up, height - dot(p, terrain.up)) for p, height in zip(points, heights, strict=True)]
    spans = [b - a for a, b in pairwise(times)]
    velocities = [
        first,
        *(scale(sub(b, a), 1.0 / span) for (a, b), span in zip(pairwise(points), spans, strict=True)),
        last,
    ]
    halves = _half_turns(
        terrain, corners, [span * speed for span in spans], (0.5 * leaving * speed, 0.5 * joining * speed)
    )
    arcs = []
    for number, (point, time, half) in enumerate(zip(points, times, (half / speed for half in halves), strict=True)):
        before, after = velocities[number : number + 2]
        if half:
            bend = scale(sub(after, before), 0.5 / half)
            arcs.append(Arc(add_scaled(point, before, -half), before, bend, 2.0 * half, time - half))
        if number < len(spans) and (straight := spans[number] - half - halves[number + 1] / speed) > _NO_TIME:
            arcs.append(Arc(add_scaled(point, after, half), after, duration=straight, start=time + half))
    return arcs


def _half_turns(terrain: Terrain, corners: list[Vec], lengths: list[float], ends: tuple[float, float]) -> list[float]:
    """Returns how far before and after each corner the body turns. Those of the two ends are given."""
    halves = [ends[0]]
    for number in range(1, len(corners) - 1):
        is_last = number == len(corners) - 2
        room = lengths[number] - ends[1] if is_last else 0.5 * lengths[number]
        half = max(min(lengths[number - 1] - halves[-1], room, _WIDEST_TURN * terrain.radius), 0.0)
        for _ in range(_TRIES):
            if _can_turn(terrain, corners[number - 1], corners[number], corners[number + 1], half):
                break
            half *= _TIGHTER
        halves.append(half)
    return [*halves, ends[1]]


def _can_turn(terrain: Terrain, before: Vec, corner: Vec, after: Vec, half: float) -> bool:
    """Whether the parabola that begins and ends so far from a corner is clear."""
    back, on = (
        scale(sub(end, corner), half / (terrain.distance(corner, end) or half or 1.0)) for end in (before, after)
    )
    place = terrain.go(before, add_scaled(corner, back, 1.0)).place
    for share in (number / _CHORDS for number in range(1, _CHORDS + 1)):
        reach = terrain.go(place, add_scaled(add_scaled(corner, back, (1.0 - share) ** 2), on, share**2))
        if reach.share < 1.0 or reach.toll:
            return False
        place = reach.place
        if share == 0.5 and half > _SNUG * terrain.radius:
            inward = terrain.go(place, add_scaled(place, unit(add(back, on)), _KEPT * BERTH * terrain.radius))
            if inward.share < 1.0 or inward.toll:
                return False
    return True
