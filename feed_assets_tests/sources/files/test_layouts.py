"""Names, folders and metadata as other tools write them."""

import csv
import io
import json
import random
import string
from pathlib import PurePath

import pytest

from feed_assets.sources.files.file_names import read_name, split_name
from feed_assets.sources.youtube.ids_in_names import looks_like_id
from feed_assets_tests.samples import vtt
from feed_assets_tests.sources.files.folder_source import speech

ID, OTHER_ID, CHANNEL = "aB3xY_9kLm0", "K9fT2mXq1sE", "UCk3Lm9xQ2bT7vW1yZ5aC8dQ"
LINK = f"https://www.youtube.com/watch?v={ID}"
SRT = f"1\n00:00:01,000 --> 00:00:04,000\n{speech('tides')}\n"
CUES = [{"start": 1, "duration": 3, "text": speech("tides")}]


@pytest.mark.parametrize(
    ("name", "video_id", "title", "day", "language"),
    [
        (f"20260304_{ID}_On tides.en.vtt", ID, "On tides", "2026-03-04", "en"),
        (f"2026-03-04 - On tides ({ID}).en-GB.srt", ID, "On tides", "2026-03-04", "en-GB"),
        (f"{ID} - On tides.txt", ID, "On tides", None, None),
        (f"On tides_{ID}.eng.forced.srt", ID, "On tides", None, "en"),
        (f"[{ID}] On tides.vtt", ID, "On tides", None, None),
        (f"On tides [youtube-{ID}].vtt", ID, "On tides", None, None),
        (f"On tides [{ID}] [1080p_60fps].vtt", ID, "On tides [1080p_60fps]", None, None),
        (f"On tides [{ID}].en-US-{OTHER_ID}.vtt", ID, "On tides", None, "en-US"),
        (f"On tides [{ID}].en-nP7-2PuUl7o.vtt", ID, "On tides", None, "en"),
        (f"On tides [{ID}].English (CC).vtt", ID, "On tides", None, None),
        (f"On tides [{ID}].m4a.de.srt", ID, "On tides", None, "de"),
        ("s2026e030400 - On tides.en.srt", None, "On tides", "2026-03-04", "en"),
        ("[English (auto-generated)] On tides [DownSub.com].srt", None, "On tides", None, None),
        ("2026-03-04 Standup.vtt", None, "2026-03-04 Standup", "2026-03-04", None),
        ("GMT20260304-100000_Recording.transcript.vtt", None, "GMT20260304-100000_Recording", "2026-03-04", None),
    ],
)
def test_names(name, video_id, title, day, language):
    parts = split_name(PurePath(name))
    named = read_name(parts.stem)
    assert (*named[:2], named.published_at and str(named.published_at.date())) == (video_id, title, day)
    assert parts.language == language


WORDS = """Documentary Masterclass Strengthens INTERVIEWS2 Nightschool Live_Stream Part-1-of-4 1080p_60fps HD-1080p-v2
OFFICIAL_MV S01E02-Intro Lecture_001 TEDxGlasgow FullEpisode WebRip-x264 Q3_2024_FAQ PyCon2024US
GMT20250304 VID20240108 ep_20250304 Part1of2_HD Lecture1of4 TightWrites DepthPrompt SmallS01E02 AirbnbDream""".split()


@pytest.mark.parametrize("word", WORDS)
def test_no_id_is_made_of_words(word):
    for name in (word, f"Talk [{word}]", f"Talk-{word}", f"Talk ({word})", f"2026_{word}_Talk"):
        assert read_name(name).video_id is None


def test_nearly_every_real_id_is_recognised():
    chance, alphabet = random.Random(1), string.ascii_letters + string.digits + "-_"
    ids = ["".join(chance.choices(alphabet, k=10)) + chance.choice("AEIMQUYcgkosw048") for _ in range(20_000)]
    assert sum(map(looks_like_id, ids)) > 0.99 * len(ids)


