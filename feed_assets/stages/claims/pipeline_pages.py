"""Transcript pages that the earlier podcast pipeline wrote, each with an `ingest-status`."""

import json
import re
from pathlib import Path

from feed_assets.core.files import writing_whole
from feed_assets.stages.pages import is_ours

# On the first line as `ingest-status:: downloaded`, or as a key of the front matter.
_STATUS = re.compile(
    rb"\A(?:\xef\xbb\xbf)?(?:(?P<line>ingest-status::)|---\r?\n(?:(?!---)[^\n]*\n)*?ingest-status:)(?P<status>[^\r\n]*)"
)
_OPENING_BYTES = 16_384


def is_pipeline_page(path: Path) -> bool:
    if path.suffix.lower() != ".md" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_STATUS.match(file.read(_OPENING_BYTES))) and not is_ours(path)


def has_pipeline_pages(folder: Path) -> bool:
    return any(map(is_pipeline_page, folder.glob("*.md")))


def set_status(path: Path, status: str) -> None:
    """In the style that the page has. Every other byte stays."""
    content = path.read_bytes()
    if found := _STATUS.match(content):
        is_plain = found["line"] or re.fullmatch(r"[\w:-]+", status)
        written = f" {status if is_plain else json.dumps(status)}".encode()
        if found["status"] != written:
            with writing_whole(path.resolve()) as file:
                file.buffer.write(content[: found.start("status")] + written + content[found.end("status") :])
