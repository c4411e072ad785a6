"""Corrects the relative paths that Blender leaves as typed when it saves a file into another folder."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy

from .disk_caches import paint_surfaces, point_caches


@contextmanager
def paths_seen_from(folder: Path, home: Path) -> Iterator[None]:
    """Rewrites relative paths inside the block, so that from `folder` they lead where they now do from `home`."""
    with ExitStack() as undo:
        if folder != home:
            for owner, name in _output_paths():
                _repoint(owner, name, _prefix_to(folder, home), undo)
            for cache in point_caches():
                # Blender reads an external cache again as its path is set, so the path must hold from both folders.
                if cache.use_external:
                    _repoint(cache, "filepath", f"{home}/", undo)
        yield


def _prefix_to(folder: Path, home: Path) -> str:
    """Returns the start of a path that leads from `folder` to `home`: a relative one, if there is any."""
    try:
        return f"//{Path(os.path.relpath(home, folder)).as_posix()}/"
    except ValueError:  # on another drive
        return f"{home}/"


def _repoint(owner: Any, name: str, start: str, undo: ExitStack) -> None:
    """Puts `start` in the place of the leading `//`. The rest stays, since it may end in a slash or in ####."""
    typed = getattr(owner, name)
    if not typed.startswith("//"):
        return
    listed = bpy.utils.blend_paths().count(typed)
    setattr(owner, name, start + typed.removeprefix("//"))
    # Blender remaps the paths that it lists, and which those are differs by version and by other settings.
    if bpy.utils.blend_paths().count(typed) < listed:
        setattr(owner, name, typed)
    else:
        undo.callback(setattr, owner, name, typed)


def _output_paths() -> Iterator[tuple[Any, str]]:
    """Yields the file's paths for renders, bakes, proxies and exports, each as its owner and its property's name."""
    data: Any = bpy.data
    scenes, collections, groups = _local(data.scenes), _local(data.collections), _local(data.node_groups)
    for scene in scenes:
        yield from ((scene.render, "filepath"), (scene.render.bake, "filepath"))
        if scene.sequence_editor:
            yield scene.sequence_editor, "proxy_dir"
    # Blender 5 keeps the compositor's nodes in a group, and has renamed their path.
    for tree in (*groups, *(scene.node_tree for scene in scenes if getattr(scene, "node_tree", None))):
        for node in tree.nodes:
            if node.bl_idname == "CompositorNodeOutputFile":
                yield node, "directory" if hasattr(node, "directory") else "base_path"
    for collection in (*collections, *(scene.collection for scene in scenes)):
        # Only later versions have the path on the exporter itself.
        settings = (own if hasattr(own, "filepath") else own.export_properties for own in collection.exporters)
        yield from ((own, "filepath") for own in settings if hasattr(own, "filepath"))
    for obj in _local(data.objects):
        yield from ((surface, "image_output_path") for surface in paint_surfaces(obj))
        for modifier in obj.modifiers:
            if modifier.type == "NODES":
                yield modifier, "bake_directory"
                yield from ((bake, "directory") for bake in modifier.bakes)


def _local(blocks: Any) -> list[Any]:
    return [block for block in blocks if not block.library]
