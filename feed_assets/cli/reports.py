"""Statuses and verdicts, as text."""

from feed_assets.cli.output import say, say_table
from feed_assets.core.values import Row

_HEADLINE_STAGES = {"catalogue_snapshots": "catalogue", "transcripts": "captions", "lancedb_index": "index"}
_CHANNELS_SHOWN = 30


def say_channels(channels: list[Row], is_whole: bool = False) -> None:
    if not channels:
        return
    shown = channels if is_whole else channels[:_CHANNELS_SHOWN]
    rows = [
        [channel["name"], channel["channel_id"], channel["videos"], channel["transcripts"], f"{channel['words']:,}"]
        + [channel["stages"].get(stage, {}).get("status", "not_started") for stage in _HEADLINE_STAGES]
        for channel in shown
    ]
    say_table(["channel", "id", "videos", "transcripts", "words", *_HEADLINE_STAGES.values()], rows, width=60)
    for channel in shown:
        for stage, standing in channel["stages"].items():
            # What merely waits on an earlier stage would only repeat that stage's reason.
            is_cause = not standing["reason"].startswith("waits for") and not standing["reason"].endswith(
                "not complete"
            )
            if standing["status"] in ("partial", "blocked") and is_cause:
                say(f"{channel['name']}: {stage} is {standing['status']}: {standing['reason']}")
    if len(shown) < len(channels):
        say(f"And {len(channels) - len(shown)} more channels; `feed status` lists them all.")


def say_verdict(verdict: Row) -> None:
    say(f"{verdict['verdict']}  {verdict['name']} ({verdict['channel_id'] or 'no channel'})")
    for reason in verdict["reasons"]:
        say(f"  {reason}")
    for title in (verdict["evidence"].get("closest") or verdict["evidence"].get("junk") or ())[:3]:
        say(f"  It publishes: {title}")
    say(f"  Cost: about ${verdict['expected_usd']:.4f}, at most ${verdict['forecast_usd']:.4f}")
    for stage, cost in verdict["forecast"].items():
        say(f"    {stage}: about ${cost['expected_usd']:.4f}, at most ${cost['ceiling_usd']:.4f}")
    if verdict["verdict"] != "GO" and verdict["channel_id"]:
        say(f"  To approve it: feed override {verdict['channel_id']} GO --reason '...'")
