"""The difference between what a stage should have done and what `work` says it has."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from feed_assets.core.values import Row, digest
from feed_assets.engine.stage import Item, Stage, State
from feed_assets.engine.workspace import Workspace
from feed_assets.store.session import Session, literal, one_of

WAITING = "waiting"


@dataclass
class ItemCounts:
    """A stage's channels, how many of their items are in each state, and which have work to do."""

    channel_ids: set[str]
    by_state: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    with_work: set[str | None] = field(default_factory=set)


@dataclass(frozen=True)
class Difference:
    stage: Stage
    workspace: Workspace
    channel_ids: Sequence[str] | None = None

    def count_items(self, db: Session, with_items: bool = True) -> ItemCounts:
        scope = self.stage.channels(self.workspace)
        counted = ItemCounts(set(db.column(f"select channel_id from ({scope}) where {self._in_run()}")))
        if counted.channel_ids and with_items:
            for row in db.rows(
                f"{self._compared()} select channel_id, work_state, is_stale, bool_or(is_due) as is_due, "
                "count(*) as n from compared group by all"
            ):
                if not row["is_stale"]:
                    counted.by_state[row["channel_id"]][row["work_state"] or WAITING] = row["n"]
                if row["is_due"]:
                    counted.with_work.add(row["channel_id"])
        return counted

    def due(self, db: Session) -> tuple[list[Item], list[str]]:
        """The items to do, and the ids of those that have a result but are no longer among the inputs."""
        rows = db.rows(f"{self._compared()} from compared where is_due order by channel_id, item_id")
        # What has been tried least goes first, so that stubborn items can't starve the rest.
        rows.sort(key=lambda row: (row["work_attempts"], row.get("priority") or 0))
        items = [
            Item(row["item_id"], row["channel_id"], row["work_hash"], _own_attempts(row), row)
            for row in rows
            if not row["is_stale"]
        ]
        return items, [row["item_id"] for row in rows if row["is_stale"]]

    def _in_run(self) -> str:
        if self.channel_ids is None or not self.stage.is_partitioned:
            return "true"
        return one_of("channel_id", self.channel_ids)

    def _compared(self) -> str:
        stage = self.stage
        settings_hash = digest(stage.version, stage.relevant_settings(self.workspace))
        in_scope = f"(channel_id is null or channel_id in ({stage.channels(self.workspace)}))"
        is_cleared = f"channel_id in ({stage.gate.cleared_channels})" if stage.gate else "true"
        is_ready = f"{is_cleared} and {stage.ready(self.workspace)}"
        return f"""
            with wanted as (
                select *, md5(concat('{settings_hash}', channel_id, input_hash)) as work_hash
                from ({stage.inputs(self.workspace)})
                where {self._in_run()} and {in_scope}
            ),
            tried as (
                select * from work where stage = {literal(stage.name)} and {self._in_run()} and {in_scope}
            ),
            joined as (
                select
                    wanted.* exclude (item_id, channel_id),
                    item_id,
                    coalesce(wanted.channel_id, tried.channel_id) as channel_id,
                    wanted.work_hash is null as is_stale,
                    if(tried.input_hash = work_hash, tried.state, null) as work_state,
                    if(tried.input_hash = work_hash, tried.attempts, 0) as work_attempts,
                    coalesce(tried.retry_at <= now(), false) as is_retry_due
                from wanted full join tried using (item_id)
            ),
            compared as (
                select *, is_stale or ((work_state is null or is_retry_due) and {is_ready}) as is_due
                from joined
            )
        """


def _own_attempts(row: Row) -> int:
    """A block is no fault of the item's, so it uses up none of its retries."""
    return 0 if row["work_state"] == State.BLOCKED else int(row["work_attempts"])
