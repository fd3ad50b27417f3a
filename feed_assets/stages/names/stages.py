from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from feed_assets.core.concurrency import chunks, in_threads
from feed_assets.core.settings.models import Model
from feed_assets.core.values import Row, now
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Stage, by_channel, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.services.chat import Unanswered
from feed_assets.stages.adverts.spans import ADVERTS_HASH, load_without_adverts
from feed_assets.stages.evidence.transcript import load_transcripts
from feed_assets.stages.names.candidates import candidate_rows, speaker_names
from feed_assets.stages.names.extraction import PROMPT, names_by_model
from feed_assets.stages.names.finding import Keyless
from feed_assets.stages.names.likeness import has_model
from feed_assets.stages.names.settling import Settler
from feed_assets.stages.relevance.stages import once_scored
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.stages.transcripts.timeline import Span, Timeline
from feed_assets.store.session import Session, grouped, one_of
from feed_assets.store.tables.knowledge import ENTITIES
from feed_assets.store.tables.names import NAME_CANDIDATES, NAME_CONTEXTS

# A candidate's hash covers its transcript and document. A retry, once a download works, changes only `retry_at`.
_CANDIDATES_DONE = """
    select video_id, channel_id, concat(input_hash, retry_at is null) as candidates_hash
    from work where stage = 'name_candidates' and state = 'done'
"""
# The channels whose evidence has changed since their names were judged.
_UNJUDGED = f"""
    select channel_id, bit_xor(md5_number(concat(video_id, candidates_hash)))::text as evidence_hash
    from ({_CANDIDATES_DONE}) group by channel_id
    except
    select channel_id, evidence_hash from name_contexts
"""
_UNNAMED = f"""
    select video_id, channel_id from ({_CANDIDATES_DONE})
    where video_id not in (select item_id from work where stage = 'entities' and state = 'done')
        and video_id not in (
            select video_id from entities where extractor not in ('rules', 'learned', 'vocabulary', 'settings')
        )
"""


class NameCandidates(Stage):
    """Each video's possible names, with the evidence for them. `entities` weighs a whole channel's together."""

    name = "name_candidates"
    group = "knowledge"
    deps = ("transcripts", "advert_spans", "relevance", "video_documents")
    tables = (NAME_CANDIDATES,)

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, transcripts.channel_id,
                concat(content_hash, adverts_hash, video_documents.text_hash) as input_hash
            from transcripts semi join active_videos using (video_id)
            left join video_documents using (video_id)
            left join {ADVERTS_HASH} using (video_id)
        """

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        these = one_of("video_id", ids(items))
        with run.store.transaction() as db:
            timelines = load_without_adverts(db, ids(items))
            cased = set(db.column(f"select video_id from transcripts where is_cased and {these}"))
            documents = db.pairs(f"select video_id, text from video_documents where {these}")
        keyless = run.shared(Keyless)
        is_equipped = keyless.has_vocabulary and has_model()

        def gather(item: Item) -> Outcome:
            document, timeline = documents.get(item.item_id) or "", timelines[item.item_id]
            rows = candidate_rows(
                _by_turn(timeline), item.item_id in cased, document, _speakers(timeline), keyless.vocabulary
            )
            outcome = Outcome(item, {NAME_CANDIDATES: _of_video(item.item_id, item.channel_id, rows)})
            if is_equipped:
                return outcome
            detail = "found by capitals alone, as a download failed"
            return Outcome(item, outcome.rows, detail=detail, retry_at=now() + timedelta(days=1))

        return in_threads(gather, items, 2)


class Entities(Stage):
    """The names in each transcript, with the times at which they are said."""

    name = "entities"
    group = "knowledge"
    deps = ("transcripts", "relevance", "name_candidates")
    tables = (ENTITIES,)
    version = 2
    gate = PREFLIGHT

    def inputs(self, workspace: Workspace) -> str:
        is_keyless = not workspace.settings.models.of("names")
        evidence = "candidates_hash, context_hash" if is_keyless else "null"
        return f"""
            select video_id as item_id, transcripts.channel_id,
                concat(content_hash, adverts_hash, {evidence}) as input_hash,
                candidates_hash is not null as has_candidates
            from transcripts semi join active_videos using (video_id)
            left join ({_CANDIDATES_DONE}) as candidates using (video_id)
            left join name_contexts using (video_id)
            left join {ADVERTS_HASH} using (video_id)
        """

    def ready(self, workspace: Workspace) -> str:
        return once_scored(workspace) if workspace.settings.models.of("names") else "has_candidates"

    def relevant_settings(self, workspace: Workspace) -> object:
        model = workspace.settings.models.of("names")
        return model and model.model, workspace.settings.names.model_dump()

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        return () if workspace.settings.models.of("names") else db.column(f"select channel_id from ({_UNJUDGED})")

    def prepare(self, run: Run) -> None:
        """A new video can change what others' names are. Their hashes then change, so they are done again."""
        if run.settings.models.of("names"):
            return
        with run.store.transaction() as db:
            unjudged = db.pairs(f"from ({_UNJUDGED}) where {_in_run(run)}")
        for channel_id, evidence_hash in unjudged.items():
            lexicon = run.shared(Keyless).lexicon(channel_id)
            with run.store.transaction() as db:
                channel = {"channel_id": channel_id, "evidence_hash": evidence_hash}
                hashes = lexicon.context_hashes(db).items()
                db.delete(NAME_CONTEXTS, "channel_id", [channel_id])
                db.upsert(NAME_CONTEXTS, [channel | {"video_id": v, "context_hash": hashed} for v, hashed in hashes])

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        if model := run.settings.models.of("names"):
            yield from _named_by_model(run, model, items)
            return
        for group in by_channel(items):
            rows = _keyless_rows(run, group[0].channel_id or "", ids(group))
            yield from (Outcome(item, {ENTITIES: rows[item.item_id]}) for item in group)

    def finish(self, run: Run) -> None:
        """A video that the model has not named, for whatever reason, has its keyless names meanwhile."""
        with run.store.transaction() as db:
            # No row of `work` stands for such names, so the engine wouldn't remove them.
            left_over = db.column(
                f"select distinct video_id from entities anti join ({self.inputs(run.workspace)}) "
                f"on video_id = item_id where {_in_run(run)}"
            )
            db.delete(ENTITIES, "video_id", left_over)
            unnamed = db.rows(f"{_UNNAMED} and {_in_run(run)}") if run.settings.models.of("names") else []
        for channel_id, videos in grouped(unnamed, "channel_id").items():
            for video_ids in chunks([video["video_id"] for video in videos], self.batch_size):
                rows = _keyless_rows(run, channel_id, video_ids)
                with run.store.transaction() as db:
                    db.delete(ENTITIES, "video_id", video_ids)
                    db.insert(ENTITIES, [row for video_id in video_ids for row in rows[video_id]])

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        return PROMPT.forecast(workspace.settings.models.of("names"), jobs)


