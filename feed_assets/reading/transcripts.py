"""Reading one transcript."""

from feed_assets.core.errors import FeedError, NotInWarehouse
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.lookup import videos_at
from feed_assets.stages.transcripts.videos import Video, read_videos
from feed_assets.store.session import Session, one_of


def find_video(db: Session, text: str) -> str:
    """The id of the video with this id, link or title, or whose title alone has these words."""
    video_id = bare_ref(text, "video")
    if db.value("select count(*) from videos where video_id = $id", id=video_id):
        return video_id
    is_linked = one_of("video_id", videos_at(db, text))
    found = db.rows(
        f"select video_id, title, lower(title) = $text or {is_linked} as is_exact from videos "
        "where contains(lower(title), $text) or is_exact order by is_exact desc, title limit 6",
        text=text.strip().lower(),
    )
    found = [video for video in found if video["is_exact"]] or found
    if len(found) == 1:
        return str(found[0]["video_id"])
    if found:
        listed = "; ".join(f"{video['title']} ({video['video_id']})" for video in found[:5])
        raise FeedError(f"{text!r} could be several videos, such as: {listed}. Give the id")
    raise NotInWarehouse(f"The warehouse has no video {text!r}")


def read_video(db: Session, text: str) -> Video:
    video_id = find_video(db, text)
    for video in read_videos(db, [video_id]):
        return video
    (coverage,) = db.rows("select state, detail from transcript_coverage where video_id = $id", id=video_id)
    why = ": ".join(filter(None, [coverage["state"].replace("_", " "), coverage["detail"]]))
    raise FeedError(f"{video_id} has no transcript here ({why})")
