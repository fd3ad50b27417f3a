"""Parsing feeds, and recognising their episodes."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.errors import FeedError
from feed_assets.sources.podcasts.document import read_page
from feed_assets.sources.podcasts.identity import distinct_entries, match
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.references import feed_address
from feed_assets.sources.podcasts.wholeness import evidence_of_wholeness

BASE = "https://h.example/show/feed.xml"
NOON = "Mon, 06 Jan 2025 12:00:00 GMT"


def item(title="Rye", audio="a.mp3", guid=None, date=NOON, duration=None, more=""):
    facts = {"title": title, "guid": guid, "pubDate": date, "itunes:duration": duration}
    tags = "".join(f"<{name}>{value}</{name}>" for name, value in facts.items() if value)
    return f'<item>{tags}<enclosure url="{audio}" type="audio/mpeg"/>{more}</item>'


def rss(*items):
    return f'<rss xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"><channel>{"".join(items)}</channel></rss>'


def episodes(*items):
    return read_page(rss(*items), BASE).episodes


def test_atom_entries_need_audio_and_count_once():
    page = read_page(
        """<feed xmlns="http://www.w3.org/2005/Atom"><title>Crumb</title><link rel="next" href="?page=2"/>
        <entry><id>1</id><title>A post</title><link rel="enclosure" type="image/png" href="a.png"/></entry>
        <entry><id>2</id><title type="html">Rye &amp;amp; oats</title><updated>2025-01-06T13:00:00+01:00</updated>
            <link rel="enclosure" type="video/mp4" href="a.mp4"/><link rel="enclosure" type="audio/mpeg" href="a.mp3"/>
        </entry></feed>""",
        BASE,
    )

    (episode,) = page.episodes
    assert (episode.title, episode.audio_url) == ("Rye & oats", "https://h.example/show/a.mp3")
    assert episode.published_at == datetime(2025, 1, 6, 12, tzinfo=UTC)
    assert (page.without_audio_count, page.header.next_url) == (1, f"{BASE}?page=2")


def test_malformed_markup_spoils_no_entry():
    found = episodes(
        item("Q&A&nbsp;time", "a.mp3?x=1&y=2", more='<podcast:transcript url="a.vtt?x=1&y=2" type="text/vtt"/>'),
        item("Oats\x0b", more='<description>One<br>two</description><podcast:transcript url="b.vtt"/>'),
        item("Spelt", more="<description><![CDATA[Write <item> & </item> like this]]></description>"),
        "<!-- " + item("A draft") + " -->",
    )

    assert [episode.title for episode in found] == ["Q&A time", "Oats", "Spelt"]
    assert found[0].audio_url.endswith("/a.mp3?x=1&y=2")
    assert [offer.url.rpartition("/")[2] for e in found for offer in e.offers] == ["a.vtt?x=1&y=2", "b.vtt"]


@pytest.mark.parametrize(
    ("given_date", "expected"),
    [
        ("Thurs, 18 June 2009 21:16:13 CST", "2009-06-19 03:16"),
        ("18 Jun 2009 02:00 +0200", "2009-06-18 00:00"),
        ("Thu, 18 Jun 2009 15:12:352 CST", "2009-06-18 00:00"),
        ("2009-06-18", "2009-06-18 00:00"),
        ("01/02/2009", None),
        ("soon", None),
    ],
)
def test_dates(given_date, expected):
    moment = episodes(item(date=given_date))[0].published_at

    assert (moment and f"{moment:%Y-%m-%d %H:%M}") == expected


@pytest.mark.parametrize(("duration", "seconds"), [("1:02:03", 3723), ("90", 90), ("1h 5 min", 3900), ("0", None)])
def test_durations(duration, seconds):
    assert episodes(item(duration=duration))[0].duration_s == seconds


@pytest.mark.parametrize("text", ["feed://h.example/rss", " <HTTP://H.example/rss#top> ", "pcast:http://h.example/rss"])
def test_addresses_as_people_paste_them(text):
    assert feed_address(text) == "http://h.example/rss"


LATER = "Mon, 06 Jan 2025 18:00:00 GMT"
NEXT_DAY = "Tue, 07 Jan 2025 12:00:00 GMT"


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        (item(guid="1"), item("Renamed", "b.mp3", guid="1"), True),
        (item(guid="1"), item("Renamed", guid="2"), True),
        (item(), item(date=NEXT_DAY), True),
        (item(guid="1", duration=60), item(audio="b.mp3", guid="2", date=LATER, duration=60), True),
        (item(), item(audio="https://new.example/x/a.mp3", date=LATER), True),
        (item(duration=60), item(audio="b.mp3", date=LATER, duration=90), False),
        (item(guid="1", audio="latest.mp3"), item("Oats", "latest.mp3", guid="2", date=NEXT_DAY), False),
        (item("News", "latest.mp3", guid="1"), item("News", "latest.mp3", guid="2", date=NEXT_DAY), False),
        (item(guid="1"), item("Oats", "b.mp3", guid="1", date=NEXT_DAY), False),
    ],
)
def test_whether_an_entry_is_a_known_episode(before, after, is_same):
    known = {"known": distinct_entries(episodes(before))[0].keys}

    assert match(distinct_entries(episodes(after)), known) == ({0: "known"} if is_same else {})


def test_a_repeat_counts_once_but_a_shared_guid_or_a_rerun_does_not_merge():
    entries = [item(guid="1"), item(guid="1"), item("Oats", "b.mp3", guid="1"), item(guid="2", date=NEXT_DAY)]

    assert [entry.episode.title for entry in distinct_entries(episodes(*entries))] == ["Rye", "Oats", "Rye"]


ITEMS = st.builds(
    item,
    st.sampled_from(["Rye", "Oats", None]),
    st.sampled_from(["a.mp3", "b.mp3"]),
    st.sampled_from(["1", "2", None]),
    st.sampled_from([NOON, LATER, NEXT_DAY, None]),
    st.sampled_from([60, 90, None]),
)


@given(st.lists(ITEMS, max_size=6))
def test_a_feed_read_again_has_the_same_episodes(items):
    entries = distinct_entries(episodes(*items))

    matched = match(entries, {str(place): entry.keys for place, entry in enumerate(entries)})

    assert matched == {place: str(place) for place in range(len(entries))}


@given(st.integers(0, 400), st.integers(0, 20), st.text("<>&/\"'![]-;#x: \0\ud800é", max_size=8))
def test_a_damaged_feed_is_read_or_refused(start, length, junk):
    text = rss(item(guid="1", duration=60, more='<podcast:transcript url="http://[a/a.vtt"/>'), item("Oats"))
    text = text[:start] + junk + text[start + length :]

    with suppress(FeedError):
        assert len(distinct_entries(read_page(text, BASE).episodes)) <= 2
    assert "k7Qx92mZp4Lw" not in Privacy([f"{BASE}?key=k7Qx92mZp4Lw"]).text(f"{junk}k7Qx92mZp4Lw{text}")


@pytest.mark.parametrize(
    ("oldest_first", "is_whole"),
    [([None, 1, 2, 3], True), ([1, 1000, 2, 3], True), ([2, 3], False), ([1, 98, 99], False), ([1, 99], False)],
)
def test_whether_the_numbers_show_that_a_feed_is_whole(oldest_first, is_whole):
    titles = [f"Episode {number}: Rye" if number else "A trailer" for number in oldest_first]
    page = read_page(rss(*(item(title, date=f"2025-01-1{day}") for day, title in enumerate(titles))), BASE)

    assert bool(evidence_of_wholeness([page], page.episodes)) == is_whole
