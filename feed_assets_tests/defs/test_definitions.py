import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
import yaml

from feed_assets.definitions import defs
from feed_assets.defs import automation
from feed_assets.defs.launch import open_instance
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.dagster_home import instance_settings
from feed_assets.stages.graph import stages
from feed_assets_tests.samples import BAKING, BREAD_TITLES, CYCLING, vtt, write_video

RESOURCES = defs.resources


def test_the_graph_loads_and_each_stage_follows_its_dependencies():
    dg.Definitions.validate_loadable(defs)
    order = list(stages())
    assert all(order.index(dep) < order.index(stage.name) for stage in stages().values() for dep in stage.deps)
    assert all(spec.description and spec.metadata["dagster/column_schema"] for spec in defs.resolve_all_asset_specs())


def test_the_checkout_uses_the_same_dagster_settings_as_the_cli():
    assert yaml.safe_load((Path(__file__).parents[2] / "dagster.yaml").read_text()) == instance_settings(
        "warehouse/dagster"
    )


def test_cli_runs_leave_materializations_with_counts_and_checks(feed, archive):
    feed("run", archive)
    with dg.DagsterInstance.from_config(str(feed.root / "dagster")) as instance:
        records = instance.fetch_materializations(dg.AssetKey("transcripts"), 10).records
        metadata = {record.partition_key: record.asset_materialization.metadata for record in records}
        assert not instance.telemetry_enabled
    assert {
        key: [values[name].value for name in ("new", "unchanged", "failed")] for key, values in metadata.items()
    } == {BAKING: [2, 0, 0], CYCLING: [1, 0, 0]}
    assert metadata[BAKING]["dagster/column_schema"].schema.columns[0].name == "video_id"
    with closing(sqlite3.connect(feed.root / "dagster" / "history" / "event_log.db")) as history:
        failed = history.execute(
            "select asset_key, check_name from asset_check_executions where execution_status <> 'SUCCEEDED'"
        )
        assert failed.fetchall() == [('["catalogue_snapshots"]', "completeness")]


def test_the_resource_lends_a_connection_under_the_writers_lock(feed):
    with defs.resources["warehouse"].get_connection() as connection:
        connection.execute("insert into channels (channel_id) values ('c')")
    assert [channel["channel_id"] for channel in feed("status", "--json").json["channels"]] == ["c"]


def test_the_sensor_and_schedules_pick_up_registered_channels_only(feed, youtube):
    crumb, _ = youtube.add("Crumb", BREAD_TITLES), youtube.add("Browsed", BREAD_TITLES)
    feed("preflight", "@browsed")
    with dg.instance_for_test() as instance:
        config = {"ops": {"register_source": {"config": {"ref": "@crumb"}}}}
        defs.resolve_job_def("add_source").execute_in_process(config, instance)

        def sensed():
            return [
                r.partition_key for r in automation.new_channels(dg.build_sensor_context(instance, resources=RESOURCES))
            ]

        def scheduled(schedule):
            context = dg.build_schedule_context(instance, datetime.now(UTC), resources=RESOURCES)
            return [request.partition_key for request in schedule(context)]

        assert sensed() == scheduled(automation.new_uploads) == [crumb.id]
        defs.resolve_job_def("update_channel").execute_in_process(instance=instance, partition_key=crumb.id)
        assert (sensed(), feed.value("select count(*) from transcripts")) == ([], 6)

        feed.configure(claims={"channels": [{"channel": "@crumb", "focus": "bread"}]})
        assert scheduled(automation.claims_on_monday) == [crumb.id]
    assert (automation.claims_on_monday.cron_schedule, automation.claims_on_monday.execution_timezone) == (
        "17 6 * * 1",
        "UTC",
    )


def materialize(feed, channel_id, **options):
    with open_instance(Workspace(feed.root)) as instance:
        instance.add_dynamic_partitions("channels", [channel_id])
        config = {"ops": {"channel_stages": {"config": options}}}
        job = defs.resolve_job_def("update_channel")
        job.execute_in_process(config, instance, partition_key=channel_id, raise_on_error=False)


def test_a_job_can_retry(feed, youtube, embeddings):
    channel = youtube.add("Crumb", BREAD_TITLES[:2])
    channel.videos[0].refusal = "upcoming"
    feed("run", "@crumb")
    channel.videos[0].refusal = None

    materialize(feed, channel.id)
    assert feed.value("select count(*) from transcripts") == 1
    materialize(feed, channel.id, retry=True)
    assert feed.value("select count(*) from transcripts") == 2


def test_a_job_cleans_up_after_a_video_that_found_its_channel(feed, embeddings, tmp_path):
    (folder := tmp_path / "loose").mkdir()
    (folder / "chain000003.en.vtt").write_text(vtt(["Oil the chain."]))
    feed("run", folder)
    made_up = feed.value("select channel_id from channels")
    write_video(folder, "chain000003", "Fixing a chain", ["Oil the chain."], CYCLING)

    materialize(feed, made_up)

    assert feed.column("select channel_id from channels") == [CYCLING]
