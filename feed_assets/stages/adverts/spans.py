"""The stored adverts, for the stages and readers that mark them or leave them out."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from feed_assets.stages.transcripts.timeline import Span, Timeline, load_timelines
from feed_assets.store.session import Session, one_of

# Join it to a stage's inputs, so that a video is done again when its adverts change. It is null without any.
ADVERTS_HASH = """
    (select video_id, sum(md5_number_lower(start_char || text)) as adverts_hash from advert_spans group by video_id)
"""


def load_adverts(db: Session, video_ids: Iterable[str]) -> defaultdict[str, list[Span]]:
    """Those that still stand where they were found: a transcript may have changed since."""
    adverts = defaultdict(list)
    # Reading a transcript's text is slow, and most have no advert.
    with_adverts = db.column(f"select distinct video_id from advert_spans where {one_of('video_id', video_ids)}")
    for row in db.rows(
        f"""
        select video_id, start_char, end_char from advert_spans join transcripts using (video_id)
        where {one_of("video_id", with_adverts)} and transcripts.text[start_char + 1 : end_char] = advert_spans.text
        order by start_char
        """
    ):
        adverts[row["video_id"]].append(Span(row["start_char"], row["end_char"]))
    return adverts


def load_without_adverts(db: Session, video_ids: Collection[str]) -> dict[str, Timeline]:
    adverts = load_adverts(db, video_ids)
    return {
        video_id: timeline.without(adverts[video_id]) for video_id, timeline in load_timelines(db, video_ids).items()
    }
