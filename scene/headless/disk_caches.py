"""Copies the simulations' Disk Caches for a copy of the file, since Blender finds them by the file's name."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy

from ..base.atomic_write import is_same_file, replacing

_FRAMES = "*.bphys"


def point_caches() -> Iterator[Any]:
    """Yields the file's own point caches, in use or not.

    They are those of cloth, soft bodies, particles, dynamic paint and rigid bodies.
    """
    data: Any = bpy.data
    owners = [scene.rigidbody_world for scene in data.scenes if scene.rigidbody_world and not scene.library]
    for obj in data.objects:
        if not obj.library:
            owners += [*obj.particle_systems, *paint_surfaces(obj)]
            owners += [modifier for modifier in obj.modifiers if modifier.type in {"CLOTH", "SOFT_BODY"}]
    for owner in owners:
        yield from owner.point_cache.point_caches if owner.point_cache else ()


def paint_surfaces(obj: Any) -> list[Any]:
    """Returns the surfaces of an object's Dynamic Paint canvases."""
    canvases = (modifier.canvas_settings for modifier in obj.modifiers if modifier.type == "DYNAMIC_PAINT")
    return [surface for canvas in canvases if canvas for surface in canvas.canvas_surfaces]


@contextmanager
def copying_disk_caches(source: Path, copy: Path) -> Iterator[None]:
    """Copies the cached frames of the open file `source` to the cache folder of `copy`.

    The copy's old frames are replaced only if the block ends without an error.
    """
    old, new = _folder_of(source), _folder_of(copy)
    caches = list(point_caches())
    if is_same_file(old, new) or not any(cache.use_disk_cache and not cache.use_external for cache in caches):
        yield
        return
    frames = {path.name for path in old.glob(_FRAMES)}
    with ExitStack() as copies:
        if not new.exists():
            new.mkdir()
            copies.callback(_remove_if_empty, new)
        for name in frames:
            shutil.copyfile(old / name, copies.enter_context(replacing(new / name)))
        yield
    # Blender would play the frames of an earlier output as if they were this one's.
    if not any(cache.use_external and is_same_file(Path(bpy.path.abspath(cache.filepath)), new) for cache in caches):
        for stale in [path for path in new.glob(_FRAMES) if path.name not in frames]:
            stale.unlink()


def _folder_of(blend: Path) -> Path:
    return blend.with_name(f"blendcache_{blend.stem}")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
