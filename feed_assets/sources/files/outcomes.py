"""Where each file of a source ends: read, passed over for a reason, or failed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum, auto
from pathlib import PurePath

from feed_assets.core.values import Row
from feed_assets.sources.captions.recognition import NotTranscript

_SUFFIXES_NAMED = 6
_SUFFIX = re.compile(r"\.[a-z0-9]{1,12}")


class FileOutcome(StrEnum):
    READ = auto()
    PASSED_OVER = auto()
    FAILED = auto()


class PassedOver(StrEnum):
    """The reasons that don't depend on a file's words. `NotTranscript` has the others."""

    OTHER_KIND = auto()
    HIDDEN = auto()
    NOT_A_FILE = auto()
    LINKED_TWICE = auto()
    OWN_OUTPUT = auto()
    NO_VIDEO = auto()
    FORGOTTEN = auto()

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    PassedOver.OTHER_KIND: "it is no kind of file that is read",
    PassedOver.HIDDEN: "it is hidden",
    PassedOver.NOT_A_FILE: "it is a pipe, a device or a broken link",
    PassedOver.LINKED_TWICE: "it links to something that the source holds already",
    PassedOver.OWN_OUTPUT: "Feed Assets wrote it",
    PassedOver.NO_VIDEO: "it describes no video in the source",
    PassedOver.FORGOTTEN: "it was erased with `feed forget`",
}
# What follows a count of files.
_IN_BRIEF: dict[str, str] = {
    PassedOver.OTHER_KIND: "of another kind",
    PassedOver.HIDDEN: "hidden",
    PassedOver.NOT_A_FILE: "not a regular file",
    PassedOver.LINKED_TWICE: "linked twice",
    PassedOver.OWN_OUTPUT: "written by Feed Assets",
    PassedOver.NO_VIDEO: "describing no video here",
    PassedOver.FORGOTTEN: "forgotten",
    NotTranscript.PROJECT_FILE: "taken for a README or the like",
    NotTranscript.NOTES: "taken for notes",
    NotTranscript.NO_SPEECH: "without speech",
    NotTranscript.OTHER_DATA: "holding other data",
}


def passed_over(reason: PassedOver | NotTranscript) -> Row:
    """Columns of `source_files`."""
    return {"outcome": FileOutcome.PASSED_OVER.value, "reason_code": reason.value, "reason": reason.sentence}


def has_given_something(rows: Iterable[Row]) -> bool:
    """Whether any file is one that we take, even if it has failed or been forgotten."""
    return any(row["outcome"] != FileOutcome.PASSED_OVER or row["reason_code"] == PassedOver.FORGOTTEN for row in rows)


def account(rows: Iterable[Row], fresh_count: int) -> str:
    """A sentence on all of a source's files. `fresh_count` of them were read in this run."""
    rows = list(rows)
    counts = Counter(row["outcome"] for row in rows)
    parts = [f"read {_files(fresh_count)}"]
    if unchanged := counts[FileOutcome.READ] - fresh_count:
        parts.append(f"{unchanged} unchanged")
    if counts[FileOutcome.FAILED]:
        parts.append(f"{counts[FileOutcome.FAILED]} failed")
    if counts[FileOutcome.PASSED_OVER]:
        parts.append(f"{passed_over_in_words(rows)}. To list them: feed sql 'from passed_over_files'")
    return ", ".join(parts)


def passed_over_in_words(rows: Iterable[Row]) -> str:
    suffixes_by_reason: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row["outcome"] == FileOutcome.PASSED_OVER:
            suffixes_by_reason[row["reason_code"]][PurePath(row["path"]).suffix.lower()] += 1
    groups = sorted(suffixes_by_reason.items(), key=lambda group: (-group[1].total(), group[0]))
    details = [f"{suffixes.total()} {_IN_BRIEF.get(code, code)}{_kinds(suffixes)}" for code, suffixes in groups]
    return f"passed over {_files(sum(suffixes.total() for _, suffixes in groups))}: {', '.join(details)}"


def _kinds(suffixes: Counter[str]) -> str:
    named = [suffix for suffix, _ in suffixes.most_common() if _SUFFIX.fullmatch(suffix)]
    shown = named if len(named) <= _SUFFIXES_NAMED else [*named[:_SUFFIXES_NAMED], "..."]
    return f" ({', '.join(shown)})" if shown else ""


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count} files"
