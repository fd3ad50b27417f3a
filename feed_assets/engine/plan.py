"""Which stages each channel needs. A channel with nothing to do gets no Dagster run, and no wait for one."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from feed_assets.engine import completeness
from feed_assets.engine.difference import Difference
from feed_assets.engine.run import Run
from feed_assets.stages.graph import stages


def plan_channels(run: Run, channel_ids: Sequence[str], only: Collection[str] | None = None) -> dict[str, set[str]]:
    """Stage names by channel. Repairs, such as of a lost index, may add channels that weren't asked for."""
    needed: dict[str, set[str]] = defaultdict(set)
    # The stages that are, or follow, one that is needed.
    reached: dict[str, set[str]] = defaultdict(set)
    with run.store.transaction() as db:
        halted = db.rows("select stage, channel_id from failures where starts_with(item_id, 'halt:')")
        known = completeness.stored(db, channel_ids)
        switched_off = {}
        for name, stage in stages().items():
            if not stage.is_partitioned or (only is not None and name not in only):
                continue
            after_needed = {c for c in channel_ids if reached[c].intersection(stage.deps)}
            # Those that follow a needed stage run anyway, so there is no call to look at their items.
            difference = Difference(stage, run.workspace, channel_ids)
            survey = difference.survey(db, with_items=len(after_needed) < len(channel_ids))
            standings = completeness.assess(db, stage, channel_ids, survey, known)
            switched_off[name] = {c: standings[c] for c in channel_ids if c not in survey.channel_ids}
            changed = {c for c in survey.channel_ids if standings[c] != known[name].get(c)}
            stopped = {row["channel_id"] for row in halted if row["stage"] == name}.intersection(channel_ids)
            due = survey.channel_ids & (survey.with_work | after_needed | changed) | stopped
            due.update(stage.channels_needing_upkeep(run.workspace, db))
            for channel_id in due:
                needed[channel_id].add(name)
            for channel_id in due | after_needed:
                reached[channel_id].add(name)
        completeness.write(db, run, switched_off, known)
    return {c: needed[c] for c in dict.fromkeys([*channel_ids, *needed]) if needed[c]}


def plan_warehouse(run: Run, only: Collection[str] | None = None) -> set[str]:
    """The stages across channels that have work."""
    needed: set[str] = set()
    with run.store.transaction() as db:
        halted = db.column("select stage from failures where item_id = 'halt:'")
        for name, stage in stages().items():
            if not stage.is_partitioned and (only is None or name in only):
                survey = Difference(stage, run.workspace).survey(db)
                if name in halted or survey.with_work or (survey.channel_ids and needed.intersection(stage.deps)):
                    needed.add(name)
    return needed
