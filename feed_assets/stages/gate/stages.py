from collections.abc import Iterator, Sequence

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, total
from feed_assets.engine.run import Run
from feed_assets.engine.stage import LIVE_CHANNELS, Item, Outcome, Stage, Standing, Status
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.gate.forecast import forecast, forecast_columns
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS

_SPEND_SETTINGS = {"transcripts", "apify", "embedding", "models", "lens", "claims", "gate"}


class PreflightVerdicts(Stage):
    """GO, NO_GO or REVIEW for each live channel, with reasons and a cost forecast. Override it with the
    `override_verdict` job or `feed override`."""

    name = "preflight_verdicts"
    group = "catalogue"
    deps = ("catalogue_snapshots",)
    tables = (PREFLIGHT_VERDICTS,)
    item_column = None
    unit = "verdicts"
    off_reason = "local files need no gate"

    def channels(self, workspace: Workspace) -> str:
        return LIVE_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            with listed as (
                select channel_id, bool_or(status = 'complete') as is_listed from latest_snapshots group by channel_id
            ),
            selected as (
                select channel_id, count(*) as video_count
                from selected_videos where not is_deferred group by channel_id
            ),
            policies as (
                select channel_id, list(options order by source_id) as options
                from sources join source_channels using (source_id) group by channel_id
            ),
            moves as (
                select channel_id, min(detail) as moved from failures where kind = 'handle_moved' group by channel_id
            )
            select channel_id as item_id, channel_id, name, expect, moved, is_listed,
                [expect, moved, is_listed::text, video_count::text, options::text]::text as input_hash
            from live_channels
            join channels using (channel_id)
            join policies using (channel_id)
            left join listed using (channel_id)
            left join selected using (channel_id)
            left join moves using (channel_id)
        """

    def recipe(self, workspace: Workspace) -> object:
        return workspace.settings.model_dump(include=_SPEND_SETTINGS)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        from feed_assets.stages.gate.decision import decide

        for item in items:
            costs = forecast(run.workspace, item.item_id)
            findings = decide(run, item.row, is_paid=total(list(costs.values())).ceiling_usd > 0)
            row = _verdict_row(run, item.item_id, costs) | {
                "verdict": findings[-1].verdict,
                "reasons": [finding.reason for finding in reversed(findings)],
                "evidence": {key: value for finding in findings for key, value in finding.evidence.items()},
                "expect": item.row["expect"],
            }
            yield Outcome(item, {PREFLIGHT_VERDICTS: [row]})

    def facts(self, db: Session, channel_id: str) -> Row:
        shown = "verdict, expect, forecast_usd, expected_usd, evidence"
        rows = db.rows(f"select {shown} from current_verdicts where channel_id = $id", id=channel_id)
        return {key: value for row in rows for key, value in row.items() if value is not None}

    def assess(self, db: Session, standings: dict[str, Standing]) -> dict[str, Standing]:
        for row in db.rows(f"from current_verdicts where {one_of('channel_id', standings)}"):
            status = Status.COMPLETE if row["verdict"] == "GO" else Status.BLOCKED
            standings[row["channel_id"]] = Standing(status, f"{row['verdict']}: {row['reasons'][0]}", 1, 1)
        return standings


def override(run: Run, channel_id: str, verdict: str, reason: str, person: str) -> None:
    """Put a person's verdict on record. It stands until a person gives another."""
    verdict = verdict.upper().replace("-", "_")
    if verdict not in ("GO", "NO_GO") or not reason.strip():
        raise FeedError("An override needs a verdict, GO or NO_GO, and a reason")
    row = _verdict_row(run, channel_id, forecast(run.workspace, channel_id))
    with run.store.transaction() as db:
        if not db.value("select count(*) from live_channels where channel_id = $id", id=channel_id):
            raise FeedError(f"{channel_id} is not a live channel here. `feed preflight` lists and gates one")
        reasons = [f"overridden by {person}: {reason.strip()}"]
        db.insert(PREFLIGHT_VERDICTS, [row | {"verdict": verdict, "reasons": reasons, "overridden_by": person}])


def _verdict_row(run: Run, channel_id: str, costs: dict[str, Cost]) -> Row:
    return {"channel_id": channel_id, **forecast_columns(costs), "decided_at": now(), "run_id": run.run_id}
