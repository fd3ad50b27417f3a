"""`feed run`, `preflight`, `override` and `remove`."""

import time
from contextlib import suppress
from itertools import count
from typing import Annotated
from uuid import uuid4

import typer

from feed_assets.cli.app import TAKES_IDS, AsJson, InWarehouse, app, workspace_of
from feed_assets.cli.output import say, say_json, warn
from feed_assets.cli.selection import WithSelection, given_selection

_SOURCES = "Files, folders, scope files, @handles, YouTube links and ids, or podcast feeds."
Expect = Annotated[str | None, typer.Option(help="What the channel publishes, in a few words. Paid runs need it.")]


@app.command(cls=WithSelection, context_settings=TAKES_IDS)
def run(
    context: typer.Context,
    sources: Annotated[list[str] | None, typer.Argument(help=f"{_SOURCES} Default: all earlier ones.")] = None,
    expect: Expect = None,
    channel: Annotated[list[str] | None, typer.Option(help="A source, to be taken as a channel.")] = None,
    playlist: Annotated[list[str] | None, typer.Option(help="A source, to be taken as a playlist.")] = None,
    video: Annotated[list[str] | None, typer.Option(help="A source, to be taken as one video.")] = None,
    all_videos: Annotated[bool, typer.Option("--all-videos", help="Drop the filters given earlier.")] = False,
    full: Annotated[bool, typer.Option("--full", help="List whole channels again, not just what is new.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try failed, blocked and upcoming videos now.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, to pick up new uploads.")] = False,
    every: Annotated[float, typer.Option(min=0.01, help="Minutes between looks, with --watch.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Take in sources, or bring them up to date.

    It lists each source's videos, gets their transcripts, finds names, and indexes the text. A source and its filters
    are remembered for later runs.
    """
    from feed_assets.cli.update_report import report_update
    from feed_assets.cli.updating import updating
    from feed_assets.operations.sources import read_arguments
    from feed_assets.operations.update import update_sources

    workspace = workspace_of(context)
    by_kind = {"channel": channel or [], "playlist": playlist or [], "video": video or []}
    given, scopes = read_arguments(sources or [], expect, given_selection(context), all_videos, by_kind)
    command_id = uuid4()
    for number in count(1):
        with updating(workspace) as updater:
            updater.run.budget_id = f"{command_id}/{number}"  # All passes share one cap.
            result = update_sources(updater, given, scopes, full, retry)
        if not watch:
            report_update(result, as_json)
            return
        with suppress(typer.Exit):  # A pass that fails doesn't end the watch.
            report_update(result, as_json)
        full = retry = False
        warn(f"Looking again in {every:g} minutes. Ctrl-C stops.")
        time.sleep(every * 60)


@app.command(cls=WithSelection, context_settings=TAKES_IDS)
def preflight(
    context: typer.Context,
    sources: Annotated[list[str], typer.Argument(help=_SOURCES)],
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Check a channel and forecast its time and cost.

    It lists the videos, and says whether they are what you expect: GO, NO_GO or REVIEW. It costs nothing, and no
    transcript is fetched until you name the source in `feed run`.
    """
    from feed_assets.cli.reports import conclude, say_total, say_verdict
    from feed_assets.cli.updating import updating
    from feed_assets.operations.preview import fetching_seconds, preflight
    from feed_assets.operations.sources import read_arguments

    workspace = workspace_of(context)
    given, scopes = read_arguments(sources, expect, given_selection(context))
    with updating(workspace) as updater:
        verdicts, failures = preflight(updater, given + [source for scope in scopes for source in scope.sources])
        fetching_s = fetching_seconds(updater.run, verdicts)
    if as_json:
        say_json(verdicts)
    else:
        for verdict in verdicts:
            say_verdict(verdict)
        say_total(verdicts, fetching_s)
    conclude(failures)


@app.command(cls=InWarehouse)
def override(
    context: typer.Context,
    channel: Annotated[str, typer.Argument(help="Its id, @handle or name.")],
    verdict: Annotated[str, typer.Argument(help="GO or NO_GO.")],
    reason: Annotated[str, typer.Option(help="Why, for the record.")],
    by: Annotated[str | None, typer.Option(help="Who decides; else your user name.")] = None,
) -> None:
    """Approve or refuse a channel, whatever its verdict. GO allows spending on it."""
    from feed_assets.cli.updating import updating
    from feed_assets.operations.verdicts import override

    with updating(workspace_of(context)) as updater:
        channel_id = override(updater, channel, verdict, reason, by)
    say(f"Recorded for {channel_id}. The next `feed run` of it follows this verdict.")


@app.command(cls=InWarehouse, context_settings=TAKES_IDS)
def release(
    context: typer.Context,
    video: Annotated[str, typer.Argument(help="Its id or link.")],
    reason: Annotated[str, typer.Option(help="Why, for the record.")] = "",
    by: Annotated[str | None, typer.Option(help="Who decides; else your user name.")] = None,
) -> None:
    """Bring back a video that the lens put in quarantine. It stays out of quarantine for good."""
    from feed_assets.cli.updating import updating
    from feed_assets.operations.release import release

    with updating(workspace_of(context)) as updater:
        title = release(updater.run, video, reason, by)
    say(f"Released {title}. The next `feed run` takes it through the later stages.")


@app.command(cls=InWarehouse, context_settings=TAKES_IDS)
def remove(
    context: typer.Context, source: Annotated[str, typer.Argument(help="As it was given to `feed run`.")]
) -> None:
    """Stop refreshing a source. Its data stays; `feed forget` erases data."""
    from feed_assets.cli.updating import updating
    from feed_assets.operations.sources import remove_source
    from feed_assets.sources.connectors import shown_ref

    with updating(workspace_of(context)) as updater:
        remove_source(updater.run, source)
    say(f"{shown_ref(source)} will no longer be refreshed.")
