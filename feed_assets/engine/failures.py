"""The `failures` table holds what is wrong now."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Fault
from feed_assets.store.session import Session, literal, one_of, under

if TYPE_CHECKING:
    from feed_assets.sources.registry import Source

# Recorded for people to look at. Running again would change nothing, so they don't fail a command.
NOTICES = frozenset({"conflict", "unavailable", "run_limit", "refusal", "handle_moved", "count_mismatch"})
MAX_DETAIL_CHARACTERS = 2000


def failure_row(
    run: Run, stage: str, item_id: str, fault: Fault, channel_id: str | None = None, video_id: str | None = None
) -> Row:
    return {
        "channel_id": channel_id,
        "video_id": video_id,
        "stage": stage,
        "item_id": item_id,
        "kind": fault.kind,
        "detail": redact(fault.detail)[:MAX_DETAIL_CHARACTERS].encode(errors="replace").decode(),
        "failed_at": now(),
        "run_id": run.run_id,
    }


def clear_failures(db: Session, stage: str, item_ids: Sequence[str]) -> None:
    matching = f"from failures where stage = {literal(stage)} and {one_of('item_id', item_ids)}"
    if db.value(f"select count(*) {matching}"):
        db.execute(f"delete {matching}")


def open_failures(db: Session, sources: Sequence["Source"] | None = None) -> list[Row]:
    """All of them, or those of these sources and of the stages across channels."""
    condition = "true"
    if sources is not None:
        source_ids = [source.source_id for source in sources]
        condition = " or ".join(
            [
                f"channel_id in (select channel_id from source_channels where {one_of('source_id', source_ids)})"
                " and not (stage = 'catalogue_snapshots' and kind = 'unreadable_file')",
                one_of("item_id", source_ids),
                "channel_id is null and stage <> 'catalogue_snapshots'",
                *(under("item_id", source.ref) for source in sources if source.kind == "path"),
            ]
        )
    return db.rows(
        f"select channel_id, video_id, stage, kind, detail, not {one_of('kind', NOTICES)} as is_error "
        f"from failures where {condition} order by is_error desc, stage, item_id"
    )
