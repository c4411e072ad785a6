"""Checksums that change when an object's set-up does, but not with the frame, the selection or a name."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Node, NodeTree, Object, Texture

from ..animation.actions import active_curves, played_curves, playing_strips
from ..animation.key_tables import EASING, INTERPOLATION, TIME, read_keys
from ..animation.own_animation import OwnAnimation
from ..animation.own_modifiers import MADE_FOR, effect_of, effect_paths, modifiers_read, socket_path
from ..base.plain_values import digest, plain
from ..base.rotations import ROTATION_PATHS
from ..inputs.sphere import Children
from ..probe.animation_probe import TRANSFORM_PATHS, is_animated, live_drivers
from ..probe.dependencies import driver_targets, influences, modifier_sources, session_numbers
from ..probe.detail import hiding_path, is_rendered, unread_properties
from ..properties.collider_settings import sound_values, surface_values
from ..properties.settings import settings_of

_PLACEMENT = (*TRANSFORM_PATHS, "rotation_mode")
_BONE_PLACEMENT = ("location", *ROTATION_PATHS, "scale", "rotation_mode")
_ATTACHMENT = ("parent_type", "parent_bone", "matrix_parent_inverse", "instance_type")
# What only the editors show, what Blender works out, and a second name for the width of a bevel.
_IGNORED_SETTINGS = {
    *("name", "active", "is_active", "show_expanded", "show_in_editmode", "show_on_cage", "tag"),
    *("show_group_selector", "use_pin_to_last", "use_fake_user", "use_extra_user", "is_runtime_data"),
    *("texspace_location", "texspace_size", "width_pct", "use_preview_alpha", "sculpt_levels"),
}
_MOVING_PATHS = (*_PLACEMENT, "modifiers", "constraints", "pose", "rigid_body")
_STRIP_SETTINGS = (
    *("frame_start", "frame_end", "action_frame_start", "repeat", "scale", "use_reverse"),
    *("blend_type", "blend_in", "blend_out", "extrapolation"),
)
_UNCHANGED_STRIP = {"repeat": 1, "scale": 1, "use_reverse": False, "blend_type": "REPLACE", "extrapolation": "HOLD"}
_UNCHANGED_STRIP |= {"blend_in": 0, "blend_out": 0}
_VALUE_TYPES = {"BOOLEAN", "INT", "FLOAT", "ENUM", "STRING"}


def _setting_names(struct: Any) -> list[str]:
    """Returns the names of a struct's editable values that may affect a bake."""
    kind: Any = type(struct)
    return _setting_names_of_type(kind)


@cache
def _setting_names_of_type(kind: Any) -> list[str]:
    found = (p for p in kind.bl_rna.properties if p.type in _VALUE_TYPES and not p.is_readonly and not p.is_runtime)
    ignored = _IGNORED_SETTINGS | (set(Node.bl_rna.properties.keys()) - {"mute"} if issubclass(kind, Node) else set())
    return [p.identifier for p in found if p.identifier not in ignored and not p.identifier.startswith("open_")]


def _checksum(collection: Any, name: str, width: int, kind: type = np.float32) -> int:
    """Returns a checksum of one property of all the items of a collection. Each has `width` numbers."""
    values: Any = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return zlib.crc32(values)


class _Reader:
    """Reads the settings of one data block in a way that does not depend on the frame.

    An animated property reads as None, and its keys and drivers stand in for it.
    """

    def __init__(self, owner: Any) -> None:
        is_animated = bool(getattr(owner, "animation_data", None))
        self._owner = owner
        self._curves = [*played_curves(owner), *live_drivers(owner)] if is_animated else []
        # The components that are animated, by data path.
        self._animated: dict[str, set[int]] = {}
        for curve in self._curves:
            self._animated.setdefault(curve.data_path, set()).add(curve.array_index)

    def animated_paths(self) -> list[str]:
        return list(self._animated)

    def value(self, path: str, value: Any) -> Any:
        """Returns a property's value as a plain one, with None for each component that is animated."""
        value = plain(value)
        if not (animated := self._animated.get(path)):
            return value
        if isinstance(value, tuple):
            return tuple([None if index in animated else part for index, part in enumerate(value)])
        return None if 0 in animated else value

    def values(self, struct: Any, names: Any = None) -> list[Any]:
        """Returns `value` for the named settings of the block or of a struct in it, by default for all of them."""
        prefix = f"{struct.path_from_id()}." if self._animated and struct != self._owner else ""
        return [self.value(prefix + name, getattr(struct, name)) for name in names or _setting_names(struct)]

    def values_read(self, struct: Any, as_rendered: bool) -> list[Any]:
        """Returns `values`, but of each pair of settings for the render and the viewport only the one in use."""
        unread = unread_properties(struct, as_rendered)
        return self.values(struct, [name for name in _setting_names(struct) if name not in unread])

    def animation(self, paths: tuple[str, ...] = ("",), but: tuple[str, ...] = ()) -> list[Any]:
        """Returns a summary of the curves whose data paths start with one of `paths` and none of `but`.

        If there are any, it covers the NLA strips too.
        """
        curves = [c for c in self._curves if c.data_path.startswith(paths) and not c.data_path.startswith(but)]
        playing = list(playing_strips(self._owner)) if curves else []
        strips = [] if len(playing) == 1 and _plays_unchanged(*playing[0]) else [strip for strip, _ in playing]
        return [*map(_of_curve, curves), *([getattr(strip, name) for name in _STRIP_SETTINGS] for strip in strips)]


