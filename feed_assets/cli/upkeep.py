"""`feed init`, `doctor` and `forget`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from feed_assets.cli.app import TAKES_IDS, AsJson, InWarehouse, app, workspace_of
from feed_assets.cli.output import say, say_json, say_table, warn
from feed_assets.core.errors import FeedError


@app.command()
def init(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(help="The file to write. Default: ./feed.yaml.")] = None,
) -> None:
    """Write a feed.yaml in which every setting is explained."""
    from feed_assets.cli.reference import settings_template
    from feed_assets.core.files import write_whole

    path = Path(config or context.meta.get("config") or os.environ.get("FEED_CONFIG") or "feed.yaml")
    if path.exists():
        raise FeedError(f"{path} exists already, and was left as it is")
    write_whole(path, settings_template())
    say(f"Wrote {path}. Remove the # before a setting to change it.")


@app.command(cls=InWarehouse)
def doctor(
    context: typer.Context,
    live: Annotated[bool, typer.Option("--live", help="Also try YouTube and each configured service.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the settings, yt-dlp, the models and the warehouse. It spends nothing."""
    from feed_assets.core.secrets import redact
    from feed_assets.operations.doctor import examine

    results = [result | {"detail": redact(result["detail"])} for result in examine(workspace_of(context), live)]
    if as_json:
        say_json(results)
    else:
        say_table(list(results[0]), [list(result.values()) for result in results], width=400)
    if any(result["result"] == "failed" for result in results):
        raise typer.Exit(1)


@app.command(cls=InWarehouse, context_settings=TAKES_IDS)
def forget(
    context: typer.Context,
    what: Annotated[str, typer.Argument(metavar="CHANNEL|VIDEO", help="An id, link, @handle or channel name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a channel or a video for good. Later runs won't take it in again. Payments stay on record."""
    from feed_assets.operations import forget as erasure
    from feed_assets.operations.erasure.archive import erase_from_archive

    workspace = workspace_of(context)
    target, counts = erasure.preview(workspace, what)
    warn(f"This erases the {target.kind} {target.name} ({target.target_id}), and later runs won't bring it back:")
    warn("\n".join(f"  {count} {'row' if count == 1 else 'rows'} of {table}" for table, count in counts.items()))
    if own_tables := erasure.foreign_tables(workspace):
        warn(f"It also drops your own tables, as they may hold it: {', '.join(own_tables)}")
    copies = erasure.copies_left(workspace, target)
    for video_id, title in copies.items():
        warn(f"{title} has the same transcript, and stays. To erase it too: feed forget {video_id}")
    if not yes and not typer.confirm("Erase it?", err=True):
        warn("Nothing was erased.")
        raise typer.Exit(1)
    for path in erasure.forget(workspace, target.target_id):
        warn(f"{path} still names it. It isn't the warehouse's own, so it was left as it is.")
    erase_from_archive(workspace)
    if as_json:
        say_json({"kind": target.kind, "id": target.target_id, "rows": counts, "copies_left": list(copies)})
    else:
        say("Erased. Files that you exported or imported are untouched.")
