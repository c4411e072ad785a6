"""`sound_path` is the path of a body's or a surface's Sound, which Blender remaps, packs and links as usual."""

from pathlib import PureWindowsPath
from typing import Any

from bpy.app import version

from ..base.language import CONTEXT, phrase

#: Format 1 stored the path itself under this name.
_STORED_PATH = "sound_path"


def get_path(settings: Any) -> str:
    """Returns the file of the sound, or an empty string. A path from a library is made absolute."""
    from bpy.path import abspath  # see `settings` for why `bpy` is no global here

    if _STORED_PATH in settings:
        path, library = settings[_STORED_PATH], settings.id_data.library
    elif settings.sound:
        path, library = settings.sound.filepath, settings.sound.library
    else:
        return ""
    return str(abspath(path, library=library) if library else path)


def set_path(settings: Any, path: str) -> None:
    """Loads a file as the sound, and removes the previous Sound if that is unused and not packed."""
    from bpy import data

    obj = settings.id_data
    if obj.library or data.objects.get((obj.name, None)) != obj:
        # Blender is applying a format 1 library override while it reads a file, and no block can be added yet.
        settings[_STORED_PATH] = path
        return
    last, settings.sound = settings.sound, data.sounds.load(path, check_existing=True) if path else None
    if last and not last.users and not last.packed_file:
        data.sounds.remove(last)


#: The arguments of the property.
SOUND_PATH: dict[str, Any] = {
    "name": "Sound File",
    "description": phrase("The file of the sound. Setting it loads that file as the sound"),
    "subtype": "FILE_PATH",
    "options": {"PATH_SUPPORTS_BLEND_RELATIVE"} if version >= (4, 5, 0) else set(),
    "translation_context": CONTEXT,
    "get": get_path,
    "set": set_path,
}


def file_name(path: str) -> str:
    """Returns a path without its folder, which Blender rewrites whenever the .blend moves."""
    # This kind of path takes both kinds of slash.
    return PureWindowsPath(path.lstrip("/")).name


def drop_stored_path(settings: Any, _context: Any) -> None:
    """Removes the path that format 1 stored, so that it does not override a newly chosen Sound."""
    settings.pop(_STORED_PATH, None)


def load_stored_path(settings: Any) -> None:
    """Loads the path that format 1 stored as the body's Sound, if there is such a path."""
    if _STORED_PATH in settings:
        set_path(settings, settings[_STORED_PATH])
