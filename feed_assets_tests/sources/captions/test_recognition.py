import json
from pathlib import PurePath

import pytest

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.embedded import content_at, tracks_in
from feed_assets.sources.captions.recognition import NotTranscript, recognize
from feed_assets_tests.sources.captions.talk import TIMED, UNTIMED, said, written

PROSE = written("{text}", " ")
SRT = written("{number}\n{start} --> {end}\n{text}\n")
CUES = [{"start": start, "text": text} for start, text in TIMED]
ABOUT = "---\ntitle: Bees\nurl: https://youtu.be/Zk3Vw9QxT1c\n---\n"
CLIPPED = "---\ntitle: Bees\nsource: https://youtu.be/Zk3Vw9QxT1c\ntags:\n  - clippings\n---\n"
TRANSCRIPTS = {
    "Bees.txt": PROSE,
    "Security basics.txt": PROSE,
    "Taking notes.txt": PROSE,
    "License to fly.txt": PROSE,
    "蜜蜂.txt": "柳树开花的时候蜂箱就醒了，我们先找蜂王，再看巢房里的卵。",
    "Bees.md": ABOUT + PROSE,
    "bees/index.md": ABOUT + PROSE,
    "Bees, a transcript.md": CLIPPED + PROSE,
    "Clipped.md": f"{CLIPPED}Buy my honey.\n\n## Transcript\n\n{PROSE}",
    "transcripts/Bees.md": PROSE,
    "Two speakers.md": f"**Ada:** {PROSE}\n\n**Ben:** Thank you.",
    "notes/Bees.md": f"## Summary\nBees.\n## Transcript\n{PROSE}",
    "Notes on a hive.md": written("{name}: {text}"),
    "episode 1/README.md": written("[{clock}] {text}"),
    "bees.html": written("<cite>{name}:</cite><p>{text}</p>"),
    "reply.json": json.dumps({"text": PROSE, "usage": {}}),
    "cues.json": json.dumps(CUES),
}
OTHERS = {
    "README.md": f"# Talks\n\n{PROSE}\n\n## Transcript\n\nOne a folder. They look like this:\n\n[0:01] Hello",
    "readme.zh-CN.txt": PROSE,
    "LICENSE.txt": PROSE,
    "terms.txt": "Permission is hereby granted, free of charge, to any person who has a copy",
    "_index.md": "---\ntitle: All\n---\n" + PROSE,
    "episodes.md": "---\ntitle: All\n---\n- [The hive wakes up in the spring](a.md)\n- [How to find the queen](b.md)",
    "about.md": "---\ntitle: About\nlayout: page\n---\n" + PROSE,
    "No captions.md": CLIPPED + "![](https://youtu.be/Zk3Vw9QxT1c)\n\nIn this video I open a hive. Buy my honey.",
    "ideas.md": PROSE,
    "notes.txt": PROSE,
    "Bees.summary.md": ABOUT + PROSE,
    "Bees - notes.txt": PROSE,
    "summaries/Bees.md": ABOUT + PROSE,
    "Bees.md": ABOUT + f"## Summary\n\n{PROSE}\n\n## Key points\n\n- Eggs",
    "Moments.md": ABOUT
    + "## Highlights\n- [0:30] The willow matters.\n- [12:00] Eggs stand up.\n- [50:00] Shut the lid.",
    "Show.txt": "Our guest keeps bees in the middle of town.\n\n0:00 Spring\n12:00 The queen\n55:00 Closing up",
    "done.txt": "youtube Zk3Vw9QxT1c\nyoutube aB4dE6gH8jK\n" * 5,
    "queue.txt": "https://youtu.be/Zk3Vw9QxT1c\nhttps://youtu.be/aB4dE6gH8jK",
    "run.txt": "12:00:01 [download] 45.2% of 10.00MiB at 1.2MiB/s\n12:00:02 [download] 100% of 10.00MiB at 1.3MiB/s",
    "blank.txt": "\n",
    "page.html": f"<h1>Shop</h1><p>{PROSE}</p>",
    "comments.json": json.dumps(
        [{"text": PROSE, "timestamp": 1_760_000_000}, {"text": "Yes", "timestamp": 1_760_000_900}]
    ),
    "chapters.json": json.dumps({"version": "1.2.0", "chapters": [{"startTime": 0, "title": "Spring"}]}),
    "prices.csv": "item,price\nveil,12\n",
    "feed.xml": "<rss><channel/></rss>",
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_transcripts_are_read(name):
    assert recognize(PurePath(name), TRANSCRIPTS[name]).segments


@pytest.mark.parametrize("name", OTHERS)
def test_other_files_are_passed_over_with_a_reason(name):
    assert isinstance(recognize(PurePath(name), OTHERS[name]), NotTranscript)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sbv", PROSE),
        ("a.json", json.dumps({"transcript": {"blob": [[PROSE]]}})),
        ("a.json", json.dumps([CUES, CUES])),
        ("a.srv3", "<timedtext><p"),
    ],
)
def test_a_transcript_that_cannot_be_read_is_a_failure(name, text):
    with pytest.raises(FeedError):
        recognize(PurePath(name), text)


def read_row(row):
    return {track.language: said(track.format, content_at(row, track.payload_path)) for track in tracks_in(row)}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (
            {"subtitles": [{"language": "en", "srt": SRT, "plaintext": PROSE}, {"language": "de", "vtt": SRT}]},
            {"en": TIMED, "de": TIMED},
        ),
        ({"subtitles": [{"language": "en", "srt": None, "plaintext": written("{text}")}]}, {"en": UNTIMED}),
        ({"subtitles": {"en": [{"ext": "srt", "data": SRT}]}}, {"en": TIMED}),
        ({"transcript": PROSE, "segments": CUES, "language": "en"}, {"en": TIMED}),
        ({"transcript": {"languageCode": "fr", "segments": CUES}}, {"fr": TIMED}),
        ({"transcripts": [{"lang": "fr", "transcript": CUES}]}, {"fr": TIMED}),
        ({"transcript": json.dumps(CUES)}, {None: TIMED}),
        ({"captions": [text for _, text in TIMED]}, {None: UNTIMED}),
        ({"data": CUES}, {None: TIMED}),
        ({"transcript_text": written("{text}")}, {None: UNTIMED}),
        ({"transcript": []}, {None: []}),
        (
            {"subtitles": [{"language": "en", "srtUrl": "https://example.org/a.srt", "srt": None}], "captions": "true"},
            {},
        ),
        (
            {
                "subtitles": {
                    "en": [
                        {
                            "ext": "vtt",
                            "url": "https://example.org",
                            "name": "English (United States) from Hindi by machine",
                        }
                    ]
                }
            },
            {},
        ),
        ({"text": PROSE, "comments": CUES}, {}),
    ],
)
def test_transcripts_inside_rows(row, expected):
    assert read_row(row) == expected


@pytest.mark.parametrize("held", [{"blob": PROSE}, [{"at": 1, "w": "one"}, {"at": 2, "w": "two"}], [[1, 4, PROSE]]])
def test_a_row_with_a_transcript_in_an_unknown_shape_fails(held):
    with pytest.raises(FeedError, match="shape"):
        read_row({"transcript": held})
