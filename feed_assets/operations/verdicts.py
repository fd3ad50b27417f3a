"""A person's verdict, in place of the gate's."""

import getpass
from dataclasses import replace

from feed_assets.core.errors import FeedError
from feed_assets.operations.updater import Updater
from feed_assets.services.ledger import without_spending
from feed_assets.sources.lookup import find_channel
from feed_assets.stages.gate.forecast import forecast_once_run
from feed_assets.stages.gate.stages import verdict_row
from feed_assets.stages.graph import stages
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS


def override(updater: Updater, channel: str, verdict: str, reason: str, person: str | None) -> str:
    """Put a person's verdict on record, and return the channel's id. It stands until a person gives another."""
    run, person = updater.run, person or getpass.getuser()
    verdict = verdict.upper().replace("-", "_")
    if verdict not in ("GO", "NO_GO") or not reason.strip():
        raise FeedError("An override needs a verdict, GO or NO_GO, and a reason")
    with run.store.transaction() as db:
        channel_id = find_channel(db, channel) or channel
        if not db.value("select count(*) from live_channels where channel_id = $id", id=channel_id):
            raise FeedError(
                f"{channel_id} is not a live channel here. "
                "Give the id that `feed status` shows, or list the channel first with `feed preflight`"
            )
    row = verdict_row(run, channel_id, forecast_once_run(run.workspace, stages().values(), channel_id))
    reasons = [f"overridden by {person}: {reason.strip()}"]
    with run.store.transaction() as db:
        db.insert(PREFLIGHT_VERDICTS, [row | {"verdict": verdict, "reasons": reasons, "overridden_by": person}])
    replace(updater, run=without_spending(run)).update_channels([channel_id], {"preflight_verdicts"})
    return channel_id
