"""A warehouse keeps its settings and its ledger, wherever it is used from and whatever is restored."""

import shutil

import pytest

from feed_assets import Warehouse
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")
RUN = ("run", "@crumb", "--expect", "home bread baking")


@pytest.fixture
def channel(feed, youtube, apify):
    feed.configure(youtube={"enrich": False})
    return youtube.add("Crumb", BREAD_TITLES)


@pytest.fixture
def elsewhere(tmp_path_factory):
    return tmp_path_factory.mktemp("elsewhere")


def test_the_caps_and_the_model_hold_from_another_folder(feed, apify, channel, elsewhere, monkeypatch):
    feed.configure(budget={"month_usd": 0.003})
    settings = (feed.folder / "feed.yaml").rename(feed.folder / "capped.yaml")
    feed(*RUN, "--config", settings, status=1)
    monkeypatch.chdir(elsewhere)

    message = feed("--warehouse", feed.root, "run", status=1).err

    assert "budget.month_usd ($0.003)" in message
    assert "Rebuilding" not in message
    assert apify.bill <= 0.003


def test_settings_that_are_gone_are_not_replaced_by_the_defaults_unasked(feed, archive, elsewhere, monkeypatch):
    feed("run", archive)
    (feed.folder / "feed.yaml").unlink()
    monkeypatch.chdir(elsewhere)

    assert "feed.yaml, which is gone" in feed("--warehouse", feed.root, "run", status=2).err

    feed("--warehouse", feed.root, "status")
    monkeypatch.chdir(feed.folder)
    assert "Rebuilding" in feed("run").err


def test_an_old_private_folder_is_noticed_before_anything_is_spent(feed, apify, channel):
    feed(*RUN, "--top-n", 2)
    backup = shutil.copytree(feed.root / "private", feed.folder / "backup")
    feed(*RUN, "--top-n", 4)
    shutil.rmtree(feed.root / "private")
    backup.rename(feed.root / "private")

    refused = feed.start(*RUN, "--top-n", 5)

    assert "lacks 1 of its paid calls" in refused.communicate()[0]
    assert (refused.returncode, len(apify.runs), feed.value("select count(*) from transcripts")) == (2, 2, 4)
    (feed.root / "private" / "pipeline.duckdb").unlink()
    feed(*RUN, "--top-n", 5)
    assert sorted(apify.bought.values()) == [1] * 5


def test_an_old_private_folder_is_noticed_when_nothing_was_paid_for(feed, archive):
    feed("run", archive / "baking")
    backup = shutil.copy(feed.root / "private" / "pipeline.duckdb", feed.folder)
    feed("run", archive / "cycling")
    shutil.copy(backup, feed.root / "private")

    assert "lacks its latest work" in feed.start("run").communicate()[0]


def test_all_passes_of_a_watch_share_one_cap(feed, apify, channel, monkeypatch):
    feed.configure(budget={"run_usd": 0.003})
    passes = []

    def stop_after_three(message):
        passes.append(message)
        if len(passes) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("feed_assets.cli.ingest.warn", stop_after_three)
    feed(*RUN, "--watch", "--every", 0.01, status=130)

    assert 0 < apify.bill <= 0.003
    assert feed.value("select count(*) from catalogue_snapshots") == 3


def test_each_search_of_a_long_lived_reader_has_its_own_cap(feed, archive):
    feed.configure(embedding={"usd_per_million_tokens": 100})
    feed("run", archive)
    feed.configure(budget={"run_usd": 0.002})
    warehouse = Warehouse(feed.root)

    for number in range(8):
        assert warehouse.search(f"wild yeast {number}")
