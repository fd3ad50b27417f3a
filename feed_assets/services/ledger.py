"""The one door for money: reserve the most that a call could cost, make it, then settle."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from feed_assets.core.errors import Halt
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.store.session import Session
from feed_assets.store.tables.money import SPEND

ROUNDING_USD = 1e-9
# Until a call is settled, its reservation counts.
SPENT_USD = "coalesce(sum(coalesce(charged_usd, reserved_usd)), 0)"


def month_spend(db: Session) -> float:
    return db.value(f"select {SPENT_USD} from spend where reserved_at >= date_trunc('month', now())")


def run_spend(db: Session, run: Run) -> float:
    return db.value(f"select {SPENT_USD} from spend where budget_id = $id", id=run.budget_id)


@dataclass
class Bill:
    """Left unset when it is unclear whether the call was billed, so that its reservation stands."""

    charged_usd: float | None = None


@dataclass(frozen=True)
class Ledger:
    run: Run

    def allowance(self) -> tuple[float, str]:
        """What may still be reserved, and the setting that limits it."""
        caps = self.run.settings.budget
        with self.run.store.transaction() as db:
            return min(
                (max(0.0, caps.month_usd - month_spend(db)), f"budget.month_usd (${caps.month_usd:g})"),
                (max(0.0, caps.run_usd - run_spend(db, self.run)), f"budget.run_usd (${caps.run_usd:g})"),
            )

    def reserve(self, provider: str, stage: str, usd: float, channel_id: str | None) -> str:
        """Record the intent and return its id, or halt if the gate or a cap forbids the call.

        `channel_id` is None only for a call that serves no one channel, such as a question.
        """
        spend_id = uuid4().hex
        with self.run.store.transaction() as db:
            may_spend = "select may_spend from cleared_channels where channel_id = $id"
            if channel_id is not None and not db.value(may_spend, id=channel_id):
                raise Halt("not_cleared", f"{channel_id} has no GO verdict for spending; see `feed preflight`")
            left, cap = self.allowance()
            if usd > left + ROUNDING_USD:
                raise Halt("cap_reached", f"{cap} leaves ${left:.4f}, and the next call may cost ${usd:.4f}")
            row = {
                "spend_id": spend_id,
                "provider": provider,
                "stage": stage,
                "channel_id": channel_id,
                "reserved_usd": usd,
                "reserved_at": now(),
                "budget_id": self.run.budget_id,
                "run_id": self.run.run_id,
            }
            db.insert(SPEND, [row])
        return spend_id

    def settle(self, spend_id: str, charged_usd: float) -> None:
        with self.run.store.transaction() as db:
            db.execute(
                "update spend set charged_usd = $usd, settled_at = now() where spend_id = $id",
                usd=charged_usd,
                id=spend_id,
            )

    @contextmanager
    def paying(self, provider: str, stage: str, ceiling_usd: float, channel_id: str | None) -> Iterator[Bill]:
        """Around one call that is answered at once. A free one needs no entry."""
        bill = Bill()
        spend_id = self.reserve(provider, stage, ceiling_usd, channel_id) if ceiling_usd else None
        try:
            yield bill
        finally:
            if spend_id and bill.charged_usd is not None:
                self.settle(spend_id, bill.charged_usd)
