"""`feed claims`, `promote` and `submit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feed_assets.cli.app import AsJson, command
from feed_assets.cli.output import say, say_json, say_table
from feed_assets.core.errors import FeedError

if TYPE_CHECKING:
    from feed_assets.core.values import Row
    from feed_assets.engine.workspace import Workspace

_Retry = Annotated[bool, typer.Option("--retry", help="Try again what failed or got no clear answer.")]


def _report(rows: list["Row"], as_json: bool, if_none: str) -> None:
    if as_json:
        say_json(rows)
    elif rows:
        say_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        say(if_none)


def _require_podcasts(workspace: "Workspace") -> None:
    if not workspace.settings.claims.channels:
        raise FeedError("No channel has opted in. List some under claims.channels, or in a podcasts.yaml")


@command()
def claims(
    workspace: "Workspace",
    video: Annotated[list[str] | None, typer.Option(help="Only this episode.")] = None,
    reprocess: Annotated[bool, typer.Option("--reprocess", help="Do processed episodes again.")] = False,
    backlog: Annotated[bool, typer.Option("--backlog", help="Take backlog_batch_size episodes.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Write no page. Models are still called.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch the podcasts' new episodes, then extract, verify and place their claims."""
    from feed_assets.cli.driver import conclude, driving
    from feed_assets.engine.retry import redo, retry_unsettled
    from feed_assets.sources.registry import register, registered
    from feed_assets.sources.youtube.references import id_in
    from feed_assets.stages.claims.podcasts import podcasts_by_channel, required_model, unregistered_sources
    from feed_assets.stages.graph import routine
    from feed_assets.store.session import one_of

    _require_podcasts(workspace)
    required_model(workspace.settings, "claims")
    settings, store = workspace.settings, workspace.store
    video_ids = [id_in(text, "video") or text for text in video or ()]
    options = {
        "videos": video_ids or None,
        "max_episodes_per_run": settings.claims.backlog_batch_size if backlog else None,
    }
    stages = routine() | {"assertions", "verifications", "claim_topics"} | (set() if dry_run else {"ledger_pages"})
    with driving(workspace, claims=options) as driver:
        with store.transaction() as db:
            known = list(podcasts_by_channel(db, settings))
            sources = registered(db, known) + register(db, unregistered_sources(db, settings))
            if reprocess:
                redo(db, "assertions", known, video_ids)
                retry_unsettled(db, stages, known)
        driver.update(sources, stages)
        driver.update_warehouse(stages - {"vault"} if dry_run else stages)
        with store.transaction() as db:
            mine = one_of("channel_id", podcasts_by_channel(db, settings))
            which = f"{mine} and {one_of('video_id', video_ids)}" if video_ids else mine
            episodes = db.rows(f"from episode_status where {which} order by episode_date desc, video_id")
            report = {
                "episodes": episodes,
                "claims": db.pairs(f"select status, count(*) from assertions where {which} group by all order by all"),
                "suggested_pages": db.column("select topic from suggested_pages order by claim_count desc, topic"),
            }
            is_gated = db.value(
                f"select count(*) from channels anti join cleared_channels using (channel_id) where {mine}"
            )
        failures = driver.failures(sources, stages)
    if unknown := set(video_ids) - {episode["video_id"] for episode in episodes}:
        raise FeedError(f"No podcast that opted in has a transcript of {', '.join(sorted(unknown))}")
    if as_json:
        say_json(report)
    else:
        _say_claims(report, bool(is_gated))
    conclude(failures, bool(is_gated))


def _say_claims(report: "Row", is_gated: bool) -> None:
    columns = ["video_id", "title", "episode_date", "status", "claim_count"]
    say_table(columns, [[episode[name] for name in columns] for episode in report["episodes"][:50]])
    say(f"Claims: {', '.join(f'{count} {status}' for status, count in report['claims'].items()) or 'none'}.")
    if report["suggested_pages"]:
        say(f"Suggested new pages: {', '.join(report['suggested_pages'][:20])}")
    if is_gated:
        say("The gate holds a podcast back. `feed status` says why.")


@command()
def promote(
    workspace: "Workspace",
    pages_dir: Annotated[Path | None, typer.Option(help="The curated pages, if a podcast names none.")] = None,
    proposals_dir: Annotated[Path | None, typer.Option(help="Where dossiers go.")] = None,
    working_graph_dir: Annotated[Path | None, typer.Option(help="Where rejected topics' news pages go.")] = None,
    limit: Annotated[int | None, typer.Option(help="At most so many topics, largest first.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the candidates; no network, no writes.")] = False,
    retry: _Retry = False,
    as_json: AsJson = False,
) -> None:
    """Draft and judge an edit for each topic that has enough evidence. No curated page is changed."""
    from feed_assets.cli.driver import conclude, driving
    from feed_assets.stages.claims.podcasts import podcasts_by_channel
    from feed_assets.stages.claims.promotion import candidates, retry_deferred

    _require_podcasts(workspace)
    if dry_run:
        with workspace.store.published() as db:
            topics = candidates(db, workspace.settings, pages_dir)[:limit]
        rows = [{key: topic[key] for key in ("topic", "claim_count", "episode_count", "page")} for topic in topics]
        _report(rows, as_json, "No topic has enough evidence yet.")
        return
    folders = {"ontology_dir": pages_dir, "proposals_dir": proposals_dir, "working_graph_dir": working_graph_dir}
    options: Row = {name: path and str(path.resolve()) for name, path in folders.items()}
    stages = {"claim_topics", "dossiers"}
    with driving(workspace, claims=options | {"max_topics_per_run": limit}) as driver:
        with workspace.store.transaction() as db:
            channel_ids = list(podcasts_by_channel(db, workspace.settings))
            if retry:
                retry_deferred(db)
        driver.update_channels(channel_ids, stages)
        driver.update_warehouse(stages)
        with workspace.store.transaction() as db:
            rows = db.rows(
                "select topic, status, array_to_string(reasons, '; ') as reasons, path from dossiers order by all"
            )
        failures = driver.failures(None, stages)
    _report(rows, as_json, "No topic has enough evidence yet.")
    conclude(failures)


@command()
def submit(workspace: "Workspace", retry: _Retry = False, as_json: AsJson = False) -> None:
    """Hand surviving dossiers to your governed queue, once each."""
    from feed_assets.cli.driver import conclude, driving
    from feed_assets.stages.claims.submission import retry_unsent

    _require_podcasts(workspace)
    if not (workspace.settings.claims.submit_command or workspace.settings.claims.submit_url):
        raise FeedError("No queue is set. Give claims.submit_command or claims.submit_url")
    with driving(workspace) as driver:
        if retry:
            with workspace.store.transaction() as db:
                retry_unsent(db)
        driver.update_warehouse({"submissions"})
        with workspace.store.transaction() as db:
            rows = db.rows(
                """
                select topic, coalesce(submissions.status, 'waiting') as status,
                    coalesce(submissions.detail, work.detail) as detail
                from dossiers left join submissions using (proposal_key)
                left join work on work.stage = 'submissions' and work.item_id = dossiers.proposal_key
                where dossiers.status = 'candidate_survivor' order by topic
                """
            )
        failures = driver.failures(None, {"submissions"})
    _report(rows, as_json, "No dossier has survived yet. `feed promote` makes them.")
    conclude(failures)
