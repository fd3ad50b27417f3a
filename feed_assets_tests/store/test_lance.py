import numpy as np
import pyarrow as pa
import pytest

from feed_assets.store.lance import MAX_FRAGMENTS, MAX_VECTOR_SEGMENTS, LanceIndex


def rows(video_id, count, chance):
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(chance.normal(size=count * 16).astype(np.float16)), 16)
    return pa.table(
        {"video_id": [video_id] * count, "channel_id": ["c"] * count, "text": ["some words"] * count, "vector": vectors}
    )


def test_500_small_updates_leave_fragments_versions_and_bytes_bounded(tmp_path):
    index, chance = LanceIndex(tmp_path), np.random.default_rng(0)
    index.reset({})
    index.replace(["first"], rows("first", 3000, chance))
    index.maintain()
    first_size = sum(index.state().files.values())

    for number in range(500):
        index.replace([f"video{number % 100}"], rows(f"video{number % 100}", 3, chance))
        assert index.fragment_count() < MAX_FRAGMENTS
        # Short runs at first, then one long one.
        if number < 60:
            index.maintain()
    index.maintain()

    table = index.open()
    assert table.count_rows() == 3300
    assert len(table.list_versions()) <= 2
    assert sum(index.state().files.values()) < 2 * first_size
    assert {table.index_stats(found.name).num_unindexed_rows for found in table.list_indices()} == {0}


def test_small_updates_never_build_the_vector_index_again(tmp_path, monkeypatch):
    index, chance = LanceIndex(tmp_path), np.random.default_rng(0)
    index.reset({})
    index.replace(["first"], rows("first", 3000, chance))
    index.maintain()
    monkeypatch.setattr(type(index.open()), "create_index", lambda *_, **__: pytest.fail("an index was built"))

    for number in range(MAX_VECTOR_SEGMENTS + 2):
        index.replace([f"video{number}"], rows(f"video{number}", 3, chance))
        index.maintain()

    assert index.fragment_count() < 10
    assert index.open().count_rows("video_id = 'video0'") == 3
    assert index.open().count_rows() == 3000 + 3 * (MAX_VECTOR_SEGMENTS + 2)


def test_erasing_a_whole_fragment_takes_its_vectors_out_of_the_index(tmp_path):
    index, chance = LanceIndex(tmp_path), np.random.default_rng(0)
    index.reset({})
    for video_id in ("kept", "erased"):
        index.replace([video_id], rows(video_id, 5000, chance))
    index.maintain()

    def vector_index_bytes():
        return sum(path.stat().st_size for path in index.folder.rglob("auxiliary.idx"))

    before = vector_index_bytes()
    index.erase(["erased"])
    index.maintain()

    assert 0 < vector_index_bytes() < 0.6 * before
