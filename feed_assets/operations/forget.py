"""Erase a channel or a video from every file in the warehouse."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.services.embedding.cache import VectorCache
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.files.file_names import file_tombstone
from feed_assets.sources.lookup import find_channel
from feed_assets.store import schema
from feed_assets.store.declare import Table
from feed_assets.store.lance import LanceIndex
from feed_assets.store.session import Session, literal, one_of
from feed_assets.store.tables.registry import FORGOTTEN

_DAGSTER_COLUMNS = {
    "event_logs": "event",
    "asset_check_executions": "evaluation_event",
    "dynamic_partitions": "partition",
}


@dataclass(frozen=True)
class Target:
    kind: str
    target_id: str
    name: str
    channel_ids: list[str]
    video_ids: list[str]

    def rows_of(self, table: Table) -> str:
        """A condition for this table's rows that must go."""
        if table.name == "spend":
            return "false"
        is_channel = self.kind == "channel"
        conditions = [one_of(c, self.video_ids) for c in ("video_id", "related_video_id") if table.has(c)]
        if is_channel and table.has("channel_id"):
            conditions.append(f"channel_id = {literal(self.target_id)}")
        if table.has("video_ids"):
            conditions.append(f"list_has_any(video_ids, [{', '.join(map(literal, self.video_ids))}]::text[])")
        if table.name == "raw_observations":
            conditions.append(
                f"(video_id is null and kind <> 'channel' and contains(payload, {literal(self.target_id)}))"
            )
        if table.name == "sources":
            conditions.append(f"kind = 'video' and {one_of('ref', self.video_ids)}")
        if is_channel and table.name in ("sources", "listing_checkpoints"):
            own = f"select source_id from source_channels where channel_id = {literal(self.target_id)}"
            conditions.append(
                f"source_id in ({own}) and source_id in (select source_id from sources where kind = 'channel')"
            )
        return " or ".join(conditions) or "false"


def find_target(db: Session, text: str) -> Target:
    video_id = bare_ref(text, "video")
    for video in db.rows("select channel_id, title from videos where video_id = $id", id=video_id):
        return Target("video", video_id, video["title"] or video_id, [video["channel_id"]], [video_id])
    if channel_id := find_channel(db, text):
        name = db.value("select name from channels where channel_id = $id", id=channel_id)
        video_ids = db.column("select video_id from videos where channel_id = $id", id=channel_id)
        return Target("channel", channel_id, name, [channel_id], video_ids)
    # Erasing again finishes an erasure that was interrupted.
    for earlier in db.rows("from forgotten where forgotten_id = $id", id=video_id):
        return Target(earlier["kind"], video_id, video_id, [], [video_id])
    raise FeedError(f"The warehouse has no channel or video {text!r}")


def preview(db: Session, target: Target) -> dict[str, int]:
    """How many rows each table would lose."""
    counts = {t.name: db.value(f"select count(*) from {t.name} where {target.rows_of(t)}") for t in schema.tables()}
    return {name: count for name, count in counts.items() if count}


def forget(run: Run, target_id: str) -> None:
    """DuckDB goes last, as it is what says what to erase if this is interrupted."""
    with run.store.transaction() as db:
        target = find_target(db, target_id)
        handle = db.value("select handle from channels where channel_id = $id", id=target_id)
    with run.store.lock("index"):
        LanceIndex(run.workspace.root).erase(target.video_ids)
    VectorCache(run.store.private).erase(target.video_ids)
    identifiers = [target.target_id, *filter(None, [handle, handle and handle.lower()])]
    if len(target.name) >= 8:
        identifiers.append(target.name)
    _erase_from_run_history(run.workspace.root / "dagster", identifiers)
    with run.store.transaction() as db:
        _delete_rows(db, target)
    run.store.rewrite()
    run.store.publish()


def _delete_rows(db: Session, target: Target) -> None:
    files = map(Path, db.column(f"select origin from caption_tracks where {one_of('video_id', target.video_ids)}"))
    tombstones = {file_tombstone(path): "file" for path in files if path.is_absolute()}
    tombstones |= dict.fromkeys(target.video_ids, "video") | {target.target_id: target.kind}
    db.insert_new(
        FORGOTTEN, [{"forgotten_id": i, "kind": kind, "forgotten_at": now()} for i, kind in tombstones.items()]
    )
    # These two are found through others, so they go first.
    for table in sorted(schema.tables(), key=lambda t: (t.name != "listing_checkpoints", t.name != "sources")):
        db.execute(f"delete from {table.name} where {target.rows_of(table)}")
    db.execute("update spend set channel_id = null where channel_id = $id", id=target.target_id)
    db.execute(f"update preflight_verdicts set evidence = null where {one_of('channel_id', target.channel_ids)}")
    db.execute("update actor_runs set input = null where state in ('settled', 'abandoned')")
    db.execute("delete from claim_wordings where fingerprint not in (select fingerprint from claim_evidence)")
    # What lost rows that it shared with others is worked out again.
    db.execute(
        "delete from work where stage = 'corpus' "
        "or (stage = 'dossiers' and item_id not in (select topic_slug from dossiers))"
    )


def _erase_from_run_history(home: Path, identifiers: list[str]) -> None:
    """Dagster's events repeat statuses and the gate's evidence, and it has no way to delete single ones."""
    written = json.dumps([json.dumps(text)[1:-1] for text in identifiers])
    for path in home.rglob("*.db"):
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as history:
            history.execute("pragma secure_delete = on")
            tables = {name for (name,) in history.execute("select name from sqlite_master")}
            tells = "exists (select 1 from json_each(?) where instr({}, value))"
            for table in tables & _DAGSTER_COLUMNS.keys():
                history.execute(f"delete from {table} where {tells.format(_DAGSTER_COLUMNS[table])}", (written,))
            if "asset_keys" in tables:
                stale = tells.format("last_materialization")
                history.execute(f"update asset_keys set last_materialization = null where {stale}", (written,))
            if history.total_changes:
                history.execute("vacuum")
                history.execute("pragma wal_checkpoint(truncate)")
