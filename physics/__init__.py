"""Spheres against triangles, in seconds and float64. It knows nothing of frames or objects."""

from .arcs import Arc
from .contacts import Contact
from .model import Body, Impact, Outcome, Reflect, Slide, Trajectory
from .push_out import NoRoomError
from .simulator import MOST_IMPACTS, MOST_STEPS, Simulation, simulate
from .sphere import Hit, Penetration, Sphere
from .world import FARTHEST, Surface, World

__all__ = [
    "FARTHEST",
    "MOST_IMPACTS",
    "MOST_STEPS",
    "Arc",
    "Body",
    "Contact",
    "Hit",
    "Impact",
    "NoRoomError",
    "Outcome",
    "Penetration",
    "Reflect",
    "Simulation",
    "Slide",
    "Sphere",
    "Surface",
    "Trajectory",
    "World",
    "simulate",
]
