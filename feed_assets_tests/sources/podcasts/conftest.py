import pytest

from feed_assets_tests.samples import BREAD_TITLES


@pytest.fixture(autouse=True)
def quick(request):
    """Tests of whole commands run without Dagster, waits or the real embedding model."""
    if "feed" in request.fixturenames:
        for name in ("without_dagster", "without_waits", "embeddings"):
            request.getfixturevalue(name)


@pytest.fixture
def show(host):
    return host.add("Crumb", BREAD_TITLES[:3])
