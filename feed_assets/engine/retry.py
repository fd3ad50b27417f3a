"""Making work due again on request."""

from collections.abc import Collection

from feed_assets.core.faults import NOTICES
from feed_assets.engine.stage import SETTLED
from feed_assets.store.session import Session, one_of


def retry_unsettled(db: Session, stages: Collection[str], channel_ids: Collection[str]) -> None:
    """Failed, blocked and deferred items needn't wait any longer, nor those that made do after a failure."""
    mine = f"(channel_id is null or {one_of('channel_id', channel_ids)})"
    failed = f"select stage, item_id from failures where not {one_of('kind', NOTICES)}"
    db.execute(
        f"update work set retry_at = now() where {one_of('stage', stages)} and {mine} "
        f"and (not {one_of('state', SETTLED)} or (stage, item_id) in ({failed}))"
    )


def redo(db: Session, stage: str, channel_ids: Collection[str], video_ids: Collection[str]) -> None:
    """Do a stage again, for these videos or else for all of these channels'."""
    which = one_of("item_id", video_ids) if video_ids else one_of("channel_id", channel_ids)
    db.execute(f"update work set input_hash = '' where stage = $stage and {which}", stage=stage)
