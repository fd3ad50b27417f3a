"""One ranking from keyword and vector candidates."""

import re
from collections import defaultdict
from collections.abc import Sequence

from feed_assets.values import Row

VECTOR_WEIGHT = 0.4
KEYWORD_WEIGHT = 0.6
# A passage next to a better one tells the reader less than one from somewhere else.
NEIGHBOUR_DISCOUNT = 0.2

_QUESTION_WORDS = frozenset(
    """what how why when where which who whom did does do done was were been being has have had he she his her
    him we you i our your its about from can could would should so than them those said say""".split()
)


def keywords(query: str) -> str:
    """The query as plain words, without those that only make it a question."""
    words = re.sub(r"""["?!()]""", " ", query).split()
    return " ".join([word for word in words if word.lower() not in _QUESTION_WORDS] or words)


def fuse(lists: Sequence[tuple[float, list[Row]]], depth: int) -> list[Row]:
    """Each list has a weight and rows with a `score`. Weighted scores rank better here than fused ranks."""
    rows: dict[tuple[str, int], Row] = {}
    scores: dict[tuple[str, int], float] = defaultdict(float)
    for weight, candidates in lists:
        given = [row["score"] for row in candidates]
        # Whatever missed a full list scored about as much as its last.
        floor = min(given) if len(given) >= depth else min([0, *given])
        spread = max(given, default=floor) - floor
        for row in candidates:
            key = row["video_id"], row["position"]
            rows[key] = row
            scores[key] += weight * ((row["score"] - floor) / spread if spread else 1)
    total_weight = sum(weight for weight, _ in lists)
    for (video_id, position), score in scores.items():
        beside = max(scores.get((video_id, position + step), 0) for step in (-1, 1) if position + step != -1)
        discount = NEIGHBOUR_DISCOUNT if position >= 0 and beside > score else 0
        rows[video_id, position]["score"] = score * (1 - discount) / total_weight
    return sorted(rows.values(), key=lambda row: (-row["score"], row["video_id"], row["position"]))
