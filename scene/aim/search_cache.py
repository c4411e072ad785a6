"""What the latest searches have found, so that the same question is not searched twice.

A search is known by a digest of all that it is given. Nothing has to tell this module of a change.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace

from ...physics import Aim, Search, Solution
from ...physics.aim.digest import digest
from ...physics.core.vectors import ZERO, Vec
from ..inputs.launcher import Launcher

# A count of searches that are remembered. It is not small, since Keep Speed makes one for each time of launch it tries.
_MOST_SEARCHES = 32


@dataclass
class Findings:
    """What one search has found so far. It holds only numbers, so that no collider is kept alive."""

    solutions: list[Solution] = field(default_factory=list)  # the first so many, in the search's order
    is_complete: bool = False
    #: For Strike the Target on a frame: by each solution's launch, the shot like it that is punctual.
    punctual: dict[Vec, Solution | None] = field(default_factory=dict)
    #: The least miss, of shots with the wanted number of impacts and of the others.
    closest: float = math.inf
    closest_otherwise: float = math.inf


_findings: dict[bytes, Findings] = {}


class RememberedSearch:
    """A search whose findings are cached. The least recently used are dropped first."""

    def __init__(self, aim: Aim, effort: float, launcher: Launcher) -> None:
        """Looks up the findings for this aim.

        `aim.stored` may depend only on the launcher and on the rest of the aim.
        """
        self._aim, self._effort = _without_the_launch(aim), effort
        given = [getattr(self._aim, item.name) for item in fields(aim) if item.name != "stored"]
        key = digest((given, effort, launcher))
        self.findings = _findings[key] = _findings.pop(key, Findings())
        if len(_findings) > _MOST_SEARCHES:
            del _findings[next(iter(_findings))]

    def solutions(self) -> Iterator[Solution | float]:
        """Yields the solutions of `Search.solutions`, and in between its progress.

        The known ones come first, and it searches only if more are asked for.
        """
        findings = self.findings
        known = list(findings.solutions)
        yield from known
        if findings.is_complete:
            return
        search = Search(self._aim, self._effort)
        for solution in search.solutions():
            if solution is None:
                yield search.progress()
            elif solution not in known:
                findings.solutions = list(search.found)
                yield solution
        findings.closest, findings.closest_otherwise = search.closest()
        findings.is_complete = True


def _without_the_launch(aim: Aim) -> Aim:
    """Returns the aim without the body's present launch, so that the cache's key does not depend on it.

    Each solution changes the body's direction, and with a frame its speed, and its spin if that may change. The search
    depends on none of those.
    """
    aim = aim.with_spin(ZERO) if aim.may_spin else aim
    entries = list(aim.entries)
    entries[aim.number] = aim.entry._replace(body=replace(aim.entry.body, velocity=ZERO))
    return replace(aim, entries=entries, speed=aim.speed if aim.time is None else 0.0)
