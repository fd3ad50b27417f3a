"""Trying again on request. Nothing that was paid for and came back whole is bought again."""

from collections.abc import Collection

from feed_assets.core.faults import FaultKind
from feed_assets.engine.retry import retry_unsettled
from feed_assets.store.session import Session, one_of


def retry(db: Session, stages: Collection[str], channel_ids: Collection[str]) -> None:
    """Make unfinished work due now, and have unusable and lost replies asked for anew."""
    retry_unsettled(db, stages, channel_ids)
    unusable = one_of("outcome", [FaultKind.INVALID, FaultKind.REFUSAL, FaultKind.TOO_LONG])
    mine = f"(channel_id is null or {one_of('channel_id', channel_ids)})"
    db.execute(f"delete from model_replies where {unusable} and {mine}")
    unheard = f"select item_id from failures where stage = 'speech_tracks' and kind = $kind and {mine}"
    db.execute(f"delete from speech_pieces where video_id in ({unheard})", kind=FaultKind.INVALID)
    lost = f"charged_usd is null and request_hash is not null and {one_of('stage', stages)}"
    db.execute(f"update spend set request_hash = null where {lost} and {mine}")


def retry_deferred(db: Session) -> None:
    """Drafts that couldn't be applied are asked for anew."""
    retry(db, ["dossiers"], [])
    invalid = "select item_id from failures where stage = 'dossiers' and kind = $kind"
    for video_ids in db.column(
        f"select video_ids from dossiers where topic_slug in ({invalid})", kind=FaultKind.INVALID
    ):
        db.execute("delete from model_replies where task = 'draft' and video_ids = $ids", ids=video_ids)
