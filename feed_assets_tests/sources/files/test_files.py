import json
import tempfile
from pathlib import Path, PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.errors import FeedError
from feed_assets.core.files import MAX_TEXT_BYTES, parse_yaml, read_text
from feed_assets.core.values import parse_time
from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.sources.files.exports import Export
from feed_assets.sources.files.file_names import read_name, split_name
from feed_assets.sources.files.importer import import_files
from feed_assets.sources.files.json_rows import json_rows
from feed_assets.sources.youtube.references import parse_reference
from feed_assets_tests.samples import BAKING

KEYS = (
    "id videoId channelId channel_id title description text url date timestamp viewCount duration entries _type type "
    "transcript videoDetails aboutChannelInfo captionLanguages captionTracks chapters requested_subtitles error "
    "playlist_count playlist_id scrapedAt language channelUrl ie_key"
).split()
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("aB3xY_9kLm0")
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner), max_leaves=20
)
ROWS = st.lists(
    st.dictionaries(st.sampled_from(KEYS), JSON).map({"id": "aB3xY_9kLm0", "title": "t"}.__or__) | JSON, max_size=4
)


def entry(video_id, **more):
    return {"_type": "url", "ie_key": "Youtube", "id": video_id, "title": video_id, **more}


def imported(tmp_path, *documents):
    workspace = Workspace(tmp_path / "warehouse")
    with running(workspace) as run:
        for number, document in enumerate(documents):
            (path := tmp_path / f"{number}.json").write_text(json.dumps(document))
            import_files(run, str(number), path)
    return workspace.store.published()


def test_tabs_are_flattened_and_a_later_null_erases_nothing(tmp_path):
    def tab(name, *entries):
        return {"_type": "playlist", "webpage_url": f"https://www.youtube.com/@b/{name}", "entries": entries}

    first = [
        tab("videos", entry("video000001", view_count=7, timestamp=1e9), entry("video000001")),
        tab("shorts", entry("short000001")),
    ]
    channel = {"_type": "playlist", "channel_id": BAKING, "channel": "B", "playlist_count": 2}
    later = [tab("videos", entry("video000001", view_count=None, timestamp=None))]

    with imported(
        tmp_path, channel | {"entries": first, "epoch": 1.7e9}, channel | {"entries": later, "epoch": 1.8e9}
    ) as db:
        rows = db.connection.execute("select video_id, tab, view_count, year(published_at) from videos order by 1")
        assert rows.fetchall() == [("short000001", "shorts", None, None), ("video000001", "videos", 7, 2001)]
        assert db.column("select distinct status from catalogue_snapshots") == ["partial"]


@pytest.mark.parametrize(("stated", "status"), [(3, "complete"), (250, "partial"), (None, "partial")])
def test_an_imported_listing_is_complete_only_with_evidence(tmp_path, stated, status):
    rows = [entry(f"video00000{n}", channel_id=BAKING, playlist_id="PL1", playlist_count=stated) for n in range(3)]
    with imported(tmp_path, rows) as db:
        assert db.column("select status from catalogue_snapshots") == [status]


def test_signed_links_and_cookies_are_not_stored(tmp_path):
    media = {"url": "https://r1.googlevideo.com/videoplayback?sig=SECRET", "http_headers": {"Cookie": "SECRET"}}
    with imported(tmp_path, {"id": "video000001", "title": "T", "formats": [media], "cookies": "SECRET"}) as db:
        assert "SECRET" not in db.value("select payload from raw_observations")


@pytest.mark.parametrize(
    ("views", "velocity"),
    [((1001, 1301), [100]), ((1200, 1300), []), ((1200, 9000), [2600]), ((1001,), []), ((120_000, 126_000), [])],
)
def test_velocity_needs_two_snapshots_that_are_precise_enough(tmp_path, views, velocity):
    snapshots = [[entry("video000001", view_count=count, epoch=1.7e9 + n * 3 * 86400)] for n, count in enumerate(views)]
    with imported(tmp_path, *snapshots) as db:
        assert db.column("select views_per_day from video_velocity") == velocity


@given(ROWS)
def test_any_json_is_read_or_clearly_refused(rows):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "rows.json")).write_text(json.dumps(rows))
        assert {seen.kind for seen in Export(path).observations()} <= {"video", "channel", "error", "status"}


