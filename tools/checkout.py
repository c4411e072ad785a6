"""Loads this checkout the way Blender loads an extension, for tests, examples and benchmarks."""

import tempfile
from pathlib import Path

import bpy

# isort: split
import addon_utils  # importable only after bpy

ROOT = Path(__file__).resolve().parents[1]
MODULE = "bl_ext.checkout.carom"

_repository = tempfile.TemporaryDirectory()


def _fail(error: Exception) -> None:
    raise error


def enable() -> None:
    repositories = bpy.context.preferences.extensions.repos
    if "checkout" not in repositories:
        (Path(_repository.name) / "carom").symlink_to(ROOT, target_is_directory=True)
        repositories.new(name="checkout", module="checkout", custom_directory=_repository.name)
    addon_utils.enable(MODULE, default_set=True, handle_error=_fail)


def disable() -> None:
    addon_utils.disable(MODULE, default_set=True, handle_error=_fail)
