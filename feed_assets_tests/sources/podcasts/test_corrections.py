"""A publisher corrects a transcript where it is, or by giving it another address."""

import pytest

from feed_assets.engine.workspace import Workspace
from feed_assets_tests.stand_ins.podcasts import vtt
from feed_assets_tests.stand_ins.server import Reply


@pytest.fixture
def episode(feed, host):
    show = host.add("Crumb")
    episode = show.publish("Wry")
    feed("run", show.url)
    host.requests.clear()
    return episode


def test_a_transcript_at_a_new_address_replaces_the_old_one(feed, host, episode):
    episode.transcripts = {"v2.vtt": ("text/vtt", vtt("rye"))}

    feed("run")
    feed("run")

    assert "about rye" in feed.value("select text from transcripts")
    assert len(host.asked_for(".vtt")) == 1
    assert not feed.rows("from failures")


@pytest.mark.parametrize("offered", [{}, {"v2.vtt": ("text/vtt", None)}])
def test_the_old_one_stays_if_no_other_can_be_had(feed, host, episode, offered):
    episode.transcripts = offered

    feed("run")

    assert "about wry" in feed.value("select text from transcripts")
    assert not host.asked_for(".mp3")


def let_days_pass(feed, days):
    with Workspace(feed.root).store.transaction() as db:
        db.execute(f"update work set retry_at = retry_at - interval {days} days")


@pytest.mark.parametrize(("days", "options"), [(2, []), (0, ["--full"])])
def test_a_correction_at_the_same_address_is_found(feed, host, episode, days, options):
    episode.transcripts = {"vtt": ("text/vtt", vtt("rye"))}
    let_days_pass(feed, days)

    feed("run", *options)
    feed("run")

    assert "about rye" in feed.value("select text from transcripts")
    assert len(host.asked_for(".vtt")) == 1


def test_a_look_for_corrections_that_fails_changes_nothing(feed, host, episode):
    host.fixed["/crumb/ep1.vtt"] = Reply("", 404)

    feed("run", "--full")

    assert "about wry" in feed.value("select text from transcripts")
    assert feed.status("transcripts")[0] == "complete"
    assert "could not be checked for corrections" in feed.value("select detail from failures")
    assert not host.asked_for(".mp3")


@pytest.mark.parametrize(
    ("suffix", "text", "is_paid_again"),
    [
        ("rotated.vtt", vtt("rye bread"), False),
        ("vtt", vtt("rye bread").replace("many", "twelve"), False),
        ("vtt", "WEBVTT\n\n00:02.000 --> 01:50.000\nThis is another talk altogether, on baking bread.\n", True),
    ],
    ids=["another address", "a correction", "other words"],
)
def test_only_new_words_are_paid_for(feed, host, embeddings, suffix, text, is_paid_again):
    feed.configure(embedding={"usd_per_million_tokens": 1})
    show = host.add("Crumb")
    episode = show.publish("Rye bread")
    feed("run", show.url, "--expect", "baking bread")
    embeddings.embedded.clear()
    episode.transcripts = {suffix: ("text/vtt", text)}

    feed("run", "--full")

    assert len(host.asked_for(".vtt")) == 2
    assert bool(embeddings.embedded) == is_paid_again
