"""Asset checks. A run's results are for its own channels, and the badge on an asset is for all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import dagster as dg

from feed_assets.defs.event_log import check_target
from feed_assets.engine.run import Run
from feed_assets.operations import checks
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import channel_health, channels_in_trouble
from feed_assets.stages.graph import stages
from feed_assets.store.database import Store

_SOUNDNESS = {
    ("transcripts", "unique_keys"): checks.unique_keys,
    ("caption_tracks", "spend_within_cap"): checks.spend_within_cap,
    ("lancedb_index", "few_fragments"): checks.few_fragments,
    ("lancedb_index", "agrees_with_duckdb"): checks.index_agrees,
}
_COMPLETENESS = "No work failed, was blocked or was cut short, in any channel."


def check_specs() -> list[dg.AssetCheckSpec]:
    return [
        *(dg.AssetCheckSpec(key.name, asset=key.asset_key, description=_COMPLETENESS) for key in _completeness_keys()),
        *(
            dg.AssetCheckSpec(name, asset=asset, description=check.__doc__)
            for (asset, name), check in _SOUNDNESS.items()
        ),
    ]


def _completeness_keys() -> list[dg.AssetCheckKey]:
    partitioned = [name for name, stage in stages().items() if stage.is_partitioned]
    return [dg.AssetCheckKey(dg.AssetKey(name), "completeness") for name in partitioned]


def check_results(
    context: dg.AssetExecutionContext, run: Run, channel_ids: Sequence[str] | None
) -> Iterator[dg.AssetCheckResult]:
    if not context.selected_asset_check_keys:
        return
    with run.store.transaction() as db:
        channels = channel_health(db, channel_ids or db.column("select channel_id from channels order by name"), JOBS)
    for key in sorted(context.selected_asset_check_keys, key=str):
        asset = key.asset_key.to_user_string()
        check = _SOUNDNESS.get((asset, key.name))
        finding: checks.Finding | None
        if check:
            # One that has failed looks at every channel, until it passes.
            finding = check(replace(run, channel_ids=None if _failed_last(context.instance, key) else channel_ids))
        else:
            finding = checks.stage_is_complete(channels, asset)
        if finding:
            yield dg.AssetCheckResult(
                asset_key=asset,
                check_name=key.name,
                passed=finding.passed,
                description=_verbatim(finding.detail),
                severity=dg.AssetCheckSeverity.ERROR if check else dg.AssetCheckSeverity.WARN,
            )
        elif not context.selected_asset_keys:
            context.log.info("%s is switched off or has nothing to read, so there is nothing to check", asset)


def correct_checks(instance: dg.DagsterInstance, store: Store) -> None:
    """An asset's badge shows its latest result. Where that hides a channel in trouble, or is outdated, add another.

    It belongs to no run, so that a healthy channel's run shows no other channel's warnings.
    """
    with store.transaction() as db:
        troubled = channels_in_trouble(db, JOBS)
    keys = _completeness_keys()
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)
    for key in keys:
        asset = key.asset_key.to_user_string()
        finding = checks.stage_is_complete([channel for channel in troubled if channel.of(asset).problem], asset)
        shown = _failure_in(latest.get(key))
        if finding or shown:
            description = _verbatim(finding.detail) if finding else "No channel is in trouble."
            target = check_target(instance, key.asset_key)
            if shown is None or (shown.description, shown.target_materialization_data) != (description, target):
                evaluation = dg.AssetCheckEvaluation(
                    key.asset_key,
                    key.name,
                    passed=finding is None,
                    description=description,
                    severity=dg.AssetCheckSeverity.WARN,
                    target_materialization_data=target,
                )
                instance.report_runless_asset_event(evaluation)


def _failure_in(execution: Any) -> dg.AssetCheckEvaluation | None:
    """An execution of a check may also be missing, or only planned."""
    evaluation = execution and execution.evaluation
    return evaluation if isinstance(evaluation, dg.AssetCheckEvaluation) and not evaluation.passed else None


def _failed_last(instance: dg.DagsterInstance, key: dg.AssetCheckKey) -> bool:
    summary = instance.event_log_storage.get_asset_check_summary_records([key])[key]
    return _failure_in(summary.last_completed_check_execution_record) is not None


def _verbatim(text: str) -> str:
    """The UI reads a description as Markdown, where a video's title could make a link or load an image."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n\n".join(f"{fence} {' '.join(paragraph.split())} {fence}" for paragraph in text.split("\n\n"))
