"""Whether a file is a transcript at all. Folders of transcripts also hold notes, indexes, licences and READMEs."""

import re
from enum import StrEnum
from pathlib import PurePath
from typing import Any

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.embedded import holds_speech
from feed_assets.sources.captions.formats import READERS, read_captions
from feed_assets.sources.captions.json_cues import plain_keys
from feed_assets.sources.captions.json_documents import find_cues, parse_json, parse_table
from feed_assets.sources.captions.segment import Captions
from feed_assets.sources.captions.timed_text import is_timed_xml

SUFFIXES = frozenset(READERS) - {"text", "cues"}
# A file with one of these suffixes may be anything. Any other is captions, or else is broken.
GENERAL_SUFFIXES = frozenset({"txt", "md", "markdown", "html", "htm", "xml", "json", "jsonl", "csv", "tsv"})
# These are parsed as data first, to see whether they hold a transcript.
DATA_SUFFIXES = frozenset({"json", "jsonl", "csv", "tsv", "xml"})


class NotTranscript(StrEnum):
    """Why a file is passed over."""

    PROJECT_FILE = "project_file"
    NOTES = "notes"
    NO_SPEECH = "no_speech"
    OTHER_DATA = "other_data"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    NotTranscript.PROJECT_FILE: "it is a README, a licence, an index or the like",
    NotTranscript.NOTES: "it looks like notes; if it is a transcript, put a line `Transcript` above the speech",
    NotTranscript.NO_SPEECH: "it holds no speech",
    NotTranscript.OTHER_DATA: "it holds no transcript in a known shape",
}
_PROJECT_NAME = re.compile(
    r"(?:(?:.*[._-])?read[ _-]?me|licen[cs]es?|unlicense|copying|copyright|notice|changelog|contributing"
    r"|code[ _-]of[ _-]conduct|requirements|constraints)(?:[._-][\w.-]{1,10})?|third[_-]?party[_-]?(?:notices|licenses)"
    r"|authors|contributors|credits|changes|security|todo|robots|_?sidebar|_index|toc|agents|claude|skill|cmakelists"
    r"|llms|(?:.*[._-])?(?:archive|urls|links|cookies|log)",
    re.IGNORECASE,
)
_NOTES_WORD = r"(?:(?:show|my)[ _-]?)?(?:notes?|summary|summaries|analysis|analyses|takeaways|outline|description)"
_NOTES_NAME = re.compile(
    rf"{_NOTES_WORD}|.*(?:[._]|\S-| [-–—] | \(){_NOTES_WORD}\)?|{_NOTES_WORD}(?: on | of | from |:| [-–—] |_).*",
    re.IGNORECASE,
)
_LICENCE = re.compile(
    r"Permission is hereby granted|Redistribution and use in source|GENERAL PUBLIC LICENSE|Apache License\s+Version"
    r"|Mozilla Public License Version|Creative Commons (?:Corporation|Legal Code)|free and unencumbered software"
)
# All that a speech service's shortest reply holds.
_REPLY_KEYS = frozenset({"text", "language", "duration", "task", "usage", "logprobs", "segments", "words", "xgroq"})
_WORD = re.compile(r"[^\W\d_][^\s\d_/\\=<>{}@#|]*")
_FEWEST_CHARACTERS = 20
_SITE_PAGES = frozenset(
    {"index", "about", "contact", "home", "page", "list", "privacy", "terms", "404", "person", "topic", "moc"}
)
_RECORDING = re.compile(r"youtu\.?be|\.mp3|\.m4a|\[[\w-]{11}\]|^(?=\S*[a-z][A-Z\d]\S*[A-Z])[\w-]{11} ")


def recognize(path: PurePath, text: str) -> Captions | NotTranscript:
    """What a file with one of `SUFFIXES` holds. `path` starts below the source's folder, whose name says nothing.

    Raises `FeedError` if it is meant as a transcript and can't be read.
    """
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in GENERAL_SUFFIXES:
        return read_captions(suffix, text)
    if suffix in DATA_SUFFIXES:
        return _recognize_data(suffix, text)
    is_project_file = bool(_PROJECT_NAME.fullmatch(path.stem))
    try:
        captions = read_captions(suffix, text) if text.strip() else Captions([])
    except FeedError:
        if is_project_file:
            return NotTranscript.PROJECT_FILE
        raise
    if _LICENCE.search(text[:1000]) and not _is_timed(captions):
        return NotTranscript.PROJECT_FILE
    # Some people keep each episode as the README of its own folder.
    if is_project_file and not (_is_mostly_speech(captions, text) and len(path.parts) > 1):
        return NotTranscript.PROJECT_FILE
    return _doubt(path, text, captions) or captions


