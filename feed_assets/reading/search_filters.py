"""Turning what a person asks of a search into a filter on the index."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from feed_assets.core.errors import FeedError
from feed_assets.core.values import parse_time
from feed_assets.reading.names import find_name
from feed_assets.stages.index.filters import Filter, PassageKey
from feed_assets.stages.index.query import part_patterns, phrase_pattern
from feed_assets.stages.names.mentions import name_key
from feed_assets.stages.names.quotes import forms_pattern
from feed_assets.store.session import Session

Moment = str | date | None
_NOT_A_LETTER = r"[^\pL\pN\pM]"


def time_range(since: Moment, until: Moment) -> tuple[datetime | None, datetime | None]:
    """The first moment that is in, and the first that is out. A day given as `until` is in, whole."""
    last = _moment(until)
    is_whole_day = not isinstance(until, datetime) and ":" not in str(until)
    start, end = _moment(since), last and last + (timedelta(days=1) if is_whole_day else timedelta(seconds=1))
    if start and end and start >= end:
        raise FeedError(f"No date is both on or after {since} and on or before {until}. Swap them")
    return start, end


def speakers_called(db: Session, name: str) -> tuple[str, ...]:
    """Those whose name has these words, so that a first name will do."""
    wanted = set(name_key(name).split())
    known = db.column(
        "select speaker from transcript_segments where speaker is not null group by all order by count(*) desc, speaker"
    )
    if found := tuple(speaker for speaker in known if wanted and wanted <= set(name_key(speaker).split())):
        return found
    if not known:
        raise FeedError("No transcript here says who is speaking")
    raise FeedError(f"No speaker here is called {name!r}. Those who say most are {', '.join(known[:8])}")


def passages_with_all(db: Session, where: Filter, phrases: Sequence[str], name: str | None) -> frozenset[PassageKey]:
    """Where the first phrase starts, or else the name is said, with each of the others in or beside that passage."""
    found = [_with_phrase(db, where, phrase) for phrase in phrases]
    if name:
        found.append(_with_name(db, where, name))
    return frozenset(
        (video_id, position)
        for video_id, position in found[0]
        if all(any((video_id, position + step) in others for step in (-1, 0, 1)) for others in found[1:])
    )


def _with_phrase(db: Session, where: Filter, phrase: str) -> set[PassageKey]:
    pattern = "(?i)" + phrase_pattern(phrase, _NOT_A_LETTER, f"(?:^|{_NOT_A_LETTER})", f"(?:$|{_NOT_A_LETTER})")
    in_scope = f"video_id in (select video_id from {where.videos})"
    opening, later = part_patterns(phrase, _NOT_A_LETTER)
    # A phrase may run on from one passage into the next few, so those in a row that may hold a part are joined.
    spoken = db.connection.execute(
        f"""
        with likely as materialized (
            select video_id, position, text from passages
            where (regexp_matches(text, $opening) or regexp_matches(text, $later)) and {in_scope}
        ),
        in_rows as (
            select *, position - row_number() over (partition by video_id order by position) as row_id from likely
        ),
        continued as (
            select *, string_agg(text, ' ') over (
                partition by video_id, row_id order by position
                rows between 1 following and {2 + len(phrase) // 100} following
            ) as rest
            from in_rows
        )
        select video_id, position from continued
        where regexp_matches(text, $whole)
            or len(regexp_extract_all(text || ' ' || rest, $whole)) > len(regexp_extract_all(rest, $whole))
        """,
        {"whole": pattern, "opening": opening, "later": later},
    ).fetchall()
    # Only a document's first part is looked for, which is its title and the start of its description.
    titled = db.column(
        f"select video_id from video_documents where {in_scope} and regexp_matches(text[:500], $p)", p=pattern
    )
    return {*spoken, *((video_id, -1) for video_id in titled)}


def _with_name(db: Session, where: Filter, name: str) -> set[PassageKey]:
    mentions = db.connection.execute(
        f"""
        select video_id, any_value(surface_forms), list(position), list(text)
        from (select video_id, surface_forms from entities where name_key = $key)
        semi join {where.videos} using (video_id)
        join passages using (video_id)
        where list_bool_or([contains(text, form) for form in surface_forms])
        group by video_id
        """,
        {"key": find_name(db, name)},
    ).fetchall()
    found = set()
    for video_id, surface_forms, positions, texts in mentions:
        pattern = forms_pattern(surface_forms)
        found |= {(video_id, position) for position, text in zip(positions, texts, strict=True) if pattern.search(text)}
    return found


def _moment(value: Moment) -> datetime | None:
    moment = parse_time(value)
    if value is not None and moment is None:
        raise FeedError(f"{value!r} is not one full, unambiguous date. Write it as YYYY-MM-DD")
    return moment
