"""The channels that a run was launched for."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from feed_assets.core.errors import FeedError
from feed_assets.defs.event_log import rename_partition
from feed_assets.defs.partitions import PARTITIONS_NAME, channel_id_of, delete_keys, sync_partitions
from feed_assets.defs.results import planned_keys, selected_stages
from feed_assets.defs.typed_tokens import hide_token
from feed_assets.engine.run import Run
from feed_assets.operations.sources import add_sources
from feed_assets.sources.connectors import live_reference
from feed_assets.sources.lookup import find_channel
from feed_assets.sources.registry import Source


@contextmanager
def picked_channels(context: dg.AssetExecutionContext, run: Run) -> Iterator[tuple[dict[str, str], list[str]]]:
    """Their keys by id, and why any key names no channel.

    A key that was typed in with "Add a partition" gives way to its channel's own.
    """
    if not any(stage.is_partitioned for stage in selected_stages(context)):
        yield {}, []
        return
    own_keys, planned = sync_partitions(context.instance, run.workspace), planned_keys(context)
    keys, refusals, typed = {}, [], []
    if not planned:
        raise FeedError("Pick one or more partitions to materialize")
    for key in planned:
        if own_keys.get(channel_id_of(key)) == key:
            keys[channel_id_of(key)] = key
            continue
        if (shown := hide_token(context.instance, key)) != key.strip():
            refusals.append(f"{shown} has a token, which a partition's name would show. Launch the add_source job")
            continue
        typed.append(key)
        try:
            channel_id = _typed_channel(run, key)
        except FeedError as error:
            refusals.append(str(error))
        else:
            keys[channel_id] = sync_partitions(context.instance, run.workspace)[channel_id]
            rename_partition(context.instance, PARTITIONS_NAME, key, keys[channel_id])
            context.log.info("%s is the partition %s", key, keys[channel_id])
    yield keys, refusals
    # A backfill still needs the keys at the ends of its range. The UI's next start clears those.
    if "dagster/backfill" not in context.run.tags:
        delete_keys(context.instance, typed)


def _typed_channel(run: Run, key: str) -> str:
    with run.store.transaction() as db:
        if channel_id := find_channel(db, channel_id_of(key)):
            return channel_id
    reference = live_reference(key)
    if reference is None or reference.kind != "channel":
        raise FeedError(f"{key!r} is no channel here. Launch the add_source job to add a channel, feed or folder")
    return add_sources(run, [Source(*reference)])[0]