def _plays_unchanged(strip: Any, curves: list[Any]) -> bool:
    """Whether an NLA strip plays just as its action did, before it was pushed down."""
    span = strip.frame_start, strip.frame_end
    is_whole = all(span[0] <= curve.range()[0] and curve.range()[1] <= span[1] for curve in curves)
    is_held = all(curve.extrapolation == "CONSTANT" and not curve.modifiers for curve in curves)
    is_in_place = span == (strip.action_frame_start, strip.action_frame_end)
    return (
        is_whole and is_held and is_in_place and all(getattr(strip, name) == v for name, v in _UNCHANGED_STRIP.items())
    )


def _of_curve(curve: Any) -> Any:
    keys = read_keys(curve)
    shape = zlib.crc32(np.column_stack([keys[:, : INTERPOLATION + 1], keys[:, EASING]]).tobytes())
    modifiers = [[plain(getattr(m, name)) for name in _setting_names(m)] for m in curve.modifiers]
    return shape, curve.mute, curve.extrapolation, modifiers, curve.driver and curve.driver.expression


def of_animation(owner: Any, path: str) -> int:
    """Returns the fingerprint of all that animates one property of a block: keys, strips, and a driver's inputs."""
    data = owner.animation_data
    curves = [curve for curve in (*played_curves(owner), *live_drivers(owner)) if curve.data_path == path]
    envelopes: Any = (modifier for curve in curves for modifier in curve.modifiers if modifier.type == "ENVELOPE")
    parts = [_Reader(owner).animation((path,)), data.action_influence, data.action_blend_type]
    parts.append([(point.frame, point.min, point.max) for each in envelopes for point in each.control_points])
    for strip, played in playing_strips(owner):
        if any(curve.data_path == path for curve in played):
            parts += map(_of_curve, strip.fcurves)
            parts += [[plain(getattr(m, name)) for name in _setting_names(m)] for m in strip.modifiers]
    parts += [track.name for track in data.nla_tracks if track.is_solo]
    for driver in (curve.driver for curve in curves if curve.driver):
        parts += [driver.type, *((v.name, v.type, *map(_of_driver_target, v.targets)) for v in driver.variables)]
    return digest(parts)


def of_property(owner: Any, path: str) -> int:
    """Returns the fingerprint of a property's value, in which its animation stands in for the parts that have any."""
    value = _Reader(owner).value(path, owner.path_resolve(path))
    return digest((value, is_animated(owner, (path,)) and of_animation(owner, path)))


def _of_driver_target(target: Any) -> Any:
    """Returns a summary of what one target of a driver's variable reads, whatever the frame."""
    parts = [target.data_path, target.bone_target, target.transform_type, target.transform_space]
    if target.id and target.data_path and not target.data_path.startswith("frame_"):
        reader, whole = _Reader(target.id), re.sub(r"(\[\d+\]|\.[xyzw])$", "", target.data_path)
        with suppress(ValueError):
            value = reader.value(whole, target.id.path_resolve(whole)) if "matrix" not in whole else None
            parts += [reader.animation((whole,)), value]
    for obj in sorted(influences(target.id), key=lambda obj: obj.name) if isinstance(target.id, Object) else ():
        reader = _Reader(obj)
        parts += [reader.values(obj, _PLACEMENT), reader.animation(_MOVING_PATHS)] * (
            not target.data_path.endswith('"]')
        )
    return parts


