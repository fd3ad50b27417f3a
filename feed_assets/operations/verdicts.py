"""Previewing the gate's verdicts and the cost, and overriding a verdict."""

import getpass
import json
from collections.abc import Sequence

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.failures import open_failures
from feed_assets.operations.updater import Updater
from feed_assets.sources.lookup import find_channel
from feed_assets.sources.registry import Source, channels_of, drop_missing, register
from feed_assets.stages.gate.forecast import forecast, forecast_columns
from feed_assets.stages.gate.stages import verdict_row
from feed_assets.stages.graph import stages
from feed_assets.stages.speech.outlook import outlook
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS


def preflight(updater: Updater, sources: Sequence[Source]) -> tuple[list[Row], list[Row]]:
    """List and gate the sources without making them active. Returns the verdicts and the failures."""
    names = {"catalogue_snapshots", "preflight_verdicts"}
    with updater.run.store.transaction() as db:
        known = register(db, sources, is_active=False)
    # Parsing local captions is free, and lets the forecast count their tokens.
    updater.update([source for source in known if not source.is_live], names | {"transcripts"})
    updater.update([source for source in known if source.is_live], names)
    failures = [failure for failure in updater.failures(known, names) if failure["kind"] != FaultKind.NOT_FOUND]
    verdicts = verdicts_on(updater.run.workspace, known)
    with updater.run.store.transaction() as db:
        drop_missing(db, known)
    return verdicts, failures


def override(updater: Updater, channel: str, verdict: str, reason: str, person: str | None) -> str:
    """Put a person's verdict on record, and return the channel's id. It stands until a person gives another."""
    run, person = updater.run, person or getpass.getuser()
    verdict = verdict.upper().replace("-", "_")
    if verdict not in ("GO", "NO_GO") or not reason.strip():
        raise FeedError("An override needs a verdict, GO or NO_GO, and a reason")
    with run.store.transaction() as db:
        channel_id = find_channel(db, channel) or channel
        if not db.value("select count(*) from live_channels where channel_id = $id", id=channel_id):
            raise FeedError(f"{channel_id} is not a live channel here. `feed preflight` lists and gates one")
    row = verdict_row(run, channel_id, forecast(run.workspace, stages().values(), channel_id))
    reasons = [f"overridden by {person}: {reason.strip()}"]
    with run.store.transaction() as db:
        db.insert(PREFLIGHT_VERDICTS, [row | {"verdict": verdict, "reasons": reasons, "overridden_by": person}])
    updater.update_channels([channel_id], {"preflight_verdicts"})
    return channel_id


def verdicts_on(workspace: Workspace, sources: Sequence[Source]) -> list[Row]:
    verdicts: list[Row] = []
    with workspace.store.transaction() as db:
        for source in sources:
            if not channels_of(db, [source]):
                fault = next(
                    iter(open_failures(db, [source])), {"kind": FaultKind.NOT_FOUND, "detail": "it has no videos"}
                )
                ruling = "NO_GO" if fault["kind"] == FaultKind.NOT_FOUND else "REVIEW"
                verdicts.append(
                    {"channel_id": None, "name": source.ref, "verdict": ruling, "reasons": [fault["detail"]]}
                )
        for channel_id in channels_of(db, sources):
            verdicts += db.rows(
                """
                select channel_id, name, evidence,
                    coalesce(verdict, if(live_channels.channel_id is null, 'GO', 'REVIEW')) as verdict,
                    coalesce(reasons, [if(live_channels.channel_id is null, 'local files need no gate',
                        'the gate could not finish')]) as reasons
                from channels left join live_channels using (channel_id) left join current_verdicts using (channel_id)
                where channel_id = $id
                """,
                id=channel_id,
            )
    for verdict in verdicts:
        verdict["evidence"] = json.loads(verdict.get("evidence") or "{}")
        verdict |= forecast_columns(
            forecast(workspace, stages().values(), verdict["channel_id"]) if verdict["channel_id"] else {}
        )
        with workspace.store.transaction() as db:
            verdict |= outlook(db, workspace.settings, verdict["channel_id"] or "").columns()
    return verdicts
