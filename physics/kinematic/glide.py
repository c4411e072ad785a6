"""Finds colliders that glide: they move at one velocity for a while, without turning or deforming.

The laws are the same in any frame that glides. So a body that has only such colliders near it can be simulated in
their frame, where they are a still world, by the event engine.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.tolerances import GLANCE, LEVEL, SAMPLING
from ..core.vectors import Vec, as_vec
from ..geometry.surface import Surface
from ..geometry.world import World
from .collider import KinematicCollider
from .moving_meshes import MovingMesh
from .sampled_motion import Piece

# In seconds. A shorter glide is not worth building a world for.
_SHORTEST = 0.1
# In radii: how far colliders may drift apart and still share a frame. Each one's motion is sampled by itself.
_APART = 0.25 * SAMPLING


class Glide(NamedTuple):
    """Some colliders that glide together, and the world that they are in their own frame."""

    movers: frozenset[KinematicCollider]
    velocity: Vec
    since: float  # the time at which their frame and the world's are the same
    end: float
    world: World


_VELOCITIES: WeakKeyDictionary[KinematicCollider, dict[int, Vec | None]] = WeakKeyDictionary()
# The worlds do not refer to their movers, which would keep those alive.
_WORLDS: WeakKeyDictionary[KinematicCollider, dict[tuple[tuple[int, int], ...], World]] = WeakKeyDictionary()


def glide_velocity(mover: KinematicCollider, time: float) -> Vec | None:
    """Returns a mover's velocity if it glides at this time, and otherwise None."""
    known, number = _VELOCITIES.setdefault(mover, {}), mover.piece_at(time)
    if number not in known:
        # What sticks to a Stop surface is carried by the stepped engine.
        if isinstance(mover, MovingMesh) and not mover.material.stops:
            known[number] = _velocity_in(mover.pieces[number], mover.surface)
        else:
            known[number] = None
    return known[number]


def _velocity_in(piece: Piece, surface: Surface) -> Vec | None:
    first, middle, last = piece.placements
    duration = piece.times[2] - piece.times[0]
    is_rigid = all(p.points is first.points and (p.matrix[:, :3] == first.matrix[:, :3]).all() for p in (middle, last))
    if duration < _SHORTEST or not (is_rigid and first.is_solid) or piece.is_still():
        return None
    _, velocity, acceleration = piece.parabola(*(placement.matrix[:, 3] for placement in piece.placements))
    if np.abs(acceleration).max() * duration > LEVEL * np.abs(velocity).max():
        return None
    # Shading normals are known only for the way in which the surface itself is turned.
    if surface.shading is not None:
        points = first.in_world()
        if np.ptp(points - surface.points, axis=0).max() > GLANCE * np.ptp(points, axis=0).max():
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
    since = max(member.times[number] for member, number in members.items())
    end = min(member.times[number + 1] for member, number in members.items())
    worlds = _WORLDS.setdefault(next(iter(members)), {})
    if (key := tuple((id(member), number) for member, number in members.items())) not in worlds:
        worlds[key] = World(_placed(member, number, since) for member, number in members.items())
    return Glide(frozenset(members), velocity, since, end, worlds[key])


def _placed(mesh: MovingMesh, number: int, time: float) -> Surface:
    """Returns a mesh's surface where it is at a time within this piece."""
    piece = mesh.pieces[number]
    positions, velocities, _ = piece.motion()
    return replace(mesh.surface, points=positions + velocities[0] * (time - piece.times[0]))
