"""Reading a feed from wherever it is now, through its moves and its pages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.files import MEGABYTE, decode_text, read_text
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.podcasts import address_book, apple
from feed_assets.sources.podcasts.document import Episode, Header, Page, read_page
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.references import apple_id, is_file, place_of
from feed_assets.sources.podcasts.tokens import is_on_private_host, without_tokens
from feed_assets.sources.podcasts.web import Limit, Request, Web

_MOST_MOVES = 5


class Fetched(NamedTuple):
    text: str
    # Where to ask next time, and where it came from this time.
    address: str
    base: str
    is_local: bool = False
    etag: str | None = None
    last_modified: str | None = None
    is_unchanged: bool = False

    @property
    def content_hash(self) -> str:
        return sha256(self.text.encode(errors="replace")).hexdigest()[:32]


@dataclass
class Show:
    first: Fetched
    # Every address that it has been at.
    addresses: list[str]
    # Empty if the feed is unchanged.
    pages: list[Page] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # Older pages were left unread, as their episodes are known.
    is_caught_up: bool = False

    @property
    def header(self) -> Header:
        return self.pages[0].header

    @property
    def episodes(self) -> list[Episode]:
        return [episode for page in self.pages for episode in page.episodes]

    @property
    def is_marked_private(self) -> bool:
        return self.header.is_blocked or any(map(is_on_private_host, self.addresses))

    def privacy(self, ref: str) -> Privacy:
        """A short link may redirect to a private feed, and a saved one says where it came from."""
        served_at = (self.header.self_url or "") if is_file(ref) else self.first.base
        return privacy_of(ref, [*self.addresses, served_at], self.is_marked_private)


def privacy_of(ref: str, addresses: list[str], is_marked_private: bool) -> Privacy:
    """A feed that Apple's directory gives to anyone is public, whatever its address looks like."""
    on_the_web = [address for address in addresses if not is_file(address)]
    return Privacy([] if apple_id(ref) else on_the_web, is_marked_private)


