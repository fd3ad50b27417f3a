"""`feed run`, `preflight`, `override` and `remove`."""

import getpass
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feed_assets.cli.app import TAKES_IDS, AsJson, command
from feed_assets.cli.output import say, say_json, warn
from feed_assets.core.errors import FeedError

if TYPE_CHECKING:
    from feed_assets.engine.workspace import Workspace
    from feed_assets.operations.scope import Scope
    from feed_assets.sources.registry import Source

_SOURCES = "Files, folders, scope files, @handles, or YouTube links and ids."
Expect = Annotated[str | None, typer.Option(help="What the channel should publish. Spending needs it.")]
TopN = Annotated[int | None, typer.Option(help="Only the N most viewed videos.")]
Since = Annotated[str | None, typer.Option(help="Only videos published on or after this date.")]
Until = Annotated[str | None, typer.Option(help="Only videos published on or before this date.")]
MinDuration = Annotated[float | None, typer.Option(help="Only videos of at least so many seconds.")]
MaxDuration = Annotated[float | None, typer.Option(help="Only videos of at most so many seconds.")]
Title = Annotated[str | None, typer.Option(help="Only videos whose title contains this.")]
Tabs = Annotated[list[str] | None, typer.Option("--tab", help="Only this tab: videos, shorts or live.")]
Shorts = Annotated[int | None, typer.Option(help="Only the newest N Shorts, with metadata bought from Apify.")]
_FILTERS = ("top_n", "since", "until", "min_duration", "max_duration", "title", "tabs", "shorts")


@command(context_settings=TAKES_IDS)
def run(
    workspace: "Workspace",
    sources: Annotated[list[str] | None, typer.Argument(help=f"{_SOURCES} None means all registered.")] = None,
    expect: Expect = None,
    top_n: TopN = None,
    since: Since = None,
    until: Until = None,
    min_duration: MinDuration = None,
    max_duration: MaxDuration = None,
    title: Title = None,
    tabs: Tabs = None,
    shorts: Shorts = None,
    all_videos: Annotated[bool, typer.Option("--all-videos", help="Drop the filters given earlier.")] = False,
    full: Annotated[bool, typer.Option("--full", help="List whole channels again, not just what is new.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try failed and deferred videos now.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, to pick up new uploads.")] = False,
    every: Annotated[float, typer.Option(min=0.01, help="Minutes between looks, with --watch.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Bring sources up to date: list, gate, fetch transcripts, find names and index."""
    given, scopes = _read_arguments(sources or [], expect, locals(), all_videos)
    from feed_assets.cli.updating import update_and_report

    while True:
        try:
            update_and_report(workspace, given, scopes, full, retry, as_json)
        except typer.Exit:
            if not watch:
                raise
        if not watch:
            return
        full = retry = False
        warn(f"Looking again in {every:g} minutes. Ctrl-C stops.")
        time.sleep(every * 60)


@command(context_settings=TAKES_IDS)
def preflight(
    workspace: "Workspace",
    sources: Annotated[list[str], typer.Argument(help=_SOURCES)],
    expect: Expect = None,
    top_n: TopN = None,
    since: Since = None,
    until: Until = None,
    min_duration: MinDuration = None,
    max_duration: MaxDuration = None,
    title: Title = None,
    tabs: Tabs = None,
    shorts: Shorts = None,
    as_json: AsJson = False,
) -> None:
    """Show each channel's verdict and cost forecast. No transcript is bought, now or by a later bare `feed run`."""
    given, scopes = _read_arguments(sources, expect, locals())
    from feed_assets.cli.driver import conclude, driving
    from feed_assets.cli.reports import say_verdict
    from feed_assets.operations.verdicts import verdicts_on
    from feed_assets.sources.registry import register

    stages = {"catalogue_snapshots", "preflight_verdicts"}
    with driving(workspace) as driver:
        with workspace.store.transaction() as db:
            scoped = [source for scope in scopes for _, batch in scope.batches for source in batch]
            known = register(db, given + scoped, is_active=False)
        # Parsing local captions is free, and lets the forecast count their tokens.
        driver.update([source for source in known if source.kind == "path"], stages | {"transcripts"})
        driver.update([source for source in known if source.kind != "path"], stages)
        verdicts = verdicts_on(driver.run.workspace, known)
        failures = [failure for failure in driver.failures(known, stages) if failure["kind"] != "not_found"]
    if as_json:
        say_json(verdicts)
    else:
        for verdict in verdicts:
            say_verdict(verdict)
    conclude(failures)


@command()
def override(
    workspace: "Workspace",
    channel: Annotated[str, typer.Argument(help="Its id, @handle or name.")],
    verdict: Annotated[str, typer.Argument(help="GO or NO_GO.")],
    reason: Annotated[str, typer.Option(help="Why, for the record.")],
    by: Annotated[str | None, typer.Option(help="Who decides; else your user name.")] = None,
) -> None:
    """Approve or refuse a channel, whatever the gate said. GO allows spending on it."""
    from feed_assets.cli.driver import driving
    from feed_assets.sources.lookup import find_channel
    from feed_assets.stages.gate import stages

    with driving(workspace) as driver:
        with workspace.store.transaction() as db:
            channel_id = find_channel(db, channel) or channel
        stages.override(driver.run, channel_id, verdict, reason, by or getpass.getuser())
        driver.update_channels([channel_id], {"preflight_verdicts"})
    say(f"Recorded for {channel_id}. The next `feed run` of it follows this verdict.")


@command(context_settings=TAKES_IDS)
def remove(
    workspace: "Workspace", source: Annotated[str, typer.Argument(help="As it was given to `feed run`.")]
) -> None:
    """Stop refreshing a source. Its data stays; `feed forget` erases data."""
    from feed_assets.cli.driver import driving
    from feed_assets.sources.registry import deactivate
    from feed_assets.sources.youtube.references import parse_reference

    refs = [str(Path(source).expanduser().resolve()), *(parse_reference(source) or ())[1:]]
    with driving(workspace), workspace.store.transaction() as db:
        if not any(deactivate(db, ref) for ref in refs):
            raise FeedError(f"{source} is not a registered source. See: feed sql 'from sources'")
    say(f"{source} will no longer be refreshed.")


def _read_arguments(
    arguments: list[str], expect: str | None, options: dict[str, object], all_videos: bool = False
) -> tuple[list["Source"], list["Scope"]]:
    from feed_assets.core.settings.selection import Selection
    from feed_assets.operations.scope import is_scope, read_scope
    from feed_assets.sources.registry import Source, identify

    filters = {name.replace("duration", "duration_s"): options[name] for name in _FILTERS if options[name] is not None}
    selection = Selection.from_values(filters, Path("options")) if filters or all_videos else None
    scopes = [read_scope(Path(text)) for text in arguments if is_scope(Path(text))]
    sources = [Source(*identify(text), None, expect, selection) for text in arguments if not is_scope(Path(text))]
    if (selection or expect) and not sources:
        raise FeedError("Filters and --expect need a source to apply to. In a scope file, give them for each channel")
    if filters.keys() - {"shorts"} and any(source.kind == "path" for source in sources):
        raise FeedError("Filters choose what to fetch from YouTube; local files are always read whole")
    return sources, scopes
