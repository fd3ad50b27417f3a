"""The one door for money: reserve the most that a call could cost, make it, then settle or release."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar
from uuid import uuid4

from feed_assets.core.errors import Halt
from feed_assets.core.faults import FaultKind
from feed_assets.core.values import now
from feed_assets.engine.run import Run
from feed_assets.store.session import Session
from feed_assets.store.tables.money import SPEND

R = TypeVar("R")
ROUNDING_USD = 1e-9
# Until a call is settled, its reservation counts.
SPENT_USD = "coalesce(sum(coalesce(charged_usd, reserved_usd)), 0)"


def month_spend(db: Session) -> float:
    return db.value(f"select {SPENT_USD} from spend where reserved_at >= date_trunc('month', now())")


def run_spend(db: Session, run: Run) -> float:
    return db.value(f"select {SPENT_USD} from spend where split_part(budget_id, '/', 1) = $id", id=run.cap_id)


def without_spending(run: Run) -> Run:
    """The same run, as for a preview. Its cap is 0, so it can use what was bought before, and buy nothing."""
    workspace = replace(run.workspace, overrides=run.workspace.overrides | {"budget": {"run_usd": 0}})
    return Run(workspace, run.run_id, run.budget_id, run.channel_ids, parent=run)


def _largest_overrun_usd(db: Session, provider: str) -> float:
    """The dearest of its recent calls that cost more than they reserved, or 0."""
    return db.value(
        "select coalesce(max(charged_usd), 0) from spend "
        "where provider = $provider and charged_usd > reserved_usd and reserved_at > now() - interval 30 days",
        provider=provider,
    )


class Purchase(NamedTuple):
    provider: str
    stage: str
    # None only for a call that serves no one channel, such as a question.
    channel_id: str | None
    ceiling_usd: float
    # How much more it could cost, if the server ignores the limit that the ceiling rests on.
    overrun_usd: float = 0
    request_hash: str | None = None


class NotBilled(Exception):
    """A call raises this when the provider plainly did no work. `Ledger.pay` then raises `problem`."""

    def __init__(self, problem: Exception) -> None:
        super().__init__(problem)
        self.problem = problem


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

    def pay(self, purchase: Purchase, call: Callable[[], R], keep: Callable[[R], float | None]) -> R:
        """Reserve, call, then settle or release. A free call needs no entry.

        `keep` stores the reply and returns its cost, or None to be charged the ceiling. After any error but
        `NotBilled` the call may have been billed, so its reservation stands.
        """
        reservation = self.run.shared(_CallsUnderWay).reserved(purchase) if purchase.ceiling_usd else nullcontext()
        with reservation as spend_id:
            try:
                reply = call()
            except NotBilled as refusal:
                if spend_id:
                    self.release(spend_id)
                raise refusal.problem from refusal.__cause__
            charged_usd = keep(reply)
            if spend_id:
                self.settle(spend_id, purchase.ceiling_usd if charged_usd is None else charged_usd)
        return reply

    def reserve(self, purchase: Purchase) -> str:
        """Record the intent and return its id, or halt if the gate or a cap forbids the call.

        Work that outlasts a process, as an Apify run does, takes this step and the last by itself.
        """
        channel_id, usd = purchase.channel_id, purchase.ceiling_usd
        spend_id = uuid4().hex
        with self.run.store.transaction() as db:
            if purchase.overrun_usd:
                usd = max(usd, 2 * _largest_overrun_usd(db, purchase.provider))
            may_spend = "select may_spend from cleared_channels where channel_id = $id"
            if channel_id is not None and not db.value(may_spend, id=channel_id):
                raise Halt(FaultKind.NOT_CLEARED, f"{channel_id} has no GO verdict for spending; see `feed preflight`")
            left, cap = self.allowance()
            if usd > left + ROUNDING_USD:
                raise Halt(FaultKind.CAP_REACHED, f"{cap} leaves ${left:.4f}, and the next call may cost ${usd:.4f}")
            row = {
                "spend_id": spend_id,
                "provider": purchase.provider,
                "stage": purchase.stage,
                "channel_id": channel_id,
                "reserved_usd": usd,
                "reserved_at": now(),
                "budget_id": self.run.budget_id,
                "run_id": self.run.run_id,
                "request_hash": purchase.request_hash,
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

    def release(self, spend_id: str) -> None:
        self.settle(spend_id, 0)

    def lost_reply_count(self, purchase: Purchase) -> int:
        """How often earlier runs may have paid for this request, and got nothing."""
        with self.run.store.transaction() as db:
            return db.value(
                "select count(*) from spend where request_hash = $hash and charged_usd is null and run_id <> $run_id",
                hash=purchase.request_hash,
                run_id=self.run.run_id,
            )


class _CallsUnderWay:
    """A run's paid calls. Most cost far less than they reserve, so one that finds no room waits for the others."""

    def __init__(self, run: Run) -> None:
        self._ledger = Ledger(run)
        self._calls: list[Purchase] = []
        self._one_ended = threading.Condition()

    @contextmanager
    def reserved(self, purchase: Purchase) -> Iterator[str]:
        with self._one_ended:
            self._one_ended.wait_for(lambda: not self._calls or self._has_room_for(purchase))
            spend_id = self._ledger.reserve(purchase)
            self._calls.append(purchase)
        try:
            yield spend_id
        finally:
            with self._one_ended:
                self._calls.remove(purchase)
                self._one_ended.notify_all()

    def _has_room_for(self, purchase: Purchase) -> bool:
        """Even if every call overruns. So near a cap they go one at a time."""
        left_usd, _ = self._ledger.allowance()
        return purchase.ceiling_usd + sum(call.overrun_usd for call in [*self._calls, purchase]) <= left_usd
