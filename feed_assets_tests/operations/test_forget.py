"""After an erasure no byte of it is left, and nothing else has changed."""

import json
import os
import sqlite3
import threading
from contextlib import closing

import polars as pl
import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.erasure.mentions import Mentions
from feed_assets.operations.forget import forget
from feed_assets.store.database import Store
from feed_assets_tests.samples import BAKING, CYCLING, vtt, write_video
from feed_assets_tests.sources.files.folder_source import FolderSource, speech, traces
from feed_assets_tests.stand_ins.models import Pinecone, api_error

TITLE, WORD = "Quince jelly the slow way", "zanzibarite"


@pytest.fixture
def source(tmp_path):
    return FolderSource(tmp_path)


def stored(feed, file_name, sql):
    with closing(sqlite3.connect(next(feed.root.rglob(file_name)))) as connection:
        return connection.execute(sql).fetchall()


def events(feed, condition):
    return stored(feed, "event_log.db", f"select event from event_logs where {condition} order by id")


def test_it_follows_every_id_and_path_that_a_video_has_had(feed, source, embeddings):
    source.say("first/Draft title of it.vtt", WORD)
    source.say("first/Other.vtt", "weather")
    feed("run", source.root)
    source.move("first/Draft title of it.vtt", f"first/{TITLE}.vtt")
    source.write(f"first/{TITLE}.jpg", "")
    source.write(f"notes/Notes on {TITLE}.md", "My summary of it, which is short.")
    feed("run")
    entry = {"_type": "url", "id": "aB3xY_9kLm0", "title": TITLE, "playlist_channel_id": BAKING}
    source.write("first/listing.jsonl", json.dumps(entry))
    feed("run")
    kept_id = feed.value("select video_id from videos where title = 'Other'")

    feed("forget", "aB3xY_9kLm0", "--yes")

    assert traces(feed.root, TITLE, WORD, "Draft title") == []
    assert stored(feed, "vectors.sqlite", "select distinct video_id from vectors") == [(kept_id,)]
    assert feed.rows("select done_count, total_count from completeness where stage = 'transcripts'") == [(1, 1)]
    source.move("first", "second")
    assert "1 forgotten" in feed("run").err
    assert traces(feed.root, TITLE, WORD) == []
    feed("doctor")


@pytest.mark.parametrize("name", [f"{TITLE}.vtt", f"{TITLE} [aB3xY_9kLm0]/audio.vtt"])
def test_a_source_that_is_named_after_it_goes_too(feed, source, embeddings, name):
    source.say(name, WORD)
    feed("run", source.root / name.partition("/")[0])

    feed("forget", feed.value("select video_id from videos"), "--yes")

    assert traces(feed.root, TITLE, WORD) == []
    assert feed.rows("from sources") == []


def test_a_common_name_takes_nothing_of_others_with_it(feed, source, embeddings):
    source.say("transcripts/one.vtt", WORD)
    write_video(source.root / "baking", "aB3xY_9kLm0", "Metadata", [speech(WORD)])
    write_video(source.root / "baking", "K9fT2mXq1sE", "Loaves", [speech("loaves")])
    write_video(source.root / "cycling", "Zq7-x4g3JC4", "Chains", [speech("chains")], CYCLING)
    feed("run", source.root)
    others = f"instr(partition, '{CYCLING}') or instr(partition, '{BAKING}')"
    before = events(feed, others)

    feed("forget", "transcripts", "--yes")
    feed("forget", "aB3xY_9kLm0", "--yes")

    assert events(feed, others) == before != []
    assert events(feed, "instr(event, 'local-transcripts')") == []
    assert traces(feed.root, WORD) == []
    assert feed.rows(f"select video_count from latest_snapshots where channel_id = '{BAKING}'") == [(1,)]
    write_video(source.root / "cycling", "b4Jc6YsD0fg", "Brakes", [speech("brakes")], CYCLING)
    feed("run")
    assert feed.column("select title from videos order by 1") == ["Brakes", "Chains", "Loaves"]


def test_a_channel_leaves_neither_its_name_nor_its_titles(feed, source, embeddings):
    write_video(source.root / "a", "aB3xY_9kLm0", TITLE, [speech(WORD)], channel="Marmalade Hour")
    write_video(source.root / "b", "Zq7-x4g3JC4", "Chains", [speech("chains")], CYCLING)
    (source.root / "a" / "aB3xY_9kLm0.fr.vtt").write_text("broken")
    feed("run", source.root, status=1)
    feed("status", "--html", feed.root / "status.html")
    (feed.root / "mine.txt").write_text(f"Watch {TITLE} again")

    assert "mine.txt still names it" in feed("forget", "Marmalade Hour", "--yes").err

    assert traces(feed.root, "Marmalade", TITLE, WORD) == [("mine.txt", TITLE)]
    feed("run")


def test_a_broken_file_goes_with_the_channel_whose_folder_it_is_in(feed, source, embeddings):
    source.say("Xanadu/Ferns.vtt", "ferns")
    source.say("Garden/Gates.vtt", "gates")
    source.write("Xanadu/Broken Ichthyosaur.srt", "garbage")
    feed("run", source.root, status=1)

    feed("forget", "Xanadu", "--yes")
    feed("run")

    assert traces(feed.root, "Ichthyosaur") == []
    assert [channel["health"] for channel in feed("status", "--json").json["channels"]] == ["ok"]


