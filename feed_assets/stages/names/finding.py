"""A batch of videos' names without a model: their candidates that the channel's lexicon accepts."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feed_assets.core.errors import FeedError
from feed_assets.core.log import log
from feed_assets.core.values import Row
from feed_assets.engine.run import Run
from feed_assets.services.vocabulary import CASED_MODEL, Vocabulary, load_vocabulary
from feed_assets.stages.names.lexicon import Lexicon
from feed_assets.stages.names.lower_case import known_spans
from feed_assets.stages.names.mentions import Mention, name_key
from feed_assets.store.session import grouped, one_of


class Found(NamedTuple):
    mentions: list[Mention]
    # Those whom the video is by or about, though it may never say their names in full.
    people: set[str]


class Keyless:
    """One for a run: `run.shared(Keyless)`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._lexicons: dict[str, Lexicon] = {}
        try:
            self.vocabulary, self.has_vocabulary = load_vocabulary(), True
        except FeedError:
            log.warning("The word list of %s can't be downloaded, so fewer names are found for now", CASED_MODEL)
            self.vocabulary, self.has_vocabulary = Vocabulary({}), False

    def lexicon(self, channel_id: str) -> Lexicon:
        """Only the last channel's is kept, as videos come in order of channel."""
        if channel_id not in self._lexicons:
            with self._run.store.transaction() as db:
                self._lexicons = {channel_id: Lexicon(db, channel_id, self.vocabulary)}
        return self._lexicons[channel_id]

    def find(self, channel_id: str, texts: dict[str, str]) -> dict[str, Found]:
        """`texts` and the result are by video id."""
        lexicon, these = self.lexicon(channel_id), one_of("video_id", texts)
        with self._run.store.transaction() as db:
            candidates = grouped(db.rows(f"from name_candidates where {these} order by name_key"), "video_id")
            cased = set(db.column(f"select video_id from transcripts where is_cased and {these}"))
            taught = lexicon.taught_keys(db, list(texts))
        found = {}
        for video_id, text in texts.items():
            accepted = [row for row in candidates[video_id] if row["name_key"] in lexicon.entries]
            mentions = [
                *_learned(text, taught.get(video_id, []), lexicon),
                *_mentions(text, accepted, lexicon, "rules" if video_id in cased else "vocabulary"),
            ]
            found[video_id] = Found(mentions, {row["name"] for row in accepted if _is_present(row, lexicon)})
        return found


def _learned(text: str, keys: Sequence[str], lexicon: Lexicon) -> Iterator[Mention]:
    for span in known_spans(text, set(keys)):
        entry = lexicon.entries[name_key(span.surface)]
        yield Mention(span.offset, span.surface, entry.name, entry.kind, "learned")


def _mentions(text: str, candidates: Sequence[Row], lexicon: Lexicon, extractor: str) -> Iterator[Mention]:
    for row in candidates:
        kind = lexicon.entries[row["name_key"]].kind
        for offset, length in json.loads(row["spans"]):
            yield Mention(offset, text[offset : offset + length], row["name"], kind, extractor)


def _is_present(candidate: Row, lexicon: Lexicon) -> bool:
    is_written = candidate["mention_count"] > len(json.loads(candidate["spans"]))
    return bool(candidate["speaker_count"]) or (is_written and lexicon.entries[candidate["name_key"]].kind == "person")
