"""Options that several reading commands take."""

from typing import Annotated

import typer

Channels = Annotated[
    list[str] | None, typer.Option("--channel", help="Only this channel: its id, @handle or name. It may be repeated.")
]
VideoId = Annotated[str | None, typer.Option(help="Only this video.")]
Since = Annotated[str | None, typer.Option(help="Only videos published on or after this date.")]
Until = Annotated[str | None, typer.Option(help="Only videos published on or before this date.")]
Speaker = Annotated[str | None, typer.Option(help="Only what this person says. A first name will do.")]
