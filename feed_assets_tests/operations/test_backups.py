"""A restore goes back to the backup in everything but money, erasure and orders to stop."""

import shutil
import tarfile
import threading
from pathlib import Path

import duckdb
import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.backups.restore import restore
from feed_assets.store.database import Store
from feed_assets_tests.samples import BREAD_TITLES
from feed_assets_tests.sources.files.folder_source import FolderSource, traces
from feed_assets_tests.spoken import write_recording
from feed_assets_tests.stand_ins.youtube import Video

pytestmark = pytest.mark.usefixtures("without_dagster", "embeddings")
RUN = ("run", "@crumb", "--expect", "home bread baking")
TITLES = "select title from videos order by title"
LEDGER = "select spend_id, reserved_usd, charged_usd from spend order by spend_id"
SECRET_TITLE, SECRET_WORD = "Quince jelly the slow way", "zanzibarite"


@pytest.fixture
def source(tmp_path):
    return FolderSource(tmp_path)


@pytest.fixture
def backed_up(feed, source):
    """The backup has Tides, and the warehouse has Moons too."""
    source.say("Tides.vtt", "tides")
    feed("run", source.root)
    feed("backup", "backup")
    source.say("Moons.vtt", "moons")
    feed("run")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.suffix in (".duckdb", ".sqlite")}


def damage(path):
    """The headers stay, so the file is still taken for a database."""
    content = path.read_bytes()
    path.chmod(0o644)
    path.write_bytes(content[:12288] + bytes(len(content) - 12288))


def test_a_backup_restores_into_an_empty_folder_and_searches_at_once(feed, backed_up, embeddings):
    shutil.rmtree(feed.root)
    before, embedded = contents("backup"), len(embeddings.embedded)

    result = feed("restore", "backup")

    assert "later payments and erasures are unknown" in result.out
    assert "missing" not in result.err
    assert (len(embeddings.embedded), contents("backup")) == (embedded, before)
    assert [hit.title for hit in feed.search("tides", k=1)] == feed.column(TITLES) == ["Tides"]
    feed("doctor")


def test_later_work_is_undone_and_the_next_run_does_it_again(feed, backed_up):
    feed("restore", "backup", "--yes")

    assert {hit.title for hit in feed.search("moons")} == {"Tides"}
    feed("run")
    assert feed.search("moons", mode="keyword")[0].title == "Moons"


def test_it_asks_before_it_replaces_a_warehouse(feed, backed_up, monkeypatch):
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)

    assert "Nothing was changed" in feed("restore", "backup", status=1).err
    assert feed.column(TITLES) == ["Moons", "Tides"]


@pytest.mark.parametrize("mishap", ["none", "damaged", "copied over"])
def test_nothing_is_bought_twice(feed, youtube, apify, paid_model, mishap):
    feed.configure(embedding={"usd_per_million_tokens": 1}, models={"stages": {"gate": False}})
    paid_model.replies["NamesFound"] = lambda _: {"names": []}
    youtube.add("Crumb", BREAD_TITLES[:3])
    feed(*RUN, "--top-n", 1)
    feed("backup", "backup")
    feed(*RUN, "--top-n", 3)
    ledger, asked, embedded = feed.rows(LEDGER), len(paid_model.questions()), len(paid_model.embedded)
    Workspace(feed.root).store.close()
    if mishap == "damaged":
        damage(feed.root / "private" / "pipeline.duckdb")
    if mishap == "copied over":
        shutil.copy("backup/pipeline.duckdb", feed.root / "private")

    assert feed("restore", "backup", "--yes", "--json").json["kept_payment_count"] > 0
    assert (feed.rows(LEDGER), feed.value("select count(*) from transcripts")) == (ledger, 1)
    feed(*RUN, "--top-n", 3)

    assert (feed.rows(LEDGER), feed.value("select count(*) from transcripts")) == (ledger, 3)
    assert list(apify.bought.values()) == [1, 1, 1]
    assert (len(paid_model.questions()), len(paid_model.embedded)) == (asked, embedded)
    feed("doctor")


