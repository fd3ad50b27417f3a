"""What one pass of `feed run` prints."""

from feed_assets.cli.output import say, say_json, say_table, warn
from feed_assets.cli.reports import conclude, say_channels
from feed_assets.core.values import Row
from feed_assets.operations.update import NO_SOURCE, UpdateResult


def report_update(result: UpdateResult, as_json: bool) -> None:
    """Exits with status 1 if any work failed or was halted."""
    if as_json:
        say_json({name: getattr(result, name) for name in ("channels", "failures", "spent_usd", "scorecards", "halts")})
    else:
        say_channels(result.channels, result.failures)
        for card in result.scorecards:
            _say_scorecard(card)
        if result.spent_usd:
            say(f"Spent ${result.spent_usd:.4f}.")
    if not result.has_sources:
        warn(NO_SOURCE)
    for reason in result.halts:
        warn(f"The round halted {reason}. Launch it again to resume.")
    if result.gated_ids:
        warn("To approve a channel that the gate holds: feed override CHANNEL GO --reason '...'")
    # In a round or a refresh of everything, a channel that the gate keeps out is a result, not a failure.
    conclude(result.failures, bool(result.halts) or result.is_request_gated)


def _say_scorecard(card: Row) -> None:
    say(card["summary"])
    if hits := card["sanity_hits"]:
        rows = [
            ["yes" if hit["has_its_words"] else "no", hit["title"], hit["text"] or "(its title and description)"]
            for hit in hits
        ]
        say_table(["has its words", "video", "passage"], rows, width=60)
