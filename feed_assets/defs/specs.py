"""What Dagster is told of each asset before it runs."""

import re
from typing import Any

import dagster as dg

from feed_assets.engine.stage import Stage
from feed_assets.stages.graph import stages
from feed_assets.store import schema
from feed_assets.store.declare import Table

SOURCES, OBSERVATIONS = "sources", "raw_observations"
# What a connector observed reaches the graph through these.
_READ_OBSERVATIONS = ("catalogue_snapshots", "channel_documents", "transcripts")


def stage_specs(partitions: dg.PartitionsDefinition) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(
            stage.name,
            deps=[*stage.deps, OBSERVATIONS] if stage.name in _READ_OBSERVATIONS else stage.deps,
            description=" ".join((stage.__doc__ or "").split()),
            group_name=stage.group,
            kinds={"lancedb" if stage.name == "lancedb_index" else "duckdb"},
            code_version=str(stage.version),
            partitions_def=partitions if stage.is_partitioned else None,
            metadata=_table_metadata(*stage.tables) | _when_skipped(stage),
            skippable=True,
        )
        for stage in stages().values()
    ]


def source_specs() -> list[dg.AssetSpec]:
    """The tables that connectors fill. They are observed, not materialized."""
    tables = {table.name: table for table in schema.tables()}
    return [
        dg.AssetSpec(
            name,
            deps=deps,
            description=tables[name].comment,
            group_name="sources",
            kinds={"duckdb"},
            metadata=_table_metadata(tables[name]),
        )
        for name, deps in ((SOURCES, []), (OBSERVATIONS, [SOURCES]))
    ]


def _table_metadata(own: Table, *others: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(column.name, column.type, column.comment) for column in own.columns]
    metadata: dict[str, Any] = {"dagster/table_name": own.name, "dagster/column_schema": dg.TableSchema(columns)}
    if others:
        metadata["other tables"] = ", ".join(table.name for table in others)
    reads_one = re.compile(rf"(?:from|join)\s+(?:{'|'.join(table.name for table in (own, *others))})\b")
    if views := [view.name for view in schema.views() if reads_one.search(view.sql)]:
        metadata["views to query"] = ", ".join(sorted(views))
    return metadata


def _when_skipped(stage: Stage) -> dict[str, str]:
    return {"skipped when": stage.off_reason} if stage.off_reason != Stage.off_reason else {}
