"""The `failures` table holds what is wrong now."""

from collections.abc import Sequence

from feed_assets.core.faults import Fault
from feed_assets.core.secrets import redact
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.store.session import Session, literal, one_of

# A halt concerns no one item, so its row has this as its `item_id`, followed by the channel's id if it has one.
HALT_PREFIX = "halt:"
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
