import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.stages.evidence.quotes import QuoteFinder

SAID = (
    "so uh we we opened the second bakery in in Lyon, you know, and it sold like 13 000 loaves in the first month. "
    "The flour comes from a mill called Moo Lan Vert near the river, and prices rose 3.5 percent last year. "
    "I don't, I don't think that the new ovens were really worth the money. It took 18, sorry, 19 days to fit them. "
    "Everyone who tasted the rye from the old oven said that it was not good. Demand is likely to increase by spring."
)


def found(quote, text=SAID):
    span = QuoteFinder(text).find(quote)
    return span and text[span.start : span.end]


@pytest.mark.parametrize(
    ("quote", "said"),
    [
        ("We opened the second bakery in Lyon", "we opened the second bakery in in Lyon"),
        ("in Lyon, and it sold 13,000 loaves", "in Lyon, you know, and it sold like 13 000 loaves"),
        ("it sold thirteen thousand loaves", "it sold like 13 000 loaves"),
        ("comes from a mill called Moulin Vert", "comes from a mill called Moo Lan Vert"),
        ("PRICES ROSE, 3.5%", "prices rose 3.5 percent"),
        ("I do not think the new ovens were worth", "I don't think that the new ovens were really worth"),
        ("think that the new ovens", "don't think that the new ovens"),
        ("It took 19 days to fit them", "It took 18, sorry, 19 days to fit them"),
        (
            "The flour comes from a mill … near the river",
            "The flour comes from a mill called Moo Lan Vert near the river",
        ),
    ],
)
def test_a_tidied_quote_gives_the_words_that_were_said(quote, said):
    assert found(quote) == said


@pytest.mark.parametrize(
    "quote",
    [
        "near the river, and prices rose 35 percent last year",
        "near the river, and prices rose 3",
        "near the river, and prices rose last year",
        "and it sold 13 loaves in the first month",
        "It took 19 weeks to fit them",
        "I think that the new ovens were really worth the money",
        "The flour never comes from a mill called Moo Lan Vert near the river",
        "Everyone who tasted the rye from the old oven said that it was good",
        "Everyone who tasted the rye said that it was ... good",
        "Demand is unlikely to increase by spring",
        "Demand is likely to decrease by spring",
        "The flour comes from our own farm in the hills",
        "the river",
    ],
)
def test_a_changed_number_or_negation_or_an_invented_quote_is_not_found(quote):
    assert found(quote) is None


def test_a_negation_is_not_borrowed_from_elsewhere():
    said = "the whole team has to agree on how we build the system and the idea is just speed and not cost"
    assert found("the whole team has to agree on how we build the system and the idea is not just speed", said) is None


def test_a_language_without_spaces():
    assert found("這個模型有三層結構", "好 那這個模型呢有三層結構 我們來看") == "這個模型呢有三層結構"


@given(st.integers(0, 80), st.integers(5, 30), st.text(max_size=30))
def test_any_stretch_without_a_number_is_found_and_any_text_is_safe(start, length, noise):
    stretch = " ".join(SAID.split()[start : start + length])
    if not any(map(str.isdigit, stretch)) and "percent" not in stretch and len(stretch) > 20:
        assert found(stretch)
    assert found(noise, noise) is None or found(noise, noise) in noise
