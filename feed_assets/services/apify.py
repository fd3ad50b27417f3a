"""Apify actor runs that are paid for at most once.

Starting an actor has no idempotency key. So the intent is stored first, the start is never retried, and
after a crash or an unclear reply the run is found by its input and adopted.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from feed_assets.core.errors import Halt
from feed_assets.core.faults import Fault, FaultKind
from feed_assets.core.log import log
from feed_assets.core.sanitize import sanitized
from feed_assets.core.secrets import required_secret
from feed_assets.core.values import Row, now
from feed_assets.engine.run import Run
from feed_assets.engine.stage import Item, Outcome, State
from feed_assets.services.apify_charges import charged_item_count, charges_for_every_row, stated_item_price
from feed_assets.services.ledger import ROUNDING_USD, Ledger, Purchase
from feed_assets.store.session import Session
from feed_assets.store.tables.live import ACTOR_RUNS, PURCHASES

_ENDED = ("SUCCEEDED", "FAILED", "TIMED-OUT", "ABORTED")
_RUN_TIMEOUT = timedelta(hours=1)
# Short, so that Ctrl-C is soon heard. A run that is left going is collected later.
_POLL = timedelta(seconds=3)
_CLOCK_SKEW = timedelta(minutes=10)
_LOOKS_AFTER_UNCLEAR_START = (0.5, 2.0)
_NO_ROOM = ("concurrent-runs-limit-exceeded", "actor-memory-limit-exceeded")
_REFUSALS = {401: FaultKind.BAD_KEY, 402: FaultKind.QUOTA_EXHAUSTED, 403: FaultKind.BAD_KEY, 429: FaultKind.OUTAGE}
# A purchase that brought nothing is made this often at most, and then not again for a week.
MAX_TRIES = 3
TRIES_COUNT_FOR = timedelta(days=7)
OUT_OF_TRIES = f"It was tried {MAX_TRIES} times; after a week, `feed run --retry` tries again"

Results = dict[str, tuple[str, str | None]]


@dataclass(frozen=True)
class Actor:
    name: str
    stage: str
    # Stores a dataset's rows, and returns each item's result and detail. Items that it omits are missing.
    # None says that the rows aren't in a shape that it knows.
    collect: Callable[[Session, Run, str, list[str], list[Row]], Results | None]


class NoRoom(Halt):
    """The account's plan allows no more runs at once."""


def error_in(row: Row) -> str:
    """What a dataset's row says went wrong, if anything."""
    return " ".join(str(row[key]) for key in ("errorCode", "error") if row.get(key))


def has_tries_left(purchases: Sequence[Row]) -> bool:
    return sum(now() - purchase["intended_at"] < TRIES_COUNT_FOR for purchase in purchases) < MAX_TRIES


def awaiting_adoption(item: Item) -> Outcome:
    detail = "an Apify run may have been started for it; later runs look for that before buying anything"
    return Outcome(
        item, state=State.DEFERRED, detail=detail, retry_at=now(), faults=[Fault(FaultKind.UNRESOLVED, detail)]
    )


