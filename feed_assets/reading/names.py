"""Names, and who said what about them, where and when."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from itertools import islice

from feed_assets.core.concurrency import chunks
from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.sources.connectors import link_at
from feed_assets.stages.adverts.spans import load_without_adverts
from feed_assets.stages.index.filters import Filter
from feed_assets.stages.names.mentions import name_key
from feed_assets.stages.names.quotes import sentences_saying
from feed_assets.store.session import Session


@dataclass(frozen=True)
class Quote:
    """The sentence in which a name is said."""

    video_id: str
    title: str
    channel_id: str
    channel_name: str
    published_on: date | None
    start_s: float | None
    url: str | None
    speaker: str | None
    text: str
    matches: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Mentions:
    name: str
    kind: str
    mention_count: int
    video_count: int
    # Mentions by YYYY-MM, in order. Videos with no date are left out of these.
    by_month: dict[str, int]
    # Each has `channel_id`, `channel_name` and `mention_count`, most first.
    by_channel: list[Row]
    # Newest video first, and no more than were asked for.
    quotes: list[Quote]
    # Other names that contain this one.
    see_also: list[str]


def top_names(db: Session, where: Filter, kind: str | None, containing: str | None, limit: int) -> list[Row]:
    """Those in the most videos first, so that one episode's guest doesn't outrank what a channel returns to."""
    return db.rows(
        f"""
        with counted as (
            select
                arg_max(name, (mention_count, name)) as name,
                mode(kind order by kind = 'concept', kind) as kind,
                sum(mention_count)::bigint as mention_count,
                count(*) as video_count
            from entities semi join {where.videos} using (video_id)
            where contains(name_key, $part)
            group by name_key
        )
        from counted where kind = coalesce($kind, kind) order by video_count desc, mention_count desc, name limit $most
        """,
        part=name_key(containing or ""),
        kind=kind and kind.lower(),
        most=limit,
    )


def find_name(db: Session, name: str) -> str:
    """Its key if it is known, else that of the one name that it is a form or a part of, as "Curie" is."""
    key = name_key(name)
    if db.value("select count(*) from entities where name_key = $key", key=key):
        return key
    longer = _names_containing(db, key)
    if len(longer) == 1:
        return next(iter(longer))
    if longer:
        raise FeedError(f"{name!r} could be {', '.join(longer.values())}. Give the whole name")
    said_so = db.column(
        "select distinct name_key from (select name_key, unnest(surface_forms) as form from entities) "
        "where lower(form) = lower($name)",
        name=name.strip(),
    )
    if len(said_so) == 1:
        return str(said_so[0])
    known = db.pairs("select name_key, min(name) from entities where name_key[1] = $first group by all", first=key[:1])
    close = [known[found] for found in get_close_matches(key, known, 3, 0.8)]
    advice = (
        f"Did you mean {' or '.join(close)}?" if close else f'A search for "{name}" in quotes finds the words anyway'
    )
    raise FeedError(f"No name {name!r} has been found here. {advice}")


def mentions_of(db: Session, name: str, where: Filter, limit: int, offset: int) -> Mentions:
    if limit < 0 or offset < 0:
        raise FeedError("A limit or an offset can't be negative")
    key = find_name(db, name)
    (known,) = db.rows("select name, kind from names where name_key = $key", key=key)
    videos = db.rows(
        f"""
        select video_id, title, channel_id, channels.name as channel_name, published_at::date as published_on,
            url, link_template, surface_forms, mention_count
        from (select video_id, surface_forms, mention_count from entities where name_key = $key)
        join {where.videos} using (video_id)
        join channels using (channel_id)
        order by published_at desc, video_id
        """,
        key=key,
    )
    by_month, by_channel = Counter[str](), Counter[tuple[str, str]]()
    for video in videos:
        by_channel[video["channel_id"], video["channel_name"]] += video["mention_count"]
        if video["published_on"]:
            by_month[f"{video['published_on']:%Y-%m}"] += video["mention_count"]
    return Mentions(
        known["name"],
        known["kind"],
        by_channel.total(),
        len(videos),
        dict(sorted(by_month.items())),
        [
            {"channel_id": channel_id, "channel_name": channel_name, "mention_count": count}
            for (channel_id, channel_name), count in by_channel.most_common()
        ],
        list(islice(_quotes(db, videos, where.speakers), offset, offset + limit)),
        list(_names_containing(db, key).values()),
    )


def _quotes(db: Session, videos: list[Row], speakers: tuple[str, ...]) -> Iterator[Quote]:
    for batch in chunks(videos, 12):
        timelines = load_without_adverts(db, [video["video_id"] for video in batch])
        for video in batch:
            timeline = timelines[video["video_id"]]
            for span, matches in sentences_saying(timeline, video["surface_forms"]):
                said_at = span.start + matches[0][0]
                if speakers and timeline.speaker_at(said_at) not in speakers:
                    continue
                start_s = timeline.time_at(span.start)
                yield Quote(
                    video["video_id"],
                    video["title"] or video["video_id"],
                    video["channel_id"],
                    video["channel_name"],
                    video["published_on"],
                    start_s,
                    link_at(video["url"], start_s, video["link_template"]),
                    timeline.speaker_at(said_at),
                    timeline.text[span.start : span.end].rstrip(),
                    matches,
                )


def _names_containing(db: Session, key: str) -> dict[str, str]:
    return db.pairs(
        "select name_key, min(name) from entities "
        "where contains(name_key, $key) and name_key <> $key and contains(' ' || name_key || ' ', ' ' || $key || ' ') "
        "group by name_key order by sum(mention_count) desc, name_key limit 8",
        key=key,
    )
