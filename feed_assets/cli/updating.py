"""One pass of `feed run`."""

from feed_assets.cli.driver import Driver, conclude, driving
from feed_assets.cli.output import say, say_json, warn
from feed_assets.cli.reports import say_channels
from feed_assets.core.errors import FeedError
from feed_assets.core.values import Row
from feed_assets.engine.retry import retry_unsettled
from feed_assets.engine.workspace import Workspace
from feed_assets.operations.rounds import Round
from feed_assets.operations.scope import Scope
from feed_assets.reading.status import channel_status
from feed_assets.services.ledger import run_spend
from feed_assets.sources.registry import Source, channels_of, register, registered
from feed_assets.stages.graph import routine
from feed_assets.store.session import one_of


def update_and_report(
    workspace: Workspace, given: list[Source], scopes: list[Scope], is_full: bool, is_retry: bool, as_json: bool
) -> None:
    with driving(workspace) as driver:
        store = driver.run.store
        with store.transaction() as db:
            direct = register(db, given) if given or scopes else registered(db)
            if not direct and not scopes and not db.value("select count(*) from sources"):
                raise FeedError("No source is registered yet. Give one: `feed run @handle` or `feed run FOLDER`")
            sources = direct + [source for scope in scopes for _, batch in scope.batches for source in batch]
            if is_retry:
                retry_unsettled(db, routine(), channels_of(db, sources))
        asked = driver.update(direct, routine(), is_full)
        rounds = [_run_round(driver, scope, is_full) for scope in scopes]
        driver.update_warehouse(routine())
        with store.transaction() as db:
            channels = channel_status(db, channels_of(db, sources))
            cards = db.rows(f"from round_scorecards where {one_of('round_id', [r['round_id'] for r in rounds])}")
            spent = run_spend(db, driver.run)
        failures = driver.failures(sources, routine())
    if not direct:
        failures = [
            failure | {"is_error": False} if failure["kind"] == "not_found" else failure for failure in failures
        ]
    halts = [row["halt_reason"] for row in rounds if row["halt_reason"]]
    if as_json:
        say_json({"channels": channels, "failures": failures, "spent_usd": spent, "scorecards": cards, "halts": halts})
    else:
        say_channels(channels)
        for card in cards:
            say(card["summary"])
        if spent:
            say(f"Spent ${spent:.4f}.")
    for reason in halts:
        warn(f"The round halted: {reason}. Launch it again to resume.")
    gated = [c for c in channels if c["stages"].get("preflight_verdicts", {}).get("status") == "blocked"]
    if gated:
        warn("To approve a channel that the gate holds: feed override CHANNEL GO --reason '...'")
    # In a round or a refresh of everything, a channel that the gate keeps out is a result, not a failure.
    conclude(failures, bool(halts) or any(given and channel["channel_id"] in asked for channel in gated))


def _run_round(driver: Driver, scope: Scope, is_full: bool) -> Row:
    progress = Round(driver.run, scope)
    for name, batch in scope.batches:
        if progress.has_passed(batch):
            continue
        warn(f"{scope.name}: {name}")
        with driver.run.store.transaction() as db:
            sources = register(db, batch)
        driver.update(sources, routine(), is_full)
        if not progress.validate(name, batch):
            return progress.row
    progress.finish()
    return progress.row
