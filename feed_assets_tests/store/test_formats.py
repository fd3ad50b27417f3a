"""Warehouses that released versions wrote."""

import tarfile
from pathlib import Path

import duckdb

from feed_assets_tests.samples import BREAD_TITLES

FIXTURES = Path(__file__).with_name("formats")


def unpack(feed, name):
    with tarfile.open(FIXTURES / f"{name}.tar.xz") as packed:
        packed.extractall(feed.root, filter="data")


def as_stored(feed, sql):
    with duckdb.connect(feed.root / "feed.duckdb", read_only=True) as analyst:
        return analyst.execute(sql).fetchall()


def test_version_1_is_read_untouched_and_migrated_by_its_first_run(feed, archive):
    unpack(feed, "version-1")
    before = {path: path.read_bytes() for path in feed.root.rglob("*.duckdb")}
    transcripts = feed.rows("select video_id, text from transcripts order by 1")
    assert feed.search("two high tides")[0].title == "Why there are two tides a day"
    feed("status")
    assert {path: path.read_bytes() for path in feed.root.rglob("*.duckdb")} == before

    feed("run", archive)

    assert as_stored(feed, "select version from schema_version") == [(2,)]
    assert len(transcripts) == 4
    assert set(transcripts) < set(feed.rows("select video_id, text from transcripts"))
    assert feed.search("two high tides")[0].title == "Why there are two tides a day"
    feed("doctor")


def test_version_1_keeps_what_was_bought_and_what_was_forgotten(feed, youtube, apify, paid_model):
    """It bought six transcripts with their names and vectors, and then forgot the third."""
    channel = youtube.add("Crumb", BREAD_TITLES)
    channel.id = "UCcrumb_________________"
    for number, video in enumerate(channel.videos):
        video.id = f"crumb_{number:05}"
    served = {"base_url": paid_model.base_url, "model": "stand-in", "usd_per_million_tokens": 1}
    feed.configure(models={"stages": {"gate": False}}, embedding=served)
    unpack(feed, "version-1-paid")
    kept = [
        "select video_id, text from transcripts",
        "select spend_id, reserved_usd, charged_usd from spend",
        "select video_id, result from purchases",
        "select input_hash, content from model_replies",
        "select video_id, name from entities",
        "select forgotten_id from forgotten",
    ]
    before = [sorted(as_stored(feed, sql)) for sql in kept]
    (hit,) = feed.search("baguette", k=1, mode="keyword", video_id="crumb_00001")
    assert hit.url.startswith("https://www.youtube.com/watch?v=crumb_00001")
    assert feed.column("select url from name_mentions") == ["https://www.youtube.com/watch?v=crumb_00003&t=3s"]

    feed("run", "--full", "--retry")

    assert all(before)
    assert [sorted(as_stored(feed, sql)) for sql in kept] == before
    assert (apify.runs, paid_model.questions(), paid_model.embedded) == ({}, [], [])
    assert feed.column("select distinct platform from videos") == ["youtube"]
    assert "crumb_00002" not in feed.column("select video_id from videos")
    assert feed.status("lancedb_index")[0] == "complete"


def test_the_thinking_that_version_1_left_out_of_a_gemini_bill_counts_against_the_cap(feed, archive, embeddings):
    unpack(feed, "version-1")
    for path in feed.root.rglob("*.duckdb"):
        with duckdb.connect(path) as stored:
            stored.execute(
                """
                insert into spend (spend_id, provider, reserved_usd, charged_usd, reserved_at) values
                    ('a', 'google/gemini-3.8-flash', 5, 1, '2026-12-30'),
                    ('b', 'google/gemini-3.8-flash', 5, 1, '2027-01-02'),
                    ('c', 'google/gemini-3.8-flash', 5, 0, '2026-12-30'),
                    ('d', 'openai/gpt-6-luna', 5, 1, '2026-12-30')
                """
            )

    feed("run", archive)

    counted = dict(feed.rows("select spend_id, coalesce(charged_usd, reserved_usd) from spend"))
    assert counted == {"a": 1, "a-thinking": 4, "b": 1, "b-thinking": 9, "c": 0, "d": 1}
