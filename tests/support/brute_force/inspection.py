"""Looks for breaches of the promise of spheres and capsules.

Wherever the line between two samples comes too near something, the time between them is halved, for as long as
Blender has a time to give. So a corner that is clipped for a microsecond is found too.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..build import curves
from ..judge import HELD
from . import geometry
from .film import Film, playable, shown_triangles

# Shares of the radius, and of the smaller radius.
DEPTH, OVERLAP = 0.01, 0.02
# A share of the largest coordinate: three to seven float32 steps.
ROUNDING = 4e-7
_BOX_TESTS_AT_ONCE = 1_000_000
_NONE = np.zeros(3)


class Ball(NamedTuple):
    """What the judge needs to know of a body."""

    obj: object
    radius: float  # with its margin
    middle: np.ndarray  # the sphere's centre, in the object's own space
    start: np.ndarray  # that centre in the world, before the bake
    #: For a capsule, in the world: from `middle` to its lower centre, which `start` is, and from that to its upper one.
    offset: np.ndarray = _NONE
    axis: np.ndarray = _NONE


class Breach(NamedTuple):
    frame: float
    body: str
    other: str
    kind: str  # "deep", "through" or "not finite"
    depth: float = 1.0  # as a share of the radius, beyond rounding


class Inspection:
    def __init__(self, balls, still, moving, first, last, between):
        """`between(low, high, count)` draws random numbers."""
        self._balls, self._still, self._moving = balls, still, moving
        self._triangles, self._owners = shown_triangles(still)
        self._is_exact = [ball.obj.carom.key_mode == "EXACT" for ball in balls]
        self.film = Film(balls, moving)
        #: For each body and each thing that it meets: the first breach, or else the greatest depth.
        self.breaches, self.depths = {}, {}
        samples = self.film.take(self._first_frames(first, last, between))
        for sample, number in np.argwhere(~np.isfinite(self.film.centres).all(axis=2))[:1]:
            self._note(Breach(self.film.frames[sample], balls[number].obj.name, "", "not finite"))
            return
        self._begin(samples[:1])
        self._look_at(samples)
        if any(self._is_exact):
            self._look_between(samples[:-1], samples[1:])

    def _begin(self, first_sample):
        """For what can be worked out only once there is a film."""

    def _first_frames(self, first, last, between):
        whole = np.arange(first, last + 1.0)
        if not any(self._is_exact):
            return whole
        paths = [curve for ball in self._balls for curve in curves(ball.obj) if self._moves(curve, ball)]
        keys = np.unique([point.co.x for curve in paths for point in curve.keyframe_points])
        inside = keys[:-1] + np.diff(keys) * between(0, 1, len(keys) - 1)
        just_before = np.nextafter(keys.astype(np.float32), np.float32(-np.inf))
        held = np.concatenate([keys - HELD, keys + HELD])
        frames = np.concatenate([whole, keys, held, inside, just_before, between(first, last, len(whole))])
        return np.unique(playable(frames).clip(first, last))

    def _look_between(self, early, late):
        """Every gap is halved once, which tells how far the path bends away from the line."""
        film, is_doubtful = self.film, np.ones(len(early), bool)
        bends = np.zeros((len(early), len(self._balls)))
        while len(early):
            middles = playable((film.frames[early] + film.frames[late]) / 2)
            has_room = (middles > film.frames[early]) & (middles < film.frames[late])
            self._doubts(early[~has_room], late[~has_room], bends[~has_room], is_last_look=True)
            early, late = early[has_room & is_doubtful], late[has_room & is_doubtful]
            between = film.take(middles[has_room & is_doubtful])
            self._look_at(between)
            strays = self._strays(early, between, late) - rounding(film.centres[between])
            bends = np.tile(np.maximum(strays, 0) / 2, (2, 1))
            early, late = np.concatenate([early, between]), np.concatenate([between, late])
            is_doubtful = self._doubts(early, late, bends)
            early, late, bends, is_doubtful = (rows[is_doubtful] for rows in (early, late, bends, is_doubtful))

    def _moves(self, curve, ball):
        return curve.data_path == "location" or ball.middle.any()

    def _strays(self, early, between, late):
        """How far each body is from the line between two samples, at a third."""
        centres = self.film.centres
        return geometry.origin_to_segments(centres[early] - centres[between], centres[late] - centres[between])

    def _look_at(self, samples):
        film = self.film
        is_whole = film.frames[samples] % 1 == 0
        for number, ball in enumerate(self._balls):
            mine = samples if self._is_exact[number] else samples[is_whole]
            centres = film.centres[mine, number]
            for rows, triangles, _, names in self._near(mine, mine, number, np.full(len(mine), ball.radius)):
                depths = (
                    ball.radius - geometry.axis_distances(centres[rows], ball.axis, triangles) - rounding(centres[rows])
                )
                self._note_depths(ball, names, film.frames[mine[rows]], depths / ball.radius, DEPTH)
        for (i, a), (j, b) in combinations(enumerate(self._balls), 2):
            both = samples if self._is_exact[i] and self._is_exact[j] else samples[is_whole]
            here, there = film.centres[both, i], film.centres[both, j]
            distances = geometry.origin_to_segments(here - there - b.axis, here - there + a.axis)
            depths = (a.radius + b.radius - distances - rounding(here)) / min(a.radius, b.radius)
            self._note_depths(a, np.full(len(both), b.obj.name), film.frames[both], depths, OVERLAP)

    def _doubts(self, early, late, bends, is_last_look=False):
        """Which gaps may hide a breach. At the last look, a line through a face is one."""
        film, doubts = self.film, np.zeros(len(early), bool)
        exact = [(number, ball) for number, ball in enumerate(self._balls) if self._is_exact[number]]
        for number, ball in exact:
            for rows, triangles, later, names in self._near(early, late, number, ball.radius + bends[:, number]):
                firsts, lasts = film.centres[early[rows], number], film.centres[late[rows], number]
                least = (1 - DEPTH) * ball.radius - rounding(firsts) + bends[rows, number]
                is_hit = comes_near(firsts, lasts, ball.axis, triangles, later, None if is_last_look else least)
                doubts[self._hits(ball, names[is_hit], rows[is_hit], late, is_last_look)] = True
        for (i, a), (j, b) in combinations(exact, 2) if not is_last_look else ():
            firsts, lasts = (film.centres[ends, i] - film.centres[ends, j] for ends in (early, late))
            least = a.radius + b.radius - OVERLAP * min(a.radius, b.radius) - rounding(film.centres[early, i])
            axes = np.tile([-a.axis, b.axis, b.axis], (len(early), 1, 1))
            rows = np.flatnonzero(geometry.segment_distances(firsts, lasts, axes) < least + bends[:, i] + bends[:, j])
            doubts[self._hits(a, np.full(len(rows), b.obj.name), rows, late, is_last_look)] = True
        return doubts

    def _hits(self, ball, names, rows, late, is_last_look):
        """The rows that come before any known breach."""
        frames, is_news = self.film.frames[late[rows]], np.ones(len(rows), bool)
        for name in set(names.tolist()):
            if is_last_look:
                self._note(Breach(frames[names == name].min(), ball.obj.name, name, "through"))
            if known := self.breaches.get((ball.obj.name, name)):
                is_news &= (names != name) | (frames < known.frame)
        return rows[is_news]

    def _near(self, early, late, number, reach):
        """Yields the triangles whose boxes are in reach: rows, triangles, those at `late` if they move, and names."""
        film = self.film
        ends = film.centres[early, number], film.centres[late, number]
        axis = self._balls[number].axis
        low = np.minimum(*ends) + np.minimum(axis, 0) - reach[:, None]
        high = np.maximum(*ends) + np.maximum(axis, 0) + reach[:, None]
        still_box = self._triangles.min(axis=1), self._triangles.max(axis=1)
        batch = _BOX_TESTS_AT_ONCE // (len(self._triangles) + 9 * len(film.owners) + 1)
        for first in range(0, len(early), batch):
            part = slice(first, first + batch)
            rows, found = boxes_meet(low[part], high[part], *still_box)
            if len(rows):
                yield rows + first, self._triangles[found], None, _names(self._still)[self._owners[found]]
            before, after = film.triangles[early[part]], film.triangles[late[part]]
            swept = np.concatenate([before, after], axis=2)
            rows, found = boxes_meet(low[part], high[part], swept.min(axis=2), swept.max(axis=2))
            if len(rows):
                yield rows + first, before[rows, found], after[rows, found], _names(self._moving)[film.owners[found]]

    def _note_depths(self, ball, names, frames, depths, allowed):
        for name in set(names.tolist()):
            pair, mine = (ball.obj.name, name), names == name
            self.depths[pair] = max(self.depths.get(pair, -np.inf), depths[mine].max())
            if (too_deep := mine & (depths > allowed)).any():
                self._note(Breach(frames[too_deep].min(), *pair, "deep", self.depths[pair]))

    def _note(self, breach):
        pair = breach.body, breach.other
        self.breaches[pair] = min(self.breaches.get(pair, breach), breach)


def comes_near(firsts, lasts, axis, triangles, later, least):
    """Whether a centre, or a capsule's whole axis, passes through each triangle or comes nearer than `least`."""

    def as_seen(points):
        return points if later is None else geometry.carried_back(points, later, triangles)

    if axis.any():
        distances = geometry.sweep_distances((firsts, as_seen(lasts), as_seen(lasts + axis), firsts + axis), triangles)
        return distances == 0 if least is None else (distances == 0) | (distances < least)
    lasts = as_seen(lasts)
    is_hit = geometry.passes_through(firsts, lasts, triangles)
    return is_hit if least is None else is_hit | (geometry.segment_distances(firsts, lasts, triangles) < least)


def rounding(centres):
    return ROUNDING * np.abs(centres).max(axis=-1, initial=0)


def _names(objects):
    return np.array([obj.name for obj in objects])


def boxes_meet(low, high, other_low, other_high):
    meet = True
    for axis in range(3):
        meet = meet & (low[:, None, axis] <= other_high[..., axis]) & (high[:, None, axis] >= other_low[..., axis])
    return np.nonzero(meet)
