"""The error by which a bake refuses, and helpers for the wording of messages."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...physics.core.model import note_times
from .language import say

# How many names a message lists. The rest are only counted, to keep it short.
_NAMES_SHOWN = 3
# How many intervals of frames a warning lists. The rest are only counted, to keep it short.
_INTERVALS_SHOWN = 5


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
    """Lists the first few names in quotation marks, and says how many more there are."""
    shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
    return (
        shown
        if len(names) <= _NAMES_SHOWN
        else say("{shown} and {count:,} more", shown=shown, count=len(names) - _NAMES_SHOWN)
    )


def counted(count: int, singular: str, plural: str = "") -> str:
    """Returns a count with its noun, such as "1 key" or "1,200 keys"."""
    return say("{count:,} {noun}", count=count, noun=say(singular if count == 1 else plural or singular + "s"))


def listed_frames(intervals: list[tuple[float, float]]) -> str:
    """Lists intervals for a message, widened to whole frames and joined where they overlap."""
    whole: list[tuple[float, float]] = []
    for start, end in intervals:
        note_times(whole, math.floor(round(start, 3)), math.ceil(round(end, 3)))
    shown = ", ".join(say("{start} to {end}", start=start, end=end) for start, end in whole[:_INTERVALS_SHOWN])
    return (
        shown
        if len(whole) <= _INTERVALS_SHOWN
        else say("{shown} and {count} more times", shown=shown, count=len(whole) - _INTERVALS_SHOWN)
    )
