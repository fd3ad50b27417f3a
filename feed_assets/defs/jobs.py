"""Jobs, among them those that let an operator work without the CLI."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from feed_assets.core.errors import FeedError
from feed_assets.defs.partitions import sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.run import Run, running
from feed_assets.operations import sources as operations
from feed_assets.operations.release import release
from feed_assets.operations.sources import read_arguments
from feed_assets.operations.updater import Updater
from feed_assets.operations.verdicts import override
from feed_assets.stages.graph import routine, stages

update_channel = dg.define_asset_job(
    "update_channel",
    dg.AssetSelection.assets(*routine()),
    description="Bring a channel up to date, as `feed run` does.",
)

weekly_claims = dg.define_asset_job(
    "weekly_claims",
    dg.AssetSelection.assets(*(stages().keys() - {"corpus", "submissions"})),
    description="Fetch a podcast's new episodes, extract and verify their claims, and draft dossiers.",
)


@contextmanager
def _operating(context: dg.OpExecutionContext, warehouse: WarehouseResource) -> Iterator[Run]:
    try:
        with running(warehouse.workspace(), run_id=context.run.run_id) as run:
            yield run
    except FeedError as error:
        raise dg.Failure(str(error)) from error


class NewSource(dg.Config):
    ref: str = Field(description="An @handle, a link or id, or a path on this machine")
    expect: str = Field("", description="What the channel should publish. Spending needs it")
    top_n: int = Field(0, description="Fetch only the most viewed so many; 0 is all")


@dg.op(description="Register and list a source, for free. The new_channels sensor then gates and ingests it.")
def register_source(context: dg.OpExecutionContext, config: NewSource, warehouse: WarehouseResource) -> None:
    with _operating(context, warehouse) as run:
        filters = {"top_n": config.top_n} if config.top_n else {}
        sources, scopes = read_arguments([config.ref], config.expect or None, filters)
        if scopes:
            raise FeedError("A scope file is a round, which `feed run` takes")
        channel_ids = operations.add_source(run, sources[0])
        sync_partitions(context.instance, run.workspace)
    context.log.info("Its partitions: %s", ", ".join(channel_ids))


class NewVerdict(dg.Config):
    channel: str = Field(description="Its id, @handle or name")
    verdict: str = Field(description="GO or NO_GO")
    reason: str = Field(description="Why, for the record")
    by: str = Field("", description="Who decides; blank is the user that runs Dagster")


@dg.op(description="Put a person's verdict on record. Then materialize the channel.")
def record_verdict(context: dg.OpExecutionContext, config: NewVerdict, warehouse: WarehouseResource) -> None:
    with _operating(context, warehouse) as run:
        override(Updater(run), config.channel, config.verdict, config.reason, config.by)


class NewRelease(dg.Config):
    video: str = Field(description="Its id or link")
    reason: str = Field("", description="Why, for the record")
    by: str = Field("", description="Who decides; blank is the user that runs Dagster")


@dg.op(description="Put a person's release on record. Then materialize the video's channel.")
def record_release(context: dg.OpExecutionContext, config: NewRelease, warehouse: WarehouseResource) -> None:
    with _operating(context, warehouse) as run:
        context.log.info("Released %s", release(run, config.video, config.reason, config.by))


@dg.job(description="Take a video out of quarantine for good, whatever the lens says.")
def release_video() -> None:
    record_release()


@dg.job(description="Add a channel, playlist, video or local folder.")
def add_source() -> None:
    register_source()


@dg.job(description="Approve or refuse a channel, whatever the gate said.")
def override_verdict() -> None:
    record_verdict()
