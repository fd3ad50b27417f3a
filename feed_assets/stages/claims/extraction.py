"""Claims from one episode, each backed by words that are really in its transcript."""

from collections.abc import Collection, Iterator, Sequence

from feed_assets.core.concurrency import in_threads
from feed_assets.core.faults import NOTICES, FaultKind
from feed_assets.core.values import now
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.failures import HALT_PREFIX
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State, by_channel, ids
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.adverts.spans import ADVERTS_HASH
from feed_assets.stages.catalogue.stages import VideoDetails
from feed_assets.stages.claims.podcasts import ClaimsStage, opted_in, required_model
from feed_assets.stages.relevance.stages import once_scored
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.claims import CLAIM_EVIDENCE, REJECTED_CLAIMS

_AWAITS_DATE = "an episode waits for its date, as video_details failed; to go without, set youtube.enrich: false"


class Assertions(ClaimsStage):
    """Claims in each episode of the channels that opted in, each with its quote, time and link."""

    name = "assertions"
    deps = ("transcripts", "advert_spans", "relevance")
    tables = (CLAIM_EVIDENCE, REJECTED_CLAIMS)
    unit = "episodes"
    version = 2
    gate = PREFLIGHT

    def inputs(self, workspace: Workspace) -> str:
        return f"""
            select video_id as item_id, videos.channel_id, focus, url, -coalesce(epoch(published_at), 0) as priority,
                concat(content_hash, adverts_hash, focus, url) as input_hash
            from active_videos as videos join transcripts using (video_id)
            left join {ADVERTS_HASH} using (video_id)
            join ({opted_in(workspace.settings)}) as podcasts on podcasts.channel_id = videos.channel_id
        """

    def ready(self, workspace: Workspace) -> str:
        chosen = workspace.settings.claims.videos
        return f"{once_scored(workspace)} and {one_of('item_id', chosen) if chosen else 'true'}"

    def relevant_settings(self, workspace: Workspace) -> object:
        # Not the model: naming a new one must not buy the whole backlog again. `--reprocess` does that.
        return workspace.settings.claims.min_confidence, workspace.settings.claims.max_assertions_per_episode

    def within_run_limit(self, run: Run, items: Sequence[Item]) -> Sequence[Item]:
        """Checking stored replies again is free, so it doesn't count."""
        read = _already_read(run, items)
        unread = [item for item in items if item.item_id not in read]
        limited = [item for due in by_channel(unread) for item in due[: run.settings.claims.max_episodes_per_run]]
        return [item for item in items if item.item_id in read] + limited

    def process(self, run: Run, items: Sequence[Item]) -> Iterator[Outcome]:
        from feed_assets.services.chat import Unanswered
        from feed_assets.stages.claims.finding import claims_in
        from feed_assets.stages.evidence.transcript import load_transcripts

        model = required_model(run.settings, "claims")
        undated = _awaiting_dates(run, items) - _already_read(run, items)

        def extract(item: Item) -> Outcome:
            if item.item_id in undated:
                return Outcome(item, state=State.BLOCKED, detail=_AWAITS_DATE, retry_at=now())
            with run.store.transaction() as db:
                transcript = load_transcripts(db, [item.item_id])[item.item_id]
            try:
                kept, rejected = claims_in(run, model, transcript, item.row["focus"])
            except Unanswered as error:
                return Outcome.failed(item, error.kind, str(error))
            return Outcome(item, {CLAIM_EVIDENCE: kept, REJECTED_CLAIMS: rejected})

        return in_threads(extract, items, model.concurrency)

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        return db.column("select distinct channel_id from claim_evidence anti join claim_wordings using (fingerprint)")

    def finish(self, run: Run) -> None:
        from feed_assets.stages.claims.wording import link_wordings

        with run.store.transaction() as db:
            link_wordings(db)

    def forecast(self, workspace: Workspace, channel_id: str, jobs: Sequence[Job]) -> Cost | None:
        if not self.covers(workspace, channel_id):
            return None
        from feed_assets.stages.claims.finding import forecast

        return forecast(workspace.settings, jobs)


def _already_read(run: Run, items: Sequence[Item]) -> set[str]:
    from feed_assets.stages.evidence.reading import answers_brief, stored_readings

    with run.store.transaction() as db:
        readings = stored_readings(db, "claims", ids(items))
    return {
        item.item_id
        for item in items
        if item.item_id in readings and answers_brief(readings[item.item_id], {"focus": item.row["focus"]})
    }


def _awaiting_dates(run: Run, items: Sequence[Item]) -> set[str]:
    """An episode is read only once, and "last year" needs its date. So it waits while that may yet be fetched."""
    with run.store.transaction() as db:
        return set(
            db.column(
                f"""
                select videos.video_id from videos
                join failures on failures.item_id in (videos.video_id, $halt || videos.channel_id)
                where stage = 'video_details' and not {one_of("kind", [*NOTICES, FaultKind.MISSING_FIELDS])}
                    and (published_at is null or is_published_at_approximate)
                    and videos.channel_id in ({VideoDetails().channels(run.workspace)})
                    and {one_of("videos.video_id", ids(items))}
                """,
                halt=HALT_PREFIX,
            )
        )
