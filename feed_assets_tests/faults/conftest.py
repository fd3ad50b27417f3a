import os

import pytest

from feed_assets_tests.faults.show import FACTS, PAGE, REPLIES, TITLES, VOICE
from feed_assets_tests.stand_ins.models import Perplexity, Pinecone, Queue
from feed_assets_tests.stand_ins.providers import Provider

pytest.register_assert_rewrite("feed_assets_tests.faults.matrix")

from feed_assets_tests.faults.matrix import Matrix  # noqa: E402 - its assertions are rewritten on import


@pytest.fixture
def matrix(request, feed, without_dagster, without_waits):
    return Matrix(feed, request.node.nodeid.partition("[")[0])


@pytest.fixture
def provider(feed):
    """A paid language model and paid embeddings."""
    with Provider() as server:
        server.replies = dict(REPLIES)
        model = {"base_url": server.base_url, "model": "stand-in"}
        feed.configure(models=model | {"usd_per_million_input": 1, "usd_per_million_output": 2})
        feed.configure(embedding=model | {"usd_per_million_tokens": 1})
        yield server


@pytest.fixture
def show(feed, youtube, provider):
    channel = youtube.add("Warm", TITLES)
    for number, video in enumerate(channel.videos):
        video.captions = {"en": FACTS[2 * number : 2 * number + 2]}
    (feed.folder / "ontology").mkdir()
    (feed.folder / "ontology" / "Heat Pumps.md").write_text(PAGE)
    podcast = {"channel": "@warm", "focus": "energy", "output_dir": "out", "ontology_dir": "ontology"}
    feed.configure(youtube={"enrich": False}, lens={"voices": [VOICE]}, claims={"channels": [podcast]})
    return channel


@pytest.fixture
def perplexity(feed):
    os.environ["PERPLEXITY_API_KEY"] = "perplexity-test-key"
    with Perplexity() as server:
        feed.configure(claims={"verifier": "perplexity", "perplexity_url": server.url})
        yield server


@pytest.fixture
def pinecone(feed):
    os.environ["PINECONE_API_KEY"] = "pinecone-test-key"
    with Pinecone() as server:
        feed.configure(archive={"index": "memory", "control_url": server.url})
        yield server


@pytest.fixture
def queue(feed):
    with Queue() as server:
        server.classes = ["heat-pumps"]
        feed.configure(claims={"submit_url": server.url})
        yield server
