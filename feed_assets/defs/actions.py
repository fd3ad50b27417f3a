"""The jobs that let an operator work without the CLI. Each says in its log what came of it."""

import dagster as dg
from pydantic import Field

from feed_assets.core.errors import FeedError
from feed_assets.core.progress import duration
from feed_assets.core.values import Row
from feed_assets.defs.metadata import channel_facts
from feed_assets.defs.operating import operating
from feed_assets.defs.partitions import channel_id_of, sync_partitions
from feed_assets.defs.resources import WarehouseResource
from feed_assets.defs.typed_tokens import hide_token, hiding_if_private
from feed_assets.engine.run import Run
from feed_assets.operations import sources, verdicts
from feed_assets.operations.batches import Finished
from feed_assets.operations.cost_wording import cost_in_words
from feed_assets.operations.preview import preflight
from feed_assets.operations.release import release
from feed_assets.operations.requests import request_update
from feed_assets.operations.retry import retry
from feed_assets.operations.updater import Updater
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import Health, channel_health, problems_across_channels
from feed_assets.reading.source_list import source_list
from feed_assets.reading.status import sources_without_channel
from feed_assets.sources.connectors import bare_ref
from feed_assets.sources.lookup import find_channel
from feed_assets.sources.registry import Source, channels_of, registered
from feed_assets.stages.graph import stages
from feed_assets.stages.scope import PREFLIGHT


class NewSource(dg.Config):
    ref: str = Field(description="An @handle, a link or id, a podcast's feed, or a path on this machine")
    expect: str = Field("", description="What the channel should publish. Spending needs it")
    top_n: int | None = Field(None, description="Fetch only the most viewed so many. 0 is all; left out, it stays")
    newest: int | None = Field(None, description="Fetch only the newest so many. Either replaces earlier filters")

    def sources(self) -> list[Source]:
        given = self.model_dump(include={"top_n", "newest"}, exclude_none=True)
        for name, count in given.items():
            if count < 0:
                raise FeedError(f"{name} is {count}. Give a number of videos, or 0 for all")
        filters = {name: count for name, count in given.items() if count}
        found, scopes = sources.read_arguments([self.ref.strip()], self.expect or None, filters, bool(given))
        if scopes:
            raise FeedError("A scope file is a round, which `feed run` takes")
        return found


@dg.op(description="Register and list a source, for free, and start its update.")
def register_source(context: dg.OpExecutionContext, config: NewSource, warehouse: WarehouseResource) -> None:
    hide_token(context.instance, config.ref)
    with operating(context, warehouse) as run, hiding_if_private(context.instance, run, config.ref):
        _start_update(context, run, sources.add_sources(run, config.sources()))


@dg.op(description="List and gate a source, and forecast its cost. It isn't added, and no transcript is bought.")
def forecast_source(context: dg.OpExecutionContext, config: NewSource, warehouse: WarehouseResource) -> None:
    hide_token(context.instance, config.ref)
    with operating(context, warehouse) as run, hiding_if_private(context.instance, run, config.ref):
        found, failures = preflight(Updater(run), config.sources())
    for verdict in found:
        context.log.info(_in_words(verdict))
    context.add_output_metadata({cost: sum(row[cost] for row in found) for cost in ("expected_usd", "forecast_usd")})
    if errors := [failure["detail"] for failure in failures if failure["is_error"]]:
        raise dg.Failure(f"The forecast is not whole: {errors[0]}", allow_retries=False)


class NewVerdict(dg.Config):
    channel: str = Field(description="Its id, @handle, name or partition")
    verdict: str = Field(description="GO or NO_GO")
    reason: str = Field(description="Why, for the record")
    by: str = Field("", description="Who decides; blank is the user that runs Dagster")


@dg.op(description="Put a person's verdict on record. A GO starts the channel's update.")
def record_verdict(context: dg.OpExecutionContext, config: NewVerdict, warehouse: WarehouseResource) -> None:
    with operating(context, warehouse) as run:
        channel_id = _known_channel(run, config.channel)
        with run.store.transaction() as db:
            if channel_id not in db.column("select channel_id from live_channels"):
                raise FeedError(f"{config.channel} is made of local files, which need no verdict")
            is_added = bool(registered(db, [channel_id]))
        verdicts.override(Updater(run), channel_id, config.verdict, config.reason, config.by)
        _show_verdict(context, run, channel_id)
        if is_added:
            _start_update(context, run, [channel_id])
        else:
            context.log.info("It was only previewed, or has been removed. Launch add_source to ingest it")


class NewRelease(dg.Config):
    video: str = Field(description="Its id or link")
    reason: str = Field("", description="Why, for the record")
    by: str = Field("", description="Who decides; blank is the user that runs Dagster")


@dg.op(description="Put a person's release on record, and start the channel's update.")
def record_release(context: dg.OpExecutionContext, config: NewRelease, warehouse: WarehouseResource) -> None:
    with operating(context, warehouse) as run:
        video_id = bare_ref(config.video, "video")
        context.log.info("Released %s (%s)", release(run, video_id, config.reason, config.by), video_id)
        with run.store.transaction() as db:
            channel_ids = db.column("select channel_id from videos where video_id = $id", id=video_id)
        _start_update(context, run, channel_ids)


class Retry(dg.Config):
    channel: str = Field("", description="Its id, @handle, name or partition. Blank is every one that is in trouble")


