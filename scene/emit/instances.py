"""Simulates the bodies of an emission without an object for each, and keeps their motion as spans."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics import Trajectory
from ...physics.core.arrays import Floats
from ...physics.core.solid import Solid
from ...physics.core.vectors import as_vec
from ...physics.core.work import measured
from ...physics.fit.spans import Shape, Span, Spline, Values
from ..animation.clock import Clock
from ..animation.ramped_spans import along_ramp
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.limits import LAST_FRAME, MOST_INSTANCE_SPANS
from ..base.messages import RefusalError
from ..base.progress import rescaled
from ..base.rotations import nearest_values, turn_matrix
from ..inputs.launching import check_precision
from ..inputs.shot import Shot
from ..keys.path_keys import exact_spans, on_ramp, table_of
from ..keys.rotation_keys import RotationKeys
from ..keys.solid_keys import SolidFitter
from ..probe.selection import Selection
from ..simulate.diagnostics import diagnose
from ..simulate.reading import read_shots
from ..simulate.solving import Solved, solve
from .launches import Launch
from .objects import set_launch
from .solids import SolidCopies

# In frames: beyond any that Blender can show, so that a span which reaches it never ends.
_ALWAYS = 2.0 * LAST_FRAME
# The share of the progress that reading the scene takes.
_READING_SHARE = 0.1
# A count of bodies. Once so many are done, their spans give an estimate for all, so that a refusal can come early.
_BODIES_FOR_ESTIMATE = 200
# A factor: the estimate must pass the limit by this, or its error could refuse an emission that would fit.
_ESTIMATE_MARGIN = 1.5
# A share of its size: how far a shrinking instance may stray along a speed ramp.
_SIZE_STRAY = 2e-3


class InstanceChannel(NamedTuple):
    """Cubic Bezier spans of three values."""

    frames: Floats  # n + 1
    controls: NDArray[np.float32]  # (n, 4, 3)


class EmittedInstances(NamedTuple):
    """The motion of all instances. `middle` is the sphere's centre in the shape's own space."""

    #: Three for each body: its centre, its XYZ Euler rotation, and its scale.
    channels: list[InstanceChannel]
    #: For each body, the frames of its launch and its end.
    lives: Floats
    middle: Floats
    radius: float  # the largest, or the furthest reach of a solid
    impacts: int
    warnings: list[str]


def solve_instances(
    template: Any,
    launches: Sequence[Launch],
    extent: Floats | None,
    shrink: float,
    selection: Selection,
    timeline: Timeline,
) -> Generator[float, None, EmittedInstances]:
    """Simulates a body for each launch and returns their motion, yielding its progress.

    `template` is the one body of `selection`. `extent` is the size of its bounds, if its radius goes by them.
    """
    # The smallest body decides how finely moving colliders are sampled.
    smallest = min(launches, key=lambda launch: (launch.radius, abs(launch.scale[0])))
    if extent is not None:
        smallest = min(launches, key=lambda launch: float((extent * np.abs(launch.scale)).max()))
    frames = min(launch.clock.start for launch in launches), max(launch.clock.end for launch in launches)
    set_launch(template, smallest._replace(clock=smallest.clock.over(*frames)))
    (model,), clock = yield from rescaled(read_shots(selection, timeline), 0.0, _READING_SHARE)
    timeline.restore()
    shots, copies = [], SolidCopies(model)
    for launch in launches:
        shots.append(_shot_for(launch, model, extent, clock, copies.solid_for(launch)))
        yield _READING_SHARE
    found: dict[str, list[InstanceChannel]] = {}
    impacts = spans = 0
    shown = _READING_SHARE
    for result in solve(shots, clock):
        if isinstance(result, Solved):
            found[result.shot.name] = channels = yield from measured(_channels(result, shrink), lambda _: shown)  # noqa: B023
            impacts += len(result.trajectory.impacts)
            spans += sum(len(channel.controls) for channel in channels)
            _check_span_count(spans, len(found), len(shots))
        done = len(found) + (0.0 if isinstance(result, Solved) else result)
        shown = max(shown, min(_READING_SHARE + (1.0 - _READING_SHARE) * done / len(shots), 1.0))
        yield shown
    warnings = [notice.text for shot in (model, *shots) for notice in shot.notices if notice.is_warning]
    lives = np.array([(shot.clock.start + shot.clock.subframe, shot.clock.end) for shot in shots])
    channels = [channel for shot in shots for channel in found[shot.name]]
    radius = max(shot.solid.shape.reach if shot.solid else shot.radius for shot in shots)
    return EmittedInstances(channels, lives, model.middle, radius, impacts, warnings)


def _shot_for(launch: Launch, model: Shot, extent: Floats | None, clock: Clock, solid: Solid | None) -> Shot:
    """Makes one instance's shot from the template's."""
    mode = model.pose.rotation_mode
    radius = solid.shape.half_thickness if solid else launch.sphere_radius(extent, mode)
    margin = 0.0 if solid else model.settings.margin
    pose = replace(
        model.pose, location=np.array(launch.location), rotation=launch.rotation, scale=np.array(launch.scale)
    )
    centre, velocity = (
        as_vec(pose.centre(model.middle).tolist()),
        model.launcher.velocity(launch.direction, launch.speed),
    )
    if mode != "XYZ":
        euler = nearest_values(turn_matrix(launch.rotation, mode), "XYZ", (0.0, 0.0, 0.0))
        pose = replace(pose, rotation=euler, rotation_mode="XYZ")
    shot = replace(
        model,
        name=launch.name,
        clock=launch.clock,
        notices=[],
        pose=pose,
        radius=radius,
        solid=solid,
        body=replace(model.body, position=centre, velocity=velocity, radius=radius + margin, solid=solid),
        launched=clock.time(launch.clock.start),
        is_instance=True,
    )
    check_precision(shot, centre, launch.clock.start)
    return shot


def _channels(solved: Solved, shrink: float) -> Generator[None, None, list[InstanceChannel]]:
    """Returns one instance's three channels: its centre, its rotation and its scale."""
    shot, trajectory = solved.shot, solved.trajectory
    settings, clock, pose = shot.settings, shot.clock, shot.pose
    diagnose(shot, trajectory)
    motion = yield from (_solid_motion if shot.body.solid else _sphere_motion)(shot, trajectory)
    launch = clock.start + clock.subframe
    sizes = tuple(pose.scale), tuple(pose.scale * (1.0 - shrink))
    shrinking = [Span.straight(clock.to_normal(launch), clock.to_normal(clock.end), *sizes)]
    sizing = _of_spans(along_ramp(shrinking, clock, _SIZE_STRAY * np.abs(pose.scale).max(), (launch, clock.end)))
    channels = [_starting_at(launch, channel) for channel in (*motion, sizing)]
    return channels if settings.use_hide else [_held_for_ever(channel) for channel in channels]


