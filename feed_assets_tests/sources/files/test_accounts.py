"""Every file ends where a person can see it."""

import json
import os

import pytest

from feed_assets_tests.samples import vtt
from feed_assets_tests.sources.files.folder_source import speech, traces

pytestmark = pytest.mark.usefixtures("without_dagster")


def test_each_run_says_what_it_read_and_what_it_passed_over(feed, source, embeddings):
    source.say("tides.vtt", "tides")
    for name in ("a.jpg", "b.jpg", "README.md", ".git/config"):
        source.write(name, "These are my files, and this is what I have to say of them.")
    passed = "passed over 4 files: 2 of another kind (.jpg), 1 hidden, 1 taken for a README or the like (.md)"

    assert f"files: read 1 file, {passed}" in feed("run", source.root).err
    published = (feed.root / "feed.duckdb").stat().st_mtime_ns
    assert f"files: read 0 files, 1 unchanged, {passed}" in feed("run").err
    assert (feed.root / "feed.duckdb").stat().st_mtime_ns == published

    (source.root / "a.jpg").unlink()
    feed("run")
    assert feed.column("select reason_code from passed_over_files") == ["hidden", "project_file", "other_kind"]


@pytest.mark.parametrize("names", [[], ["talk.docx", "LICENSE.txt"]])
def test_a_source_with_nothing_to_read_is_an_error_and_is_not_kept(feed, source, names):
    for name in names:
        source.write(name, "Permission is hereby granted")

    message = feed("run", source.root, status=1).err

    assert "No transcript or video was found" in message
    assert "vtt, srt" in message
    assert (".docx" if names else "is empty") in message
    assert feed.rows("select ref from sources union all select detail from failures") == []


def test_links_are_followed_once_and_a_pipe_is_not_opened(source, tmp_path):
    source.say("real/tides.vtt", "tides")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "moons.vtt").write_text(vtt([speech("moons")]))
    for name, target in {"far": "../elsewhere", "again": "real", "up": "..", "twin.vtt": "real/tides.vtt"}.items():
        (source.root / name).symlink_to(target)
    os.mkfifo(source.root / "pipe.vtt")

    assert sorted(source.run().subjects().values()) == ["moons", "tides"]
    assert source.passed_over() == {"pipe.vtt": "not_a_file"} | dict.fromkeys(
        ["again", "up", "twin.vtt"], "linked_twice"
    )


def test_our_own_pages_are_never_a_source(feed, source, embeddings):
    source.say("talks/tides.vtt", "tides")
    feed.configure(vault={"path": str(source.root / "vault")})
    feed("run", source.root)
    (page,) = (source.root / "vault" / "videos").iterdir()
    page.write_text(page.read_text() + "\nA note of my own.\n")

    feed("run")

    assert feed.value("select count(*) from raw_observations") == 1
    assert feed.column("select distinct reason_code from passed_over_files where path like '%.md'") == ["own_output"]


def test_a_broken_file_of_a_forgotten_video_does_not_bring_its_title_back(source):
    source.say("old/Spindrift [Zk3Vw9QxT1c].en.vtt", "tides")
    source.write("old/Spindrift [Zk3Vw9QxT1c].de.srt", "cut short")
    source.run().forget("Zk3Vw9QxT1c")
    source.move("old", "new")
    source.run()

    assert source.rows("from failures") == []
    assert traces(source.workspace.root, "Spindrift") == []


def test_rows_that_state_no_channel_are_counted(source):
    rows = [{"videoId": video_id, "transcript": speech("tides")} for video_id in ("Zk3Vw9QxT1c", "aB4dE6gH8jK")]
    source.write("export.json", json.dumps(rows))
    assert source.run().rows("select status, video_count from latest_snapshots") == [("partial", 2)]