class Fingerprints:
    """Takes the fingerprints of colliders and bodies. It caches them by `session_uid`, until told to `forget`."""

    def __init__(self) -> None:
        self._blocks: dict[int, dict[str, int]] = {}
        self._trees: set[int] = set()
        self._set_ups: dict[tuple[int, bool, bool], tuple[int, set[int]]] = {}
        self._children = Children()

    def forget(self, blocks: set[int]) -> None:
        """Drops all that is cached of these data blocks, and of the colliders that depend on them."""
        self._children = Children()
        if not blocks.isdisjoint(self._trees):
            blocks, self._trees = blocks | self._trees, set()  # one may be inside another
        for number in blocks:
            self._blocks.pop(number, None)
        self._set_ups = {key: known for key, known in self._set_ups.items() if known[1].isdisjoint(blocks)}

    def read_edits(self, obj: Any) -> None:
        """Caches the fingerprints of a mesh in Edit Mode, as it will be once that mode is left."""
        if obj.type != "MESH" or obj.data.session_uid in self._blocks:
            return
        obj.update_from_editmode()
        copy = obj.data.copy()
        try:
            self._blocks[obj.data.session_uid] = {name: digest(read(copy)) for name, read in _MESH_PARTS.items()}
        finally:
            bpy.data.meshes.remove(copy)

    def of_collider(self, obj: Any, as_rendered: bool, with_shading: bool) -> int:
        """Returns the fingerprint of a collider, with its collider settings and all that moves or shapes it."""
        key = obj.session_uid, as_rendered, with_shading
        if key not in self._set_ups:
            sources = influences(obj) if _may_refer(obj) else {obj}
            as_rendered = as_rendered and (not _may_refer(obj) or is_rendered(obj))
            meshes = [source.data for source in sources if source.type == "MESH" and with_shading]
            parts = [self._of_object(source, as_rendered) for source in sources]
            parts += [self._of_mesh(mesh, "shading") for mesh in meshes]
            number = digest((sorted(parts), (path := hiding_path(obj)) and _Reader(obj).animation((path,))))
            self._set_ups[key] = number, {n for source in sources for n in session_numbers(source)}
        return digest((self._set_ups[key][0], digest(surface_values(obj))))

    def of_locked(self, obj: Any, as_rendered: bool) -> int:
        """Returns the fingerprint of a locked body. That of a solid covers the children that make its mesh."""
        settings, own = settings_of(obj), self.of_collider(obj, as_rendered, False)
        if not (settings.must_be_solid() or (settings.last_bake.reach and settings.may_be_solid())):
            return own
        return digest((own, sorted(self._of_object(child, as_rendered) for child in self._children.shaping(obj))))

    def of_sound(self, obj: Any, as_rendered: bool) -> int:
        """Returns the fingerprint of the sound settings of a collider and of what it instances, or 0 if it has none.

        The objects' own fingerprints tell whose they are, so that a change of name is no change.
        """
        sources = influences(obj) if obj.instance_type != "NONE" or obj.modifiers else {obj}
        voiced = ((source, values) for source in sources if (values := sound_values(source)))
        parts = sorted((self.of_collider(source, as_rendered, False), digest(values)) for source, values in voiced)
        return digest(parts) if parts else 0

    def of_field(self, obj: Any, settings: Sequence[tuple[str, ...]]) -> int:
        """Returns the fingerprint of an object's force field, and of all that moves it.

        `settings` has the names of each setting. Keys under any one of them change it.
        """
        own = _Reader(obj)
        sources = sorted(self._of_object(source, False) for source in influences(obj))
        values = [None if None in (same := own.values(obj.field, names)) else same[0] for names in settings]
        paths = sorted(path for path in own.animated_paths() if path.startswith(("field.", "hide_viewport")))
        return digest((sources, values, [(path, of_animation(obj, path)) for path in paths]))

    def of_body(
        self, obj: Any, baked: tuple[str, ...], has_shape: bool, as_rendered: bool, has_keys: bool = True
    ) -> int:
        """Returns the fingerprint of a body and all that moves it, without the keys that the bake has written.

        `baked` are the baked data paths. Its geometry counts only if it `has_shape`. Without `has_keys`, the artist
        is known to have none on those paths.
        """
        own, as_rendered = _Reader(obj), as_rendered and (not obj.modifiers or is_rendered(obj))
        but = (*baked, *effect_paths(obj))
        others = influences(obj) - {obj} if _may_refer(obj) else ()
        parts = (
            own.values(obj, _PLACEMENT + _ATTACHMENT),
            own.animation(_MOVING_PATHS, but),
            [*map(own.values, obj.constraints)],
        )
        shapes = [self._shape(obj, own, as_rendered)] if has_shape else []
        for child in self._children.shaping(obj) if has_shape else ():
            reader = _Reader(child)
            shapes.append([reader.values(child, _PLACEMENT + _ATTACHMENT), self._shape(child, reader, as_rendered)])
        others_parts = sorted(self._of_object(other, as_rendered) for other in others)
        own_keys = _own_keys(obj, baked) if has_keys else []
        return digest((parts, own_keys, sorted(map(digest, shapes)), others_parts))

    def _of_object(self, obj: Any, as_rendered: bool) -> int:
        """Returns the fingerprint of one object, without the other objects that it refers to."""
        own = _Reader(obj)
        parts = [own.values(obj, _PLACEMENT + _ATTACHMENT), own.animation((*_MOVING_PATHS, '["'))]
        parts += [self._shape(obj, own, as_rendered), *map(own.values, obj.constraints)]
        parts += map(_driving_value, driver_targets(obj))
        parts += [obj.instance_collection.instance_offset[:]] if obj.instance_collection else []
        parts += [own.values(obj.rigid_body)] if obj.rigid_body else []
        for bone in obj.pose.bones if obj.pose else ():
            parts += [own.values(bone, _BONE_PLACEMENT), *map(own.values, bone.constraints)]
        return digest(parts)

    def _shape(self, obj: Any, own: _Reader, as_rendered: bool) -> list[Any]:
        """Returns the values that decide an object's geometry: those of its data, particles and modifiers."""
        shape: list[Any] = []
        if obj.data and obj.type not in {"CAMERA", "LIGHT"}:
            shape.append(self._of_block(obj.data, as_rendered))
        if modifiers := [modifier for modifier in obj.modifiers if not effect_of(modifier)]:
            blocks = (block for block in modifier_sources(obj) if isinstance(block, NodeTree | Texture))
            shape.append([self._of_block(block, as_rendered) for block in blocks if not block.get(MADE_FOR)])
            shape += [self._of_mesh(obj.data, "weights")] if obj.type == "MESH" and obj.vertex_groups else []
        for system in obj.particle_systems:
            shape += [system.seed, _Reader(system.settings).values_read(system.settings, as_rendered)]
        for modifier in modifiers:
            shape += [own.values_read(modifier, as_rendered), [own.value(*pair) for pair in _node_inputs(modifier)]]
        return shape

    def _of_mesh(self, mesh: Any, part: str) -> int:
        """Returns the fingerprint of one of `_MESH_PARTS`. In Edit Mode it is 0, unless `read_edits` has cached it."""
        known = self._blocks.setdefault(mesh.session_uid, {})
        if part not in known:
            known[part] = 0 if mesh.is_editmode else digest(_MESH_PARTS[part](mesh))
        return known[part]

    def _of_block(self, block: Any, as_rendered: bool) -> int:
        """Returns the fingerprint of object data, a node tree or a texture, with its animation."""
        known, part = self._blocks.setdefault(block.session_uid, {}), "rendered" if as_rendered else "shown"
        if part not in known:
            own = _Reader(block)
            known[part] = digest((own.animation(), list(self._contents(block, own, as_rendered))))
        return known[part]

    def _contents(self, block: Any, own: _Reader, as_rendered: bool) -> Iterator[Any]:
        """Yields the values that make up a data block, by its type, and then those of its shape keys."""
        if block.id_type == "NODETREE":
            self._trees.add(block.session_uid)
            yield _of_tree(block, own)
        elif block.id_type == "TEXTURE":
            yield _of_texture(block, own)
        elif block.id_type == "MESH":
            yield self._of_mesh(block, "faces")
        elif block.id_type == "CURVE":
            yield own.values_read(block, as_rendered)
            for spline in block.splines:
                handles = [_checksum(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right")]
                yield own.values(spline), handles, _checksum(spline.points, "co", 4)
                yield [_checksum(spline.bezier_points or spline.points, name, 1) for name in ("radius", "tilt")]
        elif block.id_type == "LATTICE":
            yield _checksum(block.points, "co_deform", 3)
        elif block.id_type == "ARMATURE":
            yield _checksum(block.bones, "matrix_local", 16), _checksum(block.bones, "tail_local", 3)
        elif block.id_type == "META":
            yield own.values_read(block, as_rendered)
            yield [own.values(element, ("co", "radius", "stiffness", "type")) for element in block.elements]
        if keys := getattr(block, "shape_keys", None):
            shapes = _Reader(keys)
            yield shapes.animation(), [shapes.values(key, ("value", "mute")) for key in keys.key_blocks]
            yield [_checksum(key.data, "co", 3) for key in keys.key_blocks]


def _own_keys(obj: Any, baked: tuple[str, ...]) -> list[Any]:
    """Returns the artist's keys on the baked channels: those up to the bake's start, or all for a Follow body."""
    own = OwnAnimation(obj)
    paths = sorted({curve.data_path for curve in active_curves(obj) if curve.data_path.startswith(baked)})
    last = min((channel.start for channel in own.baked.values()), default=math.inf)
    last = math.inf if settings_of(obj).mode == "FOLLOW" else last
    tables = (keys for path in paths for keys in own.tables(path) if keys is not None)
    return [rows for keys in tables if (rows := keys[keys[:, TIME] <= last, : INTERPOLATION + 1].tolist())]


def _faces(mesh: Any) -> list[Any]:
    """Returns checksums of a mesh's vertices, its face corners and its float attributes."""
    if not len(mesh.loops):
        return [_checksum(mesh.vertices, "co", 3)]
    layers = mesh.attributes
    floats = sorted(_checksum(layer.data, "value", 1) for layer in layers if layer.data_type == "FLOAT")
    corners = _checksum(layers[".corner_vert"].data, "value", 1, np.int32)
    return [_checksum(layers["position"].data, "vector", 3), corners, floats]


_MESH_PARTS: dict[str, Callable[[Any], Any]] = {
    "faces": _faces,
    "shading": lambda mesh: _checksum(mesh.corner_normals, "vector", 3),
    "weights": lambda mesh: [[(group.group, group.weight) for group in vertex.groups] for vertex in mesh.vertices],
}


def _of_tree(tree: Any, own: _Reader) -> Any:
    """Returns a summary of a tree's nodes and links that does not depend on their order.

    The groups in it are left out, since they are among the modifier's sources themselves.
    """
    nodes = {node: digest(_of_node(node, own)) for node in tree.nodes if node.type != "FRAME"}
    ends = (((k.from_node, k.from_socket), (k.to_node, k.to_socket)) for k in tree.links if not k.is_muted)
    return sorted(nodes.values()), sorted([(nodes[n], socket.identifier) for n, socket in end] for end in ends)


def _of_node(node: Any, own: _Reader) -> Any:
    sockets = (socket for socket in (*node.inputs, *node.outputs) if hasattr(socket, "default_value"))
    return node.bl_idname, own.values(node), [own.values(socket, ["default_value"]) for socket in sockets]


def _of_texture(texture: Any, own: _Reader) -> Any:
    ramp, image = texture.color_ramp if texture.use_color_ramp else None, getattr(texture, "image", None)
    stops = ramp and (ramp.interpolation, [(stop.position, stop.color[:]) for stop in ramp.elements])
    # Blender rewrites the folder whenever the file moves.
    picture = image and (bpy.path.basename(image.filepath), image.generated_type, image.generated_color[:])
    return own.values(texture), stops, picture


def _driving_value(target: Any) -> Any:
    """Returns the value of the custom property that a driver's target reads, or None for any other target.

    Other properties may change with the frame, and transforms count with their objects.
    """
    if not target.id or not target.data_path.endswith('"]'):
        return None
    try:
        return _Reader(target.id).value(target.data_path, target.id.path_resolve(target.data_path))
    except ValueError:
        return None


def _may_refer(obj: Any) -> bool:
    """Whether the object may refer to any other. Most do not, and this is far quicker than `influences`."""
    has_drivers = obj.animation_data and obj.animation_data.drivers
    is_plain = (
        obj.type in {"MESH", "EMPTY"} and obj.instance_type == "NONE" and not getattr(obj.data, "shape_keys", None)
    )
    return bool(obj.parent or obj.constraints or modifiers_read(obj) or has_drivers or not is_plain)


def _node_inputs(modifier: Any) -> Iterator[tuple[str, Any]]:
    """Yields the data path and the value of each input of a Geometry Nodes modifier."""
    if modifier.type != "NODES" or not modifier.node_group:
        return
    for socket in modifier.node_group.interface.items_tree:
        if socket.item_type == "SOCKET" and socket.in_out == "INPUT" and socket.socket_type != "NodeSocketGeometry":
            try:
                path = socket_path(modifier, socket.identifier)
                yield path, modifier.id_data.path_resolve(path)
            except (AttributeError, ValueError):
                continue  # a kind of socket that a modifier cannot set
