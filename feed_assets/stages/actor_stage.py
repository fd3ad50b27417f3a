"""The base of the stages that buy from an Apify actor."""

from collections.abc import Collection
from typing import ClassVar

from feed_assets.engine.run import Run
from feed_assets.engine.stage import Stage
from feed_assets.engine.workspace import Workspace
from feed_assets.services.apify import Actor, Apify
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.session import Session, literal, one_of


class ActorStage(Stage):
    """Before and after its work, it adopts, collects and settles its actor's open runs."""

    actor: ClassVar[Actor]
    item_column = None
    gate = PREFLIGHT

    def channels_needing_maintenance(self, workspace: Workspace, db: Session) -> Collection[str]:
        return db.column(f"select distinct channel_id {self._open_runs()}")

    def prepare(self, run: Run) -> None:
        self.finish(run)

    def finish(self, run: Run) -> None:
        # The run's channel locks keep other runs off these.
        with run.store.transaction() as db:
            intents = db.rows(f"{self._open_runs()} and {one_of('channel_id', run.channel_ids or ())}")
        for intent in intents:
            run.shared(Apify).finish(self.actor, intent)

    def _open_runs(self) -> str:
        return f"from actor_runs where actor = {literal(self.actor.name)} and state not in ('settled', 'abandoned')"
