"""Erasure in DuckDB. Rows are found by their columns, so a new table needs nothing here."""

from pathlib import Path

from feed_assets.operations.erasure.archive import mark_archived_summaries
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.shared_rows import remove_from_shared_rows
from feed_assets.operations.erasure.target import Target
from feed_assets.sources.files.conclusion import unlisted_count
from feed_assets.sources.files.tombstones import Mark
from feed_assets.store import schema
from feed_assets.store.declare import Table
from feed_assets.store.session import Session, literal, one_of, under


def rows_to_erase(table: Table, target: Target, source_ids: list[str]) -> str:
    """A SQL condition."""
    if table.name == "spend":
        return "false"
    ids = {"video_id": target.video_ids, "related_video_id": target.video_ids, "source_id": source_ids}
    # A folder keeps its channel when it has only lost its last video.
    if table.name != "folder_channels" or target.kind is Mark.CHANNEL:
        ids["channel_id"] = target.erased_channel_ids
    conditions = [one_of(column, values) for column, values in ids.items() if table.has(column)]
    if table.has("video_ids"):
        conditions.append(f"list_has_any(video_ids, [{', '.join(map(literal, target.video_ids))}]::text[])")
    of_no_video = "video_id is null" if table.has("video_id") else "true"
    if table.has("origin"):
        conditions.append(f"({of_no_video} and {one_of('origin', target.paths)})")
    if table.has("item_id"):
        conditions.append(f"({of_no_video} and {one_of('item_id', [*target.paths, *source_ids])})")
    return " or ".join(conditions) or "false"


def sources_to_erase(db: Session, target: Target, mentions: Mentions | None = None) -> list[str]:
    """Those that stand for nothing else. A folder that may yet get other files stays, unless its path names it."""
    these, channels = target.of_its_videos, target.of_its_channels
    source_ids = db.column(
        f"""
        select source_id from sources
        where {one_of("ref", [*target.video_ids, *target.paths])} or kind <> 'path' and source_id in (
            select source_id from source_channels group by source_id having bool_and({channels})
        )
        """
    )
    if mentions is None:
        return source_ids
    for source in db.rows("select source_id, ref from sources where kind = 'path'"):
        others = f"select count(*) from video_observations where {under('origin', source['ref'])} and not {these}"
        if mentions.is_in(source["ref"]) and not db.value(others):
            source_ids.append(source["source_id"])
    return source_ids


def delete_rows(db: Session, target: Target, source_ids: list[str], mentions: Mentions) -> None:
    for ref in db.column(f"select ref from sources where kind = 'path' and {one_of('source_id', source_ids)}"):
        db.execute(f"delete from source_files where {under('path', ref)} and video_id is null")
    # The videos that were linked to it find others in the next run.
    linked = f"select video_id from video_links where {one_of('related_video_id', target.video_ids)}"
    db.execute(f"delete from work where stage = 'related_videos' and item_id in ({linked})")
    for table in schema.tables():
        db.execute(f"delete from {table.name} where {rows_to_erase(table, target, source_ids)}")
    channels = target.of_its_channels
    folders = db.column(f"select folder from folder_channels where {channels}")
    named_after_it = [folder for folder in folders if mentions.is_in(Path(folder).name)]
    db.execute(
        f"""
        delete from folder_channels where {one_of("folder", named_after_it)};
        update spend set channel_id = null where {channels};
        update preflight_verdicts set evidence = null where {one_of("channel_id", target.kept_channel_ids)};
        update actor_runs set input = null where state in ('settled', 'abandoned');
        delete from claim_wordings where fingerprint not in (select fingerprint from claim_evidence);
        -- What lost rows that it shared with others is worked out again.
        delete from work
        where stage = 'corpus' or (stage = 'dossiers' and item_id not in (select topic_slug from dossiers))
        """
    )
    _delete_rows_that_name_it(db, mentions)
    _recount_folders(db, target)
    mark_archived_summaries(db, mentions)
    remove_from_shared_rows(db, target, mentions)


def _delete_rows_that_name_it(db: Session, mentions: Mentions) -> None:
    """A status or an error of no known video may still give its id."""
    rows = db.rows("select observation_id, payload from raw_observations where video_id is null and kind <> 'channel'")
    by_id = mentions.ids_only()
    found = [rows[place]["observation_id"] for place in by_id.may_be_in([row["payload"] for row in rows])]
    db.execute(f"delete from raw_observations where {one_of('observation_id', found)} and video_id is null")


def _recount_folders(db: Session, target: Target) -> None:
    """A snapshot whose origin is a source's folder, and no listing, only counts the videos in it."""
    folders = "select ref from sources where kind = 'path' except select path from source_files"
    channels = one_of("channel_id", target.kept_channel_ids)
    for snapshot in db.rows(f"from latest_snapshots where {channels} and origin in ({folders})"):
        count = db.value(
            "select count(distinct video_id) from video_observations join videos using (video_id) "
            f"where videos.channel_id = $channel_id and {under('origin', snapshot['origin'])}",
            channel_id=snapshot["channel_id"],
        )
        db.execute(
            "update catalogue_snapshots set status = $status, video_count = $video_count, reason = $reason "
            "where snapshot_id = $snapshot_id and channel_id = $channel_id",
            snapshot_id=snapshot["snapshot_id"],
            channel_id=snapshot["channel_id"],
            **unlisted_count(count),
        )
