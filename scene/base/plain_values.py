"""Blender's values as plain ones, and a checksum of those."""

import marshal
import zlib
from typing import Any

from bpy.types import ID
from mathutils import Color, Euler, Quaternion, Vector

_SCALARS, _ARRAYS = (bool, int, float, str), (Vector, Euler, Quaternion, Color)
# Later versions write equal values differently, by how they are shared in memory.
_MARSHAL_VERSION = 2


def digest(value: Any) -> int:
    """Of nested tuples and lists of plain values, or of a dictionary of them, whose order does not count."""
    return zlib.crc32(marshal.dumps(sorted(value.items()) if isinstance(value, dict) else value, _MARSHAL_VERSION))


def plain(value: Any) -> Any:
    """A data block counts only as being there."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, _ARRAYS):
        return tuple(value[:])
    if value is None or isinstance(value, ID):
        return value is not None
    if isinstance(value, set):
        return sorted(value)
    return tuple(map(plain, value)) if hasattr(value, "__len__") else None
