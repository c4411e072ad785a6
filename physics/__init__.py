"""Spheres and capsules against triangles, in seconds and float64. It knows nothing of frames or objects."""

from .aim.search import Search, Solution
from .core.arcs import Arc
from .core.model import (
    Body,
    Crossing,
    Follow,
    Impact,
    Material,
    Nudge,
    Outcome,
    Reflect,
    Roll,
    Slide,
    Stride,
    Trajectory,
)
from .event_loop.simulator import MOST_IMPACTS, MOST_SPEED, MOST_STEPS, Simulation, simulate
from .geometry.surface import Surface
from .geometry.world import FARTHEST, World
from .goals.trick_shot import Aim
from .kinematic.mesh_movers import compound_mesh, moving_mesh, still_mesh
from .kinematic.sampled_motion import Piece, Placement
from .kinematic.triggers import crossings
from .multibody.scheduler import Crowd
from .path_repair.follow import follow
from .queries.capsule import Capsule
from .queries.contacts import Contact
from .queries.depenetration import NoRoomError
from .queries.sphere import Hit, Penetration, Sphere
from .stepped.dynamic_body import Entry
from .stepped.traveller import Traveller

__all__ = [
    "FARTHEST",
    "MOST_IMPACTS",
    "MOST_SPEED",
    "MOST_STEPS",
    "Aim",
    "Arc",
    "Body",
    "Capsule",
    "Contact",
    "Crossing",
    "Crowd",
    "Entry",
    "Follow",
    "Hit",
    "Impact",
    "Material",
    "NoRoomError",
    "Nudge",
    "Outcome",
    "Penetration",
    "Piece",
    "Placement",
    "Reflect",
    "Roll",
    "Search",
    "Simulation",
    "Slide",
    "Solution",
    "Sphere",
    "Stride",
    "Surface",
    "Trajectory",
    "Traveller",
    "World",
    "compound_mesh",
    "crossings",
    "follow",
    "moving_mesh",
    "simulate",
    "still_mesh",
]
