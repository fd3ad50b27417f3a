"""The old index serves until the new one is whole."""

import socket

import pytest

from feed_assets.store.lance import LanceIndex
from feed_assets_tests.sources.files.folder_source import traces
from feed_assets_tests.stand_ins.models import ModelServer

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits")


def found(feed):
    return [feed.search(query)[0].video_id for query in ("sourdough starter", "bicycle chain")]


def built_with(feed):
    return LanceIndex(feed.root).state().embedding["model"]


def test_a_server_that_is_down_costs_no_search_and_no_links(feed, archive, embeddings):
    feed("run", archive)
    before, links = found(feed), feed.rows("from related_videos order by all")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        feed.configure(embedding={"base_url": f"http://127.0.0.1:{closed.getsockname()[1]}/v1", "model": "other"})
        feed("run", status=1)

    assert (found(feed), feed.rows("from related_videos order by all")) == (before, links)

    embeddings.embedded.clear()
    feed.configure(embedding={"base_url": embeddings.base_url, "model": "stand-in"})
    feed("run")
    assert (found(feed), embeddings.embedded) == (before, [])
    assert feed.column("select distinct status from completeness where stage = 'lancedb_index'") == ["complete"]
    assert not LanceIndex(feed.root).successor.folder.exists()


def test_a_rebuild_that_stops_half_way_serves_nothing_until_it_ends(feed, archive, embeddings):
    feed("run", archive)
    before = found(feed)
    with ModelServer() as other:
        answer = other.answer
        other.answer = lambda request: {"data": []} if "chain" in str(request.json) else answer(request)
        feed.configure(embedding={"base_url": other.base_url, "model": "other", "threads": 1})
        feed("run", status=1)
        assert LanceIndex(feed.root).successor.has_table()
        assert (found(feed), built_with(feed)) == (before, "stand-in")

        feed("forget", "_oven000002", "--yes")
        assert traces(feed.root, "baguette") == []

        other.answer = answer
        feed("run", archive / "baking")
        assert (found(feed), built_with(feed)) == (before, "other")
        assert not LanceIndex(feed.root).successor.folder.exists()
        feed("doctor")
