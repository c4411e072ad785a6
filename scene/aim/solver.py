"""Aiming by solver, from end to end: read the scene, search, and only then set the launch."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer

from ...physics import Aim, Arc, Search, Solution
from ...physics.aim.search import is_same
from ...physics.core.tolerances import FLOAT32_EPSILON
from ...physics.core.vectors import ZERO, Vec, with_length
from ...physics.core.work import measured
from ...physics.goals.trials import path_without
from ..animation.clock import Clock
from ..animation.timeline import Timeline, time_stretch
from ..base.language import say
from ..base.messages import RefusalError
from ..base.plain_values import plain
from ..base.progress import rescaled
from ..inputs.motion_sampling import sample
from ..inputs.planning import clock_of
from ..inputs.point_tracks import PointTrack
from ..inputs.shot import Shot
from ..pace.time_scale import paced_at_once
from ..probe.animation_probe import AnimationProbe
from ..probe.dependencies import influences, key_frames
from ..probe.selection import Selection
from ..properties.settings import settings_of
from ..revision.bake_island import BakeIsland
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, flights_in, groups_of, solve, traveller_of
from .refusals import advice, can_bend, checked_aim, failure, hindrance_to, struck_names
from .search_cache import RememberedSearch

# The share of the progress bar that reading the scene takes.
_READING = 0.1
# A share of the usual search. A target gets only this if something plainly keeps the body from it, to fail sooner.
_HINDERED_EFFORT = 0.1
# The share of the greatest miss that may come from being early or late, at the shot's mean speed.
_TIMING_SHARE = 0.05
# A count of attempts to make a shot arrive on its frame. They may never converge, so it gives up after these.
_MOST_RETIMINGS = 12
_TIMING = ("use_scene_range", "frame_start", "subframe", "frame_end")


class Aimed(NamedTuple):
    """The shot that the solver has set. `frame` is that of its arrival."""

    body: str
    target: str
    frame: float
    number: int  # among the alternatives, from 1. It is 0 for a solution found from the present aim
    is_only: bool
    leeway: float  # the seconds by which it may be early or late
    strikes: bool


def solve_aim(
    scene: Scene, view_layer: ViewLayer, selection: Selection, obj: Object | None, onwards: bool
) -> Generator[float, None, Aimed]:
    """Finds a launch that takes the body to its target and sets it, yielding its progress.

    With `onwards` it takes the solution after the present one. Closed or refusing, it has changed nothing.
    """
    obj, target = checked_aim(obj, selection, scene)
    settings = settings_of(obj)
    # A body that carries the target must keep to its keys, unless it is to be struck.
    struck = [target, *target.children_recursive] if settings.aim_strike else []
    island = BakeIsland(selection, scene, view_layer, left_out=influences(target).difference(struck))
    island.add(obj for obj in struck if settings_of(obj).layers() & settings.layers())
    if not (settings.aim_frame and settings.aim_keep_speed):
        return (yield from _aim_launch(scene, view_layer, island, obj, onwards))
    with ExitStack() as undo:
        for name in ("direction", "spin", *_TIMING):
            undo.callback(setattr, settings, name, plain(getattr(settings, name)))
        # The search gets as many frames as the earliest launch would have.
        clock = clock_of(obj, scene)
        settings.use_scene_range, settings.frame_start = False, clock.start
        settings.frame_end = clock.end + max(clock.start - scene.frame_start, 0)
        first = aimed = yield from _aim_launch(scene, view_layer, island, obj, onwards)
        # Whatever moves is elsewhere at the new time, so the shot is aimed again until it is punctual.
        for _ in range(_MOST_RETIMINGS):
            if not _retime(obj, scene, view_layer, aimed):
                undo.pop_all()
                settings.frame_end = clock.end
                return first._replace(frame=aimed.frame)
            aimed = yield from rescaled(_aim_launch(scene, view_layer, island, obj, False), 1.0, 1.0)
        raise RefusalError(
            say(
                'No time to launch "{name}" was found that takes it to "{target}" on frame {frame}, since what is in '
                "its way moves. Try another frame, or switch off Move Launch in Time",
                name=obj.name,
                target=target.name,
                frame=settings.aim_frame,
            )
        )


def _retime(obj: Object, scene: Scene, view_layer: ViewLayer, aimed: Aimed) -> bool:
    """Moves the launch in time by as much as the shot is early or late. Returns False if there is no need."""
    settings, clock = settings_of(obj), clock_of(obj, scene)
    with closing(Timeline(scene, view_layer)) as timeline:
        clock = paced_at_once(clock, timeline)
    early = clock.to_normal(settings.aim_frame) - clock.to_normal(aimed.frame)
    if abs(early) <= max(aimed.leeway * clock.fps, FLOAT32_EPSILON):
        return False
    start, subframe = divmod(clock.later(clock.start + clock.subframe, early), 1.0)
    if start < min(scene.frame_start * time_stretch(scene), clock.start):
        raise RefusalError(
            say(
                '"{name}" would have to be launched at frame {frame:.2f} to reach "{target}" on frame {arrival}, '
                "before the scene starts. Choose a later frame, or switch off Move Launch in Time",
                name=obj.name,
                frame=start + subframe,
                target=aimed.target,
                arrival=settings.aim_frame,
            )
        )
    settings.frame_start, settings.subframe = int(start), subframe
    return True


def _aim_launch(
    scene: Scene, view_layer: ViewLayer, island: BakeIsland, obj: Object, onwards: bool
) -> Generator[float, None, Aimed]:
    """Sets the direction, and the speed if that is what makes it arrive on time. The island grows as needed."""
    while (aimed := (yield from _aim_within(scene, view_layer, island, obj, onwards))) is None:
        island.widen()
    return aimed


def _aim_within(
    scene: Scene, view_layer: ViewLayer, island: BakeIsland, obj: Object, onwards: bool
) -> Generator[float, None, Aimed | None]:
    """Reads the island's bodies, searches, and sets the launch.

    Returns None, with nothing set, if the solution runs into a baked body outside the island.
    """
    target = settings_of(obj).aim_target
    timeline, settings = Timeline(scene, view_layer), settings_of(obj)
    try:
        shots, clock = yield from rescaled(read_shots(island.selection, timeline, [obj]), 0.0, 0.5 * _READING)
        shot = next(shot for shot in shots if shot.obj == obj)
        if shot.clock.is_frozen(shot.clock.launch, (not settings.aim_keep_speed and settings.aim_frame) or clock.end):
            text = say(
                '"{name}" cannot reach "{target}" while time is frozen. Choose a later frame, or raise Time Scale',
                name=obj.name,
                target=target.name,
            )
            raise RefusalError(text)
        path = yield from rescaled(_target_path(shot, target, timeline, clock), 0.5 * _READING, _READING)
    finally:
        timeline.close()
    groups = yield from rescaled(groups_of(shots, clock), _READING, _READING)
    members = flights_in(next(group for group in groups if any(other.obj == obj for other in group)), clock)
    group, entries = [each for each, own in members for _ in own], [entry for _, own in members for entry in own]
    for member, entry in zip(group, entries, strict=True):
        traveller_of(member, entry)
    shot = next(member for member in group if member.obj == obj)
    launcher, frame = shot.launcher, 0 if settings.aim_keep_speed else settings.aim_frame

    def stored(launch: Vec) -> Vec:
        direction, speed = launcher.settings_for(launch)
        return launcher.velocity(direction, speed if frame else settings.speed)

    due, number = clock.time(frame) if frame else None, group.index(shot)
    struck, up = struck_names(shot, target, group), ZERO if settings.aim_landings else _up(shot)
    if places := [place for place, other in enumerate(group) if other.obj == target]:
        path = yield from measured(path_without(entries, number, places[0]), lambda _: _READING)
    aim = Aim(entries, number, path, settings.aim_bounces, due, settings.speed, launcher.inherited, stored, struck, up)
    aim = replace(aim, may_spin=settings.solve_spin and can_bend(shot))
    hindrance = hindrance_to(shot, aim)
    search = RememberedSearch(aim, _HINDERED_EFFORT if hindrance else 1.0, launcher)
    present = launcher.launch(settings.direction[:], settings.speed)
    found, place, is_only = yield from rescaled(_choose(aim, search, present, onwards), _READING, 1.0)
    if found is None:
        raise RefusalError(f"{failure(shot, target, search.findings)}. {advice(shot, target, aim, hindrance)}")
    if island.has_outsiders:
        trial = [_launched(other, stored(found.launch), found.spin) if other.obj == obj else other for other in shots]
        if (yield from _leaves_island(trial, clock, island, clock.frame(found.time))):
            return None
    if found.launch != present:
        direction, speed = launcher.settings_for(found.launch)
        settings.direction = direction
        if frame:
            settings.speed = speed
    if aim.may_spin:
        settings.spin = found.spin
    return Aimed(shot.name, target.name, clock.frame(found.time), place, is_only, _leeway(aim, found), bool(struck))


def _launched(shot: Shot, velocity: Vec, spin: Vec) -> Shot:
    body = replace(shot.body, mode=shot.body.mode.with_spin(spin))
    return replace(shot, body=body).launched_with(velocity)


def _leaves_island(shots: list[Shot], clock: Clock, island: BakeIsland, before: float) -> Generator[float, None, bool]:
    """Simulates the shots, and returns whether one runs into a baked body outside the island before a frame."""
    for result in solve(shots, clock):
        if isinstance(result, Solved) and island.is_left_by(result, before):
            return True
        yield 1.0
    return False


def _up(shot: Shot) -> Vec:
    """Returns the unit vector against the body's gravity, or zero without gravity."""
    mode = shot.body.mode
    return with_length(mode.gravity, -1.0)


