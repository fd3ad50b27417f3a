import json

import pytest

from feed_assets.core.errors import FeedError
from feed_assets.sources.captions.formats import read_captions
from feed_assets_tests.sources.captions.talk import (
    ADA,
    BEN,
    SPEAKERS,
    TALK,
    TIMED,
    UNTIMED,
    cues,
    said,
    speakers,
    stamp,
    written,
)

LINK = "https://youtu.be/Zk3Vw9QxT1c"


def listed(make):
    return [make(start, name, text) for start, name, text in TALK]


def by_word(make):
    return [make(start + n / 4, name, word) for start, name, text in TALK for n, word in enumerate(text.split())]


TIMED_TEXT = {
    "panel": "{clock}\n{text}",
    "panel, on one line": "{clock} {text}",
    "whisper's output": "[{start} --> {end}]  {text}",
    "faster-whisper's output": "[{s}.00s -> {s}.90s] {text}",
    "a range above": "{hms} - {hms}\n{text}\n",
    "milliseconds": "{start} {text}",
    "no space": "[{hms}]{text}",
    "clipper": "**{clock}** · {text}\n",
    "code": "`{clock}` {text}",
    "linked": "- [{clock}](" + LINK + "?t={s}) {text}",
    "linked, in brackets": "[[{clock}]](" + LINK + "?t={s}) {text} ^block{number}",
    "escaped": "\\[{clock}\\] {text}",
    "anchor": '<a href="' + LINK + '?t={s}">{clock}</a> {text}<br>',
    "table": "| {clock} | {text} |",
    "chapter headings": "## {clock} Part {number}\n\n{text}\n",
    "numbered": "{number}. [{clock}] {text}",
    "seconds": "{s}.00s: {text}",
    "Logseq": "- {{{{youtube-timestamp {s}}}}} {text}",
    "time last": "{text} [{clock}]",
    "quoted": "> {clock}: {text}",
    "SRT": "{number}\n{start} --> {end}\n{text}\n",
    "SRT without numbers": "{start} --> {end}\n{text}\n",
}
TIMED_TURNS = {
    "Otter": "{name}  {clock}\n{text}\n",
    "Rev": "{name} ([{clock}](https://example.org/?t={s})):\n{text}\n",
    "Rev, older": "{name}: ({clock})\n{text}\n",
    "Descript": "[{hms}] **{name}:** {text}\n",
    "name, then time": "**{name}:** [{hms}] {text}\n",
    "name, then bare time": "{name}: {hms} {text}\n",
    "time in brackets": "{name} [{hms}]: {text}",
    "bold name": "**{name}** ({clock})\n{text}\n",
    "bold name, on one line": "**{name}** [{clock}] {text}\n",
    "italic time": "**{name}** *{clock}*\n{text}\n",
    "colon, then time": "{name}: {hms}\n\n{text}\n",
    "plain label": "[{hms}] {name}: {text}",
    "Zoom's saved captions": "[{name}] {hms}\n{text}\n",
    "Fathom": "{clock} - {name}\n  {text}\n",
    "name above": "{name}\n{clock}\n{text}",
    "name below": "{hms}\n{name}\n{text}",
    "tabs": "{hms}\t{name}\t{text}",
    "wikilink": "{clock} **[[{name}]]:** {text}",
    "bar": "{name} | {clock}\n{text}",
    "heading": "### {name} ({clock})\n{text}",
}
UNTIMED_TURNS = [
    "{name}: {text}",
    "**{name}**: {text}\n",
    "{name}:\n{text}\n",
    "**{name}**\n{text}\n",
    "### {name}\n{text}",
    "- __{name}:__ {text}",
    "[{name}]: {text}",
]


@pytest.mark.parametrize("format_name", ["txt", "md"])
@pytest.mark.parametrize("style", TIMED_TEXT)
def test_written_times(format_name, style):
    assert said(format_name, written(TIMED_TEXT[style])) == TIMED


@pytest.mark.parametrize("style", TIMED_TURNS)
def test_written_times_and_speakers(style):
    text = written(TIMED_TURNS[style])
    assert (said("md", text), speakers("md", text)) == (TIMED, SPEAKERS)


@pytest.mark.parametrize("template", UNTIMED_TURNS)
def test_written_speakers(template):
    assert (said("md", written(template)), speakers("md", written(template))) == (UNTIMED, SPEAKERS)


@pytest.mark.parametrize("between", ["\n", ""])
def test_the_panel_gives_neither_its_chapters_nor_its_times_in_words(between):
    in_words = ["3 seconds", "8 seconds", "1 minute, 7 seconds", "1 hour, 2 minutes, 5 seconds"]
    turns = written("{clock}" + between + "@" + between + "{text}", "|").split("|")
    turns = [turn.replace("@", words) for turn, words in zip(turns, in_words, strict=True)]
    text = "\n".join(["Transcript", "Search in video", "Intro", *turns[:2], "Chapter 2: Finding the queen", *turns[2:]])
    assert said("txt", text) == TIMED


