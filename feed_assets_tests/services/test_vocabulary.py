from collections import Counter

from feed_assets.services.vocabulary import load_vocabulary


def test_words_are_told_from_names():
    vocabulary = load_vocabulary()
    assert all(map(vocabulary.is_proper, ["lisbon", "toyota", "jennifer"]))
    assert all(map(vocabulary.is_ordinary, ["table", "bill", "unbuttoning"]))
    assert not any(map(vocabulary.is_ordinary, ["lisbon", "okafor"]))
    assert vocabulary.spelling("paypal") == "PayPal"


def test_english_is_told_from_other_languages():
    vocabulary = load_vocabulary()
    assert vocabulary.is_english(Counter("we let the dough rest for an hour and then we fold it".split()))
    assert not vocabulary.is_english(Counter("wir lassen den Teig eine Stunde ruhen und falten ihn dann".split()))
