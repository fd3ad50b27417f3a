"""Whether what a transcript's link gave is the episode's transcript."""

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import FaultKind
from feed_assets.sources.captions.segment import Segment
from feed_assets.sources.captions.web_page import is_web_page
from feed_assets.sources.faults import SourceFault

_TIMED = ("json", "vtt", "srt")
_CHARACTERS_A_WORD = 6
_FEWEST_WORDS = 12
_FEWEST_WORDS_A_MINUTE = 15
# Adverts and closing music make an episode longer than its transcript.
_MOST_UNCOVERED_S = 900
# A longer one is more likely in the wrong unit, as `45:00:00` is for 45 minutes.
_LONGEST_BELIEVED_S = 6 * 3600


def check_is_transcript(text: str, stated: str | None, segments: list[Segment], duration_s: float | None) -> None:
    """Error and sign-in pages arrive with status 200 too."""
    if not text.strip():
        raise FeedError("the file is empty")
    if _last_time_s(segments) is not None:
        return
    if is_web_page(text) or (stated == "html" and text.lstrip().startswith("<")):
        if stated in _TIMED or (_is_scant(segments, duration_s) and not any(segment.speaker for segment in segments)):
            raise FeedError("it is a web page with no transcript in it")
    elif text.lstrip().startswith("<?xml") and segments:
        raise FeedError("it is an XML document with no transcript in it")
    elif stated in _TIMED and segments:
        raise FeedError(f"it is not {stated.upper()}")


def check_covers_episode(segments: list[Segment], duration_s: float | None) -> None:
    """A placeholder or a preview counts as a transcript that isn't there yet."""
    last_s = _last_time_s(segments)
    if last_s is None:
        if _is_scant(segments, duration_s):
            raise SourceFault(FaultKind.NOT_FOUND, "it has too few words to be the whole episode")
        return
    length_s = believed_s(duration_s)
    # Where only turns are timed, the last one may run on for long.
    is_open_ended = segments[-1].end_s in (None, segments[-1].start_s)
    if is_open_ended and not _is_scant(segments, duration_s):
        return
    if length_s - last_s > max(_MOST_UNCOVERED_S, length_s / 2):
        why = f"it ends after {last_s / 60:.0f} of the episode's {length_s / 60:.0f} minutes"
        raise SourceFault(FaultKind.NOT_FOUND, why)


def _last_time_s(segments: list[Segment]) -> float | None:
    return max((segment.end_s or segment.start_s for segment in segments if segment.start_s is not None), default=None)


def _is_scant(segments: list[Segment], duration_s: float | None) -> bool:
    word_count = sum(len(segment.text) for segment in segments) / _CHARACTERS_A_WORD
    return word_count < max(_FEWEST_WORDS, _FEWEST_WORDS_A_MINUTE * believed_s(duration_s) / 60)


def believed_s(duration_s: float | None) -> float:
    return duration_s if duration_s and duration_s <= _LONGEST_BELIEVED_S else 0