def _leeway(aim: Aim, found: Solution) -> float:
    """Returns the seconds by which a solution may arrive early or late."""
    return _TIMING_SHARE * aim.goal().greatest_miss * (found.time - aim.entry.start) / (found.way or 1.0)


def _on_time(aim: Aim, first: Solution) -> Generator[None, None, Solution | None]:
    """Returns a solution like `first` that strikes the target at the wanted time, or None if it finds none.

    A shot strikes the target before it would reach the target's origin, so it must be due there that much later.
    """
    if not aim.struck or (due := aim.time) is None:
        return first
    found: Solution | None = first
    start, arrival = aim.entry.start, due
    for _ in range(_MOST_RETIMINGS):
        if found is None or abs(found.time - due) <= _leeway(aim, found):
            return found
        arrival = start + (arrival - start) * (due - start) / (found.time - start or due - start)
        found = yield from Search(replace(aim.with_spin(found.spin), time=arrival)).near(found.launch)
    return None


def _target_path(shot: Shot, target: Object, timeline: Timeline, clock: Clock) -> Generator[float, None, list[Arc]]:
    """Returns the path of the target's origin as arcs.

    Where only one frame matters, it stands at that frame's place throughout.
    """
    last = shot.settings.aim_frame or shot.clock.start + 1
    is_sampled = not shot.settings.aim_frame and AnimationProbe().changes(target)
    frames = (shot.clock.start, shot.clock.end) if is_sampled else (last - 1, last)
    track = PointTrack(target, frames, shot.radius, key_frames(influences(target)))
    yield from sample([track], timeline, clock)
    return track.arcs() if is_sampled else [Arc(track.last_place(), ZERO, ZERO, clock.duration)]


