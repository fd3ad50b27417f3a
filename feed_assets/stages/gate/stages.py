from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, total
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Progress, Reason, Stage, Status
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.gate.decision import AWAITS_OPINION, decide, verdict_columns
from feed_assets.stages.gate.forecast import forecast_columns, forecast_once_run
from feed_assets.stages.scope import LIVE_CHANNELS
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.live import PREFLIGHT_VERDICTS

_SPEND_SETTINGS = {"transcripts", "speech", "apify", "embedding", "models", "lens", "claims", "gate"}


class PreflightVerdicts(Stage):
    """GO, NO_GO or REVIEW for each live channel, with reasons and a cost forecast. Override it with the
    `override_verdict` job or `feed override`."""

    name = "preflight_verdicts"
    group = "catalogue"
    deps = ("catalogue_snapshots",)
    tables = (PREFLIGHT_VERDICTS,)
    item_column = None
    unit = "verdicts"
    version = 2
    off_reason = "local files need no gate"

    def __init__(self, later_stages: Sequence[Stage]) -> None:
        self._later_stages = later_stages

    def channels(self, workspace: Workspace) -> str:
        return LIVE_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return """
            with listed as (
                select channel_id, bool_or(status = 'complete') as is_listed from latest_snapshots group by channel_id
            ),
            selected as (
                select channel_id, count(distinct video_id) as video_count
                from source_selections where not is_deferred and (view_rank <= top_n) is not false group by channel_id
            ),
            policies as (
                select channel_id, list((options, is_active) order by source_id) as options
                from sources join source_channels using (source_id) group by channel_id
            ),
            moves as (
                select channel_id, min(detail) as moved from failures where kind = 'handle_moved' group by channel_id
            )
            select channel_id as item_id, channel_id, name, handle, expect, moved, is_listed,
                [expect, moved, is_listed::text, video_count::text, options::text]::text as input_hash
            from live_channels
            join channels using (channel_id)
            join policies using (channel_id)
            left join listed using (channel_id)
            left join selected using (channel_id)
            left join moves using (channel_id)
        """

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.model_dump(include=_SPEND_SETTINGS)

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        for item in items:
            costs = forecast_once_run(run.workspace, self._later_stages, item.item_id)
            findings = decide(run, item.row, is_paid=total(list(costs.values())).ceiling_usd > 0)
            row = verdict_row(run, item.item_id, costs) | verdict_columns(findings) | {"expect": item.row["expect"]}
            faults = [finding.fault for finding in findings if finding.fault]
            retry_at = now() if AWAITS_OPINION in row["evidence"] else None
            yield Outcome(item, {PREFLIGHT_VERDICTS: [row]}, retry_at=retry_at, faults=faults)

    def facts(self, db: Session, channel_id: str) -> Row:
        shown = "verdict, expect, forecast_usd, expected_usd, evidence"
        rows = db.rows(f"select {shown} from current_verdicts where channel_id = $id", id=channel_id)
        return {key: value for row in rows for key, value in row.items() if value is not None}

    def assess(self, db: Session, statuses: dict[str, Progress]) -> dict[str, Progress]:
        for row in db.rows(f"from current_verdicts where {one_of('channel_id', statuses)}"):
            is_go = row["verdict"] == "GO"
            status, code = (Status.COMPLETE, Reason.ALL_DONE) if is_go else (Status.BLOCKED, Reason.GATE_CLOSED)
            statuses[row["channel_id"]] = Progress(status, code, f"{row['verdict']}: {row['reasons'][0]}", 1, 1)
        return statuses


def verdict_row(run: Run, channel_id: str, costs: dict[str, Cost]) -> Row:
    return {"channel_id": channel_id, **forecast_columns(costs), "decided_at": now(), "run_id": run.run_id}
