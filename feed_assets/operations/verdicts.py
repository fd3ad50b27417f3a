"""The verdicts on some sources, with a forecast of what is left to pay."""

import json
from collections.abc import Sequence

from feed_assets.core.values import Row
from feed_assets.engine.failures import open_failures
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.registry import Source, channels_of
from feed_assets.stages.gate.forecast import forecast, forecast_columns


def verdicts_on(workspace: Workspace, sources: Sequence[Source]) -> list[Row]:
    verdicts: list[Row] = []
    with workspace.store.transaction() as db:
        for source in sources:
            if not channels_of(db, [source]):
                fault = next(iter(open_failures(db, [source])), {"kind": "not_found", "detail": "it has no videos"})
                ruling = "NO_GO" if fault["kind"] == "not_found" else "REVIEW"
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
        verdict |= forecast_columns(forecast(workspace, verdict["channel_id"]) if verdict["channel_id"] else {})
    return verdicts
