"""Listing shows: where they come from, their pages and moves, and how whole a listing is."""

from dataclasses import replace

import pytest

from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES
from feed_assets_tests.stand_ins.podcasts import PodcastHost
from feed_assets_tests.stand_ins.server import Reply


def catalogue(feed):
    return feed.rows("select status, reason_code from completeness where stage = 'catalogue_snapshots'")


def count(feed, table):
    return feed.value(f"select count(*) from {table}")


def test_a_show_is_a_channel_whose_hits_link_to_the_second(feed, host, show):
    feed("run", show.url)

    assert feed.rows("select name from channels") == [("Crumb",)]
    hit = feed.search("what I learned about a baguette", mode="keyword")[0]
    assert hit.title == "Shaping a baguette at home"
    assert hit.url == f"{show.address('ep2.mp3')}#t={int(hit.start_s)}"
    assert feed.rows("select platform, media_url, link_template, description from videos order by published_at")[0] == (
        "podcast",
        show.address("ep1.mp3"),
        show.address("ep1.mp3") + "#t={seconds}",
        "All about how to feed a sourdough starter.",
    )
    assert catalogue(feed) == [("complete", "all_done")]
    assert feed.status("lancedb_index")[0] == "complete"
    assert not host.asked_for(".mp3")


def test_an_unchanged_feed_costs_one_conditional_request(feed, host, show):
    show.page_size = 2
    feed("run", show.url)
    stored = count(feed, "raw_observations")
    host.requests.clear()

    feed("run")

    (request,) = host.requests
    assert request.headers["if-none-match"]
    assert count(feed, "raw_observations") == stored
    assert catalogue(feed) == [("complete", "all_done")]


def test_a_new_episode_needs_only_the_first_page(feed, host):
    show = host.add("Crumb", BREAD_TITLES[:5], page_size=2)
    feed("run", show.url)
    show.publish("Proofing overnight")
    host.requests.clear()

    feed("run")

    assert [request.path for request in host.requests] == ["/crumb/feed.xml", "/crumb/ep6.vtt"]
    assert count(feed, "transcripts") == 6
    assert catalogue(feed) == [("complete", "all_done")]


def test_a_page_that_failed_is_read_later_though_the_first_is_unchanged(feed, host):
    show = host.add("Crumb", BREAD_TITLES[:5], page_size=2)
    host.intercept = lambda request, reply: Reply("", 500) if request.query.get("page") == "3" else None

    assert "page 3" in feed("run", show.url, status=1).err
    assert feed.status("catalogue_snapshots")[0] == "partial"
    host.intercept = lambda request, reply: None
    feed("run")

    assert count(feed, "transcripts") == 5
    assert catalogue(feed) == [("complete", "all_done")]


@pytest.mark.parametrize("is_numbered", [True, False])
def test_a_feed_that_may_hold_only_its_newest_is_partial_but_no_alarm(feed, host, is_numbered):
    show = host.add("Crumb", BREAD_TITLES, window=3)
    for episode in show.episodes:
        episode.number = episode.number if is_numbered else None

    feed("run", show.url)

    assert catalogue(feed) == [("partial", "unavailable")]
    assert "only the newest" in feed.status("catalogue_snapshots")[1]


def test_episodes_that_drop_out_stay_and_a_gap_ends_completeness(feed, show):
    show.window = 3
    feed("run", show.url)
    show.publish("Proofing overnight")
    feed("run")
    assert (count(feed, "transcripts"), catalogue(feed)) == (4, [("complete", "all_done")])

    for title in PAN_TITLES:
        show.publish(title)
    feed("run")

    assert (count(feed, "videos"), catalogue(feed)) == (7, [("partial", "unavailable")])


def test_a_pinned_first_episode_hides_no_gap(feed, show):
    feed("run", show.url)
    assert catalogue(feed) == [("complete", "all_done")]

    for title in PAN_TITLES:
        show.publish(title)
    show.episodes[1:] = show.episodes[-1:]
    for episode in show.episodes:
        episode.number = None
    feed("run")

    assert catalogue(feed) == [("partial", "unavailable")]


@pytest.mark.parametrize("how", [301, 308, "new-feed-url"])
def test_a_move_is_followed_and_remembered(feed, host, show, how):
    feed("run", show.url)
    readings = set(feed.rows("select video_id, content_hash from transcripts"))
    with PodcastHost() as new_host:
        moved = new_host.add("Crumb", episodes=[replace(e, guid=f"new-{e.slug}") for e in show.episodes])
        moved.publish("Proofing overnight")
        if how == "new-feed-url":
            show.new_feed_url = moved.url
        else:
            host.redirect("/crumb/feed.xml", moved.url, how)
        feed("run")
        host.requests.clear()
        feed("run")

        assert not host.requests
        assert sorted(feed.column("select media_url from videos")) == [moved.address(f"ep{n}.mp3") for n in range(1, 5)]
        assert len(new_host.asked_for(".vtt")) == 4, "each new address is fetched once"
        assert readings < set(feed.rows("select video_id, content_hash from transcripts")), "so nothing is redone"


