"""A model reads a whole transcript once. A new title, prompt or caption parser never buys the reading again."""

from collections.abc import Callable, Collection
from typing import Generic, NamedTuple

from feed_assets.core.settings.models import Model, Task
from feed_assets.core.values import Row, digest
from feed_assets.engine.run import Run
from feed_assets.services.chat import Chat, Prompt, Reply, question_key, stored_reply
from feed_assets.stages.evidence.parts import ask_until_it_fits, passage_halves, windows
from feed_assets.stages.evidence.transcript import Passage, Transcript
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.readings import MODEL_READINGS


class Reading(NamedTuple, Generic[Reply]):
    replies: list[Reply]
    is_from_version_1: bool = False


def read_transcript(
    run: Run,
    model: Model,
    prompt: Prompt[Reply],
    transcript: Transcript,
    brief: Row,
    *,
    by_any_model: bool = False,
    fits_brief: Callable[[Reply], bool] = lambda reply: True,
) -> Reading[Reply]:
    """A reply for each window. `brief` is what the user asks for, such as a focus; a new one is a new reading.

    Version 1 didn't record the brief. Its replies are taken to answer this one if they pass `fits_brief`.
    """
    with run.store.transaction() as db:
        earlier = stored_readings(db, prompt.task, [transcript.video_id]).get(transcript.video_id)
    if earlier and answers_brief(earlier, brief) and (by_any_model or earlier["model"] == model.model):
        replies = [stored_reply(prompt, reply["outcome"], reply["content"]) for reply in earlier["replies"]]
        if earlier["brief_hash"] or all(map(fits_brief, replies)):
            _record(run, prompt.task, transcript, brief, earlier)
            return Reading(replies, earlier["is_from_version_1"])

    def ask(sized: Prompt[Reply], window: Passage) -> tuple[str, Reply]:
        data = brief | transcript.about() | {"transcript": window.with_speakers()}
        reply = run.shared(Chat).ask(model, sized, data, transcript.channel_id, [transcript.video_id])
        return question_key(model, sized, data), reply

    answered = [
        answer
        for window in windows(transcript.whole, model.window_characters)
        for answer in ask_until_it_fits(ask, prompt, window, passage_halves)
    ]
    new = {"model": model.model, "reply_hashes": [key for key, _ in answered], "is_from_version_1": False}
    _record(run, prompt.task, transcript, brief, new)
    return Reading([reply for _, reply in answered])


def stored_readings(db: Session, task: Task, video_ids: Collection[str]) -> dict[str, Row]:
    """By video, those that are of its present transcript and still have all their replies."""
    rows = db.rows(
        f"""
        select readings.*, replies
        from model_readings as readings
        join transcripts using (video_id)
        join (
            select video_id, list({{outcome: outcome, content: content}} order by place) as replies
            from (
                select video_id, unnest(reply_hashes) as input_hash, generate_subscripts(reply_hashes, 1) as place
                from model_readings where task = $task and {one_of("video_id", video_ids)}
            )
            join model_replies using (input_hash)
            group by video_id
        ) using (video_id)
        where readings.task = $task and len(replies) = len(reply_hashes) and (
            readings.text_hash in (transcripts.text_hash, transcripts.uncorrected_text_hash)
            or readings.observation_id = transcripts.observation_id
        )
        """,
        task=task,
    )
    return {row["video_id"]: row for row in rows}


def answers_brief(reading: Row, brief: Row) -> bool:
    return reading["brief_hash"] in (None, digest(brief))


def _record(run: Run, task: Task, transcript: Transcript, brief: Row, reading: Row) -> None:
    row = {name: reading[name] for name in ("model", "reply_hashes", "is_from_version_1")}
    row |= {"video_id": transcript.video_id, "channel_id": transcript.channel_id, "task": task}
    row |= {"brief_hash": digest(brief), "text_hash": transcript.text_hash, "observation_id": transcript.observation_id}
    if any(reading.get(name) != value for name, value in row.items()):
        with run.store.transaction() as db:
            db.upsert(MODEL_READINGS, [row])
