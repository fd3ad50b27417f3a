"""`feed backup` and `feed restore`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, workspace_of
from feed_assets.cli.output import say, say_json, warn


@app.command(cls=InWarehouse)
def backup(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(help="A new folder. Default: ./feed-backup-DATE-TIME (UTC).")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the warehouse's data into a folder. Runs and the UI may go on meanwhile."""
    from feed_assets.core.files import MEGABYTE
    from feed_assets.core.values import now
    from feed_assets.operations.backups.backup import back_up

    folder = (folder or Path(f"feed-backup-{now():%Y-%m-%d-%H%M%S}")).expanduser().resolve()
    back_up(workspace_of(context).store, folder)
    size = sum(path.stat().st_size for path in folder.iterdir())
    if as_json:
        say_json({"folder": folder, "bytes": size})
    else:
        say(f"Backed up to {folder} ({size / MEGABYTE:,.1f} MB).")


@app.command(cls=InWarehouse)
def restore(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="What `feed backup` wrote, or a copy of a warehouse's private/.")],
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Go back to a backup. What was paid for or forgotten since then stays so."""
    from feed_assets.operations.backups import restore as restoring

    workspace = workspace_of(context)
    database = restoring.find_backup(workspace, folder.expanduser().resolve())

    def confirm(question: str) -> None:
        if not yes and not typer.confirm(question, err=True):
            warn("Nothing was changed.")
            raise typer.Exit(1)

    if workspace.store.databases() and not yes:
        warn(f"This replaces {workspace.root} with the backup in {database.parent}.")
        warn("Payments, erasures, overrides and removals of sources since the backup are kept.")
        warn("Other changes are undone, such as sources added and captions fetched for free.")
        confirm("Restore it?")
    anyway = "Payments since the backup will leave the ledger, and what was forgotten since will return. Go on?"
    restored = restoring.restore(workspace, database, before_losing_records=lambda: confirm(anyway))
    if as_json:
        say_json(asdict(restored))
    else:
        say(f"Restored. Videos: {restored.video_count}. `feed run` brings them up to date.")
        if restored.kept_payment_count is None:
            say("No newer warehouse could be read here, so later payments and erasures are unknown.")
        else:
            say(f"Later payments kept: {restored.kept_payment_count}. Later erasures applied: {restored.erased_count}.")
    for problem in restored.index_problems:
        warn(f"The search index isn't whole until the next `feed run`, as restoring buys nothing: {problem}")
    if restored.index_problems:
        raise typer.Exit(1)
