"""Telling a correction, ours or a publisher's, from new words. Only new words may cost money again."""

import re
from collections.abc import Collection
from itertools import pairwise

from feed_assets.core.values import Row
from feed_assets.sources.captions.formats import READER_VERSION
from feed_assets.store.session import Session, one_of

_SHARE_KEPT_BY_A_CORRECTION = 0.7


def earlier_readings(db: Session, video_ids: Collection[str]) -> dict[str, Row]:
    """By video, its stored transcript. One from an older reader comes with the payload that was read."""
    rows = db.rows(
        f"""
        select
            transcripts.video_id, transcripts.origin, transcripts.observation_id, content_hash, text_hash,
            uncorrected_text_hash, reader_version, payload,
            case when transcripts.source = 'publisher' then text end as published_text
        from transcripts
        left join (from raw_observations where {one_of("video_id", video_ids)}) as raw
            on raw.observation_id = transcripts.observation_id and reader_version is distinct from {READER_VERSION}
        where {one_of("transcripts.video_id", video_ids)}
        """
    )
    return {row["video_id"]: row for row in rows}


def uncorrected_text_hash(earlier: Row | None, transcript: Row, payload: str) -> str | None:
    """The hash of the text that earlier results were made from, if this transcript only corrects that text."""
    if earlier is None:
        return None
    if earlier["content_hash"] == transcript["content_hash"]:
        return earlier["uncorrected_text_hash"]
    if earlier["published_text"] and transcript["source"] == "publisher":
        is_correction = _is_mostly_the_same(earlier["published_text"], transcript["text"])
    else:
        is_correction = earlier["reader_version"] != READER_VERSION and not _is_edited(earlier, transcript, payload)
    return (earlier["uncorrected_text_hash"] or earlier["text_hash"]) if is_correction else None


def _is_mostly_the_same(before: str, after: str) -> bool:
    """By pairs of words, of which two episodes of one show share few."""
    old, new = (set(pairwise(re.findall(r"\w+", text.casefold()))) for text in (before, after))
    return len(old & new) >= _SHARE_KEPT_BY_A_CORRECTION * max(len(old), len(new))


def _is_edited(earlier: Row, transcript: Row, payload: str) -> bool:
    """Better decoding changes a file's payload too, but not its plain ASCII words."""
    before = earlier["payload"]
    is_same_file = earlier["origin"] == transcript["origin"] and payload.startswith('"')
    if not is_same_file or before in (None, payload):
        return False
    return re.findall("[a-z]{4,}", before) != re.findall("[a-z]{4,}", payload)
