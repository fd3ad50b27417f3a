"""A hash of a transcript's words, by which it is known under any name, in any format and encoding."""

import json
import re
from collections.abc import Iterator, Sequence

from feed_assets.core.errors import FeedError
from feed_assets.core.values import digest
from feed_assets.sources.captions.formats import read_captions
from feed_assets.sources.captions.segment import Segment
from feed_assets.sources.files.file_names import format_of
from feed_assets.store.session import Session

NO_WORDS = "none"
# Fewer than this, such as [Music], many videos have in common. Their times tell them apart.
_FEWEST_LETTERS = 16
_NOT_LETTERS = re.compile(r"[\W_]+")


def words_hash(segments: Sequence[Segment]) -> str:
    letters = _NOT_LETTERS.sub("", "".join(segment.text for segment in segments)).casefold()
    if len(letters) >= _FEWEST_LETTERS:
        return digest(letters)
    return digest([segment[:3] for segment in segments]) if segments else NO_WORDS


def stored_words(db: Session, condition: str) -> Iterator[tuple[str, str, str]]:
    """The video id, origin and hash of each transcript file among these rows of `raw_observations`."""
    for row in db.rows(
        f"select video_id, origin, payload from raw_observations where kind = 'captions' and {condition}"
    ):
        try:
            captions = read_captions(format_of(row["origin"]), json.loads(row["payload"]))
        except FeedError:
            continue
        yield row["video_id"], row["origin"], words_hash(captions.segments)
