"""Tells of whatever keeps to its own frames and meets a body while time is slowed or frozen."""

from collections.abc import Iterator

from ...physics import Arc, Trajectory
from ...physics.core.arcs import position_on
from ...physics.core.tolerances import NEAR, SHORT_CUT, SKIN
from ...physics.core.vectors import ZERO, length, scale, sub
from ..base.language import say
from ..base.notices import Notice
from ..inputs.shot import Shot

# A share of the normal pace. Below it, a collider that keeps its own pace strikes so much harder that it gets a note.
_SLOWED = 0.5


def about_the_ramp(shot: Shot, trajectory: Trajectory) -> Iterator[Notice]:
    """Yields the notices for a body whose clock has a ramp."""
    yield from _entered_while_frozen(shot, trajectory)
    yield from _left_by_the_hand(shot)
    yield from _struck_while_slowed(shot, trajectory)


def _entered_while_frozen(shot: Shot, trajectory: Trajectory) -> Iterator[Notice]:
    """Warns of each mover that gets into the body in a freeze, when the body cannot give way."""
    clock, radius, told = shot.clock, shot.body.radius, set[str]()
    plain = shot.shared.without_ramp()
    for first, last in clock.freezes() if shot.unramped_movers else ():
        if (first := max(first, clock.launch)) >= last:
            continue
        # At the very time of the freeze, a jump may already have pushed it aside.
        place, end = (position_on(trajectory.arcs, clock.time(frame)) for frame in (first, 0.5 * (first + last)))
        duration = plain.seconds(first, last)
        drift = scale(sub(end, place), 2.0 / duration) if length(sub(end, place)) > SHORT_CUT * radius else ZERO
        arc, reach = Arc(place, drift, ZERO, duration, plain.time(first)), (1.0 - SHORT_CUT) * radius
        for mover in shot.unramped_movers:
            time = mover.sweep(arc, reach, SKIN * radius)
            jumps = (
                each for each in mover.times if arc.start < each < (arc.start + duration if time is None else time)
            )
            time = next((each for each in jumps if mover.touches(place, each, reach)), time)
            if time is None or (other := mover.name_near(place, time, 2.0 * radius)) in told:
                continue
            told.add(other)
            text = say(
                '"{name}" cannot be kept out of "{other}" at frame {frame:.2f}, which moves on while time is frozen. '
                "Key it to stand still from frame {first:.0f} to {last:.0f}, or lead it past",
                name=shot.name,
                other=other,
                frame=plain.frame(time),
                first=first,
                last=last,
            )
            yield Notice(say("Enters {other}", other=other), text, plain.frame(time))


def _left_by_the_hand(shot: Shot) -> Iterator[Notice]:
    """Warns of each hold whose target moves in a freeze, and so leaves the body behind."""
    plain = shot.shared.without_ramp()
    for pin in (pin for pin in shot.pins if pin.hold in shot.holds):
        for first, last in shot.clock.freezes():
            if not (pin.hold and pin.hold.start <= shot.shared.time(0.5 * (first + last)) <= pin.hold.end):
                continue
            start, end = plain.time(first), plain.time(last)
            times = [start, end, *(arc.start for arc in pin.path.unramped if start < arc.start < end)]
            places = [position_on(pin.path.unramped, time) for time in times] if pin.path.unramped else []
            if any(length(sub(place, places[0])) > NEAR * shot.radius for place in places):
                text = say(
                    '"{other}" moves on while time is frozen from frame {first:.0f} to {last:.0f}, and leaves "{name}" '
                    "behind. Key it to stand still there",
                    name=shot.name,
                    other=pin.name,
                    first=first,
                    last=last,
                )
                yield Notice(say("Left behind in a freeze"), text, first)
                break


def _struck_while_slowed(shot: Shot, trajectory: Trajectory) -> Iterator[Notice]:
    """Notes the first impact in slow motion with something that moves."""
    clock, reach = shot.clock, (1.0 + NEAR) * shot.body.radius
    for impact in trajectory.impacts if shot.movers else ():
        frame = clock.frame(impact.time)
        if (pace := clock.fps / clock.fps_at(frame)) >= _SLOWED:
            continue
        centre, time = position_on(trajectory.arcs, impact.time), shot.launched + impact.time
        touches = (touch for m in shot.movers if impact.surface in m.names for touch in m.touches(centre, time, reach))
        if any(touch.velocity != ZERO for touch in touches):
            text = say(
                '"{other}" keeps to its own frames, so at frame {frame:.2f} it meets "{name}" {factor:.3g} times as '
                "fast as it would without the speed ramp",
                name=shot.name,
                other=impact.surface,
                frame=frame,
                factor=1.0 / pace,
            )
            yield Notice(say("Struck in slow motion"), text, frame, is_warning=False)
            return
