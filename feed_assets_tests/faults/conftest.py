import pytest

pytest.register_assert_rewrite("feed_assets_tests.faults.matrix")

from feed_assets_tests.faults.matrix import Matrix  # noqa: E402 - its assertions are rewritten on import


@pytest.fixture
def matrix(request, feed, without_dagster, without_waits):
    return Matrix(feed, request.node.nodeid.partition("[")[0])