def test_speech_that_starts_with_a_time_is_speech():
    assert said("txt", "0:03\nwe agreed that\n0:06\n10:30 was too late\n0:09\nfor bees")[1] == (6, "10:30 was too late")
    prose = "We left early that day, long before the others had woken up.\n10:30 was too late for the bees."
    assert said("txt", prose) == [(None, line) for line in prose.split("\n")]


@pytest.mark.parametrize(
    "text",
    [
        "Next comes\ntranscription\nin the nucleus",
        "What do we call that?\nTranscription.\nYes.",
        "0:03\nGenes are read in\n0:20\nTranscription\n0:40\nand then\n0:50\noutline",
        "蜜蜂飛\n嗡嗡嗡\n蜜蜂飛\n嗡嗡嗡\n蜜蜂飛\n嗡嗡嗡",
    ],
)
def test_speech_that_looks_like_a_heading_or_a_name_is_kept(text):
    assert [line for _, line in said("txt", text)] == [line for line in text.split("\n") if not line[0].isdigit()]


def test_times_inside_a_paragraph():
    assert said("txt", "[00:00:00] Open the hive and [00:01:00] lift a frame.") == [
        (0, "Open the hive and"),
        (60, "lift a frame."),
    ]


CHAPTERS = "0:00 Spring\n1:00 The queen\n55:00 Closing up\n"


@pytest.mark.parametrize(
    "page",
    [
        CHAPTERS + "\n{}",
        "{}\n\n" + CHAPTERS,
        "Spring 0:00\nThe Queen 1:00\nClosing Up 55:00\n\n{}",
        "| Time | Topic |\n|---|---|\n| 0:00 | Spring |\n| 9:00 | Autumn |\n\n{}",
        "## Chapters\n" + CHAPTERS + "\n{}",
        "Timestamps:\n- (0:00) Spring\n- (9:00) Autumn\n\n{}",
        "## Summary\nBees.\n## Full Transcript\n{}\n## My notes\nBuy a veil.",
        "<!-- saved\nby a tool -->\n{}",
        "<details>\n<summary>Transcript</summary>\n\n{}\n</details>",
        "## Transcript\n```\n{}\n```",
    ],
)
@pytest.mark.parametrize(("template", "expected"), [("{text}\n", UNTIMED), ("[{clock}] {text}", TIMED)])
def test_chapter_lists_and_notes_are_neither_speech_nor_timing(page, template, expected):
    assert said("md", "# Bees\n\n" + page.format(written(template))) == expected


@pytest.mark.parametrize(
    "status",
    [
        "ingest-status:: processed:2026-01-02:7\n",
        "---\ningest-status: downloaded\n---\n",
        "ingest-status:: pending\n---\npublic: false\n---\n",
    ],
)
def test_the_podcast_pipelines_markdown(status):
    page = (
        f"{status}# Bees\n\n- **Date**: 2026-01-01\n- **Duration**: 1:02:09\n- **YouTube**: {LINK}\n\n"
        f"## Show Notes\n\n{CHAPTERS}\n## Links\n\n- https://example.org\n\n## Transcript\n\n"
    )
    captions = read_captions("md", page + written("{text}\n"))
    assert [(segment.start_s, segment.text) for segment in captions.segments] == UNTIMED
    assert (
        captions.stated.items() >= {"title": "Bees", "date": "2026-01-01", "url": LINK, "duration": "1:02:09"}.items()
    )
    assert said("md", page + "_Transcript not available for this episode._\n") == []


@pytest.mark.parametrize(
    "top",
    [
        f"![]({LINK})",
        f'<iframe src="{LINK}"></iframe>',
        f"# A free transcript tool\n# Bees\n# {LINK}",
        f"Bees\n{LINK}",
        "{{video " + LINK + "}}",
    ],
)
def test_a_link_at_the_top_is_the_recordings(top):
    text = f"{top}\n\n{written('{text}')}"
    assert (read_captions("md", text).link, said("md", text)) == (LINK, UNTIMED)


@pytest.mark.parametrize("template", ["{text}", "{name}: {text}"])
def test_a_header_of_fields_is_no_speech(template):
    text = f"Bees\nGuest: Ada\n**Video:** [Watch]({LINK})\nWord count: 34\nDate: 2026-01-01\n=====\n{written(template)}"
    assert read_captions("txt", text).stated == {"url": LINK, "date": "2026-01-01"}
    assert said("txt", text) == UNTIMED


