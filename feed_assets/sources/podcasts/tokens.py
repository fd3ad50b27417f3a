"""Finding the secret parts of an address.

A private feed looks like any other, so whatever could be a token is treated as one. A token that is short, or
reads like a word, is known for one only when the feed says that it is private.
"""

import re
from collections.abc import Callable, Container
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from feed_assets.core.values import digest
from feed_assets.sources.registry import source_id_of

_HIDDEN_PART = re.compile(r"\[hidden(?:-[0-9a-f]{8,16})?\]")
_PARTS = re.compile(r"(?:(\w+://)(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(.*)", re.DOTALL)
_PARAMETER = re.compile(r"([?#]|&amp;|&#0*38;|&)(?:([^=&#]*)=)?([^&#]*)")
_SECRET_NAME = re.compile(r"token|auth(?!or\b)|key|secret|pass|sig|access|session|credential|jwt", re.IGNORECASE)
_PERSONAL_NAME = re.compile(r"user|member|subscri|mail|code|hash|uid|\A[kstu]\Z", re.IGNORECASE)
_BEFORE_TOKEN = re.compile(r"private|premium|members?|subscribers?|secret|token|auth|key|u", re.IGNORECASE)
_PLAIN_SEGMENT = re.compile(r"feeds?|rss|atom|podcasts?|index|shows?|audio|episodes?|media|", re.IGNORECASE)
_PRIVATE_HOST = re.compile(r"(?:private|premium|members?|subscribers?|access)\.[^.]+\.", re.IGNORECASE)
_WORD_OF_ADDRESS = re.compile(r"(?<=[/=?])[^/=?&#]++(?!=)")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}\Z")
_WORDS = re.compile(r"(?:[A-Z][a-z]+)+\d{0,4}")
_SHORTEST_TOKEN = 10


class Parts(NamedTuple):
    scheme: str
    credentials: str
    host: str
    path: str
    query: str


def parts_of(address: str) -> Parts:
    """Unlike urlsplit, it takes any text, and changes none of it."""
    return Parts(*_PARTS.findall(address)[0])


def looks_random(text: str) -> bool:
    """As against a show's slug or number."""
    text = unquote(text)
    if len(text) < _SHORTEST_TOKEN:
        return False
    runs = [run for run in re.findall(r"[A-Za-z0-9]+", text) if not _WORDS.fullmatch(run)]
    changes = sum(a.isdigit() != b.isdigit() or (a.islower() and b.isupper()) for run in runs for a, b in pairwise(run))
    is_long = any(len(run) >= (24 if run.isalpha() and run.islower() else 14) for run in runs)
    return changes >= 3 or is_long or bool(re.search(r"token|secret.*\d", text, re.IGNORECASE))


def with_tokens_replaced(address: str, hide: Callable[[str], str], is_wary: bool = True) -> str:
    """Without its user and password, and with `hide` of each token. Unless wary, only named ones count."""
    scheme, _, host, path, query = parts_of(address)

    def parameter(found: re.Match[str]) -> str:
        mark, name, value = found.groups("")
        is_suspect = is_wary and (_PERSONAL_NAME.search(name) or looks_random(value))
        if not value or _HIDDEN_PART.fullmatch(value) or not (_SECRET_NAME.search(name) or is_suspect):
            return found[0]
        return f"{mark}{name}={hide(value)}" if name else mark + hide(value)

    return scheme + host + (_path_replaced(path, hide) if is_wary else path) + _PARAMETER.sub(parameter, query)


def _path_replaced(path: str, hide: Callable[[str], str]) -> str:
    segments = path.split("/")
    if segments[1:3] == ["public", "shows"]:
        return path
    for place, (before, segment) in enumerate(pairwise(["", *segments])):
        stem = _SUFFIX.sub("", segment)
        is_announced = _BEFORE_TOKEN.fullmatch(before) and not _PLAIN_SEGMENT.fullmatch(stem)
        if not _HIDDEN_PART.search(stem) and (is_announced or looks_random(stem)):
            segments[place] = hide(stem) + segment[len(stem) :]
    return "/".join(segments)


def tokens_in(address: str) -> set[str]:
    found: set[str] = set()

    def note(token: str) -> str:
        found.add(token)
        return token

    with_tokens_replaced(address, note)
    if credentials := parts_of(address).credentials:
        user, _, password = credentials.partition(":")
        found.add(password or user)
    return found


def without_tokens(address: str) -> str:
    """How a feed is named in tables and messages. Two feeds that differ only in a token stay apart."""
    return with_tokens_replaced(address, lambda token: f"[hidden-{digest(token)[:8]}]")


def possible_tokens_in(address: str) -> set[str]:
    """Of a feed that is known to be private. If no part of its address looks like a token, then any may be one."""
    if found := tokens_in(address):
        return found
    _, _, _, path, query = parts_of(address)
    stems = {_SUFFIX.sub("", word) for word in _WORD_OF_ADDRESS.findall(path + query)}
    return {stem for stem in stems if not _PLAIN_SEGMENT.fullmatch(stem) and not has_hidden_parts(stem)}


def with_words_replaced(path_and_query: str, words: Container[str], mark: str) -> str:
    """Only where one is a whole segment or value."""
    return _WORD_OF_ADDRESS.sub(lambda word: mark if _SUFFIX.sub("", word[0]) in words else word[0], path_and_query)


def without_possible_tokens(address: str) -> str:
    """How a feed that is known to be private is named. It stays the same source."""
    if tokens_in(address) or not possible_tokens_in(address):
        return without_tokens(address)
    scheme, _, host, _, _ = parts_of(address)
    return f"{scheme}{host}/[hidden-{source_id_of('channel', address)}]"


def is_on_private_host(address: str) -> bool:
    return bool(_PRIVATE_HOST.match(parts_of(address).host))


def has_hidden_parts(address: str) -> bool:
    return bool(_HIDDEN_PART.search(address))
