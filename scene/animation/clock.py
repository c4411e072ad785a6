"""A body's range, and the conversion between its frames and simulated seconds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...physics.core.arrays import Floats
from ..base import float32
from .ramp import FROZEN, Ramp

#: In seconds: how long a range lasts in which time never runs, since the simulator needs some.
LEAST_TIME = 1e-9


@dataclass(frozen=True)
class Clock:
    """A body's range, in the frames that keys are on. Time 0 is its start.

    With a `ramp`, time passes at a pace that changes. In a freeze many frames then have one time.
    """

    start: int
    end: int
    #: Frames in a simulated second. With a ramp it is only the normal pace, by which lengths in frames are counted.
    fps: float
    subframe: float = 0.0  # how far into its first frame the body is launched
    ramp: Ramp | None = None
    #: The Time Scale that goes with `fps`.
    scale: float = 1.0

    @property
    def launch(self) -> float:
        """The frame of the launch, as a key holds it."""
        return float32.rounded(self.start + self.subframe)

    @property
    def wait(self) -> float:
        """The time of the launch, in simulated seconds."""
        return self.time(self.start + self.subframe) if self.ramp else self.subframe / self.fps

    @property
    def duration(self) -> float:
        """The length of the range, in simulated seconds."""
        return max(self.time(self.end), self.wait + LEAST_TIME) if self.ramp else self.time(self.end)

    @property
    def least_fps(self) -> float:
        """The frames in a simulated second where time runs fastest."""
        return self.ramp.frame_rate / max(self.ramp.fastest, FROZEN) if self.ramp else self.fps

    @cached_property
    def _origin(self) -> float:
        return self.ramp.time(self.start) if self.ramp else 0.0

    def frame(self, time: float, latest: bool = False) -> float:
        """Converts a time in simulated seconds to the first frame that shows it, or to the last one."""
        if self.ramp is None:
            return self.start + time * self.fps
        frame = self.ramp.frame(self._origin + time, latest)
        # A freeze may reach beyond the launch or the end.
        if frame < self.start + self.subframe and time >= 0.0:
            return self.start + self.subframe if time >= self.wait else max(frame, self.start)
        return self.end if frame > self.end and time <= self.duration + LEAST_TIME else frame

    def time(self, frame: float) -> float:
        """Converts a frame to a time in simulated seconds."""
        return self.ramp.time(frame) - self._origin if self.ramp else (frame - self.start) / self.fps

    def frames(self, times: Floats) -> Floats:
        """Returns `frame` for each of the times."""
        return np.array([*map(self.frame, times.tolist())], np.float64) if self.ramp else self.start + times * self.fps

    def times(self, frames: Floats) -> Floats:
        """Returns `time` for each of the frames."""
        return self.ramp.times(frames) - self._origin if self.ramp else (frames - self.start) / self.fps

    def seconds(self, start: float, end: float) -> float:
        """Returns the simulated seconds from one frame to another."""
        return self.ramp.time(end) - self.ramp.time(start) if self.ramp else (end - start) / self.fps

    def fps_at(self, frame: float, arriving: bool = False) -> float:
        """Returns the frames in a simulated second just after a frame, or just before. It is finite in a freeze too."""
        return self.ramp.frame_rate / max(self.ramp.scale(frame, arriving), FROZEN) if self.ramp else self.fps

    def launch_fps(self, frame: float) -> float:
        """Returns the factor from a velocity per frame to the one that a launch on this frame inherits.

        The body leaves at the speed that was shown. In a freeze that would be infinite, so the normal pace counts.
        """
        return self.fps if self.ramp and self.ramp.scale(frame) < FROZEN else self.fps_at(frame)

    def to_normal(self, frame: float) -> float:
        """Returns the normal frame of a frame: the one that would show the same moment without the ramp."""
        return self.start + self.time(frame) * self.fps if self.ramp else frame

    def from_normal(self, frame: float) -> float:
        """Returns the first frame that has this normal frame."""
        return self.frame((frame - self.start) / self.fps) if self.ramp else frame

    def later(self, frame: float, length: float) -> float:
        """Returns the frame on which something ends that begins on `frame` and lasts `length` frames at normal pace."""
        if self.ramp is None or not length:
            return frame + length
        return self.ramp.frame(self.ramp.time(frame) + length / self.fps)

    def is_frozen(self, start: float, end: float) -> bool:
        """Whether no time passes from one frame to a later one."""
        return self.ramp is not None and start < end and self.seconds(start, end) <= LEAST_TIME

    def freezes(self) -> list[tuple[float, float]]:
        """Returns the first and the last frame of each freeze, cut to the range."""
        found = self.ramp.freezes if self.ramp else ()
        return [(max(a, self.start), min(b, self.end)) for a, b in found if a < self.end and b > self.start]

    def over(self, start: int, end: int, subframe: float = 0.0) -> "Clock":
        """Returns a clock with the same pace for another range."""
        return Clock(start, end, self.fps, subframe, self.ramp, self.scale)

    def without_ramp(self) -> "Clock":
        """Returns the clock that keeps the normal pace throughout."""
        return replace(self, ramp=None) if self.ramp else self
