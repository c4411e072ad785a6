"""Follow: repairs a reference path, so that the sphere stays out of the colliders. A cut in it stays a cut."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import cast

from ..core.arcs import Arc, cuts_in
from ..core.model import Follow, Outcome, Trajectory, merged_times
from ..core.tolerances import CLOSED
from ..core.vectors import ZERO, Vec
from ..detours.rerouting import rerouted
from ..queries.depenetration import NoRoomError
from ..stepped.dynamic_body import Entry
from .path_smoothing import smoothed_path
from .ride import smooth_ride
from .walker import follower_for


def follow(entry: Entry, wish: Sequence[Arc]) -> Generator[float, None, Trajectory]:
    """Returns the repaired trajectory for the reference path `wish`, and meanwhile yields the time reached.

    An arc that does not end where the next begins is the instant before a cut. It raises `NoRoomError` if the body has
    no room to start.
    """
    cuts = cuts_in(wish, CLOSED * entry.body.radius)
    whole: Trajectory | None = None
    for first, stop in zip([0, *(cut + 1 for cut in cuts)], [*cuts, len(wish)], strict=True):
        end = wish[stop].start if stop < len(wish) else entry.end
        shot, arcs = entry._replace(start=wish[first].start, end=end), wish[first:stop]
        try:
            part = yield from _repaired(shot, arcs, wish[first].position)
        except NoRoomError:
            if whole is None:
                raise
            part = yield from _repaired(shot, arcs, whole.arcs[-1].position)
        if stop < len(wish):
            place = part.arcs[-1].position_at(part.arcs[-1].duration) if part.arcs else wish[stop].position
            part.arcs.append(Arc(place, ZERO, ZERO, wish[stop].duration, end))
        whole = part if whole is None else _joined(whole, part)
    assert whole is not None
    return whole


def _repaired(entry: Entry, wish: Sequence[Arc], start: Vec) -> Generator[float, None, Trajectory]:
    """Repairs the part of a path between two cuts, and smooths it if the mode asks for that."""
    mode = cast(Follow, entry.body.mode)
    entry = entry._replace(body=replace(entry.body, position=start))

    def followed(mode: Follow, reference: Sequence[Arc]) -> Generator[float, None, Trajectory]:
        follower = follower_for(entry, mode)
        yield from follower.run(reference)
        return follower.trajectory

    found = yield from rerouted(entry, mode, wish, followed)
    smooth = yield from _smoothed(entry, found.mode, found.reference, found.trajectory)
    return found.noted_on(smooth_ride(smooth, entry, mode))


def _smoothed(entry: Entry, mode: Follow, wish: Sequence[Arc], plain: Trajectory) -> Generator[float, None, Trajectory]:
    """Returns the trajectory with its slides smoothed, if the mode asks for that and it can be done."""
    if not (mode.smoothing and plain.held) or plain.squeezed or plain.outcome not in (Outcome.FINISHED, Outcome.STUCK):
        return plain
    # The smoothed path is only another reference, so it cannot bring clipping back.
    slid = follower_for(entry, mode).slid
    smoothed, changed = yield from smoothed_path(wish, plain, mode.smoothing, entry.body.radius, slid)
    follower = follower_for(entry._replace(body=replace(entry.body, position=plain.arcs[0].position)), mode)
    yield from follower.run(smoothed)
    smooth = follower.trajectory
    if smooth.outcome is not Outcome.FINISHED or smooth.squeezed:
        return plain
    return replace(plain, arcs=smooth.arcs, stepped=merged_times(changed + smooth.stepped), breach=smooth.breach)


def _joined(earlier: Trajectory, later: Trajectory) -> Trajectory:
    """Joins the parts before and after a cut. The first outcome that is not the plain one stands."""
    ending = later if earlier.outcome is Outcome.FINISHED else earlier
    return replace(
        ending,
        pushed_out=earlier.pushed_out,
        started_in=earlier.started_in,
        arcs=earlier.arcs + later.arcs,
        impacts=earlier.impacts + later.impacts,
        stepped=earlier.stepped + later.stepped,
        held=earlier.held + later.held,
        detours=earlier.detours + later.detours,
        missed_floors=earlier.missed_floors + later.missed_floors,
        short_by=later.short_by or earlier.short_by,
        squeezed=earlier.squeezed + later.squeezed,
        crushed_by=earlier.crushed_by or later.crushed_by,
        breach=earlier.breach or later.breach,
        jumps=[*earlier.jumps, earlier.arcs[-1].start, *later.jumps],
    )
