"""What the gate would say of some sources, and what they would cost. It buys nothing, and changes no later run."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from feed_assets.core.faults import NOTHING_THERE, FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Reason
from feed_assets.operations.failures import open_failures
from feed_assets.operations.updater import Updater
from feed_assets.services.ledger import without_spending
from feed_assets.sources.connectors import seconds_for, visits_left
from feed_assets.sources.registry import Source, as_if_run, channels_of, drop_missing, register, registered
from feed_assets.stages.gate.decision import AWAITS_OPINION, decide, verdict_columns
from feed_assets.stages.gate.forecast import forecast, forecast_columns, stages_without_ceiling
from feed_assets.stages.gate.identity import second_opinion_cost
from feed_assets.stages.graph import stages
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.stages.speech.outlook import outlook
from feed_assets.store.session import Session

_STAGES = {"catalogue_snapshots", PREFLIGHT.stage}


def preflight(updater: Updater, sources: Sequence[Source]) -> tuple[list[Row], list[Row]]:
    """List and gate the sources without making them active. Returns the verdicts and the failures."""
    run = without_spending(updater.run)
    updater = replace(updater, run=run)
    with run.store.transaction() as db:
        previewed = register(db, sources, is_active=False)
        active = {source.source_id: source for source in registered(db)}
    # Parsing local captions is free, and lets the forecast count their tokens.
    updater.update([source for source in previewed if not source.is_live], _STAGES | {"transcripts"})
    updater.update([_to_list(source, active.get(source.source_id)) for source in previewed if source.is_live], _STAGES)
    with run.store.transaction() as db:
        failures = [f for f in updater.failures(previewed, _STAGES) if f["kind"] not in NOTHING_THERE]
        channel_ids = channels_of(db, previewed)
        unlisted = [_without_a_channel(run, db, source) for source in previewed if not channels_of(db, [source])]
    verdicts = unlisted + [_with_opinion_cost(run, _verdict_on(run, previewed, c)) for c in channel_ids]
    with run.store.transaction() as db:
        drop_missing(db, previewed)
    return verdicts, failures


def fetching_seconds(run: Run, verdicts: Sequence[Row]) -> float:
    """For all that have a GO. They share one allowance, so it can be far more than the sum of their own times."""
    visits: Counter[str] = Counter()
    for verdict in verdicts:
        if verdict["verdict"] == "GO":
            visits.update(verdict["visits"])
    return seconds_for(run.workspace, visits)


def _to_list(previewed: Source, active: Source | None) -> Source:
    """An active source's listing must still cover its own tabs, and with `shorts` all that it lists is fetched."""
    if active is None:
        return previewed
    if active.policy.shorts or active.policy.tabs == previewed.policy.tabs:
        return active
    return replace(active, selection=active.policy.model_copy(update={"tabs": None}))


def _without_a_channel(run: Run, db: Session, source: Source) -> Row:
    fault = next(iter(open_failures(db, [source])), {"kind": FaultKind.NOT_FOUND, "detail": "it has no videos"})
    is_missing = fault["kind"] in NOTHING_THERE
    about = {"channel_id": None, "name": source.ref, "short_listing": None if is_missing else "nothing was listed"}
    ruling: Row = {"verdict": "NO_GO" if is_missing else "REVIEW", "reasons": [fault["detail"]], "evidence": {}}
    return about | ruling | _outlook(run, db, "")


def _verdict_on(run: Run, previewed: Sequence[Source], channel_id: str) -> Row:
    gate_inputs = stages()[PREFLIGHT.stage].inputs(run.workspace)
    with run.store.transaction() as db, as_if_run(db, [s for s in previewed if channel_id in channels_of(db, [s])]):
        verdict = {
            "channel_id": channel_id,
            "name": db.value("select name from channels where channel_id = $id", id=channel_id),
            "short_listing": db.value(
                "select reason from completeness where channel_id = $id and reason_code = $code",
                id=channel_id,
                code=Reason.LISTING_SHORT,
            ),
            **_outlook(run, db, channel_id),
        }
        live = db.rows(f"from ({gate_inputs}) where channel_id = $id", id=channel_id)
        recorded = db.rows("from current_verdicts where channel_id = $id", id=channel_id)
    if not live:
        return verdict | {"verdict": "GO", "reasons": ["local files need no gate"], "evidence": {}}
    is_paid = verdict["forecast_usd"] > 0
    for row in recorded:
        if row["overridden_by"] or row["expect"] or is_paid == (row["forecast_usd"] > 0):
            evidence = json.loads(row["evidence"] or "{}")
            return verdict | {"verdict": row["verdict"], "reasons": row["reasons"], "evidence": evidence}
    return verdict | verdict_columns(decide(run, live[0], is_paid))


def _with_opinion_cost(run: Run, verdict: Row) -> Row:
    cost = second_opinion_cost(run.settings)
    if not cost or AWAITS_OPINION not in verdict["evidence"]:
        return verdict
    later_costs = {stage: Cost(**sums) for stage, sums in verdict["forecast"].items()}
    return verdict | forecast_columns({PREFLIGHT.stage: cost} | later_costs)


def _outlook(run: Run, db: Session, channel_id: str) -> Row:
    """The money and the time."""
    costs = forecast(run.workspace, stages().values(), channel_id) if channel_id else {}
    visits = visits_left(run.workspace, [channel_id])
    fetching = {"visits": visits, "fetching_s": round(seconds_for(run.workspace, visits))}
    money = forecast_columns(costs) | {"without_ceiling": stages_without_ceiling(db, channel_id, costs)}
    return money | fetching | outlook(db, run.settings, channel_id).columns()
