"""Objects for geometry nodes to build on: a point at each impact, and the path as a curve."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...physics import Trajectory
from ...physics.core.arrays import Floats
from ...physics.core.tolerances import FIT
from ...physics.fit.polyline import Polyline
from ...physics.fit.solid_points import SolidPoints
from ..animation.own_modifiers import MADE_FOR, ensure_effect
from ..animation.timeline import frame_rate
from ..base.node_builder import Nodes
from ..inputs.shot import Shot
from ..properties.events import Event

# In the body's radii: the radius of the path's curve.
_THICKNESS = 0.1
# A count: the points of a path in each stretch of a speed ramp.
_RAMP_POINTS = 4
TUBE = "Tube"
#: The attribute that holds `Path.elapsed`.
ELAPSED = "carom_elapsed"


class Path(NamedTuple):
    """A body's path as a polyline, with the frame of each point."""

    points: Floats
    frames: Floats
    #: With a speed ramp: for each point, the frames since the first at the normal pace.
    elapsed: Floats | None = None


def drawn_radius(radius: float, reach: float) -> float:
    """Returns the radius that lines and marks go by. A solid's lies between half its thickness and its reach."""
    return math.sqrt(radius * reach) if reach else radius


def path_of(shot: Shot, trajectory: Trajectory) -> Path:
    """Returns the path of a body's centre from its launch on. For a hinged part it is that of the tip."""
    line, solid = Polyline(trajectory.arcs[bool(shot.clock.wait) :]), shot.body.solid
    times, places_at = line.times(5.0 * FIT * shot.radius), line.at
    if solid and solid.joint and solid.joint.is_hinge:
        hinged = SolidPoints(solid, trajectory)
        times, places_at = hinged.tip_times(5.0 * FIT * shot.radius), hinged.tip_at
        times = times[times >= line.start]
    clock, frames = shot.clock, shot.clock.frames(times)
    if clock.ramp:
        # A tracer's head goes from point to point at a steady pace.
        knots = np.array([frames[0], *clock.ramp.knots_between(frames[0], clock.end), clock.end])
        frames = np.union1d(frames, knots[:-1] + np.diff(knots) * np.linspace(0.0, 1.0, _RAMP_POINTS + 1)[:, None])
        times = clock.times(frames)
        return Path(places_at(times), frames, (times - times[0]) * clock.fps)
    return Path(places_at(times), frames)


def points_data(name: str, impacts: Sequence[Event], scene: Any) -> Any:
    """Returns a new mesh with a vertex at each impact, and its normal, speed, frame and time as attributes."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(impacts))
    mesh.vertices.foreach_set("co", np.array([impact.location for impact in impacts], np.float32).ravel())
    set_attribute(mesh, "normal", "FLOAT_VECTOR", [impact.normal[:] for impact in impacts])
    set_attribute(mesh, "speed", "FLOAT", [impact.speed for impact in impacts])
    _set_times(mesh, np.array([impact.frame for impact in impacts]), scene)
    mesh.update()
    return mesh


def path_data(name: str, path: Path, radius: float, scene: Any) -> Any:
    """Returns new Curves data that holds the path, with each point's frame and time as attributes."""
    curves: Any = bpy.data.hair_curves.new(name)
    curves.add_curves([len(path.frames)])
    if hasattr(curves, "set_types"):
        curves.set_types(type="POLY")
    else:
        # It is as straight. Writing the attribute "curve_type" would corrupt Blender's memory.
        curves.attributes.new("resolution", "INT", "CURVE").data[0].value = 1
    set_attribute(curves, "position", "FLOAT_VECTOR", path.points)
    set_attribute(curves, "radius", "FLOAT", np.full(len(path.frames), _THICKNESS * radius))
    _set_times(curves, path.frames, scene)
    if path.elapsed is not None:
        set_attribute(curves, ELAPSED, "FLOAT", path.elapsed)
    return curves


def _set_times(data: Any, frames: Floats, scene: Any) -> None:
    """Stores the attributes "frame" and "time", in the units that the Scene Time node gives."""
    set_attribute(data, "frame", "FLOAT", frames)
    set_attribute(data, "time", "FLOAT", frames / frame_rate(scene))


def set_attribute(data: Any, name: str, kind: str, values: ArrayLike) -> None:
    """Fills a point attribute of kind "FLOAT" or "FLOAT_VECTOR", and creates it if it is missing."""
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set("value" if kind == "FLOAT" else "vector", np.array(values, np.float32).ravel())


class Traces:
    """Puts new data on the bodies' points and path objects.

    Removing anything takes Blender a walk over the whole file, so the old data goes all at once, in `finish`.
    """

    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._replaced: list[tuple[Any, Any]] = []

    @cached_property
    def _collections(self) -> dict[Any, Any]:
        """For each object in the scene, an editable collection that holds it."""
        root = self._scene.collection
        collections = dict.fromkeys(self._scene.objects, root)
        for collection in root.children_recursive:
            if not (collection.library or collection.override_library):
                collections.update(dict.fromkeys(collection.objects, collection))
        return collections

    def show(self, obj: Any, data: Any, body: Any) -> Any:
        """Puts the data on the last bake's object `obj`, or on a new one if that is None, and returns the object.

        An old object keeps its modifiers and materials. One that is not in the scene is linked beside `body`.
        """
        data[MADE_FOR] = "Trace"
        if obj is None:
            obj = bpy.data.objects.new(data.name, data)
            obj[MADE_FOR] = "Trace"
            if obj.type == "CURVES":
                ensure_effect(obj, TUBE, _tube_group)
        else:
            for material in obj.data.materials:
                data.materials.append(material)
            self._replaced.append((obj.data, data))
            obj.data = data
        if obj not in self._collections:
            self._collections.get(body, self._scene.collection).objects.link(obj)
        return obj

    def finish(self) -> None:
        """Deletes the data that was replaced, and gives its names to the new data."""
        if gone := [(old, old.name, new) for old, new in self._replaced if not old.users and MADE_FOR in old]:
            bpy.data.batch_remove([old for old, _, _ in gone])
        for _, name, new in gone:
            new.name = name


def _tube_group(name: str) -> Any:
    """Builds the node group that turns the path into a tube mesh.

    Before Blender 5 the viewport and EEVEE draw a bare curve as a hair, through only eight points.
    """
    nodes, inputs = Nodes.of_a_modifier(name, Thickness=("Float", 1.0), Material=("Material", None))
    profile = nodes.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": 8, "Radius": inputs["Thickness"]})[0]
    radius = nodes.add("GeometryNodeInputRadius")[0]
    tube = nodes.add("GeometryNodeCurveToMesh", {0: inputs["Geometry"], 1: profile})[0]
    if scale := tube.node.inputs.get("Scale"):
        nodes.tree.links.new(radius, scale)
    return nodes.finish("NodeGroupOutput", nodes.add("GeometryNodeSetMaterial", {0: tube, 2: inputs["Material"]})[0])


def remove_traces(objects: Sequence[Any]) -> None:
    """Deletes points and path objects, with the data that Carom made for them alone."""
    if objects:
        data = [obj.data for obj in objects if obj.data.users == 1 and MADE_FOR in obj.data]
        bpy.data.batch_remove([*objects, *data])
