"""A copy of all that Solve stores on some bodies, to go back to."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from ..base.plain_values import plain
from ..properties.settings import settings_of

_OF_A_BODY = ("direction", "speed", "spin", "nudges_json")
_OF_A_PIN = ("launch", "spin", "nudges_json", "solved_frame")


class StoredSolution:
    """The launches and the nudges of some bodies and of their pins, as they were when they were added."""

    def __init__(self, bodies: Iterable[Object]) -> None:
        self._values: dict[Object, list[list[Any]]] = {}
        self.add(bodies)

    def add(self, bodies: Iterable[Object]) -> None:
        self._values |= {obj: _values_of(obj) for obj in bodies if obj not in self._values}

    def restore(self) -> None:
        for obj, rows in self._values.items():
            for (owner, names), values in zip(_owners(obj), rows, strict=True):
                for name, value in zip(names, values, strict=True):
                    if plain(getattr(owner, name)) != value:
                        setattr(owner, name, value)

    def relaunched(self) -> list[str]:
        """Returns the names of the bodies whose direction, speed or spin has changed since."""
        return [obj.name for obj, rows in self._values.items() if _values_of(obj)[0][:-1] != rows[0][:-1]]

    def is_unchanged(self) -> bool:
        """Whether all launches and nudges are still the same."""

        def of_the_path(rows: list[list[Any]]) -> list[list[Any]]:
            return [rows[0], *(row[:-1] for row in rows[1:])]

        return all(of_the_path(_values_of(obj)) == of_the_path(rows) for obj, rows in self._values.items())


def _owners(obj: Object) -> list[tuple[Any, tuple[str, ...]]]:
    return [(settings_of(obj), _OF_A_BODY), *((pin, _OF_A_PIN) for pin in settings_of(obj).pins)]


def _values_of(obj: Object) -> list[list[Any]]:
    return [[plain(getattr(owner, name)) for name in names] for owner, names in _owners(obj)]