class Walk:
    """`state` is the source's row of `feed_states`, or is empty."""

    def __init__(self, run: Run, ref: str, state: Row) -> None:
        self._run, self._ref, self._state = run, ref, state
        self._settings = run.settings.feeds
        self._read_bytes = 0

    def read(self, is_conditional: bool = False, is_known: Callable[[Episode], bool] = lambda _: False) -> Show:
        """Raises SourceFault if not even the first page can be had. It stops at a page of known episodes."""
        given = address_book.reveal(self._run.store, self._ref)
        first = self._first_page(given, is_conditional)
        show = Show(first, [given, first.address])
        if is_conditional and (first.is_unchanged or first.content_hash == self._state["content_hash"]):
            return show
        show.pages = [_page(first)]
        if not is_file(self._ref):
            self._follow_moves(show)
        self._follow_pages(show, is_known)
        show.faults += [Fault(FaultKind.CUT_SHORT, page.damage) for page in show.pages if page.damage]
        return show

    def _first_page(self, given: str, is_conditional: bool) -> Fetched:
        if is_file(given):
            return self._read_file(given)
        show_id, moved_to = apple_id(given), self._state.get("address")
        conditions = {"If-None-Match": "etag", "If-Modified-Since": "last_modified"} if is_conditional else {}
        headers = {name: self._state[column] for name, column in conditions.items() if self._state[column]}
        if moved_to in (None, self._ref) and not show_id:
            return self._fetch(given, True, headers)
        if moved_to:
            try:
                return self._fetch(address_book.reveal(self._run.store, moved_to), self._state["is_local"], headers)
            except SourceFault as fault:
                # The address that was given may by now lead somewhere newer.
                try:
                    return self._fetch_given(given)
                except SourceFault:
                    raise fault from None
        return self._fetch_given(given)

    def _fetch_given(self, given: str) -> Fetched:
        show_id = apple_id(given)
        return self._fetch(*apple.look_up(self._run, show_id)) if show_id else self._fetch(given, True)

    def _read_file(self, path: str) -> Fetched:
        try:
            return Fetched(read_text(Path(path), self._settings.max_feed_mb * MEGABYTE), path, "")
        except FeedError as error:
            raise SourceFault(FaultKind.UNREADABLE_FILE, str(error).removeprefix(path).strip()) from error

    def _fetch(
        self, address: str, may_be_local: bool, headers: dict[str, str] | None = None, feed: str | None = None
    ) -> Fetched:
        limit = Limit(self._settings.max_feed_mb, "feeds.max_feed_mb")
        body, reply = self._run.shared(Web).read(Request(address, limit, may_be_local, feed, headers or {}))
        self._read_bytes += len(body)
        return Fetched(
            decode_text(body, errors="replace"),
            reply.lasting_address,
            reply.address,
            may_be_local and reply.is_local,
            reply.headers.get("etag"),
            reply.headers.get("last-modified"),
            reply.is_unchanged,
        )

    def _follow_moves(self, show: Show) -> None:
        """A move counts only once a feed has been read at the new address."""
        for _ in range(_MOST_MOVES):
            new_url = show.header.new_url
            own = [*show.addresses, show.first.base, show.header.self_url or ""]
            if not new_url or place_of(new_url) in map(place_of, own):
                return
            try:
                fetched = self._fetch(new_url, show.first.is_local, feed=show.first.address)
                page = _page(fetched)
                if show.episodes and not page.episodes:
                    raise SourceFault(FaultKind.MISSING_FIELDS, "the feed there has no episodes")
            except SourceFault as fault:
                detail = f"it says that it has moved to {without_tokens(new_url)}, but {fault}. The old feed was read"
                show.faults.append(Fault(FaultKind.UNAVAILABLE, detail))
                return
            show.first, show.pages = fetched, [page]
            show.addresses += [new_url, fetched.address]

    def _follow_pages(self, show: Show, is_known: Callable[[Episode], bool]) -> None:
        visited, is_local = {show.first.base, show.first.address}, show.first.is_local
        feed = None if is_file(self._ref) else show.first.address
        while next_url := show.pages[-1].header.next_url:
            episodes = show.pages[-1].episodes
            if episodes and is_known(episodes[-1]) and _is_newest_first(episodes):
                show.is_caught_up = True
                return
            if len(show.pages) > 1 and not episodes and not show.pages[-1].without_audio_count:
                return  # Some hosts give a next link on every page, even an empty one.
            try:
                self._check_bounds(show, is_repeated=next_url in visited)
                fetched = self._fetch(next_url, is_local, feed=feed)
                page = _page(fetched)
                if page.episodes and [e.markup for e in page.episodes] == [e.markup for e in episodes]:
                    raise SourceFault(FaultKind.REPEATED_TOKEN, "it repeats the page before it")
            except SourceFault as fault:
                kind = FaultKind.CUT_SHORT if fault.kind is FaultKind.NOT_FOUND else fault.kind
                show.faults.append(Fault(kind, f"page {len(show.pages) + 1}: {fault}"))
                return
            show.pages.append(page)
            visited.add(next_url)
            is_local = fetched.is_local

    def _check_bounds(self, show: Show, is_repeated: bool) -> None:
        if is_repeated:
            raise SourceFault(FaultKind.REPEATED_TOKEN, "the pages lead round in a circle")
        if len(show.pages) >= self._settings.max_pages:
            raise SourceFault(
                FaultKind.OUT_OF_BOUNDS, f"the limit is {self._settings.max_pages} pages (feeds.max_pages)"
            )
        if self._read_bytes >= self._settings.max_feed_mb * MEGABYTE:
            raise SourceFault(
                FaultKind.OUT_OF_BOUNDS, f"the limit is {self._settings.max_feed_mb} MB (feeds.max_feed_mb)"
            )


def _page(fetched: Fetched) -> Page:
    try:
        return read_page(fetched.text, fetched.base)
    except FeedError as error:
        raise SourceFault(FaultKind.PARSER_FAILED, str(error)) from error


def _is_newest_first(episodes: list[Episode]) -> bool:
    first, last = episodes[0].published_at, episodes[-1].published_at
    return bool(first and last and first >= last)
