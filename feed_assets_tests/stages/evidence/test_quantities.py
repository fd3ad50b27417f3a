import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.stages.evidence.quantities import quantities_in


def first(text, language="en"):
    return quantities_in(text, language)[0]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$5.5M", "five and a half million dollars"),
        ("$1B", "a billion dollar firm"),
        ("500,000", "half a million"),
        ("2.5 million", "two point five million"),
        ("42,000 years", "42 000 years"),
        ("$70,000", "70K"),
        ("$70,000", "seventy grand"),
        ("1984", "nineteen eighty-four"),
        ("1905", "nineteen oh five"),
        ("1967", "of 67"),
        ("12%", "twelve per cent"),
        ("25%", "a quarter of them"),
        ("20%", "one in five"),
        ("$30,000", "30 to $40,000"),
        ("300", "three or four hundred"),
        ("8-fold", "8x"),
        ("90 minutes", "an hour and a half"),
        ("31 miles", "50 kilometres"),
        ("900 °C", "900 degrees"),
        ("212 °F", "100 degrees Celsius"),
        ("60 mph", "sixty miles an hour"),
        ("about 4.6 billion", "4.57 billion"),
        ("-40", "minus forty"),
        ("24", "two dozen"),
        ("300,000", "30万"),
    ],
)
def test_one_value_however_it_is_said(written, said):
    assert first(written).states(first(said))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$7 billion", "seven million dollars"),
        ("300,000", "30,000"),
        ("35", "3.5"),
        ("42", "42 000"),
        ("€9", "nine bucks"),
        ("6 days", "6 weeks"),
        ("50 miles", "50 km"),
        ("900 °F", "900 degrees C"),
        ("4%", "4 percentage points"),
        ("4%", "four times"),
        ("$20 a month", "$20 a year"),
        ("4.6 billion", "4.57 billion"),
        ("around 1990", "1988"),
        ("about 100", "140"),
        ("billions", "millions"),
        ("40", "-40"),
    ],
)
def test_another_magnitude_unit_or_currency_is_another_value(written, said):
    assert not first(written).states(first(said))


def test_digits_in_a_name_are_no_quantity():
    assert [quantity.is_in_name for quantity in quantities_in("GPT-4, B2B, a 3D film, mid-2020")] == [
        *[True] * 3,
        False,
    ]


def test_other_languages():
    assert first("€3.5 million").states(first("3,5 Millionen Euro", "de"))
    assert first("22%").states(first("veintidós por ciento", "es"))


PIECES = "a half one twenty million point and of 0 3 000 1,5 1.2.3 ٣ ² ½ $ % - / k m to per year 万 , .".split()


@given(st.lists(st.sampled_from([*PIECES, "9" * 400]) | st.text(max_size=3), max_size=12), st.sampled_from([" ", ""]))
def test_any_text_gives_quantities_in_order_that_state_themselves(pieces, between):
    found = quantities_in(between.join(pieces))
    edges = [edge for quantity in found for edge in (quantity.start, quantity.end)]
    assert edges == sorted(edges)
    assert all(quantity.states(quantity) for quantity in found)
