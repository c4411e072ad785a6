"""A body's squash as nodes between the body and its mesh, since neither glTF nor FBX can play a modifier.

One node turns its Z to the impact's normal and scales along it, and the next turns the mesh back.
"""

from typing import Any

import numpy as np
from mathutils import Quaternion, Vector

from ...physics.core.arrays import Floats
from ...physics.core.tolerances import TINY
from ...physics.fit.orientation import inverse, product
from ..animation.own_modifiers import effect_of, input_path
from ..outputs.squash import SQUASH
from .curve_reading import Curves
from .linear_keys import ROTATION, SCALE, Keys, LinearTrack, Visibility, corners_in, fitted, poses_of, unit
from .nodes import Node

# A share of the largest scale. Scales that differ by less count as even, and need no node to even them out.
# It is also the least share that such a node divides by.
_EVEN = 1e-4


def squash_nodes(body: Node, curves: Curves, frames: Floats, visibility: Visibility) -> list[Node]:
    """Returns the nodes that play a body's squash, or none if it is never squashed.

    Each is the parent of the next, and the last is for the mesh.
    """
    modifier = next((m for m in curves.obj.modifiers if effect_of(m) == SQUASH and m.show_render), None)
    if modifier is None:
        return []
    squash = _Squash(body, curves, modifier)
    if not len(squash.turns.frames):
        return []
    others = np.concatenate([keys.frames for keys in body.track])
    track = fitted(squash.poses, corners_in(frames, squash.times, others))
    times = corners_in(frames, body.track.scale.frames, frames)
    uneven = Keys(times, squash.unevenness(times)).thinned()
    nodes = []
    if np.abs(uneven.values - 1.0).max() > _EVEN:
        # Under a body that is scaled unevenly, the normal would be bent.
        evening = LinearTrack.still()._replace(scale=Keys(uneven.frames, 1.0 / uneven.values))
        nodes.append(body := Node(f"{curves.obj.name} Even Scale", body, evening))
    nodes.append(Node(f"{curves.obj.name} Squash", body, track.hidden_by(visibility)))
    back = LinearTrack.still()._replace(
        rotation=Keys(track.rotation.frames, inverse(track.rotation.values)), scale=uneven
    )
    return [*nodes, Node(f"{curves.obj.name} Mesh", nodes[-1], back)]


class _Squash:
    """Reads the keyed inputs of a body's squash modifier as poses."""

    def __init__(self, body: Node, curves: Curves, modifier: Any) -> None:
        self._body, self._curves, self._modifier = body, curves, modifier
        self.times = curves.times(input_path(modifier, "Along"))
        normals = self._input("Normal", self.times)
        known = normals.any(axis=1)
        #: From Z to the line of the normal, in the world. It swings on to the next while the body is round.
        self.turns = Keys(self.times[known], _turns_to(normals[known]))

    def _input(self, name: str, frames: Floats) -> Floats:
        return self._curves.values(input_path(self._modifier, name), frames)

    def unevenness(self, frames: Floats) -> Floats:
        """Returns the body's scales in the world, divided by the largest of them."""
        scales = np.abs(poses_of(self._body.world(frames))[:, SCALE]) + TINY
        return np.asarray(scales / scales.max(axis=1, keepdims=True)).clip(min=_EVEN)

    def poses(self, frames: Floats) -> Floats:
        """Returns the poses of the node that scales.

        It does so about the point that touches the surface, as the modifier does.
        """
        along, across, normal = (self._input(name, frames) for name in ("Along", "Across", "Normal"))
        world = self._body.world(frames)
        to_world = world[:, :3, :3]
        contact = _transformed(to_world, self._input("Centre", frames)) - normal * self._input("Radius", frames)
        scaled = across * contact + (along - across) * normal * (normal * contact).sum(axis=1, keepdims=True)
        shift = _transformed(np.linalg.pinv(to_world), contact - scaled + self._input("Lag", frames))
        turns = product(inverse(poses_of(world)[:, ROTATION]), unit(self.turns.at(frames)))
        return np.hstack([shift * self.unevenness(frames), turns, across, across, along])


def _transformed(matrices: Floats, vectors: Floats) -> Floats:
    """Returns each vector multiplied by its own matrix."""
    return np.asarray((matrices @ vectors[..., None])[..., 0])


def _turns_to(normals: Floats) -> Floats:
    """Returns quaternions that turn Z onto the line of each normal.

    Each is the least turn on from the one before. A squash is the same along a normal and against it.
    """
    turn, axis, turns = Quaternion(), Vector((0.0, 0.0, 1.0)), []
    for normal in map(Vector, normals.tolist()):
        normal = normal if normal.dot(axis) >= 0.0 else -normal
        turn, axis = axis.rotation_difference(normal) @ turn, normal
        turns.append(turn[:])
    return np.array(turns, np.float64).reshape(-1, 4)