def _sphere_motion(shot: Shot, trajectory: Trajectory) -> Generator[None, None, list[InstanceChannel]]:
    """Returns the channels of a sphere's centre and of its rotation."""
    table = table_of(trajectory)
    path = on_ramp(normal_path := exact_spans(trajectory, table, shot), shot)
    rotation = RotationKeys(shot, trajectory, table, normal_path)
    spline = yield from rotation.exact([span for span in path if span.end > span.start])
    return [_of_spans(path), _of_spline(spline) if spline else _constant(shot.pose.rotation, shot.clock)]


def _solid_motion(shot: Shot, trajectory: Trajectory) -> Generator[None, None, list[InstanceChannel]]:
    """Returns the channels of a solid's centre of mass and of its rotation: the keys of one with its origin there."""
    pose = replace(shot.pose, location=np.array(shot.body.position))
    fitter = SolidFitter(replace(shot, pose=pose, middle=np.zeros(3)), trajectory)
    yield from fitter.exact()
    return [*map(_of_spline, fitter.splines.values())]


def _of_spans(spans: Sequence[Span]) -> InstanceChannel:
    controls = [[span.first] * 4 if span.shape is Shape.HELD else span.controls for span in spans]
    return InstanceChannel(np.array([*(span.start for span in spans), spans[-1].end]), np.array(controls, np.float32))


def _of_spline(spline: Spline) -> InstanceChannel:
    controls = spline.controls.transpose(2, 0, 1).astype(np.float32)
    held = spline.shapes == Shape.HELD.value
    controls[held] = controls[held, :1]
    return InstanceChannel(spline.times, controls)


def _constant(values: Values, clock: Clock) -> InstanceChannel:
    return InstanceChannel(np.array((clock.start, clock.end), np.float64), np.array([[values] * 4], np.float32))


def _starting_at(frame: float, channel: InstanceChannel) -> InstanceChannel:
    """Returns the channel with all earlier frames moved up to `frame`.

    Until its launch a body stands still, so no motion is lost.
    """
    frames = np.maximum(channel.frames, frame)
    frames[0] = frame
    return InstanceChannel(frames, channel.controls)


def _held_for_ever(channel: InstanceChannel) -> InstanceChannel:
    """Returns the channel with a constant span before it and after it, so that the instance always shows."""
    frames, controls = channel
    before, after = (np.broadcast_to(value, (1, 4, 3)) for value in (controls[0, 0], controls[-1, 3]))
    return InstanceChannel(np.concatenate([[-_ALWAYS], frames, [_ALWAYS]]), np.concatenate([before, controls, after]))


def _check_span_count(spans: int, done: int, count: int) -> None:
    """Refuses if the `spans` of `done` bodies are over the limit, or those of all `count` clearly will be."""
    expected = spans * count // done
    if spans > MOST_INSTANCE_SPANS or (
        done >= _BODIES_FOR_ESTIMATE and expected > _ESTIMATE_MARGIN * MOST_INSTANCE_SPANS
    ):
        raise RefusalError(
            say(
                "Its instances would need about {expected:,} spans of motion, over the limit of {limit:,}. "
                "Lower Count, Lifetime or Speed",
                expected=expected,
                limit=MOST_INSTANCE_SPANS,
            )
        )
