"""Finds the stretches that get smoothed keys: a ball's way over many facets, and a body's steps."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import Indices
from ..core.tolerances import DEEPEST_FIT, FLAT
from ..geometry.world import World
from ..queries.sphere import Sphere
from .arc_table import ArcTable
from .least_squares import Rows
from .spans import Span
from .stretch_fit import FittedArcs, Probes, StretchFit

# In seconds. A longer arc on a surface is worth a key of its own, and ends a stretch.
_LONGEST_ARC = 0.25
# In seconds. A longer arc in the air does too. A shorter one is only a skip from facet to facet.
_LONGEST_FLIGHT = 0.02
# A count: a run of arcs is smoothed if it crosses so many creases. With fewer, it would save few keys.
_LEAST_CREASES = 4
# In radians. A smaller change of the normal between two arcs is no crease.
_LEAST_TURN = 0.5 * FLAT

#: For each smoothed stretch: the number of its first arc, mapped to that of the arc after its last and to its spans.
Stretches = dict[int, tuple[int, list[Span]]]


class Rolled(NamedTuple):
    """A Roll body's arcs, with the world that it rolled in and its radius."""

    table: ArcTable
    world: World
    radius: float


def rough_spans(balls: Sequence[Rolled]) -> list[Stretches]:
    """Returns each ball's stretches over many facets, with smooth spans fitted to them.

    The balls are fitted together for speed. Each gets the spans that it would get alone.
    """
    table = ArcTable.joined([ball.table for ball in balls])
    supported = table.normals[0].any(axis=0)
    turns = np.sqrt(((table.normals[..., 1:] - table.normals[..., :-1]) ** 2).sum(axis=1).max(axis=0))
    brief = table.duration < np.where(supported, _LONGEST_ARC, _LONGEST_FLIGHT)
    brief &= ~(table.stepped | table.crowded)
    joined = brief[1:] & brief[:-1] & ~table.struck[1:] & ~table.final[:-1]
    turns = np.append(turns * (joined & supported[1:] & supported[:-1]), 0.0)
    firsts = np.flatnonzero(np.append(True, ~joined))
    stops = np.append(firsts[1:], len(brief))
    rough = np.add.reduceat(turns > _LEAST_TURN, firsts, dtype=np.intp) >= _LEAST_CREASES
    probes = cache(lambda number: Sphere(balls[number].world, balls[number].radius * (1.0 - DEEPEST_FIT)))
    return _fit_stretches(table, firsts[rough], stops[rough], probes, [ball.radius for ball in balls])


def stepped_spans(tables: Sequence[ArcTable], radii: list[float]) -> list[Stretches]:
    """Returns the stretches in which each body was stepped, cut at impacts, with smooth spans fitted to them.

    Other things may be anywhere round a stepped body, so these float only a little, and only over facets.
    """
    table = ArcTable.joined(tables)
    joined = table.stepped[1:] & table.stepped[:-1] & ~table.struck[1:] & ~table.final[:-1]
    firsts = np.flatnonzero(np.append(True, ~joined))
    stops, stepped = np.append(firsts[1:], len(table.start)), table.stepped[firsts]
    return _fit_stretches(table, firsts[stepped], stops[stepped], None, radii)


def _fit_stretches(
    table: ArcTable, firsts: Indices, stops: Indices, probes: Probes, radii: list[float]
) -> list[Stretches]:
    """Fits the runs of arcs from `firsts` up to `stops`. Returns them by body, with each body's own arc numbers."""
    found: list[Stretches] = [{} for _ in radii]
    beginnings = np.append(0, np.flatnonzero(table.final) + 1)
    owners = beginnings.searchsorted(firsts, "right") - 1
    if not len(firsts):
        return found
    rows = Rows.of(firsts, stops)
    arcs = FittedArcs.of(table, rows.source, owners.repeat(rows.counts), np.array(radii), probes is None)
    spans = dict(StretchFit(arcs, rows.starts, probes).spans())
    for owner, first, stop, offset in zip(
        *(x.tolist() for x in (owners, firsts, stops, beginnings[owners])), strict=True
    ):
        found[owner][first - offset] = stop - offset, spans[first]
    return found
