from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

from feed_assets.stages.index.filters import Filter
from feed_assets.stages.index.lookups import probes


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (Filter(), 150),
        (Filter(since=year(2015)), 150),
        (Filter(since=year(2019)), 600),
        # The videos of unknown date don't pass.
        (Filter(before=year(2011)), 600),
        (Filter(channel_ids=("small", "large")), 600),
        (Filter(channel_ids=("small",)), None),
        (Filter(video_id="v", since=year(2000)), None),
        (Filter(speakers=("Host",)), 600),
    ],
)
def test_the_narrower_the_filter_the_more_partitions_are_searched(where, expected):
    published_s = np.array([*(year(number).timestamp() for number in range(2010, 2020)), *[None] * 10], float)
    opened = SimpleNamespace(partitions=600, published_s=published_s, rows_by_channel={"small": 90, "large": 90_000})

    assert probes(opened, where) == expected
