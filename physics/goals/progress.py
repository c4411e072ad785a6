"""How far a plan gets through a list of goals."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from .points import LAUNCH, Approach, Goal, Mark
from .trials import Reach, Trial

# A count of impacts: a goal without a time is first looked for among so many, and then among ever more.
_FIRST_LOOK = 3
# A factor: so many times as many each time.
_FURTHER = 3


class Progress(NamedTuple):
    """A trial, and where it meets the first so many goals. The goals of one flight are listed together, in order."""

    trial: Trial
    goals: Sequence[Goal]
    marks: Sequence[Mark]

    @property
    def depth(self) -> int:
        return len(self.marks)

    @property
    def is_complete(self) -> bool:
        return len(self.marks) == len(self.goals)

    def after(self, number: int) -> Mark:
        """Returns the mark that a goal must come after."""
        is_first = not number or self.goals[number - 1].flight != self.goals[number].flight
        return LAUNCH if is_first else self.marks[number - 1]

    def approaches(self, numbers: Sequence[int]) -> list[Approach]:
        """Measures these of the goals that are met, so that Newton's method can keep them met."""
        found = (self.goals[n].approach(self.trial, self.marks[n].leg, self.marks[n].time) for n in numbers)
        return list(filter(None, found))


def progress_of(trial: Trial, goals: Sequence[Goal], most_impacts: float) -> Generator[None, None, Progress]:
    """Simulates a trial until it misses a goal. One without a time must come within so many impacts of the last."""
    marks: list[Mark] = []
    progress = Progress(trial, goals, marks)
    for number, goal in enumerate(goals):
        if (mark := (yield from arrival_of(trial, goal, progress.after(number), most_impacts))) is None:
            break
        marks.append(mark)
    return progress


def arrival_of(trial: Trial, goal: Goal, after: Mark, most_impacts: float) -> Generator[None, None, Mark | None]:
    """Simulates a trial as far as it takes to tell where it meets a goal."""
    impacts = _FIRST_LOOK
    while True:
        reach = goal.reach_to_check(after.next_leg + impacts)
        yield from trial.extend([(goal.flight, reach)])
        if mark := goal.arrival(trial, after):
            # Among other bodies, a path that has been run ahead may yet be cut short.
            yield from trial.extend([(goal.flight, Reach(time=mark.time))])
            if goal.arrival(trial, after) == mark:
                return mark
        elif len(trial.paths[goal.flight].impacts) < reach.impacts or impacts >= most_impacts:
            return None
        impacts *= _FURTHER
