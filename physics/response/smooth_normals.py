"""Impacts about a surface's shading normals, which fall back on the true ones."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..core.tolerances import ROUNDING
from ..core.vectors import Vec, length
from ..queries.contacts import Contact

_Rest = TypeVar("_Rest")


def off_smooth_normals(
    respond: Callable[[list[Vec]], tuple[Vec, _Rest]],
    contacts: Sequence[Contact],
    shown: list[Vec],
    arriving: Vec,
) -> tuple[Vec, _Rest]:
    """Answers an impact about the `shown` normals, or about the true ones if the body would then enter a surface.

    `respond` takes a normal for each contact. It returns the leaving velocity, and whatever else it works out.
    """
    true = [contact.normal for contact in contacts]
    if shown != true:
        result, least = respond(shown), ROUNDING * length(arriving)
        if all(contact.closing_speed(result[0]) <= least for contact in contacts):
            return result
    return respond(true)
