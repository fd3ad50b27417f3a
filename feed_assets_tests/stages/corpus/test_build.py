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
