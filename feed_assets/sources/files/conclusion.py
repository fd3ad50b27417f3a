"""The end of an import: the source's channels and snapshots, its failures, and what has left it."""

from pathlib import Path

from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.values import Row, digest
from feed_assets.engine.failures import failure_row
from feed_assets.sources.files.import_state import STAGE, ImportState
from feed_assets.sources.files.known_files import is_nameless, place_mark_in
from feed_assets.sources.files.outcomes import PassedOver, has_given_something, passed_over_in_words
from feed_assets.sources.files.scan import KNOWN_KINDS
from feed_assets.sources.registry import deactivate
from feed_assets.store.session import Session, literal, under
from feed_assets.store.tables.catalogue import CATALOGUE_SNAPSHOTS
from feed_assets.store.tables.progress import FAILURES
from feed_assets.store.tables.registry import FORGOTTEN, SOURCE_CHANNELS, SOURCES


def unlisted_count(video_count: int) -> Row:
    """Columns of the snapshot of a channel that no listing describes."""
    reason = f"{video_count} videos found in files, and no listing shows that they are the whole channel"
    return {"status": "partial", "video_count": video_count, "reason": reason}


def conclude(state: ImportState) -> list[Row]:
    """Returns the `source_files` row of each file that is there now."""
    scan, failed = state.scan, state.settle_failures()
    rows = [row for path in (*scan.stamps, *scan.passed_over, *scan.errors) if (row := state.known.get(path))["path"]]
    with state.run.store.transaction() as db:
        _drop_missing_files(db, state, rows)
        state.known.write(db)
        found = _link_channels(db, state)
        _snapshot_unlisted(db, state, found)
        _record_failures(db, state, failed, None if found or failed else _nothing_read(state, rows))
        if state.freshly_read:
            _drop_moved_sources(db)
        if state.is_one_file and state.known.get(str(state.root))["reason_code"] == PassedOver.FORGOTTEN:
            db.delete(SOURCES, "source_id", [state.source_id])  # Its path may be the title.
    return rows


def _drop_missing_files(db: Session, state: ImportState, present: list[Row]) -> None:
    """A video's row stays, as it marks the video's place. A forgotten video that has moved leaves its place free."""
    paths = {row["path"] for row in present}
    missing = [row for path, row in state.known.rows.items() if path not in paths and not row["video_id"]]
    nameless = [row for row in present if is_nameless(row["path"])]
    forgotten_words = {row["words_hash"] for row in nameless} - {None}
    places = {place_mark_in(row["path"]) for row in nameless if row["words_hash"]}
    for row in missing:
        state.known.remove(row["path"])
        if row["words_hash"] in forgotten_words and place_mark_in(row["path"]) not in places:
            db.delete(FORGOTTEN, "forgotten_id", [place_mark_in(row["path"])])


def _link_channels(db: Session, state: ImportState) -> list[Row]:
    found = db.rows(
        f"""
        select channel_id, count(distinct video_id) as video_count from (
            select videos.channel_id, video_id
            from video_observations join videos using (video_id) where {state.own("origin")}
            union all
            select videos.channel_id, video_id
            from source_files join videos using (video_id) where {state.own("path")}
            union all
            select channel_id, null from raw_observations where kind = 'channel' and {state.own("origin")}
        ) group by channel_id
        """
    )
    linked = set(db.column("select channel_id from source_channels where source_id = $id", id=state.source_id))
    if linked != {row["channel_id"] for row in found}:
        db.delete(SOURCE_CHANNELS, "source_id", [state.source_id])
        db.insert(SOURCE_CHANNELS, [{"source_id": state.source_id, "channel_id": row["channel_id"]} for row in found])
    return found


def _snapshot_unlisted(db: Session, state: ImportState, found: list[Row]) -> None:
    snapshots = db.rows(f"from latest_snapshots where {state.own('origin')}")
    counted = {(row["channel_id"], row["video_count"]) for row in snapshots}
    listed = {row["channel_id"] for row in snapshots if state.known.get(row["origin"])["row_count"]}
    listed |= {row["channel_id"] for row in snapshots if row["origin"] != str(state.root)}
    rows = [
        state.snapshot(state.root, row["channel_id"])
        | unlisted_count(row["video_count"])
        | {"snapshot_id": digest(state.root, row)}
        for row in found
        if row["channel_id"] not in listed and (row["channel_id"], row["video_count"]) not in counted
    ]
    db.upsert(CATALOGUE_SNAPSHOTS, rows)


def _nothing_read(state: ImportState, rows: list[Row]) -> str | None:
    if has_given_something(rows):
        return None
    if state.is_one_file:
        why = f"it is no listing or export, and {state.known.get(str(state.root))['reason']}"
    else:
        why = passed_over_in_words(rows) if rows else "the folder is empty"
    return f"No transcript or video was found in {state.root}: {why}. These can be read: {KNOWN_KINDS}"


def _record_failures(db: Session, state: ImportState, failed: dict[str, str], nothing_read: str | None) -> None:
    wanted = failed | ({state.source_id: nothing_read} if nothing_read else {})
    mine = f"from failures where stage = '{STAGE}' and ({state.own('item_id')} or item_id = {literal(state.source_id)})"
    if {row["item_id"]: row["detail"] for row in db.rows(mine)} == wanted:
        return
    db.execute(f"delete {mine}")
    rows = [
        failure_row(state.run, STAGE, path, Fault(FaultKind.UNREADABLE_FILE, detail), _channel_near(db, state, path))
        for path, detail in failed.items()
    ]
    if nothing_read:
        rows.append(failure_row(state.run, STAGE, state.source_id, Fault(FaultKind.NOT_FOUND, nothing_read)))
    db.insert(FAILURES, rows)


def _channel_near(db: Session, state: ImportState, path: str) -> str | None:
    """The file may hold a video of the channel that its neighbours belong to."""
    if channel_id := state.known.get(path)["channel_id"]:
        return str(channel_id)
    near = db.column(f"select distinct channel_id from video_observations where {under('origin', Path(path).parent)}")
    return near[0] if len(near) == 1 else None


def _drop_moved_sources(db: Session) -> None:
    """A source that is gone, and whose videos have all turned up in another, has been moved."""
    for source in db.rows("select source_id, ref from sources where kind = 'path'"):
        ref = source["ref"]
        if Path(ref).exists() or db.value(f"select count(*) from video_observations where {under('origin', ref)}"):
            continue
        log.info("%s is gone, and none of its videos is still there, so it is no longer a source", ref)
        deactivate(db, ref)
        db.execute(f"delete from source_files where {under('path', ref)}")
        for table in (SOURCES, SOURCE_CHANNELS, CATALOGUE_SNAPSHOTS):
            db.delete(table, "source_id", [source["source_id"]])
