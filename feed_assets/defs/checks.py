"""Asset checks. In a run they speak of its channels, and executed alone they speak of all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import dagster as dg

from feed_assets.engine.run import Run
from feed_assets.operations import checks
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import channel_health
from feed_assets.stages.graph import stages

_SOUNDNESS = {
    ("transcripts", "unique_keys"): checks.unique_keys,
    ("caption_tracks", "spend_within_cap"): checks.spend_within_cap,
    ("lancedb_index", "few_fragments"): checks.few_fragments,
    ("lancedb_index", "agrees_with_duckdb"): checks.index_agrees,
}
_COMPLETENESS = "No work failed, was blocked or was cut short. A run checks its own channels; execute it to check all."


def check_specs() -> list[dg.AssetCheckSpec]:
    partitioned = [stage.name for stage in stages().values() if stage.is_partitioned]
    return [
        *(dg.AssetCheckSpec("completeness", asset=name, description=_COMPLETENESS) for name in partitioned),
        *(
            dg.AssetCheckSpec(name, asset=asset, description=check.__doc__)
            for (asset, name), check in _SOUNDNESS.items()
        ),
    ]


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
        finding = check(replace(run, channel_ids=channel_ids)) if check else checks.stage_is_complete(channels, asset)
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


def _verbatim(text: str) -> str:
    """The UI reads a description as Markdown, where a video's title could make a link or load an image."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n\n".join(f"{fence} {' '.join(paragraph.split())} {fence}" for paragraph in text.split("\n\n"))
