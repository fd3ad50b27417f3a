"""Files that format version 1 misread are read again, and keep their ids."""

import json
from pathlib import Path

from feed_assets.core.values import digest
from feed_assets.engine.run import running
from feed_assets.operations.updater import Updater
from feed_assets.sources.files.scan import Scan
from feed_assets.sources.files.tombstones import Mark, add_marks
from feed_assets.sources.observe import observe
from feed_assets.sources.records import Detail, Observation, Profile, Track, VideoFacts
from feed_assets.store.tables.registry import FOLDER_CHANNELS, SOURCE_FILES
from feed_assets_tests.sources.files.folder_source import STAGES, speech, traces

CHANNEL = "local-files-00000000"
OLD_ID = "local-000000000001"


def store_as_version_1(source, ids_by_name):
    """As it stored caption files: with a stamp, and with no hash of their words."""
    stamps = Scan(source.root, source.workspace.root).stamps
    with running(source.workspace) as run:
        with run.store.transaction() as db:
            db.insert(FOLDER_CHANNELS, [{"folder": str(source.root), "channel_id": CHANNEL}])
            for name, video_id in ids_by_name.items():
                path = source.root / name
                facts = VideoFacts(Detail.FILE_NAME, title=path.stem, url=f"https://youtu.be/{video_id}")
                seen = Observation("captions", "captions", str(path), path.read_text(), CHANNEL, video_id, video=facts)
                seen.profiles, seen.tracks = [Profile("files")], [Track(path.suffix[1:])]
                observe(db, run.run_id, [seen])
                row = {"path": str(path), "stamp": stamps[str(path)], "video_id": video_id, "channel_id": CHANNEL}
                db.insert(SOURCE_FILES, [row | {"outcome": "read"}])
        Updater(run).update_channels([CHANNEL], STAGES)


def test_an_id_that_is_found_now_gives_the_link_and_the_stored_id_stays(source):
    source.say("20260304_aB3xY_9kLm0_On tides.vtt", "tides")
    store_as_version_1(source, {"20260304_aB3xY_9kLm0_On tides.vtt": OLD_ID})

    source.run().say("20260304_aB3xY_9kLm0_On tides.vtt", "moons")
    source.run()

    assert source.subjects() == {OLD_ID: "moons"}
    assert source.rows("select title, url from videos") == [("On tides", "https://www.youtube.com/watch?v=aB3xY_9kLm0")]
    source.forget("aB3xY_9kLm0")
    assert source.run().subjects() == {}
    assert traces(source.workspace.root, "On tides") == []


def test_videos_that_shared_a_false_id_come_apart(source):
    names = [source.say(f"{place} [Documentary].vtt", place).name for place in ("Egypt", "Rome")]
    store_as_version_1(source, dict.fromkeys(names, "Documentary"))

    assert sorted(source.run().subjects().values()) == ["Egypt", "Rome"]
    assert source.id_of("Egypt") == "Documentary"
    assert source.column("select distinct url from videos") == [None]
    source.forget(source.id_of("Rome"))
    assert source.column("select count(*) from raw_observations") == [1]


def test_a_page_that_was_taken_for_a_transcript_goes(source):
    source.say("tides.vtt", "tides")
    source.write("_index.md", "---\ntitle: All episodes\n---\n\nBrowse them below.\n")
    store_as_version_1(source, {"tides.vtt": OLD_ID, "_index.md": "local-000000000002"})

    assert source.run().subjects() == {OLD_ID: "tides"}


def test_an_episode_keeps_its_id_when_its_metadata_becomes_readable(source):
    source.say("tides.vtt", "tides")
    source.write("tides.info.json", json.dumps({"id": "tag:example.org,2026:1", "title": "On tides"}))
    store_as_version_1(source, {"tides.vtt": OLD_ID})

    assert source.run().rows("select video_id, title from videos") == [(OLD_ID, "On tides")]


def test_a_file_that_moved_before_the_upgrade_is_the_same_video(source):
    source.say("tides.vtt", "tides")
    store_as_version_1(source, {"tides.vtt": OLD_ID})
    source.move("tides.vtt", "sea/On tides.vtt")

    assert source.run().subjects() == {OLD_ID: "tides"}


def test_what_was_forgotten_stays_so_and_its_namesake_is_read(source):
    store_as_version_1(source, {})
    with source.workspace.store.transaction() as db:
        forgotten_id = f"local-{digest(CHANNEL, 'episode 1')[:12]}"
        add_marks(db, {digest("files", "episode 1"): Mark.FILE, forgotten_id: Mark.VIDEO})
    source.say("episode 1.en.vtt", "secrets")
    source.write(Path("other", "files", "episode 1.txt"), speech("weather"))
    assert list(source.run().subjects().values()) == ["weather"]

    source.move("episode 1.en.vtt", "renamed.vtt")
    assert list(source.run().subjects().values()) == ["weather"]