def described(source):
    source.run()
    assert source.rows("select detail from failures") == []
    return source.rows(
        "select video_id, title, name, published_at::date::text, contains(text, 'tides') "
        "from videos join channels using (channel_id) left join transcripts using (video_id) order by title"
    )


@pytest.mark.parametrize(
    "name",
    [
        f"Shore/2026-03-04 On tides/On tides [{ID}].en.srt",
        f"Shore/2026-03-04 On tides [{ID}]/audio.srt",
        f"Shore/2026-03-04 On tides [{ID}]/en.srt",
        f"Shore/Season 2026/s2026.e030401 - On tides [{ID}].en.srt",
        f"Shore/2026/transcripts/20260304_{ID}_On tides.srt",
        f"Shore [{CHANNEL}]/20260304 On tides [{ID}].srt",
    ],
)
def test_folders(source, name):
    source.write(name, SRT)
    assert described(source) == [(ID, "On tides", "Shore", "2026-03-04", True)]


def test_a_folder_named_by_a_channel_id_is_that_channel(source):
    source.write(f"{CHANNEL}/{ID}.en.srt", SRT)
    assert source.run().rows("select video_id, channel_id, url from videos") == [(ID, CHANNEL, LINK)]


NFO = f"""<?xml version="1.0" encoding="UTF-8"?><episodedetails><title>On tides</title><showtitle>Shore</showtitle>
<uniqueid type="youtube" default="true">{ID}</uniqueid><aired>2026-03-04</aired></episodedetails>"""
INFO = {"id": ID, "title": "On tides", "channel": "Shore", "upload_date": "20260304"}
ARCHIVIST = {
    "youtube_id": ID,
    "title": "On tides",
    "published": "2026-03-04",
    "channel": {"channel_id": CHANNEL, "channel_name": "Shore"},
}


@pytest.mark.parametrize(
    ("captions", "metadata", "text"),
    [
        ("s01e01.en.srt", "s01e01.nfo", NFO),
        ("talk.mp3.srt", "talk.info.json", json.dumps(INFO)),
        ("talk/subtitles.srt", "talk/metadata.json", json.dumps(INFO)),
        ("x/subs/On tides.srt", "x/talk.info.json", json.dumps(INFO)),
        (f"{ID}.en.srt", f"{ID}.json", json.dumps(ARCHIVIST)),
    ],
)
def test_metadata_beside_captions(source, captions, metadata, text):
    source.write(captions, SRT)
    source.write(metadata, text)
    assert described(source) == [(ID, "On tides", "Shore", "2026-03-04", True)]


@pytest.mark.parametrize(
    "front_matter",
    [
        f'source: "{LINK}&t=3s"\nauthor:\n  - "[[Shore]]"\npublished: 2026-03-04',
        f"media: https://youtu.be/{ID}\nchannel: [[Shore]]\npub_date: 4 March 2026",
        f"id: hello-world\nYouTube: '[Watch]({LINK})'\nshow: '[Shore](https://example.org)'\ndatePublished: 2026-03-04",
    ],
)
def test_front_matter(source, front_matter):
    source.write("note.md", f"---\ntitle: On tides\n{front_matter}\n---\n\n[00:01] {speech('tides')}\n")
    assert described(source) == [(ID, "On tides", "Shore", "2026-03-04", True)]


def test_a_word_in_front_matter_is_no_id(source):
    source.write("note.md", f"---\nid: hello-world\nsource: Documentary\n---\n\n[00:01] {speech('tides')}\n")
    assert source.run().rows("select video_id[:6], url from videos") == [("local-", None)]


def test_a_header_makes_two_languages_one_video(source):
    for name, language in (("first", "en"), ("second", "fr")):
        source.write(f"{name}.vtt", vtt([speech(language)]).replace("\n", f"\nLanguage: {language}\nVideo: {ID}\n", 1))
    assert source.run().subjects() == {ID: "en"}


