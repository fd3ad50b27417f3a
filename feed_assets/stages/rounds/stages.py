from collections.abc import Iterator, Sequence

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.engine.stage import ALL_CHANNELS, NO_CHANNELS, Item, Outcome, Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.services.archive import archive_index, record_id
from feed_assets.services.embedding.embedder import Embedder, Text
from feed_assets.services.ledger import SPENT_USD
from feed_assets.stages.rounds.sanity import sanity_hits
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import one_of
from feed_assets.store.tables.live import ROUND_ARCHIVE, ROUND_SCORECARDS

_SUMMARY = (
    "Round {name}: {scoped_count} sources in scope, {gated_count} kept out. Of {selected_count} videos, "
    "{landed_count} landed and {captionless_count} have no captions. The lens quarantined {quarantined_count}. "
    "Spent ${spent_usd:.4f} against a forecast of "
    "at most ${forecast_usd:.4f}. The index has {fragment_count} fragments, and of the {sanity_hit_count} nearest "
    "hits for {sanity_query!r}, {sanity_match_count} have its words."
)


class RoundScorecards(Stage):
    """What each finished round scoped, gated, landed and spent, with a closing search."""

    name = "round_scorecards"
    group = "rounds"
    deps = ("lancedb_index",)
    tables = (ROUND_SCORECARDS,)
    item_column = "round_id"
    unit = "rounds"
    is_partitioned = False

    def channels(self, workspace: Workspace) -> str:
        return "select null::text as channel_id from rounds where finished_at is not null"

    def inputs(self, workspace: Workspace) -> str:
        return (
            "select round_id as item_id, null::text as channel_id, '' as input_hash, * "
            "from rounds where finished_at is not null"
        )

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        for item in items:
            card = _counts(run, item.row)
            # With no query given, one of the round's own titles must be found.
            some_title, channel_ids = card.pop("some_title"), card.pop("channel_ids")
            hits = sanity_hits(run, item.row["sanity_query"] or some_title, channel_ids)
            card |= {"round_id": item.item_id, "name": item.row["name"], "sanity_hits": hits}
            card |= {"sanity_hit_count": len(hits), "sanity_match_count": sum(hit["has_its_words"] for hit in hits)}
            card["sanity_query"] = item.row["sanity_query"] or "one of its titles"
            card["fragment_count"] = LanceIndex(run.workspace.root).fragment_count()
            summary = _SUMMARY.format(**card | {"name": card["name"].removeprefix("round ")})
            yield Outcome(item, {ROUND_SCORECARDS: [card | {"summary": summary}]})


def _counts(run: Run, round_row: Row) -> Row:
    with run.store.transaction() as db:
        (counts,) = db.rows(
            f"""
            with scoped as (from source_channels where {one_of("source_id", round_row["source_ids"])}),
            cleared as (
                from scoped semi join cleared_channels using (channel_id)
                where source_id in (select source_id from sources where is_active)
            ),
            paid as (from spend semi join scoped using (channel_id) where reserved_at >= $started_at),
            -- A channel may have been kept out only after some of it was bought.
            let_in as (select channel_id from cleared union select channel_id from paid)
            select
                $scoped_count::int as scoped_count,
                $scoped_count - (select count(distinct source_id) from cleared) as gated_count,
                (select list(distinct channel_id) from cleared) as channel_ids,
                count(*) as selected_count,
                count(*) filter (state = 'done') as landed_count,
                count(*) filter (state in ('captionless', 'blank')) as captionless_count,
                count(*) filter (video_id in (select video_id from quarantine)) as quarantined_count,
                (select {SPENT_USD} from paid) as spent_usd,
                (select coalesce(sum(usd), 0) from (
                    select max(forecast_usd) as usd from preflight_verdicts semi join let_in using (channel_id)
                    where decided_at >= $started_at or decided_at in (select decided_at from current_verdicts)
                    group by channel_id
                )) as forecast_usd,
                min(title) filter (state = 'done' and video_id not in (select video_id from quarantine))
                    as some_title
            from transcript_coverage semi join cleared using (channel_id) join videos using (video_id)
            where state <> 'not_selected'
            """,
            scoped_count=len(round_row["source_ids"]),
            started_at=round_row["started_at"],
        )
    return counts


class RoundArchive(Stage):
    """Each finished round's summary, upserted to Pinecone under the round's id."""

    name = "round_archive"
    group = "rounds"
    deps = ("round_scorecards",)
    tables = (ROUND_ARCHIVE,)
    item_column = "round_id"
    unit = "rounds"
    is_partitioned = False

    def channels(self, workspace: Workspace) -> str:
        return ALL_CHANNELS if workspace.settings.archive.index else NO_CHANNELS

    def inputs(self, workspace: Workspace) -> str:
        return (
            "select round_id as item_id, null::text as channel_id, summary as input_hash, name, summary "
            "from round_scorecards"
        )

    def relevant_settings(self, workspace: Workspace) -> object:
        return workspace.settings.archive.index, workspace.settings.archive.namespace

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        archive = run.settings.archive
        for item in items:
            with archive_index(run.settings, archive.index or "", "take the summary") as index:
                index.upsert(vectors=[_record(run, item)], namespace=archive.namespace)
            row = {"round_id": item.item_id, "location": f"{archive.index}/{archive.namespace}"}
            yield Outcome(item, {ROUND_ARCHIVE: [row]})


def _record(run: Run, item: Item) -> Row:
    summary = item.row["summary"]
    (vector,) = run.shared(Embedder).embed("round_archive", [Text(summary)])
    metadata = {"name": item.row["name"], "text": summary}
    return {"id": record_id(item.item_id), "values": vector.tolist(), "metadata": metadata}
