"""A force field at one instant: the settings that can only jump, and the numbers that can change gradually."""

from typing import Any, NamedTuple

from .mesh_shapes import FieldMesh

#: A float, or an array with one for each of many places. The laws are written so that they take either.
Number = Any


class FieldSetup(NamedTuple):
    """A field's choices and switches. The texts are Blender's own identifiers."""

    kind: str  # WIND, FORCE, VORTEX, HARMONIC, DRAG, TURBULENCE or MAGNET
    rate: float  # frames in a second, by which Blender divides a strength
    shape: str = "POINT"  # or LINE, PLANE, SURFACE or POINTS
    falloff: str = "SPHERE"  # or TUBE or CONE
    side: float = 0.0  # 1 if it acts only along its axis, -1 if only against that, and 0 if on both sides
    has_most: bool = False
    has_radial_most: bool = False
    gravitates: bool = False  # a Force that falls with the square of the distance
    is_global: bool = False  # a Turbulence that does not move with its object
    seed: int = 0
    mesh: FieldMesh | None = None  # for SURFACE and POINTS


class FieldValues(NamedTuple):
    """A field's place and its numbers, in one flat row that can be interpolated."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    #: Its Z axis, as a unit vector.
    axis_x: float = 0.0
    axis_y: float = 0.0
    axis_z: float = 1.0
    #: Its X axis, which only a mesh needs.
    across_x: float = 0.0
    across_y: float = 0.0
    across_z: float = 0.0
    strength: float = 1.0  # Drag's Linear, which in spite of its name goes with the square of the speed
    damping: float = 0.0  # Harmonic's Damping, and Drag's Quadratic, which goes with the speed
    flow: float = 0.0
    size: float = 0.0  # Turbulence's Size, and Harmonic's Rest Length
    noise: float = 0.0
    weight: float = 1.0  # multiplies the falloff
    power: float = 0.0
    least: float = 0.0  # the falloff begins at this distance
    most: float = 0.0
    #: The same across the axis: lengths for a tube, and degrees for a cone.
    radial_power: float = 0.0
    radial_least: float = 0.0
    radial_most: float = 0.0