def _is_mostly_speech(captions: Captions, text: str) -> bool:
    spoken = sum(len(segment.text) for segment in captions.segments if segment.speaker or segment.start_s is not None)
    return spoken * 3 > len(text) and not captions.is_bare_prose


def _doubt(path: PurePath, text: str, captions: Captions) -> NotTranscript | None:
    stated = plain_keys(captions.stated)
    if "ingeststatus" in stated:
        return None
    if "assertions" in stated:  # An episode's evidence ledger.
        return NotTranscript.NOTES
    opening = " ".join(segment.text[:2000] for segment in captions.segments[:200])
    kinds = [str(stated.get(key, ""))[:100] for key in ("type", "kind", "layout", "category")]
    is_called_transcript = "transcript" in f"{path.stem} {kinds} {stated.get('tags')}".lower()
    if captions.looks_like_notes and not (is_called_transcript and opening):
        return NotTranscript.NOTES
    if not captions.is_bare_prose:
        return None if _share_of_words(opening) > 0.5 else NotTranscript.NO_SPEECH
    if len(opening) < _FEWEST_CHARACTERS or _share_of_words(opening) < 0.7:
        return NotTranscript.NO_SPEECH
    if any(name.lower() in _SITE_PAGES for name in (path.stem, *kinds)) and not _names_recording(path, captions):
        return NotTranscript.PROJECT_FILE
    names = [*path.parent.parts, *kinds, str(stated.get("title", ""))[:200]]
    if _NOTES_NAME.fullmatch(path.stem) or (any(map(_NOTES_NAME.fullmatch, names)) and not is_called_transcript):
        return NotTranscript.NOTES
    # Obsidian's clipper saves any page, and of a video with no captions only the description.
    if "clippings" in str(stated.get("tags")) and not is_called_transcript:
        return NotTranscript.NOTES
    # People write Markdown and HTML for all sorts of reasons, so those need one more sign than plain text.
    is_plain_or_described = path.suffix.lower() == ".txt" or text.lstrip().startswith(("---", "+++"))
    has_sign = _names_recording(path, captions) or "transcript" in str(path).lower() or _has_turns(captions)
    return None if is_plain_or_described or has_sign else NotTranscript.NOTES


def _names_recording(path: PurePath, captions: Captions) -> bool:
    values = f"{path.stem} {captions.link} {captions.stated}"
    return "videoid" in plain_keys(captions.stated) or bool(_RECORDING.search(values))


def _share_of_words(text: str) -> float:
    """Low in a list of addresses, ids or figures, a log, or code."""
    pieces = [piece.strip("\"'“”‘’([¿¡«") for piece in text.split()]
    length = sum(len(piece) for piece in pieces if _WORD.fullmatch(piece) or not piece.isascii())
    return length / max(1, sum(map(len, pieces)))


def _recognize_data(suffix: str, text: str) -> Captions | NotTranscript:
    if suffix == "xml":
        return read_captions(suffix, text) if is_timed_xml(text) else NotTranscript.OTHER_DATA
    try:
        document = parse_table(text) if suffix in ("csv", "tsv") else parse_json(text)
    except (ValueError, RecursionError) as error:
        raise FeedError(f"not valid JSON: {error}") from error
    if _is_called_transcript(document):
        return read_captions("cues", document)
    if find_cues(document) is not None:
        captions = read_captions("cues", document)
        # Comments and chat have text too, but dates for times.
        if _is_timed(captions) or _has_turns(captions):
            return captions
    if isinstance(document, list) and len(document) > 1 and all(isinstance(v, list) and find_cues(v) for v in document):
        raise FeedError("it holds several transcripts, and doesn't say whose each is; save each under its video's id")
    return NotTranscript.OTHER_DATA


def _is_timed(captions: Captions) -> bool:
    return any(segment.start_s is not None for segment in captions.segments)


def _has_turns(captions: Captions) -> bool:
    return bool(captions.segments) and all(segment.speaker for segment in captions.segments)


def _is_called_transcript(document: Any) -> bool:
    fields = plain_keys(document) if isinstance(document, dict) else {}
    if "wiremagic" in fields or ("events" in fields and "tStartMs" in str(fields["events"])[:2000]):
        return True
    if "'transcript': " in str(fields.get("results"))[:500] and "alternatives" in str(fields["results"])[:500]:
        return True
    if isinstance(fields.get("text"), str) and fields.keys() <= _REPLY_KEYS:
        return True
    return any(holds_speech(fields.get(key)) for key in ("transcript", "transcription", "monologues", "utterances"))