def test_it_names_the_copies_and_exports_that_still_hold_the_words(feed, source, embeddings, without_dagster):
    source.say(f"a/{TITLE}.vtt", WORD)
    source.say("b/Copy.vtt", WORD)
    feed("run", source.root)
    feed("export", "corpus", feed.root / "corpus", "--parquet")
    ids = dict(feed.rows("select title, video_id from videos"))

    said = feed("forget", ids[TITLE], "--yes").err

    assert f"Copy has the same transcript, and stays. To erase it too: feed forget {ids['Copy']}" in said
    assert "videos.parquet still names it" in said


def test_a_parquet_file_among_dagsters_is_pointed_out_and_not_written_over(feed, source, embeddings, without_dagster):
    source.say(f"{TITLE}.vtt", WORD)
    feed("run", source.root)
    table = feed.root / "dagster" / "storage" / "titles.parquet"
    table.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"title": [TITLE, "Another"]}).write_parquet(table)

    said = feed("forget", feed.value("select video_id from videos"), "--yes").err

    assert pl.read_parquet(table)["title"].to_list() == [TITLE, "Another"]
    assert "titles.parquet still names it" in said


def test_it_takes_the_link_that_a_hit_in_an_episode_has(feed, host, embeddings, without_dagster):
    feed("run", host.add("Crumb", ["Rye", "Spelt"]).url)
    link = feed.value("select url from videos where title = 'Rye'")

    feed("forget", f"{link}#t=12", "--yes")

    assert feed.column("select title from videos") == ["Spelt"]


def test_a_forgotten_channel_is_not_registered_again(feed, youtube, embeddings, without_dagster):
    youtube.add("Crumb", ["Rye"])
    feed("run", "@crumb")
    feed("forget", "@crumb", "--yes")

    assert "erased with `feed forget`" in feed("run", "@crumb").err

    assert feed.rows("from sources") == feed.rows("from catalogue_snapshots") == []


def test_it_waits_for_a_run_that_is_going(source):
    source.say("tides.vtt", "tides")
    video_id = source.run().id_of("tides")
    erasure = threading.Thread(target=forget, args=(Workspace(source.workspace.root), video_id))

    with running(source.workspace):
        erasure.start()
        erasure.join(3)
        assert list(source.subjects()) == [video_id]

    erasure.join()
    assert source.subjects() == {}


def test_erasing_again_finishes_an_erasure_that_was_cut_short(source, monkeypatch):
    source.write("tides.vtt", vtt([speech(WORD)]))
    video_id = source.run().id_of(WORD)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "rewrite", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            source.forget(video_id)

    source.forget(video_id)

    assert traces(source.workspace.root, WORD) == []


def test_shared_text_loses_only_the_mention_and_what_it_quotes():
    mentions = Mentions(["aB3xY_9kLm0"], ["Café talk", "Jelly"], {"Café talk": speech(WORD)})
    hit = f"2 hits: Café talk says 'at some length about {WORD}' (https://youtu.be/aB3xY_9kLm0?t=3), Café talks"
    event = json.dumps({"__class__": "Jelly", "asset": "Jelly", "text": hit, "message": "Jelly: done"})

    assert mentions.may_be_in(["nothing", None, event]) == [2]
    assert json.loads(mentions.removed_from(event, is_prose=False)) == {
        "__class__": "Jelly",
        "asset": "Jelly",
        "text": "2 hits: [erased] says [erased] ([erased]), Café talks",
        "message": "[erased]: done",
    }


def test_it_names_the_tables_of_yours_that_it_would_drop(feed, source, embeddings, without_dagster, monkeypatch):
    source.say("tides.vtt", "tides")
    feed("run", source.root)
    with Workspace(feed.root).store.transaction() as db:
        db.execute("create table my_notes as select text from transcripts")
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)

    asked = feed("forget", feed.value("select video_id from videos"), status=1).err

    assert "drops your own tables, as they may hold it: my_notes\n" in asked


def test_it_reaches_a_rounds_summary_in_pinecone(feed, source, embeddings, without_dagster, tmp_path):
    write_video(source.root, "aB3xY_9kLm0", TITLE, [speech(WORD)])
    write_video(source.root, "Zq7-x4g3JC4", "Chains", [speech("chains")])
    (tmp_path / "round.yaml").write_text(f"sanity_query: {TITLE}\nchannels:\n- ref: files\n")
    os.environ["PINECONE_API_KEY"] = "pinecone-test-key"
    with Pinecone() as pinecone:
        feed.configure(archive={"index": "memory", "control_url": pinecone.url})
        feed("run", "round.yaml")
        assert TITLE in str(pinecone.vectors)

        pinecone.fault = api_error(403, "forbidden")
        assert "still names it" in feed("forget", "aB3xY_9kLm0", "--yes", status=2).err
        assert feed.column("select title from videos") == ["Chains"]
        pinecone.fault = None
        feed("forget", "aB3xY_9kLm0", "--yes")
        assert pinecone.vectors == {}

        feed("run")
        assert ["[erased]" in vector["metadata"]["text"] for vector in pinecone.vectors.values()] == [True]
