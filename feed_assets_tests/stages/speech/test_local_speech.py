"""Audio files to search hits, with the real speech model."""

import time
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from feed_assets.core.settings.speech import DEFAULT_MODEL
from feed_assets.engine.workspace import Workspace
from feed_assets_tests.spoken import SENTENCES, music, write_recording

CAPTIONS = "WEBVTT\n\n00:00.000 --> 00:03.000\nWords that a person wrote.\n"


@pytest.fixture
def talks(tmp_path):
    return tmp_path / "talks"


def test_a_spoken_sentence_becomes_a_timed_hit(feed, talks):
    spans = write_recording(talks / "Walks.mp3", music(8), "lighthouse", 200, "glacier", 2)
    write_recording(talks / "Travel.mp4", "train")
    write_recording(talks / "Jingle.m4a", music(10), 10)

    assert feed("preflight", talks, "--json").json[0]["audio_s"] == pytest.approx(243, abs=2)
    assert feed.value("select count(*) from speech_pieces") == 0
    feed("run", talks)

    hit = feed.search("glacier heavy stones")[0]
    assert hit.title == "Walks"
    assert hit.start_s == pytest.approx(spans["glacier"][0], abs=2)
    assert hit.url == f"{(talks / 'Walks.mp3').as_uri()}#t={int(hit.start_s)}"
    assert feed.rows("select distinct source, origin, language, is_generated from transcripts") == [
        ("speech", DEFAULT_MODEL, "en", True)
    ]
    assert feed.rows("select distinct model, language from speech_segments") == [(DEFAULT_MODEL, "en")]
    assert dict(feed.rows("select title, state from videos join transcript_coverage using (video_id)")) == {
        "Walks": "done",
        "Travel": "done",
        "Jingle": "empty",
    }
    assert feed.status("transcripts")[0] == "complete"
    assert "speech_tracks" not in feed("run", talks).err


def test_captions_win_whether_they_come_first_or_later(feed, talks):
    for name in ("first", "later", "blank"):
        write_recording(talks / f"{name}.mp3", len(name) + ord(name[0]) % 4, "violin")
    (talks / "first.en.vtt").write_text(CAPTIONS)
    (talks / "blank.en.vtt").write_text("WEBVTT\n")
    sources = "select title, source from transcripts join videos using (video_id)"

    feed("run", talks)
    assert dict(feed.rows(sources)) == {"first": "captions", "later": "speech", "blank": "speech"}
    assert feed.value("select count(distinct video_id) from speech_pieces") == 2

    (talks / "later.fr.vtt").write_text(CAPTIONS.replace("Words that a person wrote", "Des mots"))
    feed("run", talks)
    assert dict(feed.rows(sources))["later"] == "captions"


def test_a_broken_file_is_named_and_stops_no_other(feed, talks):
    write_recording(talks / "good.wav", "bees")
    (talks / "bad.mp3").write_text("Not found")

    result = feed("run", talks, status=1)

    assert f"{talks / 'bad.mp3'} is damaged" in result.err
    assert feed.status("transcripts")[0] == "partial"
    assert feed.search("flowers")[0].title == "good"

    write_recording(talks / "bad.mp3", "train")
    feed("run", talks)
    assert feed.status("transcripts")[0] == "complete"


def test_a_model_may_be_a_folder_and_a_wrong_one_is_explained(feed, talks):
    write_recording(talks / "talk.wav", "violin")
    (feed.folder / "mine").mkdir()
    feed.configure(speech={"model": "mine"})

    assert "has no model.safetensors" in feed("run", talks, status=1).err

    published = snapshot_download(DEFAULT_MODEL, allow_patterns=["*config.json", "tokenizer.json", "*.safetensors"])
    for path in Path(published).iterdir():
        (feed.folder / "mine" / path.name).symlink_to(path)
    feed("run", talks)
    assert feed.rows("select origin, text from transcripts") == [(str(feed.folder / "mine"), SENTENCES["violin"])]


def test_speech_can_be_turned_off(feed, talks):
    write_recording(talks / "talk.wav", "violin")
    feed.configure(speech={"enabled": False})

    feed("run", talks)

    assert feed.value("select count(*) from speech_pieces") == 0
    assert feed.status("transcripts")[0] != "complete"


def test_a_kill_loses_only_the_piece_under_way(feed, talks):
    english = [name for name in SENTENCES if name != "german"]
    write_recording(talks / "long.wav", *[part for _ in range(4) for name in english for part in (name, 0.6)])
    feed.configure(speech={"threads": 1})
    feed("preflight", talks)

    def pieces():
        with Workspace(feed.root).store.transaction() as db:
            return db.rows("select piece_id, work_s from speech_pieces order by start_s")

    process = feed.start("run", talks)
    while not (before := pieces()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.2)
    process.kill()
    process.communicate()
    resumed = feed.start("run", talks)
    output, _ = resumed.communicate()

    assert resumed.returncode == 0, output
    assert len(pieces()) > len(before)
    assert pieces()[: len(before)] == before
    assert feed.value("select text from transcripts").count("lighthouse") == 4
