"""Brings the bodies of an older format, or from another version of Blender, up to date when their file is opened."""

import bpy

from ..properties.record import SOLIDS_FORMAT
from ..properties.settings import BodySettings, settings_of
from ..properties.sound_path import load_stored_path
from .bake_inputs import Inputs, needs_fingerprints
from .old_paces import OldPaces

# The first format in which a Follow body could walk, and face along its path.
_WALKING_FORMAT = 8


def upgrade_file() -> None:
    """Loads the sounds of format 1, notes each bake's pace, and renews the fingerprints that cannot be compared.

    It does so for all local bodies. Linked and appended bodies need none of this to be baked or cleared.
    """
    for obj in bpy.data.objects:
        if obj.is_property_set("carom") and not obj.library:
            load_stored_path(settings_of(obj))
            _untick_unused(settings_of(obj))
            _keep_emitted_sphere(settings_of(obj))
    for scene in bpy.data.scenes:
        # Before the fingerprints are renewed, which tell of the scene as it was baked.
        paces = OldPaces(scene)
        for obj in (obj for obj in scene.objects if obj.is_property_set("carom") and not obj.library):
            paces.note(obj)
        if bodies := [obj for obj in scene.objects if not obj.library and needs_fingerprints(obj)]:
            layer = bpy.context.view_layer if scene == bpy.context.scene else None
            Inputs(scene, layer or scene.view_layers[0]).adopt(bodies)


def _keep_emitted_sphere(settings: BodySettings) -> None:
    """Keeps a body of an older emission a sphere. It was placed as one, and there may be too many for solids."""
    is_older = settings.emission.source and settings.emission.format_version < SOLIDS_FORMAT
    if is_older and settings.mode == "ROLL" and not settings.is_property_set("shape"):
        settings.shape = "SPHERE"


def _untick_unused(settings: BodySettings) -> None:
    """Switches off what a Follow body of an older format took no notice of. Ticks that are set later stay."""
    record = settings.last_bake
    if 0 < record.format_version < _WALKING_FORMAT and not record.is_upgraded:
        record.is_upgraded = True
        if settings.mode == "FOLLOW":
            settings.use_gravity = settings.face_path = False
