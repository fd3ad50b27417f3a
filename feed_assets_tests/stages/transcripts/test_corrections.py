import json

import pytest

from feed_assets.engine.workspace import Workspace
from feed_assets.sources.captions import formats
from feed_assets.stages.transcripts import corrections, stages
from feed_assets_tests.samples import write_video

LINES = ["Ada: The hive wakes up in March.", "Ben: Where is the queen?", "Ada: Look for eggs."]
AS_WRITTEN = " ".join(LINES)
CORRECTED = "The hive wakes up in March. Where is the queen? Look for eggs."


@pytest.fixture
def upgrade(feed, embeddings, tmp_path, monkeypatch):
    """Runs once with a reader that knows no speakers, at the given price of embedding."""

    def first_run(price):
        feed.configure(embedding={"usd_per_million_tokens": price})
        write_video(tmp_path / "bees", "beehive0001", "Bees", LINES)
        with monkeypatch.context() as older:
            older.setattr(formats, "with_speakers", lambda segments: segments)
            older.setattr(stages.Transcripts, "version", corrections.READER_VERSION - 1)
            feed("run", "bees")
        with Workspace(feed.root).store.transaction() as db:
            db.execute("update transcripts set reader_version = null")
        embeddings.embedded.clear()

    return first_run


def searched(feed):
    return feed.search("queen", mode="keyword")[0].text


def test_a_correction_is_embedded_at_once_where_that_is_free(feed, upgrade):
    upgrade(price=0)
    feed("run")
    assert feed.value("select text from transcripts") == searched(feed) == CORRECTED


def test_a_correction_is_not_paid_for_until_asked(feed, embeddings, upgrade):
    upgrade(price=1)

    assert "transcripts.embed_corrections" in feed("run").err
    assert (feed.value("select text from transcripts"), searched(feed)) == (CORRECTED, AS_WRITTEN)
    feed.configure(transcripts={"language": "de"})  # Anything that has it read once more.
    feed("run")
    assert embeddings.embedded == []

    feed.configure(transcripts={"embed_corrections": True})
    feed("run")
    assert (searched(feed), embeddings.embedded) == (CORRECTED, [CORRECTED])


@pytest.mark.parametrize("is_upgraded_first", [True, False])
def test_an_edit_is_no_correction(feed, upgrade, tmp_path, is_upgraded_first):
    upgrade(price=1)
    if is_upgraded_first:
        feed("run")
    write_video(tmp_path / "bees", "beehive0001", "Bees", ["The queen has left."])
    feed("run")
    assert searched(feed) == "The queen has left."


def test_an_export_row_that_loses_its_words_keeps_its_transcript(feed, embeddings, tmp_path):
    def export(lines):
        row = {"videoId": "beehive0001", "title": "Bees", "transcript": [{"text": line} for line in lines]}
        (tmp_path / "export.json").write_text(json.dumps([row]))

    export(LINES)
    feed("run", "export.json")
    export([])
    feed("run", status=1)
    assert feed.value("select text from transcripts") == CORRECTED
    assert "holds no words any more" in feed.value("select detail from failures")

    export(LINES)
    feed("run")
    assert feed.rows("from failures") == []
