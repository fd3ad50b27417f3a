"""A job can't launch another, so it leaves a request, which the `new_channels` sensor picks up."""

from collections.abc import Collection

from feed_assets.engine.run import Run, live_run_ids
from feed_assets.sources.registry import channels_of, registered
from feed_assets.store.database import Store
from feed_assets.store.session import one_of
from feed_assets.store.tables.requests import UPDATE_REQUESTS


def request_update(run: Run, channel_ids: Collection[str]) -> None:
    with run.store.transaction() as db:
        db.upsert(UPDATE_REQUESTS, [{"channel_id": channel_id, "run_id": run.run_id} for channel_id in channel_ids])


def clear_requests(run: Run, channel_ids: Collection[str]) -> None:
    with run.store.transaction() as db:
        waiting = db.column(f"select channel_id from update_requests where {one_of('channel_id', channel_ids)}")
        db.delete(UPDATE_REQUESTS, "channel_id", waiting)


def waiting_channels(store: Store) -> dict[str, list[str]]:
    """The channels to update, by the id of the run that asked. Those that never had a run are under "first".

    The latter are left out while a command is going, as it may be about to reach them under its own cap.
    """
    is_any_run_going = bool(live_run_ids(store))
    with store.transaction() as db:
        requests = db.pairs("select run_id, list(channel_id) from update_requests group by run_id")
        if is_any_run_going:
            return requests
        seen = db.column(
            "select channel_id from completeness where stage = 'transcripts' union "
            "select channel_id from update_requests"
        )
        unseen = sorted(set(channels_of(db, registered(db))).difference(seen))
    return requests | {"first": unseen} if unseen else requests
