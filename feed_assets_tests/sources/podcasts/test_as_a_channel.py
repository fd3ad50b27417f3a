"""The gate, filters, scopes and erasure treat a show as any other channel."""

import json
from dataclasses import replace

import pytest

from feed_assets_tests.samples import BREAD_TITLES


def transcribed(feed):
    return feed.column("select number from transcripts join episodes using (video_id) order by number")


def test_a_show_that_the_gate_refuses_has_nothing_fetched(feed, host, show):
    feed("run", show.url, "--expect", "orbital mechanics and rocket engines", status=None)

    assert feed.value("select verdict from current_verdicts") == "NO_GO"
    assert len(host.requests) == 1
    feed("override", "Crumb", "GO", "--reason", "I know it")
    feed("run")
    assert transcribed(feed) == [1, 2, 3]


def test_paid_speech_needs_an_expectation(feed, host, transcription):
    show = host.add("Crumb")
    show.publish("Baking rye bread", transcripts={}, duration_s=3600)

    feed("run", show.url, status=None)

    assert feed.rows("select verdict, forecast_usd > 0 from current_verdicts") == [("REVIEW", True)]
    assert not host.asked_for(".mp3")


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--newest", 2], [5, 6]),
        (["--top-n", 1], [6]),
        (["--since", "2025-01-20", "--until", "2025-01-27"], [2, 3]),
        (["--title", "BREAD", "--newest", 1], [4]),
        (["--min-duration", 600], [1]),
    ],
)
def test_filters(feed, host, options, numbers):
    show = host.add("Crumb", BREAD_TITLES)
    show.episodes[0].duration_s = 900

    feed("run", show.url, *options)

    assert transcribed(feed) == numbers
    assert len(host.asked_for(".vtt")) == len(numbers)


def test_the_newest_move_on_and_what_was_fetched_stays(feed, show):
    feed("run", show.url, "--newest", 1)
    show.publish("Proofing overnight")

    feed("run")

    assert transcribed(feed) == [3, 4]
    assert feed.status("transcripts")[0] == "complete"


def test_the_newest_of_a_youtube_channel_are_the_first_that_it_lists(feed, youtube):
    channel = youtube.add("Crumb", [f"Loaf {number}" for number in range(40)])
    newest = channel.videos[:9]

    feed("run", "@crumb", "--newest", 9)
    feed("run")

    assert set(feed.column("select video_id from transcripts")) == {video.id for video in newest}


def test_a_scope_may_name_feeds(feed, show, tmp_path):
    (tmp_path / "round.json").write_text(json.dumps([{"ref": show.url, "expect": "baking bread", "newest": 2}]))

    feed("run", "round.json")

    assert transcribed(feed) == [2, 3]
    assert feed.value("select count(*) from round_scorecards") == 1


def test_a_forgotten_episode_stays_away_under_a_new_guid(feed, show):
    feed("run", show.url)

    feed("forget", feed.value("select video_id from episodes where number = 2"), "--yes")
    show.episodes[1].guid = "another"
    feed("run", "--full")

    assert transcribed(feed) == [1, 3]
    assert feed.value("select count(*) from raw_observations where contains(lower(payload), 'baguette')") == 0


def test_a_forgotten_show_stays_away_at_a_new_host(feed, host, show):
    feed("run", show.url)
    moved = host.add("Crumb", path="/elsewhere", episodes=[replace(episode) for episode in show.episodes])

    feed("forget", "Crumb", "--yes")
    feed("run", show.url, moved.url, status=None)

    for table in ("videos", "channels", "episodes", "feed_states", "raw_observations"):
        assert feed.value(f"select count(*) from {table}") == 0


@pytest.mark.parametrize("more", ["", "<itunes:block>Yes</itunes:block>"], ids=["public", "private"])
def test_claims_come_from_a_show_that_only_the_settings_name(feed, host, models, more):
    said = "The Grain Institute counted 412 rye bakeries in the north."
    show = host.add("Crumb", more=more)
    show.publish("Baking rye bread", transcripts={"vtt": ("text/vtt", f"WEBVTT\n\n01:01.000 --> 01:09.000\n{said}\n")})
    claim = {"claim": said, "quote": said, "kind": "quantity", "source": "Grain Institute", "confidence": 0.9}
    models.replies["ClaimsFound"] = lambda _: {"claims": [claim | {"topics": ["rye"]}]}
    feed.configure(
        claims={"channels": [{"channel": show.url, "focus": "baking bread"}]},
        models={"stages": {"claims": {"base_url": models.base_url, "model": "stand-in"}}},
    )

    feed("claims", status=None)

    assert feed.column("select claim from assertions") == [said]
    pages = "".join(path.read_text() for path in (feed.folder / "claims").rglob("*.md"))
    assert (f"{show.address('ep1.mp3')}#t=61" in pages) == (not more)

    # Its publisher corrects it, and no model is asked again.
    models.requests.clear()
    kind, text = show.episodes[0].transcripts["vtt"]
    show.episodes[0].transcripts["vtt"] = kind, f"{text}Fancy that.\n"
    feed("run", "--full")
    feed("claims", status=None)
    assert "Fancy that" in feed.value("select text from transcripts")
    assert feed.column("select claim from assertions") == [said]
    assert not [request for request in models.requests if "chat" in request.path]
