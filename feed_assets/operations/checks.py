"""Checks of a warehouse, for Dagster's asset checks and `feed doctor` alike."""

from typing import NamedTuple

from feed_assets.engine.run import Run
from feed_assets.services.ledger import ROUNDING_USD, month_spend
from feed_assets.store import schema
from feed_assets.store.lance import MAX_FRAGMENTS, LanceIndex
from feed_assets.store.session import one_of

_LISTED = 20


class Finding(NamedTuple):
    passed: bool
    detail: str


def stage_is_complete(run: Run, stage: str) -> Finding:
    with run.store.transaction() as db:
        unfinished = db.column(
            "select concat(channel_id, ' is ', status, ': ', reason) from completeness "
            "where stage = $stage and status in ('partial', 'blocked') order by status, channel_id",
            stage=stage,
        )
    more = [f"and {len(unfinished) - _LISTED} more"] if len(unfinished) > _LISTED else []
    return Finding(not unfinished, "; ".join(unfinished[:_LISTED] + more) or "no channel is partial or blocked")


def unique_keys(run: Run) -> Finding:
    """No table has two rows with one key, among the run's channels."""
    scope = "true" if run.channel_ids is None else one_of("channel_id", run.channel_ids)
    tables = [table for table in schema.tables() if run.channel_ids is None or table.has("channel_id")]
    with run.store.transaction() as db:
        filled = set(db.column("select table_name from duckdb_tables() where estimated_size > 1"))
        repeats = [
            f"select '{table.name}' from {table.name} where {scope} "
            f"having count(*) > count(distinct hash({', '.join(table.key)}))"
            for table in tables
            if table.name in filled
        ]
        faulty = db.column(" union all ".join(repeats)) if repeats else []
    return Finding(not faulty, f"keys repeat in {', '.join(faulty)}" if faulty else "every key is unique")


def spend_within_cap(run: Run) -> Finding:
    """This month's spend, with open reservations, is within budget.month_usd."""
    with run.store.transaction() as db:
        spent, cap = month_spend(db), run.settings.budget.month_usd
    return Finding(spent <= cap + ROUNDING_USD, f"${spent:.4f} of ${cap:g} this month")


def few_fragments(run: Run) -> Finding:
    """The LanceDB table is in under 50 fragments."""
    with run.store.lock("index"):
        count = LanceIndex(run.workspace.root).fragment_count()
    return Finding(count < MAX_FRAGMENTS, f"{count} fragments")


def index_agrees(run: Run) -> Finding:
    """LanceDB has as many rows as DuckDB says were indexed, among the run's channels."""
    scope = None if run.channel_ids is None else one_of("channel_id", run.channel_ids)
    with run.store.lock("index"):
        table = LanceIndex(run.workspace.root).open()
        found = 0 if table is None else table.count_rows(scope)
    with run.store.transaction() as db:
        expected = db.value(f"select coalesce(sum(row_count), 0) from indexed_videos where {scope or 'true'}")
    advice = "" if found == expected else "; delete the lancedb folder, and `feed run` rebuilds it for free"
    return Finding(found == expected, f"{found} rows in LanceDB, {expected} in DuckDB{advice}")
