"""Reads a body's pins: their order, their times, and the paths of their targets."""

import math
from collections.abc import Generator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from ...physics.core.model import Nudges
from ...physics.core.solid import Solid
from ...physics.core.tolerances import ARRIVAL, ARRIVAL_SHARE
from ...physics.core.vectors import ZERO, Vec, as_vec
from ...physics.multibody.holds import Hold
from ...physics.response.nudges import limited
from ..animation.clock import Clock
from ..animation.timeline import Timeline
from ..base import float32
from ..base.language import say
from ..base.limits import MOST_PINS
from ..base.messages import RefusalError
from ..probe.animation_probe import AnimationProbe
from ..probe.dependencies import influences
from ..probe.selection import Selection
from ..properties.pin_settings import side_of, stored_frame, unpack_nudges
from .target_tracks import TargetPath, read_target


class ReadPin(NamedTuple):
    """One pin, with its times on the shared clock."""

    number: int  # its place in the body's list
    kind: str
    name: str  # its target's
    path: TargetPath
    time: float | None
    #: In seconds: how far its time may be off by rounding.
    leeway: float = 0.0
    #: The names of the target and its children.
    names: frozenset[str] = frozenset()
    #: For Hold: it is there once its catch has a time.
    hold: Hold | None = None
    #: Why it cannot be met whatever the body does, with the remedy.
    flaw: str = ""
    #: For the Rest of a solid: the object's own axis that is to point up, such as "-Z". Without a `name`, anywhere.
    side: str = ""


def nudges_of(text: str, settings: Any) -> Nudges:
    """Returns stored nudges, cut down to the body's limits as they are now. Without pins or a loop there are none."""
    nudges = unpack_nudges(text) if settings.is_directed() else ()
    return tuple(nudge and limited(nudge, settings.nudge_angle, settings.nudge_bounce) for nudge in nudges)


def in_time_order(pins: Sequence[Any]) -> list[int]:
    """Returns the pins' numbers, with those that have frames sorted among themselves."""
    timed = iter(sorted((number for number, pin in enumerate(pins) if pin.frame), key=lambda each: pins[each].frame))
    return [next(timed) if pin.frame else number for number, pin in enumerate(pins)]


