"""The .blend that a command works on: opening it, what is amiss with it, and where it may be saved."""

import os
from contextlib import suppress
from pathlib import Path

import bpy

from ..base.atomic_write import check_writable, is_same_file
from ..base.language import say
from ..base.messages import RefusalError, quoted

# How a .blend starts: plain, Zstandard, and gzip before Blender 3.0.
_BLEND_STARTS = (b"BLENDER", b"\x28\xb5\x2f\xfd", b"\x1f\x8b")


def absolute(typed: str) -> Path:
    """Returns a typed path as an absolute one.

    Symbolic links are kept, since Blender resolves relative paths from a file's folder as it is spelled.
    """
    return Path(os.path.abspath(typed))


def open_input(path: Path | None) -> Path:
    """Opens a .blend file, and returns its path. Without a path, it takes the file that Blender has open."""
    if path is None and not bpy.data.filepath:
        raise RefusalError(say("No .blend file is open. Name one that exists: blender FILE --command carom bake"))
    wanted = path or absolute(bpy.data.filepath)
    if not os.path.isfile(wanted):
        raise RefusalError(say('There is no file "{wanted}". Name a .blend file that exists', wanted=wanted))
    if path:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=True)
        except RuntimeError as error:
            reason = str(error).strip().removeprefix("Error: ")
            raise RefusalError(
                say('"{path}" cannot be opened: {reason}. Name a sound .blend file', path=path, reason=reason)
            ) from None
    return wanted


def input_warnings() -> list[str]:
    """Returns warnings of what makes a bake on this machine differ from the artist's, with no error."""
    warnings = []
    if missing := sorted(library.filepath for library in bpy.data.libraries if _lacks_something(library)):
        warnings.append(
            say(
                "Linked data from {missing} is missing, so nothing collides with it. Put the library in its place",
                missing=quoted(missing),
            )
        )
    if bpy.app.autoexec_fail:
        warnings.append(
            say(
                "Blender did not run the file's Python ({reason}), so what that drives stood still. "
                "If you trust the file, bake it with blender --enable-autoexec",
                reason=bpy.app.autoexec_fail_message,
            )
        )
    if tuple(bpy.data.version)[:2] > bpy.app.version[:2]:
        version = ".".join(map(str, tuple(bpy.data.version)[:2]))
        warnings.append(
            say(
                "The file is from Blender {version}, and this older one may lose some of it. Use {version}",
                version=version,
            )
        )
    return warnings


def _lacks_something(library: bpy.types.Library) -> bool:
    return bool(library.is_missing or any(block.is_missing for block in library.users_id))


def check_output(output: Path, source: Path, may_overwrite: bool) -> None:
    """Refuses an output that is a linked library, cannot be written, or is the input unless that is allowed."""
    if is_same_file(output, source) and not may_overwrite:
        raise RefusalError(
            say('The output "{output}" is the input file. Choose another, or add --overwrite', output=output)
        )
    for library in bpy.data.libraries:
        if is_same_file(output, absolute(bpy.path.abspath(library.filepath))):
            raise RefusalError(
                say('The output "{output}" is a library that the input links. Choose another file', output=output)
            )
    check_writable(output)


def check_report(path: Path) -> None:
    """Refuses a report's path that cannot be written, or that holds a Blender file.

    It goes by content, since with bad arguments there is no telling which file is the input or the output.
    """
    check_writable(path)
    with suppress(OSError), path.open("rb") as file:
        if file.read(max(map(len, _BLEND_STARTS))).startswith(_BLEND_STARTS):
            raise RefusalError(say('The report "{path}" would replace a Blender file. Choose another name', path=path))
