"""Extracting, promoting and submitting claims. Each returns its report and its failures."""

from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row
from feed_assets.engine.retry import redo
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.retry import retry, retry_deferred
from feed_assets.operations.updater import Updater
from feed_assets.sources.registry import register, registered
from feed_assets.stages.claims.podcasts import podcasts_by_channel, unregistered_sources
from feed_assets.stages.claims.promotion import candidates
from feed_assets.stages.claims.submission import retry_unsent
from feed_assets.stages.graph import routine
from feed_assets.store.session import Session, one_of


def require_podcasts(settings: Settings) -> None:
    if not settings.claims.channels:
        raise FeedError("No channel has opted in. List some under claims.channels, or in a podcasts.yaml")


def extract_claims(updater: Updater, reprocess: bool, writes_pages: bool, is_retry: bool) -> tuple[Row, list[Row]]:
    settings, store = updater.run.settings, updater.run.store
    video_ids = settings.claims.videos
    names = routine() | {"assertions", "verifications", "claim_topics", "ledger_pages"}
    if not writes_pages:
        names -= {"ledger_pages", "vault"}
    with store.transaction() as db:
        known = list(podcasts_by_channel(db, settings))
        sources = registered(db, known) + register(db, unregistered_sources(db, settings))
        if reprocess:
            redo(db, "assertions", known, video_ids)
        if reprocess or is_retry:
            retry(db, names, known)
    updater.update(sources, names)
    updater.update_warehouse(names)
    with store.transaction() as db:
        report = _claims_report(db, list(podcasts_by_channel(db, settings)), video_ids)
    if unknown := set(video_ids) - {episode["video_id"] for episode in report["episodes"]}:
        raise FeedError(f"No podcast that opted in has a transcript of {', '.join(sorted(unknown))}")
    return report, updater.failures(sources, names)


def _claims_report(db: Session, channel_ids: list[str], video_ids: list[str]) -> Row:
    mine = one_of("channel_id", channel_ids)
    which = f"{mine} and {one_of('video_id', video_ids)}" if video_ids else mine
    return {
        "episodes": db.rows(f"from episode_status where {which} order by episode_date desc, video_id"),
        "claims": db.pairs(f"select status, count(*) from assertions where {which} group by all order by all"),
        "suggested_pages": db.column("select topic from suggested_pages order by claim_count desc, topic"),
        "gated": db.column(
            f"select channel_id from channels anti join cleared_channels using (channel_id) where {mine}"
        ),
    }


def promotion_candidates(workspace: Workspace, pages_dir: Path | None, limit: int | None) -> list[Row]:
    with workspace.store.published() as db:
        topics = candidates(db, workspace.settings, pages_dir)[:limit]
    return [{key: topic[key] for key in ("topic", "claim_count", "episode_count", "page")} for topic in topics]


def promote_topics(updater: Updater, is_retry: bool) -> tuple[list[Row], list[Row]]:
    store, names = updater.run.store, {"claim_topics", "dossiers"}
    with store.transaction() as db:
        channel_ids = list(podcasts_by_channel(db, updater.run.settings))
        if is_retry:
            retry_deferred(db)
    updater.update_channels(channel_ids, names)
    updater.update_warehouse(names)
    with store.transaction() as db:
        rows = db.rows(
            "select topic, status, array_to_string(reasons, '; ') as reasons, path from dossiers order by all"
        )
    return rows, updater.failures(None, names)


def submit_dossiers(updater: Updater, is_retry: bool) -> tuple[list[Row], list[Row]]:
    store, claims = updater.run.store, updater.run.settings.claims
    if not (claims.submit_command or claims.submit_url):
        raise FeedError("No queue is set. Give claims.submit_command or claims.submit_url")
    if is_retry:
        with store.transaction() as db:
            retry_unsent(db)
    updater.update_warehouse({"submissions"})
    with store.transaction() as db:
        rows = db.rows(
            """
            select topic, coalesce(submissions.status, 'waiting') as status,
                coalesce(submissions.detail, work.detail) as detail
            from dossiers left join submissions using (proposal_key)
            left join work on work.stage = 'submissions' and work.item_id = dossiers.proposal_key
            where dossiers.status = 'candidate_survivor' order by topic
            """
        )
    return rows, updater.failures(None, {"submissions"})
