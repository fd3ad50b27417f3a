import logging
import shutil

import dagster as dg
import pytest
from markdown_it import MarkdownIt

from feed_assets.definitions import defs
from feed_assets.defs.launch import open_for_ui
from feed_assets_tests.defs.scenes import checks_of, error_of, four_channels, options
from feed_assets_tests.samples import BREAD_TITLES

pytestmark = pytest.mark.usefixtures("embeddings", "without_waits")


def test_one_run_gives_each_of_four_channels_its_own_result(feed, youtube, history):
    scene = four_channels(youtube)
    for channel in scene:
        assert history.launch("add_source", **options(scene, channel)).success

    result = history.update()

    assets = ("catalogue_snapshots", "preflight_verdicts", "caption_tracks", "lancedb_index", "relevance")
    assert {channel.name: [history.colour(asset, channel.id) for asset in assets] for channel in scene} == {
        "Crumb & Crust": ["green", "green", "green", "green", "grey"],
        "Nature": ["green", "red", "red", "red", "grey"],
        "Long Ferment": ["red", "red", "red", "red", "grey"],
        "Rye Society": ["green", "green", "red", "red", "grey"],
    }
    refused, cut_short, failing = error_of(result).split("\n\n")
    assert "Nature" in refused and "NO_GO" in refused and "override_verdict" in refused
    assert "Long Ferment" in cut_short and "30 of about 48" in cut_short
    assert "Rye Society" in failing and "500" in failing and "retry_failures" in failing
    # What did land is indexed, and linked across channels.
    assert set(feed.column("select channel_id from indexed_videos where row_count > 1")) == {
        scene.healthy.id,
        scene.cut_short.id,
    }
    assert dg.AssetKey("related_videos") in {event.asset_key for event in result.get_asset_materialization_events()}
    assert "lens" in history.shown("relevance", scene.healthy.id)["reason"]
    assert ("relevance", "completeness") not in checks_of(result)
    assert history.instance.get_latest_asset_check_evaluation_record(_check("relevance")) is None
    assert scene.failing.videos[0].title in checks_of(result)["transcripts", "completeness"].description

    alone = history.update(scene.healthy.id)
    assert alone.success and all(check.passed for check in checks_of(alone).values())
    assert history.log(alone, logging.WARNING) == ""
    assert scene.healthy.videos[0].title in checks_of(alone)["caption_tracks", "completeness"].description
    indexed = feed.value("select sum(row_count) from indexed_videos")
    assert f" {indexed} rows" in checks_of(alone)["lancedb_index", "agrees_with_duckdb"].description
    assert history.colour("caption_tracks", scene.failing.id) == "red"
    assert not _badge(history, "caption_tracks").passed
    assert all(channel.name in _badge(history, "caption_tracks").description for channel in scene[1:])

    checks_only = defs.resolve_job_def("update_channel").get_subset(
        asset_selection=set(), asset_check_selection={_check("caption_tracks")}
    )
    (check,) = checks_only.execute_in_process(instance=history.instance).get_asset_check_evaluations()
    assert not check.passed and "Rye Society" in check.description and "Crumb" not in check.description

    youtube.intercept = lambda *_: None
    scene.cut_short.faults.clear()
    assert history.launch("retry_failures").success
    assert [result.success for result in history.follow_up()] == [True, True, True]
    assert [history.colour("lancedb_index", channel.id) for channel in scene] == ["green", "red", "green", "green"]


def _check(asset):
    return dg.AssetCheckKey(dg.AssetKey(asset), "completeness")


def _badge(history, asset):
    """The UI shows only a result that names the asset's latest materialization."""
    evaluation = history.instance.get_latest_asset_check_evaluation_record(_check(asset)).evaluation
    (latest,) = history.instance.fetch_materializations(dg.AssetKey(asset), 1).records
    assert evaluation.target_materialization_data.storage_id == latest.storage_id
    return evaluation


@pytest.mark.parametrize("noticed_by", ["a run in the UI", "the sensor", "the UI's start"])
def test_a_green_stage_that_is_switched_off_is_no_longer_materialized(feed, archive, history, noticed_by):
    feed.configure(lens={"voices": [{"name": "baker", "description": "bakes bread"}]}, vault={"path": "vault"})
    feed("run", archive)
    assert [history.colour("relevance", channel_id) for channel_id in history.keys] == ["green", "green"]
    assert history.instance.get_latest_materialization_event(dg.AssetKey("vault"))

    feed.configure(lens={"voices": None}, vault={"path": None})
    feed("run")
    if noticed_by == "a run in the UI":
        assert history.update().success
    elif noticed_by == "the sensor":
        history.sense()
    else:
        with open_for_ui(history.workspace):
            pass

    for channel_id in history.keys:
        assert [history.colour(asset, channel_id) for asset in ("relevance", "lancedb_index")] == ["grey", "green"]
        assert "lens" in history.shown("relevance", channel_id)["reason"]
    assert history.instance.get_latest_materialization_event(dg.AssetKey("vault")) is None
    assert history.instance.get_latest_materialization_event(dg.AssetKey("related_videos"))


