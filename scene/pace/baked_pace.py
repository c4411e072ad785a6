"""The pace at which a bake's keys were made, by which a kept shot carries on at its true speed.

Time Scale and the frame rate may have changed since, and in a freeze the keys show no speed at all.
"""

import base64
import json
from typing import Any, NamedTuple

import numpy as np

from ...physics import Trajectory
from ...physics.core.arcs import number_at
from ...physics.core.arrays import Floats
from ...physics.core.vectors import ZERO, Vec, add_scaled, as_vec, length, scale, sub
from ..animation.clock import Clock
from ..base.tolerances import SHORTEST_KEPT

# The numbers in a row of a ramp's states: the frame, the seconds since the launch, the frames in a second, the
# velocity and the spin. Saved files hold rows in this layout.
_WIDTH = 9
# A share of the speed. Kept keys that differ by more from the velocity they were baked for have been edited.
_EDITED = 0.1
# A share of the normal pace. In slower motion, or between frames, keys show too little to tell that.
_LEGIBLE = 0.25
# In seconds: a state is taken so long before its moment, so that it is that of the arc which arrives.
_JUST_BEFORE = 1e-10


class Arrival(NamedTuple):
    """How a body arrives at a frame, in simulated seconds."""

    seconds: float  # since its launch
    fps: float
    velocity: Vec
    spin: Vec


class BakedPace(NamedTuple):
    """A bake's clock. With a speed ramp it has `states`: a row for each frame, and two for each impact."""

    launch: float
    fps: float
    states: Floats | None = None

    @classmethod
    def unpacked(cls, text: str) -> "BakedPace | None":
        """Returns the pace in a text from `pack_pace`, or None if that is empty."""
        if not text:
            return None
        launch, fps, *packed = json.loads(text)
        rows = np.frombuffer(base64.b64decode(packed[0]), "<f4").reshape(-1, _WIDTH) if packed else None
        return cls(launch, fps, None if rows is None else rows.astype(np.float64))

    def state(self, frame: float) -> Arrival | None:
        """Returns how the body arrives at a frame, if the bake had a ramp. After its range it stands still."""
        if (rows := self.states) is None:
            return None
        # An impact that is too near to be kept belongs to the next shot.
        after = min(int(rows[:, 0].searchsorted(frame - SHORTEST_KEPT)), len(rows) - 1)
        row = rows[after]
        if frame > rows[-1, 0] + SHORTEST_KEPT:
            return Arrival(row[1], row[2], ZERO, ZERO)
        if after and frame < row[0]:
            # Velocity changes evenly with time, and time passes at a rate that does so with the frames.
            earlier = rows[after - 1]
            u, first, last = (frame - earlier[0]) / (row[0] - earlier[0]), 1.0 / earlier[2], 1.0 / row[2]
            row = earlier + (row - earlier) * u * (2.0 * first + (last - first) * u) / (first + last)
        return Arrival(float(row[1]), float(row[2]), as_vec(row[3:6].tolist()), as_vec(row[6:].tolist()))

    def seconds(self, frame: float) -> float:
        """Returns the simulated time from the launch to a frame."""
        return state.seconds if (state := self.state(frame)) else (frame - self.launch) / self.fps

    def velocity(self, frame: float, keyed: Vec) -> Vec:
        """Returns the true velocity at a frame, given the one per frame that the keys show."""
        if (state := self.state(frame)) is None:
            return scale(keyed, self.fps)
        shown = scale(keyed, state.fps)
        is_edited = length(sub(shown, state.velocity)) > _EDITED * length(state.velocity)
        return shown if is_edited and frame % 1.0 == 0.0 and self.fps >= _LEGIBLE * state.fps else state.velocity


def pack_steady_pace(launch: float, fps: float) -> str:
    """Returns the text that stores the pace of a bake without a ramp."""
    return f"[{launch!r}, {fps!r}]"


def pack_pace(clock: Clock, trajectory: Trajectory) -> str:
    """Returns the text that stores a bake's pace."""
    if clock.ramp is None:
        return pack_steady_pace(clock.launch, clock.fps)
    corners = (frame for frame in clock.ramp.corners if clock.launch < frame < clock.end)
    frames = {clock.launch, *range(clock.start + 1, clock.end + 1), *corners}
    moments = [(frame, clock.time(frame) - _JUST_BEFORE) for frame in frames]
    moments += [(clock.frame(i.time), i.time + side * _JUST_BEFORE) for i in trajectory.impacts for side in (-1, 1)]
    arcs, wait, rows = trajectory.arcs, clock.wait, []
    for frame, time in sorted(moments):
        number = number_at(arcs, time := max(time, wait + 0.5 * _JUST_BEFORE))
        elapsed, spin = time - arcs[number].start, ZERO
        if trajectory.strides:
            spin = add_scaled(trajectory.strides[number].spin, trajectory.strides[number].spin_rate, elapsed)
        rows.append((frame, time - wait, clock.fps_at(frame, arriving=True), *arcs[number].velocity_at(elapsed), *spin))
    return json.dumps([clock.launch, clock.fps, base64.b64encode(np.array(rows, "<f4").tobytes()).decode()])


def kept_pace(record: Any, frame: float) -> BakedPace | None:
    """Returns the pace of the kept shot whose keys lead up to a frame, if there is one and its pace is known."""
    for shot in json.loads(record.kept_shots_json or "[]"):
        if frame <= shot["frame"] + SHORTEST_KEPT:
            pace = BakedPace.unpacked(shot["record"].get("pace_json", ""))
            return pace if pace and frame > pace.launch else None
    return None
