import pytest

from feed_assets import Warehouse
from feed_assets.core.errors import FeedError
from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace


@pytest.fixture
def warehouse(tmp_path):
    with running(Workspace(tmp_path / "warehouse")):
        pass
    (tmp_path / ".tmp").mkdir()
    (tmp_path / ".tmp" / "mine").write_text("private")
    return Warehouse(tmp_path / "warehouse")


@pytest.mark.parametrize(
    "sql",
    [
        "explain analyze copy (select 1) to '.tmp/new'",
        "/* é */ EXPLAIN (analyze, format json) copy videos to '.tmp/new'",
        "explain analyze create temp table t as select 1",
        "with written as (copy (select 1) to '.tmp/new') select 1",
        "from read_text('.tmp/mine')",
        "from glob('.tmp/*')",
    ],
)
def test_a_query_neither_writes_nor_reads_files(warehouse, tmp_path, sql):
    with pytest.raises(FeedError):
        warehouse.sql(sql)
    assert [path.name for path in (tmp_path / ".tmp").iterdir()] == ["mine"]


@pytest.mark.parametrize("explain", ["explain", "/* é */ explain analyze", "explain (format json)"])
def test_a_query_can_be_explained(warehouse, explain):
    assert len(warehouse.sql(f"{explain} (from videos)"))
