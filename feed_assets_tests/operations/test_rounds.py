import json
import re

import pytest

from feed_assets.operations.scope import read_scope
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("without_dagster", "without_waits", "embeddings")


def write_scope(feed, **document):
    (path := feed.folder / "scope.json").write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("way_on", ["remove", "override"])
def test_a_round_goes_on_without_a_channel_that_keeps_failing(feed, youtube, way_on):
    feed.configure(youtube={"enrich": False})
    broken = youtube.add("Broken", [f"Loaf {number}" for number in range(40)], faults={1: 500})
    later = youtube.add("Crumb", BREAD_TITLES[:2])
    write_scope(feed, batches=[[{"ref": "@broken", "top_n": 1}], [{"ref": "@crumb"}]])
    message = feed("run", "scope.json", status=1).err
    assert "`feed remove @broken`" in message
    assert f"`feed override {broken.id} NO_GO" in message

    if way_on == "remove":
        feed("remove", "@broken")
    else:
        feed("override", broken.id, "NO_GO", "--reason", "it keeps failing")
    (card,) = feed("run", "scope.json", "--json").json["scorecards"]

    assert feed.status("transcripts", later.id)[0] == "complete"
    assert (card["scoped_count"], card["gated_count"]) == (2, 1)


def test_a_batch_may_have_a_priority_and_a_voice_and_a_round_a_number(feed):
    first = {"priority": "low", "voice": "bakers", "channels": [{"ref": "@a1b"}, {"ref": "@c2d", "voice": "millers"}]}
    second = {"priority": 1, "channels": [{"ref": "@e3f"}]}

    scope = read_scope(write_scope(feed, round=3, batches=[first, second]))

    assert (scope.name, [name for name, _ in scope.batches]) == ("round 3", ["batch 2", "batch 1"])
    assert [source.policy.voice for source in scope.sources] == [None, "bakers", "millers"]


def test_a_source_may_be_given_by_its_kind(feed, youtube):
    crumb, loaves = youtube.add("Crumb", BREAD_TITLES[:1]), youtube.add("Loaves", BREAD_TITLES[:3])
    playlist_id = "PL" + "a" * 32
    youtube.playlists[playlist_id] = ([loaves.videos[0].id], 1)

    feed("run", "--channel", "@crumb", "--playlist", playlist_id, "--video", loaves.videos[1].id)

    wanted = {video.id for video in (*crumb.videos, *loaves.videos[:2])}
    assert set(feed.column("select video_id from transcripts")) == wanted
    assert "is a channel" in feed("run", "--video", "@crumb", status=2).err


@pytest.mark.parametrize(("query", "matches"), [("wild yeast", True), ("worn bicycle chain", False)])
def test_the_scorecard_shows_its_hits_and_whether_they_match(feed, archive, query, matches):
    feed("run", archive / "cycling")
    write_scope(feed, sanity_query=query, channels=[{"ref": "archive/baking"}])

    shown = feed("run", "scope.json").out

    assert (f"{query!r}, 0 have its words" not in shown) == matches
    assert re.search(rf"^{'yes' if matches else 'no'} +Feeding a starter +\w", shown, re.MULTILINE)
    assert "Fixing a chain" not in shown
