"""What `feed status` prints."""

from feed_assets.cli.output import say, say_table
from feed_assets.cli.reports import say_quarantine
from feed_assets.core.values import Row
from feed_assets.engine.stage import Reason
from feed_assets.reading.health import Health


def say_status(status: Row, with_stages: bool) -> None:
    channels = status["channels"]
    if channels:
        rows = [
            [c["name"], c["channel_id"], c["health"], c["videos"], c["transcripts"], f"{c['words']:,}"]
            for c in channels
        ]
        say_table(["channel", "id", "health", "videos", "transcripts", "words"], rows, width=60)
        say()
    for channel in channels:
        if with_stages:
            _say_stages(channel)
        else:
            _say_shortfalls(channel)
        for problem in channel["problems"]:
            _say_problem(channel["name"], problem)
    for problem in status["problems"]:
        _say_problem("Across channels", problem)
    for source in status["sources_without_channel"]:
        say(f"{source['ref']} has no channel yet: {source['reason']}")
    say_quarantine(channels)
    spend, failures = status["spend"], ", ".join(f"{count} {kind}" for kind, count in status["failures"].items())
    say(f"Spent ${spend['month_usd']:.4f} of ${spend['month_cap_usd']:g} this month, ${spend['total_usd']:.4f} in all.")
    say(f"Open failures: {failures}. See: feed sql 'from failures'" if failures else "No open failures.")


def _say_stages(channel: Row) -> None:
    rows = [[name, stage["health"], stage["reason"]] for name, stage in channel["stages"].items()]
    say_table(["stage", "health", "reason"], rows, width=100)
    say()
    for name, stage in channel["stages"].items():
        if stage["videos"] and stage["health"] != Health.TROUBLE:
            say(f"Without a result in {name}:")
            say("\n".join(f"  {video}" for video in stage["videos"]))


def _say_shortfalls(channel: Row) -> None:
    """The first stage that is short for each harmless reason. Those after it would repeat it."""
    for codes in ({Reason.UNAVAILABLE}, {Reason.RUNNING, Reason.WORK_LEFT, Reason.REBUILDING}):
        short = [name for name, stage in channel["stages"].items() if stage["reason_code"] in codes]
        if short:
            stage = channel["stages"][short[0]]
            say("\n  ".join([f"{channel['name']}, {short[0]}: {stage['reason']}", *stage["videos"]]))


def _say_problem(subject: str, problem: Row) -> None:
    say(f"{subject}, {problem['stage']}: {problem['cause']}")
    for line in (*problem["videos"], problem["next_step"]):
        say(f"  {line}")
