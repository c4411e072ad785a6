"""Solves a camera that keeps a subject in sight, and words what it has to tell."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from bpy.types import Object

from ...physics import Arc, Entry, Trajectory
from ...physics.core.arcs import number_at, parabola_through
from ...physics.core.vectors import ZERO, Vec, add
from ...physics.kinematic.moving_ball import MovingBall
from ...physics.sight.watch import Watched, watch
from ..base.language import say
from ..base.messages import RefusalError, listed_frames
from ..base.notices import Notice
from ..base.tolerances import ON_A_FRAME
from ..inputs.shot import Shot, Subject


def watched(shot: Shot, entry: Entry) -> Generator[float, None, tuple[Shot, Trajectory]]:
    """Repairs the path of a camera whose subject's path is known. Returns the shot with its warnings, and the path."""
    assert shot.subject
    result = yield from watch(entry, shot.reference_path, shot.subject.sight)
    return replace(shot, notices=[*shot.notices, *_warnings(shot, shot.subject.name, result)]), result.trajectory


def _warnings(shot: Shot, subject: str, result: Watched) -> Iterator[Notice]:
    hidden, too_near = ([(shot.shared.frame(a), shot.shared.frame(b)) for a, b in times] for times in result[1:])
    if hidden:
        text = say(
            '"{name}" cannot keep "{subject}" in sight in frames {frames}. '
            "Lower Least Distance or Radius, or lead its path another way",
            name=shot.name,
            subject=subject,
            frames=listed_frames(hidden),
        )
        yield Notice(say("Loses sight of {subject}", subject=subject), text, hidden[0][0])
    if too_near:
        text = say(
            '"{name}" has no room at Least Distance from "{subject}" in frames {frames}, and comes nearer. '
            "Lower that or Radius, or lead its path another way",
            name=shot.name,
            subject=subject,
            frames=listed_frames(too_near),
        )
        yield Notice(say("Too near to {subject}", subject=subject), text, too_near[0][0])


def after_carrier(shot: Shot, solved: Mapping[Object, tuple[Shot, Trajectory]]) -> Shot:
    """Returns a camera's shot with its subject's path, and with the `solved` bodies on its layers among its movers."""
    subject = shot.subject
    assert subject and subject.carrier
    if subject.carrier not in solved:
        raise RefusalError(
            say(
                '"{name}" and "{other}" each wait for the path of a subject. Bake one of them first, by itself',
                name=shot.name,
                other=subject.carrier.name,
            )
        )
    sight = subject.sight._replace(subject=_on_clock_of(shot, *solved[subject.carrier], subject.sight.subject))
    met = ((other, path) for other, path in solved.values() if other.body.layers & shot.body.layers)
    balls = [
        MovingBall(other.name, _on_clock_of(shot, other, path), other.body.radius, other.body.segment)
        for other, path in met
    ]
    return replace(shot, subject=Subject(subject.name, sight, None), movers=[*shot.movers, *balls])


def _on_clock_of(camera: Shot, body: Shot, trajectory: Trajectory, offsets: Sequence[Arc] = ()) -> list[Arc]:
    """Returns the path of a solved body on the camera's clock and over its range, with any `offsets` added.

    The times of `trajectory` count from the body's own first frame. Outside its range, the body stands still.
    """
    shared, own, arcs = camera.shared, body.clock, trajectory.arcs
    first, last = camera.clock.start, camera.clock.end
    knots = [own.frame(arc.start) for arc in arcs] + [shared.frame(arc.start) for arc in offsets]
    # A ramp bends the arcs in time, and so does the end of the range.
    knots += [own.end, *(half / 2 for half in range(2 * first, 2 * last) if own.ramp)]
    ends = [float(first)]
    for knot in sorted(knots):
        if ends[-1] + ON_A_FRAME < knot < last - ON_A_FRAME:
            ends.append(knot)
    found = []
    for start, end in pairwise([*ends, last]):
        frames = start, 0.5 * (start + end), end
        places = _on_one_arc(arcs, [own.time(min(max(frame, own.start), own.end)) for frame in frames])
        times = [shared.time(frame) for frame in frames]
        before, middle, after = map(add, places, _on_one_arc(offsets, times) if offsets else [ZERO] * 3)
        found.append(parabola_through(before, middle, after, times[2] - times[0], times[0]))
    return found


def _on_one_arc(arcs: Sequence[Arc], times: list[float]) -> list[Vec]:
    """Returns the places at three times on the arc that holds the middle one, so that a cut at either end stays."""
    arc = arcs[number_at(arcs, times[1])]
    return [arc.position_at(time - arc.start) for time in times]
