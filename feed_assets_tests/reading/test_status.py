from pathlib import Path

import pytest

from feed_assets.stages import order
from feed_assets.stages.graph import stages
from feed_assets_tests.browser import needs_chromium, open_page
from feed_assets_tests.defs.scenes import four_channels

pytestmark = pytest.mark.usefixtures("embeddings", "without_dagster", "without_waits")


@pytest.fixture
def scene(feed, youtube):
    scene = four_channels(youtube)
    scene.failing.videos[0].title = "<img src=x> " + "Rye" * 40
    feed("run", scene.healthy.handle, scene.failing.handle, status=1)
    feed("run", scene.refused.handle, "--expect", "cell biology research", status=1)
    youtube.is_blocking = True
    feed("run", scene.cut_short.handle, status=1)
    return scene


def test_status_gives_each_cause_once_with_the_next_step(feed, scene):
    report = feed("status", "--json").json
    assert {c["name"]: (c["health"], [p["stage"] for p in c["problems"]]) for c in report["channels"]} == {
        "Crumb & Crust": ("ok", []),
        "Rye Society": ("trouble", ["caption_tracks"]),
        "Nature": ("trouble", ["preflight_verdicts"]),
    }
    everything = feed("status").out
    for words in (scene.failing.videos[1].title, "feed run --retry", f"feed override {scene.refused.id} GO"):
        assert words in everything
    assert "@longferment has no channel yet" in everything and "waits for" not in everything

    one = feed("status", "crumb & crust").out
    assert "no lens is set" in one and f"{scene.healthy.videos[0].title} (" in one
    assert "Rye" not in one and "No open failures" in one


def test_a_channel_that_was_only_listed_is_pending(feed, youtube):
    youtube.add("Crumb", ["Baking rye bread"])
    feed("preflight", "@crumb")

    assert feed("status", "--json").json["channels"][0]["health"] == "pending"
    assert "Crumb, transcripts: not run yet" in feed("status").out
    feed("run", "@crumb")
    assert feed("status", "--json").json["channels"][0]["health"] == "ok"


def test_only_html_writes_and_never_over_another_kind_of_file(feed, archive):
    feed("run", archive)
    settings = Path("feed.yaml").read_text()

    assert "no channel 'feed.yaml'" in feed("status", "feed.yaml", status=2).err
    assert "not a web page" in feed("status", "--html", "feed.yaml", status=2).err
    feed("status", "Baking", "--html")
    feed("status", "--html", "all.html")

    assert Path("feed.yaml").read_text() == settings
    assert ["Cycling" in Path(name).read_text() for name in ("status.html", "all.html")] == [False, True]


@needs_chromium
def test_the_page_fits_a_phone_and_shows_its_reasons(feed, scene):
    feed("status", "--html")
    with open_page(390) as page:
        page.goto(Path("status.html").resolve().as_uri())
        shown = page.inner_text("body")
        for summary in page.locator("summary").all():
            summary.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        bars = [bar.bounding_box()["width"] > 0 for bar in page.locator(".bar div").all()]
        axis = page.locator("svg").first.locator("text").all_text_contents()
    assert all(words in shown for words in ("NO_GO", "500", "@longferment", scene.failing.videos[0].title))
    assert bars == [False, False, True] and axis[:3] == ["0", "1", "2"]


def test_the_order_that_the_status_uses_is_that_of_the_graph():
    assert list(order.PARTITIONED) == [name for name, stage in stages().items() if stage.is_partitioned]
    assert list(order.ACROSS_CHANNELS) == [name for name, stage in stages().items() if not stage.is_partitioned]
