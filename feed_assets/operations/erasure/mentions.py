"""Finding what is being erased in text that it shares with others, such as a log, a summary or a check's result."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath
from typing import Any

import polars as pl

from feed_assets.engine.workspace import Workspace
from feed_assets.operations.erasure.target import Target
from feed_assets.sources.files.file_names import read_name, split_name
from feed_assets.stages.graph import stages
from feed_assets.store import schema
from feed_assets.store.session import Session, one_of

ERASED = "[erased]"
_SHORTEST_NAME = 4
_SHORTEST_ID = 11
_QUOTE_WORDS = 5
_TOKEN = re.compile(r"[^\s\"'(),;]+")
# In Dagster's JSON, the keys under which there is text for people. A name of one word is looked for only there.
_PROSE_KEYS = frozenset("text md_str description message user_message data records run_config tags path url".split())


class Mentions:
    """`names` are titles, names and paths. `texts` has a video's words, by its id and by each of its titles."""

    def __init__(self, ids: Collection[str], names: Collection[str], texts: dict[str, str]) -> None:
        self.ids, self.names, self._texts = {i for i in ids if len(i) >= _SHORTEST_ID}, set(names), texts
        self._any_id = _any_of(self.ids, r"(?![\w-])")
        self._any_name = _any_name(self.names)
        self._any_long_name = _any_name({name for name in self.names if not name.isalnum() or not name.isascii()})
        escaped = {json.dumps(name)[1:-1] for name in self.names}
        self._spellings = sorted({*self.ids, *self.names, *escaped, *(json.dumps(text)[1:-1] for text in escaped)})

    def with_names(self, names: Iterable[str]) -> "Mentions":
        return Mentions(self.ids, self.names.union(names), self._texts)

    def ids_only(self) -> "Mentions":
        return Mentions(self.ids, (), {})

    def may_be_in(self, values: Sequence[str | None]) -> list[int]:
        """The places of the values that need a closer look, in plain text or JSON."""
        found = pl.Series(values, dtype=pl.String).str.contains_any(self._spellings or [ERASED])
        return found.fill_null(False).arg_true().to_list()

    def is_in(self, text: str) -> bool:
        return bool(self._any_id.search(text) or self._any_name.search(text))

    def removed_from(self, value: Any, is_prose: bool = True) -> Any:
        """Text, or JSON with its structure kept."""
        if isinstance(value, list):
            return [self.removed_from(item, is_prose) for item in value]
        if isinstance(value, dict):
            return dict(self._entry(key, item, is_prose) for key, item in value.items())
        if not isinstance(value, str):
            return value
        if (document := _parsed(value)) is not None:
            cleaned = self.removed_from(document, is_prose)
            return value if cleaned == document else json.dumps(cleaned)
        return self._removed_from_text(value, is_prose)

    def _entry(self, key: str, item: Any, is_prose: bool) -> tuple[str, Any]:
        if key.startswith("__") and isinstance(item, str):
            return key, item
        return self._removed_from_text(key, False), self.removed_from(item, is_prose or key in _PROSE_KEYS)

    def _removed_from_text(self, text: str, is_prose: bool) -> str:
        any_name = self._any_name if is_prose else self._any_long_name
        for mention in {*any_name.findall(text), *self._any_id.findall(text)} & self._texts.keys():
            text = _without_quotes(text, self._texts[mention])
        text = any_name.sub(ERASED, text)
        # An id may end a link, or a page's name that spells out the title.
        return _TOKEN.sub(lambda token: ERASED if self._any_id.search(token[0]) else token[0], text)


def mentions_of(db: Session, workspace: Workspace, target: Target) -> Mentions:
    """A name that something else has too is left alone, and so is a word that we use ourselves."""
    these, channels = target.of_its_videos, target.of_its_channels
    titles = db.rows(f"select distinct video_id, title from video_observations where {these} and title is not null")
    names = {row["title"] for row in titles}
    for path in map(PurePath, target.paths):
        names |= {str(path), path.name, read_name(split_name(path).stem).title or ""}
    for row in db.rows(
        f"select name, handle from channels where {channels} "
        f"union select name, handle from channel_observations where {channels}"
    ):
        names |= {row["name"] or "", row["handle"] or "", (row["handle"] or "").lower()}
    others = _names_of_others(db, workspace, target)
    names = {name for name in names if len(name.encode()) >= _SHORTEST_NAME and not _is_among(name, others)}
    texts = db.pairs(f"select video_id, text from transcripts where {these}")
    texts |= {row["title"]: texts[row["video_id"]] for row in titles if row["video_id"] in texts}
    return Mentions([*target.video_ids, *target.erased_channel_ids], names, texts)


def _names_of_others(db: Session, workspace: Workspace, target: Target) -> str:
    these, channels = target.of_its_videos, target.of_its_channels
    kept = db.column(
        f"""
        select title from videos where not {these}
        union select unnest([name, handle]) from channels where not {channels}
        union select path from source_files where not {these}
        union select unnest([ref, name, expect]) from sources
        where source_id in (select source_id from source_channels where not {channels})
            and not {one_of("ref", target.paths)}
        """
    )
    ours = [repr(schema.tables()), *(f"{name} {stage.__doc__}" for name, stage in stages().items())]
    return "\n".join([*filter(None, kept), *ours, str(workspace.root), str(workspace.config)])


def _is_among(name: str, others: str) -> bool:
    return name in others and bool(_any_name([name]).search(others))


def _any_of(texts: Collection[str], after: str, before: str = "") -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    return re.compile(f"{before}(?:{longest_first or '(?!)'}){after}")


def _any_name(names: Collection[str]) -> re.Pattern[str]:
    return _any_of(names, before="(?<![A-Za-z0-9])", after="(?![A-Za-z0-9])")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text) if text.startswith(("{", "[", '"')) else None
    except (ValueError, RecursionError):
        return None


def _without_quotes(text: str, transcript: str) -> str:
    """Without any run of words from the transcript."""
    pieces = re.split(r"(\s+)", text)
    words = pieces[::2]
    for start in range(len(words) - _QUOTE_WORDS + 1):
        if " ".join(words[start : start + _QUOTE_WORDS]).strip("\"'“”….") in transcript:
            for place in range(start, start + _QUOTE_WORDS):
                pieces[2 * place] = ERASED
    return re.sub(rf"{re.escape(ERASED)}(?: {re.escape(ERASED)})+", ERASED, "".join(pieces))
