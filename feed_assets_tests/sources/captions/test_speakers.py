import pytest

from feed_assets.sources.captions.formats import read_captions
from feed_assets_tests.sources.captions.talk import ADA, BEN, SPEAKERS, TIMED, in_a_row, said, speakers, written


def turns(*texts):
    return [(segment.speaker, segment.text) for segment in read_captions("vtt", in_a_row(*texts)).segments]


@pytest.mark.parametrize(
    "body",
    [
        "<v {name}>{text}</v>",
        "<v.loud {name}>{text}",
        "<v {name}>{name}: {text}",
        "{name}: {text}",
        "&gt;&gt; {name}: {text}",
        "- {name}: {text}",
        "[{name}]: {text}",
        "[{name}] {text}",
        "({name})\n{text}",
        "<b>{name}:</b>\n{text}",
        "{name} : {text}",
    ],
)
def test_labels_leave_the_text(body):
    text = "WEBVTT\n\n" + written("{start} --> {end}\n" + body + "\n")
    assert (said("vtt", text), speakers("vtt", text)) == (TIMED, SPEAKERS)


@pytest.mark.parametrize(
    "names",
    [
        ("[SPEAKER_00]", "[SPEAKER_01]"),
        ("Éva van Dijk:", "Dr. O'Neill:"),
        ("ada's ipad:", "Ruiz, Ben (he/him):"),
        ("王明：", "李华："),
        ("Анна:", "Борис:"),
        ("Q:", "A:"),
    ],
)
def test_names_of_many_kinds(names):
    expected = [(name.strip("[]:："), "yes") for name in names * 2]
    assert turns(*(f"{name} yes" for name in names * 2)) == expected


def test_a_label_holds_until_the_next_or_an_unnamed_change():
    assert turns("HOST: Welcome", "to the show.", ">> Thanks.") == [
        ("HOST", "Welcome"),
        ("HOST", "to the show."),
        (None, ">> Thanks."),
    ]


@pytest.mark.parametrize("cue", [f"<v {ADA}>Ready?</v>\n<v {BEN}>Yes.</v>", f"- {ADA}: Ready?\n- {BEN}: Yes."])
def test_two_speakers_in_one_cue(cue):
    assert turns(cue) == [(ADA, "Ready?"), (BEN, "Yes.")]


@pytest.mark.parametrize(
    "texts",
    [
        ["Note: wear a veil.", "Step 1: light the smoker.", "Step 2: wait.", "Note: be calm."],
        ["Star Wars: A New Hope came first.", "It was a hit.", "So were the rest."],
        ["Here is the thing: bees sting.", "Here is the thing: it hurts.", "https://example.org has more"],
        ["Oak: hard and heavy.", "Pine: soft and cheap.", "Ash: springy."],
        ["[Music] Welcome back.", "[Applause] Thank you.", "[Music] Here we go.", "[Applause] Thanks."],
        ["(Door Slams)", "(Phone Rings)", "Who is it?", "(Door Slams)"],
        ["他說：很好", "我們開始", "今天天氣好", "然後", "下一步", "他說：不對"],
    ],
)
def test_a_colon_in_speech_is_no_label(texts):
    assert turns(*texts) == [(None, text) for text in texts]


def test_a_remark_in_a_dialogue_stays():
    assert turns("Ada: Hello.", "Ben: Hi.", "Remember: no smoke.", "Ada: Tip: go slowly.")[2:] == [
        ("Ben", "Remember: no smoke."),
        ("Ada", "Tip: go slowly."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        written("{hms}:00 - {hms}:23\n{name}\n{text}\n"),
        written("[{hms}:12] {name}: {text}"),
        written("{hms}:00\n{name}\n{text}\n").replace(":", ";"),
        "| Time | Speaker | Text |\n|---|---|---|\n" + written("| {clock} | {name} | {text} |"),
        "| Speaker | Time | Text |\n|---|---|---|\n" + written("| **{name}** | {clock} | {text} |"),
    ],
)
def test_timecodes_with_frames_and_tables(text):
    assert said("md", text) == TIMED
    assert speakers("md", text) == SPEAKERS


def test_roles_on_lines_of_their_own_need_not_recur():
    text = "0:01\nSpeaker 1\nIs it warm enough?\n0:04\nSpeaker 2\nIt is by noon."
    assert speakers("txt", text) == ["Speaker 1", "Speaker 2"]


def test_a_name_in_lower_case_is_not_given_to_the_speaker_before():
    spoken = [(ADA, "Hello."), ("ben", "Why now?"), (ADA, "It is warm."), ("ben", "I see.")]
    assert turns(*(f"{name}: {text}" for name, text in spoken), "Wait.") == [*spoken, ("ben", "Wait.")]