class PinReader:
    """Reads the pins of one body. It may change the frame."""

    def __init__(
        self, obj: Any, own: Clock, shared: Clock, timeline: Timeline, probe: AnimationProbe, selection: Selection
    ) -> None:
        self._obj, self._settings, self._own, self._shared = obj, obj.carom, own, shared
        self._timeline, self._probe, self._selection = timeline, probe, selection
        # The frame up to which the pins so far have the body in hand, and the name of that hand.
        self._held_until, self._holder = -math.inf, ""

    def read(self, radius: float, start: Vec, solid: Solid | None) -> Generator[float, None, list[ReadPin]]:
        """Returns the pins in time order, without those that belong before its launch. `start` is its centre then."""
        pins, found = list(self._settings.pins), list[ReadPin]()
        if len(pins) > MOST_PINS:
            text = say('"{name}" has over {limit:,} pins. Remove some', name=self._obj.name, limit=MOST_PINS)
            raise RefusalError(text)
        for number in in_time_order(pins):
            if not self._is_past(pins[number]):
                read = yield from self.read_one(number, pins[number], radius, None if found else start)
                found.append(_with_side(read, side_of(pins[number]), solid))
        return found

    def _is_past(self, pin: Any) -> bool:
        """Whether a pin belongs to a shot that has been kept."""
        frame, launch = pin.frame or pin.solved_frame, self._own.launch
        is_over = pin.end_frame and pin.end_frame < launch if pin.kind == "HOLD" else frame and frame <= launch
        return bool(is_over and self._settings.last_bake.kept_shots_json)

    def read_one(self, number: int, pin: Any, radius: float, start: Vec | None) -> Generator[float, None, ReadPin]:
        target, own = pin.target, self._own
        name = target.name if target else ""
        if flaw := self._flaw(pin):
            place = as_vec(target.matrix_world.translation[:]) if target else start or (0.0, 0.0, 0.0)
            return ReadPin(number, pin.kind, name, TargetPath.still(place, own), None, flaw=flaw)
        frame, is_hold = max(pin.frame, own.launch), pin.kind == "HOLD"
        release = min(pin.end_frame or own.end, own.end) if is_hold else frame
        time, leeway = self._time(frame) if pin.frame else None, float32.step(max(abs(frame), 1.0)) / own.fps_at(frame)
        if target is None:
            anywhere = ReadPin(number, pin.kind, name, TargetPath.still(ZERO, own), time, leeway)
            return anywhere._replace(flaw=self._too_early()) if pin.frame and pin.frame <= own.launch else anywhere
        # Only a whole path shows where a pin with no frame, or a rest on something that moves, is met.
        first, last = frame if pin.frame else own.start, release if pin.frame and pin.kind != "REST" else own.end
        knots = {frame, release} if pin.frame else {release}
        bone = pin.bone if target.type == "ARMATURE" else ""
        path = yield from read_target(
            target, bone, (first, last), knots, radius, self._timeline, self._probe, self._shared
        )
        if pin.frame and pin.kind not in {"HOLD", "REST"}:
            path = path.as_shown_on(frame, self._shared)
        names = (
            frozenset(obj.name for obj in (target, *target.children_recursive))
            if pin.kind in {"STRIKE", "REST"}
            else frozenset()
        )
        read = ReadPin(number, pin.kind, name, path, time, leeway, names)
        if is_hold:
            return self._with_hold(read, pin, release, radius, start)
        is_at_the_start = (
            pin.kind == "PASS"
            and pin.frame == own.launch
            and start
            and math.dist(start, path.at(self._time(frame))) <= min(ARRIVAL, ARRIVAL_SHARE * radius)
        )
        return (
            read._replace(flaw=self._too_early())
            if pin.frame and pin.frame <= own.launch and not is_at_the_start
            else read
        )

    def _too_early(self) -> str:
        return say("The body is not launched until frame {frame:g}. Give the pin a later frame", frame=self._own.launch)

    def _time(self, frame: float) -> float:
        """Converts a frame, so that the launch's gives just the time at which the simulator starts."""
        own, shared = self._own, self._shared
        return shared.time(own.start) + own.wait if frame <= own.launch else shared.time(frame)

    def _with_hold(self, read: ReadPin, pin: Any, release: float, radius: float, start: Vec | None) -> ReadPin:
        """Adds the hold. One without a frame begins when Solve found the catch, or at once if the body is there."""
        launch, is_kept = self._own.launch, self._settings.last_bake.kept_shots_json
        catch = pin.frame or (pin.solved_frame if is_kept or pin.solved_frame > launch else 0.0)
        if start and not pin.frame and math.dist(start, read.path.at(self._time(launch))) <= radius:
            catch, read = stored_frame(launch), read._replace(time=self._time(launch))
        if not catch or not self._held_until < max(catch, launch) <= release:
            has_time = max(self._held_until, launch) < release
            return read if has_time else read._replace(flaw=say("It is let go before it can be caught. Let go later"))
        self._held_until, self._holder = release, read.name
        arcs, spins = read.path.with_spins()
        throw = as_vec(pin.launch[:]), as_vec(pin.spin[:]), nudges_of(pin.nudges_json, self._settings)
        return read._replace(hold=Hold(read.name, arcs, spins, self._time(catch), self._time(release), *throw))

    def _flaw(self, pin: Any) -> str:
        """Returns why a pin cannot be met whatever the body does, with the remedy, or "" if there is no such reason."""
        target, end = pin.target, self._own.end
        if self._selection.is_deleted(target) if target else not side_of(pin):
            return say("Its target is missing. Choose one, or remove the pin")
        if not all(map(math.isfinite, (pin.frame, pin.end_frame, *pin.launch, *pin.spin))):
            return say("It has a value that is infinite or not a number. Type it in again")
        if self._obj in (sources := influences(target) if target else set()):
            return say("Its target moves with the body. Choose another")
        if pin.kind != "STRIKE" and (
            carriers := sorted(body.name for body in sources.intersection(self._selection.bodies))
        ):
            return say(
                'Its target moves with "{body}", which is baked with it. Bake that first, and lock it', body=carriers[0]
            )
        if pin.bone and target and target.type == "ARMATURE" and pin.bone not in target.pose.bones:
            return say('Its target has no bone "{bone}". Choose another', bone=pin.bone)
        if pin.frame > end:
            return say("The body's range ends at frame {end}. Move the pin, or set a later end", end=end)
        if pin.kind == "HOLD" and pin.end_frame and pin.end_frame < self._own.launch:
            return self._too_early()
        if pin.kind == "HOLD" and pin.end_frame and pin.frame and pin.end_frame < pin.frame:
            return say("It is let go before it is caught. Set a later frame to let go on")
        if (pin.frame and max(pin.frame, self._own.launch) <= self._held_until) or self._held_until >= end:
            return say('"{holder}" still holds the body then. Let go of it sooner', holder=self._holder)
        if pin.kind != "HOLD" and self._own.is_frozen(max(self._own.launch, self._held_until), pin.frame or end):
            return say("Time is frozen until then. Give the pin a later frame, or raise Time Scale")
        return ""


def _with_side(pin: ReadPin, side: str, solid: Solid | None) -> ReadPin:
    """Adds the side that is to be up, and a flaw if the body is no free solid."""
    flaw = ""
    if side and not solid:
        flaw = say("A sphere has no sides. Set Side Up to Any, or set Mode to Roll and Shape to Mesh")
    elif side and solid and solid.joint:
        flaw = say("A part on a joint does not land on a side. Set Side Up to Any, or set Joint to Free")
    return pin._replace(side=side, flaw=flaw or pin.flaw)


def read_aim_target(
    obj: Any, own: Clock, shared: Clock, radius: float, timeline: Timeline, selection: Selection
) -> Generator[float, None, ReadPin]:
    """Reads the body's Target as a pin, which has the number -1."""
    settings = obj.carom
    kind = "STRIKE" if settings.aim_strike else "PASS"
    pin = SimpleNamespace(
        kind=kind, target=settings.aim_target, frame=settings.aim_frame, bone="", end_frame=0.0, launch=(), spin=()
    )
    return (
        yield from PinReader(obj, own, shared, timeline, AnimationProbe(), selection).read_one(-1, pin, radius, None)
    )


def holds_among(pins: Sequence[ReadPin]) -> list[Hold]:
    """Returns the holds up to the first that has no time yet, or that is flawed."""
    holds = []
    for pin in pins:
        if pin.kind == "HOLD" and pin.hold is None:
            break
        holds += [pin.hold] if pin.hold else []
    return holds
