from collections.abc import Iterator, Sequence

from feed_assets.core.concurrency import in_threads
from feed_assets.core.faults import Fault
from feed_assets.core.settings.lens import HEARD_AT, Lens
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import ALL_CHANNELS, Item, Outcome, Stage, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Unanswered
from feed_assets.stages.relevance.scoring import KEYLESS_SCORER, PROMPT, Scores, by_embeddings, by_model
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.knowledge import RELEVANCE, VIDEO_VOICES
from feed_assets.store.tables.transcripts import QUARANTINE


def once_scored(workspace: Workspace) -> str:
    """A paid stage's `ready`: a transcript waits until the lens has had its say."""
    if not workspace.settings.lens.voices:
        return "true"
    return "(item_id in (select video_id from relevance) or item_id not in (select video_id from transcripts))"


class Relevance(Stage):
    """Each transcript's voices and score under the lens. Off-lens videos may go into quarantine."""

    name = "relevance"
    group = "knowledge"
    deps = ("transcripts",)
    tables = (RELEVANCE, VIDEO_VOICES, QUARANTINE)
    version = 2
    gate = PREFLIGHT
    off_reason = "no lens is set"

    def channels(self, workspace: Workspace) -> str:
        # When the lens is taken away, one more pass releases what it held.
        return ALL_CHANNELS if workspace.settings.lens.voices else "select distinct channel_id from relevance"

    def inputs(self, workspace: Workspace) -> str:
        has_lens = bool(workspace.settings.lens.voices)
        return f"select video_id as item_id, channel_id, text_hash as input_hash from transcripts where {has_lens}"

    def relevant_settings(self, workspace: Workspace) -> object:
        model = workspace.settings.models.of("relevance")
        return workspace.settings.lens.model_dump(), model and model.model

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        model = run.settings.models.of("relevance")
        with run.store.transaction() as db:
            rows = db.rows(
                "select video_id, videos.channel_id, title, text from transcripts join videos using (video_id) "
                f"where {one_of('video_id', ids(items))}"
            )
            released = set(db.column("select video_id from releases"))
        videos = {row["video_id"]: row for row in rows}

        def score(item: Item) -> Outcome:
            video, faults = videos[item.item_id], []
            try:
                scores = by_model(run, model, video) if model else by_embeddings(run, video)
            except Unanswered as error:
                scores, faults = (by_embeddings(run, video), [Fault(error.kind, f"{error}; scored keyless instead")])
            return _outcome(item, scores, run.settings.lens, item.item_id in released, faults)

        return in_threads(score, items, model.concurrency if model else 2)

    def facts(self, db: Session, channel_id: str) -> Row:
        return {"quarantined": db.value("select count(*) from quarantine where channel_id = $id", id=channel_id)}

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        settings = workspace.settings
        return PROMPT.forecast(settings.models.of("relevance"), jobs) if settings.lens.voices else None


def _outcome(item: Item, scores: Scores, lens: Lens, is_released: bool, faults: list[Fault]) -> Outcome:
    video = {"video_id": item.item_id, "channel_id": item.channel_id}
    voices: list[Row] = [
        {**video, "voice": voice.name, "strength": round(scores.strengths[voice.name], 3), "weight": voice.weight}
        for voice in lens.voices
    ]
    voices.sort(key=lambda row: -row["strength"])
    threshold = HEARD_AT if lens.min_strength is None else lens.min_strength
    # Weight ranks but never excludes, so a lightly weighted voice still belongs.
    heard = [row for row in voices if row["strength"] >= threshold and row["weight"]]
    top_weight = max(voice.weight for voice in lens.voices) or 1
    relevance = {
        **video,
        "voices": [row["voice"] for row in heard],
        "score": max(row["strength"] * row["weight"] / top_weight for row in heard or voices),
        "fidelity": round(scores.fidelity, 3),
        "scorer": scores.scorer,
    }
    # Keyless scores miss too many who belong to hide anyone unasked.
    may_hold = lens.min_strength is not None or scores.scorer != KEYLESS_SCORER
    reason = f"off lens: the closest voice is {voices[0]['voice']}, at {voices[0]['strength']} of {threshold}"
    if voices[0]["strength"] >= threshold:
        reason = f"off lens: the closest voice is {voices[0]['voice']}, whose weight is 0"
    held = [{**video, "reason": reason}] if may_hold and not heard and not is_released else []
    return Outcome(item, {RELEVANCE: [relevance], VIDEO_VOICES: voices, QUARANTINE: held}, faults=faults)