def test_odd_values_are_stored_without_harm(tmp_path):
    odd = {
        "title": "a\0b\ud800",
        "view_count": 10**30,
        "duration": "long",
        "timestamp": 1e300,
        "chapters": [1],
        "language": 5,
    }
    with imported(tmp_path, [{"id": "video000001", **odd}]) as db:
        assert db.rows("select title, view_count, duration_s, published_at from videos") == [
            {"title": "ab", "view_count": None, "duration_s": None, "published_at": None}
        ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, line_end):
    rows = [{"title": "Crème brûlée – l’été à Genève"}, {"title": "Déjà vu"}]
    text = "\n\n".join(json.dumps(row, ensure_ascii=False) for row in rows).replace("\n", line_end)
    (path := tmp_path / "rows.jsonl").write_bytes(text.encode(encoding))
    assert list(json_rows(path)) == rows


def test_a_bad_line_is_named_after_the_good_ones_are_read(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text('{"a": 1}\n{"a": \n{"a": 3}\n')
    read = []
    with pytest.raises(FeedError, match="line 2"):
        read.extend(json_rows(path))
    assert read == [{"a": 1}, {"a": 3}]


def test_input_past_a_limit_is_refused(tmp_path):
    with (huge := tmp_path / "huge.vtt").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(FeedError, match="the limit is 64 MB"):
        read_text(huge)
    for depth in (100, 100_000):
        (deep := tmp_path / "deep.json").write_text("[" * depth + "]" * depth)
        with pytest.raises(FeedError, match="64 levels"):
            list(json_rows(deep))
        with pytest.raises(FeedError, match=r"64 levels|nesting depth"):
            parse_yaml(deep.read_text())
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    with pytest.raises(FeedError, match="500,000 values"):
        parse_yaml(laughs)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("-SnJvzzo9-c.en.vtt", ("-SnJvzzo9-c", None, "en")),
        ("A⧸B [_j8ACibMJ1s].zh-Hans.srt", ("_j8ACibMJ1s", "A/B", "zh-Hans")),
        ("Tides - part 2-aB3xY_9kLm0.en-orig.vtt", ("aB3xY_9kLm0", "Tides - part 2", "en")),
        ("Lecture_001.vtt", (None, "Lecture_001", None)),
        ("Self-Improvement.srt", (None, "Self-Improvement", None)),
        ("Learning Node.js.vtt", (None, "Learning Node.js", None)),
        ("2024-01-15a.EN.vtt", (None, "2024-01-15a", "en")),
    ],
)
def test_file_names(name, expected):
    parts = split_name(PurePath(name))
    assert (*read_name(parts.stem)[:2], parts.language) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" @Crumb ", ("channel", "@crumb")),
        ("youtube.com/@Crumb/videos?si=x", ("channel", "@crumb")),
        (f"https://www.youtube.com/channel/{BAKING}/", ("channel", BAKING)),
        ("https://m.youtube.com/watch?feature=share&v=-B3xY_9kLm0&list=PL0123456789ab", ("video", "-B3xY_9kLm0")),
        ("https://youtu.be/aB3xY_9kLm0?si=x&t=3", ("video", "aB3xY_9kLm0")),
        ("https://www.youtube.com/shorts/aB3xY_9kLm0", ("video", "aB3xY_9kLm0")),
        ("https://music.youtube.com/playlist?list=PL0123456789ab", ("playlist", "PL0123456789ab")),
        ("https://youtube.com.example.org/@crumb", None),
    ],
)
def test_references(text, expected):
    assert parse_reference(text) == (expected and ("youtube", *expected))


@pytest.mark.parametrize(
    "text", ["20260304", "2026-03-04", "2026/03/04", "4 March 2026", "Mar 4, 2026", "2026-03-04T01:00+01:00"]
)
def test_date_spellings(text):
    assert parse_time(text).isoformat() == "2026-03-04T00:00:00+00:00"


@pytest.mark.parametrize("text", ["03/04/2026", "March 2026", "2 years ago", "", None, True])
def test_a_date_is_never_guessed(text):
    assert parse_time(text) is None
