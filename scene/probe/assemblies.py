"""Finds assemblies: colliders that parenting holds rigidly together, so that one matrix moves them all."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...physics.core.arrays import Floats
from .animation_probe import AnimationProbe, ancestors, attachment_of, live_constraints
from .detail import hiding_path

# An object's longest scale over its shortest. Others are placed by the inverse of its matrix, which magnifies the
# rounding in that by up to this much.
_MOST_SCALE_RATIO = 100.0


def assemblies(colliders: Sequence[Object], probe: AnimationProbe) -> list[list[Object]]:
    """Sorts colliders that may change into assemblies. One that moves with no other is by itself."""
    found: dict[Hashable, list[Object]] = {}
    for obj in colliders:
        found.setdefault(_carrier_of(obj, probe) if _may_join(obj, probe) else (obj,), []).append(obj)
    return list(found.values())


class Assembly:
    """How the members of an assembly are placed in relation to its `anchor`, which need not be one of them."""

    def __init__(self, members: Sequence[Object], probe: AnimationProbe) -> None:
        self._chains = {obj: _chain_of(obj, probe) for obj in members}
        self.anchor = self._chains[members[0]][-1]

    def offset(self, member: Object, depsgraph: Depsgraph) -> Floats:
        """Returns the 3 x 4 matrix from a member's space to the anchor's, which is the same on every frame.

        It is not taken from their world matrices, which have no inverse while a parent is scaled to nothing.
        """
        *below, top = self._chains[member]
        offset = np.eye(4)
        for obj in below:
            offset = _local_matrix(obj.evaluated_get(depsgraph)) @ offset
        if top != self.anchor:
            anchors, own = (_local_matrix(obj.evaluated_get(depsgraph)) for obj in (self.anchor, top))
            offset = np.linalg.pinv(anchors) @ own @ offset
        return offset[:3]


def _may_join(obj: Any, probe: AnimationProbe) -> bool:
    """Whether a collider keeps its shape and is always there, and is sampled like any other."""
    if probe.may_deform(obj) or hiding_path(obj) or probe.is_stepped(obj):
        return False
    if obj.instance_type == "NONE":
        return True
    # Instances are known only in the world. If their owner starts scaled to nothing, they must be read again later.
    is_driven = any(o.parent_type != "OBJECT" or any(live_constraints(o)) for o in (obj, *ancestors(obj)))
    return not (is_driven or probe.resizes(obj))


def _chain_of(obj: Any, probe: AnimationProbe) -> list[Object]:
    """Returns the object and its ancestors, up to the first whose matrix is no constant offset from its parent's."""
    chain = [obj]
    while probe.is_fixed_to_parent(obj) and obj.parent_type == "OBJECT" and not _is_a_path(obj.parent):
        chain.append(obj := obj.parent)
    return chain


def _is_a_path(parent: Any) -> bool:
    """Whether this is a curve that moves its children along itself."""
    return bool(parent.type == "CURVE" and parent.data.use_path)


def _carrier_of(obj: Object, probe: AnimationProbe) -> Hashable:
    """Returns what moves the object: itself, an ancestor, or the bone, vertices or path that one is attached to."""
    top = _chain_of(obj, probe)[-1]
    if probe.is_fixed_to_parent(top) and np.isfinite(local := _local_matrix(top)).all():
        longest, _, shortest = np.linalg.svd(local[:3, :3], compute_uv=False)
        if longest < _MOST_SCALE_RATIO * shortest:
            return attachment_of(top)
    return top


def _local_matrix(obj: Object) -> Floats:
    """Returns the matrix from an object's space to that of what it is attached to."""
    return np.array(obj.matrix_parent_inverse, np.float64) @ np.array(obj.matrix_basis, np.float64)
