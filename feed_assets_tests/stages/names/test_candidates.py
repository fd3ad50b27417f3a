import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.services.vocabulary import Vocabulary, load_vocabulary
from feed_assets.stages.names.candidates import candidate_rows, speaker_names
from feed_assets.stages.names.capitals import capitalized_spans
from feed_assets.stages.names.lower_case import likely_spans
from feed_assets.stages.names.mentions import Mention, name_key
from feed_assets.stages.names.short_forms import join_short_forms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We moved it to Node.js and C++ on an iPad.", ["Node.js", "C++", "iPad"]),
        ("Then Toyota's Prius came out, and we saw Shrek 2.", ["Toyota", "Prius", "Shrek 2"]),
        ("We gave Lisbon 3 days. It is a Berlin-based firm.", ["Lisbon", "Berlin"]),
        ("Harbour Mill sells a stone. Ask Mark about it. Click Save to go on.", ["Harbour Mill", "Mark", "Save"]),
        ("Splendid. Unbelievably, it is true. Mm-hmm. So we solve for X1.", []),
        ("Учора ми були у Львові. Там добре, і ми туди ще поїдемо всі разом улітку.", ["Львові"]),
        ("Der Teig ruht eine Stunde in der Schüssel, sagt Angela Merkel in Berlin.", ["Angela Merkel", "Berlin"]),
    ],
)
def test_runs_of_capitals(text, expected):
    assert [span.surface for span in capitalized_spans(text, load_vocabulary())] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("so we flew to south africa and then i met jennifer okafor there", ["south africa", "jennifer okafor"]),
        ("you pay the bill and then you go up the hill to find the eigenvectors", []),
        ("AND THEN WE WENT TO PORTUGAL FOR A WEEK", ["PORTUGAL"]),
        ("los panes del horno salen calientes cada mañana en san mateo", []),
        ("今天我們用PyTorch來訓練模型", ["PyTorch"]),
    ],
)
def test_text_without_sentences(text, expected):
    assert [span.surface for span in likely_spans(text, load_vocabulary())] == expected


def test_capitals_are_enough_when_the_word_list_cannot_be_had():
    text = "We all went by train to see her in Lisbon for a week or two in the spring."
    assert [row["name"] for row in candidate_rows(text, True, "", [], Vocabulary({}))] == ["Lisbon"]


def test_roles_are_not_speakers_names():
    labels = ["Speaker 2", "HOST", "PROFESSOR", "AMARA OKAFOR", "SPEAKER_A"]
    assert speaker_names(labels, load_vocabulary()) == ["Amara Okafor"]


def joined(said, people=()):
    mentions = [Mention(0, name, name, kind, "rules") for name, kind in said.items()]
    return [mention.name for mention in join_short_forms(mentions, people, ())]


def test_a_short_form_joins_only_a_sole_candidate():
    curies = dict.fromkeys(["Marie Curie", "Pierre Curie", "Curie", "Marie"], "person")
    assert joined(curies) == ["Marie Curie", "Pierre Curie", "Curie", "Marie Curie"]
    assert joined({"Dr. Okafor": "person", "Amara": "product"}, ["Amara Okafor"]) == ["Amara Okafor"] * 2
    assert joined({"Amara": "person", "Amara Diallo": "person"}, ["Amara Okafor"]) == ["Amara", "Amara Diallo"]


def test_a_place_or_a_company_does_not_join_a_person():
    said = {"Henry Ford": "person", "Ford": "organization", "Jack London": "person", "London": "place"}
    assert joined(said) == list(said)


def test_only_plain_variants_share_a_key():
    assert len(set(map(name_key, ["The U.S.", "US", "us"]))) == 1
    assert name_key("Café-Noir's") == name_key("cafe noir")
    assert len(set(map(name_key, ["Marie Curie", "Curie", "C", "C++", "C#"]))) == 5


WORDS = st.sampled_from(["Paris", "paris", "of", "The", "Dr.", "O'Neill's", "I", "2", "A.B.", "İ", "-", ".", "\n", ""])


@given(st.lists(WORDS | st.text(max_size=4), max_size=12).map(" ".join), st.booleans())
def test_every_span_is_the_text_at_its_offset(text, is_cased):
    find = capitalized_spans if is_cased else likely_spans
    spans = find(text, load_vocabulary())
    assert all(span.surface and text.startswith(span.surface, span.offset) for span in spans)
    rows = candidate_rows(text, is_cased, text, [text], load_vocabulary())
    assert sum(len(row["spans"]) for row in rows) == len(spans)