class Apify:
    def __init__(self, run: Run) -> None:
        from apify_client import ApifyClient

        self._run, self._settings = run, run.settings.apify
        token = required_secret("APIFY_TOKEN", "Apify")
        self._reader = ApifyClient(token, api_url=self._settings.api_url, max_retries=3)
        self._starter = ApifyClient(token, api_url=self._settings.api_url, max_retries=0)

    def intend(self, actor: Actor, channel_id: str, item_ids: Sequence[str], run_input: Row, usd: float) -> Row:
        """Reserve, and record what is about to be bought."""
        usd = round(max(usd + self._settings.usd_per_start, self._settings.minimum_cap_usd), 6)
        with self._run.store.transaction() as db:
            spend_id = Ledger(self._run).reserve(Purchase("apify", actor.stage, channel_id, usd))
            key = {"spend_id": spend_id, "channel_id": channel_id}
            intent = key | {"actor": actor.name, "input": run_input, "state": "intended", "intended_at": now()}
            db.insert(ACTOR_RUNS, [intent])
            is_video = "urls" in run_input
            db.insert(PURCHASES, [key | {"item_id": i, "video_id": i if is_video else None} for i in item_ids])
        return intent | {"usd": usd}

    def start(self, actor: Actor, intent: Row, item_count: int) -> None:
        """Start the intended run. `collect` then stores its dataset, and `finish` settles its charge."""
        from apify_client.errors import ApifyApiError

        try:
            started = self._starter.actor(actor.name).start(
                run_input=intent["input"],
                max_total_charge_usd=Decimal(str(intent["usd"])),
                max_items=item_count,
                run_timeout=_RUN_TIMEOUT,
            )
            run_id: str | None = started.id
        except Exception as error:
            if isinstance(error, ApifyApiError) and error.status_code < 500 and error.status_code != 408:
                self._abandon(intent)
                raise _refusal(error) from error
            run_id = self._look_for(intent, _LOOKS_AFTER_UNCLEAR_START)
            if run_id is None:
                unclear = f"Apify gave no clear answer to a start ({_in_words(error)}); a later run looks for it first"
                raise Halt(FaultKind.OUTAGE, unclear) from error
        assert run_id
        self._update(intent, state="started", apify_run_id=run_id)

    def finish(self, actor: Actor, intent: Row) -> None:
        if intent["state"] == "intended":
            if run_id := self._look_for(intent | {"input": json.loads(intent["input"])}, (0,)):
                self._update(intent, state="started", apify_run_id=run_id)
            elif (now() - intent["intended_at"]).total_seconds() >= self._settings.adoption_wait_s:
                self._abandon(intent)
        if intent["state"] == "started":
            self.collect(actor, intent)
        if intent["state"] == "collected":
            self._settle(actor, intent)

    def _look_for(self, intent: Row, waits_s: Sequence[float]) -> str | None:
        with self._run.store.transaction() as db:
            claimed = set(db.column("select apify_run_id from actor_runs"))
        for wait_s in waits_s:
            time.sleep(wait_s)
            with _reading():
                runs = self._reader.actor(intent["actor"]).runs()
                for found in runs.iterate(desc=True, started_after=intent["intended_at"] - _CLOCK_SKEW):
                    if found.id not in claimed:
                        record = self._reader.key_value_store(found.default_key_value_store_id).get_record("INPUT")
                        if record and _is_same_input(record["value"], intent["input"]):
                            return str(found.id)
        return None

    def collect(self, actor: Actor, intent: Row) -> None:
        """Wait for a started run, and store its dataset however it ended: an aborted run's rows are paid for too."""
        self._store_dataset(actor, intent, self._wait_for(intent["apify_run_id"]))

    def _wait_for(self, run_id: str) -> Any:
        """The run once it has ended, or None if Apify no longer has it."""
        give_up_at, has_said_so = now() + _RUN_TIMEOUT * 1.1, False
        while now() < give_up_at:
            with _reading():
                found = self._reader.run(run_id).wait_for_finish(wait_duration=_POLL)
                # One 404 may be a replica that lags, so it is asked once more.
                found = found or self._reader.run(run_id).wait_for_finish(wait_duration=_POLL * 2)
            if found is None or found.status in _ENDED:
                return found
            if not has_said_so:
                log.info("Waiting for the Apify run %s. After Ctrl-C, the next run collects it", run_id)
                has_said_so = True
        raise Halt(FaultKind.OUTAGE, f"the Apify run {run_id} hasn't ended; a later run collects it")

    def _store_dataset(self, actor: Actor, intent: Row, ended: Any) -> None:
        rows = self._rows_of(ended) if ended else None
        status = ended.status if ended else "EXPIRED"
        absent = ("missing", f"the run ended {status} with no row for it")
        price = ended and stated_item_price(ended)
        if status == "ABORTED" and price:
            absent = ("missing", f"the run was aborted, as at its cap. Later runs reserve its price, ${price:g} each")
        if rows is None:
            absent = ("missing_but_billed", "its dataset expired before it was read")
        with self._run.store.transaction() as db:
            purchases = db.rows("from purchases where spend_id = $id", id=intent["spend_id"])
            item_ids = [purchase["item_id"] for purchase in purchases]
            results = actor.collect(db, self._run, intent["channel_id"], item_ids, rows or [])
            if results is not None:
                for purchase in purchases:
                    purchase["result"], purchase["detail"] = results.get(purchase["item_id"], absent)
                db.upsert(PURCHASES, purchases)
                self._update(intent, state="collected", status=status, collected_at=now(), row_count=len(rows or []))
                self._update(intent, usd_per_item=price)
        if results is None:
            raise Halt(
                FaultKind.PARSER_FAILED,
                f"the rows of the Apify run {ended.id} aren't in the shape that {actor.name} is known to give. They "
                "are kept in raw_observations, and nothing more is bought until they can be read",
            )

    def _rows_of(self, ended: Any) -> list[Row] | None:
        from apify_client.errors import NotFoundError

        with _reading():
            try:
                return [sanitized(dict(row)) for row in self._reader.dataset(ended.default_dataset_id).iterate_items()]
            except NotFoundError:
                return None

    def _settle(self, actor: Actor, intent: Row) -> None:
        """The first figure is provisional, so the reservation stands until the charge has been read again."""
        time.sleep(max(0, self._settings.settle_after_s - (now() - intent["collected_at"]).total_seconds()))
        with _reading():
            final = self._reader.run(intent["apify_run_id"]).get()
        with self._run.store.transaction() as db:
            reserved = db.value("select reserved_usd from spend where spend_id = $id", id=intent["spend_id"])
        charged = reserved if final is None or final.usage_total_usd is None else final.usage_total_usd
        if final and self._was_charged_for_more(intent, final, charged, reserved):
            self._store_dataset(actor, intent, final)  # Its last rows may have come late.
        with self._run.store.transaction() as db:
            Ledger(self._run).settle(intent["spend_id"], charged)
            if self._was_charged_for_more(intent, final, charged, reserved):
                db.execute(
                    "update purchases set result = 'missing_but_billed' where spend_id = $id and result = 'missing'",
                    id=intent["spend_id"],
                )
            self._update(intent, state="settled")

    def _was_charged_for_more(self, intent: Row, final: Any, charged: float, reserved: float) -> bool:
        """Whether the bill is for more than arrived. Error rows count where they may have been charged for."""
        with self._run.store.transaction() as db:
            results = db.column("select result from purchases where spend_id = $id", id=intent["spend_id"])
        arrived = sum(result in ("done", "empty") for result in results)
        price = intent.get("usd_per_item") or self._settings.usd_per_transcript
        # A run that reached its cap has a reason for the rows that it lacks.
        if charges_for_every_row(final) or charged + price > reserved + ROUNDING_USD:
            arrived = intent["row_count"] or sum(not result.startswith("missing") for result in results)
        return "missing" in results and charged_item_count(final, charged, self._settings) > arrived

    def _abandon(self, intent: Row) -> None:
        with self._run.store.transaction() as db:
            Ledger(self._run).release(intent["spend_id"])
            db.delete(PURCHASES, "spend_id", [intent["spend_id"]])
            self._update(intent, state="abandoned")

    def _update(self, intent: Row, **changes: Any) -> None:
        with self._run.store.transaction() as db:
            assignments = ", ".join(f"{name} = ${name}" for name in changes)
            db.execute(f"update actor_runs set {assignments} where spend_id = $id", id=intent["spend_id"], **changes)
        intent.update(changes)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Halt:
        raise
    except Exception as error:
        raise Halt(FaultKind.OUTAGE, f"Apify can't be read ({_in_words(error)}); a later run continues") from error


def _is_same_input(given: Any, sent: Row) -> bool:
    """Apify adds the actor's defaults to an input. One that can't be read might be ours, so it is no mismatch."""
    if not isinstance(given, dict) or given.keys().isdisjoint(sent):
        raise ValueError("not an input of this actor")
    return all(given.get(key) == value for key, value in sent.items())


def _in_words(error: Exception) -> str:
    if status := getattr(error, "status_code", None):
        return f"HTTP {status}"
    is_malformed = isinstance(error, ValueError | LookupError | TypeError | AttributeError)
    return "its reply wasn't understood" if is_malformed else "the connection failed"


def _refusal(error: Any) -> Halt:
    said = f"Apify refused to start the actor (HTTP {error.status_code}, {error.type or 'no code'}): {error.message}"
    if error.type in _NO_ROOM:
        return NoRoom(FaultKind.OUTAGE, said)
    if error.type == "max-total-charge-usd-below-minimum":
        return Halt(FaultKind.BAD_SETUP, f"set apify.minimum_cap_usd, as Apify says: {error.message}")
    return Halt(_REFUSALS.get(error.status_code, FaultKind.BAD_SETUP), said)
