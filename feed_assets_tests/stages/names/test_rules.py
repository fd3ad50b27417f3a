from feed_assets.stages.names.mentions import name_key
from feed_assets.stages.names.rules import capitalized_names
from feed_assets.stages.names.vocabulary import load_vocabulary


def test_names_and_their_kinds_in_cased_text():
    text = (
        "Yesterday I met Dr. Amara Okafor in Lisbon. Well, she's at the University of Porto. Honestly, I'm using "
        "PyTorch now. Okafor's team is mostly Brazilian, and they solve for X1 on Monday."
    )
    found = list(capitalized_names(text, load_vocabulary(), is_cased=True))

    assert [(mention.name, mention.kind) for mention in found[:4]] == [
        ("Dr. Amara Okafor", "person"),
        ("Lisbon", "place"),
        ("University of Porto", "organization"),
        ("PyTorch", "product"),
    ]
    assert [mention.name for mention in found[4:]] == ["Okafor"]
    assert all(text.startswith(mention.surface, mention.offset) for mention in found)


def test_only_plain_variants_merge():
    assert (
        len(set(map(name_key, ["The U.S.", "US", "us"]))) == len(set(map(name_key, ["Café-Noir's", "cafe noir"]))) == 1
    )
    assert len(set(map(name_key, ["Marie Curie", "Curie", "C", "C++", "C#"]))) == 5
