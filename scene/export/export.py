"""Exports a scene and its motion as glTF or FBX, through Blender's exporters. The scene is left as it was."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..animation.own_modifiers import MADE_FOR, effect_of
from ..animation.timeline import Timeline
from ..base.atomic_write import check_writable, replacing
from ..base.language import say
from ..base.limits import MOST_BODIES, MOST_FRAMES
from ..base.messages import RefusalError
from ..emit.emission import source_of
from ..outputs.tracer import RAMPED_TRACER, TRACER
from ..probe.animation_probe import ancestors, is_animated
from ..probe.selection import GLOW
from .node_tree import NodeReader
from .temporary_scene import export_scene, removing_new_data

# In frames. FBX is always sampled, and Blender's importer merges the keys of a step much finer than this.
_FBX_STEP = 0.02
# The FBX exporter's Simplify factor: just high enough to drop the samples of what stands still.
_FBX_SIMPLIFY = 1e-3
# A count of samples, which is objects and bones times steps. The FBX exporter holds them all in memory.
_MOST_FBX_SAMPLES = 30_000_000
# The share of the progress that reading the scene takes. The rest is one jump, since the exporters report none.
_READING_SHARE = 0.5


class Format(NamedTuple):
    """A file format, and the add-on of Blender's that writes it."""

    label: str
    suffix: str
    add_on: str


FORMATS = {"GLB": Format("glTF 2.0", ".glb", "io_scene_gltf2"), "FBX": Format("FBX", ".fbx", "io_scene_fbx")}


class Exported(NamedTuple):
    """What an export wrote, for reports. `objects` is the number of nodes in the file."""

    objects: int
    warnings: list[str]


def format_of(path: Path) -> str | None:
    """Returns the key in `FORMATS` that a file's extension stands for, or None."""
    return next((kind for kind, known in FORMATS.items() if path.name.lower().endswith(known.suffix)), None)


def check_export(path: Path, kind: str) -> None:
    """Refuses if the format's add-on is not enabled, or the file cannot be written."""
    context: Any = bpy.context
    if FORMATS[kind].add_on not in context.preferences.addons:
        raise RefusalError(
            say(
                '"{path}" needs the add-on "{label} format". Enable it in the Preferences',
                path=path.name,
                label=FORMATS[kind].label,
            )
        )
    check_writable(path)


@contextmanager
def exporting(
    files: Mapping[Path, str],
    scene: Scene,
    view_layer: ViewLayer,
    *,
    selected: Sequence[Object] | None = None,
    frames: tuple[int, int] | None = None,
    progress: Callable[[float], object],
) -> Iterator[Exported]:
    """Writes the files, each in its format. They take their places only if the block ends without an error.

    They hold all that is rendered, or of that the selected objects with their children and emissions.
    """
    for path, kind in files.items():
        check_export(path, kind)
    first, last = frames or (scene.frame_start, scene.frame_end)
    if not 0 <= last - first <= MOST_FRAMES:
        raise RefusalError(
            say(
                'The scene "{scene}" is to be exported from frame {first} to {last}. '
                "Give it a range of 1 to {limit:,} frames",
                scene=scene.name,
                first=first,
                last=last,
                limit=MOST_FRAMES,
            )
        )
    context: Any = bpy.context
    with ExitStack() as partials:
        with (
            context.temp_override(scene=scene, view_layer=view_layer),
            closing(Timeline(scene, view_layer)) as timeline,
            removing_new_data(),
        ):
            reading = NodeReader(timeline, _chosen(view_layer, selected), np.arange(first, last + 1.0))
            with closing(reading.read()) as steps:
                for share in steps:
                    _check_count(len(reading.nodes), scene)
                    progress(_READING_SHARE * share)
            if "FBX" in files.values():
                _check_fbx_samples(reading, last - first, scene)
            for path, kind in files.items():
                partial = partials.enter_context(replacing(path, FORMATS[kind].suffix))
                with export_scene(scene, reading.nodes, reading.meshes.originals, (first, last)):
                    _run_exporter(kind, partial, path)
            progress(1.0)
        yield Exported(len(reading.nodes), reading.warnings)


