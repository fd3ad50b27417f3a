"""A publisher corrects a transcript by giving it another address."""

import pytest

from feed_assets_tests.stand_ins.podcasts import vtt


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
    feed("run", "--full")

    assert "about rye" in feed.value("select text from transcripts")
    assert len(host.asked_for(".vtt")) == 1
    assert not feed.rows("from failures")


@pytest.mark.parametrize("offered", [{}, {"v2.vtt": ("text/vtt", None)}])
def test_the_old_one_stays_if_no_other_can_be_had(feed, host, episode, offered):
    episode.transcripts = offered

    feed("run")

    assert "about wry" in feed.value("select text from transcripts")
    assert not host.asked_for(".mp3")
