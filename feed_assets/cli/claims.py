"""`feed claims`, `promote` and `submit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, workspace_of
from feed_assets.cli.output import say, say_json, say_table

_Retry = Annotated[bool, typer.Option("--retry", help="Try again what failed or got no clear answer.")]


def _report(rows: list[dict[str, Any]], as_json: bool, if_none: str) -> None:
    if as_json:
        say_json(rows)
    elif rows:
        say_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        say(if_none)


@app.command(cls=InWarehouse)
def claims(
    context: typer.Context,
    video: Annotated[list[str] | None, typer.Option(help="Only this episode.")] = None,
    file: Annotated[list[Path] | None, typer.Option(help="Only the episode in this transcript file.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Have the model check claims stored by 0.1.")] = False,
    reprocess: Annotated[bool, typer.Option("--reprocess", help="Have a new model read old episodes.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try failed episodes and claims now.")] = False,
    backlog: Annotated[bool, typer.Option("--backlog", help="Take claims.backlog_batch_size episodes.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Buy nothing, write no pages, and give the cost.")] = False,
    as_json: AsJson = False,
) -> None:
    """Extract checked claims from new episodes.

    It reads the channels under `claims` in the settings with your language model, and files each claim by topic.
    """
    from feed_assets.cli.reports import conclude
    from feed_assets.cli.updating import updating
    from feed_assets.operations.claims import ClaimsOptions, episodes_in_files, extract_claims, require_podcasts
    from feed_assets.sources.connectors import bare_ref
    from feed_assets.stages.claims.podcasts import required_model

    workspace = workspace_of(context)
    require_podcasts(workspace.settings)
    required_model(workspace.settings, "claims")
    video_ids = [bare_ref(text, "video") for text in video or ()]
    if file:
        with updating(workspace) as updater:
            video_ids += episodes_in_files(updater, file)
    options = {
        "videos": video_ids or None,
        "max_episodes_per_run": workspace.settings.claims.backlog_batch_size if backlog else None,
    }
    with updating(workspace, claims=options) as updater:
        how = ClaimsOptions(reprocess, retry, confirm, is_dry_run=dry_run, lists_channels=not file)
        report, failures = extract_claims(updater, how)
    if as_json:
        say_json(report)
    else:
        _say_claims(report)
    conclude(failures, bool(report["gated"]))


def _say_claims(report: dict[str, Any]) -> None:
    columns = ["video_id", "title", "episode_date", "status", "claim_count"]
    say_table(columns, [[episode[name] for name in columns] for episode in report["episodes"][:50]])
    say(f"Claims: {', '.join(f'{count} {status}' for status, count in report['claims'].items()) or 'none'}.")
    if report["rejected"]:
        counts = ", ".join(f"{count} {code.replace('_', ' ')}" for code, count in report["rejected"].items())
        say(f"Not kept: {counts}. They are in rejected_claims.")
    if count := report["unconfirmed_count"]:
        say(f"Only code has checked {count} of the claims. `feed claims --confirm` asks the model, which may cost.")
    if report["suggested_pages"]:
        say(f"Suggested new pages: {', '.join(report['suggested_pages'][:20])}")
    if report["expected_usd"]:
        say(f"Nothing was bought. All the episodes that are left would cost about ${report['expected_usd']:.4f}.")
    if report["gated"]:
        say("The gate holds a podcast back. `feed status` says why.")


@app.command(cls=InWarehouse)
def promote(
    context: typer.Context,
    pages_dir: Annotated[Path | None, typer.Option(help="Your knowledge base, if the settings name none.")] = None,
    proposals_dir: Annotated[Path | None, typer.Option(help="Where dossiers go.")] = None,
    working_graph_dir: Annotated[Path | None, typer.Option(help="Where evidence for rejected drafts goes.")] = None,
    limit: Annotated[int | None, typer.Option(help="At most so many topics, largest first.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the topics. No model is called.")] = False,
    retry: _Retry = False,
    as_json: AsJson = False,
) -> None:
    """Draft edits to your knowledge base from claims.

    Each topic with enough evidence gets a dossier: a drafted edit and a model's judgement of it. Your own pages aren't
    changed.
    """
    from feed_assets.cli.reports import conclude
    from feed_assets.cli.updating import updating
    from feed_assets.operations.claims import promote_topics, promotion_candidates, require_podcasts

    workspace = workspace_of(context)
    require_podcasts(workspace.settings)
    if dry_run:
        _report(promotion_candidates(workspace, pages_dir, limit), as_json, "No topic has enough evidence yet.")
        return
    folders = {"ontology_dir": pages_dir, "proposals_dir": proposals_dir, "working_graph_dir": working_graph_dir}
    options: dict[str, Any] = {name: path and str(path.resolve()) for name, path in folders.items()}
    with updating(workspace, claims=options | {"max_topics_per_run": limit}) as updater:
        rows, failures = promote_topics(updater, retry)
    _report(rows, as_json, "No topic has enough evidence yet.")
    conclude(failures)


@app.command(cls=InWarehouse)
def submit(context: typer.Context, retry: _Retry = False, as_json: AsJson = False) -> None:
    """Send the drafted edits that passed to your review queue. Each is sent once."""
    from feed_assets.cli.reports import conclude
    from feed_assets.cli.updating import updating
    from feed_assets.operations.claims import require_podcasts, submit_dossiers

    workspace = workspace_of(context)
    require_podcasts(workspace.settings)
    with updating(workspace) as updater:
        rows, failures = submit_dossiers(updater, retry)
    _report(rows, as_json, "No dossier has survived yet. `feed promote` makes them.")
    conclude(failures)
