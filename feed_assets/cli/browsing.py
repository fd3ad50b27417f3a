"""`feed show`, `names` and `mentions`."""

from dataclasses import asdict
from typing import Annotated

import typer

from feed_assets.cli.app import TAKES_IDS, AsJson, InWarehouse, app, warehouse_of
from feed_assets.cli.filters import AmongVideos, filters_of
from feed_assets.cli.output import say, say_json, say_table, warn
from feed_assets.cli.passages import say_heading, say_said, time_of
from feed_assets.core.errors import FeedError
from feed_assets.core.name_kinds import NameKind
from feed_assets.core.values import parse_seconds

_BEFORE, _AFTER = 1, 5
_BAR_WIDTH = 30
_Limit = Annotated[int, typer.Option("--limit", "-k", min=1, help="How many.")]


@app.command(cls=InWarehouse, context_settings=TAKES_IDS)
def show(
    context: typer.Context,
    video: Annotated[str, typer.Argument(help="Its id, link, or words of its title.")],
    at: Annotated[str | None, typer.Option(help="Only the paragraphs around this time, such as 12:30 or 750.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print a transcript, with times, speakers and chapters."""
    seconds = None if at is None else parse_seconds(at.removesuffix("s"))
    if at is not None and seconds is None:
        raise FeedError(f"{at!r} is not a time. Write it as 1:02:03, 12:30 or 750")
    found = warehouse_of(context).transcript(video)
    if seconds is not None:
        found = found.around(seconds, _BEFORE, _AFTER)
    if as_json:
        say_json(asdict(found))
        return
    say_heading(found.title, found.channel_name, found.published_on, found.link(seconds))
    for paragraph in found.paragraphs:
        say()
        if paragraph.chapter:
            say_heading(f"## {paragraph.chapter}")
            say()
        say_said(None, paragraph.as_line(), indent="")


@app.command(cls=AmongVideos)
def names(
    context: typer.Context,
    containing: Annotated[str | None, typer.Argument(help="Only names that contain this.")] = None,
    kind: Annotated[NameKind | None, typer.Option(help="Only this kind.")] = None,
    limit: _Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List the people, places and products that come up most."""
    rows = warehouse_of(context).names(containing, kind=kind, limit=limit, **filters_of(context))
    if as_json:
        say_json(rows)
    elif rows:
        say_table(["name", "kind", "mentions", "videos"], [list(row.values()) for row in rows])
    else:
        warn("No name matches.")


@app.command(cls=AmongVideos)
def mentions(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="One that `feed names` lists.")],
    speaker: Annotated[str | None, typer.Option(help="Only this person's quotes. A first name will do.")] = None,
    limit: _Limit = 20,
    as_json: AsJson = False,
) -> None:
    """Show who said what about a name, and when."""
    found = warehouse_of(context).mentions(name, speaker=speaker, limit=limit, **filters_of(context))
    if as_json:
        say_json(asdict(found))
        return
    say_heading(found.name, found.kind, f"mentions: {found.mention_count}", f"videos: {found.video_count}")
    if found.see_also:
        say(f"See also: {', '.join(found.see_also)}")
    _say_counts("channel", [(row["channel_name"], row["mention_count"]) for row in found.by_channel])
    by_month = list(found.by_month.items())
    if by_month and (undated_count := found.mention_count - sum(found.by_month.values())):
        by_month.append(("no date", undated_count))
    _say_counts("month", by_month)
    if speaker:
        say(f"\nThe counts are for all speakers. Quotes by {speaker}: {len(found.quotes)}")
    for quote in found.quotes:
        say()
        say_heading(quote.title, quote.channel_name, quote.published_on, time_of(quote.start_s), quote.url)
        say_said(quote.speaker, quote.text, quote.matches)
    if len(found.quotes) == limit:
        warn(f"These are the first {limit} quotes, newest video first. --limit shows more.")


def _say_counts(heading: str, counts: list[tuple[str, int]]) -> None:
    if counts:
        most = max(count for _, count in counts)
        say()
        say_table([heading, "mentions", ""], [[key, n, "█" * max(1, _BAR_WIDTH * n // most)] for key, n in counts])
