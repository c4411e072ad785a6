"""A body that goes along its reference path where it can, and elsewhere slides towards its place on that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.arcs import Arc
from ..core.model import Follow, Impact, Outcome, Slide, note_times
from ..core.projection import project_to_halfspaces
from ..core.tolerances import CLOSED, GLANCE, LOOK_AGAIN, MAX_STEP_DISTANCE, MOST_LOOKS, SLOWEST_CATCH_UP
from ..core.vectors import ZERO, Vec, add, at_most, length, scale, sub
from ..event_loop.simulator import MOST_STEPS
from ..kinematic.step_limits import safe_end, safe_way
from ..modes.constrained_arc import exit_time
from ..stepped.dynamic_body import Entry
from ..stepped.position_solver import out_of_surfaces
from ..stepped.spawn_overlap import resolve_spawn_overlap
from ..stepped.squeeze import has_room
from ..stepped.traveller import Traveller

# In radii: surfaces this near turn its heading.
_GUIDING = 0.015
# In radii: no move is made shorter than this, which passes no surface that was not guiding it.
_LEAST_MOVE = 0.5 * _GUIDING
# In seconds: a body that has no room after a step this short is crushed.
_BRIEFEST = 1e-7
# In seconds: the step that takes it back to its path is this short, so that it cuts no corner.
_RETURN = 7e-4
# A step that is too long again is cut to this share of what seems safe, so that the tries come to an end.
_UNDERSHOOT = 0.9
# In radii: a longer move along a surface is swept, and not taken in short steps.
_LONG = 4.0


class Follower:
    """Repairs one stretch of a reference path that has no cuts."""

    def __init__(self, entry: Entry, mode: Follow) -> None:
        """Starts at the body's position, or as near as there is room. Raises `NoRoomError` if there is none."""
        self._body = body = Traveller(0, entry._replace(body=replace(entry.body, mode=Slide(), velocity=ZERO)))
        self._catch_up, self._own_pace, self.trajectory = mode.catch_up, mode.own_pace, body.trajectory
        resolve_spawn_overlap(body, lambda _reach: (), entry.start)
        self.position, self._time = body.simulation.position, entry.start
        # The speed of what has held it back, and the time from which its reference path has been beyond a surface.
        self._pace, self._cut_off = 0.0, math.inf

    def run(self, reference: Sequence[Arc]) -> Iterator[float]:
        """Fills `trajectory`, yielding the time reached."""
        trajectory, skin = self.trajectory, self._body.skin
        for number, arc in enumerate(reference):
            end = reference[number + 1].start if number + 1 < len(reference) else arc.start + arc.duration
            self._body.contacts.restore_ignored(self.position, self._time)
            while self._time < end:
                ahead = arc.between(self._time, end)
                if math.dist(self.position, ahead.position) <= skin and self._keep_to(ahead, end):
                    break
                if len(trajectory.arcs) >= MOST_STEPS or not self._step_or_wait(arc.between(self._time, end), end):
                    outcome = Outcome.CRUSHED if len(trajectory.arcs) < MOST_STEPS else Outcome.TOO_MANY_STEPS
                    self._body.simulation.end(outcome, self.position, self._time)
                    return
            yield self._time
        if self._cut_off < math.inf:
            trajectory.outcome = Outcome.STUCK
        trajectory.outcome_time = min(self._cut_off, self._time)

    def _step_or_wait(self, reference: Arc, latest: float) -> bool:
        """Takes a step, or else stands still until it has room again. Returns False if it never has."""
        if self._step(reference, latest):
            return True
        body, since = self._body, self._time
        body.position, time = self.position, since + body.longest_step
        while time < body.end and not has_room(body, since, time):
            time += body.longest_step
        if time < body.end:
            self.trajectory.arcs.append(Arc(self.position, ZERO, ZERO, time - since, since))
            for intervals in (self.trajectory.squeezed, self.trajectory.stepped):
                note_times(intervals, since, time)
            self._time = time
        return time < body.end

    def _keep_to(self, reference: Arc, end: float) -> bool:
        """Goes along an arc of the reference path. Returns False if something stops it before the end."""
        body, trajectory, start = self._body, self.trajectory, self._time
        hits = [
            time
            for mover in body.contacts.movers
            if (time := mover.sweep(reference, body.radius, body.skin)) is not None
        ]
        if hit := body.simulation.sphere.sweep(reference):
            hits.append(start + hit.time)
        self._time = min([end, *hits])
        if self._time > start:
            trajectory.arcs.append(reference.cut(self._time - start))
            self.position, self._pace = reference.position_at(self._time - start), 0.0
        if hits and not (trajectory.stepped and self._time - trajectory.stepped[-1][1] < body.longest_step):
            self._note_impact(reference.velocity_at(self._time - start))
        return not hits

    def _note_impact(self, velocity: Vec) -> None:
        body = self._body
        body.position, body.velocity = self.position, velocity
        body.contacts.update(self.position, self._time)
        constraint = max(
            (constraint for constraint in body.contacts.surfaces if constraint.is_closed),
            key=lambda constraint: constraint.closing(),
            default=None,
        )
        if constraint and constraint.closing() > GLANCE * length(velocity):
            self.trajectory.impacts.append(
                Impact(
                    self._time,
                    constraint.point(self._time),
                    constraint.normal,
                    constraint.closing(),
                    constraint.name_for(body),
                )
            )

    def _step(self, reference: Arc, latest: float) -> bool:
        """Takes one short step towards the reference path. Returns False if the body is crushed."""
        body, start, here, radius = self._body, self._time, self.position, self._body.radius
        body.contacts.update(here, start)
        for constraint in body.contacts.surfaces:
            self._pace = max(self._pace, length(constraint.contact.velocity) if constraint.is_closed else 0.0)
        body.note_jumps(start)
        end = min(start + body.longest_step, latest)
        own = min(max(length(reference.velocity), length(reference.velocity_at(end - start))), self._own_pace)
        self._pace = max(self._pace, own, radius / SLOWEST_CATCH_UP)
        tries, briefest = 0, min(_BRIEFEST, _LEAST_MOVE * radius / (self._catch_up * self._pace))
        while True:
            target = reference.position_at(end - start)
            move = self._move_towards(target, end)
            sooner = self._safe_until(move, end)
            place = self._place_after(move, target, end) if sooner >= end or end - start <= briefest else None
            returns = place is not None and math.dist(place, target) <= body.skin < math.dist(here, reference.position)
            if returns and end - start > _RETURN:
                end = 0.5 * (start + end)
                continue
            if place is not None or end - start <= briefest:
                break
            # A first cut is exact, so that a step can end where a mover's piece does.
            share, tries = 0.25 if sooner >= end else _UNDERSHOOT if tries else 1.0, tries + 1
            end = sooner if share == 1.0 else start + share * (min(sooner, end) - start)
            end = max(end, start + 0.5 * briefest)
        if place is None:
            self.trajectory.crushed_by = self.trajectory.crushed_by or list(
                dict.fromkeys(k.name_for(body) for k in body.contacts.surfaces if k.is_closed)
            )
            return False
        self.trajectory.arcs.append(Arc(here, scale(sub(place, here), 1.0 / (end - start)), ZERO, end - start, start))
        note_times(self.trajectory.stepped, start, end)
        if (lag := math.dist(place, target)) > CLOSED * radius:
            note_times(self.trajectory.held, start, end)
        is_blocked = lag > radius and any(constraint.is_closed for constraint in body.contacts.surfaces)
        self._cut_off = min(self._cut_off, end) if is_blocked else math.inf
        self.position, self._time = place, end
        return True

    def _move_towards(self, target: Vec, end: float) -> Vec:
        """Returns the move towards the target that the surfaces and the catch-up speed allow."""
        body, here = self._body, self.position
        body.contacts.update(here, end, arriving=True)
        planes = [
            constraint.shift_plane(here)
            for constraint in body.contacts.surfaces
            if constraint.gap <= _GUIDING * body.radius and constraint.inverse_mass()
        ]
        move, _ = project_to_halfspaces(sub(target, here), planes) or (ZERO, ())
        return at_most(move, self._catch_up * self._pace * (end - self._time))

    def _place_after(self, move: Vec, target: Vec, end: float) -> Vec | None:
        """Returns where a move ends. One past the bottom of a hollow is made shorter, or the body would rock there."""
        body, here = self._body, self.position
        while True:
            place = self.slid(add(here, move), end)
            is_pushed = any(constraint.mover for constraint in body.contacts.surfaces)
            is_short = length(move) <= _LEAST_MOVE * body.radius
            if place is None or is_pushed or is_short or math.dist(place, target) <= math.dist(here, target):
                return place
            move = scale(move, 0.5)

    def _safe_until(self, move: Vec, end: float) -> float:
        """Returns the time by which a step must end for its chord to be clear."""
        body, start, way, radius = self._body, self._time, length(move), self._body.radius
        arc = Arc(self.position, scale(move, 1.0 / (end - start)), ZERO, end - start, start)
        if way > MAX_STEP_DISTANCE * radius:
            share = safe_way(body.world, self.position, radius, way) / way
            if share < 1.0 and way > _LONG * radius:
                share = self._skimming_time(arc, share * arc.duration) / arc.duration
            end = min(end, start + (end - start) * share)
        for mover in body.contacts.movers:
            end = safe_end(mover, arc, radius, end)
        return end

    def _skimming_time(self, arc: Arc, stride: float) -> float:
        """Returns when a chord meets a still surface or, after `stride` seconds, leaves a feature that guides it."""
        body, times = self._body, [arc.duration]
        for constraint in body.contacts.surfaces:
            if constraint.gap <= _GUIDING * body.radius:
                if constraint.mover:
                    return stride
                times.append(exit_time(arc, constraint.contact, MAX_STEP_DISTANCE * body.radius))
                if turning := length(constraint.contact.turning(arc.velocity)):
                    times.append(MAX_STEP_DISTANCE * body.radius / turning)
        longest = max(min(times), stride)
        hit = body.simulation.sphere.sweep(arc.cut(longest))
        if hit is None:
            return longest
        return hit.time if hit.time * length(arc.velocity) > _LEAST_MOVE * body.radius else stride

    def slid(self, place: Vec, time: float) -> Vec | None:
        """Returns the nearest place with room at this time. `place` is at most a step from one that has room."""
        body = self._body
        for _ in range(MOST_LOOKS):
            body.contacts.update(place, time, arriving=True)
            freed = out_of_surfaces(body.contacts, place)
            if freed is None or math.dist(freed, place) <= LOOK_AGAIN * body.radius:
                return freed
            place = freed
        return None
