"""What the scheduler keeps for each body."""

import math
from dataclasses import dataclass, field

from ..islands.island import Island
from ..stepped.traveller import Traveller


@dataclass(slots=True, eq=False)
class Schedule:
    """Only the scheduler writes this."""

    body: Traveller
    #: Its path is known, and has been checked against all the others, up to this time.
    horizon: float
    #: In seconds: how far the horizon is moved next.
    look_ahead: float = 0.0
    #: Events are numbered as they are queued. Those before this one were planned on a path that it has left.
    first_ticket: int = 0
    #: When it last began a path of its own.
    set_off: float = -math.inf
    #: None while the event engine or the heap moves it.
    island: Island | None = None
    #: How many of its latest flights in a row were short.
    short_flights: int = 0
    #: How many impacts it has had in large islands.
    large_impacts: int = 0
    #: The others that the broad phase has found near its path, in the order found.
    close_by: dict[Traveller, None] = field(default_factory=dict)
    #: The numbers of the fixed bodies that it has among its movers.
    fixed_neighbours: set[int] = field(default_factory=set)
