"""Reading the files that people give us, within limits, and writing files whole."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from uuid import uuid4

import yaml

from feed_assets.core.errors import FeedError

MEGABYTE = 1024**2
MAX_TEXT_BYTES = 64 * MEGABYTE
MAX_SETTINGS_BYTES = 4 * MEGABYTE
MAX_NESTING = 64
MAX_YAML_VALUES = 500_000
# What people's files are really in. Left to choose from all it knows, chardet reads `très` as `trčs`.
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp874 cp1250 cp1251 cp1252 cp1253 cp1254
    cp1255 cp1256 cp1257 cp932 euc_jis_2004 gb18030 big5hkscs cp949 iso2022_jp_2 koi8-r koi8-u
    mac-roman mac-cyrillic cp850 cp852 cp866 iso8859-2 iso8859-5 iso8859-7""".split()


def open_text(path: Path, limit: int = MAX_TEXT_BYTES) -> TextIO:
    """The file as text, whatever its encoding and line ends."""
    try:
        if (size := path.stat().st_size) > limit:
            raise FeedError(f"{path} is {size // MEGABYTE} MB; the limit is {limit // MEGABYTE} MB")
        data = path.read_bytes()
    except OSError as error:
        raise FeedError(f"{path} can't be read: {error.strerror}") from error
    return _as_text(data)


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Likewise, for what was downloaded."""
    return _as_text(data, errors).read().lstrip("\ufeff")


def _as_text(data: bytes, errors: str = "strict") -> TextIO:
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    if data.isascii() or encoding.lower().startswith("utf"):
        return io.TextIOWrapper(io.BytesIO(data), encoding, errors)
    lines = (_decode_line(line, encoding) for line in data.splitlines(keepends=True))
    return io.TextIOWrapper(io.BytesIO("".join(lines).encode()), "utf-8")


def _decode_line(line: bytes, code_page: str) -> str:
    """One stray byte makes a file of UTF-8 pass for a code page, so each line may be either. ftfy mends the mixed."""
    import chardet
    import ftfy

    encoding = chardet.detect(line, include_encodings=["ascii", "utf-8", code_page], no_match_encoding=code_page)
    return ftfy.fix_encoding(line.decode(encoding["encoding"] or code_page, "replace"))


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return open_text(path, limit).read().lstrip("\ufeff")
    except UnicodeError as error:
        raise FeedError(f"{path} is not valid text: {error}") from error


def read_document(path: Path) -> Any:
    """A settings-sized JSON or YAML file."""
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text, object_pairs_hook=_without_repeats)
        return parse_yaml(text, _StrictLoader)
    except RecursionError as error:
        raise FeedError(f"{path} is nested more than {MAX_NESTING} levels deep") from error
    except (ValueError, FeedError) as error:
        raise FeedError(f"{path}: {error}") from error


def parse_yaml(text: str, loader: type[yaml.CSafeLoader] = yaml.CSafeLoader) -> Any:
    try:
        _check_yaml_shape(text)
        return yaml.load(text, loader)
    except (yaml.YAMLError, ValueError) as error:
        raise FeedError(f"not valid YAML: {' '.join(str(error).split())}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers let the last of two keys win, and the first may be the cap that someone relies on."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise FeedError(f"{key} is given twice")
    return dict(pairs)


class _StrictLoader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        _without_repeats([(str(key.value), None) for key, _ in node.value])
        return super().construct_mapping(node, deep)


def _check_yaml_shape(text: str) -> None:
    """Refuse deep nesting, and aliases that multiply, before anything is built."""
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before = open_nodes.pop()
            sizes[anchor] = values - values_before
        if len(open_nodes) > MAX_NESTING:
            raise FeedError(f"nested more than {MAX_NESTING} levels deep")
        if values > MAX_YAML_VALUES:
            raise FeedError(f"more than {MAX_YAML_VALUES:,} values")


@contextmanager
def writing_whole(path: Path) -> Iterator[TextIO]:
    """Write through a rename, so that a crash never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with writing_whole(path) as file:
        file.write(text)