def _choose(
    aim: Aim, search: RememberedSearch, present: Vec, onwards: bool
) -> Generator[float, None, tuple[Solution | None, int, bool]]:
    """Picks the solution near the present launch or else the first, or with `onwards` the one after the present.

    Returns the solution, its number, and whether it is known to be the only one.
    """
    if not onwards and present != ZERO and (near := (yield from measured(_solution_near(aim, present), lambda _: 0.0))):
        return near, 0, False
    found: list[Solution] = []
    progress, punctual = 0.0, search.findings.punctual
    for step in search.solutions():
        if not isinstance(step, Solution):
            yield (progress := step)
            continue
        if step.launch not in punctual:
            punctual[step.launch] = yield from rescaled(
                measured(_on_time(aim, step), lambda _: 0.0), progress, progress
            )
        solution = punctual[step.launch]
        if solution is None or any(is_same(solution.launch, other.launch) for other in found):
            continue
        if not onwards or (found and is_same(found[-1].launch, present)):
            return solution, len(found) + 1, False
        found.append(solution)
    if onwards and not found and present != ZERO:
        # The search can miss a shot that Solve made from a rough aim.
        return (yield from measured(_solution_near(aim, present), lambda _: 1.0)), 1, True
    return next(iter(found), None), 1, len(found) == 1 and is_same(found[0].launch, present)


def _solution_near(aim: Aim, present: Vec) -> Generator[None, None, Solution | None]:
    """Returns the solution that the present launch is near to, or None."""
    near = yield from Search(aim).near(present)
    return near and (yield from _on_time(aim, near))
