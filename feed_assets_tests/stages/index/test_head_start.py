import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from feed_assets.services.embedding import early, embedder, local
from feed_assets.sources.captions import formats
from feed_assets_tests.samples import vtt, write_video

pytestmark = pytest.mark.usefixtures("without_dagster")


@pytest.fixture
def embedded(feed, monkeypatch):
    """The texts that are embedded early and late. The early ones get all the time that they need."""
    texts = {early: [], embedder: []}
    for module, seen in texts.items():

        def spy(model, window, batch, seen=seen):
            seen += batch
            return local.embed_locally(model, window, batch)

        monkeypatch.setattr(module, "embed_locally", spy)
    take = early.EarlyVectors.take

    def take_when_done(self, keys):
        self._working.close()
        return take(self, keys)

    monkeypatch.setattr(early.EarlyVectors, "take", take_when_done)
    feed.configure(embedding={"threads": 2})
    return texts[early], texts[embedder]


def stored_vectors(root):
    with closing(sqlite3.connect(root / "private" / "vectors.sqlite")) as connection:
        return set(connection.execute("select * from vectors"))


def test_passages_are_embedded_once_and_as_they_would_be_without_a_head_start(feed, archive, embedded):
    made_early, made_late = embedded
    feed("run", archive)

    passages = feed.column("select text from passages")
    assert sorted(made_early) == sorted(passages)
    assert not set(made_late) & set(passages)

    with_head_start = stored_vectors(feed.root)
    feed.root.rename(feed.folder / "first")
    feed.configure(embedding={"threads": 1})
    feed("run", archive)
    assert set(passages) <= set(made_late)
    assert stored_vectors(feed.root) == with_head_start


def test_a_wrong_guess_is_never_stored(feed, embedded):
    write_video(feed.folder / "in", "breadVideo1", "Bread", ["Knead the dough for ten minutes."], language="en")
    (feed.folder / "in" / "breadVideo1.de.vtt").write_text(vtt(["Den Teig zehn Minuten kneten."]))
    feed("run", "in")

    assert "Den Teig zehn Minuten kneten." in embedded[0]
    assert len(stored_vectors(feed.root)) == feed.value("select row_count from indexed_videos")


def test_a_server_is_sent_no_guess(feed, archive, embedded, embeddings):
    feed("run", archive)

    assert embedded == ([], [])
    assert feed.value("select count(*) from indexed_videos") == 3


def test_nothing_goes_on_after_a_run_that_breaks_off(feed, archive, embedded, monkeypatch):
    threads, interval = set(threading.enumerate()), sys.getswitchinterval()
    monkeypatch.setattr("feed_assets.operations.updater.plan_channels", lambda *_: 1 / 0)
    feed("run", archive, status=1)

    assert not [thread for thread in set(threading.enumerate()) - threads if "Executor" in thread.name]
    assert sys.getswitchinterval() == interval


def test_a_caption_file_is_parsed_once(feed, archive, embeddings, monkeypatch):
    parsed, read = [], formats.READERS["vtt"]
    monkeypatch.setitem(formats.READERS, "vtt", lambda text: parsed.append(text) or read(text))
    feed("run", archive)

    assert len(parsed) == feed.value("select count(*) from transcripts") == 3
