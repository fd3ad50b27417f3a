"""The ways in which a request can fail, and how a stand-in is made to fail in one."""

import re
from contextlib import contextmanager
from dataclasses import replace

from feed_assets_tests.stand_ins.server import DROP, Reply

_HTML_PAGE = (
    "<!doctype html><html><head><title>Wi-Fi</title></head><body><p>Accept the terms to go on.</p></body></html>"
)


def _refused(status):
    """The service turns the request away, so it does no work and bills nothing."""
    return lambda answer: Reply(f"Error {status}", status, {"retry-after": "0"})


def _lost(replacement):
    """The service does the work and bills it, but this arrives in place of its reply."""

    def fail(answer):
        answer()
        return replacement

    return fail


def _changed_shape(answer):
    reply = answer()
    if reply is DROP:
        return reply
    reply = reply if isinstance(reply, Reply) else Reply(reply)
    return replace(reply, body=_renamed(reply.body))


def _renamed(body):
    """The same content, with another name for every key and tag."""
    if isinstance(body, bytes):
        return body[::-1]
    if isinstance(body, str):
        return re.sub(r'"(\w+)":', r'"v2\1":', re.sub(r"(</?)(\w)", r"\1v2\2", body))
    return _with_renamed_keys(body)


def _with_renamed_keys(value):
    if isinstance(value, dict):
        return {f"v2{key}": _with_renamed_keys(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_renamed_keys(inner) for inner in value]
    return value


FAILURES = {
    "429": _refused(429),
    "403": _refused(403),
    "500": _refused(500),
    "504": _lost(Reply("Gateway timeout", 504, {"retry-after": "0"})),
    "dropped": _lost(DROP),
    "empty": _lost(Reply("", headers={"content-type": "application/json"})),
    "html": _lost(Reply(_HTML_PAGE)),
    "reshaped": _changed_shape,
}


@contextmanager
def failing(server, matches, failure):
    """Every request that matches fails in this way. Gives the list of those that did."""
    healthy_answer, failed = server.answer, []

    def answer(request):
        if not matches(request):
            return healthy_answer(request)
        failed.append(request)
        return FAILURES[failure](lambda: healthy_answer(request))

    server.answer = answer
    try:
        yield failed
    finally:
        server.answer = healthy_answer
