"""Asset checks. They look at every channel, so that one good run doesn't hide another channel's trouble."""

from collections.abc import Iterator

import dagster as dg

from feed_assets.engine.run import Run
from feed_assets.operations import checks
from feed_assets.stages.graph import stages

_SOUNDNESS = {
    ("transcripts", "unique_keys"): checks.unique_keys,
    ("caption_tracks", "spend_within_cap"): checks.spend_within_cap,
    ("lancedb_index", "few_fragments"): checks.few_fragments,
    ("lancedb_index", "agrees_with_duckdb"): checks.index_agrees,
}


def check_specs() -> list[dg.AssetCheckSpec]:
    whole = "No channel is partial or blocked in this stage."
    return [
        *(
            dg.AssetCheckSpec("completeness", asset=s.name, description=whole)
            for s in stages().values()
            if s.is_partitioned
        ),
        *(
            dg.AssetCheckSpec(name, asset=asset, description=check.__doc__)
            for (asset, name), check in _SOUNDNESS.items()
        ),
    ]


def check_results(context: dg.AssetExecutionContext, run: Run) -> Iterator[dg.AssetCheckResult]:
    for key in sorted(context.selected_asset_check_keys, key=str):
        asset = key.asset_key.to_user_string()
        check = _SOUNDNESS.get((asset, key.name))
        finding = check(run) if check else checks.stage_is_complete(run, asset)
        yield dg.AssetCheckResult(
            asset_key=asset,
            check_name=key.name,
            passed=finding.passed,
            description=finding.detail,
            severity=dg.AssetCheckSeverity.ERROR if check else dg.AssetCheckSeverity.WARN,
        )
