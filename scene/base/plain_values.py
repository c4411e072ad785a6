"""Blender's values as plain ones, and a checksum of those."""

import marshal
import zlib
from typing import Any

from bpy.types import ID
from mathutils import Color, Euler, Quaternion, Vector

_SCALARS = (bool, int, float, str)
_ARRAYS = (Vector, Euler, Quaternion, Color)
# A version of marshal's format. Later ones write equal values differently, by how they are shared in memory.
_MARSHAL_VERSION = 2


def digest(value: Any) -> int:
    """Returns a checksum of plain values in nested tuples and lists, or in a dictionary, whose order is ignored."""
    return zlib.crc32(marshal.dumps(sorted(value.items()) if isinstance(value, dict) else value, _MARSHAL_VERSION))


def plain(value: Any) -> Any:
    """Converts a property's value to built-in types. A pointer to a data block becomes whether it is set."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, _ARRAYS):
        return tuple(value[:])
    if value is None or isinstance(value, ID):
        return value is not None
    if isinstance(value, set):
        return sorted(value)
    return tuple(map(plain, value)) if hasattr(value, "__len__") else None
