"""Each video's own record, from the Data API or from its page."""

from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import chunks, in_threads
from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, ids
from feed_assets.sources import retries
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Observation
from feed_assets.sources.youtube.data_api import IDS_A_CALL, DataApi, has_key
from feed_assets.sources.youtube.videos import STOPPED_BY_BLOCKS, VideoPages


def fetch_details(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    fetch = _from_data_api if has_key() else _from_pages
    for item, result in fetch(run, items):
        if isinstance(result, SourceFault):
            yield retries.outcome_of(item, result)
            continue
        with run.store.transaction() as db:
            observe(db, run.run_id, [result])
        is_pending = result.video and result.video.live_status in ("is_upcoming", "is_live", "post_live")
        yield retries.deferred(item) if is_pending else Outcome(item)


def _from_data_api(run: Run, items: Sequence[Item]) -> Iterator[tuple[Item, Observation | SourceFault]]:
    for batch in chunks(items, IDS_A_CALL):
        try:
            found = {seen.video_id: seen for seen in run.shared(DataApi).videos(ids(batch))}
        except SourceFault as fault:
            raise Halt(fault.kind, fault.detail) from fault
        for item in batch:
            yield (
                item,
                found.get(item.item_id) or SourceFault(FaultKind.UNAVAILABLE, "the Data API doesn't return it"),
            )


def _from_pages(run: Run, items: Sequence[Item]) -> Iterator[tuple[Item, Observation | SourceFault]]:

    pages = run.shared(VideoPages)

    def fetch(item: Item) -> tuple[Item, Observation | SourceFault]:
        if not pages.can_visit():
            raise Halt(FaultKind.BLOCKED, STOPPED_BY_BLOCKS)
        try:
            return item, pages.record(item.item_id)
        except SourceFault as fault:
            return item, fault

    return in_threads(fetch, items, run.settings.youtube.concurrency)
