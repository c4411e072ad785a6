"""`sound_path` is the path of a body's Sound data block, which Blender remaps, packs and links like any other."""

from typing import Any

#: Format 1 stored the path itself under this name.
_STORED_PATH = "sound_path"


def get_path(settings: Any) -> str:
    """Returns the file of the body's sound, or an empty string. A path from a library is made absolute."""
    from bpy.path import abspath  # see `settings` for why `bpy` is no global here

    if _STORED_PATH in settings:
        path, library = settings[_STORED_PATH], settings.id_data.library
    elif settings.sound:
        path, library = settings.sound.filepath, settings.sound.library
    else:
        return ""
    return str(abspath(path, library=library) if library else path)


def set_path(settings: Any, path: str) -> None:
    """Loads a file as the body's sound, and removes the previous Sound if that is unused and not packed."""
    from bpy import data

    obj = settings.id_data
    if obj.library or data.objects.get((obj.name, None)) != obj:
        # Blender is applying a format 1 library override while it reads a file, and no block can be added yet.
        settings[_STORED_PATH] = path
        return
    last, settings.sound = settings.sound, data.sounds.load(path, check_existing=True) if path else None
    if last and not last.users and not last.packed_file:
        data.sounds.remove(last)


def drop_stored_path(settings: Any, _context: Any) -> None:
    """Removes the path that format 1 stored, so that it does not override a newly chosen Sound."""
    settings.pop(_STORED_PATH, None)


def load_stored_path(settings: Any) -> None:
    """Loads the path that format 1 stored as the body's Sound, if there is such a path."""
    if _STORED_PATH in settings:
        set_path(settings, settings[_STORED_PATH])
