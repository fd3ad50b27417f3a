"""The corpus, its evaluation, and erasure."""

import hashlib
import json
import random
import shutil

import polars as pl
import pytest

from feed_assets_tests.samples import BAKING, CYCLING, short_row

FILES = ("videos.jsonl", "review.jsonl", "channels.jsonl", "audit.json")


def channel_in(digit):
    ids = (f"UC{number:022}" for number in range(1000))
    return next(channel_id for channel_id in ids if hashlib.sha256(channel_id.encode()).hexdigest()[0] == digit)


TEST, VALIDATION, TRAIN = map(channel_in, "01f")
LONG = "A careful guide to truing a buckled bicycle wheel with nothing but a spoke key and patience"
ROWS = [
    {"errorCode": "PRIVATE", "videoId": "gone"},
    {"errorCode": "PRIVATE", "videoId": "gone"},
    {"status": "done"},
    {"videoId": "orphan", "title": "No channel"},
    short_row("newest", TRAIN, title="Old", description="old", scrapedAt="2026-05-01T11:30:00+02:00"),
    short_row(
        "newest",
        TRAIN,
        title="New",
        description="Mail a@b.org  or see\nhttps://x.org/y",
        scrapedAt="2026-05-01T10:00:00",
    ),
    short_row("newest", TRAIN, title="Undated", description="undated", scrapedAt="whenever"),
    short_row(
        "newest",
        TRAIN,
        title="Thin",
        description=None,
        scrapedAt="2026-06-01T00:00:00Z",
        channelDescription="Now I knit.",
    ),
    short_row("tied", TRAIN, title="One"),
    short_row("tied", TRAIN, title="Other"),
    short_row("twoparents", TRAIN),
    short_row("twoparents", TEST),
    short_row("blank", TRAIN, title="", description="https://only.a/link", aboutChannelInfo="not an object"),
    short_row("twin1", VALIDATION, title="Twins <|endoftext|> [SEP]"),
    short_row("twin2", VALIDATION, title="Twins <|endoftext|> [SEP]"),
    short_row("leak1", TRAIN, title="Leak"),
    short_row("leak2", TEST, title="Leak"),
    short_row("near1", TRAIN, title=LONG),
    short_row("near2", TEST, title=f"{LONG} too"),
    short_row("huge", TEST, title="Huge", description=" ".join(f"Step {n} is next." for n in range(200))),
]


def export(feed, rows, name, *options):
    shutil.rmtree(feed.root, ignore_errors=True)
    (feed.folder / f"{name}.json").write_text(json.dumps(rows))
    feed("run", f"{name}.json")
    feed("export", "corpus", name, *options)
    return feed.folder / name


def by_video(path):
    return {s["videoId"]: row for row in map(json.loads, path.read_text().splitlines()) for s in row["sources"]}


def test_the_corpus_is_clean_and_audited(feed):
    folder = export(feed, ROWS, "corpus", "--parquet")

    clean, held = by_video(folder / "videos.jsonl"), by_video(folder / "review.jsonl")
    audit = json.loads((folder / "audit.json").read_text())
    assert audit["counts"] == {
        "excluded_error": 2,
        "excluded_non_video_or_missing_identity": 2,
        "conflicting_video_parent": 1,
        "empty_video_text": 1,
        "collapsed_video_observations": 4,
        "identical_text_crosses_splits": 1,
        "over_token_budget": 1,
    }
    assert (clean["newest"]["text"], clean["newest"]["split"]) == ("New\nMail or see", "train")
    assert clean["newest"]["textHash"] == hashlib.sha256(b"New\nMail or see").hexdigest()
    assert len(clean["newest"]["sources"][0]["provenance"]) == 4
    assert clean["twin1"] == clean["twin2"]
    assert {video: row["reviewReasons"] for video, row in held.items()} == {
        **{video: ["identical_text_crosses_splits"] for video in ("leak1", "leak2")},
        **{video: ["near_duplicate_crosses_splits"] for video in ("near1", "near2")},
        "huge": ["over_token_budget"],
    }
    assert (audit["videoDocuments"], audit["reviewDocuments"], audit["channelRecords"]) == (3, 4, 3)
    assert audit["embeddingTokensBySplit"] == {
        "train": clean["newest"]["tokenCount"] + clean["tied"]["tokenCount"],
        "validation": clean["twin1"]["tokenCount"],
        "test": 0,
    }
    assert not audit["supportsUnseenCreatorComparison"]
    assert "example.org" not in (folder / "channels.jsonl").read_text()
    assert pl.read_parquet(folder / "videos.parquet").height == 3
    assert feed.search("leak")[0].video_id.startswith("leak")

    known_by = (
        f"select count(*) from channel_documents_as_of('{{}}') where channel_id = '{TRAIN}' and text like '%knit%'"
    )
    assert [feed.value(known_by.format(day)) for day in ("2026-05-15", "2026-06-02")] == [0, 1]

    feed.configure(corpus={"owners": {"one owner": [TRAIN, TEST]}, "strip_links": False})
    assert feed("export", "corpus", "grouped", "--chunk", "--json").json["reviewDocuments"] == 0
    chunks = [
        row
        for row in map(json.loads, (feed.folder / "grouped/videos.jsonl").read_text().splitlines())
        if "Step" in row["text"]
    ]
    assert len(chunks) > 1
    assert all(row["tokenCount"] <= 512 and row["sources"][0]["videoId"] == "huge" for row in chunks)
    assert "https://x.org/y" in by_video(feed.folder / "grouped/videos.jsonl")["newest"]["text"]