def test_a_passing_redirect_and_a_move_to_nowhere_change_no_address(feed, host, show):
    host.redirect("/old.xml", show.url, 302)
    show.new_feed_url = f"{host.url}/gone.xml"

    feed("run", f"{host.url}/old.xml")

    assert feed.value("select address from feed_states") == f"{host.url}/old.xml"
    assert count(feed, "transcripts") == 3
    assert "has moved" in feed.value("select detail from failures")
    assert feed.status("catalogue_snapshots")[0] == "partial"


@pytest.mark.parametrize("is_old_first", [True, False])
def test_a_show_at_two_hosts_is_one_channel_with_the_newer_links(feed, host, show, is_old_first):
    moved = host.add("Crumb", path="/elsewhere", episodes=list(show.episodes))
    moved.publish("Proofing overnight")

    feed("run", *([show.url, moved.url] if is_old_first else [moved.url, show.url]))

    assert (count(feed, "channels"), count(feed, "videos")) == (1, 4)
    assert all("/elsewhere/" in url for url in feed.column("select media_url from videos"))


def test_shows_that_share_a_name_and_guids_stay_apart(feed, host, show):
    namesake = host.add("Crumb", PAN_TITLES[:3], path="/pans")
    assert [e.guid for e in namesake.episodes] == [e.guid for e in show.episodes]

    feed("preflight", show.url, namesake.url)

    assert (count(feed, "channels"), count(feed, "videos")) == (2, 6)


def test_an_apple_link_is_looked_up_once(feed, host, show):
    host.directory = {"123": show.url, "456": None}

    feed("run", "https://podcasts.apple.com/gb/podcast/crumb/id123?l=de")
    feed("run")

    assert (count(feed, "transcripts"), len(host.asked_for("/lookup"))) == (3, 1)
    assert "gives no feed" in feed("run", "podcasts.apple.com/podcast/id456", status=1).err
    assert "no such show" in feed("run", "podcasts.apple.com/podcast/id789", status=1).err


def test_an_opml_export_adds_each_show_and_one_bad_feed_stops_no_other(feed, host, show, tmp_path):
    pans = host.add("Pans", PAN_TITLES[:2])
    addresses = [f"{host.url}/gone.xml", show.url, "file:///etc/hostname", pans.url, show.url]
    outlines = "".join(f'<outline text="Q&A" xmlUrl="{address}"/>' for address in addresses)
    (tmp_path / "apps.xml").write_text(f"<opml><body><outline>{outlines}</outline></body></opml>", "utf-16")

    result = feed("run", "apps.xml", "--newest", 2, status=1)

    assert "gone.xml: 127.0.0.1 answered HTTP 404" in result.err
    assert "is left out" in result.err
    assert (count(feed, "channels"), count(feed, "transcripts")) == (2, 4)
    feed("remove", "apps.xml")
    assert count(feed, "sources where is_active") == 0


def test_a_saved_feed_is_a_show(feed, host, show, tmp_path):
    show.episodes[0].title = "Crème brûlée à la française"
    (tmp_path / "saved.xml").write_text("\n" + show.xml(), "cp1252")
    feed.configure(feeds={"allow_private_addresses": True})

    feed("run", "saved.xml")

    assert count(feed, "transcripts") == 3
    assert "Crème brûlée à la française" in feed.column("select title from videos")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<!doctype html><html><body>Hello</body></html>", "a web page"),
        (
            "<rss><channel><title>Blog</title><item><title>A post</title></item></channel></rss>",
            "no episode with audio",
        ),
    ],
)
def test_what_is_no_podcast_is_named_as_such(feed, host, body, cause):
    host.fixed["/feed"] = Reply(body)

    assert cause in feed("run", f"{host.url}/feed", status=1).err
    assert count(feed, "channels") == 0


def test_a_feed_that_breaks_off_gives_its_whole_entries_and_fails(feed, host, show):
    text = show.xml()
    host.fixed["/crumb/feed.xml"] = Reply(text[: text.rindex("<enclosure")])

    assert "breaks off" in feed("run", show.url, status=1).err
    assert count(feed, "transcripts") == 2
