"""The filters that reading commands share. Each is named for its argument of `Warehouse.search`."""

from typing import Annotated, Any, Literal

import typer

from feed_assets.cli.app import command_with, given_options, location_options, shared_option

Mode = Literal["hybrid", "keyword", "vector"]
MODE_HELP = "By words, by meaning (vector), or both (hybrid)."


def _video_filters(
    channel_id: Annotated[
        list[str] | None,
        shared_option("--channel", help="Only this channel: its id, @handle or name. It may be repeated."),
    ] = None,
    video_id: Annotated[str | None, shared_option("--video", help="Only this video: its id, link or title.")] = None,
    since: Annotated[str | None, shared_option(help="Only videos published on or after this date.")] = None,
    until: Annotated[str | None, shared_option(help="Only videos published on or before this date.")] = None,
) -> None:
    pass


def _passage_filters(
    speaker: Annotated[str | None, shared_option(help="Only what this person says. A first name will do.")] = None,
    name: Annotated[str | None, shared_option(help="Only passages in which this name is said.")] = None,
    mode: Annotated[Mode, shared_option(help=MODE_HELP)] = "hybrid",
    include_adverts: Annotated[bool, shared_option("--include-adverts", help="Sponsor reads too.")] = False,
    include_quarantined: Annotated[
        bool, shared_option("--include-quarantined", help="Videos that the lens set aside too.")
    ] = False,
    nearest: Annotated[
        bool, shared_option("--nearest", help="Take the nearest passages even if none matches.")
    ] = False,
) -> None:
    pass


AmongVideos = command_with(_video_filters, location_options)
AmongPassages = command_with(_video_filters, _passage_filters, location_options)


def filters_of(context: typer.Context) -> dict[str, Any]:
    return given_options(context, _video_filters) | given_options(context, _passage_filters)