def _keyless_rows(run: Run, channel_id: str, video_ids: Sequence[str]) -> dict[str, list[Row]]:
    with run.store.transaction() as db:
        timelines = load_without_adverts(db, video_ids)
    found = run.shared(Keyless).find(channel_id, {video_id: timelines[video_id].text for video_id in video_ids})
    return {
        video_id: _of_video(video_id, channel_id, run.shared(Settler).rows(mentions, people, timelines[video_id]))
        for video_id, (mentions, people) in found.items()
    }


def _named_by_model(run: Run, model: Model, items: Sequence[Item]) -> Iterator[Outcome]:
    with run.store.transaction() as db:
        transcripts = load_transcripts(db, ids(items))

    def ask(item: Item) -> Outcome:
        timeline = transcripts[item.item_id].timeline
        try:
            mentions = names_by_model(run, model, transcripts[item.item_id])
        except Unanswered as error:
            return Outcome.failed(item, error.kind, str(error))
        people = speaker_names(_speakers(timeline), run.shared(Keyless).vocabulary)
        rows = run.shared(Settler).rows(mentions, people, timeline)
        return Outcome(item, {ENTITIES: _of_video(item.item_id, item.channel_id, rows)})

    return in_threads(ask, items, model.concurrency)


def _by_turn(timeline: Timeline) -> str:
    """With a line break in place of the space between two speakers, as a turn starts a sentence."""
    return "\n".join(
        timeline.text[start:end].rstrip() for _, (start, end) in timeline.turns(Span(0, len(timeline.text)))
    )


def _speakers(timeline: Timeline) -> list[str]:
    return sorted(set(filter(None, timeline.speakers)))


def _of_video(video_id: str, channel_id: str | None, rows: Sequence[Row]) -> list[Row]:
    return [{"video_id": video_id, "channel_id": channel_id} | row for row in rows]


def _in_run(run: Run) -> str:
    return "true" if run.channel_ids is None else one_of("channel_id", run.channel_ids)
