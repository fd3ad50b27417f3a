"""Finding the secret parts of an address, and keeping them out of what is stored.

A private feed looks like any other, so whatever could be a token is treated as one. A token that is short, or
reads like a word, is known for one only when the feed says that it is private.
"""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from feed_assets.core.secrets import keep_secret
from feed_assets.core.values import digest
from feed_assets.sources.registry import source_id_of

HIDDEN = "[hidden]"
_HIDDEN_PART = re.compile(r"\[hidden(?:-[0-9a-f]{8,16})?\]")
_ADDRESS = re.compile(r"https?://[^\s\"'<>]+?(?=\]\]>|[\s\"'<>]|\Z)", re.IGNORECASE)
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
_SHORTEST_IN_ADDRESS = 5


class _Parts(NamedTuple):
    scheme: str
    credentials: str
    host: str
    path: str
    query: str


def _parts(address: str) -> _Parts:
    """Unlike urlsplit, it takes any text, and changes none of it."""
    return _Parts(*_PARTS.findall(address)[0])


def looks_random(text: str) -> bool:
    """As against a show's slug or number."""
    text = unquote(text)
    if len(text) < _SHORTEST_TOKEN:
        return False
    runs = [run for run in re.findall(r"[A-Za-z0-9]+", text) if not _WORDS.fullmatch(run)]
    changes = sum(a.isdigit() != b.isdigit() or (a.islower() and b.isupper()) for run in runs for a, b in pairwise(run))
    is_long = any(len(run) >= (24 if run.isalpha() and run.islower() else 14) for run in runs)
    return changes >= 3 or is_long or bool(re.search(r"token|secret.*\d", text, re.IGNORECASE))


def _replaced(address: str, hide: Callable[[str], str], is_wary: bool = True) -> str:
    """Without its user and password, and with `hide` of each token. Unless wary, only named ones count."""
    scheme, _, host, path, query = _parts(address)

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

    _replaced(address, note)
    if credentials := _parts(address).credentials:
        user, _, password = credentials.partition(":")
        found.add(password or user)
    return found


def without_tokens(address: str) -> str:
    """How a feed is named in tables and messages. Two feeds that differ only in a token stay apart."""
    return _replaced(address, lambda token: f"[hidden-{digest(token)[:8]}]")


def possible_tokens_in(address: str) -> set[str]:
    """Of a feed that is known to be private. If no part of its address looks like a token, then any may be one."""
    if found := tokens_in(address):
        return found
    _, _, _, path, query = _parts(address)
    stems = {_SUFFIX.sub("", word) for word in _WORD_OF_ADDRESS.findall(path + query)}
    return {stem for stem in stems if not _PLAIN_SEGMENT.fullmatch(stem) and not has_hidden_parts(stem)}


def without_possible_tokens(address: str) -> str:
    """How a feed that is known to be private is named. It stays the same source."""
    if tokens_in(address) or not possible_tokens_in(address):
        return without_tokens(address)
    scheme, _, host, _, _ = _parts(address)
    return f"{scheme}{host}/[hidden-{source_id_of('channel', address)}]"


def is_on_private_host(address: str) -> bool:
    return bool(_PRIVATE_HOST.match(_parts(address).host))


def has_hidden_parts(address: str) -> bool:
    return bool(_HIDDEN_PART.search(address))


class Privacy:
    """What may be stored of one feed. In a private one, any link may carry a token of its own."""

    def __init__(self, addresses: Iterable[str], is_marked_private: bool = False) -> None:
        find_tokens = possible_tokens_in if is_marked_private else tokens_in
        self._tokens = tokens = {token for address in addresses for token in find_tokens(address)}
        self.is_private = is_marked_private or bool(tokens)
        plain = {unquote(token) for token in tokens}
        spellings = tokens | plain | {quote(token, safe="") for token in tokens | plain}
        self._in_addresses = sorted((s for s in spellings if len(s) >= _SHORTEST_IN_ADDRESS), key=len, reverse=True)
        # A password that is an ordinary word mustn't be cut out of every sentence.
        self._anywhere = [s for s in self._in_addresses if looks_random(s) or re.search(r"\d\D|\D\d", s)]
        for spelling in self._anywhere:
            keep_secret(spelling)

    def address(self, address: str) -> str:
        """To store. It has a hidden part if it can't be fetched in that form."""
        scheme, _, host, path, query = _parts(_replaced(address, lambda token: HIDDEN, self.is_private))
        user = f"{HIDDEN}@" if _parts(address).credentials else ""
        rest = _without(path + query, self._in_addresses)
        if self._tokens:
            rest = _WORD_OF_ADDRESS.sub(self._unless_token, rest)
        return scheme + user + _without(host, self._anywhere) + rest

    def _unless_token(self, word: re.Match[str]) -> str:
        """The shortest tokens count only as a whole part of an address."""
        return HIDDEN if _SUFFIX.sub("", word[0]) in self._tokens else word[0]

    def link(self, address: str | None) -> str | None:
        """The address, if anyone may be given it."""
        return address if address and self.address(address) == address else None

    def text(self, text: str) -> str:
        return _without(_ADDRESS.sub(lambda found: self.address(found[0]), text), self._anywhere)


def _without(text: str, tokens: list[str]) -> str:
    for token in tokens:
        text = text.replace(token, HIDDEN)
    return text
