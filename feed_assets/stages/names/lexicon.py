"""A channel's names, judged on the evidence of all its videos together."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from feed_assets.services.vocabulary import Vocabulary
from feed_assets.stages.names.evidence import Evidence
from feed_assets.stages.names.judging import is_distinctive, is_name, kind_of
from feed_assets.store.session import Session, one_of
from feed_assets.store.tables.names import CLUES

_SUMS = ", ".join(f"sum({clue}_count)::bigint as {clue}_count" for clue in CLUES)

# The taught names that a transcript without capitals may hold: those whose longest word is in it.
_TAUGHT = r"""
    with tokens as (
        select video_id, unnest(list_distinct(string_split(lower(text), ' '))) as token
        from transcripts where not is_cased and {videos}
    ),
    words as (
        select token, regexp_extract(strip_accents(token), '[\pL\pN]+') as word from (select distinct token from tokens)
    )
    select distinct video_id, name_key, name, kind
    from tokens join words using (token) join lexicon on lexicon.longest_word = words.word
"""


class Entry(NamedTuple):
    name: str
    kind: str
    # Whether to look for it in transcripts without capitals.
    is_taught: bool


class Lexicon:
    def __init__(self, db: Session, channel_id: str, vocabulary: Vocabulary) -> None:
        self._channel_id = channel_id
        self.entries: dict[str, Entry] = {}
        pooled = db.rows(
            "select name_key, arg_max(name, (sure_count, mention_count, name)) as name, "
            f"max(likeness::text) as likeness, {_SUMS} from name_candidates where channel_id = $id group by name_key",
            id=channel_id,
        )
        for row in pooled:
            evidence = Evidence(row["name"], Counter({clue: row[f"{clue}_count"] for clue in CLUES}))
            likeness = json.loads(row["likeness"])
            if is_name(evidence, likeness, vocabulary):
                is_seen_written = bool(row["sure_count"] or row["speaker_count"])
                is_taught = is_seen_written and is_distinctive(row["name_key"], vocabulary)
                self.entries[row["name_key"]] = Entry(row["name"], kind_of(evidence, likeness, vocabulary), is_taught)

    def taught_keys(self, db: Session, video_ids: list[str]) -> dict[str, list[str]]:
        """By video, the keys of the names to look for in it."""
        with self._as_table(db):
            taught = self._taught(one_of("video_id", video_ids))
            return db.pairs(f"select video_id, list(name_key) from ({taught}) group by video_id")

    def context_hashes(self, db: Session) -> dict[str, str]:
        """By video, a hash of all that its names take from here."""
        in_channel = one_of("channel_id", [self._channel_id])
        with self._as_table(db):
            return db.pairs(
                f"""
                with used as (
                    select video_id, concat(name_key, kind) as entry
                    from name_candidates join lexicon using (name_key) where {in_channel}
                    union all
                    select video_id, concat('taught', name, kind) from ({self._taught(in_channel)})
                )
                select video_id, coalesce(bit_xor(md5_number(entry)), 0)::text
                from transcripts left join used using (video_id) where {in_channel} group by video_id
                """
            )

    def _taught(self, videos: str) -> str:
        has_any = any(entry.is_taught for entry in self.entries.values())
        return _TAUGHT.format(videos=videos if has_any else "false")

    @contextmanager
    def _as_table(self, db: Session) -> Iterator[None]:
        import pyarrow as pa

        entries = self.entries
        columns = {
            "name_key": list(entries),
            "name": [entry.name for entry in entries.values()],
            "kind": [entry.kind for entry in entries.values()],
            "longest_word": [max(key.split(), key=len) if entry.is_taught else None for key, entry in entries.items()],
        }
        db.connection.register("lexicon", pa.table({name: pa.array(columns[name], pa.string()) for name in columns}))
        yield
        db.connection.unregister("lexicon")
