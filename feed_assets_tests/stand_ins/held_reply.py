"""Keeping a call under way for as long as a test needs."""

import threading


class HeldReply:
    """The server says nothing until `release`."""

    def __init__(self, server, path):
        self._path, self._asked, self._released = path, threading.Event(), threading.Event()
        server.intercept = self._hold

    def _hold(self, request, reply):
        if request.path.endswith(self._path):
            self._asked.set()
            self._released.wait(120)

    def wait_until_asked(self):
        assert self._asked.wait(120)

    def release(self):
        self._released.set()
