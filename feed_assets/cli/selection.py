"""The options that choose among a source's videos. Each is named for its field of `Selection`."""

from typing import Annotated, Any

import typer

from feed_assets.cli.app import command_with, given_options, location_options, shared_option


def _selection_options(
    top_n: Annotated[int | None, shared_option(help="Only the N most viewed videos.")] = None,
    newest: Annotated[int | None, shared_option(help="Only the N newest videos or episodes.")] = None,
    since: Annotated[str | None, shared_option(help="Only videos published on or after this date.")] = None,
    until: Annotated[str | None, shared_option(help="Only videos published on or before this date.")] = None,
    min_duration_s: Annotated[
        float | None, shared_option("--min-duration", help="Only videos of at least so many seconds.")
    ] = None,
    max_duration_s: Annotated[
        float | None, shared_option("--max-duration", help="Only videos of at most so many seconds.")
    ] = None,
    title: Annotated[str | None, shared_option(help="Only videos whose title contains this.")] = None,
    tabs: Annotated[list[str] | None, shared_option("--tab", help="Only this tab: videos, shorts or live.")] = None,
    shorts: Annotated[
        int | None, shared_option(help="Only the newest N Shorts, with metadata bought from Apify.")
    ] = None,
) -> None:
    pass


WithSelection = command_with(_selection_options, location_options)


def given_selection(context: typer.Context) -> dict[str, Any]:
    return given_options(context, _selection_options)
