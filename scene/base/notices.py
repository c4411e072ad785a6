"""What a bake has to tell about one body: warnings, and notes that need no action."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Notice(NamedTuple):
    """One warning or note. A .blend stores its fields in this order, so only append to them."""

    line: str  # a few words for the panel
    text: str  # the whole message, with the object's name and the remedy
    frame: float | None = None  # where it happens
    is_warning: bool = True
    #: The name of a change that is likely to help, and the numbers that it needs. See `guidance/cures.py`.
    cure: str = ""
    cure_values: Sequence[float] = ()


def warnings_among(notices: Iterable[Notice]) -> list[str]:
    """Returns the texts of the warnings, each once."""
    return list(dict.fromkeys(notice.text for notice in notices if notice.is_warning))
