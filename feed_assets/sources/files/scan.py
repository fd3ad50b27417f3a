"""The files of a local source, and whether each has changed."""

import os
from collections.abc import Callable
from pathlib import Path

from feed_assets.sources.captions.formats import FILE_FORMATS
from feed_assets.sources.files.file_names import split_name
from feed_assets.sources.files.media_files import MEDIA_FORMATS

METADATA_FORMATS = frozenset({"json", "jsonl", "ndjson"})
KNOWN_FORMATS = FILE_FORMATS | METADATA_FORMATS | MEDIA_FORMATS


def format_of(name: str) -> str:
    return name.rpartition(".")[2].lower()


def scan(root: Path, skipped: Path, on_error: Callable[[OSError], None]) -> dict[str, str]:
    """Each readable kind of file, with a stamp that changes when it does."""
    paths = _with_companions(root) if root.is_file() else _walk(root, skipped, on_error)
    stamps = {}
    for path in sorted(paths):
        try:
            path.encode()
            stat = os.stat(path)  # noqa: PTH116 - three times as fast, on every file of every run
            stamps[path] = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        except UnicodeEncodeError:
            on_error(OSError(0, "its name is not valid Unicode", path.encode(errors="replace").decode()))
        except OSError as error:
            on_error(error)
    return stamps


def _walk(root: Path, skipped: Path, on_error: Callable[[OSError], None]) -> list[str]:
    paths = []
    for folder, subfolders, names in os.walk(root, onerror=on_error):
        subfolders[:] = [
            name for name in subfolders if not name.startswith((".", "__MACOSX")) and Path(folder, name) != skipped
        ]
        paths += [f"{folder}{os.sep}{name}" for name in names if _is_input(name)]
    return paths


def _is_input(name: str) -> bool:
    return format_of(name) in KNOWN_FORMATS and not name.startswith(".") and ".live_chat." not in name


def _with_companions(file: Path) -> list[str]:
    """A caption file brings its `.info.json`, and an `.info.json` its captions."""
    if file.name.lower().endswith(".info.json"):
        stem = file.name[: -len(".info.json")]
        beside = [p for p in file.parent.iterdir() if format_of(p.name) in FILE_FORMATS and split_name(p).stem == stem]
    else:
        beside = [p for p in [file.with_name(f"{split_name(file).stem}.info.json")] if p.is_file()]
    return [str(path) for path in (file, *beside)]
