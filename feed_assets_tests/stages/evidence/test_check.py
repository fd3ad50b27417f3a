from datetime import date

import pytest

from feed_assets.stages.evidence.check import Flaw, Statement, objection_to
from feed_assets.stages.evidence.transcript import Passage, Transcript, merged
from feed_assets.stages.transcripts.timeline import Timeline

TURNS = [
    ("Ines", "Welcome back. Who is using the pumps? Our partner this week is a gardener."),
    ("Tomas Brekke", "We sold uh forty thousand heat pumps last year, and made 12 million dollars."),
    ("Tomas Brekke", "The World Health Organization and Professor Okonkwoh say the HP-3 cuts damp by 30%."),
    ("Ines", "And the factory in Canada opened in 2019, with a staff of 85."),
]
SALES, DAMP, FACTORY = "We sold 40,000 heat pumps last year", "the HP-3 cuts damp by 30%", TURNS[3][1]


@pytest.fixture(scope="module")
def transcript():
    timeline = Timeline.of([text for _, text in TURNS], [0, 10, 20, 30], [10, 20, 30, 40], [name for name, _ in TURNS])
    return Transcript("v", timeline, "Inside Varmex 2", "Warm Homes", date(2026, 3, 1))


@pytest.mark.parametrize(
    ("claim", "source", "quote", "flaw"),
    [
        ("Varmex sold 40K heat pumps in 2025, for $12M.", "Tomas Brekke, CEO of Varmex", SALES, None),
        ("Varmex 2 sold 40,000 pumps.", "the speaker", f"Tomas Brekke: {SALES}", None),
        ("The HP-3 reduces damp by 30 percent.", "WHO", DAMP, None),
        ("The HP-3 reduces damp by 30 percent.", "Ada Okonkwo", DAMP, None),
        ("The Canadian factory opened in 2019.", "Ines Duarte", FACTORY, None),
        ("Die Fabrik in Kanada wurde 2019 mit vielen Mitarbeitern eröffnet.", "Ines", FACTORY, None),
        ("Varmex sold 400,000 heat pumps.", "Varmex", SALES, Flaw.NUMBER_NOT_SAID),
        ("Varmex made $12 billion.", "Varmex", SALES, Flaw.NUMBER_NOT_SAID),
        ("Varmex made €12 million.", "Varmex", SALES, Flaw.NUMBER_NOT_SAID),
        ("Varmex sold 40,000 pumps in 2023.", "Varmex", SALES, Flaw.NUMBER_NOT_SAID),
        ("The factory opened in 2026.", "Ines", FACTORY, Flaw.NUMBER_NOT_SAID),
        ("The HP-4 cuts damp by 30%.", "Varmex", DAMP, Flaw.NUMBER_NOT_SAID),
        ("The HP-3 cuts damp by half.", "Varmex", DAMP, Flaw.NUMBER_NOT_SAID),
        ("The HP-3 cuts damp by 85%.", "Varmex", DAMP, Flaw.NUMBER_NOT_SAID),
        ("The HP-3 cuts damp by 30%.", "Gartner", DAMP, Flaw.SOURCE_NOT_MENTIONED),
        ("The HP-3 cuts damp by 30%.", "Tomas Lindqvist", DAMP, Flaw.SOURCE_NOT_MENTIONED),
        ("The HP-3 cuts damp by 30%.", "World Bank", DAMP, Flaw.SOURCE_NOT_MENTIONED),
        ("Siemens sold 40,000 heat pumps.", "the speaker", SALES, Flaw.NAME_NOT_MENTIONED),
        ("The factory in Mexico opened in 2019.", "Ines", FACTORY, Flaw.NAME_NOT_MENTIONED),
        ("Varmex plans to close its research office.", "Varmex", SALES, Flaw.UNRELATED_QUOTE),
        ("Varmex is closing.", "Varmex", "we are closing the company down", Flaw.QUOTE_NOT_FOUND),
    ],
)
def test_what_code_can_tell(transcript, claim, source, quote, flaw):
    said = transcript.whole.find(quote)
    objection = objection_to(Statement(claim, [said] if said else [], source))
    assert (objection and objection.flaw) == flaw


def test_a_passage_names_who_speaks_even_in_the_middle_of_a_turn(transcript):
    passage = Passage(transcript, transcript.text.index("cuts damp"), len(transcript.text))
    assert passage.with_speakers() == f"Tomas Brekke: cuts damp by 30%.\nInes: {FACTORY}"


def test_passages_that_overlap_become_one(transcript):
    spans = [(100, 120), (0, 10), (130, 150), (115, 135)]
    whole = merged(Passage(transcript, *span) for span in spans)
    assert [(passage.start, passage.end) for passage in whole] == [(100, 150), (0, 10)]
