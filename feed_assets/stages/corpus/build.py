"""Video documents into corpus documents."""

from collections import defaultdict

from feed_assets.core.settings import Settings
from feed_assets.core.values import Row
from feed_assets.services.embedding.tokens import fitting, token_counter
from feed_assets.stages.corpus.near_duplicates import crossing_splits
from feed_assets.stages.documents.stages import text_hash
from feed_assets.stages.index.cutting import fitted
from feed_assets.stages.transcripts.timeline import Span


def split_of(creator: str) -> str:
    return {"0": "test", "1": "validation"}.get(text_hash(creator)[0], "train")


def build_documents(videos: list[Row], settings: Settings) -> list[Row]:
    """`videos` have `video_id`, `channel_id` and `text`. The result doesn't depend on their order."""
    corpus = settings.corpus
    count, fits = token_counter(settings.embedding), fitting(settings.embedding, corpus.max_tokens)
    sources: dict[str, list[Row]] = defaultdict(list)
    for video in videos:
        text = video["text"]
        spans = fitted(text, Span(0, len(text)), fits) if corpus.chunk_oversized else [Span(0, len(text))]
        for piece in {text[start:end] for start, end in spans}:
            sources[piece].append(video)
    texts = sorted(sources)
    splits = [frozenset(split_of(corpus.creator_of(video["channel_id"])) for video in sources[text]) for text in texts]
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
