"""The curated pages, which are only ever read, and which of them a claim belongs on."""

import hashlib
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from feed_assets.core.errors import FeedError
from feed_assets.core.files import read_text
from feed_assets.core.log import log
from feed_assets.core.settings.embedding import Embedding
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.embedding.embedder import Embedder, Text
from feed_assets.services.embedding.local import embed_freely
from feed_assets.sources.captions.markdown import split_front_matter
from feed_assets.sources.fields import Fields

# Cosines under the default local model: between a term and a title, and between a claim and a page.
SAME_MEANING = 0.75
SAME_SUBJECT = 0.25
_LONGEST_TITLE_WORDS = 6
_GENERIC = frozenset(
    """analysis application approach business company concept cost data design development future growth impact
    industry information innovation issue knowledge market method model network news people performance
    platform policy problem process product project report research result risk science service software
    solution strategy study system technology thing time tool trend user value work world ai tech""".split()
)


class Page(NamedTuple):
    path: Path
    title: str
    aliases: list[str]
    opening: str


def class_slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:120]


def page_hash(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def read_pages(folder: Path | None) -> list[Page]:
    if folder is None:
        return []
    if not folder.is_dir():
        raise FeedError(f"The ontology folder {folder} doesn't exist")
    pages = []
    for path in sorted(folder.resolve().rglob("*.md")):
        parts = path.relative_to(folder.resolve()).parts
        if "podcast-evidence" in parts or any(part.startswith(".") for part in parts):
            continue
        try:
            front_matter, body = split_front_matter(read_text(path))
        except FeedError as error:
            log.warning("%s is matched by its file name alone: %s", path, error)
            front_matter, body = None, ""
        fields = Fields(front_matter)
        aliases = fields.get("aliases", "alias") or []
        aliases = aliases if isinstance(aliases, list) else str(aliases).split(",")
        names = [str(alias).strip("[] ") for alias in aliases] + [path.stem]
        pages.append(Page(path, fields.text("title") or path.stem, names, " ".join(body.split())[:400]))
    return pages


def _key(text: str) -> tuple[str, ...]:
    """Words in lower case and the singular."""
    words = re.findall(r"[^\W_]+", text.lower())
    return tuple(re.sub("ies$", "y", word).removesuffix("s") if len(word) > 3 else word for word in words)


_GENERIC_KEYS = frozenset(word for generic in _GENERIC for word in _key(generic))


def _is_generic(key: tuple[str, ...]) -> bool:
    return not key or (len(key) == 1 and key[0] in _GENERIC_KEYS)


class Ontology:
    def __init__(self, run: Run, pages: list[Page]) -> None:
        self._run, self._pages = run, pages
        self._named = {_key(alias): (page, "alias") for page in pages for alias in page.aliases}
        self._named |= {_key(page.title): (page, "title") for page in pages}

    def place(self, claim: str, terms: list[str]) -> list[Row]:
        """The claim's topics: pages where they exist, else the bare terms."""
        found: list[tuple[str, Page | None, str | None]] = []
        for term in terms:
            if not _is_generic(_key(term)):
                page, matched_by = self._by_name(term, claim) or self._by_meaning(term) or (None, None)
                found.append((page.title if page else term, page, matched_by))
        found += [(page.title, page, matched_by) for page, matched_by in self._named_in(claim)]
        topics = {
            class_slug(topic): {"topic": topic, "page": page and str(page.path), "matched_by": matched_by}
            for topic, page, matched_by in reversed(found)
        }
        return [{"topic_slug": slug, **topic} for slug, topic in topics.items() if slug]

    def _by_name(self, term: str, claim: str) -> tuple[Page, str] | None:
        match = self._named.get(_key(term))
        # A short acronym means many things, so the page must be about the same subject too.
        if match and len("".join(_key(term))) <= 3 and term.isascii():
            one, other = embed_freely([claim, f"{match[0].title}. {match[0].opening}"])
            return match if one @ other >= SAME_SUBJECT else None
        return match

    def _by_meaning(self, term: str) -> tuple[Page, str] | None:
        if not self._specific_pages or len(term) <= 4:
            return None
        fits = self._title_vectors @ embed_freely([term])[0]
        page = self._specific_pages[int(fits.argmax())]
        # GPT-4 and GPT-5 mean nearly the same to the model, but not to a reader.
        has_same_numbers = re.findall(r"\d+", term) == re.findall(r"\d+", page.title)
        return (page, "meaning") if fits.max() >= SAME_MEANING and has_same_numbers else None

    def _named_in(self, claim: str) -> Iterator[tuple[Page, str]]:
        """Only names of several words: a single one is too often used in another sense."""
        words = _key(claim)
        for length in range(2, _LONGEST_TITLE_WORDS + 1):
            spans = (words[at : at + length] for at in range(len(words) - length + 1))
            yield from (self._named[span] for span in spans if span in self._named)

    @cached_property
    def _specific_pages(self) -> list[Page]:
        return [page for page in self._pages if not _is_generic(_key(page.title))]

    @cached_property
    def _title_vectors(self) -> np.ndarray:
        return Embedder(self._run, Embedding()).embed("claim_topics", [Text(p.title) for p in self._specific_pages])
