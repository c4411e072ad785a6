"""From trajectories to all that a bake will write."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import reduce

from ...physics import Outcome
from ...physics.core.vector_arrays import merged
from ...physics.fit.arc_table import ArcTable
from ...physics.fit.spans import Spline
from ..base.progress import in_turn
from ..inputs.shot import LaunchedShot
from ..keys.channels import ChannelFitter
from ..keys.path_keys import exact_spans, rough_stretches, table_of
from ..keys.playback_overlap import PlaybackOverlapCheck
from ..keys.solid_keys import SolidFitter
from ..outputs.writer import Outputs, plan_outputs, wants_outputs
from ..pace.baked_pace import pack_pace
from ..properties.events import pack_events, unpack_events
from ..properties.record import PinResults
from ..simulate.diagnostics import diagnose, held_frames
from ..simulate.solving import Solved

# A count of bodies. Each step is taken for such a group in turn, which keeps its code in the processor's cache.
_GROUP_BODIES = 32
# A count of arcs. A group is also full with so many, since its trajectories stay in memory until it is keyed.
_GROUP_ARCS = 10_000
# A count of bodies that share the steps of fitting spin. They are fewer, so that their samples fit in the cache too.
_IN_TURN = 8


@dataclass
class BodyKeys:
    """All that is written for one body. Its trajectory is not kept: there may be thousands."""

    shot: LaunchedShot
    is_timed: bool  # see `Shot.is_timed`
    splines: dict[str, Spline]
    events: str
    impact_count: int
    crossing_count: int
    outcome: Outcome
    outcome_frame: float
    held: list[tuple[float, float]]
    outputs: Outputs | None
    pin_results: PinResults | None
    pace: str

    @property
    def key_count(self) -> int:
        """The number of its location's keys. For a solid, it is that of the frames with a key of either channel."""
        keyed = self.splines.values() if self.shot.body.solid else [self.splines["location"]]
        return len(reduce(merged, (spline.times for spline in keyed)))


class KeyBatch:
    """Fits keys to solved bodies, a group at a time, and collects them in `keyed`. Its methods work in steps."""

    def __init__(self) -> None:
        self.keyed: list[BodyKeys] = []
        #: How many bodies have been added.
        self.count = 0
        #: How many of those have had their keys fitted.
        self.fitted = 0
        self._waiting: list[tuple[Solved, ArcTable | None]] = []
        self._arcs = 0
        self._overlap_check = PlaybackOverlapCheck()

    def add(self, solved: Solved) -> Iterator[None]:
        """Checks a body's trajectory and keys it, if it is a solid. Others wait until their group is full."""
        yield
        trajectory = solved.trajectory
        diagnose(solved.shot, trajectory)
        self.count += 1
        if solved.shot.body.solid:
            yield from self._key_solid(solved)
            return
        self._waiting.append((solved, table_of(trajectory)))
        self._arcs += len(trajectory.arcs)
        if len(self._waiting) >= _GROUP_BODIES or self._arcs >= _GROUP_ARCS:
            yield from self._key_waiting()

    def finish(self) -> Iterator[None]:
        """Keys the bodies that still wait, and then checks whether any overlap as their keys play."""
        yield from self._key_waiting()
        yield from self._overlap_check.check()

    def _key_solid(self, solved: Solved) -> Iterator[None]:
        fitter = SolidFitter(solved.shot, solved.trajectory)
        yield from fitter.on_frames() if solved.shot.settings.key_mode == "FRAMES" else fitter.exact()
        self.fitted += 1
        self.keyed.append((yield from _body_keys(solved, fitter)))

    def _key_waiting(self) -> Iterator[None]:
        """Fits the keys of the waiting bodies, taking each step for all of them before the next."""
        group, self._waiting, self._arcs = self._waiting, [], 0
        bodies = [(trajectory, table, shot) for (shot, trajectory, _), table in group]
        paths = []
        for body, rough in zip(bodies, rough_stretches(bodies), strict=True):
            paths.append(exact_spans(*body, rough))
            yield
        fitters = [ChannelFitter(shot, t, table, path) for (t, table, shot), path in zip(bodies, paths, strict=True)]
        steady = []
        for (_, _, shot), fitter in zip(bodies, fitters, strict=True):
            work = fitter.on_frames() if shot.settings.key_mode == "FRAMES" else fitter.exact()
            if fitter.is_steady:
                steady.append(work)
            else:
                yield from work
                self.fitted += 1
                yield
        for first in range(0, len(steady), _IN_TURN):
            yield from in_turn(works := steady[first : first + _IN_TURN])
            self.fitted += len(works)
            yield
        for (solved, _), fitter in zip(group, fitters, strict=True):
            self._overlap_check.add(solved.shot, solved.trajectory, fitter.played_centres())
            self.keyed.append((yield from _body_keys(solved, fitter)))


def _body_keys(solved: Solved, fitter: ChannelFitter | SolidFitter) -> Generator[None, None, BodyKeys]:
    """Gathers a body's fitted keys, its events and its planned outputs into one record."""
    (shot, trajectory, crossings), clock = solved, solved.shot.clock
    events = [("IMPACT", clock.frame(i.time), i.point, i.normal, i.speed, i.surface) for i in trajectory.impacts]
    events += [
        ("ENTER" if c.enters else "EXIT", clock.frame(c.time), c.point, c.normal, c.speed, c.surface) for c in crossings
    ]
    packed = pack_events(sorted(events, key=lambda event: event[1]))
    counts = len(trajectory.impacts), len(crossings)
    outcome = trajectory.outcome, clock.frame(trajectory.outcome_time)
    outputs = None
    if wants_outputs(shot.settings):
        centres = fitter.normal_path if clock.ramp else fitter.centres
        outputs = yield from plan_outputs(shot, trajectory, unpack_events(packed), centres)
    return BodyKeys(
        shot.without_colliders(),
        shot.is_timed,
        fitter.splines,
        packed,
        *counts,
        *outcome,
        held_frames(shot, trajectory),
        outputs,
        shot.pin_results,
        pack_pace(clock, trajectory),
    )
