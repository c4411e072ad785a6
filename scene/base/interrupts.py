"""Defers Ctrl-C in a script to the next step of long work, where stopping leaves nothing half done."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_deferred() -> Iterator[Callable[[], None]]:
    """Holds back Ctrl-C, and yields a function that raises `KeyboardInterrupt` if it has been pressed.

    Otherwise that is raised at the end of the block. A second Ctrl-C does not wait.
    """
    pending: list[int] = []

    def note(number: int, _frame: object) -> None:
        pending.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def stop_if_interrupted() -> None:
        if pending:
            raise KeyboardInterrupt

    # Blender and the command have handlers of their own, which raise nothing.
    defers = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    try:
        if defers:
            signal.signal(signal.SIGINT, note)
    except ValueError:
        defers = False  # only the main thread is ever interrupted
    try:
        yield stop_if_interrupted
    finally:
        if defers:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    stop_if_interrupted()
