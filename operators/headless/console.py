"""What a command prints while it runs, and the signals that stop it."""

import io
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from ...scene.base.language import say

# In percent: progress is printed in steps of this size, which keeps a log short.
_STEP = 10
# In seconds: progress is printed after so long even if it has not moved, to show that the command is alive.
_LONGEST_SILENCE = 10.0


class InterruptionError(Exception):
    """A signal has stopped the command. The exit status is 128 plus its number, as in a shell."""

    def __init__(self, number: int) -> None:
        super().__init__(say("Stopped by {Signals}. Nothing was saved", Signals=signal.Signals(number).name))
        self.exit_status = 128 + number


class Console:
    """Prints the command's messages and progress, and notes a signal until the work can stop for it."""

    def __init__(self) -> None:
        self._signal: int | None = None
        self._next_percent, self._printed_at = 0, 0.0
        # The log's encoding may lack a name's characters. Standard error escapes those already.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def say(self, text: str) -> None:
        _print(f"Carom: {text}", sys.stdout)

    def complain(self, kind: str, text: str) -> None:
        """Prints to standard error. `kind` is "error" or "warning"."""
        _print(f"Carom: {kind}: {text}", sys.stderr)

    def progress(self, share: float) -> None:
        """Prints the share that is done, if a line is due. Raises `InterruptionError` after a signal."""
        self.stop_if_interrupted()
        percent, now = int(100 * share), time.monotonic()
        if percent >= self._next_percent or now - self._printed_at >= _LONGEST_SILENCE:
            self._next_percent, self._printed_at = percent - percent % _STEP + _STEP, now
            self.say(f"progress {percent}%")

    def stop_if_interrupted(self) -> None:
        if self._signal is not None:
            raise InterruptionError(self._signal)

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Notes SIGINT and SIGTERM inside the block, for `stop_if_interrupted` to act on."""
        before = {number: signal.signal(number, self._note_signal) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in before.items():
                # None stands for Blender's own handler, which Python cannot put back.
                signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _note_signal(self, number: int, frame: object) -> None:
        """Only notes a signal.

        An exception from here could land in one of Blender's handlers, which would swallow it.
        """
        self._signal = number
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once


def _print(line: str, stream: TextIO) -> None:
    """Prints a line, and ignores a failure. A log that nobody reads any more must not cost the bake."""
    with suppress(OSError):
        print(line, file=stream, flush=True)
