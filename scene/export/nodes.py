"""What an exported file holds: a tree of nodes, each with its keys, and perhaps a mesh, a camera, a light or bones."""

from dataclasses import dataclass, field
from typing import Any

from ...physics.core.arrays import Floats
from .linear_keys import Keys, LinearTrack, matrices_of


@dataclass(eq=False)
class Node:
    """One object of the exported file. Its track is in its parent's space."""

    name: str
    parent: "Node | None" = None
    track: LinearTrack = field(default_factory=LinearTrack.still)
    data: Any = None
    #: The object whose name it has.
    original: Any = None
    #: Of an armature: the keys of each bone, by name.
    bones: dict[str, LinearTrack] = field(default_factory=dict)
    #: Of a mesh: the armatures that deform it, and the values of all its shape keys.
    armatures: list["Node"] = field(default_factory=list)
    shape_keys: Keys | None = None

    def world(self, frames: Floats) -> Floats:
        """Returns its world matrices at these frames, as the file plays them."""
        local = matrices_of(self.track.at(frames))
        return self.parent.world(frames) @ local if self.parent else local
