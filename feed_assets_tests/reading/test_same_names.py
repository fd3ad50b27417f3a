"""Columns and channels that share a name."""

import re

from feed_assets import Warehouse
from feed_assets.servers.mcp import Tools
from feed_assets_tests.samples import CYCLING, write_video


def test_neither_is_lost(feed, archive, embeddings, without_dagster):
    said = ["I asked Maria O'Neill about it, and Maria O'Neill knew."]
    write_video(
        archive / "other", "other000004", "Other", said, CYCLING.replace("cycling", "namesak"), channel="Baking"
    )
    feed("run", archive)

    query = "select 1 as n, 2 as n, 3 as n_1"
    assert feed("sql", query, "--json").json == [{"n": 1, "n_2": 2, "n_1": 3}]
    assert Tools(Warehouse(feed.root)).sql(query)["rows"] == [{"n": 1, "n_2": 2, "n_1": 3}]
    assert Warehouse(feed.root).sql(query).rows() == [(1, 2, 3)]
    assert len(re.findall(r"(?m)^Baking +2 ", feed("mentions", "Maria O'Neill").out)) == 2
