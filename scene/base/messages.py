"""What a bake tells the user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_NAMES_SHOWN = 3


class RefusalError(Exception):
    """The bake cannot go ahead. The message names the object and the remedy."""

    #: The name of the body that is refused, if it is about one body.
    body: str | None = None


@contextmanager
def concerning(body: str) -> Iterator[None]:
    """Notes this body's name on a refusal that is raised inside."""
    try:
        yield
    except RefusalError as refusal:
        refusal.body = refusal.body or body
        raise


def quoted(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN:,} more"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"1 {singular}" if count == 1 else f"{count:,} {plural or singular + 's'}"
