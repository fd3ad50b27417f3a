"""One partition for each channel. The registry is in DuckDB, and Dagster's keys follow it."""

import dagster as dg

from feed_assets.engine.workspace import Workspace

CHANNELS = dg.DynamicPartitionsDefinition(name="channels")


def sync_partitions(instance: dg.DagsterInstance, workspace: Workspace) -> list[str]:
    """Returns the keys, in Dagster's order."""
    with workspace.store.lock("partitions"):
        with workspace.store.transaction() as db:
            channel_ids = db.column("select channel_id from channels order by first_seen_at, channel_id")
        known = instance.get_dynamic_partitions("channels")
        for gone in set(known) - set(channel_ids):
            instance.delete_dynamic_partition("channels", gone)
        if set(channel_ids) - set(known):
            instance.add_dynamic_partitions("channels", channel_ids)
        return list(instance.get_dynamic_partitions("channels"))
