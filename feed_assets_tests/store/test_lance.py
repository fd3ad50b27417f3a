import numpy as np
import pyarrow as pa

from feed_assets.store.lance import MAX_FRAGMENTS, LanceIndex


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
