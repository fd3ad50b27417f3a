"""A feed is outside input. These tests connect to nothing but their own loopback servers."""

import socket
from ipaddress import ip_address
from threading import Event

import pytest

from feed_assets.sources.podcasts import network
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.stand_ins.podcasts import PodcastHost, gzipped
from feed_assets_tests.stand_ins.server import Reply

MEGABYTE = 1024**2


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.1.1 224.0.0.1 :: ::1 fd00::1 fe80::1
    ::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1::""".split(),
)
def test_addresses_that_are_not_public(address):
    assert not network.is_public(ip_address(address))


def test_addresses_that_are_public_or_off_limits():
    assert all(network.is_public(ip_address(address)) for address in ("93.184.215.14", "2606:2800:21f::1"))
    assert network.is_off_limits(ip_address("::ffff:169.254.1.1"))
    assert not network.is_off_limits(ip_address("192.168.1.1"))


@pytest.mark.parametrize("spelling", ["127.0.0.1", "localhost", "2130706433", "0x7f.1"])
def test_a_saved_feed_may_not_lead_to_loopback(feed, host, show, tmp_path, spelling):
    show.episodes[0].transcripts = {}
    show.episodes[1].chapters = [{"startTime": 0, "title": "Hello"}]
    show.page_size, show.episodes = 3, [show.episodes[0], *show.episodes]
    (tmp_path / "saved.rss").write_text(show.xml().replace("127.0.0.1", spelling))

    result = feed("run", "saved.rss", status=1)

    assert "feeds.allow_private_addresses" in result.err
    stages = {"catalogue_snapshots", "video_details", "caption_tracks", "speech_tracks"}
    assert set(feed.column("select stage from failures where kind = 'out_of_bounds'")) == stages
    assert not host.requests


@pytest.fixture
def inside(host, monkeypatch):
    """A second server, on a private address, while `host` passes for a public one under the name public.test."""
    resolve = socket.getaddrinfo
    is_last_public = []

    def look_up(name, port):
        is_last_public[:] = [name == "public.test"]
        assert name in ("public.test", "127.0.0.1")
        return [ip_address(resolve("127.0.0.1", port)[0][4][0])]

    monkeypatch.setattr(network, "resolve", look_up)
    monkeypatch.setattr(network, "is_public", lambda address: is_last_public[0])
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("no_proxy", "*")
    feed_port = host.url.rpartition(":")[2]
    host.url = f"http://public.test:{feed_port}"
    with PodcastHost() as server:
        yield server


@pytest.mark.parametrize("way", ["feed", "move", "transcript", "audio"])
def test_a_public_feed_may_not_lead_to_a_private_address(feed, host, inside, way):
    show, target = host.add("Crumb", BREAD_TITLES[:1]), f"{inside.url}/admin"
    if way == "move":
        show.new_feed_url = target
    elif way == "audio":
        show.publish("Rye", transcripts={}, audio_url=target)
    else:
        host.redirect("/crumb/feed.xml" if way == "feed" else "/crumb/ep1.vtt", target, 302)

    feed("run", show.url, status=None)

    assert "private or loopback" in feed.value("select detail from failures")
    assert host.requests[0].headers["host"].startswith("public.test:")
    assert not inside.requests


def test_only_http_is_fetched_or_linked(feed, host, tmp_path):
    (tmp_path / "diary.txt").write_text("What I wrote in my diary today is nobody's business but my own, I think.")
    show = host.add("Crumb")
    show.publish("Rye", transcripts={}, audio_url=(tmp_path / "diary.txt").as_uri())
    show.publish("Oats", audio_url="javascript:alert(1)")
    host.redirect("/crumb/ep2.vtt", (tmp_path / "diary.txt").as_uri(), 302)

    feed("run", show.url, status=1)

    assert feed.value("select count(*) from failures where contains(detail, 'only http and https')") == 2
    assert feed.rows("select distinct media_url, url[:20] from videos") == [(None, "https://show.example")]


def test_no_entity_is_expanded(feed, host, show, tmp_path):
    (tmp_path / "diary.txt").write_text("nobody's business")
    declared = f"""<!DOCTYPE rss SYSTEM "{host.url}/a.dtd" [
        <!ENTITY own "spelled out">
        <!ENTITY file SYSTEM "{(tmp_path / "diary.txt").as_uri()}">
    ]><rss"""
    text = show.xml().replace("<rss", declared).replace("Shaping", "&own; &file; Shaping")
    host.fixed["/crumb/feed.xml"] = Reply(text)

    feed("preflight", show.url)

    assert "&own; &file; Shaping a baguette at home" in feed.column("select title from videos")
    assert not host.asked_for(".dtd")


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize(("name", "setting"), [("feed.xml", "feed"), ("ep1.vtt", "transcript"), ("ep2.mp3", "audio")])
def test_each_download_has_a_size_limit(feed, host, name, setting, is_compressed):
    show = host.add("Crumb", ["Rye"])
    show.publish("Oats", transcripts={})
    content = b"a" * (MEGABYTE + 1)
    host.fixed[f"/crumb/{name}"] = gzipped(content) if is_compressed else Reply(content)
    feed.configure(feeds={f"max_{setting}_mb": 1})

    assert f"over the limit of 1 MB (feeds.max_{setting}_mb)" in feed("run", show.url, status=1).err
    assert not list((feed.root / "private").glob("audio/*"))


def test_a_download_that_is_cut_short_is_not_kept(feed, host, show):
    host.fixed["/crumb/ep1.vtt"] = Reply(show.episodes[0].transcripts["vtt"][1], headers={"content-length": 9999})

    assert "broke off" in feed("run", show.url, status=1).err
    assert feed.value("select count(*) from transcripts") == 2


def test_redirects_and_pages_are_bounded(feed, host):
    host.redirect("/round", "/round", 302)
    long = host.add("Long", BREAD_TITLES, page_size=1)
    circle = host.add("Circle", ["Rye"], more='<atom:link rel="next" href="feed.xml"/>')
    feed.configure(feeds={"max_pages": 3, "max_redirects": 4})

    result = feed("preflight", f"{host.url}/round", long.url, circle.url, status=1)

    assert all(cause in result.err for cause in ("feeds.max_redirects", "feeds.max_pages", "in a circle"))
    assert (len(host.asked_for("/round")), len(host.asked_for("/long/feed.xml"))) == (5, 3)


def test_a_silent_host_is_given_up(feed, host, show):
    done = Event()
    host.intercept = lambda request, reply: done.wait(30) and None
    feed.configure(feeds={"timeout_s": 0.1})

    assert "did not answer in time" in feed("run", show.url, status=1).err
    done.set()


def test_a_host_that_keeps_failing_is_left_alone(feed, host):
    show = host.add("Crumb", [f"Loaf {number}" for number in range(30)])
    host.intercept = lambda request, reply: Reply("", 429) if request.path.endswith(".vtt") else None

    feed("run", show.url, status=1)

    assert len({request.path for request in host.asked_for(".vtt")}) < 15
    assert not host.asked_for(".mp3")
