"""Each of the gate's checks, by itself."""

import pytest

from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster")
BAKING = "home bread baking"


def verdict_on(feed, handle, *options):
    return feed("preflight", handle, *options, "--json").json[0]["verdict"]


def test_music_is_refused_even_with_no_expectation(feed, youtube):
    youtube.add("Tunes", [f"Song {number} (Official Music Video)" for number in range(4)])
    assert verdict_on(feed, "@tunes") == "NO_GO"


def test_a_paid_run_with_no_expectation_is_for_review(feed, youtube, apify):
    youtube.add("Crumb", BREAD_TITLES)
    assert verdict_on(feed, "@crumb") == "REVIEW"


def test_a_refused_channel_is_not_fetched_even_for_free_and_no_paid_model_is_asked(feed, youtube, paid_model):
    youtube.add("Nature", PAN_TITLES)

    feed("run", "@nature", "--expect", "research in cell biology", status=1)

    assert feed.column("select verdict from current_verdicts") == ["NO_GO"]
    assert not any("v" in request.query for request in youtube.requests)
    assert paid_model.requests == []


def test_a_paid_model_cannot_refuse_a_channel_that_it_was_paid_to_read(feed, youtube, paid_model):
    youtube.add("Mixed", ["Rye loaf", "Tax returns"])
    paid_model.replies["IdentityOpinion"] = lambda data: {"fit": "different", "reason": "It is not about stars."}
    feed("run", "@mixed", "--expect", "amateur astronomy", status=1)
    assert feed.column("select verdict from current_verdicts") == ["REVIEW"]
    assert len(paid_model.requests) == 1


def test_a_previewed_source_buys_no_shorts_with_its_channel(feed, youtube, apify, embeddings):
    feed.configure(transcripts={"providers": ["yt-dlp"]}, youtube={"enrich": False})
    channel = youtube.add("Crumb", BREAD_TITLES)
    for video in channel.videos:
        video.tab = "shorts"
    feed("preflight", "@crumb", "--expect", BAKING, "--shorts", 6)

    feed("run", "--video", channel.videos[0].id, "--expect", BAKING)

    assert (apify.requests, feed.value("select count(*) from transcripts")) == ([], 1)
