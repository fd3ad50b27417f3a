"""Scope files: batches of channels, in JSON or YAML."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_SETTINGS_BYTES, read_document, read_text
from feed_assets.core.settings.section import Section, lowered
from feed_assets.core.settings.selection import Selection
from feed_assets.sources.connectors import identify_all
from feed_assets.sources.registry import Source

_PRIORITY_WORDS = {"high": 1, "medium": 2, "low": 3}
Priority = Annotated[float, BeforeValidator(lambda p: _PRIORITY_WORDS.get(lowered(p), lowered(p).lstrip("p")))]


class _WithRemarks(Section):
    @classmethod
    def is_remark(cls, value: Any) -> bool:
        """People note things in a scope. A number or a list might be meant as a limit, so those are refused."""
        return isinstance(value, str) and not value.strip().isdigit()


class Entry(_WithRemarks, Selection):
    ref: str = Field(min_length=1)
    name: str | None = None
    mode: Annotated[Literal["channel", "playlist", "video"], BeforeValidator(lowered)] | None = None
    expect: str | None = None
    priority: Priority = 100


class Batch(_WithRemarks):
    name: str | None = None
    batch: str | None = None
    priority: Priority = 100
    voice: str | None = None
    channels: list[Entry]


class ScopeFile(_WithRemarks):
    name: str | None = None
    round: str | None = None
    sanity_query: str | None = None
    batches: list[Batch] = []
    channels: list[Entry] = []


@dataclass(frozen=True)
class Scope:
    path: Path
    name: str
    sanity_query: str | None
    batches: list[tuple[str, list[Source]]]

    @property
    def sources(self) -> list[Source]:
        return [source for _, batch in self.batches for source in batch]


def is_scope(path: Path) -> bool:
    """Exports are JSON too, but only a scope has a `ref`, `batches` or `channels`."""
    suffix = path.suffix.lower()
    if suffix != ".json" or path.name.endswith(".info.json") or not path.is_file():
        return suffix in (".yaml", ".yml")
    try:
        return bool(
            re.search(r'(?i)"(ref|batches)"\s*:|"channels"\s*:\s*\[', read_text(path, MAX_SETTINGS_BYTES)[:4000])
        )
    except FeedError:
        return False


def read_scope(path: Path) -> Scope:
    given = ScopeFile.from_values(_as_mapping(read_document(path)), path)
    batches = []
    listed = [Batch(channels=given.channels), *given.batches] if given.channels else given.batches
    for number, batch in sorted(enumerate(listed, 1), key=lambda numbered: numbered[1].priority):
        entries = sorted(batch.channels, key=lambda entry: entry.priority)
        name = batch.name or _labelled("batch", batch.batch or str(number))
        batches.append((name, [source for entry in entries for source in _sources(entry, batch, path)]))
    if not any(sources for _, sources in batches):
        raise FeedError(f"{path} names no channel. It needs `batches`, each with a list of `channels`")
    name = given.name or (_labelled("round", given.round) if given.round else path.stem)
    return Scope(path.resolve(), name, given.sanity_query, batches)


def _labelled(label: str, name: str) -> str:
    return f"{label} {name}" if name.isdigit() else name


def _as_mapping(document: Any) -> Any:
    """A bare list may be of channels or of batches, and a batch may be a bare list."""
    if isinstance(document, list):
        is_flat = any(isinstance(entry, dict) and "ref" in map(lowered, entry) for entry in document)
        document = {"channels" if is_flat else "batches": document}
    batches = document.get("batches") if isinstance(document, dict) else None
    if isinstance(batches, dict):
        return document | {"batches": [{"name": name, "channels": listed} for name, listed in batches.items()]}
    if isinstance(batches, list):
        return document | {"batches": [{"channels": b} if isinstance(b, list) else b for b in batches]}
    return document or {}


def _sources(entry: Entry, batch: Batch, path: Path) -> list[Source]:
    try:
        references = identify_all(entry.ref, entry.mode, path.parent)
    except FeedError as error:
        raise FeedError(f"{path}: {error}") from error
    selection = Selection(
        **entry.model_dump(include=set(Selection.model_fields)) | {"voice": entry.voice or batch.voice}
    )
    name = entry.name if len(references) == 1 else None
    return [Source(*reference, name, entry.expect, selection) for reference in references]