def test_what_an_earlier_version_left_green_in_a_refused_channel_is_not_green(feed, youtube, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:1])
    feed("run", "@crumb")
    youtube.is_blocking = True
    feed("run", status=1)
    for asset in ("lancedb_index", "assertions"):
        history.instance.report_runless_asset_event(dg.AssetMaterialization(asset, partition=history.keys[channel.id]))

    history.sense()

    assert [history.colour(asset, channel.id) for asset in ("transcripts", "assertions")] == ["red", "grey"]
    assert history.colour("lancedb_index", channel.id) != "green"


def test_a_refused_listing_turns_a_green_channel_red_from_the_cli_too(feed, youtube, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:1])
    feed("run", "@crumb")
    assert [history.colour(asset, channel.id) for asset in ("lancedb_index", "assertions")] == ["green", "grey"]

    youtube.is_blocking = True
    feed("run", status=1)

    assert [history.colour(asset, channel.id) for asset in ("lancedb_index", "assertions")] == ["red", "grey"]
    assert "429" in history.shown("catalogue_snapshots", channel.id)["reason"]
    assert [
        run.status.value
        for run in history.instance.get_runs(dg.RunsFilter(tags={"dagster/partition": history.keys[channel.id]}))
    ] == ["FAILURE", "SUCCESS"]


def test_a_file_that_cannot_be_read_fails_the_run_that_met_it(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    (archive / "baking" / "broken.en.srt").write_bytes(bytes(range(256)))
    (problem,) = error_of(history.update()).split("\n\n")
    assert "broken.en.srt" in problem and "Mend the file" in problem and "no listing" not in problem


def test_a_file_of_no_one_channel_fails_the_run_and_is_named_by_the_status(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    (archive / "stray.en.srt").write_bytes(bytes(range(256)))

    assert "stray.en.srt" in error_of(history.update())

    assert {history.colour("transcripts", channel_id) for channel_id in history.keys} == {"green"}
    assert "stray.en.srt" in feed("status").out


def test_a_folder_that_is_gone_turns_its_channels_red_until_it_is_removed(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    assert history.update().success
    shutil.rmtree(archive)

    assert "No such file" in error_of(history.update())

    assert [history.colour("lancedb_index", channel_id) for channel_id in history.keys] == ["red", "red"]
    assert [channel["health"] for channel in feed("status", "--json").json["channels"]] == ["trouble", "trouble"]
    assert f"ref: {archive}; state: failing: " in history.log(history.launch("list_sources"))
    assert history.launch("remove_source", ref=str(archive)).success
    assert [channel["health"] for channel in feed("status", "--json").json["channels"]] == ["ok", "ok"]
    history.sense()
    assert _badge(history, "lancedb_index").passed
    assert [history.colour("lancedb_index", channel_id) for channel_id in history.keys] == ["green", "green"]


def test_a_title_is_text_in_a_checks_markdown(feed, youtube, history):
    channel = youtube.add("Crumb", ["``![x](http://127.0.0.1/x)\n\n# Bread", "Rye"])
    channel.videos[0].refusal = "upcoming"
    history.launch("add_source", ref="@crumb")
    shown = MarkdownIt().render(checks_of(history.update())["caption_tracks", "completeness"].description)
    assert "![x]" in shown and "<img" not in shown and "<h1" not in shown


def test_a_backfills_runs_share_one_cap_and_only_the_channel_that_it_stops_is_red(feed, youtube, apify, history):
    first, second = youtube.add("Crumb", BREAD_TITLES[:3]), youtube.add("Crust", BREAD_TITLES[:3])
    for channel in (first, second):
        history.launch("add_source", ref=channel.handle, expect="baking sourdough bread")
    assert history.update(first.id, tags={"dagster/backfill": "one"}).success
    spent = feed.value("select sum(charged_usd) from spend")
    feed.configure(budget={"run_usd": spent})

    stopped = history.update(tags={"dagster/backfill": "one"})

    assert feed.value("select sum(charged_usd) from spend") == spent > 0
    assert "Crust" in error_of(stopped) and "Raise the cap" in error_of(stopped)
    assert [history.colour("transcripts", channel.id) for channel in (first, second)] == ["green", "red"]


def test_a_bad_setting_fails_the_run_with_its_sentence(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    feed.configure(budget={"run_usd": "lots"})
    assert "budget.run_usd" in error_of(history.update())


def test_a_repeated_key_is_not_hidden_by_another_channels_run(feed, archive, history):
    history.launch("add_source", ref=str(archive))
    sound, unsound = history.keys
    history.update()
    with history.workspace.store.transaction() as db:
        db.execute("insert into passages from passages where channel_id = $id", id=unsound)

    for channel_id in (unsound, sound):
        assert not checks_of(history.update(channel_id))["transcripts", "unique_keys"].passed