def _chosen(view_layer: Any, selected: Sequence[Object] | None) -> list[Object]:
    """Returns the objects to export, in order of name. Refuses if there are none."""
    rendered = set(_in_rendered_collections(view_layer.layer_collection))
    objects = sorted((obj for obj in rendered if _is_exported(obj)), key=lambda obj: obj.name_full)
    if selected is None:
        if not objects:
            raise RefusalError(
                say(
                    'The scene "{scene}" has nothing that is rendered. Enable its objects in renders',
                    scene=view_layer.id_data.name,
                )
            )
        return objects
    chosen = set(selected)
    objects = [obj for obj in objects if not chosen.isdisjoint((obj, source_of(obj), *ancestors(obj)))]
    if not objects:
        raise RefusalError(say("No selected object is rendered. Select what to export, or switch off Selected Only"))
    return objects


def _in_rendered_collections(layer: Any) -> Iterator[Object]:
    if not layer.collection.hide_render:
        yield from () if layer.exclude else layer.collection.objects
        for child in layer.children:
            yield from _in_rendered_collections(child)


def _is_exported(obj: Any) -> bool:
    """Whether an object is ever rendered, and a file can hold it.

    A glow or a tracer is made anew on each frame, which no file can play.
    """
    if obj.get(MADE_FOR) == GLOW or any(
        effect_of(m) in (TRACER, RAMPED_TRACER) and m.show_render for m in obj.modifiers
    ):
        return False
    # A parent that instances its children shows only the instances.
    if obj.parent and obj.parent.instance_type in {"VERTS", "FACES"}:
        return False
    return not obj.hide_render or is_animated(obj, ("hide_render",))


def _check_count(count: int, scene: Scene) -> None:
    if count > 2 * MOST_BODIES:
        raise RefusalError(
            say(
                'The scene "{scene}" has over {limit:,} objects and instances to export. '
                "Emit fewer, or export only the selected objects",
                scene=scene.name,
                limit=2 * MOST_BODIES,
            )
        )


def _check_fbx_samples(reading: NodeReader, frames: int, scene: Scene) -> None:
    samples = round(sum(1 + len(node.bones) for node in reading.nodes) * frames / _FBX_STEP)
    if samples > _MOST_FBX_SAMPLES:
        raise RefusalError(
            say(
                'The scene "{scene}" would need {samples:,} samples as FBX, over the limit of {limit:,}. '
                "Export it as glTF, or export fewer objects or frames",
                scene=scene.name,
                samples=samples,
                limit=_MOST_FBX_SAMPLES,
            )
        )


def _run_exporter(kind: str, partial: Path, path: Path) -> None:
    """Has Blender's exporter write the active scene to `partial`. `path` is the file that a refusal names."""
    exporters: Any = bpy.ops.export_scene
    context: Any = bpy.context
    try:
        if kind == "GLB":
            exporters.gltf(
                filepath=str(partial),
                export_format="GLB",
                use_active_scene=True,
                export_cameras=True,
                export_current_frame=True,
                export_force_sampling=False,
                export_animation_mode="ACTIVE_ACTIONS",
                # Otherwise a lone armature also gets every other action in the file that has keys on bones.
                export_anim_single_armature=False,
                export_nla_strips_merged_animation_name=context.scene.name,
            )
        else:
            exporters.fbx(
                filepath=str(partial),
                bake_anim_step=_FBX_STEP,
                bake_anim_simplify_factor=_FBX_SIMPLIFY,
                bake_anim_use_nla_strips=False,
                bake_anim_use_all_actions=False,
            )
    except RuntimeError as error:
        # The message is the exporter's traceback, and then the place of this call.
        reason = str(error).partition("\nLocation:")[0].strip().splitlines()[-1]
        raise RefusalError(
            say(
                '"{path}" cannot be written: Blender\'s exporter says "{reason}". '
                "Check the disk, or try the other format",
                path=path,
                reason=reason,
            )
        ) from None
