"""A writer seldom keeps a speaker's forms. Each case is what was said, a true wording of it, and a false one."""

import pytest

from feed_assets.stages.evidence.check import Statement, objection_to
from feed_assets.stages.evidence.transcript import Transcript
from feed_assets.stages.transcripts.timeline import Timeline


def objection(said, claim, quote=None):
    transcript = Transcript("v", Timeline.of([said], [0], [10], [None]), "A talk")
    found = transcript.whole.find(quote or said)
    return objection_to(Statement(claim, [found] if found else []))


@pytest.mark.parametrize(
    ("said", "wording", "true", "false"),
    [
        (
            "the cdc says that sleep helps",
            "The {} says sleep helps.",
            "Centers for Disease Control and Prevention",
            "Food and Drug Administration",
        ),
        ("the Department of Energy found the leak", "The {} found the leak.", "DOE", "DOJ"),
        (
            "the oecd found the leak",
            "The {} found it.",
            "Organisation for Economic Co-operation and Development",
            "IMF",
        ),
        ("Bloomberg NEF found the leak", "{} found the leak.", "BNEF", "IEA"),
        ("the rents fell in san francisco", "Rents fell in {}.", "SF", "LA"),
        (
            "the Joint Center found that rents fell",
            "The {} found rents fell.",
            "Joint Center for Housing Studies",
            "Urban Institute",
        ),
        ("and matthew walker found the cause", "{} Walker found the cause.", "Matthew", "Sarah"),
        ("and Matt Walker found the cause", "{} Walker found the cause.", "Matthew", "Sarah"),
        ("and Mike Okafor found the cause", "{} Okafor found the cause.", "Michael", "Michelle"),
        ("and Kennedy found the money", "President {} found the money.", "John F. Kennedy", "Lyndon B. Johnson"),
        ("the air on Mars is thin", "The {} air is thin.", "Martian", "Venusian"),
        ("the rents in Belgium are high", "The {} rents are high.", "Belgian", "Bulgarian"),
        ("the Fed raised the rates", "The U.S. {} raised rates.", "Federal Reserve", "Treasury"),
        ("the shuttle was a dear one", "The {} was dear.", "Space Shuttle", "Space Station"),
        ("the census found the gap", "The {} Bureau found the gap.", "Census", "Weather"),
        ("a team at Berkeley found the gap", "The University of California, {}, found the gap.", "Berkeley", "Irvine"),
        ("the wait for the grid is long", "{} waits are long.", "Interconnection", "Varmex"),
        ("our net retention is 130%", "Net revenue retention ({}) is 130%.", "NRR", "IBM"),
        ("small firms waste a lot of paper", "{} waste paper.", "SMBs", "IBM plants"),
        ("and DoorDash takes 30% of it", "{} takes 30%.", "DoorDash", "Grubhub"),
        ("we closed our Series B in the spring", "They closed a Series {}.", "B", "C"),
        ("we made a profit in Q3 of that year", "They made a profit in {}.", "Q3", "Q1"),
        ("packs cost 115 dollars a kilowatt hour", "Packs cost $115/{}.", "kWh", "MWh"),
        ("take 5 grams of salt a day", "Take 5 g of salt per {}.", "day", "week"),
        ("it drops ten percent a decade", "It drops 10% a {}.", "decade", "year"),
        ("lifting halves the risk", "Lifting cuts the risk by {}.", "50%", "80%"),
        ("in the nineteen forties people slept more", "People slept more in the {}.", "1940s", "1960s"),
        ("we have a couple hundred thousand users", "They have {} users.", "200,000", "100,000"),
        ("the shoes are two fifty a pair", "The shoes cost {}.", "$250", "$350"),
        ("sales were ten million, and we're at 25 now", "Sales are {}.", "$25 million", "$25 billion"),
        ("rent is eight thousand, and we keep five cents of it", "Rent is {}.", "$8,000", "€8,000"),
        ("Our NPS is 72.", "Their NPS is {}.", "72", "27"),
    ],
)
def test_another_form_is_kept_and_another_fact_is_not(said, wording, true, false):
    assert objection(said, wording.format(true)) is None
    assert objection(said, wording.format(false)) is not None


def test_a_magnitude_is_not_lent_to_a_count_of_something_else():
    assert objection("we made ten million with 25 people", "They made $25 million.") is not None


def test_a_quote_may_leave_out_an_aside():
    assert objection("we added, I think it was, 12 sites", "They added 12 sites.", "we added 12 sites") is None


def test_a_paraphrase_may_share_only_its_multiple():
    assert objection("it was 10x cheaper for us", "Switching cut costs tenfold.") is None
