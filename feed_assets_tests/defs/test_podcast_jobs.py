import pytest

from feed_assets_tests.samples import BREAD_TITLES

TOKEN = "k7Qx92mZp4Lw8Rt1"


@pytest.mark.parametrize(
    ("token", "facts"),
    [(TOKEN, {"query": {"auth": TOKEN}}), ("wombat", {"path": "/wombat", "more": "<itunes:block>Yes</itunes:block>"})],
)
def test_a_private_show_is_a_partition_and_its_token_is_not_in_the_history(
    feed, history, host, embeddings, token, facts
):
    show = host.add("Crumb", BREAD_TITLES[:3], **facts)

    assert history.launch("add_source", ref=show.url, newest=2).success
    assert all(result.success for result in history.follow_up())

    channel_id = feed.value("select channel_id from channels")
    assert history.keys == {channel_id: f"Crumb ({channel_id})"}
    assert feed.value("select count(*) from transcripts") == 2
    files = [path for path in (feed.root / "dagster").rglob("*") if path.is_file()]
    assert [path.name for path in files if token.encode() in path.read_bytes()] == []
