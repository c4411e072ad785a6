"""Reads evaluated geometry, instances included: colliders as surfaces, and bodies as bounds."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from numpy.typing import NDArray

from ...physics import FARTHEST, Material, Surface
from ...physics.core.arrays import Floats
from ..animation.own_modifiers import modifiers_read
from ..base.language import say
from ..base.limits import MOST_COLLIDER_INSTANCES, MOST_TRIANGLES
from ..base.messages import RefusalError
from ..base.units import length_text
from ..probe.animation_probe import comes_and_goes
from ..properties.collider_settings import material_of, sound_values

# Geometry that is no mesh, but has bounds.
_BOUNDED_TYPES = {"CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}
# A count of triangles. Copies are quicker to search than instances but take memory, so up to this many are copied.
_MOST_COPIED = 100_000


@dataclass(eq=False)
class _Mesh:
    """An evaluated mesh as arrays, in its own space."""

    points: NDArray[np.float32]
    corners: NDArray[np.int32]  # the vertex at each corner of each face
    triangles: NDArray[np.uint32]
    shading: NDArray[np.float32] | None

    @cached_property
    def extent(self) -> Floats:
        """The largest coordinate on each axis."""
        return np.array([np.abs(axis).max(initial=0.0) for axis in self.points.T], np.float64)

    def add_triangles(self, triangles: NDArray[np.uint32]) -> None:
        """Adds the triangles that are new in another triangulation of the same faces."""
        first = self.triangles[: len(triangles)]
        if np.array_equal(triangles, first):
            return
        changed = (triangles != first).any(axis=1)
        known = {frozenset(row) for row in np.concatenate([first[changed], self.triangles[len(first) :]]).tolist()}
        fresh = triangles[changed][[frozenset(row) not in known for row in triangles[changed].tolist()]]
        if self.shading is not None:
            normals = np.zeros(self.points.shape, np.float32)
            normals[first[changed]] = self.shading[: len(first)][changed]
            self.shading = np.concatenate([self.shading, normals[fresh]])
        self.triangles = np.concatenate([self.triangles, fresh])


class InstanceName(str):
    """The name of an instancer, which also tells the object that one of its surfaces shows.

    The simulator hands a surface's name on to each impact as it is, so the impact can be given that object's sound.
    """

    shown: Object


class Part(NamedTuple):
    """One mesh of a collider, and all the places in which it shows."""

    mesh: _Mesh
    matrices: Floats  # (n, 3, 4)
    material: Material
    shown: Object | None = None  # the object that is instanced, if it has sound settings

    def is_at(self, matrix: Floats) -> bool:
        """Whether it shows in just one place, and with exactly this matrix."""
        return len(self.matrices) == 1 and bool((self.matrices[0] == matrix[:3]).all())

    def is_cut_like(self, other: "Part") -> bool:
        """Whether both parts have the same topology and the same number of instances."""
        same_counts = len(self.matrices) == len(other.matrices) and len(self.mesh.points) == len(other.mesh.points)
        return same_counts and np.array_equal(self.mesh.corners, other.mesh.corners)


def _instances(depsgraph: Any, owners: set[Object]) -> Iterator[tuple[Object, Any]]:
    """Yields each mesh instance that one of `owners` shows, after its owner.

    Each is valid only until the next. Curves and text show as meshes too. Particles that come and go are left out.
    """
    for instance in depsgraph.object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in owners and instance.object.type == "MESH":
            system = instance.particle_system
            if not (system and comes_and_goes(system.settings, depsgraph.scene)):
                yield owner, instance


@contextmanager
def _mesh_of(evaluated: Any) -> Iterator[Any]:
    """Yields an evaluated object's mesh. In Edit Mode that has to be a temporary copy."""
    if not evaluated.data.is_editmode:
        yield evaluated.data
        return
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def _read_triples(collection: Any, name: str, kind: type) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(collection) * 3, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, 3)


def _points(mesh: Any) -> NDArray[np.float32]:
    return _read_triples(
        mesh.attributes["position"].data if len(mesh.vertices) else mesh.vertices, "vector", np.float32
    )


def read_surfaces(
    depsgraph: Depsgraph,
    colliders: Sequence[Object],
    with_shading: bool,
    is_body: Callable[[Object], bool],
    moves: Callable[[Object], bool],
    beside: int,
) -> dict[Object, list[Surface]]:
    """Returns the surfaces of each collider that has faces.

    `beside` is the number of triangles that have been read already, which count towards the limit.
    """
    owners = set(colliders)
    _check_size(depsgraph, owners, moves, beside)
    found = _read_parts(depsgraph, owners, is_body, with_shading)
    shared = _worth_sharing([part for parts in found.values() for part in parts])
    return {
        owner: [(instanced if part.mesh in shared else placed)(owner.name, part) for part in parts]
        for owner, parts in found.items()
    }


