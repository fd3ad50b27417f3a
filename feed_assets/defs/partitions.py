"""One partition for each channel, with a key such as `Name (id)`. The registry is in DuckDB, and the keys follow it."""

import re
from collections.abc import Iterable

import dagster as dg

from feed_assets.defs.event_log import UNFINISHED, rename_partition
from feed_assets.engine.workspace import Workspace

PARTITIONS_NAME = "channels"
CHANNELS = dg.DynamicPartitionsDefinition(name=PARTITIONS_NAME)
PARTITION_TAG = "dagster/partition"
_NAME_CHARACTERS = 40
# Dagster's picker reads these as the syntax of a list or a range, and brackets set the id apart.
_RESERVED = re.compile(r'[,|"\\()\[\]]|\.{2,}')
_NAMED_KEY = re.compile(r"[^()]+ \((.+)\)")


def new_key(name: str | None, channel_id: str) -> str:
    """Just the id while the channel has no name."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name or "")
    shown = " ".join(_RESERVED.sub(" ", printable).split())[:_NAME_CHARACTERS].strip()
    return f"{shown} ({channel_id})" if shown and name != channel_id else channel_id


def channel_id_of(key: str) -> str:
    named = _NAMED_KEY.fullmatch(key)
    return named[1] if named else key


def run_tags(keys: list[str]) -> dict[str, str]:
    """For a run of these keys, which are neighbours."""
    if len(keys) == 1:
        return {PARTITION_TAG: keys[0]}
    return {"dagster/asset_partition_range_start": keys[0], "dagster/asset_partition_range_end": keys[-1]}


def sync_partitions(instance: dg.DagsterInstance, workspace: Workspace) -> dict[str, str]:
    """Returns each channel's key by its id, in Dagster's order. A key that has a name never changes."""
    with workspace.store.lock("partitions"):
        with workspace.store.transaction() as db:
            names = db.pairs("select channel_id, name from channels order by first_seen_at, lower(name), channel_id")
        keys = _keys_by_id(instance)
        if missing := [new_key(name, channel_id) for channel_id, name in names.items() if channel_id not in keys]:
            instance.add_dynamic_partitions(PARTITIONS_NAME, missing)
        gone = [key for channel_id, key in keys.items() if channel_id not in names and key != channel_id]
        unnamed = [key for key in keys.values() if key in names and new_key(names[key], key) != key]
        if (gone or unnamed) and is_idle(instance):
            delete_keys(instance, gone)
            for channel_id in unnamed:
                _rename(instance, channel_id, new_key(names[channel_id], channel_id))
        return {channel_id: key for channel_id, key in _keys_by_id(instance).items() if channel_id in names}


def is_idle(instance: dg.DagsterInstance) -> bool:
    """A run finds its channels by the keys at the ends of its range, so keys change only when there is none."""
    return not instance.get_runs(dg.RunsFilter(statuses=UNFINISHED), limit=1)


def delete_keys(instance: dg.DagsterInstance, keys: Iterable[str]) -> None:
    for key in keys:
        instance.delete_dynamic_partition(PARTITIONS_NAME, key)


def _keys_by_id(instance: dg.DagsterInstance) -> dict[str, str]:
    """The older key wins, should someone have typed a channel's id in as a partition."""
    keys: dict[str, str] = {}
    for key in instance.get_dynamic_partitions(PARTITIONS_NAME):
        keys.setdefault(channel_id_of(key), key)
    return keys


def _rename(instance: dg.DagsterInstance, old: str, new: str) -> None:
    for run in instance.get_runs(dg.RunsFilter(tags={PARTITION_TAG: old})):
        instance.add_run_tags(run.run_id, {PARTITION_TAG: new})
    rename_partition(instance, PARTITIONS_NAME, old, new)
