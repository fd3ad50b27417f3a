import json

from feed_assets import Warehouse
from feed_assets.servers.mcp import Tools

BAKER = {"name": "baker", "description": "bakes bread, sourdough, flour, ovens and yeast"}
CHAIN = "chain000003"


def found(hits):
    return {hit.video_id for hit in hits}


def test_without_a_model_the_lens_only_ranks_unless_a_threshold_is_set(feed, archive):
    feed.configure(lens={"voices": [BAKER], "min_strength": 0.3})
    feed("run", archive)
    assert feed.column("select video_id from quarantine") == [CHAIN]

    feed.configure(lens={"min_strength": None})
    feed("run")

    assert feed.column("select video_id from quarantine") == []
    assert feed.column("select video_id from relevance order by score")[0] == CHAIN
    assert feed.search("bicycle chain")[0].video_id == CHAIN


def test_a_search_can_include_a_quarantined_video_and_a_person_can_release_it_for_good(feed, archive):
    feed.configure(lens={"voices": [BAKER], "min_strength": 0.3})
    feed("run", archive)
    warehouse = Warehouse(feed.root)

    for mode in ("hybrid", "keyword", "vector"):
        assert CHAIN not in found(warehouse.search("bicycle chain", mode=mode))
        assert CHAIN in found(warehouse.search("bicycle chain", mode=mode, include_quarantined=True))
    assert feed("search", "bicycle chain", "--include-quarantined", "--json").json[0]["video_id"] == CHAIN
    assert CHAIN in str(Tools(warehouse).search("bicycle chain", include_quarantined=True))
    assert CHAIN not in feed.column("select video_id from related_videos union select video_id from video_links")

    assert "--include-quarantined" in warehouse.ask("bicycle chain").text

    assert "has no video" in feed("release", "nothing0000", status=2).err
    feed("release", f"https://youtu.be/{CHAIN}", "--reason", "Bakers cycle")
    assert CHAIN in found(warehouse.search("bicycle chain"))

    feed.configure(lens={"min_strength": 0.35})
    feed("run")
    assert feed.column("select video_id from quarantine") == []
    assert feed.rows("select video_id, reason from releases") == [(CHAIN, "Bakers cycle")]


def test_a_paid_embedding_model_is_not_paid_for_quarantined_videos(feed, archive, embeddings):
    feed.configure(lens={"voices": [BAKER], "min_strength": 0.3}, embedding={"usd_per_million_tokens": 1})
    feed("run", archive)
    assert set(feed.column("select video_id from indexed_videos")) == {"-starter001", "_oven000002"}


def test_the_summary_the_status_and_the_scorecard_count_quarantined_videos(feed, archive):
    feed.configure(lens={"voices": [BAKER], "min_strength": 0.3})
    (feed.folder / "scope.json").write_text(json.dumps({"round": "one", "channels": [{"ref": str(archive)}]}))

    summary = feed("run", "scope.json").out

    assert "Cycling: 1 of 1 transcripts are quarantined" in summary
    assert "The lens quarantined 1." in summary
    assert "In quarantine: 1." in feed("status").out
    assert sum(channel["quarantined"] for channel in feed("status", "--json").json["channels"]) == 1