TIMED_JSON = {
    "youtube-transcript-api": listed(lambda s, _, t: {"text": t, "start": s, "duration": 4.2}),
    "its command": [listed(lambda s, _, t: {"text": t, "start": s, "duration": 4.2})],
    "by id": {"Zk3Vw9QxT1c": listed(lambda s, _, t: {"text": t, "start": str(s), "dur": "4.2"})},
    "snippets": {"video_id": "x", "snippets": listed(lambda s, _, t: {"text": t, "start": s})},
    "whisper": {"text": "all", "segments": listed(lambda s, _, t: {"start": s, "end": s + 4, "text": f" {t}"})},
    "whisper.cpp": {
        "result": {"language": "en"},
        "transcription": listed(
            lambda s, _, t: {
                "timestamps": {"from": stamp(s, ","), "to": stamp(s + 4, ",")},
                "offsets": {"from": s * 1000, "to": s * 1000 + 4000},
                "text": t,
            }
        ),
    },
    "transformers": {
        "speakers": [],
        "text": "all",
        "chunks": listed(lambda s, _, t: {"timestamp": [s, None], "text": t}),
    },
    "offsets in ms": {
        "lang": "en",
        "content": listed(lambda s, _, t: {"text": t, "offset": s * 1000, "duration": 4000}),
    },
    "starts in ms": listed(lambda s, _, t: {"text": t, "start": s * 1000}),
    "named ms": listed(lambda s, _, t: {"snippet": {"text": t}, "start_ms": str(s * 1000), "startTimeText": "0:00"}),
    "clock": listed(lambda s, _, t: {"Time": stamp(s)[:8], "Text": t}),
    "range": listed(lambda s, _, t: {"timestamp": f"{stamp(s)[:8]}-{stamp(s + 4)[:8]}", "text": t}),
    "bilibili": {"body": listed(lambda s, _, t: {"from": s, "to": s + 4, "content": t})},
    "json3": {"events": listed(lambda s, _, t: {"tStartMs": s * 1000, "segs": [{"utf8": t}]})},
    "amazon": {"results": {"items": by_word(lambda s, _, w: {"start_time": str(s), "alternatives": [{"content": w}]})}},
    "single words": {"text": "all", "words": by_word(lambda s, _, w: {"word": w, "start": s, "end": s + 0.2})},
    "deepgram": {
        "metadata": {},
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {
                            "transcript": "all",
                            "words": by_word(
                                lambda s, _, w: {"word": w.lower(), "punctuated_word": w, "start": s, "end": s + 0.2}
                            ),
                        }
                    ]
                }
            ]
        },
    },
}
JSON_TURNS = {
    "podcasting 2.0": {"segments": listed(lambda s, n, t: {"speaker": n, "startTime": s, "endTime": s + 4, "body": t})},
    "podcasting 2.0, by word": {"segments": by_word(lambda s, n, w: {"speaker": n, "startTime": s, "body": w})},
    "assemblyai": {
        "text": "all",
        "utterances": listed(lambda s, n, t: {"speaker": n, "start": s * 1000, "end": s * 1000 + 4000, "text": t}),
    },
    "rev": {"monologues": listed(lambda s, n, t: {"speaker_name": n, "elements": [{"value": t, "ts": s}]})},
    "labels in the text": listed(lambda s, n, t: {"start": s, "text": f"{n}: {t}"}),
}


@pytest.mark.parametrize("tool", TIMED_JSON)
def test_json_times(tool):
    assert said("json", json.dumps(TIMED_JSON[tool])) == TIMED


@pytest.mark.parametrize("tool", JSON_TURNS)
def test_json_speakers(tool):
    assert (said("cues", JSON_TURNS[tool]), speakers("cues", JSON_TURNS[tool])) == (TIMED, SPEAKERS)


def test_a_time_that_cannot_be_read_is_named():
    with pytest.raises(FeedError, match="3,725,000"):
        said("tsv", "start\tend\ttext\n3000\t4000\tone\n3,725,000\t3,726,000\ttwo")


