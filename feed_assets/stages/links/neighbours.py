"""Near neighbours among videos, without comparing every pair."""

import numpy as np

from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.store.session import grouped, one_of

LINKS_A_VIDEO = 8
MIN_SCORE = 0.3
NAME_WEIGHT = 0.25
# A name in more videos than this says little about any two of them.
UNCOMMON_IN = 25
_BUCKET_SIZE = 200
_BUCKETS_SEARCHED = 4


class Neighbours:
    """Videos are bucketed around a sample of themselves, and each looks only in the buckets nearest to it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        with run.store.transaction() as db:
            vectors = db.pairs(
                "select video_id, vector from indexed_videos semi join transcripts using (video_id) "
                "anti join quarantine using (video_id) order by md5(video_id)"
            )
        self._ids = list(vectors)
        self._place = {video_id: place for place, video_id in enumerate(self._ids)}
        self._vectors = (
            np.frombuffer(b"".join(vectors.values()), np.float16).reshape(len(vectors), -1).astype(np.float32)
        )
        self._centres = self._vectors[: len(vectors) // _BUCKET_SIZE + 1]
        homes = (self._vectors @ self._centres.T).argmax(axis=1)
        self._buckets = [np.flatnonzero(homes == number) for number in range(len(self._centres))]

    def shared_names(self, video_ids: list[str]) -> dict[str, list[Row]]:
        with self._run.store.transaction() as db:
            rows = db.rows(
                f"""
                with uncommon as (
                    select video_id, name, name_key, count(*) over (partition by name_key) as video_count
                    from entities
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

    def links(self, video_id: str, sharing: list[Row]) -> list[Row]:
        vector = self._vectors[self._place[video_id]]
        nearest = np.argsort(-(self._centres @ vector))[:_BUCKETS_SEARCHED]
        nearby = np.concatenate([self._buckets[number] for number in nearest])
        closest = nearby[np.argsort(-(self._vectors[nearby] @ vector))[: LINKS_A_VIDEO + 1]]
        shared = {row["related_video_id"]: row for row in sharing if row["related_video_id"] in self._place}
        links: list[Row] = []
        for other in sorted({self._ids[place] for place in closest}.union(shared) - {video_id}):
            similarity = round(float(self._vectors[self._place[other]] @ vector), 4)
            common = shared.get(other, {"weight": 0, "names": []})
            score = round(similarity + NAME_WEIGHT * min(1, common["weight"] / 2), 4)
            if score >= MIN_SCORE:
                pair = {"video_id": video_id, "related_video_id": other}
                links.append(pair | {"score": score, "similarity": similarity, "shared_names": common["names"]})
        return sorted(links, key=lambda link: -link["score"])[:LINKS_A_VIDEO]
