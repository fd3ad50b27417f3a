"""Extracting, promoting and submitting claims. Each returns its report and its failures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row
from feed_assets.engine.cost import Cost, total
from feed_assets.engine.retry import redo
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.retry import retry, retry_deferred
from feed_assets.operations.updater import Updater
from feed_assets.services.ledger import without_spending
from feed_assets.sources.connectors import identify
from feed_assets.sources.registry import Source, deactivate, register, registered
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets.stages.claims.podcasts import page_folders, podcasts_by_channel, required_model, unregistered_sources
from feed_assets.stages.claims.promotion import candidates
from feed_assets.stages.claims.submission import retry_unsent
from feed_assets.stages.gate.forecast import forecast, forecast_columns
from feed_assets.stages.graph import routine, stages
from feed_assets.store.session import Session, one_of


def require_podcasts(settings: Settings) -> None:
    if not settings.claims.channels:
        raise FeedError("No channel has opted in. List some under claims.channels, or in a podcasts.yaml")


@dataclass(frozen=True)
class ClaimsOptions:
    reprocess: bool = False
    retry: bool = False
    # Have a model rule on the claims that version 1 stored.
    confirm: bool = False
    # Do only what is free, and write no pages.
    is_dry_run: bool = False
    lists_channels: bool = True


def episodes_in_files(updater: Updater, files: Sequence[Path]) -> list[str]:
    """Takes the files in if they are new. One that isn't found from here is looked for in each output_dir."""
    settings, store = updater.run.settings, updater.run.store
    paths = [_episode_file(file, settings) for file in files]
    with store.transaction() as db:
        folders = register(db, page_folders(settings))
    refresh(updater.run, folders, False)
    with store.transaction() as db:
        new = register(db, [Source(*identify(str(path))) for path in paths if not _episode_in(db, path)])
    refresh(updater.run, new, False)
    with store.transaction() as db:
        video_ids = {path: _episode_in(db, path) for path in paths}
        podcasts = one_of("channel_id", podcasts_by_channel(db, settings))
        episodes = set(db.column(f"select video_id from videos where {podcasts}"))
        for source in new:
            if video_ids.get(Path(source.ref)) not in episodes:
                deactivate(db, source.ref)
    for path, video_id in video_ids.items():
        if video_id is None:
            raise FeedError(f"{path} is not one episode's transcript; `feed run` on it says why")
        if video_id not in episodes:
            raise FeedError(f"{path} belongs to no podcast that opted in. Put it in a podcast's output_dir")
    return list(filter(None, video_ids.values()))


def _episode_file(file: Path, settings: Settings) -> Path:
    folders = [Path(), *(podcast.output_dir or settings.claims.output_dir for podcast in settings.claims.channels)]
    for folder in folders:
        if (folder / file).is_file():
            return (folder / file).resolve()
    raise FeedError(f"There is no file {file}, here or in a podcast's output_dir")


def _episode_in(db: Session, path: Path) -> str | None:
    known = "select video_id, path from source_files union all select video_id, path from transcript_pages"
    video_ids = db.column(f"select video_id from ({known}) where path = $path and video_id not null", path=str(path))
    return next(iter(video_ids), None)


def extract_claims(updater: Updater, options: ClaimsOptions) -> tuple[Row, list[Row]]:
    settings, store = updater.run.settings, updater.run.store
    video_ids = settings.claims.videos
    names = routine() | {"assertions", "verifications", "claim_topics", "ledger_pages", "transcript_pages"}
    if options.is_dry_run:
        if (options.reprocess or options.confirm) and not required_model(settings, "claims").is_free:
            raise FeedError("--reprocess and --confirm mark episodes to be bought, so they can't go with --dry-run")
        updater = replace(updater, run=without_spending(updater.run))
        names -= {"ledger_pages", "transcript_pages", "vault"}
    with store.transaction() as db:
        known = list(podcasts_by_channel(db, settings))
        # Pages go first, so that no transcript is fetched that one of them holds.
        sources = register(db, page_folders(settings)) + registered(db, known)
        if options.lists_channels:
            sources += register(db, unregistered_sources(db, settings))
        sources = [s for s in {s.source_id: s for s in sources}.values() if options.lists_channels or not s.is_live]
        _make_due(db, settings, known, options)
        if options.reprocess or options.retry:
            retry(db, names, known)
    costs: dict[str, Cost] = {}
    if options.is_dry_run:
        costs = _costs_left(updater, sources)
        names -= costs.keys()
    updater.update(sources, names)
    if not options.lists_channels:
        updater.update_channels(known, names)
    updater.update_warehouse(names)
    with store.transaction() as db:
        report = _claims_report(db, list(podcasts_by_channel(db, settings)), video_ids)
    if unknown := set(video_ids) - {episode["video_id"] for episode in report["episodes"]}:
        raise FeedError(f"No podcast that opted in has a transcript of {', '.join(sorted(unknown))}")
    return report | forecast_columns(costs), updater.failures(sources, names)


def _costs_left(updater: Updater, sources: Sequence[Source]) -> dict[str, Cost]:
    """By paid stage, for all the podcasts, which are listed first."""
    run = updater.run
    updater.update(sources, {"catalogue_snapshots"})
    with run.store.transaction() as db:
        channel_ids = podcasts_by_channel(db, run.settings)
    costs: dict[str, Cost] = {}
    for channel_id in channel_ids:
        for stage, cost in forecast(run.workspace, stages().values(), channel_id).items():
            costs[stage] = total([costs.get(stage, Cost()), cost])
    return costs


def _make_due(db: Session, settings: Settings, channel_ids: list[str], options: ClaimsOptions) -> None:
    video_ids = settings.claims.videos
    chosen = one_of("video_id", video_ids) if video_ids else one_of("channel_id", channel_ids)
    if options.reprocess:
        redo(db, "assertions", channel_ids, video_ids)
        model = required_model(settings, "claims").model
        db.execute(f"delete from model_readings where task = 'claims' and {chosen} and model <> $model", model=model)
        db.execute(f"delete from claim_rulings where {chosen} and model <> $model", model=model)
    if options.confirm:
        unconfirmed = f"task = 'claims' and is_from_version_1 and {chosen}"
        redo(db, "assertions", [], db.column(f"select video_id from model_readings where {unconfirmed}"))
        db.execute(f"update model_readings set is_from_version_1 = false where {unconfirmed}")


def _claims_report(db: Session, channel_ids: list[str], video_ids: list[str]) -> Row:
    mine = one_of("channel_id", channel_ids)
    which = f"{mine} and {one_of('video_id', video_ids)}" if video_ids else mine
    return {
        "episodes": db.rows(f"from episode_status where {which} order by episode_date desc, video_id"),
        "claims": db.pairs(f"select status, count(*) from assertions where {which} group by all order by all"),
        "rejected": db.pairs(
            f"select reason_code, count(*) from rejected_claims where {which} group by all order by all"
        ),
        "unconfirmed_count": db.value(f"select count(*) from claim_evidence where {which} and not is_confirmed"),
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
