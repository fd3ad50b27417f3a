"""Statuses, verdicts and failures, as text."""

from collections.abc import Sequence

import typer

from feed_assets.cli.output import say, say_table, warn
from feed_assets.core.faults import FaultKind
from feed_assets.core.progress import duration
from feed_assets.core.values import Row
from feed_assets.engine.stage import INHERITED, Status
from feed_assets.operations.cost_wording import cost_in_words

_HEADLINE_STAGES = {"catalogue_snapshots": "catalogue", "transcripts": "captions", "lancedb_index": "index"}
_CHANNELS_SHOWN = 30
_FAILURES_SHOWN = 10


def say_channels(channels: list[Row], failures: Sequence[Row] = ()) -> None:
    """A bad set-up among `failures` stops every channel alike, so it is left for `conclude` to say once."""
    set_up_faults = tuple(failure["detail"] for failure in failures if failure["kind"] == FaultKind.BAD_SETUP)
    if not channels:
        return
    shown = channels[:_CHANNELS_SHOWN]
    rows = [
        [channel["name"], channel["channel_id"], channel["videos"], channel["transcripts"], f"{channel['words']:,}"]
        + [channel["stages"].get(stage, {}).get("status", "not_started") for stage in _HEADLINE_STAGES]
        for channel in shown
    ]
    say_table(["channel", "id", "videos", "transcripts", "words", *_HEADLINE_STAGES.values()], rows, width=60)
    for channel in shown:
        for stage, progress in channel["stages"].items():
            # What merely waits on an earlier stage would only repeat that stage's reason.
            is_repeat = progress["reason_code"] in INHERITED or progress["reason"].endswith(set_up_faults)
            if progress["status"] in (Status.PARTIAL, Status.BLOCKED) and not is_repeat:
                say(f"{channel['name']}: {stage} is {progress['status']}: {progress['reason']}")
    if len(shown) < len(channels):
        say(f"And {len(channels) - len(shown)} more channels; `feed status` lists them all.")
    say_quarantine(channels)


def say_quarantine(channels: list[Row]) -> None:
    for channel in channels:
        if channel["quarantined"]:
            say(f"{channel['name']}: {channel['quarantined']} of {channel['transcripts']} transcripts are quarantined")
    if quarantined := sum(channel["quarantined"] for channel in channels):
        say(f"In quarantine: {quarantined}. Search with --include-quarantined, or `feed release VIDEO`.")


def say_verdict(verdict: Row) -> None:
    say(f"{verdict['verdict']}  {verdict['name']} ({verdict['channel_id'] or 'no channel'})")
    for reason in verdict["reasons"]:
        say(f"  {reason}")
    for title in (verdict["evidence"].get("closest") or verdict["evidence"].get("junk") or ())[:3]:
        say(f"  It publishes: {title}")
    if verdict["fetching_s"]:
        say(f"  Time: about {duration(verdict['fetching_s'])} to fetch. What has arrived can be searched meanwhile")
    if verdict["most_audio_s"]:
        say(f"  {_audio_sentence(verdict)}")
    say(f"  Cost: {cost_in_words([verdict])}")
    for stage, cost in verdict["forecast"].items():
        ceiling = "" if stage in verdict["without_ceiling"] else f", at most ${cost['ceiling_usd']:.4f}"
        say(f"    {stage}: about ${cost['expected_usd']:.4f}{ceiling}")
    if verdict["short_listing"] and verdict["channel_id"]:
        say(f"  The listing is short: {verdict['short_listing']}")
    if verdict["verdict"] != "GO" and verdict["channel_id"]:
        say(f"  To approve it: feed override {verdict['channel_id']} GO --reason '...'")


def say_total(verdicts: list[Row], fetching_s: float) -> None:
    cleared = [verdict for verdict in verdicts if verdict["verdict"] == "GO"]
    undecided = [verdict for verdict in verdicts if verdict["verdict"] == "REVIEW"]
    if len(verdicts) > 1:
        say(f"Total for the {len(cleared)} of {len(verdicts)} with a GO: {cost_in_words(cleared)}")
    if len(verdicts) > 1 and fetching_s:
        say(f"Time for those: about {duration(fetching_s)} to fetch")
    if len(verdicts) > 1 and undecided:
        say(f"Total with the {len(undecided)} to review as well: {cost_in_words(cleared + undecided)}")


def _audio_sentence(verdict: Row) -> str:
    likely_s, most_s = verdict["audio_s"], verdict["most_audio_s"]
    sentence = f"Audio to transcribe: {duration(likely_s)}, taking about {duration(verdict['transcribing_s'])}"
    if likely_s == most_s:
        return sentence
    return f"{sentence if likely_s else 'Audio to transcribe: none'}; up to {duration(most_s)} if no captions are found"


def conclude(failures: list[Row], is_halted: bool = False) -> None:
    """Name what went wrong, and exit with status 1 if any work failed or was halted."""
    distinct: dict[tuple[bool, str, str], set[str]] = {}
    for failure in failures:
        distinct.setdefault((failure["is_error"], failure["kind"], failure["detail"]), set()).add(failure["stage"])
    for (is_error, kind, detail), stages in list(distinct.items())[:_FAILURES_SHOWN]:
        warn(f"{'Failed' if is_error else 'Note'} ({' and '.join(sorted(stages))}, {kind}): {detail}")
    if len(distinct) > _FAILURES_SHOWN:
        warn(f"There are {len(distinct) - _FAILURES_SHOWN} more: feed sql 'from failures'")
    if is_halted or any(failure["is_error"] for failure in failures):
        raise typer.Exit(1)
