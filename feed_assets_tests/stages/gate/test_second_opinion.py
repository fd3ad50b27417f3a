import pytest

from feed_assets_tests.faults.injection import failing
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")


def test_an_outage_is_named_once(feed, youtube, paid_model):
    youtube.add("Crumb", BREAD_TITLES[:2])
    feed.configure(models={"stages": {"names": False, "relevance": False}})

    with failing(paid_model, lambda request: "chat" in request.path, "500"):
        feed("run", "@crumb", "--expect", "home bread baking", status=1)

    assert feed.status("preflight_verdicts")[1].count("the model gave no second opinion") == 1
