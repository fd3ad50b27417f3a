"""Walk one feed from its top, committing each page, and say why the walk ended."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise

from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.feed import Feed, Page
from feed_assets.store.tables.live import LISTING_CHECKPOINTS, SOURCE_VIDEOS


class End(StrEnum):
    """How a walk ends when nothing goes wrong."""

    END_OF_FEED = auto()
    CAUGHT_UP = auto()
    EMPTY_FEED = auto()


# The endings that leave no doubt that the whole feed is known.
WHOLE = frozenset({*End, FaultKind.MISSING_TAB})


@dataclass
class Ending:
    tab: str
    kind: End | FaultKind
    detail: str = ""
    page_count: int = 0
    seen_count: int = 0


class Walk:
    """The checkpoint holds an unbroken stretch of the feed: its newest ids, and the token that follows it.

    A walk that meets the stretch's top can stop, or skip to its token. Until it does, the checkpoint stays
    as it is, so an interrupted refresh leaves no hidden gap.
    """

    def __init__(self, run: Run, source_id: str, tab: str, feed: Feed, limit: int, may_skip: bool) -> None:
        self._run, self._feed, self._limit = run, feed, limit
        self._key = {"source_id": source_id, "tab": tab}
        self._mine = "source_id = $source_id and tab = $tab"
        with run.store.transaction() as db:
            self._known = set(db.column(f"select video_id from source_videos where {self._mine}", **self._key))
            saved = db.rows(f"from listing_checkpoints where {self._mine}", **self._key)
        self._ahead = saved[0] if saved and may_skip else None
        self._walked_at = now()
        self._newest_ids: list[str] = []
        self._tokens: set[str] = set()
        self._seen: set[str] = set()
        self._unread_count = 0
        self._is_counted = True
        self._is_newest_first = True
        self._is_jumping = False
        self.has_bad_token = False

    def run(self, on_header: Callable[[Observation], None], on_page: Callable[[int], object]) -> Ending:
        ending = Ending(
            self._key["tab"], FaultKind.CUT_SHORT, "the listing stopped although its last page points to another"
        )
        try:
            with closing(self._feed.pages()) as pages:
                for page in pages:
                    if not ending.page_count and self._feed.header:
                        on_header(self._feed.header)
                    ending.page_count += 1
                    self._is_jumping = False
                    stop = self._take(page)
                    on_page(len(page.videos))
                    if stop:
                        ending.kind, ending.detail = stop
                        break
        except SourceFault as fault:
            is_lost_page = ending.page_count and fault.kind in (FaultKind.NOT_FOUND, FaultKind.UNAVAILABLE)
            ending.kind, ending.detail = FaultKind.REQUEST_FAILED if is_lost_page else fault.kind, fault.detail
        ending.seen_count = len(self._seen)
        self.has_bad_token = self._is_jumping and ending.kind != FaultKind.BLOCKED
        if self._unread_count and ending.kind in WHOLE | {FaultKind.CUT_SHORT}:
            ending.kind = FaultKind.PARSER_FAILED
            ending.detail = f"{self._unread_count} listed items could not be read"
        elif not self._is_counted and ending.kind in WHOLE:
            ending.kind = FaultKind.PARSER_FAILED
            ending.detail = "yt-dlp listed videos from pages of a new layout, and nothing shows that those are all"
        return ending

    def _listed(self, seen: Observation, position: int) -> Row:
        order = {"listed_at": self._walked_at, "listed_position": position}
        date = seen.video and seen.video.published_at
        return self._key | order | {"video_id": seen.video_id, "listed_published_at": date}

    def _take(self, page: Page) -> tuple[End | FaultKind, str] | None:
        """Commit the page. Returns how the walk ends, if it ends here."""
        ids = [seen.video_id or "" for seen in page.videos]
        self._newest_ids = self._newest_ids or ids
        self._unread_count += max(0, page.item_count - len(ids))
        self._is_counted &= page.is_counted
        self._is_newest_first &= _is_newest_first(page)
        room = self._limit - len(self._seen)
        fresh = [seen for seen in page.videos if seen.video_id not in self._seen][:room]
        listed = [self._listed(seen, position) for position, seen in enumerate(fresh, len(self._seen))]
        self._seen.update(ids)
        stop, resume_token = self._next_step(page, ids)
        with self._run.store.transaction() as db:
            observe(db, self._run.run_id, [seen for seen in self._with_channels(fresh) if seen.channel_id])
            db.insert_new(SOURCE_VIDEOS, listed)
            is_broken = self._unread_count or not page.is_counted
            if is_broken or (stop and stop[0] in (FaultKind.REPEATED_TOKEN, FaultKind.LIMIT_REACHED)):
                db.execute(f"delete from listing_checkpoints where {self._mine}", **self._key)
            elif not self._ahead:
                checkpoint = {"newest_ids": self._newest_ids, "resume_token": resume_token}
                db.upsert(LISTING_CHECKPOINTS, [self._key | checkpoint | {"walked_at": self._walked_at}])
        return stop

    def _next_step(self, page: Page, ids: list[str]) -> tuple[tuple[End | FaultKind, str] | None, str | None]:
        token = page.next_token
        if len(self._seen) > self._limit or (token and len(self._seen) == self._limit):
            return (FaultKind.LIMIT_REACHED, f"stopped at the limit of {self._limit} videos"), token
        if token is None:
            self._ahead = None
            return (End.END_OF_FEED if self._seen else End.EMPTY_FEED, ""), None
        if token in self._tokens:
            return (FaultKind.REPEATED_TOKEN, "a page points back to an earlier one"), token
        self._tokens.add(token)
        stretch = self._ahead
        if stretch and self._is_newest_first and set(ids) & set(stretch["newest_ids"]) and ids[-1] in self._known:
            self._ahead, self._walked_at, token = None, stretch["walked_at"], stretch["resume_token"]
            if token is None:
                return (End.CAUGHT_UP, ""), None
            self._feed.jump_to(token)
            self._is_jumping = True
        return None, token

    def _with_channels(self, videos: list[Observation]) -> list[Observation]:
        owner = self._feed.header.channel_id if self._feed.header else None
        for seen in videos:
            assert seen.video
            if self._key["tab"] != "playlist":
                # A collaboration is listed under its first creator's name, though this channel carries it.
                seen.video.is_channel_assumed = seen.channel_id not in (None, owner)
                seen.channel_id, seen.profiles = owner, []
            elif not seen.channel_id:
                seen.channel_id, seen.video.is_channel_assumed = owner, True
        return videos


def _is_newest_first(page: Page) -> bool:
    """Stopping at known videos relies on this order. Live and upcoming videos are pinned, so they don't count."""
    facts = [seen.video for seen in page.videos if seen.video]
    times = [f.published_at for f in facts if f.published_at and f.live_status not in ("is_live", "is_upcoming")]
    return all((later - earlier).days < 2 for earlier, later in pairwise(times))
