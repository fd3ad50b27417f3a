import numpy as np
import pyarrow as pa
import pytest
from lancedb.index import FTS
from lancedb.query import MatchQuery

from feed_assets.store.index_state import IndexState, list_files
from feed_assets.store.keywords import KEYWORDS, searchable
from feed_assets.store.lance import TABLE_NAME, LanceIndex, import_lancedb, keyword_column
from feed_assets_tests.samples import write_video

# What is said, and queries that must find it and nothing else.
FOUND_BY = {
    "On récolte l’essaim jusqu'à l'aube": ["essaim", "aube", "l'essaim", "d’essaim"],
    "il colore dell'alveare": ["alveare"],
    "Ankara'da arılar": ["ankara"],
    "꿀벌들은 벌통에서도 GPU를 안 씁니다": ["꿀벌", "꿀벌이", "벌통", "gpu"],
    "고양이가 물을 마셔요": ["고양이", "물"],
    "사과 한 개": ["사과", "사과를"],
    "يَطِيرُ النَّحْلُ إِلَى الزَّهْرَةِ": ["النحل", "نحل", "الزهره", "يطير"],
    "نأكل العسل بالملعقة": ["العَسَلَ", "ملعقة", "ناكل"],
    "דְּבוֹרָה": ["דבורה"],
    "за́мок и ёлка": ["замок", "елка"],
    "Maria O'Neill doesn't mind": ["O'Neill", "doesn't"],
    "Sean O'Brien": ["O'Brien"],
}


def rows(texts):
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(np.ones(len(texts) * 8, np.float16)), 8)
    return pa.table({"video_id": texts, "channel_id": ["c"] * len(texts), "text": texts, "vector": vectors})


def found(index, query):
    return [row["text"] for row in index.open().search(MatchQuery(searchable(query), KEYWORDS)).to_list()]


def version_1_index(folder):
    index = LanceIndex(folder)
    table = import_lancedb().connect(index.folder).create_table(TABLE_NAME, rows(["gone", *list(FOUND_BY)[:5]]))
    table.create_index("text", config=FTS(base_tokenizer="icu"))
    table.add(rows(list(FOUND_BY)[5:]))
    table.delete("text = 'gone'")
    IndexState("first", {}, files=list_files(index.folder)).write(index.folder)
    return index


@pytest.mark.parametrize("next_step", ["nothing new", "an update", "an erasure"])
def test_an_older_index_serves_and_then_finds_tied_words(tmp_path, next_step):
    index = version_1_index(tmp_path)
    assert keyword_column(index.open()) == "text"

    if next_step == "an update":
        index.replace(["new"], rows(["new"]))
        assert keyword_column(index.open()) == "text"
    elif next_step == "an erasure":
        index.erase(["absent"])
    index.maintain()

    assert {query: found(index, query) for queries in FOUND_BY.values() for query in queries} == {
        query: [text] for text, queries in FOUND_BY.items() for query in queries
    }
    assert ["text"] not in [each.columns for each in index.open().list_indices()]
    assert (index.state().generation, index.state().needs_maintenance) == ("first", False)


def test_hits_show_the_words_as_said(feed, embeddings, tmp_path):
    write_video(tmp_path / "bees", "essaim00001", "Abeilles", ["On récolte l’essaim"])
    feed("run", "bees")
    assert [hit.text for hit in feed.search("essaim", mode="keyword")] == ["On récolte l’essaim"]
    assert feed.search("\u064e", mode="keyword") == []
