"""Files in, SQL and search out."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest

from feed_assets.store.lance import LanceIndex
from feed_assets_tests.samples import BAKING, CYCLING, rolling_vtt, short_row, vtt, write_video


def test_an_archive_becomes_tables_and_timed_hits(feed, archive):
    report = feed("run", archive, "--json").json

    assert {channel["channel_id"]: channel["transcripts"] for channel in report["channels"]} == {BAKING: 2, CYCLING: 1}
    best = feed("search", "when is the starter ready", "--json").json[0]
    assert (best["video_id"], best["start_s"], best["end_s"]) == ("-starter001", 120, 180)
    assert best["url"] == "https://www.youtube.com/watch?v=-starter001&t=120s"
    assert feed.status("transcripts", BAKING)[0] == "complete"
    assert feed.status("catalogue_snapshots", BAKING)[0] == "partial"
    assert feed.column("select related_video_id from related_videos where video_id = '-starter001'") == ["_oven000002"]
    assert all(result["result"] != "failed" for result in feed("doctor", "--json").json)


def test_only_what_changed_is_embedded_again(feed, archive, embeddings):
    feed("run", archive)
    version, published = LanceIndex(feed.root).open().version, (feed.root / "feed.duckdb").stat().st_mtime_ns
    embeddings.embedded.clear()

    feed("run")
    assert (feed.root / "feed.duckdb").stat().st_mtime_ns == published

    info = archive / "baking" / "-starter001.info.json"
    info.write_text(info.read_text().replace('"view_count": 10', '"view_count": 99'))
    feed("run", archive)
    assert feed.value("select view_count from videos where video_id = '-starter001'") == 99
    assert (embeddings.embedded, LanceIndex(feed.root).open().version) == ([], version)

    info.write_text(info.read_text().replace("20260301", "20250101"))
    (archive / "cycling" / "chain000003.en.vtt").write_text(vtt(["Oil the derailleur."]))
    feed("run", archive)
    assert embeddings.embedded == ["Oil the derailleur."]
    assert not feed.search("cassette", mode="keyword")
    assert {hit.video_id for hit in feed.search("starter", until="2025-01-01")} == {"-starter001"}


def test_a_bad_file_is_named_and_the_rest_go_on(feed, archive):
    (archive / "baking" / "broken00004.info.json").write_text('{"id": "broken00004", "tit')
    (archive / "cycling" / "garbled0005.en.srt").write_bytes(bytes(range(256)))

    result = feed("run", archive, status=1)

    details = feed.column("select detail from failures where kind = 'unreadable_file' order by detail")
    assert "broken00004.info.json: not valid JSON" in details[0]
    assert "garbled0005.en.srt" in details[1]
    assert "broken00004" in result.err
    assert feed.value("select count(*) from transcripts") == 3
    assert {feed.status("lancedb_index", channel)[0] for channel in (BAKING, CYCLING)} == {"partial"}

    write_video(archive / "baking", "broken00004", "Mended", ["It works now."])
    (archive / "cycling" / "garbled0005.en.srt").unlink()
    feed("run", archive)
    assert feed.value("select count(*) from failures") == 0
    assert feed.status("lancedb_index", BAKING)[0] == "complete"


def test_json_that_is_no_export_is_not_stored(feed, archive):
    (archive / "credentials.json").write_text('{"private_key": "hunter2"}')
    (archive / "questions.jsonl").write_text('{"question": "Why?", "video_id": "aB3xY_9kLm0"}')

    feed("run", archive)

    assert feed.rows("select kind, count(*) from raw_observations group by all order by all") == [
        ("captions", 3),
        ("video", 3),
    ]
    assert "no listing or export" in feed("run", archive / "credentials.json", status=1).err


def test_captions_alone_find_their_video_and_channel(feed, tmp_path):
    folder = tmp_path / "Talks"
    folder.mkdir()
    for name in ("aB3xY_9kLm0", "On tides [Zq7-x4g3JC4]", "On moons-K9fT2mXq1sE", "Why？ A talk"):
        (folder / f"{name}.en.vtt").write_text(rolling_vtt([f"this is {name}", "and more"]))
    feed("run", folder)

    videos = feed.rows("select video_id, title, url is not null from videos order by title")
    assert videos[:2] == [("K9fT2mXq1sE", "On moons", True), ("Zq7-x4g3JC4", "On tides", True)]
    assert videos[2][0].startswith("local-")
    assert videos[2][1:] == ("Why? A talk", False)
    assert feed.column("select name from channels") == ["Talks"]

    entry = {"_type": "url", "id": "whyatalk123", "title": "Why? A talk", "playlist_channel_id": BAKING}
    (folder / "listing.jsonl").write_text(json.dumps(entry))
    feed("run", folder)
    assert feed.rows("select channel_id, count(*) from transcripts group by all") == [(BAKING, 4)]
    assert feed.column("select channel_id from channels") == [BAKING]
    assert {(hit.video_id, hit.channel_id) for hit in feed.search("why talk", mode="keyword")} == {
        ("whyatalk123", BAKING)
    }


@pytest.mark.parametrize(
    ("written", "conflicts"),
    [("Ada: Prune roses in March.\nBen: With what?", 1), ("Ada: The first minute of the call.\nBen: Welcome!", 0)],
)
def test_a_lesser_track_is_a_conflict_if_it_is_of_something_else(feed, tmp_path, written, conflicts):
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls" / "Call.vtt").write_text(vtt(["um the first minute of the call welcome"]))
    (tmp_path / "calls" / "Call.txt").write_text(f"Transcript\n{written}")

    feed("run", "calls")

    assert feed.value("select count(*) from failures where kind = 'conflict'") == conflicts


def test_two_transcripts_under_one_id_are_a_conflict(feed, tmp_path):
    page = "---\nvideo_id: aB3xY_9kLm0\ntitle: Tides\nchannel: Shore\n---\n\nAda (00:00:05):\n{}\n"
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "z.md").write_text(page.format("The first version."))
    (tmp_path / "notes" / "README.md").write_text("These are my notes.")
    feed("run", "notes")
    (tmp_path / "notes" / "a.md").write_text(page.format("Something else."))
    feed("run", "notes")

    assert feed.rows("select speaker, start_s, text from transcript_segments") == [("Ada", 5, "The first version.")]
    assert "a.md" in feed.value("select detail from failures where kind = 'conflict'")
    assert feed.value("select count(*) from raw_observations") == 2


def test_search_treats_queries_and_filters_as_text(feed, archive):
    write_video(
        archive / "zh",
        "chinese0004",
        "課程",
        ["今天我們要討論語音模型的發展歷史，" * 60, "最後的一句話"],
        "UCzh" + "_" * 20,
    )
    write_video(archive / "baking", "phrase00005", "Proofing", ["let the dough rest in a", "linen banneton overnight"])
    feed("run", archive)

    for query in ("O'Neill", '"wild yeast', "'; drop table passages; --  yeast"):
        assert "Maria O'Neill" in feed.search(query, mode="keyword")[0].text
    assert any("rye flour" in hit.text for hit in feed.search("yeast AND NOT (rye)", mode="keyword"))
    assert feed.search("starter", video_id="x\\' or '1'='1") == feed.search("starter", channel_id="O'Neill") == []
    assert {hit["video_id"] for hit in feed("search", "bread", "--video", "-starter001", "--json").json} == {
        "-starter001"
    }
    assert {hit.channel_id for hit in feed.search("bread", channel_id="cycling", nearest=True)} == {CYCLING}
    assert {hit.video_id for hit in feed.search("bread", since="1 April 2026")} == {"_oven000002"}
    assert feed.search("模型", mode="keyword")[0].video_id == "chinese0004"
    assert "rest in a linen banneton" in feed.search("rest in a linen banneton")[0].text
    assert feed.search("一句話", mode="keyword")[0].text.endswith("最後的一句話")
    title_hit = feed.search("workshop basics")[0]
    assert (title_hit.start_s, title_hit.url) == (None, "https://www.youtube.com/watch?v=chain000003")
    assert "YYYY-MM-DD" in feed("search", "bread", "--since", "01/02/2026", status=2).err


def test_reading_never_imports_dagster(feed, archive):
    feed("run", archive)
    script = "import sys, feed_assets; feed_assets.Warehouse().search('oven'); assert 'dagster' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("harm", ["deleted", "truncated"])
def test_a_lost_index_is_rebuilt_whole_for_free(feed, archive, embeddings, harm):
    feed("run", archive / "baking", archive / "cycling")
    before = feed.search("chain")
    if harm == "deleted":
        shutil.rmtree(feed.root / "lancedb")
    else:
        for path in (feed.root / "lancedb").rglob("data/*.lance"):
            path.write_bytes(path.read_bytes()[:100])
    assert "feed run" in feed("search", "chain", status=2).err
    embeddings.embedded.clear()

    feed("run", archive / "baking")

    assert (feed.search("chain"), embeddings.embedded) == (before, [])


def test_a_new_embedding_model_never_meets_old_vectors(feed, archive, models):
    feed("run", archive / "baking", archive / "cycling")
    feed.configure(embedding={"model": str(archive)})
    feed("run", status=1)
    assert feed.search("bicycle", mode="vector")[0].video_id == "chain000003"

    feed.configure(embedding={"base_url": models.base_url, "model": "stand-in"})
    feed("run", archive / "baking")

    assert LanceIndex(feed.root).open().schema.field("vector").type.list_size == models.dimensions
    assert feed.search("bicycle chain", mode="vector")[0].video_id == "chain000003"


def test_two_runs_and_an_analyst_all_succeed(feed, archive):
    feed("run", archive / "cycling")
    with duckdb.connect(feed.root / "feed.duckdb", read_only=True) as analyst:
        write_video(archive / "cycling", "brakes00004", "Brakes", ["Bleed the brakes."], CYCLING)
        runs = [feed.start("run", archive / "baking"), feed.start("run", archive)]
        while any(run.poll() is None for run in runs):
            assert analyst.execute("select count(*) from transcripts").fetchall() == [(1,)]
            assert feed.search("chain")
        assert [run.returncode for run in runs] == [0, 0], [run.stdout.read() for run in runs]
    assert feed.value("select count(*) from transcripts") == 4
    feed("doctor")


def test_a_moved_warehouse_carries_on(feed, archive):
    feed("run", archive)
    moved = feed.root.rename(feed.folder / "else where")
    write_video(archive / "cycling", "brakes00004", "Brakes", ["Bleed the brakes."], CYCLING)

    feed("run", "--warehouse", moved)

    assert feed("--warehouse", moved, "search", "brakes", "--json").json[0]["video_id"] == "brakes00004"
    assert not feed.root.exists()


def test_a_source_that_is_gone_loses_nothing_and_can_be_removed(feed, archive):
    feed("run", archive)
    shutil.rmtree(archive)
    assert "No such file" in feed("run", status=1).err
    feed("remove", archive)
    feed("run")
    assert feed.value("select count(*) from transcripts") == 3


def test_sql_is_read_only_and_its_output_is_inert(feed, tmp_path):
    rows = [short_row("short000001", title="=cmd|' /c calc'!A1"), short_row("-hort000002", title="\x1b]0;owned\x07 hi")]
    (tmp_path / "shorts.json").write_text(json.dumps(rows))
    feed("run", "shorts.json")
    query = "select video_id, title from videos order by 1"

    assert feed("sql", query, "--csv").out.splitlines()[1:] == [
        "-hort000002, ]0;owned  hi",
        "short000001,'=cmd|' /c calc'!A1",
    ]
    assert "\x1b" not in feed("sql", query).out + feed("search", "owned").out
    assert feed("sql", query, "--format", "json").json[1]["title"] == rows[0]["title"]
    for forbidden in (
        "delete from videos",
        "from read_text('shorts.json')",
        "copy videos to 'x.csv'",
        "from videos; from videos",
    ):
        feed("sql", forbidden, status=2)
