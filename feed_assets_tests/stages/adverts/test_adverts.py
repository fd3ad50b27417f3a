import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.stages.adverts.chapters import advert_chapters
from feed_assets.stages.adverts.wording import candidates
from feed_assets.stages.transcripts.chapters import Chapter
from feed_assets.stages.transcripts.timeline import Span, Timeline
from feed_assets_tests.show import ANNOUNCED, EPISODES, UNANNOUNCED, write_episode, write_show

TALK = ["So the starter doubled overnight.", "We shaped it at six."]


def timeline(lines):
    return Timeline.of(lines, [10.0 * n for n in range(len(lines))], [10.0 * n + 10 for n in range(len(lines))])


def sure(lines):
    said = timeline(lines)
    return [said.text[found.start : found.end].strip() for found in candidates(said, {"crumb"}) if found.is_sure]


@pytest.mark.parametrize(
    "read",
    [
        ANNOUNCED,
        ["Thanks to Proofbox for sponsoring this video.", "It keeps dough warm.", "The link is in the description."],
        ["Support for this podcast comes from Proofbox.", "Warm dough, at last.", "Learn more at proofbox dot com."],
        ["Now a word from our sponsor, Proofbox.", "Proofbox is warm.", "Use code CRUMB for ten percent off."],
        [*UNANNOUNCED[:-1], "Get 15% off at edgewell.com/crumb."],
        ["But first I want to thank Proofbox for sponsoring this video.", "It is warm.", "The link is down below."],
        ["Let's hear from our sponsors.", "Cold dough is sad.", "Try it free at proofbox.com/crumb."],
        [
            ANNOUNCED[0],
            "It is at proofbox.com/crumb.",
            *["Dough likes to be kept warm."] * 12,
            "Go to proofbox.com now.",
        ],
        ["I use Edgewell.", "Head to edgewell dot com slash crumb to get ten percent off."],
    ],
)
def test_a_read_is_found_from_its_wording(read):
    assert sure([*read, *TALK]) == [" ".join(read)]


@pytest.mark.parametrize(
    "lines",
    [
        ["The bill's sponsor said that it was supported by most members.", "Our sponsor left the team last year."],
        ["Thanks to Millco for sponsoring my visa."],
        [*UNANNOUNCED[:-1], "I went to edgewell.com to complain, and they only offered me ten percent off."],
        ["I liked Edgewell.", "But I had to go to edgewell.com to cancel the free trial."],
        ["The notes are at example.org/notes."],
        ["Crumb has a newsletter." + " It is long." * 25, "Crumb readers love it.", "Get 10% off at crumb.com/join."],
    ],
)
def test_talk_about_sponsors_and_a_channels_own_offers_are_not_adverts(lines):
    assert sure([*TALK, *lines, *TALK]) == []


@pytest.mark.parametrize("talk_count", range(8, 13))
def test_a_read_in_captions_without_punctuation_takes_none_of_the_talk_around_it(talk_count):
    talk = ["so the starter doubled overnight"] * talk_count
    read = [
        "this episode is brought to you by",
        "proofbox which holds your dough at the",
        "right warmth all night go to",
        "proofbox.com today and get twenty percent",
        "off your order",
    ]
    assert sure([*talk, *read, *talk]) == [" ".join(read)]


def test_another_address_after_a_read_does_not_extend_it():
    assert sure([*ANNOUNCED, "Now, you once worked at flour.com, I think."]) == [" ".join(ANNOUNCED)]


def test_only_a_chapter_that_is_titled_as_an_advert_counts():
    said = timeline(["One here.", "Two here.", "Three here."])
    chapters = [
        Chapter(0, 10, "Sponsorship in sport"),
        Chapter(10, 20, "Sponsor: Proofbox"),
        Chapter(20, 30, "Ads in 1950"),
    ]
    assert list(advert_chapters(said, chapters)) == [Span(10, 20)]


@given(st.lists(st.sampled_from([*ANNOUNCED, *UNANNOUNCED, *TALK, "İ ß 字。", "our sponsor"]), min_size=1, max_size=30))
def test_taking_reads_out_keeps_the_rest_in_order(lines):
    said = timeline(lines)
    spans = [Span(found.start, found.end) for found in candidates(said, set())]
    left = said.without(spans)
    assert all(0 <= span.start < span.end <= len(said.text) for span in spans)
    kept = [letter for at, letter in enumerate(said.text) if not any(start <= at < end for start, end in spans)]
    assert left.text.replace(" ", "") == "".join(kept).replace(" ", "")


def test_a_read_with_no_offer_counts_once_it_recurs_in_another_episode(feed, without_dagster, embeddings, tmp_path):
    spans = "select video_id, text, evidence from advert_spans where sponsor = 'edgewell' order by 1"
    write_episode(tmp_path / "show", "oven0000002", *EPISODES["oven0000002"])
    write_episode(tmp_path / "show", "copy0000002", *EPISODES["oven0000002"])
    feed("run", "show")
    assert feed.rows(spans) == []
    assert feed.search("Edgewell", mode="keyword")

    write_show(tmp_path / "show")
    feed("run")

    found = (" ".join(UNANNOUNCED), ["address", "recurrence"])
    assert feed.rows(spans) == [(video_id, *found) for video_id in ("copy0000002", "oven0000002", "salt0000003")]
    assert feed.search("Edgewell", mode="keyword") == []
    assert not {"Edgewell", "Proofbox"} & set(feed.column("select name from entities"))


def test_a_model_is_shown_no_advert(feed, without_dagster, embeddings, paid_model, tmp_path):
    paid_model.replies["NamesFound"] = lambda _: {"names": []}
    paid_model.replies["ClaimsFound"] = lambda _: {"claims": []}
    feed.configure(claims={"channels": [{"channel": "Crumb Talk", "focus": "bread"}]})
    feed("run", write_show(tmp_path / "show"))
    feed("claims")

    shown = [question["transcript"] for question in paid_model.questions()]
    assert len(shown) == 6
    assert not any("Proofbox" in text or "Edgewell" in text for text in shown)
