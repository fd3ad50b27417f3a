"""Keeping a private feed's tokens out of what is stored."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from feed_assets.core.secrets import keep_secret
from feed_assets.sources.podcasts.tokens import (
    looks_random,
    parts_of,
    possible_tokens_in,
    tokens_in,
    with_tokens_replaced,
    with_words_replaced,
)

_HIDDEN = "[hidden]"
_ADDRESS = re.compile(r"https?://[^\s\"'<>]+?(?=\]\]>|[\s\"'<>]|\Z)", re.IGNORECASE)
# A shorter token counts only as a whole segment or value.
_SHORTEST_IN_ADDRESS = 5


class Privacy:
    """What may be stored of one feed. In a private one, any link may carry a token of its own."""

    def __init__(self, addresses: Iterable[str], is_marked_private: bool = False) -> None:
        find_tokens = possible_tokens_in if is_marked_private else tokens_in
        self._tokens = {token for address in addresses for token in find_tokens(address)}
        self._is_private = is_marked_private or bool(self._tokens)
        spellings = self._tokens | {unquote(token) for token in self._tokens}
        spellings |= {quote(spelling, safe="") for spelling in spellings}
        self._in_addresses = sorted((s for s in spellings if len(s) >= _SHORTEST_IN_ADDRESS), key=len, reverse=True)
        # A password that is an ordinary word mustn't be cut out of every sentence.
        self._anywhere = [s for s in self._in_addresses if looks_random(s) or re.search(r"\d\D|\D\d", s)]
        for spelling in self._anywhere:
            keep_secret(spelling)

    def address(self, address: str) -> str:
        """To store. It has a hidden part if it can't be fetched in that form."""
        scheme, _, host, path, query = parts_of(with_tokens_replaced(address, lambda _: _HIDDEN, self._is_private))
        user = f"{_HIDDEN}@" if parts_of(address).credentials else ""
        rest = _without(path + query, self._in_addresses)
        if self._tokens:
            rest = with_words_replaced(rest, self._tokens, _HIDDEN)
        return scheme + user + _without(host, self._anywhere) + rest

    def link(self, address: str | None) -> str | None:
        """The address, if anyone may be given it."""
        return address if address and self.address(address) == address else None

    def text(self, text: str) -> str:
        return _without(_ADDRESS.sub(lambda found: self.address(found[0]), text), self._anywhere)


def _without(text: str, tokens: list[str]) -> str:
    for token in tokens:
        text = text.replace(token, _HIDDEN)
    return text
