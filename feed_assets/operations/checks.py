"""Checks of a warehouse, for Dagster's asset checks and `feed doctor` alike."""

from collections.abc import Sequence
from typing import NamedTuple

from feed_assets.engine.run import Run
from feed_assets.reading.health import ChannelHealth, Health, Problem
from feed_assets.services.ledger import ROUNDING_USD, month_spend
from feed_assets.store import schema
from feed_assets.store.lance import MAX_FRAGMENTS, LanceIndex
from feed_assets.store.session import one_of

_LISTED = 20


class Finding(NamedTuple):
    passed: bool
    detail: str


def stage_is_complete(channels: Sequence[ChannelHealth], stage: str) -> Finding | None:
    """None if the stage has nothing to say of these channels."""
    active = [channel for channel in channels if channel.of(stage).health in (Health.OK, Health.TROUBLE)]
    if not active:
        return None
    if problems := [describe(channel, problem) for channel in active if (problem := channel.of(stage).problem)]:
        return Finding(False, _first_few(problems))
    lines = [
        f"{channel.label}: {channel.of(stage).progress.reason}. {_videos(channel.of(stage).videos)}".strip()
        for channel in active
        if channel.of(stage).videos or len(active) == 1
    ]
    return Finding(True, _first_few(lines) or f"{len(active)} channels have all that can be had.")


def describe(channel: ChannelHealth, problem: Problem) -> str:
    return f"{channel.label}, {problem} {_videos(problem.videos)}".strip()


def _videos(videos: list[str]) -> str:
    return f"Videos: {'; '.join(videos)}" if videos else ""


def _first_few(lines: list[str]) -> str:
    more = [f"And {len(lines) - _LISTED} more channels."] if len(lines) > _LISTED else []
    return "\n\n".join(lines[:_LISTED] + more)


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
    is_within = spent <= cap + ROUNDING_USD
    advice = "" if is_within else "; nothing more is bought until next month, unless you raise budget.month_usd"
    return Finding(is_within, f"${spent:.4f} of ${cap:g} this month{advice}")


def few_fragments(run: Run) -> Finding:
    """The LanceDB table is in under 50 fragments."""
    with run.store.lock("index"):
        count = LanceIndex(run.workspace.root).fragment_count()
    return Finding(count < MAX_FRAGMENTS, f"{count} fragments")


def index_agrees(run: Run) -> Finding:
    """LanceDB has as many rows as DuckDB says were indexed, in every channel that no run is indexing."""
    with run.store.lock("index"):
        with run.store.transaction() as db:
            busy = db.column(
                "select channel_id from completeness where stage = 'lancedb_index' and status = 'in_progress'"
            )
            settled = f"not {one_of('channel_id', busy)}"
            expected = db.pairs(f"select channel_id, sum(row_count) from indexed_videos where {settled} group by all")
            names = db.pairs("select channel_id, name from channels")
        index = LanceIndex(run.workspace.root)
        table = (index.successor if index.successor.has_table() else index).open()
        found = 0 if table is None else table.count_rows(settled if busy else None)
        counts = f"{found} rows in LanceDB, {sum(expected.values())} in DuckDB"
        if found == sum(expected.values()):
            return Finding(True, counts)
        differing = [
            f"{names.get(channel_id)} ({channel_id})"
            for channel_id, count in expected.items()
            if table is None or table.count_rows(one_of("channel_id", [channel_id])) != count
        ]
    where = f", differing in {', '.join(differing[:_LISTED])}" if differing else ""
    return Finding(False, f"{counts}{where}; delete the lancedb folder, and the next run rebuilds it for free")
