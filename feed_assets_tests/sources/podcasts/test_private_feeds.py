import pytest

from feed_assets.engine.workspace import Workspace
from feed_assets.sources.podcasts.privacy import Privacy
from feed_assets.sources.podcasts.tokens import tokens_in, without_tokens
from feed_assets.store import schema
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.podcasts import PodcastHost, vtt
from feed_assets_tests.stand_ins.server import Reply

TOKEN = "k7Qx92mZp4Lw8Rt1"
OTHER_TOKEN = "f3a9c1e07b5d4a28"
PLACES = {"query": {"query": {"auth": TOKEN}}, "path": {"path": f"/rss/{TOKEN}"}, "password": {"login": f"ada:{TOKEN}"}}


def everything_published(feed):
    with Workspace(feed.root).store.published() as db:
        tables = [db.rows(f"from {table.name}") for table in schema.tables()]
    files = [path for path in feed.root.rglob("*") if path.is_file() and path.parent.name != "feeds"]
    return repr(tables) + "".join(path.read_bytes().decode("latin-1") for path in files)


@pytest.mark.parametrize("place", PLACES)
def test_a_token_is_used_and_shown_nowhere(feed, host, transcription, tmp_path, place):
    write_recording(tmp_path / "sound.mp3", "bread")
    show = host.add("Crumb", BREAD_TITLES[:2], signature=OTHER_TOKEN, page_size=3, **PLACES[place])
    show.more = f"<itunes:summary>Your own feed is {show.url}</itunes:summary>"
    show.episodes[0].transcripts = {"vtt": ("text/vtt", vtt("bread") + f"\nNOTE made for {TOKEN}\n")}
    show.episodes[0].chapters = [{"startTime": 0, "title": "Hello", "img": show.address("a.jpg")}]
    show.episodes[1].guid = show.address("ep2.mp3")
    show.publish(BREAD_TITLES[2], transcripts={}, audio=(tmp_path / "sound.mp3").read_bytes())
    show.publish(BREAD_TITLES[3])
    host.fixed[f"{show.path}/ep4.vtt"] = Reply(f"No such file for {TOKEN}", 500)

    results = [feed("preflight", show.url), feed("run", show.url, "--expect", "baking bread", status=1)]
    during = everything_published(feed)
    host.fixed.clear()
    results += [feed("run", "--retry"), feed("status"), feed("search", "bread"), feed("remove", show.url)]

    assert feed.value("select count(*) from transcripts") == 4
    assert feed.rows("select distinct media_url, url[:20] from videos") == [(None, "https://show.example")]
    for text in (during, everything_published(feed), *(result.out + result.err for result in results)):
        assert TOKEN not in text
        assert OTHER_TOKEN not in text


def test_a_later_process_finds_the_token_and_forgetting_erases_it(feed, host):
    show = host.add("Crumb", BREAD_TITLES[:1], query={"token": TOKEN})
    feed("run", show.url)
    show.publish("Rye")

    process = feed.start("run")

    assert TOKEN not in process.communicate()[0]
    assert feed.value("select count(*) from transcripts") == 2
    assert TOKEN not in everything_published(feed)
    (kept,) = (feed.root / "private" / "feeds").iterdir()
    assert kept.stat().st_mode & 0o077 == 0
    feed("forget", show.url, "--yes")
    assert not kept.exists()
    assert "erased with `feed forget`" in feed("run", show.url).err
    assert not kept.exists()
    assert feed.rows("from sources") == feed.rows("from failures") == []


@pytest.mark.parametrize("place", [{"path": "/rss/otter"}, {"path": "/rss/q7z"}, {"query": {"for": "otter"}}])
def test_a_word_is_a_token_once_the_feed_says_that_it_is_private(feed, host, place):
    show = host.add("Crumb", BREAD_TITLES[:2], more="<itunes:block>Yes</itunes:block>", **place)

    results = [feed("run", show.url), feed("run")]
    show.publish("Rye")
    hidden = feed.value("select ref from sources")
    results += [feed("run", show.url), feed("run", hidden), feed("status")]

    assert feed.rows("select ref, (select count(*) from transcripts) from sources") == [(hidden, 3)]
    for text in (everything_published(feed), *(result.out + result.err for result in results)):
        assert not any(token in text for token in ("/otter", "=otter", "/q7z"))
    feed("remove", show.url)
    feed("forget", show.url, "--yes")
    assert not list((feed.root / "private" / "feeds").iterdir())


def test_a_password_goes_to_no_other_host(feed, host):
    show = host.add("Crumb", ["Rye"], login=f"ada:{TOKEN}")
    with PodcastHost() as other:
        host.redirect("/crumb/ep1.vtt", other.add("Crumb", ["Rye"]).address("ep1.vtt"), 302)

        feed("run", show.url)

        assert "authorization" not in other.requests[0].headers


@pytest.mark.parametrize(
    "address",
    [
        "https://h.example/rss/show?auth=abc",
        "https://h.example/feed?format=rss&t=abcdef",
        "https://h.example/?feed=podcast&x=9f8e7d6c5b4a",
        "https://h.example/feed?A1b2C3d4E5f6",
        "https://h.example/feed/podcast/12/private/0b9f6c1e-52aa-4c1d-9e57-3f0a8d2b7c44.rss",
        "https://h.example/private/hunter/feed.xml",
        "https://h.example/content/eyJ0IjoicCIsImMiOiIxIn0=.rss",
        "https://h.example/f/QWERTYUIOPASDFGH/rss",
        "https://ada:pw@h.example/rss",
    ],
)
def test_addresses_with_a_token(address):
    ref = without_tokens(address)

    assert tokens_in(address)
    assert not any(token in ref for token in tokens_in(address))
    assert without_tokens(ref) == ref
    assert Privacy([address]).link(address) is None


@pytest.mark.parametrize(
    "address",
    [
        "https://h.example/1890340.rss",
        "https://h.example/users/soundcloud:users:152800947/sounds.rss?before=396596097",
        "https://h.example/?feed=rss2&cat=4",
        "https://h.example/TheBigHistoryShow/web3_and_mp3.xml",
        "https://h.example/public/shows/0b9f6c1e-52aa-4c1d-9e57-3f0a8d2b7c44",
    ],
)
def test_addresses_without_one(address):
    assert without_tokens(address) == address
    assert Privacy([address]).link("https://cdn.example/0b9f6c1e52aa4c1d.mp3")
