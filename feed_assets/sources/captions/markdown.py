"""Markdown: front matter, then a written transcript."""

import re
import tomllib
from dataclasses import replace

from feed_assets.core.errors import FeedError
from feed_assets.core.files import parse_yaml
from feed_assets.core.sanitize import sanitized
from feed_assets.core.values import Row
from feed_assets.sources.captions.cues import is_cues, read_cues
from feed_assets.sources.captions.prose import read_prose
from feed_assets.sources.captions.segment import Captions

_FRONT_MATTER = re.compile(r"\A\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$", re.DOTALL | re.MULTILINE)
_TOML_FRONT_MATTER = re.compile(r"\A\s*+\+\+\+[ \t]*+\n(.*?)^\+\+\+[ \t]*+$", re.DOTALL | re.MULTILINE)
# The podcast pipeline puts this on line 1, even above front matter.
_STATUS_LINE = re.compile(r"\Aingest-status::([^\n]*)\n")
_COMMENT = re.compile(r"<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->|^%%[^%]*+%%", re.MULTILINE)


def split_front_matter(text: str) -> tuple[Row | None, str]:
    """The front matter as written, None if there is none, and the body."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return None, text
    values = parse_yaml(match.group(1)) or {}
    if not isinstance(values, dict):
        raise FeedError("the front matter is not a list of `key: value` lines")
    return values, text[match.end() :]


def read_markdown(text: str) -> Captions:
    stated: Row = {}
    if status := _STATUS_LINE.match(text):
        stated, text = {"ingest-status": status[1].strip()}, text[status.end() :]
    if toml := _TOML_FRONT_MATTER.match(text):
        front_matter, body = tomllib.loads(toml[1]), text[toml.end() :]
    else:
        written, body = split_front_matter(text)
        front_matter = written or {}
    stated |= sanitized(front_matter)
    captions = read_cues(body) if is_cues(body) else read_prose(_COMMENT.sub("", body))
    return replace(captions, stated=captions.stated | stated)
