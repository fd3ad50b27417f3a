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


def vector_index_bytes(index):
    return sum(path.stat().st_size for path in index.folder.rglob("auxiliary.idx"))


@pytest.mark.parametrize("history", ["none", "replaced", "joined with others"])
def test_erasing_a_whole_fragment_takes_its_vectors_out_of_the_index(tmp_path, history):
    index, chance = LanceIndex(tmp_path), np.random.default_rng(0)
    index.reset({})
    for video_id, count in (("kept", 5000), ("erased", 1000)):
        index.replace([video_id], rows(video_id, count, chance))
    index.maintain()
    before = vector_index_bytes(index)
    updated = {"none": [], "replaced": ["erased"], "joined with others": [f"video{n}" for n in range(8)]}
    for video_id in updated[history]:
        index.replace([video_id], rows(video_id, 3, chance))
        index.maintain()

    index.erase(["erased"])
    index.maintain()

    assert 0 < vector_index_bytes(index) < 0.9 * before


def test_erasing_keeps_a_vector_index_that_can_be_cleared_in_place(tmp_path):
    index, chance = LanceIndex(tmp_path), np.random.default_rng(0)
    index.reset({})
    index.replace(["kept", "erased"], pa.concat_tables([rows("kept", 5000, chance), rows("erased", 1000, chance)]))
    index.maintain()
    before = vector_index_bytes(index)
    for number in range(8):
        index.replace([f"video{number}"], rows(f"video{number}", 3, chance))
        index.maintain()

    index.erase(["erased"])
    assert ["vector"] in [found.columns for found in index.open().list_indices()]
    index.maintain()

    assert vector_index_bytes(index) < 0.9 * before
