"""Scoring search, and the choice of document, on a user's own labelled questions."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import FeedError
from feed_assets.core.progress import progress_bar
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.reading.warehouse import Warehouse
from feed_assets.services.embedding.embedder import Embedder, Text
from feed_assets.services.embedding.tokens import fitting
from feed_assets.sources.files.json_rows import json_rows
from feed_assets.stages.index.cutting import fitted
from feed_assets.stages.index.hits import Hit
from feed_assets.stages.index.search import Mode
from feed_assets.stages.transcripts.timeline import Span

WORD_BUDGET = 500
LEAST_WORDS_A_HIT = 50
TOP_VIDEOS = 10


class Question(BaseModel):
    """Without spans, any hit in the video answers it."""

    model_config = ConfigDict(str_strip_whitespace=True)

    question: str = Field(min_length=1)
    video_id: str
    spans: list[tuple[float, float]] = []
    within_video: bool = False


def read_questions(path: Path) -> list[Question]:
    questions = []
    for number, row in enumerate(json_rows(path), 1):
        try:
            questions.append(Question.model_validate(row))
        except ValidationError as error:
            fault = error.errors()[0]
            raise FeedError(f"{path}, question {number}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    if not questions:
        raise FeedError(f"{path} has no questions")
    return questions


def is_answered(question: Question, hits: Sequence[Hit]) -> bool:
    words_read = 0
    for hit in hits:
        words_read += max(LEAST_WORDS_A_HIT, len(hit.text.split()))
        if words_read > WORD_BUDGET:
            break
        if hit.video_id != question.video_id:
            continue
        if not question.spans:
            return True
        start, end = hit.start_s, hit.end_s
        if start is not None and end is not None and any(start < b and end > a for a, b in question.spans):
            return True
    return False


def hit_rate(warehouse: Warehouse, questions: Sequence[Question], mode: Mode = "hybrid") -> Row:
    answered = 0
    with progress_bar("evaluating", len(questions), "questions") as bar:
        for question in questions:
            video_id = question.video_id if question.within_video else None
            hits = warehouse.search(question.question, WORD_BUDGET // LEAST_WORDS_A_HIT, video_id, mode=mode)
            answered += is_answered(question, hits)
            bar.update()
    with warehouse.workspace.store.published() as db:
        indexed = set(db.column("select video_id from indexed_videos"))
    return {
        "questions": len(questions),
        "answered": answered,
        "hit_rate": round(answered / len(questions), 3),
        "about_videos_not_indexed": sum(question.video_id not in indexed for question in questions),
    }


def compare_documents(warehouse: Warehouse, questions: Sequence[Question]) -> Row:
    """How well vectors find the right video from its own text, and from its whole export row."""
    with warehouse.workspace.store.published() as db:
        videos = db.rows(
            "select video_id, chosen.channel_id, text, payload from document_observations as chosen "
            "join video_documents using (video_id) "
            "join (select observation_id, payload from raw_observations) using (observation_id) "
            "where chosen.channel_id in (select channel_id from cleared_channels) order by chosen.channel_id, video_id"
        )
    if not videos:
        raise FeedError("There are no video documents to compare")
    embedder = Embedder(Run.for_reading(warehouse.workspace))
    asked = embedder.embed("evaluate", [Text(question.question) for question in questions])
    for video in videos:
        row = json.loads(video.pop("payload"))
        video["whole_row"] = " ".join(_prose(row)) if isinstance(row, dict) else video["text"]
    ways = {"video_only": "text", "whole_row": "whole_row"}
    return {name: _retrieval(embedder, videos, column, asked, questions) for name, column in ways.items()}


def _prose(value: Any) -> Iterator[str]:
    if isinstance(value, str) and " " in value:
        yield value
    elif isinstance(value, dict | list):
        children = [v for k, v in value.items() if k != "transcript"] if isinstance(value, dict) else value
        for child in children:
            yield from _prose(child)


def _retrieval(
    embedder: Embedder, videos: list[Row], column: str, asked: np.ndarray, questions: Sequence[Question]
) -> Row:
    """A video scores as its best-matching part."""
    fits = fitting(embedder.settings)
    blocks = []
    for batch in chunks(videos, 2000):
        texts: list[Text] = []
        firsts = []
        for video in batch:
            text = video[column] or video["text"]
            firsts.append(len(texts))
            spans = fitted(text, Span(0, len(text)), fits)
            texts += [Text(text[start:end], video["channel_id"], video["video_id"]) for start, end in spans]
        blocks.append(np.maximum.reduceat(embedder.embed("evaluate", texts) @ asked.T, firsts))
    scores, place = np.concatenate(blocks).T, {video["video_id"]: n for n, video in enumerate(videos)}
    ranks = np.array(
        [
            (row >= row[place[question.video_id]]).sum() if question.video_id in place else np.inf
            for row, question in zip(scores, questions, strict=True)
        ]
    )
    return {
        "video_in_top_10": round(float((ranks <= TOP_VIDEOS).mean()), 3),
        "mrr": round(float((1 / ranks).mean()), 3),
    }
