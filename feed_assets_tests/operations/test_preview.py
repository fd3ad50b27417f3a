"""A preview says what a run would do, and changes nothing that a later run does."""

import pytest

from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")
BAKING = "home bread baking"


@pytest.fixture
def channel(feed, youtube, apify):
    feed.configure(youtube={"enrich": False})
    return youtube.add("Crumb", BREAD_TITLES)


def ceiling(video_count):
    return pytest.approx(0.001 + 0.0007 * video_count)


def test_previewing_a_wider_selection_leaves_the_source_as_it_was(feed, apify, channel):
    feed("run", "@crumb", "--expect", BAKING, "--top-n", 2)
    before = feed.rows("from sources"), feed.rows("from current_verdicts")

    (wider,) = feed("preflight", "@crumb", "--top-n", 5, "--json").json
    (other,) = feed("preflight", "@crumb", "--expect", "cell biology research", "--json").json
    feed("run")

    assert (wider["verdict"], wider["forecast_usd"], other["verdict"]) == ("GO", ceiling(3), "NO_GO")
    assert (feed.rows("from sources"), feed.rows("from current_verdicts")) == before
    assert len(apify.bought) == 2


def test_previewing_the_channel_of_one_video_does_not_buy_the_channel(feed, apify, channel):
    feed("run", "--video", channel.videos[0].id, "--expect", "feeding a sourdough starter")

    (verdict,) = feed("preflight", "@crumb", "--expect", BAKING, "--json").json
    feed("run")

    assert verdict["forecast_usd"] == ceiling(5)
    assert list(apify.bought) == [channel.videos[0].id]
    assert feed.column("select expect from live_channels") == ["feeding a sourdough starter"]


def test_a_preview_cannot_clear_a_channel_that_is_held(feed, apify, channel):
    feed("run", "@crumb", status=1)
    assert feed("preflight", "@crumb", "--expect", BAKING, "--json").json[0]["verdict"] == "GO"
    feed("run")
    assert apify.runs == {}


def test_previewing_more_shorts_does_not_select_them(feed, apify, channel):
    for video in channel.videos:
        video.tab = "shorts"
    feed("run", "@crumb", "--expect", BAKING, "--shorts", 4)
    feed("preflight", "@crumb", "--shorts", 6)
    feed("run")
    assert (len(apify.runs), len(apify.bought)) == (2, 4)


def test_a_channel_that_was_only_previewed_has_its_forecast_on_record_and_selects_nothing(feed, channel):
    feed("preflight", "@crumb", "--expect", BAKING)
    assert feed.value("select forecast_usd from current_verdicts") == ceiling(6)
    assert feed.rows("from selected_videos") == []


def test_a_short_listing_is_said_to_be_so_and_a_scope_has_a_total(feed, youtube, channel):
    youtube.add("Loaves", [f"Baking loaf number {number}" for number in range(48)], faults={1: 500})
    youtube.add("Nature", PAN_TITLES)
    expectations = {"@crumb": BAKING, "@loaves": BAKING, "@nature": "cell biology research"}
    entries = [f'- {{ref: "{ref}", expect: {expect}}}' for ref, expect in expectations.items()]
    (feed.folder / "scope.yaml").write_text("\n".join(entries))

    shown = feed("preflight", "scope.yaml", status=1).out

    assert "The listing is short: 30 of about 48" in shown
    total = next(line for line in shown.splitlines() if line.startswith("Total for the 2 of 3"))
    assert "at most $0.0272, for only the videos that could be listed" in total


def test_a_run_after_only_a_preview_says_that_nothing_is_registered(feed, channel):
    feed("preflight", "@crumb", "--expect", BAKING)

    assert "No source is registered" in feed("run").err


def test_overriding_an_unknown_handle_points_to_the_id(feed, channel):
    feed("preflight", "@crumb", "--expect", BAKING)

    assert "id that `feed status` shows" in feed("override", "@crust", "GO", "--reason", "seen", status=2).err


def test_a_preview_prices_the_second_opinion_and_the_run_buys_it(feed, apify, channel, paid_model):
    paid_model.replies["IdentityOpinion"] = lambda data: {"fit": "partly", "reason": "It is about cake."}

    (verdict,) = feed("preflight", "@crumb", "--expect", BAKING, "--json").json

    assert (verdict["verdict"], paid_model.questions(), feed.rows("from spend")) == ("GO", [], [])
    assert "a run will first ask stand-in" in verdict["reasons"][0]
    feed("run", "@crumb", status=1)
    assert (feed.column("select verdict from current_verdicts"), apify.runs) == (["REVIEW"], {})
    assert 0 < feed.value("select charged_usd from spend") < verdict["forecast"]["preflight_verdicts"]["ceiling_usd"]


def test_a_preview_does_not_clear_a_channel_that_the_model_held(feed, youtube, channel, paid_model):
    paid_model.replies["IdentityOpinion"] = lambda data: {"fit": "partly", "reason": "It is about cake."}
    newest = channel.videos.pop(0)
    feed("run", "@crumb", "--expect", BAKING, status=1)
    channel.videos.insert(0, newest)

    (verdict,) = feed("preflight", "@crumb", "--json").json

    assert "stand-in last said partly" in verdict["reasons"][0]
    assert (feed.column("select verdict from current_verdicts"), len(paid_model.questions())) == (["REVIEW"], 1)


def test_no_ceiling_is_given_for_work_that_is_priced_by_an_unknown_length(feed, channel, paid_model):
    channel.videos[0].duration_s = 0

    lines = feed("preflight", "@crumb", "--expect", BAKING).out.splitlines()

    costs = {line.split(":")[0].strip(): line for line in lines}
    assert "no ceiling but your caps" in costs["Cost"]
    assert "at most" in costs["caption_tracks"]
    assert "at most" not in costs["Cost"] + costs["entities"]
