"""What a bake tells the user."""

from collections.abc import Sequence

_NAMES_SHOWN = 3


class RefusalError(Exception):
    """The bake cannot go ahead. The message names the object and the remedy."""


def quoted(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN:,} more"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"1 {singular}" if count == 1 else f"{count:,} {plural or singular + 's'}"
