"""Which stages each channel needs. A channel with nothing to do gets no Dagster run, and no wait for one."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from feed_assets.engine import completeness
from feed_assets.engine.difference import Difference
from feed_assets.engine.failures import HALT_PREFIX
from feed_assets.engine.run import Run
from feed_assets.engine.stage import INHERITED, Graph, Reason


def plan_channels(run: Run, graph: Graph, channel_ids: Sequence[str], only: Collection[str]) -> dict[str, set[str]]:
    """Stage names by channel. Repairs, such as of a lost index, may add channels that weren't asked for."""
    needed: dict[str, set[str]] = defaultdict(set)
    # The stages that are, or follow, one that is needed.
    reached: dict[str, set[str]] = defaultdict(set)
    with run.store.transaction() as db:
        halted = db.rows(
            "select stage, channel_id from failures where starts_with(item_id, $prefix)", prefix=HALT_PREFIX
        )
        known = completeness.stored(db, channel_ids)
        switched_off = {}
        for name, stage in graph.items():
            if not stage.is_partitioned or name not in only:
                continue
            after_needed = {c for c in channel_ids if reached[c].intersection(stage.deps)}
            # Those that follow a needed stage run anyway, so there is no call to look at their items.
            difference = Difference(stage, run.workspace, channel_ids)
            counted = difference.count_items(db, with_items=len(after_needed) < len(channel_ids))
            statuses = completeness.assess(db, graph, stage, channel_ids, counted, known)
            switched_off[name] = {c: statuses[c] for c in channel_ids if c not in counted.channel_ids}
            changed = {c for c in counted.channel_ids if statuses[c] != known[name].get(c)}
            stopped = {row["channel_id"] for row in halted if row["stage"] == name}.intersection(channel_ids)
            due = counted.channel_ids & (counted.with_work | after_needed | changed) | stopped
            due.update(stage.channels_needing_maintenance(run.workspace, db))
            for channel_id in due:
                needed[channel_id].add(name)
            for channel_id in due | after_needed:
                reached[channel_id].add(name)
        completeness.write(db, run, switched_off, known)
    return {c: needed[c] for c in dict.fromkeys([*channel_ids, *needed]) if needed[c]}


def plan_warehouse(run: Run, graph: Graph, only: Collection[str]) -> set[str]:
    """The stages across channels that have work."""
    needed: set[str] = set()
    with run.store.transaction() as db:
        halted = db.column("select stage from failures where item_id = $id", id=HALT_PREFIX)
        for name, stage in graph.items():
            if not stage.is_partitioned and name in only:
                counted = Difference(stage, run.workspace).count_items(db)
                if name in halted or counted.with_work or (counted.channel_ids and needed.intersection(stage.deps)):
                    needed.add(name)
    return needed


def reassess_later_stages(run: Run, graph: Graph, done: Collection[str]) -> None:
    """A stage that wasn't run must not go on reading complete when what it reads has changed."""
    reached = set(done)
    for name, stage in graph.items():
        if reached.intersection(stage.deps):
            reached.add(name)
    reassess(run, graph, reached.difference(done), run.channel_ids or (), {Reason.ALL_DONE, *INHERITED})


def reassess(
    run: Run, graph: Graph, names: Collection[str], channel_ids: Collection[str], codes: Collection[Reason]
) -> None:
    """Work out again, with no work done, those statuses of these stages that have one of the codes."""
    with run.store.transaction() as db:
        known = dict(completeness.stored(db, channel_ids))
        known |= {name: {} for name in graph if name not in known}
        for name, stage in graph.items():
            stale = [c for c, was in known[name].items() if was.reason_code in codes]
            if name in names and stale:
                counted = Difference(stage, run.workspace, stale).count_items(db)
                statuses = completeness.assess(db, graph, stage, stale, counted, known)
                completeness.write(db, run, {name: statuses}, known)
                known[name] = {**known[name], **statuses}