def _worth_sharing(parts: list[Part]) -> set[_Mesh]:
    """Returns the meshes to keep as instances. Those that are cheapest to copy are copied, up to `_MOST_COPIED`."""
    uses: Counter[_Mesh] = Counter()
    for part in parts:
        uses[part.mesh] += len(part.matrices)
    copied = {mesh: (count - 1) * len(mesh.triangles) for mesh, count in uses.items()}
    meshes = sorted(copied, key=copied.__getitem__)
    totals = accumulate(copied[mesh] for mesh in meshes)
    return {mesh for mesh, total in zip(meshes, totals, strict=True) if total > _MOST_COPIED}


class Reading:
    """The scene at one frame. One walk over its instances serves all of `owners`."""

    def __init__(self, depsgraph: Depsgraph, owners: set[Object]) -> None:
        self.depsgraph, self._owners = depsgraph, owners
        self._parts: dict[bool | None, dict[Object, list[Part]]] = {}

    def parts(self, owner: Any, is_body: Callable[[Object], bool], with_shading: bool | None) -> list[Part]:
        """Returns the parts of one of the owners. If `with_shading` is None, they have no triangles either."""
        if shows_one_mesh(owner):
            evaluated = owner.evaluated_get(self.depsgraph)
            with _mesh_of(evaluated) as mesh:
                matrices = np.array(evaluated.matrix_world, np.float64)[None, :3]
                return (
                    [Part(_read_mesh(mesh, with_shading), matrices, material_of(owner))] if len(mesh.polygons) else []
                )
        if with_shading not in self._parts:
            owners = {other for other in self._owners if not shows_one_mesh(other)}
            self._parts[with_shading] = _read_parts(self.depsgraph, owners, is_body, with_shading)
        return self._parts[with_shading].get(owner, [])


def shows_one_mesh(obj: Any) -> bool:
    """Whether the object is a mesh that cannot have instances, so that it can be read without a walk over them."""
    is_plain = obj.type == "MESH" and obj.instance_type == "NONE"
    return is_plain and not any(modifier.type in {"NODES", "PARTICLE_SYSTEM"} for modifier in modifiers_read(obj))


def _read_parts(
    depsgraph: Depsgraph, owners: set[Object], is_body: Callable[[Object], bool], with_shading: bool | None
) -> dict[Object, list[Part]]:
    """Returns the parts of each of `owners`, in one walk over the instances. Instances of bodies are left out."""
    meshes: dict[int, _Mesh] = {}
    placements: defaultdict[tuple[Object, int, Material, Object | None], array[float]] = defaultdict(lambda: array("d"))
    materials = cache(material_of)
    sounding = cache(lambda owner, source: source if source != owner and sound_values(source) else None)
    for owner, instance in _instances(depsgraph, owners):
        source = instance.object
        if instance.is_instance and is_body(source.original):
            continue
        key = source.data.as_pointer()
        if key not in meshes:
            with _mesh_of(source) as mesh:
                meshes[key] = _read_mesh(mesh, with_shading)
        matrix, pair = instance.matrix_world, (owner, source.original)
        placements[owner, key, materials(*pair), sounding(*pair)].extend(matrix[0][:] + matrix[1][:] + matrix[2][:])
    parts: dict[Object, list[Part]] = {}
    for (owner, key, material, shown), matrices in placements.items():
        if len(meshes[key].corners):
            parts.setdefault(owner, []).append(Part(meshes[key], np.array(matrices).reshape(-1, 3, 4), material, shown))
    return parts


def _check_size(depsgraph: Depsgraph, owners: set[Object], moves: Callable[[Object], bool], beside: int) -> None:
    """Refuses colliders with too many triangles or instances, before any of them is copied."""
    is_copied = cache(lambda owner, source: moves(owner) or material_of(owner, source).passes)
    per_mesh: dict[int, int] = {}
    triangles: Counter[Object] = Counter()
    instances: Counter[Object] = Counter()
    # Counted to the end, since Blender leaks the instances of a walk that is broken off.
    for owner, instance in _instances(depsgraph, owners):
        source = instance.object
        key = source.data.as_pointer()
        if is_new := key not in per_mesh:
            with _mesh_of(source) as mesh:
                per_mesh[key] = len(mesh.loops) - 2 * len(mesh.polygons)
        instances[owner] += bool(per_mesh[key])
        if is_new or is_copied(owner, source.original):
            triangles[owner] += per_mesh[key]
    for counts, total, most, what in (
        (
            triangles,
            beside + triangles.total(),
            MOST_TRIANGLES,
            say("triangles, counting instances that move or trigger"),
        ),
        (instances, instances.total(), MOST_COLLIDER_INSTANCES, say("instances")),
    ):
        if total > most:
            raise RefusalError(
                say(
                    "The colliders have {total:,} {what}, over the limit of {most:,}. "
                    '"{name}" has the most: collide with a simpler proxy',
                    total=total,
                    what=what,
                    most=most,
                    name=counts.most_common(1)[0][0].name,
                )
            )


