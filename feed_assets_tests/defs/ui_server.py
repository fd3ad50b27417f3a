"""`feed ui`, in a process group of its own."""

import os
import signal
import socket
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, Path("ui.log").read_text()[-3000:]
        time.sleep(0.5)


@contextmanager
def serving(feed, port, *options):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with Path("ui.log").open("a") as log:
        server = feed.start("ui", "--port", port, *options, stdout=log, start_new_session=True)
    try:
        until(is_listening)
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