def test_a_paid_transcript_outlasts_a_restore_though_its_feed_dropped_the_episode(feed, host, transcription, tmp_path):
    show = host.add("Crumb", BREAD_TITLES[:2], window=2)
    feed("run", show.url, "--expect", "home bread baking")
    feed("backup", "backup")
    write_recording(tmp_path / "sound.mp3", "bread")
    show.publish(SECRET_TITLE, transcripts={}, audio=(tmp_path / "sound.mp3").read_bytes())
    feed("run")
    for title in BREAD_TITLES[2:4]:
        show.publish(title)

    feed("restore", "backup", "--yes")
    feed("run")

    assert feed.column("select title from transcripts join videos using (video_id) where source = 'speech'") == [
        SECRET_TITLE
    ]
    assert len(transcription.heard) == 1
    feed("doctor")


@pytest.mark.parametrize("stop", [("remove", "@crumb"), ("override", "@crumb", "NO_GO", "--reason", "too dear")])
def test_spending_that_was_stopped_since_does_not_start_again(feed, youtube, apify, stop):
    channel = youtube.add("Crumb", BREAD_TITLES[:3])
    feed(*RUN)
    feed("backup", "backup")
    feed(*stop)
    channel.videos.insert(0, Video("fresh000001", BREAD_TITLES[3]))

    feed("restore", "backup", "--yes")
    feed("run", status=None)

    assert len(apify.bought) == 3


def test_a_newer_backup_keeps_a_source_that_the_warehouse_had_removed(feed, backed_up, source):
    feed("remove", source.root)
    shutil.copytree(feed.root, "older")
    source.say("Winds.vtt", "winds")
    feed("run", source.root)
    feed("backup", "newer")

    feed("restore", "newer", "--yes", "--warehouse", "older")

    assert feed("sql", "select is_active from sources", "--json", "--warehouse", "older").json == [{"is_active": True}]


def test_a_backup_from_the_middle_of_a_purchase_learns_how_it_ended(feed, youtube, apify):
    youtube.add("Crumb", BREAD_TITLES[:2])
    answer = apify.answer

    def back_up_before_the_dataset_is_read(request):
        if "/datasets/" in request.path and not Path("backup").exists():
            assert feed.start("backup", "backup").wait() == 0
        return answer(request)

    apify.answer = back_up_before_the_dataset_is_read
    feed(*RUN)
    ledger = feed.rows(LEDGER)
    with duckdb.connect("backup/pipeline.duckdb", read_only=True) as backup:
        assert backup.sql("select state from actor_runs").fetchall() == [("started",)]

    feed("restore", "backup", "--yes")

    assert (feed.rows(LEDGER), feed.column("select state from actor_runs")) == (ledger, ["settled"])
    feed("run")
    assert (len(apify.runs), feed.value("select count(*) from transcripts")) == (1, 2)


def test_paid_speech_is_kept(feed, backed_up, source, transcription):
    write_recording(source.root / "talk.mp3", 1, "glacier")
    feed("run")
    bill = transcription.bill

    feed("restore", "backup", "--yes")
    feed("run")

    assert (transcription.bill, feed.value("select count(*) from transcripts")) == (bill, 3)
    assert bill > 0


@pytest.mark.parametrize("forgotten", ["video_id", "channel_id"])
def test_what_was_forgotten_since_stays_forgotten(feed, source, forgotten):
    source.say(f"first/{SECRET_TITLE}.vtt", SECRET_WORD)
    source.say("second/Tides.vtt", "tides")
    feed("run", source.root)
    feed("backup", "backup")
    video_id, target_id = feed.rows(f"select video_id, {forgotten} from videos where title <> 'Tides'")[0]
    feed("forget", target_id, "--yes")

    assert feed("restore", "backup", "--yes", "--json").json["erased_count"] == 1

    assert traces(feed.root, SECRET_TITLE, SECRET_WORD) == []
    assert video_id.encode() not in (feed.root / "private" / "vectors.sqlite").read_bytes()
    feed("run")
    assert feed.column(TITLES) == ["Tides"]


