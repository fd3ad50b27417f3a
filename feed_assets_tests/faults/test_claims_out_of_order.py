"""Claims that are previewed first, or whose earlier stages fail."""

import pytest

from feed_assets_tests.faults.show import EXPECT
from feed_assets_tests.faults.test_stage_faults import raising


@pytest.fixture
def podcast(feed, show, perplexity, without_dagster):
    feed.configure(claims={"channels": [{"channel": "@warm", "focus": EXPECT, "ontology_dir": "ontology"}]})


def test_claims_wait_for_an_episodes_date(feed, podcast, provider):
    feed.configure(transcripts={"providers": ["yt-dlp"]}, youtube={"enrich": True})
    with raising("video_details"):
        assert "waits for its date" in feed("claims", status=1).err
    assert provider.questions("ClaimsFound") == []

    feed("claims")

    dates = feed.column("select distinct published_at::date::text from videos where not is_published_at_approximate")
    assert {question["date"] for question in provider.questions("ClaimsFound")} == set(dates)


def test_a_draft_waits_for_its_claims_verdicts(feed, podcast, provider):
    with raising("verifications"):
        feed("claims", status=1)
    assert "still to be verified" in feed("promote", "--json").json[0]["reasons"]

    feed("claims")
    feed("promote")

    assert {claim["status"] for asked in provider.questions("Edit") for claim in asked["claims"]} == {"supported"}


def test_a_dry_run_of_claims_buys_nothing_and_gives_the_cost(feed, podcast, provider):
    assert "Nothing was bought" in feed("claims", "--dry-run").out
    assert (feed.rows("from spend"), feed.rows("from failures"), provider.requests) == ([], [], [])

    assert feed("claims", "--json").json["claims"]
    assert "can't go with --dry-run" in feed("claims", "--dry-run", "--reprocess", status=2).err


def test_claims_take_in_a_channel_that_was_only_previewed(feed, podcast):
    feed("preflight", "@warm", "--expect", EXPECT)

    assert feed("claims", "--json").json["claims"]
