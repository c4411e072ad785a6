"""The impacts of a baked body, as places and times to emit from."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ...physics.core.arrays import Floats
from ..animation.clock import Clock
from ..animation.key_times import safe_gap
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import revealed
from ..outputs.writer import hard_enough
from ..properties.settings import settings_of


class Strike(NamedTuple):
    """One impact to emit from, in world space."""

    frame: float
    point: Floats
    normal: Floats


class Strikes:
    """The impacts of the body under From Impacts Of that leave the source's bodies time to be launched and to move."""

    def __init__(self, source: Any, clock: Clock, timeline: Timeline) -> None:
        self._body = body = settings_of(source).emit_striker
        self._timeline, settings = timeline, settings_of(body)
        if not settings.last_bake.exists():
            raise RefusalError(
                say(
                    '"{source}" is to emit at the impacts of "{name}", which has no bake. Bake that first',
                    source=source.name,
                    name=body.name,
                )
            )
        events = hard_enough(settings, settings.events())
        self._frames = [event.frame for event in settings.events()]
        last = clock.end - settings_of(source).emit_launch_frames + 1
        if not (events := [event for event in events if clock.start <= event.frame < last and event.speed > 0.0]):
            raise RefusalError(
                say(
                    '"{source}" is to emit at the impacts of "{name}", which has none from frame {start} to {last} '
                    "that reaches its Min Impact Speed. Change the range, or clear From Impacts Of",
                    source=source.name,
                    name=body.name,
                    start=clock.start,
                    last=last,
                )
            )
        self._strikes = [Strike(e.frame, np.array(e.location[:]), np.array(e.normal[:])) for e in events]
        self._cumulative_speeds = list(accumulate(event.speed for event in events))
        self._directions: dict[float, Floats] = {}

    def drawn(self, share: float) -> Strike:
        """Returns the impact that a random number from 0 to 1 picks.

        A harder impact is likelier, in proportion to its speed.
        """
        sums = self._cumulative_speeds
        return self._strikes[bisect_right(sums, share * sums[-1], hi=len(sums) - 1)]

    def onward(self, strike: Strike) -> Floats:
        """Returns the direction in which the body leaves an impact, or the normal if it stays.

        It may change the frame.
        """
        if strike.frame not in self._directions:
            later = self._frames[bisect_right(self._frames, strike.frame) :]
            moment = min([safe_gap(strike.frame, strike.frame), *(frame - strike.frame for frame in later[:1])])
            way = self._centre(strike.frame + moment) - self._centre(strike.frame + 0.25 * moment)
            self._directions[strike.frame] = way / np.linalg.norm(way) if way.any() else strike.normal
        return self._directions[strike.frame]

    def _centre(self, frame: float) -> Floats:
        """Goes to a frame, and returns the centre of the body's sphere there."""
        body, timeline = self._body, self._timeline
        timeline.go_to(frame)
        with revealed(timeline.scene, timeline.view_layer, [body]):
            shown = body.evaluated_get(timeline.depsgraph())
            matrix, corners = np.array(shown.matrix_world, np.float64), np.array(shown.bound_box, np.float64)
        middle = corners.mean(axis=0) if settings_of(body).use_auto_radius else np.zeros(3)
        centre: Floats = matrix[:3, :3] @ middle + matrix[:3, 3]
        return centre