@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_rows_changes_no_byte(feed, seed):
    chance = random.Random(seed)
    times = ["2026-05-01T10:00:00Z", "2026-05-01 10:00", "2026-05-02", None, "soon"]
    rows = ROWS + [
        short_row(
            f"v{n % 25}",
            (TEST, TRAIN)[n % 25 % 2],
            title=chance.choice("abc"),
            description=chance.choice([None, "", LONG]),
            scrapedAt=chance.choice(times),
            channelDescription=chance.choice("xy"),
        )
        for n in range(100)
    ]
    folders = [export(feed, chance.sample(rows, len(rows)), name) for name in ("one", "other")]

    for name in FILES:
        assert (folders[0] / name).read_bytes() == (folders[1] / name).read_bytes()


def test_a_biography_earns_no_match_but_is_there_when_joined(feed, tmp_path):
    bread = short_row(
        "bread",
        BAKING,
        title="A country loaf",
        description="Flour and patience",
        channelDescription="Hi",
        aboutChannelInfo=None,
    )
    (tmp_path / "rows.json").write_text(json.dumps([short_row("bike"), bread]))
    (tmp_path / "questions.jsonl").write_text(
        json.dumps({"question": "I keep a sourdough starter", "video_id": "bread"})
    )
    feed("run", "rows.json")

    assert feed.search("sourdough starter", mode="keyword") == []
    assert feed.search("sourdough starter")[0].video_id == "bread"
    assert "sourdough" in feed.value(
        "select c.text from videos join channel_documents c using (channel_id) where video_id = 'bike'"
    )
    assert "sourdough" not in feed("ask", "bicycle repair").out
    assert "sourdough" in feed("ask", "bicycle repair", "--biography").out
    scores = feed("evaluate", "questions.jsonl", "--compare", "--json").json
    assert (scores["hit_rate"], scores["documents"]["video_only"]["mrr"], scores["documents"]["whole_row"]["mrr"]) == (
        1,
        1,
        0.5,
    )


def traces(feed, *needles):
    files = (path for path in feed.root.rglob("*") if path.is_file())
    return [path.name for path in files if any(needle.encode() in path.read_bytes() for needle in needles)]


def test_a_forgotten_video_leaves_no_trace_and_stays_away(feed, archive, paid_model):
    paid_model.replies["NamesFound"] = lambda data: {
        "names": [{"name": "Harbour Mill", "said_as": "", "kind": "place"}] * ("Mill" in data["transcript"])
    }
    feed("run", archive)
    spent = feed.value("select sum(charged_usd) from spend")
    assert traces(feed, "Harbour Mill")

    asking = feed.start("forget", "-starter001", stdin=-1)
    assert "3 rows of transcript_segments" in asking.communicate("n\n")[0]
    assert feed.search("yeast", mode="keyword")

    feed("forget", "-starter001", "--yes")
    assert traces(feed, "Harbour Mill", "harbour", "wild yeast", "Feeding a starter") == []

    (archive / "baking" / "-starter001.en.vtt").touch()
    feed("run", archive)
    assert traces(feed, "Harbour Mill", "Feeding a starter") == []
    assert {hit.video_id for hit in feed.search("starter")} == {"_oven000002", "chain000003"}
    assert feed.value("select sum(charged_usd) from spend") == pytest.approx(spent)
    feed("doctor")


def test_a_forgotten_channel_is_neither_listed_nor_bought_again(feed, archive, youtube, apify):
    channel = youtube.add(
        "Crumb", ["Secret rye bread", "Secret wheat bread", "Secret spelt bread"], biography="Private life"
    )
    feed("run", "@crumb", archive / "cycling", "--expect", "baking bread")

    feed("forget", "@crumb", "--yes")
    assert traces(feed, "Secret rye", "secret rye", "Private life", "@crumb") == []

    feed("run", channel.id)
    assert feed.column("select channel_id from channels") == [CYCLING]
    assert feed.rows("select channel_id, charged_usd from spend") == [(None, apify.bill)]
    assert traces(feed, "Secret rye", "Private life") == []
