"""JSON and tables: where in a document its cues are, and what it says about its recording."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row
from feed_assets.sources.captions.json_cues import (
    START_KEYS,
    TEXT_KEYS,
    first_of,
    has_times,
    is_cue_list,
    plain_keys,
    read_cue_list,
)
from feed_assets.sources.captions.segment import Captions, Segment
from feed_assets.sources.captions.timed_text import read_events
from feed_assets.sources.fields import plain_key

# Where the list may be, with sentences before single words.
_LIST_KEYS = """segments utterances audiosegments speakers chunks transcription transcript snippets captions cues
    subtitles sentences phrases paragraphs lines entries body content data searchresult results result
    channels alternatives words wordsegments items""".split()
_DEEPEST = 6


def parse_json(text: str) -> Any:
    """One document, or JSON lines as a list."""
    try:
        return sanitized(json.loads(text))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
    return sanitized([json.loads(line) for line in text.split("\n") if line.strip()])


def parse_table(text: str) -> list[Row]:
    """The rows of a CSV or TSV file, from the line that names a time and a text. Without that line there are none."""
    lines = text.split("\n", 10)
    for number, line in enumerate(lines[:10]):
        for delimiter in "\t,;":
            names = {plain_key(name) for name in line[:1000].split(delimiter)}
            if not names.isdisjoint(TEXT_KEYS) and not names.isdisjoint(START_KEYS):
                table = io.StringIO("\n".join(lines[number:]))
                # Whisper's TSV doesn't quote, and its speech may open with a quotation mark.
                quoting = csv.QUOTE_NONE if line == "start\tend\ttext" else csv.QUOTE_MINIMAL
                try:
                    return list(csv.DictReader(table, delimiter=delimiter, quoting=quoting))  # type: ignore[call-overload]
                except csv.Error as error:
                    raise FeedError(f"not a valid table: {error}") from error
    return []


def find_cues(value: Any, depth: int = 0) -> list[Any] | None:
    """The list of cues in a document, preferring one with times."""
    if depth > _DEEPEST:
        return None
    if is_cue_list(value) and has_times(value):
        return value
    nested: Iterable[Any] = []
    if isinstance(value, list):
        nested = value if len(value) == 1 else []
    elif isinstance(value, dict):
        fields = plain_keys(value)
        if isinstance(turns := fields.get("monologues"), list):
            return _words_of(turns) or None
        nested = fields.values() if len(fields) == 1 else [fields[key] for key in _LIST_KEYS if key in fields]
    found = [cues for inner in nested if (cues := find_cues(inner, depth + 1))]
    if is_cue_list(value):
        found.append(value)
    return next((cues for cues in found if has_times(cues)), found[0] if found else None)


def _words_of(turns: list[Any]) -> list[Row]:
    """Rev lists each speaker's words under the speaker."""
    return [
        word | {"speaker": turn.get("speaker_name", turn.get("speaker"))}
        for turn in turns
        if isinstance(turn, dict) and isinstance(turn.get("elements"), list)
        for word in turn["elements"]
        if isinstance(word, dict)
    ]


def read_json(document: Any) -> Captions:
    """Raises `FeedError` if it holds no transcript in a shape that is known."""
    fields = plain_keys(document) if isinstance(document, dict) else {}
    if isinstance(fields.get("events"), list):
        return read_events(fields["events"])
    if (cues := find_cues(document)) is not None:
        captions = read_cue_list(cues)
    elif isinstance(document, list) and all(isinstance(line, str) for line in document):
        captions = Captions([Segment(None, None, line) for line in document])
    elif isinstance(whole := first_of(fields, ["transcript", "transcription", "text"]), str):
        captions = Captions([Segment(None, None, line) for line in whole.split("\n")], is_bare_prose=True)
    elif any(fields.get(key) == [] for key in ("segments", "transcript", "transcription", "chunks")):
        captions = Captions([])
    else:
        raise FeedError("the transcript is in a shape that can't be read: no list of cues with a `text` was found")
    is_recognized = "text" in fields and "segments" in fields
    return replace(captions, stated=_stated(document), looks_generated=captions.looks_generated or is_recognized)


def _stated(document: Any) -> Row:
    if not isinstance(document, dict):
        return {}
    return {
        key: value
        for key, value in document.items()
        if isinstance(value, str | int | float) and plain_key(key) not in (*TEXT_KEYS, "transcription")
    }
