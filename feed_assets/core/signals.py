"""A closed terminal and a plain `kill` end a command as Ctrl-C does, so that paid replies are still kept."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from feed_assets.core.waiting import calls_under_way

INTERRUPTED_STATUS = 130


@contextmanager
def ending_as_on_ctrl_c() -> Iterator[None]:
    # Only the main thread may set a handler. Under `nohup`, a closed terminal is ignored, and stays so.
    numbers = (signal.SIGHUP, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    taken = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def exit_after_calls(number: int, frame: FrameType | None) -> None:
    """A Ctrl-C handler for a server that Python would keep alive until its input ends."""
    try:
        while calls_under_way():
            time.sleep(0.05)
    finally:
        os._exit(INTERRUPTED_STATUS)


def _interrupt(number: int, frame: FrameType | None) -> None:
    if number == signal.SIGHUP:
        # The shell and the terminal may each send it, and writing to either would now fail.
        signal.signal(number, signal.SIG_IGN)
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
    # Dagster has a handler of its own while it runs.
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)
