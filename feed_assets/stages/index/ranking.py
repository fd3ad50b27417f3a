"""One ranking from keyword and vector candidates."""

from collections import defaultdict
from collections.abc import Sequence

from feed_assets.core.values import Row

VECTOR_WEIGHT = 0.4
KEYWORD_WEIGHT = 0.6
# A passage next to a better one tells the reader less than one from somewhere else.
NEIGHBOUR_DISCOUNT = 0.2
# Speakers raise a subject first and explain it afterwards.
LEAD_IN_WEIGHT = 0.15
# A title or description has no time to link to, so the same video's spoken words are worth more.
DOCUMENT_DISCOUNT = 0.4
# A video with many candidates is likelier to be about the question.
SUPPORT_BONUS = 0.2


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
    for key, score in _in_context(scores).items():
        rows[key]["score"] = score / sum(weight for weight, _ in lists)
    return sorted(rows.values(), key=lambda row: (-row["score"], row["video_id"], row["position"]))


def _in_context(scores: dict[tuple[str, int], float]) -> dict[tuple[str, int], float]:
    support: dict[str, float] = defaultdict(float)
    for (video_id, _), score in scores.items():
        support[video_id] += score
    most_support = max(support.values(), default=0) or 1
    spoken_in = {video_id for video_id, position in scores if position >= 0}
    adjusted = {}
    for (video_id, position), score in scores.items():
        if position < 0:
            discount = DOCUMENT_DISCOUNT if video_id in spoken_in else 0.0
        else:
            before = scores.get((video_id, position - 1), 0) if position else 0
            discount = NEIGHBOUR_DISCOUNT if max(before, scores.get((video_id, position + 1), 0)) > score else 0.0
            score += LEAD_IN_WEIGHT * before
        bonus = SUPPORT_BONUS * support[video_id] / most_support
        adjusted[video_id, position] = score * (1 - discount) * (1 + bonus) / (1 + SUPPORT_BONUS) / (1 + LEAD_IN_WEIGHT)
    return adjusted
