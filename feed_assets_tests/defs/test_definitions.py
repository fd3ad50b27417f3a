import runpy
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
import yaml
from dagster_duckdb import DuckDBResource

from feed_assets.definitions import defs
from feed_assets.defs import automation
from feed_assets.defs.partitions import run_tags
from feed_assets.operations.dagster_home import instance_settings
from feed_assets.stages.graph import routine, stages
from feed_assets_tests.defs.scenes import write_manuals_example
from feed_assets_tests.samples import BREAD_TITLES

ROOT = Path(__file__).parents[2]


def test_the_graph_loads_and_each_stage_follows_its_dependencies():
    dg.Definitions.validate_loadable(defs)
    order = list(stages())
    assert all(order.index(dep) < order.index(stage.name) for stage in stages().values() for dep in stage.deps)
    assert all(spec.description and spec.metadata["dagster/column_schema"] for spec in defs.resolve_all_asset_specs())


def test_the_checkout_uses_the_same_dagster_settings_as_the_cli():
    assert yaml.safe_load((ROOT / "dagster.yaml").read_text()) == instance_settings("warehouse/dagster")


def test_assets_say_what_they_are_made_from_and_what_to_query():
    specs = {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}
    assert all(specs[name].code_version == str(stage.version) for name, stage in stages().items())
    assert "names" in specs["entities"].metadata["views to query"].split(", ")
    assert [dep.asset_key.path for dep in specs["catalogue_snapshots"].deps] == [["raw_observations"]]


def test_the_resource_is_a_duckdb_resource_whose_writes_reach_analysts(feed):
    resource = defs.resources["warehouse"]
    with resource.get_connection() as connection:
        connection.execute("insert into channels (channel_id) values ('c')")
        (opened,) = connection.execute("select path from duckdb_databases() where not internal").fetchone()
    assert isinstance(resource, DuckDBResource) and Path(resource.database).resolve() == Path(opened)
    assert feed.column("select channel_id from channels") == ["c"]


def test_the_manuals_own_asset_runs_after_transcripts(feed, youtube, archive, embeddings, history):
    job = runpy.run_path(write_manuals_example())["defs"].resolve_implicit_global_asset_job_def()
    youtube.add("Crumb", BREAD_TITLES[:2])
    history.launch("add_source", ref=str(archive))
    history.launch("add_source", ref="@crumb")

    selection = [dg.AssetKey(name) for name in (*routine(), "words_by_channel")]
    job.execute_in_process(
        instance=history.instance, asset_selection=selection, tags=run_tags([*history.keys.values()])
    )

    assert feed.value("select sum(words) from words_by_channel") == feed.value(
        "select sum(word_count) from transcripts"
    )
    assert history.shown("words_by_channel")["dagster/row_count"] == 3


def test_the_sensor_and_schedules_pick_up_registered_channels_only(feed, youtube, embeddings, history):
    crumb, _ = youtube.add("Crumb", BREAD_TITLES[:2]), youtube.add("Browsed", BREAD_TITLES)
    feed("preflight", "@browsed")
    history.launch("add_source", ref="@crumb")
    key = f"Crumb ({crumb.id})"

    def scheduled(schedule):
        with dg.build_schedule_context(history.instance, datetime.now(UTC), resources=defs.resources) as context:
            return [request.partition_key for request in schedule(context)]

    assert [request.partition_key for request in history.sense()] == scheduled(automation.new_uploads) == [key]
    history.follow_up()
    assert (history.sense(), feed.value("select count(*) from transcripts")) == ([], 2)

    feed.configure(claims={"channels": [{"channel": "@crumb", "focus": "bread"}]})
    assert scheduled(automation.claims_on_monday) == [key]
    assert automation.claims_on_monday.cron_schedule == "17 6 * * 1"


def test_a_job_can_retry(feed, youtube, embeddings, history):
    channel = youtube.add("Crumb", BREAD_TITLES[:2])
    channel.videos[0].refusal = "upcoming"
    feed("run", "@crumb")
    channel.videos[0].refusal = None

    history.update()
    assert feed.value("select count(*) from transcripts") == 1
    history.update(config={"retry": True})
    assert feed.value("select count(*) from transcripts") == 2