def _read_mesh(mesh: Any, with_shading: bool | None) -> _Mesh:
    """Copies a mesh into arrays: with triangles unless `with_shading` is None, and with normals if it is True."""
    corners, triangles, shading = np.empty(len(mesh.loops), np.int32), np.empty((0, 3), np.uint32), None
    if len(corners):
        mesh.attributes[".corner_vert"].data.foreach_get("value", corners)
    if with_shading is not None:
        # Blender copies the triangles' corners in one block, but looks up their vertices one by one.
        loops = _read_triples(mesh.loop_triangles, "loops", np.uint32)
        triangles = corners.view(np.uint32).take(loops)
        if with_shading and len(mesh.polygons):
            shading = _read_triples(mesh.corner_normals, "vector", np.float32)[loops]
    return _Mesh(_points(mesh), corners, triangles, shading)


def instanced(name: str, part: Part) -> Surface:
    """Returns a part as a surface whose instances share one mesh.

    It refuses coordinates that are vast or not finite.
    """
    mesh, matrices, material, shown = part
    if not np.isfinite(mesh.extent).all():
        raise RefusalError(
            say('"{name}" has vertices that are infinite or not a number. Delete them, or leave it out', name=name)
        )
    if not np.isfinite(matrices).all():
        raise RefusalError(
            say('"{name}" has a transform that is infinite or not a number. Reset it, or leave it out', name=name)
        )
    if (np.abs(matrices) @ np.append(mesh.extent, 1.0)).max() > FARTHEST:
        raise RefusalError(
            say(
                '"{name}" reaches more than {length} from the origin. Delete its stray vertices, or shrink it',
                name=name,
                length=length_text(FARTHEST),
            )
        )
    if shown:
        name = InstanceName(name)
        name.shown = shown
    return Surface(name, mesh.points, mesh.triangles, mesh.shading, material, matrices)


def placed(name: str, part: Part) -> Surface:
    """Returns a part as a surface with a copy of the mesh in each of its places."""
    return instanced(name, part).copied()


def read_bounds(
    depsgraph: Depsgraph, bodies: Mapping[Object, Sequence[Object]], axes: Mapping[Object, Floats] | None = None
) -> dict[Object, tuple[Floats, Floats]]:
    """Returns the lowest and highest corner of each body's geometry, in its own space.

    `bodies` maps each body to the children that count as part of it. One without any geometry is left out. A body that
    has rows in `axes` is measured along those directions of the world instead, from its origin.
    """
    corners: dict[Object, list[Floats]] = {}
    body_of, axes = {part: body for body, children in bodies.items() for part in (body, *children)}, axes or {}
    for part, body in body_of.items():
        if part.type in _BOUNDED_TYPES:
            evaluated = part.evaluated_get(depsgraph)
            box = np.array(evaluated.bound_box, np.float64)
            if part != body or body in axes:
                box = _in_body_space(body.evaluated_get(depsgraph), evaluated.matrix_world, box, axes.get(body))
            corners.setdefault(body, []).append(box)
    boxes: dict[int, Floats] = {}
    for part, instance in _instances(depsgraph, set(body_of)) if bodies else ():
        body, key = body_of[part], instance.object.data.as_pointer()
        is_moved = part != body or body in axes
        is_moved = is_moved or (instance.is_instance and instance.matrix_world != instance.parent.matrix_world)
        if not is_moved and key in boxes:
            corners.setdefault(body, []).append(boxes[key])
            continue
        with _mesh_of(instance.object) as mesh:
            points = _points(mesh).astype(np.float64)
        if is_moved:
            points = _in_body_space(body.evaluated_get(depsgraph), instance.matrix_world, points, axes.get(body))
        if len(points):
            corners.setdefault(body, []).append(np.array([points.min(axis=0), points.max(axis=0)]))
            if not is_moved:
                boxes[key] = corners[body][-1]
    joined = {body: np.concatenate(parts) for body, parts in corners.items()}
    return {body: (points.min(axis=0), points.max(axis=0)) for body, points in joined.items()}


def _in_body_space(body: Object, matrix: Any, points: Floats, axes: Floats | None) -> Floats:
    """Transforms points into the body's space, or on to `axes` at its origin. `matrix` takes them to the world."""
    if axes is None:
        within = np.array(body.matrix_world.inverted_safe() @ matrix, np.float64)
    else:
        within = np.array(matrix, np.float64)[:3]
        within[:, 3] -= body.matrix_world.translation[:]
        within = axes @ within
    moved: Floats = points @ within[:3, :3].T + within[:3, 3]
    return moved
