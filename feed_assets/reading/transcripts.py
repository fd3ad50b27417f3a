"""Reading one transcript."""

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.store.session import Session


def segments_of(db: Session, video_id: str, start_s: float, end_s: float | None) -> list[Row]:
    if not db.value("select count(*) from transcripts where video_id = $id", id=video_id):
        raise FeedError(f"{video_id} has no transcript here")
    return db.rows(
        "select start_s, end_s, speaker, text from transcript_segments where video_id = $id "
        "and (end_s > $start) is not false and (start_s < $end::double) is not false order by position",
        id=video_id,
        start=start_s,
        end=end_s,
    )
