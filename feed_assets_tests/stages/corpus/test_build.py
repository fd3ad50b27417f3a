import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feed_assets.core.settings import Settings
from feed_assets.core.settings.corpus import Corpus
from feed_assets.stages.corpus.build import build_documents
from feed_assets.stages.documents.scrub import scrub

TEXTS = st.lists(st.sampled_from(["truing a buckled wheel", "rye", "with patience"]), min_size=1, max_size=6).map(
    " ".join
)
VIDEOS = st.lists(st.tuples(st.integers(0, 40), TEXTS), min_size=1, max_size=25)


@settings(max_examples=30)
@given(VIDEOS, st.randoms(use_true_random=False))
def test_order_changes_nothing_and_no_kept_text_is_in_two_splits(pairs, chance):
    videos = [{"video_id": str(n), "channel_id": str(channel), "text": text} for n, (channel, text) in enumerate(pairs)]

    documents = build_documents(videos, Settings())

    assert documents == build_documents(chance.sample(videos, len(videos)), Settings())
    assert sorted(v for document in documents for v in document["video_ids"]) == sorted(v["video_id"] for v in videos)
    assert all(document["split"] or document["review_reasons"] for document in documents)


def test_each_kind_of_scrubbing_can_be_switched_off():
    text = "Write to a.b+c@mail.example.org,\n see  www.example.org or bit.ly/x. Node.js stays."
    assert scrub(text, Corpus()) == "Write to , see or Node.js stays."
    assert "a.b+c@mail.example.org" in scrub(text, Corpus(strip_emails=False))
    assert "bit.ly/x" in scrub(text, Corpus(strip_links=False))


@pytest.mark.parametrize(
    "written",
    [
        "Bookings: <+44 20 7946 0958> or <+4930901820>",
        "<(415) 555-2671>, <415.555.2671> and <1-800-555-0199>",
        "0:00 <415-555-2671> 1:30 Rye",
        "Call us at <4155552671> or text <415 555 2671>",
        "Tel: <020 7946 0958>, fax <030 901820>, WhatsApp <07700 900123>",
    ],
)
def test_phone_numbers_are_scrubbed(written):
    text = re.sub("[<>]", "", written)
    assert scrub(text, Corpus()) == " ".join(re.sub("<.*?>", " ", written).split())
    assert scrub(text, Corpus(strip_phones=False)) == text


@pytest.mark.parametrize(
    "text",
    [
        "$2,125,550,199 or $4155552671 or 2025550123.45, +1 000 000 000 views",
        "2019-2024, 2023 2024 25, earnings call 2024-01-15 12:30, call 01-02-2024 10:30, phone 01-2024",
        "id 4155552671, ISBN 978-0-306-40615-7, order 112-4155552-6712345, 192.168.100.200",
        "0:00 12:34 15:20 1:02:03, sizes 256 512 1024",
    ],
)
def test_other_figures_stay(text):
    assert scrub(text, Corpus()) == text


@pytest.mark.parametrize(
    "written",
    [
        "Send me things!\n<PO Box 1234\nSalt Lake City, UT 84101>\nThanks",
        "Fan mail: <P.O. Box 77> or <Postfach 100, 10115 Berlin>",
        "The mill is at <410 N. Quarry Hill Rd, Suite 12, Millbrook, New York 12545-1234> and opens at 9",
        "<88 W 14th Street #4B\nNEW YORK NY 10011> or <Flat 2, 7 Baker's Lane, Bath, BA1 5LT>",
        "<12 King St W, Toronto, ON M5H 1A1> and <5/20 Harbour Road, Manly NSW 2095>",
        "Impressum: <Mühlenstraße 12a, 10243 Berlin> und <8 rue du Four, 75006 Paris> e <Via Roma 3, 00184 Roma>",
        "Our address: <14 Mill Lane> or write to us at <3 Oak Ave.> in <Millbrook, NY 12545>",
    ],
)
def test_postal_addresses_are_scrubbed(written):
    text = re.sub("[<>]", "", written)
    assert scrub(text, Corpus()) == " ".join(re.sub("(?s)<.*?>", " ", written).split())
    assert scrub(text, Corpus(strip_addresses=False)) == " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "21 Jump Street (2012), inside 10 Downing Street, 5 Great Ways To Drive In 2024",
        "Top 10 Wall Street Movies 2019 Edition, 12:30 Abbey Road 1969 Remaster",
        "Xbox 360 unboxing, Intel Core 14900 Review, ISO 27001, order ID 12345",
    ],
)
def test_titles_with_a_street_in_them_stay(text):
    assert scrub(text, Corpus()) == text
