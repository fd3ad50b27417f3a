import re

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed_assets.reading.search_filters import passages_with_all
from feed_assets.stages.index.filters import Filter
from feed_assets.store.session import Session

WORDS = st.sampled_from(["rye", "Rye,", "bread", "breads", "oven"])


@pytest.fixture(scope="module")
def db():
    with duckdb.connect() as connection:
        connection.execute(
            "create table videos as select 'v' as video_id; create table video_documents (video_id text, text text)"
        )
        yield Session(connection)


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=6),
    st.lists(st.sampled_from(["rye", "bread", "oven"]), min_size=1, max_size=3, unique=True),
)
def test_a_phrase_is_found_in_the_passage_where_it_starts(db, passages, phrase):
    db.execute(
        "create or replace table passages as "
        "select 'v' as video_id, unnest(range(len($texts))) as position, unnest($texts) as text",
        texts=[" ".join(words) for words in passages],
    )
    said = [(n, re.sub(r"\W", "", word).lower()) for n, words in enumerate(passages) for word in words]
    starts = [at for at in range(len(said)) if [word for _, word in said[at : at + len(phrase)]] == phrase]

    assert passages_with_all(db, Filter(), [" ".join(phrase)], None) == {("v", said[at][0]) for at in starts}


@pytest.mark.parametrize("phrase", ["lange strasse", "LANGE STRASSE", "lange Straße"])
def test_a_sharp_s_is_found_however_it_is_typed(db, phrase):
    db.execute("create or replace table passages as select 'v' as video_id, 0 as position, 'Die lange Straße' as text")

    assert passages_with_all(db, Filter(), [phrase], None) == {("v", 0)}


@pytest.mark.parametrize("phrase", ["cafe creme a emporter", "CAFÉ CRÈME À EMPORTER", "café creme a empörter"])
def test_accents_are_ignored_as_in_keyword_search(db, phrase):
    db.execute(
        "create or replace table passages as "
        "select 'v' as video_id, unnest([0, 1]) as position, unnest(['Un café crème', 'À emporter']) as text"
    )

    assert passages_with_all(db, Filter(), [phrase], None) == {("v", 0)}


def test_a_phrase_in_very_many_passages_gives_the_same_hits(feed, archive, without_dagster, monkeypatch):
    feed("run", archive)
    listed = feed.search('"sourdough starter"')
    monkeypatch.setattr("feed_assets.stages.index.search.has_many_passages", lambda where: True)

    assert listed
    assert feed.search('"sourdough starter"') == listed