@dg.op(description="Make failed, blocked and deferred work due now, and start it. Nothing is bought twice.")
def make_due(context: dg.OpExecutionContext, config: Retry, warehouse: WarehouseResource) -> None:
    with operating(context, warehouse) as run:
        channel_ids = [_known_channel(run, config.channel)] if config.channel else _channels_to_retry(run)
        with run.store.transaction() as db:
            retry(db, stages(), channel_ids)
        if channel_ids:
            _start_update(context, run, channel_ids)
        else:
            context.log.info("No channel has anything to try again")


@dg.op(description="List the sources that have no channel because their listing failed, once their wait is over.")
def list_unlisted_sources(context: dg.OpExecutionContext, warehouse: WarehouseResource) -> None:
    with operating(context, warehouse) as run:
        if channel_ids := sources.list_unlisted(run):
            _start_update(context, run, channel_ids)
        with run.store.transaction() as db:
            waiting = [f"{source['ref']}: {source['reason']}" for source in sources_without_channel(db)]
    if waiting:
        raise dg.Failure(f"{'; '.join(waiting)}. It will be tried again by itself", allow_retries=False)


@dg.op(description="Each source, with its options and its channels.")
def show_sources(context: dg.OpExecutionContext, warehouse: WarehouseResource) -> None:
    with operating(context, warehouse) as run, run.store.transaction() as db:
        rows = source_list(db)
    for row in rows:
        context.log.info("; ".join(f"{name}: {value}" for name, value in row.items() if value))
    context.log.info("Sources: %d", len(rows))


class OldSource(dg.Config):
    ref: str = Field(description="As it was given to add_source, or as list_sources shows it")


@dg.op(description="Stop refreshing a source. Its data stays.")
def deactivate_source(context: dg.OpExecutionContext, config: OldSource, warehouse: WarehouseResource) -> None:
    shown = hide_token(context.instance, config.ref)
    with operating(context, warehouse) as run, hiding_if_private(context.instance, run, config.ref):
        try:
            sources.remove_source(run, config.ref.strip())
        except FeedError:
            raise FeedError(f"{shown} is not a registered source. The list_sources job shows them") from None
        context.log.info("%s will no longer be refreshed. Its data stays", shown)


def _known_channel(run: Run, text: str) -> str:
    with run.store.transaction() as db:
        channel_id = find_channel(db, text) or find_channel(db, channel_id_of(text))
    if channel_id is None:
        raise FeedError(f"There is no channel {text!r} here. The list_sources job shows them, and add_source adds one")
    return channel_id


def _channels_to_retry(run: Run) -> list[str]:
    """Not those that the gate holds, which need a person's verdict."""
    with run.store.transaction() as db:
        channels = channel_health(db, channels_of(db, registered(db)), JOBS)
        deferred = set(db.column("select distinct channel_id from work where state = 'deferred'"))
        is_failing_across_channels = bool(problems_across_channels(db, JOBS))
    due = [
        channel.channel_id
        for channel in channels
        if channel.channel_id in deferred or any(problem.stage != PREFLIGHT.stage for problem in channel.problems())
    ]
    if is_failing_across_channels and not due:
        # Any channel's update ends with those stages.
        return [channel.channel_id for channel in channels[:1]]
    return due


def _start_update(context: dg.OpExecutionContext, run: Run, channel_ids: list[str]) -> None:
    keys = sync_partitions(context.instance, run.workspace)
    request_update(run, channel_ids)
    shown = ", ".join(keys[channel_id] for channel_id in channel_ids)
    context.log.info("In a few seconds, the new_channels sensor starts update_channel for %s", shown)


def _show_verdict(context: dg.OpExecutionContext, run: Run, channel_id: str) -> None:
    gate, key = stages()[PREFLIGHT.stage], sync_partitions(context.instance, run.workspace)[channel_id]
    with run.store.transaction() as db:
        (channel,) = channel_health(db, [channel_id], JOBS)
        metadata = channel_facts(db, gate, [channel], Finished([channel_id]))[channel_id]
    event = dg.AssetMaterialization if channel.of(gate.name).health is Health.OK else dg.AssetObservation
    context.log_event(event(gate.name, partition=key, metadata=metadata))
    context.log.info("%s: %s", channel.label, channel.of(gate.name).progress.reason)


def _in_words(verdict: Row) -> str:
    name = f"{verdict['name']} ({verdict['channel_id']})" if verdict["channel_id"] else verdict["name"]
    cost = cost_in_words([verdict])
    if verdict["short_listing"]:
        cost += f". The listing is short: {verdict['short_listing']}"
    if verdict["most_audio_s"]:
        cost += f". Audio to transcribe: up to {duration(verdict['most_audio_s'])}"
    return f"{name} is {verdict['verdict']}: {'; '.join(verdict['reasons'])}. Cost: {cost}"


@dg.job(description="Add a channel, playlist, video, podcast or local folder, or change its options.")
def add_source() -> None:
    register_source()


@dg.job(description="See a source's verdict and cost before adding it.")
def preview_cost() -> None:
    forecast_source()


@dg.job(description="Approve or refuse a channel, whatever the gate said.")
def override_verdict() -> None:
    record_verdict()


@dg.job(description="Take a video out of quarantine for good, whatever the lens says.")
def release_video() -> None:
    record_release()


@dg.job(description="Try again now what failed, in one channel or all.")
def retry_failures() -> None:
    make_due()


@dg.job(description="The new_channels sensor launches this, for sources whose first listing failed.")
def list_again() -> None:
    list_unlisted_sources()


@dg.job(description="Show the sources in the run's log.")
def list_sources() -> None:
    show_sources()


@dg.job(description="Stop refreshing a source.")
def remove_source() -> None:
    deactivate_source()


ACTIONS = [
    add_source,
    preview_cost,
    override_verdict,
    release_video,
    retry_failures,
    list_again,
    list_sources,
    remove_source,
]
