"""Jobs, among them those that let an operator work without the CLI."""

import getpass

import dagster as dg
from pydantic import Field

from feed_assets.core.errors import FeedError
from feed_assets.core.settings.selection import Selection
from feed_assets.defs.partitions import sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.engine.failures import open_failures
from feed_assets.engine.run import running
from feed_assets.sources.lookup import find_channel
from feed_assets.sources.registry import Source, channels_of, identify, register
from feed_assets.stages.catalogue.refresh import refresh
from feed_assets.stages.gate.stages import override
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


class NewSource(dg.Config):
    ref: str = Field(description="An @handle, a YouTube link or id, or a path on this machine")
    expect: str = Field("", description="What the channel should publish. Spending needs it")
    top_n: int = Field(0, description="Fetch only the most viewed so many; 0 is all")


@dg.op(description="Register and list a source, for free. The new_channels sensor then gates and ingests it.")
def register_source(context: dg.OpExecutionContext, config: NewSource, warehouse: WarehouseResource) -> None:
    workspace = warehouse.workspace()
    with running(workspace, run_id=context.run.run_id) as run:
        try:
            kind, ref = identify(config.ref)
        except FeedError as error:
            raise dg.Failure(str(error)) from error
        selection = Selection(top_n=config.top_n) if config.top_n else None
        with run.store.transaction() as db:
            sources = register(db, [Source(kind, ref, expect=config.expect or None, selection=selection)])
        refresh(run, sources)
        with run.store.transaction() as db:
            channel_ids, failures = channels_of(db, sources), open_failures(db, sources)
        sync_partitions(context.instance, workspace)
    if not channel_ids:
        raise dg.Failure(failures[0]["detail"] if failures else f"{config.ref} has no videos")
    context.log.info("Its partitions: %s", ", ".join(channel_ids))


class NewVerdict(dg.Config):
    channel: str = Field(description="Its id, @handle or name")
    verdict: str = Field(description="GO or NO_GO")
    reason: str = Field(description="Why, for the record")
    by: str = Field("", description="Who decides; blank is the user that runs Dagster")


@dg.op(description="Put a person's verdict on record. Then materialize the channel.")
def record_verdict(context: dg.OpExecutionContext, config: NewVerdict, warehouse: WarehouseResource) -> None:
    with running(warehouse.workspace(), run_id=context.run.run_id) as run:
        try:
            with run.store.transaction() as db:
                channel_id = find_channel(db, config.channel) or config.channel
            override(run, channel_id, config.verdict, config.reason, config.by or getpass.getuser())
        except FeedError as error:
            raise dg.Failure(str(error)) from error


@dg.job(description="Add a channel, playlist, video or local folder.")
def add_source() -> None:
    register_source()


@dg.job(description="Approve or refuse a channel, whatever the gate said.")
def override_verdict() -> None:
    record_verdict()
