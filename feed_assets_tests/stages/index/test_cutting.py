from itertools import accumulate

import tiktoken
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.core.settings.embedding import Embedding
from feed_assets.services.embedding import tokens
from feed_assets.stages.index.cutting import PASSAGE_WORDS, cut_transcript
from feed_assets.stages.transcripts.timeline import Timeline

WORDS = st.sampled_from(["rye", "flour,", "done.", "[SEP]", "語音模型的發展" * 30, "x7" * 200, "привіт"])
CUES = st.lists(
    st.tuples(st.lists(WORDS, min_size=1, max_size=70).map(" ".join), st.integers(1, 60)), min_size=1, max_size=8
)


@given(CUES, st.sampled_from([32, 256]))
def test_passages_lose_nothing_fit_the_window_and_keep_time(cues, window):
    settings, times = Embedding(max_tokens=window), list(accumulate((seconds for _, seconds in cues), initial=0))
    timeline = Timeline.of([text for text, _ in cues], times[:-1], times[1:])

    spans = list(cut_transcript(timeline, tokens.fitting(settings)))

    texts = [timeline.text[start:end] for start, end in spans]
    assert "".join(texts).replace(" ", "") == timeline.text.replace(" ", "")
    assert all(tokens.token_counter(settings)(text) <= window and len(text.split()) <= PASSAGE_WORDS for text in texts)
    moments = [timeline.time_at(offset) for span in spans for offset in span]
    assert moments == sorted(moments)
    assert (moments[0], moments[-1]) == (0, times[-1])


def test_openai_models_are_counted_with_tiktoken_and_special_tokens_are_text(monkeypatch):
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"ab": 256}
    encoding = tiktoken.Encoding("tiny", pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={"<|x|>": 257})
    monkeypatch.setattr(tiktoken, "get_encoding", lambda name: encoding)
    tokens.openai_encoding.cache_clear()

    count = tokens.token_counter(Embedding(base_url="http://127.0.0.1/v1", model="text-embedding-3-small"))

    assert (count("abab"), count("<|x|>")) == (2, 5)
    assert tokens.token_counter(Embedding())("[SEP]") > 3
    tokens.openai_encoding.cache_clear()
