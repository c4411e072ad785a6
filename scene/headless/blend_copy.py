"""Saves a copy of the open file that is complete, and whose relative paths hold in its own folder."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..base.atomic_write import replacing
from ..base.language import say
from .disk_caches import copying_disk_caches
from .relative_paths import paths_seen_from

_UNCOMPRESSED = b"BLENDER"
# A compressed .blend ends in Zstandard's seek table: a header, the two sizes of each frame, and a footer.
_TABLE_HEADER = struct.Struct("<II")
_TABLE_ROW = struct.Struct("<II")
_TABLE_FOOTER = struct.Struct("<IBI")
# The magic number that ends the footer, as Zstandard's seekable format defines it.
_TABLE_MAGIC = 0x8F92EAB1


@contextmanager
def saving_copy(source: Path, path: Path) -> Iterator[None]:
    """Saves a copy of the open file `source` as `path`, with its disk caches.

    They take their places only if the block ends without an error.
    """
    with replacing(path) as partial:
        _save(source, partial)
        with copying_disk_caches(source, path):
            yield


def _save(source: Path, path: Path) -> None:
    """Saves a copy, compressed if `source` is. Raises `OSError` if it was not written in full."""
    with source.open("rb") as file:
        compress = file.read(len(_UNCOMPRESSED)) != _UNCOMPRESSED
    with paths_seen_from(path.parent, source.parent):
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, relative_remap=True, compress=compress)
        except RuntimeError as error:
            raise OSError(say('the disk may be full, for Blender says "{strip}"', strip=str(error).strip())) from None
    # Blender reports success when the disk fills up under the end of a compressed file.
    if compress and not _is_complete(path):
        raise OSError(say("the disk may be full, for Blender wrote only a part"))


def _is_complete(path: Path) -> bool:
    """Whether a compressed file ends in a seek table whose Zstandard frames add up to the file's size."""
    size = path.stat().st_size
    if size < _TABLE_FOOTER.size:
        return False
    with path.open("rb") as file:
        file.seek(size - _TABLE_FOOTER.size)
        count, _, magic = _TABLE_FOOTER.unpack(file.read())
        first_row = size - _TABLE_FOOTER.size - count * _TABLE_ROW.size
        if magic != _TABLE_MAGIC or first_row < 0:
            return False
        file.seek(first_row)
        rows = _TABLE_ROW.iter_unpack(file.read(count * _TABLE_ROW.size))
    return bool(sum(packed for packed, _ in rows) == first_row - _TABLE_HEADER.size)
