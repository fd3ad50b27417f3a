"""Markdown pages that live beside a person's own, and never replace one that a person wrote or edited."""

import glob
import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import yaml
from slugify import slugify

from feed_assets.core.errors import FeedError
from feed_assets.core.files import write_whole
from feed_assets.core.settings import Settings
from feed_assets.core.values import Row, clock
from feed_assets.sources.connectors import link_at
from feed_assets.stages.transcripts.videos import Video

# A colon, a percent sign or an equals sign is markup only when doubled. Starting with one set keeps the scan quick.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~$^:%=](?:(?<![:%=])|(?<=::|%%|==))")
_BEFORE_LIST_MARK = re.compile(r"(?=[-+])|\d(?=\.)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_ENDS_A_LINK = re.compile(r"[\s()<>\[\]]")
_CHECKSUM = re.compile(rb"\A---\nchecksum: sha256-(\w+)\n")


def escaped(text: object) -> str:
    """Outside text as one line that Markdown and Obsidian show as it is."""
    line = _MARKDOWN.sub(lambda found: "\\" + found[0], _CONTROL.sub(" ", str(text)))
    if before := _BEFORE_LIST_MARK.match(line):
        return f"{before[0]}\\{line[before.end() :]}"
    return line


def flat(text: str) -> str:
    """Some vault tools read `key:: value` even inside front matter."""
    return text.replace("::", ": :")


def slug(text: str | None, suffix: str = "") -> str:
    """A safe file name. The suffix is an id, whose letter case is kept."""
    words = slugify(text or "", max_length=50, word_boundary=True, allow_unicode=True)
    return "-".join(filter(None, [words, re.sub(r"[^\w-]", "_", suffix)])) or "untitled"


def wikilink(page: str, label: str | None = None) -> str:
    target, shown = (
        " ".join(re.sub(r"[\[\]|#^<>\\]|:(?=:)", " ", _CONTROL.sub(" ", t)).split()) for t in (page, label or "")
    )
    return f"[[{target}|{shown}]]" if shown and shown != target else f"[[{target}]]"


def link(label: str, url: str | None) -> str:
    safe = _ENDS_A_LINK.sub(lambda found: f"%{ord(found[0]):02X}", url or "")
    return f"[{escaped(label)}]({safe})" if safe.startswith(("https://", "http://")) else escaped(label)


def moment(url: str | None, seconds: float | None, template: str | None = None) -> str:
    return "" if seconds is None else link(clock(seconds), link_at(url, seconds, template))


def section(heading: str, lines: Iterable[str], between: str = "\n") -> list[str]:
    body = between.join(lines)
    return [f"## {heading}", body] if body else []


def transcript_section(video: Video) -> list[str]:
    blocks = []
    for paragraph in video.paragraphs:
        if paragraph.chapter:
            blocks.append(f"### {escaped(paragraph.chapter)}")
        parts = [
            moment(video.url, paragraph.start_s, video.link_template),
            paragraph.speaker and f"**{escaped(paragraph.speaker)}:**",
            "*(Advert)*" if paragraph.is_advert else None,
            escaped(paragraph.text),
        ]
        blocks.append(" ".join(filter(None, parts)))
    return section("Transcript", blocks, "\n\n")


class PageFolder:
    """Each page carries a checksum of its name and content, which tells ours from a person's."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = outside_ontology(root, settings)
        self.counts: Counter[str] = Counter(written=0, unchanged=0, removed=0)
        self.kept: list[str] = []
        self._wanted: set[str] = set()

    def write(self, name: str, front_matter: Row, blocks: Iterable[str]) -> Path:
        path = self.root / f"{name}.md"
        self._wanted.add(f"{name}.md")
        stated = {key: value for key, value in front_matter.items() if value is not None}
        header = yaml.dump(stated, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=2**30)
        rest = f"{header}---\n\n" + "\n\n".join(filter(None, blocks)) + "\n"
        page = f"---\nchecksum: sha256-{_checksum(path, rest.encode())}\n{rest}"
        if path.is_file() and path.read_bytes() == page.encode():
            self.counts["unchanged"] += 1
        elif path.is_symlink() or (path.exists() and not is_ours(path)):
            self.kept.append(f"{name}.md")
        else:
            write_whole(path, page)
            self.counts["written"] += 1
        return path

    def keep(self, name: str) -> None:
        """Count a page that is known to be up to date."""
        self._wanted.add(f"{name}.md")
        self.counts["unchanged"] += 1

    def remove_others(self, pattern: str) -> None:
        """Remove our own, unedited pages that match and that weren't just written."""
        for name in set(glob.glob(pattern, root_dir=self.root)) - self._wanted:  # noqa: PTH207 - much the quicker
            path = self.root / name
            if is_ours(path):
                path.unlink()
                self.counts["removed"] += 1

    def remove_former_names(self, video_id: str) -> None:
        """Remove the page that a video had under an earlier title."""
        self.remove_others(f"*{glob.escape(slug(None, video_id))}.md")


def outside_ontology(folder: Path, settings: Settings) -> Path:
    claims = settings.claims
    for curated in filter(None, [claims.ontology_dir, *(podcast.ontology_dir for podcast in claims.channels)]):
        if folder.resolve().is_relative_to(curated.resolve()):
            raise FeedError(f"{folder} is inside the curated ontology {curated}, where nothing is ever written")
    return folder


def _checksum(path: Path, content: bytes) -> str:
    return hashlib.sha256(path.name.encode() + content).hexdigest()[:16]


def is_ours(path: Path) -> bool:
    content = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
    stated = _CHECKSUM.match(content)
    return stated is not None and stated[1].decode() == _checksum(path, content[stated.end() :])
