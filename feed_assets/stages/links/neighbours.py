"""Each video's closest others. They depend only on which videos there are, not on the order in which they came."""

from collections.abc import Iterator, Sequence

import numpy as np

from feed_assets.core.concurrency import chunks
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.store.session import grouped, one_of

LINKS_A_VIDEO = 8
MIN_SCORE = 0.3
NAME_WEIGHT = 0.25
# A name in more videos than this says little about any two of them.
UNCOMMON_IN = 25
_COMPARED_AT_ONCE = 256

LINKABLE = """
    select video_id, vector from indexed_videos semi join transcripts using (video_id)
    anti join quarantine using (video_id)
"""


class Neighbours:
    def __init__(self, run: Run) -> None:
        self._store = run.store
        with run.store.transaction() as db:
            vectors = db.pairs(f"{LINKABLE} order by video_id")
        self._ids = list(vectors)
        self._place = {video_id: place for place, video_id in enumerate(self._ids)}
        # They differ in length while the index is being rebuilt with another model.
        length = max(map(len, vectors.values()), default=0)
        packed = b"".join(vector.ljust(length, b"\0") for vector in vectors.values())
        # Products of 16-bit floats add up exactly in 64 bits, so a cosine doesn't depend on its batch.
        self._vectors = np.frombuffer(packed, np.float16).reshape(len(vectors), length // 2).astype(np.float64)

    def links(self, video_ids: Sequence[str]) -> dict[str, list[Row]]:
        """By video, its rows of `video_links`. One that can no longer be linked is left out."""
        known = [video_id for video_id in video_ids if video_id in self._place]
        sharing = self._shared_names(known)
        return {
            video_id: self._links_of(video_id, similarities, sharing[video_id])
            for video_id, similarities in self._similarities(known)
        }

    def affected_by(self, changed_ids: Sequence[str]) -> list[str]:
        """The other videos that gain or lose a link to one of these, or whose link gets another score."""
        with self._store.transaction() as db:
            linked = set(db.column("select item_id from work where stage = 'related_videos'")).difference(changed_ids)
            if not linked:
                return []
            weakest = db.pairs(
                f"select video_id, min(score) from video_links group by all having count(*) = {LINKS_A_VIDEO}"
            )
            incoming = db.rows(f"from video_links where {one_of('related_video_id', changed_ids)}")
        links_to = grouped((link for link in incoming if link["video_id"] in self._place), "related_video_id")
        scores_to_beat = np.array([weakest.get(video_id, MIN_SCORE) for video_id in self._ids])
        is_affected = np.zeros(len(self._ids), bool)
        for video_id, similarities in self._similarities(changed_ids):
            is_affected_by_it = similarities >= scores_to_beat
            for link in links_to[video_id]:
                place = self._place[link["video_id"]]
                is_affected_by_it[place] = similarities[place] != link["similarity"]
            is_affected |= is_affected_by_it
        return [self._ids[place] for place in np.flatnonzero(is_affected) if self._ids[place] in linked]

    def _links_of(self, video_id: str, similarities: np.ndarray, sharing: list[Row]) -> list[Row]:
        scores, names = similarities.copy(), {}
        scores[self._place[video_id]] = -np.inf
        for shared in sharing:
            if (place := self._place.get(shared["related_video_id"])) is not None:
                scores[place] = round(scores[place] + NAME_WEIGHT * min(1, shared["weight"] / 2), 4)
                names[place] = shared["names"]
        return [
            {
                "video_id": video_id,
                "related_video_id": self._ids[place],
                "score": float(scores[place]),
                "similarity": float(similarities[place]),
                "shared_names": names.get(place, []),
            }
            for place in _best_places(scores)
        ]

    def _similarities(self, video_ids: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Each of these videos, and its cosine with every video."""
        for batch in chunks(video_ids, _COMPARED_AT_ONCE):
            cosines = self._vectors[[self._place[video_id] for video_id in batch]] @ self._vectors.T
            yield from zip(batch, cosines.round(4, out=cosines), strict=True)

    def _shared_names(self, video_ids: Sequence[str]) -> dict[str, list[Row]]:
        with self._store.transaction() as db:
            rows = db.rows(
                f"""
                with uncommon as (
                    select video_id, name, name_key, count(*) over (partition by name_key) as video_count
                    from entities semi join ({LINKABLE}) using (video_id)
                    where name_key in (select name_key from entities where {one_of("video_id", video_ids)})
                    qualify video_count <= {UNCOMMON_IN}
                )
                select own.video_id, other.video_id as related_video_id,
                    sum(1000 // own.video_count) / 1000 as weight,
                    list(own.name order by own.video_count, own.name)[:10] as names
                from uncommon as own join uncommon as other using (name_key)
                where own.video_id <> other.video_id and {one_of("own.video_id", video_ids)}
                group by own.video_id, other.video_id
                qualify row_number() over (partition by own.video_id order by weight desc, other.video_id) <= 20
                """
            )
        return grouped(rows, "video_id")


def _best_places(scores: np.ndarray) -> list[int]:
    """Best first. A tie goes to the earlier place."""
    cut = max(0, len(scores) - LINKS_A_VIDEO)
    places = np.flatnonzero(scores >= max(MIN_SCORE, np.partition(scores, cut)[cut]))
    return list(places[np.argsort(-scores[places], kind="stable")[:LINKS_A_VIDEO]])