def test_a_description_file_describes_its_video(source):
    source.write("On tides.en.srt", SRT)
    source.write("Other.description", "Of nothing here.")
    source.run().write("On tides.description", "Why the sea rises.\n")

    assert source.run().rows("select title, description from videos") == [("On tides", "Why the sea rises.")]
    assert source.passed_over() == {"Other.description": "no_video"}


@pytest.mark.parametrize("guid", ["https://example.org/?p=1", "episode"])
def test_podcast_episodes_keep_their_metadata_and_stay_apart(source, guid):
    for show in ("Shore", "Sky"):
        info = {"id": guid, "title": show, "extractor_key": "Generic", "playlist_title": show, "timestamp": 1772625600}
        source.write(f"{show}/1.info.json", json.dumps(info | {"webpage_url": f"https://{show}.example/episode.mp3"}))
        source.say(f"{show}/1.vtt", f"tides at {show}")

    assert [row[1:] for row in described(source)] == [(show, show, "2026-03-04", True) for show in ("Shore", "Sky")]


def table(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


ROW = {"id": ID, "title": "On tides", "channelName": "Shore", "date": "2026-03-04", "url": LINK}
SNIPPET = {"title": "On tides", "channelTitle": "Shore", "publishedAt": "2026-03-04T10:00:00Z"}
EXPORTS = {
    "nested.csv": table([ROW | {"subtitles/0/language": "en", "subtitles/0/srt": SRT}]),
    "cues.csv": table([ROW | {"data/0/start": "1", "data/0/dur": "3", "data/0/text": speech("tides")}]),
    "spreadsheet.csv": "My export\n\n" + table([ROW | {"Transcript": speech("tides")}], ";") + ";;;;;\n",
    "day-numbers.csv": table([ROW | {"date": 46085, "transcript": speech("tides")}]),
    f"Shore/On tides [{ID}]/transcript.json": json.dumps({"video_id": ID, "date": "2026-03-04", "snippets": CUES}),
    "json-in-a-cell.tsv": table([ROW | {"transcript": json.dumps(CUES)}], "\t"),
    "row-a-cue.csv": table([ROW | CUES[0], ROW | {"start": 9, "duration": 2, "text": "Goodbye."}]),
    "wrapped.json": json.dumps({"total": 1, "items": [ROW | {"captions": CUES}]}),
    "unknown-key.json": json.dumps([ROW | {"videoTranscriptLines": CUES}]),
    "data-api.json": json.dumps({"items": [{"id": ID, "snippet": SNIPPET, "transcript": CUES}]}),
    "by-id.json": json.dumps({ID: SNIPPET | {"transcript": CUES}}),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(source, name):
    source.write(name, EXPORTS[name])
    assert described(source) == [(ID, "On tides", "Shore", "2026-03-04", True)]


def test_several_transcripts_in_one_file_are_several_videos(source):
    source.write("by-id.json", json.dumps({ID: CUES, OTHER_ID: [CUES[0] | {"text": speech("moons")}]}))
    source.write("shows.json", json.dumps([{"title": t, "transcript": speech(t)} for t in ("bees", "wasps")]))

    assert sorted(source.run().subjects().values()) == ["bees", "moons", "tides", "wasps"]


@pytest.mark.parametrize(
    "rows", [[ROW | {"transcript": {"pages": {"first": speech("tides")}}}], [ROW, {"transcript": speech("tides")}]]
)
def test_a_transcript_that_cannot_be_read_or_placed_is_a_failure(source, rows):
    source.write("export.json", json.dumps(rows))
    assert source.run().column("select kind from failures") == ["unreadable_file"]


def test_a_table_of_other_things_is_passed_over(source):
    source.write("books.csv", table([{"id": 1, "title": "Moby-Dick"}, {"id": 2, "title": "Emma"}]))
    assert (source.run().subjects(), source.passed_over()) == ({}, {"books.csv": "other_data"})
