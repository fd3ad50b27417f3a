"""Video documents into corpus documents."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from feed_assets.corpus.near_duplicates import crossing_splits
from feed_assets.documents.stages import text_hash
from feed_assets.embedding.tokens import fitting, token_counter
from feed_assets.index.cutting import Span, fitted
from feed_assets.settings import Settings
from feed_assets.values import Row

SPLITS = ("train", "validation", "test")


def splitter(settings: Settings) -> Callable[[str], str]:
    """Gives a channel's split. One owner's channels go by the owner's name."""
    owner_of = {channel_id: owner for owner, owned in settings.corpus.owners.items() for channel_id in owned}

    @cache
    def split_of(channel_id: str) -> str:
        digit = hashlib.sha256(owner_of.get(channel_id, channel_id).encode()).hexdigest()[0]
        return {"0": "test", "1": "validation"}.get(digit, "train")

    return split_of


def build_documents(videos: list[Row], settings: Settings) -> list[Row]:
    """`videos` have `video_id`, `channel_id` and `text`. The result doesn't depend on their order."""
    corpus, split_of = settings.corpus, splitter(settings)
    count, fits = token_counter(settings.embedding), fitting(settings.embedding, corpus.max_tokens)
    sources: dict[str, list[Row]] = defaultdict(list)
    for video in videos:
        text = video["text"]
        spans = fitted(text, Span(0, len(text)), fits) if corpus.chunk_oversized else [Span(0, len(text))]
        for piece in {text[start:end] for start, end in spans}:
            sources[piece].append(video)
    texts = sorted(sources)
    splits = [frozenset(split_of(video["channel_id"]) for video in sources[text]) for text in texts]
    near = crossing_splits(texts, splits, corpus.near_duplicate)
    documents = []
    for place, (text, split) in enumerate(zip(texts, splits, strict=True)):
        token_count = count(text)
        reasons = {
            "identical_text_crosses_splits": len(split) > 1,
            "near_duplicate_crosses_splits": place in near,
            "over_token_budget": token_count > corpus.max_tokens,
        }
        documents.append(
            {
                "text_hash": text_hash(text),
                "text": text,
                "token_count": token_count,
                "split": min(split) if len(split) == 1 else None,
                "review_reasons": [reason for reason, applies in reasons.items() if applies],
                "video_ids": sorted(video["video_id"] for video in sources[text]),
            }
        )
    return documents