def test_what_was_bought_for_a_channel_that_the_backup_lacks_can_still_be_forgotten(feed, backed_up, youtube, apify):
    channel = youtube.add("Crumb", BREAD_TITLES[:2])
    feed(*RUN)
    feed("restore", "backup", "--yes")
    bought = "select video_id from raw_observations where source = 'apify'"

    feed("forget", channel.videos[0].id, "--yes")
    assert feed.column(bought) == [channel.videos[1].id]
    feed("forget", channel.id, "--yes")
    assert feed.column(bought) == []


def test_a_copy_of_a_version_1_private_folder_restores(feed):
    with tarfile.open(Path(__file__).parents[1] / "store" / "formats" / "version-1-paid.tar.xz") as packed:
        packed.extractall("old", filter="data")
    before = contents("old")

    feed("backup", "backup", "--warehouse", "old")
    feed("restore", "old/private")

    assert contents("old") == before
    with duckdb.connect("backup/pipeline.duckdb", read_only=True) as backup:
        assert backup.sql("select version from schema_version").fetchall() == [(1,)]
        assert backup.sql(LEDGER).fetchall() == feed.rows(LEDGER) != []
    assert feed.search("baguette", mode="keyword", video_id="crumb_00001")


def test_a_damaged_backup_changes_nothing(feed, backed_up):
    damage(Path("backup/pipeline.duckdb"))

    assert "it is damaged" in feed("restore", "backup", "--yes", status=2).err

    assert feed.search("moons", mode="keyword")[0].title == "Moons"
    assert not (feed.root / "private" / "restoring").exists()


def test_it_asks_again_when_no_later_record_can_be_read(feed, backed_up, monkeypatch):
    store = Workspace(feed.root).store
    store.close()
    for database in store.databases():
        damage(database)
    before, asked = contents(feed.root), []
    monkeypatch.setattr("typer.confirm", lambda question, **_: asked.append(question) or len(asked) == 1)

    assert "Nothing was changed" in feed("restore", "backup", status=1).err

    assert "will leave the ledger" in asked[1]
    assert contents(feed.root) == before
    assert "payments and erasures are unknown" in feed("restore", "backup", "--yes").out
    assert feed.column(TITLES) == ["Tides"]


def test_a_restore_that_is_cut_short_leaves_the_old_warehouse(feed, backed_up, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Store, "replace_database", fill_the_disk)

    assert "disk is full" in feed("restore", "backup", "--yes", status=1).err

    assert feed.column(TITLES) == ["Moons", "Tides"]
    assert feed.search("moons", mode="keyword")[0].title == "Moons"


def test_a_restore_waits_for_a_run_that_is_going(feed, backed_up):
    workspace = Workspace.locate()
    restoring = threading.Thread(target=restore, args=(workspace, Path("backup/pipeline.duckdb").resolve()))

    with running(workspace):
        restoring.start()
        restoring.join(3)
        assert feed.column(TITLES) == ["Moons", "Tides"]
    restoring.join()

    assert feed.column(TITLES) == ["Tides"]


def test_what_would_be_no_good_backup_is_refused(feed, backed_up):
    assert "exists already" in feed("backup", "backup", status=2).err
    assert "inside the warehouse" in feed("backup", feed.root / "copy", status=2).err
    assert "no warehouse" in feed("backup", "--warehouse", "nowhere", status=2).err
    assert "is no backup" in feed("restore", "nowhere", status=2).err
    Workspace(feed.root).store.close()
    damage(feed.root / "private" / "pipeline.duckdb")
    assert "`feed restore BACKUP`" in feed("run", status=1).err
    assert "it is damaged" in feed("backup", "second", status=2).err
    assert [path.name for path in feed.folder.iterdir() if "second" in path.name] == []


@pytest.mark.parametrize("kept_bytes", [0, 20_000])
def test_a_database_that_is_cut_short_is_called_damaged(feed, backed_up, kept_bytes):
    Workspace(feed.root).store.close()
    database = feed.root / "private" / "pipeline.duckdb"
    database.write_bytes(database.read_bytes()[:kept_bytes])

    assert "`feed restore BACKUP`" in feed("run", status=1).err
    feed("restore", "backup", "--yes")
    assert feed.column(TITLES) == ["Tides"]
