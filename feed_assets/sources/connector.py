"""What each kind of source provides. `connectors` lists the ones that exist."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from feed_assets.core.settings import Settings
from feed_assets.engine.cost import Cost, Job
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, Wait
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.registry import Source

# Stands for the second in a link template.
SECONDS = "{seconds}"


class Reference(NamedTuple):
    """A source in its canonical form. `kind` is path, channel, playlist or video."""

    platform: str
    kind: str
    ref: str


class Wanted(NamedTuple):
    """What the settings let us fetch from a platform, beyond its listings and captions."""

    details: bool = True
    audio: bool = True


class Backlog(Protocol):
    """The visits that are still due to a platform which allows only so many, and the time that they take."""

    def visits_left(self, channel_ids: Collection[str]) -> int: ...

    def seconds_for(self, visit_count: int) -> float: ...


class Connector(Protocol):
    """The last four methods have defaults, for a class that inherits from this one."""

    # The value of `platform` in `sources` and `videos`.
    platform: str
    # Completes "X is not ...", for text that no connector recognises.
    accepts: str

    def recognise(self, text: str, mode: str | None, folder: Path) -> Reference | None:
        """The source that a person means, if it is of this kind. `mode` is the kind that they asked for."""

    def list_items(self, run: Run, source: Source, is_full: bool) -> None:
        """Observe the source's videos, and record a snapshot that says whether those are all."""

    def fetch_details(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome | Wait]:
        """Observe each video's own record. The items' rows have the columns of `fetch_queue`."""

    def fetch_tracks(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome | Wait]:
        """Observe each video's captions."""

    def fetch_audio(self, run: Run, item: Item, folder: Path) -> Path:
        """A file with the video's sound, or else SourceFault or NotYet. A download goes in `folder`, which the caller
        empties.

        The item's row has `video_id`, `channel_id`, `url`, `media_url` and, for a local file, `media_file`.
        """

    def forecast_tracks(self, settings: Settings, jobs: Sequence[Job]) -> Cost | None:
        """What `fetch_tracks` would cost. None if it is free under these settings."""
        return None

    def wanted(self, settings: Settings) -> Wanted:
        return Wanted()

    def backlog(self, workspace: Workspace) -> Backlog | None:
        """None if nothing limits the pace."""
        return None

    def link_template(self, url: str) -> str | None:
        """A link to the second `SECONDS` of the video at this address, if the address is of this kind."""
        return None
