import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from feed_assets.store import schema
from feed_assets.store.database import Store


@pytest.fixture
def store(feed):
    store = Store(feed.root)
    with store.transaction() as db:
        db.execute("insert into channels (channel_id, name) values ('c', 'before')")
    store.publish()
    return store


def test_the_copy_is_commented_read_only_and_open_to_old_readers(store):
    with duckdb.connect(store.published_path, read_only=True) as analyst:
        bare = (
            "select count(*) from duckdb_columns() semi join duckdb_tables() using (table_name) where comment is null"
        )
        assert analyst.execute(bare).fetchall() == [(0,)]
        assert "v1.4.0" in str(analyst.execute("select tags from duckdb_databases() where not internal").fetchall())
        assert analyst.sql("from channels").pl()["name"].to_list() == ["before"]
    assert store.published_path.stat().st_mode & 0o222 == 0


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.transaction() as db:
        db.execute("delete from channels")
        raise ZeroDivisionError
    with store.transaction() as db:
        assert db.column("select name from channels") == ["before"]


def test_a_program_that_ends_with_the_database_open_closes_it(store):
    script = (
        "import pathlib, sys; from feed_assets.store.database import Store\n"
        "with Store(pathlib.Path(sys.argv[1])).transaction() as db: db.execute('delete from channels')"
    )
    subprocess.run([sys.executable, "-c", script, store.private.parent], check=True, timeout=60)
    assert not list(store.private.glob("*.wal"))


def test_a_migration_runs_once_and_an_older_program_then_touches_nothing(feed, archive, store, monkeypatch):
    with monkeypatch.context() as newer:
        (feed.folder / "99_rename.sql").write_text("update channels set name = name || ', migrated'")
        newer.setattr(schema, "MIGRATIONS", feed.folder)
        for _ in range(2):
            with store.transaction():
                pass
            store.publish()
        assert feed.rows("select name, version from channels, schema_version") == [("before, migrated", 99)]
    store.close()
    before = {path: path.read_bytes() for path in feed.root.rglob("*.duckdb*")}

    for command in (["run", archive], ["status"], ["sql", "from channels"], ["search", "rye"]):
        assert "newer Feed Assets" in feed(*command, status=2).err

    assert {path: path.read_bytes() for path in feed.root.rglob("*.duckdb*")} == before


@pytest.mark.parametrize("lost", ["feed.duckdb", "private"])
def test_either_database_restores_the_other(feed, archive, lost):
    feed("run", archive)
    (shutil.rmtree if lost == "private" else Path.unlink)(feed.root / lost)
    feed("run")
    assert feed.value("select count(*) from transcripts") == 3
