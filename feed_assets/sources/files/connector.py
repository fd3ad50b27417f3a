"""Files and folders as a connector. All that they hold is read when they are listed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from feed_assets.core.errors import FeedError
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome
from feed_assets.sources.connector import Connector, Reference
from feed_assets.sources.files.file_names import format_of
from feed_assets.sources.files.importer import import_files
from feed_assets.sources.files.links import PLATFORM, fragment_template
from feed_assets.sources.files.scan import KNOWN_FORMATS, KNOWN_KINDS
from feed_assets.sources.registry import Source


class FilesConnector(Connector):
    platform = PLATFORM
    accepts = "a file or folder"

    def recognise(self, text: str, mode: str | None, folder: Path) -> Reference | None:
        path = folder / Path(text).expanduser()
        if not text.strip() or not _exists(path):
            return None
        if not path.is_dir() and (format_of(path.name) not in KNOWN_FORMATS or not path.is_file()):
            raise FeedError(f"{text} is no kind of file that can be read. These are: {KNOWN_KINDS}")
        return Reference(PLATFORM, "path", str(path.resolve()))

    def list_items(self, run: Run, source: Source, is_full: bool) -> None:
        import_files(run, source.source_id, Path(source.ref))

    def fetch_details(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome]:
        return map(Outcome, items)

    def fetch_tracks(self, run: Run, items: Sequence[Item]) -> Iterable[Outcome]:
        return map(Outcome, items)

    def fetch_audio(self, run: Run, item: Item, folder: Path) -> Path:
        return Path(item.row["media_file"])

    def link_template(self, url: str) -> str | None:
        return fragment_template(url)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False
