"""A round's closing search. A search always has nearest hits, so each is checked for the query's words."""

import json
from collections.abc import Sequence

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.query import Query
from feed_assets.stages.index.search import Searcher
from feed_assets.store.session import Session

_HITS = 5
_MATCHING_SHARE = 0.5


def sanity_hits(run: Run, text: str | None, channel_ids: Sequence[str]) -> list[Row]:
    """Only among the round's own channels, as earlier rounds would answer for one that landed nothing."""
    if not text or not channel_ids:
        return []
    run.store.publish()
    query, where = Query(text), Filter(channel_ids=tuple(channel_ids))
    return [
        {
            "video_id": hit.video_id,
            "start_s": hit.start_s,
            "has_its_words": query.share_in(f"{hit.title} {hit.context}") > _MATCHING_SHARE,
        }
        for hit in Searcher(run.workspace, run).search(query, _HITS, where, "hybrid", nearest=True)
    ]


def with_readable_hits(db: Session, card: Row) -> Row:
    """A scorecard stores no title or text, so that erasing a video leaves none behind."""
    hits = json.loads(card["sanity_hits"] or "[]")
    for hit in hits:
        hit["title"] = db.value("select title from videos where video_id = $id", id=hit["video_id"])
        hit["text"] = db.value(
            "select text from passages where video_id = $id and abs(start_s - $at) < 0.01",
            id=hit["video_id"],
            at=hit["start_s"],
        )
    return card | {"sanity_hits": hits}
