import pytest

from feed_assets.engine.run import running
from feed_assets.engine.workspace import Workspace
from feed_assets.stages.claims.coverage import completeness, reversed_claims
from feed_assets.stages.claims.ontology import Ontology, read_pages
from feed_assets.stages.claims.screening import Edit, splice
from feed_assets.stages.claims.wording import fingerprint, relation

CLAIM = "Acme sold 40 percent of its pumps to Borea."
PAGE = "---\ntitle: Pumps\n---\n# Pumps\n\n## Uses\n\nOld.\n\n### Homes\n\nOlder.\n\n## Costs\n\nHigh.\n"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Acme has sold 40% of the pumps to Borea", "repeat"),
        ("Acme sold forty per cent of its pumps to Borea.", "repeat"),
        ("Acme sold 40 percent of its pumps to Borea in March 2025.", "detail"),
        ("In 2025, Acme sold 40 percent of its pumps to Borea in Norway.", "detail"),
        ("Acme sold 40 percent of its pumps", None),
        ("Acme sold 40 percent of its industrial pumps to Borea.", None),
        ("It is a myth that Acme sold 40 percent of its pumps to Borea.", None),
        ("Critics refuted that Acme sold 40 percent of its pumps to Borea.", None),
        ("Acme rarely sold 40 percent of its pumps to Borea.", None),
        ("Acme sold 40 percent of its pumps to Borea in theory.", None),
        ("Acme sold <40 percent of its pumps to Borea.", None),
        ("Acme sold 40 of its pumps to Borea.", None),
        ("Acme sold 45 percent of its pumps to Borea.", None),
        ("Acme sold 40.5 percent of its pumps to Borea.", None),
        ("Acme sold nearly 40 percent of its pumps to Borea.", None),
        ("Acme hasn't sold 40 percent of its pumps to Borea.", None),
        ("Acme never sold 40 percent of its pumps to Borea.", None),
        ("Borea sold 40 percent of its pumps to Acme.", None),
    ],
)
def test_wordings_merge_only_when_they_say_the_same(other, expected):
    assert relation(CLAIM, other) == expected


def test_the_fingerprint_ignores_case_and_spacing_only():
    assert fingerprint(" The Lab ", "A  b") == fingerprint("the lab", "a b") != fingerprint("the lab", "a b.")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Pluto is a planet.", "Pluto was a planet."),
        ("A few pumps failed.", "Few pumps failed."),
        ("Sales rose 5% in 2024.", "Sales rose 5% in 2025."),
        ("The drug is legal.", "The drug is legal in Norway."),
    ],
)
def test_when_unsure_both_are_kept(one, other):
    assert relation(one, other) is relation(other, one) is None


def test_a_splice_leaves_the_rest_of_the_page_alone():
    edit = Edit(mode="replace_section", anchor="## Uses", content="New.")
    assert splice(PAGE, edit).applied_to(PAGE) == PAGE.replace("Old.\n\n### Homes\n\nOlder.", "New.")
    for anchor, content in (("Old", "x"), ("title: Pumps", "x"), ("High.", "key:: value"), ("High.", "<script>")):
        with pytest.raises(ValueError, match=r"anchor|content"):
            splice(PAGE, Edit(mode="insert_after", anchor=anchor, content=content))


def test_completeness_needs_the_words_and_the_numbers():
    claims = [{"claim": CLAIM}, {"claim": "Borea opened 3 plants."}]
    assert completeness("To Borea, Acme sold pumps: 40 percent. Borea opened 4 plants.", claims) == 0.5


@pytest.mark.parametrize(
    ("claim", "draft", "is_reversed"),
    [
        ("The vaccine reduced hospital admissions.", "The vaccine hasn't reduced hospital admissions.", True),
        ("The trial found no link to cancer.", "The trial found a link to cancer.", True),
        ("Heat pump sales rose 40% in Norway.", "Heat pump sales in Norway fell 40%.", True),
        ("The merger is likely to close in March.", "The merger is unlikely to close in March.", True),
        ("Acme opened 3 plants.", "It is not true that Acme opened 3 plants.", True),
        ("The merger is not likely to close in March.", "The merger is unlikely to close in March.", False),
        ("The drug did not extend survival in mice.", "The drug failed to extend survival in mice.", False),
        ("Acme opened 3 plants.", "Though not yet verified, Acme opened 3 plants.", False),
        ("Acme opened 3 plants.", "Acme opened 3 plants, which is not many. Borea opened no plants.", False),
    ],
)
def test_a_draft_that_turns_a_claim_round_is_seen(claim, draft, is_reversed):
    assert reversed_claims(draft, [{"claim": claim}]) == ([claim] if is_reversed else [])
    assert not (is_reversed and completeness(draft, [{"claim": claim}]))


def test_placement_by_title_alias_and_meaning_but_not_by_generic_words(tmp_path):
    pages = {
        "Large Language Models": "---\naliases: [LLM]\n---\nNeural networks that write text.",
        "Electric Vehicles": "Cars that run on batteries.",
        "Model": "Anything.",
        "GPT-4": "A model.",
    }
    for title, text in pages.items():
        (tmp_path / f"{title}.md").write_text(text)
    with running(Workspace(tmp_path / "warehouse")) as run:
        ontology = Ontology(run, read_pages(tmp_path))

        def placed(claim, *terms):
            return {topic["topic"]: topic["matched_by"] for topic in ontology.place(claim, list(terms))}

        assert placed("A neural network wrote the text.", "LLM", "models") == {"Large Language Models": "alias"}
        assert placed("She paid for her law degree in London.", "LLM") == {"LLM": None}
        assert placed("Sales rose.", "electric cars", "GPT-5") == {"Electric Vehicles": "meaning", "GPT-5": None}
        assert placed("Sales of electric vehicles rose.") == {"Electric Vehicles": "title"}
