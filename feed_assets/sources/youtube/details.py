"""Each video's own record, from the Data API or from its page."""

from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, Wait, ids
from feed_assets.sources import retries
from feed_assets.sources.faults import SourceFault
from feed_assets.sources.observe import observe
from feed_assets.sources.youtube.data_api import IDS_A_CALL, DataApi, has_key
from feed_assets.sources.youtube.videos import NOT_OVER
from feed_assets.sources.youtube.visits import Visits

_IMPORTED = "its transcript was imported, so its page isn't visited"


def fetch_details(run: Run, items: Sequence[Item]) -> Iterator[Outcome | Wait]:
    if has_key():
        yield from _from_data_api(run, items)
        return
    to_visit = []
    for item in items:
        if item.row["is_imported"] and not run.settings.youtube.metrics_every_days:
            yield Outcome(item, state=State.SKIPPED, detail=_IMPORTED)
        else:
            to_visit.append(item)
    yield from run.shared(Visits).details(to_visit)


def _from_data_api(run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
    for batch in chunks(items, IDS_A_CALL):
        try:
            found = run.shared(DataApi).videos(ids(batch))
        except SourceFault as fault:
            raise Halt(fault.kind, fault.detail) from fault
        with run.store.transaction() as db:
            observe(db, run.run_id, found)
        facts = {seen.video_id: seen.video for seen in found}
        for item in batch:
            if not (video := facts.get(item.item_id)):
                yield retries.outcome_of(item, SourceFault(FaultKind.UNAVAILABLE, "the Data API doesn't return it"))
            else:
                yield retries.deferred(item) if video.live_status in NOT_OVER else Outcome(item)
