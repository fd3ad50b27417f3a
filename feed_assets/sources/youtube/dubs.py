"""Settling whether a track that format version 1 fetched is an automatic dub's."""

from feed_assets.sources.captions.languages import base_language
from feed_assets.store.session import Session

_SUSPECTS = "video_id = $id and may_be_dub"


def holds_a_dub(db: Session, video_id: str, spoken: str | None) -> bool:
    languages = db.column(f"select language from caption_tracks where {_SUSPECTS}", id=video_id)
    return spoken is not None and any(base_language(language) != base_language(spoken) for language in languages)


def clear_suspicion(db: Session, video_id: str) -> None:
    db.execute(f"update caption_tracks set may_be_dub = null where {_SUSPECTS}", id=video_id)


def drop_dub(db: Session, video_id: str) -> None:
    """Its text stays in `raw_observations`."""
    db.execute(f"delete from caption_tracks where {_SUSPECTS}", id=video_id)
