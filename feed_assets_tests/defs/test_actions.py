import re

import dagster as dg
import pytest

from feed_assets.definitions import defs
from feed_assets.engine.run import running
from feed_assets_tests.defs.scenes import error_of
from feed_assets_tests.samples import BREAD_TITLES, PAN_TITLES

pytestmark = pytest.mark.usefixtures("embeddings")


def transcript_count(feed):
    return feed.value("select count(*) from transcripts")


def test_adding_again_with_other_options_starts_the_work(feed, youtube, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:3])
    added = history.launch("add_source", ref="@crumb", expect="cell biology research", top_n=1)
    assert f"Crumb ({channel.id})" in history.log(added)
    (refused,) = history.follow_up()
    assert "NO_GO" in error_of(refused) and history.shown("preflight_verdicts", channel.id)["verdict"] == "NO_GO"
    assert history.sense() == []

    history.launch("add_source", ref="@crumb", expect="baking sourdough bread")
    assert history.follow_up()[0].success and transcript_count(feed) == 1

    history.launch("add_source", ref="@crumb", top_n=0)
    assert history.follow_up()[0].success and transcript_count(feed) == 3


def test_an_override_shows_at_once_and_starts_the_work_while_another_run_is_going(feed, youtube, history):
    channel = youtube.add("Nature", PAN_TITLES[:2])
    feed("run", "@nature", "--expect", "cell biology research", status=1)
    assert history.colour("preflight_verdicts", channel.id) == "red"

    history.launch("override_verdict", channel=history.keys[channel.id], verdict="go", reason="We want pans")

    assert history.colour("preflight_verdicts", channel.id) == "green"
    assert "We want pans" in history.shown("preflight_verdicts", channel.id)["reason"]
    with running(history.workspace):
        assert history.follow_up()[0].success
    assert transcript_count(feed) == 2


def test_sources_are_previewed_listed_and_removed(feed, youtube, archive, history):
    youtube.add("Crumb", BREAD_TITLES[:2])
    assert "is GO" in history.log(history.launch("preview_cost", ref="@crumb"))
    assert history.sense() == []

    history.launch("add_source", ref=str(archive))
    assert len(history.follow_up()) == 1, "a folder's channels share a run"
    assert transcript_count(feed) == 3
    listed = history.log(history.launch("list_sources"))
    assert f"ref: {archive}; state: kept up to date" in listed and all(
        key in listed for key in history.keys.values() if "Crumb" not in key
    )

    assert history.launch("remove_source", ref=str(archive)).success
    assert feed.column("select ref from sources where is_active") == []


def test_releasing_a_video_starts_its_channels_update(feed, archive, history):
    feed("run", archive)
    video_id, channel_id = feed.rows("select video_id, channel_id from videos")[0]
    assert history.launch("release_video", video=video_id).success
    assert feed.column("select video_id from releases") == [video_id]
    assert [request.partition_key for request in history.sense()] == [history.keys[channel_id]]


@pytest.mark.parametrize(
    ("job", "config", "sentence"),
    [
        ("add_source", {"ref": "@crumb", "top_n": -3}, "top_n is -3. Give a number of videos, or 0 for all"),
        ("add_source", {"ref": "no such thing"}, "'no such thing' is not"),
        ("override_verdict", {"channel": "@nobody", "verdict": "GO", "reason": "x"}, "There is no channel '@nobody'"),
        ("retry_failures", {"channel": "@nobody"}, "There is no channel '@nobody'"),
        ("remove_source", {"ref": "@nobody"}, "@nobody is not a registered source"),
    ],
)
def test_bad_input_gets_a_sentence_that_sends_nobody_to_the_cli(history, job, config, sentence):
    error = error_of(history.launch(job, **config))
    assert error.startswith(sentence) and not re.search(r"`feed|feed (run|preflight|remove|status)|--\w", error)


def test_a_handle_typed_in_as_a_partition_is_added(feed, youtube, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:2])
    job = defs.resolve_job_def("update_channel")
    history.instance.add_dynamic_partitions("channels", ["@crumb", "a typo"])
    history.sense()

    assert job.execute_in_process(instance=history.instance, partition_key="@crumb").success
    typo = job.execute_in_process(instance=history.instance, partition_key="a typo", raise_on_error=False)

    assert "add_source" in error_of(typo)
    assert history.instance.get_dynamic_partitions("channels") == [f"Crumb ({channel.id})"]
    assert (history.colour("transcripts", channel.id), transcript_count(feed)) == ("green", 2)


def test_a_handle_added_during_a_block_is_shown_and_tried_again(feed, youtube, without_waits, history):
    youtube.add("Crumb", BREAD_TITLES[:1])
    youtube.is_blocking = True
    assert "429" in error_of(history.launch("add_source", ref="@crumb"))
    assert "no channel yet: " in history.log(history.launch("list_sources"))
    assert "@crumb has no channel yet: " in feed("status").out
    assert history.sense() == []

    youtube.is_blocking = False
    with history.workspace.store.transaction() as db:
        db.execute("update catalogue_snapshots set observed_at = observed_at - interval 1 day")
    assert [result.job_def.name for result in history.follow_up() + history.follow_up()] == [
        "list_again",
        "update_channel",
    ]
    assert transcript_count(feed) == 1


def test_an_asset_across_channels_is_materialized_alone(feed, archive, history):
    feed("run", archive)
    job = defs.resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(instance=history.instance, asset_selection=[dg.AssetKey("corpus")])
    assert [event.asset_key.path for event in result.get_asset_materialization_events()] == [["corpus"]]


def test_reexecuting_a_sensors_run_lists_and_tries_again(feed, youtube, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:2])
    channel.videos[0].refusal = "upcoming"
    history.launch("add_source", ref="@crumb")
    first = history.update(tags={"dagster/tick": "1"})
    channel.videos[0].refusal = None
    history.update(tags={"dagster/tick": "1"})
    listings = len(youtube.asked("/videos"))
    assert transcript_count(feed) == 1

    options = dg.ReexecutionOptions(first.run_id)
    job, tags = dg.reconstructable(update_channel), first.dagster_run.tags
    with dg.execute_job(job, history.instance, tags=tags, reexecution_options=options) as again:
        assert again.success

    assert transcript_count(feed) == 2 and len(youtube.asked("/videos")) > listings


def update_channel():
    return defs.resolve_job_def("update_channel")
