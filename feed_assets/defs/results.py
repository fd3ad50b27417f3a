"""What a run did, as Dagster's events. Each partition gets the colour that its own health gives it.

A partition turns red by being planned and not materialized in a run that fails.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import dagster as dg

from feed_assets.defs.checks import correct_checks
from feed_assets.defs.event_log import (
    PartitionsByAsset,
    plan_again,
    withdraw_materializations,
    withdraw_plans,
    withdraw_unevaluated_checks,
)
from feed_assets.defs.metadata import Metadata, channel_facts, stage_facts
from feed_assets.defs.specs import OBSERVATIONS, SOURCES
from feed_assets.engine.difference import Difference
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Stage
from feed_assets.operations.batches import Finished
from feed_assets.operations.checks import describe
from feed_assets.reading.advice import JOBS
from feed_assets.reading.health import (
    ChannelHealth,
    Health,
    channel_health,
    problems_across_channels,
    stray_file_problems,
)
from feed_assets.sources.registry import registered
from feed_assets.stages.graph import stages

_PROBLEMS_SHOWN = 10
# A `MaterializeResult` also records the code version, but its time grows with the square of its partitions.
_MOST_KEYS_IN_A_RESULT = 20


def selected_stages(context: dg.AssetExecutionContext) -> list[Stage]:
    return [stage for name, stage in stages().items() if dg.AssetKey(name) in context.selected_asset_keys]


@dataclass
class Results:
    context: dg.AssetExecutionContext
    run: Run
    # The run's partition keys, by channel id.
    keys: Mapping[str, str]
    problems: list[str] = field(default_factory=list)
    # By stage, then key: the materializations that were logged one at a time.
    _logged: dict[str, dict[str, Metadata]] = field(default_factory=lambda: defaultdict(dict))

    def report(self, finished: Finished) -> Iterator[Any]:
        if finished.channel_ids is None:
            yield from self._outputs_for_other_steps()
            yield from self._report_across_channels(finished)
        elif channel_ids := [channel_id for channel_id in finished.channel_ids if channel_id in self.keys]:
            yield from self._report_channels(finished, channel_ids)

    def observe_sources(self) -> Iterator[dg.AssetObservation]:
        with self.run.store.transaction() as db:
            counts = {name: db.value(f"select count(*) from {name}") for name in (SOURCES, OBSERVATIONS)}
        for name, count in counts.items():
            yield dg.AssetObservation(name, metadata={"dagster/row_count": count})

    def note_stray_files(self) -> None:
        """An unreadable file whose channel is unknown turns no partition red, but must still fail the run."""
        with self.run.store.transaction() as db:
            problems = stray_file_problems(db, registered(db, self.keys), JOBS)
        names = {stage.name for stage in selected_stages(self.context)}
        self.problems += [str(problem) for problem in problems if problem.stage in names]

    def conclude(self) -> None:
        """Fail the run if anything in it is in trouble."""
        withdraw_unevaluated_checks(self.context.instance, self.context.run.run_id)
        correct_checks(self.context.instance, self.run.store)
        if self.problems:
            hidden = len(self.problems) - _PROBLEMS_SHOWN
            more = [f"And {hidden} more, in this run's log."] if hidden > 0 else []
            raise dg.Failure("\n\n".join(self.problems[:_PROBLEMS_SHOWN] + more), allow_retries=False)

    def _report_channels(self, finished: Finished, channel_ids: list[str]) -> Iterator[Any]:
        selected = [stage for stage in selected_stages(self.context) if stage.is_partitioned]
        with self.run.store.transaction() as db:
            channels = channel_health(db, channel_ids, JOBS)
            facts = {stage.name: channel_facts(db, stage, channels, finished) for stage in selected}
        skipped: dict[str, list[str]] = defaultdict(list)
        for stage in selected:
            green = {}
            for channel in channels:
                key, metadata = self.keys[channel.channel_id], facts[stage.name][channel.channel_id]
                health = channel.of(stage.name).health
                if health is Health.OK:
                    green[key] = metadata
                elif health is Health.TROUBLE and "verdict" in metadata:
                    # A partition's page shows only what was materialized, and a verdict is there to be read.
                    yield dg.AssetMaterialization(stage.name, partition=key, metadata=metadata)
                    plan_again(self.context, stage.name, key)
                else:
                    yield dg.AssetObservation(stage.name, partition=key, metadata=metadata)
                    if health is not Health.TROUBLE:
                        skipped[stage.name].append(key)
            yield from self._materializations(stage, green)
            self._log_skips(stage, channels)
        self._leave_unmaterialized(skipped)
        for channel in channels:
            for problem in channel.problems(facts):
                self.context.log.warning(describe(channel, problem))
                self.problems.append(f"{channel.label}, {problem}")

    def _leave_unmaterialized(self, partitions: PartitionsByAsset) -> None:
        """Neither red if this run fails, nor green from an earlier one."""
        withdraw_plans(self.context.instance, self.context.run.run_id, partitions)
        withdraw_materializations(self.context.instance, partitions)

    def _materializations(self, stage: Stage, green: dict[str, Metadata]) -> Iterator[Any]:
        """A `MaterializeResult` turns every partition of the run green. If only some are, each gets its own event."""
        if 0 < len(green) <= _MOST_KEYS_IN_A_RESULT and green.keys() == self._planned_keys:
            yield self._output(stage.name, green)
        else:
            self._logged[stage.name] |= green
            for key, metadata in green.items():
                yield dg.AssetMaterialization(stage.name, partition=key, metadata=metadata)

    def _outputs_for_other_steps(self) -> Iterator[dg.MaterializeResult[Any]]:
        """A user's asset in the same run starts only on the output of what it reads."""
        others = self.context.job_def.asset_layer.selected_asset_keys - self.context.selected_asset_keys
        graph = self.context.job_def.asset_layer.asset_graph
        read = {parent.to_user_string() for key in others for parent in graph.get(key).parent_keys}
        for name in stages():
            if name in read and self._logged[name] and self._logged[name].keys() == self._planned_keys:
                yield self._output(name, self._logged[name])

    def _output(self, name: str, by_key: dict[str, Metadata]) -> dg.MaterializeResult[Any]:
        for key, metadata in by_key.items():
            self.context.add_asset_metadata(metadata, name, key)
        return dg.MaterializeResult(asset_key=name)

    @cached_property
    def _planned_keys(self) -> set[str]:
        return set(planned_keys(self.context))

    def _log_skips(self, stage: Stage, channels: list[ChannelHealth]) -> None:
        states = [channel.of(stage.name) for channel in channels]
        for reason in {state.progress.reason for state in states if state.health in (Health.IDLE, Health.PENDING)}:
            self.context.log.info("%s is not materialized: %s", stage.name, reason)

    def _report_across_channels(self, finished: Finished) -> Iterator[Any]:
        selected = [stage for stage in selected_stages(self.context) if not stage.is_partitioned]
        with self.run.store.transaction() as db:
            problems = {problem.stage: problem for problem in problems_across_channels(db, JOBS)}
            counts = {stage: Difference(stage, self.run.workspace).count_items(db) for stage in selected}
            facts = {stage: stage_facts(db, stage, finished) for stage in selected}
        for stage in selected:
            states = sum(counts[stage].by_state.values(), Counter[str]())
            if problem := problems.get(stage.name):
                self.problems.append(str(problem))
                yield dg.AssetObservation(
                    stage.name, metadata={"reason": problem.cause, "next step": problem.next_step}
                )
            elif states:
                yield dg.MaterializeResult(asset_key=stage.name, metadata=facts[stage] | {stage.unit: dict(states)})
            else:
                reason = f"no {stage.unit} to work on" if counts[stage].channel_ids else stage.off_reason
                self.context.log.info("%s is not materialized: %s", stage.name, reason)
                yield dg.AssetObservation(stage.name, metadata={"reason": reason})
                self._leave_unmaterialized({stage.name: [None]})


def planned_keys(context: dg.AssetExecutionContext) -> list[str]:
    has_keys = context.has_partition_key or context.has_partition_key_range
    return list(context.partition_keys) if has_keys else []
