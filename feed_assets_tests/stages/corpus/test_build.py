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
