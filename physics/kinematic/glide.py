"""Finds colliders that glide: they move at one velocity for a while, without turning or deforming.

The laws are the same in any frame that glides. So a body that has only such colliders near it can be simulated in
their frame, where they are a still world, by the event engine.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.arrays import Floats
from ..core.tolerances import GLANCE, LEVEL, SAMPLING
from ..core.vectors import ZERO, Vec, add_scaled, as_vec
from ..geometry.surface import Surface, joined
from ..geometry.world import World
from .collider import KinematicCollider
from .moving_meshes import MovingMesh
from .sampled_motion import Piece, Placement

# In seconds. A shorter glide is not worth building a world for.
_SHORTEST = 0.1
# In radii: how far colliders may drift apart and still share a frame. Each one's motion is sampled by itself.
_APART = 0.25 * SAMPLING


# So many worlds are kept for one mover, which bounds their memory.
_MOST_BUILT = 4


class Glide(NamedTuple):
    """Some colliders that glide together, and the world that they are in their own frame."""

    movers: frozenset[KinematicCollider]
    velocity: Vec
    origin: Vec  # where their frame's origin would have been at time 0, at this velocity
    end: float
    world: World


class _Built(NamedTuple):
    """A world, with how its members were placed. It does not refer to them, which would keep them alive."""

    members: list[int]  # their ids
    matrices: Floats
    world: World


_VELOCITIES: WeakKeyDictionary[KinematicCollider, dict[int, Vec | None]] = WeakKeyDictionary()
# The last few worlds that were built for each first member, which often serve its next glide too.
_BUILT: WeakKeyDictionary[KinematicCollider, deque[_Built]] = WeakKeyDictionary()


def glide_velocity(mover: KinematicCollider, time: float) -> Vec | None:
    """Returns a mover's velocity if it glides at this time, and otherwise None."""
    known, number = _VELOCITIES.setdefault(mover, {}), mover.piece_at(time)
    if number not in known:
        # What sticks to a Stop surface is carried by the stepped engine.
        if isinstance(mover, MovingMesh) and not mover.material.stops:
            known[number] = _velocity_in(mover.pieces[number], mover.surfaces)
        else:
            known[number] = None
    return known[number]


def _velocity_in(piece: Piece, surfaces: Sequence[Surface]) -> Vec | None:
    first, middle, last = piece.placements
    duration = piece.times[2] - piece.times[0]
    is_rigid = all(p.points is first.points and (p.matrix[:, :3] == first.matrix[:, :3]).all() for p in (middle, last))
    if duration < _SHORTEST or not (is_rigid and first.is_solid) or piece.is_still():
        return None
    _, velocity, acceleration = piece.parabola(*(placement.matrix[:, 3] for placement in piece.placements))
    if np.abs(acceleration).max() * duration > LEVEL * np.abs(velocity).max():
        return None
    # Shading normals are known only for the way in which the surface itself is turned.
    if any(surface.shading is not None for surface in surfaces):
        points, own = first.in_world(), joined(surfaces)[0]
        if np.ptp(points - own, axis=0).max() > GLANCE * np.ptp(points, axis=0).max():
            return None
    return as_vec(((last.matrix[:, 3] - first.matrix[:, 3]) / duration).tolist())


def glide_with(mover: KinematicCollider, movers: Sequence[KinematicCollider], time: float, radius: float) -> Glide:
    """Gathers all of a body's movers that glide as this one does at this time."""
    velocity, own = glide_velocity(mover, time), mover.piece_at(time)
    assert velocity is not None
    slack = _APART * radius / (mover.times[own + 1] - mover.times[own])
    members = {
        other: other.piece_at(time)
        for other in movers
        if isinstance(other, MovingMesh)
        and (theirs := glide_velocity(other, time))
        and math.dist(theirs, velocity) <= slack
    }
    built, shift = _world_of(members, time, _APART * radius)
    end = min(member.times[number + 1] for member, number in members.items())
    return Glide(frozenset(members), velocity, add_scaled(shift, velocity, -time), end, built.world)


def _world_of(members: dict[MovingMesh, int], time: float, slack: float) -> tuple[_Built, Vec]:
    """Returns a world of these meshes in these pieces, and how far they have moved from it at this time."""
    placements = [_placement_at(mesh.pieces[number], time) for mesh, number in members.items()]
    matrices = np.array([placement.matrix for placement in placements])
    ids = [id(part) for mesh, placement in zip(members, placements, strict=True) for part in (mesh, placement.points)]
    known = _BUILT.setdefault(next(iter(members)), deque(maxlen=_MOST_BUILT))
    for built in known:
        if built.members != ids:
            continue
        change = matrices - built.matrices
        if not change[..., :3].any() and np.ptp(change[..., 3], axis=0).max() <= slack:
            return built, as_vec(change[0, :, 3].tolist())
    surfaces = (each for mesh, p in zip(members, placements, strict=True) for each in mesh.surfaces_at(p))
    known.append(_Built(ids, matrices, World(surfaces)))
    return known[-1], ZERO


def _placement_at(piece: Piece, time: float) -> Placement:
    """Returns where a gliding piece is at a time within it."""
    (start, _, end), (first, _, last) = piece.times, piece.placements
    return first._replace(matrix=first.matrix + (last.matrix - first.matrix) * ((time - start) / (end - start)))
