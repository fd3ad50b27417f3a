"""The LanceDB rows of a batch of videos."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from feed_assets.core.errors import Halt
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.embedding.embedder import Embedder, Text
from feed_assets.services.embedding.local import unit
from feed_assets.services.embedding.tokens import fitting
from feed_assets.stages.adverts.spans import load_adverts
from feed_assets.stages.index.context import context_columns
from feed_assets.stages.index.cutting import fitted
from feed_assets.stages.transcripts.timeline import Span, load_timelines
from feed_assets.store.lance import import_lancedb
from feed_assets.store.session import grouped, one_of

# A passage's vector leans a little towards its neighbours and its video's title and description.
# That gives it context at no cost in tokens.
NEIGHBOUR_WEIGHT = 0.25
DOCUMENT_WEIGHT = 0.25
# Keeps a description's hits readable, and a batch of them within one request's limit.
DOCUMENT_BYTES = 1200

_COLUMNS = pa.schema(
    {
        "video_id": pa.string(),
        "channel_id": pa.string(),
        # From 0 for passages, and negative for the parts of the video's document.
        "position": pa.int32(),
        "start_s": pa.float64(),
        "end_s": pa.float64(),
        "text": pa.string(),
        "title": pa.string(),
        "url": pa.string(),
        "published_at": pa.timestamp("us", "UTC"),
        "link_template": pa.string(),
        "speaker": pa.string(),
        "is_advert": pa.bool_(),
        # The context is kept here too, so that a search reads nothing but the index.
        "before": pa.string(),
        "after": pa.string(),
        "turns": pa.string(),
    }
)


class Entries(NamedTuple):
    rows: pa.Table | None
    # A row of `indexed_videos` for each video whose vectors could all be had.
    summaries: dict[str, Row]
    halt: Halt | None


def build_entries(run: Run, stage: str, video_ids: Sequence[str]) -> Entries:
    these = one_of("video_id", video_ids)
    with run.store.transaction() as db:
        videos = db.rows(
            "select video_id, videos.channel_id, title, url, link_template, published_at, text "
            f"from videos left join video_documents using (video_id) where {these} order by channel_id, video_id"
        )
        passages = grouped(db.rows(f"from passages where {these} order by position"), "video_id")
        timelines, adverts = load_timelines(db, video_ids), load_adverts(db, video_ids)
    fits = fitting(run.settings.embedding)
    parts_of = {}
    for video in videos:
        text = video.pop("text") or ""
        spans = fitted(text, Span(0, len(text)), lambda t: len(t.encode()) <= DOCUMENT_BYTES and fits(t))
        document: list[Row] = [{"position": -number, "text": text[a:b]} for number, (a, b) in enumerate(spans, 1)]
        parts_of[video["video_id"]] = (document, passages[video["video_id"]])
    texts = [
        Text(part["text"], video["channel_id"], video["video_id"])
        for video in videos
        for parts in parts_of[video["video_id"]]
        for part in parts
    ]

    @cache
    def prepare_rows() -> None:
        import_lancedb()
        for video_id, timeline in timelines.items():
            contexts = context_columns(timeline, [row["text"] for row in passages[video_id]], adverts[video_id])
            for row, context in zip(passages[video_id], contexts, strict=True):
                row.update(context)

    vector_of, halt = run.shared(Embedder).embed_until_halted(stage, texts, meanwhile=prepare_rows)
    prepare_rows()  # In case there was no embedding to do it during.
    rows, blocks, summaries = [], [], {}
    for video in videos:
        document, spoken = parts_of[video["video_id"]]
        parts = document + spoken
        if parts and all(part["text"] in vector_of for part in parts):
            vectors = np.array([vector_of[part["text"]] for part in parts], np.float32)
            blocks.append(_in_context(vectors, len(document)).astype(np.float16))
            rows += [part | video for part in parts]
            summaries[video["video_id"]] = {
                "video_id": video["video_id"],
                "channel_id": video["channel_id"],
                "row_count": len(parts),
                "vector": unit(vectors.sum(axis=0)).astype(np.float16).tobytes(),
            }
    if not rows:
        return Entries(None, summaries, halt)
    matrix = np.concatenate(blocks)
    vector_column = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
    return Entries(pa.Table.from_pylist(rows, _COLUMNS).append_column("vector", vector_column), summaries, halt)


def _in_context(vectors: np.ndarray, document_count: int) -> np.ndarray:
    spoken = vectors[document_count:]
    mixed = spoken + (DOCUMENT_WEIGHT * vectors[0] if document_count else 0)
    mixed[1:] += NEIGHBOUR_WEIGHT * spoken[:-1]
    mixed[:-1] += NEIGHBOUR_WEIGHT * spoken[1:]
    return np.concatenate([vectors[:document_count], unit(mixed)])
