"""`feed status`."""

from pathlib import Path
from typing import Annotated

import typer

from feed_assets.cli.app import AsJson, InWarehouse, app, warehouse_of, workspace_of
from feed_assets.cli.output import say_json, warn
from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row

_WORDS = "A channel's id, @handle or name. With --html, then the file to write; else ./status.html."


@app.command(cls=InWarehouse)
def status(
    context: typer.Context,
    words: Annotated[list[str] | None, typer.Argument(metavar="[CHANNEL] [FILE]", help=_WORDS)] = None,
    html: Annotated[bool, typer.Option("--html", help="Write one self-contained page with plots.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show each channel's state, any problems, and the spend."""
    from feed_assets.cli.status_report import say_status
    from feed_assets.engine.run import publish_changes

    workspace, words = workspace_of(context), list(words or ())
    publish_changes(workspace.store)
    page = Path("status.html")
    if html and words and not _is_channel(context, words[-1]):
        page = Path(words.pop())
    if len(words) > 1:
        raise FeedError("Give one channel at most, in quotes if its name has spaces. Only --html writes a file")
    channel = words[0] if words else None
    if html:
        if page.exists() and page.suffix.lower() not in (".html", ".htm") and not _is_page(page):
            raise FeedError(f"{page} exists and is not a web page, so it was left as it is")
        warehouse_of(context).export_status_page(page, channel)
        warn(f"Wrote {page}")
    if as_json:
        say_json(_read_status(context, channel))
    elif not html:
        say_status(_read_status(context, channel), with_stages=bool(channel))


def _read_status(context: typer.Context, channel: str | None) -> Row:
    if channel:
        return warehouse_of(context).status(channel)
    # Not through `Warehouse`, which takes longer to import than this takes to run.
    from feed_assets.reading.status import warehouse_status

    workspace = workspace_of(context)
    with workspace.store.published() as db:
        return warehouse_status(db, workspace.settings.budget.month_usd)


def _is_channel(context: typer.Context, word: str) -> bool:
    from feed_assets.sources.lookup import find_channel

    with workspace_of(context).store.published() as db:
        return word.startswith("@") or find_channel(db, word) is not None


def _is_page(path: Path) -> bool:
    """An earlier page, or the empty file that `mktemp` leaves."""
    with path.open("rb") as file:
        return file.read(15) in (b"", b"<!doctype html>")
