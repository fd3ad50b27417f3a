import socket

import dagster as dg
import pytest

from feed_assets.definitions import defs
from feed_assets.defs import automation
from feed_assets.defs.launch import open_instance
from feed_assets.defs.partitions import CHANNELS, run_tags, sync_partitions
from feed_assets.engine.workspace import Workspace

COLOURS = {"MATERIALIZED": "green", "FAILED": "red", "IN_PROGRESS": "running"}


class History:
    """What the UI shows of a warehouse, and its buttons, with no server."""

    def __init__(self, instance, workspace):
        self.instance, self.workspace = instance, workspace

    @property
    def keys(self):
        return sync_partitions(self.instance, self.workspace)

    def colour(self, asset, channel_id):
        key = self.keys[channel_id]
        status = (self.instance.get_status_by_partition(dg.AssetKey(asset), [key], CHANNELS) or {}).get(key)
        return COLOURS[status.value] if status else "grey"

    def shown(self, asset, channel_id=None):
        """The metadata of the partition's latest event."""
        which = dg.AssetRecordsFilter(dg.AssetKey(asset), channel_id and [self.keys[channel_id]])
        found = [*self.instance.fetch_materializations(which, 1)[0], *self.instance.fetch_observations(which, 1)[0]]
        latest = max(found, key=lambda record: record.storage_id)
        event = latest.asset_materialization or latest.asset_observation
        return {name: value.value for name, value in event.metadata.items()}

    def update(self, *channel_ids, tags=None, config=None, job="update_channel"):
        """One run of these channels, or of all."""
        keys = [key for channel_id, key in self.keys.items() if not channel_ids or channel_id in channel_ids]
        return self._execute(job, config and {"channel_stages": config}, run_tags(keys) | (tags or {}))

    def launch(self, job, **config):
        (op,) = defs.resolve_job_def(job).nodes
        return self._execute(job, {op.name: config} if config else None, {})

    def sense(self):
        with dg.build_sensor_context(self.instance, resources=defs.resources) as context:
            return list(automation.new_channels(context))

    def follow_up(self):
        """Launch what the sensor asks for."""
        results = []
        for request in self.sense():
            tags = run_tags([request.partition_key]) if request.partition_key else request.tags
            results.append(self._execute(request.job_name or "update_channel", None, tags))
        return results

    def log(self, result, level=0):
        entries = self.instance.all_logs(result.run_id)
        return "\n".join(entry.user_message for entry in entries if entry.user_message and entry.level >= level)

    def _execute(self, job, configs, tags):
        run_config = {"ops": {op: {"config": config} for op, config in (configs or {}).items()}}
        run_config["loggers"] = {"console": {"config": {"log_level": "CRITICAL"}}}
        return defs.resolve_job_def(job).execute_in_process(run_config, self.instance, tags=tags, raise_on_error=False)


@pytest.fixture
def history(feed):
    with open_instance(Workspace(feed.root)) as instance:
        yield History(instance, Workspace(feed.root))


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]
