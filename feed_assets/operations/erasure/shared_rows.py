"""Erasure in the rows that stay and are no other video's or channel's own, such as a summary or a failure."""

from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.erasure.target import Target
from feed_assets.store import schema
from feed_assets.store.declare import Table
from feed_assets.store.session import Session, one_of

_TEXT_TYPES = ("VARCHAR", "VARCHAR[]", "JSON")
_PATH_COLUMNS = ("path", "origin", "folder", "ref", "location")
# These hold what a person typed, or what a channel that stays says of itself.
_NOT_OURS_TO_EDIT = frozenset(
    "sources source_files forgotten channels channel_observations channel_documents expect sanity_query".split()
)


def remove_from_shared_rows(db: Session, target: Target, mentions: Mentions) -> None:
    for table in schema.tables():
        columns, is_shared = _text_columns(table), _is_shared(table, target)
        if columns and db.value(f"select count(*) from {table.name} where {is_shared}"):
            for column in columns:
                _remove_from_column(db, table, column, is_shared, mentions)


def _text_columns(table: Table) -> list[str]:
    return [
        column.name
        for column in table.columns
        if column.type in _TEXT_TYPES
        and not column.name.endswith(("_id", "_ids", "_hash"))
        and _NOT_OURS_TO_EDIT.isdisjoint([table.name, column.name])
        and column.name not in _PATH_COLUMNS
    ]


def _is_shared(table: Table, target: Target) -> str:
    """A SQL condition."""
    conditions = {
        "video_id": "video_id is null",
        "video_ids": "coalesce(len(video_ids), 0) = 0",
        "channel_id": f"(channel_id is null or {one_of('channel_id', target.kept_channel_ids)})",
    }
    return " and ".join(sql for column, sql in conditions.items() if table.has(column)) or "true"


def _remove_from_column(db: Session, table: Table, column: str, condition: str, mentions: Mentions) -> None:
    rows = db.rows(
        f'select rowid, "{column}" as value, to_json("{column}") as text from {table.name} where {condition}'
    )
    for place in mentions.may_be_in([row["text"] for row in rows]):
        row = rows[place]
        if (cleaned := mentions.removed_from(row["value"])) != row["value"]:
            update = f'update {table.name} set "{column}" = $value where rowid = $rowid'
            db.execute(update, value=cleaned, rowid=row["rowid"])
