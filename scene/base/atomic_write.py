"""Writes files so that an interruption leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .language import say
from .messages import RefusalError


def is_same_file(first: Path, second: Path) -> bool:
    """Whether two paths name the same file, by any spelling or link."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def check_writable(path: Path) -> None:
    """Refuses a path that cannot be written.

    It really writes beside `path`, since permissions say nothing of a full or read-only disk.
    """
    with _temporary_beside(path) as partial:
        if not path.parent.is_dir():
            raise RefusalError(
                say(
                    '"{path}" cannot be written: there is no folder "{parent}". Create it first',
                    path=path,
                    parent=path.parent,
                )
            )
        if path.exists() and not path.is_file():
            raise RefusalError(
                say('"{path}" cannot be written: it is a folder or a device. Choose another name', path=path)
            )
        if path.exists() and not os.access(path, os.W_OK):
            raise RefusalError(
                say('"{path}" cannot be written: it is read-only. Allow writing, or choose another file', path=path)
            )
        partial.write_bytes(b"\0")


@contextmanager
def replacing(path: Path, suffix: str = "") -> Iterator[Path]:
    """Yields a temporary path to write to. If all goes well that file takes the place of `path`, in one step.

    As when Blender saves, a link at `path` is replaced, and the file that it led to is left alone.
    `suffix` ends the name, for a writer that would add one itself.
    """
    with _temporary_beside(path, suffix) as partial:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        # There may be no old file, and some network drives keep no permissions.
        with suppress(OSError):
            shutil.copymode(path, partial)
        partial.replace(path)


@contextmanager
def _temporary_beside(path: Path, suffix: str = "") -> Iterator[Path]:
    """Yields an unused path in the same folder, and deletes that file afterwards. An `OSError` becomes a refusal."""
    # In the same folder, so that relative paths hold and the rename is atomic. Workers may share a process number.
    partial = path.parent / f".carom-{secrets.token_hex(6)}.partial{suffix}"
    try:
        yield partial
    except OSError as error:
        reason = error.strerror or error
        raise RefusalError(
            say(
                '"{path}" cannot be written: {reason}. Check the disk, or choose another file', path=path, reason=reason
            )
        ) from None
    finally:
        # Blender writes to a name with "@" first.
        for leftover in (partial, Path(f"{partial}@")):
            with suppress(OSError):
                leftover.unlink()
