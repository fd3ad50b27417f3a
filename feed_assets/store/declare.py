"""The vocabulary in which tables are declared. DDL, checks and the data dictionary derive from it."""

from dataclasses import dataclass
from typing import Literal

SqlType = Literal[
    "VARCHAR", "VARCHAR[]", "JSON", "BIGINT", "DOUBLE", "DOUBLE[]", "BOOLEAN", "TIMESTAMPTZ", "DATE", "BLOB"
]


@dataclass(frozen=True)
class Column:
    name: str
    type: SqlType
    comment: str


@dataclass(frozen=True)
class Table:
    """`key` is checked, not enforced: DuckDB's key indexes would slow every write and double the file."""

    name: str
    comment: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    def has(self, column: str) -> bool:
        return any(declared.name == column for declared in self.columns)


@dataclass(frozen=True)
class View:
    """With parameters, it is a table macro."""

    name: str
    comment: str
    sql: str
    parameters: str | None


CHANNEL_ID = Column("channel_id", "VARCHAR", "The platform's channel id, or a made-up one that starts with local-")
VIDEO_ID = Column("video_id", "VARCHAR", "The platform's video id, or a made-up one that starts with local-")
RUN_ID = Column("run_id", "VARCHAR", "The run that wrote the row")
BUDGET_ID = Column("budget_id", "VARCHAR", "The command, UI run or backfill that the run was part of")
OBSERVATION_ID = Column("observation_id", "VARCHAR", "The row of raw_observations that this came from")
OBSERVED_AT = Column("observed_at", "TIMESTAMPTZ", "When the source saw it, else when it was received")
START_S = Column("start_s", "DOUBLE", "Seconds into the video at which it starts; null if untimed")
END_S = Column("end_s", "DOUBLE", "Seconds into the video at which it ends; null if untimed")