def test_json_in_an_unknown_shape_is_refused():
    with pytest.raises(FeedError, match="shape"):
        said("cues", [{"utterance_blob": "words", "at": 1}])


ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)
OTHERS = [
    ("sbv", written("{start},{end}\n{text}\n")),
    ("vtt", "WEBVTT\n\n" + written("{s}.000 --> {s}.900\n{text}\n")),
    ("vtt", written("\ufeffWEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:0\n\n{start} --> {end}\n{text}")),
    ("srv1", "<transcript>" + written('<text start="{s}" dur="4">{text}</text>') + "</transcript>"),
    ("srv2", "<timedtext>" + written('<text t="{ms}" d="4000">{text}</text>') + "</timedtext>"),
    (
        "srv3",
        '<?xml version="1.0" encoding="utf-8"?><timedtext format="3"><body>'
        + written('<p t="{ms}" d="9000"><s ac="0">{text}</s></p><p t="{ms}" a="1">\n</p>')
        + "</body></timedtext>",
    ),
    (
        "xml",
        '<tt xmlns="http://www.w3.org/ns/ttml"><body><div>'
        + written('<p begin="{start}" end="{end}">{text}</p>')
        + "</div></body></tt>",
    ),
    ("tsv", "start\tend\ttext\n" + written("{ms}\t{ms}\t{text}")),
    ("txt", repr([listed(lambda s, _, t: {"duration": 4.2, "start": s, "text": t})])),
    ("jsonl", written('{{"start": {s}, "text": "{text}"}}')),
]
OTHER_TURNS = [
    ("csv", "My export\nSpeaker Name;Start Time;End Time;Text\n" + written('{name};{start};{end};"{text}"')),
    ("csv", "Speaker Name,Start Time,End Time,Text\n" + written("{name},{hms}:00,{hms}:20,{text}")),
    ("ass", ASS + written("Dialogue: 0,{start},{end},Default,{name},0,0,0,,{{\\i1}}{text}")),
    ("html", written("<cite>{name}:</cite>\n<time>{clock}</time>\n<p>{text}</p>")),
    (
        "html",
        "<html><head><title>T</title><script>x: 1</script></head><nav>Home</nav><h2>Transcript</h2>"
        + written("<p><b>{name}</b> <span>({clock})</span><br>{text}</p>")
        + "<footer>Subscribe</footer>",
    ),
    ("html", "<table>" + written("<tr><td>{clock}</td><td>{name}:</td><td>{text}</td></tr>")),
]


@pytest.mark.parametrize(("format_name", "text"), OTHERS, ids=[name for name, _ in OTHERS])
def test_other_formats(format_name, text):
    assert said(format_name, text) == TIMED


@pytest.mark.parametrize(("format_name", "text"), OTHER_TURNS, ids=[name for name, _ in OTHER_TURNS])
def test_other_formats_with_speakers(format_name, text):
    assert (said(format_name, text), speakers(format_name, text)) == (TIMED, SPEAKERS)


def test_teams_milliseconds_are_plain_numbers():
    text = f"WEBVTT\n\n0:0:3.7 --> 0:0:5.0\n<v {ADA}>one</v>\n\n0:12:15.60 --> 0:12:16.0\n<v {BEN}>two</v>\n"
    assert said("vtt", text) == [(3.007, "one"), (735.06, "two")]
    assert said("vtt", "WEBVTT\n\n0:12:15.60 --> 0:12:16.00\ntwo\n") == [(735.6, "two")]


def test_joined_files_whose_clocks_start_again_stay_in_order():
    text = cues((0, 4, "one"), (50, 60, "two")) + cues((1, 4, "three"))
    assert said("vtt", text) == [(0, "one"), (50, "two"), (61, "three")]


def test_a_header_states_the_video():
    text = cues((0, 4, "one")).replace("WEBVTT", "WEBVTT\nLanguage: de\nVideo: Zk3Vw9QxT1c")
    assert read_captions("vtt", text).stated == {"language": "de", "video_id": "Zk3Vw9QxT1c"}


def test_xml_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE transcript [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert "hidden" not in str(said("srv1", doctype + '<transcript><text start="1">a &x;</text></transcript>'))


@pytest.mark.parametrize("language", ["English (auto-generated)", "English", "Spanish (Latin America)"])
def test_the_language_below_the_panel_is_not_speech(language):
    assert said("txt", written("{clock}\n{text}") + f"\n{language}") == TIMED


@pytest.mark.parametrize(
    ("header", "times", "starts"),
    [
        ("", ["14:03:22", "14:03:30", "14:05:02"], [0, 8, 100]),
        ("", ["23:59:50", "23:59:58", "00:01:30"], [0, 8, 100]),
        ("", ["01:10:00", "01:10:08", "01:10:20"], [4200, 4208, 4220]),
        ("URL: https://youtu.be/aB3xY_9kLm0\n\n", ["06:00:00", "06:00:08", "06:00:20"], [21600, 21608, 21620]),
    ],
    ids=["afternoon", "midnight", "an excerpt", "an excerpt of a long stream"],
)
def test_times_of_day_count_from_the_first(header, times, starts):
    text = header + "".join(f"[Ada Okafor] {time}\nThis is point {n} of the day.\n\n" for n, time in enumerate(times))

    assert [segment.start_s for segment in read_captions("txt", text).segments] == starts


def test_late_times_in_brackets_are_the_recordings_own():
    text = "[05:00:10] We are five hours into the stream.\n[05:10:00] And now the raffle begins.\n"

    assert [segment.start_s for segment in read_captions("txt", text).segments] == [18010, 18600]
