"""`feed doctor --live`, against the stand-ins."""

import os

import pytest

from feed_assets_tests.faults.injection import failing
from feed_assets_tests.stand_ins.models import Perplexity, Pinecone, Queue, api_error
from feed_assets_tests.stand_ins.youtube_data_api import WRONG_KEY


@pytest.fixture(autouse=True)
def channel(youtube, embeddings):
    return youtube.add("YouTube", [f"Video {number}" for number in range(70)])


@pytest.fixture
def others(feed):
    os.environ.update(PERPLEXITY_API_KEY="perplexity-test-key", PINECONE_API_KEY="pinecone-test-key")
    with Perplexity() as perplexity, Pinecone() as pinecone, Queue() as queue:
        claims = {"verifier": "perplexity", "perplexity_url": perplexity.url, "submit_url": queue.url}
        feed.configure(claims=claims, archive={"index": "rounds", "control_url": pinecone.url})
        yield perplexity, pinecone, queue


def canary(feed, status):
    """Its findings, by the assumption."""
    rows = feed("doctor", "--live", "--json", status=status).json
    return {row["check"]: (row["result"], row["detail"]) for row in rows if ": " in row["check"]}


def not_ok(findings):
    return {check: result for check, (result, _) in findings.items() if result != "ok"}


def test_every_configured_service_is_tried_and_nothing_is_bought(feed, youtube, apify, paid_model, others):
    os.environ["YOUTUBE_API_KEY"] = "data-api-test-key"
    paid_model.dimensions = 384

    findings = canary(feed, status=0)

    services = {check.split()[0].rstrip(":") for check in findings}
    assert services == {"YouTube", "Data", "Apify", "Model", "Embedder", "Perplexity", "Pinecone", "Queue"}
    assert not_ok(findings) == {
        "Apify: the actors' rows have the known shape": "untested",
        "Model stand-in: it keeps to a schema, and counts its tokens": "untested",
    }
    perplexity, pinecone, queue = others
    assert (apify.runs, paid_model.questions(), pinecone.vectors, queue.proposals) == ({}, [], {}, [])
    assert [request.json for request in perplexity.requests] == [{}]
    assert len(youtube.requests) == 8
    assert not feed.root.exists()


def test_without_the_option_youtube_is_not_asked_and_its_extras_are_there(feed, youtube):
    results = {row["check"]: row["result"] for row in feed("doctor", "--json").json}
    assert (results["yt-dlp's extras"], youtube.requests) == ("ok", [])


@pytest.mark.parametrize(
    ("endings", "failure", "assumption", "advice"),
    [
        (("/videos", "/resolve_url"), "429", "lists its videos", "youtube.cookies"),
        (("/videos", "/resolve_url"), "reshaped", "lists its videos", "pip install -U yt-dlp"),
        (("/browse",), "500", "next page", "Check the network"),
        (("/player",), "429", "date and captions", "youtube.cookies"),
        (("/timedtext",), "empty", "date and captions", "PO token"),
    ],
)
def test_it_says_what_youtube_does_differently_and_what_to_do(feed, youtube, endings, failure, assumption, advice):
    with failing(youtube, lambda request: request.path.endswith(endings), failure):
        findings = canary(feed, status=1)

    ((check, detail),) = [(check, detail) for check, (result, detail) in findings.items() if result == "failed"]
    assert assumption in check
    assert advice in detail


def test_it_says_what_the_other_services_do_differently(feed, apify, others):
    os.environ["YOUTUBE_API_KEY"] = WRONG_KEY
    apify.usd_per_transcript = 0.002
    others[0].fault = api_error(401, "invalid_api_key")

    findings = canary(feed, status=1)

    assert "Check YOUTUBE_API_KEY" in findings["Data API: the key lists a channel"][1]
    assert "raise apify.max_usd_per_transcript" in findings["Apify: the transcript actor costs what is reserved"][1]
    assert findings["Perplexity: the key reaches its search"][0] == "failed"
    assert "64 dimensions" in findings["Pinecone: the index takes our vectors"][1]

    apify.monthly_limit_usd = 0
    assert canary(feed, status=1)["Apify: the token has credit"][0] == "failed"


@pytest.mark.parametrize(("colour", "result"), [("vermilion", "ok"), ("blue", "warning")])
def test_a_free_model_is_asked_one_question(feed, models, colour, result):
    feed.configure(models={"base_url": models.base_url, "model": "stand-in"})
    models.replies["Colour"] = lambda question: {"colour": colour}

    assert canary(feed, status=0)["Model stand-in: it keeps to a schema, and counts its tokens"][0] == result

    feed.configure(models={"model": "retired"})
    assert "such as stand-in" in canary(feed, status=1)[f"Model retired: {models.base_url} offers it"][1]


def test_it_never_waits_for_the_allowance(feed, youtube, channel, without_dagster):
    feed.configure(youtube={"videos_per_hour": 1})
    feed("run", "@youtube", "--top-n", 1)

    assert canary(feed, status=0)["YouTube: a video's page gives its date and captions"][0] == "untested"
    assert len(youtube.asked("player")) == 1


def test_a_warehouse_of_podcasts_tries_their_host_and_not_youtube(feed, youtube, host, without_dagster):
    feed("run", host.add("Field Notes", ["Bees", "Tides"]).url)

    assert canary(feed, status=0)["Podcasts: 127.0.0.1 serves a feed"] == ("ok", "2 episodes of Field Notes")
    assert youtube.requests == []
