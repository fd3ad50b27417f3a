"""One pass of `feed run`."""

from collections.abc import Sequence
from dataclasses import dataclass

from feed_assets.core.errors import FeedError
from feed_assets.core.faults import FaultKind
from feed_assets.core.values import Row
from feed_assets.engine.stage import Reason
from feed_assets.operations.retry import retry
from feed_assets.operations.rounds import run_round
from feed_assets.operations.scope import Scope
from feed_assets.operations.updater import Updater
from feed_assets.reading.status import channel_status
from feed_assets.services.ledger import run_spend
from feed_assets.sources.registry import Source, channels_of, drop_missing, register, registered
from feed_assets.stages.graph import routine, stages
from feed_assets.stages.rounds.sanity import with_readable_hits
from feed_assets.stages.scope import PREFLIGHT
from feed_assets.store.session import one_of

NO_SOURCE = "No source is registered. Give one: `feed run @handle` or `feed run FOLDER`"


@dataclass(frozen=True)
class UpdateResult:
    channels: list[Row]
    failures: list[Row]
    spent_usd: float
    scorecards: list[Row]
    # Why each round that halted did.
    halts: list[str]
    # The channels that the gate holds back, and whether one of those was asked for by name.
    gated_ids: list[str]
    is_request_gated: bool
    # False when every source has been removed, or was only previewed.
    has_sources: bool


def update_sources(
    updater: Updater, given: Sequence[Source], scopes: Sequence[Scope], is_full: bool = False, is_retry: bool = False
) -> UpdateResult:
    """With no source and no scope given, it takes all that is registered."""
    store = updater.run.store
    with store.transaction() as db:
        direct = register(db, given) if given or scopes else registered(db)
        if not direct and not scopes and not db.value("select count(*) from sources"):
            raise FeedError(NO_SOURCE)
        sources = direct + [source for scope in scopes for source in scope.sources]
        if is_retry:
            retry(db, stages(), channels_of(db, sources))
    asked = updater.update(direct, routine(), is_full)
    rounds = [run_round(updater, scope, is_full) for scope in scopes]
    updater.update_warehouse(routine())
    with store.transaction() as db:
        channels = channel_status(db, channels_of(db, sources))
        cards = db.rows(f"from round_scorecards where {one_of('round_id', [row['round_id'] for row in rounds])}")
        cards = [with_readable_hits(db, card) for card in cards]
        spent_usd = run_spend(db, updater.run)
        failures = updater.failures(sources, routine())
        drop_missing(db, sources)
    for failure in failures:
        # In a round, a channel that doesn't exist is a result.
        if not direct and failure["kind"] == FaultKind.NOT_FOUND:
            failure["is_error"] = False
    halts = [row["halt_reason"] for row in rounds if row["halt_reason"]]
    gated_ids = [
        channel["channel_id"]
        for channel in channels
        if channel["stages"].get(PREFLIGHT.stage, {}).get("reason_code") == Reason.GATE_CLOSED
    ]
    is_request_gated = bool(given) and not set(gated_ids).isdisjoint(asked)
    return UpdateResult(channels, failures, spent_usd, cards, halts, gated_ids, is_request_gated, bool(sources))
