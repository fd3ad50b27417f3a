"""The passages that best stand for a video or a channel, chosen by their vectors."""

from collections.abc import Sequence

import numpy as np

from feed_assets.services.embedding.local import unit
from feed_assets.stages.index.hits import Hit, hit_of
from feed_assets.stages.index.lookups import OpenIndex
from feed_assets.store.session import Session, grouped, one_of

# How far a passage is marked down for being like one that is already chosen.
_REPEAT_PENALTY = 0.45
_SHORTEST_CHARACTERS = 120


def central_videos(db: Session, channel_id: str, count: int) -> list[str]:
    vectors = db.pairs(
        "select video_id, vector from indexed_videos semi join transcripts using (video_id) "
        "semi join active_videos using (video_id) where channel_id = $id order by video_id",
        id=channel_id,
    )
    if not vectors:
        return []
    video_ids = list(vectors)
    matrix = np.array([np.frombuffer(vector, np.float16) for vector in vectors.values()], np.float32)
    return [video_ids[place] for place in _varied_and_central(matrix, count)]


def central_passages(opened: OpenIndex, video_ids: Sequence[str], count: int) -> list[Hit]:
    """So many from each video, in the order said. Adverts are left out."""
    spoken = f"{one_of('video_id', video_ids)} and position >= 0"
    found = opened.table.search().where(spoken).select([*opened.columns, "vector"]).limit(None).to_arrow()
    found = found.sort_by([("video_id", "ascending"), ("position", "ascending")])
    if not found:
        return []
    vectors = found["vector"].combine_chunks().flatten().to_numpy().reshape(len(found), -1).astype(np.float32)
    rows = [row | {"place": place} for place, row in enumerate(found.drop_columns("vector").to_pylist())]
    by_video = grouped((row for row in rows if not row.get("is_advert")), "video_id")
    chosen = []
    for video_id in video_ids:
        own = [row for row in by_video[video_id] if len(row["text"]) >= _SHORTEST_CHARACTERS] or by_video[video_id]
        if own:
            chosen += [own[n] for n in sorted(_varied_and_central(vectors[[row["place"] for row in own]], count))]
    return [hit_of(row | {"score": 1.0}, opened.channel_names.get(row["channel_id"])) for row in chosen]


def _varied_and_central(vectors: np.ndarray, count: int) -> list[int]:
    """The places of those nearest the mean, each unlike the ones before it."""
    centrality = vectors @ unit(vectors.mean(axis=0))
    likeness = np.zeros(len(vectors))
    chosen: list[int] = []
    for _ in range(min(count, len(vectors))):
        scores = centrality - _REPEAT_PENALTY * likeness
        scores[chosen] = -np.inf
        chosen.append(int(scores.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
    return chosen
