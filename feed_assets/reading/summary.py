"""A summary of a video or a channel: cited and checked like an answer, stored, and bought once."""

import json
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row, digest, now
from feed_assets.engine.workspace import Workspace
from feed_assets.reading.ask import Answer, answer_from, as_passages, passages_around, stored_citation
from feed_assets.reading.central import central_passages, central_videos
from feed_assets.reading.names import top_names
from feed_assets.reading.transcripts import read_video
from feed_assets.services.chat import Prompt
from feed_assets.sources.lookup import find_channel
from feed_assets.stages.evidence.cited import HOW_TO_CITE, CitedAnswer
from feed_assets.stages.evidence.transcript import load_transcripts
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.hits import Hit
from feed_assets.stages.index.search import Searcher
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.summaries import SUMMARIES

# A model reads the whole of a video, but only a passage from each of a channel's most central videos.
_VIDEOS_OF_A_CHANNEL = 14
_PASSAGES_SHOWN = 5
_NAMES_SHOWN = 12

PROMPT = Prompt(
    "ask",
    "summary",
    f"Summarize the `subject` from the numbered passages alone: its main points, most important first, in at most "
    f"eight short statements. {HOW_TO_CITE}",
    CitedAnswer,
    max_output_tokens=4096,
)


@dataclass(frozen=True)
class Summary:
    kind: Literal["video", "channel"]
    subject_id: str
    title: str
    # Each has `start_s`, `title` and `url`. A channel has none.
    chapters: list[Row]
    names: list[Row]
    # What the model wrote, or else the most central passages.
    answer: Answer
    # How much of the subject that rests on, in a sentence.
    basis: str


class _Subject(NamedTuple):
    kind: Literal["video", "channel"]
    subject_id: str
    title: str
    channel_id: str
    # The videos that are read, out of the `video_count` that have a transcript.
    video_ids: list[str]
    video_count: int
    chapters: list[Row]


def summarize(workspace: Workspace, searcher: Searcher, text: str, with_model: bool) -> Summary:
    with workspace.store.published() as db:
        subject = _subject(db, text)
        is_video = subject.kind == "video"
        where = Filter(subject.subject_id) if is_video else Filter(channel_ids=(subject.subject_id,))
        names = top_names(db, where, None, None, _NAMES_SHOWN)
    opened = searcher.open()
    hits = central_passages(opened, subject.video_ids, _PASSAGES_SHOWN if is_video else 1) if opened else []
    if not hits:
        raise FeedError(f"{subject.title} has no indexed transcript to summarize. `feed status` says why")
    written = _by_model(workspace, subject, hits, with_model) or as_passages(
        "No model has summarized it, so these are its most central passages.", hits[:_PASSAGES_SHOWN]
    )
    if is_video:
        basis = "the whole transcript, without adverts."
    else:
        basis = f"the most central passage of {len(subject.video_ids)} of its {subject.video_count} transcripts."
    return Summary(subject.kind, subject.subject_id, subject.title, subject.chapters, names, written, basis)


def _subject(db: Session, text: str) -> _Subject:
    if channel_id := find_channel(db, text):
        name = db.value("select name from channels where channel_id = $id", id=channel_id)
        count = db.value("select count(*) from transcripts where channel_id = $id", id=channel_id)
        video_ids = central_videos(db, channel_id, _VIDEOS_OF_A_CHANNEL)
        return _Subject("channel", channel_id, name, channel_id, video_ids, count, [])
    video = read_video(db, text)
    chapters = [
        {"start_s": said.start_s, "title": said.chapter, "url": video.link(said.start_s)}
        for said in video.paragraphs
        if said.chapter
    ]
    return _Subject("video", video.video_id, video.title, video.channel_id, [video.video_id], 1, chapters)


def _by_model(workspace: Workspace, subject: _Subject, hits: list[Hit], may_ask: bool) -> Answer | None:
    """The stored summary while its transcripts are unchanged, or else a new one."""
    model = workspace.settings.models.of("ask")
    with workspace.store.published() as db:
        hashes = db.column(f"select text_hash from transcripts where {one_of('video_id', subject.video_ids)}")
        input_hash = digest(sorted(hashes))
        for stored in db.rows("from summaries where subject_id = $id", id=subject.subject_id):
            if stored["input_hash"] == input_hash:
                citations = [stored_citation(citation) for citation in json.loads(stored["citations"])]
                return Answer("answer", stored["text"], citations, stored["dropped_count"])
        if model is None or not may_ask:
            return None
        transcripts = load_transcripts(db, subject.video_ids)
    if subject.kind == "video":
        passages = [transcripts[subject.subject_id].whole]
    else:
        passages = passages_around(hits, transcripts)
    written = answer_from(workspace, model, PROMPT, {"subject": subject.title}, passages, hits[:_PASSAGES_SHOWN])
    if written.kind == "no_answer":
        return as_passages(
            "The model found no main points. These are the most central passages.", hits[:_PASSAGES_SHOWN]
        )
    if written.kind == "answer":
        row = {
            "subject_id": subject.subject_id,
            "channel_id": subject.channel_id,
            "video_ids": subject.video_ids,
            "input_hash": input_hash,
            "model": model.model,
            "text": written.text,
            "citations": [asdict(citation) for citation in written.citations],
            "dropped_count": written.dropped_count,
            "written_at": now(),
        }
        with workspace.store.transaction() as db:
            db.upsert(SUMMARIES, [row])
    return written
